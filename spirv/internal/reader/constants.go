package reader

import (
	"fmt"
	"math"

	"github.com/vkcompute/vkcompute/internal/half"
	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// scalarType is a boolean, integer or float type.
type scalarType struct {
	id       uint32
	op       spv.Op
	width    int
	isSigned bool
}

// scalar is the value of a constant.
type scalar struct {
	scalarType
	// bits is 0 above the type's width.
	bits uint64
}

func (b *Binary) scalarType(id uint32) (t scalarType, ok bool) {
	in := b.definitions[id]
	t = scalarType{id: id, op: in.Op(), width: int(in.Word(2))}
	switch t.op {
	case spv.OpTypeBool:
		t.width = 1
		return t, true
	case spv.OpTypeInt:
		t.isSigned = in[3] != 0
		return t, t.width == 8 || t.width == 16 || t.width == 32 || t.width == 64
	}
	return t, t.op == spv.OpTypeFloat && (t.width == 16 || t.width == 32 || t.width == 64)
}

// scalar reads a constant, or the default of a specialisation constant. An OpUndef is 0.
func (b *Binary) scalar(id uint32) (value scalar, ok bool) {
	in := b.definitions[id]
	t, ok := b.scalarType(in.Word(1))
	if !ok {
		return scalar{}, false
	}
	switch in.Op() {
	case spv.OpConstant, spv.OpSpecConstant:
		return t.of(uint64(in[3]) | uint64(in.Word(4))<<32), true
	case spv.OpConstantTrue, spv.OpSpecConstantTrue:
		return t.of(1), true
	case spv.OpConstantFalse, spv.OpSpecConstantFalse, spv.OpConstantNull, spv.OpUndef:
		return t.of(0), true
	}
	return scalar{}, false
}

// Length returns the number of elements of an array type, which [Entry.Specialize] has checked.
func (b *Binary) Length(array Instruction) uint32 {
	length, _ := b.scalar(array[3])
	return uint32(length.bits)
}

// String spells the type as WGSL does.
func (t scalarType) String() string {
	switch {
	case t.op == spv.OpTypeBool:
		return "bool"
	case t.op == spv.OpTypeFloat:
		return fmt.Sprint("f", t.width)
	case t.isSigned:
		return fmt.Sprint("i", t.width)
	}
	return fmt.Sprint("u", t.width)
}

// of wraps bits to the type's width.
func (t scalarType) of(bits uint64) scalar { return scalar{t, bits & (1<<t.width - 1)} }

// ofFloat rounds to the nearest value, or to an infinity.
func (t scalarType) ofFloat(f float64) scalar {
	switch t.width {
	case 16:
		return t.of(uint64(half.FromFloat(f)))
	case 32:
		return t.of(uint64(math.Float32bits(float32(f))))
	}
	return t.of(math.Float64bits(f))
}

// hold converts a host's value, if it fits.
func (t scalarType) hold(given override.Value) (value scalar, fits bool) {
	switch f := given.Float64(); {
	case math.IsNaN(f):
		return value, false
	case t.op == spv.OpTypeBool:
		return t.of(bit(f != 0)), true
	case t.op == spv.OpTypeFloat:
		value = t.ofFloat(f)
		return value, math.IsInf(value.float(), 0) == math.IsInf(f, 0)
	}
	bits, fits := given.Bits(t.width, t.isSigned)
	return t.of(bits), fits
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// signed reads the bits as a signed integer, whatever the type says: each operation has its own view.
func (s scalar) signed() int64 { return int64(s.bits<<(64-s.width)) >> (64 - s.width) }

func (s scalar) float() float64 {
	switch s.width {
	case 16:
		return half.ToFloat(uint16(s.bits))
	case 32:
		return float64(math.Float32frombits(uint32(s.bits)))
	}
	return math.Float64frombits(s.bits)
}

// text writes the value as a host would give it.
func (s scalar) text() string {
	switch {
	case s.op == spv.OpTypeBool:
		return fmt.Sprint(s.bits != 0)
	case s.op == spv.OpTypeFloat && s.width == 64:
		return fmt.Sprint(s.float())
	case s.op == spv.OpTypeFloat:
		return fmt.Sprint(float32(s.float()))
	case s.isSigned:
		return fmt.Sprint(s.signed())
	}
	return fmt.Sprint(s.bits)
}

// declaration returns the instruction that gives id this value.
func (s scalar) declaration(id uint32) Instruction {
	head, bits := []uint32{s.id, id}, s.bits
	if s.isSigned {
		bits = uint64(s.signed()) // a narrow literal is extended by its sign
	}
	switch {
	case s.op == spv.OpTypeBool && bits != 0:
		return instruction(spv.OpConstantTrue, head)
	case s.op == spv.OpTypeBool:
		return instruction(spv.OpConstantFalse, head)
	case s.width == 64:
		return instruction(spv.OpConstant, head, []uint32{uint32(bits), uint32(bits >> 32)})
	}
	return instruction(spv.OpConstant, head, []uint32{uint32(bits)})
}
