package shaders

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

// isThorough is false where compiling is slow, so that a test should keep to a sample of the kernels.
func (r rig) isThorough() bool { return soaking || !r.isSoftware() }

// isBrief is for -short on such a device, where a test should keep to one form of each kernel.
func (r rig) isBrief() bool { return testing.Short() && !r.isThorough() }

// normals gives numbers of a normal distribution, rounded to T.
func normals[T Float](random *rand.Rand, n int, mean, deviation float64) []T {
	return generate(n, func() T { return toFloat[T](mean + deviation*random.NormFloat64()) })
}

// toleranceOf is a few roundings of the type that T is computed in, or one of T.
func toleranceOf[T Float]() float64 {
	return map[element]float64{f16: 0x1p-10, bf16: 0x1p-7, f32: 1e-5, f64: 1e-12}[elementOf[T]()]
}

// requireNear allows a relative error, which for a result below floor is taken of that.
func requireNear[T Float](t require.TestingT, want []float64, got []T, floor float64) {
	require.Equal(t, len(want), len(got), "length")
	tolerance := toleranceOf[T]()
	for i := range want {
		if x := fromFloat(got[i]); !(math.Abs(x-want[i]) <= tolerance*max(math.Abs(want[i]), floor)) {
			require.Fail(t, fmt.Sprintf("element %d of %d is %v, want %v", i, len(want), x, want[i]))
		}
	}
}

// padded runs Add functions on buffers that are longer than their job.
type padded[T comparable] struct {
	*vkcompute.Batch
	// filler follows the data in each buffer.
	filler T
}

const padding = 5

// buffer gives nil for nil.
func (b padded[T]) buffer(data []T) *resident.Buffer[T] {
	if data == nil {
		return nil
	}
	buffer := resident.Temp[T](len(data) + padding)
	b.Transfer(resident.Replace(buffer, slices.Concat(data, repeated(b.filler, padding))))
	return buffer
}

// testerWithContext is a *testing.T or a *rapid.T.
type testerWithContext interface {
	require.TestingT
	Context() context.Context
}

// result runs the batch, and checks that the filler is still there.
func (b padded[T]) result(t testerWithContext, buffer *resident.Buffer[T]) []T {
	got := make([]T, buffer.Len())
	b.Transfer(resident.Read(buffer, 0, got))
	require.NoError(t, b.Run(t.Context()))
	n := len(got) - padding
	require.Equal(t, repeated(b.filler, padding), got[n:], "past the job")
	return got[:n]
}

// refusedArgument is an error that must blame an argument.
type refusedArgument struct {
	name string
	err  error
}

func requireRefusedArguments(t *testing.T, cases ...refusedArgument) {
	t.Helper()
	for i, c := range cases {
		var refusal *vkerr.ArgumentError
		require.ErrorAs(t, c.err, &refusal, "case %d", i)
		require.Equal(t, c.name, refusal.Name, "case %d", i)
	}
}

// A long axis or history takes two dispatches, of which neither binds both the input and the output.
func TestTensorOverlapsAreRefusedAtEverySize(t *testing.T) {
	r := newRig(t)
	for _, n := range []int{128, 1 << 16} {
		b, data, other := r.device.NewBatch(), resident.Temp[float32](2*n), resident.Temp[float32](2*n)
		later, job := data.Slice(64, 2*n), AttentionJob{Batches: 1, Heads: 1, Queries: 1, Keys: n, HeadSize: 1}
		requireRefusedArguments(t, []refusedArgument{
			{"dst", AddSoftmax(b, later, data, 1, n)},
			{"dst", AddRMSNorm(b, data, other, later, 1, n, 0)},
			{"dst", AddLayerNorm(b, data, data, nil, data, 1, n, 0)},
			{"dst", AddReduceAxis(b, Sum, later, data, []int{n}, 0)},
			{"dst", AddTranspose(b, data, data, []int{2, n}, nil)},
			{"out", AddAttention(b, data, data, other, other, AttentionMaskBuffers[float32]{}, job)},
			{"out", AddAttention(b, later, other, other, data, AttentionMaskBuffers[float32]{}, job)},
			{"out", AddAttention(b, later, other, other, other, AttentionMaskBuffers[float32]{Bias: data}, job)},
		}...)
		require.Zero(t, b.Len())
	}
}

// benchNormals fills a buffer with copies of a block of random numbers.
func benchNormals[T Float](b bench, n int) *resident.Buffer[T] {
	block := normals[T](seeded(1), min(n, 1<<16), 0, 1)
	return benchBuffer(b, slices.Repeat(block, ceilDiv(n, len(block)))[:n])
}
