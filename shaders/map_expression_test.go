package shaders

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// mapOfPrices maps n elements.
func mapOfPrices(t *testing.T, r rig, n int, expression string) error {
	return Map(t.Context(), r.device, make([]float32, n), expression,
		vkcompute.In("price", make([]float32, n)), vkcompute.In("count", make([]uint32, n)), vkcompute.Value("max", float32(1)))
}

func assertNoWrapper(t assert.TestingT, text string) {
	for _, ours := range []string{"vkc_e", "vkc_i", "#line", "return", "shader.wgsl", ".wesl", "statement"} {
		assert.NotContains(t, text, ours)
	}
}

func TestAMistakeInAnExpressionIsLocated(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		expression   string
		line, column int
		says         string
	}{
		{"2 * prise", 1, 5, "did you mean 'price'?\n2 * prise\n    ^~~~~\n"},
		{"2 * q", 1, 5, "may use price: f32, count: u32, max: f32, index: u32"},
		{"price +\r\n\t(é)", 2, 3, "'é' is not declared"},
		{"1 + price * count", 1, 5, "cannot combine f32 and u32; WGSL never converts these by itself, so convert one of them, as in f32(...)"},
		{"count * 0.5", 1, 1, "as in f32(...)"},
		{"f64(price) * price", 1, 1, "as in f32(...)"},
		{"count", 1, 1, "convert it with f32(...)"},
		{"sqrt(count)", 1, 1, "such as f32(...)"},
		{"max(price, 0)", 1, 1, "'max' is a value"},
		{"price > 0 ? 1 : 0", 1, 11, "use select"},
		{"price +\n", 1, 8, "ends too soon\nprice +\n       ^\n"},
		{"price.", 1, 7, "ends too soon"},
		{"price price", 1, 7, "expected an operator, found 'price'"},
		{"price = 1", 1, 7, "expected an operator"},
		{"price, 1", 1, 6, "expected an operator"},
		{"", 1, 1, "is empty"},
		{" \n", 1, 1, "is empty"},
		{"1 + (price", 1, 5, "'(' is never closed\n1 + (price\n    ^\n"},
		{"price) + (1", 1, 6, "')' closes nothing"},
		{"(price]", 1, 7, "']' cannot close a '('"},
		{"price;", 1, 6, "cannot hold ';'"},
		{"price } fn f() {", 1, 7, "cannot hold '}'"},
		{"price // twice", 1, 7, "a comment"},
		{"1 +\n2 /* twice */", 2, 3, "a comment\n2 /* twice */\n  ^\n"},
		{"1\n# 5", 2, 1, "cannot hold '#'"},
		{"package::variant::WIDTH", 1, 8, "a path"},
		{"1 +\u2028q", 1, 4, "cannot hold"},
		{"1\x00", 1, 2, "cannot hold"},
		{"1 + \xff", 1, 5, "UTF-8"},
		{"f32(vkc_at)", 1, 5, "are reserved"},
		{"dst[0]", 1, 1, "'dst' is not declared"},
		{"f32(WIDTH)", 1, 5, "'WIDTH' is not declared"},
	} {
		for _, n := range []int{0, 1} {
			err := mapOfPrices(t, r, n, c.expression)
			var refused *spirv.Error
			require.ErrorAs(t, err, &refused, c.expression)
			d := refused.Diagnostics[0]
			assert.Equal(t, []any{"expression", c.line, c.column}, []any{d.File, d.Line, d.Column}, c.expression)
			assert.ErrorContains(t, err, c.says)
			assert.Equal(t, vkerr.CodeCompileFailed, vkerr.CodeOf(err))
			assertNoWrapper(t, err.Error())
		}
	}
}

