package memory

import (
	"slices"

	"github.com/vkcompute/vkcompute/vk"
)

// Usage says who works on a buffer most. The allocator picks the memory type from it.
type Usage uint8

const (
	// Device is the memory that kernels reach fastest, or system memory once that is full. It is mapped only where the
	// host can read it at full speed too, as on a software device or many integrated GPUs.
	Device Usage = iota
	// Host is memory that stays mapped, and is cached by the CPU if the device has such memory.
	Host
)

// String returns "device" or "host".
func (u Usage) String() string {
	if u == Host {
		return "host"
	}
	return "device"
}

const (
	local    = vk.MemoryPropertyDeviceLocal
	visible  = vk.MemoryPropertyHostVisible
	coherent = vk.MemoryPropertyHostCoherent
	cached   = vk.MemoryPropertyHostCached
)

// rankTypes returns the memory types that can serve a usage, best first.
func rankTypes(properties *vk.PhysicalDeviceMemoryProperties, usage Usage) []uint32 {
	var types []uint32
	for i, t := range properties.MemoryTypes[:properties.MemoryTypeCount] {
		// Any other flag marks protected, lazily allocated or vendor memory, which needs a feature that is off.
		ordinary := t.PropertyFlags&^(local|visible|coherent|cached) == 0
		if ordinary && (usage == Device || t.PropertyFlags&visible != 0) {
			types = append(types, uint32(i))
		}
	}
	slices.SortStableFunc(types, func(a, b uint32) int {
		return cost(properties.MemoryTypes[a].PropertyFlags, usage) - cost(properties.MemoryTypes[b].PropertyFlags, usage)
	})
	return types
}

func cost(flags vk.MemoryPropertyFlags, usage Usage) int {
	charge := func(weight int, applies bool) int {
		if applies {
			return weight
		}
		return 0
	}
	// Memory that is both local and visible is often a small window, so both usages leave it for last among equals.
	if usage == Device {
		return charge(2, flags&local == 0) + charge(1, flags&visible != 0)
	}
	// Uncached memory is write-combined, and reading it is many times slower.
	return charge(4, flags&cached == 0) + charge(2, flags&local != 0) + charge(1, flags&coherent == 0)
}

// mapped reports whether buffers of this usage are mapped when they lie in memory with these flags.
func mapped(flags vk.MemoryPropertyFlags, usage Usage) bool {
	return usage == Host || flags&(visible|cached) == visible|cached
}
