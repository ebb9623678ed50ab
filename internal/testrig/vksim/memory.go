package vksim

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/vkcompute/vkcompute/vk"
)

// A new buffer holds DevicePoison for the device and, where the host has a copy of its own, HostPoison there.
const (
	DevicePoison = 0xA5
	HostPoison   = 0x5A
)

const (
	local    = vk.MemoryPropertyDeviceLocal
	visible  = vk.MemoryPropertyHostVisible
	coherent = vk.MemoryPropertyHostCoherent
	cached   = vk.MemoryPropertyHostCached
)

// memorySim backs every presented memory type with one real type, which is coherent and stays mapped.
type memorySim struct {
	inner     vk.Table
	hardware  Hardware
	limits    *vk.PhysicalDeviceLimits
	report    func(message string)
	presented vk.PhysicalDeviceMemoryProperties
	realType  uint32 // set by CreateDevice

	mu          sync.Mutex
	allocations map[vk.DeviceMemory]*allocation
	tenants     map[tenant]tenancy
}

type allocation struct {
	flags  vk.MemoryPropertyFlags
	device []byte
	// The host's copy of non-coherent memory is a second allocation, so that the Go heap stays as it would be.
	hostMemory vk.DeviceMemory
	host       []byte
	mapped     bool
	hadImages  bool
}

func simulateMemory(t *vk.Table, h Hardware, limits *vk.PhysicalDeviceLimits, report func(string)) {
	m := &memorySim{
		inner: *t, hardware: h, limits: limits, report: report, presented: h.memoryProperties(),
		allocations: map[vk.DeviceMemory]*allocation{}, tenants: map[tenant]tenancy{},
	}
	t.GetPhysicalDeviceMemoryProperties = func(_ vk.PhysicalDevice, out *vk.PhysicalDeviceMemoryProperties) { *out = m.presented }
	t.CreateDevice, t.GetBufferMemoryRequirements = m.createDevice, m.requirements
	t.AllocateMemory, t.FreeMemory, t.BindBufferMemory = m.allocate, m.free, m.bind
	t.MapMemory = m.mapMemory
	m.simulateImageMemory(t)
	t.FlushMappedMemoryRanges = func(_ vk.Device, ranges []vk.MappedMemoryRange) vk.Result { return m.move(ranges, true) }
	t.InvalidateMappedMemoryRanges = func(_ vk.Device, ranges []vk.MappedMemoryRange) vk.Result { return m.move(ranges, false) }
}

func (h Hardware) memoryProperties() (p vk.PhysicalDeviceMemoryProperties) {
	heap := func(size uint64, flags vk.MemoryHeapFlags, types ...vk.MemoryPropertyFlags) {
		for _, t := range types {
			p.MemoryTypes[p.MemoryTypeCount] = vk.MemoryType{PropertyFlags: t, HeapIndex: p.MemoryHeapCount}
			p.MemoryTypeCount++
		}
		if h.HeapSize != 0 {
			size = h.HeapSize
		}
		p.MemoryHeaps[p.MemoryHeapCount] = vk.MemoryHeap{Size: size, Flags: flags}
		p.MemoryHeapCount++
	}
	fast := visible | cached | coherent
	if h.NonCoherent {
		fast = visible | cached
	}
	switch {
	case h.SeparateMemory:
		heap(2<<30, vk.MemoryHeapDeviceLocal, local)
		heap(2<<30, 0, visible|coherent, fast)
		heap(256<<20, vk.MemoryHeapDeviceLocal, local|visible|coherent)
	case h.NonCoherent:
		heap(2<<30, vk.MemoryHeapDeviceLocal, local|fast, local|visible|coherent)
	default:
		heap(2<<30, vk.MemoryHeapDeviceLocal, local|fast)
	}
	return p
}

func (m *memorySim) createDevice(physical vk.PhysicalDevice, info *vk.DeviceCreateInfo, out *vk.Device) vk.Result {
	var actual vk.PhysicalDeviceMemoryProperties
	m.inner.GetPhysicalDeviceMemoryProperties(physical, &actual)
	for _, wanted := range []vk.MemoryPropertyFlags{visible | coherent | cached, visible | coherent} {
		for i, t := range actual.MemoryTypes[:actual.MemoryTypeCount] {
			if t.PropertyFlags&wanted == wanted {
				m.realType = uint32(i)
				return m.inner.CreateDevice(physical, info, out)
			}
		}
	}
	return vk.ErrorInitializationFailed
}

func (m *memorySim) requirements(d vk.Device, buffer vk.Buffer, out *vk.MemoryRequirements) {
	m.inner.GetBufferMemoryRequirements(d, buffer, out)
	out.MemoryTypeBits = 1<<m.presented.MemoryTypeCount - 1
	if m.hardware.CoarseAlignment {
		out.Alignment = max(out.Alignment, 256)
	}
}

