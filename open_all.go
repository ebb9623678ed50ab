package vkcompute

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/vkcompute/vkcompute/internal/choice"
	"github.com/vkcompute/vkcompute/vk"
)

// OpenAll opens every GPU, the best first. Package pool spreads jobs over them.
//
// A GPU that two drivers offer is opened once, and one that fails to open is left out with a warning. If no GPU opens,
// OpenAll does as [Open] does, and gives one software device or an error. [WithDevice] and VKC_DEVICE narrow the choice
// to one index, or to all GPUs with that text in their names.
//
// Each device gets the options. Their printed lines come one at a time, and [WithTrace] records only the first device.
func OpenAll(options ...Option) ([]*Device, error) {
	config, err := configure(options)
	if err != nil {
		return nil, err
	}
	best, err := open(config)
	if err != nil {
		return nil, err
	}
	devices := []*Device{best}
	if best.Adapter().Type == vk.PhysicalDeviceTypeCPU {
		return devices, nil
	}
	adapters, err := vk.Adapters(config.Vulkan)
	if err != nil {
		config.Logger.Warn("vkcompute: the GPUs could not be listed, so only one is used", "cause", err)
	}
	slices.SortStableFunc(adapters, func(a, b vk.Adapter) int { return cmp.Compare(slowness(a), slowness(b)) })
	for _, adapter := range adapters {
		if adapter.Type == vk.PhysicalDeviceTypeCPU || !choice.Matches(config.Vulkan.Selector, adapter.Index, adapter.Name) ||
			slices.ContainsFunc(devices, func(d *Device) bool { return sameGPU(d.Adapter(), adapter) }) {
			continue
		}
		own := config
		own.Vulkan.Selector, own.Trace = strconv.Itoa(adapter.Index), nil
		device, err := open(own)
		if err != nil {
			config.Logger.Warn("vkcompute: a GPU could not be opened, and is left out", "device", adapter.String(), "cause", err)
			continue
		}
		devices = append(devices, device)
	}
	return devices, nil
}

func slowness(a vk.Adapter) int {
	if a.Type == vk.PhysicalDeviceTypeDiscreteGPU {
		return 0
	}
	return 1
}

// sameGPU reports whether opening b beside a would use a card twice. Two drivers need not agree on a card's UUID, so
// all cards of one model are taken from one driver.
func sameGPU(a, b vk.Adapter) bool {
	if a.VendorID != b.VendorID || a.DeviceID != b.DeviceID {
		return false
	}
	return a.Index == b.Index || a.DriverID != b.DriverID || a.DeviceUUID == b.DeviceUUID && a.DeviceUUID != [16]byte{}
}
