// Package types models WGSL's types and their memory layout.
//
// Types are interned, so two are the same exactly when their pointers are equal. Scalars, vectors, matrices and atomics
// are shared by all compilations and never change; the rest belong to one compilation's [Table].
// References have no type of their own: an expression says that it is one.
package types

import (
	"fmt"
	"strconv"

	"github.com/vkcompute/vkcompute/internal/tile"
)

// Kind is the shape of a type.
type Kind uint8

// The kinds. Only those from KindBool on, without the abstract ones, occur in a checked program.
const (
	KindInvalid Kind = iota // the type of an expression whose error has been reported
	KindBool
	KindAbstractInt
	KindI32
	KindU32
	KindI64
	KindU64
	KindI16
	KindU16
	KindAbstractFloat
	KindF32
	KindF16
	KindF64
	KindVector
	KindMatrix
	KindArray
	KindStruct
	KindAtomic
	KindTile   // a subgroup matrix
	KindBuffer // bytes that are used only through views
	KindPointer
	KindHandle // a texture or sampler
)

// Space is an address space.
type Space uint8

// The address spaces.
const (
	NoSpace Space = iota
	Function
	Private
	Workgroup
	Uniform
	Storage
	Immediate // also spelled push_constant
	Handle
)

func (s Space) String() string {
	return [...]string{"", "function", "private", "workgroup", "uniform", "storage", "immediate", "handle"}[s]
}

// Access is a set of permitted memory accesses.
type Access uint8

// The access modes.
const (
	Read Access = 1 << iota
	Write
	ReadWrite = Read | Write
	// AtomicAccess is naga's mode for a storage texture that has atomic functions too.
	AtomicAccess = ReadWrite | 1<<2
)

func (a Access) String() string {
	return [...]string{"", "read", "write", "read_write", AtomicAccess: "atomic"}[a]
}

// Flags is a set of properties of a type that depend on all of its parts.
type Flags uint16

// The properties.
const (
	Abstract      Flags = 1 << iota // holds an abstract number
	RuntimeSized                    // is or ends in a runtime-sized array, or is a buffer without a size
	OverrideSized                   // is an array or buffer whose length is an override-expression
	HasArray
	HasAtomic
	HasFloatAtomic
	HasBool
	Has16Bit
	Has64Bit
	HasTile
	NotPlain // is a pointer, a handle, a buffer or invalid
)

// Type is a WGSL type.
type Type struct {
	Kind Kind
	// Space and Access are a pointer's.
	Space  Space
	Access Access
	Flags  Flags
	// ID is unique in a compilation and below its [Table.Count], for use as an index.
	ID uint32
	// Len counts a vector's components, a matrix's columns, an array's elements or a buffer's bytes. It is 0 if those
	// are RuntimeSized. An OverrideSized type has its Len and Size once an entry point that uses it has been chosen.
	Len uint32
	// Size and Align are in bytes. A runtime-sized array counts as empty: its Size is 0, and a struct's is that
	// array's offset. A bool takes 4 bytes.
	Size, Align uint32
	// Stride is the distance in bytes between components, columns or elements.
	Stride uint32
	// Depth is the nesting depth: 0 for a scalar, 1 for a vector.
	Depth uint32
	// Scalars counts the scalars in a value of the type.
	Scalars uint32
	// Elem is a vector's component, a matrix's column, an array's element, an atomic's number or what a pointer points at.
	Elem *Type
	// Members are a struct's.
	Members []Member
	// Tile describes a subgroup matrix, which has no parts that a shader can reach.
	Tile *tile.Type
	// Resource describes a texture or a sampler.
	Resource *Resource
	// Name is that of a scalar, struct, subgroup matrix or handle, or the text of an OverrideSized type's length.
	Name string
}

// Member is a member of a struct.
type Member struct {
	Name string
	Type *Type
	// Offset, Size and Align are in bytes, and reflect @size and @align.
	Offset, Size, Align uint32
}

// IsScalar reports whether t is a bool or a number.
func (t *Type) IsScalar() bool { return t.Kind >= KindBool && t.Kind <= KindF64 }

