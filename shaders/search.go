package shaders

import (
	"context"
	"math"
	"slices"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// searchRun is how many offsets an invocation of search.wesl tries.
const searchRun = 16

// Match is an occurrence of a pattern. In WGSL it is a struct of two u32.
type Match struct {
	// Offset is where in the text the pattern begins.
	Offset uint32
	// Pattern is its index among the arguments of [NewPatterns].
	Pattern uint32
}

// Search returns every occurrence of the patterns in text, overlapping ones too. They are in order of offset and, at
// one offset, shortest first.
func Search(ctx context.Context, device *vkcompute.Device, text []byte, patterns *Patterns) ([]Match, error) {
	// If this guess at the room is too small, the first search tells the second how much it needs.
	for room := 1024 + len(text)/1024; ; {
		var count [1]uint32
		var matches []Match
		err := run(ctx, device, "Search", func(p *plan) {
			if !p.fits(2*room, "search the text in parts, which have fewer matches") {
				return
			}
			matches = make([]Match, room)
			found, total := resident.Temp[Match](room), resident.Temp[uint32](1)
			p.search(found, total, upload(p, text), patterns)
			download(p, matches, found)
			download(p, count[:], total)
		})
		if err != nil {
			return nil, err
		}
		if int(count[0]) <= room {
			return slices.Clip(matches[:count[0]]), nil
		}
		room = int(count[0])
	}
}

// AddSearch adds [Search] to a batch. The matches go to the start of their buffer, whose rest is left alone, and their
// number to count, which has one element. If the buffer is too short, it gets the first of them and count is still that
// of all; so an empty one only counts.
func AddSearch(batch *vkcompute.Batch, matches *resident.Buffer[Match], count *resident.Buffer[uint32], text *resident.Buffer[byte], patterns *Patterns) error {
	return add(batch, "AddSearch", func(p *plan) { p.search(matches, count, text, patterns) })
}

func (p *plan) search(matches *resident.Buffer[Match], count *words, text *resident.Buffer[byte], patterns *Patterns) {
	if patterns == nil || patterns.tables == nil {
		p.refuse("patterns", "it is nil or the zero Patterns", "pass the result of NewPatterns")
	}
	if !accept(p, "matches", matches) || !acceptLen(p, "count", &count, 1, "one element") || !accept(p, "text", text) {
		return
	}
	v := variant{file: "search"}.with("HASH_FACTOR", hashFactor)
	p.anySize(func() []variant { return append(p.scanVariants(u32), v.withEntry("mark"), v.withEntry("list")) })
	n := text.Len()
	tiles, capacity := ceilDiv(n, searchRun*p.width), min(matches.Len(), n*patterns.nesting)
	tailAt := tileCounts(tiles)
	filterAt := roundUp(tailAt+1, alignWords)
	marksAt := roundUp(filterAt+len(patterns.tables), alignWords)
	scratch := resident.Temp[uint32](marksAt + tiles*p.width)
	const fix = "search the text in parts that overlap by the longest pattern"
	if !p.fits(max(ceilDiv(n, wordBytes), scratch.Len()), fix) || !p.fits(2*capacity, "pass a shorter buffer for the matches") ||
		!p.limit("possible matches", uint64(n)*uint64(patterns.nesting), math.MaxUint32, fix) {
		return
	}
	if n == 0 {
		p.transfer(resident.Clear(count))
		return
	}

	whole := n - n%wordBytes
	p.transfer(resident.Copy(resident.As[byte](scratch.Slice(tailAt, tailAt+1)), text.Slice(whole, n)))
	p.transfer(resident.Write(scratch, filterAt, patterns.tables))
	args := []vkcompute.Arg{
		push("search", n, capacity, int(patterns.prefixMask), patterns.hashShift, tailAt, filterAt, filterAt+patterns.filterWords, marksAt),
		bind("text", text.Slice(0, whole)), bind("scratch", scratch),
	}
	p.dispatch(v.withEntry("mark"), tiles, args...)
	total := p.scanTileCounts(scratch, tiles)
	if capacity > 0 {
		p.dispatch(v.withEntry("list"), tiles, append(args, bind("matches", matches.Slice(0, capacity)))...)
	}
	p.transfer(resident.Copy(count, total))
}
