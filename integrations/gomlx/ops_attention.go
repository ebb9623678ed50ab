package gomlx

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

var attentionOps = []compute.OpType{compute.OpTypeFusedScaledDotProductAttention}

// The operands of attention.
const (
	queryOperand = iota
	keyOperand
	valueOperand
	maskOperand
	scoreBiasOperand
	queryLengthsOperand
	keyLengthsOperand
)

// attention is what FusedScaledDotProductAttention is told besides its operands.
type attention struct {
	layout compute.AttentionAxesLayout
	scale  float64
	causal bool
}

// FusedScaledDotProductAttention returns no state for a gradient, so GoMLX differentiates the plain formula.
func (f *function) FusedScaledDotProductAttention(q, k, v operand, layout compute.AttentionAxesLayout,
	config *compute.ScaledDotProductAttentionConfig,
) (output operand, states []operand, err error) {
	c := cmp.Or(config, &compute.ScaledDotProductAttentionConfig{})
	a := attention{layout, c.Scale, c.Causal}
	output, err = f.addOne("FusedScaledDotProductAttention", one(a.infer, a.expand),
		q, k, v, optional(c.Mask), optional(c.Bias), optional(c.QuerySeqLen), optional(c.KeyValueSeqLen))
	return output, nil, err
}

// order lists the axes of the batch, the head, the token and the column.
func (a attention) order() []int { return []int{0, a.layout.HeadsAxis(), a.layout.SeqAxis(), 3} }

// maskAxes gives, for each axis of a mask or bias, that of the scores, which are [batch, head, query, key].
func (a attention) maskAxes(rank int) []int {
	switch rank {
	case 4:
		return a.order() // which is its own inverse
	case 3:
		return []int{0, 2, 3}
	}
	return ir.Span(4-rank, 4)
}

// axisOf is an axis of a shape.
type axisOf struct {
	shape shapes.Shape
	axis  int
}

func (a axisOf) dim() int { return a.shape.Dimensions[a.axis] }

// mayEqual is true of a dynamic axis and any other: their sizes are compared once they are known.
func (a axisOf) mayEqual(b axisOf) bool {
	return a.dim() == b.dim() || a.dim() == shapes.DynamicDim || b.dim() == shapes.DynamicDim
}

// isSame is true of equal sizes, and of dynamic axes whose names agree.
func (a axisOf) isSame(b axisOf) bool {
	return a.dim() == b.dim() && (a.dim() != shapes.DynamicDim || shapes.AxisNamesCompatible(a.shape.AxisName(a.axis), b.shape.AxisName(b.axis)))
}

func (a attention) infer(s *site) (shapes.Shape, error) {
	q, k, v := s.shapes[queryOperand], s.shapes[keyOperand], s.shapes[valueOperand]
	switch {
	case a.layout != compute.AttentionAxesLayoutBHSD && a.layout != compute.AttentionAxesLayoutBSHD:
		return q, notImplemented("the layout %d", a.layout)
	case q.Rank() != 4 || k.Rank() != 4 || v.Rank() != 4 || k.DType != q.DType || v.DType != q.DType:
		return q, fmt.Errorf("the query, key and value are %s, %s and %s. Fix: give them four axes and one type", q, k, v)
	case math.IsNaN(a.scale) || math.IsInf(a.scale, 0):
		return q, fmt.Errorf("the scale is %v. Fix: give a finite number", a.scale)
	}
	if err := cmp.Or(checkFloats(q), a.checkSizes(q, k, v), a.checkMasks(s)); err != nil {
		return q, err
	}
	for _, lengths := range s.shapes[queryLengthsOperand:] {
		if lengths.Ok() && (!lengths.DType.IsInt() || lengths.Rank() != 1 || !(axisOf{lengths, 0}).mayEqual(axisOf{q, 0})) {
			return q, fmt.Errorf("the sequence lengths have the shape %s. Fix: pass an integer for each batch of %s", lengths, q)
		}
	}
	return q, nil
}

func (a attention) checkSizes(q, k, v shapes.Shape) error {
	for axis := range 4 {
		isShared := axis == 0 || axis == 3
		if key := (axisOf{k, axis}); !key.mayEqual(axisOf{v, axis}) || isShared && !key.mayEqual(axisOf{q, axis}) {
			return fmt.Errorf("the query %s, key %s and value %s differ on axis %d. Fix: give the key and the value one shape, "+
				"with the query's batches and columns", q, k, v, axis)
		}
	}
	heads, keyHeads := q.Dimensions[a.layout.HeadsAxis()], k.Dimensions[a.layout.HeadsAxis()]
	if heads == 0 || keyHeads == 0 || heads > 0 && heads%keyHeads != 0 {
		return fmt.Errorf("there are %d heads of queries and %d of keys. Fix: make the first a positive multiple of the second", heads, keyHeads)
	}
	return nil
}

// checkMasks answers with ErrNotImplemented, on which GoMLX falls back to the plain formula.
func (a attention) checkMasks(s *site) error {
	q, order := s.shapes[queryOperand], a.order()
	scores := []axisOf{{q, order[0]}, {q, order[1]}, {q, order[2]}, {s.shapes[keyOperand], order[2]}}
	for _, which := range []int{maskOperand, scoreBiasOperand} {
		mask := s.shapes[which]
		if !mask.Ok() {
			continue
		}
		if mask.Rank() > 4 || mask.DType != q.DType && (mask.DType != dtypes.Bool || which == scoreBiasOperand) {
			return notImplemented("a mask or bias of %s for a query of %s", mask, q)
		}
		for axis, to := range a.maskAxes(mask.Rank()) {
			if own := (axisOf{mask, axis}); own.dim() != 1 && !own.isSame(scores[to]) {
				return notImplemented("a mask or bias of %s, whose axis %d does not fit the query %s and the key %s", mask, axis, q, s.shapes[keyOperand])
			}
		}
	}
	return nil
}

func (a attention) expand(s *site) ir.Tensor {
	order := a.order()
	job := ir.Attention{Q: s.in[queryOperand].Transpose(order...), K: s.in[keyOperand].Transpose(order...), V: s.in[valueOperand].Transpose(order...),
		Causal: a.causal, TokensFirst: a.layout == compute.AttentionAxesLayoutBSHD}
	batches, queries, keys := job.Q.Dims[0], job.Q.Dims[2], job.K.Dims[2]
	job.Scale = cmp.Or(a.scale, 1/math.Sqrt(float64(job.Q.Dims[3])))
	for _, mask := range s.in[maskOperand : scoreBiasOperand+1] {
		if !mask.Exists() {
			continue
		}
		mask = mask.BroadcastInDim([]int{batches, job.Q.Dims[1], queries, keys}, a.maskAxes(mask.Rank())...)
		switch {
		case mask.DType() == dtypes.Bool:
			job.Keep = mask
		case job.Bias.Exists():
			job.Bias = job.Bias.Widened().Add(mask.Widened())
		default:
			job.Bias = mask
		}
	}
	if lengths := s.in[keyLengthsOperand]; lengths.Exists() {
		job.Lengths = lengths.ClampedIndex(keys)
	}
	out := job.Result().Untranspose(order...)
	if lengths := s.in[queryLengthsOperand]; lengths.Exists() {
		isReal := s.g.Iota(a.layout.SeqAxis(), out.Dims...).Less(lengths.ClampedIndex(queries).BroadcastInDim(out.Dims, 0))
		out = isReal.Where(out, out.Const(0))
	}
	return out
}
