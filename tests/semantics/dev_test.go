package semantics

import (
	"log/slog"
	"maps"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// presenting is a layer that changes the properties of every adapter.
func presenting(change func(*vk.PhysicalDeviceProperties)) vksim.Layer {
	return vksim.LayerFunc(func(table *vk.Table) {
		inner := *table
		table.GetPhysicalDeviceProperties = func(physical vk.PhysicalDevice, out *vk.PhysicalDeviceProperties) {
			inner.GetPhysicalDeviceProperties(physical, out)
			change(out)
		}
		table.GetPhysicalDeviceProperties2 = func(physical vk.PhysicalDevice, out *vk.PhysicalDeviceProperties2) {
			inner.GetPhysicalDeviceProperties2(physical, out)
			change(&out.Properties)
		}
	})
}

func TestASoftwareDeviceIsAnnouncedOrRefused(t *testing.T) {
	name := sharedRig(t, unified).device.Adapter().Name
	for kind, warns := range map[vk.PhysicalDeviceType]bool{vk.PhysicalDeviceTypeCPU: true, vk.PhysicalDeviceTypeVirtualGPU: false} {
		layers := []vksim.Layer{presenting(func(p *vk.PhysicalDeviceProperties) { p.DeviceType = kind })}
		var log strings.Builder
		gputest.OpenOver(t, layers, vkc.WithDevice(""), vkc.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
		assert.Equal(t, warns, strings.Contains(log.String(), "software device"), log.String())

		device, err := vkc.Open(append(gputest.Options(t, layers...), vkc.WithGPUOnly())...)
		if warns {
			assert.ErrorIs(t, errorAs[*vkerr.Error](t, err), vkerr.ErrNoDevice)
			assert.ErrorContains(t, err, name, "the adapters probed")
		} else if assert.NoError(t, err) {
			assert.NoError(t, device.Close())
		}
	}
}

func TestFallingBackToSoftwareGivesTheCause(t *testing.T) {
	for cause, version := range map[string]vk.Version{"VK_ERROR_INITIALIZATION_FAILED": vk.APIVersion11, "needs Vulkan 1.1": 1 << 22} {
		// One adapter is listed twice: as a GPU that cannot be opened, and then as a software device.
		var probed int
		machine := vksim.LayerFunc(func(table *vk.Table) {
			inner, broken := *table, version == vk.APIVersion11
			table.EnumeratePhysicalDevices = func(instance vk.Instance) ([]vk.PhysicalDevice, vk.Result) {
				devices, result := inner.EnumeratePhysicalDevices(instance)
				return []vk.PhysicalDevice{devices[0], devices[0]}, result
			}
			table.GetPhysicalDeviceProperties = func(physical vk.PhysicalDevice, out *vk.PhysicalDeviceProperties) {
				inner.GetPhysicalDeviceProperties(physical, out)
				out.DeviceType = vk.PhysicalDeviceTypeCPU
				if probed++; probed == 1 {
					out.DeviceType, out.APIVersion = vk.PhysicalDeviceTypeDiscreteGPU, uint32(version)
					copy(out.DeviceName[:], "Old card\x00")
				}
			}
			table.CreateDevice = func(physical vk.PhysicalDevice, info *vk.DeviceCreateInfo, out *vk.Device) vk.Result {
				if broken {
					broken = false
					return vk.ErrorInitializationFailed
				}
				return inner.CreateDevice(physical, info, out)
			}
		})
		var log strings.Builder
		device := gputest.OpenOver(t, []vksim.Layer{machine}, vkc.WithDevice(""), vkc.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
		assert.Equal(t, 1, device.Adapter().Index)
		assert.Regexp(t, "no GPU could be opened.*software device.*Old card.*"+cause, log.String())
	}
}

func TestADeviceIsPickedByIndexOrName(t *testing.T) {
	want := sharedRig(t, unified).device.Adapter()
	adapters, err := vkc.Devices(gputest.Options(t)...)
	require.NoError(t, err)
	assert.Contains(t, adapters, want)

	t.Setenv("VKC_DEVICE", "no such device")
	_, err = vkc.Open(gputest.Options(t)...)
	assert.ErrorIs(t, errorAs[*vkerr.Error](t, err), vkerr.ErrNoDevice)
	assert.ErrorContains(t, err, want.Name)
	for _, selector := range []string{strconv.Itoa(want.Index), strings.ToUpper(want.Name)} {
		assert.Equal(t, want.Name, gputest.Open(t, vkc.WithDevice(selector)).Adapter().Name)
	}
}

func TestEachOpenIsALargerGeneration(t *testing.T) {
	first, second := gputest.Open(t), gputest.Open(t)
	assert.NotZero(t, first.Identity().Generation)
	assert.Greater(t, second.Identity().Generation, first.Identity().Generation)
	assert.Equal(t, []string{"vulkan", first.Adapter().Name}, []string{first.Identity().Backend, first.Identity().Device})
}

// everyCall gives each call that needs a healthy device, on things that are made now.
func (r rig) everyCall() map[string]func() error {
	kernel, b := r.kernel(bumpSource), buffer(r, ramp(4))
	mapped, err := resident.NewMapped[uint32](r.device, 1)
	require.NoError(r, err)
	batch := r.single(kernel, once, vkc.Resident("data", b))
	recording, pending := r.record(batch), r.start(bumpSource, once, vkc.InOut("data", ramp(1)))
	<-pending.Done()
	calls := r.everyEntry(batch)
	maps.Copy(calls, map[string]func() error{
		"Kernel.Run":      func() error { return kernel.Run(r.ctx, once, vkc.InOut("data", ramp(1))) },
		"Kernel.Start":    func() error { _, err := kernel.Start(r.ctx, once, vkc.InOut("data", ramp(1))); return err },
		"Recording.Run":   func() error { return recording.Run(r.ctx) },
		"Recording.Start": func() error { _, err := recording.Start(r.ctx); return err },
		"Wait":            func() error { return pending.Wait(r.ctx) },
		"Upload":          func() error { return b.Upload(r.ctx, ramp(1)) },
		"Download":        func() error { _, err := b.Download(r.ctx); return err },
		"Access":          func() error { return mapped.Access(r.ctx, func([]uint32) error { return nil }) },
	})
	return calls
}

// everyCreation gives the calls that need nothing but the device.
func (r rig) everyCreation() map[string]func() error {
	return map[string]func() error{
		"Err":     r.device.Err,
		"Flush":   func() error { return r.device.Flush(r.ctx) },
		"Compile": func() error { _, err := r.device.Compile(bumpSource); return err },
		"Load":    func() error { _, err := r.device.Load(spirvtest.Bytes(compiled(r.T, bumpSource).Code)); return err },
		"New":     func() error { _, err := resident.New[byte](r.device, 1); return err },
		"empty":   func() error { return r.device.NewBatch().Run(r.ctx) },
	}
}

func TestEveryCallReportsALostDevice(t *testing.T) {
	r := ownRig(t, unified, nil)
	calls, id := r.everyCall(), r.device.Identity()
	maps.Copy(calls, r.everyCreation())
	require.NoError(t, r.device.Err())
	r.device.MarkLost("first cause")
	r.device.MarkLost("second cause")
	for name, call := range calls {
		assert.Equal(t, vkerr.LostError{Backend: "vulkan", Device: id.Device, Generation: id.Generation, Message: "first cause"},
			*refused[*vkerr.LostError](r, call), name)
	}
}

func TestTheDriversVerdictReachesEveryWaiter(t *testing.T) {
	var injector vksim.Injector
	r := ownRig(t, unified, []vksim.Layer{&injector})
	kernel, outputs := r.kernel(bumpSource), [][]uint32{stale(4), stale(4), stale(4), stale(4)}
	// Until the verdict, no fence is seen to signal.
	var lost atomic.Bool
	injector.FailWhen(func(name string) vk.Result {
		switch {
		case name != "WaitForFences" && name != "GetFenceStatus":
			return vk.Success
		case lost.Load():
			return vk.ErrorDeviceLost
		case name == "GetFenceStatus":
			return vk.NotReady
		}
		runtime.Gosched()
		return vk.Timeout
	})
	errs := make(chan error)
	for _, data := range outputs[1:] {
		pending := r.start(bumpSource, once, vkc.InOut("data", data))
		go func() { errs <- pending.Wait(r.ctx) }()
	}
	verdict := func() { lost.Store(true) }
	r.afterSubmit.Store(&verdict)
	go func() { errs <- kernel.Run(r.ctx, once, vkc.InOut("data", outputs[0])) }()
	for range outputs {
		assert.Contains(t, errorAs[*vkerr.LostError](t, <-errs).Message, "DEVICE_LOST")
	}
	for _, data := range outputs {
		assert.Equal(t, stale(4), data)
	}
	require.NoError(t, r.device.Recover())
	injector.FailWhen(nil)
	r.works()
}

func TestRecoveryStartsAfreshAndTheOldStaysDead(t *testing.T) {
	r := ownRig(t, streamed, nil)
	calls, before, old := r.everyCall(), r.device.Identity(), buffer(r, ramp(4))
	require.NoError(t, r.device.Recover())
	assert.Equal(t, before, r.device.Identity(), "a healthy device is left alone")

	r.device.MarkLost("test")
	require.NoError(t, r.device.Recover())
	assert.NoError(t, r.device.Err())
	assert.Greater(t, r.device.Identity().Generation, before.Generation)
	assert.Equal(t, vkc.Stats{}, r.device.Stats(), "pools, rings and caches are new")
	r.works()

	maps.Copy(calls, r.everyUse(old))
	for name, call := range calls {
		assert.Equal(t, before.Generation, refused[*vkerr.LostError](r, call).Generation, name)
	}
	assert.ErrorIs(t, old.Free(), vkerr.ErrDeviceLost)
	r.works()
}

func TestRecoveryNeedsTheSameAdapter(t *testing.T) {
	change := func(*vk.PhysicalDeviceProperties) {}
	unchanged := change
	r := ownRig(t, unified, []vksim.Layer{presenting(func(p *vk.PhysicalDeviceProperties) { change(p) })})
	r.device.MarkLost("test")
	for _, change = range []func(*vk.PhysicalDeviceProperties){
		func(p *vk.PhysicalDeviceProperties) { p.DeviceID++ },
		func(p *vk.PhysicalDeviceProperties) { p.DriverVersion++ },
		func(p *vk.PhysicalDeviceProperties) { p.Limits.MaxComputeSharedMemorySize -= 4 },
	} {
		assert.ErrorIs(t, errorAs[*vkerr.Error](t, r.device.Recover()), vkerr.ErrDeviceLost)
		assert.ErrorIs(t, r.device.Err(), vkerr.ErrDeviceLost)
	}
	change = unchanged
	require.NoError(t, r.device.Recover())
	r.works()
}

func TestEveryCallRefusesAClosedDevice(t *testing.T) {
	r := ownRig(t, unified, nil)
	calls := r.everyCall()
	maps.Copy(calls, r.everyCreation())
	calls["Recover"], calls["Free"] = r.device.Recover, buffer(r, ramp(1)).Free
	require.NoError(t, r.device.Close())
	for name, call := range calls {
		assert.ErrorIs(t, refused[error](r, call), vkerr.ErrClosed, name)
	}
}

func TestSeveralDevicesWorkAtOnceAndFailAlone(t *testing.T) {
	rigs := []rig{sharedRig(t, unified), sharedRig(t, discrete), sharedRig(t, streamed)}
	doomed := ownRig(t, unified, nil)
	doomed.works()
	var workers sync.WaitGroup
	for i := range 9 {
		r := rigs[i%len(rigs)]
		kernel := r.kernel(mixSource)
		workers.Go(func() {
			for round := range 10 {
				data, key := ramp(10+i*round), uint32(i+1)
				want := mix(data, key)
				assert.NoError(t, kernel.Run(r.ctx, vkc.FitOutputs(), vkc.InOut("data", data), keyArg(key)))
				assert.Equal(t, want, data)
			}
		})
	}
	doomed.device.MarkLost("test")
	assert.NoError(t, doomed.device.Close())
	workers.Wait()
}
