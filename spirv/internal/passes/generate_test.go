package passes_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// edges are the numbers at which ranges begin, end and wrap.
var edges = []uint32{0, 0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 31, 32, 1 << 30, 1<<31 - 2, 1<<31 - 1, 1 << 31, 1<<31 + 1, 1<<32 - 3, 1<<32 - 2, 1<<32 - 1}

const prelude = `@group(0) @binding(0) var<storage> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
var<private> hash: u32;
var<private> table: array<u32, 8> = array(11, 12, 13, 14, 15, 16, 17, 18);
var<private> grid: array<array<i32, 3>, 5>;
fn put(v: u32) { hash = hash * 31u + v + 1u; dst[0] = hash; }
fn bump(p: ptr<function, u32>) { if *p == 3u { return; } *p += 1u; }
fn pick(i: u32, j: i32) -> u32 { if j > 2 { return table[i]; } return table[j] / i; }
`

// generator writes random shaders that are dense in what range analysis reasons about.
type generator struct {
	*rand.Rand
	text strings.Builder
	// names and vars hold what may be read and assigned, by type.
	names, vars map[string][]string
	count       int
	inLoop      bool
}

func generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), vars: map[string][]string{}, names: map[string][]string{
		"u32": {"lane", "local.x", "local.y", "id.x", "arrayLength(&src)", "src[0]"}, "i32": {"i32(lane)", "i32(src[1])"},
	}}
	g.text.WriteString(prelude + "@compute @workgroup_size(4, 2)\nfn main(@builtin(local_invocation_index) lane: u32, " +
		"@builtin(local_invocation_id) local: vec3u, @builtin(global_invocation_id) id: vec3u) {\nvar v = local.xy;\n")
	for _, t := range []string{"u32", "i32"} {
		g.declare("var", t)
	}
	g.block(4)
	return g.text.String() + "}\n"
}

func (g *generator) one(choices ...string) string { return choices[g.IntN(len(choices))] }
func (g *generator) integer() string              { return g.one("u32", "i32") }

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.text, format+"\n", args...) }

// constant hides a number in an array, so that the checker neither evaluates nor refuses its uses.
func (g *generator) constant(t string) string {
	return fmt.Sprintf("%s(array(%du, lane)[0])", t, edges[g.IntN(len(edges))])
}

func (g *generator) literal(t string) string {
	n := edges[g.IntN(len(edges))]
	if t == "i32" {
		return fmt.Sprintf("i32(%d)", int32(n))
	}
	return fmt.Sprintf("%du", n)
}

func (g *generator) name(t string) string {
	// Recent names are likelier, so that conditions and indices are about the same values.
	names := g.names[t]
	return names[max(g.IntN(len(names)), g.IntN(len(names)), g.IntN(len(names)))]
}

func (g *generator) expr(t string, depth int) string {
	if depth <= 0 {
		return g.one(g.name(t), g.name(t), g.constant(t))
	}
	a := g.expr(t, depth-1-g.IntN(2))
	switch g.IntN(14) {
	case 0, 1, 2, 3, 4:
		return fmt.Sprintf("(%s %s %s)", a, g.one("+", "-", "*", "/", "%", "&", "|", "^"), g.expr(t, depth-2))
	case 5:
		return fmt.Sprintf("(%s %s %s)", a, g.one("<<", ">>"), g.expr("u32", depth-2))
	case 6:
		return fmt.Sprintf("%s(%s, %s)", g.one("min", "max"), a, g.expr(t, depth-1))
	case 7:
		return fmt.Sprintf("%s(%s)", t, g.expr(g.integer(), depth-1))
	case 8:
		return fmt.Sprintf("select(%s, %s, %s)", a, g.expr(t, depth-2), g.condition(depth-2))
	case 9:
		return fmt.Sprintf("%s(%s)", g.one("~", "abs"), a)
	case 10:
		return fmt.Sprintf("(vec2(%s, %s).yx %s vec2<%s>(v))[%s]", a, g.expr(t, 0), g.one("+", "%", "/"), t, g.one("0", "1", a))
	case 11:
		return fmt.Sprintf("%s(pick(%s, %s))", t, g.expr("u32", 0), g.expr("i32", 0))
	default:
		return fmt.Sprintf("%s(%s)", t, g.element(depth-1))
	}
}

func (g *generator) element(depth int) string {
	if g.IntN(5) == 0 {
		return fmt.Sprintf("grid[%s][%s]", g.expr(g.integer(), depth), g.expr(g.integer(), 0))
	}
	return fmt.Sprintf("%s[%s]", g.one("src", "table", "table", "v"), g.expr(g.integer(), depth))
}

