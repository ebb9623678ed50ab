package debugging_test

import (
	"encoding/binary"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvfiles"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// runFile runs one workgroup of a module that another compiler made, with the bytes of data.
func (r *printRig) runFile(t *testing.T, name string, data any, args ...vkcompute.Arg) *vkcompute.Kernel {
	kernel, err := r.Load(spirvfiles.Read(t, name), vkcompute.WithFile(name+".spv"))
	if errors.Is(err, vkerr.ErrUnsupported) && (name == "prints-wide" || name == "prints-halves") {
		t.Skip(err)
	}
	require.NoError(t, err)
	require.NoError(t, spirvtest.Check(kernel.Module().Code))
	bytes, err := binary.Append(nil, binary.LittleEndian, data)
	require.NoError(t, err)
	require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), append(args, vkcompute.In("data", bytes))...))
	return kernel
}

func TestGLSLPrintsOrSaysThatItWillNot(t *testing.T) {
	r := newPrintRig(t)
	data := struct {
		V [3]float32
		N int32
	}{[3]float32{0.5, 1, -2}, -3}
	for name, place := range map[string]string{
		"prints-types": "prints-types.spv", "prints-lines": "prints-types.comp:9", "prints-debug": "prints-types.comp:9",
	} {
		warnings := r.runFile(t, name, data).Module().Warnings
		lines := r.take()
		require.Len(t, lines, 3, name)
		assert.Equal(t, []string{"pass 0", "pass 1"}, []string{lines[0].Text, lines[1].Text})
		assert.Equal(t, place+": invocation (1, 0, 0): v=0.5, 1.0, -2.0 n=-3 4294967293 1", lines[2].String())
		require.Len(t, warnings, 3, name)
		for i, cause := range []string{`"%s" is not a specifier`, "%f does not fit the type of value 1", "differ, at 2 and 1"} {
			assert.Regexp(t, "will not print: .*"+cause, warnings[i].Message)
		}
	}
	t.Run("other widths", func(t *testing.T) {
		r.runFile(t, "prints-wide", data)
		assert.Equal(t, []string{"fffffffffffffffd -3 -3 0.5", "fffffffffffffffd -3 -2 0.5"}, r.takeTexts()[:2])
	})
	t.Run("an address, and an f16 that is only stored", func(t *testing.T) {
		none, err := resident.New[uint32](r, 1)
		require.NoError(t, err)
		r.runFile(t, "prints-halves", [4]uint32{0x10, 0xab, 0x3e00}, vkcompute.ReadsByAddress(none.Slice(0, 0)))
		assert.Equal(t, []string{"0xab00000010 1.5"}, r.takeTexts())
	})
}

func TestHLSLAndSlangPrint(t *testing.T) {
	r := newPrintRig(t)
	for _, name := range []string{"prints-hlsl", "prints-slang"} {
		assert.Empty(t, r.runFile(t, name, []float32{0.5, -2}).Module().Warnings, name)
		assert.Equal(t, []string{"x=0.5 id=0, 0, 0 0", "x=-2.0 id=1, 0, 0 1"}, r.takeTexts(), name)
	}
}

func TestASavedBinaryPrintsAsItsSourceDoes(t *testing.T) {
	r := newPrintRig(t)
	source := printShader("", `debugPrintf("%u %.1f", id, 1.5); assert(id.x == 0, "second");`)
	module, err := spirv.Compile(source, spirv.Options{})
	require.NoError(t, err)
	loaded, err := r.Load(spirvtest.Bytes(module.Code))
	require.NoError(t, err)
	require.ErrorContains(t, loaded.Run(t.Context(), vkcompute.Groups(1)), "second")
	assert.Equal(t, []vkcompute.PrintLine{
		{Text: "0, 0, 0 1.5", File: "shader.wgsl", Line: 3, Column: 1},
		{Text: "1, 0, 0 1.5", File: "shader.wgsl", Line: 3, Column: 1, Invocation: [3]uint32{1, 0, 0}},
	}, r.take())
}

// On some drivers the code of a kernel that counts subgroups works out its own ids, and prints in a form of its own.
func TestAKernelsOwnCodePrintsWhenItIsLoadedAgain(t *testing.T) {
	r := newPrintRig(t)
	if !r.Adapter().Features.Subgroups {
		t.Skip("the device lacks subgroups")
	}
	gputest.Tune(r.Device, func(tuning *engine.Tuning) { tuning.Target.FixSubgroupIDs = true })
	compiled := gputest.Compile(t, r.Device, `@compute @workgroup_size(1, 2)
		fn main(@builtin(global_invocation_id) id: vec3u, @builtin(subgroup_id) subgroup: u32) { debugPrintf("%u %u", id.y, subgroup); }`)
	loaded, err := r.Load(spirvtest.Bytes(compiled.Module().Code))
	require.NoError(t, err)
	for _, kernel := range []*vkcompute.Kernel{compiled, loaded} {
		require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1)))
		lines := r.take()
		require.Len(t, lines, 2)
		assert.Equal(t, []any{"1 0", [3]uint32{0, 1, 0}}, []any{lines[1].Text, lines[1].Invocation})
	}
}
