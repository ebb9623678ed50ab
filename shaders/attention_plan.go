package shaders

import (
	"math"
	"slices"

	"github.com/vkcompute/vkcompute"
)

const (
	// attentionSide is SIDE in the kernels.
	attentionSide = 32
	// The invocations of attention_plain.wesl stand plainAcross by plainDown.
	plainAcross, plainDown = 8, 16
	plainAttentionWidth    = plainAcross * plainDown
	// oddPitch puts that kernel's lines in different banks of workgroup memory. For float64, 16 KiB has no room for it.
	oddPitch = plainAcross + 1
	// mostAheadColumns is the most columns of keys and values for which the next tile fits in registers too.
	mostAheadColumns = 256
	// mergeBand is how many invocations share the splits of one result.
	mergeBand = 8
)

// attentionTile is a kernel whose workgroups each make so many rows and columns of the output.
type attentionTile struct {
	variant       variant
	rows, columns int
	// busyGroups is how many of them keep the device busy.
	busyGroups int
}

func (c attentionTile) groups(a *attention) int {
	return a.Batches * a.KeyHeads * ceilDiv(a.Queries*a.headsPerKey(), c.rows) * ceilDiv(a.ValueSize, c.columns)
}

func (a *attention) headsPerKey() int { return a.Heads / a.KeyHeads }

// isRagged reports whether some line of the matrices may not be whole, aligned pieces. The counts of batches, heads and
// tokens play no part, so a change of them needs no new kernel.
func (a *attention) isRagged(piece int) bool {
	lowBits := a.HeadSize | a.ValueSize
	for _, layout := range []MatrixLayout{a.Out, a.Q, a.K, a.V} {
		if layout.Transposed {
			return true
		}
		lowBits |= layout.Offset | layout.Stride
		for _, stride := range layout.BatchStrides {
			lowBits |= stride
		}
	}
	return lowBits%piece != 0
}

// attentionTiles gives a kernel for many rows, and one for few, which can also split the keys.
func (t *tuning) attentionTiles(a *attention) (many, few attentionTile) {
	e, valueSize := a.q.element, max(a.ValueSize, 1)
	columns := roundUp(ceilDiv(valueSize, ceilDiv(valueSize*e.computedWords(), t.mostValueWords)), attentionSide)
	if few, ok := t.unitsAttentionTile(a, columns, 4); ok {
		// A small head leaves registers for more subgroups, which share the reading of keys.
		if many, ok := t.unitsAttentionTile(a, columns, 8); ok && t.manyRegisters && max(a.HeadSize, columns) == attentionSide {
			return many, few
		}
		return few, few
	}
	few = t.plainAttentionTile(a, columns, 1)
	// Eight rows pay only if there is much to do for each score.
	chunks := columns / attentionSide
	for ownRows := min(4*chunks, 8); ownRows > 1; ownRows /= 2 {
		if ownRows*(chunks+1)*e.computedWords() <= t.ownQuads && t.holdsPlainAttention(e, ownRows, oddPitch) {
			return t.plainAttentionTile(a, columns, ownRows), few
		}
	}
	return few, few
}

// plainAttentionTile gives the kernel without matrix units, in which an invocation works on so many rows.
func (t *tuning) plainAttentionTile(a *attention, columns, ownRows int) attentionTile {
	e, pitch := a.q.element, oddPitch
	if !t.holdsPlainAttention(e, ownRows, pitch) {
		pitch = plainAcross
	}
	v := t.banded(variant{file: "attention_plain", entry: "attend"}).with("WIDTH", plainAttentionWidth).with("OWN_ROWS", ownRows).
		with("CHUNKS", columns/attentionSide).with("PITCH", pitch).when("RAGGED", a.isRagged(4)).when("ROLLED", !t.manyRegisters || e == f64)
	return attentionTile{v, ownRows * plainDown, columns, t.busyGroups}
}

// holdsPlainAttention reports whether that kernel fits in workgroup memory.
func (t *tuning) holdsPlainAttention(e element, ownRows, pitch int) bool {
	// Without shuffles, bands.wesl takes a quad for each invocation.
	quads := (ownRows*plainDown+attentionSide)*pitch + plainAttentionWidth
	return quads*4*wordBytes*e.computedWords() <= int(t.limits.MaxComputeSharedMemorySize)
}

