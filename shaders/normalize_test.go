package shaders

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

// softmaxInGo works in place.
func softmaxInGo(row []float64) {
	greatest, sum := -math.MaxFloat64, 0.0
	for _, x := range row {
		greatest = max(greatest, x)
	}
	for i, x := range row {
		row[i] = math.Exp(x - greatest)
		sum += row[i]
	}
	for i := range row {
		row[i] /= max(sum, 1)
	}
}

func normInGo(row []float64, centered bool, epsilon float64) {
	n := float64(len(row))
	// The second round takes off what rounding left of the mean.
	for round := 0; centered && round < 2; round++ {
		sum := 0.0
		for _, x := range row {
			sum += x
		}
		for i := range row {
			row[i] -= sum / n
		}
	}
	squares := 0.0
	for _, x := range row {
		squares += x * x
	}
	for i := range row {
		row[i] /= max(math.Sqrt(squares/n+epsilon), math.SmallestNonzeroFloat64)
	}
}

// rowCase is a call of one of the three functions.
type rowCase[T Float] struct {
	rowJob
	src, gain, bias []T
	inPlace         bool
}

// newRowCase has rows that lie far from 0 and from each other, and for a softmax some elements or whole rows of -Inf.
func newRowCase[T Float](random *rand.Rand, job rowJob, gain, bias, inPlace bool) rowCase[T] {
	c := rowCase[T]{rowJob: job, src: []T{}, inPlace: inPlace}
	for range job.rows {
		row := normals[T](random, job.cols, []float64{0, -300, 20_000}[random.IntN(3)], 3)
		if job.formula == softmax {
			from := []int{0, random.IntN(job.cols + 1), job.cols, job.cols}[random.IntN(4)]
			copy(row[from:], repeated(toFloat[T](math.Inf(-1)), job.cols))
		}
		c.src = append(c.src, row...)
	}
	if gain {
		c.gain = normals[T](random, job.cols, 0, 1)
	}
	if bias {
		c.bias = normals[T](random, job.cols, 0, 1)
	}
	return c
}

func (c rowCase[T]) check(t require.TestingT, got []T) {
	want := make([]float64, len(c.src))
	for i, x := range c.src {
		want[i] = fromFloat(x)
	}
	for row := range slices.Chunk(want, max(c.cols, 1)) {
		if c.formula == softmax {
			softmaxInGo(row)
			continue
		}
		normInGo(row, c.formula == layerNorm, c.epsilon)
		for i := range c.gain {
			row[i] *= fromFloat(c.gain[i])
		}
		for i := range c.bias {
			row[i] += fromFloat(c.bias[i])
		}
	}
	floor := 1.0
	if c.formula == softmax {
		floor = 1e-12
		if elementOf[T]() == f16 {
			floor = 0x1p-4 // so that a subnormal result may be 0
		}
	}
	requireNear(t, want, got, floor)
}

func (c rowCase[T]) onSlices(t testerWithContext, r rig) []T {
	src, dst := slices.Clone(c.src), make([]T, len(c.src))
	if c.inPlace {
		dst = src
	}
	switch c.formula {
	case softmax:
		require.NoError(t, Softmax(t.Context(), r.device, dst, src, c.rows, c.cols))
	case layerNorm:
		require.NoError(t, LayerNorm(t.Context(), r.device, dst, src, c.gain, c.bias, c.rows, c.cols, c.epsilon))
	case rmsNorm:
		require.NoError(t, RMSNorm(t.Context(), r.device, dst, src, c.gain, c.rows, c.cols, c.epsilon))
	}
	return dst
}

func (c rowCase[T]) onBuffers(t testerWithContext, r rig) []T {
	b := padded[T]{r.device.NewBatch(), toFloat[T](50_000)}
	src, gain, bias := b.buffer(c.src), b.buffer(c.gain), b.buffer(c.bias)
	dst := src
	if !c.inPlace {
		dst = b.buffer(repeated(b.filler, len(c.src)))
	}
	switch c.formula {
	case softmax:
		require.NoError(t, AddSoftmax(b.Batch, dst, src, c.rows, c.cols))
	case layerNorm:
		require.NoError(t, AddLayerNorm(b.Batch, dst, src, gain, bias, c.rows, c.cols, c.epsilon))
	case rmsNorm:
		require.NoError(t, AddRMSNorm(b.Batch, dst, src, gain, c.rows, c.cols, c.epsilon))
	}
	return b.result(t, dst)
}

// holdFewQuads spares a software device most of its compile time, and makes rows long sooner.
func (r rig) holdFewQuads() {
	if !r.isThorough() {
		r.heldQuads = shortRowQuads
	}
}

