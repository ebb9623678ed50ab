package randprog

import "slices"

// largestOperand bounds the floats that are stored or multiplied, which keeps all others below largestFloat.
const largestOperand = 15

var comparisons = []*operation{opEqual, opNotEqual, opLess, opGreater, opAtMost, opAtLeast}

// extreme gives an integer at or near a place where arithmetic wraps or changes sign.
func (g *generator) extreme(t *dataType) uint64 {
	edge := oneOf(g, 0, 0, uint64(1)<<(t.bits()-1), uint64(1)<<(t.bits()-1), 1<<31, 1<<32, uint64(1)<<g.random.Uint64N(t.bits()))
	return t.wrap(edge + uint64(oneOf(g, 0, 0, -1, -1, 1, g.between(-8, 8))))
}

func (g *generator) cell(t *dataType) uint64 {
	switch kind := g.between(0, 9); {
	case t.kind == kindBool:
		return boolCell(kind < 5)
	case t.kind == kindF32:
		return floatCell(float64(g.between(-largestOperand, largestOperand)))
	case kind < 4:
		return uint64(g.between(0, 9))
	case kind < 6:
		return uint64(g.between(0, 300))
	case kind < 8:
		return g.extreme(t)
	}
	return t.wrap(g.random.Uint64())
}

// cells appends a random value of any type.
func (g *generator) cells(to []uint64, t *dataType) []uint64 {
	if t.isScalar() {
		return append(to, g.cell(t))
	}
	for i := range t.parts() {
		to = g.cells(to, t.part(i))
	}
	return to
}

// splat gives a scalar, or a vector of its copies.
func splat(t *dataType, cell uint64) *expr {
	if t.isScalar() {
		return literal(t, cell)
	}
	return construct(t, literal(t.element, cell))
}

// fromParts builds a value out of one expression for each part.
func fromParts(t *dataType, part func(*dataType) *expr) *expr {
	e := construct(t)
	for i := range t.parts() {
		e.args = append(e.args, part(t.part(i)))
	}
	return e
}

func (g *generator) constant(t *dataType) *expr {
	if t.isScalar() {
		return literal(t, g.cell(t))
	}
	return fromParts(t, g.constant)
}

// recent picks among the sources that fit, the later ones more often. It gives nil if none does.
func (g *generator) recent(fits func(source) bool) *expr {
	fitting := slices.DeleteFunc(slices.Clone(g.scope), func(s source) bool { return !fits(s) })
	if len(fitting) == 0 {
		return nil
	}
	return fitting[max(g.random.IntN(len(fitting)), g.random.IntN(len(fitting)))].clone()
}

// step selects a part of e that holds the wanted type, or any part if that is nil.
func (g *generator) step(e *expr, wanted *dataType, depth int) *expr {
	t := e.typ
	part := g.random.IntN(t.parts())
	switch {
	case t.kind == kindStruct:
		for wanted != nil && !t.part(part).holds(wanted) {
			part = g.random.IntN(t.parts())
		}
		return member(e, part)
	case depth >= 0 && g.chance(40+weightIf(t.kind == kindArray, 40)):
		return index(e, g.subscript(e, depth))
	case t.kind == kindVector:
		return member(e, part)
	}
	return index(e, number(part))
}

func (g *generator) descend(e *expr, wanted *dataType, depth int) *expr {
	for e.typ != wanted {
		e = g.step(e, wanted, depth)
	}
	return e
}

func lengthOf(array *expr) *expr {
	if array.typ.runtimeSized {
		return &expr{kind: exprLength, typ: u32Type, variable: array.variable}
	}
	return number(array.typ.length)
}

// subscript gives an index in the ways that the compiler can prove safe and, in a reckless program, in some that
// only look so.
func (g *generator) subscript(of *expr, depth int) *expr {
	length, raw := of.typ.length, g.expr(u32Type, depth-1)
	if g.reckless && g.chance(35) {
		signed := convert(i32Type, raw)
		return oneOf(g, raw, operate(opModulo, raw, number(length+g.between(1, 2))), operate(opMin, raw, lengthOf(of)),
			operate(opSubtract, operate(opModulo, raw, lengthOf(of)), number(1)), operate(opAnd, raw, number(length)),
			operate(opModulo, signed, literal(i32Type, uint64(length))), operate(opMin, signed, literal(i32Type, uint64(length-1))))
	}
	switch g.between(0, 5) {
	case 0:
		return operate(opAnd, raw, number(length-1))
	case 1:
		return operate(opMin, raw, number(length-1))
	case 2:
		return operate(opClamp, convert(i32Type, raw), literal(i32Type, 0), literal(i32Type, uint64(length-1)))
	}
	return operate(opModulo, raw, lengthOf(of))
}

