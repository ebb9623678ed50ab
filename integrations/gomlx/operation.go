package gomlx

import (
	"fmt"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// operand is short for the many methods that take and give values.
type operand = compute.Value

// operation is one call of a function's method.
type operation struct {
	name  string
	scope scope
	// inputs has nil for an absent operand.
	inputs, outputs []*value
	rule
}

// rule says what an operation does. Its functions are called later and perhaps at once, so they must not change what
// they capture, nor keep a slice of the user's. They may panic with an error.
type rule struct {
	// infer checks the operands and gives the results' shapes. It is called as the operation is added, when shapes
	// may be dynamic, and again for each set of concrete ones.
	infer func(s *site) ([]shapes.Shape, error)
	// expand builds the results.
	expand func(s *site) []ir.Tensor
	// control stands in for expand in an operation that the host drives. It takes over the inputs.
	control func(r *run, inputs []tensor) ([]tensor, error)
	// sizes is how many of the last operands are integer scalars that shapes depend on.
	sizes int
	// isElementwise says that the operation also works on arrays in place of scalars, as a comparator's must.
	isElementwise bool
}

// site is an operation with the shapes of its operands, and later with their tensors.
type site struct {
	// shapes has the zero Shape for an absent operand, and declared those that the operation was added with.
	shapes, declared []shapes.Shape
	// axes has the size of each dynamic axis. It is nil while the operation is being added.
	axes shapes.AxisBindings
	// sizes has the values of the operands that rule.sizes counts, once there are axes.
	sizes []int

	// g, in and out, the shapes of the results, are for expand.
	g   *ir.Graph
	in  []ir.Tensor
	out []shapes.Shape
	// expansion is for an operation that expands a closure.
	expansion *expansion
}

// isConcrete reports whether the dynamic axes have their sizes.
func (s *site) isConcrete() bool { return s.axes != nil }

// resolve gives a shape that the user has passed, with the sizes of its dynamic axes if they are known.
func (s *site) resolve(shape shapes.Shape) (shapes.Shape, error) {
	if !s.isConcrete() {
		return shape, nil
	}
	resolved, err := shape.Resolve(s.axes)
	resolved.AxisNames = nil
	return resolved, err
}

type absence struct{}

// absent is an operand that the user may leave out, and has.
var absent compute.Value = absence{}

// optional lets an operand be nil.
func optional(operand compute.Value) compute.Value {
	if operand == nil {
		return absent
	}
	return operand
}

// recoverTo turns a panic into an error. Package ir reports by panics, and package shapes does on bad input.
func recoverTo(err *error) {
	switch cause := recover().(type) {
	case nil:
	case error:
		*err = cause
	default:
		*err = fmt.Errorf("%v", cause)
	}
}

// add adds an operation.
func (f *function) add(method string, r rule, operands ...compute.Value) ([]compute.Value, error) {
	op := &operation{name: fmt.Sprintf("%s#%d", method, f.builder.operations), scope: f.scope, rule: r}
	if err := f.check(op, operands); err != nil {
		return nil, fmt.Errorf("%s: %w", method, err)
	}
	f.builder.operations++
	f.operations = append(f.operations, op)
	results := make([]compute.Value, len(op.outputs))
	for i, output := range op.outputs {
		results[i] = output
	}
	return results, nil
}

// check fills in the inputs and outputs.
func (f *function) check(op *operation, operands []compute.Value) (err error) {
	defer recoverTo(&err)
	if op.inputs, err = f.use(operands...); err != nil {
		return err
	}
	declared := shapesOf(op.inputs)
	for _, size := range declared[len(declared)-op.sizes:] {
		if !size.IsScalar() || !size.DType.IsInt() {
			return fmt.Errorf("a size has the shape %s. Fix: pass an integer scalar", size)
		}
	}
	out, err := op.infer(&site{shapes: declared, declared: declared})
	if err != nil {
		return err
	}
	op.outputs = make([]*value, len(out))
	for i, shape := range out {
		if op.outputs[i], err = f.newValue(op.name, shape); err != nil {
			return err
		}
	}
	return nil
}

// one makes the rule of an operation with one result.
func one(infer func(s *site) (shapes.Shape, error), expand func(s *site) ir.Tensor) rule {
	return rule{
		infer: func(s *site) ([]shapes.Shape, error) {
			shape, err := infer(s)
			return []shapes.Shape{shape}, err
		},
		expand: func(s *site) []ir.Tensor { return []ir.Tensor{expand(s)} },
	}
}

// addOne is add for an operation with one result.
func (f *function) addOne(method string, r rule, operands ...compute.Value) (compute.Value, error) {
	results, err := f.add(method, r, operands...)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}
