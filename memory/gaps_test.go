package memory

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestManySmallBuffersLeaveNoSliversToSearch(t *testing.T) {
	a := open(t)
	for range 3000 {
		newBuffer(t, a, 12, Device)
	}
	require.Len(t, a.blocks, 1)
	assert.Len(t, a.blocks[0].free.byStart, 1)
}

func TestASearchLooksAtFewGapsHoweverManyThereAre(t *testing.T) {
	const holes = 30_000
	g := newGaps(1 << 30)
	var taken []span
	for range 2 * holes {
		s, ok := g.take(128, 64, false)
		require.True(t, ok)
		taken = append(taken, s)
	}
	for i := range holes {
		g.give(taken[2*i])
	}
	require.Len(t, g.byStart, holes+1)
	for _, size := range []uint64{64, 128, 192, 4096} {
		assert.LessOrEqual(t, len(slices.Collect(g.candidates(size, false))), glance+1, "for %d bytes", size)
	}
	assert.Len(t, slices.Collect(g.candidates(192, true)), holes+1)
	s, _ := g.take(128, 64, false)
	assert.Less(t, s.offset, taken[2*holes-1].offset, "a hole is filled before the rest is cut")
}
