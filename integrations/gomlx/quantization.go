package gomlx

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapeinference"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ggml"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// quantization is a compute.Quantization whose scale and zero point are two operands of an operation.
type quantization struct {
	// settings is nil if the user gave none.
	settings *shapeinference.QuantizationShapes
	// first is the position of the scale among the operands.
	first int
}

// appendQuantization appends the scale and the zero point, present or not, to operands.
func appendQuantization(operands *[]operand, given *compute.Quantization) quantization {
	q := quantization{first: len(*operands)}
	if given == nil {
		*operands = append(*operands, absent, absent)
		return q
	}
	*operands = append(*operands, optional(given.Scale), optional(given.ZeroPoint))
	q.settings = &shapeinference.QuantizationShapes{Scheme: given.Scheme, BlockAxis: given.BlockAxis, BlockSize: given.BlockSize,
		GGMLType: given.GGMLType, QuantizedDType: given.QuantizedDType, PackedDType: given.PackedDType}
	return q
}

// shapes is what package shapeinference takes.
func (q quantization) shapes(s *site) *shapeinference.QuantizationShapes {
	if q.settings == nil {
		return nil
	}
	filled := *q.settings
	filled.Scale, filled.ZeroPoint = s.shapes[q.first], s.shapes[q.first+1]
	return &filled
}

// quantized is a matrix of codes, and what turns them into numbers.
type quantized struct {
	scheme compute.QuantizationScheme
	format compute.GGMLQuantType
	// scale and zero, which may be absent, have an element for each code.
	codes, scale, zero ir.Tensor
}

// of pairs a matrix with the quantization's operands, which each serve blocks of so many rows and columns.
func (q quantization) of(s *site, codes ir.Tensor, scale, zero shapeinference.BlockParamLayout) quantized {
	if q.settings == nil {
		return quantized{codes: codes}
	}
	spread := func(x ir.Tensor, layout shapeinference.BlockParamLayout) ir.Tensor {
		if !x.Exists() {
			return x
		}
		return x.Reshape(x.Size()/layout.NumColBlocks, layout.NumColBlocks).
			Stretched(1, layout.ColBlockSize, codes.Dims[1]).Stretched(0, layout.RowBlockSize, codes.Dims[0])
	}
	return quantized{q.settings.Scheme, q.settings.GGMLType, codes, spread(s.in[q.first], scale), spread(s.in[q.first+1], zero)}
}

// ofActivations is [quantization.of] for the layouts of inputs and results.
func (q quantization) ofActivations(s *site, codes ir.Tensor, scale, zero shapeinference.ActivationParamLayout) quantized {
	inBlocks := func(layout shapeinference.ActivationParamLayout) shapeinference.BlockParamLayout {
		blocks := shapeinference.BlockParamLayout{RowBlockSize: codes.Dims[0], ColBlockSize: layout.ColBlockSize, NumColBlocks: layout.NumColBlocks}
		if layout.Kind == shapeinference.ActParamPerRow || layout.Kind == shapeinference.ActParamPerRowColBlock {
			blocks.RowBlockSize = 1
		}
		return blocks
	}
	return q.of(s, codes, inBlocks(scale), inBlocks(zero))
}

// viewed moves the codes and their parameters alike. GGML's rows must stay whole.
func (q quantized) viewed(view func(ir.Tensor) ir.Tensor) quantized {
	for _, part := range []*ir.Tensor{&q.codes, &q.scale, &q.zero} {
		if part.Exists() {
			*part = view(*part)
		}
	}
	return q
}

// decoded gives Float32s or, with no scheme, the codes.
func (q quantized) decoded() ir.Tensor {
	g := q.codes.Graph()
	switch q.scheme {
	case compute.QuantGGML:
		return ggml.Decode(q.codes, q.format)
	case compute.QuantNF4:
		return g.Floats(compute.NF4LookupTable[:]...).Take(q.codes.Convert(dtypes.Uint32).And(g.Uint(15))).Mul(q.scale.Widened())
	case compute.QuantLinear:
		numbers := q.codes.Convert(dtypes.Float32)
		if q.zero.Exists() {
			numbers = numbers.Sub(q.zero.Convert(dtypes.Float32))
		}
		return numbers.Mul(q.scale.Widened())
	}
	return q.codes
}

func nearest(x ir.Tensor) ir.Tensor { return ir.Apply(compute.OpTypeRound, x) }

// encoded takes the codes for Float32s, and gives the nearest linear codes of an integer type.
func (q quantized) encoded(dtype dtypes.DType) ir.Tensor {
	g, codes := q.codes.Graph(), nearest(q.codes.Div(q.scale.Widened()))
	if q.zero.Exists() {
		codes = nearest(codes.Add(q.zero.Convert(dtypes.Float32)))
	}
	least, _ := g.Identity(compute.OpTypeMax, dtype).Number()
	most, _ := g.Identity(compute.OpTypeMin, dtype).Number()
	return codes.Max(codes.Const(least)).Min(codes.Const(most)).Convert(dtype)
}

// withWholeZero rounds the zero point to an Int32, as a product of integers does.
func (q quantized) withWholeZero() quantized {
	if !q.zero.Exists() {
		return q
	}
	if q.zero.DType().IsFloat() {
		q.zero = nearest(q.zero.Widened())
	}
	q.zero = q.zero.Convert(dtypes.Int32)
	return q
}

// signed has Int8 codes, which matrix units take, and an Int32 zero point if it needs one.
func (q quantized) signed() quantized {
	q = q.withWholeZero()
	if q.codes.DType() == dtypes.Uint8 {
		middle := q.codes.Graph().Int(dtypes.Int32, 128)
		if !q.zero.Exists() {
			q.zero = middle.Const(0).Broadcast(q.codes.Dims...)
		}
		q.codes, q.zero = q.codes.Convert(dtypes.Int32).Sub(middle), q.zero.Sub(middle)
	}
	q.codes = q.codes.Convert(dtypes.Int8)
	return q
}
