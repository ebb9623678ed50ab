package gen

import (
	"fmt"
	"strings"
)

// writeStructs declares the structs, and asserts their layouts.
func (g *generator) writeStructs() {
	if len(g.structs) == 0 {
		return
	}
	g.use("unsafe")
	var assertions strings.Builder
	// The build fails unless the constant has the value, since arrays of different lengths are different types.
	assert := func(value uint64, constant string, args ...any) {
		fmt.Fprintf(&assertions, "_ [%d]struct{} = [%s]struct{}{}\n", value, fmt.Sprintf(constant, args...))
	}
	for _, s := range g.structs {
		g.writeStruct(s)
		for _, field := range s.fields {
			if field.goType.size > 0 {
				assert(field.offset, "unsafe.Offsetof(%s{}.%s)", s.name, field.name)
				assert(field.goType.size, "unsafe.Sizeof(%s{}.%s)", s.name, field.name)
			}
		}
		if s.stride == 0 {
			assert(s.size, "unsafe.Sizeof(%s{})", s.name)
		} else {
			g.writePacking(s)
		}
	}
	g.printf("// These compile only if Go lays the structs out as the shader does.\nvar (\n%s)\n\n", &assertions)
}

func (g *generator) writeStruct(s *goStruct) {
	if s.original == "" {
		g.printf("// %s is an array's element, with the gap that follows it.\n", s.name)
	} else {
		g.printf("// %s is the shader's struct %s.\n", s.name, commentText(s.original))
	}
	g.printf("type %s struct {\n", s.name)
	var end uint64
	padTo := func(offset uint64) {
		if offset > end {
			g.printf("_ [%d]byte\n", offset-end)
		}
	}
	for _, field := range s.fields {
		padTo(field.offset)
		g.printf("%s %s // %s\n", field.name, field.goType, field.comment)
		end = field.offset + field.goType.size
	}
	padTo(s.size)
	g.printf("}\n\n")
}

// writePacking writes the helpers of a struct that ends in a slice. Its bytes have a type of their own, which the
// library binds to anything and Go only to this struct.
func (g *generator) writePacking(s *goStruct) {
	g.use("slices")
	last := s.fields[len(s.fields)-1]
	g.printf(`// %[2]s is one byte of %[1]s as the shader has it, with the fixed members and the array joined.
type %[2]s uint8

// %[3]s counts the bytes of %[1]s with n elements in %[6]s.
func %[3]s(n int) int { return %[7]d + n*%[8]d }

// %[4]s gives a copy of v as the shader has it.
func (v *%[1]s) %[4]s() []%[2]s {
	joined := slices.Concat(v.bytes())
	return unsafe.Slice((*%[2]s)(unsafe.SliceData(joined)), len(joined))
}

// %[5]s undoes %[4]s. It reuses the memory of %[6]s if that has room.
func (v *%[1]s) %[5]s(data []%[2]s) {
	n := 0
	if len(data) > %[7]d {
		n = (len(data) - %[7]d) / %[8]d
	}
	v.%[6]s = slices.Grow(v.%[6]s[:0], n)[:n]
	joined := unsafe.Slice((*byte)(unsafe.SliceData(data)), len(data))
	head, tail := v.bytes()
	copy(tail, joined[copy(head, joined):])
}

// bytes gives the memory of the fixed members and of the array.
func (v *%[1]s) bytes() (head, tail []byte) {
	return unsafe.Slice((*byte)(unsafe.Pointer(v)), %[7]d),
		unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(v.%[6]s))), len(v.%[6]s)*%[8]d)
}

`, s.name, s.byteType, s.sizeFunction, s.pack, s.unpack, last.name, last.offset, s.stride)
}
