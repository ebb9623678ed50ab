package randprog

import (
	"fmt"
	"slices"
	"strings"
)

// origin is what a trap is blamed on: a *statement, a *loop for its budget, or the *expr that is a loop's test.
type origin any

type line struct {
	text    string
	origins []origin
}

type printer struct {
	usage
	lines []line
	depth int
	// hidden holds the constants that the current function names with let.
	hidden []string
	// skippable is the exit that a continue in this place would skip, or nil.
	skippable *countedExit
}

// print gives the WGSL, and the line of everything that can trap.
func (p *Program) print(used usage) (source string, lineOf map[origin]int) {
	w := &printer{usage: used}
	w.structs(p)
	bindings := 0
	for _, v := range p.globals {
		if used.variables[v] {
			w.global(v, bindings)
			if v.isBuffer() {
				bindings++
			}
		}
	}
	for _, f := range p.functions {
		if f == p.entry() {
			w.printf(nil, "@compute @workgroup_size(%d, %d, %d)", p.workgroupSize[0], p.workgroupSize[1], p.workgroupSize[2])
		}
		if used.functions[f] {
			w.function(f)
		}
	}
	var text strings.Builder
	lineOf = map[origin]int{}
	for i, l := range w.lines {
		text.WriteString(l.text + "\n")
		for _, from := range l.origins {
			lineOf[from] = i + 1
		}
	}
	return text.String(), lineOf
}

func (w *printer) printf(from origin, format string, args ...any) {
	w.lines = append(w.lines, line{strings.Repeat("  ", w.depth) + fmt.Sprintf(format, args...), []origin{from}})
}

func (w *printer) structs(p *Program) {
	for _, t := range p.structs {
		if !slices.ContainsFunc(w.types, func(used *dataType) bool { return used.holds(t) }) {
			continue
		}
		members := make([]string, len(t.members))
		for i, m := range t.members {
			members[i] = fmt.Sprintf("m%d: %s", i, m.name)
		}
		w.printf(nil, "struct %s { %s }", t.name, strings.Join(members, ", "))
	}
}

var spaceNames = map[space]string{
	spacePrivate: "private", spaceWorkgroup: "workgroup", spaceUniform: "uniform", spaceInput: "storage", spaceOutput: "storage, read_write",
}

func (w *printer) global(v *variable, binding int) {
	typeName := v.typ.name
	if v.atomic != nil {
		typeName = strings.Replace(typeName, v.typ.element.name, "atomic<"+v.typ.element.name+">", 1)
	}
	declaration := fmt.Sprintf("var<%s> %s: %s", spaceNames[v.space], v.name, typeName)
	switch {
	case v.isBuffer():
		w.printf(nil, "@group(0) @binding(%d) %s;", binding, declaration)
	case v.space == spaceConstant:
		w.printf(nil, "const %s = %s;", v.name, constantText(v.typ, v.initial))
	case v.initial != nil:
		w.printf(nil, "%s = %s;", declaration, constantText(v.typ, v.initial))
	default:
		w.printf(nil, "%s;", declaration)
	}
}

func (w *printer) function(f *function) {
	var parameters []string
	for _, v := range f.parameters {
		switch {
		case v.space == spacePointer:
			parameters = append(parameters, fmt.Sprintf("%s: ptr<function, %s>", v.name, v.typ.name))
		case v.space == spaceLet:
			parameters = append(parameters, v.name+": "+v.typ.name)
		case w.variables[v]:
			parameters = append(parameters, fmt.Sprintf("@builtin(%s) %s: %s", v.builtin, v.name, v.typ.name))
		}
	}
	result, body := "", f.body
	if f.last != nil {
		result = " -> " + f.last.value.typ.name
		if len(body) == 0 || !body[len(body)-1].onlyReturns() {
			body = slices.Concat(body, block{f.last})
		}
	}
	w.printf(nil, "fn %s(%s)%s {", f.name, strings.Join(parameters, ", "), result)
	top := len(w.lines)
	w.hidden = nil
	w.block(body)
	for i, text := range w.hidden {
		w.lines = slices.Insert(w.lines, top+i, line{text: fmt.Sprintf("  let k%d = %s;", i, text)})
	}
	w.printf(nil, "}")
}

// onlyReturns says that s is a loop with no break, so that a function may end with it.
func (s *statement) onlyReturns() bool {
	l := s.loop
	if l == nil || l.test != nil || l.exit.inContinuing || l.exit.leave.kind == stmtBreak {
		return false
	}
	breaks := false
	block{s}.walk(func(inner *statement) { breaks = breaks || inner.kind == stmtBreak })
	return !breaks
}

func (w *printer) block(b block) {
	w.depth++
	for _, s := range b {
		w.statement(s)
	}
	w.depth--
}

func (w *printer) statement(s *statement) {
	switch {
	case s.kind == stmtIf:
		w.branch(s, "if")
	case s.kind == stmtSwitch:
		w.switchOn(s)
	case s.kind == stmtLoop:
		w.loop(s.loop)
	case s.kind == stmtContinue && w.skippable != nil:
		w.printf(nil, "%s++; if %s { continue; }", w.skippable.counter.name, w.counted(w.skippable, "<="))
	default:
		w.printf(s, "%s;", w.simple(s))
	}
}

