package shaders

import (
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
)

// rig is a device whose kernels are tuned for a test.
type rig struct {
	*tuning
	device *vkcompute.Device
}

// softwareDevices are shared between tests, as compiling is most of what a test costs on them.
var softwareDevices gputest.Pool

// onSoftware is set once a rig has turned out to be so. All are then.
var onSoftware atomic.Bool

// newRig has an empty library, but its device may have compiled kernels for earlier tests.
func newRig(t testing.TB, options ...vkcompute.Option) rig {
	if len(options) > 0 || !onSoftware.Load() {
		return newOwnRig(t, options...)
	}
	device := softwareDevices.Borrow(t)
	t.Cleanup(func() {
		for _, kernel := range libraryOf(device).kernels {
			kernel.Close()
		}
		libraries.Delete(weak.Make(device))
	})
	return rigOf(device)
}

// newOwnRig has a device that no other test has used.
func newOwnRig(t testing.TB, options ...vkcompute.Option) rig {
	r := rigOf(gputest.OpenKept(t, options...))
	onSoftware.Store(r.isSoftware())
	return r
}

func rigOf(device *vkcompute.Device) rig {
	r := rig{&libraryOf(device).tuning, device}
	r.audited = true
	if testing.Short() {
		r.shortenLoops()
	}
	return r
}

// shortenLoops spares a software device most of its compile time, which goes on unrolled loops.
func (r rig) shortenLoops() {
	if r.isSoftware() {
		r.sortItems, r.mergeItems, r.reduceRows, r.scanRows = 3, 3, 2, 1
	}
}

// asShipped runs a test on the kernels that users get, apart from what -short shortens.
func asShipped(t *testing.T, test func(*testing.T, rig)) {
	t.Run("shipped", func(t *testing.T) { test(t, newRig(t)) })
}

// inCheckedMode runs a test where any bad index traps, with the widest workgroups, and reductions of many levels.
func inCheckedMode(t *testing.T, test func(*testing.T, rig)) {
	t.Run("checked", func(t *testing.T) {
		r := newRig(t)
		if !soaking {
			r.shortenLoops()
		}
		limits := r.device.Adapter().Limits
		r.checked, r.width, r.reduceRows = true, widest(&limits), 1
		test(t, r)
	})
}

// onLeastDevice runs a test in checked mode with the least that Vulkan promises.
func onLeastDevice(t *testing.T, test func(*testing.T, rig)) {
	t.Run("least", func(t *testing.T) {
		r := newRig(t)
		r.toLeastDevice()
		r.checked = true
		test(t, r)
	})
}

func (r rig) toLeastDevice() {
	least := r.device.Adapter()
	least.Features.Subgroups, least.Features.SubgroupSizeControl = false, false
	limits := &least.Limits
	limits.MaxComputeWorkGroupInvocations, limits.MaxComputeSharedMemorySize = 128, 16<<10
	limits.MaxComputeWorkGroupSize = [3]uint32{128, 128, 64}
	*r.tuning = tuningFor(least)
	r.audited = true
	r.shortenLoops()
}

// forAllTypes runs a test of each element type. Compiling is most of the cost, so on a software device the types take
// the three tunings in turn, and -short keeps the first and the last; a GPU runs each type with each tuning.
func forAllTypes(t *testing.T, tests ...func(*testing.T, rig)) {
	tunings := []func(*testing.T, func(*testing.T, rig)){asShipped, onLeastDevice, inCheckedMode}
	sampled := isSampling(t)
	for i, test := range tests {
		if sampled && testing.Short() && i != 0 && i != len(tests)-1 {
			continue
		}
		t.Run(fmt.Sprint("type", i), func(t *testing.T) {
			for j, tuned := range tunings {
				if i%len(tunings) == j || !sampled {
					tuned(t, test)
				}
			}
		})
	}
}

// forTypes is forAllTypes for a job with many kernels. A software device keeps one type for each tuning, so the first
// three should differ most, and with -short only the first.
func forTypes(t *testing.T, tests ...func(*testing.T, rig)) {
	if isBrief(t) {
		tests = tests[:1]
	} else if isSampling(t) {
		tests = tests[:min(len(tests), 3)]
	}
	forAllTypes(t, tests...)
}

// isSampling says whether a test should keep to a sample of its kernels.
func isSampling(t testing.TB) bool {
	return !soaking && (onSoftware.Load() || newOwnRig(t).isSoftware())
}

// isBrief says whether it should compile as little as it can.
func isBrief(t testing.TB) bool { return testing.Short() && isSampling(t) }

// soaking asks for the long forms of the tests.
var soaking = os.Getenv("VKC_TEST_SOAK") != ""

// needArithmetic skips a test if the device cannot compute on one of the elements.
func (r rig) needArithmetic(t testing.TB, elements ...element) {
	t.Helper()
	for _, e := range elements {
		if feature := r.lacking(e); feature != "" {
			t.Skip("the device lacks the feature " + feature)
		}
	}
}

// isSoftware sees through a profile that presents lavapipe as a discrete GPU.
func (r rig) isSoftware() bool {
	adapter := r.device.Adapter()
	return adapter.Type == vk.PhysicalDeviceTypeCPU || engine.IsLavapipe(&adapter)
}

// bufferOf gives a buffer that the device frees when the test ends.
func bufferOf[T any](t testing.TB, r rig, data []T) *resident.Buffer[T] {
	t.Helper()
	b, err := resident.From(t.Context(), r.device, data)
	require.NoError(t, err)
	return b
}

func contents[T any](t testing.TB, b *resident.Buffer[T]) []T {
	t.Helper()
	data, err := b.Download(t.Context())
	require.NoError(t, err)
	return data
}

// runAdded runs what one Add function adds.
func (r rig) runAdded(t testing.TB, add func(*vkcompute.Batch) error) {
	t.Helper()
	batch := r.device.NewBatch()
	require.NoError(t, add(batch))
	require.NoError(t, batch.Run(t.Context()))
}

func repeated[T any](element T, n int) []T { return slices.Repeat([]T{element}, n) }
