package gomlx

import (
	"encoding/binary"
	"math"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/dtypes/float16"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// randomQuantization is a compute.Quantization whose values are inputs of a trial.
type randomQuantization struct {
	compute.Quantization
	codes, scale, zero slot
}

func (q *randomQuantization) in(p []operand) *compute.Quantization {
	if q == nil {
		return nil
	}
	filled := q.Quantization
	filled.Scale, filled.ZeroPoint = q.scale.in(p), q.zero.in(p)
	return &filled
}

func (r *trial) bytes(count int) []byte {
	data := make([]byte, count)
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	return data
}

// codes adds an input of random bits.
func (r *trial) codes(dtype dtypes.DType, dims ...int) slot {
	if dtype.IsPacked() {
		return r.input(shapes.Make(dtype, dims...), r.bytes((ir.SizeOf(dims)*dtype.Bits()+7)/8))
	}
	return r.whole(dtype, 0, 255, dims...)
}

// halvesOf has the places of the Float16s in a block of each format of weights.
var halvesOf = map[compute.GGMLQuantType][]int{
	compute.GGMLQ4_0: {0}, compute.GGMLQ4_1: {0, 2}, compute.GGMLQ5_0: {0}, compute.GGMLQ5_1: {0, 2}, compute.GGMLQ8_0: {0}, compute.GGMLIQ4NL: {0},
	compute.GGMLQ2_K: {80, 82}, compute.GGMLQ3_K: {108}, compute.GGMLQ4_K: {0, 2}, compute.GGMLQ5_K: {0, 2}, compute.GGMLQ6_K: {208},
}

// ggml adds rows of so many values, in blocks of random bits with sound scales.
func (r *trial) ggml(format compute.GGMLQuantType, rows []int, values int) *randomQuantization {
	blocks := values / format.ValuesPerBlock()
	var data []byte
	for range ir.SizeOf(rows) * blocks {
		block := r.bytes(format.BytesPerBlock())
		for _, at := range halvesOf[format] {
			binary.LittleEndian.PutUint16(block[at:], uint16(float16.FromFloat64(r.NormFloat64()/3000)))
		}
		if format == compute.GGMLQ8_K { // which ends in the sums of its runs of 16
			binary.LittleEndian.PutUint32(block, math.Float32bits(r.Float32()/100))
			for run := range 16 {
				sum := int16(0)
				for _, code := range block[4+16*run:][:16] {
					sum += int16(int8(code))
				}
				binary.LittleEndian.PutUint16(block[260+2*run:], uint16(sum))
			}
		}
		data = append(data, block...)
	}
	r.note(format)
	return &randomQuantization{Quantization: compute.Quantization{Scheme: compute.QuantGGML, GGMLType: format},
		codes: r.input(shapes.Make(dtypes.Uint8, with(rows, blocks*format.BytesPerBlock())...), data)}
}

// parameters adds scales about a size and, perhaps, zero points of one of the given types.
func (r *trial) parameters(q *randomQuantization, dims []int, size float64, zeroTypes ...dtypes.DType) {
	q.scale = r.drawn(r.smallFloatType(), dims, func() float64 { return size * (0.5 + r.Float64()) })
	if q.Scheme == compute.QuantLinear && r.IntN(3) > 0 {
		if dtype, dims := pickOf(r, zeroTypes...), pickOf(r, dims, dims, nil); dtype.IsPacked() {
			q.zero = r.codes(dtype, dims...)
		} else {
			q.zero = r.drawn(dtype, dims, func() float64 { return float64(r.IntN(40)) / 4 })
		}
	}
	r.note(q.Quantization)
}

// weights adds a matrix for so many outputs, and gives its number of inputs.
func (r *trial) weights(scheme compute.QuantizationScheme, layout compute.DenseLayout, outputs int) (q *randomQuantization, inputs int) {
	if scheme == compute.QuantGGML {
		format := compute.GGMLQ8_K
		for halvesOf[format] == nil {
			format = compute.GGMLQuantType(r.IntN(len(halvesOf) + 1))
		}
		inputs = format.ValuesPerBlock() * r.between(1, 2)
		return r.ggml(format, []int{outputs}, inputs), inputs
	}
	inputs = r.width()
	dims, dtype := []int{inputs, outputs}, pickOf(r, dtypes.Int4, dtypes.Uint4, dtypes.Int8, dtypes.Uint8)
	if layout == compute.DenseLayoutOutputsInput {
		dims = []int{outputs, inputs}
	}
	if scheme != compute.QuantNF4 {
		dtype = pickOf(r, dtype, dtype, dtype, dtypes.Int2, dtypes.Uint2)
	}
	q = &randomQuantization{Quantization: compute.Quantization{Scheme: scheme, BlockAxis: r.IntN(2), BlockSize: pickOf(r, 1, 3, 8, 32)},
		codes: r.codes(dtype, dims...)}
	if scheme != compute.QuantNone {
		dims[q.BlockAxis] = (dims[q.BlockAxis] + q.BlockSize - 1) / q.BlockSize
		r.parameters(q, pickOf(r, nil, []int{outputs}, dims, dims), 0.3/float64(int(1)<<dtype.Bits()), dtype, dtypes.Int32, r.smallFloatType())
	}
	return q, inputs
}

// linear adds the parameters of activations.
func (r *trial) linear(batch []int, features int, size float64) *randomQuantization {
	q := &randomQuantization{Quantization: compute.Quantization{Scheme: compute.QuantLinear, BlockSize: pickOf(r, 4, 16)}}
	blocks := (features + q.BlockSize - 1) / q.BlockSize
	r.parameters(q, pickOf(r, nil, nil, batch, with(batch, 1), with(batch, blocks), []int{features}), size, dtypes.Int8, dtypes.Uint8, dtypes.Int32, dtypes.Float32)
	return q
}

func (r *trial) scheme() (compute.QuantizationScheme, compute.DenseLayout) {
	scheme := pickOf(r, compute.QuantLinear, compute.QuantLinear, compute.QuantNF4, compute.QuantGGML)
	if scheme == compute.QuantGGML || r.coin() {
		return scheme, compute.DenseLayoutOutputsInput
	}
	return scheme, compute.DenseLayoutInputOutputs
}

func quantizedGatherTrial(r *trial) body {
	rows := r.width()
	q, _ := r.weights(pickOf(r, compute.QuantNone, compute.QuantLinear, compute.QuantNF4, compute.QuantGGML), compute.DenseLayoutOutputsInput, rows)
	if table := &r.inputs[q.codes-1].shape; table.DType.IsPacked() && table.Dimensions[1]%4 == 0 && r.coin() {
		q.PackedDType, *table = table.DType, shapes.Make(dtypes.Uint8, rows, table.Dimensions[1]/table.DType.ValuesPerStorageUnit())
	}
	indices := r.whole(r.integerType(), 0, rows-1, with(r.batch(), 1)...)
	return func(f compute.Function, p []operand) []operand {
		return results(f.QuantizedGather(q.codes.in(p), indices.in(p), q.in(p)))
	}
}

func quantizedDenseTrial(r *trial) body {
	scheme, layout := r.scheme()
	batch, outputs, dtype, activation := r.batch(), r.width(), dtypes.Float32, r.activation(false)
	weights, inputs := r.weights(scheme, layout, outputs)
	var input, output *randomQuantization
	var x, bias slot
	switch {
	case scheme == compute.QuantNF4 || r.coin():
		dtype = r.smallFloatType()
		x = r.normal(dtype, with(batch, inputs)...)
	case scheme == compute.QuantLinear:
		input, x = r.linear(batch, inputs, 0.01), r.codes(pickOf(r, dtypes.Int8, dtypes.Uint8), with(batch, inputs)...)
		if r.inputs[input.scale-1].shape.IsScalar() && r.inputs[weights.scale-1].shape.Rank() < 2 {
			bias = r.whole(dtypes.Int32, -1000, 1000, outputs)
		}
	default:
		input = r.ggml(map[int]compute.GGMLQuantType{32: compute.GGMLQ8_0, 256: compute.GGMLQ8_K}[weights.GGMLType.ValuesPerBlock()], batch, inputs)
		x = input.codes
	}
	if bias == 0 {
		bias = r.maybe(dtype, outputs)
	}
	if r.IntN(3) == 0 {
		output = r.linear(batch, outputs, 0.02)
		output.QuantizedDType = pickOf(r, dtypes.InvalidDType, dtypes.Int8, dtypes.Uint8)
		r.integerSlack = 2 // A half may round either way, and then a zero point's half.
	}
	r.note(layout)
	return func(f compute.Function, p []operand) []operand {
		return results(f.FusedQuantizedDense(x.in(p), weights.codes.in(p), bias.in(p), compute.FusedQuantizedDenseConfig{WeightLayout: layout,
			WeightQuantization: weights.in(p), XQuantization: input.in(p), OutputQuantization: output.in(p), Activation: activation}))
	}
}

func quantizedGradientTrial(r *trial) body {
	scheme, layout := r.scheme()
	batch, outputs, dtype, activation := r.batch(), r.width(), r.smallFloatType(), r.activation(true)
	weights, inputs := r.weights(scheme, layout, outputs)
	x, bias := r.maybe(dtype, with(batch, inputs)...), r.maybe(dtype, outputs)
	y, dOutput := r.normal(dtype, with(batch, outputs)...), r.normal(dtype, with(batch, outputs)...)
	r.note(layout)
	return func(f compute.Function, p []operand) []operand {
		return results(f.FusedQuantizedDenseVJP(x.in(p), weights.codes.in(p), bias.in(p), y.in(p), dOutput.in(p),
			compute.FusedQuantizedDenseConfig{WeightLayout: layout, WeightQuantization: weights.in(p), Activation: activation}))
	}
}
