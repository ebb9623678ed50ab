package plan

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// bindArgs checks the supplied arguments, and sets p.bound to the use of each binding.
func (p *Planner) bindArgs(d *dispatch) error {
	bindings := d.program.Module.Bindings
	p.bound = slices.Grow(p.bound[:0], len(bindings))[:len(bindings)]
	for i := range bindings {
		binding, arg, from := &bindings[i], p.supplied[i], p.origins[i]
		p.bound[i] = use{value: noValue}
		if arg == nil {
			continue
		}
		if binding.Space == spirv.Handle || !arg.IsBuffer() {
			var err error
			if p.bound[i], err = p.bindHandle(d, i, arg, from); err != nil {
				return err
			}
			continue
		}
		err := p.checkArg(d.program, i, arg)
		switch {
		case err != nil:
		case binding.Space == spirv.PushConstant:
			err = p.bindPush(d, binding, arg, from)
		case arg.Mode == Resident:
			p.bound[i], err = p.bindView(binding, arg)
		default:
			p.bound[i], err = p.bindHost(binding, arg, from)
		}
		if err == nil && p.bound[i].value != noValue && p.bound[i].size < arg.size() {
			err = reportRaggedTail(d.program, i, arg)
		}
		if err != nil {
			return err
		}
	}
	// Only now, so that an input in the same slice as an output still has the earlier contents.
	for i := range bindings {
		if arg := p.supplied[i]; arg != nil && arg.returned() {
			if arg.IsBuffer() {
				p.returnArg(arg, p.bound[i].value, p.origins[i])
			} else {
				p.returnTexels(i, arg)
			}
		}
	}
	if err := p.checkSamplings(d); err != nil {
		return err
	}
	return p.checkAliasing(bindings)
}

func (p *Planner) chainOf(arg origin) *chain { return &p.aliases.chains[p.aliases.chainOf[arg-1]] }

func argError(binding *spirv.Binding, problem, fix string) error {
	return &vkerr.ArgumentError{Name: binding.Name, Problem: problem, Fix: fix}
}

// checkArg checks an argument's direction and type.
func (p *Planner) checkArg(program *programs.Program, index int, arg *Arg) error {
	binding := &program.Module.Bindings[index]
	switch {
	case (arg.returned() || arg.Zeroed) && !binding.Writable:
		return argError(binding, "the kernel can only read it", "pass it as an input, or declare it var<storage, read_write>")
	case arg.Mode == In && binding.Usage&spirv.Writes != 0:
		return argError(binding, "the kernel writes it, and an input is not read back", "pass it with Out, InOut or Resident")
	case arg.Mode == Kept && p.purpose == ForRun:
		return argError(binding, "OutLen leaves an output in a pending result, and Run has none", "use Out, or Start")
	case arg.Zeroed && arg.Mode != Resident:
		return argError(binding, "Zeroed is for resident buffers", "use Out, which starts as zeros")
	case arg.Mode == Resident && (arg.Windowed || arg.Placement != Automatic):
		return argError(binding, "Window and Place are for slices", "bind a Slice of the buffer instead")
	case arg.Placement > InHostMemory:
		return argError(binding, "its placement is unknown", "use Automatic, OnDevice or InHostMemory")
	case arg.Length < 0:
		return argError(binding, "its length is negative", "give a length of 0 or more")
	case program.UsesMatrices && arg.size() < program.TileRoom(binding):
		return argError(binding, fmt.Sprintf("it has %d bytes, and needs %d to hold one of the kernel's subgroup matrices", arg.size(), program.TileRoom(binding)),
			"pad it to whole matrices")
	case program.UsesMatrices && arg.Mode == Resident && binding.Space == spirv.Storage && arg.View.Offset()%tile.MaxAlignment != 0:
		return argError(binding, fmt.Sprintf("the slice starts at byte %d, and a kernel with subgroup matrices binds only at multiples of %d",
			arg.View.Offset(), tile.MaxAlignment), "start slices at multiples of 256 bytes, which suits every device")
	}
	return program.CheckLayout(index, arg.Element, arg.Length)
}

// size is that of the buffer which an argument stands for.
func (a *Arg) size() uint64 {
	switch {
	case a.Mode == Resident:
		return a.View.Size()
	case a.Windowed:
		return uint64(a.WindowSize)
	}
	return uint64(a.Length)
}

