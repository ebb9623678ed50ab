package materializer

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
	"github.com/vkcompute/vkcompute/resident"
)

// Data is what a value is bound to. The element type must fit the value's type, as for a vkcompute.Arg;
// bytes fit any.
type Data struct {
	element reflect.Type
	count   int
	host    []byte
	// buffer is nil for host data.
	buffer *resident.Buffer[byte]
}

// Host binds a slice, which each submission reads before Submit returns, and writes only if it is given to Collect.
// A slice shorter than the value is padded with zeros, and a longer one is refused.
func Host[T any](data []T) Data {
	return Data{element: reflect.TypeFor[T](), count: len(data), host: rawbytes.Of(data)}
}

// Resident binds a buffer, which modules read and write in place. It must be at least as long as the value.
func Resident[T any](buffer *resident.Buffer[T]) Data {
	return Data{element: reflect.TypeFor[T](), count: buffer.Len(), buffer: resident.As[byte](buffer)}
}

// Bindings supplies the values of an artifact's submissions. It may be submitted any number of times, to any instance
// of that artifact, but must not be changed while another goroutine uses it. Submit reports its mistakes.
type Bindings struct {
	artifact                 *Artifact
	data                     map[model.ValueIndex]Data
	destinations             map[model.ValueIndex]Data
	groups                   *[3]uint32
	skipResident, skipTiming bool
	unknownName              error
}

// NewBindings returns an empty set of bindings for the artifact.
func (a *Artifact) NewBindings() *Bindings {
	return &Bindings{artifact: a, data: map[model.ValueIndex]Data{}, destinations: map[model.ValueIndex]Data{}}
}

// NewBindings returns an empty set of bindings for the instance's artifact.
func (in *Instance) NewBindings() *Bindings { return in.Artifact().NewBindings() }

// Set binds the value of this name, in place of any earlier binding. It returns b.
func (b *Bindings) Set(name string, data Data) *Bindings {
	if index, found := b.find(name); found {
		b.data[index] = data
	}
	return b
}

// Collect writes an output or a retained value into your own slice, which saves allocating memory for it in each run.
// Pass the slice as [Host](slice). It must have room for the result, and may be the slice that the value is bound to.
// The completion's bytes for the value are then the start of that slice.
//
// The slice is written only by a Wait or Run that succeeds, or whose device fails during the copy. Collect returns b.
func (b *Bindings) Collect(name string, into Data) *Bindings {
	if index, found := b.find(name); found {
		b.destinations[index] = into
	}
	return b
}

// find keeps the first unknown name, for Submit to report.
func (b *Bindings) find(name string) (index model.ValueIndex, found bool) {
	if !b.isMade() {
		return 0, false
	}
	index, err := b.artifact.find(name)
	b.unknownName = cmp.Or(b.unknownName, err)
	return index, err == nil
}

func (b *Bindings) isMade() bool { return b != nil && b.artifact != nil && b.artifact.model != nil }

// SetID is Set for a value's id. As in vyre, an id that the artifact lacks is ignored.
func (b *Bindings) SetID(id ValueID, data Data) *Bindings {
	if !b.isMade() {
		return b
	}
	hasID := func(v model.Value) bool { return ValueID(v.ID) == id }
	if index := slices.IndexFunc(b.artifact.model.Values, hasID); index >= 0 {
		b.data[model.ValueIndex(index)] = data
	}
	return b
}

// SetGroups gives every module this many workgroups, in place of its own grid. No axis may be 0. It returns b.
func (b *Bindings) SetGroups(x, y, z uint32) *Bindings {
	if b != nil {
		b.groups = &[3]uint32{x, y, z}
	}
	return b
}

// SkipResidentReadback leaves the values that are bound to resident buffers out of the completion, unless they are
// given to Collect. That saves copying them to the host. It returns b.
func (b *Bindings) SkipResidentReadback() *Bindings {
	if b != nil {
		b.skipResident = true
	}
	return b
}

// SkipTiming leaves the device's time out of the completion. With it and Collect, [Instance.Run] costs about what
// running the kernels directly does. It returns b.
func (b *Bindings) SkipTiming() *Bindings {
	if b != nil {
		b.skipTiming = true
	}
	return b
}
