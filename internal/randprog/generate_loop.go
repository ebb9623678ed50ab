package randprog

import "slices"

// anyLoop writes a loop after the variables that it works on, which so stay live after it.
func (g *generator) anyLoop() (b block) {
	for range oneOf(g, 0, 1, 1, 2) {
		b = append(b, g.spare(spaceFunction, g.operand(g.anyType(), 0)))
	}
	setup, l := oneOf(g, g.countingLoop, g.countingLoop, g.searchLoop, g.freeLoop)()
	return slices.Concat(b, setup, block{{kind: stmtLoop, loop: l}})
}

// newLoop gives a loop with nothing but its counted exit.
func (g *generator) newLoop(form loopForm) *loop {
	exit := countedExit{counter: g.fuel, limit: g.fuelLimit, leave: &statement{kind: stmtBreak}}
	if g.chance(65) {
		exit.counter, exit.limit = g.newVariable("guard", u32Type, spaceFunction), oneOf(g, 3, 12, 40, 70)
	}
	// A driver takes a constant limit for the number of passes, which hides what it would make of the loop's own test.
	if g.chance(70) {
		exit.limit = oneOf(g, 7, 15, 15, 31) | weightIf(exit.counter == g.fuel, 63)
		exit.mask = g.recent(func(s source) bool { return s.typ == u32Type && s.root().space == spaceLet })
		if exit.mask == nil || g.chance(50) {
			exit.mask = operate(opComplement, use(g.slot))
		}
	}
	if exit.inContinuing = form == formLoop && g.chance(25); !exit.inContinuing && g.mayReturn && !g.inEntry && g.chance(35) {
		exit.leave = g.returning()
	}
	return &loop{form: form, exit: exit}
}

func (g *generator) placeExit(l *loop, body block) {
	at := oneOf(g, 0, len(body), len(body), len(body), g.between(0, len(body)))
	l.before, l.after = slices.Clone(body[:at]), body[at:]
}

func (g *generator) writeBody(l *loop, write func() block) {
	g.placeExit(l, g.nested(func() block {
		g.loops++
		g.jumps = jumps{mayBreak: true, mayContinue: true}
		return write()
	}))
}

// work writes a part of a loop's body.
func (g *generator) work(most int) block {
	outer := len(g.scope)
	b := g.some(most)
	if g.chance(50) {
		b = append(b, g.observeFrom(outer)...)
	}
	return b
}

// leaveIf is the loop's own exit.
func (g *generator) leaveIf(done *expr) *statement {
	if g.mayReturn && !g.inEntry && g.chance(40) {
		return when(done, g.returning())
	}
	return when(done, &statement{kind: stmtBreak})
}

// counting is how a loop's variable starts, goes on and is tested.
type counting struct {
	from, by, bound *expr
	step, relation  *operation
}

// nearby gives a value that is a few steps from base: constant, or differing between invocations.
func (g *generator) nearby(t *dataType, base uint64) *expr {
	few := literal(t, uint64(g.between(0, 9)))
	switch kind := g.between(0, 9); {
	case kind < 3:
		return literal(t, t.wrap(base+few.cell))
	case kind < 5:
		few = operate(opMin, g.expr(t, 0), few)
	case kind < 6:
		few = operate(opClamp, g.expr(t, 0), literal(t, 0), few)
	default:
		few = operate(oneOf(g, opAnd, opModulo), g.expr(t, 0), literal(t, oneOf[uint64](g, 3, 5, 7)))
	}
	if base == 0 {
		return few
	}
	return operate(opAdd, few, literal(t, base))
}

// ordinaryCounting runs between two values that are close together, though they may be close to an edge too.
func (g *generator) ordinaryCounting(t *dataType) counting {
	base := oneOf(g, 0, 0, t.wrap(g.extreme(t)-uint64(g.between(0, 6))))
	low, high := literal(t, base), g.nearby(t, base)
	if g.chance(25) {
		low, high = g.nearby(t, base), literal(t, t.wrap(base+uint64(g.between(1, 12))))
	}
	by := literal(t, oneOf[uint64](g, 1, 1, 1, 2, 3))
	switch kind := g.between(0, 9); {
	case kind < 6:
		return counting{low, by, high, opAdd, oneOf(g, opLess, opLess, opAtMost, opNotEqual)}
	case kind < 9:
		return counting{high, by, low, opSubtract, oneOf(g, opGreater, opGreater, opAtLeast, opNotEqual)}
	}
	// It counts down until it wraps around.
	return counting{operate(opSubtract, high, literal(t, 1)), by, high.clone(), opSubtract, opLess}
}

