package vk_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/vk"
)

func open(tb testing.TB, config vk.Config) *vk.Context {
	tb.Helper()
	c, err := vk.Open(config)
	require.NoError(tb, err)
	tb.Cleanup(c.Close)
	return c
}

// validated opens a device on which any validation message fails the test.
func validated(t *testing.T, loader vk.Loader) *vk.Context {
	t.Helper()
	return open(t, vk.Config{Loader: loader, Validate: validator(t)})
}

func validator(t *testing.T) func(string) {
	return func(message string) { t.Error(message) }
}

func TestEveryCallWorksOnEveryProfile(t *testing.T) {
	for _, name := range append(vksim.Profiles(), "") {
		t.Run(name, func(t *testing.T) {
			loader, err := vksim.Profile(name)
			require.NoError(t, err)
			r := newRig(t, validated(t, loader))
			r.roundTrip()
			r.roundTrip()
		})
	}
}

func TestCallsFromManyGoroutines(t *testing.T) {
	c := validated(t, vk.Load)
	var group sync.WaitGroup
	for range 8 {
		r := newRig(t, c)
		group.Go(func() {
			for range 25 {
				r.roundTrip()
			}
		})
	}
	group.Wait()
}

func TestPipelineCacheDataNamesTheAdapter(t *testing.T) {
	c := validated(t, vk.Load)
	data, r := c.Table.GetPipelineCacheData(c.Device, newRig(t, c).cache)
	require.Equal(t, vk.Success, r)
	assert.Equal(t, c.Adapter.VendorID, binary.LittleEndian.Uint32(data[8:]))
	assert.Equal(t, c.Adapter.PipelineCacheUUID[:], data[16:32])
}

func TestAdaptersDescribesWhatOpenOpens(t *testing.T) {
	c := validated(t, vk.Load)
	adapters, err := vk.Adapters(vk.Config{Validate: validator(t)})
	require.NoError(t, err)
	assert.Equal(t, c.Adapter, adapters[c.Adapter.Index])
	assert.NotEmpty(t, c.Adapter.Name)
	assert.GreaterOrEqual(t, c.Adapter.Limits.MaxBufferSize, uint64(1<<30))
	assert.Positive(t, c.Adapter.Limits.SubgroupSize)
	c.Close() // and again when the test ends
}

func TestVulkan11GetsItsFeaturesThroughExtensions(t *testing.T) {
	c := validated(t, vksim.Over(vk.Load, vksim.Hardware{Vulkan11: true}))
	assert.Equal(t, "1.1.0", c.Adapter.APIVersion.String())
	core := validated(t, vk.Load).Adapter
	assert.Equal(t, core.Features, c.Adapter.Features)
	assert.Equal(t, core.ShaderFeatures(), c.Adapter.ShaderFeatures())
	assert.Equal(t, core.Limits.MaxSubgroupSize, c.Adapter.Limits.MaxSubgroupSize)
	newRig(t, c).roundTrip()
}

func TestRobustnessIsOnOnlyWhenAskedAndOffered(t *testing.T) {
	for _, test := range []struct{ asked, hidden bool }{{false, false}, {true, false}, {true, true}} {
		var enabled bool
		spy := vksim.LayerFunc(func(table *vk.Table) {
			create := table.CreateDevice
			table.CreateDevice = func(p vk.PhysicalDevice, info *vk.DeviceCreateInfo, out *vk.Device) vk.Result {
				enabled = (*vk.PhysicalDeviceFeatures2)(info.PNext).Features.RobustBufferAccess == vk.True
				return create(p, info, out)
			}
		})
		c := open(t, vk.Config{
			Loader: vksim.Over(vk.Load, vksim.Hardware{NoExtensions: test.hidden}, spy), Validate: validator(t),
			Robust: func(vk.Adapter) bool { return test.asked },
		})
		assert.Equal(t, test.asked && !test.hidden && c.Adapter.Features.Robustness2, c.Robust, "%+v", test)
		assert.Equal(t, c.Robust, enabled, "%+v", test)
	}
}

