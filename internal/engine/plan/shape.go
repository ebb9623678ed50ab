package plan

import (
	"image"
	"math"
	"reflect"

	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/hostimage"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/texture"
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

const transferMark, repeatMark = 1, 2 // a dispatch has 0 in the same byte

// addTransfer adds the last of a list. One that differs from the one before only in its range is written short.
func (s *shaper) addTransfer(list []Transfer) {
	t := &list[len(list)-1]
	if t.ends != nil {
		s.addTexelTransfer(t)
		return
	}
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
	s.words = append(s.words, uint64(a.Mode)|uint64(a.Placement)<<8|bit(a.Zeroed)<<16|bit(a.Windowed)<<17|bit(a.misshapen)<<18|uint64(a.kind)<<24|uint64(chain)<<32,
		uint64(a.Length), uint64(rawbytes.TypeAddress(a.Element)))
	s.addName(a.Name)
	if a.Windowed {
		s.words = append(s.words, uint64(a.WindowOffset), uint64(a.WindowSize))
	}
	if !a.IsBuffer() {
		s.addHandle(a)
	} else if a.Mode == Resident || a.isReached() {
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
	s.words = append(s.words, 0, s.tempNumber(buffer)<<1|bit(buffer.IsUncleared()), buffer.Size(), view.Offset(), view.Size()) // no buffer has the ID 0
}

func (s *shaper) tempNumber(buffer *resources.Buffer) uint64 {
	number, seen := s.temps[buffer]
	if !seen {
		if s.temps == nil {
			s.temps = map[*resources.Buffer]uint64{}
		}
		number = uint64(len(s.temps))
		s.temps[buffer] = number
	}
	return number
}

func (s *shaper) addHandle(a *Arg) {
	switch a.kind {
	case argTexels:
		s.addShape(a.shape())
	case argImage:
		s.addImage(a.image(), a.Mode != Out, a.Mode != In)
	case argTexture:
		s.addTexture(a.texture())
	default:
		s.words = append(s.words, packSampler(a.sampler()))
	}
}

func (s *shaper) addTexelTransfer(t *Transfer) {
	s.words = append(s.words, transferMark|uint64(t.kind)<<8, uint64(rawbytes.TypeAddress(t.element)), uint64(len(t.host)))
	switch s.addTexture(t.ends.texture); t.kind {
	case transferWriteImage, transferReadImage:
		s.addImage(t.ends.image, !t.fillsHost(), t.fillsHost())
	case transferCopyToTexture, transferCopyFromTexture:
		s.addView(t.view)
	case transferCopyTexture:
		s.addTexture(t.ends.source)
	}
}

func (s *shaper) addShape(shape texture.Shape) {
	s.words = append(s.words, uint64(shape.Format)|uint64(shape.Dimension)<<8,
		uint64(shape.Width), uint64(shape.Height), uint64(shape.Depth), uint64(shape.Layers), uint64(shape.Levels))
}

func (s *shaper) addTexture(view *resources.Texture) {
	if view.Check() != nil {
		s.faulty = true
		return
	}
	if buffer := view.Buffer(); buffer.IsTemp() {
		s.words = append(s.words, 0, s.tempNumber(buffer))
		s.addShape(buffer.Spec().Shape)
	} else {
		s.faulty = s.faulty || buffer.UsableOn(s.generation) != nil
		s.words = append(s.words, buffer.ID())
	}
	part := view.Part()
	s.words = append(s.words, uint64(part.Level)<<1|bit(view.IsRegion()), uint64(part.X), uint64(part.Y), uint64(part.Z))
	s.addShape(part.Shape)
}

// addImage also checks what depends on more than the words: a palette, and the pixels that index it.
func (s *shaper) addImage(source image.Image, read, written bool) {
	im, err := hostimage.Of("", source)
	if err != nil || read && im.CheckSource(texture.RGBA8Unorm) != nil || written && im.CheckTarget() != nil {
		s.faulty = true
		return
	}
	s.words = append(s.words, uint64(rawbytes.TypeAddress(reflect.TypeOf(source))), uint64(im.Width), uint64(im.Height), bit(im.Deep())|bit(im.Grey())<<1)
}
