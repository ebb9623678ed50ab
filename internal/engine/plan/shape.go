package plan

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
)

// shaper writes down all that decides the plan of some work, as words that are equal only for work with the same plan.
// That is everything but where its slices lie and which Temps it uses; how those are shared between steps does count.
// Whatever is added to Work must be added here, if it can change a command.
type shaper struct {
	words      []uint64
	generation uint64
	// temps numbers the Temps in the order of their first use.
	temps map[*resources.Buffer]uint64
	// faulty is set for a kernel or buffer that planning will refuse.
	faulty bool
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// shapeOf needs the work's chains of slices. Its result lasts until the next call, and is nil for faulty work.
func (s *shaper) shapeOf(work *Work, why Purpose, chainOf []int32, generation uint64) []uint64 {
	defer func() { clear(s.temps) }()
	s.generation, s.faulty = generation, false
	s.words = append(s.words[:0], uint64(why)|bit(work.Timed)<<8|bit(work.RollBack)<<9|bit(work.HasBudget)<<10, uint64(work.Budget),
		uint64(len(work.steps)), uint64(len(work.args)))
	for i := range work.steps {
		if step := &work.steps[i]; step.isTransfer {
			s.addTransfer(work.transfers[:step.args.First+1])
		} else {
			s.addDispatch(&work.dispatches[step.dispatch], step.args.Count)
		}
	}
	for i := range work.args {
		s.addArg(&work.args[i], chainOf[i])
	}
	if s.faulty {
		return nil
	}
	return s.words
}

// addTransfer adds the last of a list. One that differs from the one before only in its range is written short.
func (s *shaper) addTransfer(list []Transfer) {
	const transferMark, repeatMark = 1, 2 // a dispatch has 0 in the same byte
	t := &list[len(list)-1]
	if len(list) > 1 {
		if before := &list[len(list)-2]; t.kind == before.kind && t.view == before.view && t.source == before.source && t.element == before.element {
			s.words = append(s.words, repeatMark|uint64(len(t.host))<<8, uint64(t.offset))
			return
		}
	}
	s.words = append(s.words, transferMark|uint64(t.kind)<<8, uint64(rawbytes.TypeAddress(t.element)), uint64(t.offset), uint64(len(t.host)))
	if s.addView(t.view); t.kind == transferCopy {
		s.addView(t.source)
	}
}

func (s *shaper) addDispatch(d *kernelAndGrid, args int32) {
	if d.kernel.UsableOn(s.generation) != nil {
		s.faulty = true
		return
	}
	g := &d.grid
	s.words = append(s.words, uint64(g.Kind)<<8|uint64(min(g.Axes, math.MaxUint8))<<16|uint64(args)<<32, d.kernel.ID,
		uint64(g.Size[0]), uint64(g.Size[1]), uint64(g.Size[2]), uint64(g.Iterations))
	if g.Kind == Indirect {
		s.addView(g.Counts)
	}
}

func (s *shaper) addArg(a *Arg, chain int32) {
	s.words = append(s.words, uint64(a.Mode)|uint64(a.Placement)<<8|bit(a.Zeroed)<<16|bit(a.Windowed)<<17|uint64(chain)<<32,
		uint64(a.Length), uint64(rawbytes.TypeAddress(a.Element)))
	s.addName(a.Name)
	if a.Windowed {
		s.words = append(s.words, uint64(a.WindowOffset), uint64(a.WindowSize))
	}
	if a.Mode == Resident || a.isReached() {
		s.addView(a.View)
	}
}

// addName packs seven bytes to a word, behind a leading 1. Only the last word has fewer.
func (s *shaper) addName(name string) {
	word := uint64(1)
	for i := range len(name) {
		if word = word<<8 | uint64(name[i]); word >= 1<<56 {
			s.words, word = append(s.words, word), 1
		}
	}
	s.words = append(s.words, word)
}

func (s *shaper) addView(view *resources.View) {
	if view.Check() != nil {
		s.faulty = true
		return
	}
	buffer := view.Buffer()
	if !buffer.IsTemp() {
		s.faulty = s.faulty || buffer.UsableOn(s.generation) != nil
		s.words = append(s.words, buffer.ID(), view.Offset(), view.Size())
		return
	}
	number, seen := s.temps[buffer]
	if !seen {
		if s.temps == nil {
			s.temps = map[*resources.Buffer]uint64{}
		}
		number = uint64(len(s.temps))
		s.temps[buffer] = number
	}
	s.words = append(s.words, 0, number<<1|bit(buffer.IsUncleared()), buffer.Size(), view.Offset(), view.Size()) // no buffer has the ID 0
}
