package shaders

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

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

// placed is a layout with its sizes, which finds elements as the documentation says.
type placed struct {
	MatrixLayout
	rows, cols int
	batches    []int
}

func (l placed) count() int {
	count := 1
	for _, n := range l.batches {
		count *= n
	}
	return count
}

func (l placed) index(batch, row, col int) int {
	lines, length := l.rows, l.cols
	if l.Transposed {
		lines, length, row, col = length, lines, col, row
	}
	stride := cmp.Or(l.Stride, length)
	at := l.Offset + row*stride + col
	if l.BatchStrides == nil {
		return at + batch*lines*stride
	}
	for level, n := range slices.Backward(l.batches) {
		at += batch % n * l.BatchStrides[level]
		batch /= n
	}
	return at
}

// length is that of the shortest slice that holds the matrices.
func (l placed) length() int {
	if l.count()*l.rows*l.cols == 0 {
		return 0
	}
	return l.index(l.count()-1, l.rows-1, l.cols-1) + 1
}

func placesOf(product MatrixProduct) (a, b, c placed) {
	return placed{product.A, product.Rows, product.Inner, product.Batches}, placed{product.B, product.Inner, product.Cols, product.Batches},
		placed{product.C, product.Rows, product.Cols, product.Batches}
}

func valueOf[T MatrixElement](x T) float64 {
	switch elementOf[T]() {
	case f16:
		return fromFloat(vkcompute.Float16(x))
	case bf16:
		return fromFloat(vkcompute.BFloat16(x))
	default:
		return float64(x)
	}
}

func elementFrom[T MatrixElement](x float64) T {
	switch elementOf[T]() {
	case f16:
		return T(toFloat[vkcompute.Float16](x))
	case bf16:
		return T(toFloat[vkcompute.BFloat16](x))
	default:
		return T(x)
	}
}

// factors gives integers that overflow, or floats whose products add up exactly in any order, though not in 16 bits.
func factors[T MatrixElement](random *rand.Rand, n int) []T {
	if elementOf[T]().kind == float {
		return generate(n, func() T { return elementFrom[T](float64(random.IntN(65)-32) / 16) })
	}
	return generate(n, func() T { return T(random.Uint64()) })
}

func activateInGo(activation Activation, x float64) float64 {
	switch activation {
	case ReLU:
		return max(x, 0)
	case GELU:
		return x * math.Erfc(-x/math.Sqrt2) / 2
	case GELUTanh:
		return x * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))) / 2
	case SiLU:
		return x / (1 + math.Exp(-x))
	case Tanh:
		return math.Tanh(x)
	case Sigmoid:
		return 1 / (1 + math.Exp(-x))
	default:
		return x
	}
}

// multiplyInGo changes c, which keeps what lies outside its matrices.
func multiplyInGo[Out, In MatrixElement](c []Out, a, b []In, bias []Out, product MatrixProduct) {
	scale := *cmp.Or(product.Scale, new(1.0))
	if bias == nil {
		bias = make([]Out, product.Cols)
	}
	if elementOf[Out]().kind != float {
		sumInGoAs(a, b, product, func(x In) Out { return Out(x) }, func(at, col int, sum Out) {
			if c[at] = Out(int64(scale))*sum + Out(int64(product.Accumulate))*c[at] + bias[col]; product.Activation == ReLU {
				c[at] = max(c[at], 0)
			}
		})
		return
	}
	sumInGoAs(a, b, product, valueOf[In], func(at, col int, sum float64) {
		x := scale*sum + valueOf(bias[col])
		if product.Accumulate != 0 {
			x += product.Accumulate * valueOf(c[at])
		}
		c[at] = elementFrom[Out](activateInGo(product.Activation, x))
	})
}

