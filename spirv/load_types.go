package spirv

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/reader"
	"github.com/vkcompute/vkcompute/spirv/internal/typenote"
)

const (
	maxLoadedTypeBytes = 1 << 48
	maxLoadedTypeDepth = 255 // the specification's limit for structs
	maxLoadedTypes     = 1 << 20
	maxLoadedNameRunes = 1024
)

// loadedType is a SPIR-V type with the context that completes its layout.
type loadedType struct {
	id uint32
	// implicit lays the type out as std430, which is how Vulkan measures workgroup memory.
	implicit bool
	// scalar aligns a vector only as its component is, and pads nothing at its end.
	scalar bool
	// A matrix takes its layout from the struct member that holds it.
	matrixStride uint32
	rowMajor     bool
	// floats says that a 32-bit integer holds the bits of an atomic float.
	floats bool
}

// blockType gives a buffer the alignments of WGSL, unless its offsets or strides show that it has scalar layout.
func (l *loader) blockType(id uint32) (*Type, error) {
	if t, err := l.typeOf(loadedType{id: id}, 0); err == nil {
		return t, nil
	}
	return l.typeOf(loadedType{id: id, scalar: true}, 0)
}

// noteBuffer restores the type of a WGSL buffer, if the note tells of one that the declared array can be.
func (b *Binding) noteBuffer(note string) {
	const mostPadding = 15
	size, isBuffer := typenote.BufferSize(note)
	declared := b.Type
	if !isBuffer || declared.Kind != Array || size%2 != 0 || (size == 0) != (declared.Len == 0) || declared.Size-uint64(size) > mostPadding {
		return
	}
	b.Type = bufferType(size)
	if b.MinSize = uint64(size); size == 0 {
		b.MinSize = uint64(max(declared.Stride, b.Type.Stride))
	}
}

func (l *loader) typeOf(key loadedType, depth int) (*Type, error) {
	if t, ok := l.types[key]; ok {
		return t, l.checkDepth(depth + l.heights[t])
	}
	if err := cmp.Or(l.refusals[key], l.checkDepth(depth)); err != nil {
		return nil, err
	}
	t, err := l.buildType(key, depth+1)
	if err != nil {
		l.refusals[key] = err
		return nil, err
	}
	if t.Size > maxLoadedTypeBytes {
		return nil, reader.Unsupported("a type of more than 256 TiB", "use a runtime-sized array")
	}
	l.types[key] = t
	if t.Elem != nil {
		l.heights[t] = 1 + l.heights[t.Elem]
	}
	for _, field := range t.Fields {
		l.heights[t] = max(l.heights[t], 1+l.heights[field.Type])
	}
	return t, nil
}

func (l *loader) checkDepth(depth int) error {
	if depth > maxLoadedTypeDepth || len(l.types) > maxLoadedTypes {
		return reader.Unsupported(fmt.Sprintf("types nested more than %d deep, or more than %d types", maxLoadedTypeDepth, maxLoadedTypes),
			"simplify the types")
	}
	return nil
}

func (l *loader) buildType(key loadedType, depth int) (*Type, error) {
	switch in := l.Definition(key.id); {
	case in.Op() == spv.OpTypeBool && key.implicit:
		return &Type{Kind: Uint, Name: "bool", Size: 4, Align: 4}, nil
	case l.IsAddress(key.id):
		return &Type{Kind: Uint, Name: "u64", Size: 8, Align: 8}, nil
	case in.Op() == spv.OpTypeInt && in[2] == 32 && key.floats:
		return &Type{Kind: Float, Name: "f32", Size: 4, Align: 4}, nil
	case in.Op() == spv.OpTypeInt || in.Op() == spv.OpTypeFloat:
		return loadScalar(in)
	case in.Op() == spv.OpTypeVector || in.Op() == spv.OpTypeMatrix:
		elem, err := l.typeOf(loadedType{id: in[2], implicit: key.implicit, scalar: key.scalar}, depth)
		switch {
		case err != nil:
			return nil, err
		case in[3] < 2 || in[3] > 4:
		case in.Op() == spv.OpTypeVector && elem.Kind <= Float:
			return vectorOf(key, elem, in[3]), nil
		case in.Op() == spv.OpTypeMatrix && elem.Kind == Vector:
			return l.matrix(key, elem, in[3])
		}
	case in.Op() == spv.OpTypeArray || in.Op() == spv.OpTypeRuntimeArray:
		return l.array(key, in, depth)
	case in.Op() == spv.OpTypeStruct && len(in) > 2:
		return l.structure(key, in[2:], depth)
	}
	return nil, reader.Malformed("type %%%d cannot be in a buffer or in workgroup memory", key.id)
}

