package shaders

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

var byColumns = MatrixLayout{Transposed: true}

func testMultiplyOfExtremeShapes(t *testing.T, r rig) {
	shapes := [][3]int{{5, 0, 5}, {1, 1, 70_001}, {300, 301, 1}}
	if !testing.Short() {
		shapes = append(shapes, [][3]int{{1, 1<<21 + 1, 1}, {36, 8196, 20}, {9, 8195, 127}, {70_001, 5, 17}}...)
	}
	for _, shape := range shapes {
		requireMultiplies[float32, float32](t, r, seeded(1), MatrixProduct{Rows: shape[0], Inner: shape[1], Cols: shape[2]}, true)
	}
	requireMultiplies[float32, float32](t, r, seeded(1), MatrixProduct{Rows: 3, Inner: 3, Cols: 3, Batches: []int{3, 25_000}}, false)
	if !testing.Short() { // the longest loops, which only mostSplit cuts
		r.cores, r.leastSplit = 1, 1<<24
		for _, rows := range []int{3, 20} {
			requireMultiplies[float32, float32](t, r, seeded(1), MatrixProduct{Rows: rows, Inner: 70_000, Cols: 8}, false)
		}
	}
}

func testMultiplyWhoseScratchPassesABinding(t *testing.T, r rig) {
	r.bindingWords, r.smallProduct = 6000, 0
	for _, product := range []MatrixProduct{
		{Rows: 33, Inner: 5, Cols: 177},
		{Rows: 177, Inner: 5, Cols: 33, C: byColumns, A: byColumns, B: byColumns},
		{Rows: 17, Inner: 5, Cols: 5, Batches: []int{2, 33}, B: MatrixLayout{BatchStrides: []int{25, 0}}},
		{Rows: 200, Inner: 1000, Cols: 5, A: MatrixLayout{Stride: 1}}, // a convolution
	} {
		product.Accumulate = 1
		requireMultiplies[float32, float32](t, r, seeded(1), product, true)
	}
}

// The offsets reach past what one binding holds, and the matrices begin and end inside words.
func TestAddMultiplyWithinOneBuffer(t *testing.T) {
	r := newRig(t)
	r.needArithmetic(t, f16)
	r.bindingWords = 1000
	product := MatrixProduct{Rows: 3, Inner: 7, Cols: 5, A: MatrixLayout{Offset: 5001}, B: MatrixLayout{Offset: 5003}, C: MatrixLayout{Offset: 9001, Stride: 6}}
	data := factors[vkcompute.Float16](seeded(1), 10_001)
	for i, x := range data {
		data[i] = elementFrom[vkcompute.Float16](math.Round(valueOf(x)))
	}
	all := bufferOf(t, r, data)
	r.runAdded(t, func(b *vkcompute.Batch) error { return AddMultiply(b, all, all, all, all, product) })
	multiplyInGo(data, data, data, data, product)
	got := contents(t, all)
	require.True(t, slices.EqualFunc(data, got, func(x, y vkcompute.Float16) bool { return valueOf(x) == valueOf(y) }))

	product.C.Offset = 5010
	require.ErrorContains(t, AddMultiply(r.device.NewBatch(), all, all, all, nil, product), "shares memory with a")
}

// NaNs stand wherever the product must not look: between the factors' rows, and in c.
func testMultiplyKeepsAnInfinityToItsRowAndColumn(t *testing.T, r rig) {
	infinity, nan := float32(math.Inf(1)), float32(math.NaN())
	r.smallProduct = 0
	for _, n := range []int{3, 20, 21} {
		factor, c, want := repeated(nan, n*(n+4)), repeated(nan, n*n), repeated(float32(n), n*n)
		for i := range n {
			copy(factor[i*(n+4):], repeated[float32](1, n))
			want[i*n+n-1], want[(n-1)*n+i] = infinity, infinity
		}
		factor[(n-1)*(n+4)+n-1] = infinity
		spaced := MatrixLayout{Stride: n + 4}
		require.NoError(t, Multiply(t.Context(), r.device, c, factor, factor, nil, MatrixProduct{Rows: n, Inner: n, Cols: n, A: spaced, B: spaced}))
		require.Equal(t, want, c)
	}
}

