package shaders

import (
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/resident"
)

// A batch notices that two arguments overlap only where one dispatch binds both. A job that takes them in pieces or in
// stages must look for itself.

// extent is the bytes that an argument has in its allocation. That of a nil or bad buffer is empty.
type extent struct {
	name       string
	allocation *resources.Buffer
	from, to   uint64
}

func extentOf[T any](name string, b *resident.Buffer[T]) extent {
	view := (*resources.View)(b)
	if view.Check() != nil {
		return extent{}
	}
	return extent{name, view.Buffer(), view.Offset(), view.Offset() + view.Size()}
}

// extentOfFirst leaves out all but n elements.
func extentOfFirst[T any](name string, b *resident.Buffer[T], n int) extent {
	return extentOf(name, b.Slice(0, min(b.Len(), n)))
}

func (a extent) overlaps(b extent) bool {
	return a.allocation == b.allocation && max(a.from, b.from) < min(a.to, b.to)
}

// coincides reports whether both are the very same bytes of a good buffer.
func (a extent) coincides(b extent) bool {
	return a.allocation != nil && a.allocation == b.allocation && a.from == b.from && a.to == b.to
}

// keepApart refuses an output that overlaps another output or an input, and reports whether the plan is still good.
func (p *plan) keepApart(outputs []extent, inputs ...extent) bool {
	for i, output := range outputs {
		for _, others := range [][]extent{outputs[i+1:], inputs} {
			for _, other := range others {
				if output.overlaps(other) {
					p.refuse(output.name, "it shares memory with "+other.name, "give each its own buffer")
				}
			}
		}
	}
	return p.err == nil
}

// apart is keepApart for one output and one other argument.
func (p *plan) apart(name string, output *resident.Buffer[byte], otherName string, other *resident.Buffer[byte]) bool {
	return p.keepApart([]extent{extentOf(name, output)}, extentOf(otherName, other))
}
