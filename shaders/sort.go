package shaders

import (
	"context"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// SortOptions chooses the order of a sort, and may cut its keys into segments that are each sorted by themselves.
// The zero value sorts all keys as one, in ascending order. Set at most one of RowLength, Offsets and ResidentOffsets.
type SortOptions struct {
	// Descending puts the greatest keys first, and NaNs last. Equal keys still keep their order.
	Descending bool
	// RowLength cuts the keys into rows of this length, which must divide theirs.
	RowLength int
	// Offsets makes keys[Offsets[i]:Offsets[i+1]] a segment, which may be empty. They start at 0, never decrease, and
	// end at the length of the keys. A buffer of keys may be longer, and the rest is left out. They are copied.
	Offsets []uint32
	// ResidentOffsets is like Offsets, but in a buffer, of which every element is an offset. If one is bad, nothing is
	// sorted and the run fails with a *trapsidecar.Error, whose Address is its index.
	ResidentOffsets *resident.Buffer[uint32]
}

// Sort sorts keys in ascending order. The order is that of [cmp.Compare], and equal keys keep their order: NaNs come
// first, and -0 equals +0. Every bit is kept, and no sort needs a 64-bit feature of the device.
func Sort[K Scalar](ctx context.Context, device *vkcompute.Device, keys []K) error {
	return sortSlice(ctx, device, "Sort", keys, SortOptions{})
}

// SortWith is like [Sort], with options for descending order and for sorting each row or segment by itself.
func SortWith[K Scalar](ctx context.Context, device *vkcompute.Device, keys []K, options SortOptions) error {
	return sortSlice(ctx, device, "SortWith", keys, options)
}

// SortPairs is [Sort], and moves each value with its key. The two have the same length.
// To sort anything larger than a Scalar, use [ArgSort].
func SortPairs[K, V Scalar](ctx context.Context, device *vkcompute.Device, keys []K, values []V) error {
	return sortPairSlices(ctx, device, "SortPairs", keys, values, SortOptions{})
}

// SortPairsWith is like [SortPairs], with the options of [SortWith].
func SortPairsWith[K, V Scalar](ctx context.Context, device *vkcompute.Device, keys []K, values []V, options SortOptions) error {
	return sortPairSlices(ctx, device, "SortPairsWith", keys, values, options)
}

// ArgSort sets indices[i] to the index of the key that [SortWith] would put at i, counted from the start of its row or
// segment. It leaves keys as they are, and fills sorted with a sorted copy unless that is nil. All have the same length.
func ArgSort[K Scalar](ctx context.Context, device *vkcompute.Device, indices []uint32, sorted, keys []K, options SortOptions) error {
	return run(ctx, device, "ArgSort", func(p *plan) {
		p.hasLen("indices", len(indices), len(keys), "the length of keys")
		if sorted != nil {
			p.hasLen("sorted", len(sorted), len(keys), "the length of keys, or pass nil")
		}
		indexBuffer, sortedBuffer := resident.Temp[uint32](len(keys)), resident.Temp[K](len(keys))
		planArgSort(p, indexBuffer, sortedBuffer, upload(p, keys), sortLayout{options, allKeys})
		download(p, indices, indexBuffer)
		if sorted != nil {
			download(p, sorted, sortedBuffer)
		}
	})
}

// AddSort adds [Sort] to a batch. While it runs, it takes a little more memory again than the keys.
func AddSort[K Scalar](batch *vkcompute.Batch, keys *resident.Buffer[K]) error {
	return add(batch, "AddSort", func(p *plan) { planSort(p, keys, sortLayout{}) })
}

// AddSortWith adds [SortWith] to a batch.
func AddSortWith[K Scalar](batch *vkcompute.Batch, keys *resident.Buffer[K], options SortOptions) error {
	return add(batch, "AddSortWith", func(p *plan) { planSort(p, keys, sortLayout{options, firstKeys}) })
}

// AddSortPairs adds [SortPairs] to a batch. While it runs, it takes a little more memory again than keys and values.
func AddSortPairs[K, V Scalar](batch *vkcompute.Batch, keys *resident.Buffer[K], values *resident.Buffer[V]) error {
	return add(batch, "AddSortPairs", func(p *plan) { planSortPairs(p, keys, values, sortLayout{}) })
}

// AddSortPairsWith adds [SortPairsWith] to a batch.
func AddSortPairsWith[K, V Scalar](batch *vkcompute.Batch, keys *resident.Buffer[K], values *resident.Buffer[V], options SortOptions) error {
	return add(batch, "AddSortPairsWith", func(p *plan) { planSortPairs(p, keys, values, sortLayout{options, firstKeys}) })
}

// AddArgSort adds [ArgSort] to a batch. No two of its buffers may overlap. It takes the memory that [AddSortPairs] does,
// and that of sorted too if it is nil.
func AddArgSort[K Scalar](batch *vkcompute.Batch, indices *resident.Buffer[uint32], sorted, keys *resident.Buffer[K], options SortOptions) error {
	return add(batch, "AddArgSort", func(p *plan) { planArgSort(p, indices, sorted, keys, sortLayout{options, firstKeys}) })
}

func sortSlice[K Scalar](ctx context.Context, device *vkcompute.Device, name string, keys []K, options SortOptions) error {
	return run(ctx, device, name, func(p *plan) {
		buffer := upload(p, keys)
		planSort(p, buffer, sortLayout{options, allKeys})
		download(p, keys, buffer)
	})
}

func sortPairSlices[K, V Scalar](ctx context.Context, device *vkcompute.Device, name string, keys []K, values []V, options SortOptions) error {
	return run(ctx, device, name, func(p *plan) {
		p.hasLen("values", len(values), len(keys), "the length of keys")
		keyBuffer, valueBuffer := upload(p, keys), upload(p, values)
		planSortPairs(p, keyBuffer, valueBuffer, sortLayout{options, allKeys})
		download(p, keys, keyBuffer)
		download(p, values, valueBuffer)
	})
}

func planSort[K Scalar](p *plan, keys *resident.Buffer[K], layout sortLayout) {
	if accept(p, "keys", keys) {
		p.sort(sortJob{sortLayout: layout, key: elementOf[K](), keys: wordsOf(keys)})
	}
}

func planSortPairs[K, V Scalar](p *plan, keys *resident.Buffer[K], values *resident.Buffer[V], layout sortLayout) {
	if accept(p, "keys", keys) && acceptLen(p, "values", &values, keys.Len(), "the length of keys") &&
		p.keepApart([]extent{extentOf("keys", keys), extentOf("values", values)}) {
		p.sort(sortJob{sortLayout: layout, key: elementOf[K](), keys: wordsOf(keys), valueBytes: elementOf[V]().bytes, values: wordsOf(values)})
	}
}

func planArgSort[K Scalar](p *plan, indices *resident.Buffer[uint32], sorted, keys *resident.Buffer[K], layout sortLayout) {
	if !accept(p, "keys", keys) {
		return
	}
	if sorted == nil {
		sorted = uncleared[K](keys.Len())
	}
	if acceptLen(p, "indices", &indices, keys.Len(), "the length of keys") && acceptLen(p, "sorted", &sorted, keys.Len(), "the length of keys, or pass nil") &&
		p.keepApart([]extent{extentOf("indices", indices), extentOf("sorted", sorted)}, extentOf("keys", keys)) {
		p.sort(sortJob{sortLayout: layout, key: elementOf[K](), keys: wordsOf(sorted), valueBytes: wordBytes, values: indices, unsorted: wordsOf(keys)})
	}
}
