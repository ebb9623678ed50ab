package gomlx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

var sortOps = []compute.OpType{compute.OpTypeSort, compute.OpTypeFusedTopK}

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

// FusedTopK takes a NaN for less than any number.
func (f *function) FusedTopK(x operand, k int, config compute.FusedTopKConfig) (values, indices operand, err error) {
	axis := f.fromStart(x, config.Axis)[0]
	results, err := f.add("FusedTopK", rule{
		infer: func(s *site) ([]shapes.Shape, error) {
			values, indices, err := shapeinference.FusedTopK(s.shapes[0], k, config)
			return []shapes.Shape{values, indices}, err
		},
		expand: func(s *site) []ir.Tensor {
			order := append(ir.OtherAxes(s.in[0].Rank(), axis), axis)
			dims := ir.Pick(s.out[0].Dimensions, order)
			values, columns := s.in[0].Rows(axis).TopK(k, config.Smallest)
			return asResults(s, values.Reshape(dims...).Untranspose(order...), columns.Reshape(dims...).Untranspose(order...))
		},
	}, x)
	if err != nil {
		return nil, nil, err
	}
	return results[0], results[1], nil
}