func (g *generator) condition(depth int) string {
	switch t := g.integer(); {
	case depth > 0 && g.IntN(3) == 0:
		return fmt.Sprintf("(%s %s %s)", g.condition(depth-1), g.one("&&", "||", "&", "|"), g.condition(depth-1))
	case depth > 0 && g.IntN(8) == 0:
		return "!" + g.condition(depth-1)
	default:
		return fmt.Sprintf("(%s %s %s)", g.expr(t, g.IntN(2)*depth), g.one("<", "<", "<=", ">", ">=", "==", "!="),
			g.one(g.literal(t), g.expr(t, depth-1), t+"(arrayLength(&src))"))
	}
}

func (g *generator) introduce(t string, assignable bool) string {
	g.count++
	name := fmt.Sprint("x", g.count)
	g.names[t] = append(g.names[t], name)
	if assignable {
		g.vars[t] = append(g.vars[t], name)
	}
	return name
}

func (g *generator) declare(keyword, t string) {
	value := g.expr(t, g.IntN(3))
	g.line("%s %s = %s;", keyword, g.introduce(t, keyword == "var"), value)
}

// scoped forgets afterwards the names that fill introduces.
func (g *generator) scoped(fill func()) {
	u, i, vu, vi := g.names["u32"], g.names["i32"], g.vars["u32"], g.vars["i32"]
	fill()
	g.names["u32"], g.names["i32"], g.vars["u32"], g.vars["i32"] = u, i, vu, vi
}

func (g *generator) block(depth int) {
	g.scoped(func() {
		for range 1 + g.IntN(2+depth) {
			g.statement(depth)
		}
	})
}

func (g *generator) assign() {
	t := g.integer()
	g.line("%s %s %s;", g.one(g.vars[t]...), g.one("=", "=", "+=", "-="), g.one(g.literal(t), g.expr(t, 2)))
}

func (g *generator) statement(depth int) {
	switch kind := g.IntN(9 + 6*min(depth, 1)); kind {
	case 0, 1:
		g.declare(g.one("let", "var"), g.integer())
	case 2:
		g.assign()
	case 3:
		g.line(g.one("v[%s] = %s;", "table[%s] = %s;", "dst[%s] = %s;", "v = vec2(%s, %s);"), g.expr("u32", 1), g.expr("u32", 1))
	case 4:
		exit := g.one("return;", "bump(&"+g.one(g.vars["u32"]...)+");")
		if g.inLoop {
			exit = g.one("break;", "continue;", "continue;", exit)
		}
		g.line("if %s { %s }", g.condition(1), exit)
	case 5, 6, 7, 8:
		g.line("put(u32(%s));", g.one(g.element(g.IntN(3)), g.expr(g.integer(), 3), g.condition(1)))
	case 9, 10, 11:
		g.line("if %s {", g.condition(2))
		g.block(depth - 1)
		g.line("} else {")
		g.block(depth - 1)
		g.line("}")
	case 12:
		g.line("switch %s {", g.expr("u32", 1))
		for _, clause := range []string{"case 0, 1", "default"} {
			g.line("%s {", clause)
			g.block(depth - 1)
			g.line("}")
		}
		g.line("}")
	default:
		outer := g.inLoop
		g.inLoop = true
		g.scoped(func() { g.loop(depth) })
		g.inLoop = outer
	}
}

func (g *generator) loop(depth int) {
	t := g.integer()
	first, limit := g.one(g.literal(t), g.expr(t, 1)), g.one(g.literal(t), g.literal(t), g.expr(t, 0))
	step := g.one("++", "--", "+= "+g.literal(t), "-= "+g.literal(t), "+= "+g.name(t), "*= 2", "/= 2", "<<= 1", ">>= 1")
	i := g.introduce(t, g.IntN(4) == 0)
	test := fmt.Sprintf(g.one("%s %s %s", "%[3]s %[2]s %[1]s"), i, g.one("<", "<=", ">", ">=", "!="), limit)
	if g.IntN(5) == 0 { // the test comes after the step, and sees the value before it or after
		g.line("var %s = %s;\nloop {\nput(table[%[1]s]);\nlet early = %[3]s;", i, first, test)
		g.block(depth - 1)
		g.line("continuing {\n%s%s;\nbreak if %s;\n}\n}", i, step, g.one("early", test, "!("+test+")"))
		return
	}
	if g.IntN(4) == 0 {
		test = fmt.Sprintf("(%s) %s %s", test, g.one("&&", "||"), g.condition(0))
	}
	if g.IntN(3) > 0 {
		g.line("for (var %s = %s; %s; %s%s) {", i, first, test, i, step)
		g.line("put(table[%s]);", i)
		g.block(depth - 1)
		g.line("}")
		return
	}
	g.line("var %s = %s;\nloop {\nif %s { break; }", i, first, test)
	g.declare("let", t)
	g.block(depth - 1)
	g.line(g.one("%s%s;", "if lane > 2 { %s%s; }"), i, step)
	g.line("put(table[%s]);\ncontinuing {", i)
	g.line("put(u32(%s));", g.element(1))
	g.assign()
	g.line("break if %s;\n}\n}", g.condition(1))
}
