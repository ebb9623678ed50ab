package vk

import (
	"slices"
	"unsafe"

	"github.com/vkcompute/vkcompute/internal/remedy"
)

const extPortabilityEnumeration = "VK_KHR_portability_enumeration"

// An instance is a VkInstance with its table and its validation listener. Its methods need the lifecycle lock.
type instance struct {
	table      *Table
	handle     Instance
	messenger  DebugUtilsMessengerEXT
	listenerID uintptr
	// layerVersion is the release of Vulkan that the validation layer knows, or 0 if that is off.
	layerVersion Version
}

// create may fail half way; destroy then releases what there is.
func (in *instance) create(config Config) (err error) {
	load := config.Loader
	if load == nil {
		load = Load
	}
	if in.table, err = load(); err != nil {
		return err
	}
	t := in.table
	offered, r := t.EnumerateInstanceExtensionProperties("")
	if r != Success {
		return t.failure("vkEnumerateInstanceExtensionProperties", r)
	}
	info := InstanceCreateInfo{
		SType: StructureTypeInstanceCreateInfo,
		// From 1.1 on this is only a ceiling: an older loader or device accepts it.
		PApplicationInfo: &ApplicationInfo{SType: StructureTypeApplicationInfo, PEngineName: cString("vkcompute"), APIVersion: uint32(APIVersion13)},
	}
	var extensions []string
	if extensionSet(offered)[extPortabilityEnumeration] {
		extensions = append(extensions, extPortabilityEnumeration)
		info.Flags |= InstanceCreateEnumeratePortabilityKHR
	}
	var messenger *DebugUtilsMessengerCreateInfoEXT
	if config.Validate != nil {
		if messenger, err = in.listen(config.Validate); err != nil {
			return err
		}
		extensions = append(extensions, extDebugUtils, extValidationFeatures)
		info.EnabledLayerCount, info.PPEnabledLayerNames = cStrings([]string{validationLayer})
		info.PNext = unsafe.Pointer(messenger) // hears of the instance's own creation and destruction
		in.followShaderAccesses(&info.PNext)
	} else if environmentValidates() {
		_ = in.findLayer() // a layer that is not there complains of nothing
	}
	info.EnabledExtensionCount, info.PPEnabledExtensionNames = cStrings(extensions)

	var handle Instance
	if r := t.CreateInstance(&info, &handle); r != Success {
		return t.failure("vkCreateInstance", r)
	}
	in.handle = handle
	if messenger != nil {
		messenger.PNext = nil
		var created DebugUtilsMessengerEXT
		if r := t.CreateDebugUtilsMessengerEXT(handle, messenger, &created); r != Success {
			return t.failure("vkCreateDebugUtilsMessengerEXT", r)
		}
		in.messenger = created
	}
	return nil
}

func (in *instance) destroy() {
	if in.messenger != 0 {
		in.table.DestroyDebugUtilsMessengerEXT(in.handle, in.messenger)
	}
	if in.handle != 0 {
		in.table.DestroyInstance(in.handle)
	}
	listeners.Delete(in.listenerID)
	*in = instance{}
}

func (in *instance) candidates() ([]*candidate, error) {
	handles, r := in.table.EnumeratePhysicalDevices(in.handle)
	if r != Success {
		return nil, in.table.failure("vkEnumeratePhysicalDevices", r)
	}
	if len(handles) == 0 {
		return nil, remedy.Errorf(installDriver, "%w: Vulkan lists none", ErrNoDevice)
	}
	candidates := make([]*candidate, len(handles))
	for i, handle := range handles {
		if candidates[i], r = probe(in.table, i, handle, in.layerVersion); r != Success {
			candidates[i].failure = in.table.failure("vkEnumerateDeviceExtensionProperties", r)
		}
	}
	if !slices.ContainsFunc(candidates, func(c *candidate) bool { return c.failure == nil }) {
		return nil, candidates[0].failure
	}
	return candidates, nil
}

// failure explains a call that failed while a device was being found or opened.
func (t *Table) failure(call string, r Result) error {
	switch {
	case r == ErrorOutOfHostMemory || r == ErrorOutOfDeviceMemory || r == ErrorTooManyObjects:
		return remedy.Errorf("free memory or close other devices, then try again", "%s: %w", call, r)
	case t.entries != nil && t.entries.missing != "":
		return remedy.Errorf(installDriver, "%w: %s: %w: the driver lacks %s", ErrNoDevice, call, r, t.entries.missing)
	case r == ErrorIncompatibleDriver || r == ErrorInitializationFailed:
		return remedy.Errorf(installDriver, "%w: %s: %w", ErrNoDevice, call, r)
	}
	return remedy.Errorf("check that the GPU and its driver work, for instance with vulkaninfo", "%s: %w", call, r)
}
