package plan

import (
	"math/bits"
	"slices"

	"github.com/vkcompute/vkcompute/memory"
)

// A value reuses memory whose size is within this many doublings of its own, so that little is wasted.
const shareDoublings = 2

// lifetime is the first and last operation that use a value.
type lifetime struct {
	first, last int
}

// vacancies lists the homes that no live value has, by the bit length of their size, longest vacant first.
// The longer a home has been vacant, the likelier it is that a barrier stands between its tenants anyway.
type vacancies [65 + shareDoublings][]valueID

func (free *vacancies) take(size uint64) (home valueID, found bool) {
	own := bits.Len64(size)
	for distance := range shareDoublings + 1 {
		for _, class := range [...]int{own + distance, max(own-distance, 0)} {
			if homes := free[class]; len(homes) > 0 {
				free[class] = homes[1:]
				return homes[0], true
			}
		}
	}
	return noValue, false
}

// shareScratch moves values into the memory of those that are dead, which grows to hold them. Sharing can cost a
// barrier between steps that are otherwise independent, so it starts only once the plan has taken ShareAbove bytes.
func (p *Planner) shareScratch() {
	var total uint64
	for _, id := range p.inScratch {
		total += p.values[id].size
	}
	if total <= p.limits.ShareAbove {
		return
	}
	var free vacancies
	var taken uint64
	p.followLives(func(v *value) {
		if taken+v.size <= p.limits.ShareAbove || !p.moveIn(v, &free) {
			taken += v.size
		}
	}, func(home *value) {
		class := bits.Len64(home.at.Size)
		free[class] = append(free[class], home.id)
	})
}

// shareImages is shareScratch for textures. One takes over only an image like its own, and needs no zeros for that:
// a texture's first operations replace all its texels.
func (p *Planner) shareImages() {
	var total uint64
	for _, id := range p.inScratch {
		total += p.imageBytes(id)
	}
	if total <= p.limits.ShareAbove {
		return
	}
	free := map[memory.ImageConfig][]valueID{}
	var taken uint64
	p.followLives(func(v *value) {
		like, size := p.specOf(v.id).Image, p.imageBytes(v.id)
		if homes := free[like]; taken+size > p.limits.ShareAbove && len(homes) > 0 {
			v.home, v.unborn, free[like] = homes[0], false, homes[1:]
		} else {
			taken += size
		}
	}, func(home *value) {
		like := p.specOf(home.id).Image
		free[like] = append(free[like], home.id)
	})
}

// followLives goes through the operations. It reports each value of inScratch as it is first needed, and its home as
// that falls vacant.
func (p *Planner) followLives(arrives, vacant func(*value)) {
	lives := p.lifetimes()
	for at := range p.operations {
		uses := p.usesAt(at)
		for _, u := range uses {
			if lives[u.value].first == at {
				lives[u.value].first = -1
				arrives(&p.values[u.value])
			}
		}
		for _, u := range uses {
			if lives[u.value].last == at {
				lives[u.value].last = -1
				vacant(&p.values[p.values[u.value].home])
			}
		}
	}
}

func (p *Planner) moveIn(v *value, free *vacancies) bool {
	if v.sourceSize() > 0 { // which arrives before the first step
		return false
	}
	home, found := free.take(v.size)
	if found {
		v.home, v.unset = home, true
		p.values[home].at.Size = max(p.values[home].at.Size, v.size)
	}
	return found
}

func (p *Planner) usesAt(operation int) []use {
	if op := &p.operations[operation]; op.kind != operationDropped {
		return Part(p.uses, op.uses)
	}
	return nil
}

// lifetimes gives -1 for a start or an end that no operation marks: that of a value which is not in scratch memory,
// is needed before the first step, or is read after the last.
func (p *Planner) lifetimes() []lifetime {
	const unseen = -2
	always := lifetime{-1, -1}
	lives := slices.Repeat([]lifetime{always}, len(p.values))
	for _, id := range p.inScratch {
		lives[id] = lifetime{unseen, unseen}
	}
	steps := len(p.operations) - p.backups
	for at := range p.operations {
		for _, u := range p.usesAt(at) {
			switch life := &lives[u.value]; {
			case *life == always:
			case at >= steps || u.value == p.sidecars || u.value == p.printLog:
				*life = always
			case life.first == unseen:
				*life = lifetime{at, at}
			default:
				life.last = at
			}
		}
	}
	for i := range p.results {
		lives[p.results[i].value].last = -1
	}
	return lives
}
