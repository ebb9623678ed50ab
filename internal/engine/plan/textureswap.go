package plan

import (
	"image"
	"reflect"
	"slices"

	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/hostimage"
)

func SwapTexture(old, other *resources.Texture) Swap {
	return Swap{textures: &[2]*resources.Texture{old, other}}
}

func SwapImage(old, other image.Image) Swap { return Swap{images: &[2]image.Image{old, other}} }

func (r *Replay) swapTexture(of *Plan, views *[2]*resources.Texture, generation uint64) error {
	for _, view := range views {
		if _, err := view.Device(); err != nil {
			return err
		}
		if !view.IsWhole() {
			return swapError("swap whole textures; the recording's views of them follow", "it names a part of a texture")
		}
	}
	old, other := views[0], views[1]
	if old.Shape() != other.Shape() {
		return swapError("swap in one of the same shape, or record the batch again", "the texture is %+v, and the recorded one is %+v", other.Shape(), old.Shape())
	}
	return r.swapSpace(of, old.Buffer(), other.Buffer(), generation)
}

func (r *Replay) swapImage(of *Plan, images *[2]image.Image) error {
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
	recorded, found := r.numbers.of(old), false
	for i := range of.Pictures {
		if r.numbers.of(of.Pictures[i].Image) != recorded {
			continue
		}
		if r.moved[i] {
			return swapError("swap each image once", "one image is replaced twice")
		}
		r.Pictures[i].Image, r.moved[i], found = other, true, true
	}
	if !found {
		return swapError("name the very image that was recorded first, and then the one to use", "the recording does not use the image that it replaces")
	}
	return nil
}

// checkImages is checkSlices for images, and comes after it.
func (r *Replay) checkImages(of *Plan) error {
	for i := range r.Pictures {
		if !r.moved[i] && len(r.slices) == 0 {
			continue
		}
		picture := &r.Pictures[i]
		own := r.numbers.of(picture.Image)
		clashes := slices.ContainsFunc(r.extents, func(e extent) bool {
			slice := rangeFootprint(e.start, e.end)
			return (e.written || picture.written) && slice.overlaps(&own)
		})
		for j := 0; j < len(r.Pictures) && r.moved[i] && !clashes; j++ {
			if picture.written || r.Pictures[j].written {
				other := r.numbers.of(r.Pictures[j].Image)
				clashes = own.overlaps(&other) && r.numbers.of(of.Pictures[i].Image) != r.numbers.of(of.Pictures[j].Image)
			}
		}
		if clashes {
			return swapError("give each output its own memory", "an output would overlap an image or a slice of the replay")
		}
	}
	return nil
}
