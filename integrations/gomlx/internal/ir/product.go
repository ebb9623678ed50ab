package ir

import (
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/shaders"
)

// product is a call of shaders.AddMultiply, whose inputs are a, b and the bias.
type product struct {
	shaders.MatrixProduct
	multiply multiplyFunc
}

func (p *product) add(batch *vkcompute.Batch, out, in []Buffer) error {
	return p.multiply(batch, out[0], in[0], in[1], in[2], p.MatrixProduct)
}

// MatMul multiplies [batches..., rows, inner] by [batches..., inner, cols], and gives the result the type out. Sums
// have at least 32 bits. Strided operands are read in place where they can be.
func MatMul(a, b Tensor, out dtypes.DType) Tensor {
	return Dense(a, b, Tensor{}, shaders.NoActivation, out)
}

// Dense is MatMul, with a bias for each column that may be absent, and then an activation.
func Dense(a, b, bias Tensor, activation shaders.Activation, out dtypes.DType) Tensor {
	g, levels := a.Graph(), a.Rank()-2
	p := &product{MatrixProduct: shaders.MatrixProduct{Rows: a.Dims[levels], Inner: a.Dims[levels+1], Cols: b.Dims[levels+1], Activation: activation}}
	batches := a.Dims[:levels]
	dims := append(slices.Clone(batches), p.Rows, p.Cols)
	if SizeOf(dims) == 0 {
		return g.Int(out, 0).Broadcast(dims...)
	}
	if p.Inner == 0 {
		p.Inner = 1
		a, b = a.Const(0).Broadcast(append(slices.Clone(batches), p.Rows, 1)...), b.Const(0).Broadcast(append(slices.Clone(batches), 1, p.Cols)...)
	}
	in := g.LibraryType(a.DType())
	if a.DType() == dtypes.Int8 || a.DType() == dtypes.Uint8 {
		if g.Features.Int8 {
			in = a.DType()
		}
	}
	sums := Wide(in)
	if IsHalf(in) && out == in {
		sums = in
	}
	p.multiply = multipliers[[2]dtypes.DType{sums, in}]
	a, b = a.Convert(in), b.Convert(in)
	p.Batches = batchLevels(a, b)
	a, p.A = a.Reshape(append(slices.Clone(p.Batches), p.Rows, p.Inner)...).Matrices()
	b, p.B = b.Reshape(append(slices.Clone(p.Batches), p.Inner, p.Cols)...).Matrices()
	if bias.Exists() {
		bias = bias.Convert(sums).Dense()
	}
	call := Call{Inputs: []Tensor{a, b, bias}, Outputs: []shapes.Shape{shapes.Make(sums, dims...)}, Add: p.add, product: p}
	return g.Call(call)[0].Convert(out)
}

// batchLevels groups the batch axes in at most two levels, if it can so that neither operand has to be copied.
func batchLevels(a, b Tensor) []int {
	batches := a.Dims[:a.Rank()-2]
	if SizeOf(batches) == 1 {
		return nil
	}
	merges := func(from, to int) bool {
		return !slices.ContainsFunc([]Tensor{a, b}, func(x Tensor) bool {
			return Tensor{Dims: x.Dims[from:to], Strides: x.Strides[from:to]}.Merged().Rank() > 1
		})
	}
	if !merges(0, len(batches)) {
		for split := 1; split < len(batches); split++ {
			if merges(0, split) && merges(split, len(batches)) {
				return []int{SizeOf(batches[:split]), SizeOf(batches[split:])}
			}
		}
	}
	return []int{SizeOf(batches)}
}

// Matrices gives the layout of the last two axes, with the others as batches. It copies x if no layout describes it.
func (x Tensor) Matrices() (Tensor, shaders.MatrixLayout) {
	levels := x.Rank() - 2
	rows, cols, down, across := x.Dims[levels], x.Dims[levels+1], x.Strides[levels], x.Strides[levels+1]
	layout := shaders.MatrixLayout{Offset: x.Offset}
	if levels > 0 {
		layout.BatchStrides = x.Strides[:levels]
	}
	switch {
	case slices.Min(x.Strides) < 0:
		return x.copied().Matrices()
	case (across == 1 || cols == 1) && rows == 1:
	case (across == 1 || cols == 1) && down > 0:
		layout.Stride = down
	case (down == 1 || rows == 1) && across > 0:
		layout.Transposed, layout.Stride = true, across
	default:
		return x.copied().Matrices()
	}
	return x, layout
}

type multiplyFunc func(batch *vkcompute.Batch, c, a, b, bias Buffer, product shaders.MatrixProduct) error

// multipliers is keyed by the types of the result and of the operands.
var multipliers = map[[2]dtypes.DType]multiplyFunc{
	{dtypes.Float16, dtypes.Float16}:   multiplyAs[vkcompute.Float16, vkcompute.Float16],
	{dtypes.Float32, dtypes.Float16}:   multiplyAs[float32, vkcompute.Float16],
	{dtypes.BFloat16, dtypes.BFloat16}: multiplyAs[vkcompute.BFloat16, vkcompute.BFloat16],
	{dtypes.Float32, dtypes.BFloat16}:  multiplyAs[float32, vkcompute.BFloat16],
	{dtypes.Float32, dtypes.Float32}:   multiplyAs[float32, float32],
	{dtypes.Float64, dtypes.Float64}:   multiplyAs[float64, float64],
	{dtypes.Int32, dtypes.Int8}:        multiplyAs[int32, int8],
	{dtypes.Uint32, dtypes.Uint8}:      multiplyAs[uint32, uint8],
	{dtypes.Int32, dtypes.Int32}:       multiplyAs[int32, int32],
	{dtypes.Uint32, dtypes.Uint32}:     multiplyAs[uint32, uint32],
	{dtypes.Int64, dtypes.Int64}:       multiplyAs[int64, int64],
	{dtypes.Uint64, dtypes.Uint64}:     multiplyAs[uint64, uint64],
}

func multiplyAs[Out, In shaders.MatrixElement](batch *vkcompute.Batch, c, a, b, bias Buffer, product shaders.MatrixProduct) error {
	return shaders.AddMultiply(batch, As[Out](c), As[In](a), As[In](b), As[Out](bias), product)
}