func TestNormalizedRowsMatchGo(t *testing.T) {
	tests := []func(*testing.T, rig){
		testRows[float32](softmax, false, false, false),
		testRows[float64](rmsNorm, true, false, true),
		testRows[vkcompute.Float16](layerNorm, true, true, true),
	}
	if r := newRig(t); r.isBrief() {
		tests = tests[:1]
	} else if r.isThorough() {
		tests = append(tests, testRows[float64](softmax, false, false, true), testRows[vkcompute.BFloat16](softmax, false, false, true),
			testRows[float32](layerNorm, true, true, false), testRows[float64](layerNorm, false, true, false),
			testRows[vkcompute.BFloat16](rmsNorm, false, false, false))
	}
	forAllTypes(t, tests...)
}

func testRows[T Float](formula rowFormula, gain, bias, inPlace bool) func(*testing.T, rig) {
	return func(t *testing.T, r rig) {
		r.needArithmetic(t, elementOf[T]())
		r.holdFewQuads()
		check(t, func(t *rapid.T, random *rand.Rand) {
			r.busyInvocations = rapid.SampledFrom([]int{1, 1 << 18}).Draw(t, "busy")
			cols := rapid.OneOf(rapid.IntRange(0, 400), rapid.Just(drawLength(t, r.tileOf(r.heldQuads/elementOf[T]().computedWords())))).Draw(t, "cols")
			switch {
			case r.isBrief(): // the tests of long rows have the other kernels
				r.busyInvocations, cols = 1<<18, min(cols, r.tileOf(shortRowQuads)-1)|1
			case r.isThorough() && rapid.Bool().Draw(t, "whole quads"), !r.isThorough() && gain:
				cols = roundUp(cols, 4)
			case !r.isThorough() && cols%4 == 0:
				cols++
			}
			rows := rapid.IntRange(0, 2+2000/(cols+1)).Draw(t, "rows")
			epsilon := rapid.SampledFrom([]float64{0, 1e-5, 3}).Draw(t, "epsilon")
			c := newRowCase[T](random, rowJob{formula, rows, cols, epsilon}, gain, bias, inPlace)
			if rapid.Bool().Draw(t, "slices") {
				c.check(t, c.onSlices(t, r))
			} else {
				c.check(t, c.onBuffers(t, r))
			}
		})
	}
}

// A workgroup then measures several tiles, and an invocation merges several parts.
func TestRowsOfMillions(t *testing.T) {
	r := newRig(t)
	r.holdFewQuads()
	jobs := []rowJob{{layerNorm, 1, (mostRowParts+3)*r.tileOf(r.heldQuads) - 1, 1e-5}}
	if r.isBrief() {
		jobs[0].cols = 3*r.tileOf(r.heldQuads) - 1
	} else if r.isThorough() {
		jobs = append(jobs, rowJob{softmax, 2, jobs[0].cols, 0}, rowJob{softmax, 20_001, 383, 0}, rowJob{layerNorm, 1001, 8192, 0})
	}
	for _, job := range jobs {
		c := newRowCase[float32](seeded(3), job, false, false, false)
		c.check(t, c.onBuffers(t, r))
	}
}

func TestSoftmaxAtTheEndsOfTheRange(t *testing.T) {
	const most = math.MaxFloat32
	r, infinity := newRig(t), float32(math.Inf(1))
	r.holdFewQuads()
	buffer := bufferOf(t, r, []float32{
		most, -most,
		-most, -most,
		-infinity, -most,
		-infinity, -infinity,
		float32(math.NaN()), infinity,
		0, -infinity,
		7,
	})
	// Another view of the same elements is in place too.
	r.runAdded(t, func(b *vkcompute.Batch) error { return AddSoftmax(b, buffer, buffer.Slice(0, 12), 6, 2) })
	require.Equal(t, []float32{1, 0, 0.5, 0.5, 0, 1, 0, 0, 1, 0, 7}, slices.Delete(contents(t, buffer), 8, 10))
}

// The mean of equal elements need not come out as that element.
func TestLayerNormOfConstantRows(t *testing.T) {
	r, random, lengths := newRig(t), seeded(1), []int{7, 383}
	if r.isThorough() {
		lengths = append(lengths, 12, 768, 9001, 100_003)
	}
	const rows = 40
	for _, cols := range lengths {
		c := rowCase[float32]{rowJob: rowJob{layerNorm, rows, cols, 1e-12}}
		for row := range rows {
			x := float32(math.Pow(10, 15*random.Float64()))
			c.src = append(c.src, repeated(x, cols)...)
			if row%2 == 1 && cols < 20 { // the least difference must still count
				c.src[row*cols] = math.Nextafter32(x, 0)
			}
		}
		c.check(t, c.onSlices(t, r))
	}
}

