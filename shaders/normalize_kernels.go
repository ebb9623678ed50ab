package shaders

const (
	// shortRowQuads is how many quads of a short row an invocation holds.
	shortRowQuads = 2
	// mostRowParts bounds the summaries of a long row, since the workgroup of each of its tiles reads them all.
	mostRowParts = 512
)

// rowTile is a workgroup of rows.wesl, whose invocations hold so many quads.
type rowTile struct{ width, held int }

func (c rowTile) of(v variant) variant { return v.with("WIDTH", c.width).with("HELD", c.held) }

// bandBits gives the least band that holds a row.
func (c rowTile) bandBits(cols int) int { return bitsFor(ceilDiv(cols, 4*c.held)) }

// rowKernels are the forms of rows.wesl for one call.
type rowKernels struct {
	// onceSmall and onceLarge read a row once. measure and finish are for one that is too long for that.
	onceSmall, onceLarge, measure, finish variant
	// small is the tile of onceSmall, and large that of the others.
	small, large rowTile
	// finishesInPlace is also set if the device has no binding left for dst. src is then copied to dst first.
	finishesInPlace bool
}

func (k rowKernels) all() []variant { return []variant{k.onceSmall, k.onceLarge, k.measure, k.finish} }

func (t *tuning) rowKernelsFor(formula rowFormula, e element, packed, inPlace, gain, bias bool) rowKernels {
	k := rowKernels{
		small:           rowTile{t.width, shortRowQuads / e.computedWords()},
		large:           rowTile{t.width, t.heldQuads / e.computedWords()},
		finishesInPlace: inPlace || gain && bias && t.storageBindings() < 5,
	}
	// Single elements have an address each, so it pays to spread them over more invocations.
	if !packed && k.large.held > 4 && 2*t.width <= t.widestBands {
		k.large = rowTile{2 * t.width, k.large.held / 2}
	}
	reading := t.banded(variant{file: "rows", entry: "normalize_rows"}).of(e).when("PACKED", packed).
		when("SOFTMAX", formula == softmax).when("CENTERED", formula == layerNorm)
	writing := reading.when("GAIN", gain).when("BIAS", bias)
	k.onceSmall = k.small.of(writing).when("IN_PLACE", inPlace).when("STAGED", !packed)
	k.onceLarge = k.large.of(writing).when("IN_PLACE", inPlace)
	k.measure = k.large.of(reading).when("MEASURE", true)
	k.finish = k.large.of(writing).when("IN_PLACE", k.finishesInPlace).when("FINISH", true)
	return k
}

// wholeRowKernel chooses for rows that fit a workgroup.
func (t *tuning) wholeRowKernel(k *rowKernels, rows, cols int) (v variant, bandBits, groups int) {
	v, tile, smallBits := k.onceLarge, k.large, k.small.bandBits(cols)
	// A band of under 8 reads too little at a time, and a small job ends sooner if each invocation has little to do.
	if 1<<smallBits <= k.small.width && (k.large.bandBits(cols) < 3 || rows<<smallBits <= t.busyInvocations/4) {
		v, tile = k.onceSmall, k.small
	}
	bandBits = tile.bandBits(cols)
	return v, bandBits, ceilDiv(rows, tile.width>>bandBits)
}
