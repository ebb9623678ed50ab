package vkcompute

import (
	"image"
	"image/draw"

	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/sealed"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/texture"
)

// InImage sends an image to a 2D texture that the kernel only reads. The kernel sees straight alpha whatever the
// image's type, with no gamma conversion. Bounds().Min is texel (0, 0), and grey appears as (v, v, v, 1).
// docs/textures.md has the details.
func InImage(name string, source image.Image) Arg {
	return Arg(sealed.Of(plan.ImageArg(name, plan.In, source)))
}

// OutImage binds a 2D storage texture of zeros with the image's size, and fills the image with what the kernel leaves
// there. Pixels outside a sub-image are untouched. The Bytes and Visit of a pending result give the texels instead, in
// the binding's format.
func OutImage(name string, into draw.Image) Arg {
	return Arg(sealed.Of(plan.ImageArg(name, plan.Out, into)))
}

// InOutImage sends an image to a 2D storage texture, and fills it with what the kernel leaves.
func InOutImage(name string, data draw.Image) Arg {
	return Arg(sealed.Of(plan.ImageArg(name, plan.InOut, data)))
}

// AsTexture makes the slice of [In], [Out], [InOut] or [OutLen] stand for a texture. The slice holds exactly the
// shape's texels, with an element type that [resident.WriteTexels] would take. A shape without a Format has that of
// the storage texture that it is bound to.
func (a Arg) AsTexture(shape texture.Shape) Arg {
	a.open().AsTexture(shape)
	return a
}

// Texture binds a resident texture, or levels or a layer of one, which the kernel reads and writes in place. A storage
// texture takes one level. A cube can also be bound as the 2D array of its faces.
func Texture(name string, t *resident.Texture) Arg {
	return Arg(sealed.Of(plan.TextureArg(name, textureView(t))))
}

// Sampler binds a sampler, or a sampler_comparison. One that the kernel samples nothing through may be left out.
func Sampler(name string, sampler texture.Sampler) Arg {
	return Arg(sealed.Of(plan.SamplerArg(name, sampler)))
}

// SwapImage makes a replay use other in place of the recorded image, but not in place of its sub-images. The two must
// have the same type and size.
func SwapImage(recorded, other image.Image) Swap { return Swap(plan.SwapImage(recorded, other)) }

// SwapTexture makes a replay use other in place of the recorded texture. Steps that use a view of that texture get the
// same view of other. The two must be whole textures of the same shape.
func SwapTexture(recorded, other *resident.Texture) Swap {
	return Swap(plan.SwapTexture(textureView(recorded), textureView(other)))
}

func textureView(t *resident.Texture) *resources.Texture {
	if t == nil {
		return nil
	}
	return (*sealed.Box[resources.Texture])(t).Open()
}
