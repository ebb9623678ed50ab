package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// boundTexture is what a dispatch has at a binding that is a texture.
type boundTexture struct {
	part resources.Part
	// picture is the plan's for an image that is returned, or 0.
	picture origin
	// packed takes the texels after the dispatch, if they are returned.
	packed use
}

// bindHandle binds an argument of which either it or its binding is a texture or a sampler.
func (p *Planner) bindHandle(d *dispatch, index int, arg *Arg, from origin) (use, error) {
	bindings := d.program.Module.Bindings
	binding := &bindings[index]
	if err := p.checkHandleArg(binding, arg); err != nil {
		return use{}, err
	}
	if arg.kind == argSampler {
		return p.bindSampler(binding, arg.sampler())
	}
	p.textures = slices.Grow(p.textures[:0], len(bindings))[:len(bindings)] // which moves them only at a dispatch's first
	bound := &p.textures[index]
	*bound = boundTexture{}
	var id valueID
	var err error
	switch arg.kind {
	case argTexture:
		id, err = p.bindTexture(binding, arg, bound)
	case argTexels:
		id, err = p.bindTexels(d, binding, arg, from)
	default:
		id, err = p.bindImage(d, binding, arg, from, bound)
	}
	if err != nil {
		return use{}, named(err, binding.Name)
	}
	spec := p.specOf(id)
	if arg.kind != argTexture {
		bound.part.Shape = spec.Shape
	}
	if err := cmp.Or(checkTextureType(binding, bound.part.Shape), programs.CheckUse(d.program.Device(), binding, spec)); err != nil {
		return use{}, err
	}
	return p.partUse(id, &bound.part, binding.Usage&spirv.Writes != 0), nil
}

// named has an error about a texture name its binding.
func named(err error, binding string) error {
	if mistake, ok := errors.AsType[*vkerr.ArgumentError](err); ok {
		return &vkerr.ArgumentError{Name: binding, Problem: mistake.Problem, Fix: mistake.Fix}
	}
	if limit, ok := errors.AsType[*vkerr.LimitError](err); ok {
		return &vkerr.LimitError{Limit: limit.Limit, Need: limit.Need, Max: limit.Max, Fix: fmt.Sprintf("for %q, %s", binding, limit.Fix)}
	}
	if lack, ok := errors.AsType[*vkerr.Error](err); ok && errors.Is(lack, vkerr.ErrUnsupported) {
		return &vkerr.Error{Code: lack.Code, Message: fmt.Sprintf("%s, which %q needs", lack.Message, binding), Fix: lack.Fix, Err: lack.Err}
	}
	return err
}

func isSampler(binding *spirv.Binding) bool {
	return binding.Type.Kind == spirv.Sampler || binding.Type.Kind == spirv.ComparisonSampler
}

// isIdleSampler reports whether a binding is a sampler that nothing is sampled through, as when GLSL only fetches texels
// from a sampler2D. Vulkan still wants one there, and anySampler will do.
func isIdleSampler(binding *spirv.Binding) bool {
	return isSampler(binding) && binding.Usage&spirv.Reads == 0
}

var anySampler = SamplerArg("", texture.Sampler{})

func (p *Planner) checkHandleArg(binding *spirv.Binding, arg *Arg) error {
	mismatch := func(fix string) error {
		given := [...]string{argBuffer: "a buffer or a value", argTexels: "a texture", argImage: "an image", argTexture: "a texture", argSampler: "a sampler"}
		return argError(binding, fmt.Sprintf("it is %s, and the kernel declares %s", given[arg.kind], binding.Type.Name), fix)
	}
	switch {
	case arg.misshapen:
		return argError(binding, "AsTexture is for slices", "call it on In, Out, InOut or OutLen; for a resident buffer, use resident.CopyToTexture")
	case binding.Space != spirv.Handle:
		return mismatch("pass a slice, a value or a resident buffer, or declare a texture or a sampler")
	case isSampler(binding) && arg.kind != argSampler:
		return mismatch("pass it with Sampler")
	case !isSampler(binding) && (arg.kind == argSampler || arg.kind == argBuffer):
		return mismatch("pass it with " + constructorFor(binding) + ", or give a slice a shape with AsTexture")
	case (arg.returned() || arg.Zeroed) && !binding.Writable:
		return argError(binding, "the kernel can only read it", "pass it as an input, or declare a storage texture with write access")
	case arg.Mode == In && binding.Usage&spirv.Writes != 0:
		return argError(binding, "the kernel writes it, and an input is not read back", "pass it with OutImage, InOutImage, Out, InOut or Texture")
	case arg.Mode == Kept && p.purpose == ForRun:
		return argError(binding, "OutLen leaves an output in a pending result, and Run has none", "use Out, or Start")
	case arg.Zeroed && arg.Mode != Resident:
		return argError(binding, "Zeroed is for resident textures", "use Out or OutImage, which start as zeros")
	case arg.Windowed || arg.Placement != Automatic:
		return argError(binding, "Window and Place are for buffers", "leave them out; for a part of an image, pass its SubImage")
	}
	return nil
}

