package randprog

import "slices"

const (
	mostNesting     = 5
	mostNestedLoops = 3
)

func (g *generator) depth() int { return oneOf(g, 1, 1, 1, 2, 2, 3) }

// define declares a variable, and brings it into scope.
func (g *generator) define(in space, value *expr) *statement {
	v := g.newVariable(map[space]string{spaceLet: "c", spaceFunction: "v"}[in], value.typ, in)
	g.offer(use(v), in == spaceFunction)
	if in == spaceFunction && value.kind == exprConstruct && len(value.args) == 0 {
		value = nil
	}
	return declare(v, value)
}

// spare defines a variable for later statements to use.
func (g *generator) spare(in space, value *expr) *statement {
	s := g.define(in, value)
	g.dull[s.variable] = true
	return s
}

// fill writes statements until the function has no room left.
func (g *generator) fill() (b block) {
	if g.chance(70) {
		b = append(b, g.spare(spaceFunction, g.operand(g.anyType(), 0)))
	}
	for g.room > 0 {
		b = append(b, g.statements()...)
	}
	return b
}

// some writes up to most statements in the current scope.
func (g *generator) some(most int) (b block) {
	for n := g.between(0, most); n > 0 && g.room >= 0; n-- {
		b = append(b, g.statements()...)
	}
	return b
}

// nested writes a block that only some invocations may enter.
func (g *generator) nested(write func() block) block {
	defer g.returnTo(g.position)
	g.nesting++
	g.uniform = false
	return write()
}

func (g *generator) arm() block {
	return g.nested(func() block {
		outer := len(g.scope)
		b := append(g.statements(), g.some(1)...)
		b = append(b, g.observeFrom(outer)...)
		if g.chance(15 + weightIf(g.loops > 0, 25)) {
			b = append(b, g.jump()...)
		}
		return b
	})
}

// statements writes one statement, with any that must go with it.
func (g *generator) statements() block {
	g.room--
	mayNest := g.nesting < mostNesting && g.room >= -1
	callee := g.callable(nil)
	return pick(g, []option[block]{
		{8, func() block {
			return block{g.define(oneOf(g, spaceLet, spaceFunction), g.expr(g.anyType(), g.depth()))}
		}},
		{20, func() block { return block{g.assignment()} }},
		{6, func() block { return block{g.observe(g.expr(g.numberType(), g.depth()))} }},
		{2, g.comparedTwice},
		{weightIf(mayNest, 8), g.branch},
		{weightIf(mayNest, 3), g.switchOn},
		{weightIf(mayNest, 3), g.guardedAccess},
		{weightIf(mayNest && g.loops < mostNestedLoops, 30/(1+3*g.loops)), g.anyLoop},
		{weightIf(g.mayContinue, 8) + weightIf(g.mayReturn, 2), func() block { return block{g.conditionalJump()} }},
		{weightIf(callee != nil, 10), func() block { return g.callStatement(callee) }},
		{weightIf(len(g.tallies) > 0, 12), g.tally},
		{weightIf(g.uniform, 12), g.exchange},
		{weightIf(g.uniform && mayNest, 15), g.uniformRegion},
	})
}

func (g *generator) assignment() *statement {
	target := g.recent(func(s source) bool { return s.writable })
	if target == nil {
		return g.define(spaceFunction, g.expr(g.anyType(), g.depth()))
	}
	for !target.typ.isScalar() && g.chance(70) {
		target = g.step(target, nil, g.between(0, 2))
	}
	return g.assignTo(target)
}

func (g *generator) assignTo(target *expr) *statement {
	delete(g.dull, target.root())
	if t := target.typ; t.kind <= kindVector && t.scalar().isInteger() && g.chance(55) {
		op := g.arithmetic()
		return assign(target, op, g.rightOperand(op, t, g.depth()-1))
	}
	return assign(target, nil, g.expr(target.typ, g.depth()))
}

