package ir

import (
	"encoding/binary"
	"slices"
)

// Small 32-bit integers are most of all constants, and are found without hashing.
const smallConstants = 65

type constantKey struct {
	bits uint64
	t    int64
}

// Const is the scalar of type t with the given bits. For a vector type it has that scalar in every component, and
// for other types bits must be 0. Equal constants are the same Value.
func (m *Module) Const(t TypeID, bits uint64) Value {
	if t.Numeric() {
		bits &= 1<<t.Bits() - 1
	}
	if bits < smallConstants && (t == U32 || t == I32) {
		slot := &m.small[(t-U32)/(I32-U32)][bits]
		if *slot == 0 {
			*slot = m.New(Const, t, bits)
		}
		return *slot
	}
	key := constantKey{bits, int64(t)}
	v, ok := m.constants[key]
	if !ok {
		v = m.New(Const, t, bits)
		m.constants[key] = v
	}
	return v
}

// Zero is the zero value of t.
func (m *Module) Zero(t TypeID) Value { return m.Const(t, 0) }

// Uint is a u32 constant.
func (m *Module) Uint(n uint32) Value { return m.Const(U32, uint64(n)) }

// Truth is a bool constant.
func (m *Module) Truth(b bool) Value {
	if b {
		return m.Const(Bool, 1)
	}
	return m.Const(Bool, 0)
}

// ConstComposite is the constant of type t with the given parts, one for each component, column, element or member.
func (m *Module) ConstComposite(t TypeID, parts []Value) Value {
	if t.Numeric() && !slices.ContainsFunc(parts, func(v Value) bool { return v != parts[0] }) {
		return m.Const(t, m.Insts[parts[0]].Imm)
	}
	key := binary.LittleEndian.AppendUint32(make([]byte, 0, 32), uint32(t))
	for _, part := range parts {
		key = binary.LittleEndian.AppendUint32(key, uint32(part))
	}
	v, ok := m.composites[string(key)]
	if !ok {
		v = m.New(Composite, t, 0, parts...)
		m.composites[string(key)] = v
	}
	return v
}

// IsConstant reports whether v is a Const or a Composite.
func (m *Module) IsConstant(v Value) bool { return m.Op(v) == Const || m.Op(v) == Composite }

// Bits gives the bits of v, if it is a constant scalar or a vector of equal constants.
func (m *Module) Bits(v Value) (bits uint64, ok bool) {
	inst := &m.Insts[v]
	return inst.Imm, inst.Op == Const && inst.Type.Numeric()
}

// ConstPart is part i of the constant v.
func (m *Module) ConstPart(v Value, i uint32) Value {
	if m.Op(v) == Composite {
		return m.Args(v)[i]
	}
	return m.Const(m.Part(m.TypeOf(v), i), m.Insts[v].Imm)
}
