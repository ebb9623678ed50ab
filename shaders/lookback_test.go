package shaders

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// inWorstOrder has tiles wait for those that have not begun, as on a device that promises no progress.
// It gives a number of tiles that fills more than one block, and on a GPU is more than can run at once.
func (r rig) inWorstOrder() (tiles int) {
	r.lastTileFirst = true
	if r.isSoftware() {
		r.width, r.patience = 20, 3
		return 50
	}
	r.width = 32
	return 10_000
}

func TestTilesThatGiveUpAreFinishedLater(t *testing.T) {
	r := newRig(t)
	tiles := r.inWorstOrder()
	data := summable[uint32](seeded(1), tiles*r.tileOf(scanRows))
	want, buffer := sumsInGo(data)[1:], bufferOf(t, r, data)

	r.runAdded(t, func(b *vkcompute.Batch) error {
		return add(b, "FirstRound", func(p *plan) {
			planScan(p, inclusive, buffer, buffer)
			p.steps = p.steps[:1]
		})
	})
	require.Equal(t, data[len(data)-1], contents(t, buffer)[len(data)-1], "the last tile gives up, and leaves its data")

	require.NoError(t, buffer.Upload(t.Context(), data))
	r.runAdded(t, func(b *vkcompute.Batch) error { return AddInclusiveScan(b, buffer, buffer) })
	requireSameBits(t, want, contents(t, buffer))

	keep := flags(seeded(2), len(data), 0.5)
	kept, err := Compact(t.Context(), r.device, data, keep)
	require.NoError(t, err)
	requireSameBits(t, compactInGo(nil, data, keep), kept)
}

func TestFloatScansDoNotDependOnTiming(t *testing.T) {
	r := newRig(t)
	data := generate(r.inWorstOrder()*r.tileOf(scanRows), seeded(1).Float32)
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

	r.lastTileFirst = false
	for _, patience := range []int{0, 2, defaultLookBack.patience} {
		r.patience = patience
		require.NoError(t, dst.Upload(t.Context(), nil))
		requireSameBits(t, first, scanned(dst, src))
	}
}
