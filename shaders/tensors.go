package shaders

import (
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
	// busyInvocations is about how many invocations keep a large GPU's memory busy.
	busyInvocations int
	// heldQuads is how many quads of a long row an invocation keeps in registers.
	heldQuads int
	// axisReads is how many elements an invocation of ReduceAxis reads, if the job is large enough to allow that.
	axisReads int

	xUnroll, xRun, xItems, xPack, xHeld, xSideBits int
}

func tensorTuningFor(adapter *vk.Adapter) tensorTuning {
	t := tensorTuning{busyInvocations: 1 << 18, heldQuads: 8, axisReads: 32, xUnroll: 8, xRun: 64, xItems: 16, xPack: 1}
	// The smaller a subgroup, the more registers each of its invocations has.
	limits := &adapter.Limits
	if size := max(limits.MinSubgroupSize, 8); adapter.Features.Subgroups && size <= limits.MaxSubgroupSize &&
		size*limits.MaxComputeWorkgroupSubgroups >= uint32(widest(limits)) {
		t.squad = int(size)
	}
	return t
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

// floatWords gives a number in the type that arithmetic on an element is done in, for from_words in floats.wesl.
func floatWords(e element, x float64) (low, high int) {
	if e == f64 {
		return int(uint32(math.Float64bits(x))), int(math.Float64bits(x) >> 32)
	}
	return int(math.Float32bits(float32(x))), 0
}

// computedWords is the size of the type that arithmetic on an element is done in.
func (e element) computedWords() int { return ceilDiv(e.bytes, wordBytes) }

// bitsFor gives the exponent of the least power of two that is at least n.
func bitsFor(n int) int { return bits.Len(uint(max(n, 1) - 1)) }
