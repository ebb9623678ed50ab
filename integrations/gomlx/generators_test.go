package gomlx

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// generator adds operations on x to a random graph, and gives their result. It calls need if x may not suit it.
type generator func(g *randomGraph, x *sample) *sample

var generators = []generator{
	randomUnary, randomUnary, randomFunction, randomBinary, randomBinary, randomBinary, randomComparison, randomWhere, randomConversion, randomConversion,
	randomBitcast, randomPacked, randomReshape, randomTranspose, randomBroadcast, randomSlice, randomReverse, randomConcatenation, randomPad,
	randomUpdate, randomReduction, randomReduction, randomScan, randomArgMinMax, randomProduct, randomProduct, randomSort, randomIf, randomWhile,
}

func (g *randomGraph) scalar(dtype dtypes.DType, value float64) *sample {
	return g.input(shapes.Make(dtype), func() float64 { return value })
}

// partner gives a value that broadcasts to x: an earlier one if there is one, or an iota, or an input.
func (g *randomGraph) partner(x *sample) *sample {
	dtype, dims := x.shape.DType, slices.Clone(x.shape.Dimensions)
	earlier := slices.DeleteFunc(slices.Clone(g.samples), func(y *sample) bool { return y.isRounded || !y.shape.Equal(x.shape) })
	switch choice := g.IntN(8); {
	case choice < 3 && len(earlier) > 0:
		return oneOf(g, earlier...)
	case choice == 3:
		return g.parameter(dtype)
	case choice == 4 && len(dims) > 0 && dtype != dtypes.Bool && !ir.IsHalf(dtype):
		return g.call("Iota", x.shape, g.IntN(len(dims)))
	}
	for axis := range dims {
		dims[axis] = oneOf(g, 1, dims[axis], dims[axis])
	}
	return g.parameter(dtype, dims...)
}

// exact refuses a value whose last bits may differ.
func exact(x *sample) *sample {
	need(!x.isRounded)
	return x
}

func rounded(x *sample) *sample {
	x.isRounded = x.shape.DType.IsFloat()
	return x
}

func number(x *sample) *sample {
	need(x.shape.DType != dtypes.Bool)
	return x
}

// unsignedZeros makes +0 of -0, where backends are free to differ.
func (g *randomGraph) unsignedZeros(x *sample) *sample {
	if !x.shape.DType.IsFloat() {
		return x
	}
	return g.call("Add", x, g.scalar(x.shape.DType, 0))
}

// small gives x itself if its sums are exact, and otherwise its signs.
func (g *randomGraph) small(x *sample) *sample {
	dtype := number(exact(x)).shape.DType
	if x.isSmall || !dtype.IsFloat() {
		return x
	}
	zero := g.scalar(dtype, 0)
	return g.call("Sub", g.call("ConvertDType", g.call("GreaterThan", x, zero), dtype), g.call("ConvertDType", g.call("LessThan", x, zero), dtype))
}

// withoutNaN is for operations in which the Go backend does not treat NaN as package compute documents.
func (g *randomGraph) withoutNaN(x *sample) *sample {
	if !x.shape.DType.IsFloat() || x.isSmall {
		return x
	}
	return g.call("Where", g.call("IsNaN", x), g.scalar(x.shape.DType, 3), x)
}

func (g *randomGraph) axis(x *sample) int {
	need(x.shape.Rank() > 0)
	return g.IntN(x.shape.Rank())
}

func (g *randomGraph) someAxes(x *sample) []int {
	return slices.Sorted(slices.Values(g.Perm(x.shape.Rank())[:1+g.axis(x)]))
}

func randomUnary(g *randomGraph, x *sample) *sample {
	switch method := oneOf(g, "Neg", "Abs", "Sign", "Floor", "Ceil", "Round", "Sqrt", "IsFinite", "BitwiseNot", "BitCount", "Clz", "LogicalNot"); method {
	case "Neg":
		return g.call(method, x)
	case "Abs":
		return g.unsignedZeros(g.call(method, x))
	case "Sign":
		return g.unsignedZeros(g.call(method, g.withoutNaN(exact(x))))
	default:
		return g.call(method, exact(x))
	}
}

func randomFunction(g *randomGraph, x *sample) *sample {
	need(exact(x).shape.DType.IsFloat())
	if g.IntN(4) == 0 {
		return rounded(g.call(oneOf(g, "Pow", "Atan2"), x, g.partner(x)))
	}
	return rounded(g.call(oneOf(g, "Exp", "Expm1", "Log", "Log1p", "Logistic", "Rsqrt", "Sin", "Cos", "Tanh", "Erf"), x))
}

