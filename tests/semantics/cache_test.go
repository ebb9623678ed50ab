package semantics

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
)

const constantSource = `
override value: u32 = 1;
@group(0) @binding(0) var<storage, read_write> dst: u32;
@compute @workgroup_size(1) fn main() { dst = value; }
@compute @workgroup_size(1) fn twice() { dst = 2u * value; }`

func (r rig) constant(entry string, value float64, more ...vkc.KernelOption) uint32 {
	r.Helper()
	dst := zeros(1)
	kernel := r.kernel(constantSource, append(more, vkc.WithEntry(entry), vkc.WithConstant("value", value))...)
	require.NoError(r, kernel.Run(r.ctx, once, vkc.Out("dst", dst)))
	return dst[0]
}

func TestTheKeyIsTheSourceAndItsOptions(t *testing.T) {
	r := ownRig(t, unified, nil)
	for range 2 {
		assert.Equal(t, []uint32{5, 6, 10, 5}, []uint32{r.constant("main", 5), r.constant("main", 6), r.constant("twice", 5), r.constant("main", 5, vkc.WithChecks())})
	}
	s := r.device.Stats()
	assert.Equal(t, []uint64{4, 4, 4}, []uint64{s.KernelHits, s.KernelMisses, s.Compilations})

	a, b := r.kernel(vyreTrapSource, vkc.WithTrapTags("a")), r.kernel(vyreTrapSource, vkc.WithTrapTags("b"))
	assert.Equal(t, "a", r.trapOf(a, []uint32{1}).Tag)
	a.Close()
	assert.Equal(t, "b", r.trapOf(b, []uint32{1}).Tag, "handles on one cached kernel are independent")
}

func TestTheLeastRecentlyUsedOf256Goes(t *testing.T) {
	r := ownRig(t, unified, nil)
	// Only a comment differs, so the driver and the validator see one module.
	hits := func(i int) bool {
		before := r.device.Stats().KernelHits
		gputest.Compile(t, r.device, fmt.Sprintf("@compute @workgroup_size(1) fn main() {} // %d", i)).Close()
		return r.device.Stats().KernelHits > before
	}
	open := r.kernel(bumpSource)
	for i := range 256 {
		require.False(t, hits(i))
	}
	assert.Equal(t, []bool{true, false, true, false}, []bool{hits(0), hits(256), hits(0), hits(1)})
	s := r.device.Stats()
	assert.Equal(t, []any{uint64(3), 257}, []any{s.KernelEvictions, s.Kernels})

	data := ramp(1)
	require.NoError(t, open.Run(r.ctx, once, vkc.InOut("data", data)), "an open kernel outlives its eviction")
	assert.Equal(t, affine(ramp(1), 1), data)
	open.Close()
	assert.Equal(t, 256, r.device.Stats().Kernels)
}

// In place of bind groups, whole command buffers are cached.
func TestARecordingIsReusedOnlyForTheSameWork(t *testing.T) {
	onEveryPath(t, func(r rig) {
		a, b := buffer(r, stale(128)), buffer(r, stale(128))
		reused := func(grid vkc.Grid, base uint32, dst *resident.Buffer[uint32]) bool {
			before := r.device.Stats()
			r.run(sparseSource, grid, baseArg(base), vkc.Resident("dst", dst).Zeroed())
			after := r.device.Stats()
			assert.Equal(r, before.Recordings+before.ReusedRecordings+1, after.Recordings+after.ReusedRecordings)
			assert.Equal(r, sparse(min(dst.Len(), 64), base), download(r, dst.Slice(0, min(dst.Len(), 64))))
			return after.ReusedRecordings > before.ReusedRecordings
		}
		require.NoError(r, r.device.Flush(r.ctx))
		assert.Equal(r, []bool{false, true, false, false, false, false, false}, []bool{
			reused(once, 1, a), reused(once, 1, a), reused(once, 2, a), reused(once, 2, b), reused(vkc.Groups(2), 2, b),
			reused(once, 2, b.Slice(64, 128)), reused(once, 2, b.Slice(64, 100)),
		})
		require.NoError(r, a.Free())
		assert.False(r, reused(once, 2, buffer(r, stale(128))), "a new buffer, perhaps at the same address")
	})
}

