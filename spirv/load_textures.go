package spirv

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/reader"
	"github.com/vkcompute/vkcompute/spirv/internal/typenote"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/texture"
)

// handleSlot gathers the images and samplers that the entry point uses at one slot. They become a texture, a sampler,
// or both: a combined image sampler is one variable in GLSL, and two in HLSL.
type handleSlot struct {
	Slot
	images, samplers []uint32
	// These say how the slot's image and its sampler are used in sampling.
	isCompared, compares, filters bool
	// These name the bindings, once they are made.
	texture, sampler string
}

// gatherHandles sorts the images and samplers that the entry point uses by their slots.
func (l *loader) gatherHandles() error {
	bySlot := map[Slot]*handleSlot{}
	for _, id := range l.Variables {
		variable := l.Definition(id)
		l.declared[l.Name(reader.Target{ID: id})] = true
		if l.Accesses[id] == 0 || spv.StorageClass(variable[3]) != spv.UniformConstant {
			continue
		}
		slot, err := l.slotOf(id)
		if err != nil {
			return err
		}
		at := cmp.Or(bySlot[slot], &handleSlot{Slot: slot})
		bySlot[slot], l.handles[id] = at, at
		switch l.Definition(l.pointee(id)).Op() {
		case spv.OpTypeImage:
			at.images = append(at.images, id)
		case spv.OpTypeSampler:
			at.samplers = append(at.samplers, id)
		case spv.OpTypeSampledImage:
			at.images, at.samplers = append(at.images, id), append(at.samplers, id)
		case spv.OpTypeArray, spv.OpTypeRuntimeArray:
			return reader.Unsupported("the array of images or samplers "+l.describe(id), "give each a binding of its own, or use one texture with layers")
		default:
			return reader.Malformed("%s is neither a buffer, an image nor a sampler", l.describe(id))
		}
	}
	for _, s := range l.Samplings {
		image, sampler := l.handles[s.Image], l.handles[s.Sampler]
		if image == nil || sampler == nil || len(image.images) == 0 || len(sampler.samplers) == 0 {
			return reader.Malformed("%s is not an image, or %s is not a sampler", l.describe(s.Image), l.describe(s.Sampler))
		}
		image.isCompared = image.isCompared || s.Compares
		sampler.compares, sampler.filters = sampler.compares || s.Compares, sampler.filters || s.Filters
	}
	return nil
}

func (l *loader) pointee(variable uint32) uint32 {
	return l.Definition(l.Definition(variable)[1]).Word(3)
}

// addHandles makes a slot's bindings, unless an earlier variable there has. A texture comes just before its sampler.
func (l *loader) addHandles(at *handleSlot) error {
	if at.texture != "" || at.sampler != "" {
		return nil
	}
	if _, taken := l.usedSlots[at.Slot]; taken {
		return sharedSlot(at.Slot, "a buffer and an image or a sampler")
	}
	l.usedSlots[at.Slot] = len(l.module.Bindings)
	isDepth := false
	if len(at.images) > 0 {
		binding, err := l.textureBinding(at)
		if err != nil {
			return err
		}
		at.texture, isDepth = l.appendBinding(binding), binding.Type.Image.Depth
	}
	if len(at.samplers) == 0 {
		return nil
	}
	if at.compares && at.filters {
		return reader.Unsupported("the sampler "+l.describe(at.samplers[0])+" both with and without a comparison", "declare a sampler for each")
	}
	binding := l.handleBinding(at.samplers[0], at.Slot)
	if at.texture != "" && (binding.Name == "" || slices.Contains(at.images, at.samplers[0])) {
		binding.Name = l.undeclaredName(at.texture + "_sampler")
	}
	if at.compares || at.filters {
		binding.Usage |= Reads
	}
	// The sampler of a sampler2DShadow is for comparisons even if the code only measures the image.
	class := types.Sampler
	if at.compares || isDepth && !at.filters {
		class = types.ComparisonSampler
	}
	binding.Type = reflectHandle(types.Resource{Class: class})
	at.sampler = l.appendBinding(binding)
	return nil
}

// undeclaredName keeps a name that is made up from taking that of a variable.
func (l *loader) undeclaredName(wanted string) string {
	name := wanted
	for n := 2; l.declared[name]; n++ {
		name = fmt.Sprintf("%s_%d", wanted, n)
	}
	return name
}

func (l *loader) handleBinding(variable uint32, slot Slot) Binding {
	name := cmp.Or(l.arguments[argumentPlace{slot: slot}].Name, l.Name(reader.Target{ID: variable}))
	return Binding{Name: name, Slot: slot, Space: Handle, Usage: Referenced}
}

func (l *loader) textureBinding(at *handleSlot) (Binding, error) {
	binding := l.handleBinding(at.images[0], at.Slot)
	var whole types.Resource
	var access types.Access
	isDepth := at.isCompared
	for i, id := range at.images {
		image, declaresDepth, err := l.image(id)
		if err != nil {
			return binding, err
		}
		if i > 0 && image != whole {
			return binding, sharedSlot(at.Slot, "images of two types")
		}
		whole, access, isDepth = image, access|l.imageAccess(id), isDepth || declaresDepth
		binding.Usage |= usageOf(l.Accesses[id])
	}
	switch isStorage := whole.Class == types.StorageTexture; {
	case isStorage && len(at.samplers) > 0:
		return binding, sharedSlot(at.Slot, "a storage image and a sampler")
	case isStorage:
		whole.Access, binding.Writable = cmp.Or(access, types.Read), access&types.Write != 0
		if whole.Format == texture.RGBA8Unorm && slices.Contains(l.Strings, typenote.BGRA(at.Group, at.Binding)) {
			whole.Format = texture.BGRA8Unorm
		}
	case binding.Usage&(Writes|Atomics) != 0:
		return binding, reader.Malformed("the sampled image %s is written", l.describe(at.images[0]))
	case slices.Contains(l.Strings, typenote.External(at.Group, at.Binding)):
		whole.Class = types.ExternalTexture
	case isDepth && whole.Dimension == texture.Dim1D:
		return binding, reader.Unsupported("the 1D depth image "+l.describe(at.images[0]), "use a 2D image with one row")
	case isDepth && whole.Channel == types.F32:
		whole.Class = types.DepthTexture
	}
	binding.Type = reflectHandle(whole)
	return binding, nil
}

