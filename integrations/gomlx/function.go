package gomlx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/notimplemented"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/runner"
)

var functionOps = []compute.OpType{compute.OpTypeParameter, compute.OpTypeConstant, compute.OpTypeCapturedValue}

// maxTableBytes is the largest constant that stays on the host until a stage needs it, and that sizes can be worked out from.
const maxTableBytes = 1024

// value is a parameter, a constant, or a result of an operation.
type value struct {
	function *function
	// shape may be dynamic.
	shape shapes.Shape
	scope scope
	// name is a parameter's own, and otherwise says where the value comes from.
	name string
	// constant is nil unless the value is one. Every stage can reach it, so it is neither captured nor passed on.
	constant *constant
}

// constant is on the device if it is large, and otherwise on the host.
type constant struct {
	data   []byte
	memory *runner.Memory
}

// function is a list of operations.
type function struct {
	notimplemented.Function

	builder *builder
	name    string
	parent  *function
	scope   scope

	parameters []*value
	// captured has the values of enclosing functions that a closure uses. They follow the parameters as its arguments.
	captured    []*value
	operations  []*operation
	results     []*value
	hasReturned bool
	// lastUse has the index of the last operation that uses each value, or their number for a result.
	lastUse map[*value]int
}

var _ compute.Function = (*function)(nil)

func (f *function) Name() string             { return f.name }
func (f *function) Builder() compute.Builder { return f.builder }

func (f *function) Parent() compute.Function {
	if f.parent == nil {
		return nil
	}
	return f.parent
}

func (f *function) Closure() (compute.Function, error) {
	if err := f.checkOpen(); err != nil {
		return nil, err
	}
	return f.builder.newFunction("", f), nil
}

func (f *function) checkOpen() error {
	switch {
	case f.builder.isCompiled:
		return errCompiled
	case f.hasReturned:
		return errors.New("the function has returned. Fix: call Return last, and once")
	}
	return nil
}

func (f *function) Shape(v compute.Value) (shapes.Shape, error) { return f.builder.OpShape(v) }

// newValue refuses a shape that the device cannot hold.
func (f *function) newValue(name string, shape shapes.Shape) (*value, error) {
	if err := f.builder.backend.checkShape(shape); err != nil {
		return nil, err
	}
	for axis, dim := range shape.Dimensions {
		if dim == shapes.DynamicDim {
			f.builder.axes.Insert(shape.AxisName(axis))
		}
	}
	return &value{function: f, shape: shape, scope: f.scope, name: name}, nil
}

// use checks operands, and captures those of enclosing functions.
func (f *function) use(operands ...compute.Value) ([]*value, error) {
	if err := f.checkOpen(); err != nil {
		return nil, err
	}
	values := make([]*value, len(operands))
	for i, operand := range operands {
		if operand == absent {
			continue
		}
		v, err := f.builder.valueOf(operand)
		if err == nil {
			err = f.capture(v)
		}
		if err != nil {
			return nil, fmt.Errorf("operand %d: %w", i, err)
		}
		values[i] = v
	}
	return values, nil
}

func (f *function) capture(v *value) error {
	if v.function == f || v.constant != nil || slices.Contains(f.captured, v) {
		return nil
	}
	for outer := f.parent; outer != nil; outer = outer.parent {
		if outer == v.function {
			f.captured = append(f.captured, v)
			return nil
		}
	}
	return errors.New("it belongs to a function that does not enclose this one. Fix: pass it as a parameter")
}

func (f *function) Parameter(name string, shape shapes.Shape, sharding *compute.ShardingSpec) (compute.Value, error) {
	if err := f.checkOpen(); err != nil {
		return nil, err
	}
	if sharding != nil {
		return nil, notImplemented("sharding")
	}
	v, err := f.newValue(name, shape.Clone())
	if err != nil {
		return nil, fmt.Errorf("parameter %q: %w", name, err)
	}
	f.parameters = append(f.parameters, v)
	return v, nil
}

func (f *function) Constant(flat any, dims ...int) (compute.Value, error) {
	return f.newConstant(func(b *Backend) (shape shapes.Shape, c constant, err error) {
		shape.Dimensions = slices.Clone(dims)
		if shape.DType, _, err = dtypes.FromAnySlice(flat); err != nil {
			return shape, c, err
		}
		data, err := b.bytesOf(flat, shape)
		if err != nil || len(data) <= maxTableBytes {
			return shape, constant{data: slices.Clone(data)}, err
		}
		c.memory, err = b.pool.Upload(data)
		return shape, c, err
	})
}

func (f *function) ConstantFromBuffer(buf compute.Buffer, donate bool) (compute.Value, error) {
	return f.newConstant(func(b *Backend) (shapes.Shape, constant, error) {
		t, err := b.claim(buf, donate)
		return t.shape, constant{memory: t.memory}, err
	})
}

func (f *function) newConstant(obtain func(*Backend) (shapes.Shape, constant, error)) (compute.Value, error) {
	b := f.builder.backend
	if err := f.checkOpen(); err != nil {
		return nil, err
	}
	if err := b.enter(); err != nil {
		return nil, err
	}
	defer b.leave()
	shape, c, err := obtain(b)
	if err != nil {
		return nil, fmt.Errorf("a constant: %w", err)
	}
	if memories := f.builder.constants.memories; c.memory != nil {
		*memories = append(*memories, c.memory)
	}
	return &value{function: f, shape: shape, name: "a constant", constant: &c}, nil
}

func (f *function) Return(outputs []compute.Value, shardings []*compute.ShardingSpec) error {
	if slices.ContainsFunc(shardings, func(s *compute.ShardingSpec) bool { return s != nil }) {
		return notImplemented("sharding")
	}
	if len(outputs) == 0 {
		return errors.New("a function needs a result. Fix: give Return at least one")
	}
	results, err := f.use(outputs...)
	if err != nil {
		return fmt.Errorf("the results: %w", err)
	}
	f.results, f.hasReturned, f.lastUse = results, true, map[*value]int{}
	for i, op := range f.operations {
		for _, input := range op.inputs {
			f.lastUse[input] = i
		}
	}
	for _, result := range results {
		f.lastUse[result] = len(f.operations)
	}
	return nil
}

func shapesOf(values []*value) []shapes.Shape {
	all := make([]shapes.Shape, len(values))
	for i, v := range values {
		if v != nil {
			all[i] = v.shape
		}
	}
	return all
}
