package shaders

import "github.com/vkcompute/vkcompute/vk"

// sortTuning holds the choices of the sorting kernels.
type sortTuning struct {
	// sortWidth is the invocations in a workgroup of the radix sort, and sortItems the keys that each holds.
	sortWidth, sortItems int
	// sortSubgroup is the subgroup size that the radix sort requires. With 0 it uses no subgroups.
	sortSubgroup int
	// unsummedTiles is how many rows of counts a workgroup adds up by itself, which saves a dispatch in each pass.
	unsummedTiles int
	// mergeItems is the keys that an invocation of the merge sort holds. An odd number spreads them over the memory banks.
	mergeItems int
	// mergeWidth is the most invocations in a workgroup of the merge sort.
	mergeWidth int
}

func sortTuningFor(adapter vk.Adapter) sortTuning {
	limits := &adapter.Limits
	t := sortTuning{sortWidth: 128, sortItems: 8, unsummedTiles: 32, mergeItems: 9, mergeWidth: 512}
	if !adapter.Features.Subgroups || !adapter.Features.SubgroupSizeControl || limits.MinSubgroupSize == 0 {
		return t
	}
	// Each subgroup has a table of tallies, so small ones take too much memory. A device that offers 16 lanes beside 32
	// has twice the registers for each of them.
	size, width := int(min(max(16, limits.MinSubgroupSize), limits.MaxSubgroupSize)), widest(limits)
	if size < 16 || size > 64 || width/size > int(limits.MaxComputeWorkgroupSubgroups) {
		return t
	}
	t.sortSubgroup, t.sortWidth = size, width
	if size >= 32 {
		t.sortItems = 16
	}
	return t
}

// sortTile is the shape of a sorting kernel's workgroup.
type sortTile struct{ width, items int }

func (s sortTile) size() int { return s.width * s.items }

func (s sortTile) variant(file, entry string, key element) variant {
	return variant{file: file, entry: entry}.comparing(key).with("WIDTH", s.width).with("ITEMS", s.items)
}

func (t *tuning) radixTile() sortTile { return sortTile{t.sortWidth, t.sortItems} }

// mergeTile is the widest that the device has room for.
func (t *tuning) mergeTile(key element) sortTile {
	bytesEach := t.mergeItems*(key.bytes+wordBytes) + wordBytes
	most := min(int(t.limits.MaxComputeWorkGroupInvocations), int(t.limits.MaxComputeWorkGroupSize[0]), int(t.limits.MaxComputeSharedMemorySize)/bytesEach)
	width := t.mergeWidth
	for width > most {
		width /= 2
	}
	return sortTile{width, t.mergeItems}
}
