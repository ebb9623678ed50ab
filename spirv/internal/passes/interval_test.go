package passes

import (
	"cmp"
	"testing"

	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// exact gives each operation's result before it wraps, and whether it is defined.
var exact = map[ir.Op]func(a, b int64) (int64, bool){
	ir.Add: func(a, b int64) (int64, bool) { return a + b, true },
	ir.Sub: func(a, b int64) (int64, bool) { return a - b, true },
	ir.Mul: func(a, b int64) (int64, bool) { return a * b, true },
	ir.Div: func(a, b int64) (int64, bool) { return a / cmp.Or(b, 1), b != 0 },
	ir.Rem: func(a, b int64) (int64, bool) { return a % cmp.Or(b, 1), b != 0 },
	ir.And: func(a, b int64) (int64, bool) { return a & b, true },
	ir.Or:  func(a, b int64) (int64, bool) { return a | b, true },
	ir.Xor: func(a, b int64) (int64, bool) { return a ^ b, true },
	ir.Shl: func(a, b int64) (int64, bool) { return a << (b & 31), b == b&31 },
	ir.Shr: func(a, b int64) (int64, bool) { return a >> (b & 31), b == b&31 },
	ir.Min: func(a, b int64) (int64, bool) { return min(a, b), true },
	ir.Max: func(a, b int64) (int64, bool) { return max(a, b), true },
}

func TestIntervalsHoldEveryResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ := rapid.SampledFrom([]ir.TypeID{ir.U32, ir.I32}).Draw(t, "type")
		all := whole(typ)
		number := rapid.OneOf(rapid.Int64Range(max(all.lo, -33), 33), rapid.Int64Range(all.lo, all.hi))
		around := func(n int64) interval { return exactly(n).join(exactly(number.Draw(t, "end"))) }
		for range 20 {
			x, y := number.Draw(t, "x"), number.Draw(t, "y")
			for _, b := range []interval{exactly(y), around(y)} {
				a := around(x)
				for op, apply := range exact {
					result, defined := apply(x, y)
					if result = int64(uint32(result-all.lo)) + all.lo; !defined {
						continue
					}
					if bounds := combine(op, typ, a, b); !exactly(result).within(bounds) {
						t.Fatalf("operation %d on %d in %v and %d in %v gives %d, outside %v", op, x, a, y, b, result, bounds)
					}
					if leavesAlone(op, a, b) && result != x {
						t.Fatalf("operation %d on %d in %v and %d in %v changes it to %d", op, x, a, y, b, result)
					}
				}
			}
		}
	})
}
