// Package datafile converts between a shader's buffers and the files and lists that people keep numbers in.
//
// A [Layout] numbers the scalars of a WGSL type in order: members in turn, matrices by columns, padding
// skipped. Every format is then a sequence of numbers. Reading never guesses in silence: what could mean two things
// is an error, and what was skipped, converted or filled in comes back as a note for the user.
package datafile

import (
	"fmt"
	"slices"
	"sort"

	"github.com/vkcompute/vkcompute/spirv"
)

// MaxBytes bounds a buffer: Vulkan gives a binding's greatest size in 32 bits.
const MaxBytes = 1<<32 - 1

// Layout maps numbers to the bytes of one type.
type Layout struct {
	root *node
	// tail is the runtime-sized array, if there is one.
	tail       *node
	tailOffset uint64
}

// node is a type, with the count of its scalars. A runtime-sized array counts none.
type node struct {
	*spirv.Type
	count   uint64
	scalar  Scalar // of all the numbers, if they have one type
	elem    *node
	members []member
	// column is that of a row-major matrix, whose elem is a row.
	column *node
	// byRows says that the type is or holds such a matrix, so that its numbers are not in memory order.
	byRows bool
}

type member struct {
	*node
	name   string
	offset uint64
	first  uint64 // the position of its first scalar in the struct
}

// NewLayout prepares t.
func NewLayout(t *spirv.Type) *Layout {
	nodes := map[*spirv.Type]*node{}
	l := &Layout{root: newNode(t, nodes)}
	if array, offset := t.RuntimeArray(); array != nil {
		l.tail, l.tailOffset = nodes[array], offset
	}
	return l
}

// ArrayOf is the layout of a runtime-sized array of s, or of arrays of s with the inner lengths, outermost first.
func ArrayOf(s Scalar, inner ...int) *Layout {
	t := &spirv.Type{Kind: s.Kind, Name: s.String(), Size: uint64(s.Size), Align: uint32(s.Size)}
	for _, length := range slices.Backward(append([]int{0}, inner...)) {
		t = &spirv.Type{Kind: spirv.Array, Name: "array<" + t.Name + ">", Align: t.Align, Elem: t,
			Stride: uint32(t.Size), Len: uint32(length), Size: t.Size * uint64(length)}
	}
	return NewLayout(t)
}

func newNode(t *spirv.Type, nodes map[*spirv.Type]*node) *node {
	if n := nodes[t]; n != nil {
		return n
	}
	n := &node{Type: t}
	switch t.Kind {
	case spirv.Uint, spirv.Int, spirv.Float:
		n.count, n.scalar = 1, Scalar{t.Kind, int(t.Size)}
	case spirv.Atomic:
		n = newNode(t.Elem, nodes)
	case spirv.Vector, spirv.Matrix, spirv.Array:
		n.elem = newNode(t.Elem, nodes)
		n.count, n.scalar = uint64(t.Len)*n.elem.count, n.elem.scalar
		if n.byRows = n.elem.byRows || t.RowMajor; t.RowMajor {
			n.column = newNode(&spirv.Type{Kind: spirv.Vector, Elem: t.Elem.Elem, Len: t.Len, Stride: t.Stride}, nodes)
		}
	case spirv.Struct:
		for i, field := range t.Fields {
			m := member{newNode(field.Type, nodes), field.Name, uint64(field.Offset), n.count}
			if i == 0 {
				n.scalar = m.scalar
			} else if m.scalar != n.scalar {
				n.scalar = Scalar{}
			}
			n.members, n.count, n.byRows = append(n.members, m), n.count+m.count, n.byRows || m.byRows
		}
	}
	nodes[t] = n
	return n
}

// shape gives the length of a vector, matrix or array as the shader sees it, and the type of its parts.
func (n *node) shape() (length uint32, part *node) {
	if n.column != nil {
		return n.elem.Len, n.column
	}
	return n.Len, n.elem
}

// Resizable says whether the type has a runtime-sized array.
func (l *Layout) Resizable() bool { return l.tail != nil }

// Size is the size in bytes with that many elements in the runtime-sized array, if there is one.
func (l *Layout) Size(elements uint64) (uint64, error) {
	size := l.root.Size
	if l.tail != nil {
		size = l.tailOffset + min(elements, MaxBytes+1)*uint64(l.tail.Stride)
	}
	if size > MaxBytes {
		return 0, fmt.Errorf("%s of that length is past the limit of 4 GiB for one buffer", l.root.Name)
	}
	return size, nil
}

