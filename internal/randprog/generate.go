package randprog

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// Features says what a device offers beyond standard WGSL.
type Features struct {
	Int64 bool
}

// style is what one program is made of. Each leaves most things out, so that it has enough of the rest for them to
// meet, and still compiles quickly.
type style struct {
	vectors, floats, wide, aggregates, tables, atomics, cooperative bool
	// reckless lets indices be out of bounds, and divisors zero.
	reckless bool
}

// source is a variable that expressions may use, or the invocation's own element of a shared array.
type source struct {
	*expr
	writable bool
}

type generator struct {
	*Program
	style
	random *rand.Rand
	// composites are the program's matrices, arrays and structs.
	composites []*dataType
	// sizes has the number of statements that a call of each function expands to.
	sizes  map[*function]int
	called map[*function]bool
	// dull has the variables that hold nothing worth observing until they are assigned.
	dull map[*variable]bool

	// words is the main input. slot numbers the invocation in the dispatch, and lane in its workgroup.
	words, slot, lane *variable
	// digest gathers all that the invocation observes. It is result itself, or is copied there at the end.
	digest, result *expr
	fuel           *variable
	fuelLimit      int
	// group is the workgroup's id, tile an array with an element for each lane, and tallies the arrays of atomics.
	group, tile *variable
	tallies     []*variable

	position
	// room is how many more statements the current function should get.
	room int
}

// position describes the place that code is being written for.
type position struct {
	scope []source
	jumps
	mayReturn bool
	// resultType is what a return takes, or nil.
	resultType *dataType
	inEntry    bool
	// uniform says that all invocations of a workgroup get here together.
	uniform bool
	// pure forbids calls, which may write to anything.
	pure           bool
	nesting, loops int
}

// Generate makes the program for a seed, and its trial. They depend on nothing but the arguments.
func Generate(seed uint64, features Features) (*Program, *Trial) {
	random := rand.New(rand.NewPCG(seed, 0))
	for {
		g := &generator{Program: &Program{name: fmt.Sprintf("seed-%d", seed)}, random: random,
			sizes: map[*function]int{}, called: map[*function]bool{}, dull: map[*variable]bool{}}
		g.program(features)
		if trial := g.chooseMode(); trial != nil {
			return g.Program, trial
		}
	}
}

// chooseMode gives nil if the interpreter refuses the program.
func (g *generator) chooseMode() *Trial {
	g.mode.OwnBoundsChecks = g.chance(30)
	checkedIfClean, checkedIfFaulty := g.chance(40), g.chance(20)
	if g.mode.Checked = checkedIfClean; checkedIfClean && g.chance(20) {
		g.mode.LoopBudget = uint32(g.between(1, 12))
	}
	trial, err := g.Trial()
	// A trap hides the values, so most programs with a fault are run plain.
	if err == nil && len(trial.Traps) > 0 && g.mode.LoopBudget == 0 && !checkedIfFaulty {
		g.mode.Checked, trial.Checked, trial.Traps = false, false, nil
	}
	if _, refused := errors.AsType[unportable](err); err != nil && !refused {
		panic(fmt.Sprintf("randprog: %s is malformed: %v", g.name, err))
	}
	return trial
}

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func (g *generator) between(least, most int) int { return least + g.random.IntN(most-least+1) }

