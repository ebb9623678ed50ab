package consteval

import (
	"math"
	"math/big"

	"github.com/vkcompute/vkcompute/internal/bigmath"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// floatFunctions holds the functions of one float. Outside their domain they give NaN or an infinity.
var floatFunctions = [sem.BuiltinCount]func(float64) float64{
	sem.Acos: math.Acos, sem.Acosh: math.Acosh, sem.Asin: math.Asin, sem.Asinh: math.Asinh, sem.Atan: math.Atan,
	sem.Atanh: math.Atanh, sem.Ceil: math.Ceil, sem.Cos: math.Cos, sem.Cosh: cosh, sem.Exp: exp, sem.Exp2: math.Exp2,
	sem.Floor: math.Floor, sem.Log: log, sem.Log2: math.Log2, sem.Round: math.RoundToEven, sem.Sin: math.Sin,
	sem.Sinh: sinh, sem.Sqrt: math.Sqrt, sem.Tan: math.Tan, sem.Tanh: math.Tanh, sem.Trunc: math.Trunc,
	sem.Degrees:     func(x float64) float64 { return x * (180 / math.Pi) },
	sem.Radians:     func(x float64) float64 { return x * (math.Pi / 180) },
	sem.Fract:       func(x float64) float64 { return x - math.Floor(x) },
	sem.InverseSqrt: func(x float64) float64 { return 1 / math.Sqrt(x) },
	sem.Saturate:    saturate,
}

// doubleFunctions stands in for floatFunctions on an f64, whose last digits package math does not get right.
var doubleFunctions = [sem.BuiltinCount]func(float64) *big.Float{
	sem.Acos: bigmath.Acos, sem.Acosh: bigmath.Acosh, sem.Asin: bigmath.Asin, sem.Asinh: bigmath.Asinh, sem.Atan: bigmath.Atan,
	sem.Atanh: bigmath.Atanh, sem.Cos: bigmath.Cos, sem.Cosh: bigmath.Cosh, sem.Exp: bigmath.Exp, sem.Exp2: bigmath.Exp2,
	sem.Log: bigmath.Log, sem.Log2: bigmath.Log2, sem.Sin: bigmath.Sin, sem.Sinh: bigmath.Sinh, sem.Tan: bigmath.Tan,
	sem.Tanh: bigmath.Tanh,
}

// saturate gives 0 for NaN, as the code that a device runs does.
func saturate(x float64) float64 {
	if x >= 0 {
		return min(x, 1)
	}
	return 0
}

// log scales a subnormal number first, because math.Log is wrong for those on some processors.
func log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// Go's exponential functions overflow a little early, so near that edge they are computed as the square of a root.
const nearOverflow = 700

func scaledExp(x, scale float64) float64 {
	root := math.Exp(x / 2)
	return root * scale * root
}

func exp(x float64) float64 {
	if x > nearOverflow {
		return scaledExp(x, 1)
	}
	return math.Exp(x)
}

func cosh(x float64) float64 {
	if math.Abs(x) > nearOverflow {
		return scaledExp(math.Abs(x), 0.5)
	}
	return math.Cosh(x)
}

func sinh(x float64) float64 {
	if math.Abs(x) > nearOverflow {
		return math.Copysign(cosh(x), x)
	}
	return math.Sinh(x)
}

// Builtin calls a const function whose result has type t. [Evaluator.CheckArguments] covers the faults that need only
// some of the arguments.
func (ev *Evaluator) Builtin(b sem.Builtin, t *types.Type, args []*sem.Value) *sem.Value {
	ev.begin(args...)
	switch x := args[0]; {
	case b >= sem.Pack2x16float && b <= sem.Pack4xU8Clamp:
		return ev.pack(b, x)
	case b >= sem.Unpack2x16float && b <= sem.Unpack4xU8:
		return ev.unpack(b, t, x.Bits)
	case b == sem.Dot4I8Packed:
		return ev.dot(ev.unpack(sem.Unpack4xI8, types.Vector(t, 4), x.Bits), ev.unpack(sem.Unpack4xI8, types.Vector(t, 4), args[1].Bits))
	case b == sem.Dot4U8Packed:
		return ev.dot(ev.unpack(sem.Unpack4xU8, types.Vector(t, 4), x.Bits), ev.unpack(sem.Unpack4xU8, types.Vector(t, 4), args[1].Bits))
	case b == sem.All, b == sem.Any:
		set := 0
		for i := range x.Type.Lanes() {
			set += int(Lane(x, i).Bits)
		}
		return ev.Bool(set == x.Type.Lanes() || b == sem.Any && set > 0)
	case b == sem.Frexp, b == sem.Modf:
		return ev.composite(t, func(member int) *sem.Value { return ev.split(b, t.Part(member), x, member) })
	}
	if v := ev.geometric(b, t, args); v != nil {
		return v
	}
	return ev.lanewise(t, func(i int) *sem.Value {
		var lanes [4]*sem.Value
		for j, arg := range args {
			lanes[j] = Lane(arg, i)
		}
		return ev.scalarBuiltin(b, lanes[0], lanes[1], lanes[2], lanes[3])
	})
}

// split computes one member of the result of frexp or modf.
func (ev *Evaluator) split(b sem.Builtin, t *types.Type, x *sem.Value, member int) *sem.Value {
	return ev.lanewise(t, func(i int) *sem.Value {
		f := Lane(x, i).Float()
		fraction, exponent := math.Frexp(f)
		switch {
		case b == sem.Modf && member == 0:
			return ev.float(t.Scalar(), f-math.Trunc(f))
		case b == sem.Modf:
			return ev.float(t.Scalar(), math.Trunc(f))
		case member == 0:
			return ev.float(t.Scalar(), fraction)
		}
		return ev.Scalar(t.Scalar(), uint64(exponent))
	})
}

func (ev *Evaluator) scalarBuiltin(b sem.Builtin, x, y, z, w *sem.Value) *sem.Value {
	t := x.Type
	switch b {
	case sem.Abs:
		if t.IsFloat() {
			return ev.Scalar(t, x.Bits&^(1<<(t.Bits()-1)))
		} else if t.IsSigned() && x.Int() < 0 {
			return ev.Scalar(t, -x.Bits)
		}
		return x
	case sem.Sign:
		if ev.Precise && t.IsFloat() && (x.Float() == 0 || math.IsNaN(x.Float())) {
			return x
		}
		zero := ev.Scalar(t, 0)
		return ev.binary(sem.OpSub, t, ev.Convert(ev.Bool(compare(sem.OpGt, x, zero)), t), ev.Convert(ev.Bool(compare(sem.OpLt, x, zero)), t))
	case sem.Max:
		return extreme(sem.OpGt, x, y)
	case sem.Min:
		return extreme(sem.OpLt, x, y)
	case sem.Clamp:
		return extreme(sem.OpLt, extreme(sem.OpGt, x, y), z)
	case sem.Select:
		if z.Bits != 0 {
			return y
		}
		return x
	case sem.CountLeadingZeros, sem.CountOneBits, sem.CountTrailingZeros, sem.FirstLeadingBit, sem.FirstTrailingBit, sem.ReverseBits:
		return ev.Scalar(t, bitFunction(b, x))
	case sem.ExtractBits:
		if z.Bits == 0 {
			return ev.Scalar(t, 0)
		}
		width := uint64(t.Bits())
		return ev.Scalar(t, uint64(shiftRight(ev.Scalar(t, x.Bits<<(width-y.Bits-z.Bits)), width-z.Bits)))
	case sem.InsertBits:
		mask := (uint64(1)<<w.Bits - 1) << z.Bits
		return ev.Scalar(t, x.Bits&^mask|y.Bits<<z.Bits&mask)
	}
	return ev.float(t, ev.floatBuiltin(b, x, y, z))
}

// extreme returns y if it lies beyond x, or x is NaN.
func extreme(beyond sem.Op, x, y *sem.Value) *sem.Value {
	if compare(beyond, y, x) || x.Type.IsFloat() && math.IsNaN(x.Float()) {
		return y
	}
	return x
}

func (ev *Evaluator) floatBuiltin(b sem.Builtin, first, second, third *sem.Value) float64 {
	t, x := first.Type, first.Float()
	round := func(f float64) float64 { return ev.round(t, f) }
	switch b {
	case sem.Atan2:
		if t == types.F64 {
			return bigmath.Nearest(bigmath.Atan2(x, second.Float()))
		}
		return math.Atan2(x, second.Float())
	case sem.Fma:
		return round(x*second.Float()) + third.Float()
	case sem.Ldexp:
		return math.Ldexp(x, int(min(max(second.Int(), -4096), 4096)))
	case sem.Mix:
		return round(x*round(1-third.Float())) + round(second.Float()*third.Float())
	case sem.Pow:
		y := second.Float()
		if !ev.unbounded && (x < 0 || x == 0 && y <= 0) {
			ev.failf("pow(%s, %s) is not defined", Format(first), Format(second))
		}
		if t == types.F64 {
			return bigmath.Nearest(bigmath.Pow(x, y))
		}
		return math.Pow(x, y)
	case sem.QuantizeToF16:
		return ev.round(types.F16, x)
	case sem.Smoothstep:
		s := saturate(round(round(third.Float()-x) / round(second.Float()-x)))
		return round(s*s) * round(3-2*s)
	case sem.Step:
		if x <= second.Float() {
			return 1
		}
		return 0
	}
	result := floatFunctions[b](x)
	if t == types.F64 && doubleFunctions[b] != nil {
		result = bigmath.Nearest(doubleFunctions[b](x))
	}
	if !ev.unbounded && (math.IsNaN(result) || !finite(result) && math.Abs(x) <= 1) {
		ev.failf("%s(%s) is not defined", b, Format(first))
	}
	return result
}

// CheckArguments finds the faults that some of a call's arguments cause. Those that are not constant are nil, and
// first is the type of the first.
func (ev *Evaluator) CheckArguments(b sem.Builtin, first *types.Type, args []*sem.Value) {
	last := args[len(args)-1]
	switch scalar := first.Scalar(); b {
	case sem.Clamp:
		for i := 0; args[1] != nil && last != nil && i < first.Lanes(); i++ {
			if low, high := Lane(args[1], i), Lane(last, i); compare(sem.OpGt, low, high) {
				ev.failf("clamp's low bound %s is above its high bound %s", Format(low), Format(high))
			}
		}
	case sem.Smoothstep:
		for i := 0; args[0] != nil && args[1] != nil && i < first.Lanes(); i++ {
			if edge := Lane(args[0], i); compare(sem.OpEq, edge, Lane(args[1], i)) {
				ev.failf("smoothstep's edges must differ, but both are %s", Format(edge))
			}
		}
	case sem.ExtractBits, sem.InsertBits:
		if offset := args[len(args)-2]; offset != nil && last != nil && offset.Bits+last.Bits > uint64(scalar.Bits()) {
			ev.failf("offset %d and count %d reach past the %d bits of %s", offset.Bits, last.Bits, scalar.Bits(), scalar)
		}
	case sem.Ldexp:
		greatest := [...]int64{2: 16, 4: 128, 8: 1024}[scalar.Size]
		for i := 0; last != nil && i < first.Lanes(); i++ {
			if exponent := Lane(last, i).Int(); exponent > greatest {
				ev.failf("the exponent %d is above %d, the most for %s", exponent, greatest, scalar)
			}
		}
	case sem.QuadBroadcast:
		if last != nil && last.Bits >= 4 {
			ev.failf("the id %s is not in a quad: it must be from 0 to 3", Format(last))
		}
	case sem.SubgroupBroadcast, sem.SubgroupShuffle, sem.SubgroupShuffleXor, sem.SubgroupShuffleUp, sem.SubgroupShuffleDown:
		if last != nil && last.Bits >= 128 {
			ev.failf("%s is not in any subgroup: it must be from 0 to 127", Format(last))
		}
	}
}
