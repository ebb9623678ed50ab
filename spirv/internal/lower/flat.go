package lower

import (
	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// A flat variable is declared as an array of integers, and accessed scalar by scalar at byte offsets. Since all views of a
// buffer go through that one array, a driver sees that they may overlap.

// flatType gives the array that stands for v, if it is a buffer or Vulkan 1.1 cannot declare its type without optional
// features, and else Void.
func (l *lowerer) flatType(v *sem.Var) ir.TypeID {
	switch size, isBuffer := v.Type.Size, v.Type.Kind == types.KindBuffer; {
	case v.Space == types.Uniform && (isBuffer || !l.fitsUniformLayout(v.Type)):
		return l.Array(ir.U32.Vector(4), unitsIn(size, 16), 16)
	case isBuffer || v.Views != nil:
		unit := bufferUnit(v)
		return l.Array(l.typeOf(unit), unitsIn(size, unit.Size), unit.Size)
	case v.Space == types.Immediate && v.Type.Has(types.Has16Bit):
		return l.Array(ir.U32, unitsIn(size, 4), 4)
	default:
		return ir.Void
	}
}

// bufferUnit is the integer that a storage or workgroup buffer is made of. Invocations may write the two halves of a word
// at once, so a buffer that may be written in halves is made of those.
func bufferUnit(v *sem.Var) *types.Type {
	if v.Access == types.ReadWrite && v.Views != nil && v.Views.Has16Bit {
		return types.U16
	}
	return types.U32
}

// unitsIn counts the units that it takes to hold size bytes.
func unitsIn(size, unit uint32) uint32 {
	return uint32(align.Up(uint64(size), uint64(unit)) / uint64(unit))
}

// fitsUniformLayout applies Vulkan's extended alignment: arrays, structs and matrix columns stand on 16 bytes.
func (l *lowerer) fitsUniformLayout(t *types.Type) bool {
	const extended = 16
	if t.Kind == types.KindMatrix || t.Kind == types.KindArray {
		return t.Stride%extended == 0 && l.fitsUniformLayout(t.Elem)
	}
	if fits, known := l.uniformFits[t]; known {
		return fits
	}
	fits, free := true, uint64(0)
	for _, member := range t.Members {
		fits = fits && uint64(member.Offset) >= free
		if !member.Type.IsScalar() && member.Type.Kind != types.KindVector {
			fits = fits && member.Offset%extended == 0 && l.fitsUniformLayout(member.Type)
			free = align.Up(uint64(member.Offset)+uint64(member.Type.Size), extended)
		}
	}
	l.uniformFits[t] = fits
	return fits
}

// readFlat reads the scalar at a byte offset of a flat variable.
func (l *lowerer) readFlat(root, offset ir.Value, t ir.TypeID) ir.Value {
	if l.Types[l.TypeOf(root)].Elem == ir.U16 {
		return l.readHalves(root, offset, t)
	}
	field := func(offset ir.Value, shift, mask uint64) ir.Value {
		return l.BinaryConst(ir.And, l.BinaryConst(ir.Shr, offset, shift), mask)
	}
	word := func(offset ir.Value) ir.Value {
		if l.class(root) != spv.Uniform {
			return l.Emit(ir.Load, ir.U32, 0, root, l.BinaryConst(ir.Shr, offset, 2))
		}
		return l.Emit(ir.Load, ir.U32, 0, root, l.BinaryConst(ir.Shr, offset, 4), field(offset, 2, 3))
	}
	switch t.Bits() {
	case 16:
		return l.Native(spv.OpVectorExtractDynamic, t, l.Bitcast(t.Vector(2), word(offset)), field(offset, 1, 1))
	case 64:
		return l.Bitcast(t, l.Emit(ir.Construct, ir.U32.Vector(2), 0, word(offset), word(l.BinaryConst(ir.Add, offset, 4))))
	default:
		return l.Bitcast(t, word(offset))
	}
}

func (l *lowerer) readHalves(root, offset ir.Value, t ir.TypeID) ir.Value {
	unit, first := l.firstUnit(root, offset)
	half := func(i uint32) ir.Value {
		return l.Emit(ir.Load, unit, 0, root, l.BinaryConst(ir.Add, first, uint64(i)))
	}
	if t.Bits() == 16 {
		return l.Bitcast(t, half(0))
	}
	return l.Bitcast(t, l.byPart(unit.Vector(int(t.Bits()/16)), half))
}

// writeFlat writes a scalar, which is no narrower than the variable's integers, at a byte offset.
func (l *lowerer) writeFlat(root, offset, value ir.Value) {
	unit, first := l.firstUnit(root, offset)
	count := l.TypeOf(value).Bits() / unit.Bits()
	bits := l.Bitcast(unit.Vector(int(count)), value)
	for i := range count {
		part := bits
		if count > 1 {
			part = l.Extract(bits, i)
		}
		l.Emit(ir.Store, ir.Void, 0, root, l.BinaryConst(ir.Add, first, uint64(i)), part)
	}
}

// firstUnit gives the type of the integers that a variable is an array of, and the index of the one at a byte offset.
func (l *lowerer) firstUnit(root, offset ir.Value) (unit ir.TypeID, index ir.Value) {
	unit = l.Types[l.TypeOf(root)].Elem
	return unit, l.BinaryConst(ir.Shr, offset, uint64(unit.Bits()/16))
}
