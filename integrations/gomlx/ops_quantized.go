package gomlx

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

var quantizedOps = []compute.OpType{compute.OpTypeQuantizedGather, compute.OpTypeFusedQuantizedDense, compute.OpTypeFusedQuantizedDenseVJP}

// QuantizedGather decodes only the rows that it takes. An index that is out of range makes the run fail.
func (f *function) QuantizedGather(table, indices operand, config *compute.Quantization) (operand, error) {
	operands := []operand{table, indices}
	q := appendQuantization(&operands, config)
	return f.addOne("QuantizedGather", one(func(s *site) (shapes.Shape, error) {
		return shapeinference.QuantizedGather(s.shapes[0], s.shapes[1], q.shapes(s))
	}, func(s *site) ir.Tensor {
		info, _ := shapeinference.QuantizedGatherWithInfo(s.shapes[0], s.shapes[1], q.shapes(s)) // which has just succeeded
		codes, rows := s.in[0], s.in[0].Dims[0]
		if q.settings != nil && q.settings.PackedDType != dtypes.InvalidDType {
			codes = codes.Bitcast(q.settings.PackedDType).Reshape(rows, info.K)
		}
		indices := s.in[1].Flat().CheckedIndex(rows - 1)
		taken := q.of(s, codes, info.ScaleLayout, info.ZeroPointLayout).viewed(func(x ir.Tensor) ir.Tensor { return x.TakeRows(indices) })
		return asResults(s, taken.decoded())[0]
	}), operands...)
}

// quantizedDense is a compute.FusedQuantizedDenseConfig. Its operation's first operands are the input, the weights and
// the bias.
type quantizedDense struct {
	config                 shapeinference.QuantizedDenseConfigShapes
	weights, input, output quantization
}

func newQuantizedDense(operands *[]operand, c compute.FusedQuantizedDenseConfig) quantizedDense {
	return quantizedDense{
		shapeinference.QuantizedDenseConfigShapes{QuantizedMatmul: c.QuantizedMatmul, Activation: c.Activation, WeightLayout: c.WeightLayout},
		appendQuantization(operands, c.WeightQuantization), appendQuantization(operands, c.XQuantization), appendQuantization(operands, c.OutputQuantization),
	}
}

func (d quantizedDense) shapes(s *site) shapeinference.QuantizedDenseConfigShapes {
	c := d.config
	c.WeightQuantization, c.XQuantization, c.OutputQuantization = d.weights.shapes(s), d.input.shapes(s), d.output.shapes(s)
	return c
}

// info gives the layouts, for operands that have passed the checks.
func (d quantizedDense) info(s *site, x shapes.Shape) shapeinference.QuantizedDenseInfo {
	info, _ := shapeinference.FusedQuantizedDenseWithInfo(x, s.shapes[1], s.shapes[2], d.shapes(s))
	return info
}

// outputAxis is the axis of the weights that has the layer's outputs.
func (d quantizedDense) outputAxis() int {
	if d.config.WeightLayout == compute.DenseLayoutOutputsInput {
		return 0
	}
	return 1
}

// eachPiece decodes the weights of a few outputs at a time, so that all of them never lie in memory as floats. It calls
// use with a matrix that has a column for each output from the first on.
func (d quantizedDense) eachPiece(s *site, info shapeinference.QuantizedDenseInfo, dtype dtypes.DType, use func(first int, weights ir.Tensor)) {
	all := d.weights.of(s, s.in[1], info.WeightScaleLayout, info.WeightZeroPointLayout)
	if d.input.settings != nil {
		all = all.withWholeZero()
	}
	step := max(s.g.PieceSize/info.K&^7, 1)
	for first := 0; first < info.N; first += step {
		piece := all.viewed(func(x ir.Tensor) ir.Tensor { return x.Slice(d.outputAxis(), first, min(step, info.N-first), 1) })
		use(first, weightMatrix(piece.decoded().Convert(dtype), d.config.WeightLayout))
	}
}

// operandType is Float32, unless the user allows a product of less precision and the floats have 16 bits.
func (d quantizedDense) operandType(floats dtypes.DType) dtypes.DType {
	if d.config.QuantizedMatmul {
		return floats
	}
	return dtypes.Float32
}

func (f *function) FusedQuantizedDense(x, weight, bias operand, config compute.FusedQuantizedDenseConfig) (operand, error) {
	operands := []operand{x, weight, optional(bias)}
	d := newQuantizedDense(&operands, config)
	return f.addOne("FusedQuantizedDense", one(func(s *site) (shapes.Shape, error) {
		return shapeinference.FusedQuantizedDense(s.shapes[0], s.shapes[1], s.shapes[2], d.shapes(s))
	}, d.expand), operands...)
}

func (d quantizedDense) expand(s *site) ir.Tensor {
	if s.out[0].Size() == 0 {
		return s.g.Int(s.out[0].DType, 0).Broadcast(s.out[0].Dimensions...)
	}
	info := d.info(s, s.shapes[0])
	x := d.input.ofActivations(s, lastAxisRows(s.in[0]), info.XScaleLayout, info.XZeroPointLayout)
	weightsPerScale := []int{info.WeightScaleLayout.ColBlockSize, info.WeightScaleLayout.RowBlockSize}[d.outputAxis()]
	var y ir.Tensor
	if x.scheme == compute.QuantLinear && min(info.XScaleLayout.ColBlockSize, weightsPerScale) >= info.K {
		y = d.inIntegers(s, info, x)
	} else {
		y = d.inFloats(s, info, x.withWholeZero().decoded())
	}
	if d.output.settings != nil {
		y = d.output.ofActivations(s, y, info.OutputScaleLayout, info.OutputZeroPointLayout).encoded(s.out[0].DType)
	}
	return asResults(s, y)[0]
}

