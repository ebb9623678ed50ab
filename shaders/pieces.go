package shaders

import "iter"

// piece is a range of elements, or of rows, that is worked on at once. A dispatch has a workgroup for each of its tiles.
type piece struct {
	from, length     int
	firstTile, tiles int
}

// of gives the piece of words that hold elements of a Scalar type.
func (c piece) of(e element, b *words) *words {
	if c.length*e.words() == b.Len() {
		return b
	}
	return b.Slice(c.from*e.words(), (c.from+c.length)*e.words())
}

// isRagged reports whether the piece ends inside a quad, and so needs the RAGGED form of quads.wesl.
func (c piece) isRagged() bool { return c.length%4 != 0 }

// piecesUpTo cuts n elements at tile boundaries, into pieces no longer than most. A tile of 1 lets it cut anywhere.
func piecesUpTo(most, n, tile int) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for from := 0; from < n; {
			length := n - from
			if length > most {
				length = most / tile * tile
			}
			if !yield(piece{from, length, from / tile, ceilDiv(length, tile)}) {
				return
			}
			from += length
		}
	}
}

// pieces cuts n elements of a Scalar type, so that each piece fits a binding.
func (p *plan) pieces(e element, n, tile int) iter.Seq[piece] {
	return piecesUpTo(p.bindingWords/e.words(), n, tile)
}

// quadPieces is pieces for a kernel that reads quads. The RAGGED form is slower, so it gets only the last tile.
func (p *plan) quadPieces(e element, n, tile int) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for c := range p.pieces(e, n, tile) {
			if whole := c.length / tile; c.isRagged() && whole > 0 {
				if !yield(piece{c.from, whole * tile, c.firstTile, whole}) {
					return
				}
				c = piece{c.from + whole*tile, c.length % tile, c.firstTile + whole, 1}
			}
			if !yield(c) {
				return
			}
		}
	}
}