// threeFlags has the layout of the feature structs for the memory model and for buffer addresses.
type threeFlags struct {
	sType vk.StructureType
	next  unsafe.Pointer
	flags [3]vk.Bool32
}

func TestNoFeatureIsEnabledAtOtherKernelsCost(t *testing.T) {
	const memoryModel, addresses vk.StructureType = 1000211000, 1000257000
	enabled := map[vk.StructureType][3]vk.Bool32{}
	spy := vksim.LayerFunc(func(table *vk.Table) {
		table.CreateDevice = func(_ vk.PhysicalDevice, info *vk.DeviceCreateInfo, _ *vk.Device) vk.Result {
			for link := (*vk.PhysicalDeviceFeatures2)(info.PNext).PNext; link != nil; link = (*vk.PhysicalDeviceScalarBlockLayoutFeatures)(link).PNext {
				if sType := *(*vk.StructureType)(link); sType == memoryModel || sType == addresses {
					enabled[sType] = (*threeFlags)(link).flags
				}
			}
			return vk.ErrorInitializationFailed
		}
	})
	config := vk.Config{Loader: vksim.Over(vk.Load, spy,
		vksim.ChangeFeatures(memoryModel, func(f *threeFlags) { f.flags = [3]vk.Bool32{vk.True, vk.False, vk.True} }),
		vksim.ChangeFeatures(addresses, func(f *threeFlags) { f.flags = [3]vk.Bool32{vk.True, vk.True, vk.True} }))}
	_, err := vk.Open(config)
	require.ErrorIs(t, err, vk.ErrorInitializationFailed)
	if len(enabled) < 2 {
		t.Skip("the device lacks the memory model or buffer addresses")
	}
	assert.Zero(t, enabled[memoryModel], "without device scope, the model would forbid the atomics of other kernels")
	assert.Equal(t, [3]vk.Bool32{vk.True}, enabled[addresses], "capture and replay would constrain every allocation")
	adapters, err := vk.Adapters(config)
	require.NoError(t, err)
	assert.False(t, shaderfeature.Of(adapters[0]).Has(shaderfeature.MemoryModel))
}

func TestAnExtensionIsLeftOffUnderALayerThatDoesNotKnowIt(t *testing.T) {
	const rotate vk.StructureType = 1000416000
	for _, test := range []struct {
		layers  string
		version vk.Version
		probed  bool
	}{
		{"", vk.APIVersion13, true},
		{"VK_LAYER_KHRONOS_validation", vk.APIVersion13, false},
		{"VK_LAYER_KHRONOS_validation", vk.APIVersion13 + 277, true},
	} {
		t.Setenv("VK_LOADER_LAYERS_ENABLE", "")
		t.Setenv("VK_INSTANCE_LAYERS", test.layers)
		probed := false
		_, err := vk.Adapters(vk.Config{Loader: vksim.Over(vk.Load, vksim.LayerFunc(func(table *vk.Table) {
			table.EnumerateInstanceLayerProperties = func() ([]vk.LayerProperties, vk.Result) {
				layer := vk.LayerProperties{SpecVersion: uint32(test.version)}
				copy(layer.LayerName[:], "VK_LAYER_KHRONOS_validation")
				return []vk.LayerProperties{layer}, vk.Success
			}
			table.EnumerateDeviceExtensionProperties = func(vk.PhysicalDevice) ([]vk.ExtensionProperties, vk.Result) {
				return []vk.ExtensionProperties{extension("VK_KHR_shader_subgroup_rotate")}, vk.Success
			}
			table.GetPhysicalDeviceFeatures2 = func(_ vk.PhysicalDevice, head *vk.PhysicalDeviceFeatures2) {
				for link := head.PNext; link != nil; link = (*vk.PhysicalDeviceScalarBlockLayoutFeatures)(link).PNext {
					probed = probed || *(*vk.StructureType)(link) == rotate
				}
			}
		}))})
		require.NoError(t, err)
		assert.Equal(t, test.probed, probed, "%+v", test)
	}
}

