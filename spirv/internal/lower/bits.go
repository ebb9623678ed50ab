package lower

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

// wordBits is the one width for which Vulkan has the instructions that count bits and move fields.
const wordBits = 32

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
	default:
		if t.Bits() != wordBits {
			return l.countByWords(b, x)
		}
		return l.count(b, x)
	}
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

// countByWords is count for integers of 16 or 64 bits.
func (l *lowerer) countByWords(b sem.Builtin, x ir.Value) ir.Value {
	t := l.TypeOf(x)
	bits, word, width := t.Unsigned(), ir.U32.Like(t), uint64(t.Bits())
	if b == sem.FirstLeadingBit && t.Signed() {
		x = l.Binary(ir.Xor, x, l.Binary(ir.Shr, x, l.Const(word, width-1)))
	}
	x = l.Bitcast(bits, x)
	// merge combines what is found in each word, which starts at the given bit.
	merge := func(op ir.Op, find func(part ir.Value, start uint64) ir.Value) ir.Value {
		found := find(l.convert(word, x), 0)
		if width > wordBits {
			found = l.Binary(op, found, find(l.convert(word, l.Binary(ir.Shr, x, l.Const(word, wordBits))), wordBits))
		}
		return found
	}
	// A word without a set bit gives all ones, which is below every position as an i32, and above as a u32.
	highest := func() ir.Value {
		return l.Bitcast(word, merge(ir.Max, func(part ir.Value, start uint64) ir.Value {
			return l.Bitcast(ir.I32.Like(t), l.BinaryConst(ir.Or, l.Math(spv.FindUMsb, word, part), start))
		}))
	}
	lowest := func() ir.Value {
		return merge(ir.Min, func(part ir.Value, start uint64) ir.Value {
			return l.BinaryConst(ir.Or, l.Math(spv.FindILsb, word, part), start)
		})
	}
	// This keeps all ones without extending a sign, which Mesa 22.3 gets wrong.
	position := func(found ir.Value) ir.Value {
		return l.BinaryConst(ir.Sub, l.convert(bits, l.BinaryConst(ir.Add, found, 1)), 1)
	}
	var result ir.Value
	switch b {
	case sem.CountLeadingZeros:
		result = l.Binary(ir.Sub, l.Const(word, width-1), highest())
	case sem.CountTrailingZeros:
		result = l.BinaryConst(ir.Min, lowest(), width)
	case sem.CountOneBits:
		result = merge(ir.Add, func(part ir.Value, _ uint64) ir.Value { return l.count(b, part) })
	case sem.FirstLeadingBit:
		result = position(highest())
	case sem.FirstTrailingBit:
		result = position(lowest())
	default:
		result = merge(ir.Or, func(part ir.Value, start uint64) ir.Value {
			if width < wordBits {
				return l.Binary(ir.Shr, l.count(b, part), l.Const(word, wordBits-width))
			}
			return l.Binary(ir.Shl, l.convert(bits, l.count(b, part)), l.Const(word, wordBits-start))
		})
	}
	return l.Bitcast(t, l.convert(bits, result))
}

// bitField lowers extractBits and insertBits, whose offset and count are the last two arguments.
func (l *lowerer) bitField(t ir.TypeID, args []ir.Value) ir.Value {
	x, width := args[0], l.Uint(t.Bits())
	offset := l.Binary(ir.Min, args[len(args)-2], width)
	count := l.Binary(ir.Min, args[len(args)-1], l.Binary(ir.Sub, width, offset))
	switch {
	case t.Bits() != wordBits:
		return l.bitFieldByShifts(args[:len(args)-2], offset, count)
	case len(args) == 4:
		return l.Native(spv.OpBitFieldInsert, t, x, args[1], offset, count)
	case t.Signed():
		return l.Native(spv.OpBitFieldSExtract, t, x, offset, count)
	default:
		return l.Native(spv.OpBitFieldUExtract, t, x, offset, count)
	}
}

// bitFieldByShifts extracts from one operand, or inserts the second into the first. The field lies within them.
func (l *lowerer) bitFieldByShifts(operands []ir.Value, offset, count ir.Value) ir.Value {
	x, t := operands[0], l.TypeOf(operands[0])
	// Only an empty field needs a shift by the whole width, which is undefined.
	shift := func(op ir.Op, x, by ir.Value) ir.Value {
		return l.Binary(op, x, l.Splat(l.BinaryConst(ir.And, by, uint64(t.Bits()-1)), t))
	}
	empty, spare := l.Compare(ir.Equal, count, l.Uint(0)), l.Binary(ir.Sub, l.Uint(t.Bits()), count)
	if len(operands) == 1 {
		return l.Select(empty, l.Zero(t), shift(ir.Shr, shift(ir.Shl, x, l.Binary(ir.Sub, spare, offset)), spare))
	}
	mask := l.Bitcast(t, shift(ir.Shl, shift(ir.Shr, l.Const(t.Unsigned(), math.MaxUint64), spare), offset))
	changes := l.Binary(ir.And, l.Binary(ir.Xor, x, shift(ir.Shl, operands[1], offset)), mask)
	return l.Select(empty, x, l.Binary(ir.Xor, x, changes))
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
