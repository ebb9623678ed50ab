package shaders

import (
	"context"
	"iter"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// Map sets each element of dst to the value of a WGSL expression, in one kernel.
//
//	shaders.Map(ctx, device, dst, "a * x + y",
//		vkcompute.Value("a", float32(2)), vkcompute.In("x", xs), vkcompute.In("y", ys))
//
// # Names
//
// The expression may use WGSL's operators and built-in functions, and these names:
//
//   - That of a slice from [vkcompute.In], or of a buffer from [vkcompute.Resident], is its element at the same index.
//     Slices must have one length, and buffers at least that. dst may be an input too.
//   - That of a [vkcompute.Value] is the same for all elements. It may also be a bool. A new value compiles nothing,
//     so pass this way what changes, rather than print it into the expression. A recording keeps the value it was given.
//   - index is the element's index, a u32.
//
// An argument may take the name of a built-in function, or index, and then hides it.
//
// # Types
//
// Each argument is of any [Scalar] or [Float] type. A float32 is an f32 in the expression, an int64 an i64, and so on,
// but floats of 16 bits are f32. WGSL converts only literals by itself: write "f32(count) * 0.5".
// The expression must have the type of dst, or be a bool, which gives 1 or 0.
//
// # Errors
//
// A mistake in the expression is an error that holds a *spirv.Error, with its line and column in the file "expression".
// On a device that was opened with checks or finite checks, a trap has such a place too, and its invocation is the
// element's index. In a job of more than 8 million elements, that may count from the start of the trap's step.
//
// Each input that the expression uses takes one of the device's storage bindings, as dst does. Every device has four,
// and room for 112 bytes of values. More than the device has is a *vkerr.LimitError.
//
// # Kernels
//
// A kernel is compiled for each expression with its arguments' names and types, and serves every length. A device keeps
// the 256 that were used last, and any that a batch or recording still names.
func Map[T Scalar | Float](ctx context.Context, device *vkcompute.Device, dst []T, expression string, args ...vkcompute.Arg) error {
	return run(ctx, device, "Map", func(p *plan) {
		results := uncleared[T](len(dst))
		p.planMap(outputOf(results, true), expression, args)
		download(p, dst, results)
	})
}

// AddMap adds [Map] to a batch. The job has the length of the slices if there are any, or else that of the first input,
// or else that of dst; [Length] sets another. dst may be the same buffer as any inputs, but must not overlap them in
// another way. Working in place takes a kernel of its own, which [WarmUp] compiles if its call is in place too.
func AddMap[T Scalar | Float](batch *vkcompute.Batch, dst *resident.Buffer[T], expression string, args ...vkcompute.Arg) error {
	return add(batch, "AddMap", func(p *plan) {
		if accept(p, "dst", dst) {
			p.planMap(outputOf(dst, false), expression, args)
		}
	})
}

// MapReduce computes a WGSL expression for each element, as [Map] does, and returns the sum, the least or the greatest
// of the results without storing them. T is the type of the expression. The Sum of a bool counts the elements for which
// it is true.
//
//	dot, err := shaders.MapReduce[float32](ctx, device, shaders.Sum, "x * y",
//		vkcompute.In("x", xs), vkcompute.In("y", ys))
//
// Without a slice or a buffer, it needs a [Length].
func MapReduce[T Scalar](ctx context.Context, device *vkcompute.Device, op Op, expression string, args ...vkcompute.Arg) (T, error) {
	var result [1]T
	err := run(ctx, device, "MapReduce", func(p *plan) {
		dst := resident.Temp[T](1)
		planMapReduce(p, op, dst, expression, args)
		download(p, result[:], dst)
	})
	return result[0], err
}

// AddMapReduce adds [MapReduce] to a batch. It sets the first element of result, which may overlap an input.
func AddMapReduce[T Scalar](batch *vkcompute.Batch, op Op, result *resident.Buffer[T], expression string, args ...vkcompute.Arg) error {
	return add(batch, "AddMapReduce", func(p *plan) { planMapReduce(p, op, result, expression, args) })
}

// Length is an argument for [Map] and [MapReduce] that sets the number of elements. Use it when the expression has no
// slice or buffer to take that from, or when the buffers are longer than the job.
func Length(n int) vkcompute.Arg { return vkcompute.Value("", jobLength(n)) }

type mapTuning struct {
	// mapBytes is about how much an invocation loads before it computes, and mapRows the most elements that this may be.
	mapBytes, mapRows int
	// foldedRows is how many elements an invocation of MapReduce folds.
	foldedRows int
	// keptFormulas is how many of their kernels the library holds.
	keptFormulas int
}

var defaultMapTuning = mapTuning{mapBytes: 64, mapRows: 8, foldedRows: 64, keptFormulas: 256}

// tracedMapTuning has an invocation take one element, so that a trap says which it was.
var tracedMapTuning = mapTuning{mapBytes: defaultMapTuning.mapBytes, mapRows: 1, foldedRows: 1, keptFormulas: defaultMapTuning.keptFormulas}

func (p *plan) planMap(dst operand, expression string, args []vkcompute.Arg) {
	job, ok := p.acceptMap(&dst, expression, args)
	if !ok {
		return
	}
	rows := job.rows(p.tuning)
	v := variant{file: "map", entry: "map"}.of(dst.element).with("ROWS", rows)
	if !p.findInPlace(job, &dst) {
		return
	}
	v.formula = job.formula(dst.element)
	p.anySize(func() []variant {
		// The same call on slices is never in place, and so needs a binding for each input.
		apart := v
		if job.inputs() < p.storageBindings() {
			apart.formula = v.formula.apart()
		}
		return []variant{v, apart}
	})
	if !p.prepare(job, v.formula) {
		return
	}
	for c := range p.mapPieces(job.length, rows*p.width) {
		p.dispatch(v, c.tiles, job.args(c, dst.part(c))...)
	}
}

func planMapReduce[T Scalar](p *plan, op Op, result *resident.Buffer[T], expression string, args []vkcompute.Arg) {
	job, ok := p.acceptMap(nil, expression, args)
	if !ok {
		return
	}
	e, rows := elementOf[T](), job.rows(p.tuning)
	passes := ceilDiv(p.foldedRows, rows)
	v := variant{file: "map", entry: "map_reduce", formula: job.formula(e)}.folding(op, e)
	v = v.with("ROWS", rows).with("PASSES", passes).when("FOLDS", true)
	p.anySize(func() []variant { return []variant{v} })
	if !p.prepare(job, v.formula) {
		return
	}
	tile := passes * rows * p.width
	partial := uncleared[T](ceilDiv(job.length, tile))
	for c := range p.mapPieces(job.length, tile) {
		p.dispatch(v, c.tiles, job.args(c, resident.As[byte](partial))...)
	}
	planReduce(p, op, result, partial)
}

// mapPieces cuts n elements of any size at tile boundaries. It also stays clear of the grids and bindings that are so
// large that the device would compile a second form of the kernel for them.
func (p *plan) mapPieces(n, tile int) iter.Seq[piece] {
	const widestElement, largeBinding = 8, 1 << 31
	tiles := min(min(p.bindingWords*wordBytes, largeBinding-1)/widestElement/tile, int(p.limits.MaxComputeWorkGroupCount[0]))
	return piecesUpTo(tiles*tile, n, tile)
}
