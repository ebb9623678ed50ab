package layout

import (
	"fmt"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vkcompute/vkcompute/spirv"
)

// maxSpelledMembers bounds the struct members that advice spells out.
const maxSpelledMembers = 16

// goSpelling suggests a Go type that matches w and takes size bytes. N stands for the length of a runtime-sized array.
func goSpelling(w *spirv.Type, size uint64) string {
	s := speller{membersLeft: maxSpelledMembers}
	spelling := s.spell(w, size)
	if s.membersLeft < 0 {
		spelling = ""
	}
	inner := w
	for inner.Kind == spirv.Array {
		inner = inner.Elem
	}
	if inner.Kind != spirv.Struct {
		return spelling
	}
	described := "a struct with the members of " + inner.Name + ", as `vkc gen` writes it"
	if w != inner {
		described = "an array of " + described
	}
	return strings.TrimSuffix(described+": "+spelling, ": ")
}

type speller struct{ membersLeft int }

func (s *speller) spell(w *spirv.Type, size uint64) string {
	var spelling string
	taken := w.Size
	switch w.Kind {
	case spirv.Struct:
		return s.spellStruct(w, size)
	case spirv.Atomic:
		return s.spell(w.Elem, size)
	case spirv.Vector, spirv.Matrix, spirv.Array:
		length := uint64(w.Len)
		if w.Kind == spirv.Vector && length == 3 && size >= 4*w.Elem.Size {
			length = 4
		}
		element := s.spell(w.Elem, uint64(w.Stride))
		if length == 0 {
			return "[N]" + element
		}
		spelling, taken = fmt.Sprintf("[%d]%s", length, element), length*uint64(w.Stride)
	default:
		if spelling = scalarKind(w).String(); w.Kind == spirv.Float && scalarKind(w) == reflect.Uint16 {
			spelling = "vkcompute.Float16"
		}
	}
	if size > taken {
		return fmt.Sprintf("struct{ V %s; _ [%d]byte }", spelling, size-taken)
	}
	return spelling
}

func (s *speller) spellStruct(w *spirv.Type, size uint64) string {
	if s.membersLeft -= len(w.Fields); s.membersLeft < 0 {
		return ""
	}
	var fields []string
	var end uint64
	padTo := func(offset uint64) {
		if offset > end {
			fields = append(fields, fmt.Sprintf("_ [%d]byte", offset-end))
		}
	}
	for _, member := range w.Fields {
		padTo(uint64(member.Offset))
		fields = append(fields, exported(member.Name)+" "+s.spell(member.Type, member.Type.Size))
		end = uint64(member.Offset) + member.Type.Size
	}
	if array, _ := w.RuntimeArray(); array == nil {
		padTo(size)
	}
	return "struct{ " + strings.Join(fields, "; ") + " }"
}

func exported(name string) string {
	first, width := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(first)) + name[width:]
}