// cachedRun runs a trapping kernel on a new device with the given disk cache, and returns the device's counts.
func cachedRun(t *testing.T, dir string, layers ...vksim.Layer) vkc.Stats {
	t.Helper()
	r := ownRig(t, unified, layers, vkc.WithCacheDir(dir))
	data, kernel := ramp(9), r.kernel(mixSource)
	require.NoError(t, kernel.Run(r.ctx, once, vkc.InOut("data", data), keyArg(1)))
	assert.Equal(t, mix(ramp(9), 1), data)
	assert.Equal(t, 6, errorAs[*trapsidecar.Error](t, kernel.Run(r.ctx, once, vkc.InOut("data", data), keyArg(0))).Line)
	require.NoError(t, r.device.Flush(r.ctx))
	return r.device.Stats()
}

func filesIn(t *testing.T, dir string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	return files
}

func TestTheDiskHoldsSPIRVAndTheDriversData(t *testing.T) {
	dir := t.TempDir()
	var kept, offered uintptr
	spy := vksim.LayerFunc(func(table *vk.Table) {
		inner := *table
		table.CreatePipelineCache = func(device vk.Device, info *vk.PipelineCacheCreateInfo, out *vk.PipelineCache) vk.Result {
			offered += info.InitialDataSize
			return inner.CreatePipelineCache(device, info, out)
		}
		table.GetPipelineCacheData = func(device vk.Device, cache vk.PipelineCache) ([]byte, vk.Result) {
			data, result := inner.GetPipelineCacheData(device, cache)
			kept += uintptr(len(data))
			return data, result
		}
	})
	cold, warm := cachedRun(t, dir, spy), cachedRun(t, dir, spy)
	assert.Equal(t, []uint64{1, 1, 0}, []uint64{cold.Compilations, cold.DiskMisses, cold.DiskHits})
	assert.Equal(t, []uint64{0, 0, 1}, []uint64{warm.Compilations, warm.DiskMisses, warm.DiskHits})
	assert.NotZero(t, kept)
	assert.Equal(t, kept, offered)

	updated := cachedRun(t, dir, presenting(func(p *vk.PhysicalDeviceProperties) { p.DriverVersion++ }))
	assert.Zero(t, updated.DiskHits, "another driver")
}

func TestTheDiskCacheIsBounded(t *testing.T) {
	const limit = 128 << 10
	dir := t.TempDir()
	r := ownRig(t, unified, nil, vkc.WithCacheDir(dir), vkc.WithCacheLimit(limit))
	for i := range 50 {
		r.kernel(fmt.Sprint(bumpSource, "//", i))
	}
	require.NoError(t, r.device.Flush(r.ctx))
	files, total := filesIn(t, dir), int64(0)
	for _, file := range files {
		info, err := os.Stat(file)
		require.NoError(t, err)
		total += info.Size()
	}
	assert.NotEmpty(t, files)
	assert.Less(t, len(files), 50)
	assert.LessOrEqual(t, total, int64(limit))
}

func TestDamageIsAMissAndIsRepaired(t *testing.T) {
	dir := t.TempDir()
	cachedRun(t, dir)
	for name, damage := range map[string]func([]byte) []byte{
		"version":   func(file []byte) []byte { file[7]++; return file },
		"one bit":   func(file []byte) []byte { file[len(file)/2] ^= 4; return file },
		"truncated": func(file []byte) []byte { return file[:len(file)-1] },
	} {
		files := filesIn(t, dir)
		require.Len(t, files, 1, "after Flush, with no temporary file")
		file, err := os.ReadFile(files[0])
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(files[0], damage(file), 0o600))
		assert.Equal(t, uint64(1), cachedRun(t, dir).Compilations, name)
	}
	assert.Zero(t, cachedRun(t, dir).Compilations)
}

// Permissions would not stop root, so the trouble is files where folders should be, and the reverse.
func TestTroubleIsOnlyEverAMiss(t *testing.T) {
	dir := t.TempDir()
	cachedRun(t, dir)
	entry := filesIn(t, dir)[0]
	assert.Equal(t, uint64(1), cachedRun(t, filepath.Join(entry, "below a file")).Compilations)
	require.NoError(t, errors.Join(os.Remove(entry), os.MkdirAll(filepath.Join(entry, "in the way"), 0o700)))
	assert.Equal(t, uint64(1), cachedRun(t, dir).Compilations)
}