func randomBinary(g *randomGraph, x *sample) *sample {
	dtype, y := exact(x).shape.DType, g.partner(x)
	if g.IntN(2) == 0 {
		x, y = y, x
	}
	methods := []string{"Add", "Sub", "Mul", "Div", "Rem", "Min", "Max"}
	switch {
	case dtype == dtypes.Bool:
		methods = []string{"LogicalAnd", "LogicalOr", "LogicalXor"}
	case dtype.IsInt():
		methods = append(methods, "Pow", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "ShiftLeft", "ShiftRightLogical", "ShiftRightArithmetic")
	}
	method := oneOf(g, methods...)
	if dtype.IsInt() && (method == "Div" || method == "Rem") {
		y = g.call("BitwiseOr", y, g.scalar(dtype, 1))
	}
	return g.call(method, x, y)
}

func randomComparison(g *randomGraph, x *sample) *sample {
	return g.call(oneOf(g, "Equal", "NotEqual", "LessThan", "LessOrEqual", "GreaterThan", "GreaterOrEqual"), number(exact(x)), g.partner(x))
}

func randomWhere(g *randomGraph, x *sample) *sample {
	if x.shape.DType == dtypes.Bool {
		y := g.parameter(oneOf(g, g.types...), x.shape.Dimensions...)
		return g.call("Where", x, y, g.partner(y))
	}
	return g.call("Where", g.parameter(dtypes.Bool, x.shape.Dimensions...), g.partner(x), x)
}

// randomConversion keeps floats within every integer type, beyond which Go leaves the result to the processor.
func randomConversion(g *randomGraph, x *sample) *sample {
	from, to := exact(x).shape.DType, oneOf(g, g.types...)
	if from.IsFloat() && to.IsInt() {
		x = g.call("Min", g.call("Max", g.withoutNaN(x), g.scalar(from, map[bool]float64{false: -128}[to.IsUnsigned()])), g.scalar(from, 127))
	}
	return g.call("ConvertDType", x, to)
}

func randomBitcast(g *randomGraph, x *sample) *sample {
	to := oneOf(g, g.types...)
	need(x.shape.Rank() > 0 && to.IsInt() && (x.shape.DType.IsInt() || x.flat != nil && x.shape.DType != dtypes.Bool))
	return g.call("Bitcast", x, to)
}

func randomPacked(g *randomGraph, x *sample) *sample {
	packed := g.call("Bitcast", g.call("ConvertDType", x, dtypes.Uint8), oneOf(g, dtypes.Int4, dtypes.Uint4, dtypes.Int2, dtypes.Uint2))
	need(x.shape.DType.IsInt())
	return g.call("ConvertDType", packed, oneOf(g, dtypes.Int32, dtypes.Float32))
}

func randomReshape(g *randomGraph, x *sample) *sample {
	dims := slices.Repeat([]int{1}, 1+g.IntN(4))
	for rest, factor := x.shape.Size(), 2; rest > 1; factor++ {
		for ; rest%factor == 0; rest /= factor {
			dims[g.IntN(len(dims))] *= factor
		}
	}
	return g.call("Reshape", x, dims)
}

func randomTranspose(g *randomGraph, x *sample) *sample {
	need(x.shape.Rank() > 1)
	return g.call("Transpose", x, g.Perm(x.shape.Rank()))
}

func randomBroadcast(g *randomGraph, x *sample) *sample {
	dims, added := slices.Clone(x.shape.Dimensions), g.IntN(x.shape.Rank()+1)
	for axis, dim := range dims {
		if dim == 1 {
			dims[axis] = oneOf(g, 1, 3, 4)
		}
	}
	dims = slices.Insert(dims, added, g.dim())
	need(len(dims) < 6)
	return g.call("BroadcastInDim", x, shapes.Make(x.shape.DType, dims...), ir.OtherAxes(len(dims), added))
}

func randomSlice(g *randomGraph, x *sample) *sample {
	starts, limits, strides := make([]int, x.shape.Rank()), slices.Clone(x.shape.Dimensions), slices.Repeat([]int{1}, x.shape.Rank())
	for _, axis := range g.someAxes(x) {
		starts[axis] = g.IntN((limits[axis] + 1) / 2)
		limits[axis] -= g.IntN((limits[axis] - starts[axis] + 1) / 2)
		strides[axis] = oneOf(g, 1, 1, 2, 3)
	}
	return g.call("Slice", x, starts, limits, strides)
}

