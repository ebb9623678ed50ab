package shaders_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/casefile"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

const zeroDivisorTag = "a divisor is zero"

// judgeDivisionTrap judges a case that trapped in checked mode on a line, as one does that divides by zero on purpose.
// Each divisor is passed through a function of ours. First that asserts, without checked mode, to show that a divisor
// on the line really is zero. Then it turns 0 into 1, which gives the same results, to check them in checked mode.
func judgeDivisionTrap(ctx context.Context, device *vkcompute.Device, c *casefile.Case, line int) error {
	divisors := integerDivisors(c.Source)
	onLine := slices.DeleteFunc(slices.Clone(divisors), func(d divisor) bool { return line < d.firstLine || line > d.lastLine })
	rewritten := *c
	rewritten.Options.Strict = false
	rewritten.Source = wrapDivisors(c.Source, onLine, `assert(all(d != T()), "`+zeroDivisorTag+`"); return d;`)
	err := (&casefile.Runner{Device: device}).Run(ctx, &rewritten).Err
	if trap, _ := errors.AsType[*trapsidecar.Error](err); trap == nil || trap.Tag != zeroDivisorTag {
		return errors.Join(fmt.Errorf("checked mode reports a division by zero on line %d, where no divisor is zero", line), err)
	}
	rewritten.Source = wrapDivisors(c.Source, divisors, "return select(d, T(1), d == T());")
	return (&casefile.Runner{Device: device, Modes: casefile.Modes{Checked: true}}).Run(ctx, &rewritten).Err
}

// divisor is the right operand of an integer /, %, /= or %=.
type divisor struct {
	start, end int
	// firstLine and lastLine span its statement up to its end.
	firstLine, lastLine int
	typeName            string
}

var (
	wgslComment = regexp.MustCompile(`//.*|(?s:/\*.*?\*/)`)
	// A literal is never a zero divisor, as that does not compile.
	divisionSign = regexp.MustCompile(`[/%](=?)\s*[^\s\d=]`)
	operandName  = regexp.MustCompile(`^[\s~*&!-]*(\w+(<[\w<>, ]+>)?)?`)
	memberName   = regexp.MustCompile(`^\.\w+`)
)

// integerDivisors learns the type of each divisor by trying which function accepts it.
func integerDivisors(source string) (divisors []divisor) {
	code := wgslComment.ReplaceAllStringFunc(source, func(comment string) string { return strings.Repeat(" ", len(comment)) })
	lineAt := func(offset int) int { return 1 + strings.Count(source[:offset], "\n") }
	for _, match := range divisionSign.FindAllStringSubmatchIndex(code, -1) {
		d := divisor{start: match[3]}
		if compound := match[3] > match[2]; compound {
			d.end = closerFrom(code, d.start)
		} else {
			d.end = operandEnd(code, d.start)
		}
		statement := strings.TrimSpace(code[strings.LastIndexAny(code[:d.start], ";{}")+1 : d.start])
		d.firstLine, d.lastLine = lineAt(d.start-len(statement)), lineAt(d.end)
		for i := range 16 {
			d.typeName = fmt.Sprintf([]string{"%s", "vec2<%s>", "vec3<%s>", "vec4<%s>"}[i%4], []string{"i32", "u32", "i64", "u64"}[i/4])
			if _, err := spirv.Check(wrapDivisors(source, []divisor{d}, "return d;"), spirv.Options{}); err == nil {
				divisors = append(divisors, d)
				break
			}
		}
	}
	return divisors
}

// closerFrom finds the first semicolon, or closing bracket that was not opened, from an offset on.
func closerFrom(code string, offset int) int {
	for depth := 0; offset < len(code); offset++ {
		switch code[offset] {
		case '(', '[':
			depth++
		case ')', ']', ';':
			if depth--; depth < 0 {
				return offset
			}
		}
	}
	return offset
}

// operandEnd passes over a unary expression.
func operandEnd(code string, offset int) int {
	offset += len(operandName.FindString(code[offset:]))
	for {
		if name := memberName.FindString(code[offset:]); name != "" {
			offset += len(name)
		} else if code[offset] == '(' || code[offset] == '[' {
			offset = closerFrom(code, offset+1) + 1
		} else {
			return offset
		}
	}
}

// wrapDivisors passes each divisor through a function of d, whose type is T. The lines keep their numbers.
func wrapDivisors(source string, divisors []divisor, body string) string {
	before := make([]string, len(source)+1)
	var functions strings.Builder
	for i, d := range divisors {
		before[d.start] += fmt.Sprintf(" wrapped_divisor_%d(", i)
		before[d.end] = ")" + before[d.end]
		fmt.Fprintf(&functions, "\nfn wrapped_divisor_%d(d: %s) -> %[2]s { %s }", i, d.typeName, strings.ReplaceAll(body, "T(", d.typeName+"("))
	}
	var wrapped strings.Builder
	for offset := range len(source) {
		wrapped.WriteString(before[offset] + source[offset:offset+1])
	}
	return wrapped.String() + functions.String()
}

func TestOnlyTrueDivisionTrapsAreExcused(t *testing.T) {
	const source = `@group(0) @binding(0) var<storage, read_write> v: array<i32>;
@compute @workgroup_size(1) fn main() {
  v[0] = v[0] / v[1] + i32(f32(v[1]) / f32(v[1]));
  v[1] %= v[2] * (vec2(v[1]) / -vec2<i32>(v[2], 1)).x;
}`
	device := gputest.Open(t)
	judge := func(line int, want string) error {
		text := fmt.Sprintf(`{"name": "division", "wgsl": %q, "workgroups": [1], "buffers": [{"name": "v", "values": [8, 2, 0]}], `+
			`"expect": [{"name": "v", "values": %s}]}`, source, want)
		cases, err := casefile.Load(fstest.MapFS{"c.jsonl": {Data: []byte(text)}}, ".")
		require.NoError(t, err)
		return judgeDivisionTrap(t.Context(), device, cases[0], line)
	}
	assert.NoError(t, judge(4, "[5, 0, 0]"))
	assert.ErrorContains(t, judge(3, "[5, 0, 0]"), "no divisor is zero")
	assert.Error(t, judge(4, "[5, 1, 0]"), "a wrong value")
}
