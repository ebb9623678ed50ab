package shaders

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

func TestOverlapsThatNoDispatchSeesAreRefused(t *testing.T) {
	r := newRig(t)
	tile := r.tileOf(r.scanRows)
	r.bindingWords = 4 * tile
	b, long := r.device.NewBatch(), resident.Temp[uint32](12*tile)
	one, other := resident.Temp[uint32](3*tile), resident.Temp[uint32](3*tile)
	requireRefusals(t, []refusedCall{
		// The first piece of dst is the second of src.
		{"dst", AddInclusiveScan(b, long.Slice(4*tile, 12*tile), long.Slice(0, 8*tile))},
		{"dst", AddExclusiveScan(b, long.Slice(tile, 2*tile+1), long.Slice(0, tile+1))},
		{"keys", AddSortPairs(b, one, one)},
		{"indices", AddArgSort(b, one, one, other, SortOptions{})},
		{"indices", AddArgSort(b, one, nil, one, SortOptions{})},
		{"sorted", AddArgSort(b, other, one, one, SortOptions{})},
	})
	require.Zero(t, b.Len())
}

func TestAScanIsInPlaceThroughAnyView(t *testing.T) {
	r := newRig(t)
	buffer := bufferOf(t, r, []uint32{1, 2, 3, 4})
	r.runAdded(t, func(b *vkcompute.Batch) error { return AddInclusiveScan(b, buffer, buffer.Slice(0, 3)) })
	require.Equal(t, []uint32{1, 3, 6, 4}, contents(t, buffer))
}
