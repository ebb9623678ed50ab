package spirvcode

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
)

// Layout is a set of Vulkan's rules for offsets and strides in buffers. Each allows all that the one before it does.
// No capability says which a module needs, so only its decorations tell.
type Layout uint8

const (
	// CoreLayout is what every Vulkan 1.1 device takes: std140 in uniform buffers and std430 elsewhere, with vectors
	// anywhere that they do not cross 16 bytes.
	CoreLayout Layout = iota
	// StandardUniformLayout allows std430 in uniform buffers too.
	StandardUniformLayout
	// ScalarLayout aligns everything to its widest scalar only.
	ScalarLayout
)

const (
	// line is the span that a small vector may not cross, and the least alignment of aggregates in std140.
	line         = 16
	addressBytes = 8
)

// LayoutOf gives the strictest rules that all of a module's buffers follow.
func LayoutOf(code []uint32) Layout {
	notes := layoutNotes{}
	std140, std430 := newRules(notes, line), newRules(notes, 1)
	pointees := map[uint32]uint32{}
	layout := CoreLayout
	for in := range Globals(code) {
		notes.record(in)
		std140.declare(in)
		std430.declare(in)
		switch class := spv.StorageClass(in.Word(3)); {
		case in.Op() == spv.OpTypePointer:
			pointees[in.Word(1)] = in.Word(3)
			if spv.StorageClass(in.Word(2)) == spv.PhysicalStorageBuffer && !std430.allowsAddressed(in.Word(1), in.Word(3)) {
				return ScalarLayout
			}
		case in.Op() == spv.OpVariable && (class == spv.Uniform || class == spv.PushConstant || class == spv.StorageBuffer):
			block := pointees[in.Word(1)]
			if !std430.allows(block) {
				return ScalarLayout
			}
			if _, isStorage := notes[note{block, 0, spv.DecorateBufferBlock}]; class == spv.Uniform && !isStorage && !std140.allows(block) {
				layout = StandardUniformLayout
			}
		}
	}
	return layout
}

// note names a decoration of an id or, with member from 1, of a struct's member. Decoration 0 holds a constant's value.
type note struct {
	id, member uint32
	decoration spv.Decoration
}

type layoutNotes map[note]uint64

func (n layoutNotes) record(in Instruction) {
	switch in.Op() {
	case spv.OpDecorate:
		if kind := spv.Decoration(in.Word(2)); kind == spv.DecorateArrayStride || kind == spv.DecorateBufferBlock {
			n[note{in.Word(1), 0, kind}] = uint64(in.Word(3))
		}
	case spv.OpMemberDecorate:
		n[note{in.Word(1), in.Word(2) + 1, spv.Decoration(in.Word(3))}] = uint64(in.Word(4))
	case spv.OpConstant:
		n[note{id: in.Word(2)}] = uint64(in.Word(3))
	}
}

// shape is what a set of rules makes of a type.
type shape struct {
	size, align uint64
	// places has bit i set if the type may start i bytes into a line.
	places uint16
	// component is the size of a vector's scalar, which is all that a vector in a struct is aligned to.
	component uint64
	// A matrix, or an array of them, is made of vectors whose number and alignment are given here. Their stride is a
	// property of the member that holds it.
	vectors, vectorAlign uint64
	isAggregate          bool
}

const anywhere = 1<<line - 1

// rules measures types in the order of their declarations, so that any depth of nesting costs no stack.
type rules struct {
	notes          layoutNotes
	aggregateAlign uint64
	// shapes has each type as it is in a column-major member, and in a row-major one.
	shapes map[uint32][2]shape
}

func newRules(notes layoutNotes, aggregateAlign uint64) rules {
	return rules{notes, aggregateAlign, map[uint32][2]shape{}}
}

func (r rules) allows(block uint32) bool {
	s, measured := r.shapes[block]
	return !measured || s[0].places&1 != 0
}

// allowsAddressed also looks at the pointer's own stride, by which the code may step as through an array.
func (r rules) allowsAddressed(pointer, pointee uint32) bool {
	return r.allows(pointee) && isMultiple(r.notes[note{pointer, 0, spv.DecorateArrayStride}], r.shapes[pointee][0].align)
}

