package shaders

import (
	"github.com/vkcompute/vkcompute"
)

const (
	// digitBits is how much of a key one pass of sort.wesl sorts by.
	digitBits = 8
	digits    = 1 << digitBits
)

var sumColumns = variant{file: "sort_sums", entry: "sum_columns"}

func (t *tuning) radixVariants(j *sortJob) (count, scatter variant) {
	count = t.radixTile().variant("sort", "count", j.key).with("SUBGROUP_SIZE", t.sortSubgroup).withSubgroups(t.sortSubgroup != 0)
	return count, j.withValues(count.withEntry("scatter"))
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
	s.all = uncleared[uint32](size)
	return s
}

// radixTiles is what a radix sort works on.
type radixTiles struct {
	// rowLength is 0 if the tiles are listed in scratch.
	rowLength int
	// grid has a workgroup for each tile, and count is their number for sort_sums.wesl.
	grid  vkcompute.Grid
	count vkcompute.Arg
}

func (p *plan) radixSortRows(j *sortJob, row int) {
	tiles := j.length() / row * ceilDiv(row, p.radixTile().size())
	p.radixSort(j, p.newRadixScratch(j, tiles, 0), radixTiles{row, vkcompute.Groups(tiles), vkcompute.Value("tiles", uint32(tiles))})
}

// radixSort makes an even number of passes, to and from a second copy of the data. No workgroup waits for another.
func (p *plan) radixSort(j *sortJob, scratch radixScratch, tiles radixTiles) {
	count, scatter := p.radixVariants(j)
	src := j.keys
	if j.unsorted != nil {
		src = j.unsorted
	}
	dst, next := uncleared[uint32](j.keys.Len()), j.keys
	for shift := 0; shift < 8*j.key.bytes; shift += digitBits {
		numbering := 0
		if src == j.unsorted {
			numbering = 1
		}
		args := append(make([]vkcompute.Arg, 0, 5),
			push("round", shift, j.flip(), tiles.rowLength, numbering, scratch.listAt, scratch.lowAt, scratch.highAt),
			bind("scratch", scratch.all), bind("src", src))
		p.dispatchGrid(count, tiles.grid, args...)
		p.dispatch(sumColumns, digits/4, bind("table", scratch.all.Slice(0, scratch.listAt)), tiles.count)
		args = append(args, bind("dst", dst))
		if j.values != nil {
			args = append(args, bind("values", j.values))
		}
		p.dispatchGrid(scatter, tiles.grid, args...)
		src, dst, next = dst, next, dst
	}
}