// reportRaggedTail is for an argument of which the kernel sees only the start. That is a mistake if it ends inside an
// element of a runtime-sized array, which a checked kernel refuses and any other logs.
func reportRaggedTail(program *programs.Program, index int, arg *Arg) error {
	binding := &program.Module.Bindings[index]
	array, header := binding.Type.RuntimeArray()
	// The layout check has accepted the padding at the end of one Go struct.
	isWhole := arg.Element.Kind() == reflect.Struct && arg.size() == uint64(arg.Element.Size())
	if array == nil || binding.Usage == 0 || isWhole || !program.Checked() && !program.FirstWarningOf(index) {
		return nil
	}
	stride, unit := uint64(array.Stride), uint64(arg.Element.Size())
	whole := (arg.size() - header) / stride
	noun := "values of " + arg.Element.String()
	if unit == 1 || stride%unit != 0 || header%unit != 0 {
		unit, noun = 1, "bytes"
	}
	seen := header + whole*stride
	err := argError(binding, fmt.Sprintf("its %d %s end inside element %d of %s, so the kernel would not see the last %d",
		arg.size()/unit, noun, whole, array.Name, (arg.size()-seen)/unit),
		fmt.Sprintf("give it %d or %d %s", seen/unit, (seen+stride)/unit, noun))
	if program.Checked() {
		return err
	}
	program.Warn("vkcompute: an argument ends inside an element", err)
	return nil
}

// hostSize is the size of the buffer that a host argument stands for, before padding.
func hostSize(binding *spirv.Binding, arg *Arg) (uint64, error) {
	size := uint64(arg.Length)
	if arg.Windowed {
		if arg.WindowSize < 0 || !resources.Within(arg.WindowOffset, arg.Length, uint64(arg.WindowSize)) {
			return 0, &vkerr.RangeError{Offset: arg.WindowOffset, Length: arg.Length, Size: arg.WindowSize}
		}
		size = uint64(arg.WindowSize)
	}
	// A Go type may bring the padding that its WGSL type has in an array, or any that the layout check has accepted.
	most := max(align.Words(align.Up(binding.Type.Size, uint64(max(binding.Type.Align, 1)))), uint64(arg.Element.Size()))
	if array, _ := binding.Type.RuntimeArray(); array == nil && size > most {
		return 0, argError(binding, fmt.Sprintf("it has %d bytes, and %s has %d", size, binding.Type.Name, binding.Type.Size),
			"pass no more than the kernel declares, or declare a runtime-sized array")
	}
	return size, nil
}

func (p *Planner) bindPush(d *dispatch, binding *spirv.Binding, arg *Arg, from origin) error {
	if arg.Mode != In || arg.Windowed {
		return argError(binding, "it is a push constant", "pass it with Value")
	}
	if p.chainOf(from).result >= 0 {
		return argError(binding, "it is a push constant, which cannot see what an earlier step writes to its slice", "declare it var<uniform>")
	}
	size, err := hostSize(binding, arg)
	if err != nil || binding.Usage == 0 {
		return err
	}
	declared := align.Words(binding.Type.Size)
	size = min(size, declared)
	d.push = Span{int32(p.plan.PushBytes), int32(declared)}
	p.plan.Pushes = append(p.plan.Pushes, Move{Region: Region{Offset: p.plan.PushBytes, Size: size}, Host: arg.Host[:size], origin: from})
	p.plan.PushBytes += declared
	return nil
}

func (p *Planner) bindHost(binding *spirv.Binding, arg *Arg, from origin) (use, error) {
	slice := p.chainOf(from)
	size, err := hostSize(binding, arg)
	if err != nil {
		return use{}, err
	}
	size = align.Words(max(size, binding.MinSize))
	u := use{value: slice.value, size: boundSize(binding, size), write: binding.Usage&spirv.Writes != 0}
	if err := p.checkBindingRange(binding, max(u.size, size-min(size, binding.MinSize))); err != nil {
		return use{}, err
	}
	switch {
	case arg.Mode == In && binding.Usage == 0:
		return use{value: noValue}, nil
	case arg.Mode == Out || arg.Mode == Kept:
		u.value = p.newValue(size)
	case u.value == noValue:
		u.value = p.newValue(size)
		v := &p.values[u.value]
		v.source, v.origin, v.sourceAt = arg.Host, from, uint64(arg.WindowOffset)
		slice.value = u.value
	case slice.result >= 0 && (size > uint64(arg.Length) || arg.Mode == InOut && p.purpose != ForRun):
		// The earlier step may have written where this one expects padding, or its own output may yet be asked for.
		u.value = p.newValue(size)
		p.addCopy(use{value: u.value}, use{value: slice.value, size: uint64(arg.Length)})
	}
	v := &p.values[u.value]
	v.size = max(v.size, size)
	if arg.Placement != Automatic {
		v.placement = arg.Placement
	}
	return u, nil
}

