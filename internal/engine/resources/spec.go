package resources

import (
	"fmt"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Spec is a shape that a device has been found to support, with the image that holds it there.
type Spec struct {
	Shape  texture.Shape
	Layout texel.Layout
	Image  memory.ImageConfig
	// Features says what the device can do with the format. Image.Usage has the last word on sampling and storage.
	Features vk.FormatFeatureFlags
}

// Specify refuses a complete shape that the device lacks.
func Specify(d *device.Device, shape texture.Shape) (Spec, error) {
	kind := device.ImageKind{Format: vulkanFormats[shape.Format], Type: vk.ImageType2D}
	limits := &d.Adapter.Limits
	sideName, side := "maxImageDimension2D", limits.MaxImageDimension2D
	switch {
	case shape.Dimension == texture.Dim1D:
		kind.Type, sideName, side = vk.ImageType1D, "maxImageDimension1D", limits.MaxImageDimension1D
	case shape.Dimension == texture.Dim3D:
		kind.Type, sideName, side = vk.ImageType3D, "maxImageDimension3D", limits.MaxImageDimension3D
	case IsCube(shape.Dimension):
		kind.Flags, sideName, side = vk.ImageCreateCubeCompatible, "maxImageDimensionCube", limits.MaxImageDimensionCube
	}
	layout, _ := texel.LayoutOf(shape.Format)
	support, err := d.SupportFor(kind)
	switch {
	case err != nil:
		return Spec{}, err
	case support.Usage == 0:
		return Spec{}, Lacks(d.Adapter, "%v textures of the format %v", shape.Dimension, shape.Format)
	case layout.Depth && d.Vulkan.QueueFlags&vk.QueueGraphics == 0:
		return Spec{}, Lacks(d.Adapter, "the graphics queue that it takes to fill a texture of the format %v", shape.Format)
	case shape.Dimension == texture.DimCubeArray && !shaderfeature.Of(d.Adapter).Has(shaderfeature.CubeArrays):
		return Spec{}, Lacks(d.Adapter, "%v", shaderfeature.CubeArrays)
	}
	if err := checkExtent(shape, sideName, side, limits, &support.Limits); err != nil {
		return Spec{}, err
	}
	spec := Spec{Shape: shape, Layout: layout, Features: support.Features, Image: memory.ImageConfig{
		Flags: kind.Flags, Type: kind.Type, Format: kind.Format, Aspect: vk.ImageAspectColor, Usage: support.Usage,
		Extent: vk.Extent3D{Width: uint32(shape.Width), Height: uint32(shape.Height), Depth: uint32(shape.Depth)},
		Levels: uint32(shape.Levels), Layers: uint32(shape.Layers)}}
	if most := min(support.Limits.MaxResourceSize, limits.MaxMemoryAllocationSize); spec.Bytes() > most {
		return Spec{}, &vkerr.LimitError{Limit: "bytes in a texture", Need: spec.Bytes(), Max: most, Fix: smallerTextureFix}
	}
	if above := d.Tuning.TexelKernelsAbove; above != 0 && spec.Bytes() > above && spec.suitsTexelKernels() {
		kind.Flags |= vk.ImageCreateMutableFormat
		if mutable, err := d.SupportFor(kind); err != nil {
			return Spec{}, err
		} else if mutable == support { // or else commands do the copying
			spec.Image.Flags = kind.Flags
		}
	}
	if layout.Depth {
		spec.Image.Aspect = vk.ImageAspectDepth
	}
	if layout.Swapped {
		spec.Image.Components = vk.ComponentMapping{R: vk.ComponentSwizzleB, B: vk.ComponentSwizzleR}
	}
	return spec, nil
}

// suitsTexelKernels reports whether the built-in kernels can see the texture as an array of 2D images of words.
func (s *Spec) suitsTexelKernels() bool {
	return s.Image.Type == vk.ImageType2D && s.Image.Usage&vk.ImageUsageStorage != 0 && s.Layout.Size() >= align.Word && s.Layout.Bits[0] < 64 && !s.Layout.Depth
}

const smallerTextureFix = "use a smaller texture, or work on it in tiles"

func checkExtent(s texture.Shape, sideName string, side uint32, limits *vk.Limits, format *vk.ImageFormatProperties) error {
	for _, limit := range [...]struct {
		name string
		need int
		most uint32
	}{
		{sideName, s.Width, min(side, format.MaxExtent.Width)},
		{sideName, s.Height, min(side, format.MaxExtent.Height)},
		{sideName, s.Depth, min(side, format.MaxExtent.Depth)},
		{"maxImageArrayLayers", s.Layers, min(limits.MaxImageArrayLayers, format.MaxArrayLayers)},
		{"maxMipLevels", s.Levels, format.MaxMipLevels},
	} {
		if uint64(limit.need) > uint64(limit.most) {
			return &vkerr.LimitError{Limit: limit.name, Need: uint64(limit.need), Max: uint64(limit.most), Fix: smallerTextureFix}
		}
	}
	return nil
}

// Lacks is the refusal of something about textures that a device does not have.
func Lacks(adapter *vk.Adapter, format string, args ...any) error {
	return &vkerr.Error{Code: vkerr.CodeUnsupported, Message: adapter.Name + " lacks " + fmt.Sprintf(format, args...),
		Fix: "use another format, or pick another device", Err: vkerr.ErrUnsupported}
}

// Bytes is the size of all texels, packed.
func (s *Spec) Bytes() uint64 {
	whole := Part{Shape: s.Shape}
	return whole.Texels() * uint64(s.Layout.Size())
}

// ShowAsGrey has a sampled texture of one channel read as (v, v, v, 1).
func (s *Spec) ShowAsGrey() {
	s.Image.Components = vk.ComponentMapping{G: vk.ComponentSwizzleR, B: vk.ComponentSwizzleR, A: vk.ComponentSwizzleOne}
}
