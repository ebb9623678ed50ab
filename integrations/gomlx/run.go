package gomlx

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/runner"
)

// run is one call of a function. Tensors are handed on with their ownership, so one that is not needed afterwards has
// a single owner, and its memory can take a result.
type run struct {
	*executable
	// axes has the sizes of the dynamic axes where the call is made.
	axes axisSizes
}

// call takes over the arguments, which are the parameters and then the captured values.
func (r *run) call(f *function, tensors []tensor) ([]tensor, error) {
	at := position{function: f, values: f.parameters, axes: r.axes}
	if len(f.captured) > 0 {
		at.values = slices.Concat(f.parameters, f.captured)
	}
	for {
		var err error
		if at, tensors, err = r.runStage(at, tensors); err != nil || at.next == len(f.operations) {
			return tensors, err
		}
		op := f.operations[at.next]
		if op.control != nil {
			at, tensors, err = r.runControl(at, tensors)
		} else if at.sizes, err = readSizes(op, at, tensors); err != nil {
			releaseAll(tensors)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", op.name, err)
		}
	}
}

func (r *run) runStage(at position, tensors []tensor) (position, []tensor, error) {
	s := r.first
	if s == nil || at.function != r.main || at.next > 0 || at.sizes != nil {
		at.shapes = make([]shapes.Shape, len(tensors))
		for i, t := range tensors {
			at.shapes[i] = t.shape
		}
		var err error
		if s, err = r.stages.acquire(r.backend, at); err != nil {
			releaseAll(tensors)
			return at, nil, err
		}
		defer r.stages.release(s)
	}
	arguments := make([]*runner.Memory, 0, len(tensors)+len(s.constants))
	for _, t := range tensors {
		arguments = append(arguments, t.memory)
	}
	for _, constant := range s.constants {
		arguments = append(arguments, constant.Retain())
	}
	memories, err := s.program.Run(arguments)
	results := make([]tensor, len(memories))
	for i, memory := range memories {
		results[i] = tensor{s.end.shapes[i], memory}
	}
	return s.end, results, err
}

// runControl runs the operation at a position, and keeps the tensors that are needed after it.
func (r *run) runControl(at position, tensors []tensor) (position, []tensor, error) {
	f, op := at.function, at.function.operations[at.next]
	inputs := make([]tensor, len(op.inputs))
	for i, v := range op.inputs {
		inputs[i] = tensors[slices.Index(at.values, v)].retain()
	}
	after := position{function: f, next: at.next + 1, axes: at.axes}
	var kept []tensor
	for i, v := range at.values {
		if v.constant == nil && f.lastUse[v] > at.next {
			after.values, kept = append(after.values, v), append(kept, tensors[i])
		} else {
			tensors[i].memory.Release()
		}
	}
	outputs, err := op.control(&run{r.executable, axisSizes(at.axes.in(op.scope))}, inputs)
	if err != nil {
		releaseAll(kept)
		return after, nil, err
	}
	after.values = append(after.values, op.outputs...)
	return after, append(kept, outputs...), nil
}

func readSizes(op *operation, at position, tensors []tensor) (sizes []int, err error) {
	sizes = make([]int, op.sizes)
	for i, v := range op.inputs[len(op.inputs)-op.sizes:] {
		if sizes[i], err = tensors[slices.Index(at.values, v)].readInt(); err != nil {
			return nil, err
		}
	}
	return sizes, nil
}

// readInt reads an integer or Bool scalar.
func (t tensor) readInt() (int, error) {
	data := make([]byte, (ir.Bits(t.shape.DType)+7)/8)
	err := t.memory.Read(data)
	return int(ir.IntAt(data, t.shape.DType, 0)), err
}
