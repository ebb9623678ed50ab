package shaders

import "iter"

// piece is a range of elements that one dispatch covers, with a workgroup for each tile.
type piece struct {
	from, length     int
	firstTile, tiles int
	ragged           bool
}

func (c piece) of(b *words) *words { return c.ofType(u32, b) }

// ofType is of for words that hold elements of a Scalar type.
func (c piece) ofType(e element, b *words) *words {
	return b.Slice(c.from*e.words(), (c.from+c.length)*e.words())
}

// pieces cuts n elements at tile boundaries, so that each piece fits a binding and only the last tile can be ragged.
func (p *plan) pieces(n, tile int) iter.Seq[piece] { return p.piecesOf(u32, n, tile) }

// piecesOf is pieces for any Scalar type.
func (p *plan) piecesOf(e element, n, tile int) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for c := range p.cut(e, n, tile) {
			if whole := c.length / tile; c.ragged && whole > 0 {
				if !yield(piece{c.from, whole * tile, c.firstTile, whole, false}) {
					return
				}
				c = piece{c.from + whole*tile, c.length % tile, c.firstTile + whole, 1, true}
			}
			if !yield(c) {
				return
			}
		}
	}
}

// cut is piecesOf for a kernel that reads no quads, and so needs no piece of its own for a ragged tile.
func (p *plan) cut(e element, n, tile int) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for from := 0; from < n; {
			length := n - from
			if length > p.bindingWords/e.words() {
				length = p.bindingWords / e.words() / tile * tile
			}
			if !yield(piece{from, length, from / tile, ceilDiv(length, tile), length%4 != 0}) {
				return
			}
			from += length
		}
	}
}
