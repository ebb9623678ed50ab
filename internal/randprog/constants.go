package randprog

import "slices"

// WGSL refuses in a constant expression much that it defines at run time, such as x / 0 or a shift by 32.
// These rules tell the printer which constants to hide, so that any tree is a valid program.

// isConstant says whether e is printed as a constant expression. An operation never is.
func (e *expr) isConstant() bool {
	switch e.kind {
	case exprLiteral:
		return true
	case exprVariable:
		return e.variable.space == spaceConstant
	case exprIndex:
		return allConstant(e.args) && !e.hidesSubscript()
	case exprMember, exprSwizzle, exprConstruct:
		return allConstant(e.args)
	}
	return false
}

func allConstant(list []*expr) bool {
	return !slices.ContainsFunc(list, func(e *expr) bool { return !e.isConstant() })
}

// mayBeRefused says that e is a constant, and not plainly made of literals that are all allowed.
func (e *expr) mayBeRefused(allowed func(cell uint64) bool) bool {
	switch {
	case e.kind == exprLiteral:
		return !allowed(e.cell)
	case !e.isConstant():
		return false
	case e.kind == exprConstruct && len(e.args) > 0:
		return slices.ContainsFunc(e.args, func(part *expr) bool { return part.mayBeRefused(allowed) })
	}
	return true
}

func (e *expr) hidesSubscript() bool {
	return e.args[1].mayBeRefused(func(cell uint64) bool { return cell < uint64(e.args[0].typ.length) })
}

// operandToHide gives the place of an operand, or -1.
func operandToHide(op *operation, args []*expr) int {
	t, last := args[0].typ.scalar(), len(args)-1
	refused := false
	switch op {
	case opDivide, opModulo:
		refused = args[last].mayBeRefused(func(cell uint64) bool { return cell != 0 })
	case opShiftLeft, opShiftRight:
		refused = args[last].mayBeRefused(func(cell uint64) bool { return cell < t.bits() })
	case opClamp:
		refused = pairMayBeRefused(args[last-1], args[last], func(low, high uint64) bool { return !less(t, high, low) })
	case opExtractBits, opInsertBits:
		refused = pairMayBeRefused(args[last-1], args[last], func(offset, count uint64) bool { return offset+count <= 32 })
	}
	if refused || allConstant(args) {
		return last
	}
	return -1
}

func pairMayBeRefused(a, b *expr, allowed func(a, b uint64) bool) bool {
	return a.isConstant() && b.mayBeRefused(func(cell uint64) bool { return a.kind == exprLiteral && allowed(a.cell, cell) })
}
