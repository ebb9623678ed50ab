package randprog

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const componentNames = "xyzw"

func literalText(t *dataType, cell uint64) string {
	switch n := t.extend(cell); {
	case t.kind == kindBool:
		return strconv.FormatBool(cell != 0)
	case t.kind == kindF32:
		return fmt.Sprintf("%gf", asFloat(cell))
	case t.kind == kindU32:
		return fmt.Sprintf("%du", cell)
	case t.kind == kindU64:
		return fmt.Sprintf("%dlu", cell)
	case t.kind == kindI32 && n == math.MinInt32, n == math.MinInt64: // which have no positive twin to negate
		return fmt.Sprintf("%s(%d - 1)", t.name, n+1)
	case t.kind == kindI32:
		return fmt.Sprintf("%di", n)
	default:
		return fmt.Sprintf("%dli", n)
	}
}

func constantText(t *dataType, cells []uint64) string {
	if t.isScalar() {
		return literalText(t, cells[0])
	}
	parts := make([]string, t.parts())
	for i := range parts {
		parts[i] = constantText(t.part(i), cells[t.cellsBefore(i):])
	}
	return t.name + "(" + strings.Join(parts, ", ") + ")"
}

func (w *printer) expr(e *expr) string {
	switch e.kind {
	case exprLiteral:
		return literalText(e.typ, e.cell)
	case exprSwizzle:
		text := w.operand(e.args[0]) + "."
		for _, pick := range e.picks {
			text += componentNames[pick : pick+1]
		}
		return text
	case exprConstruct:
		return w.call(e.typ.name, e.args)
	case exprCall:
		return w.call(e.callee.name, e.args)
	case exprOperate:
		return w.operation(e)
	case exprAddress:
		return "&" + w.place(e.args[0])
	case exprLength:
		return "arrayLength(&" + e.variable.name + ")"
	}
	if root := e.root(); root != nil && root.atomic != nil {
		return "atomicLoad(&" + w.place(e) + ")"
	}
	return w.place(e)
}

// place gives a variable, or a part of one or of any value.
func (w *printer) place(e *expr) string {
	switch e.kind {
	case exprVariable:
		if e.variable.space == spacePointer {
			return "(*" + e.variable.name + ")"
		}
		return e.variable.name
	case exprIndex:
		if e.hidesSubscript() {
			return w.place(e.args[0]) + "[" + w.hide(e.args[1]) + "]"
		}
		return w.place(e.args[0]) + "[" + w.expr(e.args[1]) + "]"
	case exprMember:
		if e.args[0].typ.kind == kindStruct {
			return fmt.Sprintf("%s.m%d", w.place(e.args[0]), e.picks[0])
		}
		return fmt.Sprintf("%s.%c", w.place(e.args[0]), componentNames[e.picks[0]])
	}
	return w.operand(e)
}

// operand puts parentheses round any operator, as WGSL refuses most mixtures of them.
func (w *printer) operand(e *expr) string {
	text := w.expr(e)
	if e.kind == exprOperate && e.op.notation != notationCall || text[0] == '-' {
		return "(" + text + ")"
	}
	return text
}

// argument keeps f(a < b, c > d) from being read as a template.
func (w *printer) argument(e *expr) string {
	if e.kind == exprOperate && strings.ContainsAny(e.op.name, "<>") {
		return w.operand(e)
	}
	return w.expr(e)
}

func (w *printer) call(name string, args []*expr) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = w.argument(arg)
	}
	return name + "(" + strings.Join(texts, ", ") + ")"
}

func (w *printer) operation(e *expr) string {
	name := e.op.name
	switch {
	case e.op.notation == notationInfix:
		return strings.Join(w.operands(e.op, e.args, w.operand), " "+name+" ")
	case e.op.notation == notationPrefix:
		return name + w.operands(e.op, e.args, w.operand)[0]
	case e.op == opConvert:
		name = e.typ.name
	case e.op == opBitcast:
		name += "<" + e.typ.name + ">"
	}
	return name + "(" + strings.Join(w.operands(e.op, e.args, w.argument), ", ") + ")"
}

func (w *printer) operands(op *operation, args []*expr, spell func(*expr) string) []string {
	texts, hidden := make([]string, len(args)), operandToHide(op, args)
	for i, arg := range args {
		if i == hidden {
			texts[i] = w.hide(arg)
		} else {
			texts[i] = spell(arg)
		}
	}
	return texts
}

// hide names a constant with let, which makes it a run-time value to WGSL, though not to an optimiser.
func (w *printer) hide(constant *expr) string {
	text := w.expr(constant)
	if !slices.Contains(w.hidden, text) {
		w.hidden = append(w.hidden, text)
	}
	return fmt.Sprintf("k%d", slices.Index(w.hidden, text))
}
