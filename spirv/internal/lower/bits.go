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
	default:
		return l.count(b, x)
	}
}

// count lowers a one-operand bit function.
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

// bitField lowers extractBits and insertBits, whose offset and count are the last two arguments.
func (l *lowerer) bitField(t ir.TypeID, args []ir.Value) ir.Value {
	x, width := args[0], l.Uint(t.Bits())
	offset := l.Binary(ir.Min, args[len(args)-2], width)
	count := l.Binary(ir.Min, args[len(args)-1], l.Binary(ir.Sub, width, offset))
	switch {
	case len(args) == 4:
		return l.Native(spv.OpBitFieldInsert, t, x, args[1], offset, count)
	case t.Signed():
		return l.Native(spv.OpBitFieldSExtract, t, x, offset, count)
	default:
		return l.Native(spv.OpBitFieldUExtract, t, x, offset, count)
	}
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