func (g *generator) leaf(t *dataType, depth int) *expr {
	// The main input is in every scope, and slow to compile, so it is mostly passed over.
	anySource := g.chance(25)
	from := g.recent(func(s source) bool { return s.typ.holds(t) && (anySource || s.variable != g.words) })
	switch {
	case from != nil && g.chance(90):
		return g.descend(from, t, depth)
	case depth < 0 || g.chance(15):
		return g.constant(t)
	case t.kind == kindBool:
		return g.comparison(t, 0)
	case t.kind == kindF32:
		return g.floatFromInteger(t, 0)
	case t.isScalar():
		return convert(t, g.leaf(oneOf(g, u32Type, i32Type), depth-1))
	}
	return g.assemble(t, 0)
}

// expr gives an expression of the type t, with about depth operations from top to bottom.
func (g *generator) expr(t *dataType, depth int) *expr {
	if depth <= 0 || g.chance(10) {
		return g.leaf(t, depth)
	}
	if f := g.callable(t); f != nil && g.chance(20) {
		if call := g.call(f); call != nil {
			return call
		}
	}
	switch {
	case t.kind > kindVector:
		return oneOf(g, g.leaf, g.assemble)(t, depth-1)
	case t.kind == kindVector && g.chance(25):
		return oneOf(g, g.assemble, g.swizzle)(t, depth-1)
	case g.chance(7):
		condition := oneOf(g, boolType, t.withScalar(boolType))
		return operate(opSelect, g.expr(t, depth-1), g.operand(t, depth-1), g.expr(condition, depth-1))
	case t.scalar().kind == kindBool:
		return g.condition(t, depth-1)
	case t.scalar().kind == kindF32:
		return g.float(t, depth-1)
	}
	return g.integer(t, depth-1)
}

// operand is often a constant, since most rewrites in a compiler need one.
func (g *generator) operand(t *dataType, depth int) *expr {
	if g.chance(45) {
		return g.constant(t)
	}
	return g.expr(t, depth)
}

func (g *generator) assemble(t *dataType, depth int) *expr {
	switch {
	case t.cells() > 16:
		return construct(t)
	case t.kind == kindVector && g.chance(20):
		return construct(t, g.expr(t.element, depth))
	case t.kind == kindVector && t.length > 2 && g.chance(20):
		return construct(t, g.expr(vectorOf(t.element, t.length-1), depth), g.operand(t.element, depth))
	}
	return fromParts(t, func(part *dataType) *expr { return g.operand(part, depth-1) })
}

func (g *generator) swizzle(t *dataType, depth int) *expr {
	from := g.expr(vectorOf(t.element, g.between(2, 4)), depth)
	e := &expr{kind: exprSwizzle, typ: t, args: []*expr{from}}
	for range t.length {
		e.picks = append(e.picks, g.random.IntN(from.typ.length))
	}
	return e
}

func (g *generator) comparison(t *dataType, depth int) *expr {
	of := t.withScalar(g.numberType())
	a, b := g.expr(of, depth), g.operand(of, depth)
	switch {
	case of.isInteger() && g.chance(30): // one that invocations are likely to disagree on
		a, b = operate(oneOf(g, opAnd, opModulo), a, literal(of, oneOf[uint64](g, 3, 5, 7))), literal(of, uint64(g.between(0, 3)))
	case of.isInteger() && g.chance(20):
		b = literal(of, oneOf(g, 0, 0, 1, of.wrap(^uint64(0))))
	}
	if g.chance(15) {
		a, b = b, a
	}
	return compare(oneOf(g, comparisons...), a, b)
}

func (g *generator) condition(t *dataType, depth int) *expr {
	return pick(g, []option[*expr]{
		{12, func() *expr { return g.comparison(t, depth) }},
		{weightIf(t.isScalar(), 3), func() *expr { return operate(oneOf(g, opAndThen, opOrElse), g.expr(t, depth), g.expr(t, depth+1)) }},
		{1, func() *expr {
			return operate(oneOf(g, opAnd, opOr, opEqual, opNotEqual), g.expr(t, depth), g.expr(t, depth))
		}},
		{1, func() *expr { return operate(opNot, g.expr(t, depth+1)) }},
		{1, func() *expr { return convert(t, g.expr(t.withScalar(g.numberType()), depth)) }},
		{weightIf(t.isScalar() && g.vectors, 2), func() *expr {
			return operateTo(t, oneOf(g, opAny, opAll), g.comparison(vectorOf(t, g.between(2, 4)), depth))
		}},
	})
}

