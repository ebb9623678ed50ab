// Package layout decides whether a Go type's memory means the same to a shader.
//
// Values are copied as bytes, so the two types are walked together: every scalar of the WGSL type must meet a Go
// scalar of the same kind at the same offset. Sizes matter only where they place something else, such as an array's
// next element, which is why trailing padding is optional elsewhere. Verdicts on pairs of types are remembered, so
// types that share parts cost no more than their declarations.
package layout

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Check returns a *vkerr.LayoutError unless a slice of count elements may be bound to the binding. The element may be:
//
//   - byte, which is raw memory;
//   - any plain type, if the binding is a buffer that the shader takes views of;
//   - the binding's whole type, if count is at most 1;
//   - the element of an array, or of a struct that holds only an array;
//   - the scalar or vector that fills the binding without gaps.
//
// The result depends on count only through count <= 1. Whether there are enough bytes is for the caller to check.
func Check(binding spirv.Binding, element reflect.Type, count int) error {
	impure := Plain(element)
	if element.Kind() == reflect.Uint8 || binding.Type.Opaque || element.Size() == 0 {
		return impure
	}
	found := findDifference(binding, element, count)
	if found == nil {
		return impure
	}
	err := found.describe(&vkerr.LayoutError{Binding: binding.Name, GoType: element.String(), WGSLType: binding.Type.Name})
	if refusal, ok := errors.AsType[*vkerr.LayoutError](impure); ok { // only the binding says which plain type is right
		err.Problem = refusal.Problem + ", and " + err.Problem
		if scalar := soleMember(binding.Type); element.Kind() == reflect.Int && scalar.Kind <= spirv.Float && scalar.Size > 2 {
			err.Fix += fmt.Sprintf(" (a constant needs a conversion: %s(7))", scalarKind(scalar))
		}
	}
	return err
}

func findDifference(binding spirv.Binding, element reflect.Type, count int) *mismatch {
	m := matcher{matched: map[pair]*mismatch{}, filled: map[pair]bool{}}
	found := m.whole(binding, element)
	if found == nil && count <= 1 || m.fills(binding.Type, element) {
		return nil
	}
	if array := soleMember(binding.Type); array.Kind == spirv.Array && (count > 1 || !resemblesWhole(array, element)) {
		found = m.element(array, element)
	} else if found == nil {
		found = &mismatch{
			problem: "is bound as a slice of several, and the binding holds one",
			fix:     "pass a single value, or declare the binding as an array",
		}
	}
	return found
}

// whole matches one Go value with the entire binding.
func (m *matcher) whole(binding spirv.Binding, g reflect.Type) *mismatch {
	w := binding.Type
	if found := m.match(w, g); found != nil {
		return found
	}
	room, fix := w.Size, "remove the padding at its end"
	if array, offset := w.RuntimeArray(); array != nil {
		// Padding that could hold another element would show in arrayLength.
		// The rest of the last word shows in any case.
		end := offset + trailingArrayBytes(g, offset)
		room = max(end+uint64(array.Stride)-1, align.Words(end))
		if uint64(g.Size()) == align.Up(end, uint64(g.Align())) {
			fix = fmt.Sprintf("give its array a length at which the struct ends on a multiple of %d bytes, so that Go does not pad it, or pass []byte", g.Align())
		}
	} else if binding.Space != spirv.PushConstant {
		room = align.Up(room, 16) // people pad uniform blocks to 16 bytes by habit
	}
	if uint64(g.Size()) > room {
		return &mismatch{
			problem: fmt.Sprintf("takes %d bytes in Go and has room for %d", g.Size(), room),
			fix:     fix,
		}
	}
	return nil
}

// trailingArrayBytes is the size of the array that g has at offset.
func trailingArrayBytes(g reflect.Type, offset uint64) uint64 {
	if g.Kind() == reflect.Struct {
		for _, field := range slices.Backward(goFields(g)) {
			if uint64(field.Offset) <= offset {
				return trailingArrayBytes(field.Type, offset-uint64(field.Offset))
			}
		}
	}
	return uint64(g.Size())
}

// soleMember looks through structs of one member.
func soleMember(w *spirv.Type) *spirv.Type {
	for w.Kind == spirv.Struct && len(w.Fields) == 1 && w.Fields[0].Offset == 0 {
		w = w.Fields[0].Type
	}
	return w
}

// resemblesWhole guesses whether g was meant as the array rather than as its element, to pick the more useful error.
func resemblesWhole(array *spirv.Type, g reflect.Type) bool {
	g = soleField(g)
	return g.Kind() == reflect.Array && (array.Elem.Kind == spirv.Struct || uint64(g.Size()) > uint64(array.Stride))
}

// fills reports whether w is nothing but values of g, one after another.
func (m *matcher) fills(w *spirv.Type, g reflect.Type) bool {
	key := pair{w, g}
	fills, known := m.filled[key]
	if !known {
		fills = m.findFills(soleMember(w), g)
		m.filled[key] = fills
	}
	return fills
}

func (m *matcher) findFills(w *spirv.Type, g reflect.Type) bool {
	// A Go struct that happens to tile a WGSL struct or vector more likely lacks fields.
	tiles := g.Kind() != reflect.Struct
	switch w.Kind {
	case spirv.Array, spirv.Matrix:
		return m.element(w, g) == nil || w.Elem.Size == uint64(w.Stride) && m.fills(w.Elem, g)
	case spirv.Struct:
		var end uint64
		for _, field := range w.Fields {
			if !tiles || uint64(field.Offset) != end || !m.fills(field.Type, g) {
				return false
			}
			end += field.Type.Size
		}
		return end == w.Size
	case spirv.Vector:
		if tiles && m.fills(w.Elem, g) {
			return true
		}
	}
	return w.Size == uint64(g.Size()) && m.match(w, g) == nil
}