func testActivationsOverTheirWholeRange(t *testing.T, r rig) {
	t.Run("float32", func(t *testing.T) { testActivations[float32](t, r, 1e-6) })
	if !testing.Short() {
		t.Run("float64", func(t *testing.T) { testActivations[float64](t, r, 1e-14) })
	}
}

func testActivations[T float32 | float64](t *testing.T, r rig, tolerance float64) {
	r.needArithmetic(t, elementOf[T]())
	arguments := []T{0, 1e-20, -1e-20, 100, -100, 1e30, -1e30}
	for x := T(-12); x < 12; x += 0.013 {
		arguments = append(arguments, x)
	}
	arguments = append(arguments, T(math.NaN()))
	got := make([]T, len(arguments))
	for activation := ReLU; activation <= Sigmoid; activation++ {
		require.NoError(t, Multiply(t.Context(), r.device, got, []T{1}, arguments, nil, MatrixProduct{Rows: 1, Inner: 1, Cols: len(got), Activation: activation}))
		for i, x := range arguments {
			want := activateInGo(activation, float64(x))
			if math.IsNaN(want) {
				require.True(t, math.IsNaN(float64(got[i])), "activation %d of NaN", activation)
				continue
			}
			require.InDelta(t, want, float64(got[i]), tolerance*max(math.Abs(want), 1), "activation %d of %v", activation, x)
		}
	}
}

// A device gets the tiles of its own maker, so here it takes each of the others' in turn, where its limits allow.
func testEveryMakersTiles(t *testing.T, r rig) {
	adapter, plain, onUnits := r.device.Adapter(), []productTile{}, []productTile{}
	adapter.Type = vk.PhysicalDeviceTypeDiscreteGPU
	for _, adapter.VendorID = range []uint32{engine.VendorNVIDIA, engine.VendorIntel, 0} {
		plain = append(plain, plainTilesFor(&adapter, f32)...)
		onUnits = append(onUnits, unitTilesFor(&adapter, adapter.MatrixShapes(), f16)...)
	}
	if r.isSoftware() && !soaking {
		// Compiling is slow here. So it takes NVIDIA's largest plain tile, and the least that loads ahead as NVIDIA's do.
		if plain = plain[:1]; testing.Short() {
			plain = nil
		}
		if len(onUnits) > 0 {
			least := unitTile{down: 2, across: 1, ownDown: 1, ownAcross: 2, deep: 2, waits: [2]int{1, 1}, tileSpeed: tileSpeed{100, 1}}
			tile, fits := least.of(f16, largestShape(adapter.MatrixShapes(), f16), &adapter.Limits)
			require.True(t, fits)
			onUnits = []productTile{tile}
		}
	}
	if len(plain)+len(onUnits) == 0 {
		t.Skip("-short takes only the tiles for matrix units, which the device lacks")
	}

	r.smallProduct = 0
	product := MatrixProduct{Rows: 264, Inner: 104, Cols: 136, B: byColumns, Accumulate: 1}
	for _, tile := range plain {
		r.productTiles[f32] = []productTile{tile}
		requireMultiplies[float32, float32](t, r, seeded(1), product, true)
	}
	for _, tile := range onUnits {
		r.productTiles[f16] = []productTile{tile}
		requireMultiplies[vkcompute.Float16, vkcompute.Float16](t, r, seeded(1), product, true)
	}
}

