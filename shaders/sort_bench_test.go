package shaders

import (
	"fmt"
	"testing"

	"github.com/vkcompute/vkcompute"
)

// benchArgsort sorts random keys into a copy, with their indices.
func benchArgsort[K Scalar](b bench, options SortOptions) {
	random := seeded(1)
	keys := benchBuffer(b, generate(b.n, func() K { return fromBits[K](random.Uint64()) }))
	order, sorted := benchBuffer(b, make([]uint32, b.n)), benchBuffer(b, make([]K, b.n))
	b.onBuffers((2*elementOf[K]().bytes+wordBytes)*b.n, func(batch *vkcompute.Batch) error {
		return AddArgsort(batch, order, sorted, keys, options)
	})
}

func BenchmarkArgsort(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) { benchArgsort[int32](b, SortOptions{}) })
}

func BenchmarkArgsortInt64(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) { benchArgsort[int64](b, SortOptions{}) })
}

// BenchmarkArgsortSegments has rows of one length, and segments whose random lengths are that on average.
func BenchmarkArgsortSegments(b *testing.B) {
	for _, length := range []int{8, 128, 2048, 1 << 15} {
		sizes := []int{1 << 16, 1 << 26}
		b.Run(fmt.Sprint("rows-", length), func(b *testing.B) {
			overSizes(b, sizes, func(b bench) { benchArgsort[int32](b, SortOptions{RowLength: length}) })
		})
		b.Run(fmt.Sprint("offsets-", length), func(b *testing.B) {
			overSizes(b, sizes, func(b bench) {
				offsets, random := []uint32{0}, seeded(2)
				for end := 0; end < b.n; {
					end = min(b.n, end+random.IntN(2*length+1))
					offsets = append(offsets, uint32(end))
				}
				benchArgsort[int32](b, SortOptions{ResidentOffsets: benchBuffer(b, offsets)})
			})
		})
	}
}
