package shaders

import (
	"context"
	"fmt"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// Bound chooses where [SearchSorted] places a query that equals some of the sorted elements: before them, or after
// them.
type Bound uint8

// The elements that equal a query are those from its lower bound up to its upper.
const (
	// LowerBound counts the elements that are less than the query, as [slices.BinarySearch] does.
	LowerBound Bound = iota
	// UpperBound counts those that are less or equal.
	UpperBound
)

// SearchSorted sets places[i] to the index at which queries[i] belongs in sorted, from 0 to its length. places has the
// length of queries, which may come in any order.
//
// sorted is in the order of [Sort]: NaNs are equal and first, and -0 equals +0. That is not checked, and with any other
// order the places mean nothing. sorted and queries must each fit a binding.
func SearchSorted[K Scalar](ctx context.Context, device *vkcompute.Device, bound Bound, places []uint32, sorted, queries []K) error {
	return run(ctx, device, "SearchSorted", func(p *plan) {
		p.hasLen("places", len(places), len(queries), "the length of queries")
		found := resident.Temp[uint32](len(places))
		planSearchSorted(p, bound, found, upload(p, sorted), upload(p, queries))
		download(p, places, found)
	})
}

// AddSearchSorted adds [SearchSorted] to a batch. It searches all of sorted.
func AddSearchSorted[K Scalar](batch *vkcompute.Batch, bound Bound, places *resident.Buffer[uint32], sorted, queries *resident.Buffer[K]) error {
	return add(batch, "AddSearchSorted", func(p *plan) { planSearchSorted(p, bound, places, sorted, queries) })
}

func planSearchSorted[K Scalar](p *plan, bound Bound, places *words, sorted, queries *resident.Buffer[K]) {
	if bound > UpperBound {
		p.refuse("bound", fmt.Sprintf("%d is no Bound", bound), "pass LowerBound or UpperBound")
	}
	e := elementOf[K]()
	v := variant{file: "bisect", entry: "bisect"}.comparing(e)
	p.anySize(func() []variant { return []variant{v} })
	if !accept(p, "sorted", sorted) || !accept(p, "queries", queries) || !acceptLen(p, "places", &places, queries.Len(), "the length of queries") ||
		!p.fits(sorted.Len()*e.words(), "search each part of sorted, and add up the places") || !p.fits(queries.Len()*e.words(), "pass the queries in parts") {
		return
	}
	if sorted.Len() == 0 {
		p.transfer(resident.Clear(places))
		return
	}
	p.dispatch(v, ceilDiv(queries.Len(), p.width), push("job", int(bound)), bind("places", places), bind("sorted", sorted), bind("queries", queries))
}
