package randprog

import (
	"math"
	"math/bits"
)

type notation uint8

const (
	notationCall notation = iota
	notationInfix
	notationPrefix
)

// operands holds one component of each argument.
type operands [4]uint64

// operation is an operator or a built-in function, with its meaning. It has either each or whole.
type operation struct {
	name     string
	notation notation
	// each gives one component of the result. t is the scalar type of the first argument.
	each func(t *dataType, x operands) uint64
	// whole gives all of the result.
	whole func(e *expr, args [][]uint64) []uint64
}

func asFloat(cell uint64) float64 { return math.Float64frombits(cell) }

// floatCell has only one zero: devices need not keep its sign, and programs never look at it.
func floatCell(f float64) uint64 {
	if f == 0 {
		return 0
	}
	return math.Float64bits(f)
}

func boolCell(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func less(t *dataType, a, b uint64) bool {
	switch {
	case t.kind == kindF32:
		return asFloat(a) < asFloat(b)
	case t.isSigned():
		return t.extend(a) < t.extend(b)
	}
	return a < b
}

func choose(condition bool, ifTrue, ifFalse uint64) uint64 {
	if condition {
		return ifTrue
	}
	return ifFalse
}

func smaller(t *dataType, a, b uint64) uint64 { return choose(less(t, a, b), a, b) }
func larger(t *dataType, a, b uint64) uint64  { return choose(less(t, a, b), b, a) }

func sum(t *dataType, a, b uint64) uint64 {
	if t.kind == kindF32 {
		return floatCell(asFloat(a) + asFloat(b))
	}
	return t.wrap(a + b)
}

func product(t *dataType, a, b uint64) uint64 {
	if t.kind == kindF32 {
		return floatCell(asFloat(a) * asFloat(b))
	}
	return t.wrap(a * b)
}

func negated(t *dataType, a uint64) uint64 {
	if t.kind == kindF32 {
		return floatCell(-asFloat(a))
	}
	return t.wrap(-a)
}

// divide gives a and 0 for a zero divisor. Go agrees with WGSL on the most negative number divided by -1.
func divide(t *dataType, a, b uint64) (quotient, remainder uint64) {
	switch {
	case b == 0:
		return a, 0
	case t.isSigned():
		return t.wrap(uint64(t.extend(a) / t.extend(b))), t.wrap(uint64(t.extend(a) % t.extend(b)))
	}
	return a / b, a % b
}

func converted(from, to *dataType, cell uint64) uint64 {
	switch {
	case to.kind == kindBool:
		return boolCell(cell != 0)
	case to.kind == kindF32 && from.isSigned():
		return floatCell(float64(from.extend(cell)))
	case to.kind == kindF32:
		return floatCell(float64(cell))
	case from.kind == kindF32 && to.isSigned():
		return to.wrap(uint64(int64(asFloat(cell))))
	case from.kind == kindF32:
		return uint64(max(asFloat(cell), 0))
	}
	return to.wrap(uint64(from.extend(cell)))
}

// field is the part of a word that extractBits and insertBits work on.
func field(offset, count uint64) (start, length uint64) {
	start = min(offset, 32)
	return start, min(count, 32-start)
}

func infix(name string, f func(t *dataType, a, b uint64) uint64) *operation {
	return &operation{name: name, notation: notationInfix, each: func(t *dataType, x operands) uint64 { return f(t, x[0], x[1]) }}
}

func prefix(name string, f func(t *dataType, a uint64) uint64) *operation {
	return &operation{name: name, notation: notationPrefix, each: func(t *dataType, x operands) uint64 { return f(t, x[0]) }}
}

func named(name string, each func(t *dataType, x operands) uint64) *operation {
	return &operation{name: name, each: each}
}

func onWord(name string, f func(uint32) int) *operation {
	return named(name, func(_ *dataType, x operands) uint64 { return uint64(uint32(f(uint32(x[0])))) })
}

func rounding(name string, f func(float64) float64) *operation {
	return named(name, func(_ *dataType, x operands) uint64 { return floatCell(f(asFloat(x[0]))) })
}

var (
	opAdd      = infix("+", sum)
	opSubtract = infix("-", func(t *dataType, a, b uint64) uint64 { return sum(t, a, negated(t, b)) })
	opMultiply = infix("*", product)
	opDivide   = infix("/", func(t *dataType, a, b uint64) uint64 { q, _ := divide(t, a, b); return q })
	opModulo   = infix("%", func(t *dataType, a, b uint64) uint64 { _, r := divide(t, a, b); return r })
	opAnd      = infix("&", func(_ *dataType, a, b uint64) uint64 { return a & b })
	opOr       = infix("|", func(_ *dataType, a, b uint64) uint64 { return a | b })
	opXor      = infix("^", func(_ *dataType, a, b uint64) uint64 { return a ^ b })
	opAndThen  = infix("&&", func(_ *dataType, a, b uint64) uint64 { return a & b })
	opOrElse   = infix("||", func(_ *dataType, a, b uint64) uint64 { return a | b })

	opShiftLeft  = infix("<<", func(t *dataType, a, b uint64) uint64 { return t.wrap(a << (b % t.bits())) })
	opShiftRight = infix(">>", func(t *dataType, a, b uint64) uint64 {
		return choose(t.isSigned(), t.wrap(uint64(t.extend(a)>>(b%t.bits()))), a>>(b%t.bits()))
	})

	opEqual    = infix("==", func(_ *dataType, a, b uint64) uint64 { return boolCell(a == b) })
	opNotEqual = infix("!=", func(_ *dataType, a, b uint64) uint64 { return boolCell(a != b) })
	opLess     = infix("<", func(t *dataType, a, b uint64) uint64 { return boolCell(less(t, a, b)) })
	opGreater  = infix(">", func(t *dataType, a, b uint64) uint64 { return boolCell(less(t, b, a)) })
	opAtMost   = infix("<=", func(t *dataType, a, b uint64) uint64 { return boolCell(!less(t, b, a)) })
	opAtLeast  = infix(">=", func(t *dataType, a, b uint64) uint64 { return boolCell(!less(t, a, b)) })

	opNegate     = prefix("-", negated)
	opComplement = prefix("~", func(t *dataType, a uint64) uint64 { return t.wrap(^a) })
	opNot        = prefix("!", func(_ *dataType, a uint64) uint64 { return a ^ 1 })

	opMin    = named("min", func(t *dataType, x operands) uint64 { return smaller(t, x[0], x[1]) })
	opMax    = named("max", func(t *dataType, x operands) uint64 { return larger(t, x[0], x[1]) })
	opClamp  = named("clamp", func(t *dataType, x operands) uint64 { return smaller(t, larger(t, x[0], x[1]), x[2]) })
	opAbs    = named("abs", func(t *dataType, x operands) uint64 { return choose(less(t, x[0], 0), negated(t, x[0]), x[0]) })
	opSelect = named("select", func(_ *dataType, x operands) uint64 { return choose(x[2] != 0, x[1], x[0]) })
	opFMA    = named("fma", func(t *dataType, x operands) uint64 { return sum(t, product(t, x[0], x[1]), x[2]) })
	opSign   = named("sign", func(t *dataType, x operands) uint64 {
		size := converted(boolType, t, boolCell(x[0] != 0))
		return choose(less(t, x[0], 0), negated(t, size), size)
	})

	roundings = []*operation{
		rounding("floor", math.Floor), rounding("ceil", math.Ceil), rounding("trunc", math.Trunc), rounding("round", math.RoundToEven),
	}

	bitCounts = []*operation{
		onWord("countOneBits", bits.OnesCount32),
		onWord("countLeadingZeros", bits.LeadingZeros32),
		onWord("countTrailingZeros", bits.TrailingZeros32),
		onWord("reverseBits", func(w uint32) int { return int(bits.Reverse32(w)) }),
		onWord("firstTrailingBit", func(w uint32) int { return bits.Len32(w&-w) - 1 }),
		named("firstLeadingBit", func(t *dataType, x operands) uint64 {
			return t.wrap(uint64(bits.Len32(uint32(choose(less(t, x[0], 0), ^x[0], x[0]))) - 1))
		}),
	}

	opExtractBits = named("extractBits", func(t *dataType, x operands) uint64 {
		start, length := field(x[1], x[2])
		if length == 0 {
			return 0
		}
		atTop := x[0] << (64 - start - length)
		return t.wrap(choose(t.isSigned(), uint64(int64(atTop)>>(64-length)), atTop>>(64-length)))
	})
	opInsertBits = named("insertBits", func(_ *dataType, x operands) uint64 {
		start, length := field(x[2], x[3])
		mask := (uint64(1)<<length - 1) << start
		return x[0]&^mask | x[1]<<start&mask
	})

	// opConvert and opBitcast are spelt with their result's type. opBitcast is for integers of one size.
	opConvert = &operation{whole: func(e *expr, args [][]uint64) []uint64 {
		result := make([]uint64, len(args[0]))
		for i, cell := range args[0] {
			result[i] = converted(e.args[0].typ.scalar(), e.typ.scalar(), cell)
		}
		return result
	}}
	opBitcast = named("bitcast", func(_ *dataType, x operands) uint64 { return x[0] })
)

// atomicNames gives the atomic function that applies each commutative operation.
var atomicNames = map[*operation]string{
	opAdd: "atomicAdd", opSubtract: "atomicSub", opMin: "atomicMin", opMax: "atomicMax",
	opAnd: "atomicAnd", opOr: "atomicOr", opXor: "atomicXor",
}
