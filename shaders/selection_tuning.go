package shaders

// selectionTuning is the part of tuning for selections, and for the search for neighbours.
type selectionTuning struct {
	// heatSize is the most entrants that an invocation of selection_heats.wesl reads, and heatUnroll how many it reads together.
	heatSize, heatUnroll int
	// manyEntrants is how many keep a device busy. With fewer, what counts is the number and depth of the dispatches.
	manyEntrants int
	// shortlistItems is how many slots of its tile an invocation of selection_shortlist.wesl has: a power of two, up to 8.
	shortlistItems int
	// scoresAtOnce is how many scores a search holds before it selects from them.
	scoresAtOnce int
	// multiplyFrom is the number of queries from which a matrix product scores them faster than nearest_scores.wesl.
	multiplyFrom int
}

var defaultSelectionTuning = selectionTuning{
	heatSize: 64, heatUnroll: 8, manyEntrants: 1 << 21, shortlistItems: 8, scoresAtOnce: 1 << 26, multiplyFrom: 9,
}

// shortlistTile counts the slots of a workgroup of selection_shortlist.wesl.
func (t *tuning) shortlistTile() int { return t.shortlistItems * t.width }

// sectionSize is the most elements in a section: as many as leave room in a binding for a candidate each.
func (t *tuning) sectionSize(e element) int { return t.bindingWords * wordBytes / candidateBytes(e) }
