package precision_test

import (
	"testing"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

func TestSixteenBitOperatorsFollowGo(t *testing.T) {
	t.Run("i16", func(t *testing.T) { testShortOperators[int16](t, integerType{"i16", 16, true}) })
	t.Run("u16", func(t *testing.T) { testShortOperators[uint16](t, integerType{"u16", 16, false}) })
}

func testShortOperators[T int16 | uint16](t *testing.T, integer integerType) {
	device := gputest.Open(t)
	if !device.Adapter().Features.Int16 {
		t.Skip("the device lacks", integer.name)
	}
	number := map[bool]T{true: 1}
	divisor := func(y T) T { return y + number[y == 0] }
	// The later ones have ranges that the compiler knows, and that wrap only in 16 bits.
	operators := []struct {
		wgsl string
		want func(x, y T) T
	}{
		{"x + y", func(x, y T) T { return x + y }},
		{"x - y", func(x, y T) T { return x - y }},
		{"x * y", func(x, y T) T { return x * y }},
		{"x / y", func(x, y T) T { return x / divisor(y) }},
		{"(vec2(x) % vec2(1, y)).y", func(x, y T) T { return x % divisor(y) }},
		{"x / 7 + x % 8", func(x, _ T) T { return x/7 + x%8 }},
		{"x << u32(y)", func(x, y T) T { return x << (y & 15) }},
		{"(vec2(x) >> vec2(0, u32(y))).y", func(x, y T) T { return x >> (y & 15) }},
		{"~x ^ (x | y)", func(x, y T) T { return ^x ^ (x | y) }},
		{"clamp(x, 3, y)", func(x, y T) T { return min(max(x, 3), y) }},
		{"abs(x)", func(x, _ T) T { return x - 2*x*number[x < 0] }},
		// NVIDIA's driver misplaces such negations in 32 bits.
		{"max(y, abs(x))", func(x, y T) T { return max(y, x-2*x*number[x < 0]) }},
		{"min(y, 0 - x)", func(x, y T) T { return min(y, -x) }},
		{"max(y, ~x + 1)", func(x, y T) T { return max(y, -x) }},
		{"T(max(i32(y), i32(x * ~T(0))) >> 1)", func(x, y T) T { return max(y, -x) >> 1 }},
		{"T(i32(x) >> 16)", func(x, _ T) T { return -number[x < 0] }},
		{"T(u32(x) > 40000)", func(x, _ T) T { return number[uint32(x) > 40000] }},
		{"T(f32(x) < f32(y))", func(x, y T) T { return number[x < y] }},
		{"T((x & 511) * (y & 511) < 600)", func(x, y T) T { return number[(x&511)*(y&511) < 600] }},
		{"T((x & 32767) + 32767 + (y & 3) >= 32767)", func(x, y T) T { return number[x&32767+32767+y&3 >= 32767] }},
		{"T(T(u32(x) & 0x1ffff) >= 0)", func(x, _ T) T { return number[x >= 0] }},
		{"((x & 255) << 9) / 3", func(x, _ T) T { return x & 255 << 9 / 3 }},
		{"array(T(1), 2, 3)[min(x & 255, 2)]", func(x, _ T) T { return min(x&255, 2) + 1 }},
	}
	var calls []string
	for _, operator := range operators {
		calls = append(calls, operator.wgsl)
	}
	var inputs []bitOperands
	edges := []uint64{0, 1, 2, 15, 16, 128, 255, 256, 511, 0x1234, 0x7fff, 0x8000, 0x8001, 0xabcd, 0xfffe, 0xffff}
	for _, x := range edges {
		for _, y := range edges {
			inputs = append(inputs, bitOperands{x, y})
		}
	}
	for i, got := range integer.evaluate(t, device, calls, inputs) {
		x, y, operator := T(inputs[i/len(calls)][0]), T(inputs[i/len(calls)][1]), operators[i%len(calls)]
		if want := operator.want(x, y); T(got) != want {
			t.Fatalf("%s for %d and %d: got %d, want %d", operator.wgsl, x, y, T(got), want)
		}
	}
}
