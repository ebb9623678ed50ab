package faults_test

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/pool"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

var machineAdapters = sync.OnceValues(func() ([]vk.Adapter, error) {
	adapters, err := vkcompute.Devices()
	return slices.DeleteFunc(adapters, func(a vk.Adapter) bool { return a.APIVersion < vk.APIVersion11 }), err
})

// nthDevice takes the machine's adapters in turn, so that a test's devices are of different drivers where it has
// several. VKC_DEVICE keeps them to one, and VKC_TEST_DRIVERS says how many drivers there must be.
func nthDevice(t testing.TB, n int) vkcompute.Option {
	if os.Getenv("VKC_DEVICE") != "" {
		return vkcompute.Option{}
	}
	adapters, err := machineAdapters()
	require.NoError(t, err)
	if want := os.Getenv("VKC_TEST_DRIVERS"); want != "" {
		drivers := map[vk.DriverID]bool{}
		for _, adapter := range adapters {
			drivers[adapter.DriverID] = true
		}
		require.Equal(t, want, strconv.Itoa(len(drivers)), "drivers among %v", adapters)
	}
	return vkcompute.WithDevice(strconv.Itoa(adapters[n%len(adapters)].Index))
}

// A card is an adapter of a made-up machine.
type card struct {
	name   string
	kind   vk.PhysicalDeviceType
	model  uint32
	driver vk.DriverID
	uuid   byte
	broken bool
}

// machineOf lists the first real adapter once for each card. The library probes them in order, starting each with its
// core properties, which tells whose turn it is.
func machineOf(cards []card) vksim.LayerFunc {
	const structureTypeIDProperties = 1000071004
	type link struct {
		sType vk.StructureType
		next  *link
		uuid  [16]byte
	}
	return func(table *vk.Table) {
		inner, probed := *table, -1
		table.EnumeratePhysicalDevices = func(instance vk.Instance) ([]vk.PhysicalDevice, vk.Result) {
			all, result := inner.EnumeratePhysicalDevices(instance)
			return slices.Repeat(all[:1], len(cards)), result
		}
		table.GetPhysicalDeviceProperties = func(handle vk.PhysicalDevice, p *vk.PhysicalDeviceProperties) {
			inner.GetPhysicalDeviceProperties(handle, p)
			probed++
			p.DeviceType, p.DeviceID = cards[probed].kind, cards[probed].model
			copy(p.DeviceName[:], cards[probed].name+"\x00")
		}
		table.EnumerateDeviceExtensionProperties = func(handle vk.PhysicalDevice) ([]vk.ExtensionProperties, vk.Result) {
			if cards[probed].broken {
				return nil, vk.ErrorInitializationFailed
			}
			return inner.EnumerateDeviceExtensionProperties(handle)
		}
		table.GetPhysicalDeviceProperties2 = func(handle vk.PhysicalDevice, p *vk.PhysicalDeviceProperties2) {
			inner.GetPhysicalDeviceProperties2(handle, p)
			for l := (*link)(p.PNext); l != nil; l = l.next {
				if l.sType == structureTypeIDProperties {
					l.uuid = [16]byte{cards[probed].uuid}
				} else if l.sType == vk.StructureTypePhysicalDeviceDriverProperties {
					(*vk.PhysicalDeviceDriverProperties)(unsafe.Pointer(l)).DriverID = cards[probed].driver
				}
			}
		}
	}
}

