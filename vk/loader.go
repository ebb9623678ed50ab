package vk

import (
	"errors"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/vkcompute/vkcompute/internal/remedy"
)

var (
	// ErrNoLibrary means that the Vulkan loader library is missing or unusable.
	ErrNoLibrary = errors.New("no usable Vulkan library")
	// ErrNoDevice means that Vulkan has no device, or none that the Config accepts.
	ErrNoDevice = errors.New("no usable Vulkan device")
)

const extDebugUtils = "VK_EXT_debug_utils"

// The library stays loaded for the life of the process. A failure is not remembered, so that a server can try again.
var systemLibrary struct {
	sync.Mutex
	getInstanceProcAddr uintptr
}

// Load returns a new table over the system's Vulkan library. Its errors wrap ErrNoLibrary.
func Load() (*Table, error) {
	systemLibrary.Lock()
	defer systemLibrary.Unlock()
	if systemLibrary.getInstanceProcAddr == 0 {
		address, err := openLibrary(libraryName)
		if err != nil {
			return nil, err
		}
		systemLibrary.getInstanceProcAddr = address
	}
	return FromProcAddr(systemLibrary.getInstanceProcAddr)
}

func openLibrary(name string) (getInstanceProcAddr uintptr, err error) {
	address, err := findSymbol(name, "vkGetInstanceProcAddr")
	if err != nil {
		return 0, remedy.Errorf(installLibrary, "%w: %w", ErrNoLibrary, err)
	}
	return address, nil
}

// FromProcAddr returns a new table over a Vulkan library that is already loaded, given the address of its
// vkGetInstanceProcAddr. Its errors wrap ErrNoLibrary.
func FromProcAddr(getInstanceProcAddr uintptr) (*Table, error) {
	if getInstanceProcAddr == 0 {
		return nil, remedy.Errorf(installLibrary, "%w: the address of vkGetInstanceProcAddr is 0", ErrNoLibrary)
	}
	prepareProcess()
	e := &entryPoints{getInstanceProcAddr: getInstanceProcAddr}
	t := &Table{entries: e}
	t.bindPlainCalls(e)
	t.bindImageCalls(e)
	t.bindListings(e)
	t.bindMatrices(e)
	t.bindCreation(e)
	if !e.resolve(e.global, getInstanceProcAddr, 0) {
		return nil, remedy.Errorf(installLibrary, "%w: it lacks %s, and Vulkan 1.1 is needed", ErrNoLibrary, e.missing)
	}
	return t, nil
}

// A level is the entry points that are looked up together.
type level []*entryPoint

func (l *level) add(name string) *entryPoint {
	e := &entryPoint{name: name}
	*l = append(*l, e)
	return e
}

func (l level) find(name string) *entryPoint {
	for _, e := range l {
		if e.name == name {
			return e
		}
	}
	return nil
}

type entryPoints struct {
	getInstanceProcAddr                  uintptr
	global, instance, debugUtils, device level
	optional                             level  // of the instance
	missing                              string // the last name that was not found
}

// resolve looks up the whole level, so that its owner can be destroyed even if something is missing.
func (e *entryPoints) resolve(l level, getProcAddr, owner uintptr) (complete bool) {
	missing := l.lookUp(getProcAddr, owner)
	if missing != "" {
		e.missing = missing
	}
	return missing == ""
}

// lookUp returns the last name that was not found, if any.
func (l level) lookUp(getProcAddr, owner uintptr) (missing string) {
	for _, entry := range l {
		entry.address, _, _ = purego.SyscallN(getProcAddr, owner, uintptr(unsafe.Pointer(cString(entry.name))))
		if entry.address == 0 {
			missing = entry.name
		}
	}
	return missing
}

// anchored holds the libraries, by their vkGetInstanceProcAddr, of which an instance has been kept.
var anchored sync.Map

// bindCreation sets the two calls that resolve the level below them, with DestroyInstance and GetDeviceProcAddr.
func (t *Table) bindCreation(e *entryPoints) {
	createInstance, createDevice := e.global.add("vkCreateInstance"), e.instance.add("vkCreateDevice")
	getDeviceProcAddr := e.instance.add("vkGetDeviceProcAddr")
	t.GetDeviceProcAddr = func(device Device, name string) uintptr {
		address, _, _ := purego.SyscallN(getDeviceProcAddr.address, uintptr(device), uintptr(unsafe.Pointer(cString(name))))
		return address
	}
	abandon := func(destroy *entryPoint, handle uintptr) Result {
		if destroy.address != 0 {
			_ = destroy.call4(handle, 0, 0, 0)
		}
		return ErrorIncompatibleDriver
	}
	destroyInstance := e.instance.add("vkDestroyInstance")
	t.DestroyInstance = func(instance Instance) {
		if instance == 0 {
			return
		}
		// The library unloads its drivers with the last instance. NVIDIA's use up static thread-local storage each
		// time that they are loaded, and after some 25 times cannot be loaded again.
		if _, kept := anchored.LoadOrStore(e.getInstanceProcAddr, nil); kept {
			_ = destroyInstance.call4(uintptr(instance), 0, 0, 0)
		}
	}
	t.CreateInstance = func(info *InstanceCreateInfo, out *Instance) Result {
		if r := createInstance.call4(uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out)), 0); r != Success {
			return r
		}
		instance := uintptr(*out)
		debug := listsName(info.EnabledExtensionCount, info.PPEnabledExtensionNames, extDebugUtils)
		if !e.resolve(e.instance, e.getInstanceProcAddr, instance) || debug && !e.resolve(e.debugUtils, e.getInstanceProcAddr, instance) {
			*out = 0
			return abandon(destroyInstance, instance)
		}
		e.optional.lookUp(e.getInstanceProcAddr, instance)
		return Success
	}
	// A device need not have this one, and before Vulkan 1.2 has it under the extension's name.
	getAddress := &entryPoint{name: "vkGetBufferDeviceAddress"}
	t.GetBufferDeviceAddress = func(device Device, info *BufferDeviceAddressInfo) uint64 {
		if getAddress.address == 0 {
			return 0
		}
		address, _, _ := purego.SyscallN(getAddress.address, uintptr(device), uintptr(unsafe.Pointer(info)))
		return uint64(address)
	}
	resolveProfiling := t.bindProfiling(e)
	t.CreateDevice = func(physical PhysicalDevice, info *DeviceCreateInfo, out *Device) Result {
		if r := createDevice.call4(uintptr(physical), uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(out))); r != Success {
			return r
		}
		device := uintptr(*out)
		if !e.resolve(e.device, getDeviceProcAddr.address, device) {
			*out = 0
			return abandon(e.device.find("vkDestroyDevice"), device)
		}
		resolveProfiling(physical, info, getDeviceProcAddr.address, device)
		name := getAddress.name
		if listsName(info.EnabledExtensionCount, info.PPEnabledExtensionNames, extBufferDeviceAddress) {
			name += "KHR"
		}
		getAddress.address, _, _ = purego.SyscallN(getDeviceProcAddr.address, device, uintptr(unsafe.Pointer(cString(name))))
		return Success
	}
}
