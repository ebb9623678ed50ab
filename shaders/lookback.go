package shaders

import (
	"slices"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// lookBackTuning is for lookback.wesl.
type lookBackTuning struct {
	// patience is how often an invocation looks again for a total before its tile gives up.
	patience int
	// lastTileFirst has workgroups take their tiles in the worst order. Tests set it, to make tiles give up.
	lastTileFirst bool
}

// A look takes a GPU about half a microsecond, and a total that will come is there after a few dozen.
var defaultLookBack = lookBackTuning{patience: 1000}

// board is where the tiles of lookback.wesl post their totals.
type board struct {
	*words
	blocksAt, owedAt int
}

// These places on a board are those of lookback.wesl.
const (
	boardSpare   = 1
	boardTilesAt = 64
)

// newBoard makes a board for totals of the given type.
func (p *plan) newBoard(e element, tiles int) board {
	postWords := e.words() + 1
	blocksAt := roundUp(boardTilesAt+tiles*postWords, alignWords)
	owedAt := roundUp(blocksAt+tiles/p.width*postWords, alignWords)
	return board{resident.Temp[uint32](owedAt + tiles), blocksAt, owedAt}
}

// lookBackRounds dispatches the rounds that finish the tiles of a piece. The pieces before it must have had theirs.
// The kernel's push constant is a Round, the piece's length and first tile, and one word more.
func (p *plan) lookBackRounds(v variant, b board, c piece, word int, args ...vkcompute.Arg) {
	round := func(first, stride, count, span, patience int) {
		p.dispatch(v, ceilDiv(count, max(span, 1)), slices.Concat(args, []vkcompute.Arg{
			push("piece", first, stride, count, span, patience, b.blocksAt, b.owedAt, c.length, c.firstTile, word), bind("board", b.words),
		})...)
	}
	last := c.firstTile + c.tiles - 1
	if p.lastTileFirst {
		round(last, -1, c.tiles, 0, p.patience)
	} else {
		round(c.firstTile, 1, c.tiles, 0, p.patience)
	}
	if closing := roundUp(c.firstTile+1, p.width) - 1; closing < last {
		round(closing, p.width, ceilDiv(last-closing, p.width), 1, 0)
	}
	if c.tiles > 1 {
		// As a rule no tile is owed, which few workgroups find out soonest. If all are, these still fill a GPU.
		const groups, widestSpan = 1024, 16
		round(c.firstTile, 1, c.tiles, min(ceilDiv(c.tiles, groups), widestSpan), 0)
	}
}
