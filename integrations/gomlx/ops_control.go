package gomlx

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

var controlOps = []compute.OpType{compute.OpTypeCall, compute.OpTypeIf, compute.OpTypeWhile}

var boolScalar = []shapes.Shape{shapes.Make(dtypes.Bool)}

// callee checks a function that an operation is given, and lists what it captures as further operands.
func (f *function) callee(role string, given compute.Function) (*function, []operand, error) {
	callee, isOurs := given.(*function)
	switch {
	case !isOurs || callee == nil || callee.builder != f.builder:
		return nil, nil, fmt.Errorf("%s is nil, or belongs to another builder. Fix: make it with Closure or NewFunction", role)
	case !callee.hasReturned:
		return nil, nil, fmt.Errorf("%s has no results. Fix: call its Return first", role)
	}
	captured := make([]operand, len(callee.captured))
	for i, v := range callee.captured {
		captured[i] = v
	}
	return callee, captured, nil
}

// agree refuses lists of shapes that cannot be the same once their dynamic axes have sizes.
func agree(what string, got, want []shapes.Shape) error {
	alike := func(a, b shapes.Shape) bool {
		return a.DType == b.DType && slices.EqualFunc(a.Dimensions, b.Dimensions, func(x, y int) bool { return x == y || min(x, y) == shapes.DynamicDim })
	}
	if !slices.EqualFunc(got, want, alike) {
		return fmt.Errorf("%s have the shapes %v. Fix: give them %v", what, got, want)
	}
	return nil
}

// Call copies the operations of the callee, so that they are fused with the caller's.
func (f *function) Call(given compute.Function, inputs ...operand) ([]operand, error) {
	callee, captured, err := f.callee("the callee", given)
	if err == nil {
		_, err = f.use(captured...)
	}
	if err != nil {
		return nil, fmt.Errorf("Call: %w", err)
	}
	arguments, err := f.add("Call", rule{
		infer: func(s *site) ([]shapes.Shape, error) {
			if s.isConcrete() {
				return s.shapes, nil
			}
			return shapesOf(callee.parameters), agree("the arguments", s.shapes, shapesOf(callee.parameters))
		},
		expand:        func(s *site) []ir.Tensor { return s.in },
		isElementwise: true,
	}, inputs...)
	if err != nil {
		return nil, err
	}
	copies, call := map[*value]*value{}, f.scope+scope(strconv.Itoa(len(f.operations))+scopeEnd)
	for i, parameter := range callee.parameters {
		copies[parameter], _ = arguments[i].(*value)
		copies[parameter].scope = call + parameter.scope
	}
	for _, op := range callee.operations {
		copied := &operation{name: op.name, scope: call + op.scope, rule: op.rule}
		for _, input := range op.inputs {
			copied.inputs = append(copied.inputs, cmp.Or(copies[input], input))
		}
		for _, output := range op.outputs {
			copies[output] = &value{function: f, shape: output.shape, scope: call + output.scope, name: output.name}
			copied.outputs = append(copied.outputs, copies[output])
		}
		f.operations = append(f.operations, copied)
	}
	results := make([]operand, len(callee.results))
	for i, result := range callee.results {
		results[i] = cmp.Or(copies[result], result)
	}
	return results, nil
}

// If has the host read the predicate, and run one branch.
func (f *function) If(predicate operand, onTrue, onFalse compute.Function) ([]operand, error) {
	yes, yesCaptured, yesErr := f.callee("the true branch", onTrue)
	no, noCaptured, noErr := f.callee("the false branch", onFalse)
	if err := cmp.Or(yesErr, noErr); err != nil {
		return nil, fmt.Errorf("If: %w", err)
	}
	return f.add("If", rule{
		infer: func(s *site) ([]shapes.Shape, error) {
			return eitherOf(shapesOf(yes.results), shapesOf(no.results)), cmp.Or(agree("the predicates", s.shapes[:1], boolScalar),
				agree("the branches' parameters", shapesOf(slices.Concat(yes.parameters, no.parameters)), nil),
				agree("the false branch's results", shapesOf(no.results), shapesOf(yes.results)))
		},
		control: func(r *run, inputs []tensor) ([]tensor, error) {
			truth, err := inputs[0].readInt()
			if err != nil {
				releaseAll(inputs)
				return nil, err
			}
			branch, taken, other := yes, inputs[1:1+len(yes.captured)], inputs[1+len(yes.captured):]
			if truth == 0 {
				branch, taken, other = no, other, taken
			}
			inputs[0].memory.Release()
			releaseAll(other)
			return r.call(branch, taken)
		},
	}, slices.Concat([]operand{predicate}, yesCaptured, noCaptured)...)
}

// eitherOf gives, of each pair of shapes, one that both fit.
func eitherOf(a, b []shapes.Shape) []shapes.Shape {
	for i := range min(len(a), len(b)) {
		if a[i].Rank() == b[i].Rank() && !a[i].Equal(b[i]) && (a[i].IsDynamic() || b[i].IsDynamic()) {
			dims, names := slices.Clone(a[i].Dimensions), make([]string, a[i].Rank())
			for _, axis := range slices.Concat(dynamicAxes(dims), dynamicAxes(b[i].Dimensions)) {
				if dims[axis], names[axis] = shapes.DynamicDim, a[i].AxisName(axis); names[axis] != b[i].AxisName(axis) {
					names[axis] = shapes.UniqueAxisName("if")
				}
			}
			a[i] = shapes.MakeDynamic(a[i].DType, dims, names)
		}
	}
	return a
}

// While has the host read the condition before each pass.
func (f *function) While(condition, body compute.Function, initial ...operand) ([]operand, error) {
	test, testCaptured, testErr := f.callee("the condition", condition)
	pass, passCaptured, passErr := f.callee("the body", body)
	if err := cmp.Or(testErr, passErr); err != nil {
		return nil, fmt.Errorf("While: %w", err)
	}
	count := len(initial)
	return f.add("While", rule{
		infer: func(s *site) ([]shapes.Shape, error) {
			state := s.shapes[:count]
			return eitherOf(slices.Clone(state), shapesOf(pass.results)), cmp.Or(agree("the condition's parameters", shapesOf(test.parameters), state),
				agree("the condition's results", shapesOf(test.results), boolScalar),
				agree("the body's parameters", shapesOf(pass.parameters), state), agree("the body's results", shapesOf(pass.results), state))
		},
		control: func(r *run, inputs []tensor) ([]tensor, error) {
			defer releaseAll(inputs[count:])
			return r.loop(test, pass, inputs[:count:count], inputs[count:count+len(test.captured)], inputs[count+len(test.captured):])
		},
	}, slices.Concat(initial, testCaptured, passCaptured)...)
}

// loop takes over the state, and borrows what the closures capture.
func (r *run) loop(test, pass *function, state, testCaptured, passCaptured []tensor) ([]tensor, error) {
	for {
		verdict, err := r.call(test, retainAll(slices.Concat(state, testCaptured)))
		truth := 0
		if err == nil {
			truth, err = verdict[0].readInt()
			releaseAll(verdict)
		}
		if err != nil {
			releaseAll(state)
			return nil, err
		}
		if truth == 0 {
			return state, nil
		}
		if state, err = r.call(pass, slices.Concat(state, retainAll(passCaptured))); err != nil {
			return nil, err
		}
	}
}