func TestNarrowTypesRunOnMatrixUnits(t *testing.T) {
	r := newRig(t)
	inputs := map[vk.MatrixShape]element{
		{Input: vk.MatrixF16, Result: vk.MatrixF32}: f16, {Input: vk.MatrixBF16, Result: vk.MatrixF32}: bf16,
		{Input: vk.MatrixI8, Result: vk.MatrixI32}: i8, {Input: vk.MatrixU8, Result: vk.MatrixU32}: u8,
	}
	listed := map[element]bool{}
	for _, shape := range r.device.Adapter().MatrixShapes() {
		listed[inputs[vk.MatrixShape{Input: shape.Input, Result: shape.Result}]] = true
	}
	if adapter := r.device.Adapter(); adapter.VendorID == engine.VendorIntel && adapter.Type != vk.PhysicalDeviceTypeDiscreteGPU {
		t.Skip("the device may list matrix units that it lacks")
	}
	for in, tiles := range r.productTiles {
		require.Equal(t, listed[in], tiles[0].onUnits, in.flag)
	}
}

// Races between workgroups, and the largest tiles, need sizes that only a GPU has time for.
func testLargeProducts(t *testing.T, r rig) {
	products := []MatrixProduct{{Rows: 2, Inner: 40_000, Cols: 9}}
	if !r.isSoftware() && !testing.Short() {
		products = append(products, MatrixProduct{Rows: 2304, Inner: 96, Cols: 2048}, MatrixProduct{Rows: 2045, Inner: 67, Cols: 2299},
			MatrixProduct{Rows: 1024, Inner: 200, Cols: 1152}, MatrixProduct{Rows: 48, Inner: 8192, Cols: 96}, MatrixProduct{Rows: 1, Inner: 3001, Cols: 5003})
	}
	for _, product := range products {
		requireMultiplies[float32, float32](t, r, seeded(1), product, true)
		if !r.isSoftware() && r.lacking(f16) == "" {
			requireMultiplies[vkcompute.Float16, vkcompute.Float16](t, r, seeded(1), product, true)
			requireMultiplies[int32, int8](t, r, seeded(1), product, false)
		}
	}
}

func testASplitSumIsTheSameOnEveryRun(t *testing.T, r rig) {
	product := MatrixProduct{Rows: 20, Inner: 4096, Cols: 24}
	a, b := generate(20*4096, seeded(1).Float32), generate(4096*24, seeded(2).Float32)
	first, again := make([]float32, 20*24), make([]float32, 20*24)
	require.NoError(t, Multiply(t.Context(), r.device, first, a, b, nil, product))
	require.InEpsilonSlice(t, matMulInGo(again, a, b, 20, 4096, 24), first, 1e-4)
	for range 5 {
		require.NoError(t, Multiply(t.Context(), r.device, again, a, b, nil, product))
		requireSameBits(t, first, again)
	}
}

// These take padded copies, split sums, or both.
func testMultiplyReplayed(t *testing.T, r rig) {
	r.smallProduct = 0
	for _, shape := range [][3]int{{21, 601, 19}, {3, 9001, 5}, {1, 9000, 1}} {
		rows, inner, cols := shape[0], shape[1], shape[2]
		data, c := factors[float32](seeded(1), max(rows, cols)*inner), bufferOf(t, r, make([]float32, rows*cols))
		r.replayedAfter(t, float32(math.NaN()), data, func(b *vkcompute.Batch, both *resident.Buffer[float32]) error {
			return AddMatMul(b, c, both, both, rows, inner, cols)
		})
		require.Equal(t, matMulInGo(make([]float32, rows*cols), data, data, rows, inner, cols), contents(t, c))
	}
}

