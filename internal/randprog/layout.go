package randprog

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/align"
)

func roundUp(n, multiple int) int { return int(align.Up(uint64(n), uint64(multiple))) }

// alignment is WGSL's, in 32-bit words.
func (t *dataType) alignment() (words int) {
	switch {
	case t.isScalar():
		return int(t.bits() / 32)
	case t.kind == kindVector:
		return roundUp(t.length, 2) * t.element.alignment()
	case t.kind != kindStruct:
		return t.element.alignment()
	}
	for _, member := range t.members {
		words = max(words, member.alignment())
	}
	return words
}

// encode appends a value to the words of a buffer, with zeros for padding.
func (t *dataType) encode(words []uint32, cells []uint64) []uint32 {
	pad := func() { words = append(words, make([]uint32, roundUp(len(words), t.alignment())-len(words))...) }
	pad()
	switch {
	case t.kind == kindF32:
		return append(words, math.Float32bits(float32(asFloat(cells[0]))))
	case t.isWide():
		return append(words, uint32(cells[0]), uint32(cells[0]>>32))
	case t.isScalar():
		return append(words, uint32(cells[0]))
	}
	for i := range t.parts() {
		words = t.part(i).encode(words, cells[t.cellsBefore(i):])
	}
	if t.kind != kindVector { // a scalar may follow right after a vec3
		pad()
	}
	return words
}