// inFloats gives the layer's output as Float32s.
func (d quantizedDense) inFloats(s *site, info shapeinference.QuantizedDenseInfo, x ir.Tensor) ir.Tensor {
	kind, isOneRow := d.config.Activation.Type, x.Dims[0] == 1
	if x = x.Convert(d.operandType(x.DType())); isOneRow {
		x = x.Widened()
	}
	var parts []ir.Tensor
	d.eachPiece(s, info, x.DType(), func(first int, weights ir.Tensor) {
		bias := s.in[2]
		if bias.Exists() {
			bias = bias.Slice(0, first, weights.Dims[1], 1).Widened()
		}
		if !isOneRow {
			parts = append(parts, denseLayer(x, weights, bias, kind, dtypes.Float32))
			return
		}
		// Each weight is used once, so it is decoded where it is summed.
		terms := weights.Mul(x.Transpose(1, 0))
		if d.outputAxis() == 0 {
			terms = weights.Transpose(1, 0).Mul(x)
		}
		sums := terms.Reduce(compute.OpTypeAdd, 1-d.outputAxis()).Reshape(1, weights.Dims[1])
		if bias.Exists() {
			sums = sums.Add(bias)
		}
		parts = append(parts, activations[kind].apply(sums))
	})
	return ir.Concat(1, parts...)
}

// inIntegers is inFloats with exact sums, for parameters that are the same along the summed axis. It multiplies the
// codes as they are, and corrects for the zero points by the sums of rows and columns.
func (d quantizedDense) inIntegers(s *site, info shapeinference.QuantizedDenseInfo, x quantized) ir.Tensor {
	x, bias := x.signed(), s.in[2]
	w := d.weights.of(s, s.in[1], info.WeightScaleLayout, info.WeightZeroPointLayout).signed().
		viewed(func(part ir.Tensor) ir.Tensor { return weightMatrix(part, d.config.WeightLayout) })
	ofRows := func(part ir.Tensor) ir.Tensor { return part.Slice(1, 0, 1, 1) }
	ofColumns := func(part ir.Tensor) ir.Tensor { return part.Slice(0, 0, 1, 1) }
	sums := ir.MatMul(x.codes, w.codes, dtypes.Int32)
	if x.zero.Exists() {
		sums = sums.Sub(ofRows(x.zero).Mul(w.codes.Widened().Reduce(compute.OpTypeAdd, 0)))
	}
	if w.zero.Exists() {
		rowSums := x.codes.Widened().Reduce(compute.OpTypeAdd, 1).Reshape(x.codes.Dims[0], 1)
		if x.zero.Exists() {
			rowSums = rowSums.Sub(times(ofRows(x.zero), float64(info.K)))
		}
		sums = sums.Sub(rowSums.Mul(ofColumns(w.zero)))
	}
	if bias.Exists() && bias.DType() == dtypes.Int32 {
		sums = sums.Add(bias)
	}
	y := sums.Convert(dtypes.Float32).Mul(ofRows(x.scale).Widened().Mul(ofColumns(w.scale).Widened()))
	if bias.Exists() && bias.DType().IsFloat() {
		y = y.Add(bias.Widened())
	}
	return activations[d.config.Activation.Type].apply(y)
}

func (f *function) FusedQuantizedDenseVJP(x, weight, bias, y, dOutput operand, config compute.FusedQuantizedDenseConfig) (dx, dBias operand, err error) {
	operands := []operand{optional(x), weight, optional(bias), optional(y), dOutput}
	d := newQuantizedDense(&operands, config)
	gradients, err := f.addGradients("FusedQuantizedDenseVJP", rule{
		infer: func(s *site) ([]shapes.Shape, error) {
			dx, dBias, err := shapeinference.FusedQuantizedDenseVJP(s.shapes[0], s.shapes[1], s.shapes[2], s.shapes[3], s.shapes[4], d.shapes(s))
			return present(dx, dBias), err
		},
		expand: func(s *site) []ir.Tensor {
			dSums := lastAxisRows(throughActivation(config.Activation.Type, s.in[3], ir.Tensor{}, s.in[4]))
			factor := dSums.Convert(d.operandType(s.out[0].DType))
			var dx ir.Tensor
			d.eachPiece(s, d.info(s, s.out[0]), factor.DType(), func(first int, weights ir.Tensor) {
				part := ir.MatMul(factor.Slice(1, first, weights.Dims[1], 1), weights.Transpose(1, 0), dtypes.Float32)
				if first > 0 {
					part = part.Add(dx)
				}
				dx = part
			})
			return asResults(s, dx, dSums.Reduce(compute.OpTypeAdd, 0))
		},
	}, []operand{optional(x), bias}, operands...)
	return gradients[0], gradients[1], err
}
