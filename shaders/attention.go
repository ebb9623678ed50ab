package shaders

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// AttentionJob describes what [Attention] does. For each batch and head,
//
//	out = softmax(Scale * q * transpose(k) + bias) * v
//
// where q is Queries by HeadSize, k is Keys by HeadSize, v is Keys by ValueSize, and out is Queries by ValueSize.
//
// Batches, Heads, KeyHeads, Queries and Keys may change freely after a [WarmUp]. The kernels do depend on HeadSize,
// ValueSize, Causal and which masks there are, so warm up with the real ones. They also depend on whether a layout is
// Transposed, and on whether all offsets and strides are multiples of 4 and of 8.
type AttentionJob struct {
	Batches, Heads, Queries, Keys int
	// HeadSize is the length of one head's query or key.
	HeadSize int
	// ValueSize is the length of one head's value. 0 stands for HeadSize.
	ValueSize int
	// KeyHeads is how many heads k and v have. It divides Heads, and neighbouring heads of q share one. 0 stands for Heads.
	KeyHeads int
	// Scale multiplies the scores, as in Scale: new(0.125). Nil stands for 1/sqrt(HeadSize).
	Scale *float64
	// Causal hides later keys from each query.
	Causal Causal
	// Out, Q, K and V say where the matrices are, with the batch and the head as the two levels of BatchStrides. The zero
	// value is a dense [batch, head, token, column]. For [batch, token, head, column], set Stride to heads*size, and
	// BatchStrides to {tokens*Stride, size}.
	Out, Q, K, V MatrixLayout
}

// Causal hides from each query the keys that come after it. CausalFromStart and CausalFromEnd differ only if the
// numbers of queries and keys do.
type Causal uint8

const (
	// NotCausal hides no key.
	NotCausal Causal = iota
	// CausalFromStart lets query i see the keys up to i.
	CausalFromStart
	// CausalFromEnd lets the last query see all keys, or as many as its batch's length, and each query before it one
	// less. It suits new tokens whose keys are at the end of a cache.
	CausalFromEnd
)

// AttentionMasks hides keys from queries in [Attention], or changes their scores. Each mask may be nil, and a query sees
// a key only if none hides it.
type AttentionMasks[T Float] struct {
	// Lengths has the number of keys in each batch, up to Keys. Those after it cost no time, and may hold anything.
	Lengths []uint32
	// Keep is 0 where a query must not see a key.
	Keep []uint8
	// Bias is added to the scaled scores. -Inf hides a key.
	Bias []T
	// Keep and Bias are dense arrays of [batch, head, query, key]. In their shapes, an axis of size 1 serves all of that
	// axis, and leading ones can be left out. So {Batches, 1, 1, Keys} masks padding, and {Queries, Keys} is one mask
	// for all batches and heads. Nil stands for the full shape.
	KeepShape, BiasShape []int
}

// AttentionMaskBuffers is like [AttentionMasks], but in resident buffers, for [AddAttention]. Lengths is read each time
// that the batch runs, so one recording can serve a growing cache of keys. A length greater than Keys makes that run
// fail with a trap.
type AttentionMaskBuffers[T Float] struct {
	Lengths              *resident.Buffer[uint32]
	Keep                 *resident.Buffer[uint8]
	Bias                 *resident.Buffer[T]
	KeepShape, BiasShape []int
}

