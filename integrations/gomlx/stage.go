package gomlx

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/runner"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/schedule"
)

// position is where a stage starts, with all that the host knows there.
type position struct {
	function *function
	// next is the index of the first operation.
	next int
	// values has the values that exist and may be needed, and shapes their concrete shapes.
	values []*value
	shapes []shapes.Shape
	axes   axisSizes
	// sizes has the sizes of the first operation, if they had to be read from the device.
	sizes []int
}

// stage is one program for the operations from a position up to the first that needs the host: one of control flow,
// or one with a size that only the device knows. Most functions are a single stage.
type stage struct {
	program *runner.Program
	// constants follow the values of the start as the program's arguments.
	constants []*runner.Memory
	// end has the program's results as its values. At the end of the function, those are the function's results.
	end position
}

// expansion turns operations into a graph.
type expansion struct {
	backend   *Backend
	g         *ir.Graph
	tensors   map[*value]ir.Tensor
	axes      axisSizes
	arguments int
	// origin names the operation whose closure is being expanded for whole arrays, if one is.
	origin    string
	constants []*runner.Memory
}

func (b *Backend) compileStage(start position) (*stage, error) {
	s, steps, err := b.scheduleStage(start)
	if err != nil {
		return nil, err
	}
	s.program, err = b.pool.Compile(steps)
	return s, err
}

func (b *Backend) scheduleStage(start position) (_ *stage, _ *schedule.Schedule, err error) {
	defer recoverTo(&err)
	x := &expansion{backend: b, g: ir.New(b.adapter), tensors: map[*value]ir.Tensor{}, axes: axisSizes{}, arguments: len(start.values)}
	x.g.PieceSize = cmp.Or(b.pieceSize, x.g.PieceSize)
	maps.Copy(x.axes, start.axes)
	for i, v := range start.values {
		x.g.Origin = v.name
		x.tensors[v] = x.g.Argument(i, v.shape.DType, start.shapes[i].Dimensions...)
		if v.function == start.function { // The caller has told the sizes of what is captured.
			x.axes.bind(v, start.shapes[i].Dimensions)
		}
	}
	f, sizes := start.function, start.sizes
	end := position{function: f, next: start.next, axes: x.axes, values: f.results}
	for ; end.next < len(f.operations); end.next++ {
		op := f.operations[end.next]
		if sizes == nil {
			sizes = x.knownSizes(op)
		}
		if op.control != nil || len(sizes) < op.sizes {
			end.values = x.neededFrom(f, end.next)
			break
		}
		if err := x.expand(op, sizes); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", op.name, err)
		}
		sizes = nil
	}
	results := make([]ir.Tensor, len(end.values))
	for i, v := range end.values {
		results[i] = x.tensorOf(v)
		end.shapes = append(end.shapes, shapes.Make(v.shape.DType, results[i].Dims...))
	}
	return &stage{constants: x.constants, end: end}, schedule.Make(x.g, results, b.generating), nil
}

func (x *expansion) tensorOf(v *value) ir.Tensor {
	t, found := x.tensors[v]
	if found || v == nil {
		return t
	}
	defer func(origin string) { x.g.Origin = origin }(x.g.Origin)
	x.g.Origin = v.name
	if c := v.constant; c.memory != nil {
		t = x.g.Argument(x.arguments+len(x.constants), v.shape.DType, v.shape.Dimensions...)
		x.constants = append(x.constants, c.memory)
	} else {
		t = x.g.Table(v.shape.DType, c.data, v.shape.Dimensions...)
	}
	x.tensors[v] = t
	return t
}

// knownSizes gives fewer sizes than the operation has if one depends on the device's data.
func (x *expansion) knownSizes(op *operation) (sizes []int) {
	for _, v := range op.inputs[len(op.inputs)-op.sizes:] {
		if size, isKnown := x.tensorOf(v).Known(); isKnown {
			sizes = append(sizes, size)
		}
	}
	return sizes
}

// neededFrom lists the existing values that the rest of a function uses. Of constants, it lists those of the next operation.
func (x *expansion) neededFrom(f *function, next int) (needed []*value) {
	seen := map[*value]bool{nil: true}
	add := func(values []*value, withConstants bool) {
		for _, v := range values {
			if _, exists := x.tensors[v]; !seen[v] && (v.constant == nil && exists || v.constant != nil && withConstants) {
				seen[v], needed = true, append(needed, v)
			}
		}
	}
	for i, op := range f.operations[next:] {
		add(op.inputs, i == 0)
	}
	add(f.results, false)
	return needed
}

func (x *expansion) expand(op *operation, sizes []int) (err error) {
	defer recoverTo(&err)
	s := &site{declared: shapesOf(op.inputs), shapes: make([]shapes.Shape, len(op.inputs)), axes: x.axes.in(op.scope), sizes: sizes, g: x.g, expansion: x}
	for i, v := range op.inputs {
		if s.in = append(s.in, x.tensorOf(v)); v != nil {
			s.shapes[i] = shapes.Make(v.shape.DType, s.in[i].Dims...)
		}
	}
	if s.out, err = op.infer(s); err != nil {
		return err
	}
	x.g.Origin = cmp.Or(x.origin, op.name)
	for i, t := range op.expand(s) {
		v := op.outputs[i]
		if t.DType() != v.shape.DType || !slices.Equal(t.Dims, s.out[i].Dimensions) {
			return fmt.Errorf("result %d came out as %s%v, and not as %s", i, t.DType(), t.Dims, s.out[i])
		}
		if x.origin == "" {
			if err := fits(v.shape, t.Dims); err != nil {
				return err
			}
			x.axes.bind(v, t.Dims)
			if x.backend.keepsEveryResult && t.Node.Kind != ir.Literal {
				t = t.Stored()
			}
		}
		x.tensors[v] = t
	}
	return nil
}

// fits refuses dimensions that differ from a shape's static ones.
func fits(shape shapes.Shape, dims []int) error {
	if !slices.EqualFunc(shape.Dimensions, dims, func(declared, dim int) bool { return declared == dim || declared == shapes.DynamicDim }) {
		return fmt.Errorf("the dimensions %v do not fit the shape %s. Fix: give dynamic axes sizes that agree", dims, shape)
	}
	return nil
}
