package shaders

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/vkcompute/vkcompute/vkerr"
)

const (
	// maxPatternBytes keeps an invocation's loops within lavapipe's limit, and its matches within 16 bits.
	maxPatternBytes = 1024
	// maxTotalBytes keeps the tables to a size that is worth sending with every search.
	maxTotalBytes = 4 << 20

	hashFactor = 0x9e3779b1
	none       = math.MaxUint32
)

// Patterns is a set of byte strings, prepared for [Search]. It never changes, and belongs to no device.
type Patterns struct {
	// tables is a filter of filterWords, with a bit for the hash of each pattern's first bytes, and then the trie.
	tables      []uint32
	filterWords int
	prefixMask  uint32
	hashShift   int
	// nesting is the most patterns that can match at one offset.
	nesting int
}

// NewPatterns prepares patterns of 1 to 1,024 bytes, and of up to 4 MiB together. They may hold any bytes, and are
// matched exactly. One that is given twice is reported under its first index.
func NewPatterns(patterns ...string) (*Patterns, error) {
	shortest, total := wordBytes, 0
	for i, pattern := range patterns {
		if pattern == "" {
			return nil, &vkerr.ArgumentError{Name: "patterns", Problem: fmt.Sprintf("pattern %d is empty", i), Fix: "leave it out"}
		}
		if len(pattern) > maxPatternBytes {
			return nil, &vkerr.LimitError{Limit: "bytes in a pattern", Need: uint64(len(pattern)), Max: maxPatternBytes,
				Fix: fmt.Sprintf("search for the start of pattern %d, and compare the rest at each match", i)}
		}
		shortest, total = min(shortest, len(pattern)), total+len(pattern)
	}
	if total > maxTotalBytes {
		return nil, &vkerr.LimitError{Limit: "bytes in all patterns", Need: uint64(total), Max: maxTotalBytes, Fix: "search for them in several sets"}
	}

	// With 256 bits a pattern, few offsets pass the filter by chance.
	hashBits := min(max(bits.Len(uint(len(patterns)))+8, 10), 24)
	set := &Patterns{filterWords: 1 << hashBits / 32, prefixMask: math.MaxUint32 >> (32 - 8*shortest), hashShift: 32 - hashBits}
	t := newTrie(patterns)
	set.tables, set.nesting = make([]uint32, set.filterWords, set.filterWords+3*len(t.nodes)), t.nesting
	for _, pattern := range patterns {
		var prefix [wordBytes]byte
		copy(prefix[:], pattern[:shortest])
		hash := binary.LittleEndian.Uint32(prefix[:]) * hashFactor >> set.hashShift
		set.tables[hash/32] |= 1 << (hash % 32)
	}
	for _, n := range t.nodes {
		set.tables = append(set.tables, n.parent, n.children, n.pattern)
	}
	return set, nil
}

// trie is a double array: the child of node n for byte b is at nodes[n].children + b, if its parent is n. So each byte
// costs one probe, however many patterns there are. Node 0 is the root.
type trie struct {
	patterns []string
	nodes    []node
	// firstFree is at or before the first node that a child may take.
	firstFree int
	nesting   int
}

type node struct {
	parent, children, pattern uint32
}

const byteValues = 256

func newTrie(patterns []string) *trie {
	sorted := make([]int, len(patterns))
	for i := range sorted {
		sorted[i] = i
	}
	slices.SortFunc(sorted, func(a, b int) int { return cmp.Or(cmp.Compare(patterns[a], patterns[b]), a-b) })
	// Starting past the first 256 lets a child for any byte take any free node.
	t := &trie{patterns: patterns, firstFree: byteValues}
	t.grow(byteValues)
	t.fill(0, sorted, 0, 0)
	return t
}

func (t *trie) grow(length int) {
	for len(t.nodes) < length {
		t.nodes = append(t.nodes, node{parent: none, pattern: none})
	}
}

func (t *trie) isFree(at int) bool { return at >= len(t.nodes) || t.nodes[at].parent == none }

// fill completes the node that the first depth bytes of some sorted patterns lead to, after matched shorter ones.
func (t *trie) fill(at int, sorted []int, depth, matched int) {
	if len(sorted) > 0 && len(t.patterns[sorted[0]]) == depth {
		t.nodes[at].pattern = uint32(sorted[0])
		matched++
		t.nesting = max(t.nesting, matched)
	}
	var labels, starts []int
	for i, index := range sorted {
		if pattern := t.patterns[index]; len(pattern) > depth && (labels == nil || int(pattern[depth]) != labels[len(labels)-1]) {
			labels, starts = append(labels, int(pattern[depth])), append(starts, i)
		}
	}
	if labels == nil {
		return
	}
	children := t.findRoom(labels)
	t.grow(children + byteValues)
	t.nodes[at].children = uint32(children)
	for _, label := range labels {
		t.nodes[children+label].parent = uint32(at)
	}
	starts = append(starts, len(sorted))
	for i, label := range labels {
		t.fill(children+label, sorted[starts[i]:starts[i+1]], depth+1, matched)
	}
}

// findRoom gives a base at which the nodes for all labels are free.
func (t *trie) findRoom(labels []int) int {
	for !t.isFree(t.firstFree) {
		t.firstFree++
	}
	first := t.firstFree
	if len(labels) > 1 {
		// Searching only near the end keeps the build linear. Nodes with one child fill the gaps.
		first = max(first, len(t.nodes)-2*byteValues)
	}
	base := first - labels[0]
	for slices.ContainsFunc(labels, func(label int) bool { return !t.isFree(base + label) }) {
		base++
	}
	return base
}
