package shaders

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
)

func matMulInGo[T Number](c, a, b []T, rows, inner, cols int) []T {
	clear(c)
	for i := range rows {
		line := c[i*cols:][:cols]
		for k, x := range a[i*inner:][:inner] {
			for j, y := range b[k*cols:][:cols] {
				line[j] += x * y
			}
		}
	}
	return c
}

// requireProduct compares values, since the sign of a sum that is zero depends on its order.
func requireProduct[T Number](t require.TestingT, c, a, b []T, rows, inner, cols int) {
	for i, want := range matMulInGo(make([]T, len(c)), a, b, rows, inner, cols) {
		if c[i] != want {
			require.Equal(t, want, c[i], "row %d, column %d of %dx%dx%d", i/cols, i%cols, rows, inner, cols)
		}
	}
}

func TestMatMulMatchesGo(t *testing.T) {
	forAllTypes(t, testMatMul[uint32], testMatMul[int32], testMatMul[float32])
}

func testMatMul[T Number](t *testing.T, r rig) {
	if !testing.Short() { // large tiles are slow to compile
		r.largeTilesFrom = 1
	}
	check(t, func(t *rapid.T, random *rand.Rand) {
		multiple := rapid.SampledFrom([]int{4, 1}).Draw(t, "multiple")
		size := rapid.OneOf(rapid.IntRange(60, 140), rapid.IntRange(0, 20), rapid.IntRange(250, 270))
		rows, inner, cols := size.Draw(t, "rows"), roundUp(size.Draw(t, "inner"), multiple), roundUp(size.Draw(t, "cols"), multiple)
		a, b, c := summable[T](random, rows*inner), summable[T](random, inner*cols), repeated[T](7, rows*cols)
		require.NoError(t, MatMul(t.Context(), r.device, c, a, b, rows, inner, cols))
		requireProduct(t, c, a, b, rows, inner, cols)
	})
}

func TestMatMulOfExtremeShapes(t *testing.T) {
	inCheckedMode(t, func(t *testing.T, r rig) {
		r.largeTilesFrom = 1
		for _, shape := range [][3]int{{1, 2*dotsDepth + 1, 1}, {65, tiledDepth + 4, 68}, {9, 2*tiledDepth + 3, 127}, {300, 300, 1}, {1, 1, 70_001}, {5, 0, 5}} {
			rows, inner, cols := shape[0], shape[1], shape[2]
			a, b := summable[uint32](seeded(1), rows*inner), summable[uint32](seeded(2), inner*cols)
			c := bufferOf(t, r, repeated[uint32](7, rows*cols))
			r.runAdded(t, func(batch *vkcompute.Batch) error {
				return AddMatMul(batch, c, bufferOf(t, r, a), bufferOf(t, r, b), rows, inner, cols)
			})
			requireProduct(t, contents(t, c), a, b, rows, inner, cols)
		}
	})
}

func TestMatMulKeepsAnInfinityToItsRowAndColumn(t *testing.T) {
	infinity := float32(math.Inf(1))
	a, b, c := repeated[float32](1, 9), repeated[float32](1, 9), make([]float32, 9)
	a[0], b[0] = infinity, infinity
	require.NoError(t, MatMul(t.Context(), newRig(t).device, c, a, b, 3, 3, 3))
	require.Equal(t, []float32{infinity, infinity, infinity, infinity, 3, 3, infinity, 3, 3}, c)
}

func multiplyWithoutRaces(t *testing.T, r rig) {
	for _, shape := range [][3]int{{17, tiledDepth + 3, 61}, {3, 300, 1}} {
		rows, inner, cols := shape[0], shape[1], shape[2]
		product := make([]float32, rows*cols)
		require.NoError(t, MatMul(t.Context(), r.device, product, repeated(float32(1), rows*inner), repeated(float32(1), inner*cols), rows, inner, cols))
		assert.Equal(t, repeated(float32(inner), rows*cols), product)
	}
}

func multiplyCalls(_ rig, b *vkcompute.Batch) error {
	return errors.Join(AddMatMul(b, temp[uint32](), temp[uint32](), temp[uint32](), 1, 1, 1),
		AddMatMul(b, temp[float32](), temp[float32](), temp[float32](), 1, 1, 1))
}
