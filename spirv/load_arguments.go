package spirv

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/reader"
)

// argumentPlace is where an argument of an OpenCL kernel lies. clspv names those apart from the variables.
type argumentPlace struct {
	slot     Slot
	isPushed bool
	offset   uint64
}

func argumentsByPlace(arguments []reader.Argument) map[argumentPlace]reader.Argument {
	places := map[argumentPlace]reader.Argument{}
	for _, a := range arguments {
		places[argumentPlace{Slot{a.Set, a.Binding}, a.IsPushed, uint64(a.Offset)}] = a
	}
	return places
}

// nameAfterArguments names a buffer after its argument, and the members of a block of values after theirs.
func (l *loader) nameAfterArguments(binding *Binding) {
	place := argumentPlace{slot: binding.Slot, isPushed: binding.Space == PushConstant}
	switch first, found := l.arguments[place]; {
	case found && (first.Size == 0 || !place.isPushed && uint64(first.Size) == binding.Type.Size && binding.Type.Kind != Struct):
		binding.Name = first.Name
	case len(l.arguments) > 0:
		binding.Type = l.withArgumentNames(binding.Type, place, true)
	}
}

// withArgumentNames returns a copy of a struct that lies at a place. Beside the values that it wants from the runtime,
// clspv keeps the kernel's own in an inner struct.
func (l *loader) withArgumentNames(t *Type, place argumentPlace, isOuter bool) *Type {
	if t.Kind != Struct {
		return t
	}
	named := *t
	named.Fields = slices.Clone(t.Fields)
	for i := range named.Fields {
		field, at := &named.Fields[i], place
		at.offset += uint64(field.Offset)
		switch argument, found := l.arguments[at]; {
		case !found:
		case field.Type.Kind == Struct && isOuter && field.Type.Size > uint64(argument.Size):
			field.Name, field.Type = "arguments", l.withArgumentNames(field.Type, at, false)
		default:
			field.Name = argument.Name
		}
	}
	return &named
}
