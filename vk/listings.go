package vk

import "unsafe"

// list makes Vulkan's pair of calls, one for the count and one for the items, again if the list grew in between.
func list[T any, Count uint32 | uintptr](call func(count *Count, items *T) Result) ([]T, Result) {
	const attempts = 16
	for range attempts {
		var count Count
		if r := call(&count, nil); r != Success || count == 0 {
			return nil, r
		}
		items := make([]T, count)
		switch r := call(&count, &items[0]); r {
		case Success:
			return items[:count], Success
		case Incomplete:
		default:
			return nil, r
		}
	}
	return nil, Incomplete
}

// bindListings sets the calls that return data.
func (t *Table) bindListings(e *entryPoints) {
	version := e.global.add("vkEnumerateInstanceVersion")
	t.EnumerateInstanceVersion = func(out *Version) Result {
		return version.call4(uintptr(unsafe.Pointer(out)), 0, 0, 0)
	}
	layers := e.global.add("vkEnumerateInstanceLayerProperties")
	t.EnumerateInstanceLayerProperties = func() ([]LayerProperties, Result) {
		return list(func(count *uint32, items *LayerProperties) Result {
			return layers.call4(uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)), 0, 0)
		})
	}
	instanceExtensions := e.global.add("vkEnumerateInstanceExtensionProperties")
	t.EnumerateInstanceExtensionProperties = func(layer string) ([]ExtensionProperties, Result) {
		var name *byte
		if layer != "" {
			name = cString(layer)
		}
		return list(func(count *uint32, items *ExtensionProperties) Result {
			return instanceExtensions.call4(uintptr(unsafe.Pointer(name)), uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)), 0)
		})
	}
	devices := e.instance.add("vkEnumeratePhysicalDevices")
	t.EnumeratePhysicalDevices = func(instance Instance) ([]PhysicalDevice, Result) {
		return list(func(count *uint32, items *PhysicalDevice) Result {
			return devices.call4(uintptr(instance), uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)), 0)
		})
	}
	deviceExtensions := e.instance.add("vkEnumerateDeviceExtensionProperties")
	t.EnumerateDeviceExtensionProperties = func(physical PhysicalDevice) ([]ExtensionProperties, Result) {
		return list(func(count *uint32, items *ExtensionProperties) Result {
			return deviceExtensions.call4(uintptr(physical), 0, uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)))
		})
	}
	queueFamilies := e.instance.add("vkGetPhysicalDeviceQueueFamilyProperties")
	t.GetPhysicalDeviceQueueFamilyProperties = func(physical PhysicalDevice) []QueueFamilyProperties {
		families, _ := list(func(count *uint32, items *QueueFamilyProperties) Result {
			_ = queueFamilies.call4(uintptr(physical), uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)), 0)
			return Success // void in C
		})
		return families
	}
	cacheData := e.device.add("vkGetPipelineCacheData")
	t.GetPipelineCacheData = func(device Device, cache PipelineCache) ([]byte, Result) {
		return list(func(size *uintptr, data *byte) Result {
			return cacheData.call4(uintptr(device), uintptr(cache), uintptr(unsafe.Pointer(size)), uintptr(unsafe.Pointer(data)))
		})
	}
	queryResults := e.device.add("vkGetQueryPoolResults")
	t.GetQueryPoolResults = func(device Device, pool QueryPool, firstQuery uint32, out []uint64, flags QueryResultFlags) Result {
		const stride = 8
		return queryResults.call10(uintptr(device), uintptr(pool), uintptr(firstQuery), uintptr(len(out)),
			uintptr(len(out)*stride), uintptr(first(out)), stride, uintptr(flags|QueryResult64), 0, 0)
	}
}
