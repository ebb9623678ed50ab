package programs

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// handleKind takes a texture and the sampler after it for a combined image sampler, if they have one slot.
func handleKind(bindings []spirv.Binding, i int) Kind {
	sharesSlot := func(other int) bool {
		return other >= 0 && other < len(bindings) && bindings[other].Space == spirv.Handle && bindings[other].Slot == bindings[i].Slot
	}
	switch kind := bindings[i].Type.Kind; {
	case kind == spirv.StorageTexture:
		return storageImage
	case kind == spirv.Texture && sharesSlot(i+1):
		return combinedImage
	case kind == spirv.Texture:
		return sampledImage
	case sharesSlot(i - 1):
		return combinedSampler
	}
	return sampler
}

// IsCube reports whether one of the program's bindings is a sampled cube or cube array.
func (p *Program) IsCube(b Binding) bool {
	return (b.Kind == sampledImage || b.Kind == combinedImage) && resources.IsCube(p.Module.Bindings[b.Argument].Type.Image.Dimension)
}

// Sampling is a spirv.Sampling as positions in the module's Bindings.
type Sampling struct {
	Texture, Sampler int
}

func samplingsOf(module *spirv.Module) (samplings []Sampling) {
	find := func(name string) int {
		return slices.IndexFunc(module.Bindings, func(b spirv.Binding) bool { return b.Name == name })
	}
	for _, pair := range module.Samplings {
		if s := (Sampling{find(pair.Texture), find(pair.Sampler)}); s.Texture >= 0 && s.Sampler >= 0 {
			samplings = append(samplings, s)
		}
	}
	return samplings
}

// checkTextures refuses textures and samplers that no dispatch on the device could bind.
func (p *Program) checkTextures() error {
	if !p.HasHandles {
		return nil
	}
	for i := range p.Module.Bindings {
		if err := checkTextureType(p.device, &p.Module.Bindings[i]); err != nil {
			return err
		}
	}
	const fewer = "put textures of one size and format in the layers of an array"
	limits, t := &p.device.Adapter.Limits, p.Bindings
	for _, limit := range [...]vkerr.LimitError{
		{Limit: "maxPerStageDescriptorSampledImages", Need: t.count(sampledImage) + t.count(combinedImage) + t.count(uniformTexels),
			Max: uint64(limits.MaxPerStageDescriptorSampledImages), Fix: fewer},
		{Limit: "maxPerStageDescriptorStorageImages", Need: t.count(storageImage) + t.count(storageTexels),
			Max: uint64(limits.MaxPerStageDescriptorStorageImages), Fix: fewer},
		{Limit: "maxPerStageDescriptorSamplers", Need: t.count(sampler) + t.count(combinedSampler),
			Max: uint64(limits.MaxPerStageDescriptorSamplers), Fix: "use one sampler for several textures"},
	} {
		if limit.Need > limit.Max {
			return &limit
		}
	}
	return nil
}

func checkTextureType(d *device.Device, binding *spirv.Binding) error {
	switch image := &binding.Type.Image; {
	case image.Multisampled:
		return unsupported("declare it as a texture_2d_array, with a layer for each sample",
			"the kernel uses %q, a %s, and multisampled textures cannot be run", binding.Name, binding.Type.Name)
	case image.External:
		return unsupported("declare it as a texture_2d<f32>, and pass the frame with InImage",
			"the kernel uses %q, a %s, and external textures cannot be run", binding.Name, binding.Type.Name)
	case binding.Type.Kind != spirv.StorageTexture || image.Format == 0:
		return nil
	}
	least := texture.Shape{Format: binding.Type.Image.Format, Dimension: binding.Type.Image.Dimension, Width: 1}
	least, err := resources.CompleteShape(binding.Name, least)
	if err != nil {
		return err
	}
	spec, err := resources.Specify(d, least)
	if err != nil {
		return err
	}
	return CheckUse(d, binding, &spec)
}

// CheckUse refuses a texture if the device cannot do with its format what a binding does.
func CheckUse(d *device.Device, binding *spirv.Binding, spec *resources.Spec) error {
	use := "sampled"
	switch isStorage := binding.Type.Kind == spirv.StorageTexture; {
	case !isStorage && spec.Image.Usage&vk.ImageUsageSampled == 0:
	case isStorage && spec.Image.Usage&vk.ImageUsageStorage == 0:
		use = "storage"
	case binding.Usage&spirv.Atomics != 0 && spec.Features&vk.FormatFeatureStorageImageAtomic == 0:
		use = "atomics on"
	default:
		return nil
	}
	return resources.Lacks(d.Adapter, "%s textures of the format %v, which %q needs", use, spec.Shape.Format, binding.Name)
}