func TestPoolOpensEachGPUOnce(t *testing.T) {
	const discrete, integrated, software = vk.PhysicalDeviceTypeDiscreteGPU, vk.PhysicalDeviceTypeIntegratedGPU, vk.PhysicalDeviceTypeCPU
	soft, dead := card{name: "soft", kind: software}, card{name: "dead", kind: discrete, model: 9, broken: true}
	machine := []card{
		soft,
		{name: "chip", kind: integrated, model: 1, driver: 6, uuid: 1},
		dead,
		{name: "card A", kind: discrete, model: 2, driver: 3, uuid: 2},
		{name: "card A, listed again", kind: discrete, model: 2, driver: 3, uuid: 2},
		{name: "card A, by another driver", kind: discrete, model: 2, driver: 1, uuid: 7},
		{name: "card B", kind: discrete, model: 2, driver: 3, uuid: 3},
	}
	for name, c := range map[string]struct {
		cards    []card
		variable string
		option   vkcompute.Option
		want     []string
		warning  string
	}{
		"all":             {cards: machine, want: []string{"card A", "card B", "chip"}, warning: "dead"},
		"by name":         {cards: machine, variable: "card", want: []string{"card A", "card B"}},
		"by index":        {cards: machine, variable: "card", option: vkcompute.WithDevice("1"), want: []string{"chip"}},
		"software, asked": {cards: machine, variable: "soft", want: []string{"soft"}},
		"no GPU opens":    {cards: []card{soft, dead, soft}, want: []string{"soft"}, warning: "software device"},
		"GPUs only":       {cards: []card{soft}, option: vkcompute.WithGPUOnly()},
		"no such name":    {cards: machine, variable: "board"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("VKC_DEVICE", c.variable)
			var log strings.Builder
			var objects vksim.Counter
			p, err := pool.Open(pool.Config{}, c.option, vkcompute.WithCacheDir(""), vkcompute.WithLogger(slog.New(slog.NewTextHandler(&log, nil))),
				vkcompute.WithLoader(vksim.Over(vk.Load, &objects, machineOf(c.cards))))
			if c.want == nil {
				require.ErrorIs(t, err, vkerr.ErrNoDevice)
				return
			}
			require.NoError(t, err)
			var names []string
			for _, device := range p.Devices() {
				names = append(names, device.Adapter().Name)
			}
			assert.Equal(t, c.want, names)
			assert.Contains(t, log.String(), c.warning)
			assert.Equal(t, c.warning == "", log.Len() == 0, log.String())
			require.NoError(t, p.Close())
			assert.NoError(t, objects.Leaks(), "the pool closes what it opened")
		})
	}
}

// A rack is several devices, each with faults of its own.
type rack struct {
	devices   []*vkcompute.Device
	injectors []vksim.Injector
	gates     []vksim.Gate
}

// newRack opens devices under every check.
func newRack(t *testing.T, n int, options ...vkcompute.Option) *rack {
	return rackOf(t, n, func(layers []vksim.Layer, which vkcompute.Option) *vkcompute.Device {
		return gputest.OpenOver(t, layers, append(options, which)...)
	})
}

// newBareRack checks only for leaks.
func newBareRack(t *testing.T, n int, options ...vkcompute.Option) *rack {
	return rackOf(t, n, func(layers []vksim.Layer, which vkcompute.Option) *vkcompute.Device {
		var objects vksim.Counter
		t.Cleanup(func() {
			eventually(t, "every Vulkan object is destroyed", func() bool { return objects.Leaks() == nil })
		})
		return openBareWith(t, append(layers, &objects), append(options, which)...)
	})
}

// newHastyRack has devices with a short timeout, which closing them may outlast.
func newHastyRack(t *testing.T, n int, options ...vkcompute.Option) *rack {
	r := newBareRack(t, n, append(options, vkcompute.WithTimeout(hastyTimeout))...)
	t.Cleanup(func() {
		for i, device := range r.devices {
			r.gates[i].Open()
			closePatiently(t, device)
		}
	})
	return r
}

// closePatiently is for a device with a short timeout, which a busy driver can outlast while it destroys the device.
func closePatiently(t *testing.T, device *vkcompute.Device) {
	eventually(t, "the device closes", func() bool { return device.Close() == nil })
}

const hastyTimeout = 20 * time.Millisecond

// patiently gives a context whose deadline replaces the device's timeout.
func patiently(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	t.Cleanup(cancel)
	return ctx
}

func rackOf(t *testing.T, n int, open func([]vksim.Layer, vkcompute.Option) *vkcompute.Device) *rack {
	r := &rack{injectors: make([]vksim.Injector, n), gates: make([]vksim.Gate, n)}
	for i := range n {
		r.devices = append(r.devices, open([]vksim.Layer{&r.injectors[i], &r.gates[i]}, nthDevice(t, i)))
		t.Cleanup(r.gates[i].Open)
	}
	return r
}

func (r *rack) indexOf(device *vkcompute.Device) int { return slices.Index(r.devices, device) }

// loseAtSubmit has the driver report the loss of a device at its nth submit from now.
func (r *rack) loseAtSubmit(device, n int) {
	r.injectors[device].FailNth(n, vk.ErrorDeviceLost, "QueueSubmit")
}
