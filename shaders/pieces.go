package shaders

import "iter"

// piece is a range of elements that one dispatch covers, with a workgroup for each tile.
type piece struct {
	from, length     int
	firstTile, tiles int
	ragged           bool
}

func (c piece) of(b *words) *words { return b.Slice(c.from, c.from+c.length) }

// pieces cuts n elements at tile boundaries, so that each piece fits a binding and only the last tile can be ragged.
func (p *plan) pieces(n, tile int) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for from := 0; from < n; {
			length := min(n-from, p.bindingWords/tile*tile)
			if length%4 != 0 && length > tile {
				length -= length % tile
			}
			if !yield(piece{from, length, from / tile, ceilDiv(length, tile), length%4 != 0}) {
				return
			}
			from += length
		}
	}
}
