package ir

import (
	"math"

	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/shaders"
)

// Attention is scaled dot-product attention. A query from which all keys are hidden gives zeros.
type Attention struct {
	// Q, K and V are floats of one type, as [batch, head, token, column]. Neighbouring heads of Q may share one of K and V.
	Q, K, V Tensor
	// Lengths has each batch's number of keys, as a Uint32. Keep has Bools, and Bias floats of the type of Q or a wider
	// one, on the four axes of the scores, of which any may have the size 1. Each may be absent.
	Lengths, Keep, Bias Tensor
	Scale               float64
	Causal              bool
	// TokensFirst has the result lie in memory as [batch, token, head, column].
	TokensFirst bool
}

// Result has the axes of Q.
func (a Attention) Result() Tensor {
	g, dims := a.Q.Graph(), []int{a.Q.Dims[0], a.Q.Dims[1], a.Q.Dims[2], a.V.Dims[3]}
	if SizeOf(dims) == 0 || a.K.Dims[2] == 0 {
		return a.Q.Const(0).Broadcast(dims...)
	}
	bindings := 4
	for _, mask := range []Tensor{a.Lengths, a.Keep, a.Bias} {
		if mask.Exists() {
			bindings++
		}
	}
	if bindings > g.MaxInputs()+1 || a.Q.Size() == 0 {
		return a.withStoredScores().Reshape(dims...)
	}
	dtype := g.LibraryType(a.Q.DType())
	job := shaders.AttentionJob{Batches: dims[0], Heads: dims[1], Queries: dims[2], ValueSize: dims[3],
		KeyHeads: a.K.Dims[1], Keys: a.K.Dims[2], HeadSize: a.K.Dims[3], Scale: &a.Scale}
	if a.Causal {
		job.Causal = shaders.CausalFromStart
	}
	var lengths, keep, bias Tensor
	if a.Lengths.Exists() {
		lengths = a.Lengths.Dense()
	}
	if a.Keep.Exists() {
		keep = a.Keep.Unrepeated().Dense()
	}
	if a.Bias.Exists() {
		dtype = g.LibraryType(a.Bias.DType())
		bias = a.Bias.Unrepeated().Convert(dtype).Dense()
	}
	var q, k, v Tensor
	q, job.Q = a.Q.Convert(dtype).Matrices()
	k, job.K = a.K.Convert(dtype).Matrices()
	v, job.V = a.V.Convert(dtype).Matrices()
	order := []int{0, 1, 2, 3}
	if a.TokensFirst {
		order = []int{0, 2, 1, 3}
		job.Out = shaders.MatrixLayout{Stride: dims[1] * dims[3], BatchStrides: []int{SizeOf(dims[1:]), dims[3]}}
	}
	return g.Call(Call{Inputs: []Tensor{q, k, v, lengths, keep, bias}, Outputs: []shapes.Shape{shapes.Make(dtype, Pick(dims, order)...)},
		Add: func(batch *vkcompute.Batch, out, in []Buffer) error {
			return floatJobs[dtype].attend(batch, out[0], in, keep.Dims, bias.Dims, job)
		}})[0].Convert(a.Q.DType()).Untranspose(order...)
}

func (floatJobOf[T]) attend(batch *vkcompute.Batch, out Buffer, in []Buffer, keepShape, biasShape []int, job shaders.AttentionJob) error {
	masks := shaders.AttentionMaskBuffers[T]{Lengths: As[uint32](in[3]), Keep: As[uint8](in[4]), Bias: As[T](in[5]), KeepShape: keepShape, BiasShape: biasShape}
	return shaders.AddAttention(batch, As[T](out), As[T](in[0]), As[T](in[1]), As[T](in[2]), masks, job)
}

// withStoredScores is two products and a softmax, for a device that has too few bindings for the masks.
func (a Attention) withStoredScores() Tensor {
	g, wide := a.Q.Graph(), Wide(a.Q.DType())
	batches, heads, queries, keyHeads, keys := a.Q.Dims[0], a.Q.Dims[1], a.Q.Dims[2], a.K.Dims[1], a.K.Dims[2]
	sharing := heads / keyHeads * queries
	scores := MatMul(a.Q.Reshape(batches, keyHeads, sharing, a.Q.Dims[3]), a.K.Transpose(0, 1, 3, 2), wide).Reshape(batches, heads, queries, keys)
	scores = scores.Mul(scores.Const(a.Scale))
	hidden, values := scores.Const(math.Inf(-1)), a.V.Widened()
	if a.Bias.Exists() {
		scores = scores.Add(a.Bias.Widened())
	}
	if a.Keep.Exists() {
		scores = a.Keep.Where(scores, hidden)
	}
	if a.Causal {
		scores = g.Indices(queries, 1).Less(g.Indices(keys)).Where(hidden, scores)
	}
	if a.Lengths.Exists() {
		present := g.Indices(keys).Less(a.Lengths.Reshape(batches, 1, 1, 1))
		scores, values = present.Where(scores, hidden), present.Transpose(0, 1, 3, 2).Where(values, values.Const(0))
	}
	return MatMul(scores.Rows(3).Softmax().Reshape(batches, keyHeads, sharing, keys), values, a.Q.DType())
}
