package shaders

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// withManyTiles gives a number of tiles that fills three blocks, and on a GPU is more than can run at once.
func (r rig) withManyTiles() (tiles int) {
	if r.isSoftware() {
		r.width, r.lag, r.patience = 20, 2, 10
		return 70
	}
	r.width = 32
	return 10_000
}

// In the worst order tiles wait for those that have not begun, as on a device that promises no progress.
func TestTilesThatGiveUpAreFinishedLater(t *testing.T) {
	r := newRig(t)
	data := summable[uint32](seeded(1), r.withManyTiles()*r.tileOf(r.scanRows))
	r.lastTileFirst = true
	src, dst := bufferOf(t, r, data), bufferOf(t, r, make([]uint32, len(data)))

	r.runAdded(t, func(b *vkcompute.Batch) error {
		return add(b, "FirstRound", func(p *plan) {
			planScan(p, inclusive, dst, src)
			p.steps = p.steps[:1]
		})
	})
	require.Zero(t, contents(t, dst)[len(data)-1], "the last tile gives up")

	r.runAdded(t, func(b *vkcompute.Batch) error { return AddInclusiveScan(b, dst, src) })
	requireSameBits(t, sumsInGo(data)[1:], contents(t, dst))
}

func testFloatScansDoNotDependOnTiming(t *testing.T) {
	r := newRig(t)
	data := generate(r.withManyTiles()*r.tileOf(r.scanRows), seeded(1).Float32)
	src, dst := bufferOf(t, r, data), bufferOf(t, r, data)
	scanned := func(dst, src *resident.Buffer[float32]) []float32 {
		r.runAdded(t, func(b *vkcompute.Batch) error { return AddInclusiveScan(b, dst, src) })
		return contents(t, dst)
	}
	first := scanned(dst, src)
	var exact float64
	for _, x := range data {
		exact += float64(x)
	}
	require.InEpsilon(t, exact, first[len(first)-1], 1e-6)

	for _, tuned := range []lookBackTuning{{r.lag, 0, false}, {0, r.patience, false}, {r.lag, r.patience, true}, {lag: len(data)}} {
		r.lookBackTuning = tuned
		require.NoError(t, dst.Upload(t.Context(), nil))
		requireSameBits(t, first, scanned(dst, src))
	}
	requireSameBits(t, first, scanned(src, src))
}

// Pieces end inside blocks, and each takes up the board where the last left it.
func testScanInPiecesOfManyBlocks(t *testing.T) {
	r := newRig(t)
	r.needArithmetic(t, u64)
	r.width, r.lag = 32, 2
	tile := r.tileOf(r.scanRows)
	r.bindingWords = 70 * tile
	data := summable[uint64](seeded(1), 170*tile/2+3)
	src, dst := bufferOf(t, r, data), bufferOf(t, r, data)
	r.runAdded(t, func(b *vkcompute.Batch) error { return AddExclusiveScan(b, dst, src) })
	requireSameBits(t, sumsInGo(data)[:len(data)], contents(t, dst))
}