// unitsAttentionTile reports whether the matrix units can take the job.
func (t *tuning) unitsAttentionTile(a *attention, columns, subgroups int) (attentionTile, bool) {
	s, depth, ragged := t.attentionUnits, roundUp(max(a.HeadSize, 1), attentionSide), a.isRagged(8)
	width, rows := subgroups*t.unitsLanes, subgroups*int(s.M)
	bytes := 16 * (attentionSide*(depth/8+columns/8+2) + rows*(attentionSide/4+1))
	if a.q.element != f16 || s.M == 0 || depth > t.mostUnitsSize || width > widest(&t.limits) || bytes > int(t.limits.MaxComputeSharedMemorySize) {
		return attentionTile{}, false
	}
	v := variant{file: "attention_units", entry: "attend"}.when("UNITS", true).with("WIDTH", width).with("LANES", t.unitsLanes).
		with("M", int(s.M)).with("N", int(s.N)).with("K", int(s.K)).with("DEPTH", depth).with("COLUMNS", columns).
		when("RAGGED", ragged).when("AHEAD", depth+columns <= mostAheadColumns && !ragged)
	// These take so many registers that a quarter as many run at once.
	return attentionTile{v, rows, columns, t.busyGroups / 4}, true
}

func (p *plan) attend(a *attention) {
	e := a.q.element
	many, few := p.attentionTiles(a)
	masked := func(c attentionTile) variant {
		return c.variant.of(e).when("CAUSAL_FROM_START", a.Causal == CausalFromStart).when("CAUSAL_FROM_END", a.Causal == CausalFromEnd).
			when("LENGTHS", a.lengths.args != nil).when("KEEP", a.keep.args != nil).when("BIAS", a.bias.args != nil)
	}
	split := masked(few).when("SPLIT", true)
	merge := p.banded(variant{file: "attention_merge", entry: "merge_attention"}).with("BAND", mergeBand).of(e).when("RAGGED", a.isRagged(4))
	p.anySize(func() []variant { return []variant{masked(many), masked(few), split, merge} })
	if a.out.span() == 0 {
		return
	}

	tile, splits := many, p.attentionSplits(a, few)
	if splits > 1 || a.Queries*a.headsPerKey() <= many.rows/2 || many.groups(a) < p.busyGroups/16 {
		tile = few
	}
	job := a.push(splits)
	inputs := slices.Concat([]vkcompute.Arg{job, a.q.bind("q"), a.k.bind("k"), a.v.bind("v")}, a.lengths.args, a.keep.args, a.bias.args)
	if splits == 1 {
		p.dispatch(masked(tile), tile.groups(a), append(inputs, a.out.bind("out"))...)
		return
	}
	rows, quads := a.Batches*a.Heads*a.Queries, ceilDiv(a.ValueSize, 4)
	words := saturated(rows*(quads+1), splits*4*e.computedWords())
	if p.fits(words, "attend with fewer queries at a time") {
		partials := bind("partials", uncleared[uint32](words))
		p.dispatch(split, tile.groups(a)*splits, append(inputs, partials)...)
		p.dispatch(merge, ceilDiv(rows*quads, p.width/mergeBand), job, partials, a.out.bind("out"))
	}
}

// attentionSplits says among how many workgroups the keys are shared out, where the rows alone would leave the device idle.
func (t *tuning) attentionSplits(a *attention, tile attentionTile) int {
	columns := roundUp(a.HeadSize, attentionSide) + tile.columns
	wanted := min(tile.busyGroups/tile.groups(a), a.Keys/t.leastSplitKeys)
	if wanted < 4 { // not worth a second dispatch
		wanted = 1
	}
	return max(wanted, ceilDiv(a.Keys*columns, t.mostSplitColumns), 1)
}

// push fills the Job of attention_job.wesl.
func (a *attention) push(splits int) vkcompute.Arg {
	scale := 1 / math.Sqrt(float64(max(a.HeadSize, 1)))
	if a.Scale != nil {
		scale = *a.Scale
	}
	low, high := floatWords(a.q.element, scale)
	members := []int{a.Batches, a.KeyHeads, a.headsPerKey(), a.Queries, a.Keys, a.HeadSize, a.ValueSize, splits, low, high, a.bias.axes, a.keep.axes}
	return push("job", slices.Concat(members, a.out.place(), a.q.place(), a.k.place(), a.v.place())...)
}
