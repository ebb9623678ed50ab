//go:build drivers

// Package drivers_test has a driver compile every kernel that the project knows, and looks at no result. That suits
// Mesa's AMD and Intel drivers without their hardware, where nothing executes. `make test-compile-only` runs it.
//
// A crash, a refusal or a validation message is a failure.
package drivers_test

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/casefile"
	"github.com/vkcompute/vkcompute/internal/randprog"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/shaders"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// open gives a device, and fails the test unless the driver has made enough pipelines by its end.
func open(t *testing.T, leastPipelines int) *vkcompute.Device {
	var made atomic.Int64
	var calls vksim.Injector
	calls.FailWhen(func(call string) vk.Result {
		if call == "CreateComputePipelines" {
			made.Add(1)
		}
		return vk.Success
	})
	device := gputest.OpenOver(t, []vksim.Layer{&calls})
	t.Cleanup(func() {
		t.Logf("%d pipelines on %s", made.Load(), device.Adapter().Name)
		assert.GreaterOrEqual(t, made.Load(), int64(leastPipelines), "pipelines that reached the driver")
	})
	return device
}

func TestExecutionCases(t *testing.T) {
	folders := []string{"../../shaders/testdata/execute"}
	if corpus := os.Getenv("VKC_TEST_CORPUS"); corpus != "" {
		folders = append(folders, filepath.Join(corpus, "execute"))
	}
	var cases []*casefile.Case
	for _, folder := range folders {
		loaded, err := casefile.Load(os.DirFS(folder), ".")
		require.NoError(t, err)
		cases = append(cases, loaded...)
	}
	device := open(t, len(cases))
	for _, c := range cases {
		// With -v, the last subtest to start is the one that crashed the driver.
		t.Run(c.Name, func(t *testing.T) {
			for _, checked := range []bool{false, true} {
				options := c.Options
				options.Checked = checked
				kernel, err := device.Compile(c.Source, vkcompute.WithCompilerOptions(options))
				if _, byDriver := errors.AsType[vk.Result](err); errors.Is(err, vkerr.ErrUnsupported) && !byDriver {
					t.Skip(err)
				}
				require.NoError(t, err, c.String())
				kernel.Close()
			}
		})
	}
}

func TestGeneratedPrograms(t *testing.T) {
	const programs = 200
	device := open(t, programs)
	for seed := range uint64(programs) {
		_, trial := randprog.Generate(seed, randprog.Features{Int64: device.Adapter().Features.Int64})
		t.Run(trial.Name, func(t *testing.T) { assert.Nil(t, trial.Run(t.Context(), device).Failure) })
	}
}

func TestReadyMadeKernels(t *testing.T) {
	device := open(t, 30)
	callKernels[uint32](t, device)
	callKernels[int32](t, device)
	callKernels[float32](t, device)
	patterns, err := shaders.NewPatterns("needle", "pin")
	require.NoError(t, err)
	_, err = shaders.Search(t.Context(), device, make([]byte, 100_000), patterns)
	assert.NoError(t, err)
}

// callKernels uses sizes that reach each form: one workgroup or many, whole quads or not, and small or large tiles.
func callKernels[T shaders.Number](t *testing.T, device *vkcompute.Device) {
	ctx := t.Context()
	for _, n := range []int{100, 101, 100_000, 100_001} {
		src, dst := make([]T, n), make([]T, n)
		for _, op := range []shaders.Op{shaders.Sum, shaders.Min, shaders.Max} {
			_, err := shaders.Reduce(ctx, device, op, src)
			assert.NoError(t, err)
		}
		_, err := shaders.Compact(ctx, device, src, make([]uint32, n))
		assert.NoError(t, err)
		assert.NoError(t, shaders.InclusiveScan(ctx, device, dst, src))
		assert.NoError(t, shaders.ExclusiveScan(ctx, device, dst, src))
		assert.NoError(t, shaders.Sort(ctx, device, dst))
		assert.NoError(t, shaders.SortPairs(ctx, device, dst, src))
		assert.NoError(t, shaders.Histogram(ctx, device, make([]uint32, n), src, 0, 1))
	}
	for _, size := range [][3]int{{64, 64, 64}, {63, 63, 63}, {2048, 16, 2048}, {2047, 15, 2047}, {1, 4096, 1}, {512, 511, 1}} {
		rows, inner, cols := size[0], size[1], size[2]
		assert.NoError(t, shaders.MatMul(ctx, device, make([]T, rows*cols), make([]T, rows*inner), make([]T, inner*cols), rows, inner, cols))
	}
}
