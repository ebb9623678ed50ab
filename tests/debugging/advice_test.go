package debugging_test

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

const doubleVectors = `@group(0) @binding(0) var<storage, read_write> v: array<vec4f>;
@compute @workgroup_size(1) fn main() { for (var i = 0u; i < min(arrayLength(&v), 8u); i++) { v[i] *= 2; } }`

func TestARaggedTailIsRefusedInCheckedMode(t *testing.T) {
	device := gputest.Open(t)
	kernel, err := device.Compile(doubleVectors, vkcompute.WithChecks())
	require.NoError(t, err)
	defer kernel.Close()
	onDevice, err := resident.From(t.Context(), device, make([]float32, 6))
	require.NoError(t, err)
	defer func() { assert.NoError(t, onDevice.Free()) }()
	const floats = "its 6 values of float32 end inside element 1 of array<vec4<f32>>, so the kernel would not see the last 2. Fix: give it 4 or 8 values"
	for _, c := range []struct {
		arg  vkcompute.Arg
		want string
	}{
		{vkcompute.InOut("v", make([]float32, 6)), floats},
		{vkcompute.Out("v", make([]float32, 6)), floats},
		{vkcompute.Resident("v", onDevice), floats},
		{vkcompute.InOut("v", make([]byte, 17)), "give it 16 or 32 bytes"},
	} {
		err := kernel.Run(t.Context(), vkcompute.Groups(1), c.arg)
		assert.ErrorAs(t, err, new(*vkerr.ArgumentError))
		assert.ErrorContains(t, err, c.want)
	}
	for _, length := range []int{0, 2, 4, 8} { // what is short of one element is padded, and so is seen
		assert.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.InOut("v", make([]float32, length))))
	}
}

func TestARaggedTailIsLoggedOnce(t *testing.T) {
	var log bytes.Buffer
	kernel, err := gputest.Open(t, vkcompute.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))).Compile(doubleVectors)
	require.NoError(t, err)
	defer kernel.Close()
	require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.InOut("v", make([]float32, 8))))
	assert.NotContains(t, log.String(), "inside")
	v := []float32{1, 2, 3, 4, 5, 6}
	for range 3 {
		require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.InOut("v", v)))
	}
	assert.Equal(t, []float32{8, 16, 24, 32, 5, 6}, v)
	assert.Equal(t, 1, strings.Count(log.String(), "give it 4 or 8 values"), log.String())
}

func TestAdviceForAShaderThatAnOptionMends(t *testing.T) {
	const source = `override n: u32; fn helper() {} @fragment fn paint() {}
@compute @workgroup_size(n) fn one() {}  @compute @workgroup_size(1) fn two() {}`
	type options = []vkcompute.KernelOption
	entry, set := vkcompute.WithEntry, vkcompute.WithConstant
	device := gputest.Open(t)
	for _, c := range []struct {
		source        string
		given, mended options
		fix           string
	}{
		{source, nil, options{entry("two")}, "WithEntry"},
		{source, options{entry("main")}, options{entry("two")}, "WithEntry"},
		{source, options{entry("helper")}, options{entry("two")}, "WithEntry"},
		{source, options{entry("paint")}, options{entry("two")}, "WithEntry"},
		{source, options{entry("one")}, options{entry("one"), set("n", 1)}, "WithConstant"},
		{source, options{entry("one"), set("n", -1)}, options{entry("one"), set("n", 1)}, "a value of that type"},
		{source, options{entry("two"), set("m", 1)}, options{entry("two")}, "only overrides that the shader declares"},
		{"fn main() {}", nil, nil, "marked @compute"},
		{"const a = b;", nil, nil, "correct the shader"},
	} {
		_, err := device.Compile(c.source, c.given...)
		var refusal *vkerr.Error
		require.ErrorAs(t, err, &refusal)
		assert.Contains(t, refusal.Fix, c.fix, refusal.Message)
		if c.mended != nil {
			kernel, err := device.Compile(c.source, c.mended...)
			require.NoError(t, err)
			kernel.Close()
		}
	}
}
