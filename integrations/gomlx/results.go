package gomlx

import (
	"slices"

	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// This file helps the operations that have several results, or some that may be absent.

// present leaves out the shapes of absent results.
func present(results ...shapes.Shape) []shapes.Shape {
	return slices.DeleteFunc(results, func(shape shapes.Shape) bool { return !shape.Ok() })
}

// addGradients adds an operation with a result for each of the wanted operands that is not nil. It returns a value or
// nil for each of them, even with an error.
func (f *function) addGradients(method string, r rule, wanted []operand, operands ...operand) ([]operand, error) {
	gradients := make([]operand, len(wanted))
	results, err := f.add(method, r, operands...)
	for i, v := range wanted {
		if v != nil && err == nil {
			gradients[i], results = results[0], results[1:]
		}
	}
	return gradients, err
}

// asResults gives tensors the types and dimensions of the operation's results, as many as it has.
func asResults(s *site, results ...ir.Tensor) []ir.Tensor {
	for i, out := range s.out {
		results[i] = results[i].Convert(out.DType).Reshape(out.Dimensions...)
	}
	return results[:len(s.out)]
}

// three spreads the results of an operation that has three.
func three(results []operand, err error) (operand, operand, operand, error) {
	if err != nil {
		return nil, nil, nil, err
	}
	return results[0], results[1], results[2], nil
}
