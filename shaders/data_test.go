package shaders

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
)

// check is rapid.Check with a source of bulk data, which would be too slow to draw.
func check(t *testing.T, property func(*rapid.T, *rand.Rand)) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) { property(t, seeded(rapid.Uint64().Draw(t, "seed"))) })
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// drawLength favours the smallest lengths and those around whole tiles.
func drawLength(t *rapid.T, tile int) int {
	nearTiles := rapid.Custom(func(t *rapid.T) int {
		return rapid.IntRange(1, 2).Draw(t, "tiles")*tile + rapid.IntRange(-5, 5).Draw(t, "excess")
	})
	return rapid.OneOf(rapid.IntRange(0, 9), rapid.IntRange(0, 3*tile), nearTiles).Draw(t, "length")
}

func generate[T any](n int, element func() T) []T {
	data := make([]T, n)
	for i := range data {
		data[i] = element()
	}
	return data
}

func fromBits[T Scalar](bits uint64) T {
	switch elementOf[T]() {
	case f32:
		return T(math.Float32frombits(uint32(bits)))
	case f64:
		return T(math.Float64frombits(bits))
	default:
		return T(bits)
	}
}

// extremes are the ends of the integer ranges and, as floats, zeros, subnormals, infinities and NaNs of both signs.
func extremes(e element) []uint64 {
	sign, infinity, quiet := uint64(1<<31), uint64(0x7f800000), uint64(1<<22)
	if e.bytes == 8 {
		sign, infinity, quiet = 1<<63, 0x7ff<<52, 1<<51
	}
	var all []uint64
	for _, bits := range []uint64{0, 1, infinity - 1, infinity, infinity + 1, infinity | quiet, sign - 1} {
		all = append(all, bits, bits|sign)
	}
	return all
}

// anyBits gives elements that are random, or share most of their bits, or are a few extremes.
func anyBits[T Scalar](random *rand.Rand, n int) []T {
	halfMask := func() uint64 {
		return []uint64{math.MaxUint32, 0xbfffffff, 0x3fffffff, 0x80000003, 0x0f0000f0, 0}[random.IntN(6)]
	}
	mask, all := halfMask()<<32|halfMask(), extremes(elementOf[T]())
	few := generate(1+random.IntN(4), func() uint64 { return all[random.IntN(len(all))] })
	oneIn := []int{1, 10, n + 1, math.MaxInt}[random.IntN(4)]
	return generate(n, func() T {
		if random.IntN(oneIn) == 0 {
			return fromBits[T](few[random.IntN(len(few))])
		}
		return fromBits[T](random.Uint64() & mask)
	})
}

// summable gives integers that overflow, or floats whose sums and products are exact in any order.
func summable[T Scalar](random *rand.Rand, n int) []T {
	if elementOf[T]().kind == float {
		return generate(n, func() T { return T(random.IntN(17)-8) / 4 })
	}
	return generate(n, func() T { return fromBits[T](random.Uint64()) })
}

// requireSameBits names the first difference, which a dump of both slices would bury.
func requireSameBits[T Scalar](t require.TestingT, want, got []T) {
	require.Equal(t, len(want), len(got), "length")
	for i := range want {
		if bitsOf(want[i]) != bitsOf(got[i]) {
			require.Fail(t, fmt.Sprintf("element %d of %d is %v (%#x), want %v (%#x)", i, len(want), got[i], bitsOf(got[i]), want[i], bitsOf(want[i])))
		}
	}
}

// toFloat rounds to any Float, and fromFloat converts back exactly.
func toFloat[T Float](x float64) T {
	switch elementOf[T]() {
	case f16:
		return T(vkcompute.ToFloat16(float32(x)))
	case bf16:
		return T(vkcompute.ToBFloat16(float32(x)))
	default:
		return T(x)
	}
}

func fromFloat[T Float](x T) float64 {
	switch elementOf[T]() {
	case f16:
		return float64(vkcompute.Float16(x).Float32())
	case bf16:
		return float64(vkcompute.BFloat16(x).Float32())
	default:
		return float64(x)
	}
}
