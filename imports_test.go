package vkcompute_test

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"math"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

//go:embed testdata/kernels
var kernels embed.FS

//go:embed testdata/noise
var noiseFiles embed.FS

func ExampleDevice_CompileFS() {
	device, err := vkcompute.Open()
	check(err)
	defer func() { check(device.Close()) }()
	ctx := context.Background()
	noise, err := fs.Sub(noiseFiles, "testdata/noise")
	check(err)

	kernel, err := device.CompileFS(ctx, kernels, "testdata/kernels/main.wesl",
		vkcompute.WithPackage("noise", noise), vkcompute.WithDefine("BIAS", 100))
	check(err)
	data := []uint32{1, 2, 3}
	check(kernel.Run(ctx, vkcompute.Threads(len(data)), vkcompute.InOut("data", data)))
	fmt.Println(data)
	// Output: [102 105 108]
}

const importsPick = `@group(0) @binding(0) var<storage, read_write> o: f32;
@compute @workgroup_size(1) fn main() { o = package::lib::pick(u32(o)); }`

func TestTheCachesSeeEveryImportAndDefine(t *testing.T) {
	cache := vkcompute.WithCacheDir(t.TempDir())
	run := func(device *vkcompute.Device, pick string, define any) (o [1]float32) {
		files := fstest.MapFS{"main.wesl": {Data: []byte(importsPick)}, "lib.wesl": {Data: []byte("fn pick(i: u32) -> f32 { return " + pick + "; }")}}
		kernel, err := device.CompileFS(t.Context(), files, "main.wesl", vkcompute.WithDefine("K", define))
		require.NoError(t, err)
		require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.InOut("o", o[:])))
		return o
	}
	for _, compilations := range []uint64{3, 0} {
		device := gputest.Open(t, cache)
		assert.Equal(t, [1]float32{1}, run(device, "constants::K / 2", 3))
		assert.Equal(t, [1]float32{1.5}, run(device, "constants::K / 2", 3.0))
		assert.Equal(t, [1]float32{6}, run(device, "constants::K * 2", 3))
		assert.Equal(t, [1]float32{1}, run(device, "constants::K / 2", "3"))
		assert.Equal(t, compilations, device.Stats().Compilations)
		require.NoError(t, device.Flush(t.Context()))
	}
}

// A grid past the device's limit compiles the shader again, after its files may have gone.
func TestAKernelOutlivesItsFilesAndNamesThem(t *testing.T) {
	device := gputest.Open(t)
	files := fstest.MapFS{
		"a/main.wesl": {Data: []byte("@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { super::lib::visit(id.y); }")},
		"a/lib.wesl":  {Data: []byte("fn visit(i: u32) {\n  assert(i < constants::ROWS, \"past\");\n}")},
	}
	rows := int(device.Adapter().Limits.MaxComputeWorkGroupCount[1])
	kernel, err := device.CompileFS(t.Context(), files, "a/main.wesl", vkcompute.WithDefine("ROWS", rows))
	require.NoError(t, err)
	clear(files)
	var trap *trapsidecar.Error
	require.ErrorAs(t, kernel.Run(t.Context(), vkcompute.Groups(1, rows+1)), &trap)
	assert.Contains(t, trap.Error(), "a/lib.wesl:2:3: ")
}

func TestCompileFSRefusals(t *testing.T) {
	device := gputest.Open(t)
	_, err := device.CompileFS(t.Context(), kernels, "main.wesl")
	assert.ErrorIs(t, err, os.ErrNotExist)
	_, err = device.CompileFS(t.Context(), nil, "main.wesl")
	assert.ErrorContains(t, err, "nil")
	_, err = device.CompileFS(t.Context(), kernels, "testdata/kernels/main.wesl")
	assert.ErrorAs(t, err, new(*spirv.Error))
	assert.ErrorContains(t, err, "WithPackage")
}

func TestOverridesOf64BitsAreExact(t *testing.T) {
	device := gputest.Open(t)
	if !device.Adapter().Features.Int64 {
		t.Skip("the device lacks 64-bit integers")
	}
	const source = `override a: u64; override b: i64;
		@group(0) @binding(0) var<storage, read_write> o: array<u64, 2>;
		@compute @workgroup_size(1) fn main() { o = array(a, u64(b)); }`
	for _, a := range []uint64{1 << 53, 1<<53 + 1, math.MaxUint64} {
		kernel := gputest.Compile(t, device, source, vkcompute.WithIntegerConstant("a", a), vkcompute.WithIntegerConstant("b", math.MinInt64+1))
		o := make([]uint64, 2)
		require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.Out("o", o)))
		assert.Equal(t, []uint64{a, 1<<63 + 1}, o)
		assert.Empty(t, kernel.Module().Warnings)
	}
	rounded := gputest.Compile(t, device, source, vkcompute.WithConstant("a", 1<<53+1), vkcompute.WithConstant("b", 0))
	require.Len(t, rounded.Module().Warnings, 1)
	assert.Contains(t, rounded.Module().Warnings[0].Message, "WithIntegerConstant")
	_, err := device.Compile(source, vkcompute.WithIntegerConstant("a", -1), vkcompute.WithConstant("b", 0))
	assert.ErrorContains(t, err, "cannot hold -1")
}
