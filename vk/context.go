package vk

import (
	"cmp"
	"sync"
	"unsafe"
)

// lifecycle is held while an instance or device is created or destroyed. NVIDIA's drivers have crashed without it.
var lifecycle sync.Mutex

// Config says which device to open, and how. The zero value opens the best one.
type Config struct {
	// Loader supplies the function table. The default is Load.
	Loader Loader
	// Selector is an adapter's index (one or two digits) or a part of its name, in any case. Among the adapters that
	// match, or among all if it is empty, discrete comes before integrated, virtual and software.
	Selector string
	// RequireGPU refuses software devices.
	RequireGPU bool
	// Validate, if set, turns on the Khronos validation layer with synchronisation validation, and receives its
	// warnings and errors. It runs inside the offending call, on any thread, so it must not call Vulkan or block.
	Validate func(message string)
	// Robust decides whether to enable robustBufferAccess and robustBufferAccess2 on an adapter that has both.
	// The default is not to.
	Robust func(Adapter) bool
}

// Context is an open device with one compute queue. Its fields must not be changed.
// Vulkan requires its user to lock Queue around every submit and every wait for idleness.
type Context struct {
	Table       *Table
	Adapter     Adapter
	Physical    PhysicalDevice
	Device      Device
	Queue       Queue
	QueueFamily uint32
	QueueFlags  QueueFlags
	Memory      PhysicalDeviceMemoryProperties
	// Robust reports that robustBufferAccess2 is on: past a binding's end, loads give zero and stores do nothing.
	Robust bool
	// PassedOver is nil if Adapter was the first choice. Otherwise it says why the better GPUs could not be opened.
	PassedOver error

	instance instance // guarded by lifecycle; zero once closed
}

// Adapters describes every device that Vulkan lists, also those that Open would refuse. It uses only config's Loader
// and Validate. If there is no device, the error wraps ErrNoDevice.
func Adapters(config Config) ([]Adapter, error) {
	lifecycle.Lock()
	defer lifecycle.Unlock()
	var in instance
	defer in.destroy()
	if err := in.create(config); err != nil {
		return nil, err
	}
	candidates, err := in.candidates()
	if err != nil {
		return nil, err
	}
	adapters := make([]Adapter, len(candidates))
	for i, c := range candidates {
		adapters[i] = c.Adapter
	}
	return adapters, nil
}

// Open opens the best device that config accepts, with all its Features enabled. It needs Vulkan 1.1.
// If the driver of one fails, it tries the next best.
// An error wraps ErrNoLibrary, ErrNoDevice or the Result of the call that failed.
func Open(config Config) (*Context, error) {
	lifecycle.Lock()
	defer lifecycle.Unlock()
	c := new(Context)
	if err := c.open(config); err != nil {
		c.instance.destroy()
		return nil, err
	}
	return c, nil
}

func (c *Context) open(config Config) error {
	if err := c.instance.create(config); err != nil {
		return err
	}
	candidates, err := c.instance.candidates()
	if err != nil {
		return err
	}
	ranked, err := rank(candidates, config)
	for _, chosen := range ranked {
		failure := c.openDevice(chosen, config)
		if failure == nil {
			c.PassedOver = passedOver(candidates, chosen, config.Selector)
			return nil
		}
		chosen.failure = failure
		err = cmp.Or(err, failure) // that of the best says most
	}
	return err
}

func (c *Context) openDevice(chosen *candidate, config Config) error {
	if chosen.failure != nil {
		return chosen.failure
	}
	c.Table, c.Adapter, c.QueueFamily = c.instance.table, chosen.Adapter, chosen.queueFamily
	c.Physical, c.QueueFlags = chosen.handle, chosen.queueFlags
	c.Robust = chosen.Features.Robustness2 && config.Robust != nil && config.Robust(chosen.Adapter)
	chosen.features.keepWanted(c.Robust)
	info := DeviceCreateInfo{
		SType:                StructureTypeDeviceCreateInfo,
		PNext:                unsafe.Pointer(&chosen.features.head),
		QueueCreateInfoCount: 1,
		PQueueCreateInfos: &DeviceQueueCreateInfo{
			SType: StructureTypeDeviceQueueCreateInfo, QueueFamilyIndex: c.QueueFamily, QueueCount: 1, PQueuePriorities: new(float32(1)),
		},
	}
	info.EnabledExtensionCount, info.PPEnabledExtensionNames = cStrings(chosen.extensions)
	if r := c.Table.CreateDevice(chosen.handle, &info, &c.Device); r != Success {
		return c.Table.failure("vkCreateDevice", r)
	}
	c.Table.GetDeviceQueue(c.Device, c.QueueFamily, 0, &c.Queue)
	c.Table.GetPhysicalDeviceMemoryProperties(chosen.handle, &c.Memory)
	return nil
}

// Close destroys the device and its instance. The caller must first wait for the queue's work and destroy the objects
// that it made. Closing again does nothing.
func (c *Context) Close() {
	lifecycle.Lock()
	defer lifecycle.Unlock()
	if c.instance.handle != 0 {
		c.Table.DestroyDevice(c.Device)
		c.instance.destroy()
	}
}
