package plan

import (
	"errors"
	"fmt"

	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/hostimage"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Picture is a Go image that takes the place of a move's host bytes. It is converted as the bytes move.
type Picture struct {
	Image  hostimage.Image
	Format texture.Format
	// Skip is how many bytes of the image's texels come before the move's. Only a chunk has any.
	Skip uint64
	// origin is the argument or transfer that has the image.
	origin  origin
	written bool
}

// PictureOf gives the image at the host's end of one of the plan's moves, or nil.
func (p *Plan) PictureOf(m *Move) *Picture {
	if m.origin < firstPicture {
		return nil
	}
	return &p.Pictures[m.origin-firstPicture]
}

// To gives the move with other bytes at the host's end.
func (m Move) To(host []byte) Move {
	m.Host, m.origin = host, 0
	return m
}

func (p *Plan) addPicture(picture Picture) origin {
	p.Pictures = append(p.Pictures, picture)
	return firstPicture + origin(len(p.Pictures)-1)
}

func (picture *Picture) check() error {
	if picture.written {
		return picture.Image.CheckTarget()
	}
	return picture.Image.CheckSource(picture.Format)
}

// CheckPictures is for each replay. Unlike a slice, an image is a pointer, through which more than its data can change.
func (p *Plan) CheckPictures() error {
	for i := range p.Pictures {
		if err := p.Pictures[i].Image.CheckUnchanged(); err != nil {
			return err
		}
		if err := p.Pictures[i].check(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Planner) newPicture(picture Picture) (origin, error) {
	return p.plan.addPicture(picture), picture.check()
}

// pictureValue makes a value that starts with an image's texels.
func (p *Planner) pictureValue(im hostimage.Image, spec *resources.Spec, from origin) (valueID, error) {
	picture, err := p.newPicture(Picture{Image: im, Format: spec.Shape.Format, origin: from})
	size := uint64(im.Width) * uint64(im.Height) * uint64(spec.Layout.Size())
	v := &p.values[p.newValue(size)]
	v.origin, v.pictureSize = picture, size
	return v.id, err
}

func (p *Planner) bindImage(d *dispatch, binding *spirv.Binding, arg *Arg, from origin, bound *boundTexture) (valueID, error) {
	im, err := hostimage.Of(binding.Name, arg.image())
	if err != nil {
		return noValue, err
	}
	if dimension := binding.Type.Image.Dimension; dimension != texture.Dim2D {
		return noValue, argError(binding, "it is an image, and the kernel declares "+binding.Type.Name,
			fmt.Sprintf("pass a slice with AsTexture, or fill a resident %v texture with WriteImage, a Layer or a Region at a time", dimension))
	}
	slice := p.chainOf(from)
	spec, err := p.specifyImage(binding, im)
	if err == nil && arg.Mode != Out && slice.format != spec.Shape.Format {
		if slice.format, slice.texture = spec.Shape.Format, noValue; slice.result < 0 {
			slice.value, err = p.pictureValue(im, &spec, from)
		} else {
			slice.value, err = p.handOver(binding, im, slice.written, &spec)
		}
	}
	if err == nil && arg.returned() {
		bound.picture, err = p.newPicture(Picture{Image: im, Format: spec.Shape.Format, origin: from, written: true})
	}
	if err != nil {
		return noValue, err
	}
	return p.bindPacked(d, &spec, arg, slice)
}

// specifyImage picks the binding's format, or else the smallest that holds the image.
func (p *Planner) specifyImage(binding *spirv.Binding, im hostimage.Image) (resources.Spec, error) {
	format, declared := im.Format(texel.Unorm), &binding.Type.Image
	switch {
	case declared.Format != 0:
		format = declared.Format
	case declared.Depth:
		format = texture.Depth16Unorm
	case binding.Type.Elem.Kind == spirv.Uint:
		format = im.Format(texel.Uint)
	case binding.Type.Elem.Kind == spirv.Int:
		format = im.Format(texel.Sint)
	case binding.Type.Kind == spirv.Texture && im.Grey() && im.Deep():
		format = texture.R16Unorm
	case binding.Type.Kind == spirv.Texture && im.Grey():
		format = texture.R8Unorm
	}
	spec, err := p.specifyImageAs(binding, im, format)
	// Vulkan does not promise the normalised formats of 16 bits.
	if declared.Format == 0 && (format == texture.R16Unorm || format == texture.RGBA16Unorm) && errors.Is(err, vkerr.ErrUnsupported) {
		return p.specifyImageAs(binding, im, texture.RGBA32Float)
	}
	return spec, err
}

func (p *Planner) specifyImageAs(binding *spirv.Binding, im hostimage.Image, format texture.Format) (resources.Spec, error) {
	spec, err := p.specifyFor(binding, texture.Shape{Format: format, Width: im.Width, Height: im.Height})
	if err == nil && binding.Type.Kind == spirv.Texture && spec.Layout.Channels() == 1 && !spec.Layout.Depth {
		spec.ShowAsGrey()
	}
	return spec, err
}