// checkTextureType refuses a complete shape that is not what a binding declares.
func checkTextureType(binding *spirv.Binding, shape texture.Shape) error {
	layout, _ := texel.LayoutOf(shape.Format)
	declared, isStorage := &binding.Type.Image, binding.Type.Kind == spirv.StorageTexture
	refuse := func(has any, fix string) error {
		return argError(binding, fmt.Sprintf("the texture is %v, and the kernel declares %s", has, binding.Type.Name), fix)
	}
	// A cube is written as the array of its faces.
	isFaces := declared.Dimension == texture.Dim2DArray && (shape.Dimension == texture.DimCube || shape.Dimension == texture.DimCubeArray)
	switch {
	case shape.Dimension != declared.Dimension && !isFaces:
		return refuse(shape.Dimension, fmt.Sprintf("pass a %v texture: set Shape.Dimension, or take one Layer of an array", declared.Dimension))
	case declared.Format != 0 && shape.Format != declared.Format:
		return refuse(shape.Format, "use the same format in both")
	case declared.Depth && !layout.Depth:
		return refuse(shape.Format, "use texture.Depth32Float or Depth16Unorm")
	case declared.Format == 0 && channelType(layout) != binding.Type.Elem.Name:
		return refuse(shape.Format, fmt.Sprintf("use a format that kernels see as %s, or declare its channels as %s", binding.Type.Elem.Name, channelType(layout)))
	case declared.Format == 0 && isStorage && (!layout.Storable() || layout.Swapped):
		return refuse(shape.Format, "use a format such as texture.RGBA8Unorm, which is neither sRGB, BGRA nor depth")
	case isStorage && shape.Levels > 1:
		return argError(binding, fmt.Sprintf("it has %d levels, and a storage texture has one", shape.Levels), "pass one Level of a resident texture")
	}
	return nil
}

// channelType is the WGSL type in which kernels see a format's channels.
func channelType(layout texel.Layout) string {
	switch {
	case layout.Number == texel.Uint && layout.Bits[0] == 64:
		return "u64"
	case layout.Number == texel.Uint:
		return "u32"
	case layout.Number == texel.Sint:
		return "i32"
	}
	return "f32"
}

func (p *Planner) bindTexture(binding *spirv.Binding, arg *Arg, bound *boundTexture) (valueID, error) {
	view := arg.texture()
	id, err := p.textureValue(view)
	if err != nil {
		return noValue, err
	}
	if view.IsRegion() {
		return noValue, argError(binding, "a Region is for transfers, and cannot be bound", "copy it to a resident.TempTexture, or bind a Level or a Layer")
	}
	if bound.part = *view.Part(); arg.Zeroed {
		return id, p.clearTexels(id, &bound.part)
	}
	return id, nil
}

func (p *Planner) bindTexels(d *dispatch, binding *spirv.Binding, arg *Arg, from origin) (valueID, error) {
	shape := arg.shape()
	if shape.Format = cmp.Or(shape.Format, binding.Type.Image.Format); shape.Format == 0 {
		return noValue, argError(binding, fmt.Sprintf("the shape has no format, and %s names none", binding.Type.Name),
			"set Shape.Format, to texture.RGBA8Unorm or texture.R32Float for example")
	}
	spec, err := p.specifyFor(binding, shape)
	if err != nil {
		return noValue, err
	}
	if err := checkPacked(binding.Name, spec.Shape, arg.Element, arg.Length); err != nil {
		return noValue, err
	}
	slice := p.chainOf(from)
	if slice.value == noValue && (arg.Mode == In || arg.Mode == InOut) {
		slice.value = p.hostValue(arg.Host, from)
	}
	return p.bindPacked(d, &spec, arg, slice)
}

// specifyFor checks the shape of a texture that is made for one binding.
func (p *Planner) specifyFor(binding *spirv.Binding, shape texture.Shape) (resources.Spec, error) {
	shape, err := resources.CompleteShape(binding.Name, shape)
	if err == nil {
		err = checkTextureType(binding, shape)
	}
	if err != nil {
		return resources.Spec{}, err
	}
	return p.library.Specify(shape)
}

// bindPacked makes the texture for a host argument, whose chain has its texels unless it is only an output.
func (p *Planner) bindPacked(d *dispatch, spec *resources.Spec, arg *Arg, slice *chain) (valueID, error) {
	d.returnsTexels = d.returnsTexels || arg.returned()
	switch {
	case arg.Mode == Out || arg.Mode == Kept:
		return p.newZeroTexture(spec)
	case arg.Mode == In && slice.texture != noValue && *p.specOf(slice.texture) == *spec:
		return slice.texture, nil
	}
	id := p.newTexture(spec)
	if arg.Mode == In {
		slice.texture = id
	}
	defer p.setTask(p.setTask(TaskUpload))
	return id, p.unpack(id, &resources.Part{Shape: spec.Shape}, use{value: slice.value})
}

