package gen

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/spirv"
)

// goType is a number, an array or slice of elem, or a struct that the file declares.
type goType struct {
	number   string
	elem     *goType
	length   uint64 // 0 for a slice
	declared *goStruct
	// size and alignment are Go's. A slice counts as empty.
	size, alignment uint64
}

// goStruct is a struct of the shaders, or one that pads an array's element.
type goStruct struct {
	id int
	// stem is what its name ends in, and original is its name in the shader, if it has one.
	stem, original string
	// module is where it is declared. It is known only if another module of some shader declares the same name.
	module string
	fields []goField
	size   uint64
	// stride is that of the slice that it ends in, or 0.
	stride uint32

	name string
	// These name the helpers of a struct that ends in a slice.
	byteType, sizeFunction, pack, unpack string
}

type goField struct {
	name, comment string
	offset        uint64
	goType        *goType
}

func (t *goType) String() string { return t.spell(func(s *goStruct) string { return s.name }) }

// layout spells t before structs have their names. Types that Go can share have equal layouts.
func (t *goType) layout() string {
	return t.spell(func(s *goStruct) string { return fmt.Sprint("#", s.id) })
}

func (t *goType) spell(name func(*goStruct) string) string {
	switch {
	case t.declared != nil:
		return name(t.declared)
	case t.elem == nil:
		return t.number
	case t.length == 0:
		return "[]" + t.elem.spell(name)
	}
	return fmt.Sprintf("[%d]%s", t.length, t.elem.spell(name))
}

func (t *goType) zero() string {
	if t.number != "" {
		return "0"
	}
	return "(" + t.String() + "{})"
}

// innermost is t without its arrays.
func (t *goType) innermost() *goType {
	for t.elem != nil {
		t = t.elem
	}
	return t
}

func arrayOf(elem *goType, length uint32) *goType {
	return &goType{elem: elem, length: uint64(length), size: uint64(length) * elem.size, alignment: elem.alignment}
}

// typeTable makes Go types, with one for all structs of the same name and layout.
type typeTable struct {
	known    map[sizedType]*goType
	byLayout map[string]*goType
	// layouts counts the different structs that have each stem.
	layouts map[string]int
}

type sizedType struct {
	t    *spirv.Type
	size uint64
}

func newTypeTable() typeTable {
	return typeTable{map[sizedType]*goType{}, map[string]*goType{}, map[string]int{}}
}

// of gives t as a Go type that takes size bytes, which is more than t does if it is spaced out in an array.
func (table typeTable) of(t *spirv.Type, size uint64) (made *goType, err error) {
	key := sizedType{t, size}
	if made = table.known[key]; made != nil {
		return made, nil
	}
	switch {
	case t.Kind == spirv.Struct:
		made, err = table.structOf(t, size)
	case t.Kind == spirv.Vector && t.Len == 3 && size == 4*t.Elem.Size:
		made = arrayOf(numberOf(t.Elem), 4)
	case size > t.Size:
		made, err = table.padded(t, size)
	case t.Kind == spirv.Vector:
		made = arrayOf(numberOf(t.Elem), t.Len)
	case t.Kind == spirv.Matrix || t.Kind == spirv.Array:
		var elem *goType
		if elem, err = table.of(t.Elem, uint64(t.Stride)); err == nil {
			made = arrayOf(elem, t.Len)
		}
		if err == nil && elem.size != uint64(t.Stride) {
			err = fmt.Errorf("the elements of %s are %d bytes apart, and Go would put them %d apart", t.Name, t.Stride, elem.size)
		}
	default:
		made = numberOf(t)
	}
	table.known[key] = made
	return made, err
}

func numberOf(t *spirv.Type) *goType {
	name := "uint"
	switch t.Kind {
	case spirv.Atomic:
		return numberOf(t.Elem)
	case spirv.Int:
		name = "int"
	case spirv.Float:
		if name = "float"; t.Size == 2 {
			name = "vkcompute.Float"
		}
	default:
	}
	return &goType{number: fmt.Sprint(name, 8*t.Size), size: t.Size, alignment: t.Size}
}

// padded wraps an array's element that falls short of the stride, as happens in SPIR-V's std140 layout.
func (table typeTable) padded(t *spirv.Type, size uint64) (*goType, error) {
	value, err := table.of(t, t.Size)
	if err != nil {
		return nil, err
	}
	field := goField{name: "V", comment: commentText(t.Name), goType: value}
	return table.share(&goStruct{stem: "Padded" + ExportedName(t.Name), fields: []goField{field}, size: size})
}

func (table typeTable) structOf(t *spirv.Type, size uint64) (*goType, error) {
	module, original := splitPath(t.Name)
	s := &goStruct{stem: ExportedName(original), original: original, module: module, size: size}
	var members []string
	for _, member := range t.Fields {
		members = append(members, member.Name)
	}
	for i, name := range fieldNames(members) {
		member := t.Fields[i]
		field, err := table.of(member.Type, member.Type.Size)
		if err != nil {
			return nil, err
		}
		if array, _ := member.Type.RuntimeArray(); array == member.Type {
			s.stride = array.Stride
		} else if array != nil {
			return nil, fmt.Errorf("the member %s of %s is a struct of no fixed size", member.Name, t.Name)
		}
		s.fields = append(s.fields, goField{name, commentText(member.Name) + ": " + commentText(member.Type.Name), uint64(member.Offset), field})
	}
	return table.share(s)
}

// share checks that Go can lay s out, and gives the one type for all structs like it.
func (table typeTable) share(s *goStruct) (*goType, error) {
	var layout strings.Builder
	end, alignment := uint64(0), uint64(1)
	for _, field := range s.fields {
		// SPIR-V's scalar layout may put a member in what Go takes for the end of a struct.
		if field.offset < end || field.offset%field.goType.alignment != 0 {
			return nil, fmt.Errorf("Go cannot put the field %s of %s at byte %d", field.name, s.stem, field.offset)
		}
		end, alignment = field.offset+field.goType.size, max(alignment, field.goType.alignment)
		fmt.Fprintln(&layout, field.name, field.offset, field.goType.layout())
	}
	if s.stride == 0 {
		s.size = align.Up(max(s.size, end), alignment)
	}
	fmt.Fprintln(&layout, s.size, s.original)
	key := layout.String()
	if table.byLayout[key] == nil {
		s.id = len(table.byLayout)
		table.byLayout[key] = &goType{declared: s, size: s.size, alignment: alignment}
		table.layouts[s.stem]++
	}
	shared := table.byLayout[key]
	shared.declared.module = cmp.Or(shared.declared.module, s.module)
	return shared, nil
}
