package shaders

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
)

// rig is a device whose kernels are tuned for a test.
type rig struct {
	*tuning
	device *vkcompute.Device
}

func newRig(t testing.TB) rig {
	device := gputest.Open(t)
	r := rig{&libraryOf(device).tuning, device}
	if testing.Short() {
		r.shortenLoops()
	}
	return r
}

// shortenLoops spares a software device most of its compile time, which goes on unrolled loops.
func (r rig) shortenLoops() {
	if r.isSoftware() {
		r.sortItems, r.reduceRows = 3, 2
	}
}

// asShipped runs a test on the kernels that users get, apart from what -short shortens.
func asShipped(t *testing.T, test func(*testing.T, rig)) {
	t.Run("shipped", func(t *testing.T) { test(t, newRig(t)) })
}

// inCheckedMode runs a test where any bad index traps, with the widest workgroups, and reductions of many levels.
func inCheckedMode(t *testing.T, test func(*testing.T, rig)) {
	t.Run("checked", func(t *testing.T) {
		r := newRig(t)
		limits := r.device.Adapter().Limits
		r.checked, r.width, r.reduceRows = true, widest(&limits), 1
		test(t, r)
	})
}

// onLeastDevice runs a test in checked mode with the least that Vulkan promises.
func onLeastDevice(t *testing.T, test func(*testing.T, rig)) {
	t.Run("least", func(t *testing.T) {
		r := newRig(t)
		r.checked, r.subgroups, r.width = true, false, 128
		r.shortenLoops()
		test(t, r)
	})
}

// forAllTypes runs a test of each element type. Compiling is most of the cost, so on a software device each type gets
// one of the three tunings, and -short leaves out the second; a GPU runs all nine.
func forAllTypes(t *testing.T, u32, i32, f32 func(*testing.T, rig)) {
	tunings := []func(*testing.T, func(*testing.T, rig)){asShipped, onLeastDevice, inCheckedMode}
	software := newRig(t).isSoftware()
	for i, test := range []func(*testing.T, rig){u32, i32, f32} {
		if software && testing.Short() && i == 1 {
			continue
		}
		t.Run([]string{"uint32", "int32", "float32"}[i], func(t *testing.T) {
			for j, tuned := range tunings {
				if i == j || !software {
					tuned(t, test)
				}
			}
		})
	}
}

// isSoftware sees through a profile that presents lavapipe as a discrete GPU.
func (r rig) isSoftware() bool {
	adapter := r.device.Adapter()
	return adapter.Type == vk.PhysicalDeviceTypeCPU || strings.Contains(adapter.Name, "llvmpipe")
}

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

func fromBits[T Number](bits uint32) T {
	switch kindOf[T]() {
	case float:
		return T(math.Float32frombits(bits))
	case signed:
		return T(int32(bits))
	default:
		return T(bits)
	}
}

// extremes are the ends of the integer ranges and, as floats, zeros, subnormals, infinities and NaNs of both signs.
var extremes = []uint32{0, 1, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc00000, 0x7fffffff,
	0x80000000, 0x80000001, 0xff7fffff, 0xff800000, 0xff800001, 0xffc00000, 0xffffffff}

// anyBits gives elements that are random, or share most of their bits, or are a few extremes.
func anyBits[T Number](random *rand.Rand, n int) []T {
	mask := []uint32{math.MaxUint32, 0xbfffffff, 0x3fffffff, 0x80000003, 0x0f0000f0, 0}[random.IntN(6)]
	few := generate(1+random.IntN(4), func() uint32 { return extremes[random.IntN(len(extremes))] })
	oneIn := []int{1, 10, n + 1, math.MaxInt}[random.IntN(4)]
	return generate(n, func() T {
		if random.IntN(oneIn) == 0 {
			return fromBits[T](few[random.IntN(len(few))])
		}
		return fromBits[T](random.Uint32() & mask)
	})
}

// summable gives integers that overflow, or floats whose sums and products are exact in any order.
func summable[T Number](random *rand.Rand, n int) []T {
	if kindOf[T]() == float {
		return generate(n, func() T { return T(random.IntN(17)-8) / 4 })
	}
	return generate(n, func() T { return fromBits[T](random.Uint32()) })
}

// requireSameBits names the first difference, which a dump of both slices would bury.
func requireSameBits[T Number](t require.TestingT, want, got []T) {
	require.Equal(t, len(want), len(got), "length")
	for i := range want {
		if bitsOf(want[i]) != bitsOf(got[i]) {
			require.Fail(t, fmt.Sprintf("element %d of %d is %v (%#x), want %v (%#x)", i, len(want), got[i], bitsOf(got[i]), want[i], bitsOf(want[i])))
		}
	}
}

// bufferOf gives a buffer that the device frees when the test ends.
func bufferOf[T any](t testing.TB, r rig, data []T) *resident.Buffer[T] {
	t.Helper()
	b, err := resident.From(t.Context(), r.device, data)
	require.NoError(t, err)
	return b
}

func contents[T any](t testing.TB, b *resident.Buffer[T]) []T {
	t.Helper()
	data, err := b.Download(t.Context())
	require.NoError(t, err)
	return data
}

// runAdded runs what one Add function adds.
func (r rig) runAdded(t testing.TB, add func(*vkcompute.Batch) error) {
	t.Helper()
	batch := r.device.NewBatch()
	require.NoError(t, add(batch))
	require.NoError(t, batch.Run(t.Context()))
}

func repeated[T any](element T, n int) []T { return slices.Repeat([]T{element}, n) }
