package lower

// Floats are told apart by their bits. A driver may assume that no float is NaN or infinite, and so fold x != x or
// OpIsNan, but it may assume nothing of an integer.

import (
	"github.com/vkcompute/vkcompute/internal/trapdetail"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// magnitude gives a u32 that grows with the magnitude of a float scalar, and its value for an infinity. A NaN's is larger.
func (l *lowerer) magnitude(x ir.Value) (magnitude, infinite ir.Value) {
	switch t := l.TypeOf(x); t {
	case ir.F16:
		return l.BinaryConst(ir.And, l.Bitcast(ir.U32, l.Splat(x, t.Vector(2))), 0x7fff), l.Uint(0x7c00)
	case ir.F64:
		words := l.Bitcast(ir.U32.Vector(2), x)
		high := l.BinaryConst(ir.And, l.Extract(words, 1), 0x7fffffff)
		return l.Binary(ir.Or, high, l.BinaryConst(ir.Min, l.Extract(words, 0), 1)), l.Uint(0x7ff00000)
	default:
		return l.BinaryConst(ir.And, l.Bitcast(ir.U32, x), 0x7fffffff), l.Uint(0x7f800000)
	}
}

// hasRank tests a float scalar.
func (l *lowerer) hasRank(x ir.Value, rank trapdetail.Rank) ir.Value {
	magnitude, infinite := l.magnitude(x)
	switch rank {
	case trapdetail.Finite:
		return l.Compare(ir.Less, magnitude, infinite)
	case trapdetail.Infinite:
		return l.Compare(ir.Equal, magnitude, infinite)
	default:
		return l.Compare(ir.Less, infinite, magnitude)
	}
}

// rank gives the trapdetail.Rank of a scalar, as a u32.
func (l *lowerer) rank(x ir.Value) ir.Value {
	if !l.TypeOf(x).Float() {
		return l.Uint(uint32(trapdetail.Finite))
	}
	magnitude, infinite := l.magnitude(x)
	largestFinite := l.BinaryConst(ir.Sub, infinite, 1)
	return l.BinaryConst(ir.Min, l.Binary(ir.Sub, l.Binary(ir.Max, magnitude, largestFinite), largestFinite), uint64(trapdetail.NaN))
}

// scalars lists the components of a scalar, vector or matrix.
func (l *lowerer) scalars(x ir.Value) (list []ir.Value) {
	t := l.TypeOf(x)
	if l.Types[t].Kind == ir.ScalarKind {
		return []ir.Value{x}
	}
	for i := range l.Parts(t) {
		list = append(list, l.scalars(l.Extract(x, i))...)
	}
	return list
}

// largest picks the float of the largest magnitude, which is a NaN if there is one.
func (l *lowerer) largest(floats []ir.Value) ir.Value {
	best := floats[0]
	for _, x := range floats[1:] {
		old, _ := l.magnitude(best)
		own, _ := l.magnitude(x)
		best = l.Select(l.Compare(ir.Less, old, own), x, best)
	}
	return best
}

// packedRanks gives two f32 that rank as the halves of a word do. Unpacking would not do: a driver may cancel it against
// the packing, and the overflow with it.
func (l *lowerer) packedRanks(word ir.Value) ir.Value {
	return l.byPart(ir.F32.Vector(2), func(i uint32) ir.Value {
		half := l.BinaryConst(ir.And, l.BinaryConst(ir.Shr, word, 16*uint64(i)), 0x7fff)
		return l.Bitcast(ir.F32, l.BinaryConst(ir.Add, half, 0x7f800000-0x7c00))
	})
}