func (g *generator) divisor(t *dataType, depth int) *expr {
	switch {
	case g.chance(55):
		return splat(t, max(g.cell(t.scalar()), 1))
	case g.reckless && g.chance(60):
		return g.expr(t, depth)
	}
	return operate(oneOf(g, opOr, opMax), g.expr(t, depth), splat(t, 1))
}

// amount gives a number of bits, which at run time may be too many.
func (g *generator) amount(t *dataType, most uint64, depth int) *expr {
	if g.chance(60) {
		return splat(t, oneOf(g, 1, most-1, most, g.random.Uint64N(most), g.random.Uint64N(8)))
	}
	return g.expr(t, depth)
}

// rightOperand suits a binary operation on the integer type t.
func (g *generator) rightOperand(op *operation, t *dataType, depth int) *expr {
	switch op {
	case opDivide, opModulo:
		return g.divisor(oneOf(g, t, t, t.scalar()), depth)
	case opShiftLeft, opShiftRight:
		return g.amount(t.withScalar(u32Type), t.scalar().bits(), depth)
	case opAdd, opSubtract, opMultiply:
		return g.operand(oneOf(g, t, t, t.scalar()), depth)
	}
	return g.operand(t, depth)
}

func (g *generator) arithmetic() *operation {
	return oneOf(g, opAdd, opAdd, opAdd, opSubtract, opSubtract, opMultiply, opMultiply, opDivide, opModulo, opAnd, opOr, opXor,
		opShiftLeft, opShiftRight)
}

func (g *generator) integer(t *dataType, depth int) *expr {
	scalar := t.scalar()
	narrow, signed := !scalar.isWide(), scalar.isSigned()
	first := func() *expr { return g.expr(t, depth) }
	bitCount := func() *expr { return g.amount(u32Type, 32, depth-1) }
	return pick(g, []option[*expr]{
		{40, func() *expr { op := g.arithmetic(); return operate(op, first(), g.rightOperand(op, t, depth)) }},
		{2, func() *expr { return operate(opSubtract, g.constant(t), first()) }},
		{1, func() *expr {
			return operate(oneOf(g, opShiftLeft, opShiftRight), g.constant(t), g.expr(t.withScalar(u32Type), depth))
		}},
		{3, func() *expr { return g.twice(t, depth) }},
		{6, func() *expr { return operate(oneOf(g, opMin, opMax), first(), g.operand(t, depth)) }},
		{2, func() *expr { return operate(opClamp, first(), g.operand(t, depth-1), g.operand(t, depth-1)) }},
		{2, func() *expr { return operate(oneOf(g, opComplement, opAbs), first()) }},
		{weightIf(signed, 4), func() *expr { return operate(oneOf(g, opNegate, opSign, opAbs), first()) }},
		{weightIf(narrow, 4), func() *expr { return operate(oneOf(g, bitCounts...), first()) }},
		{weightIf(narrow, 2), func() *expr { return operate(opExtractBits, first(), bitCount(), bitCount()) }},
		{weightIf(narrow, 1), func() *expr { return operate(opInsertBits, first(), g.operand(t, depth), bitCount(), bitCount()) }},
		{5 + weightIf(g.wide, 15), func() *expr { return convert(t, g.expr(t.withScalar(g.integerType()), depth)) }},
		{5, func() *expr { return convert(t, g.condition(t.withScalar(boolType), depth)) }},
		{weightIf(narrow, 1), func() *expr {
			return operateTo(t, opBitcast, g.expr(t.withScalar(oneOf(g, u32Type, i32Type)), depth))
		}},
		{weightIf(narrow && g.floats, 12), func() *expr { return convert(t, g.grownFloat(t.withScalar(f32Type), depth)) }},
		{weightIf(t.isScalar() && g.vectors, 3), func() *expr {
			vector := vectorOf(t, g.between(2, 4))
			return operateTo(t, opDot, g.expr(vector, depth), g.operand(vector, depth))
		}},
		{weightIf(t.isScalar() && g.vectors, 3), func() *expr {
			return member(g.expr(vectorOf(t, g.between(2, 4)), depth+1), g.between(0, 1))
		}},
		{weightIf(t.isScalar() && narrow, 1), func() *expr {
			return operateTo(t, onBytes[t].dot, g.expr(u32Type, depth), g.operand(u32Type, depth))
		}},
		{weightIf(t == u32Type && g.vectors, 2), func() *expr {
			of := oneOf(g, u32Type, i32Type)
			return operateTo(t, oneOf(g, onBytes[of].pack, onBytes[of].packClamped), g.expr(vectorOf(of, 4), depth))
		}},
		{weightIf(t.length == 4 && narrow, 6), func() *expr { return operateTo(t, onBytes[scalar].unpack, g.expr(u32Type, depth)) }},
	})
}