func sumInGoAs[Sum, In MatrixElement](a, b []In, product MatrixProduct, widen func(In) Sum, finish func(at, col int, sum Sum)) {
	inA, inB, inC := placesOf(product)
	line := func(data []In, index func(k int) int) []Sum {
		sums := make([]Sum, product.Inner)
		for k := range sums {
			sums[k] = widen(data[index(k)])
		}
		return sums
	}
	columns := make([][]Sum, product.Cols)
	for batch := range inC.count() {
		for col := range columns {
			columns[col] = line(b, func(k int) int { return inB.index(batch, k, col) })
		}
		for row := range product.Rows {
			left := line(a, func(k int) int { return inA.index(batch, row, k) })
			for col, right := range columns {
				var sum Sum
				for k, x := range left {
					sum += x * right[k]
				}
				finish(inC.index(batch, row, col), col, sum)
			}
		}
	}
}

// withNaNsAround puts NaNs wherever floats belong to no matrix.
func withNaNsAround[T MatrixElement](data []T, l placed) []T {
	if elementOf[T]().kind != float || l.isDense() {
		return data
	}
	kept := repeated(elementFrom[T](math.NaN()), len(data))
	for batch := range l.count() {
		for row := range l.rows {
			for col := range l.cols {
				at := l.index(batch, row, col)
				kept[at] = data[at]
			}
		}
	}
	return kept
}

// requireMultiplies runs a product on slices and compares all of c, in which floats may differ only by the error of
// an activation, or by rounding an integer sum.
func requireMultiplies[Out, In MatrixElement](t testingT, r rig, random *rand.Rand, product MatrixProduct, hasBias bool) {
	inA, inB, inC := placesOf(product)
	spare := func(l placed) int {
		if l.isDense() {
			return l.length()
		}
		return l.length() + random.IntN(9)
	}
	a, b, c := factors[In](random, spare(inA)), factors[In](random, spare(inB)), factors[Out](random, spare(inC))
	a, b = withNaNsAround(a, inA), withNaNsAround(b, inB)
	var bias []Out
	if hasBias {
		bias = factors[Out](random, product.Cols)
	}
	want := slices.Clone(c)
	multiplyInGo(want, a, b, bias, product)
	require.NoError(t, Multiply(t.Context(), r.device, c, a, b, bias, product))
	tolerance := 0.0
	if product.Activation > ReLU || elementOf[In]().kind != float {
		tolerance = map[element]float64{f16: 1e-3, bf16: 8e-3, f32: 2e-6, f64: 1e-14}[elementOf[Out]()]
	}
	for i := range want {
		x, y := valueOf(want[i]), valueOf(c[i])
		// Vulkan lets a device round a Float16 either way.
		isNeighbour := elementOf[Out]() == f16 && max(want[i], c[i])-min(want[i], c[i]) == 1
		if isClose := elementOf[Out]().kind == float && math.Abs(x-y) <= tolerance*max(math.Abs(x), 1); want[i] != c[i] && !isNeighbour && !isClose {
			require.Fail(t, fmt.Sprintf("element %d is %v, want %v, in %+v", i, y, x, product))
		}
	}
}

// drawLayout gives a layout whose numbers are multiples of a unit. Only a factor's elements may overlap.
func drawLayout(t *rapid.T, transposed bool, rows, cols int, batches []int, unit int, isFactor bool) MatrixLayout {
	layout := MatrixLayout{Transposed: transposed}
	if rapid.Bool().Draw(t, "dense") {
		return layout
	}
	if transposed {
		rows, cols = cols, rows
	}
	gap := func() int { return unit * rapid.SampledFrom([]int{0, 1, 3, 70}).Draw(t, "gap") }
	layout.Offset, layout.Stride = gap(), cols+gap()
	if isFactor && rapid.IntRange(0, 7).Draw(t, "overlap") == 7 {
		layout.Stride = unit
	}
	if len(batches) == 0 || rapid.Bool().Draw(t, "dense batches") {
		return layout
	}
	layout.BatchStrides = make([]int, len(batches))
	step := rows * layout.Stride
	for i, level := range rapid.Permutation([]int{0, 1}[:len(batches)]).Draw(t, "levels") {
		switch {
		case isFactor && rapid.Bool().Draw(t, "broadcast"):
		case i == 0 && rapid.Bool().Draw(t, "side by side"): // as the heads of attention are
			layout.BatchStrides[level] = cols
			layout.Stride = cols*batches[level] + gap()
			step = rows * layout.Stride
		default:
			layout.BatchStrides[level] = step + gap()
			step = layout.BatchStrides[level] * batches[level]
		}
	}
	return layout
}

