package shaders

import (
	"context"
	"fmt"
	"math"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// Op is a way to reduce many elements to one.
type Op uint8

// Min and Max treat floats as Go's min and max do: any NaN gives a NaN, and -0 is less than +0.
const (
	// Sum adds. Of no elements it gives 0.
	Sum Op = iota
	// Min finds the least. Of no elements it gives the type's largest value, which is +Inf for floats.
	Min
	// Max finds the greatest. Of no elements it gives the type's lowest value, which is -Inf for floats.
	Max
)

// acceptOp checks a caller's Op, and reports whether the plan is still good.
func (p *plan) acceptOp(op Op) bool {
	if op > Max {
		p.refuse("op", fmt.Sprintf("%d is no Op", op), "pass Sum, Min or Max")
	}
	return p.err == nil
}

// folding chooses the operation and the types in folding.wesl.
func (v variant) folding(op Op, e element) variant {
	if op == Sum {
		return v.when("SUM", true).of(e.signless())
	}
	return v.when("MIN", op == Min).comparing(e)
}

// Reduce returns the sum, the least or the greatest of src. A sum of 64-bit elements needs the device's feature Int64
// or Float64.
func Reduce[T Scalar](ctx context.Context, device *vkcompute.Device, op Op, src []T) (T, error) {
	var result [1]T
	err := run(ctx, device, "Reduce", func(p *plan) {
		dst := resident.Temp[T](1)
		planReduce(p, op, dst, upload(p, src))
		download(p, result[:], dst)
	})
	return result[0], err
}

// AddReduce adds [Reduce] to a batch. It sets the first element of result.
func AddReduce[T Scalar](batch *vkcompute.Batch, op Op, result, src *resident.Buffer[T]) error {
	return add(batch, "AddReduce", func(p *plan) { planReduce(p, op, result, src) })
}

func planReduce[T Scalar](p *plan, op Op, result, src *resident.Buffer[T]) {
	if !p.acceptOp(op) || !acceptLen(p, "result", &result, 1, "one element") || !accept(p, "src", src) {
		return
	}
	e, tile := elementOf[T](), p.tileOf(p.reduceRows)
	p.anySize(func() []variant { return withAndWithout("RAGGED", reduceVariant(op, e, p.reduceRows)) })
	for src.Len() > tile {
		partial := uncleared[T](ceilDiv(src.Len(), tile))
		p.reduceTiles(op, e, wordsOf(partial), wordsOf(src), p.reduceRows)
		src = partial
	}
	if src.Len() == 0 {
		p.transfer(resident.Write(result, 0, []T{identityOf[T](op)}))
		return
	}
	p.reduceTiles(op, e, wordsOf(result), wordsOf(src), p.reduceRows)
}

// identityOf gives the result for no elements.
func identityOf[T Scalar](op Op) T {
	e := elementOf[T]()
	lowest := T(0)
	switch {
	case op == Sum:
		return 0
	case e.kind == float && op == Min:
		return T(math.Inf(1))
	case e.kind == float:
		return T(math.Inf(-1))
	case e.kind == signed:
		lowest = T(int64(-1) << (8*e.bytes - 1))
	}
	if op == Min {
		return lowest - 1 // which wraps
	}
	return lowest
}

func reduceVariant(op Op, e element, rows int) variant {
	return variant{file: "reduce", entry: "reduce"}.folding(op, e).with("ROWS", rows)
}

// reduceTiles leaves a result for each tile of the given rows.
func (p *plan) reduceTiles(op Op, e element, results, src *words, rows int) {
	v := reduceVariant(op, e, rows)
	for c := range p.quadPieces(e, src.Len()/e.words(), p.tileOf(rows)) {
		p.dispatch(v.when("RAGGED", c.isRagged()), c.tiles, push("piece", c.length, c.firstTile), bind("src", c.of(e, src)), bind("results", results))
	}
}