func TestLayerNormOfLongRowsWithFourBindings(t *testing.T) {
	r := newRig(t)
	r.needArithmetic(t, f16)
	r.holdFewQuads()
	r.limits.MaxPerStageDescriptorStorageBuffers = 4
	c := newRowCase[vkcompute.Float16](seeded(1), rowJob{layerNorm, 3, r.tileOf(r.heldQuads) + 1, 1e-5}, true, true, false)
	c.check(t, c.onBuffers(t, r))
}

func TestNormalizeRefusals(t *testing.T) {
	r := newRig(t)
	b, ctx, temp, four := r.device.NewBatch(), t.Context(), resident.Temp[float32], make([]float32, 4)
	requireRefusedArguments(t, []refusedArgument{
		{"src", AddSoftmax(b, temp(4), temp(3), 2, 2)},
		{"src", AddSoftmax(b, temp(4), temp(4), -2, -2)},
		{"src", AddSoftmax(b, temp(0), temp(0), 1<<32, 1<<32)},
		{"src", Softmax(ctx, r.device, four, four, 1, 2)},
		{"dst", AddSoftmax(b, nil, temp(4), 2, 2)},
		{"dst", Softmax(ctx, r.device, four[:3], four, 2, 2)},
		{"gain", AddRMSNorm(b, temp(4), temp(4), temp(1), 2, 2, 0)},
		{"gain", RMSNorm(ctx, r.device, four, four, four, 2, 2, 0)},
		{"bias", LayerNorm(ctx, r.device, four, four, nil, []float32{}, 2, 2, 0)},
		{"epsilon", AddLayerNorm(b, temp(4), temp(4), nil, nil, 2, 2, -1)},
		{"epsilon", AddLayerNorm(b, temp(4), temp(4), nil, nil, 2, 2, math.NaN())},
	}...)
	beyond := r.bindingWords + 1
	require.ErrorAs(t, AddSoftmax(b, temp(beyond), temp(beyond), 1, beyond), new(*vkerr.LimitError))
	require.Zero(t, b.Len())
}

func normalizeWithoutRaces(t *testing.T, r rig) {
	r.holdFewQuads()
	tile := r.tileOf(r.heldQuads)
	for _, job := range []rowJob{{softmax, 200, 11, 0}, {softmax, 2, tile + 4, 0}} {
		c := newRowCase[float32](seeded(1), job, false, false, true)
		c.check(t, c.onBuffers(t, r))
	}
}

func normalizeCalls(r rig, b *vkcompute.Batch) error {
	return errors.Join(normalizeCallsOf[float32](r, b), normalizeCallsOf[vkcompute.Float16](r, b),
		normalizeCallsOf[vkcompute.BFloat16](r, b), normalizeCallsOf[float64](r, b))
}

func normalizeCallsOf[T Float](r rig, b *vkcompute.Batch) error {
	if r.lacking(elementOf[T]()) != "" {
		return nil
	}
	data := temp[T]()
	return errors.Join(AddSoftmax(b, temp[T](), data, 1, 1), AddLayerNorm(b, data, data, temp[T](), temp[T](), 1, 1, 0))
}

var benchedRowLengths = []int{7, 384, 8192, 50_257}

func BenchmarkSoftmax(b *testing.B) {
	overRowLengths(b, func(batch *vkcompute.Batch, dst, src *resident.Buffer[float32], rows, cols int) error {
		return AddSoftmax(batch, dst, src, rows, cols)
	})
}

func BenchmarkLayerNorm(b *testing.B) {
	overRowLengths(b, func(batch *vkcompute.Batch, dst, src *resident.Buffer[float32], rows, cols int) error {
		return AddLayerNorm(batch, dst, src, src, src, rows, cols, 1e-5)
	})
}

func overRowLengths(b *testing.B, add func(batch *vkcompute.Batch, dst, src *resident.Buffer[float32], rows, cols int) error) {
	overSizes(b, []int{1 << 18, 1 << 26}, func(b bench) {
		dst, src := benchNormals[float32](b, b.n), benchNormals[float32](b, b.n)
		for _, cols := range benchedRowLengths {
			b.Run(fmt.Sprint("rows of ", cols), func(inner *testing.B) {
				bench{inner, b.device, b.n}.onBuffers(8*b.n, func(batch *vkcompute.Batch) error { return add(batch, dst, src, b.n/cols, cols) })
			})
		}
	})
}
