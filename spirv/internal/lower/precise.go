package lower

// Precise mode spells out the float operations whose steps a driver would otherwise choose. The steps and their order
// are those of constant evaluation.

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/lower/softmath"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

// softened reports whether package softmath computes with floats of type t.
func (l *lowerer) softened(t ir.TypeID) bool { return l.options.Precise && t.Float() && t.Bits() < 64 }

// preciseBuiltin gives 0 for a builtin that is the same in both modes.
func (l *lowerer) preciseBuiltin(b sem.Builtin, t ir.TypeID, args []ir.Value) ir.Value {
	if name := softmath.ForBuiltin[b]; name != "" && l.softened(t) {
		return l.softFloat(name, args...)
	}
	switch b {
	case sem.InverseSqrt:
		return l.divide(l.float(t, 1), l.squareRoot(args[0]))
	case sem.Fract:
		return l.Binary(ir.Sub, args[0], l.Math(spv.Floor, t, args[0]))
	case sem.Mix:
		share := l.Splat(args[2], t)
		return l.Binary(ir.Add, l.times(args[0], l.Binary(ir.Sub, l.float(t, 1), share)), l.times(args[1], share))
	case sem.Step:
		return l.Select(l.Compare(ir.LessEqual, args[0], args[1]), l.float(t, 1), l.Zero(t))
	case sem.Sign:
		if x := args[0]; t.Float() {
			return l.Select(l.Compare(ir.Less, x, l.Zero(t)), l.float(t, -1), l.Select(l.Compare(ir.Less, l.Zero(t), x), l.float(t, 1), x))
		}
	case sem.Frexp:
		if x := args[0]; l.softened(l.TypeOf(x)) {
			exponent := l.byLane(l.Part(t, 1), func(x ir.Value) ir.Value {
				return l.Bitcast(ir.I32, l.softCall(softmath.Exponent, l.convert(ir.F32, x)))
			}, x)
			return l.Emit(ir.Construct, t, 0, l.softFloat(softmath.Fraction, x), exponent)
		}
	case sem.QuantizeToF16:
		return l.byLane(t, func(x ir.Value) ir.Value {
			return l.Extract(l.Math(spv.UnpackHalf2x16, ir.F32.Vector(2), l.softCall(softmath.Narrow, x)), 0)
		}, args[0])
	case sem.Pack2x16float:
		low, high := l.softCall(softmath.Narrow, l.Extract(args[0], 0)), l.softCall(softmath.Narrow, l.Extract(args[0], 1))
		return l.Binary(ir.Or, low, l.BinaryConst(ir.Shl, high, 16))
	}
	return l.preciseGeometry(b, t, args)
}

func (l *lowerer) preciseGeometry(b sem.Builtin, t ir.TypeID, args []ir.Value) ir.Value {
	switch x := args[0]; b {
	case sem.Length:
		return l.vectorLength(x)
	case sem.Distance:
		return l.vectorLength(l.Binary(ir.Sub, x, args[1]))
	case sem.Normalize:
		return l.divide(x, l.Splat(l.vectorLength(x), t))
	case sem.Cross:
		const yzx, zxy = 1 | 2<<2 | 0<<4, 2 | 0<<2 | 1<<4
		term := func(left, right uint64) ir.Value {
			return l.times(l.Emit(ir.Shuffle, t, left, x), l.Emit(ir.Shuffle, t, right, args[1]))
		}
		return l.Binary(ir.Sub, term(yzx, zxy), term(zxy, yzx))
	case sem.FaceForward:
		return l.Select(l.Compare(ir.Less, l.dot(args[1], args[2]), l.Zero(t.Scalar())), x, l.negate(x))
	case sem.Reflect:
		return l.Binary(ir.Sub, x, l.times(args[1], l.times(l.float(t.Scalar(), 2), l.dot(x, args[1]))))
	case sem.Refract:
		return l.refract(x, args[1], args[2])
	case sem.Determinant:
		return l.minor(x, 0, 1<<l.Types[l.TypeOf(x)].Len-1)
	default:
		return 0
	}
}

// times multiplies x by a scalar or by a value of its own type.
func (l *lowerer) times(x, y ir.Value) ir.Value { return l.Binary(ir.Mul, x, l.Splat(y, l.TypeOf(x))) }

// divide divides floats.
func (l *lowerer) divide(x, y ir.Value) ir.Value {
	if l.softened(l.TypeOf(x)) {
		return l.softFloat(softmath.Divide, x, y)
	}
	return l.Binary(ir.Div, x, y)
}

