package shaders

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

func transposeInGo[T any](src []T, shape, order []int) []T {
	dst, index := make([]T, len(src)), make([]int, len(shape))
	for _, x := range src {
		at := 0
		for _, axis := range order {
			at = at*shape[axis] + index[axis]
		}
		dst[at] = x
		for axis := len(shape) - 1; axis >= 0; axis-- {
			if index[axis] = (index[axis] + 1) % shape[axis]; index[axis] != 0 {
				break
			}
		}
	}
	return dst
}

func checkTranspose[T comparable](t testerWithContext, r rig, element func() T, shape, order []int, onSlices bool) {
	src := generate(new(plan).volume("shape", shape...), element)
	got := make([]T, len(src))
	if onSlices {
		require.NoError(t, Transpose(t.Context(), r.device, got, src, shape, order))
	} else {
		b := padded[T]{r.device.NewBatch(), element()}
		dst := b.buffer(repeated(b.filler, len(src)))
		require.NoError(t, AddTranspose(b.Batch, dst, b.buffer(src), shape, order))
		got = b.result(t, dst)
	}
	for i, want := range transposeInGo(src, shape, order) {
		if got[i] != want {
			require.Fail(t, fmt.Sprintf("element %d of %v in the order %v is %v, want %v", i, shape, order, got[i], want))
		}
	}
}

func TestTransposeMatchesGo(t *testing.T) {
	tests := []func(*testing.T, rig){
		testTranspose(func(x uint64) uint32 { return uint32(x) }),
		testTranspose(func(x uint64) uint64 { return x }),
		testTranspose(func(x uint64) vkcompute.Float16 { return vkcompute.Float16(x) }),
	}
	if r := newRig(t); r.isBrief() {
		tests = tests[:1]
	} else if r.isThorough() {
		tests = append(tests,
			testTranspose(func(x uint64) [3]byte { return [3]byte{byte(x), byte(x >> 8), byte(x >> 16)} }),
			testTranspose(func(x uint64) [2]uint64 { return [2]uint64{x, ^x} }),
			testTranspose(func(x uint64) byte { return byte(x) }))
	}
	forAllTypes(t, tests...)
}

func testTranspose[T comparable](fromBits func(uint64) T) func(*testing.T, rig) {
	return func(t *testing.T, r rig) {
		check(t, func(t *rapid.T, random *rand.Rand) {
			shape, room := make([]int, rapid.IntRange(0, 6).Draw(t, "axes")), 10_000
			for _, axis := range random.Perm(len(shape)) {
				shape[axis] = min(1+random.IntN([]int{3, 8, 150, 150, 2000}[random.IntN(5)]), room)
				room /= shape[axis]
			}
			if len(shape) > 0 && random.IntN(20) == 0 {
				shape[0] = 0
			}
			checkTranspose(t, r, func() T { return fromBits(random.Uint64()) }, shape, random.Perm(len(shape)), rapid.Bool().Draw(t, "slices"))
		})
	}
}

func TestTransposeSwapsTheLastTwoAxesByDefault(t *testing.T) {
	src, got := indices(2*3*4), make([]uint32, 2*3*4)
	require.NoError(t, Transpose(t.Context(), newRig(t).device, got, src, []int{2, 3, 4}, nil))
	require.Equal(t, transposeInGo(src, []int{2, 3, 4}, []int{0, 2, 1}), got)
}

func TestTransposeOfLargeArrays(t *testing.T) {
	r, side, random := newRig(t), 3001, seeded(1)
	if r.isSoftware() || testing.Short() {
		side = 301
	}
	checkTranspose(t, r, func() byte { return byte(random.Uint32()) }, []int{side, side + 2}, []int{1, 0}, false)
	if r.isBrief() { // TestTransposeMatchesGo has the kernels for words
		return
	}
	checkTranspose(t, r, random.Uint32, []int{side, side + 2}, []int{1, 0}, false)
	checkTranspose(t, r, func() [3]uint32 { return [3]uint32{random.Uint32(), 1, 2} }, []int{side, 3}, []int{1, 0}, true)
	checkTranspose(t, r, random.Uint32, []int{2, 61, 2, 3, 2, 2, 2, 47}, []int{6, 4, 7, 2, 0, 5, 3, 1}, true)
}

func TestTransposeRefusals(t *testing.T) {
	r := newRig(t)
	b, ctx, temp, shape := r.device.NewBatch(), t.Context(), resident.Temp[int16], []int{2, 3}
	requireRefusedArguments(t, []refusedArgument{
		{"order", AddTranspose(b, temp(6), temp(6), shape, []int{1, 1})},
		{"order", AddTranspose(b, temp(6), temp(6), shape, []int{0})},
		{"order", AddTranspose(b, temp(6), temp(6), shape, []int{1, 2})},
		{"shape", AddTranspose(b, temp(6), temp(6), []int{6}, nil)},
		{"shape", AddTranspose(b, temp(6), temp(6), []int{-2, -3}, nil)},
		{"src", AddTranspose(b, temp(6), temp(5), shape, nil)},
		{"dst", AddTranspose(b, nil, temp(6), shape, nil)},
		{"dst", Transpose(ctx, r.device, make([]int16, 7), make([]int16, 6), shape, nil)},
		{"src", Transpose(ctx, r.device, make([]struct{}, 6), make([]struct{}, 6), shape, nil)},
	}...)
	reversed := []int{8, 7, 6, 5, 4, 3, 2, 1, 0}
	require.ErrorAs(t, AddTranspose(b, temp(512), temp(512), slices.Repeat([]int{2}, 9), reversed), new(*vkerr.LimitError))
	beyond := r.bindingWords + 1
	require.ErrorAs(t, AddTranspose(b, temp(2*beyond), temp(2*beyond), []int{2, beyond}, nil), new(*vkerr.LimitError))
	require.Zero(t, b.Len())
}

func transposeWithoutRaces(t *testing.T, r rig) {
	random := seeded(1)
	checkTranspose(t, r, func() uint16 { return uint16(random.Uint32()) }, []int{101, 99}, []int{1, 0}, true)
	if r.isThorough() {
		checkTranspose(t, r, random.Uint32, []int{101, 5, 3}, []int{1, 0, 2}, true)
	}
}

func transposeCalls(_ rig, b *vkcompute.Batch) error {
	return errors.Join(AddTranspose(b, temp[byte](), temp[byte](), nil, nil), AddTranspose(b, temp[uint16](), temp[uint16](), nil, nil),
		AddTranspose(b, temp[uint32](), temp[uint32](), nil, nil), AddTranspose(b, temp[uint64](), temp[uint64](), nil, nil))
}

// BenchmarkTranspose transposes a square float32 matrix.
func BenchmarkTranspose(b *testing.B) {
	overSizes(b, []int{128, 512, 2048, 8192}, func(b bench) {
		n := b.n * b.n
		dst, src := benchNormals[float32](b, n), benchNormals[float32](b, n)
		b.onBuffers(8*n, func(batch *vkcompute.Batch) error { return AddTranspose(batch, dst, src, []int{b.n, b.n}, nil) })
	})
}
