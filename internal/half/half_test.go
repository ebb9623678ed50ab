package half

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKnownValues(t *testing.T) {
	for bits, value := range map[uint16]float64{0: 0, 1: 0x1p-24, 0x400: 0x1p-14, 0x3c00: 1, 0xc000: -2, 0x7bff: 65504, 0xfc00: math.Inf(-1)} {
		require.Equal(t, value, ToFloat(bits))
		require.Equal(t, bits, FromFloat(value))
	}
	require.True(t, math.IsNaN(ToFloat(FromFloat(math.NaN()))))
	require.Equal(t, uint16(0x7c00), FromFloat(65520))
	require.Equal(t, uint16(0x8000), FromFloat(-1e-30))
}

func TestEveryGapRoundsToTheNearestEven(t *testing.T) {
	for bits := uint16(0); bits < 0x7bff; bits++ {
		middle := (ToFloat(bits) + ToFloat(bits+1)) / 2
		got := [...]uint16{FromFloat(ToFloat(bits)), FromFloat(math.Nextafter(middle, 0)), FromFloat(middle), FromFloat(math.Nextafter(middle, 1e9))}
		require.Equal(t, [...]uint16{bits, bits, bits + bits&1, bits + 1}, got)
	}
}

func TestConversionsOnTheBitsAgreeWithTheArithmetic(t *testing.T) {
	for i := range uint32(1 << 16) {
		f := ToFloat32(uint16(i))
		if want := float32(ToFloat(uint16(i))); math.Float32bits(f) != math.Float32bits(want) {
			t.Fatalf("%#x gives %v, want %v", i, f, want)
		}
		// The half, its tie with the next and the floats beside that, and a float of any exponent.
		tie := math.Float32bits((f + min(ToFloat32(uint16(i+1)), 1<<16)) / 2)
		for _, bits := range [...]uint32{math.Float32bits(f), tie - 1, tie, tie + 1, i * 0x10001} {
			if f := math.Float32frombits(bits); FromFloat32(f) != FromFloat(float64(f)) {
				t.Fatalf("%v gives %#x, want %#x", f, FromFloat32(f), FromFloat(float64(f)))
			}
		}
	}
}