func (m *memorySim) allocateMapped(d vk.Device, info vk.MemoryAllocateInfo) (memory vk.DeviceMemory, bytes []byte, r vk.Result) {
	info.MemoryTypeIndex = m.realType
	if r := m.inner.AllocateMemory(d, &info, &memory); r != vk.Success {
		return 0, nil, r
	}
	var address unsafe.Pointer
	if r := m.inner.MapMemory(d, memory, 0, vk.WholeSize, 0, &address); r != vk.Success {
		m.inner.FreeMemory(d, memory)
		return 0, nil, vk.ErrorOutOfHostMemory
	}
	return memory, unsafe.Slice((*byte)(address), info.AllocationSize), vk.Success
}

func (m *memorySim) allocate(d vk.Device, info *vk.MemoryAllocateInfo, out *vk.DeviceMemory) vk.Result {
	m.mu.Lock()
	defer m.mu.Unlock()
	if uint64(len(m.allocations)) >= uint64(m.limits.MaxMemoryAllocationCount) {
		m.report(fmt.Sprintf("more than %d allocations", m.limits.MaxMemoryAllocationCount))
	}
	if m.hardware.MinimumLimits && info.AllocationSize > minimumAllocationSize {
		m.report(fmt.Sprintf("an allocation of %d bytes, over the limit of %d", info.AllocationSize, minimumAllocationSize))
	}
	a := &allocation{flags: m.presented.MemoryTypes[info.MemoryTypeIndex].PropertyFlags}
	memory, bytes, r := m.allocateMapped(d, *info)
	if r != vk.Success {
		return r
	}
	a.device, a.host = bytes, bytes
	if a.flags&(visible|coherent) == visible {
		if a.hostMemory, a.host, r = m.allocateMapped(d, *info); r != vk.Success {
			m.inner.FreeMemory(d, memory)
			return r
		}
	}
	m.allocations[memory], *out = a, memory
	return vk.Success
}

func (m *memorySim) free(d vk.Device, memory vk.DeviceMemory) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if a := m.allocations[memory]; a != nil && a.hostMemory != 0 {
		m.inner.FreeMemory(d, a.hostMemory)
	}
	delete(m.allocations, memory)
	m.inner.FreeMemory(d, memory)
}

func (m *memorySim) find(memory vk.DeviceMemory) *allocation {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.allocations[memory]
}

func (m *memorySim) bind(d vk.Device, buffer vk.Buffer, memory vk.DeviceMemory, offset uint64) vk.Result {
	var needs vk.MemoryRequirements
	m.requirements(d, buffer, &needs)
	if offset%needs.Alignment != 0 {
		m.report(fmt.Sprintf("a buffer's offset %d is not a multiple of %d", offset, needs.Alignment))
	}
	a := m.find(memory)
	if a.hostMemory != 0 {
		fill(a.host[offset:][:needs.Size], HostPoison)
	}
	fill(a.device[offset:][:needs.Size], DevicePoison)
	m.moveIn(tenant{handle: uint64(buffer)}, tenancy{memory: memory, start: offset, end: offset + needs.Size})
	return m.inner.BindBufferMemory(d, buffer, memory, offset)
}

func fill(bytes []byte, value byte) {
	bytes[0] = value
	for done := 1; done < len(bytes); done *= 2 {
		copy(bytes[done:], bytes[:done])
	}
}

func (m *memorySim) mapMemory(_ vk.Device, memory vk.DeviceMemory, offset, _ uint64, _ vk.Flags, out *unsafe.Pointer) vk.Result {
	a := m.find(memory)
	if a.flags&visible == 0 || a.mapped {
		m.report("memory was mapped that is not host-visible, or is mapped already")
		return vk.ErrorMemoryMapFailed
	}
	a.mapped, *out = true, unsafe.Pointer(&a.host[offset])
	return vk.Success
}

func (m *memorySim) move(ranges []vk.MappedMemoryRange, toDevice bool) vk.Result {
	for _, r := range ranges {
		a, atom := m.find(r.Memory), m.limits.NonCoherentAtomSize
		size, end := uint64(len(a.host)), r.Offset+r.Size
		if r.Size == vk.WholeSize {
			end = size
		}
		switch {
		case !a.mapped || end > size || r.Offset%atom != 0 || end%atom != 0 && end != size:
			m.report(fmt.Sprintf("the range %d to %d is not whole atoms of %d bytes within a mapping of %d", r.Offset, end, atom, size))
		case a.hostMemory == 0:
		case toDevice:
			copy(a.device[r.Offset:end], a.host[r.Offset:end])
		default:
			copy(a.host[r.Offset:end], a.device[r.Offset:end])
		}
	}
	return vk.Success
}
