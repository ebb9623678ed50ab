package plan

import (
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAReadIsRefusedJustWhereAnEarlierStepWritesAPartOfIt(t *testing.T) {
	r := newRig(t)
	view := r.buffer(1024)
	rapid.Check(t, func(t *rapid.T) {
		host, written := make([]byte, 256), make([]bool, 256)
		parts, stale := rapid.Permutation([]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}).Draw(t, "parts"), false
		for _, part := range parts {
			if rapid.IntRange(0, 3).Draw(t, "read") == 0 {
				from := 4 * rapid.IntRange(0, 63).Draw(t, "from")
				to := from + 4*rapid.IntRange(1, 64-from/4).Draw(t, "words")
				Write(r.transfer(), word, view, 0, host[from:to])
				stale = stale || slices.Contains(written[from:to], true)
			}
			Read(r.transfer(), word, view, 0, host[16*part:][:8])
			copy(written[16*part:], slices.Repeat([]bool{true}, 8))
		}
		_, err := r.try(ForRun)
		require.Equal(t, stale, err != nil, err)
	})
}

func TestSharedInputIsCheckedInFewLooksForEachStep(t *testing.T) {
	const n = 30_000
	r, state := newRig(t), make([]byte, 4*n)
	next := r.buffer(256)
	for range n { // each step reads the whole state, which is then updated piece by piece
		r.copy(slice(In, state), bound(next))
	}
	for i := range n {
		Read(r.transfer(), word, next, 0, state[4*i:][:4])
	}
	r.plan(ForReplay)
	assert.Positive(t, r.planner.aliases.looks)
	assert.LessOrEqual(t, r.planner.aliases.looks, n*bits.Len(n))
}
