package shaders

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/vkcompute/vkcompute/resident"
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

// volume multiplies sizes. It refuses those that no array has, and then gives 0.
func (p *plan) volume(name string, sizes ...int) int {
	n := 1
	for _, size := range sizes {
		if size < 0 || size > 0 && n > math.MaxInt/16/size {
			p.refuse(name, fmt.Sprintf("no array has the sizes %v", slices.Clone(sizes)), "pass the true sizes")
			return 0
		}
		n *= max(size, 1)
	}
	if slices.Contains(sizes, 0) {
		return 0
	}
	return n
}

// acceptArray is acceptLen for an array of n elements, each of the given bytes, that must fit a binding.
func acceptArray[T any](p *plan, name string, b **resident.Buffer[T], n, bytes int, reason string) bool {
	return acceptLen(p, name, b, n, reason) && p.fits(ceilDiv(n*bytes, wordBytes), "work on "+name+" in parts")
}

// uploadOptional is upload for a slice that may be nil.
func uploadOptional[T any](p *plan, data []T) *resident.Buffer[T] {
	if data == nil {
		return nil
	}
	return upload(p, data)
}

// floatWords gives a number in the type that arithmetic on an element is done in, for from_words in floats.wesl.
func floatWords(e element, x float64) (low, high int) {
	if e == f64 {
		return int(uint32(math.Float64bits(x))), int(math.Float64bits(x) >> 32)
	}
	return int(math.Float32bits(float32(x))), 0
}

// computedWords is the size of the type that arithmetic on an element is done in.
func (e element) computedWords() int { return ceilDiv(e.bytes, wordBytes) }

// greatestComputed is the largest finite number of that type, for a float.
func (e element) greatestComputed() float64 {
	if e == f64 {
		return math.MaxFloat64
	}
	return math.MaxFloat32
}

// bitsFor gives the exponent of the least power of two that is at least n.
func bitsFor(n int) int { return bits.Len(uint(max(n, 1) - 1)) }
