package shaders

import (
	"context"
	"fmt"
	"math"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/resident"
)

// Gather sets row i of dst to row indices[i] of src, as an embedding lookup does. A row is rowLength elements, so with
// a rowLength of 1 that is dst[i] = src[indices[i]]. dst has a row for each index, and src any number of rows.
//
// T is any type that a buffer can hold, and needs no feature of the device. An index that names no row is an error.
// dst, src and indices must each fit a binding.
func Gather[T any](ctx context.Context, device *vkcompute.Device, dst, src []T, indices []uint32, rowLength int) error {
	return run(ctx, device, "Gather", func(p *plan) {
		p.acceptIndexedSlices("dst", len(dst), "src", len(src), indices, rowLength)
		to := resident.Temp[T](len(dst))
		planGather(p, to, upload(p, src), upload(p, indices), rowLength)
		download(p, dst, to)
	})
}

// AddGather adds [Gather] to a batch. An index that names no row makes the batch fail with a *trapsidecar.Error, whose
// Address is its place in indices. A slice of a buffer must end at a multiple of 4 bytes, or with the buffer.
func AddGather[T any](batch *vkcompute.Batch, dst, src *resident.Buffer[T], indices *resident.Buffer[uint32], rowLength int) error {
	return add(batch, "AddGather", func(p *plan) { planGather(p, dst, src, indices, rowLength) })
}

func planGather[T any](p *plan, dst, src *resident.Buffer[T], indices *words, rowLength int) {
	v := variant{file: "gather", entry: "gather"}
	p.anySize(func() []variant { return append(withAndWithout("QUADS", v), gatherBytesVariant(false)) })
	rows, ok := acceptIndexed(p, "dst", dst, "src", src, indices, rowLength)
	if !ok {
		return
	}
	args := []vkcompute.Arg{bind("dst", rows.listed), bind("src", rows.indexed), bind("indices", indices)}
	if rows.rowBytes%wordBytes != 0 {
		p.gatherBytes(false, indices.Len(), rows.count, rows.rowBytes, args...)
	} else {
		p.moveUnits(v, indices.Len(), rows, args...)
	}
}

// indexedRows is a checked call that moves rows between a buffer with one for each index, and one that the indices point into.
type indexedRows struct {
	// The buffers are cut to their rows, and then reach to the end of a word if they can.
	listed, indexed *resident.Buffer[byte]
	// count is the rows of indexed.
	count, rowBytes int
}

// acceptIndexed reports false also if there is nothing to move.
func acceptIndexed[T any](p *plan, listedName string, listed *resident.Buffer[T], indexedName string, indexed *resident.Buffer[T], indices *words, rowLength int) (indexedRows, bool) {
	const fix = "work on the rows in parts"
	if !p.acceptRowLength(rowLength) || !accept(p, "indices", indices) || !accept(p, listedName, listed) || !accept(p, indexedName, indexed) ||
		!p.fits(indices.Len(), fix) || indices.Len()*rowLength == 0 {
		return indexedRows{}, false
	}
	if need := indices.Len() * rowLength; listed.Len() < need {
		p.hasLen(listedName, listed.Len(), need, "rowLength elements for each index")
	}
	if indexed.Len() < rowLength {
		p.refuse(indexedName, "it has no row for the indices to name", "give it at least rowLength elements")
	}
	if p.err != nil {
		return indexedRows{}, false
	}
	rows := indexedRows{count: indexed.Len() / rowLength, rowBytes: rowLength * rawbytes.SizeOf[T]()}
	cut := func(b *resident.Buffer[T], count int) *resident.Buffer[byte] {
		raw, size := resident.As[byte](b), roundUp(count*rows.rowBytes, wordBytes)
		p.fits(size/wordBytes, fix)
		return raw.Slice(0, min(size, raw.Len()))
	}
	rows.listed, rows.indexed = cut(listed, indices.Len()), cut(indexed, rows.count)
	return rows, p.err == nil
}

func (p *plan) acceptRowLength(rowLength int) bool {
	if rowLength < 0 {
		p.refuse("rowLength", fmt.Sprintf("it is %d", rowLength), "pass the number of elements in a row, or 1 to move single elements")
	}
	return p.limit("elements in a row", uint64(rowLength), math.MaxUint32, "use shorter rows")
}

// acceptIndexedSlices makes the checks that only slices allow: exact lengths, and the indices themselves.
func (p *plan) acceptIndexedSlices(listedName string, listed int, indexedName string, indexed int, indices []uint32, rowLength int) {
	if !p.acceptRowLength(rowLength) || !p.hasLen(listedName, listed, len(indices)*rowLength, "rowLength elements for each index") || rowLength == 0 {
		return
	}
	if indexed%rowLength != 0 {
		p.refuse(indexedName, fmt.Sprintf("its length, %d, is no multiple of %d", indexed, rowLength), "give it whole rows of rowLength elements")
	}
	rows := indexed / rowLength
	for i, index := range indices {
		if int(index) >= rows {
			p.refuse("indices", fmt.Sprintf("element %d is %d, and %s has %d rows", i, index, indexedName, rows), "keep each index below the number of rows")
			return
		}
	}
}

// moveUnits dispatches an entry point that moves n rows of whole words, in the widest units that they have.
func (p *plan) moveUnits(v variant, n int, rows indexedRows, args ...vkcompute.Arg) {
	const quadBytes = 4 * wordBytes
	rowUnits := rows.rowBytes / wordBytes
	if rows.rowBytes%quadBytes == 0 {
		v, rowUnits = v.when("QUADS", true), rows.rowBytes/quadBytes
	}
	p.dispatch(v, ceilDiv(n*rowUnits, p.width), append(args, push("job", n*rowUnits, rowUnits, rows.count))...)
}

func gatherBytesVariant(claimed bool) variant {
	return variant{file: "gather", entry: "gather_bytes"}.when("CLAIMED", claimed)
}

func (p *plan) gatherBytes(claimed bool, dstRows, srcRows, rowBytes int, args ...vkcompute.Arg) {
	p.dispatch(gatherBytesVariant(claimed), ceilDiv(dstRows*rowBytes, wordBytes*p.width), append(args, push("job", dstRows*rowBytes, rowBytes, srcRows))...)
}
