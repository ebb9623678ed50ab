package resident

import (
	"context"
	"errors"
	"image"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/hostimage"
	"github.com/vkcompute/vkcompute/internal/sealed"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Texture is a texture on a device, or a view of a part of one. It lives until it is freed or its device is closed;
// the garbage collector does not free it. A view that does not lie in its texture is reported by every use of it.
type Texture sealed.Box[resources.Texture]

func textureOf(view resources.Texture) *Texture { return new(Texture(sealed.Of(view))) }

func (t *Texture) view() *resources.Texture {
	if t == nil {
		return nil
	}
	return (*sealed.Box[resources.Texture])(t).Open()
}

func newTexture(ctx context.Context, device Device, shape texture.Shape, contents image.Image) (*Texture, error) {
	if isNil(device) {
		return nil, engine.ErrNoEngine
	}
	view, err := engine.Of(device).NewTexture(ctx, shape, contents)
	if err != nil {
		return nil, err
	}
	return textureOf(view), nil
}

// NewTexture makes a texture of zeros. If the device lacks the format, the error matches [vkerr.ErrUnsupported]; a size
// beyond its limits is a *[vkerr.LimitError].
func NewTexture(device Device, shape texture.Shape) (*Texture, error) {
	return newTexture(context.Background(), device, shape, nil)
}

// TextureFromImage makes a 2D texture that holds a copy of an image, as [WriteImage] stores it. Its format is
// RGBA8Unorm. For an image of 16 bits to a channel it is RGBA16Unorm, or RGBA32Float on a device that lacks that.
func TextureFromImage(ctx context.Context, device Device, source image.Image) (*Texture, error) {
	im, err := hostimage.Of("image", source)
	if err != nil {
		return nil, err
	}
	shape := texture.Shape{Format: im.Format(texel.Unorm), Width: im.Width, Height: im.Height}
	t, err := newTexture(ctx, device, shape, source)
	if im.Deep() && errors.Is(err, vkerr.ErrUnsupported) {
		shape.Format = texture.RGBA32Float
		return newTexture(ctx, device, shape, source)
	}
	return t, err
}

// TempTexture makes a texture that passes texels between the steps of a batch. It has memory only while a batch that
// uses it runs, starts each run as zeros, and needs no Free. A mistake in the shape is reported by that run.
func TempTexture(shape texture.Shape) *Texture { return textureOf(resources.NewTempTexture(shape)) }

// Shape gives the format and size of the texture or view, with no count left 0. That of a bad view is zero.
func (t *Texture) Shape() texture.Shape { return t.view().Shape() }

// Level views one mip level.
func (t *Texture) Level(n int) *Texture { return t.Levels(n, n+1) }

// Levels views the mip levels [from, to). The first of them is the view's level 0.
func (t *Texture) Levels(from, to int) *Texture { return textureOf(t.view().Levels(from, to)) }

// Layer views one image of an array, or one face of a cube, as a 2D texture with all its levels.
func (t *Texture) Layer(n int) *Texture { return textureOf(t.view().Layer(n)) }

// Region views a box of texels in level 0. For another level, take that [Texture.Level] first. A region is for
// transfers, and cannot be bound to a kernel.
func (t *Texture) Region(region texture.Region) *Texture { return textureOf(t.view().Region(region)) }

// Free frees the texture, with all its views. Work in flight keeps the memory until it ends.
// Any later use, a second Free included, is a *[vkerr.HandleError].
func (t *Texture) Free() error { return t.view().Free() }
