package shaders

import (
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/vk"
)

// tuning holds the choices that depend on the device.
type tuning struct {
	features vk.Features
	limits   vk.Limits
	// width is the invocations in a workgroup.
	width     int
	subgroups bool
	// bindingWords is the most that one binding takes.
	bindingWords int
	// reduceRows is how many quads an invocation of a reduction reads.
	reduceRows int
	// scanRows is the size of a tile of scan.wesl, in quads of words for each invocation of a usual workgroup.
	scanRows int

	attentionTuning
	lookBackTuning
	mapTuning
	productTuning
	selectionTuning
	sortTuning
	tensorTuning

	// checked compiles in checked mode, and audited has a call fail if it dispatches what a warm-up would have missed.
	// Tests set them.
	checked, audited bool
}

func tuningFor(adapter vk.Adapter) tuning {
	limits := &adapter.Limits
	t := tuning{
		features:  adapter.Features,
		limits:    adapter.Limits,
		width:     128,
		subgroups: adapter.Features.Subgroups,
		// Stopping short of 4 GiB leaves the kernels room to count past a ragged end.
		bindingWords: int(min(uint64(limits.MaxStorageBufferRange), limits.MaxBufferSize, 1<<32-1<<20) / wordBytes),
		reduceRows:   8,
		scanRows:     4,

		attentionTuning: attentionTuningFor(&adapter),
		lookBackTuning:  lookBackTuningFor(&adapter),
		mapTuning:       defaultMapTuning,
		productTuning:   productTuningFor(&adapter),
		selectionTuning: defaultSelectionTuning,
		sortTuning:      sortTuningFor(adapter),
		tensorTuning:    tensorTuningFor(&adapter),
	}
	// Each invocation adds up the totals of all subgroups, so small subgroups want a narrow workgroup.
	if limits.SubgroupSize >= 16 {
		t.width = widest(limits)
	}
	return t
}

// lacking names the feature that arithmetic on an element needs, if the device does not have it.
func (t *tuning) lacking(e element) string {
	switch f := t.features; {
	case e == f16 && !f.Float16:
		return "Float16"
	case e == bf16 && !f.Int16:
		return "Int16"
	case e == f64 && !f.Float64:
		return "Float64"
	case e.signless() == u64 && !f.Int64:
		return "Int64"
	default:
		return ""
	}
}

// tileOf counts the elements of a workgroup whose invocations have the given number of quads each.
func (t *tuning) tileOf(rows int) int { return rows * t.width * 4 }

func widest(limits *vk.Limits) int {
	// Only a histogram needs more workgroup memory than this, and it needs no more than every device has.
	const bytesPerInvocation = 128
	if min(limits.MaxComputeWorkGroupInvocations, limits.MaxComputeWorkGroupSize[0], limits.MaxComputeSharedMemorySize/bytesPerInvocation) >= 256 {
		return 256
	}
	return 128
}

func (t *tuning) storageBindings() int { return int(programs.MostStorageBuffers(&t.limits)) }
