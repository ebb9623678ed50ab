// Package gputest opens devices for tests, under every check that the project has.
//
// The Khronos validation layer runs with synchronisation validation, and any message fails the test. Every module that
// reaches the driver must pass spirv-val, and every Vulkan object must be gone after Close. The variable
// VKC_TEST_PROFILE names simulated hardware to run on (see package vksim).
package gputest

import (
	"cmp"
	"math"
	"os"
	"sync"
	"testing"
	"unsafe"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/vk"
)

const installHint = "sudo apt-get install libvulkan1 mesa-vulkan-drivers vulkan-validationlayers spirv-tools"

// Open opens a device that is closed and checked when the test ends. It has no disk cache unless an option gives one.
func Open(t testing.TB, options ...vkcompute.Option) *vkcompute.Device {
	t.Helper()
	return OpenOver(t, nil, options...)
}

// OpenOver is Open with layers between the engine and the profile's hardware, the first one nearest the driver.
func OpenOver(t testing.TB, layers []vksim.Layer, options ...vkcompute.Option) *vkcompute.Device {
	t.Helper()
	return open(t, append(Options(t, layers...), options...))
}

// idleKeepers holds the drivers' devices that OpenKept has made and no test is using.
var idleKeepers = make(chan *vksim.Keeper, 8)

// OpenKept is Open on a driver's device that an earlier test may have used, which saves a GPU a sixth of a second.
// It is for packages that open hundreds, with options that leave the Vulkan features alone.
func OpenKept(t testing.TB, options ...vkcompute.Option) *vkcompute.Device {
	t.Helper()
	keeper := new(vksim.Keeper)
	select {
	case keeper = <-idleKeepers:
	default:
	}
	t.Cleanup(func() {
		if t.Failed() {
			return // the device may be lost, or still in use
		}
		select {
		case idleKeepers <- keeper:
		default:
			keeper.Close()
		}
	})
	return open(t, append(OptionsOver(t, keeper.Load), options...))
}

func mustOpen(t testing.TB, options []vkcompute.Option) *vkcompute.Device {
	t.Helper()
	device, err := vkcompute.Open(options...)
	if err != nil {
		t.Fatalf("%v\nThe tests need Vulkan. On Debian or Ubuntu: %s", err, installHint)
	}
	return device
}

func open(t testing.TB, options []vkcompute.Option) *vkcompute.Device {
	t.Helper()
	device := mustOpen(t, options)
	t.Cleanup(func() {
		if err := device.Close(); err != nil {
			t.Errorf("closing the device: %v", err)
		}
	})
	return device
}

// Options returns what Open gives to vkcompute.Open, for a test that opens and closes devices itself.
// The checks report when the test ends.
func Options(t testing.TB, layers ...vksim.Layer) []vkcompute.Option {
	t.Helper()
	return OptionsOver(t, vk.Load, layers...)
}

// OptionsOver is Options with another loader in place of the system's.
func OptionsOver(t testing.TB, driver vk.Loader, layers ...vksim.Layer) []vkcompute.Option {
	t.Helper()
	var found findings
	var objects vksim.Counter
	t.Cleanup(func() {
		found.report(t)
		if err := objects.Leaks(); err != nil {
			t.Error(err)
		}
	})
	return found.options(t, driver, &objects, layers...)
}

// options has a device report to f, and its objects counted.
func (f *findings) options(t testing.TB, driver vk.Loader, objects *vksim.Counter, layers ...vksim.Layer) []vkcompute.Option {
	t.Helper()
	hardware, err := vksim.ProfileOver(driver, os.Getenv("VKC_TEST_PROFILE"))
	if err != nil {
		t.Fatal(err)
	}
	layers = append([]vksim.Layer{objects, vksim.LayerFunc(f.validateModules)}, layers...)
	return []vkcompute.Option{vkcompute.WithLoader(vksim.Over(hardware, layers...)), vkcompute.WithValidation(f.add),
		vkcompute.WithCacheDir(""), vkcompute.WithLogger(nil)}
}

// Tune changes a new device's choices between equivalent paths, so that small data can reach each of them.
func Tune(device *vkcompute.Device, change func(*engine.Tuning)) { change(engine.Of(device).Tuning) }

// EveryWorkaround is a change for Tune. It turns on the workarounds that any device can run, and makes small programs
// count as large and deep, so that ordinary tests reach all of them.
func EveryWorkaround(t *engine.Tuning) {
	traits := &t.Target
	traits.MergeLoopValues, traits.WidenByHalves, traits.HideFoldings, traits.HideSignDrops, traits.StoreBackwards = true, true, true, true, true
	traits.VeilLateUniforms, traits.DeriveCubeLevels, traits.FoldFarCoordinates, traits.RepeatsOffsets = true, true, true, true
	traits.HostTablesAbove, traits.LargeScalars = 2, 2
	traits.MaxNesting, traits.UnnestAbove = cmp.Or(traits.MaxNesting, math.MaxInt), 1
}

// Compile fails the test if the source is refused.
func Compile(t testing.TB, device *vkcompute.Device, source string, options ...vkcompute.KernelOption) *vkcompute.Kernel {
	t.Helper()
	kernel, err := device.Compile(source, options...)
	if err != nil {
		t.Fatal(err)
	}
	return kernel
}

// findings collects complaints from any thread.
type findings struct {
	mu       sync.Mutex
	messages []string
}

func (f *findings) add(message string) {
	const mostShown = 10
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.messages) < mostShown {
		f.messages = append(f.messages, message)
	}
}

func (f *findings) report(t testing.TB) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, message := range f.messages {
		t.Errorf("validation: %s", message)
	}
	f.messages = nil
}

func (f *findings) validateModules(table *vk.Table) {
	create := table.CreateShaderModule
	table.CreateShaderModule = func(device vk.Device, info *vk.ShaderModuleCreateInfo, out *vk.ShaderModule) vk.Result {
		if err := spirvtest.Check(unsafe.Slice(info.PCode, info.CodeSize/4)); err != nil {
			f.add(err.Error())
			return vk.ErrorValidationFailedEXT // invalid SPIR-V could crash the driver
		}
		return create(device, info, out)
	}
}
