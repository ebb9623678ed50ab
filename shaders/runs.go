package shaders

import (
	"cmp"
	"context"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// Unique returns the first of each run of equal neighbours in keys. After [Sort], those are the distinct keys.
//
// Keys are equal as for Sort: all NaNs are, and -0 equals +0. They must fit a binding.
func Unique[K Scalar](ctx context.Context, device *vkcompute.Device, keys []K) ([]K, error) {
	runKeys := make([]K, countRuns(keys))
	err := run(ctx, device, "Unique", func(p *plan) {
		dst := resident.Temp[K](len(runKeys))
		planUnique(p, dst, resident.Temp[uint32](1), upload(p, keys))
		download(p, runKeys, dst)
	})
	if err != nil {
		return nil, err
	}
	return runKeys, nil
}

// CountByKey finds each run of equal neighbours in keys, as [Unique] does, and returns its key and its length. The keys
// 5, 5, 7 give the keys 5, 7 and the lengths 2, 1.
func CountByKey[K Scalar](ctx context.Context, device *vkcompute.Device, keys []K) (runKeys []K, lengths []uint32, err error) {
	return runsOfSlices(ctx, device, "CountByKey", keys, func(p *plan, runKeys *resident.Buffer[K], lengths, count *words) {
		planCountByKey(p, runKeys, lengths, count, upload(p, keys))
	})
}

// ReduceByKey finds each run of equal neighbours in keys, as [Unique] does, and returns its key and the sum, least or
// greatest of its values. values has the length of keys, and must fit a binding too. To group by keys that come in any
// order, call [SortPairs] first.
func ReduceByKey[K, V Scalar](ctx context.Context, device *vkcompute.Device, op Op, keys []K, values []V) (runKeys []K, results []V, err error) {
	return runsOfSlices(ctx, device, "ReduceByKey", keys, func(p *plan, runKeys *resident.Buffer[K], results *resident.Buffer[V], count *words) {
		p.hasLen("values", len(values), len(keys), "the length of keys")
		planReduceByKey(p, op, runKeys, results, count, upload(p, keys), upload(p, values))
	})
}

// AddUnique adds [Unique] to a batch. The runs' keys go to the start of runKeys, whose rest is left alone, and their
// number to count. If runKeys is too short, it gets the first of them and count is still that of all.
func AddUnique[K Scalar](batch *vkcompute.Batch, runKeys *resident.Buffer[K], count *resident.Buffer[uint32], keys *resident.Buffer[K]) error {
	return add(batch, "AddUnique", func(p *plan) { planUnique(p, runKeys, count, keys) })
}

// AddCountByKey adds [CountByKey] to a batch. runKeys and lengths each get what fits, as in [AddUnique].
func AddCountByKey[K Scalar](batch *vkcompute.Batch, runKeys *resident.Buffer[K], lengths, count *resident.Buffer[uint32], keys *resident.Buffer[K]) error {
	return add(batch, "AddCountByKey", func(p *plan) { planCountByKey(p, runKeys, lengths, count, keys) })
}

// AddReduceByKey adds [ReduceByKey] to a batch. runKeys and results each get what fits, as in [AddUnique]. So for
// further values of the same keys, runKeys may be empty.
func AddReduceByKey[K, V Scalar](batch *vkcompute.Batch, op Op, runKeys *resident.Buffer[K], results *resident.Buffer[V], count *resident.Buffer[uint32],
	keys *resident.Buffer[K], values *resident.Buffer[V],
) error {
	return add(batch, "AddReduceByKey", func(p *plan) { planReduceByKey(p, op, runKeys, results, count, keys, values) })
}

// countRuns is far cheaper than bringing back room for every key.
func countRuns[K Scalar](keys []K) (runs int) {
	for i := range keys {
		if i == 0 || cmp.Compare(keys[i-1], keys[i]) != 0 {
			runs++
		}
	}
	return runs
}

func runsOfSlices[K, V Scalar](ctx context.Context, device *vkcompute.Device, name string, keys []K,
	build func(p *plan, runKeys *resident.Buffer[K], results *resident.Buffer[V], count *words),
) ([]K, []V, error) {
	runs := countRuns(keys)
	runKeys, results := make([]K, runs), make([]V, runs)
	err := run(ctx, device, name, func(p *plan) {
		keyBuffer, resultBuffer := resident.Temp[K](runs), resident.Temp[V](runs)
		build(p, keyBuffer, resultBuffer, resident.Temp[uint32](1))
		download(p, runKeys, keyBuffer)
		download(p, results, resultBuffer)
	})
	if err != nil {
		return nil, nil, err
	}
	return runKeys, results, nil
}

func planUnique[K Scalar](p *plan, runKeys *resident.Buffer[K], count *words, keys *resident.Buffer[K]) {
	if acceptRuns(p, runKeys, &count, keys) {
		n := keys.Len()
		p.keepApart([]extent{extentOfFirst("runKeys", runKeys, n), extentOf("count", count)}, extentOf("keys", keys))
		findRuns(p, runKeys, count, keys)
	}
}

func planCountByKey[K Scalar](p *plan, runKeys *resident.Buffer[K], lengths, count *words, keys *resident.Buffer[K]) {
	if acceptRuns(p, runKeys, &count, keys) && accept(p, "lengths", lengths) {
		n := keys.Len()
		p.keepApart([]extent{extentOfFirst("runKeys", runKeys, n), extentOfFirst("lengths", lengths, n), extentOf("count", count)}, extentOf("keys", keys))
		notes := findRuns(p, runKeys, count, keys)
		p.foldRuns(Sum, u32, lengths, nil, notes, n)
	}
}

func planReduceByKey[K, V Scalar](p *plan, op Op, runKeys *resident.Buffer[K], results *resident.Buffer[V], count *words, keys *resident.Buffer[K], values *resident.Buffer[V]) {
	if p.acceptOp(op) && acceptRuns(p, runKeys, &count, keys) && accept(p, "results", results) &&
		acceptLen(p, "values", &values, keys.Len(), "the length of keys") && p.fits(wordsOf(values).Len(), fixForLongRuns) {
		n := keys.Len()
		p.keepApart([]extent{extentOfFirst("runKeys", runKeys, n), extentOfFirst("results", results, n), extentOf("count", count)},
			extentOf("keys", keys), extentOf("values", values))
		notes := findRuns(p, runKeys, count, keys)
		p.foldRuns(op, elementOf[V](), wordsOf(results), wordsOf(values), notes, n)
	}
}

const fixForLongRuns = "work on the keys in parts, and join the runs that meet"

func acceptRuns[K Scalar](p *plan, runKeys *resident.Buffer[K], count **words, keys *resident.Buffer[K]) bool {
	return accept(p, "runKeys", runKeys) && acceptLen(p, "count", count, 1, "one element") &&
		accept(p, "keys", keys) && p.fits(wordsOf(keys).Len(), fixForLongRuns)
}

func findRuns[K Scalar](p *plan, runKeys *resident.Buffer[K], count *words, keys *resident.Buffer[K]) compactNotes {
	return p.compact(elementOf[K](), wordsOf(runKeys), count, wordsOf(keys), nil)
}

// foldRuns counts the runs' n elements if values is nil.
func (p *plan) foldRuns(op Op, e element, results, values *words, notes compactNotes, n int) {
	v := variant{file: "runs", entry: "fold_stretches"}.folding(op, e).when("ONES", values == nil)
	p.anySize(func() []variant { return []variant{v, accumulateVariant(op, e)} })
	results = results.Slice(0, min(results.Len(), n*e.words()))
	stretches := ceilDiv(n, noteStretch)
	leads := uncleared[uint32](stretches * e.words())
	args := []vkcompute.Arg{push("job", n, notes.countsAt, results.Len()/e.words()), bind("notes", notes.words), bind("results", results), bind("leads", leads)}
	if values != nil {
		args = append(args, bind("values", values))
	}
	p.dispatch(v, ceilDiv(stretches, p.width), args...)
	if stretches > 1 {
		p.accumulate(accumulation{op: op, element: e, dst: results, src: leads, table: notes.words, entries: stretches, columns: 1})
	}
}