func TestMultiplyRefusesMistakes(t *testing.T) {
	r := newRig(t)
	batch, ints := r.device.NewBatch(), resident.Temp[int32]
	changed := func(change func(*MatrixProduct)) error {
		product := MatrixProduct{Rows: 2, Inner: 3, Cols: 4, Batches: []int{2}}
		change(&product)
		return AddMultiply(batch, ints(16), ints(12), ints(24), ints(4), product)
	}
	onSlices := func(c, a, b, bias int) error {
		return Multiply(t.Context(), r.device, make([]int32, c), make([]int32, a), make([]int32, b), make([]int32, bias), MatrixProduct{Rows: 1, Inner: 1, Cols: 1})
	}
	for _, c := range []struct {
		argument, problem string
		err               error
	}{
		{"product", "Batches", changed(func(p *MatrixProduct) { p.Batches = []int{1, 1, 1} })},
		{"product", "Batches", changed(func(p *MatrixProduct) { p.Batches = []int{-1} })},
		{"product", "Scale", changed(func(p *MatrixProduct) { p.Scale = new(0.5) })},
		{"product", "Accumulate", changed(func(p *MatrixProduct) { p.Accumulate = math.NaN() })},
		{"product", "not for integers", changed(func(p *MatrixProduct) { p.Activation = GELU })},
		{"product", "Activation is 99", changed(func(p *MatrixProduct) { p.Activation = 99 })},
		{"a", "no matrix", changed(func(p *MatrixProduct) { p.Rows = -1 })},
		{"a", "negative", changed(func(p *MatrixProduct) { p.A.Offset = -1 })},
		{"a", "length", changed(func(p *MatrixProduct) { p.A.Offset = 1 })},
		{"a", "length", changed(func(p *MatrixProduct) { p.A.Offset = math.MaxInt })},
		{"b", "length", changed(func(p *MatrixProduct) { p.B.Stride = math.MaxInt })},
		{"b", "length", changed(func(p *MatrixProduct) { p.B.BatchStrides = []int{math.MaxInt} })},
		{"b", "negative", changed(func(p *MatrixProduct) { p.B.BatchStrides = []int{-12} })},
		{"b", "2 BatchStrides", changed(func(p *MatrixProduct) { p.B.BatchStrides = []int{12, 12} })},
		{"c", "overlap", changed(func(p *MatrixProduct) { p.C.Stride = 3 })},
		{"c", "overlap", changed(func(p *MatrixProduct) { p.C.BatchStrides = []int{0} })},
		{"c", "overlap", changed(func(p *MatrixProduct) { p.C.BatchStrides = []int{7} })},
		{"bias", "length", changed(func(p *MatrixProduct) { p.Rows, p.Inner, p.Cols = 1, 1, 5 })},
		{"b", "nil", AddMultiply(batch, ints(1), ints(1), nil, nil, MatrixProduct{})},
		{"c", "does not give", AddMultiply(batch, temp[vkcompute.Float16](), temp[float32](), temp[float32](), nil, MatrixProduct{})},
		{"c", "does not give", AddMultiply(batch, temp[int8](), temp[int8](), temp[int8](), nil, MatrixProduct{})},
		{"c", "does not give", AddMultiply(batch, temp[float32](), ints(1), ints(1), nil, MatrixProduct{})},
		{"c", "length", onSlices(2, 1, 1, 1)}, {"a", "length", onSlices(1, 2, 1, 1)}, {"b", "length", onSlices(1, 1, 2, 1)}, {"bias", "length", onSlices(1, 1, 1, 2)},
	} {
		var refusal *vkerr.ArgumentError
		require.ErrorAs(t, c.err, &refusal, c.problem)
		require.Equal(t, c.argument, refusal.Name, c.err)
		require.Contains(t, refusal.Problem, c.problem)
	}

	if !testing.Short() {
		// Each of these rows would have to be copied, and no copy holds many.
		const n = 1 << 24
		r.bindingWords = 3 * n
		windows := MatrixProduct{Rows: n / 8, Inner: n, Cols: 17, A: MatrixLayout{Stride: 1}, B: MatrixLayout{Stride: 1}}
		require.ErrorAs(t, AddMultiply(batch, ints(3*n), ints(2*n), ints(2*n), nil, windows), new(*vkerr.LimitError))
	}
	require.Zero(t, batch.Len())
}
