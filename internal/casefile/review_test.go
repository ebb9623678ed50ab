package casefile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWarnings(t *testing.T) {
	const run = `"threads": [1], "expect": [{"name": "a", "values": [1]}]`
	for fields, want := range map[string]string{
		`"valid": true, "spirv_file": "a.spv"`:                              `"spirv_file" is ignored`,
		`"valid": false, "line": 3, "source": "x", "note": "y", "tags": []`: "",
		run + `, "Checked": true`:                                           "",
		`"threads": [1], "expect": [], "expect_trap": {}`:                   "",
		`"threads": [1], "expect": []`:                                      "checks no result",
		run + `, "check": true`:                                             `the unknown field "check" is ignored (did you mean "checked"?)`,
		run + `, "loopBudget": 9`:                                           `did you mean "loop_budget"`,
		run + `, "constant": {}`:                                            `did you mean "constants"`,
		run + `, "threads": [2]`:                                            `"threads" is given twice`,
		run + `, "buffers": [{}, {"grup": 1}]`:                              `"grup" in buffers[1] is ignored (did you mean "group"?)`,
		`"threads": [1], "expect_trap": {"lines": 9}`:                       `"lines" in expect_trap is ignored (did you mean "line"?)`,
		`"threads": [1], "expect_trap": {"type": "x"}`:                      `"type" in expect_trap is ignored; the fields are: address, column`,
		`"cases": [{"wgsl": ""}]`:                                           "make that array the whole file",
	} {
		warnings := load(t, `{"name": "n", "wgsl": "", `+fields+"}")[0].Warnings
		assert.Contains(t, strings.Join(warnings, "\n"), want, fields)
		assert.Equal(t, want == "", warnings == nil, "%s: %q", fields, warnings)
	}
}

func TestCountsMayBeSpeltAsFloats(t *testing.T) {
	c := load(t, `{"name": "n", "wgsl": "", "threads": [2.0, 1e2], "loop_budget": 5.0, "defines": {"A": 2.0},
		"buffers": [{"binding": 1.0, "size": 9007199254740993.0}], "expect_trap": {"line": 7.00}}`)[0]
	require.NoError(t, c.malformed)
	assert.Equal(t, []any{[]uint32{2, 100}, uint32(5), uint32(1), uint64(9007199254740993), 7, "2.0"},
		[]any{c.spec.Threads, c.spec.LoopBudget, *c.spec.Buffers[0].Binding, *c.spec.Buffers[0].Size, *c.spec.ExpectTrap.Line, c.Options.Defines["A"]})
	for _, count := range []string{"2.5", "-2.0", "1e10", "true", `"2.0"`} {
		assert.ErrorContains(t, load(t, `{"name": "n", "wgsl": "", "threads": [`+count+`]}`)[0].malformed, "takes a whole number", count)
	}
}

func TestCasesAsJSONToolsWriteThem(t *testing.T) {
	const (
		one    = `{"name": "a", "wgsl": "", "valid": true}`
		spread = "{\n  \"name\": \"b\",\n  \"wgsl\": \"\",\n  \"valid\": true\n}"
	)
	broken := strings.Replace(spread, `"",`, `"", "buffers": [{"values": [NaN]}],`, 1)
	for text, want := range map[string]string{
		"[" + one + "," + one + "]":                   "1 a; 1 a; ",
		"[\n" + spread + ",\n// c\n" + one + ",\n]\n": "2 b; 8 a; ",
		spread + "\n" + spread:                        "1 b; 6 b; ",
		one + "\r" + one + "\r":                       "1 a; 2 a; ",
		"[" + one + ",\n":                             "1 a; 1 .*no closing ].*; ",
		"[\n" + broken + ",\n" + one + "\n]":          `2 .*line 4: .*"nan".*; 7 a; `,
		"[" + one + ",\n{oops},\n" + one + "]":        "1 a; 2 .*invalid character.*; 3 a; ",
		"```json\n" + one + "\n```":                   "2 a; ",
		one + one:                                     "1 a text follows.*; ",
	} {
		got := ""
		for _, c := range load(t, text) {
			got += strings.TrimSuffix(fmt.Sprint(c.Line, " ", c.Name, " ", c.malformed), " <nil>") + "; "
		}
		assert.Regexp(t, "^"+want+"$", got, text)
	}
}
