package plan

import (
	"cmp"
	"image"
	"reflect"
	"slices"

	"github.com/vkcompute/vkcompute/internal/engine/reuse"
	"github.com/vkcompute/vkcompute/internal/hostimage"
)

func SwapImage(old, other image.Image) Swap { return Swap{images: &[2]image.Image{old, other}} }

// imageSwaps holds the images of one replay. Each is listed once, however many pictures have it.
type imageSwaps struct {
	images []replayImage
	// byFootprint and ofPicture give positions in images. The footprints are the recorded ones.
	byFootprint map[footprint]int
	ofPicture   []int
	numbers     footprints
	uses        []memoryUse
}

type replayImage struct {
	hostimage.Image
	written, swapped bool
}

// memoryUse is an image, a plane of one, or an extent.
type memoryUse struct {
	footprint
	// image is a position in imageSwaps.images, or -1 for an extent.
	image            int
	written, swapped bool
}

func (s *imageSwaps) list(pictures []Picture) {
	for i := range pictures {
		recorded := s.numbers.of(pictures[i].Image)
		at, known := s.byFootprint[recorded]
		if !known {
			if s.byFootprint == nil {
				s.byFootprint = map[footprint]int{}
			}
			at, s.images = len(s.images), append(s.images, replayImage{Image: pictures[i].Image})
			s.byFootprint[recorded] = at
		}
		s.images[at].written = s.images[at].written || pictures[i].written
		s.ofPicture = append(s.ofPicture, at)
	}
}

func (s *imageSwaps) reset() {
	clear(s.byFootprint)
	clear(s.numbers)
	s.images, s.ofPicture, s.uses = reuse.Emptied(s.images), s.ofPicture[:0], reuse.Emptied(s.uses)
}

func (s *imageSwaps) add(images *[2]image.Image) error {
	old, err := hostimage.Of("swap", images[0])
	if err != nil {
		return err
	}
	other, err := hostimage.Of("swap", images[1])
	if err != nil {
		return err
	}
	if reflect.TypeOf(images[0]) != reflect.TypeOf(images[1]) || old.Width != other.Width || old.Height != other.Height ||
		old.Deep() != other.Deep() || old.Grey() != other.Grey() {
		return swapError("swap in one of the same type, colour model and size, or record the batch again",
			"the image is a %T of %dx%d, and the recorded one a %T of %dx%d", images[1], other.Width, other.Height, images[0], old.Width, old.Height)
	}
	at, known := s.byFootprint[s.numbers.of(old)]
	if !known {
		return swapError("name the very image that was recorded first, and then the one to use", "the recording does not use the image that it replaces")
	}
	if s.images[at].swapped {
		return swapError("swap each image once", "one image is replaced twice")
	}
	s.images[at].Image, s.images[at].swapped = other, true
	return nil
}

// check is checkSlices for images, and takes the extents that it leaves. Planning has judged what no swap has moved.
func (s *imageSwaps) check(extents []extent) error {
	if len(s.images) == 0 {
		return nil
	}
	for i, im := range s.images {
		s.uses = append(s.uses, memoryUse{s.numbers.of(im.Image), i, im.written, im.swapped})
		for plane := range im.Planes {
			s.uses = append(s.uses, memoryUse{s.numbers.of(plane), i, im.written, im.swapped})
		}
	}
	for _, e := range extents {
		s.uses = append(s.uses, memoryUse{rangeFootprint(e.start, e.end), -1, e.written, e.swapped})
	}
	slices.SortFunc(s.uses, func(a, b memoryUse) int { return cmp.Compare(a.start, b.start) })
	for i := range s.uses {
		for j := i + 1; j < len(s.uses) && s.uses[j].start < s.uses[i].end; j++ {
			if a, b := &s.uses[i], &s.uses[j]; a.image != b.image && (a.written || b.written) && (a.swapped || b.swapped) && a.overlaps(&b.footprint) {
				return swapError("give each output its own memory", "an output would overlap an image or a slice of the replay")
			}
		}
	}
	return nil
}

func (s *imageSwaps) apply(pictures []Picture) {
	for i, at := range s.ofPicture {
		if s.images[at].swapped {
			pictures[i].Image = s.images[at].Image
		}
	}
}
