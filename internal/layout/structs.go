package layout

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/spirv"
)

// goFields lists the fields that hold data.
func goFields(g reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(slices.Collect(g.Fields()), func(field reflect.StructField) bool {
		return field.Name == "_" || field.Type.Size() == 0
	})
}

// fold makes names comparable across conventions: max_count and MaxCount.
func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// isPadding recognises the names that people give to filler: pad, _pad0, Padding2, _unused.
func isPadding(name string) bool {
	stem := strings.TrimRight(fold(name), "0123456789")
	return stem == "pad" || stem == "padding" || stem == "unused" || stem == "reserved"
}

// withoutPadding lists both sides' fields, less named filler that the other side leaves blank.
func withoutPadding(w *spirv.Type, g reflect.Type) ([]spirv.Field, []reflect.StructField) {
	inWGSL, named := map[uint64]bool{}, map[string]bool{}
	for _, member := range w.Fields {
		inWGSL[uint64(member.Offset)], named[fold(member.Name)] = true, true
	}
	fields := slices.DeleteFunc(goFields(g), func(field reflect.StructField) bool {
		return isPadding(field.Name) && !inWGSL[uint64(field.Offset)] && !named[fold(field.Name)]
	})
	inGo := map[uint64]bool{}
	for _, field := range fields {
		inGo[uint64(field.Offset)] = true
	}
	members := slices.DeleteFunc(slices.Clone(w.Fields), func(member spirv.Field) bool {
		// A convolution's "padding" is data, so Go may leave out only what is plainly filler.
		spelledOut := uint64(member.Offset) < uint64(g.Size()) || strings.HasPrefix(member.Name, "_")
		return isPadding(member.Name) && spelledOut && !inGo[uint64(member.Offset)] && member.Type.Size > 0
	})
	return members, fields
}

func (m *matcher) structs(w *spirv.Type, g reflect.Type) *mismatch {
	members, fields := withoutPadding(w, g)
	offsets := make(map[string]uint32, len(members))
	for _, member := range members {
		offsets[fold(member.Name)] = member.Offset
	}
	for i, field := range fields {
		if i == len(members) {
			surplus := mismatch{problem: "has no counterpart in " + w.Name, fix: "remove it, or name it _ if it is padding"}
			return surplus.within(field.Name, uint64(field.Offset), w.Size)
		}
		if offset, named := offsets[fold(field.Name)]; named && fold(field.Name) != fold(members[i].Name) {
			misordered := mismatch{
				problem: fmt.Sprintf("stands where WGSL has %s: it is at offset %d of its struct in Go and %d in WGSL",
					members[i].Name, field.Offset, offset),
				fix: "declare the members of " + w.Name + " in the same order in Go",
			}
			return misordered.within(field.Name, uint64(field.Offset), uint64(offset))
		}
		if found := m.field(members[i], field); found != nil {
			return found
		}
	}
	if len(fields) < len(members) {
		member := members[len(fields)]
		missing := mismatch{
			problem: fmt.Sprintf("is missing in Go; WGSL has it at offset %d of %s", member.Offset, w.Name),
			fix:     "add it, as " + goSpelling(member.Type, member.Type.Size),
		}
		return missing.within(member.Name, uint64(g.Size()), uint64(member.Offset))
	}
	return nil
}

func (m *matcher) field(member spirv.Field, field reflect.StructField) *mismatch {
	goOffset, wgslOffset := uint64(field.Offset), uint64(member.Offset)
	found := m.match(member.Type, field.Type)
	switch {
	case found != nil && found.retype && found.field == "": // another type may bring another alignment
	case goOffset < wgslOffset:
		found = &mismatch{misplaced: true, fix: fmt.Sprintf("add `_ [%d]byte` before %s", wgslOffset-goOffset, field.Name)}
	case goOffset > wgslOffset:
		found = &mismatch{misplaced: true, fix: fmt.Sprintf("make what comes before %s %d bytes shorter", field.Name, goOffset-wgslOffset)}
	case found == nil:
		return nil
	}
	return found.within(field.Name, goOffset, wgslOffset)
}