func randomReverse(g *randomGraph, x *sample) *sample { return g.call("Reverse", x, g.someAxes(x)) }

func randomConcatenation(g *randomGraph, x *sample) *sample {
	axis := g.axis(x)
	args := []any{axis, x}
	for range oneOf(g, 1, 1, 2, 3, 10) {
		dims := slices.Clone(x.shape.Dimensions)
		dims[axis] = 1 + g.IntN(4)
		args = slices.Insert(args, 1+g.IntN(len(args)), any(oneOf(g, x, g.parameter(x.shape.DType, dims...))))
	}
	return g.call("Concatenate", args...)
}

func randomPad(g *randomGraph, x *sample) *sample {
	padding := make([]compute.PadAxis, x.shape.Rank())
	for _, axis := range g.someAxes(x) {
		padding[axis] = compute.PadAxis{Start: g.IntN(4) - 1, End: g.IntN(4) - 1, Interior: oneOf(g, 0, 0, 1, 2)}
	}
	y := g.call("Pad", x, g.parameter(x.shape.DType), padding)
	need(y.shape.Size() > 0)
	return y
}

func randomUpdate(g *randomGraph, x *sample) *sample {
	dims, inputs := slices.Clone(x.shape.Dimensions), []*sample{x, nil}
	for axis, dim := range dims {
		dims[axis], inputs = 1+g.IntN(dim), append(inputs, g.scalar(dtypes.Int32, float64(g.IntN(dim+2)-1)))
	}
	need(len(dims) > 0)
	inputs[1] = g.parameter(x.shape.DType, dims...)
	return g.add(fmt.Sprintf("DynamicUpdateSlice v%d v%d", x.id, inputs[1].id), func(f compute.Function, in []operand) (operand, error) {
		return f.DynamicUpdateSlice(in[0], in[1], in[2:])
	}, inputs...)
}

// fewTerms keeps sums of signs within what a 16-bit float counts exactly, in which the Go backend may add.
func fewTerms(x *sample, axes ...int) {
	need(!ir.IsHalf(x.shape.DType) || ir.SizeOf(ir.Pick(x.shape.Dimensions, axes)) <= 256)
}

func randomReduction(g *randomGraph, x *sample) *sample {
	axes := g.someAxes(x)
	if x.shape.DType == dtypes.Bool {
		return g.call(oneOf(g, "ReduceLogicalAnd", "ReduceLogicalOr", "ReduceLogicalXor"), x, axes)
	}
	switch method := oneOf(g, "Sum", "Sum", "Sum", "Product", "Min", "Max", "BitwiseAnd", "BitwiseOr", "BitwiseXor"); method {
	case "Sum", "Product":
		fewTerms(x, axes...)
		return g.unsignedZeros(g.call("Reduce"+method, g.small(x), axes))
	case "Min", "Max":
		return g.unsignedZeros(g.call("Reduce"+method, x, axes))
	default:
		need(x.shape.DType.IsInt())
		return g.call("Reduce"+method, x, axes)
	}
}

func randomScan(g *randomGraph, x *sample) *sample {
	axis, options := g.axis(x), compute.CumSumOptions{Exclusive: g.IntN(2) == 0, Reverse: g.IntN(2) == 0}
	if g.IntN(2) == 0 {
		return g.unsignedZeros(g.call("CumMax", g.withoutNaN(number(x)), axis, options))
	}
	fewTerms(x, axis)
	return g.unsignedZeros(g.call("CumSum", g.small(x), axis, options))
}

func randomArgMinMax(g *randomGraph, x *sample) *sample {
	return g.call("ArgMinMax", g.withoutNaN(number(exact(x))), g.axis(x), dtypes.Int32, g.IntN(2) == 0)
}