// simple gives a statement that holds no block, without its semicolon.
func (w *printer) simple(s *statement) string {
	switch s.kind {
	case stmtDeclare:
		switch v := s.variable; {
		case s.value == nil:
			return fmt.Sprintf("var %s: %s", v.name, v.typ.name)
		case v.space == spaceLet:
			return fmt.Sprintf("let %s = %s", v.name, w.expr(s.value))
		default:
			return fmt.Sprintf("var %s = %s", v.name, w.expr(s.value))
		}
	case stmtAssign:
		return w.assignment(s)
	case stmtAtomic:
		return fmt.Sprintf("%s(&%s, %s)", atomicNames[s.target.root().atomic], w.place(s.target), w.argument(s.value))
	case stmtEvaluate:
		return w.expr(s.value)
	case stmtBreak:
		return "break"
	case stmtContinue:
		return "continue"
	case stmtBarrier:
		return "workgroupBarrier()"
	}
	if s.value == nil {
		return "return"
	}
	return "return " + w.expr(s.value)
}

func (w *printer) assignment(s *statement) string {
	target := w.place(s.target)
	switch {
	case s.op == nil:
		return target + " = " + w.expr(s.value)
	case (s.op == opAdd || s.op == opSubtract) && s.target.typ.isInteger() && s.value.kind == exprLiteral && s.value.cell == 1:
		return target + s.op.name + s.op.name
	}
	return fmt.Sprintf("%s %s= %s", target, s.op.name, w.operands(s.op, []*expr{s.target, s.value}, w.expr)[1])
}

func (w *printer) branch(s *statement, keyword string) {
	w.printf(s, "%s %s {", keyword, w.expr(s.value))
	w.block(s.arms[0].body)
	otherwise := s.arms[1].body
	if len(otherwise) == 1 && otherwise[0].kind == stmtIf {
		w.branch(otherwise[0], "} else if")
		return
	}
	if len(otherwise) > 0 {
		w.printf(nil, "} else {")
		w.block(otherwise)
	}
	w.printf(nil, "}")
}

func (w *printer) switchOn(s *statement) {
	w.printf(s, "switch %s {", w.expr(s.value))
	w.depth++
	for i, arm := range s.arms {
		var labels []string
		for _, selector := range arm.selectors {
			labels = append(labels, literalText(s.value.typ, selector))
		}
		if i == len(s.arms)-1 {
			labels = append(labels, "default")
		}
		w.printf(nil, "case %s {", strings.Join(labels, ", "))
		w.block(arm.body)
		w.printf(nil, "}")
	}
	w.depth--
	w.printf(nil, "}")
}

// counted compares an exit's counter with its limit.
func (w *printer) counted(exit *countedExit, relation string) string {
	if exit.mask == nil {
		return fmt.Sprintf("%s %s %du", exit.counter.name, relation, exit.limit)
	}
	return fmt.Sprintf("%s %s (%s & %du)", exit.counter.name, relation, w.operand(exit.mask), exit.limit)
}

func (w *printer) loop(l *loop) {
	exit, outer := &l.exit, w.skippable
	if exit.counter.space == spaceFunction {
		w.printf(nil, "var %s = 0u;", exit.counter.name)
	}
	w.loopHeader(l)
	w.skippable = nil
	if !exit.inContinuing {
		w.skippable = exit
	}
	w.block(l.before)
	w.skippable = nil
	if !exit.inContinuing {
		w.printf(exit.leave, "  %s++; if %s { %s; }", exit.counter.name, w.counted(exit, ">"), w.simple(exit.leave))
	}
	w.block(l.after)
	if l.form == formLoop {
		w.continuing(l)
	}
	w.printf(nil, "}")
	w.skippable = outer
}

func (w *printer) loopHeader(l *loop) {
	switch l.form {
	case formLoop:
		w.printf(l, "loop {")
	case formWhile:
		w.printf(l, "while %s {", w.expr(l.test))
	case formFor:
		var start, test, step string
		for _, s := range l.start {
			start = w.simple(s)
		}
		if l.test != nil {
			test = w.expr(l.test)
		}
		for _, s := range l.continuing {
			step = w.simple(s)
		}
		w.printf(l, "for (%s; %s; %s) {", start, test, step)
	}
	header := &w.lines[len(w.lines)-1]
	if l.form != formLoop {
		header.origins = append(header.origins, l.test)
		for _, s := range slices.Concat(l.start, l.continuing) {
			header.origins = append(header.origins, s)
		}
	}
}

func (w *printer) continuing(l *loop) {
	if len(l.continuing) == 0 && l.test == nil && !l.exit.inContinuing {
		return
	}
	w.depth++
	w.printf(nil, "continuing {")
	w.block(l.continuing)
	var reasons []string
	if l.exit.inContinuing {
		w.printf(nil, "  %s++;", l.exit.counter.name)
		reasons = append(reasons, "("+w.counted(&l.exit, ">")+")")
	}
	if l.test != nil {
		reasons = append(reasons, w.operand(l.test))
	}
	if reasons != nil {
		w.printf(l.test, "  break if %s;", strings.Join(reasons, " || "))
	}
	w.printf(nil, "}")
	w.depth--
}