// Attention computes scaled dot-product attention, as job describes it, without ever storing the scores. A query from
// which every key is hidden gives zeros. Keys and values that only Keep, Bias or Causal hides must still be finite.
// A score of NaN or +Inf leaves the result of its own query undefined.
//
// q, k and v may be one slice, with different layouts. What lies between and around the elements of out is left alone.
// A slice whose layout has no offset or stride must have just the length of its matrices, and any other may be longer.
// It is fastest if no layout is Transposed, and all offsets, strides and head sizes are multiples of 8.
//
// Float16 runs on the matrix units for a HeadSize up to 256 on NVIDIA's GPUs, and up to 128 on AMD's. Scores and sums are
// then still float32, but each weight is rounded to a Float16 before it multiplies a value.
//
// Each mask takes a storage binding, besides the four that every device has.
func Attention[T Float](ctx context.Context, device *vkcompute.Device, out, q, k, v []T, masks AttentionMasks[T], job AttentionJob) error {
	return run(ctx, device, "Attention", func(p *plan) {
		result := resident.Temp[T](len(out))
		if !job.Out.isDense() {
			result = upload(p, out)
		}
		queries := upload(p, q)
		// Uploading a packed slice three times would triple the cost of the call.
		unlessShared := func(data, other []T, uploaded *resident.Buffer[T]) *resident.Buffer[T] {
			if len(data) > 0 && len(data) == len(other) && &data[0] == &other[0] {
				return uploaded
			}
			return upload(p, data)
		}
		keys := unlessShared(k, q, queries)
		buffers := AttentionMaskBuffers[T]{
			Lengths: uploadOptional(p, masks.Lengths),
			Keep:    uploadOptional(p, masks.Keep), KeepShape: masks.KeepShape,
			Bias: uploadOptional(p, masks.Bias), BiasShape: masks.BiasShape,
		}
		a := planAttention(p, result, queries, keys, unlessShared(v, k, keys), buffers, job)
		matches := func(name string, length int, layout MatrixLayout, m matrices) {
			if layout.isDense() {
				p.hasLen(name, length, m.span(), m.describe())
			}
		}
		matches("out", len(out), job.Out, a.out)
		matches("q", len(q), job.Q, a.q)
		matches("k", len(k), job.K, a.k)
		matches("v", len(v), job.V, a.v)
		p.hasLen("Keep", len(masks.Keep), a.keep.length, "the product of KeepShape")
		p.hasLen("Bias", len(masks.Bias), a.bias.length, "the product of BiasShape")
		p.hasLen("Lengths", len(masks.Lengths), a.lengths.length, "an element for each batch")
		if i := slices.IndexFunc(masks.Lengths, func(n uint32) bool { return int(n) > job.Keys }); i >= 0 {
			p.refuse("Lengths", fmt.Sprintf("element %d is %d, and there are %d keys", i, masks.Lengths[i], job.Keys), "give lengths up to Keys")
		}
		download(p, out, result)
	})
}

// AddAttention adds [Attention] to a batch. q, k and v may be one buffer. The matrices of out must not lie among theirs,
// nor share an aligned 256 bytes with them.
func AddAttention[T Float](batch *vkcompute.Batch, out, q, k, v *resident.Buffer[T], masks AttentionMaskBuffers[T], job AttentionJob) error {
	return add(batch, "AddAttention", func(p *plan) { planAttention(p, out, q, k, v, masks, job) })
}

// attendInParts is the remedy for a job that is too large.
const attendInParts = "split the job into calls with fewer batches, heads, queries or keys"

// attention is a checked call, with its defaults filled in.
type attention struct {
	AttentionJob
	out, q, k, v        matrices
	lengths, keep, bias mask
}

// mask is an optional argument of attention.
type mask struct {
	// args is empty if there is no such mask.
	args   []vkcompute.Arg
	extent extent
	length int
	// axes has a bit for each axis that the mask has in full, from the keys up.
	axes int
}

