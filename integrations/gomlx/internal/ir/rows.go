package ir

import (
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/shaders"
)

// AlongRows applies a function to x as a matrix whose rows run over the given axes, and puts the result, which has as
// many elements, back in the shape of x.
func (x Tensor) AlongRows(axes []int, apply func(matrix Tensor) Tensor) Tensor {
	order := slices.Concat(OtherAxes(x.Rank(), axes...), axes)
	return apply(x.Rows(axes...)).Reshape(Pick(x.Dims, order)...).Untranspose(order...)
}

// Softmax normalises each row of a matrix of floats.
func (x Tensor) Softmax() Tensor {
	if x.Size() == 0 {
		return x
	}
	src := x.Convert(x.Graph().LibraryType(x.DType())).Dense()
	return src.callForAlike(func(batch *vkcompute.Batch, out, in []Buffer) error {
		return floatJobs[src.DType()].softmax(batch, out[0], in[0], x.Dims[0], x.Dims[1])
	}).Convert(x.DType())
}

// LayerNorm normalises each row of a matrix of floats. gain and bias have a float for each column, and may be absent.
func (x Tensor) LayerNorm(gain, bias Tensor, epsilon float64) Tensor {
	if x.Size() == 0 {
		return x
	}
	dtype, parameters := x.Graph().LibraryType(x.DType()), []Tensor{gain, bias}
	if slices.ContainsFunc(parameters, func(p Tensor) bool { return p.Exists() && p.DType() != x.DType() }) {
		dtype = Wide(dtype)
	}
	for i, p := range parameters {
		if p.Exists() {
			parameters[i] = p.Convert(dtype).Dense()
		}
	}
	return x.Convert(dtype).Dense().callForAlike(func(batch *vkcompute.Batch, out, in []Buffer) error {
		return floatJobs[dtype].layerNorm(batch, out[0], in, x.Dims[0], x.Dims[1], epsilon)
	}, parameters...).Convert(x.DType())
}

// callForAlike makes a call whose one result has the type and dimensions of its first input, x.
func (x Tensor) callForAlike(add AddFunc, others ...Tensor) Tensor {
	return x.Graph().Call(Call{Inputs: append([]Tensor{x}, others...), Outputs: []shapes.Shape{shapes.Make(x.DType(), x.Dims...)}, Add: add})[0]
}

// floatJob has the functions of package shaders for one type of floats.
type floatJob interface {
	softmax(batch *vkcompute.Batch, dst, src Buffer, rows, cols int) error
	layerNorm(batch *vkcompute.Batch, dst Buffer, in []Buffer, rows, cols int, epsilon float64) error
	attend(batch *vkcompute.Batch, out Buffer, in []Buffer, keepShape, biasShape []int, job shaders.AttentionJob) error
}

var floatJobs = map[dtypes.DType]floatJob{
	dtypes.Float16: floatJobOf[vkcompute.Float16]{}, dtypes.BFloat16: floatJobOf[vkcompute.BFloat16]{},
	dtypes.Float32: floatJobOf[float32]{}, dtypes.Float64: floatJobOf[float64]{},
}

type floatJobOf[T shaders.Float] struct{}

func (floatJobOf[T]) softmax(batch *vkcompute.Batch, dst, src Buffer, rows, cols int) error {
	return shaders.AddSoftmax(batch, As[T](dst), As[T](src), rows, cols)
}

func (floatJobOf[T]) layerNorm(batch *vkcompute.Batch, dst Buffer, in []Buffer, rows, cols int, epsilon float64) error {
	return shaders.AddLayerNorm(batch, As[T](dst), As[T](in[0]), As[T](in[1]), As[T](in[2]), rows, cols, epsilon)
}