// IsInt reports whether t is a scalar integer.
func (t *Type) IsInt() bool { return t.Kind >= KindAbstractInt && t.Kind <= KindU16 }

// IsSigned reports whether t is a scalar signed integer.
func (t *Type) IsSigned() bool {
	return t.Kind == KindAbstractInt || t.Kind == KindI32 || t.Kind == KindI64 || t.Kind == KindI16
}

// IsUnsigned reports whether t is a scalar unsigned integer.
func (t *Type) IsUnsigned() bool { return t.Kind == KindU32 || t.Kind == KindU64 || t.Kind == KindU16 }

// IsFloat reports whether t is a scalar float.
func (t *Type) IsFloat() bool { return t.Kind >= KindAbstractFloat && t.Kind <= KindF64 }

// Has reports whether t has any of the flags.
func (t *Type) Has(flags Flags) bool { return t.Flags&flags != 0 }

// Constructible reports whether values of t can be made, loaded, stored and passed.
func (t *Type) Constructible() bool {
	return !t.Has(RuntimeSized | OverrideSized | HasAtomic | NotPlain)
}

// Scalar returns the innermost element of a vector, matrix, array or atomic, and any other type itself.
func (t *Type) Scalar() *Type {
	for t.Elem != nil && t.Kind != KindPointer {
		t = t.Elem
	}
	return t
}

// Lanes returns the number of a vector's components, and 1 for any other type.
func (t *Type) Lanes() int {
	if t.Kind == KindVector {
		return int(t.Len)
	}
	return 1
}

// Bits returns the width of a scalar number.
func (t *Type) Bits() uint32 { return 8 * t.Size }

// Parts returns how many components, columns, elements or members t has.
func (t *Type) Parts() int {
	if t.Kind == KindStruct {
		return len(t.Members)
	}
	return int(t.Len)
}

// Part returns the type of a component, column, element or member.
func (t *Type) Part(i int) *Type {
	if t.Kind == KindStruct {
		return t.Members[i].Type
	}
	return t.Elem
}

// RuntimeStride returns the stride of the runtime-sized array that t is or ends in, which starts at t.Size, or else 0.
func (t *Type) RuntimeStride() uint32 {
	if !t.Has(RuntimeSized) {
		return 0
	}
	if t.Kind == KindStruct {
		t = t.Members[len(t.Members)-1].Type
	}
	return t.Stride
}

// MinSize returns the size of t with one element in its runtime-sized array, if it has one.
func (t *Type) MinSize() uint64 { return uint64(t.Size) + uint64(t.RuntimeStride()) }

// IsIndirect reports whether a value of type t stands for a variable, or for a part of one.
func (t *Type) IsIndirect() bool { return t.Kind == KindPointer || t.Kind == KindHandle }

// PointsAtBuffer reports whether t is a pointer to a buffer.
func (t *Type) PointsAtBuffer() bool { return t.Kind == KindPointer && t.Elem.Kind == KindBuffer }

// String spells the type as WGSL does.
func (t *Type) String() string {
	switch t.Kind {
	case KindVector:
		return "vec" + strconv.Itoa(int(t.Len)) + "<" + t.Elem.Name + ">"
	case KindMatrix:
		return fmt.Sprintf("mat%dx%d<%s>", t.Len, t.Elem.Len, t.Elem.Elem)
	case KindAtomic:
		return "atomic<" + t.Elem.Name + ">"
	case KindPointer:
		return fmt.Sprintf("ptr<%s, %s, %s>", t.Space, t.Elem, t.Access)
	case KindArray:
		switch {
		case t.Len != 0:
			return "array<" + t.Elem.String() + ", " + strconv.FormatUint(uint64(t.Len), 10) + ">"
		case t.Has(OverrideSized):
			return "array<" + t.Elem.String() + ", " + t.Name + ">"
		}
		return "array<" + t.Elem.String() + ">"
	case KindBuffer:
		switch {
		case t.Len != 0:
			return fmt.Sprintf("buffer<%d>", t.Len)
		case t.Has(OverrideSized):
			return "buffer<" + t.Name + ">"
		}
		return "buffer"
	}
	return t.Name
}