// randomProduct may go on with what a product can absorb.
func randomProduct(g *randomGraph, x *sample) *sample {
	dtype, axes := x.shape.DType, g.Perm(x.shape.Rank())
	contracted := min(1+g.axis(x), oneOf(g, 1, 1, 2))
	shared := axes[:min(contracted+oneOf(g, 0, 0, 1, 2, 3), len(axes))]
	fewTerms(x, axes[:contracted]...)
	dims := append(ir.Pick(x.shape.Dimensions, shared), g.dim())
	order, otherDims := g.Perm(len(dims)), make([]int, len(dims))
	for i, axis := range order {
		otherDims[axis] = dims[i]
	}
	need(ir.SizeOf(dims) <= maxRandomSize)
	x = g.small(x)
	product := func() *sample {
		other := g.input(shapes.Make(dtype, otherDims...), func() float64 { return float64(g.IntN(3) - 1) })
		return g.call("DotGeneral", x, shared[:contracted], shared[contracted:], other, order[:contracted], order[contracted:len(shared)], compute.DotGeneralConfig{})
	}
	y := product()
	for range g.IntN(4) {
		switch g.IntN(4) {
		case 0:
			y = g.call("Mul", y, g.call("Constant", flatOf(dtype, 2), []int{}))
		case 1:
			row := slices.Repeat([]int{1}, y.shape.Rank())
			row[len(row)-1] = y.shape.Dim(-1)
			y = g.call("Add", y, g.input(shapes.Make(dtype, row...), func() float64 { return float64(2 * g.IntN(3)) }))
		case 2:
			y = g.call("Add", y, product())
		case 3:
			y = g.call("Max", y, g.call("Constant", flatOf(dtype, 0), []int{}))
		}
	}
	return g.unsignedZeros(y)
}

// randomSort sorts x, or sorts it by another key and then by itself.
func randomSort(g *randomGraph, x *sample) *sample {
	axis, descending, byTwo := g.axis(x), g.IntN(2) == 0, g.IntN(2) == 0
	x = g.withoutNaN(number(exact(x)))
	key := g.input(withType(x.shape, dtypes.Int32), func() float64 { return float64(g.IntN(4)) })
	result := g.IntN(2)
	return g.add(fmt.Sprintf("Sort v%d v%d axis %d, descending %t, by two %t", x.id, key.id, axis, descending, byTwo), func(f compute.Function, in []operand) (operand, error) {
		less := closure(f, []shapes.Shape{shapes.Make(x.shape.DType), shapes.Make(x.shape.DType), shapes.Make(dtypes.Int32), shapes.Make(dtypes.Int32)},
			func(c compute.Function, p []operand) []operand {
				if descending {
					p[0], p[1] = p[1], p[0]
				}
				verdict := must(c.LessThan(p[0], p[1]))
				if byTwo {
					verdict = must(c.Where(must(c.Equal(p[2], p[3])), verdict, must(c.LessThan(p[2], p[3]))))
				}
				return []operand{verdict}
			})
		return pickResult(result)(f.Sort(less, axis, true, in...))
	}, x, key)
}

func pickResult(i int) func([]operand, error) (operand, error) {
	return func(results []operand, err error) (operand, error) {
		if err != nil {
			return nil, err
		}
		return results[i], nil
	}
}

// isOracle is for control flow, in which the Go backend frees captured buffers too early. It gets straight code instead.
func isOracle(f compute.Function) bool {
	_, isOurs := f.(*function)
	return !isOurs
}

func randomIf(g *randomGraph, x *sample) *sample {
	y := g.partner(number(exact(x)))
	return g.add(fmt.Sprintf("If v%d v%d", x.id, y.id), func(f compute.Function, in []operand) (operand, error) {
		if isOracle(f) {
			return f.Where(in[2], must(f.Sub(in[0], in[1])), must(f.Mul(in[0], in[0])))
		}
		return pickResult(0)(f.If(in[2],
			closure(f, nil, func(c compute.Function, _ []operand) []operand { return []operand{must(c.Sub(in[0], in[1]))} }),
			closure(f, nil, func(c compute.Function, _ []operand) []operand { return []operand{must(c.Mul(in[0], in[0]))} })))
	}, x, y, g.parameter(dtypes.Bool))
}

func randomWhile(g *randomGraph, x *sample) *sample {
	y, passes, state := g.partner(number(exact(x))), g.IntN(4), []shapes.Shape{x.shape, shapes.Make(dtypes.Int32)}
	return g.add(fmt.Sprintf("While v%d v%d", x.id, y.id), func(f compute.Function, in []operand) (operand, error) {
		if isOracle(f) {
			sum := in[0]
			for range passes {
				sum = must(f.Add(sum, in[1]))
			}
			return sum, nil
		}
		return pickResult(0)(f.While(
			closure(f, state, func(c compute.Function, p []operand) []operand {
				return []operand{must(c.GreaterThan(p[1], must(c.Constant([]int32{0}))))}
			}),
			closure(f, state, func(c compute.Function, p []operand) []operand {
				return []operand{must(c.Add(p[0], in[1])), must(c.Sub(p[1], must(c.Constant([]int32{1}))))}
			}), in[0], in[2]))
	}, x, y, g.scalar(dtypes.Int32, float64(passes)))
}
