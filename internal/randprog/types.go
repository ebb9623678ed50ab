package randprog

import "fmt"

type typeKind uint8

const (
	kindBool typeKind = iota
	kindU32
	kindI32
	kindF32
	kindU64
	kindI64
	kindVector
	kindMatrix
	kindArray
	kindStruct
)

// dataType is a WGSL type. Within a program, equal types are one pointer.
//
// A value is a flat list of cells, one for each scalar. A cell holds an integer's bits with zeros above them, 0 or 1
// for a bool, or the bits of a float64.
type dataType struct {
	kind typeKind
	name string
	// element and length describe a vector, an array, or a matrix, whose elements are its columns.
	element *dataType
	length  int
	members []*dataType
	// runtimeSized says that the shader learns an array's length from its buffer.
	runtimeSized bool
}

var (
	boolType = &dataType{kind: kindBool, name: "bool"}
	u32Type  = &dataType{kind: kindU32, name: "u32"}
	i32Type  = &dataType{kind: kindI32, name: "i32"}
	f32Type  = &dataType{kind: kindF32, name: "f32"}
	u64Type  = &dataType{kind: kindU64, name: "u64"}
	i64Type  = &dataType{kind: kindI64, name: "i64"}

	// shapes holds, by a scalar's kind and a width, the scalar or its vector.
	shapes = func() (all [kindVector][5]*dataType) {
		for _, scalar := range []*dataType{boolType, u32Type, i32Type, f32Type, u64Type, i64Type} {
			all[scalar.kind][1] = scalar
			for width := 2; width <= 4; width++ {
				name := fmt.Sprintf("vec%d<%s>", width, scalar.name)
				all[scalar.kind][width] = &dataType{kind: kindVector, name: name, element: scalar, length: width}
			}
		}
		return all
	}()
)

func vectorOf(scalar *dataType, width int) *dataType { return shapes[scalar.kind][width] }

func matrixOf(columns, rows int) *dataType {
	name := fmt.Sprintf("mat%dx%d<f32>", columns, rows)
	return &dataType{kind: kindMatrix, name: name, element: vectorOf(f32Type, rows), length: columns}
}

func arrayOf(element *dataType, length int) *dataType {
	return &dataType{kind: kindArray, name: fmt.Sprintf("array<%s, %d>", element.name, length), element: element, length: length}
}

func runtimeArrayOf(element *dataType, length int) *dataType {
	return &dataType{kind: kindArray, name: "array<" + element.name + ">", element: element, length: length, runtimeSized: true}
}

func (t *dataType) isScalar() bool { return t.kind < kindVector }
func (t *dataType) isSigned() bool { return t.kind == kindI32 || t.kind == kindI64 }
func (t *dataType) isWide() bool   { return t.kind == kindU64 || t.kind == kindI64 }

func (t *dataType) isInteger() bool { return t.kind == kindU32 || t.kind == kindI32 || t.isWide() }

// scalar is the type of the cells of anything but a struct.
func (t *dataType) scalar() *dataType {
	for t.element != nil {
		t = t.element
	}
	return t
}

// withScalar gives the scalar or vector that has the shape of t.
func (t *dataType) withScalar(scalar *dataType) *dataType { return vectorOf(scalar, t.cells()) }

func (t *dataType) bits() uint64 {
	if t.isWide() {
		return 64
	}
	return 32
}

// wrap drops the bits that an integer type has no room for.
func (t *dataType) wrap(bits uint64) uint64 { return bits << (64 - t.bits()) >> (64 - t.bits()) }

// extend widens an integer's cell to 64 bits, by its sign if it has one.
func (t *dataType) extend(cell uint64) int64 {
	if t.kind == kindI32 {
		return int64(int32(cell))
	}
	return int64(cell)
}

func (t *dataType) parts() int { return t.length + len(t.members) }

func (t *dataType) part(i int) *dataType {
	if t.kind == kindStruct {
		return t.members[i]
	}
	return t.element
}

// cellsBefore is where a part starts among the cells.
func (t *dataType) cellsBefore(part int) (cells int) {
	if t.kind != kindStruct {
		return part * t.element.cells()
	}
	for _, member := range t.members[:part] {
		cells += member.cells()
	}
	return cells
}

func (t *dataType) cells() int {
	if t.isScalar() {
		return 1
	}
	return t.cellsBefore(t.parts())
}

// holds says whether t, or a part of it at any depth, is wanted.
func (t *dataType) holds(wanted *dataType) bool {
	for _, member := range t.members {
		if member.holds(wanted) {
			return true
		}
	}
	return t == wanted || t.element != nil && t.element.holds(wanted)
}