// Elements is the length of the runtime-sized array in a buffer of size bytes.
func (l *Layout) Elements(size int) uint64 {
	if l.tail == nil || uint64(size) < l.tailOffset {
		return 0
	}
	return (uint64(size) - l.tailOffset) / uint64(l.tail.Stride)
}

// Count is how many numbers lie wholly within a buffer of size bytes.
func (l *Layout) Count(size int) int {
	most := l.root.count
	if l.tail != nil {
		most += l.Elements(size) * l.tail.elem.count
	}
	return sort.Search(int(most), func(i int) bool {
		s, offset := l.Locate(i)
		// Of a row-major matrix, one of the few numbers before this one may lie further on.
		for before := i - 1; l.root.byRows && before >= max(i-4, 0); before-- {
			if earlier, at := l.Locate(before); at > offset {
				s, offset = earlier, at
			}
		}
		return offset+s.Size > size
	})
}

// Locate gives the type and the byte offset of number i.
func (l *Layout) Locate(i int) (Scalar, int) {
	n, at, offset := l.root, uint64(i), uint64(0)
	for {
		switch {
		case n.column != nil:
			offset += at / n.column.count * uint64(n.elem.Stride)
			n, at = n.column, at%n.column.count
		case n.elem != nil:
			offset += at / n.elem.count * uint64(n.Stride)
			n, at = n.elem, at%n.elem.count
		case n.members != nil:
			m := n.memberAt(at)
			n, at, offset = m.node, at-m.first, offset+m.offset
		default:
			return n.scalar, int(offset)
		}
	}
}

// Path spells the place of number i as WGSL would after the variable's name: "[3].position.y".
func (l *Layout) Path(i int) string {
	path := ""
	for n, at := l.root, uint64(i); ; {
		switch {
		case n.Kind == spirv.Vector && at < 4:
			return path + "." + "xyzw"[at:at+1]
		case n.elem != nil:
			_, part := n.shape()
			path += fmt.Sprintf("[%d]", at/part.count)
			n, at = part, at%part.count
		case n.members != nil:
			m := n.memberAt(at)
			path, n, at = path+"."+m.name, m.node, at-m.first
		default:
			return path
		}
	}
}

func (n *node) memberAt(at uint64) *member {
	return &n.members[sort.Search(len(n.members), func(i int) bool { return n.members[i].first > at })-1]
}

// record is what one row of a table stands for: an array's element, or else the whole value.
func (l *Layout) record() *node {
	if l.root.Kind == spirv.Array {
		return l.root.elem
	}
	return l.root
}

// fill is a buffer that numbers are stored into.
type fill struct {
	*Layout
	Data
}

// newFill makes a zeroed buffer for count numbers, which must be whole elements.
func (l *Layout) newFill(count int) (*fill, error) {
	f, n, elements := &fill{Layout: l}, uint64(count), uint64(0)
	fixed := l.root.count
	switch {
	case l.tail != nil:
		each := l.tail.elem.count
		if n < fixed || (n-fixed)%each != 0 {
			need := fmt.Sprintf("%d for each %s", each, l.tail.elem.Name)
			if fixed > 0 {
				need = fmt.Sprintf("%d and then %s", fixed, need)
			}
			return nil, fmt.Errorf("got %s, but %s takes %s (padding takes none)", plural(count, "number"), l.root.Name, need)
		}
		elements = (n - fixed) / each
	case n < fixed && l.root.Kind == spirv.Array && n%l.root.elem.count == 0:
		f.notef("gives %d of the %d elements of %s; the rest are zero", n/l.root.elem.count, l.root.Len, l.root.Name)
	case n != fixed:
		return nil, fmt.Errorf("got %s, but %s takes %d (padding takes none)", plural(count, "number"), l.root.Name, fixed)
	}
	size, err := l.Size(elements)
	if err != nil {
		return nil, err
	}
	f.Bytes = make([]byte, size)
	return f, nil
}

func (f *fill) parse(i int, text string) error {
	s, offset := f.Locate(i)
	return s.Parse(f.Bytes[offset:], text)
}

// checkRowWidth refuses rows that would run across the elements, as 4 columns do over vec3.
func (l *Layout) checkRowWidth(width int) error {
	each := int(l.record().count)
	if l.root.Kind != spirv.Array || width == 0 || width%each == 0 || each%width == 0 {
		return nil
	}
	return fmt.Errorf("a row has %s, but %s takes %d (padding takes none)", plural(width, "number"), l.record().Name, each)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
