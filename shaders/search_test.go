package shaders

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/vkerr"
)

func searchInGo(text []byte, patterns []string) []Match {
	matches, seen := []Match{}, map[string]bool{}
	for i, pattern := range patterns {
		for from := 0; !seen[pattern]; from++ {
			at := bytes.Index(text[from:], []byte(pattern))
			if at < 0 {
				break
			}
			from += at
			matches = append(matches, Match{uint32(from), uint32(i)})
		}
		seen[pattern] = true
	}
	slices.SortFunc(matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), len(patterns[a.Pattern])-len(patterns[b.Pattern]))
	})
	return matches
}

func requireSameMatches(t require.TestingT, want, got []Match) {
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			require.Equal(t, want[i], got[i], "match %d", i)
		}
	}
	require.Equal(t, len(want), len(got), "matches")
}

func prepared(t require.TestingT, patterns ...string) *Patterns {
	set, err := NewPatterns(patterns...)
	require.NoError(t, err)
	return set
}

func TestSearchMatchesGo(t *testing.T) {
	test := func(t *testing.T, r rig) {
		check(t, func(t *rapid.T, random *rand.Rand) {
			// The alphabet wraps around 0, which is also what pads a text.
			letters := rapid.SampledFrom([]int{2, 4, 256, 26, 1}).Draw(t, "letters")
			letter := func() byte { return byte(-random.IntN(letters)) }
			text := generate(drawLength(t, searchRun*r.width), letter)
			shortest := rapid.IntRange(1, 6).Draw(t, "shortest")
			patterns := generate(rapid.SampledFrom([]int{3, 20, 300, 1, 0}).Draw(t, "patterns"), func() string {
				pattern := generate(shortest+random.IntN(6), letter)
				if from := []int{random.IntN(len(text) + 1), len(text) - random.IntN(8), -1}[random.IntN(3)]; from >= 0 {
					copy(pattern, text[from:])
				}
				return string(pattern)
			})
			got, err := Search(t.Context(), r.device, text, prepared(t, patterns...))
			require.NoError(t, err)
			requireSameMatches(t, searchInGo(text, patterns), got)
		})
	}
	asShipped(t, test)
	onLeastDevice(t, test)
}

func TestSearchAtItsLimits(t *testing.T) {
	inCheckedMode(t, func(t *testing.T, r rig) {
		text := bytes.Repeat([]byte("a"), maxPatternBytes+40)
		var nested []string
		for n := range maxPatternBytes {
			nested = append(nested, string(text[:n+1]))
		}
		got, err := Search(t.Context(), r.device, text, prepared(t, nested...))
		require.NoError(t, err)
		requireSameMatches(t, searchInGo(text, nested), got)

		_, err = Search(t.Context(), r.device, make([]byte, 1<<32/maxPatternBytes), prepared(t, nested...))
		require.ErrorAs(t, err, new(*vkerr.LimitError), "the count could wrap")
	})
}

func TestSearchForManyPatterns(t *testing.T) {
	const length = 8
	random := seeded(1)
	text := generate(50_000*length, func() byte { return byte(random.Uint32()) })
	var patterns []string
	var want []Match
	for pattern := range slices.Chunk(text, length) {
		want = append(want, Match{uint32(len(patterns) * length), uint32(len(patterns))})
		patterns = append(patterns, string(pattern))
	}
	got, err := Search(t.Context(), newRig(t).device, text, prepared(t, patterns...))
	require.NoError(t, err)
	requireSameMatches(t, want, got)
}

func TestSearchCountsAllAndFillsWhatFits(t *testing.T) {
	r, patterns, unused := newRig(t), []string{"ab", "abab"}, Match{7, 7}
	text := bytes.Repeat([]byte("ab"), 20)
	buffer := bufferOf(t, r, text)
	for _, n := range []int{0, 3, 14, 16} { // the text goes on past the slice
		want := searchInGo(text[:n], patterns)
		for _, room := range []int{0, 3, 100} {
			matches, count := bufferOf(t, r, repeated(unused, room)), bufferOf(t, r, []uint32{7})
			r.runAdded(t, func(b *vkcompute.Batch) error {
				return AddSearch(b, matches, count, buffer.Slice(0, n), prepared(t, patterns...))
			})
			require.Equal(t, []uint32{uint32(len(want))}, contents(t, count))
			requireSameMatches(t, slices.Concat(want, repeated(unused, room))[:room], contents(t, matches))
		}
	}
}

func TestNewPatternsRefuses(t *testing.T) {
	longest := strings.Repeat("a", maxPatternBytes)
	_, err := NewPatterns("a", "")
	require.ErrorContains(t, err, "pattern 1 is empty")
	_, err = NewPatterns(longest + "a")
	require.ErrorAs(t, err, new(*vkerr.LimitError))
	_, err = NewPatterns(repeated(longest, maxTotalBytes/maxPatternBytes+1)...)
	require.ErrorAs(t, err, new(*vkerr.LimitError))
}

func searchWithoutRaces(t *testing.T, r rig) {
	patterns, err := NewPatterns("ab", "bca")
	require.NoError(t, err)
	matches, err := Search(t.Context(), r.device, []byte(strings.Repeat("abc", raggedLength(r))), patterns)
	require.NoError(t, err)
	assert.Len(t, matches, 2*raggedLength(r)-1)
}

func searchCalls(_ rig, b *vkcompute.Batch) error {
	patterns, err := NewPatterns("a")
	if err != nil {
		return err
	}
	return AddSearch(b, temp[Match](), temp[uint32](), temp[byte](), patterns)
}
