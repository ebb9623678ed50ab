package resident

import (
	"image"
	"image/draw"
	"reflect"

	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
)

// WriteTexels fills a texture or a view with data, which holds exactly its texels, in the order that texture.Shape gives.
//
// T is checked against the format. It is a texel, such as [4]uint8, color.NRGBA or a struct of float32; one channel,
// such as float32 or vkcompute.Float16; an unsigned integer that holds all of a texel's channels; or byte, for raw data.
// The values of Depth32Float are clamped to the range from 0 to 1.
func WriteTexels[T any](to *Texture, data []T) (t Transfer) {
	plan.WriteTexels((*plan.Transfer)(&t), reflect.TypeFor[T](), to.view(), rawbytes.Of(data))
	return t
}

// ReadTexels fills into with the texels of a texture or a view, as [WriteTexels] takes them. It is an output of its batch.
func ReadTexels[T any](from *Texture, into []T) (t Transfer) {
	plan.ReadTexels((*plan.Transfer)(&t), reflect.TypeFor[T](), from.view(), rawbytes.Of(into))
	return t
}

// WriteImage converts an image to the format of a texture or a view, which is one level and layer of the same size.
// The texels have straight alpha, and no gamma is converted.
func WriteImage(to *Texture, source image.Image) (t Transfer) {
	plan.WriteImage((*plan.Transfer)(&t), to.view(), source)
	return t
}

// ReadImage is [WriteImage] the other way. One channel comes out as grey. It is an output of its batch.
func ReadImage(from *Texture, into draw.Image) (t Transfer) {
	plan.ReadImage((*plan.Transfer)(&t), from.view(), into)
	return t
}

// CopyToTexture is [WriteTexels] from a buffer, on the device.
func CopyToTexture[T any](to *Texture, from *Buffer[T]) (t Transfer) {
	plan.CopyToTexture((*plan.Transfer)(&t), reflect.TypeFor[T](), to.view(), from.view())
	return t
}

// CopyFromTexture is [ReadTexels] to the start of a buffer, on the device. The rest of a longer buffer is left.
func CopyFromTexture[T any](to *Buffer[T], from *Texture) (t Transfer) {
	plan.CopyFromTexture((*plan.Transfer)(&t), reflect.TypeFor[T](), to.view(), from.view())
	return t
}

// CopyTexture copies between textures or views of one format and size, on the device. The two must not overlap.
func CopyTexture(to, from *Texture) (t Transfer) {
	plan.CopyTexture((*plan.Transfer)(&t), to.view(), from.view())
	return t
}

// ClearTexture zeroes a texture or a view.
func ClearTexture(view *Texture) (t Transfer) {
	plan.ClearTexture((*plan.Transfer)(&t), view.view())
	return t
}
