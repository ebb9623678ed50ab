package shaders

import (
	"cmp"

	"github.com/vkcompute/vkcompute/vk"
)

// tensorTuning holds the choices of the kernels that work along the axes of arrays.
type tensorTuning struct {
	// squad is the subgroup size that bands.wesl asks for, or 0 if the device lets no kernel choose one.
	squad int
	// widestBands is the most invocations that a workgroup of such subgroups can have.
	widestBands int
	// busyInvocations is about how many invocations keep a large GPU's memory busy.
	busyInvocations int
	// heldQuads is how many quads of a long row an invocation keeps in registers.
	heldQuads int
	// axisReads is how many elements an invocation of ReduceAxis reads, if the job is large enough to allow that.
	axisReads int
}

func tensorTuningFor(adapter *vk.Adapter) tensorTuning {
	t := tensorTuning{busyInvocations: 1 << 18, heldQuads: 4, axisReads: 32}
	if hasManyRegisters(adapter) {
		t.heldQuads = 8
	}
	// The smaller a subgroup, the more registers each of its invocations has.
	limits := &adapter.Limits
	widest := min(limits.MaxComputeWorkGroupInvocations, limits.MaxComputeWorkGroupSize[0])
	size := max(limits.MinSubgroupSize, 8)
	inSquads := min(widest, size*limits.MaxComputeWorkgroupSubgroups)
	if adapter.Features.Subgroups && size <= limits.MaxSubgroupSize && inSquads >= min(widest, 256) {
		t.squad, t.widestBands = int(size), int(inSquads)
	}
	return t
}

// hasManyRegisters tells GPUs that give an invocation 256 registers, which NVIDIA's and AMD's do, from the others.
func hasManyRegisters(adapter *vk.Adapter) bool {
	return cmp.Or(adapter.Limits.MinSubgroupSize, adapter.Limits.SubgroupSize) >= 32
}

// banded gives a variant the defines of bands.wesl.
func (t *tuning) banded(v variant) variant {
	if t.squad == 0 {
		return v.with("SQUAD", 8)
	}
	return v.with("SQUAD", t.squad).when("SHUFFLES", true)
}
