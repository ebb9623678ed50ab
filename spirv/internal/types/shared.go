package types

// The scalar types, and the type of an erroneous expression.
var (
	Invalid       = &shared.scalars[KindInvalid]
	Bool          = &shared.scalars[KindBool]
	AbstractInt   = &shared.scalars[KindAbstractInt]
	I32           = &shared.scalars[KindI32]
	U32           = &shared.scalars[KindU32]
	I64           = &shared.scalars[KindI64]
	U64           = &shared.scalars[KindU64]
	I16           = &shared.scalars[KindI16]
	U16           = &shared.scalars[KindU16]
	AbstractFloat = &shared.scalars[KindAbstractFloat]
	F32           = &shared.scalars[KindF32]
	F16           = &shared.scalars[KindF16]
	F64           = &shared.scalars[KindF64]
)

// sharedTypes holds the types that need no [Table], by scalar kind.
type sharedTypes struct {
	scalars  [KindF64 + 1]Type
	atomics  [KindF64 + 1]Type
	vectors  [KindF64 + 1][3]Type
	matrices [KindF64 + 1][3][3]Type
	count    uint32
}

var shared = newSharedTypes()

func newSharedTypes() *sharedTypes {
	s := &sharedTypes{scalars: [...]Type{
		KindInvalid:       {Name: "invalid", Size: 4, Flags: NotPlain},
		KindBool:          {Name: "bool", Size: 4, Flags: HasBool},
		KindAbstractInt:   {Name: "abstract-int", Size: 8, Flags: Abstract},
		KindI32:           {Name: "i32", Size: 4},
		KindU32:           {Name: "u32", Size: 4},
		KindI64:           {Name: "i64", Size: 8, Flags: Has64Bit},
		KindU64:           {Name: "u64", Size: 8, Flags: Has64Bit},
		KindI16:           {Name: "i16", Size: 2, Flags: Has16Bit},
		KindU16:           {Name: "u16", Size: 2, Flags: Has16Bit},
		KindAbstractFloat: {Name: "abstract-float", Size: 8, Flags: Abstract},
		KindF32:           {Name: "f32", Size: 4},
		KindF16:           {Name: "f16", Size: 2, Flags: Has16Bit},
		KindF64:           {Name: "f64", Size: 8, Flags: Has64Bit},
	}}
	define := func(at *Type, t Type) {
		t.ID = s.count
		s.count++
		*at = t
	}
	for kind := range s.scalars {
		scalar := &s.scalars[kind]
		size, flags := scalar.Size, scalar.Flags
		define(scalar, Type{Kind: Kind(kind), Name: scalar.Name, Flags: flags, Size: size, Align: size, Scalars: 1})
		define(&s.atomics[kind], Type{Kind: KindAtomic, Elem: scalar, Flags: flags | HasAtomic, Size: size, Align: size, Scalars: 1})
		if scalar.IsFloat() {
			s.atomics[kind].Flags |= HasFloatAtomic
		}
		for rows := uint32(2); rows <= 4; rows++ {
			vector, align := &s.vectors[kind][rows-2], (rows+rows%2)*size
			define(vector, Type{
				Kind: KindVector, Elem: scalar, Flags: flags, Len: rows, Size: rows * size, Align: align, Stride: size,
				Depth: 1, Scalars: rows,
			})
			for columns := uint32(2); columns <= 4; columns++ {
				define(&s.matrices[kind][columns-2][rows-2], Type{
					Kind: KindMatrix, Elem: vector, Flags: flags, Len: columns, Size: columns * align, Align: align,
					Stride: align, Depth: 2, Scalars: columns * rows,
				})
			}
		}
	}
	return s
}

// Vector returns the vector of 2 to 4 scalars, or for 1 the scalar itself.
func Vector(scalar *Type, lanes int) *Type {
	if lanes == 1 {
		return scalar
	}
	return &shared.vectors[scalar.Kind][lanes-2]
}

// Matrix returns the matrix of 2 to 4 columns and rows.
func Matrix(scalar *Type, columns, rows int) *Type {
	return &shared.matrices[scalar.Kind][columns-2][rows-2]
}

// Atomic returns the atomic that holds a scalar.
func Atomic(scalar *Type) *Type { return &shared.atomics[scalar.Kind] }
