package vkcompute_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
)

func TestBFloat16RoundsToTheNearestAndTiesToEven(t *testing.T) {
	const infinity = 0x7f80
	for low := range vkcompute.BFloat16(infinity) {
		middle := uint32(low)<<16 | 0x8000
		for bits, want := range map[uint32]vkcompute.BFloat16{uint32(low) << 16: low, middle - 1: low, middle: low + low&1, middle + 1: low + 1} {
			f := math.Float32frombits(bits)
			if vkcompute.ToBFloat16(f) != want || vkcompute.ToBFloat16(-f) != want|0x8000 {
				t.Fatalf("%#x gives %#x, want %#x", bits, vkcompute.ToBFloat16(f), want)
			}
		}
	}
}

func TestBFloat16KeepsNaN(t *testing.T) {
	for _, bits := range []uint32{0x7f800001, 0x7fc00000, 0x7fffffff, 0xffffffff} {
		require.True(t, math.IsNaN(float64(vkcompute.ToBFloat16(math.Float32frombits(bits)).Float32())), "%#x", bits)
	}
}

func TestBFloat16PrintsAsANumber(t *testing.T) {
	f := vkcompute.ToBFloat16(-1.5)
	require.Equal(t, "-1.5 -1.5 -1.50 bfc0 0xbfc0", fmt.Sprintf("%v %s %.2f %x %#v", f, f, f, f, f))
}
