package shaders

import (
	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// A segment that fits a workgroup is sorted there by merging, in one dispatch. A row of a few such runs may take one more
// to merge them. Anything else takes the radix sort.

const sortInParts = "sort the data in parts, and merge them"

// sortLayout is the caller's options, and which keys their offsets must cover.
type sortLayout struct {
	SortOptions
	cover keyCover
}

type keyCover bool

const (
	// firstKeys is for a buffer, which may be longer than the job.
	firstKeys keyCover = false
	allKeys   keyCover = true
)

// sortJob is a sort as the planning code sees it. Its buffers have been accepted, and have as many elements each.
type sortJob struct {
	sortLayout
	key  element
	keys *words
	// valueBytes is 0 if there are no values.
	valueBytes int
	values     *words
	// unsorted is the input of an argsort, which only writes keys and values. It is nil for a sort in place.
	unsorted *words
}

func (j *sortJob) length() int { return j.keys.Len() * wordBytes / j.key.bytes }

// flip is what the kernels invert the sort keys by.
func (j *sortJob) flip() int {
	if j.Descending {
		return -1
	}
	return 0
}

// withValues chooses the values in sort_exchange.wesl.
func (j *sortJob) withValues(v variant) variant {
	return v.when("VALUES", j.valueBytes != 0).when("WIDE_VALUES", j.valueBytes == 8)
}

func (j *sortJob) mergeVariant(tile sortTile) variant {
	v := tile.variant("sort_merge", "merge_sort", j.key)
	return j.withValues(v).when("ARGSORT", j.unsorted != nil).when("OFFSETS", j.hasOffsets())
}

func (j *sortJob) runsVariant() variant {
	return j.withValues(variant{file: "sort_runs", entry: "merge_runs"}.comparing(j.key))
}

// sortVariants lists what [plan.sort] may dispatch. Of the job's buffers, it asks only whether unsorted is nil.
func (t *tuning) sortVariants(j sortJob) []variant {
	count, scatter := t.radixVariants(&j)
	all := []variant{j.mergeVariant(t.narrowMergeTile()), j.mergeVariant(t.mergeTile(j.key)), count, sumColumns, scatter}
	if j.hasOffsets() {
		return append(all, checkOffsets, shareOut)
	}
	return append(all, j.runsVariant())
}

func (p *plan) sort(j sortJob) {
	p.anySize(func() []variant { return p.sortVariants(j) })
	if !p.acceptSegments(&j) || !p.fits(j.keys.Len(), sortInParts) || j.values != nil && !p.fits(j.values.Len(), sortInParts) {
		return
	}
	if j.hasOffsets() {
		p.sortByOffsets(&j)
		return
	}
	n, row := j.length(), j.RowLength
	if row == 0 {
		row = n
	}
	tile := p.narrowMergeTile()
	if row > tile.size() {
		tile = p.mergeTile(j.key)
	}
	switch runs := ceilDiv(row, tile.size()); {
	case n == 0:
	case runs == 1:
		p.mergeSort(&j, tile, vkcompute.Groups(ceilDiv(n/row, tile.size()/row)), push("job", j.flip(), n, row, row))
	case p.mergesRuns(j.key, n, runs):
		p.sortInRuns(&j, tile, row, ceilDiv(row, runs))
	default:
		p.radixSortRows(&j, row)
	}
}

func (p *plan) mergeSort(j *sortJob, tile sortTile, grid vkcompute.Grid, args ...vkcompute.Arg) {
	args = append(args, bind("keys", j.keys))
	if j.values != nil {
		args = append(args, bind("values", j.values))
	}
	if j.unsorted != nil {
		args = append(args, bind("src", j.unsorted))
	}
	p.dispatchGrid(j.mergeVariant(tile), grid, args...)
}

// sortInRuns sorts the runs of each row in a second copy of the data, and merges them from there.
func (p *plan) sortInRuns(j *sortJob, tile sortTile, row, run int) {
	n := j.length()
	shape := push("job", j.flip(), n, row, run)
	second := func(data *words) *words {
		spare := uncleared[uint32](data.Len())
		if j.unsorted == nil {
			p.transfer(resident.Copy(spare, data))
		}
		return spare
	}
	runs := *j
	runs.keys = second(j.keys)
	args := []vkcompute.Arg{shape, bind("run_keys", runs.keys), bind("keys", j.keys)}
	if j.values != nil {
		runs.values = second(j.values)
		args = append(args, bind("run_values", runs.values), bind("values", j.values))
	}
	p.mergeSort(&runs, tile, vkcompute.Groups(n/row*ceilDiv(row, run)), shape)
	p.dispatch(j.runsVariant(), ceilDiv(n, p.width), args...)
}
