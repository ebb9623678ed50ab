package shaders

import (
	"math"

	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
)

// lookBackTuning is for lookback.wesl.
type lookBackTuning struct {
	// lag is how many tiles later a tile is finished than its total is posted.
	lag int
	// patience is how often an invocation looks again for a total before its tile gives up.
	patience int
	// lastTileFirst has workgroups take their tiles in the worst order. Tests set it, to make tiles give up.
	lastTileFirst bool
}

func lookBackTuningFor(adapter *vk.Adapter) lookBackTuning {
	// The lag is 2 MiB of data, as tiles have 16 KiB. A look takes a GPU about half a microsecond.
	t := lookBackTuning{lag: 128, patience: 1000}
	if adapter.Type == vk.PhysicalDeviceTypeCPU {
		// Its threads begin far apart, so most tiles would give up.
		t.lag = math.MaxInt
	}
	return t
}

// board is where the tiles of lookback.wesl post their totals.
type board struct {
	*words
	blockTiles, blocksAt, doneAt int
}

// newBoard makes a board for totals of the given type. A block has a tile for each invocation of a workgroup.
func newBoard(e element, tiles, blockTiles int) board {
	const tilesAt = 64
	postWords := e.words() + 1
	blocksAt := roundUp(tilesAt+tiles*postWords, alignWords)
	doneAt := roundUp(blocksAt+tiles/blockTiles*postWords, alignWords)
	return board{resident.Temp[uint32](doneAt + tiles), blockTiles, blocksAt, doneAt}
}

// round is the Round of lookback.wesl, with the workgroups that it takes.
type round struct {
	first, stride, count, span, lag, patience int
	groups                                    int
}

// rounds dispatches those that finish the tiles of a piece. The pieces before it must have had theirs. In place, no
// workgroup may write a tile that another reads, so the first round only posts totals.
func (p *plan) rounds(b board, c piece, inPlace bool, dispatch func(round)) {
	last := c.firstTile + c.tiles - 1
	opening := round{first: c.firstTile, stride: 1, count: c.tiles, groups: c.tiles}
	if p.lastTileFirst {
		opening.first, opening.stride = last, -1
	}
	span := 1
	switch {
	case c.tiles <= 1:
		dispatch(opening)
		return
	case inPlace || c.tiles <= p.lag:
		opening.lag = c.tiles
	default:
		opening.lag, opening.groups, opening.patience = p.lag, c.tiles+p.lag, p.patience
		// As a rule no tile is left, which few workgroups find out soonest. If all are, these still fill a GPU.
		const groups, widestSpan = 512, 32
		span = min(ceilDiv(c.tiles, groups), widestSpan)
	}
	dispatch(opening)
	if first := roundUp(max(c.firstTile, 1), b.blockTiles); first+b.blockTiles <= last {
		blocks := (last - first) / b.blockTiles
		dispatch(round{first: first, stride: b.blockTiles, count: blocks, span: 1, groups: blocks})
	}
	dispatch(round{first: c.firstTile, stride: 1, count: c.tiles, span: span, groups: ceilDiv(c.tiles, span)})
}
