package shaders

import (
	"context"
	"fmt"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// TopK returns the k greatest elements of each row of src if op is [Max], or the k least if it is [Min], and their
// indices in the row. src is rows by cols, so one row is all of it. Both results are rows by k, with the best first.
// k may be from 0 to cols.
//
// A row's result is the start of its stable sort. So equal elements come by index, -0 equals +0, and a NaN is less than
// any number. Every bit is kept, and no type needs a feature of the device.
func TopK[T Scalar | Float](ctx context.Context, device *vkcompute.Device, op Op, src []T, rows, cols, k int) (values []T, indices []uint32, err error) {
	err = run(ctx, device, "TopK", func(p *plan) {
		if !p.hasLen("src", len(src), p.volume("src", rows, cols), "rows by cols elements") || !p.acceptK(k, cols, "elements in a row") {
			return
		}
		found, foundAt := uncleared[T](rows*k), uncleared[uint32](rows*k)
		if planTopK(p, op, found, foundAt, upload(p, src), rows, cols, k); p.err == nil {
			values, indices = downloadNew(p, found), downloadNew(p, foundAt)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	return values, indices, nil
}

// AddTopK adds [TopK] to a batch.
func AddTopK[T Scalar | Float](batch *vkcompute.Batch, op Op, values *resident.Buffer[T], indices *resident.Buffer[uint32], src *resident.Buffer[T], rows, cols, k int) error {
	return add(batch, "AddTopK", func(p *plan) { planTopK(p, op, values, indices, src, rows, cols, k) })
}

func downloadNew[T any](p *plan, from *resident.Buffer[T]) []T {
	into := make([]T, from.Len())
	download(p, into, from)
	return into
}

// acceptK checks how many are to be chosen of n things.
func (p *plan) acceptK(k, n int, things string) bool {
	if k < 0 || k > n {
		p.refuse("k", fmt.Sprintf("it is %d, and there are %d %s", k, n, things), fmt.Sprintf("pass a number from 0 to %d", n))
	}
	return p.err == nil
}

func planTopK[T Scalar | Float](p *plan, op Op, values *resident.Buffer[T], indices *resident.Buffer[uint32], src *resident.Buffer[T], rows, cols, k int) {
	if op != Min && op != Max {
		p.refuse("op", "it is neither Min nor Max", "pass Max for the greatest elements, or Min for the least")
	}
	e := elementOf[T]()
	from := acceptBytes(p, "src", src, p.volume("src", rows, cols), "rows by cols elements")
	if !p.acceptK(k, cols, "elements in a row") {
		return
	}
	toValues := acceptBytes(p, "values", values, rows*k, "rows by k elements")
	toIndices := acceptBytes(p, "indices", indices, rows*k, "rows by k elements")
	p.keepApart([]extent{extentOf("indices", toIndices), extentOf("values", toValues)}, extentOf("src", from))

	s, shape := selection{e, ranking{greatest: op == Max, nanIsWorst: op == Max}, k}, lines{rows, cols, 1}
	p.anySize(func() []variant { return p.topKVariants(e) })
	if rows*k == 0 || !p.limit("k", uint64(k), uint64(p.sectionSize(e)), "sort the row") {
		return
	}
	// Merging runs takes a pass for each doubling up to k. If they hold much of the row, a radix sort is faster.
	// Its scratch memory takes a little more than a section.
	if isSortable(e) && k > max(p.shortlistTile(), cols/64) && shape.size() <= p.sectionSize(e)/2 {
		p.topKBySorting(s, shape, toValues, toIndices, from)
		return
	}
	for slabs, winners := range p.selectFrom(s, from, shape) {
		to := results{indices: windowOf(toIndices, u32, slabs.from*k, winners.size()), values: windowOf(toValues, e, slabs.from*k, winners.size())}
		for to.firstIndex, to.section = range p.sectionsOf(s, from, shape, slabs) {
			p.report(withElements, s, winners, to)
		}
	}
}

func isSortable(e element) bool { return e.bytes >= wordBytes }

func (p *plan) topKVariants(e element) []variant {
	variants := append(p.selectionVariants(e), winnersVariant(withElements, e))
	if isSortable(e) {
		variants = append(variants, winnersVariant(fromSorted, e))
		variants = append(variants, p.sortVariants(sortJob{key: e, valueBytes: wordBytes, unsorted: resident.Temp[uint32](0)})...)
	}
	return variants
}

func (p *plan) topKBySorting(s selection, shape lines, values, indices, src *resident.Buffer[byte]) {
	sorted, order, count := uncleared[uint32](src.Len()/wordBytes), uncleared[uint32](shape.size()), shape.slabs*s.k
	p.sort(sortJob{
		sortLayout: sortLayout{SortOptions: SortOptions{Descending: s.greatest, RowLength: shape.length}},
		key:        s.e, keys: sorted, valueBytes: wordBytes, values: order, unsorted: wordsOf(src),
	})
	p.dispatch(winnersVariant(fromSorted, s.e), ceilDiv(count, p.width), s.pushResults(count, results{section: section{lines: shape}}),
		bind("elements", sorted), bind("order", order), bind("indices", indices), bind("values", values))
}
