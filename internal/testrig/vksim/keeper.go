package vksim

import "github.com/vkcompute/vkcompute/vk"

// Keeper hands the driver's instance and device from one user to the next, where they would be destroyed and made again.
// NVIDIA's driver makes only about six devices a second, and some tests open thousands. The users must ask for the
// same features, and only one may be opening at a time. The zero value is ready.
type Keeper struct {
	table    *vk.Table
	instance vk.Instance
	physical vk.PhysicalDevice
	device   vk.Device
}

// Load is a [vk.Loader].
func (k *Keeper) Load() (*vk.Table, error) {
	if k.table == nil {
		var err error
		if k.table, err = vk.Load(); err != nil {
			return nil, err
		}
	}
	t := *k.table
	t.CreateInstance, t.DestroyInstance = k.createInstance, func(vk.Instance) {}
	t.CreateDevice, t.DestroyDevice = k.createDevice, func(vk.Device) {}
	return &t, nil
}

func (k *Keeper) createInstance(info *vk.InstanceCreateInfo, out *vk.Instance) (r vk.Result) {
	if k.instance == 0 {
		r = k.table.CreateInstance(info, &k.instance)
	}
	*out = k.instance
	return r
}

func (k *Keeper) createDevice(physical vk.PhysicalDevice, info *vk.DeviceCreateInfo, out *vk.Device) (r vk.Result) {
	// A table serves one device, so another adapter's takes the place of the kept one.
	if k.device == 0 || k.physical != physical {
		k.destroyDevice()
		k.physical, r = physical, k.table.CreateDevice(physical, info, &k.device)
	}
	*out = k.device
	return r
}

func (k *Keeper) destroyDevice() {
	if k.device != 0 {
		k.table.DestroyDevice(k.device)
		k.device = 0
	}
}

// Close destroys what was kept, once the last user is done.
func (k *Keeper) Close() {
	k.destroyDevice()
	if k.instance != 0 {
		k.table.DestroyInstance(k.instance)
	}
	*k = Keeper{}
}
