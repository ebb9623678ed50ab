package programs_test

import (
	"errors"
	"reflect"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

const lookUpSource = `
@group(0) @binding(0) var<storage, read_write> dst: array<u32>;
@group(2) @binding(5) var<storage, read> table: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { dst[id.x] = table[id.x]; }`

func squares(n int) []uint32 {
	words := make([]uint32, n)
	for i := range words {
		words[i] = uint32(i*i + 1)
	}
	return words
}

// withTables gives a module that copies its constant tables to its one buffer.
func withTables(words []uint32) func() (*spirv.Module, error) {
	return func() (*spirv.Module, error) {
		module, err := spirv.Compile(lookUpSource, spirv.Options{})
		if err == nil {
			module.Bindings, module.Tables = module.Bindings[:1], target.SealTables(&target.Tables{Group: 2, Binding: 5, Words: words})
		}
		return module, err
	}
}

// firstKernel leads to a device's cache.
func firstKernel(t *testing.T, device *vkcompute.Device) *programs.Kernel {
	kernel, err := engine.Of(device).Compile(t.Context(), "@compute @workgroup_size(1) fn main() {}", spirv.Options{}, nil)
	require.NoError(t, err)
	return kernel
}

func requireTables(t *testing.T, kernel *programs.Kernel, want []uint32) {
	t.Helper()
	got := make([]uint32, len(want))
	var work plan.Work
	work.Dispatch(kernel, &plan.Grid{Kind: plan.FitOutputs, Iterations: 1})
	work.Bind(&plan.Arg{Mode: plan.Out, Element: reflect.TypeFor[uint32](), Length: int64(4 * len(got)), Host: rawbytes.Of(got)})
	require.NoError(t, engine.OfKernel(kernel).Run(t.Context(), &work))
	require.Equal(t, want, got)
}

func TestTablesAreUploadedOnceAndCounted(t *testing.T) {
	first := firstKernel(t, gputest.Open(t, vkcompute.WithStagingLimit(1<<20)))
	for name, words := range map[string][]uint32{"small": squares(100), "larger than the staging memory": squares(300_000)} {
		before := first.CachedBytes()
		kernel, err := first.Sibling(name, withTables(words))
		require.NoError(t, err)
		require.Greater(t, first.CachedBytes()-before, 8*len(words))
		requireTables(t, kernel, words)
	}
	require.Zero(t, engine.OfKernel(first).Stats().ResidentBuffers)

	kernel, err := first.Sibling("small", nil)
	require.NoError(t, err)
	submits := engine.OfKernel(first).Stats().Submits
	requireTables(t, kernel, squares(100))
	require.Equal(t, submits+1, engine.OfKernel(first).Stats().Submits)
}

func TestTablesComeFromTheDiskCache(t *testing.T) {
	dir, words := t.TempDir(), squares(1000)
	for _, translate := range []func() (*spirv.Module, error){
		withTables(words), func() (*spirv.Module, error) { return nil, errors.New("it was compiled again") },
	} {
		device := gputest.Open(t, vkcompute.WithCacheDir(dir))
		kernel, err := firstKernel(t, device).Sibling("tables", translate)
		require.NoError(t, err)
		requireTables(t, kernel, words)
		require.NoError(t, device.Close())
	}
}

func TestAFailedUploadOfTablesLeavesNothing(t *testing.T) {
	for _, call := range []string{"CreateBuffer", "QueueSubmit"} {
		var injector vksim.Injector
		var objects vksim.Counter
		first, words := firstKernel(t, gputest.OpenOver(t, []vksim.Layer{&objects, &injector})), squares(1000)
		injector.FailWhen(func(name string) vk.Result {
			if name == call {
				return vk.ErrorOutOfDeviceMemory
			}
			return vk.Success
		})
		_, err := first.Sibling("tables", withTables(words))
		require.ErrorIs(t, err, vkerr.ErrOutOfMemory)
		require.Equal(t, 1, objects.Live()["Pipeline"])

		injector.FailWhen(nil)
		kernel, err := first.Sibling("tables", withTables(words))
		require.NoError(t, err)
		requireTables(t, kernel, words)
	}
}

func TestTablesGoWithTheirPipeline(t *testing.T) {
	var objects vksim.Counter
	device := gputest.OpenOver(t, []vksim.Layer{&objects})
	first := firstKernel(t, device)
	const cached = 256
	var buffers int
	for i := range cached + 10 {
		kernel, err := first.Sibling(strconv.Itoa(i), withTables(squares(10)))
		require.NoError(t, err)
		kernel.Close()
		require.NoError(t, device.Flush(t.Context()))
		if i == cached-1 {
			buffers = objects.Live()["Buffer"]
		}
	}
	require.GreaterOrEqual(t, buffers, cached)
	require.Equal(t, buffers, objects.Live()["Buffer"])
}