// extremeCounting is where the trip counts that drivers work out overflow.
func (g *generator) extremeCounting(t *dataType) counting {
	end := func() *expr {
		edge := literal(t, g.extreme(t))
		return oneOf(g, edge, edge, edge, literal(t, uint64(g.between(0, 4))), g.expr(t, 0), operate(oneOf(g, opMin, opMax), g.expr(t, 0), edge))
	}
	c := counting{from: end(), bound: end(), step: oneOf(g, opAdd, opAdd, opAdd, opSubtract, opSubtract, opMultiply, opDivide, opShiftLeft, opShiftRight)}
	switch c.step {
	case opAdd, opSubtract:
		c.by = oneOf(g, literal(t, 1), literal(t, 1), literal(t, uint64(g.between(2, 64))), literal(t, g.extreme(t)), g.operand(t, 0))
	case opMultiply, opDivide:
		c.by = literal(t, oneOf[uint64](g, 2, 3, 10))
	default:
		c.by = number(g.between(1, 9))
	}
	switch {
	case g.chance(20):
		c.relation = oneOf(g, comparisons...)
	case c.step == opAdd || c.step == opMultiply || c.step == opShiftLeft:
		c.relation = oneOf(g, opLess, opAtMost)
	default:
		c.relation = oneOf(g, opGreater, opAtLeast)
	}
	return c
}

// spanningCounting crosses half or all of the type's range, so that the number of passes itself barely fits.
func (g *generator) spanningCounting(t *dataType) counting {
	half := uint64(1) << (t.bits() - 1)
	top := choose(t.isSigned(), half-1, t.wrap(^uint64(0)))
	low := choose(t.isSigned(), oneOf(g, 0, t.wrap(^uint64(0)), t.wrap(^uint64(0)), half), oneOf[uint64](g, 0, 0, 1, 3))
	high := oneOf(g, top, top, top-uint64(g.between(1, 4)), half-1, min(top, half))
	by := literal(t, oneOf[uint64](g, 1, 1, 1, 2, 32))
	if g.chance(50) { // half of the range exactly, or one off
		high, by = t.wrap(low+half-uint64(g.between(0, 1))), literal(t, 1)
	}
	if g.chance(50) {
		return counting{literal(t, low), by, literal(t, high), opAdd, oneOf(g, opLess, opAtMost)}
	}
	return counting{literal(t, high), by, literal(t, low), opSubtract, oneOf(g, opGreater, opAtLeast)}
}

var (
	mirrored = map[*operation]*operation{
		opEqual: opEqual, opNotEqual: opNotEqual, opLess: opGreater, opGreater: opLess, opAtMost: opAtLeast, opAtLeast: opAtMost,
	}
	opposite = map[*operation]*operation{
		opEqual: opNotEqual, opNotEqual: opEqual, opLess: opAtLeast, opAtLeast: opLess, opGreater: opAtMost, opAtMost: opGreater,
	}
)

func (g *generator) countingLoop() (setup block, l *loop) {
	t := g.integerType()
	c := oneOf(g, g.ordinaryCounting, g.ordinaryCounting, g.ordinaryCounting, g.extremeCounting, g.spanningCounting)(t)
	if g.chance(30) {
		setup = block{g.spare(spaceLet, c.bound)}
		c.bound = use(setup[0].variable)
	}
	l = g.newLoop(oneOf(g, formFor, formFor, formWhile, formLoop, formLoop))
	i := g.newVariable("n", t, spaceFunction)
	if l.form == formFor && g.chance(70) {
		defer g.returnTo(g.position)
		l.start = block{declare(i, c.from)}
	} else {
		setup = append(setup, declare(i, c.from))
	}
	g.offer(use(i), g.chance(8))
	goesOn, step := compare(c.relation, use(i), c.bound), assign(use(i), c.step, c.by)
	if g.chance(20) {
		goesOn = compare(mirrored[c.relation], c.bound, use(i))
	}
	done := oneOf(g, operate(opNot, goesOn), compare(opposite[goesOn.op], goesOn.args[0], goesOn.args[1]))
	if l.form == formFor || l.form == formLoop && g.chance(50) {
		l.continuing = block{step}
	}
	if l.form != formLoop {
		l.test = goesOn
	} else if g.chance(35) {
		l.test = done
	}
	g.writeBody(l, func() block {
		body := slices.Concat(g.useCounter(i), g.work(3))
		if l.continuing == nil {
			body = slices.Insert(body, oneOf(g, 0, len(body), len(body)), step)
		}
		if l.test == nil {
			exit := when(done, &statement{kind: stmtBreak})
			body = slices.Insert(body, oneOf(g, 0, len(body), g.between(0, len(body))), exit)
		}
		return body
	})
	return setup, l
}

