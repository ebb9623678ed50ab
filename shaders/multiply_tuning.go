package shaders

import (
	"math/bits"
	"strings"

	"github.com/vkcompute/vkcompute/vk"
)

// productTuning holds the choices of matrix products that depend on the device.
type productTuning struct {
	// productTiles has the tiles for each type of factor, largest first.
	productTiles map[element][]productTile
	// busyTiles is how many workgroups of a tiled product keep the device busy.
	busyTiles int
	// leastSplit and mostSplit bound the inner indices that one invocation goes through, if there are that many.
	leastSplit, mostSplit int
	// smallProduct is the most multiplications for which padded copies cost more than they save.
	smallProduct int
}

// productTile is a form of product_tiled.wesl or product_units.wesl.
type productTile struct {
	// A workgroup makes rows by cols elements of c, from depth inner indices at a time.
	rows, cols, depth int
	// piece is how many elements of a factor it loads at once.
	piece   int
	variant variant
}

// plainTile describes a tile of product_tiled.wesl, whose invocations stand down by across.
type plainTile struct{ rows, cols, depth, down, across, stages int }

// bandRows is how many rows of c are made before the next: see part_of in product_job.wesl.
const bandRows = 1024

func (t plainTile) workgroupBytes(sums element) int {
	return t.stages * ((t.rows+t.cols)*t.depth + 64) * sums.bytes
}

func (t plainTile) of(in element) productTile {
	v := variant{file: "product_tiled", entry: "tiled"}.of(in).with("DOWN", t.down).with("ACROSS", t.across).with("STAGES", t.stages).with("UNROLL", 1)
	return newProductTile(v, t.rows, t.cols, t.depth, 4)
}

func newProductTile(v variant, rows, cols, depth, piece int) productTile {
	v = v.with("TILE_ROWS", rows).with("TILE_COLS", cols).with("DEPTH", depth).with("PIECE", piece).with("BAND", bandRows/rows)
	return productTile{rows, cols, depth, piece, v.when("BY_QUADS", true)}
}

func (t *productTile) variantFor(job *productJob, out element) variant {
	return t.variant.into(out).when("A_ALONG", job.a.along).when("B_ALONG", job.b.along)
}

// countIn counts the tiles of one product.
func (t *productTile) countIn(job *productJob) int {
	return ceilDiv(job.a.lines, t.rows) * ceilDiv(job.b.lines, t.cols)
}

func productTuningFor(adapter *vk.Adapter) productTuning {
	t := productTuning{productTiles: map[element][]productTile{}, busyTiles: 128, leastSplit: 256, mostSplit: 1 << 16, smallProduct: 1 << 22}
	if strings.Contains(adapter.Name, "llvmpipe") {
		t.mostSplit = 4096 // before Mesa 26, it allows 65,535 loop passes
	}
	for _, in := range []element{u8, i8, f16, bf16, u32, f32, u64, f64} {
		t.productTiles[in] = plainTilesFor(adapter, in)
	}
	return t
}

func plainTilesFor(adapter *vk.Adapter, in element) []productTile {
	sums := sumsOf(in)
	candidates := []plainTile{{32, 64, 16, 8, 16, 1}}
	if sums.bytes == wordBytes && widest(&adapter.Limits) >= 256 {
		candidates = []plainTile{{128, 128, 16, 16, 16, 1}, candidates[0]}
	}
	var tiles []productTile
	for _, tile := range candidates {
		if tile.workgroupBytes(sums) <= int(adapter.Limits.MaxComputeSharedMemorySize) {
			tiles = append(tiles, tile.of(in))
		}
	}
	return tiles
}

func (t *productTuning) tilesOf(in element) []productTile { return t.productTiles[in] }

// tileFor gives the largest tile that keeps the device busy and is not much padding, or nil for the thin kernel.
func (t *productTuning) tileFor(job *productJob) *productTile {
	rows, inner, cols := job.a.lines, job.a.length, job.b.lines
	tiles := t.tilesOf(job.a.element)
	smallest := &tiles[len(tiles)-1]
	isAligned := job.a.isAligned(smallest.piece) && job.b.isAligned(smallest.piece) && job.c.isAligned(4)
	if min(rows, cols, inner) <= thinRows || max(rows, cols) <= 4*thinRows ||
		!isAligned && saturated(job.count()*rows*cols, inner) <= t.smallProduct {
		return nil
	}
	for i := range tiles {
		tile := &tiles[i]
		count := tile.countIn(job)
		if count*job.count() >= t.busyTiles && 3*count*tile.rows*tile.cols <= 4*rows*cols {
			return tile
		}
	}
	return smallest
}

func (t *productTuning) tiledKernel(job *productJob, tile *productTile) productKernel {
	kernel := productKernel{tile: tile}
	kernel.split(job.a.length, 2*t.busyTiles/(job.count()*tile.countIn(job)), t.leastSplit, t.mostSplit, tile.depth)
	return kernel
}

func (t *tuning) thinKernel(job *productJob) productKernel {
	// An invocation takes four inner indices at a time, and many times as many invocations as a tile has keep a device busy.
	parts, inner := job.count()*thinParts(job), job.a.length
	wanted := ceilDiv(t.busyTiles*1024, parts)
	const run = 8 // invocations that read neighbouring memory
	helpers := min(wanted, t.width/min(run, ceilDiv(job.b.lines, 4)))
	if job.b.axes()[lengthAxis].step == 1 {
		helpers = min(max(wanted, run), t.width)
	}
	helpers = 1 << (bits.Len(uint(max(min(helpers, inner/4), 1))) - 1)
	kernel := productKernel{helpers: helpers}
	kernel.split(inner, wanted/helpers, t.leastSplit/8*helpers, t.mostSplit*helpers, 4*helpers)
	return kernel
}

// split cuts the inner dimension at multiples of a unit, into as many parts as are wanted if that leaves each between
// least and most indices.
func (k *productKernel) split(inner, wanted, least, most, unit int) {
	k.splits = max(min(wanted, inner/least), ceilDiv(inner, most), 1)
	k.depth = roundUp(max(ceilDiv(inner, k.splits), 1), unit)
	k.splits = max(ceilDiv(inner, k.depth), 1)
}
