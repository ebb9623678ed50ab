package shaders

import (
	"context"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// digitBits is how much of a key one pass of sort.wesl sorts by.
const digitBits = 8

// Sort sorts keys in ascending order, with a radix sort. The order is that of [cmp.Compare], and equal keys keep their
// order: NaNs come first, and -0 equals +0.
func Sort[K Number](ctx context.Context, device *vkcompute.Device, keys []K) error {
	return run(ctx, device, "Sort", func(p *plan) {
		buffer := upload(p, keys)
		planSort(p, buffer)
		download(p, keys, buffer)
	})
}

// SortPairs is [Sort], and moves each value with its key. The two have the same length.
// To sort anything larger than a Number, make the values its indices.
func SortPairs[K, V Number](ctx context.Context, device *vkcompute.Device, keys []K, values []V) error {
	return run(ctx, device, "SortPairs", func(p *plan) {
		p.hasLen("values", len(values), len(keys), "the length of keys")
		keyBuffer, valueBuffer := upload(p, keys), upload(p, values)
		planSortPairs(p, keyBuffer, valueBuffer)
		download(p, keys, keyBuffer)
		download(p, values, valueBuffer)
	})
}

// AddSort adds [Sort] to a batch. While it runs, it takes a little more memory again than the keys.
func AddSort[K Number](batch *vkcompute.Batch, keys *resident.Buffer[K]) error {
	return add(batch, "AddSort", func(p *plan) { planSort(p, keys) })
}

// AddSortPairs adds [SortPairs] to a batch. While it runs, it takes a little more memory again than keys and values.
func AddSortPairs[K, V Number](batch *vkcompute.Batch, keys *resident.Buffer[K], values *resident.Buffer[V]) error {
	return add(batch, "AddSortPairs", func(p *plan) { planSortPairs(p, keys, values) })
}

func planSort[K Number](p *plan, keys *resident.Buffer[K]) {
	if accept(p, "keys", keys) {
		p.sort(elementOf[K](), wordsOf(keys), nil)
	}
}

func planSortPairs[K, V Number](p *plan, keys *resident.Buffer[K], values *resident.Buffer[V]) {
	if accept(p, "keys", keys) && acceptLen(p, "values", &values, keys.Len(), "the length of keys") {
		p.sort(elementOf[K](), wordsOf(keys), wordsOf(values))
	}
}

// sort takes nil for no values.
func (p *plan) sort(e element, keys, values *words) {
	n := keys.Len()
	tiles := ceilDiv(n, p.sortItems*p.width)
	keysAt := tiles << digitBits
	valuesAt := keysAt + roundUp(n, alignWords)
	size, scatter := valuesAt, "scatter_keys"
	if values != nil {
		size, scatter = valuesAt+n, "scatter_pairs"
	}
	v := variant{file: "sort"}.comparing(e).with("ITEMS", p.sortItems)
	p.anySize(func() []variant { return append(scanVariants(u32), v.withEntry("count"), v.withEntry(scatter)) })
	if n == 0 || !p.fits(size, "sort the data in parts, and merge them") {
		return
	}
	scratch := resident.Temp[uint32](size)
	table := scratch.Slice(0, keysAt)
	for shift := 0; shift < 32; shift += digitBits {
		args := []vkcompute.Arg{push("round", n, tiles, shift, keysAt, valuesAt), bind("scratch", scratch), bind("keys", keys)}
		p.dispatch(v.withEntry("count"), tiles, args...)
		p.scan(exclusive, u32, table, table)
		if values != nil {
			args = append(args, bind("values", values))
		}
		p.dispatch(v.withEntry(scatter), tiles, args...)
	}
}