// imageAccess is all that a storage image's decorations allow, and all that the code does in spite of them.
func (l *loader) imageAccess(id uint32) (access types.Access) {
	variable, used := reader.Target{ID: id}, l.Accesses[id]
	if !l.Has(variable, spv.DecorateNonReadable) || used&reader.Read != 0 {
		access |= types.Read
	}
	if !l.Has(variable, spv.DecorateNonWritable) || used&reader.Written != 0 {
		access |= types.Write
	}
	if used&reader.Atomic != 0 {
		access = types.AtomicAccess
	}
	return access
}

// imageShape is an image type's dimension, and whether it has layers.
type imageShape struct {
	dim       spv.Dim
	isArrayed bool
}

var loadedDimensions = map[imageShape]texture.Dimension{
	{spv.Dim1D, false}: texture.Dim1D, {spv.Dim2D, false}: texture.Dim2D, {spv.Dim2D, true}: texture.Dim2DArray,
	{spv.Dim3D, false}: texture.Dim3D, {spv.DimCube, false}: texture.DimCube, {spv.DimCube, true}: texture.DimCubeArray,
}

var refusedDimensions = map[spv.Dim]struct{ what, fix string }{
	spv.Dim1D:          {"the 1D array image ", "use a 2D image, with a row for each layer"},
	spv.DimRect:        {"the rectangle image ", "use a 2D image"},
	spv.DimBuffer:      {"the texel buffer ", "use a storage buffer or a 1D image"},
	spv.DimSubpassData: {"the subpass input ", "use a 2D image"},
}

var loadedChannels = map[string]*types.Type{"f32": types.F32, "i32": types.I32, "u32": types.U32, "u64": types.U64}

// image describes what an image's type says of the textures that fit it. Its uses decide the rest.
func (l *loader) image(variable uint32) (image types.Resource, declaresDepth bool, err error) {
	declared, isImage := l.ImageType(l.pointee(variable))
	dimension, isKnown := loadedDimensions[imageShape{declared.Dim, declared.IsArrayed}]
	if refusal, isRefused := refusedDimensions[declared.Dim]; isImage && !isKnown && isRefused {
		return image, false, reader.Unsupported(refusal.what+l.describe(variable), refusal.fix)
	}
	if !isImage || !isKnown || !declared.Channel.Op().Within(spv.OpTypeInt, spv.OpTypeFloat) {
		return image, false, reader.Malformed("the type of the image %s is invalid", l.describe(variable))
	}
	channel, err := loadScalar(declared.Channel)
	if err != nil {
		return image, false, err
	}
	image = types.Resource{
		Class: types.SampledTexture, Dimension: dimension, Multisampled: declared.IsMultisampled, Channel: loadedChannels[channel.Name],
	}
	if declared.Stores {
		image.Class, image.Format = types.StorageTexture, declared.Format.Format()
	}
	switch {
	case image.Channel == nil || image.Channel == types.U64 && !declared.Stores:
		err = reader.Unsupported(fmt.Sprintf("texels of %s in the image %s", channel.Name, l.describe(variable)),
			"use f32, i32 or u32, or u64 in a storage image")
	case declared.Stores && image.Format == 0 && declared.Format != spv.FormatUnknown:
		err = reader.Unsupported(fmt.Sprintf("format %d for the image %s", declared.Format, l.describe(variable)), "use one that WGSL names")
	}
	return image, declared.IsDepth, err
}

// listSamplings names the pairs, once all bindings are made.
func (l *loader) listSamplings() {
	listed := map[Sampling]bool{}
	for _, s := range l.Samplings {
		if pair := (Sampling{l.handles[s.Image].texture, l.handles[s.Sampler].sampler}); !listed[pair] {
			l.module.Samplings, listed[pair] = append(l.module.Samplings, pair), true
		}
	}
}

func sharedSlot(slot Slot, what string) error {
	return remedy.Errorf("give each a binding of its own; in HLSL, where t0, u0 and b0 are all binding 0, use [[vk::binding(N)]]",
		"the SPIR-V has %s at set %d, binding %d", what, slot.Group, slot.Binding)
}

// listUnusedHandles runs once all bindings are made, since a name that one of them has is not unused.
func (l *loader) listUnusedHandles() {
	for _, id := range l.Variables {
		name := l.Name(reader.Target{ID: id})
		if name == "" || l.Accesses[id] != 0 || spv.StorageClass(l.Definition(id)[3]) != spv.UniformConstant {
			continue
		}
		names := []string{name}
		if l.Definition(l.pointee(id)).Op() == spv.OpTypeSampledImage {
			names = append(names, name+"_sampler")
		}
		l.module.UnusedHandles = append(l.module.UnusedHandles, slices.DeleteFunc(names, func(name string) bool { return l.names[name] > 0 })...)
	}
}
