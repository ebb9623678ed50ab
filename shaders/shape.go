package shaders

import (
	"fmt"
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/resident"
)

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

// axisSplit is a shape as one axis, and the products of the sizes before and after it.
type axisSplit struct {
	outer, length, inner int
}

func (p *plan) splitAt(shape []int, axis int) axisSplit {
	if axis < 0 || axis >= len(shape) {
		p.refuse("axis", fmt.Sprintf("it is %d, and the shape has %d axes", axis, len(shape)), "pass an index into shape")
	}
	if p.volume("shape", shape...); p.err != nil {
		return axisSplit{}
	}
	return axisSplit{p.volume("shape", shape[:axis]...), shape[axis], p.volume("shape", shape[axis+1:]...)}
}
