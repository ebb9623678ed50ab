package passes

import (
	"math"
	"math/bits"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// interval bounds a bool or a 32-bit integer, or every component of a vector of them. Both ends are included,
// and are numbers as the type reads them: an i32 may be negative.
type interval struct{ lo, hi int64 }

func exactly(n int64) interval { return interval{n, n} }

var (
	isFalse = exactly(0)
	isTrue  = exactly(1)
	anyBool = interval{0, 1}
)

// ranged reports whether values of t have intervals.
func ranged(t ir.TypeID) bool { return t >= ir.Bool && t < ir.U64 }

// whole is all of t. For a type without intervals it is merely not a single value.
func whole(t ir.TypeID) interval {
	switch t.Scalar() {
	case ir.Bool:
		return anyBool
	case ir.I32:
		return interval{math.MinInt32, math.MaxInt32}
	default:
		return interval{0, math.MaxUint32}
	}
}

func (a interval) single() bool             { return a.lo == a.hi }
func (a interval) within(b interval) bool   { return a.lo >= b.lo && a.hi <= b.hi }
func (a interval) join(b interval) interval { return interval{min(a.lo, b.lo), max(a.hi, b.hi)} }
func (a interval) meet(b interval) interval { return interval{max(a.lo, b.lo), min(a.hi, b.hi)} }

// wrap gives what the numbers of a become in the integer type t.
func (a interval) wrap(t ir.TypeID) interval {
	all := whole(t)
	turns := (a.lo - all.lo) >> 32 << 32
	if wrapped := (interval{a.lo - turns, a.hi - turns}); wrapped.within(all) {
		return wrapped
	}
	return all
}

func (a interval) times(b interval, t ir.TypeID) interval {
	if high, low := bits.Mul64(uint64(max(-a.lo, a.hi)), uint64(max(-b.lo, b.hi))); high != 0 || low >= 1<<62 {
		return whole(t)
	}
	p, q, r, s := a.lo*b.lo, a.lo*b.hi, a.hi*b.lo, a.hi*b.hi
	return interval{min(p, q, r, s), max(p, q, r, s)}.wrap(t)
}

// fill is the least number of the form 2^k - 1 that is not below n.
func fill(n int64) int64 { return 1<<bits.Len64(uint64(n)) - 1 }

// combine bounds the result of a binary operation on operands of type t.
func combine(op ir.Op, t ir.TypeID, a, b interval) interval {
	switch op {
	case ir.Add:
		return interval{a.lo + b.lo, a.hi + b.hi}.wrap(t)
	case ir.Sub:
		return interval{a.lo - b.hi, a.hi - b.lo}.wrap(t)
	case ir.Mul:
		return a.times(b, t)
	case ir.Div:
		if b.lo > 0 {
			return interval{min(a.lo/b.lo, a.lo/b.hi), max(a.hi/b.lo, a.hi/b.hi)}
		}
	case ir.Rem:
		if a.single() && b.single() && b.lo > 0 {
			return exactly(a.lo % b.lo)
		}
		most := max(-b.lo, b.hi, 1) - 1
		return interval{max(min(a.lo, 0), -most), min(max(a.hi, 0), most)}
	case ir.Shl:
		if b.within(interval{0, 31}) {
			return a.times(interval{1 << b.lo, 1 << b.hi}, t)
		}
	case ir.Shr:
		if b.within(interval{0, 31}) {
			return interval{min(a.lo>>b.lo, a.lo>>b.hi), max(a.hi>>b.lo, a.hi>>b.hi)}
		}
	case ir.And, ir.Or, ir.Xor:
		return combineBits(op, t, a, b)
	case ir.Min:
		return interval{min(a.lo, b.lo), min(a.hi, b.hi)}
	case ir.Max:
		return interval{max(a.lo, b.lo), max(a.hi, b.hi)}
	case ir.Equal:
		return decide(a.single() && a == b, a.hi < b.lo || b.hi < a.lo)
	case ir.Less:
		return decide(a.hi < b.lo, a.lo >= b.hi)
	}
	return whole(t)
}

func combineBits(op ir.Op, t ir.TypeID, a, b interval) interval {
	known := a.single() && b.single()
	switch {
	case op == ir.And && known:
		return exactly(a.lo & b.lo)
	case op == ir.Or && known:
		return exactly(a.lo | b.lo)
	case known:
		return exactly(a.lo ^ b.lo)
	case a.lo < 0 && b.lo < 0:
		return whole(t)
	case op == ir.And && a.lo < 0:
		return interval{0, b.hi}
	case op == ir.And && b.lo < 0:
		return interval{0, a.hi}
	case op == ir.And:
		return interval{0, min(a.hi, b.hi)}
	case a.lo < 0 || b.lo < 0:
		return whole(t)
	}
	most := min(fill(max(a.hi, b.hi)), a.hi+b.hi)
	if op == ir.Or {
		return interval{max(a.lo, b.lo), most}
	}
	return interval{0, most}
}

func decide(always, never bool) interval {
	switch {
	case always:
		return isTrue
	case never:
		return isFalse
	default:
		return anyBool
	}
}
