package schedule

import "slices"

// bindingAlignment is where a part of a buffer may start on every device.
const bindingAlignment = 256

// Layout gives the places of a schedule their memory. Places that are never in use at once may have the same.
type Layout struct {
	// Homes has an element for each place.
	Homes []Home
	// Workspaces has the size of each buffer of temporaries.
	Workspaces []int
}

// Home is all the memory of the place Owner, which is an argument, a table or a result. If that is None, it is a part
// of a workspace.
type Home struct {
	Owner             int
	Workspace, Offset int
}

// tenancy is places that follow each other in one memory with no copy.
type tenancy struct {
	Place
	owner    int
	isResult bool
	home     Home
}

// Lay makes a layout for a run that may overwrite the donated arguments. No workspace is larger than maxWorkspace,
// unless one place is.
func (s *Schedule) Lay(donated []bool, maxWorkspace int) Layout {
	tenancies := make([]*tenancy, len(s.Places))
	for i, place := range s.Places {
		tenancies[i] = &tenancy{Place: place, owner: None}
		if place.First == None {
			tenancies[i].owner = i
		}
	}
	for _, place := range s.Results {
		if place != None {
			tenancies[place].isResult = true
		}
	}
	mayOverwrite := func(t *tenancy) bool {
		return !t.isResult && (t.owner == None || t.Argument != None && donated[t.Argument])
	}
	for i, step := range s.Steps {
		to := tenancies[step.Writes[0]]
		for _, place := range step.overwritable() {
			// Working in place takes a generated kernel a second compilation, which only a donation is worth.
			if from := tenancies[place]; from.Last == i && mayOverwrite(from) && (place == step.Initial || from.owner != None && to.isResult) {
				from.Last, from.isResult = to.Last, to.isResult
				tenancies[step.Writes[0]] = from
				break
			}
		}
	}
	spare := slices.DeleteFunc(slices.Clone(tenancies), func(t *tenancy) bool { return t.owner == None || !mayOverwrite(t) })
	for i, t := range tenancies {
		if !t.isResult || t.owner != None {
			continue
		}
		t.owner = i
		if at := slices.IndexFunc(spare, func(dead *tenancy) bool { return dead.Last < t.First && Padded(dead.Bytes) == Padded(t.Bytes) }); at >= 0 {
			dead := spare[at]
			t.owner, spare = dead.owner, slices.DeleteFunc(spare, func(other *tenancy) bool { return other == dead })
		}
	}
	layout := Layout{Workspaces: pack(tenancies, maxWorkspace)}
	for _, t := range tenancies {
		t.home.Owner = t.owner
		layout.Homes = append(layout.Homes, t.home)
	}
	return layout
}

// overwritable lists the places whose memory can take the first result of a step, if nothing needs them afterwards.
func (s *Step) overwritable() (places []int) {
	if s.Initial != None && !slices.Contains(s.Reads, s.Initial) {
		places = append(places, s.Initial)
	}
	for i, inPlace := range s.InPlace {
		if place := s.Reads[i]; inPlace && !slices.Contains(s.Reads[:i], place) && !slices.Contains(s.Reads[i+1:], place) {
			places = append(places, place)
		}
	}
	return places
}

// Overwritten gives the index of the input that a step writes its result over, or None.
func (l Layout) Overwritten(step *Step) int {
	return slices.IndexFunc(step.Reads, func(place int) bool { return place != None && l.Homes[place] == l.Homes[step.Writes[0]] })
}

// pack puts each temporary, as its life begins, into the first gap that the living leave.
func pack(tenancies []*tenancy, maxWorkspace int) (workspaces []int) {
	room := func(t *tenancy) int { return roundUp(t.Bytes, bindingAlignment) }
	var living [][]*tenancy // of each workspace, by offset
	packed := map[*tenancy]bool{}
	for _, t := range tenancies {
		for workspace := 0; t.owner == None && !packed[t]; workspace++ {
			if workspace == len(workspaces) {
				workspaces, living = append(workspaces, 0), append(living, nil)
			}
			others := slices.DeleteFunc(living[workspace], func(other *tenancy) bool { return other.Last < t.First })
			offset, at := 0, 0
			for ; at < len(others) && others[at].home.Offset < offset+room(t); at++ {
				offset = others[at].home.Offset + room(others[at])
			}
			if offset == 0 || offset+room(t) <= maxWorkspace {
				t.home, packed[t] = Home{Workspace: workspace, Offset: offset}, true
				workspaces[workspace] = max(workspaces[workspace], offset+room(t))
				others = slices.Insert(others, at, t)
			}
			living[workspace] = others
		}
	}
	return workspaces
}
