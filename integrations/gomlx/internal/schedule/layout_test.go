package schedule

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

const arguments = 4

func randomSchedule(random *rand.Rand) *Schedule {
	s := &Schedule{}
	size := func() int { return []int{4, 256, 700, 700, 3000}[random.IntN(5)] }
	for i := range arguments {
		s.Places = append(s.Places, Place{Bytes: size(), Argument: i, First: None, Last: None})
	}
	for at := range 1 + random.IntN(20) {
		read := func() int {
			place := random.IntN(len(s.Places))
			s.Places[place].Last = at
			return place
		}
		step, bytes := Step{Initial: None, Reads: []int{read(), read()}, Writes: []int{len(s.Places)}}, size()
		switch random.IntN(3) {
		case 0:
			step.Initial = read()
			bytes = s.Places[step.Initial].Bytes
		case 1:
			step.InPlace, bytes = []bool{true, false}, s.Places[step.Reads[0]].Bytes
		}
		s.Places, s.Steps = append(s.Places, Place{Bytes: bytes, Argument: None, First: at, Last: at}), append(s.Steps, step)
	}
	for range 1 + random.IntN(4) {
		s.Results = append(s.Results, random.IntN(len(s.Places)))
	}
	return s
}

// It follows which places are intact as the steps of random schedules write.
func TestALayoutOverwritesNothingThatIsNeeded(t *testing.T) {
	const maxWorkspace = 4096
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		s, donated := randomSchedule(random), make([]bool, arguments)
		intact := map[int]bool{}
		for i := range donated {
			donated[i], intact[i] = random.IntN(2) == 0, true
		}
		layout := s.Lay(donated, maxWorkspace)
		overlap := func(a, b int) bool {
			x, y := layout.Homes[a], layout.Homes[b]
			return x.Owner == y.Owner && x.Workspace == y.Workspace && x.Offset < y.Offset+s.Places[b].Bytes && y.Offset < x.Offset+s.Places[a].Bytes
		}
		for _, step := range s.Steps {
			written := step.Writes[0]
			require.True(t, step.Initial == None || intact[step.Initial], "seed %d", seed)
			for i, place := range step.Reads {
				require.True(t, intact[place], "seed %d", seed)
				require.True(t, !overlap(place, written) || step.InPlace != nil && step.InPlace[i] && layout.Overwritten(&step) == i, "seed %d", seed)
			}
			for place := range intact {
				intact[place] = intact[place] && !overlap(place, written)
			}
			intact[written] = true
			if home := layout.Homes[written]; home.Owner == None {
				require.LessOrEqual(t, home.Offset+s.Places[written].Bytes, min(layout.Workspaces[home.Workspace], maxWorkspace), "seed %d", seed)
			} else {
				require.Equal(t, Padded(s.Places[home.Owner].Bytes), Padded(s.Places[written].Bytes), "seed %d", seed)
			}
		}
		for _, place := range s.Results {
			require.True(t, intact[place] && layout.Homes[place].Owner != None, "seed %d", seed)
		}
		for i := range donated {
			require.True(t, intact[i] || donated[i], "seed %d", seed)
		}
	}
}