func loadScalar(in reader.Instruction) (*Type, error) {
	kind, letter, bits := Uint, "u", in[2]
	if in.Op() == spv.OpTypeFloat {
		kind, letter = Float, "f"
	} else if in[3] != 0 {
		kind, letter = Int, "i"
	}
	if bits != 16 && bits != 32 && bits != 64 && (bits != 8 || kind == Float) {
		return nil, reader.Malformed("type %%%d has %d bits", in[1], bits)
	}
	return &Type{Kind: kind, Name: fmt.Sprint(letter, bits), Size: uint64(bits / 8), Align: bits / 8}, nil
}

func vectorOf(key loadedType, scalar *Type, length uint32) *Type {
	t := &Type{
		Kind: Vector, Name: fmt.Sprintf("vec%d<%s>", length, scalar.Name), Size: uint64(length) * scalar.Size,
		Align: scalar.Align, Elem: scalar, Len: length, Stride: scalar.Align,
	}
	if !key.scalar {
		t.Align *= length + length%2
	}
	return t
}

// matrix describes a row-major matrix as what is in memory: its transpose.
func (l *loader) matrix(key loadedType, column *Type, columns uint32) (*Type, error) {
	if key.rowMajor {
		column, columns = vectorOf(key, column.Elem, columns), column.Len
	}
	return l.spaced(&Type{
		Kind: Matrix, Name: fmt.Sprintf("mat%dx%d<%s>", columns, column.Len, column.Elem.Name),
		Elem: column, Len: columns, Stride: key.matrixStride, RowMajor: key.rowMajor,
	}, key)
}

func (l *loader) array(key loadedType, in reader.Instruction, depth int) (*Type, error) {
	elemKey := key
	elemKey.id = in[2]
	elem, err := l.typeOf(elemKey, depth)
	if err != nil {
		return nil, err
	}
	t := &Type{Kind: Array, Name: "array<" + elem.Name + ">", Elem: elem}
	if in.Op() == spv.OpTypeArray {
		t.Len = l.Length(in)
		t.Name = fmt.Sprintf("array<%s, %d>", elem.Name, t.Len)
	}
	if inner, _ := elem.RuntimeArray(); inner != nil {
		return nil, reader.Malformed("array %%%d has elements of no fixed size", key.id)
	}
	t.Stride, _ = l.Decoration(reader.Target{ID: key.id}, spv.DecorateArrayStride)
	return l.spaced(t, key)
}

// spaced completes the layout of an array or matrix from its stride.
func (l *loader) spaced(t *Type, key loadedType) (*Type, error) {
	if key.implicit {
		t.Stride = uint32(min(align.Up(t.Elem.Size, uint64(t.Elem.Align)), math.MaxUint32))
	}
	if t.Stride != 0 && t.Stride%t.Elem.Align != 0 {
		return nil, reader.Malformed("the elements of %s are not aligned", t.Name)
	}
	if uint64(t.Stride) < t.Elem.Size {
		return nil, l.overlap("the stride of " + t.Name + " is missing or too small")
	}
	t.Size, t.Align = uint64(t.Len)*uint64(t.Stride), t.Elem.Align
	if key.scalar && t.Len > 0 {
		t.Size -= uint64(t.Stride) - t.Elem.Size
	}
	return t, nil
}

