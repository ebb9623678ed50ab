package layout

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// mismatch is a difference between two types, placed relative to them. It is shared, and so never changed.
type mismatch struct {
	field                string
	goOffset, wgslOffset uint64
	goStride, wgslStride uint64
	// misplaced says that the offsets are the difference; problem is then empty.
	misplaced bool
	// problem continues a sentence whose subject is the field.
	problem, fix string
	// retype says that the fix is another type for the whole field.
	retype bool
}

// within returns the mismatch as seen from the struct that holds the field.
func (m *mismatch) within(field string, goOffset, wgslOffset uint64) *mismatch {
	outer := *m
	outer.field = strings.TrimSuffix(field+"."+m.field, ".")
	outer.goOffset += goOffset
	outer.wgslOffset += wgslOffset
	return &outer
}

// advising returns the mismatch with advice for all of w, in size bytes, if it advised a type for only a part of it.
func (m *mismatch) advising(w *spirv.Type, size uint64) *mismatch {
	if m == nil || !m.retype || m.field != "" {
		return m
	}
	whole := *m
	whole.fix = "use " + goSpelling(w, size)
	return &whole
}

func (m *mismatch) describe(err *vkerr.LayoutError) *vkerr.LayoutError {
	subject, problem := "it", m.problem
	if m.field != "" {
		subject = "field " + m.field
	}
	if m.misplaced {
		problem = fmt.Sprintf("is at offset %d in Go and %d in WGSL", m.goOffset, m.wgslOffset)
		if m.goStride != m.wgslStride {
			problem += fmt.Sprintf(", and the stride is %d bytes in Go and %d in WGSL", m.goStride, m.wgslStride)
		}
	}
	err.Field, err.Problem, err.Fix = m.field, subject+" "+problem, m.fix
	err.GoOffset, err.WGSLOffset, err.GoStride, err.WGSLStride = m.goOffset, m.wgslOffset, m.goStride, m.wgslStride
	return err
}

// pair is a WGSL type and a Go type, which are called w and g throughout.
type pair struct {
	w *spirv.Type
	g reflect.Type
}

type matcher struct {
	matched map[pair]*mismatch
	filled  map[pair]bool
}

// match compares everything but the types' total sizes.
func (m *matcher) match(w *spirv.Type, g reflect.Type) *mismatch {
	key := pair{w, g}
	found, known := m.matched[key]
	if !known {
		found = m.findMismatch(w, g).advising(w, w.Size)
		m.matched[key] = found
	}
	return found
}

func (m *matcher) findMismatch(w *spirv.Type, g reflect.Type) *mismatch {
	if w.Kind == spirv.Struct && g.Kind() == reflect.Struct {
		return m.structs(w, g)
	}
	w, g = soleMember(w), soleField(g)
	switch w.Kind {
	case spirv.Atomic:
		return m.match(w.Elem, g)
	case spirv.Vector, spirv.Matrix, spirv.Array:
		return m.sequence(w, g)
	case spirv.Uint, spirv.Int, spirv.Float:
		if g.Kind() == scalarKind(w) {
			return nil
		}
	}
	return wrongType(w, g)
}

// soleField looks through structs of one field, such as atomic.Uint32.
func soleField(g reflect.Type) reflect.Type {
	for g.Kind() == reflect.Struct {
		fields := goFields(g)
		if len(fields) != 1 || fields[0].Offset != 0 {
			break
		}
		g = fields[0].Type
	}
	return g
}

func (m *matcher) sequence(w *spirv.Type, g reflect.Type) *mismatch {
	switch g.Kind() {
	case reflect.Array:
		return m.array(w, g)
	case reflect.Struct:
		if fields := goFields(g); w.Kind != spirv.Array && len(fields) == int(w.Len) {
			for i, field := range fields {
				if found := m.field(spirv.Field{Name: field.Name, Offset: uint32(i) * w.Stride, Type: w.Elem}, field); found != nil {
					return found
				}
			}
			return nil
		}
	case reflect.Complex64, reflect.Complex128:
		if w.Kind == spirv.Vector && w.Len == 2 && w.Elem.Kind == spirv.Float && w.Size == uint64(g.Size()) {
			return nil
		}
	}
	return wrongType(w, g)
}

func (m *matcher) array(w *spirv.Type, g reflect.Type) *mismatch {
	size, stride := uint64(g.Size()), uint64(w.Stride)
	rightSize := size == uint64(w.Len)*stride || w.Len == 0 && size%stride == 0 ||
		w.Kind == spirv.Vector && w.Len == 3 && g.Len() == 4
	found := m.element(w, g.Elem())
	// A flat matrix spells out the padding of its columns.
	flat := w.Kind == spirv.Matrix && m.match(w.Elem.Elem, g.Elem()) == nil && uint64(g.Elem().Size()) == w.Elem.Elem.Size
	switch {
	case rightSize && (found == nil || flat || m.fills(w, g.Elem())):
		return nil
	case found != nil && !flat && w.Kind != spirv.Vector:
		return found
	}
	return wrongType(w, g)
}

// element matches g with the elements of w, stride included.
func (m *matcher) element(w *spirv.Type, g reflect.Type) *mismatch {
	found := m.match(w.Elem, g)
	size, stride := uint64(g.Size()), uint64(w.Stride)
	if size == stride {
		return found.advising(w.Elem, stride)
	}
	var spaced mismatch
	if found != nil {
		spaced = *found.advising(w.Elem, stride)
	} else {
		spaced.problem = fmt.Sprintf("has a stride of %d bytes in Go and %d in WGSL", size, stride)
		switch {
		case size > stride && g.Kind() == reflect.Struct:
			spaced.fix = fmt.Sprintf("remove %d bytes of padding from the end of %s", size-stride, g)
		case g.Kind() == reflect.Struct:
			spaced.fix = fmt.Sprintf("add `_ [%d]byte` at the end of %s", stride-size, g)
		default:
			spaced.fix, spaced.retype = "make each element "+goSpelling(w.Elem, stride), true
		}
	}
	if spaced.wgslStride == 0 {
		spaced.goStride, spaced.wgslStride = size, stride
	}
	return &spaced
}

func wrongType(w *spirv.Type, g reflect.Type) *mismatch {
	return &mismatch{
		problem: fmt.Sprintf("has %s in Go where WGSL has %s", g, w.Name),
		fix:     "use " + goSpelling(w, w.Size),
		retype:  true,
	}
}

// scalarKinds is indexed by size in bytes. Go has no 16-bit float, so f16 travels as its bits.
var scalarKinds = map[spirv.Kind][9]reflect.Kind{
	spirv.Uint:  {1: reflect.Uint8, 2: reflect.Uint16, 4: reflect.Uint32, 8: reflect.Uint64},
	spirv.Int:   {1: reflect.Int8, 2: reflect.Int16, 4: reflect.Int32, 8: reflect.Int64},
	spirv.Float: {2: reflect.Uint16, 4: reflect.Float32, 8: reflect.Float64},
}

func scalarKind(w *spirv.Type) reflect.Kind { return scalarKinds[w.Kind][w.Size] }
