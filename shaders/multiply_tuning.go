package shaders

import (
	"math"
	"math/bits"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/vk"
)

// productTuning holds the choices of matrix products that depend on the device.
type productTuning struct {
	// productTiles has the tiles for each type of factor, largest first.
	productTiles map[element][]productTile
	// cores is about how many workgroups a large GPU runs side by side without sharing arithmetic. Vulkan does not say.
	cores int
	// leastSplit and mostSplit bound the inner indices that one invocation goes through, if there are that many.
	leastSplit, mostSplit int
	// smallProduct is the most multiplications for which padded copies cost more than they save.
	smallProduct int
}

func productTuningFor(adapter *vk.Adapter) productTuning {
	t := productTuning{productTiles: map[element][]productTile{}, cores: 128, leastSplit: 64, mostSplit: 1 << 16, smallProduct: 1 << 23}
	if engine.IsLavapipe(adapter) {
		t.mostSplit = 4096 // before Mesa 26, it allows 65,535 loop passes
	}
	shapes := adapter.MatrixShapes()
	for _, in := range []element{u8, i8, f16, bf16, u32, f32, u64, f64} {
		if t.productTiles[in] = unitTilesFor(adapter, shapes, in); t.productTiles[in] == nil {
			t.productTiles[in] = plainTilesFor(adapter, in)
		}
	}
	return t
}

// tileFor gives the tile that should be fastest, or nil for the thin kernel.
func (t *productTuning) tileFor(job *productJob) *productTile {
	rows, inner, cols := job.a.lines, job.a.length, job.b.lines
	tiles := t.productTiles[job.a.element]
	isAligned := job.a.isAligned(tiles[0].piece) && job.b.isAligned(tiles[0].piece) && job.c.isAligned(4)
	if min(rows, cols, inner) <= thinRows || max(rows, cols) <= 4*thinRows ||
		!isAligned && saturated(job.count()*rows*cols, inner) <= t.smallProduct {
		return nil
	}
	var best *productTile
	least := math.MaxInt
	for i := range tiles {
		// Padding takes time, and so does a last wave of tiles that leaves cores idle.
		tile := &tiles[i]
		turns := roundUp(ceilDiv(job.count()*tile.countIn(job), t.cores), tile.perCore)
		if time := turns * tile.rows * tile.cols * 100 / tile.speed; time < least {
			best, least = tile, time
		}
	}
	return best
}

func (t *productTuning) tiledKernel(job *productJob, tile *productTile) productKernel {
	kernel, least := productKernel{tile: tile, byQuads: true}, t.leastSplit
	if tile.onUnits {
		least *= 4
	}
	// A larger tile than the last was chosen because there are enough of them.
	wanted := 1
	if tiles := t.productTiles[job.a.element]; tile == &tiles[len(tiles)-1] {
		wanted = 2 * t.cores / (job.count() * tile.countIn(job))
	}
	kernel.split(job.a.length, wanted, least, t.mostSplit, tile.depth)
	return kernel
}

func (t *tuning) thinKernel(job *productJob) productKernel {
	const (
		perCore = 1024 // invocations that keep a core's memory busy
		run     = 8    // invocations that should read neighbouring memory
	)
	inner := job.a.length
	wanted := ceilDiv(t.cores*perCore, job.count()*thinParts(job))
	helpers := min(wanted, t.width/min(run, ceilDiv(job.b.lines, 4)))
	if job.b.axes()[lengthAxis].step == 1 {
		helpers = min(max(wanted, run), t.width)
	}
	// Their number is a power of two, and each takes four inner indices at a time.
	helpers = 1 << (bits.Len(uint(max(min(helpers, inner/4), 1))) - 1)
	kernel := productKernel{helpers: helpers, byQuads: job.a.along && job.a.isAligned(4) && job.b.isAligned(4)}
	kernel.split(inner, wanted/helpers, t.leastSplit/2*helpers, t.mostSplit*helpers, 4*helpers)
	return kernel
}

// split cuts the inner dimension at multiples of a unit, into as many parts as are wanted if that leaves each between
// least and most indices.
func (k *productKernel) split(inner, wanted, least, most, unit int) {
	k.splits = max(min(wanted, inner/least), ceilDiv(inner, most), 1)
	k.depth = roundUp(max(ceilDiv(inner, k.splits), 1), unit)
	k.splits = max(ceilDiv(inner, k.depth), 1)
}
