package plan

import (
	"fmt"
	"image"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/hostimage"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vk"
)

// A step that reads an image which an earlier one wrote must see what it would if the steps ran one by one: the texels
// as the image rounds, clamps, premultiplies or greys them. They do not leave the device for that.

// holds reports whether an image gives back the very texels of a format that it was filled with.
func holds(im hostimage.Image, format texture.Format) bool {
	switch im.Source().(type) {
	case *image.NRGBA, *image.NRGBA64:
		return format == im.Format(texel.Unorm) || format == im.Format(texel.Uint)
	case *image.Gray, *image.Alpha:
		return format == texture.R8Unorm || format == texture.R8Uint
	case *image.Gray16, *image.Alpha16:
		return format == texture.R16Unorm || format == texture.R16Uint
	}
	return false
}

// handOver makes a value of packed texels from a texture that has been written for an image.
func (p *Planner) handOver(binding *spirv.Binding, im hostimage.Image, written valueID, to *resources.Spec) (valueID, error) {
	from, premultiplied, known := *p.specOf(written), false, true
	switch im.Source().(type) {
	case *image.RGBA, *image.RGBA64:
		premultiplied = true
	case *image.NRGBA, *image.NRGBA64, *image.Gray, *image.Gray16:
	default:
		known = false
	}
	canLoad := channelType(from.Layout) == "f32" && from.Image.Usage&vk.ImageUsageSampled != 0
	canPack := (to.Layout.Number == texel.Unorm || to.Layout.Number == texel.Float) && to.Layout.Bits[0]%8 == 0
	if !known || !canLoad || !canPack {
		return noValue, argError(binding,
			fmt.Sprintf("an earlier step writes the %T as %v, and the device cannot pass that through the image to a texture of %v", im.Source(), from.Shape.Format, to.Shape.Format),
			"pass the texels between the steps in a resident.TempTexture, or run the steps one by one")
	}
	packed := p.deviceValue(align.Words(to.Bytes()))
	p.overwrites(packed)
	for at := uint64(0); at < packed.size; at += bindablePiece {
		first, piece := len(p.plan.constants), use{packed.value, at, min(packed.size-at, bindablePiece), true}
		p.addConstants(uint32(at/uint64(to.Layout.Size())), uint32(bit(from.Layout.Channels() == 1)),
			8<<bit(im.Deep()), uint32(bit(premultiplied)), uint32(bit(im.Grey())),
			uint32(to.Layout.Channels()), uint32(to.Layout.Bits[0]), uint32(bit(to.Layout.Number == texel.Float)), uint32(bit(to.Layout.Swapped)))
		trip := p.constantValue(first)
		p.values[trip.value].placement = OnDevice
		if err := p.addBuiltin(programs.ThroughImageKernel, int(p.errand.Step), wordGroups(piece.size), trip, use{value: written, size: 1}, piece); err != nil {
			return noValue, err
		}
	}
	return packed.value, nil
}