func TestABareDeviceOffersNoOptionalFeature(t *testing.T) {
	loader, err := vksim.Profile("no-extensions")
	require.NoError(t, err)
	bare := validated(t, loader).Adapter
	assert.Equal(t, shaderfeature.SubgroupBasic.Names(), bare.ShaderFeatures())
	assert.Zero(t, bare.Limits.MaxSubgroupSize)
}

func extension(name string) (e vk.ExtensionProperties) {
	copy(e.ExtensionName[:], name)
	return e
}

func names(count uint32, array **byte) (list []string) {
	for _, p := range unsafe.Slice(array, count) {
		name := ""
		for ; *p != 0; p = (*byte)(unsafe.Add(unsafe.Pointer(p), 1)) {
			name += string(*p)
		}
		list = append(list, name)
	}
	return list
}

func TestPortabilityIsEnabledOnlyWhereOffered(t *testing.T) {
	for _, offered := range []bool{false, true} {
		var instance, device []string
		var flags vk.InstanceCreateFlags
		offer := func(name string) ([]vk.ExtensionProperties, vk.Result) {
			if offered {
				return []vk.ExtensionProperties{extension(name)}, vk.Success
			}
			return nil, vk.Success
		}
		open(t, vk.Config{Loader: vksim.Over(vk.Load, vksim.LayerFunc(func(table *vk.Table) {
			inner := *table
			table.EnumerateInstanceExtensionProperties = func(string) ([]vk.ExtensionProperties, vk.Result) {
				return offer("VK_KHR_portability_enumeration")
			}
			table.EnumerateDeviceExtensionProperties = func(vk.PhysicalDevice) ([]vk.ExtensionProperties, vk.Result) {
				return offer("VK_KHR_portability_subset")
			}
			table.CreateInstance = func(info *vk.InstanceCreateInfo, out *vk.Instance) vk.Result {
				instance, flags = names(info.EnabledExtensionCount, info.PPEnabledExtensionNames), info.Flags
				info.EnabledExtensionCount, info.Flags = 0, 0
				return inner.CreateInstance(info, out)
			}
			table.CreateDevice = func(p vk.PhysicalDevice, info *vk.DeviceCreateInfo, out *vk.Device) vk.Result {
				device = names(info.EnabledExtensionCount, info.PPEnabledExtensionNames)
				info.EnabledExtensionCount = 0
				return inner.CreateDevice(p, info, out)
			}
		}))})
		if offered {
			assert.Equal(t, []string{"VK_KHR_portability_enumeration", "VK_KHR_portability_subset"}, append(instance, device...))
			assert.Equal(t, vk.InstanceCreateEnumeratePortabilityKHR, flags)
		} else {
			assert.Empty(t, append(instance, device...))
			assert.Zero(t, flags)
		}
	}
}

func TestMessagesReachTheirOwnListener(t *testing.T) {
	var messages []string
	bystander := validated(t, vk.Load)
	c := open(t, vk.Config{Validate: func(message string) { messages = append(messages, message) }})
	var fence vk.Fence
	require.Equal(t, vk.Success, c.Table.CreateFence(c.Device, &vk.FenceCreateInfo{}, &fence)) // SType is missing
	c.Table.DestroyFence(c.Device, fence)
	bystander.Close()
	assert.Contains(t, strings.Join(messages, "\n"), "VUID-VkFenceCreateInfo-sType-sType")
}

