package check

import (
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/internal/printlog"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

var formatEscapes = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n", `\t`, "\t", "\x00", "\ufffd")

// printCall checks debugPrintf("format", values...).
func (c *checker) printCall(e *syntax.Expr) *sem.Expr {
	c.dialect(e.X.Span, sem.DebugPrintf.String())
	if e.Y == nil || e.Y.Kind != syntax.ExprString {
		return c.badf(e.Span, `debugPrintf starts with a format in double quotes, as in debugPrintf("x=%%u", x)`)
	}
	start := e.Y.Span.Start + 1
	within := func(offset, length int) diag.Span {
		return diag.Span{Start: start + uint32(offset), End: start + uint32(offset+length)}
	}
	text := c.text(diag.Span{Start: start, End: e.Y.Span.End - 1})
	format, fault := printlog.Parse(text)
	if fault != nil {
		return c.badf(within(fault.Offset, fault.Length), "%s", fault.Message)
	}

	var explicit strings.Builder
	var values []*sem.Expr
	arg, copied, scalars := e.Y.Next, 0, 0
	for i := range format.Specifiers {
		s := &format.Specifiers[i]
		if arg == nil {
			return c.badf(within(s.Offset, len(s.Text)), "%s has no value: the format takes %s, not %d", s.Text, count(len(format.Specifiers), "value"), i)
		}
		x := c.printedValue(arg, s)
		if x == c.invalid {
			return x
		}
		if scalars += x.Type.Lanes(); scalars > printlog.MaxScalars {
			return c.badf(x.Span, "debugPrintf takes at most %d numbers, counting each component; use two calls", printlog.MaxScalars)
		}
		explicit.WriteString(text[copied:s.Offset] + s.Explicit())
		values, arg, copied = append(values, x), arg.Next, s.Offset+len(s.Text)
	}
	if arg != nil {
		return c.badf(arg.Span, "this value has no specifier: the format takes %s, not %d", count(len(values), "value"), e.Y.Count()-1)
	}
	final := strings.ToValidUTF8(formatEscapes.Replace(explicit.String()+text[copied:]), "\ufffd")
	if len(final) > printlog.MaxFormatBytes {
		return c.badf(e.Y.Span, "the format is longer than the limit of %d bytes", printlog.MaxFormatBytes)
	}
	call := c.node(sem.ExprBuiltin, nil, e.Span, values...)
	call.Builtin, call.Value = sem.DebugPrintf, c.eval.Scalar(types.U32, uint64(len(c.tags)))
	c.tags = append(c.tags, final)
	return call
}

// printedTypes holds the type that a literal takes from a specifier, without and with an l.
var printedTypes = map[printlog.Class][2]*types.Type{
	printlog.Signed: {types.I32, types.I64}, printlog.Unsigned: {types.U32, types.U64}, printlog.Float: {types.F32, types.F64},
}

// printedValue checks the value for a specifier, and binds the two.
func (c *checker) printedValue(arg *syntax.Expr, s *printlog.Specifier) *sem.Expr {
	x := c.value(arg)
	if x == c.invalid {
		return x
	}
	if !isLanes(x.Type) {
		return c.badf(x.Span, "debugPrintf takes scalars and vectors, not %s; print its parts", x.Type)
	}
	wanted := printedTypes[s.Class()][0]
	if s.Long {
		wanted = printedTypes[s.Class()][1]
	}
	if wanted != nil && c.convertible(x.Type.Scalar(), wanted) {
		x = c.convert(x, withScalar(x.Type, wanted), "")
	} else {
		x = c.concrete(x)
	}
	if x == c.invalid {
		return x
	}

	o := printedOperand(x.Type)
	fits := s.Bind(o) && (o.Class == s.Class() || o.Class == printlog.Bool && wanted != nil)
	if !fits || o.Class != printlog.Float && s.Long != (o.Bits == 64) {
		return c.badf(x.Span, "%s cannot print %s; use %s", s.Text, x.Type, specifierFor(o))
	}
	return x
}

func printedOperand(t *types.Type) printlog.Operand {
	o := printlog.Operand{Class: printlog.Bool, Bits: t.Scalar().Bits(), Lanes: t.Lanes()}
	switch scalar := t.Scalar(); {
	case scalar.IsFloat():
		o.Class = printlog.Float
	case scalar.IsUnsigned():
		o.Class = printlog.Unsigned
	case scalar.IsInt():
		o.Class = printlog.Signed
	}
	return o
}

func specifierFor(o printlog.Operand) string {
	verb := [...]string{printlog.Bool: "d", printlog.Signed: "d", printlog.Unsigned: "u", printlog.Float: "f"}[o.Class]
	if o.Bits == 64 && o.Class != printlog.Float {
		verb = "l" + verb
	}
	if o.Lanes > 1 {
		return fmt.Sprintf("%%v%d%s", o.Lanes, verb)
	}
	return "%" + verb
}
