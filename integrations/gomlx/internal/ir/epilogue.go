package ir

import (
	"math"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"

	"github.com/vkcompute/vkcompute/shaders"
)

// FoldIntoProducts has a product of floats apply the scale, bias, residual and activation that alone read it.
func (g *Graph) FoldIntoProducts(results []Tensor) {
	live := g.Live(results)
	readers, lastReader := make([]int, len(g.Nodes)), make([]int, len(g.Nodes))
	for _, n := range live {
		for _, input := range n.Inputs {
			readers[input.Node.ID]++
			lastReader[input.Node.ID] = n.ID
		}
	}
	for _, result := range results {
		readers[result.Node.ID]++
		lastReader[result.Node.ID] = len(g.Nodes)
	}
	for _, n := range live {
		if n.Kind != Map || !n.DType.IsFloat() {
			continue
		}
		for i, input := range n.Inputs {
			from := input.Node
			if from.Kind != Library || from.Call.product == nil || from.Kept || readers[from.ID] > 1 || !input.IsDense() {
				continue
			}
			other := n.Inputs[len(n.Inputs)-1-i]
			if call := from.Call; call.absorb(n.Op, other, lastReader[other.Node.ID] == n.ID) {
				n.Kind, n.Call, n.Inputs, n.Origin = Library, call, call.Operands(), from.Origin+" "+n.Origin
				call.Results[0] = n
				break
			}
		}
	}
}

// absorb changes a product so that it also applies op, with a second operand that may be read here for the last time.
func (c *Call) absorb(op compute.OpType, other Tensor, isLastRead bool) bool {
	p, bias := c.product, &c.Inputs[2]
	number, isNumber := other.Number()
	switch {
	case p.Activation != shaders.NoActivation:
		return false
	case op == compute.OpTypeMul && isNumber && number != 0 && math.Abs(number) < math.MaxFloat32 && p.Scale == nil && !bias.Exists() && p.Accumulate == 0:
		p.Scale = &number
	case op == compute.OpTypeAdd && !bias.Exists() && other.isRowOf(p.Cols):
		*bias = other.Node.Whole()
	case op == compute.OpTypeAdd && p.Accumulate == 0 && isLastRead && other.IsDense() && other.Node.Kind == Library:
		p.Accumulate, c.Initial = 1, other
	case other.DType() == dtypes.Float64: // whose activations would be less accurate
		return false
	case op == compute.OpTypeMax && isNumber && other.Node.Bits == 0:
		p.Activation = shaders.ReLU
	case op == compute.OpTypeLogistic: // but not Tanh, which a product makes less accurate near 0
		p.Activation = shaders.Sigmoid
	default:
		return false
	}
	return true
}

// isRowOf reports whether x is a whole node of so many elements, over and over.
func (x Tensor) isRowOf(cols int) bool {
	merged := x.Merged()
	if merged.Rank() > 0 && merged.Strides[0] == 0 {
		merged.Dims, merged.Strides = merged.Dims[1:], merged.Strides[1:]
	}
	return x.Node.Size == cols && merged.IsDense()
}