// twice uses one value on both sides, as in x / x, which optimisers replace by what is nearly always right.
func (g *generator) twice(t *dataType, depth int) *expr {
	x := g.leaf(t, depth-1)
	with := func(op *operation) *expr { return operate(op, x.clone(), x.clone()) }
	if !g.reckless && g.chance(50) {
		return with(oneOf(g, opSubtract, opXor, opMultiply, opMin))
	}
	return oneOf(g, with(opDivide), with(opModulo), operate(opSubtract, with(opModulo), with(opDivide)))
}

func (g *generator) floatFromInteger(t *dataType, depth int) *expr {
	of := t.withScalar(oneOf(g, u32Type, i32Type))
	return convert(t, operate(oneOf(g, opAnd, opModulo), g.expr(of, depth), splat(of, largestOperand)))
}

// float gives a whole number that is at most largestOperand in size.
func (g *generator) float(t *dataType, depth int) *expr {
	return pick(g, []option[*expr]{
		{3, func() *expr { return g.floatFromInteger(t, depth) }},
		{4, func() *expr {
			return operate(opClamp, g.grownFloat(t, depth), splat(t, floatCell(-largestOperand)), splat(t, floatCell(largestOperand)))
		}},
		{2, func() *expr { return operate(oneOf(g, opNegate, opAbs, opSign), g.expr(t, depth)) }},
		{2, func() *expr { return operate(oneOf(g, opMin, opMax), g.expr(t, depth), g.operand(t, depth)) }},
		{1, func() *expr { return convert(t, g.expr(t.withScalar(boolType), depth)) }},
		{1, func() *expr {
			return operate(oneOf(g, roundings...), operate(opMultiply, g.expr(t, depth), literal(f32Type, floatCell(floatStep))))
		}},
	})
}

// grownFloat gives a whole number that may be too large to be an operand again.
func (g *generator) grownFloat(t *dataType, depth int) *expr {
	var matrix *dataType
	if len(g.composites) > 0 && g.composites[0].kind == kindMatrix {
		matrix = g.composites[0]
	}
	return pick(g, []option[*expr]{
		{4, func() *expr {
			return operate(oneOf(g, opAdd, opSubtract, opMultiply), g.expr(t, depth), g.operand(t, depth))
		}},
		{1, func() *expr { return operate(opFMA, g.expr(t, depth), g.operand(t, depth), g.operand(t, depth)) }},
		{weightIf(t.isScalar() && g.vectors, 1), func() *expr {
			vector := vectorOf(t, g.between(2, 4))
			return operateTo(t, opDot, g.expr(vector, depth), g.expr(vector, depth))
		}},
		{weightIf(matrix != nil && matrix.element == t, 6), func() *expr {
			return operateTo(t, opMatrixTimesVector, g.expr(matrix, depth), g.expr(vectorOf(f32Type, matrix.length), depth))
		}},
		{weightIf(matrix != nil && matrix.length == t.length, 6), func() *expr {
			return operateTo(t, opVectorTimesMatrix, g.expr(matrix.element, depth), g.expr(matrix, depth))
		}},
	})
}

// callable picks a function that there is room to expand here, with the result t unless that is nil.
func (g *generator) callable(t *dataType) *function {
	if g.pure || len(g.functions) == 0 {
		return nil
	}
	f := oneOf(g, g.functions...)
	if t != nil && (f.last == nil || f.last.value.typ != t) || g.called[f] && g.sizes[f] > g.room+2 {
		return nil
	}
	return f
}

// call gives nil if no variable fits a pointer parameter.
func (g *generator) call(f *function) *expr {
	e := &expr{kind: exprCall, callee: f}
	if f.last != nil {
		e.typ = f.last.value.typ
	}
	for _, v := range f.parameters {
		arg := g.operand(v.typ, 0)
		if v.space == spacePointer {
			if arg = g.address(v.typ); arg == nil {
				return nil
			}
		}
		e.args = append(e.args, arg)
	}
	if g.called[f] {
		g.room -= g.sizes[f]
	}
	g.called[f] = true
	return e
}

func (g *generator) address(t *dataType) *expr {
	from := g.recent(func(s source) bool {
		return s.writable && s.root().space <= spacePointer && (s.typ == t || s.typ.kind == kindArray && s.typ.element == t)
	})
	if from == nil {
		return nil
	}
	delete(g.dull, from.root())
	return &expr{kind: exprAddress, typ: t, args: []*expr{g.descend(from, t, 0)}}
}