// transposes has a bit for each of a, b and c that is transposed.
type transposes int

func drawProduct(t *rapid.T, out element, turned transposes) MatrixProduct {
	unit := rapid.SampledFrom([]int{16, 1, 4}).Draw(t, "unit")
	ranges := []*rapid.Generator[int]{rapid.IntRange(17, 70), rapid.IntRange(0, 9)}
	if !testing.Short() {
		ranges = append(ranges, rapid.IntRange(100, 135), rapid.IntRange(225, 260))
	}
	sizes := rapid.OneOf(ranges...)
	size := func(name string) int { return roundUp(sizes.Draw(t, name), unit) }
	product := MatrixProduct{Rows: size("rows"), Inner: size("inner"), Cols: size("cols")}
	if product.Rows*product.Inner*product.Cols < 1<<19 {
		product.Batches = rapid.SliceOfN(rapid.SampledFrom([]int{2, 3, 1, 2, 3, 0}), 0, 2).Draw(t, "batches")
	}
	product.A = drawLayout(t, turned&1 != 0, product.Rows, product.Inner, product.Batches, unit, true)
	product.B = drawLayout(t, turned&2 != 0, product.Inner, product.Cols, product.Batches, unit, true)
	product.C = drawLayout(t, turned&4 != 0, product.Rows, product.Cols, product.Batches, unit, false)
	numbers, last := []float64{0, 1, -3}, ReLU
	if out.kind == float {
		numbers, last = append(numbers, 0.125), Sigmoid
	}
	product.Scale = rapid.Ptr(rapid.SampledFrom(numbers), true).Draw(t, "scale")
	product.Accumulate = rapid.SampledFrom(numbers).Draw(t, "accumulate")
	if rapid.Bool().Draw(t, "activated") {
		product.Activation = Activation(rapid.Uint8Range(1, uint8(last)).Draw(t, "activation"))
	}
	return product
}

func TestMultiply(t *testing.T) {
	onOneRig(t, rigTests{
		"MatchesGo":           testMultiply[float32, float32](0),
		"ExtremeShapes":       testMultiplyOfExtremeShapes,
		"Large":               testLargeProducts,
		"ScratchPastABinding": testMultiplyWhoseScratchPassesABinding,
		"Infinity":            testMultiplyKeepsAnInfinityToItsRowAndColumn,
		"Activations":         testActivationsOverTheirWholeRange,
		"EveryMakersTiles":    testEveryMakersTiles,
		"SameOnEveryRun":      testASplitSumIsTheSameOnEveryRun,
		"Replayed":            testMultiplyReplayed,
		"OtherTypes":          testMultiplyOfTheOtherTypes,
	})
}

// Each type and each way of transposing has kernels of its own, so the types share out the ways, and a software device
// takes some of the types.
func TestMultiplyMatchesGoInEachTuning(t *testing.T) {
	if testing.Short() {
		t.Skip("TestMultiply has the short form")
	}
	tests := []func(*testing.T, rig){
		testMultiply[vkcompute.Float16, vkcompute.Float16](2), testMultiply[float64, float64](5), testMultiply[int32, int8](3),
	}
	if soaking || !newRig(t).isSoftware() {
		tests = append(tests, testMultiply[int32, int32](1), testMultiply[vkcompute.BFloat16, vkcompute.BFloat16](3),
			testMultiply[float32, vkcompute.Float16](4), testMultiply[float32, uint8](0), testMultiply[int64, int64](6), testMultiply[float32, float32](0))
	}
	forAllTypes(t, tests...)
}

