package gomlx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

var controlOps = []compute.OpType{compute.OpTypeCall, compute.OpTypeIf, compute.OpTypeWhile, compute.OpTypeSort}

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

func retainAll(tensors []tensor) []tensor {
	for _, t := range tensors {
		t.retain()
	}
	return tensors
}

// Sort is always stable. The comparator's parameters are a pair for each input, as in the Go backend.
func (f *function) Sort(comparator compute.Function, axis int, _ bool, inputs ...operand) ([]operand, error) {
	less, captured, err := f.callee("the comparator", comparator)
	if err == nil && len(inputs) == 0 {
		err = errors.New("there is nothing to sort. Fix: pass an input")
	}
	if err != nil {
		return nil, fmt.Errorf("Sort: %w", err)
	}
	axis, count := f.fromStart(inputs[0], axis)[0], len(inputs)
	return f.add("Sort", rule{
		infer: func(s *site) ([]shapes.Shape, error) {
			var pairs, alike []shapes.Shape
			for _, shape := range s.shapes[:count] {
				pairs, alike = append(pairs, shapes.Make(shape.DType), shapes.Make(shape.DType)), append(alike, withType(s.shapes[0], shape.DType))
			}
			return s.shapes[:count], cmp.Or(checkAxes(s.shapes[0], axis), agree("the inputs", s.shapes[:count], alike),
				agree("the comparator's parameters", shapesOf(less.parameters), pairs),
				agree("the comparator's results", shapesOf(less.results), boolScalar), less.checkElementwise())
		},
		expand: func(s *site) []ir.Tensor { return sorted(s, less, axis, count) },
	}, slices.Concat(inputs, captured)...)
}

// checkElementwise refuses a closure that cannot take arrays in place of its scalar parameters.
func (f *function) checkElementwise() error {
	varying := slices.Clone(f.parameters)
	for _, op := range f.operations {
		varies := slices.ContainsFunc(op.inputs, func(v *value) bool { return slices.Contains(varying, v) })
		isScalar := !slices.ContainsFunc(op.outputs, func(v *value) bool { return !v.shape.IsScalar() })
		if op.control != nil || op.sizes > 0 || varies && (!op.isElementwise || !isScalar) {
			return notImplemented("comparators with more than element-wise operations on scalars, such as %s", op.name)
		}
		if varies {
			varying = append(varying, op.outputs...)
		}
	}
	return nil
}

func sorted(s *site, less *function, axis, count int) []ir.Tensor {
	first := s.in[0]
	if first.Size() == 0 || first.Dims[axis] == 1 {
		return s.in[:count]
	}
	order, back := append(ir.OtherAxes(first.Rank(), axis), axis), slices.Insert(ir.Span(0, first.Rank()-1), axis, first.Rank()-1)
	rows, cols := first.Size()/first.Dims[axis], first.Dims[axis]
	matrices := make([]ir.Tensor, count)
	for i := range matrices {
		matrices[i] = s.in[i].Transpose(order...).Reshape(rows, cols)
	}
	precedes := func(a, b ir.Tensor) ir.Tensor {
		var arguments []ir.Tensor
		for _, matrix := range matrices {
			arguments = append(arguments, matrix.Take(a), matrix.Take(b))
		}
		return s.expansion.overArrays(less, append(arguments, s.in[count:]...))
	}
	var positions ir.Tensor
	if key, descending, isPlain := plainOrder(s, less, matrices); isPlain {
		positions = key.Argsort(descending)
	} else {
		positions = s.g.ArgsortBy(rows, cols, precedes)
	}
	for i, matrix := range matrices {
		matrices[i] = matrix.Take(positions).Reshape(ir.Pick(first.Dims, order)...).Transpose(back...)
	}
	return matrices
}

// plainOrder finds out whether a comparator is < or > of one input, which a radix sort can do.
func plainOrder(s *site, less *function, matrices []ir.Tensor) (key ir.Tensor, descending, isPlain bool) {
	var probes []ir.Tensor
	for _, matrix := range matrices {
		probes = append(probes, ir.Apply(compute.OpTypeIdentity, matrix), ir.Apply(compute.OpTypeIdentity, matrix))
	}
	verdict := s.expansion.overArrays(less, slices.Concat(probes, s.in[len(matrices):])).Node
	if verdict.Kind != ir.Map || verdict.Op != compute.OpTypeLessThan && verdict.Op != compute.OpTypeGreaterThan {
		return key, false, false
	}
	find := func(x ir.Tensor) int {
		return slices.IndexFunc(probes, func(probe ir.Tensor) bool { return probe.Node == x.Node })
	}
	left, right := find(verdict.Inputs[0]), find(verdict.Inputs[1])
	if left < 0 || right != left^1 {
		return key, false, false
	}
	return matrices[left/2], (verdict.Op == compute.OpTypeGreaterThan) == (left < right), true
}

// overArrays expands a closure of scalars, with its parameters and then what it captures, and gives its one result.
func (x *expansion) overArrays(f *function, arguments []ir.Tensor) ir.Tensor {
	defer func(outer string) { x.origin = outer }(x.origin)
	x.origin = x.g.Origin
	for i, v := range slices.Concat(f.parameters, f.captured) {
		x.tensors[v] = arguments[i]
	}
	for _, op := range f.operations {
		if err := x.expand(op, nil); err != nil {
			panic(err)
		}
	}
	return x.tensorOf(f.results[0])
}