// returnTexels is returnArg for a texture. The texels are packed once the dispatch has been added.
func (p *Planner) returnTexels(index int, arg *Arg) {
	id, bound, from := p.bound[index].value, &p.textures[index], p.origins[index]
	size := p.packedBytes(id, &bound.part)
	bound.packed = use{value: p.newValue(size), size: size}
	p.returnArg(arg, bound.packed.value, from)
	r, slice := &p.results[len(p.results)-1], p.chainOf(from)
	if r.size = size; bound.picture != 0 {
		r.into = bound.picture
	}
	slice.texture, slice.written, slice.format = id, id, 0
	if format := bound.part.Shape.Format; bound.picture != 0 && holds(p.plan.Pictures[bound.picture-firstPicture].Image, format) {
		slice.format = format
	}
}

func (p *Planner) packReturned() error {
	defer p.setTask(p.setTask(TaskDownload))
	for i, arg := range p.supplied {
		if arg != nil && arg.returned() && !arg.IsBuffer() {
			if err := p.pack(p.textures[i].packed, p.bound[i].value, &p.textures[i].part); err != nil {
				return err
			}
		}
	}
	return nil
}

// bindSampler makes a value without memory, whose region holds the sampler for SamplerAt.
func (p *Planner) bindSampler(binding *spirv.Binding, s texture.Sampler) (use, error) {
	switch compares := binding.Type.Kind == spirv.ComparisonSampler; {
	case max(s.Filter, s.MipFilter) > texture.Linear || max(s.U, s.V, s.W) > texture.Mirror || s.Compare > texture.Always:
		return use{}, argError(binding, fmt.Sprintf("the sampler %+v has a field out of range", s), "use the constants of package texture")
	case isIdleSampler(binding):
		s = texture.Sampler{} // validation layers refuse a filter that the texture lacks, even if it is not used
	case compares && s.Compare == 0:
		return use{}, argError(binding, "the kernel declares sampler_comparison, and the sampler compares nothing", "set its Compare, to texture.Less for example")
	case !compares && s.Compare != 0:
		return use{}, argError(binding, "the sampler compares, and the kernel declares a plain sampler", "leave its Compare out, or declare a sampler_comparison")
	}
	v := &p.values[p.newValue(0)]
	v.size, v.at.Offset = 0, packSampler(s)
	return use{value: v.id}, nil
}

func packSampler(s texture.Sampler) (word uint64) {
	for i, field := range [...]uint8{uint8(s.Filter), uint8(s.MipFilter), uint8(s.U), uint8(s.V), uint8(s.W), uint8(s.Compare)} {
		word |= uint64(field) << (8 * i)
	}
	return word
}

// SamplerAt gives the sampler that a dispatch has among its Bindings.
func SamplerAt(at Region) texture.Sampler {
	field := func(i int) uint8 { return uint8(at.Offset >> (8 * i)) }
	return texture.Sampler{Filter: texture.Filter(field(0)), MipFilter: texture.Filter(field(1)),
		U: texture.Address(field(2)), V: texture.Address(field(3)), W: texture.Address(field(4)), Compare: texture.Compare(field(5))}
}

// checkSamplings refuses a sampler that does what the format of a texture that it is used with does not allow.
func (p *Planner) checkSamplings(d *dispatch) error {
	program := d.program
	for _, pair := range program.Samplings {
		spec, s := p.specOf(p.bound[pair.Texture].value), p.supplied[pair.Sampler].sampler()
		sampled, sampler := &program.Module.Bindings[pair.Texture], &program.Module.Bindings[pair.Sampler]
		switch blends := s.Compare == 0 && (s.Filter == texture.Linear || s.MipFilter == texture.Linear); {
		case s.Compare != 0 && !spec.Layout.Depth:
			return argError(sampled, fmt.Sprintf("the texture is %v, and the kernel compares it through %q", spec.Shape.Format, sampler.Name),
				"use texture.Depth32Float or Depth16Unorm")
		case blends && channelType(spec.Layout) != "f32":
			return argError(sampler, fmt.Sprintf("its filter is linear, and %q holds integers (%v)", sampled.Name, spec.Shape.Format), "use texture.Nearest")
		case blends && spec.Features&vk.FormatFeatureSampledImageFilterLinear == 0:
			return resources.Lacks(program.Device().Adapter, "linear filtering of the format %v, which %q needs for %q", spec.Shape.Format, sampler.Name, sampled.Name)
		}
		needsVariant, err := program.CheckDriver(sampled, sampler, spec, p.textures[pair.Texture].part.Shape.Levels, s)
		if err != nil {
			return err
		}
		d.needsVariant = d.needsVariant || needsVariant
	}
	return nil
}

// writableTexels gives the largest size on each axis among the textures that a dispatch writes, if there are any.
func (p *Planner) writableTexels(program *programs.Program) (size [3]int64, found bool) {
	for i := range program.Module.Bindings {
		if b := &program.Module.Bindings[i]; b.Space == spirv.Handle && b.Usage&spirv.Writes != 0 {
			box := p.textures[i].part.Box(0)
			size, found = [3]int64{max(size[0], int64(box.Width)), max(size[1], int64(box.Height)), max(size[2], int64(box.Depth))}, true
		}
	}
	return size, found
}
