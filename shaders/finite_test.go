package shaders

import (
	"math"
	"testing"

	"github.com/vkcompute/vkcompute"
)

// No step may overflow on the way to a finite result, or a user who traces a NaN would be stopped there.
func TestFiniteChecksPassSoftmaxAndAttention(t *testing.T) {
	r := newRig(t, vkcompute.WithKernelOptions(vkcompute.WithFiniteChecks()))
	r.holdFewQuads()
	t.Run("float32", func(t *testing.T) { testWithFiniteChecks[float32](t, r) })
	if r.isThorough() {
		t.Run("Float16", func(t *testing.T) { testWithFiniteChecks[vkcompute.Float16](t, r) })
	}
	if soaking { // These kernels are slow to compile with the checks.
		t.Run("float64", func(t *testing.T) { testWithFiniteChecks[float64](t, r) })
	}
}

func testWithFiniteChecks[T Float](t *testing.T, r rig) {
	t.Helper()
	r.needArithmetic(t, elementOf[T]())
	for _, cols := range []int{3, r.tileOf(r.heldQuads) + 1} {
		c := newRowCase[T](seeded(1), rowJob{softmax, 2, cols, 0}, false, false, false)
		for i := range cols + 1 { // a whole row, and a part of the next
			c.src[i] = elementFrom[T](math.Inf(-1))
		}
		c.check(t, c.onBuffers(t, r))
	}
	c := newAttentionCase[T](seeded(1), attentionKind{size: 16, causal: CausalFromEnd}, AttentionJob{Batches: 1, Heads: 2, Queries: 70, Keys: 50})
	c.check(t, c.onBuffers(t, r))
}
