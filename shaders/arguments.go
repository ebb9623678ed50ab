package shaders

import (
	"fmt"

	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

// refuse records a mistake in an argument.
func (p *plan) refuse(name, problem, fix string) {
	if p.err == nil {
		p.err = &vkerr.ArgumentError{Name: name, Problem: problem, Fix: fix}
	}
}

// limit records a need beyond the most, and reports whether the plan is still good.
func (p *plan) limit(name string, need, most uint64, fix string) bool {
	if p.err == nil && need > most {
		p.err = &vkerr.LimitError{Limit: name, Need: need, Max: most, Fix: fix}
	}
	return p.err == nil
}

// fits is limit for the words of one binding.
func (p *plan) fits(n int, fix string) bool {
	return p.limit("maxStorageBufferRange", uint64(n)*wordBytes, uint64(p.bindingWords)*wordBytes, fix)
}

// accept checks a caller's buffer, and reports whether the plan is still good.
func accept[T any](p *plan, name string, b *resident.Buffer[T]) bool {
	switch {
	case b == nil:
		p.refuse(name, "it is nil", "pass a buffer from package resident")
	case b.Len() == 0:
		// No kernel may come to bind it, and a bad slice looks empty. Copying nothing has the batch check it.
		p.transfer(resident.Copy(b, b))
	default:
		const most = 1<<32 - 1
		p.limit("elements in "+name, uint64(b.Len()), most, "work on it in parts")
	}
	return p.err == nil
}

// acceptLen is accept for a buffer of which the job takes n elements, for the given reason. It cuts off any more,
// but for the rest of the last word, since only whole words can be bound.
func acceptLen[T any](p *plan, name string, b **resident.Buffer[T], n int, reason string) bool {
	if *b != nil && (*b).Len() > n && n >= 0 {
		kept := n
		for kept*rawbytes.SizeOf[T]()%wordBytes != 0 {
			kept++
		}
		*b = (*b).Slice(0, min((*b).Len(), kept))
	}
	return accept(p, name, *b) && p.hasLen(name, min((*b).Len(), max(n, 0)), n, reason)
}

// hasLen checks a length that must be exact, as that of a slice which goes with another must.
func (p *plan) hasLen(name string, length, want int, reason string) bool {
	if length != want {
		p.refuse(name, fmt.Sprintf("its length is %d, not %d", length, want), "give it "+reason)
	}
	return p.err == nil
}