// useCounter makes the passes of a loop show, often through an index that follows its variable.
func (g *generator) useCounter(i *variable) block {
	of := g.recent(func(s source) bool { return s.typ.length > 0 })
	at := convert(oneOf(g, u32Type, i.typ), use(i))
	if at.typ.isWide() || at.typ.isSigned() && !g.reckless {
		at = convert(u32Type, use(i))
	}
	if g.chance(40) {
		at = operate(oneOf(g, opAdd, opSubtract, opSubtract, opMultiply), at, literal(at.typ, oneOf[uint64](g, 1, 1, 2)))
	}
	if !g.reckless || g.chance(40) {
		at = operate(opModulo, at, convert(at.typ, lengthOf(of)))
	}
	return pick(g, []option[block]{
		{4, func() block { return block{g.observe(use(i))} }},
		{3 + weightIf(of.variable != g.words, 6), func() block { return block{g.access(index(of, at))} }},
		{3, func() block { return block{g.assignment()} }},
	})
}

// searchLoop fetches or works out a value first, and only then asks whether it is done.
func (g *generator) searchLoop() (setup block, l *loop) {
	setup = block{g.define(spaceFunction, oneOf(g, use(g.slot), g.expr(u32Type, 0)))}
	cursor := setup[0].variable
	of := g.recent(func(s source) bool { return s.typ.kind == kindArray && s.typ.element.isInteger() })
	next, step := index(of, operate(opModulo, use(cursor), lengthOf(of))), assign(use(cursor), opAdd, number(oneOf(g, 1, 1, 3)))
	if g.reckless && g.chance(50) {
		next = index(of, use(cursor))
	} else if g.chance(40) { // the digits of a number
		base := oneOf(g, 2, 7, 10, 16)
		next, step = operate(opModulo, use(cursor), number(base)), assign(use(cursor), opDivide, number(base))
	}
	kept := g.define(spaceFunction, literal(next.typ, 0))
	setup = append(setup, kept)
	l = g.newLoop(oneOf(g, formLoop, formLoop, formLoop, formFor))
	if l.form == formFor || g.chance(25) {
		l.continuing = block{step}
	}
	g.writeBody(l, func() block {
		found := use(kept.variable)
		body := block{assign(found.clone(), nil, next)}
		if g.chance(35) {
			loaded := g.define(spaceLet, next)
			body, found = block{loaded, assign(found, nil, use(loaded.variable))}, use(loaded.variable)
		}
		done := oneOf(g, compare(opGreater, found, literal(found.typ, oneOf[uint64](g, 5, 100, 1000))),
			compare(opEqual, operate(opAnd, found, literal(found.typ, 3)), literal(found.typ, 1)), compare(opLess, use(cursor), number(2)))
		body = append(body, g.work(1)...)
		rest := block{g.leaveIf(done)}
		if l.continuing == nil {
			rest = slices.Insert(rest, oneOf(g, 0, 1, 1), step)
		}
		return slices.Concat(body, rest, g.work(1))
	})
	return setup, l
}

// freeLoop has no variable of its own, and ends as its statements happen to say.
func (g *generator) freeLoop() (setup block, l *loop) {
	l = g.newLoop(oneOf(g, formLoop, formLoop, formWhile))
	if l.form == formWhile || g.chance(30) {
		l.test = g.test()
	}
	if l.form == formLoop && g.chance(30) {
		l.continuing = g.nested(func() block {
			g.jumps, g.mayReturn = jumps{}, false
			return g.statements()
		})
	}
	g.writeBody(l, func() block {
		return slices.Concat(block{g.assignment()}, g.work(2), block{g.conditionalJump()}, g.work(2))
	})
	return nil, l
}
