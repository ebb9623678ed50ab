package randprog

import (
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/trapsidecar"
)

// Floats are multiples of floatStep and at most largestFloat in size. Their products and short sums then fit in an
// f32, so a device may fuse and reorder them without rounding.
const (
	floatStep    = 0.5
	largestFloat = 1024
)

// value evaluates e from left to right. The result is never a part of a variable.
func (in *invocation) value(e *expr) []uint64 {
	switch e.kind {
	case exprLiteral:
		return []uint64{e.cell}
	case exprLength:
		return []uint64{uint64(e.variable.typ.length)}
	case exprAddress:
		return in.locate(e.args[0]).cells
	case exprSwizzle:
		vector, picked := in.value(e.args[0]), make([]uint64, len(e.picks))
		for i, pick := range e.picks {
			picked[i] = vector[pick]
		}
		return picked
	case exprConstruct:
		cells := slices.Concat(in.values(e.args)...)
		if len(cells) == 0 {
			return make([]uint64, e.typ.cells())
		}
		return slices.Repeat(cells, e.typ.cells()/len(cells))
	case exprCall:
		return in.call(e.callee, in.values(e.args))
	case exprOperate:
		if e.op != opAndThen && e.op != opOrElse {
			return in.apply(e, in.values(e.args))
		}
		if first := in.value(e.args[0]); first[0] == boolCell(e.op == opOrElse) {
			return first
		}
		return in.value(e.args[1])
	}
	return in.load(in.locate(e), e.typ)
}

func (in *invocation) values(list []*expr) [][]uint64 {
	all := make([][]uint64, len(list))
	for i, e := range list {
		all[i] = in.value(e)
	}
	return all
}

func (in *invocation) call(f *function, args [][]uint64) []uint64 {
	caller := in.at
	for i, v := range f.parameters {
		in.own[v.id] = args[i]
	}
	if in.block(f.body) != flowReturn && f.last != nil {
		in.statement(f.last)
	}
	in.at = caller
	return in.returned
}

func (in *invocation) apply(e *expr, args [][]uint64) (result []uint64) {
	if (e.op == opDivide || e.op == opModulo) && slices.Contains(args[1], 0) {
		in.fault(trapsidecar.DivisionByZero, 0)
	}
	if e.op.whole != nil {
		result = e.op.whole(e, args)
	} else {
		result = make([]uint64, e.typ.cells())
		for i := range result {
			var x operands
			for j, arg := range args {
				x[j] = arg[i%len(arg)] // a scalar goes with every component
			}
			result[i] = e.op.each(e.args[0].typ.scalar(), x)
		}
	}
	if e.typ.scalar().kind == kindF32 && slices.ContainsFunc(result, mayBeRounded) {
		panic(unportable("a float may be rounded"))
	}
	return result
}

func mayBeRounded(cell uint64) bool {
	return math.Abs(asFloat(cell)) > largestFloat || math.Mod(asFloat(cell), floatStep) != 0
}

// locate finds the cells that e names. Anything but a part of a variable gets cells of its own.
func (in *invocation) locate(e *expr) location {
	switch e.kind {
	case exprVariable:
		if shared := in.shared[e.variable.id]; shared != nil {
			return location{shared.cells, shared.accesses}
		}
		return location{cells: in.own[e.variable.id]}
	case exprMember:
		return in.locate(e.args[0]).part(e.args[0].typ, e.picks[0])
	case exprIndex:
		whole, of := in.locate(e.args[0]), e.args[0].typ
		subscript := in.value(e.args[1])[0]
		if subscript >= uint64(of.length) {
			in.fault(trapsidecar.OutOfBounds, subscript)
			return location{}
		}
		return whole.part(of, int(subscript))
	}
	return location{cells: in.value(e)}
}
