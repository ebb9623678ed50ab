package vkcompute

import "github.com/vkcompute/vkcompute/internal/half"

// Float16 holds the bits of a WGSL f16: an IEEE 754 half-precision number.
type Float16 uint16

// ToFloat16 rounds to the nearest f16, ties to even. What is too large becomes an infinity.
func ToFloat16(f float32) Float16 { return Float16(half.FromFloat(float64(f))) }

// Float32 converts exactly.
func (f Float16) Float32() float32 { return float32(half.ToFloat(uint16(f))) }