func oneOf[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

// option is a way to make something. One that does not apply has no weight.
type option[T any] struct {
	weight int
	make   func() T
}

func weightIf(applies bool, weight int) int {
	if applies {
		return weight
	}
	return 0
}

func pick[T any](g *generator, options []option[T]) T {
	total := 0
	for _, o := range options {
		total += o.weight
	}
	i := 0
	for n := g.random.IntN(total); n >= options[i].weight; i++ {
		n -= options[i].weight
	}
	return options[i].make()
}

func (g *generator) newVariable(prefix string, t *dataType, in space) *variable {
	g.variables++
	return &variable{id: g.variables - 1, name: fmt.Sprint(prefix, g.variables), typ: t, space: in}
}

func (g *generator) newGlobal(name string, t *dataType, in space) *variable {
	v := g.newVariable("", t, in)
	v.name = name
	g.globals = append(g.globals, v)
	return v
}

func (g *generator) offer(e *expr, writable bool) {
	g.scope = append(slices.Clip(g.scope), source{e, writable})
}

func (g *generator) program(features Features) {
	g.style = style{vectors: g.chance(35), floats: g.chance(12), wide: g.chance(15) && features.Int64, aggregates: g.chance(22),
		tables: g.chance(7), atomics: g.chance(7), cooperative: g.chance(8), reckless: g.chance(30)}
	g.workgroupSize = oneOf(g, [][3]int{
		{1, 1, 1}, {3, 1, 1}, {4, 1, 1}, {8, 1, 1}, {8, 1, 1}, {8, 1, 1}, {4, 4, 1}, {2, 1, 4}, {5, 3, 1}, {16, 1, 1}, {32, 1, 1}, {64, 1, 1},
	}...)
	g.workgroups = oneOf(g, 1, 1, 2, 3)
	if g.lanes() >= 32 {
		g.workgroups = oneOf(g, 1, 1, 1, 2)
	}
	g.declareTypes()
	g.declareBuffers()
	g.declareState()
	// A driver's compile time follows the size, and most faults need few statements.
	size := oneOf(g, 1, 1, 2, 2, 2, 3, 3, 4, 6)
	if g.chance(2) {
		size = g.between(10, 40)
	}
	for range oneOf(g, 0, 0, 1) + size/6 {
		share := g.between(1, max(1, min(size, 20)))
		g.helper(share)
		size -= share
	}
	g.main(size)
}

func (g *generator) declareTypes() {
	if g.floats && g.vectors {
		g.composites = append(g.composites, matrixOf(g.between(2, 4), g.between(2, 4)))
	}
	for i := range weightIf(g.aggregates, g.between(1, 3)) {
		t := arrayOf(g.anyType(), oneOf(g, 1, 2, 3, 4, 4, 5, 8))
		if t.element.isScalar() && g.chance(6) {
			t = arrayOf(t.element, oneOf(g, 17, 40, 70))
		}
		if g.chance(35) {
			t = &dataType{kind: kindStruct, name: fmt.Sprint("S", i)}
			for range g.between(1, 3) {
				t.members = append(t.members, g.anyType())
			}
		}
		known := slices.ContainsFunc(g.composites, func(other *dataType) bool { return other.name == t.name })
		if known || t.cells() > 24 && (t.kind == kindStruct || !t.element.isScalar()) {
			continue
		}
		g.composites = append(g.composites, t)
		if t.kind == kindStruct {
			g.structs = append(g.structs, t)
		}
	}
}

func (g *generator) integerType() *dataType {
	if g.wide && g.chance(35) {
		return oneOf(g, u64Type, i64Type)
	}
	return oneOf(g, u32Type, u32Type, i32Type)
}

func (g *generator) numberType() *dataType {
	if g.floats && g.chance(30) {
		return f32Type
	}
	return g.integerType()
}

func (g *generator) anyType() *dataType {
	if len(g.composites) > 0 && g.chance(30) {
		return oneOf(g, g.composites...)
	}
	t := g.numberType()
	if g.chance(8) {
		t = boolType
	}
	if g.vectors && g.chance(35) {
		return vectorOf(t, g.between(2, 4))
	}
	return t
}

// typeWithout is for buffers, which hold no bool, and for outputs, where a float's zero could have either sign.
func (g *generator) typeWithout(banned ...*dataType) *dataType {
	for {
		if t := g.anyType(); !slices.ContainsFunc(banned, t.holds) {
			return t
		}
	}
}

func (g *generator) filled(v *variable) *variable {
	v.initial = g.cells(nil, v.typ)
	return v
}

func (g *generator) declareBuffers() {
	invocations := g.lanes() * g.workgroups
	g.slot, g.lane = g.newGlobal("slot", u32Type, spacePrivate), g.newGlobal("lane", u32Type, spacePrivate)
	g.words = g.filled(g.newGlobal("words", runtimeArrayOf(u32Type, invocations+g.between(2, 20)), spaceInput))
	g.offer(use(g.words), false)
	g.result = index(use(g.newGlobal("results", runtimeArrayOf(u32Type, invocations), spaceOutput)), use(g.slot))
	if g.chance(12) {
		g.offer(use(g.filled(g.newGlobal("items", runtimeArrayOf(g.typeWithout(boolType), g.between(1, 9)), spaceInput))), false)
	}
	if g.chance(8) {
		t := arrayOf(vectorOf(oneOf(g, u32Type, i32Type), 4), g.between(1, 3))
		g.offer(use(g.filled(g.newGlobal("settings", t, spaceUniform))), false)
	}
	if g.chance(10) {
		// With one too few, the last invocation's row is out of bounds.
		count := max(1, invocations-weightIf(g.reckless, g.between(0, 1)))
		rows := g.filled(g.newGlobal("rows", runtimeArrayOf(g.typeWithout(boolType, f32Type), count), spaceOutput))
		g.offer(index(use(rows), use(g.slot)), true)
	}
	if g.atomics {
		g.declareTally("totals", spaceOutput)
	}
}

func (g *generator) declareTally(name string, in space) {
	v := g.newGlobal(name, arrayOf(oneOf(g, u32Type, i32Type), g.between(1, 5)), in)
	v.atomic = oneOf(g, opAdd, opAdd, opSubtract, opMin, opMax, opAnd, opOr, opXor)
	if v.isBuffer() {
		g.filled(v)
	}
	g.tallies = append(g.tallies, v)
}

func (g *generator) declareState() {
	g.fuel, g.fuelLimit = g.newGlobal("fuel", u32Type, spacePrivate), oneOf(g, 20, 40, 70, 150)
	g.digest = g.result
	if g.chance(95) {
		g.digest = use(g.newGlobal("digest", u32Type, spacePrivate))
	}
	if g.tables {
		t := arrayOf(g.numberType(), oneOf(g, 3, 4, 8, 8, 16, 33, 70, g.between(100, 400)))
		if t.length < 10 {
			t = arrayOf(g.anyType(), t.length)
		}
		g.offer(use(g.filled(g.newGlobal("TABLE", t, spaceConstant))), false)
	}
	if g.cooperative {
		g.tile = g.newGlobal("tile", arrayOf(g.anyType(), g.lanes()), spaceWorkgroup)
		g.offer(index(use(g.tile), use(g.lane)), true)
		if g.chance(40) {
			g.declareTally("counts", spaceWorkgroup)
		}
	}
	for i := range oneOf(g, 0, 0, 0, 1, 1, 2) {
		v := g.newGlobal(fmt.Sprint("state", i), g.anyType(), spacePrivate)
		if g.chance(50) {
			g.filled(v)
		}
		g.dull[v] = true
		g.offer(use(v), true)
	}
}

func (g *generator) helper(size int) {
	defer g.returnTo(g.position)
	f := &function{name: fmt.Sprint("f", len(g.functions))}
	for i := range g.between(1, 3) {
		v := g.newVariable("a", g.anyType(), spaceLet)
		if i == 1 && g.chance(50) { // a second pointer could alias the first
			v = g.newVariable("p", v.typ, spacePointer)
		}
		f.parameters = append(f.parameters, v)
		g.offer(use(v), v.space == spacePointer)
	}
	if g.chance(75) {
		g.resultType = g.anyType()
	}
	g.mayReturn, g.room = true, size
	outer := len(g.scope)
	f.body = g.fill()
	if g.resultType == nil || g.chance(30) {
		f.body = append(f.body, g.observeFrom(outer)...)
	}
	if g.resultType != nil {
		f.last = g.returning()
	}
	g.sizes[f] = size - g.room
	g.functions = append(g.functions, f)
}

func (g *generator) returnTo(outer position) { g.position = outer }

func (g *generator) main(size int) {
	f := &function{name: "main"}
	parameter := func(name string, t *dataType, value builtin) *variable {
		v := g.newVariable("", t, spaceBuiltin)
		v.name, v.builtin = name, value
		f.parameters = append(f.parameters, v)
		return v
	}
	ids := vectorOf(u32Type, 3)
	lane := parameter("index", u32Type, localIndex)
	g.group = parameter("group", ids, workgroupID)
	slot := use(lane)
	if g.workgroups > 1 {
		slot = operate(opAdd, operate(opMultiply, member(use(g.group), 0), number(g.lanes())), slot)
	}
	f.body = block{assign(use(g.slot), nil, slot)}
	if g.cooperative {
		f.body = append(f.body, assign(use(g.lane), nil, use(lane)))
	}
	globals := len(g.scope)
	g.offer(use(lane), false)
	if g.chance(30) {
		g.offer(use(parameter("id", ids, oneOf(g, localID, globalID))), false)
	}
	for i := range oneOf(g, 1, 1, 1, 2) {
		input := index(use(g.words), operate(opAdd, use(g.slot), number(i)))
		f.body = append(f.body, g.spare(spaceLet, convert(oneOf(g, u32Type, u32Type, i32Type), input)))
	}
	g.inEntry, g.uniform, g.mayReturn, g.room = true, g.cooperative, !g.cooperative, size
	f.body = append(f.body, g.fill()...)
	for _, helper := range slices.Backward(g.functions) {
		if !g.called[helper] {
			f.body = append(f.body, g.callStatement(helper)...)
		}
	}
	if g.cooperative {
		f.body = append(f.body, g.exchange()...)
	}
	f.body = append(f.body, g.observeFrom(globals)...)
	for _, s := range g.scope[:globals] {
		if s.writable && !s.root().isBuffer() && !g.dull[s.root()] {
			f.body = append(f.body, g.observe(s.expr))
		}
	}
	if g.digest == g.result { // a kernel that writes nothing is refused
		f.body = append(f.body, g.observe(use(g.slot)))
	}
	f.body = append(f.body, g.publish()...)
	g.functions = append(g.functions, f)
}