// No elements means no kernel, which keeps this quick.
func TestAnyTextIsAnExpressionOrALocatedMistake(t *testing.T) {
	r := newRig(t)
	twoLines := mapOfPrices(t, r, 0, "price \n1price")
	require.ErrorContains(t, twoLines, "expected an operator")
	assertNoWrapper(t, twoLines.Error())

	tokens := strings.Split("price|count|max|index|1|.5|2u|f32|vec2|array|bitcast|true|if|_|x|(|)|(|)|[|]|<|>|+|-|*|/|&|&&|==|=|!|,|.|:|;|}| |\n|\r|\u0085|\u200e|\\", "|")
	rapid.Check(t, func(rt *rapid.T) {
		expression := strings.Join(rapid.SliceOfN(rapid.SampledFrom(tokens), 1, 8).Draw(rt, "tokens"), "")
		if err := mapOfPrices(t, r, 0, expression); err != nil {
			var refused *spirv.Error
			require.ErrorAs(rt, err, &refused)
			for _, d := range refused.Diagnostics {
				require.Equal(rt, "expression", d.File)
				require.LessOrEqual(rt, d.Line, 1+strings.Count(expression, "\n"))
			}
			assertNoWrapper(rt, err.Error())
		}
	})
}

func testATrapInAnExpressionIsLocated(t *testing.T) {
	r := newRig(t, vkcompute.WithKernelOptions(vkcompute.WithChecks(), vkcompute.WithFiniteChecks()))
	nan := float32(math.NaN())
	requireTrap := func(err error, line, column int, says string) {
		t.Helper()
		var trap *trapsidecar.Error
		require.ErrorAs(t, err, &trap)
		assert.Equal(t, []any{"expression", line, column}, []any{trap.File, trap.Line, trap.Column}, err.Error())
		assert.ErrorContains(t, err, says)
		assertNoWrapper(t, err.Error())
	}
	mapOf := func(expression string, arg vkcompute.Arg) error {
		return Map(t.Context(), r.device, make([]float32, 3), expression, arg)
	}

	var trap *trapsidecar.Error
	_, err := MapReduce[uint32](t.Context(), r.device, Sum, "1 + 6 / (5000 - index)", Length(9000))
	require.ErrorAs(t, err, &trap)
	require.EqualValues(t, 5000, trap.Invocation[0])
	require.ErrorAs(t, Map(t.Context(), r.device, make([]uint32, 9000), "1 + 6 / (5000 - index)"), &trap)
	require.EqualValues(t, 5000, trap.Invocation[0])

	// What lies past the end must not reach the expression.
	r.mapRows, r.foldedRows = 2, 4
	require.NoError(t, mapOf("1 + log(x)", vkcompute.In("x", []float32{1, 2, 3})))
	requireTrap(mapOf("1 + log(x)", vkcompute.In("x", []float32{1, 2, nan})), 1, 9, "`x[index]` loaded NaN from index 2")
	requireTrap(mapOf("1 +\n x * x", vkcompute.In("x", []float32{1, 1e30, 3})), 2, 2, "`x * x` made an infinity from (1e+30, 1e+30)")
	requireTrap(mapOf("1 + a", vkcompute.Value("a", nan)), 1, 5, "`values.a` loaded NaN")
	requireTrap(mapOf("f32(array(1, 2)[k])", vkcompute.In("k", []int32{1, 0, 2})), 1, 5, "index 2 is out of bounds")
	_, err = MapReduce[uint32](t.Context(), r.device, Sum, "1 + 6 / (2 - index)", Length(2))
	require.NoError(t, err)
	_, err = MapReduce[uint32](t.Context(), r.device, Sum, "1 + 6 / (2 - index)", Length(3))
	requireTrap(err, 1, 5, "division by zero")
	require.ErrorContains(t, err, `kernel map_reduce in "1 + 6 / (2 - index)"`)

	if r.lacking(f16) == "" && r.lacking(bf16) == "" {
		requireTrap(mapOf("1 + x", vkcompute.In("x", repeated(vkcompute.ToFloat16(nan), 3))), 1, 5, "loaded NaN")
		requireTrap(mapOf("1 + x", vkcompute.In("x", repeated(vkcompute.ToBFloat16(nan), 3))), 1, 5, "loaded NaN")
		requireTrap(Map(t.Context(), r.device, make([]vkcompute.Float16, 2), "f32(index) * 1e6"), 1, 1, "`f16(result)` made an infinity")
	}
}
