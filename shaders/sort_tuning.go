package shaders

import "github.com/vkcompute/vkcompute/vk"

// sortTuning holds the choices of the sorting kernels.
type sortTuning struct {
	// sortWidth is the invocations in a workgroup of the radix sort, and sortItems the keys that each holds.
	sortWidth, sortItems int
	// sortSubgroup is the subgroup size that the radix sort requires. With 0 it uses no subgroups.
	sortSubgroup int
	// mostRuns is how many runs of a row may be merged at once.
	mostRuns int
	// mergeItems is the keys that an invocation of the merge sort holds. An odd number spreads them over the memory banks.
	mergeItems int
	// mergeWidth is the most invocations in a workgroup of the merge sort, and narrowMergeWidth those for short segments.
	mergeWidth, narrowMergeWidth int
}

// sortTuningFor gives the radix sort the largest tile that there is room for, as that writes the longest runs.
func sortTuningFor(adapter vk.Adapter) sortTuning {
	limits := &adapter.Limits
	t := sortTuning{sortWidth: 128, sortItems: 8, mostRuns: 64, mergeItems: 9, mergeWidth: 512, narrowMergeWidth: 128}
	if limits.SubgroupSize < 16 {
		return t
	}
	t.sortWidth = widest(limits)
	// These describe sort_tallies.wesl without subgroups: its squads, and what its scan takes for each invocation.
	squad, scanWords, mostItems := 16, 5, 16
	if size := ballotSize(adapter); size != 0 {
		// With 16 lanes, more items spill on Intel's GPUs.
		t.sortSubgroup, squad, scanWords, mostItems = size, size, 1, 6
	}
	if t.sortSubgroup == 32 {
		const wide, wideNeeds = 384, 44 << 10
		mostItems = 20
		if mostInvocations(limits) >= wide && limits.MaxComputeSharedMemorySize >= wideNeeds {
			t.sortWidth = wide
		}
	}
	free := int(limits.MaxComputeSharedMemorySize)/wordBytes - (t.sortWidth/squad+1)*digits
	t.sortItems = min(mostItems, free/t.sortWidth-scanWords)
	return t
}

// ballotSize is the subgroup size that the radix sort can require, or 0. Each subgroup has a table of tallies, so small
// ones take too much memory. A device that offers 16 lanes beside 32 has twice the registers for each of them.
func ballotSize(adapter vk.Adapter) int {
	limits := &adapter.Limits
	size := max(16, limits.MinSubgroupSize)
	const mostSubgroups = 16
	if !adapter.Features.Subgroups || !adapter.Features.SubgroupSizeControl || size > min(32, limits.MaxSubgroupSize) ||
		limits.MaxComputeWorkgroupSubgroups < mostSubgroups {
		return 0
	}
	return int(size)
}

func mostInvocations(limits *vk.Limits) int {
	return int(min(limits.MaxComputeWorkGroupInvocations, limits.MaxComputeWorkGroupSize[0]))
}

// sortTile is the shape of a sorting kernel's workgroup.
type sortTile struct{ width, items int }

func (s sortTile) size() int { return s.width * s.items }

func (s sortTile) variant(file, entry string, key element) variant {
	return variant{file: file, entry: entry}.comparing(key).with("WIDTH", s.width).with("ITEMS", s.items)
}

func (t *tuning) radixTile() sortTile { return sortTile{t.sortWidth, t.sortItems} }

// narrowMergeTile is faster for the segments that it can hold, as it waits less at its barriers.
func (t *tuning) narrowMergeTile() sortTile { return sortTile{t.narrowMergeWidth, t.mergeItems} }

// mergeTile is the widest that the device has room for.
func (t *tuning) mergeTile(key element) sortTile {
	bytesEach := t.mergeItems*(key.bytes+wordBytes) + wordBytes
	most := min(mostInvocations(&t.limits), int(t.limits.MaxComputeSharedMemorySize)/bytesEach)
	width := t.mergeWidth
	for width > most {
		width /= 2
	}
	return sortTile{width, t.mergeItems}
}

// mergesRuns says whether n keys in rows of so many runs are better merged than radix sorted. On few keys, what counts is
// the radix sort's many dispatches. On many, one round of sort_runs.wesl's searches beats only the passes of 64-bit keys.
func (t *tuning) mergesRuns(key element, n, runs int) bool {
	const searchesForAPass, runsInARound = 1 << 20, 5
	return runs <= t.mostRuns && (n*runs <= key.bytes*searchesForAPass || key.bytes == 8 && runs <= runsInARound)
}
