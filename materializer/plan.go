package materializer

import (
	"context"
	"errors"
	"fmt"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/reuse"
	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

type rawBuffer = resident.Buffer[byte]

// plan turns one submission into a batch. It walks the modules and keeps track of where each value's bytes are.
// A value is bound where it lies if it can be, and otherwise is first copied to zeroed temporary storage.
type plan struct {
	*Instance
	bindings *Bindings
	batch    *vkcompute.Batch
	places   []place
	// unwritten lists the results that no module writes and that go to the caller's slices.
	unwritten []hostcopy.Op

	// timed and untimed are the two that batch can be.
	timed, untimed *vkcompute.Batch
	args           []vkcompute.Arg
}

// place is where a value's bytes are, at some point in the batch.
type place struct {
	kind   placeKind
	host   []byte
	buffer *rawBuffer
	// size is the value's length in bytes. A buffer may be longer.
	size    uint64
	written bool
}

type placeKind uint8

const (
	nowhere placeKind = iota
	onHost
	// inResident is the caller's buffer.
	inResident
	// inTemp is temporary storage that a module can bind as it is.
	inTemp
	// inPart is the byte range that a module kept. It may start anywhere, so it cannot be bound.
	inPart
)

// borrowPlan returns an empty plan, to be given back once its batch has started.
func (in *Instance) borrowPlan(bindings *Bindings) *plan {
	p, reused := in.plans.Get().(*plan)
	if !reused {
		p = &plan{Instance: in, places: make([]place, len(in.layouts)),
			timed: in.device.NewBatch(vkcompute.WithTiming(), vkcompute.WithRollBack()), untimed: in.device.NewBatch(vkcompute.WithRollBack())}
	}
	if p.bindings, p.batch = bindings, p.timed; bindings.skipTiming {
		p.batch = p.untimed
	}
	return p
}

func (p *plan) giveBack() {
	p.batch.Reset()
	clear(p.places)
	p.bindings, p.unwritten = nil, nil
	p.plans.Put(p)
}

func (p *plan) value(index model.ValueIndex) *model.Value { return &p.artifact.model.Values[index] }

// build fills the batch, and returns the completion that running it fills.
func (p *plan) build(ctx context.Context) (*Completion, error) {
	for index := range model.ValueIndex(len(p.places)) {
		if data, bound := p.bindings.data[index]; bound {
			if err := p.bind(ctx, index, data); err != nil {
				return nil, err
			}
		}
	}
	// Each module is one call of the batch, so a step's origin gives the module's position.
	for i := range p.stages {
		var err error
		p.batch.Call("", func() {
			p.batch.Label(p.stages[i].Options.File)
			err = p.addStage(&p.stages[i])
		})
		if err != nil {
			return nil, p.inModule(i, err)
		}
	}
	return p.addResults()
}

func (p *plan) bind(ctx context.Context, index model.ValueIndex, data Data) error {
	name := p.value(index).Name
	switch {
	case data.element == nil:
		return &vkerr.ArgumentError{Name: name, Problem: "it is the zero Data", Fix: "make it with Host or Resident"}
	case data.buffer == nil:
		p.places[index] = place{kind: onHost, host: data.host, size: uint64(len(data.host))}
	default:
		// Reading nothing submits nothing, but refuses a nil, freed or badly sliced buffer before its size misleads.
		if err := data.buffer.DownloadAt(ctx, 0, nil); err != nil {
			return fmt.Errorf("value %q: %w", name, err)
		}
		p.places[index] = place{kind: inResident, buffer: data.buffer, size: uint64(data.buffer.Len())}
	}
	return p.checkElement(index, data.element, data.count)
}

func (p *plan) addStage(s *stage) error {
	var after []func()
	args := p.args
	defer func() { p.args = reuse.Emptied(args) }()
	for i, buffer := range s.Buffers {
		variable := s.variables[i]
		at, err := p.prepare(buffer, variable)
		switch {
		case err != nil:
			return err
		case variable == nil:
		case at.kind == onHost:
			args = append(args, vkcompute.In(variable.Name, at.host))
		case buffer.Halves != 0:
			wide, narrow := p.widen(buffer, at)
			args, after = append(args, vkcompute.Resident(variable.Name, wide)), append(after, narrow)
		case zeroedByDispatch(buffer, variable):
			args = append(args, vkcompute.Resident(variable.Name, at.buffer).Zeroed())
		default:
			args = append(args, vkcompute.Resident(variable.Name, at.buffer))
		}
	}
	grid, err := p.grid(s)
	if err != nil {
		return err
	}
	p.batch.Dispatch(s.kernel, grid, args...)
	for _, add := range after {
		add()
	}
	for _, buffer := range s.Buffers {
		if at, kept := &p.places[buffer.Value], buffer.Kept; kept != nil {
			*at = place{kind: inPart, buffer: at.buffer.Slice(int(kept.Start), int(kept.End)), size: kept.End - kept.Start, written: true}
		}
	}
	return nil
}

// zeroedByDispatch says whether clearing is left to the dispatch, which skips what its kernel is sure to overwrite.
func zeroedByDispatch(buffer model.Buffer, variable *spirv.Binding) bool {
	return buffer.Role == model.Produces && buffer.Halves == 0 && variable != nil && variable.Writable
}

// prepare adds the steps that make a buffer ready for its module, and returns what to bind. variable may be nil.
func (p *plan) prepare(buffer model.Buffer, variable *spirv.Binding) (place, error) {
	size, err := p.sizeOf(buffer, variable)
	if err != nil {
		return place{}, err
	}
	if size > p.maxBinding {
		return place{}, &vkerr.LimitError{Limit: "maxStorageBufferRange", Need: size, Max: p.maxBinding,
			Fix: fmt.Sprintf("make the value %q smaller", p.value(buffer.Value).Name)}
	}
	at := &p.places[buffer.Value]
	if buffer.Role == model.Reads && variable != nil && variable.Usage&spirv.Writes != 0 {
		// The compiler that packed the module saw no write, and this one does. A copy keeps the value as it is.
		return p.copyOf(*at, size, variable), nil
	}
	next := *at
	switch {
	case at.kind == inResident:
		next = place{kind: inResident, buffer: at.buffer.Slice(0, int(min(align.Up(size, align.Word), at.size))), size: size}
		if buffer.Role == model.Produces && !zeroedByDispatch(buffer, variable) {
			p.batch.Transfer(resident.Clear(next.buffer))
		}
	case buffer.Role == model.Produces:
		next = p.copyOf(place{}, size, variable)
	case at.kind == inTemp && at.size == size:
	case at.kind == onHost && at.size == size && buffer.Role == model.Reads && buffer.Halves == 0:
	default:
		next = p.copyOf(*at, size, variable)
	}
	if buffer.Role != model.Reads {
		next.written = true
		*at = next
	}
	return next, nil
}

// copyOf makes temporary storage that holds the first size bytes of a place, padded with zeros.
func (p *plan) copyOf(from place, size uint64, variable *spirv.Binding) place {
	room := size
	if variable != nil {
		room = max(size, variable.MinSize)
	}
	temp, length := resident.Temp[byte](int(room)), int(min(from.size, size))
	if from.kind == onHost {
		p.batch.Transfer(resident.Replace(temp, from.host[:length]))
	} else if from.kind != nowhere {
		p.batch.Transfer(resident.Copy(temp, from.buffer.Slice(0, length)))
	}
	return place{kind: inTemp, buffer: temp, size: size}
}

// sizeOf gives a buffer's size in this submission, and checks that what is bound suits it.
func (p *plan) sizeOf(buffer model.Buffer, variable *spirv.Binding) (uint64, error) {
	at, value, shape := p.places[buffer.Value], p.value(buffer.Value), buffer.Shape
	refuse := func(fix, format string, args ...any) (uint64, error) {
		return 0, &vkerr.ArgumentError{Name: value.Name, Problem: fmt.Sprintf(format, args...), Fix: fix}
	}
	size := shape.Bytes()
	switch {
	case buffer.Role == model.Produces && shape.Runtime:
		count, err := p.countOf(value.CountFrom)
		if err != nil {
			return 0, err
		}
		size = shape.BytesFor(min(count, 1<<32-1))
	case buffer.Role == model.Produces:
	case at.kind == nowhere:
		return refuse(bindFix, "value %d is unbound, and @group(%d) @binding(%d) needs it", value.ID, buffer.Slot.Group, buffer.Slot.Binding)
	case shape.Runtime && buffer.Role == model.Reads:
		size = at.size
	case shape.Runtime && at.size == 0 && !at.written:
		return refuse("bind at least one element", "it takes its length from what is bound, and that is empty")
	case shape.Runtime:
		size = shape.BytesFor(shape.CountIn(at.size))
	case at.kind != inResident && at.size > size+trailingPadding(shape, variable):
		return refuse("bind no more than the artifact declares", "it has %d bytes, and the artifact declares %d", at.size, size)
	}
	// A buffer's last word is all there on the device, but only its own bytes can be read back.
	if at.kind == inResident && at.size < size && (buffer.Role != model.Reads || align.Up(at.size, align.Word) < size) {
		return refuse("bind a larger buffer", "the buffer has %d bytes, and the value needs %d", at.size, size)
	}
	return size, nil
}

const bindFix = "bind it with Bindings.Set"

// trailingPadding is how much longer a Go type may be than a WGSL type of fixed size, such as a vec3.
func trailingPadding(shape model.Shape, variable *spirv.Binding) uint64 {
	if shape.Stride > 0 || variable == nil {
		return 0
	}
	return uint64(-shape.Fixed & (max(variable.Type.Align, 1) - 1))
}

// countOf gives the number of elements in a value's runtime-sized array.
func (p *plan) countOf(index model.ValueIndex) (uint64, error) {
	value, at := p.value(index), p.places[index]
	if !value.Shape.Runtime {
		return uint64(value.Shape.Count), nil
	}
	if at.kind == nowhere {
		return 0, &vkerr.ArgumentError{Name: value.Name,
			Problem: fmt.Sprintf("value %d is unbound, and its length is needed", value.ID), Fix: bindFix}
	}
	return value.Shape.CountIn(at.size), nil
}

func (p *plan) grid(s *stage) (vkcompute.Grid, error) {
	groups := s.Groups
	if p.bindings.groups != nil {
		groups = *p.bindings.groups
	}
	switch {
	case groups[0] > 0:
		return vkcompute.Groups(int(groups[0]), int(groups[1]), int(groups[2])), nil
	case s.ThreadsFrom != model.NoValue:
		count, err := p.countOf(s.ThreadsFrom)
		return vkcompute.Threads(int(count)), err
	}
	return vkcompute.FitOutputs(), nil
}

// widen gives a buffer of 16-bit elements a word for each. Calling narrow adds the step that packs them again.
func (p *plan) widen(buffer model.Buffer, packed place) (wide *rawBuffer, narrow func()) {
	count := int(packed.size / 2)
	wide = resident.Temp[byte](4 * count)
	convert := func(kernel *vkcompute.Kernel, threads int, from, to *rawBuffer) {
		p.batch.Dispatch(kernel, vkcompute.Threads(threads), vkcompute.Resident("source", from), vkcompute.Resident("result", to))
	}
	if buffer.Role != model.Produces {
		convert(p.halves.widen[buffer.Halves], count, packed.buffer, wide)
	}
	return wide, func() {
		if buffer.Role != model.Reads {
			convert(p.halves.narrow, (count+1)/2, wide, packed.buffer)
		}
	}
}

// explain puts a module in the place of the step that the runtime refused, since the caller never saw the batch.
func (p *plan) explain(err error) error {
	step, inStep := errors.AsType[*vkerr.StepError](err)
	if !inStep {
		return err
	}
	if step.Origin.Call >= len(p.stages) {
		return step.Err
	}
	if err = p.inModule(step.Origin.Call, step.Err); step.Origin.Kernel != "" {
		return fmt.Errorf("kernel %s of %w", step.Origin.Kernel, err)
	}
	return err
}

func (p *plan) inModule(position int, err error) error {
	return fmt.Errorf("module %d, %s: %w", position, p.stages[position].Options.File, err)
}
