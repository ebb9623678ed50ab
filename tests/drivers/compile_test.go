//go:build drivers

// Package drivers_test has a driver compile the execution cases and generated programs, and looks at no result.
// That suits Mesa's AMD and Intel drivers without their hardware, where nothing executes. `make test-compile-only` runs it.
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