// word folds a value, or a few parts of a large one, into a u32.
func (g *generator) word(e *expr) *expr {
	switch t := e.typ; {
	case t.kind == kindF32:
		return convert(u32Type, convert(i32Type, e))
	case t.isWide():
		return convert(u32Type, operate(opAdd, e, operate(opShiftRight, e.clone(), number(32))))
	case t.isScalar():
		return convert(u32Type, e)
	}
	var total *expr
	for i := range min(e.typ.parts(), 4) {
		var part *expr
		switch {
		case e.typ.kind == kindVector || e.typ.kind == kindStruct:
			part = member(e.clone(), i)
		case e.typ.cells() <= 4:
			part = index(e.clone(), number(i))
		case i < 2:
			part = g.step(e.clone(), nil, 0)
		default:
			return total
		}
		if part = g.word(part); total != nil {
			part = operate(opAdd, operate(opMultiply, total, number(7)), part)
		}
		total = part
	}
	return total
}

// observe makes a value count in the result. The multiplier is odd, so no earlier difference is lost.
func (g *generator) observe(e *expr) *statement {
	return assign(g.digest.clone(), nil, operate(opAdd, operate(opMultiply, g.digest.clone(), number(31)), g.word(e.clone())))
}

// observeFrom observes most of the variables that have come into scope since it had the length outer.
func (g *generator) observeFrom(outer int) (b block) {
	for _, s := range g.scope[outer:] {
		if s.root().space != spaceBuiltin && !g.dull[s.root()] && g.chance(90) {
			b = append(b, g.observe(s.expr))
		}
	}
	return b
}

func (g *generator) publish() block {
	if g.digest == g.result {
		return nil
	}
	return block{assign(g.result.clone(), nil, g.digest.clone())}
}

// comparedTwice tests one value against neighbouring constants, where a wrong range gives answers that conflict.
func (g *generator) comparedTwice() block {
	t := g.integerType()
	value := g.spare(spaceLet, g.expr(t, g.depth()))
	b, edge := block{value}, oneOf(g, 0, 0, 1, g.cell(t))
	for i := range uint64(2) {
		b = append(b, g.observe(compare(oneOf(g, comparisons...), use(value.variable), literal(t, t.wrap(edge-i)))))
	}
	return b
}

func (g *generator) test() *expr { return g.condition(boolType, g.between(0, 1)) }

func (g *generator) branch() block {
	s := when(g.test())
	s.arms[0].body = g.arm()
	if g.chance(35) {
		s.arms[1].body = g.arm()
	} else if g.room > 0 && g.chance(15) {
		s.arms[1].body = g.nested(g.branch)
	}
	return block{s}
}

func (g *generator) switchOn() block {
	defer g.returnTo(g.position)
	t := oneOf(g, u32Type, i32Type)
	s := &statement{kind: stmtSwitch, value: operate(oneOf(g, opModulo, opAnd), g.expr(t, 1), literal(t, oneOf[uint64](g, 3, 5, 7)))}
	g.mayBreak = true
	unused := g.random.Perm(8)
	for range g.between(1, 4) {
		var a arm
		for range oneOf(g, 1, 1, 2) {
			a.selectors, unused = append(a.selectors, t.wrap(uint64(unused[0]-weightIf(t.isSigned(), 2)))), unused[1:]
		}
		if g.chance(70) {
			a.body = g.arm()
		} else {
			a.body = g.jump()
		}
		s.arms = append(s.arms, a)
	}
	return block{s}
}

// guardedAccess indexes under a test, from which the compiler may conclude that the index needs no check.
func (g *generator) guardedAccess() block {
	of := g.recent(func(s source) bool { return s.typ.length > 0 })
	t := oneOf(g, u32Type, u32Type, i32Type)
	subscript := g.spare(spaceLet, operate(opSubtract, operate(opModulo, g.expr(t, 1), literal(t, uint64(of.typ.length+3))), literal(t, 1)))
	i := func() *expr { return use(subscript.variable) }
	length := convert(t, lengthOf(of))
	test := compare(opLess, i(), length)
	if g.reckless && g.chance(50) {
		test = oneOf(g, test, compare(opAtMost, i(), length), compare(opAtMost, operate(opAdd, i(), literal(t, 1)), length))
	} else if t.isSigned() {
		test = operate(opAndThen, compare(opAtLeast, i(), literal(t, 0)), test)
	}
	return block{subscript, when(test, g.access(index(of, i())))}
}

