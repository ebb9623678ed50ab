package materializer

import (
	"reflect"
	"slices"

	"github.com/vkcompute/vkcompute/internal/engine"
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

// Host binds a slice, which each submission reads before Submit returns and never writes.
// A slice shorter than the value is padded with zeros, and a longer one is refused.
func Host[T any](data []T) Data {
	return Data{element: reflect.TypeFor[T](), count: len(data), host: engine.Bytes(data)}
}

// Resident binds a buffer, which modules read and write in place. It must be at least as long as the value.
func Resident[T any](buffer *resident.Buffer[T]) Data {
	return Data{element: reflect.TypeFor[T](), count: buffer.Len(), buffer: resident.As[byte](buffer)}
}

// Bindings supplies the values of an artifact's submissions. It may be submitted any number of times, to any instance
// of that artifact, but must not be changed while another goroutine uses it. Submit reports its mistakes.
type Bindings struct {
	artifact     *Artifact
	data         map[model.ValueIndex]Data
	groups       *[3]uint32
	skipResident bool
	unknownName  error
}

// NewBindings returns an empty set of bindings for the artifact.
func (a *Artifact) NewBindings() *Bindings {
	return &Bindings{artifact: a, data: map[model.ValueIndex]Data{}}
}

// NewBindings returns an empty set of bindings for the instance's artifact.
func (in *Instance) NewBindings() *Bindings { return in.artifact.NewBindings() }

// Set binds the value of this name, in place of any earlier binding. It returns b.
func (b *Bindings) Set(name string, data Data) *Bindings {
	if b.artifact == nil {
		return b
	}
	if index, err := b.artifact.find(name); err == nil {
		b.data[index] = data
	} else if b.unknownName == nil {
		b.unknownName = err
	}
	return b
}

// SetID is Set for a value's id. As in vyre, an id that the artifact lacks is ignored.
func (b *Bindings) SetID(id ValueID, data Data) *Bindings {
	if b.artifact == nil {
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
	b.groups = &[3]uint32{x, y, z}
	return b
}

// SkipResidentReadback leaves the values that are bound to resident buffers out of the completion, which saves
// copying them to the host. It returns b.
func (b *Bindings) SkipResidentReadback() *Bindings {
	b.skipResident = true
	return b
}