// outgrownError tells of parts that run into each other in a module with specialisation constants. Compilers fix
// offsets and strides by the constants' defaults.
type outgrownError string

func (e outgrownError) Error() string { return string(e) }

func (l *loader) overlap(fault string) error {
	if len(l.Constants) == 0 {
		return reader.Malformed("%s", fault)
	}
	return remedy.Errorf("let a specialisation constant grow only an array that comes last in its buffer, or compile the shader with a larger default",
		"%w", outgrownError(fault))
}

// checkAddressed looks for overlaps in the structs that are reached by address, which no binding describes.
func (l *loader) checkAddressed() error {
	if len(l.Constants) == 0 {
		return nil
	}
	for _, id := range l.AddressedStructs() {
		if _, err := l.blockType(id); errors.As(err, new(outgrownError)) {
			return err
		}
	}
	return nil
}

func (l *loader) structure(key loadedType, members []uint32, depth int) (*Type, error) {
	name := cmp.Or(l.Name(reader.Target{ID: key.id}), fmt.Sprint("struct_", key.id))
	t := &Type{Kind: Struct, Name: fmt.Sprintf("%.*s", maxLoadedNameRunes, name), Align: 1}
	var end uint64
	for i, id := range members {
		member := reader.Target{ID: key.id, Member: uint32(i + 1)}
		note, memberName := typenote.Split(l.Name(member))
		memberKey := loadedType{id: id, implicit: key.implicit, scalar: key.scalar, floats: note == typenote.Floats}
		if op := l.Definition(id).Op(); op != spv.OpTypeStruct && !key.implicit {
			memberKey.matrixStride, _ = l.Decoration(member, spv.DecorateMatrixStride)
			memberKey.rowMajor = l.Has(member, spv.DecorateRowMajor)
		}
		memberType, err := l.typeOf(memberKey, depth)
		if err != nil {
			return nil, err
		}
		offset, hasOffset := l.Decoration(member, spv.DecorateOffset)
		if key.implicit {
			offset = uint32(min(align.Up(end, uint64(memberType.Align)), math.MaxUint32))
			end = uint64(offset) + memberType.Size
		} else if !hasOffset {
			return nil, reader.Malformed("member %d of %s has no offset", i, t.Name)
		}
		t.Align = max(t.Align, memberType.Align)
		t.Fields = append(t.Fields, Field{Name: cmp.Or(memberName, fmt.Sprint("member_", i)), Offset: offset, Type: memberType})
	}
	slices.SortStableFunc(t.Fields, func(a, b Field) int { return cmp.Compare(a.Offset, b.Offset) })
	return t, l.measure(t, key)
}

// measure sets a struct's size, having checked its members' places.
func (l *loader) measure(t *Type, key loadedType) error {
	unbounded := false
	for i, field := range t.Fields {
		offset := uint64(field.Offset)
		if field.Offset%field.Type.Align != 0 && !isRelaxedVector(field) {
			return reader.Malformed("the members of %s are not aligned", t.Name)
		}
		if offset < t.Size || unbounded {
			return l.overlap(fmt.Sprintf("the members %q and %q of %s overlap", t.Fields[i-1].Name, field.Name, t.Name))
		}
		array, _ := field.Type.RuntimeArray()
		t.Size, unbounded = offset+field.Type.Size, array != nil
	}
	if !unbounded && !key.scalar {
		t.Size = align.Up(t.Size, uint64(t.Align))
	}
	return nil
}

// isRelaxedVector applies Vulkan 1.1's rule that a vector need only stay within 16 bytes.
func isRelaxedVector(field Field) bool {
	t := field.Type
	return t.Kind == Vector && field.Offset%t.Elem.Align == 0 &&
		(field.Offset%16 == 0 || uint64(field.Offset%16)+t.Size <= 16)
}