func (l *lowerer) squareRoot(x ir.Value) ir.Value {
	if l.softened(l.TypeOf(x)) {
		return l.softFloat(softmath.ForBuiltin[sem.Sqrt], x)
	}
	return l.Math(spv.Sqrt, l.TypeOf(x), x)
}

// extremum is Min or Max. Precise mode gives x unless y lies beyond it or x is NaN, as devices differ on zeros and NaN.
func (l *lowerer) extremum(op ir.Op, x, y ir.Value) ir.Value {
	if !l.options.Precise || !l.TypeOf(x).Float() {
		return l.Binary(op, x, y)
	}
	low, high := y, x
	if op == ir.Max {
		low, high = x, y
	}
	return l.Select(l.Binary(ir.Or, l.Compare(ir.Less, low, high), l.compare(sem.OpNe, x, x)), y, x)
}

// floatByHalves converts 32-bit integers to f32 with one rounding, that of the sum. SwiftShader's own conversion rounds a
// large u32 twice, and Mesa makes f32(i32(x)) a truncation, which can give a negative zero.
func (l *lowerer) floatByHalves(x ir.Value) ir.Value {
	t := ir.F32.Like(l.TypeOf(x))
	high := l.Emit(ir.Convert, t, 0, l.Binary(ir.Shr, x, l.Const(ir.U32.Like(t), 16)))
	low := l.Emit(ir.Convert, t, 0, l.BinaryConst(ir.And, x, 0xffff))
	return l.Binary(ir.Add, l.times(high, l.float(t, 1<<16)), low)
}

func (l *lowerer) vectorLength(x ir.Value) ir.Value {
	if t := l.TypeOf(x); t.Lanes() == 1 {
		return l.Math(spv.FAbs, t, x)
	}
	return l.squareRoot(l.dot(x, x))
}

func (l *lowerer) refract(incident, normal, ratio ir.Value) ir.Value {
	t := l.TypeOf(incident)
	one, cosine := l.float(t.Scalar(), 1), l.dot(normal, incident)
	k := l.Binary(ir.Sub, one, l.times(l.times(ratio, ratio), l.Binary(ir.Sub, one, l.times(cosine, cosine))))
	along := l.Binary(ir.Add, l.times(ratio, cosine), l.squareRoot(k))
	bent := l.Binary(ir.Sub, l.times(incident, ratio), l.times(normal, along))
	return l.Select(l.Compare(ir.Less, k, l.Zero(t.Scalar())), l.Zero(t), bent)
}

// minor is the determinant of the columns from one on, and the rows in a bit set.
func (l *lowerer) minor(matrix ir.Value, column, rows uint32) (sum ir.Value) {
	op, nextOp := ir.Sub, ir.Add
	for row := uint32(0); rows>>row != 0; row++ {
		if rows>>row&1 == 0 {
			continue
		}
		term := l.Extract(l.Extract(matrix, column), row)
		if others := rows &^ (1 << row); others != 0 {
			term = l.times(term, l.minor(matrix, column+1, others))
		}
		if sum == 0 {
			sum = term
		} else {
			sum, op, nextOp = l.Binary(op, sum, term), nextOp, op
		}
	}
	return sum
}

// preciseProduct multiplies two values, of which one or both are matrices.
func (l *lowerer) preciseProduct(x, y ir.Value) ir.Value {
	switch left, right := l.Types[l.TypeOf(x)], l.Types[l.TypeOf(y)]; {
	case left.Kind == ir.ScalarKind:
		return l.preciseProduct(y, x)
	case right.Kind == ir.ScalarKind:
		return l.byPart(l.TypeOf(x), func(i uint32) ir.Value { return l.times(l.Extract(x, i), y) })
	case left.Kind == ir.VectorKind:
		return l.byPart(right.Elem.Vector(int(right.Len)), func(i uint32) ir.Value { return l.dot(x, l.Extract(y, i)) })
	case right.Kind == ir.VectorKind:
		sum := l.times(l.Extract(x, 0), l.Extract(y, 0))
		for i := uint32(1); i < left.Len; i++ {
			sum = l.Binary(ir.Add, sum, l.times(l.Extract(x, i), l.Extract(y, i)))
		}
		return sum
	default:
		return l.byPart(l.Matrix(left.Elem, right.Len), func(i uint32) ir.Value { return l.preciseProduct(x, l.Extract(y, i)) })
	}
}
