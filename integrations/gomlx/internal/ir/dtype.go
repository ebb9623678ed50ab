package ir

import (
	"math"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/dtypes/bfloat16"
	"github.com/gomlx/compute/dtypes/float16"
)

// Bits is the room that an element takes. A Bool takes a byte, and the first of packed elements has the lowest bits.
func Bits(dtype dtypes.DType) int {
	if dtype == dtypes.Bool {
		return 8
	}
	return dtype.Bits()
}

// IsSigned reports whether a type is a signed integer, packed or not.
func IsSigned(dtype dtypes.DType) bool {
	switch dtype {
	case dtypes.Int2, dtypes.Int4, dtypes.Int8, dtypes.Int16, dtypes.Int32, dtypes.Int64:
		return true
	}
	return false
}

// IsHalf reports whether a type is a float of 16 bits.
func IsHalf(dtype dtypes.DType) bool { return dtype == dtypes.Float16 || dtype == dtypes.BFloat16 }

// Wide is the type of at least 32 bits that holds all values of another.
func Wide(dtype dtypes.DType) dtypes.DType {
	switch {
	case Bits(dtype) >= 32:
		return dtype
	case dtype.IsFloat():
		return dtypes.Float32
	case IsSigned(dtype):
		return dtypes.Int32
	}
	return dtypes.Uint32
}

// LibraryType is the type in which package shaders works on another: the same, unless that is a small integer or a
// 16-bit float that the device lacks.
func (g *Graph) LibraryType(dtype dtypes.DType) dtypes.DType {
	if dtype == dtypes.Float16 && g.Features.Float16 || dtype == dtypes.BFloat16 && g.Features.Int16 {
		return dtype
	}
	return Wide(dtype)
}

func mask(dtype dtypes.DType) uint64 { return math.MaxUint64 >> (64 - Bits(dtype)) }

func bitsAt(data []byte, dtype dtypes.DType, index int) (bits uint64) {
	first := index * Bits(dtype)
	for i := range (Bits(dtype) + 7) / 8 {
		bits |= uint64(data[first/8+i]) << (8 * i)
	}
	return bits >> (first % 8) & mask(dtype)
}

// IntOf gives the integer that the low bits of a number stand for.
func IntOf(dtype dtypes.DType, bits uint64) int64 {
	if spare := 64 - Bits(dtype); IsSigned(dtype) {
		return int64(bits) << spare >> spare
	}
	return int64(bits & mask(dtype))
}

// IntAt reads an element of an array of integers or Bools.
func IntAt(data []byte, dtype dtypes.DType, index int) int64 {
	return IntOf(dtype, bitsAt(data, dtype, index))
}

// Number gives the value of a tensor that is one literal throughout.
func (x Tensor) Number() (value float64, ok bool) {
	switch bits := x.Node.Bits; {
	case x.Node.Kind != Literal:
		return 0, false
	case x.DType() == dtypes.Float16:
		return float16.Float16(bits).Float64(), true
	case x.DType() == dtypes.BFloat16:
		return bfloat16.BFloat16(bits).Float64(), true
	case x.DType() == dtypes.Float32:
		return float64(math.Float32frombits(uint32(bits))), true
	case x.DType() == dtypes.Float64:
		return math.Float64frombits(bits), true
	default:
		return float64(IntOf(x.DType(), bits)), true
	}
}
