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

// identities holds the bits of the result for no elements, by Op and kind.
var identities = [...][3]uint32{
	Min: {unsigned: math.MaxUint32, signed: math.MaxInt32, float: 0x7f800000},
	Max: {unsigned: 0, signed: 1 << 31, float: 0xff800000},
}

// Reduce returns the sum, the least or the greatest of src.
func Reduce[T Number](ctx context.Context, device *vkcompute.Device, op Op, src []T) (T, error) {
	var result [1]T
	err := run(ctx, device, "Reduce", func(p *plan) {
		dst := resident.Temp[T](1)
		planReduce(p, op, dst, upload(p, src))
		download(p, result[:], dst)
	})
	return result[0], err
}

// AddReduce adds [Reduce] to a batch. It sets the first element of result.
func AddReduce[T Number](batch *vkcompute.Batch, op Op, result, src *resident.Buffer[T]) error {
	return add(batch, "AddReduce", func(p *plan) { planReduce(p, op, result, src) })
}

func planReduce[T Number](p *plan, op Op, result, src *resident.Buffer[T]) {
	if op > Max {
		p.refuse("op", fmt.Sprintf("%d is no Op", op), "pass Sum, Min or Max")
	}
	if !acceptLen(p, "result", &result, 1, "one element") || !accept(p, "src", src) {
		return
	}
	e := elementOf[T]()
	p.anySize(func() []variant { return withAndWithout("RAGGED", reduceVariant(op, e, p.reduceRows)) })
	if src.Len() == 0 {
		p.transfer(resident.Write(wordsOf(result), 0, []uint32{identities[op][e.kind]}))
		return
	}
	left, tile := wordsOf(src), p.tileOf(p.reduceRows)
	for left.Len() > tile {
		partial := uncleared[uint32](ceilDiv(left.Len(), tile))
		p.reduceTiles(op, e, partial, left, p.reduceRows)
		left = partial
	}
	p.reduceTiles(op, e, wordsOf(result), left, p.reduceRows)
}

func reduceVariant(op Op, e element, rows int) variant {
	v := variant{file: "reduce", entry: "reduce"}.with("OP", int(op)).with("ROWS", rows)
	if op == Sum {
		return v.of(e.signless()).comparing(u32)
	}
	return v.comparing(e)
}

// reduceTiles leaves a result for each tile of the given rows.
func (p *plan) reduceTiles(op Op, e element, results, src *words, rows int) {
	v := reduceVariant(op, e, rows)
	for c := range p.pieces(src.Len(), p.tileOf(rows)) {
		p.dispatch(v.when("RAGGED", c.ragged), c.tiles, push("piece", c.length, c.firstTile, int(identities[op][e.kind])), bind("src", c.of(src)), bind("results", results))
	}
}
