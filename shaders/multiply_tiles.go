package shaders

import (
	"strings"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/vk"
)

// The tiles for NVIDIA were the fastest of many on an H100. Those for others are the largest that Mesa's compilers keep
// in registers.

// productTile is a form of product_tiled.wesl or product_units.wesl.
type productTile struct {
	// A workgroup makes rows by cols elements of c, from depth inner indices at a time.
	rows, cols, depth int
	// piece is how many elements of a factor it loads at once.
	piece int
	tileSpeed
	onUnits bool
	variant variant
}

// tileSpeed compares the tiles of one device.
type tileSpeed struct {
	// speed is a percentage of the best. It takes perCore workgroups on each core to reach it.
	speed, perCore int
}

func (t *productTile) variantFor(job *productJob, out element) variant {
	return t.variant.into(out).when("A_ALONG", job.a.along).when("B_ALONG", job.b.along)
}

// countIn counts the tiles of one product.
func (t *productTile) countIn(job *productJob) int {
	return ceilDiv(job.a.lines, t.rows) * ceilDiv(job.b.lines, t.cols)
}

// compiledAs completes a tile with what both kernels are told.
func (t productTile) compiledAs(v variant) productTile {
	t.variant = v.with("TILE_ROWS", t.rows).with("TILE_COLS", t.cols).with("DEPTH", t.depth).with("PIECE", t.piece).when("BY_QUADS", true)
	return t
}

func fitsWorkgroup(limits *vk.Limits, invocations, bytes int) bool {
	return invocations <= int(min(limits.MaxComputeWorkGroupInvocations, limits.MaxComputeWorkGroupSize[0])) &&
		bytes <= int(limits.MaxComputeSharedMemorySize)
}

// plainTile describes a tile of product_tiled.wesl, whose invocations stand down by across.
// With two stages, workgroup memory takes the next factors while the last are still being multiplied.
type plainTile struct {
	rows, cols, depth, down, across, stages int
	tileSpeed
}

// plainTilesFor gives at least one tile on any device.
func plainTilesFor(adapter *vk.Adapter, in element) []productTile {
	sums, isNVIDIA := sumsOf(in), adapter.VendorID == engine.VendorNVIDIA
	small := plainTile{32, 64, 32, 8, 16, 1, tileSpeed{65, 1}}
	candidates := []plainTile{{128, 64, 16, 16, 16, 1, tileSpeed{100, 1}}, small}
	switch {
	case sums.bytes > wordBytes:
		candidates = []plainTile{{64, 64, 16, 16, 16, 1, tileSpeed{100, 1}}}
	case isNVIDIA:
		candidates = []plainTile{{128, 128, 8, 8, 16, 2, tileSpeed{100, 2}}, {64, 64, 16, 8, 16, 1, tileSpeed{85, 1}}, small}
	}
	var tiles []productTile
	for _, t := range candidates {
		const gaps = 64
		if fitsWorkgroup(&adapter.Limits, t.down*t.across, t.stages*((t.rows+t.cols)*t.depth+gaps)*sums.bytes) {
			tiles = append(tiles, t.of(in, isNVIDIA))
		}
	}
	if tiles == nil {
		small.depth /= 2
		tiles = append(tiles, small.of(in, isNVIDIA))
	}
	return tiles
}

func (t plainTile) of(in element, unrolled bool) productTile {
	return productTile{rows: t.rows, cols: t.cols, depth: t.depth, piece: 4, tileSpeed: t.tileSpeed}.compiledAs(
		variant{file: "product_tiled", entry: "tiled"}.of(in).
			with("DOWN", t.down).with("ACROSS", t.across).with("STAGES", t.stages).when("UNROLLED", unrolled))
}

// unitTile describes a tile of product_units.wesl, in fragments of the device's shape. Its subgroups stand down by across.
type unitTile struct {
	down, across int
	// Each subgroup has ownDown by ownAcross fragments of c, and a step takes deep fragments of the inner dimension.
	ownDown, ownAcross, deep int
	// waits places the barriers of sum_ahead. With the zero value, the tile is summed in turns.
	waits [2]int
	tileSpeed
}