func testMultiplyOfTheOtherTypes(t *testing.T, r rig) {
	if testing.Short() && !r.productTiles[i8][0].onUnits {
		t.Skip("-short takes only bytes on matrix units, which the device lacks")
	}
	tests := rigTests{"int8": testTiledAndThin[float32, int8]}
	if !testing.Short() {
		tests["uint8"] = testTiledAndThin[int32, uint8]
		tests["BFloat16"] = testTiledAndThin[vkcompute.BFloat16, vkcompute.BFloat16]
		tests["Float16"] = testTiledAndThin[float32, vkcompute.Float16]
		tests["int32"] = testTiledAndThin[int32, int32]
		tests["int64"] = testTiledAndThin[int64, int64]
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(t, r) })
	}
}

func testTiledAndThin[Out, In MatrixElement](t *testing.T, r rig) {
	r.needArithmetic(t, elementOf[Out](), elementOf[In]())
	for _, n := range firstIfShort([]int{48, 7}) {
		requireMultiplies[Out, In](t, r, seeded(1), MatrixProduct{Rows: n, Inner: n, Cols: n, Scale: new(-3.0), Accumulate: 2, Activation: ReLU}, true)
	}
}

func testMultiply[Out, In MatrixElement](sample transposes) func(*testing.T, rig) {
	return func(t *testing.T, r rig) {
		r.needArithmetic(t, elementOf[Out](), elementOf[In]())
		ways := []transposes{sample}
		if soaking {
			ways = []transposes{0, 1, 2, 3, 4, 5, 6, 7}
		}
		shipped := *r.tuning
		check(t, func(t *rapid.T, random *rand.Rand) {
			// These let small products take the paths of large ones.
			r.cores = rapid.SampledFrom([]int{1, shipped.cores}).Draw(t, "cores")
			r.leastSplit = rapid.SampledFrom([]int{shipped.leastSplit, 16}).Draw(t, "least split")
			r.smallProduct = rapid.SampledFrom([]int{0, 0, shipped.smallProduct}).Draw(t, "small")
			product := drawProduct(t, elementOf[Out](), rapid.SampledFrom(ways).Draw(t, "transposes"))
			requireMultiplies[Out, In](t, r, random, product, rapid.Bool().Draw(t, "bias"))
		})
	}
}

func multiplyWithoutRaces(t *testing.T, r rig) {
	r.smallProduct = 0
	for _, product := range []MatrixProduct{{Rows: 37, Inner: 603, Cols: 61}, {Rows: 3, Inner: 300, Cols: 1}} {
		requireMultiplies[float32, float32](t, r, seeded(1), product, true)
	}
	if r.productTiles[f16][0].onUnits {
		requireMultiplies[vkcompute.Float16, vkcompute.Float16](t, r, seeded(1), MatrixProduct{Rows: 40, Inner: 72, Cols: 64}, true)
	}
}

func multiplyCalls(r rig, b *vkcompute.Batch) error {
	return errors.Join(addLayouts[float32, float32](r, b, 0, 1, 2, 3), addLayouts[vkcompute.Float16, vkcompute.Float16](r, b, 0, 1, 2, 3),
		addLayouts[vkcompute.BFloat16, vkcompute.BFloat16](r, b, 2), addLayouts[float32, int8](r, b, 1, 2), addLayouts[int32, uint8](r, b, 0),
		addLayouts[int32, int32](r, b, 0), addLayouts[int64, int64](r, b, 0), addLayouts[float64, float64](r, b, 2))
}

func addLayouts[Out, In MatrixElement](r rig, b *vkcompute.Batch, ways ...transposes) error {
	if r.lacking(elementOf[In]()) != "" {
		return nil
	}
	var errs []error
	for _, way := range ways {
		product := MatrixProduct{A: MatrixLayout{Transposed: way&1 != 0}, B: MatrixLayout{Transposed: way&2 != 0}}
		errs = append(errs, AddMultiply(b, temp[Out](), temp[In](), temp[In](), nil, product))
	}
	return errors.Join(errs...)
}

// testingT is a *testing.T or a *rapid.T.
type testingT interface {
	require.TestingT
	Context() context.Context
}
