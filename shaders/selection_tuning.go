package shaders

import "github.com/vkcompute/vkcompute/vk"

// selectionTuning is the part of tuning for selections, and for the search for neighbours.
type selectionTuning struct {
	// heatSize is the most entrants that an invocation of heats.wesl reads, and heatUnroll how many it reads together.
	heatSize, heatUnroll int
	// manyEntrants is how many keep a device busy. With fewer, what counts is the number and depth of the dispatches.
	manyEntrants int
	// A workgroup of shortlist.wesl has shortlistWidth invocations, each with up to shortlistItems slots of its tile.
	// Both are powers of two.
	shortlistWidth, shortlistItems int
	// playoffStretch is how many candidates an invocation of playoff.wesl writes.
	playoffStretch int
	// scoresAtOnce is how many scores a search holds before it selects from them.
	scoresAtOnce int
	// crewTurns is about how many strips an invocation of scores.wesl reads of each vector, for one query.
	crewTurns int
	// multiplyFrom is the number of queries from which a matrix product scores them faster than scores.wesl.
	multiplyFrom int
}

func selectionTuningFor(adapter *vk.Adapter) selectionTuning {
	limits := &adapter.Limits
	return selectionTuning{
		heatSize: 64, heatUnroll: 8, manyEntrants: 1 << 21,
		shortlistWidth: widest(limits), shortlistItems: 8, playoffStretch: 4,
		scoresAtOnce: 1 << 26, crewTurns: 3, multiplyFrom: 9,
	}
}

// shortlistTile counts the slots of a workgroup of shortlist.wesl.
func (t *tuning) shortlistTile(e element) int {
	tile := t.shortlistItems * t.shortlistWidth
	for tile*candidateBytes(e) > int(t.limits.MaxComputeSharedMemorySize) {
		tile /= 2
	}
	return tile
}

// fieldSize is the most elements in a field: as many as leave room in a binding for a candidate each.
func (t *tuning) fieldSize(e element) int { return t.bindingWords * wordBytes / candidateBytes(e) }