func planAttention[T Float](p *plan, out, q, k, v *resident.Buffer[T], masks AttentionMaskBuffers[T], job AttentionJob) attention {
	job.KeyHeads, job.ValueSize = cmp.Or(job.KeyHeads, job.Heads), cmp.Or(job.ValueSize, job.HeadSize)
	a := attention{AttentionJob: job}
	if !p.acceptAttentionJob(&job, elementOf[T]()) {
		return a
	}
	heads, keyHeads := []int{job.Batches, job.Heads}, []int{job.Batches, job.KeyHeads}
	a.q = acceptMatrices(p, "q", q, job.Q, job.Queries, job.HeadSize, heads, attendInParts)
	a.k = acceptMatrices(p, "k", k, job.K, job.Keys, job.HeadSize, keyHeads, attendInParts)
	a.v = acceptMatrices(p, "v", v, job.V, job.Keys, job.ValueSize, keyHeads, attendInParts)
	a.out = acceptMatrices(p, "out", out, job.Out, job.Queries, job.ValueSize, heads, attendInParts)
	scores := []int{job.Batches, job.Heads, job.Queries, job.Keys}
	a.keep = acceptMask(p, "Keep", "keep", masks.Keep, masks.KeepShape, scores)
	a.bias = acceptMask(p, "Bias", "bias", masks.Bias, masks.BiasShape, scores)
	a.lengths = acceptMask(p, "Lengths", "lengths", masks.Lengths, nil, scores[:1])
	if p.err == nil && p.acceptDistinct("out", a.out) && p.keepApart([]extent{boundExtent("out", a.out)},
		boundExtent("q", a.q), boundExtent("k", a.k), boundExtent("v", a.v), a.lengths.extent, a.keep.extent, a.bias.extent) {
		p.attend(&a)
	}
	return a
}

// boundExtent gives the bytes that a dispatch binds for some matrices.
func boundExtent(name string, m matrices) extent {
	if m.span() == 0 {
		return extent{}
	}
	return extentOf(name, m.window())
}

func (p *plan) acceptAttentionJob(job *AttentionJob, e element) bool {
	sizes := []int{job.Batches, job.Heads, job.KeyHeads, job.Queries, job.Keys, job.HeadSize, job.ValueSize}
	switch {
	case slices.Min(sizes) < 0:
		p.refuse("job", fmt.Sprintf("one of its sizes is %d", slices.Min(sizes)), "give sizes from 0 up")
	case job.Heads%max(job.KeyHeads, 1) != 0:
		p.refuse("job", fmt.Sprintf("its %d KeyHeads do not divide its %d Heads", job.KeyHeads, job.Heads),
			"give each head of keys as many heads of queries")
	case job.Causal > CausalFromEnd:
		p.refuse("job", fmt.Sprintf("its Causal is %d", job.Causal), "use one of the constants, such as CausalFromStart")
	case job.Scale != nil && !(math.Abs(*job.Scale) <= e.greatestComputed()):
		p.refuse("job", fmt.Sprint("its Scale is ", *job.Scale), "give a finite number, or nil")
	}
	// A stride of 0 lets a size be greater than any buffer, and kernels count a little past each in 32 bits.
	return p.limit("a size of an AttentionJob", uint64(slices.Max(sizes)), 1<<30, attendInParts)
}

// acceptMask checks a buffer that is nil, or has a shape that can be broadcast to the full one.
func acceptMask[T Float | uint8 | uint32](p *plan, name, binding string, buffer *resident.Buffer[T], shape, full []int) mask {
	if buffer == nil {
		if shape != nil {
			p.refuse(name, "it is nil, and has a shape", "give the mask too, or neither")
		}
		return mask{}
	}
	if shape == nil {
		shape = full
	}
	var m mask
	for i := range shape {
		switch size := shape[len(shape)-1-i]; {
		case i < len(full) && size == full[len(full)-1-i]:
			m.axes |= 1 << i
		case i >= len(full) || size != 1:
			p.refuse(name, fmt.Sprintf("its shape %v does not fit scores of %v", slices.Clone(shape), slices.Clone(full)),
				"give each axis of [batch, head, query, key] its full size or 1")
		}
	}
	m.length = p.volume(name, shape...)
	if acceptArray(p, name, &buffer, m.length, elementOf[T]().bytes, "an element for each place in its shape") {
		m.args, m.extent = []vkcompute.Arg{bind(binding, buffer)}, extentOf(name, buffer)
	}
	return m
}