func (p *Planner) returnArg(arg *Arg, id valueID, into origin) {
	slice := p.chainOf(into)
	if slice.result >= 0 {
		p.results[slice.result].into = 0
	}
	slice.value, slice.texture, slice.result = id, noValue, len(p.results)
	if arg.Mode == Kept {
		into = 0
	}
	p.addResult(id, uint64(arg.WindowOffset), uint64(arg.Length), into)
	p.plan.HasKept = p.plan.HasKept || arg.Mode == Kept
}

func (p *Planner) bindView(binding *spirv.Binding, arg *Arg) (use, error) {
	view := arg.View
	id, err := p.viewValue(view)
	if err != nil {
		return use{}, err
	}
	alignment := p.limits.Device.MinStorageBufferOffsetAlignment
	if binding.Space == spirv.Uniform {
		alignment = p.limits.Device.MinUniformBufferOffsetAlignment
	}
	alignment = max(alignment, align.Word)
	size := align.Words(view.Size())
	switch array, _ := binding.Type.RuntimeArray(); {
	case view.Size() == 0 && array != nil:
		// Like an empty slice, it appears as one zero element.
		size = align.Words(binding.MinSize)
		return use{value: p.newValue(size), size: size, write: binding.Usage&spirv.Writes != 0}, nil
	case view.Size() == 0 || size < binding.MinSize:
		return use{}, argError(binding, fmt.Sprintf("the buffer has %d bytes, and %s needs %d", view.Size(), binding.Type.Name, binding.MinSize),
			"bind a larger buffer")
	case view.Offset()%alignment != 0:
		return use{}, argError(binding, fmt.Sprintf("the slice starts at byte %d, and this device binds only at multiples of %d", view.Offset(), alignment),
			"start slices at multiples of 256 bytes, which suits every device")
	case !view.EndsOnWord():
		return use{}, argError(binding, "the slice ends inside a word", "end it at a multiple of 4 bytes, or at the buffer's end")
	}
	u := use{id, view.Offset(), boundSize(binding, size), binding.Usage&spirv.Writes != 0}
	return u, p.checkBindingRange(binding, u.size)
}

// boundSize trims a buffer to what the shader's type can address, so that no check sees part of an element.
func boundSize(binding *spirv.Binding, size uint64) uint64 {
	array, header := binding.Type.RuntimeArray()
	if array == nil {
		return min(size, align.Words(binding.Type.Size))
	}
	return align.Words(size - (size-header)%uint64(array.Stride))
}

func (p *Planner) checkBindingRange(binding *spirv.Binding, size uint64) error {
	name, limit := "maxStorageBufferRange", uint64(p.limits.Device.MaxStorageBufferRange)
	if binding.Space == spirv.Uniform {
		name, limit = "maxUniformBufferRange", uint64(p.limits.Device.MaxUniformBufferRange)
	}
	if size > limit {
		return &vkerr.LimitError{Limit: name, Need: size, Max: limit, Fix: fmt.Sprintf("bind %q in smaller parts", binding.Name)}
	}
	return resources.CheckSize(p.limits.Device, size)
}

// checkAliasing refuses memory that one dispatch writes through one binding and also has through another.
// Compilers assume that this never happens.
func (p *Planner) checkAliasing(bindings []spirv.Binding) error {
	for i := range p.bound {
		for j := range i {
			a, b := &p.bound[i], &p.bound[j]
			if !a.overlaps(*b) || bindings[i].Space == spirv.Handle && !p.textures[i].part.Overlaps(&p.textures[j].part) {
				continue
			}
			used := bindings[i].Usage != 0 && bindings[j].Usage != 0
			if used && (a.write || b.write) || p.supplied[i].Zeroed || p.supplied[j].Zeroed {
				return argError(&bindings[i], fmt.Sprintf("it shares memory with %q, and the dispatch writes one of them", bindings[j].Name),
					aliasingFix(&bindings[i]))
			}
		}
	}
	return nil
}

func aliasingFix(binding *spirv.Binding) string {
	if binding.Space == spirv.Handle {
		return "give each its own texture, Level or Layer, or read and write through one read_write binding"
	}
	return "give each its own buffer, or read and write through one binding"
}
