package shaders

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/vk"
)

// attentionTuning holds the choices of attention that depend on the device.
type attentionTuning struct {
	// attentionUnits is the shape of matrix units for f16, or zero. They run in subgroups of unitsLanes.
	attentionUnits vk.MatrixShape
	unitsLanes     int
	// mostUnitsSize is the largest head whose queries fit in matrices.
	mostUnitsSize int
	// mostValueWords is how much of a row's sums fits in registers. Wider values are taken in slices.
	mostValueWords int
	// ownQuads bounds the scores and sums that an invocation of the plain kernel holds.
	ownQuads int
	// manyRegisters leaves room for unrolled loops, and for wide workgroups on matrix units.
	manyRegisters bool
	// busyGroups is how many workgroups of the plain kernel keep the device busy.
	busyGroups int
	// leastSplitKeys is the fewest keys that are worth a workgroup of their own.
	leastSplitKeys int
	// mostSplitColumns bounds the columns of all keys and values that one workgroup goes through.
	mostSplitColumns int
}

func attentionTuningFor(adapter *vk.Adapter) attentionTuning {
	t := attentionTuning{mostValueWords: 64, ownQuads: 6, busyGroups: 2048, leastSplitKeys: 64, mostSplitColumns: math.MaxInt32}
	// With fewer registers, as on Intel's GPUs, even the smallest kernel on matrix units spills.
	if hasManyRegisters(adapter) {
		t.mostUnitsSize, t.mostValueWords, t.ownQuads, t.manyRegisters = 256, 128, 40, true
		if adapter.Limits.MaxSubgroupSize > 32 { // AMD's units want two copies of each query
			t.mostUnitsSize, t.ownQuads = 128, 20
		}
	}
	if engine.IsLavapipe(adapter) {
		t.mostUnitsSize = 256
		t.mostSplitColumns = 1 << 19 // before Mesa 26, it allows 65,535 loop passes
	}
	for _, s := range adapter.MatrixShapes() {
		// A row has one to four invocations, and a matrix's lines are whole pieces of workgroup memory.
		lanes := max(adapter.Limits.MinSubgroupSize, s.M)
		fits := lanes <= min(adapter.Limits.MaxSubgroupSize, 4*s.M) && lanes%s.M == 0 && s.M%8 == 0 &&
			s.N%8 == 0 && s.K%8 == 0 && attentionSide%s.N == 0 && attentionSide%s.K == 0
		best := t.attentionUnits
		if fits && adapter.Features.Subgroups && s.Input == vk.MatrixF16 && s.Result == vk.MatrixF32 && s.M*s.N*s.K > best.M*best.N*best.K {
			t.attentionUnits, t.unitsLanes = s, int(lanes)
		}
	}
	return t
}