func TestMissingPartsNameTheRemedy(t *testing.T) {
	for name, test := range map[string]struct {
		remove   vksim.LayerFunc
		validate func(string)
		want     error
	}{
		"layer": {want: vk.ErrorLayerNotPresent, validate: func(string) {}, remove: func(table *vk.Table) {
			table.EnumerateInstanceLayerProperties = func() ([]vk.LayerProperties, vk.Result) { return nil, vk.Success }
		}},
		"driver": {want: vk.ErrNoDevice, remove: func(table *vk.Table) {
			table.CreateInstance = func(*vk.InstanceCreateInfo, *vk.Instance) vk.Result { return vk.ErrorIncompatibleDriver }
		}},
		"device": {want: vk.ErrNoDevice, remove: func(table *vk.Table) {
			table.EnumeratePhysicalDevices = func(vk.Instance) ([]vk.PhysicalDevice, vk.Result) { return nil, vk.Success }
		}},
		"compute queue": {want: vk.ErrNoDevice, remove: func(table *vk.Table) {
			table.GetPhysicalDeviceQueueFamilyProperties = func(vk.PhysicalDevice) []vk.QueueFamilyProperties {
				return []vk.QueueFamilyProperties{{QueueFlags: vk.QueueGraphics, QueueCount: 1}}
			}
		}},
	} {
		_, err := vk.Open(vk.Config{Loader: vksim.Over(vk.Load, test.remove), Validate: test.validate})
		assert.ErrorIs(t, err, test.want, name)
		assert.ErrorContains(t, err, ". Fix: install", name)
	}
}

func TestOpenLeavesNothingBehindWhicheverCallFails(t *testing.T) {
	for n := 1; ; n++ {
		var injector vksim.Injector
		var counter vksim.Counter
		injector.FailNth(n, vk.ErrorOutOfHostMemory)
		c, err := vk.Open(vk.Config{Loader: vksim.Over(vk.Load, &injector, &counter), Validate: validator(t)})
		if len(injector.Failed()) == 0 {
			require.NoError(t, err)
			c.Close()
			require.NoError(t, counter.Leaks())
			require.Greater(t, n, 5)
			return
		}
		if err == nil { // the machine has another adapter
			c.Close()
		} else {
			require.ErrorIs(t, err, vk.ErrorOutOfHostMemory)
			require.ErrorContains(t, err, "vk"+injector.Failed()[0])
		}
		require.NoError(t, counter.Leaks())
	}
}

func TestOneFailingAdapterDoesNotHideAGoodOne(t *testing.T) {
	twice := vksim.LayerFunc(func(table *vk.Table) {
		list := table.EnumeratePhysicalDevices
		table.EnumeratePhysicalDevices = func(instance vk.Instance) ([]vk.PhysicalDevice, vk.Result) {
			devices, result := list(instance)
			return []vk.PhysicalDevice{devices[0], devices[0]}, result
		}
	})
	for _, call := range []string{"EnumerateDeviceExtensionProperties", "CreateDevice"} {
		open := func(selector string, failures int) (*vk.Context, error) {
			var injector vksim.Injector
			injector.FailWhen(func(name string) vk.Result {
				if name != call || failures == 0 {
					return vk.Success
				}
				failures--
				return vk.ErrorInitializationFailed
			})
			return vk.Open(vk.Config{Loader: vksim.Over(vk.Load, twice, &injector), Selector: selector})
		}
		c, err := open("", 1)
		require.NoError(t, err, call)
		assert.Equal(t, 1, c.Adapter.Index)
		c.Close()
		_, err = open("0", 1)
		assert.ErrorContains(t, err, "vk"+call, "the one that was asked for has no stand-in")
		_, err = open("", 2)
		assert.ErrorIs(t, err, vk.ErrorInitializationFailed)
	}
}

func TestResultIsAnError(t *testing.T) {
	assert.NoError(t, vk.Success.Err())
	assert.EqualError(t, vk.Timeout.Err(), "VK_TIMEOUT")
	assert.EqualError(t, vk.Result(-99), "VkResult(-99)")
	assert.True(t, errors.Is(fmt.Errorf("submit: %w", vk.ErrorDeviceLost), vk.ErrorDeviceLost))
}

func BenchmarkCall(b *testing.B) {
	r := newRig(b, open(b, vk.Config{}))
	b.ReportAllocs()
	for b.Loop() {
		r.ok(r.c.Table.ResetFences(r.c.Device, r.fences[:]))
	}
}
