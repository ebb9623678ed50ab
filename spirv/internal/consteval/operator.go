package consteval

import (
	"math"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// Unary applies a prefix operator.
func (ev *Evaluator) Unary(op sem.Op, v *sem.Value) *sem.Value {
	t := v.Type
	switch {
	case t.Kind == types.KindVector:
		return ev.composite(t, func(i int) *sem.Value { return ev.Unary(op, v.Part(i)) })
	case op == sem.OpNot:
		return ev.Bool(v.Bits == 0)
	case op == sem.OpComplement:
		return ev.Scalar(t, ^v.Bits)
	case t.IsFloat():
		return ev.Scalar(t, v.Bits^1<<(t.Bits()-1))
	}
	return ev.Scalar(t, -v.Bits)
}

// Binary applies an infix operator whose result has type t. [Evaluator.CheckOperand] covers the faults that the right
// operand alone causes.
func (ev *Evaluator) Binary(op sem.Op, t *types.Type, x, y *sem.Value) *sem.Value {
	ev.begin(x, y)
	for i := 0; (op == sem.OpDiv || op == sem.OpRem) && !ev.unbounded && i < y.Type.Lanes(); i++ {
		if divisor := Lane(y, i); divisor.Type.IsFloat() && divisor.Float() == 0 {
			ev.failf("division by zero")
		}
	}
	if op == sem.OpMul && !x.Type.IsScalar() && !y.Type.IsScalar() &&
		(x.Type.Kind == types.KindMatrix || y.Type.Kind == types.KindMatrix) {
		return ev.product(t, x, y)
	}
	return ev.binary(op, t, x, y)
}

func (ev *Evaluator) binary(op sem.Op, t *types.Type, x, y *sem.Value) *sem.Value {
	switch {
	case !t.IsScalar():
		return ev.composite(t, func(i int) *sem.Value { return ev.binary(op, t.Elem, Lane(x, i), Lane(y, i)) })
	case op.IsComparison():
		return ev.Bool(compare(op, x, y))
	case t.IsFloat():
		if op == sem.OpRem && ev.Strict && t != types.F16 {
			ev.round(t, x.Float()/y.Float()) // WGSL defines the remainder by the quotient, which must fit too
		}
		return ev.float(t, floatOp(op, x.Float(), y.Float()))
	}
	return ev.Scalar(t, ev.intOp(op, x, y))
}

// product multiplies matrices and vectors.
func (ev *Evaluator) product(t *types.Type, x, y *sem.Value) *sem.Value {
	return ev.composite(t, func(i int) *sem.Value {
		switch {
		case t.Kind == types.KindMatrix:
			return ev.product(t.Elem, x, y.Part(i))
		case x.Type.Kind == types.KindVector:
			return ev.dot(x, y.Part(i))
		}
		return ev.dot(ev.composite(y.Type, func(column int) *sem.Value { return x.Part(column).Part(i) }), y)
	})
}

func (ev *Evaluator) dot(x, y *sem.Value) *sem.Value {
	t := x.Type.Scalar()
	sum := ev.binary(sem.OpMul, t, Lane(x, 0), Lane(y, 0))
	for i := 1; i < x.Type.Lanes(); i++ {
		sum = ev.binary(sem.OpAdd, t, sum, ev.binary(sem.OpMul, t, x.Part(i), y.Part(i)))
	}
	return sum
}

func compare(op sem.Op, x, y *sem.Value) bool {
	switch {
	case x.Type.IsFloat():
		return ordered(op, x.Float(), y.Float())
	case x.Type.IsSigned():
		return ordered(op, x.Int(), y.Int())
	}
	return ordered(op, x.Bits, y.Bits)
}

func ordered[T float64 | int64 | uint64](op sem.Op, x, y T) bool {
	switch op {
	case sem.OpEq:
		return x == y
	case sem.OpNe:
		return x != y
	case sem.OpLt:
		return x < y
	case sem.OpLe:
		return x <= y
	case sem.OpGt:
		return x > y
	}
	return x >= y
}

func floatOp(op sem.Op, x, y float64) float64 {
	switch op {
	case sem.OpAdd:
		return x + y
	case sem.OpSub:
		return x - y
	case sem.OpMul:
		return x * y
	case sem.OpDiv:
		return x / y
	}
	return math.Mod(x, y)
}

// intOp computes with integers or bools. Concrete integers wrap, except in a division or shift.
func (ev *Evaluator) intOp(op sem.Op, x, y *sem.Value) uint64 {
	t, a, b := x.Type, x.Int(), y.Int()
	abstract := t == types.AbstractInt
	var result int64
	var overflow bool
	switch op {
	case sem.OpAdd:
		result = a + b
		overflow = abstract && (result > a) != (b > 0)
	case sem.OpSub:
		result = a - b
		overflow = abstract && (result < a) != (b > 0)
	case sem.OpMul:
		result = a * b
		overflow = abstract && a != 0 && (result/a != b || a == -1 && b == math.MinInt64)
	case sem.OpDiv, sem.OpRem:
		result = divide(op, x, y)
		overflow = t.IsSigned() && b == -1 && x.Bits == 1<<(t.Bits()-1)
	case sem.OpAnd, sem.OpLogicalAnd:
		result = a & b
	case sem.OpOr, sem.OpLogicalOr:
		result = a | b
	case sem.OpXor:
		result = a ^ b
	case sem.OpShl:
		result = a << y.Bits
		overflow = shiftRight(ev.Scalar(t, uint64(result)), y.Bits) != a
	case sem.OpShr:
		result = shiftRight(x, y.Bits)
	}
	if overflow {
		ev.failf("%s %s %s does not fit in %s", Format(x), op, Format(y), t)
	}
	return uint64(result)
}

func shiftRight(v *sem.Value, count uint64) int64 {
	if v.Type.IsSigned() {
		return v.Int() >> count
	}
	return int64(v.Bits >> count)
}

func divide(op sem.Op, x, y *sem.Value) int64 {
	switch signed := x.Type.IsSigned(); {
	case y.Bits == 0:
		return 0
	case signed && op == sem.OpDiv:
		return x.Int() / y.Int()
	case signed:
		return x.Int() % y.Int()
	case op == sem.OpDiv:
		return int64(x.Bits / y.Bits)
	}
	return int64(x.Bits % y.Bits)
}

// CheckOperand finds the faults that a constant right operand causes, whatever the left one's value.
func (ev *Evaluator) CheckOperand(op sem.Op, left *types.Type, right *sem.Value) {
	scalar := left.Scalar()
	if !scalar.IsInt() {
		return
	}
	for i := range right.Type.Lanes() {
		switch bits := Lane(right, i).Bits; {
		case (op == sem.OpDiv || op == sem.OpRem) && bits == 0:
			ev.failf("division by zero")
		case (op == sem.OpShl || op == sem.OpShr) && scalar != types.AbstractInt && bits >= uint64(scalar.Bits()):
			ev.failf("the shift count %d must be less than %d, the width of %s", bits, scalar.Bits(), scalar)
		}
	}
}
