package spirv_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvfiles"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
)

func TestOverridesListsSpecialisationConstants(t *testing.T) {
	overrides, err := spirv.Overrides(spirvfiles.Read(t, "sizes-1.3"), spirv.Options{})
	require.NoError(t, err)
	assert.Equal(t, []spirv.Override{
		{Name: "7", ID: 7, Type: "u32", Default: "4"}, {Name: "8", ID: 8, Type: "u32", Default: "1"},
		{Name: "PER_THREAD", ID: 1, Type: "i32", Default: "2"}, {Name: "GROUPS", ID: 4, Type: "u32", Default: "1"},
		{Name: "NEGATE", ID: 2, Type: "bool", Default: "false"}, {Name: "GAIN", ID: 3, Type: "f32", Default: "1.5"},
	}, overrides)

	overrides, err = spirv.Overrides(spirvfiles.Read(t, "disagree"), spirv.Options{})
	require.NoError(t, err)
	assert.Equal(t, []spirv.Override{{Name: "WIDTH", ID: 3, Type: "i32", Required: true}}, overrides)
}

func TestReflectionFollowsSpecialisationConstants(t *testing.T) {
	for _, name := range []string{"sizes-1.1", "sizes-1.3"} {
		module, err := spirv.LoadWith(spirvfiles.Read(t, name), spirv.Options{Constants: map[string]float64{"7": 5, "8": 3, "PER_THREAD": 7, "GROUPS": 9}})
		require.NoError(t, err)
		assert.Equal(t, [3]uint32{5, 3, 1}, module.WorkgroupSize)
		assert.EqualValues(t, 5*3*7*4, module.WorkgroupBytes)
		assert.Equal(t, "sums {0 1} array<f32, 9> space=0 writable=true min=36 awrn=0101", summarizeBindings(module)[1])
	}
}

// Barriers and uploads rest on each binding's usage, and lavapipe would hide a wrong one.
func TestUsageFollowsVariablePointers(t *testing.T) {
	module, err := spirv.Load(spirvfiles.Read(t, "pointers"), "")
	require.NoError(t, err)
	names := map[spirv.Usage][]string{}
	for _, b := range module.Bindings {
		usage := b.Usage & (spirv.Reads | spirv.Writes)
		names[usage] = append(names[usage], b.Name)
	}
	assert.Equal(t, map[spirv.Usage][]string{
		0:                          {"measured"},
		spirv.Reads:                {"flag", "selectedA", "selectedB", "passed", "unkept", "source"},
		spirv.Writes:               {"joinedA", "joinedB", "given", "returned", "kept", "stepped", "target"},
		spirv.Reads | spirv.Writes: {"counted"},
	}, names)
}

func TestLoadNamesARefusedCapability(t *testing.T) {
	_, err := spirv.Load(spirvfiles.Read(t, "clock"), "")
	assert.ErrorContains(t, err, "capability 5055 (ShaderClockKHR), which is not supported")
}

func TestLoadSurvivesMangledForeignCode(t *testing.T) {
	step := 4
	if testing.Short() {
		step *= 11
	}
	for name, entry := range map[string]string{
		"composites": "", "pointers": "", "copies": "", "list": "", "kernels": "scale", "storing-1.3": "", "unusual-images": "by_value",
	} {
		original := spirvfiles.Read(t, name)
		for at := 0; at < len(original); at += step {
			code := slices.Clone(original)
			binary.LittleEndian.PutUint32(code[at:], binary.LittleEndian.Uint32(code[at:])+1)
			checkLoad(t, code, entry)
		}
	}
}

func TestLoadRefusesADeclarationInsideAFunction(t *testing.T) {
	module, err := spirv.Load(spirvfiles.Read(t, "copies"), "")
	require.NoError(t, err)
	for in := range spirvcode.All(module.Code) {
		if in.Op() == spv.OpStore {
			copy(in, spirvcode.New(spv.OpSpecConstantOp, in[1:]...))
		}
	}
	_, err = spirv.Load(spirvtest.Bytes(module.Code), "")
	assert.ErrorContains(t, err, "opcode 52 is out of place")
}
