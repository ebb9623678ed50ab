package spirv_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/spirvfiles"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
)

// printing has its statements on line 3.
func printing(statements string) string {
	return "@group(0) @binding(0) var<storage, read_write> data: array<u32>;\n" +
		"@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {\n" + statements + "}"
}

func TestDebugPrintfRefusalsPointAtTheCause(t *testing.T) {
	// The cause starts at the last occurrence of at.
	for _, c := range []struct{ arguments, at, says string }{
		{``, "debugPrintf", "starts with a format"},
		{`id.x`, "debugPrintf", "starts with a format"},
		{`"%u %u", id.x`, "%u", "%u has no value: the format takes 2 values, not 1"},
		{`"%u", id.x, id.y`, "id.y", "this value has no specifier: the format takes 1 value, not 2"},
		{`"\"%s", id.x`, "%s", `"%s" is not a specifier`},
		{`"100%"`, "%", "%% for a percent sign"},
		{`"%*d", 1, 2`, "%*", "is not a specifier"},
		{`"%999999999999999999999d", 1`, "%9", "the limit of 99 digits"},
		{`"%v5f", 1`, "%v5f", "2, 3 or 4 components"},
		{`"%f", id.x`, "id.x", "%f cannot print u32; use %u"},
		{`"%d", id.x`, "id.x", "%d cannot print u32; use %u"},
		{`"%x", 1.5`, "1.5", "%x cannot print f32; use %f"},
		{`"%f", true`, "true", "%f cannot print bool; use %d"},
		{`"%p", id.x`, "id.x", "%p cannot print u32"},
		{`"%u", -1`, "-1", "u32"},
		{`"%lu", id.x`, "id.x", "%lu cannot print u32; use %u"},
		{`"%u", u64(id.x)`, "u64", "%u cannot print u64; use %lu"},
		{`"%v2u", id`, "id", "%v2u cannot print vec3<u32>; use %v3u"},
		{`"%f", mat2x2f()`, "mat", "takes scalars and vectors"},
		{`"%u", &data`, "&data", "takes scalars and vectors"},
		{`"` + strings.Repeat("%u", 22) + `"` + strings.Repeat(", id", 22), "id", "at most 64 numbers"},
		{`"` + strings.Repeat("x", 4097) + `"`, strings.Repeat("x", 4097), "the limit of 4096 bytes"},
	} {
		call := "debugPrintf(" + c.arguments + ");"
		_, err := spirv.Compile(printing(call), spirv.Options{})
		var refusal *spirv.Error
		require.ErrorAs(t, err, &refusal, call)
		first := refusal.Diagnostics[0]
		assert.Contains(t, first.Message, c.says)
		assert.Equal(t, [2]int{3, 1 + strings.LastIndex(call, c.at)}, [2]int{first.Line, first.Column}, call)
	}
}

func TestOtherLanguagesPrintsLeadToDebugPrintf(t *testing.T) {
	for _, call := range []string{"print(id.x);", `printf("%u", id.x);`, `debugPrintfEXT("here");`} {
		_, err := spirv.Compile(printing(call), spirv.Options{})
		require.ErrorContains(t, err, "did you mean 'debugPrintf'", call)
	}
}

func TestStrictModeRefusesDebugPrintf(t *testing.T) {
	for _, source := range []string{printing(`debugPrintf("x");`), "enable wgpu_debug_printf;" + printing("")} {
		_, err := spirv.Compile(source, spirv.Options{Strict: true})
		require.Error(t, err)
	}
	_, err := spirv.Compile("fn debugPrintf(x: u32) {}"+printing("debugPrintf(1);"), spirv.Options{Strict: true})
	require.NoError(t, err)
}

func TestDebugPrintfLeavesTheAnalysesAsTheyWere(t *testing.T) {
	module, err := spirv.Compile(printing(`var t: array<u32, 4>;
		for (var i = 0u; i < 4; i++) { if id.x == i { debugPrintf("%u %.2f", i, vec2f(id.xy)); } t[i] = i; workgroupBarrier(); }
		data[id.x] = t[id.x % 4];`), spirv.Options{Checked: true})
	require.NoError(t, err)
	require.NoError(t, spirvtest.Check(module.Code))
	assert.Empty(t, module.Warnings)
	require.Len(t, module.TrapSites, 1, "only the index into data needs a check")
	assert.Contains(t, string(spirvtest.Bytes(module.Code)), "%u %.2v2f", "other hosts need the vector's size")

	module, err = spirv.Compile(printing(`debugPrintf("%u", id.x); data[id.x] = 1;`), spirv.Options{})
	require.NoError(t, err)
	assert.Equal(t, spirv.CoversX, module.Bindings[0].Coverage)
}

func TestADebugPrintfThatNeverRunsLeavesNoTrace(t *testing.T) {
	with, err := spirv.Compile("override debug = false;"+printing(`if debug { debugPrintf("%u", id.x); } data[id.x] = 1;`), spirv.Options{})
	require.NoError(t, err)
	without, err := spirv.Compile(printing("data[id.x] = 1;"), spirv.Options{})
	require.NoError(t, err)
	assert.Equal(t, without.Code, with.Code)
}

// A host may give what Load returns to a Vulkan 1.1 device that has no extension enabled.
func TestLoadLeavesOutPrintsAndLoadWithKeepsThem(t *testing.T) {
	for _, name := range []string{"prints", "prints-types", "prints-debug"} {
		plain, err := spirv.Load(spirvfiles.Read(t, name), "")
		require.NoError(t, err)
		require.NoError(t, spirvtest.Check(plain.Code))
		assert.NotRegexp(t, "non_semantic|NonSemantic", string(spirvtest.Bytes(plain.Code)), name)
		require.Len(t, plain.Warnings, 1, name)
		assert.Contains(t, plain.Warnings[0].Message, "will not print")

		kept, err := spirv.LoadWith(spirvfiles.Read(t, name), spirv.Options{})
		require.NoError(t, err)
		assert.Contains(t, string(spirvtest.Bytes(kept.Code)), "NonSemantic.DebugPrintf", name)
	}
}