func (r rules) declare(in Instruction) {
	id, parts := in.Word(1), r.shapes[in.Word(2)]
	both := func(s shape) { r.shapes[id] = [2]shape{s, s} }
	switch in.Op() {
	case spv.OpTypeInt, spv.OpTypeFloat:
		size := uint64(in.Word(2) / 8)
		both(shape{size: size, align: size, places: anywhere})
	case spv.OpTypePointer, spv.OpTypeForwardPointer:
		both(shape{size: addressBytes, align: addressBytes, places: anywhere})
	case spv.OpTypeVector:
		both(vectorShape(parts[0].size, uint64(in.Word(3))))
	case spv.OpTypeMatrix:
		column, columns := parts[0], uint64(in.Word(3))
		rows := column.size / max(column.component, 1)
		r.shapes[id] = [2]shape{r.matrixShape(column, columns), r.matrixShape(vectorShape(column.component, columns), rows)}
	case spv.OpTypeArray, spv.OpTypeRuntimeArray:
		stride, length := r.notes[note{id, 0, spv.DecorateArrayStride}], r.notes[note{id: in.Word(3)}]
		r.shapes[id] = [2]shape{r.arrayShape(parts[0], stride, length), r.arrayShape(parts[1], stride, length)}
	case spv.OpTypeStruct:
		both(r.structShape(id, in[min(2, len(in)):]))
	}
}

func vectorShape(component, length uint64) shape {
	s := shape{size: component * length, align: component * (length + length%2), component: component, places: 1}
	for at := range uint64(line) {
		if at+s.size <= line {
			s.places |= 1 << at
		}
	}
	return s
}

func (r rules) matrixShape(vector shape, count uint64) shape {
	align := max(vector.align, r.aggregateAlign)
	return shape{align: align, places: anywhere, vectors: count, vectorAlign: align, isAggregate: true}
}

// arrayShape takes a length of 0 for a runtime-sized array.
func (r rules) arrayShape(element shape, stride, length uint64) shape {
	s := shape{size: stride * length, align: max(element.align, r.aggregateAlign), vectorAlign: element.vectorAlign, isAggregate: true}
	if isMultiple(stride, s.align) {
		s.places = anywhere
	}
	for i := range min(cmp.Or(length, line), line) {
		s.places &= element.placesBefore(i * stride)
	}
	return s
}

func (r rules) structShape(id uint32, memberTypes []uint32) shape {
	type member struct {
		shape
		offset uint64
	}
	s := shape{align: r.aggregateAlign, places: anywhere, isAggregate: true}
	members := make([]member, len(memberTypes))
	for i, memberType := range memberTypes {
		number := uint32(i + 1)
		m := member{r.shapes[memberType][0], r.notes[note{id, number, spv.DecorateOffset}]}
		if _, rowMajor := r.notes[note{id, number, spv.DecorateRowMajor}]; rowMajor {
			m.shape = r.shapes[memberType][1]
		}
		stride := r.notes[note{id, number, spv.DecorateMatrixStride}]
		m.size += m.vectors * stride
		if !isMultiple(stride, m.vectorAlign) || !isMultiple(m.offset, cmp.Or(m.component, m.align)) {
			s.places = 0
		}
		s.places &= m.placesBefore(m.offset)
		s.align, members[i] = max(s.align, m.align), m
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.offset, b.offset) })
	var free uint64
	for _, m := range members {
		if m.offset < free {
			s.places = 0
		}
		s.size = m.offset + m.size
		if free = s.size; m.isAggregate { // nothing may lie in the padding after it
			free += (m.align - free%m.align) % m.align
		}
	}
	return s
}

// placesBefore gives the places of something that has s at an offset.
func (s shape) placesBefore(offset uint64) uint16 {
	return bits.RotateLeft16(s.places, -int(offset%line))
}

func isMultiple(n, of uint64) bool { return of == 0 || n%of == 0 }