// unitTilesFor gives nil unless the device has matrix units that take a type with its full sums. Those for float32 are
// left alone, as Vulkan does not say how many of its bits they use.
func unitTilesFor(adapter *vk.Adapter, shapes []vk.MatrixShape, in element) []productTile {
	shape := largestShape(shapes, in)
	if in.bytes >= wordBytes || shape.M == 0 || !adapter.Features.Subgroups || adapter.Limits.MinSubgroupSize == 0 {
		return nil
	}
	var tiles []productTile
	for _, t := range unitCandidates(adapter, shape, in) {
		if tile, fits := t.of(in, shape, &adapter.Limits); fits {
			tiles = append(tiles, tile)
		}
	}
	return tiles
}

// largestShape gives the zero shape if none takes a type with its full sums.
func largestShape(shapes []vk.MatrixShape, in element) (largest vk.MatrixShape) {
	component := func(e element) vk.MatrixComponent { return vk.MatrixComponent(strings.ToLower(e.flag)) }
	for _, s := range shapes {
		if s.Input == component(in) && s.Result == component(sumsOf(in)) && s.M*s.N*s.K > largest.M*largest.N*largest.K {
			largest = s
		}
	}
	return largest
}

func unitCandidates(adapter *vk.Adapter, shape vk.MatrixShape, in element) []unitTile {
	var inTurns [2]int
	switch vendor := adapter.VendorID; {
	case vendor == engine.VendorNVIDIA:
		largest := unitTile{2, 4, 4, 4, 2, [2]int{8, 10}, tileSpeed{100, 1}}
		if in.bytes == 1 {
			largest.waits = [2]int{16, 8}
		}
		return []unitTile{largest, {2, 2, 4, 4, 2, [2]int{16, 8}, tileSpeed{90, 2}}, {2, 2, 2, 2, 4, [2]int{4, 2}, tileSpeed{55, 1}}}
	case vendor != engine.VendorIntel:
		return []unitTile{{4, 2, 2, 4, 2, inTurns, tileSpeed{100, 1}}, {2, 2, 2, 2, 2, inTurns, tileSpeed{65, 1}}}
	case shape.N == 8 && adapter.Type != vk.PhysicalDeviceTypeDiscreteGPU:
		// Mesa also lists this shape for integrated GPUs that have no matrix units, and takes minutes to imitate them.
		return nil
	case shape.N == 16 && in.bytes == 2:
		return []unitTile{{4, 4, 2, 2, 2, inTurns, tileSpeed{100, 1}}}
	default:
		return []unitTile{{8, 2, 1, 2, 2, inTurns, tileSpeed{100, 1}}}
	}
}

// of also reports whether the device can run the tile, and whether it meets the kernel's const_asserts.
func (t unitTile) of(in element, shape vk.MatrixShape, limits *vk.Limits) (productTile, bool) {
	// The smallest subgroup has the most registers for each invocation.
	m, n, k, subgroup := int(shape.M), int(shape.N), int(shape.K), int(limits.MinSubgroupSize)
	subgroups, pieceBytes := t.down*t.across, min(16, min(m, n, k)*in.bytes)
	tile := productTile{
		rows: t.down * t.ownDown * m, cols: t.across * t.ownAcross * n, depth: t.deep * k,
		piece: pieceBytes / in.bytes, tileSpeed: t.tileSpeed, onUnits: true,
	}
	width, fits, factorBytes := subgroups*subgroup, pieceBytes >= 8 && subgroups <= int(limits.MaxComputeWorkgroupSubgroups), 0
	for _, lines := range []int{tile.rows, tile.cols} {
		fits = fits && lines*tile.depth%(width*tile.piece) == 0 && width*tile.piece%lines == 0 && width*tile.piece%tile.depth == 0
		factorBytes += lines*tile.depth*in.bytes + max(lines, tile.depth)*16
	}
	sumQuads := t.ownAcross * n / 4
	fits = fits && subgroup%sumQuads == 0 && m*sumQuads%(4*subgroup) == 0 &&
		fitsWorkgroup(limits, width, max(factorBytes, subgroups*m*(sumQuads+2)*16))
	return tile.compiledAs(variant{file: "product_units", entry: "units"}.of(in).when("MATRIX_UNITS", true).when("SHORT_PIECES", pieceBytes < 16).
		with("M", m).with("N", n).with("K", k).with("SUBGROUP", subgroup).with("DOWN", t.down).with("ACROSS", t.across).
		with("FIRST_WAIT", t.waits[0]).with("SECOND_WAIT", t.waits[1]).when("IN_TURNS", t.waits == [2]int{})), fits
}
