package shaders

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// sumsInGo gives the exclusive scan in [:n] and the inclusive one in [1:].
func sumsInGo[T Scalar](data []T) []T {
	sums := make([]T, len(data)+1)
	for i, x := range data {
		sums[i+1] = sums[i] + x
	}
	return sums
}

func TestScanMatchesGo(t *testing.T) {
	forTypes(t, testScan[uint32], testScan[float64], testScan[float32], testScan[int64], testScan[int32])
}

func testScan[T Scalar](t *testing.T, r rig) {
	r.needArithmetic(t, elementOf[T]())
	check(t, func(t *rapid.T, random *rand.Rand) {
		r.lag = rapid.IntRange(1, 3).Draw(t, "lag")
		n := drawLength(t, r.tileOf(r.scanRows))
		src, got := summable[T](random, n), make([]T, n)
		sums := sumsInGo(src)
		want, scan, addScan := sums[:n], ExclusiveScan[T], AddExclusiveScan[T]
		if rapid.Bool().Draw(t, "inclusive") {
			want, scan, addScan = sums[1:], InclusiveScan[T], AddInclusiveScan[T]
		}
		switch rapid.SampledFrom([]string{"slices", "one slice", "buffers"}).Draw(t, "form") {
		case "slices":
			require.NoError(t, scan(t.Context(), r.device, got, src))
		case "one slice":
			got = src
			require.NoError(t, scan(t.Context(), r.device, got, got))
		default:
			batch, from, to := r.device.NewBatch(), resident.Temp[T](n), resident.Temp[T](n)
			batch.Transfer(resident.Write(from, 0, src))
			require.NoError(t, addScan(batch, to, from))
			batch.Transfer(resident.Read(to, 0, got))
			require.NoError(t, batch.Run(t.Context()))
		}
		requireSameBits(t, want, got)
	})
}

// A scan that subtracted an element from its inclusive sum would lose the small ones.
func testExclusiveScanIgnoresTheElementItself(t *testing.T) {
	data := repeated[float32](1, 400)
	data[399] = 1e30
	want := sumsInGo(data)[:400]
	require.NoError(t, ExclusiveScan(t.Context(), newRig(t).device, data, data))
	requireSameBits(t, want, data)
}

// A workgroup of 20 leaves a subgroup partly empty, and has tiles so small that there are more blocks of them than invocations.
func testScanWithPartialSubgroups(t *testing.T) {
	r := newRig(t)
	r.width, r.scanRows, r.checked = 20, 1, true
	data := summable[uint32](seeded(1), 80*20*20*2+4)
	buffer := bufferOf(t, r, data)
	r.runAdded(t, func(b *vkcompute.Batch) error { return AddInclusiveScan(b, buffer, buffer) })
	requireSameBits(t, sumsInGo(data)[1:], contents(t, buffer))
}

// A GPU's tiles have two bands, which a software device's own tuning never gives.
func testScanInTwoBands(t *testing.T) {
	r := newRig(t)
	r.width, r.scanRows, r.lag = 256, 4, 1
	data := summable[uint32](seeded(1), 3*r.tileOf(r.scanRows)-600)
	src, dst := bufferOf(t, r, data), bufferOf(t, r, data)
	r.runAdded(t, func(b *vkcompute.Batch) error { return AddInclusiveScan(b, dst, src) })
	requireSameBits(t, sumsInGo(data)[1:], contents(t, dst))
}

func scanWithoutRaces(t *testing.T, r rig) {
	for _, n := range []int{raggedLength(r), raggedLength(r) + 1} {
		data := bufferOf(t, r, repeated(uint32(1), n))
		r.runAdded(t, func(batch *vkcompute.Batch) error { return AddInclusiveScan(batch, data, data) })
		assert.Equal(t, uint32(n), contents(t, data)[n-1])
	}
	r.lag = 1
	n := 3 * r.tileOf(r.scanRows)
	dst, src := bufferOf(t, r, make([]uint32, n)), bufferOf(t, r, repeated(uint32(1), n))
	r.runAdded(t, func(batch *vkcompute.Batch) error { return AddInclusiveScan(batch, dst, src) })
	assert.Equal(t, uint32(n), contents(t, dst)[n-1])
}

func scanCalls(r rig, b *vkcompute.Batch) error {
	return errors.Join(
		ifComputable(r, func(dst, src *resident.Buffer[int64]) error { return AddInclusiveScan(b, dst, src) }),
		ifComputable(r, func(dst, src *resident.Buffer[float64]) error { return AddInclusiveScan(b, dst, src) }),
		AddInclusiveScan(b, temp[uint32](), temp[uint32]()), AddInclusiveScan(b, temp[float32](), temp[float32]()))
}
