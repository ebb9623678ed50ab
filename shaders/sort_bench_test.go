package shaders

import (
	"fmt"
	"testing"

	"github.com/vkcompute/vkcompute"
)

// benchArgSort sorts random keys into a copy, with their indices.
func benchArgSort[K Scalar](b bench, options SortOptions) {
	random := seeded(1)
	keys := benchBuffer(b, generate(b.n, func() K { return fromBits[K](random.Uint64()) }))
	order, sorted := benchBuffer(b, make([]uint32, b.n)), benchBuffer(b, make([]K, b.n))
	b.onBuffers((2*elementOf[K]().bytes+wordBytes)*b.n, func(batch *vkcompute.Batch) error {
		return AddArgSort(batch, order, sorted, keys, options)
	})
}

func BenchmarkArgSort(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) { benchArgSort[int32](b, SortOptions{}) })
}

func BenchmarkArgSortInt64(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) { benchArgSort[int64](b, SortOptions{}) })
}

// BenchmarkArgSortSegments has rows of one length, and segments whose random lengths are that on average.
func BenchmarkArgSortSegments(b *testing.B) {
	for _, length := range []int{8, 128, 2048, 1 << 15} {
		sizes := []int{1 << 16, 1 << 26}
		b.Run(fmt.Sprint("rows-", length), func(b *testing.B) {
			overSizes(b, sizes, func(b bench) { benchArgSort[int32](b, SortOptions{RowLength: length}) })
		})
		b.Run(fmt.Sprint("offsets-", length), func(b *testing.B) {
			overSizes(b, sizes, func(b bench) {
				offsets, random := []uint32{0}, seeded(2)
				for end := 0; end < b.n; {
					end = min(b.n, end+random.IntN(2*length+1))
					offsets = append(offsets, uint32(end))
				}
				benchArgSort[int32](b, SortOptions{ResidentOffsets: benchBuffer(b, offsets)})
			})
		})
	}
}
