package shaders

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// BenchmarkMultiply has squares, layers of a model and thin shapes, all of which grow with n. Its MB/s is millions of
// operations a second.
func BenchmarkMultiply(b *testing.B) {
	overSizes(b, []int{256, 4096}, func(b bench) {
		benchMultiply[float32, float32](b)
		benchMultiply[vkcompute.Float16, vkcompute.Float16](b)
		benchMultiply[vkcompute.BFloat16, vkcompute.BFloat16](b)
		benchMultiply[int32, int8](b)
		benchMultiply[float64, float64](b)
	})
}

func benchMultiply[Out, In MatrixElement](b bench) {
	b.Run(elementOf[In]().flag, func(inner *testing.B) {
		n, r := b.n, rig{&libraryOf(b.device).tuning, b.device}
		r.needArithmetic(inner, elementOf[In]())
		factor, c := tiledBuffer[In](inner, r, 16*n*max(n/4, 384)), tiledBuffer[Out](inner, r, 8*n*1536)
		for _, shape := range [][3]int{{n, n, n}, {n - 1, n - 1, n - 1}, {32, 384, 1536}, {n, 384, 1536}, {8 * n, 1536, 384}, {1, 2 * n, 2 * n}, {64, 64 * n, 64}} {
			for _, transposed := range []bool{false, true} {
				product := MatrixProduct{Rows: shape[0], Inner: shape[1], Cols: shape[2], B: MatrixLayout{Transposed: transposed}}
				inner.Run(fmt.Sprintf("%dx%dx%d/transposed=%v", shape[0], shape[1], shape[2], transposed), func(each *testing.B) {
					bench{each, b.device, n}.onBuffers(2*shape[0]*shape[1]*shape[2], func(batch *vkcompute.Batch) error {
						return AddMultiply(batch, c, factor, factor, nil, product)
					})
				})
			}
		}
	})
}

// tiledBuffer repeats some random elements, since zeros would let a GPU run cooler and faster.
func tiledBuffer[T MatrixElement](b *testing.B, r rig, n int) *resident.Buffer[T] {
	buffer, err := resident.New[T](r.device, n)
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, buffer.Free()) })
	const period = 100_004
	transfers := []resident.Transfer{resident.Write(buffer, 0, factors[T](seeded(1), period))}
	for filled := period; filled < n; filled *= 2 {
		transfers = append(transfers, resident.Copy(buffer.Slice(filled, n), buffer.Slice(0, min(filled, n-filled))))
	}
	require.NoError(b, resident.Run(b.Context(), transfers...))
	return buffer
}