// access writes to an element if it can, or else observes it.
func (g *generator) access(element *expr) *statement {
	if g.chance(60) && slices.ContainsFunc(g.scope, func(s source) bool { return s.writable && s.root() == element.root() }) {
		return g.assignTo(element)
	}
	return g.observe(element)
}

func (g *generator) returning() *statement {
	s := &statement{kind: stmtReturn}
	if g.resultType != nil {
		s.value = g.expr(g.resultType, g.between(0, 1))
	}
	return s
}

// jump writes a break, a continue or a return, if any may stand here.
func (g *generator) jump() block {
	if !g.mayBreak && !g.mayReturn {
		return nil
	}
	return pick(g, []option[block]{
		{weightIf(g.mayBreak, 6), func() block { return block{{kind: stmtBreak}} }},
		{weightIf(g.mayContinue, 3), func() block { return block{{kind: stmtContinue}} }},
		{weightIf(g.mayReturn && !g.inEntry, 4), func() block { return block{g.returning()} }},
		{weightIf(g.mayReturn && g.inEntry, 1), func() block {
			last := g.recent(func(s source) bool { return s.root().space < spacePrivate })
			return slices.Concat(block{g.observe(last)}, g.publish(), block{g.returning()})
		}},
	})
}

func (g *generator) conditionalJump() *statement {
	return when(g.test(), g.nested(func() (b block) {
		if g.chance(30) {
			b = block{g.assignment()}
		}
		return append(b, g.jump()...)
	})...)
}

func (g *generator) callStatement(f *function) (b block) {
	for _, v := range f.parameters {
		if v.space == spacePointer && g.address(v.typ) == nil {
			b = append(b, g.define(spaceFunction, g.operand(v.typ, 0)))
		}
	}
	call := g.call(f)
	if call.typ == nil {
		return append(b, &statement{kind: stmtEvaluate, value: call})
	}
	result := g.spare(spaceLet, call)
	return append(b, result, g.observe(use(result.variable)))
}

func (g *generator) tally() block {
	v := oneOf(g, g.tallies...)
	return block{{kind: stmtAtomic, target: g.step(use(v), nil, 1), value: g.expr(v.typ.element, 1)}}
}

// exchange reads what other invocations wrote, between two barriers. Everywhere else each keeps to its own element.
func (g *generator) exchange() block {
	b := block{g.assignTo(index(use(g.tile), use(g.lane))), {kind: stmtBarrier}}
	g.pure = true
	for _, v := range append([]*variable{g.tile}, g.tallies...) {
		if v.space == spaceWorkgroup {
			seen := g.spare(spaceLet, g.step(use(v), nil, 1))
			b = append(b, seen, g.observe(use(seen.variable)))
		}
	}
	g.pure = false
	return append(b, &statement{kind: stmtBarrier})
}

// uniformRegion writes a branch or a loop that a whole workgroup takes together, with barriers in it.
func (g *generator) uniformRegion() block {
	defer g.returnTo(g.position)
	g.nesting++
	g.jumps = jumps{}
	count := operate(opModulo, index(use(g.words), member(use(g.group), 0)), number(g.between(2, 5)))
	if g.chance(25) {
		return block{when(compare(opNotEqual, count, number(0)), append(g.some(1), g.exchange()...)...)}
	}
	i := g.newVariable("n", u32Type, spaceFunction)
	l := &loop{form: formFor, start: block{declare(i, number(0))}, test: compare(opAtMost, use(i), count),
		continuing: block{assign(use(i), opAdd, number(1))},
		exit:       countedExit{counter: g.newVariable("guard", u32Type, spaceFunction), limit: g.between(2, 6), leave: &statement{kind: stmtBreak}}}
	if g.chance(40) { // as in a reduction
		l.start[0].value, l.test, l.continuing[0].op = number(g.lanes()/2), compare(opGreater, use(i), number(0)), opShiftRight
	}
	g.offer(use(i), false)
	g.loops++
	g.placeExit(l, slices.Concat(g.some(2), g.exchange(), g.some(1)))
	return block{{kind: stmtLoop, loop: l}}
}
