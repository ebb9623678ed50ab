package shaders

import (
	"strconv"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// A segment that fits a workgroup is sorted there by merging, in one dispatch. Longer ones take a radix sort.

const (
	// digitBits is how much of a key one pass of sort.wesl sorts by.
	digitBits = 8
	digits    = 1 << digitBits

	sortInParts = "sort the data in parts, and merge them"
)

// sortJob is a sort as the planning code sees it. Its buffers have been accepted, and have as many elements each.
type sortJob struct {
	SortOptions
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

var sumColumns = variant{file: "sort_sums", entry: "sum_columns"}

func (t *tuning) mergeVariant(j *sortJob) variant {
	v := t.mergeTile(j.key).variant("sort_merge", "merge_sort", j.key)
	return j.withValues(v).when("ARGSORT", j.unsorted != nil).when("OFFSETS", j.hasOffsets())
}

func (t *tuning) radixVariants(j *sortJob) (count, scatter variant) {
	count = t.radixTile().variant("sort", "count", j.key).with("SUBGROUP_SIZE", t.sortSubgroup)
	count.defines += "SUBGROUPS=" + strconv.FormatBool(t.sortSubgroup != 0) + " "
	return count, j.withValues(count.withEntry("scatter"))
}

// sortVariants lists what [plan.sort] may dispatch. Of the job's buffers, it asks only whether unsorted is nil.
func (t *tuning) sortVariants(j sortJob) []variant {
	count, scatter := t.radixVariants(&j)
	all := []variant{t.mergeVariant(&j), count, sumColumns, scatter}
	if j.hasOffsets() {
		all = append(all, checkOffsets, shareOut)
	}
	return all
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
	switch tile := p.mergeTile(j.key).size(); {
	case n == 0:
	case row <= tile:
		p.mergeSort(&j, ceilDiv(n/row, tile/row), push("job", j.flip(), n, row))
	default:
		tiles := n / row * ceilDiv(row, p.radixTile().size())
		p.radixSort(&j, p.newRadixScratch(&j, tiles, 0), longSegments{
			longest: row, rowLength: row, grid: vkcompute.Groups(tiles), tiles: vkcompute.Value("tiles", uint32(tiles)),
		})
	}
}

func (p *plan) mergeSort(j *sortJob, groups int, args ...vkcompute.Arg) {
	args = append(args, bind("keys", j.keys))
	if j.values != nil {
		args = append(args, bind("values", j.values))
	}
	if j.unsorted != nil {
		args = append(args, bind("src", j.unsorted))
	}
	p.dispatch(p.mergeVariant(j), groups, args...)
}

// radixScratch is the binding scratch of sort.wesl.
type radixScratch struct {
	all                   *words
	listAt, lowAt, highAt int
}

func (p *plan) newRadixScratch(j *sortJob, tiles, listWords int) radixScratch {
	s := radixScratch{listAt: (tiles + 1) * digits}
	plane := roundUp(j.length(), alignWords)
	s.lowAt = s.listAt + roundUp(listWords, alignWords)
	s.highAt = s.lowAt + plane
	size := s.lowAt + plane*j.valueBytes/wordBytes
	p.fits(size, sortInParts)
	s.all = resident.Temp[uint32](size)
	return s
}

// longSegments is what a radix sort works on.
type longSegments struct {
	// longest is at least the length of each. rowLength is 0 if their tiles are listed in scratch.
	longest, rowLength int
	// grid has a workgroup for each tile, and tiles is their number for sort_sums.wesl.
	grid  vkcompute.Grid
	tiles vkcompute.Arg
}

// radixSort makes an even number of passes, to and from a second copy of the data. No workgroup waits for another.
func (p *plan) radixSort(j *sortJob, scratch radixScratch, segments longSegments) {
	count, scatter := p.radixVariants(j)
	summed := segments.longest > p.unsummedTiles*p.radixTile().size()
	pass := func(grid vkcompute.Grid, shift int, dst, src *words) {
		numbering := src == j.unsorted
		args := []vkcompute.Arg{
			push("round", shift, j.flip(), segments.rowLength, sortFlag(summed), sortFlag(numbering), scratch.listAt, scratch.lowAt, scratch.highAt),
			bind("scratch", scratch.all), bind("src", src),
		}
		p.dispatchGrid(count, grid, args...)
		if summed && grid == segments.grid {
			p.dispatch(sumColumns, digits/4, bind("table", scratch.all.Slice(0, scratch.listAt)), segments.tiles)
		}
		args = append(args, bind("dst", dst))
		if j.values != nil {
			args = append(args, bind("values", j.values))
		}
		p.dispatchGrid(scatter, grid, args...)
	}
	src, spare := j.keys, resident.Temp[uint32](j.keys.Len())
	if j.unsorted != nil {
		// No real pass binds both, so one of no workgroups has the batch refuse an overlap.
		pass(vkcompute.Groups(0), 0, j.keys, j.unsorted)
		src = j.unsorted
	}
	for shift := 0; shift < 8*j.key.bytes; shift += 2 * digitBits {
		pass(segments.grid, shift, spare, src)
		pass(segments.grid, shift+digitBits, j.keys, spare)
		src = j.keys
	}
}

func sortFlag(set bool) int {
	if set {
		return 1
	}
	return 0
}
