package lower

import (
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/trapdetail"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/lower/softmath"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// extended lists the builtins that GLSL.std.450 defines as WGSL does.
var extended = [sem.BuiltinCount]spv.Ext{
	sem.Acos: spv.Acos, sem.Acosh: spv.Acosh, sem.Asin: spv.Asin, sem.Asinh: spv.Asinh, sem.Atan: spv.Atan,
	sem.Atan2: spv.Atan2, sem.Atanh: spv.Atanh, sem.Ceil: spv.Ceil, sem.Cos: spv.Cos, sem.Cosh: spv.Cosh,
	sem.Cross: spv.Cross, sem.Determinant: spv.Determinant, sem.Distance: spv.Distance, sem.Exp: spv.Exp,
	sem.Exp2: spv.Exp2, sem.FaceForward: spv.FaceForward, sem.Floor: spv.Floor, sem.Fma: spv.Fma, sem.Fract: spv.Fract,
	sem.InverseSqrt: spv.InverseSqrt, sem.Ldexp: spv.Ldexp, sem.Length: spv.Length, sem.Log: spv.Log, sem.Log2: spv.Log2,
	sem.Normalize: spv.Normalize, sem.Pow: spv.Pow, sem.Reflect: spv.Reflect, sem.Refract: spv.Refract,
	sem.Round: spv.RoundEven, sem.Sin: spv.Sin, sem.Sinh: spv.Sinh, sem.Sqrt: spv.Sqrt, sem.Step: spv.Step,
	sem.Tan: spv.Tan, sem.Tanh: spv.Tanh, sem.Trunc: spv.Trunc,
	sem.Pack2x16float: spv.PackHalf2x16, sem.Pack2x16snorm: spv.PackSnorm2x16, sem.Pack2x16unorm: spv.PackUnorm2x16,
	sem.Pack4x8snorm: spv.PackSnorm4x8, sem.Pack4x8unorm: spv.PackUnorm4x8,
	sem.Unpack2x16float: spv.UnpackHalf2x16, sem.Unpack2x16snorm: spv.UnpackSnorm2x16,
	sem.Unpack2x16unorm: spv.UnpackUnorm2x16, sem.Unpack4x8snorm: spv.UnpackSnorm4x8, sem.Unpack4x8unorm: spv.UnpackUnorm4x8,
}

func (l *lowerer) builtin(e *sem.Expr) ir.Value {
	b, t := e.Builtin, l.typeOf(e.Type)
	switch {
	case b == sem.ArrayLength:
		array := l.place(e.Args[0])
		return l.length(array, array.typ)
	case b == sem.BufferLength:
		return l.bufferLength(l.place(e.Args[0]))
	case b.IsAtomic():
		return l.atomicBuiltin(e)
	case b.IsTile():
		return l.tileBuiltin(e)
	case b.IsTexture():
		return l.textureBuiltin(e)
	case b.IsBarrier():
		return l.barrier(e)
	case b == sem.DebugPrintf:
		at := l.program.Source.Position(e.Span)
		site := l.AddPrint(ir.PrintSite{Format: l.program.Tag(e), File: at.File, Line: at.Line, Column: at.Column})
		return l.Emit(ir.Print, ir.Void, site, l.values(e.Args)...)
	}
	var room [4]ir.Value
	args := append(room[:0], l.values(e.Args)...)
	if l.options.Finite {
		return l.watchedBuiltin(e, slices.Clone(args))
	}
	return l.applyBuiltin(e, t, args)
}

// applyBuiltin computes a builtin of type t from values, which it may overwrite.
func (l *lowerer) applyBuiltin(e *sem.Expr, t ir.TypeID, args []ir.Value) ir.Value {
	b := e.Builtin
	if l.options.Precise && len(args) > 0 {
		if spelled := l.preciseBuiltin(b, t, args); spelled != 0 {
			return spelled
		}
	}
	switch {
	case b.IsSubgroup():
		return l.subgroup(b, t, args)
	case b == sem.Trap:
		return l.Emit(ir.Trap, ir.Void, l.site(trapsidecar.Explicit, e.Span, l.program.Tag(e)), args[0], l.Uint(0))
	case b == sem.Assert:
		l.Unless(args[0], func() {
			l.Emit(ir.Trap, ir.Void, l.site(trapsidecar.Assertion, e.Span, l.program.Tag(e)), l.Uint(0), l.Uint(0))
		})
		return 0
	case t.Scalar() == ir.F64 && softmath.ForDouble[b] != "":
		return l.softDouble(softmath.ForDouble[b], args...)
	case t.Scalar() == ir.F16 && extended[b] >= spv.Sin && extended[b] <= spv.Log2:
		// Few devices have these for f16, and llvmpipe calls the C library for them, which a process need not have loaded.
		for i, arg := range args {
			args[i] = l.convert(ir.F32.Like(t), arg)
		}
		return l.convert(t, l.Math(extended[b], ir.F32.Like(t), args...))
	case b == sem.Length && l.TypeOf(args[0]).Lanes() == 1:
		// Drivers take the root of the square even of a scalar, which overflows for an f16 from 256 on.
		return l.vectorLength(args[0])
	case b == sem.Distance && l.TypeOf(args[0]).Lanes() == 1:
		return l.vectorLength(l.Binary(ir.Sub, args[0], args[1]))
	case extended[b] != 0:
		return l.Math(extended[b], t, args...)
	default:
		return l.numeric(b, t, args)
	}
}

func (l *lowerer) numeric(b sem.Builtin, t ir.TypeID, args []ir.Value) ir.Value {
	x := args[0]
	switch b {
	case sem.Abs:
		if t.Float() {
			return l.Math(spv.FAbs, t, x)
		} else if t.Signed() {
			// SAbs of the least integer is undefined on some drivers.
			return l.Binary(ir.Max, x, l.negate(x))
		}
		return x
	case sem.All:
		return l.reduce(spv.OpAll, x)
	case sem.Any:
		return l.reduce(spv.OpAny, x)
	case sem.Clamp:
		return l.clamp(x, args[1], args[2])
	case sem.Degrees:
		return l.Binary(ir.Mul, x, l.float(t, 180/math.Pi))
	case sem.Radians:
		return l.Binary(ir.Mul, x, l.float(t, math.Pi/180))
	case sem.Dot:
		return l.dot(x, args[1])
	case sem.Frexp:
		return l.Math(spv.FrexpStruct, t, x)
	case sem.IsInf:
		return l.byLane(t, func(x ir.Value) ir.Value { return l.hasRank(x, trapdetail.Infinite) }, x)
	case sem.IsNan:
		return l.byLane(t, func(x ir.Value) ir.Value { return l.hasRank(x, trapdetail.NaN) }, x)
	case sem.Max:
		return l.extremum(ir.Max, x, args[1])
	case sem.Min:
		return l.extremum(ir.Min, x, args[1])
	case sem.Mix:
		return l.Math(spv.FMix, t, x, args[1], l.Splat(args[2], t))
	case sem.Modf:
		whole := l.Math(spv.Trunc, l.TypeOf(x), x)
		return l.Emit(ir.Construct, t, 0, l.Binary(ir.Sub, x, whole), whole)
	case sem.QuantizeToF16:
		return l.byLane(t, func(x ir.Value) ir.Value { return l.Native(spv.OpQuantizeToF16, ir.F32, x) }, x)
	case sem.Saturate:
		return l.clamp(x, l.Zero(t), l.float(t, 1))
	case sem.Select:
		return l.Select(args[2], args[1], x)
	case sem.Sign:
		if t.Float() {
			return l.Math(spv.FSign, t, x)
		}
		return l.clamp(x, l.Const(t, math.MaxUint64), l.Const(t, 1))
	case sem.Smoothstep:
		// SPIR-V's is undefined for falling edges.
		s := l.clamp(l.divide(l.Binary(ir.Sub, args[2], x), l.Binary(ir.Sub, args[1], x)), l.Zero(t), l.float(t, 1))
		return l.Binary(ir.Mul, l.Binary(ir.Mul, s, s), l.Binary(ir.Sub, l.float(t, 3), l.Binary(ir.Mul, l.float(t, 2), s)))
	case sem.Transpose:
		return l.Native(spv.OpTranspose, t, x)
	default:
		return l.bitwise(b, t, args)
	}
}

// byLane applies a scalar operation to a scalar, or to each component of a vector.
func (l *lowerer) byLane(t ir.TypeID, scalar func(ir.Value) ir.Value, x ir.Value) ir.Value {
	if t.Lanes() == 1 {
		return scalar(x)
	}
	return l.byPart(t, func(i uint32) ir.Value { return scalar(l.Extract(x, i)) })
}

func (l *lowerer) dot(x, y ir.Value) ir.Value {
	t := l.TypeOf(x)
	if t.Float() && !l.options.Precise {
		return l.Native(spv.OpDot, t.Scalar(), x, y)
	}
	return l.fold(ir.Add, l.Binary(ir.Mul, x, y))
}

// fold combines a vector's components.
func (l *lowerer) fold(op ir.Op, x ir.Value) ir.Value {
	total := l.Extract(x, 0)
	for i := 1; i < l.TypeOf(x).Lanes(); i++ {
		total = l.Binary(op, total, l.Extract(x, uint32(i)))
	}
	return total
}
