package gen

import (
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/spirv"
)

// goType spells t in Go, declaring the structs in it on first sight.
func (g *generator) goType(t *spirv.Type) string {
	switch t.Kind {
	case spirv.Atomic:
		return g.goType(t.Elem)
	case spirv.Vector, spirv.Matrix, spirv.Array:
		length := ""
		if t.Len > 0 {
			length = fmt.Sprint(t.Len)
		}
		return "[" + length + "]" + g.elementType(t)
	case spirv.Struct:
		return g.structType(t)
	case spirv.Uint:
		return fmt.Sprint("uint", 8*t.Size)
	case spirv.Int:
		return fmt.Sprint("int", 8*t.Size)
	default:
	}
	if t.Size == 2 {
		return "vkcompute.Float16"
	}
	return fmt.Sprint("float", 8*t.Size)
}

// elementType fills the stride of t. In WGSL only vec3 falls short of it, and gains an unused fourth component.
func (g *generator) elementType(t *spirv.Type) string {
	if t.Elem.Kind == spirv.Vector {
		return fmt.Sprintf("[%d]%s", uint64(t.Stride)/t.Elem.Elem.Size, g.goType(t.Elem.Elem))
	}
	return g.goType(t.Elem)
}

func (g *generator) structType(t *spirv.Type) string {
	if name, declared := g.structs[t.Name]; declared {
		return name
	}
	name := g.names.claim(g.Name + ExportedName(t.Name))
	g.structs[t.Name] = name
	g.imports["unsafe"] = true
	fields := memberNames(t)

	var text strings.Builder
	fmt.Fprintf(&text, "// %s is the shader's struct %s.\ntype %[1]s struct {\n", name, commentText(t.Name))
	var end uint64
	padTo := func(offset uint64) {
		if offset > end {
			fmt.Fprintf(&text, "_ [%d]byte\n", offset-end)
		}
	}
	for i, member := range t.Fields {
		padTo(uint64(member.Offset))
		fmt.Fprintf(&text, "%s %s // %s: %s\n", fields[i], g.goType(member.Type), commentText(member.Name), commentText(member.Type.Name))
		end = uint64(member.Offset) + member.Type.Size
		if member.Type.Size > 0 {
			g.assert(fmt.Sprintf("unsafe.Offsetof(%s{}.%s)", name, fields[i]), uint64(member.Offset))
			g.assert(fmt.Sprintf("unsafe.Sizeof(%s{}.%s)", name, fields[i]), member.Type.Size)
		}
	}
	padTo(t.Size)
	text.WriteString("}\n\n")
	if array, offset := t.RuntimeArray(); array != nil {
		fmt.Fprintf(&text, viewMethod, name, offset, fields[len(fields)-1], array.Stride)
	} else {
		g.assert(fmt.Sprintf("unsafe.Sizeof(%s{})", name), t.Size)
	}
	g.declarations.WriteString(text.String())
	return name
}

func memberNames(t *spirv.Type) []string {
	var members []string
	for _, member := range t.Fields {
		members = append(members, member.Name)
	}
	return fieldNames(members)
}

const viewMethod = `// bytes gives the memory of the fixed members and of the array. The shader has the two joined.
func (v *%[1]s) bytes() (head, tail []byte) {
	return unsafe.Slice((*byte)(unsafe.Pointer(v)), %[2]d),
		unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(v.%[3]s))), len(v.%[3]s)*%[4]d)
}

`

// assert makes the build fail unless a constant has the value: arrays of different lengths are different types.
func (g *generator) assert(constant string, value uint64) {
	fmt.Fprintf(&g.assertions, "_ [%d]struct{} = [%s]struct{}{}\n", value, constant)
}
