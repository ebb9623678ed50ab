package lower

import (
	"math"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/spv"
)

// bitwise lowers the builtins that count, move and pack bits.
func (l *lowerer) bitwise(b sem.Builtin, t ir.TypeID, args []ir.Value) ir.Value {
	x := args[0]
	switch b {
	case sem.Dot4I8Packed, sem.Dot4U8Packed:
		return l.dot(l.unpackBytes(t, x), l.unpackBytes(t, args[1]))
	case sem.Unpack4xI8, sem.Unpack4xU8:
		return l.unpackBytes(t.Scalar(), x)
	case sem.Pack4xI8, sem.Pack4xU8:
		return l.packBytes(x)
	case sem.Pack4xI8Clamp:
		return l.packBytes(l.clamp(x, l.Const(l.TypeOf(x), math.MaxUint32-127), l.Const(l.TypeOf(x), 127)))
	case sem.Pack4xU8Clamp:
		return l.packBytes(l.BinaryConst(ir.Min, x, 255))
	case sem.ExtractBits, sem.InsertBits:
		return l.bitField(t, args)
	}
	if t.Bits() == 64 {
		return l.byLane(t, func(x ir.Value) ir.Value { return l.countWide(b, x) }, x)
	}
	return l.count(b, x)
}

// count lowers a one-operand bit function of 32-bit integers.
func (l *lowerer) count(b sem.Builtin, x ir.Value) ir.Value {
	t := l.TypeOf(x)
	bits := t.Unsigned()
	switch b {
	case sem.CountLeadingZeros:
		return l.Bitcast(t, l.Binary(ir.Sub, l.Const(bits, 31), l.Math(spv.FindUMsb, bits, l.Bitcast(bits, x))))
	case sem.CountTrailingZeros:
		return l.Bitcast(t, l.BinaryConst(ir.Min, l.Math(spv.FindILsb, bits, l.Bitcast(bits, x)), 32))
	case sem.CountOneBits:
		return l.Native(spv.OpBitCount, t, x)
	case sem.FirstLeadingBit:
		if t.Signed() {
			return l.Math(spv.FindSMsb, t, x)
		}
		return l.Math(spv.FindUMsb, t, x)
	case sem.FirstTrailingBit:
		return l.Math(spv.FindILsb, t, x)
	default:
		return l.Native(spv.OpBitReverse, t, x)
	}
}

// countWide is count for a 64-bit scalar, from its halves: Vulkan has those instructions only for 32 bits.
func (l *lowerer) countWide(b sem.Builtin, x ir.Value) ir.Value {
	t, pair := l.TypeOf(x), ir.U32.Vector(2)
	if b == sem.FirstLeadingBit && t.Signed() {
		x = l.Binary(ir.Xor, x, l.Binary(ir.Shr, x, l.Uint(63)))
	}
	halves := l.Bitcast(pair, x)
	zeros := func(b sem.Builtin, near uint32) ir.Value {
		counts := l.count(b, halves)
		first := l.Extract(counts, near)
		return l.Select(l.Compare(ir.Less, first, l.Uint(32)), first, l.fold(ir.Add, counts))
	}
	var result ir.Value
	switch b {
	case sem.CountLeadingZeros:
		result = zeros(b, 1)
	case sem.CountTrailingZeros:
		result = zeros(b, 0)
	case sem.CountOneBits:
		result = l.fold(ir.Add, l.count(b, halves))
	case sem.FirstLeadingBit:
		result = l.Binary(ir.Sub, l.Uint(63), zeros(sem.CountLeadingZeros, 1))
	case sem.FirstTrailingBit:
		n := zeros(sem.CountTrailingZeros, 0)
		result = l.Select(l.Compare(ir.Less, n, l.Uint(64)), n, l.Uint(math.MaxUint32))
	default:
		const swapped = 0b00_01
		return l.Bitcast(t, l.Emit(ir.Shuffle, pair, swapped, l.count(b, halves)))
	}
	return l.convert(t, l.Bitcast(ir.I32, result))
}

// bitField lowers extractBits and insertBits, whose offset and count are the last two arguments.
func (l *lowerer) bitField(t ir.TypeID, args []ir.Value) ir.Value {
	x, width := args[0], l.Uint(t.Bits())
	offset := l.Binary(ir.Min, args[len(args)-2], width)
	count := l.Binary(ir.Min, args[len(args)-1], l.Binary(ir.Sub, width, offset))
	inserts := len(args) == 4
	switch {
	case t.Bits() == 32 && inserts:
		return l.Native(spv.OpBitFieldInsert, t, x, args[1], offset, count)
	case t.Bits() == 32 && t.Signed():
		return l.Native(spv.OpBitFieldSExtract, t, x, offset, count)
	case t.Bits() == 32:
		return l.Native(spv.OpBitFieldUExtract, t, x, offset, count)
	}
	// With a count of 1 or more, every shift below is by less than the width.
	shift := func(op ir.Op, x, by ir.Value) ir.Value {
		return l.Binary(op, x, l.Splat(l.BinaryConst(ir.And, by, 63), t))
	}
	empty, spare := l.Compare(ir.Equal, count, l.Uint(0)), l.Binary(ir.Sub, width, count)
	if !inserts {
		return l.Select(empty, l.Zero(t), shift(ir.Shr, shift(ir.Shl, x, l.Binary(ir.Sub, spare, offset)), spare))
	}
	mask := l.Bitcast(t, shift(ir.Shl, shift(ir.Shr, l.Const(t.Unsigned(), math.MaxUint64), spare), offset))
	field := l.Binary(ir.And, shift(ir.Shl, args[1], offset), mask)
	return l.Select(empty, x, l.Binary(ir.Or, l.Binary(ir.And, x, l.Not(mask)), field))
}

func (l *lowerer) byteShifts(first, second, third, fourth uint32) ir.Value {
	return l.ConstComposite(ir.U32.Vector(4), []ir.Value{l.Uint(first), l.Uint(second), l.Uint(third), l.Uint(fourth)})
}

// unpackBytes extends each byte of a u32 to the given scalar type.
func (l *lowerer) unpackBytes(scalar ir.TypeID, x ir.Value) ir.Value {
	top := l.Binary(ir.Shl, l.Splat(x, ir.U32.Vector(4)), l.byteShifts(24, 16, 8, 0))
	return l.Binary(ir.Shr, l.Bitcast(scalar.Vector(4), top), l.Const(ir.U32.Vector(4), 24))
}

func (l *lowerer) packBytes(x ir.Value) ir.Value {
	bytes := l.BinaryConst(ir.And, l.Bitcast(ir.U32.Vector(4), x), 255)
	return l.fold(ir.Or, l.Binary(ir.Shl, bytes, l.byteShifts(0, 8, 16, 24)))
}
