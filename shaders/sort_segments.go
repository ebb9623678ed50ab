package shaders

import (
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// These describe sort_segments.wesl.
const (
	listGridWidth = 256
	listedWords   = 3

	// Where its findings have each thing, in words.
	radixTilesAt  = 0
	radixGridAt   = 1
	mediumGridAt  = 5
	findingsWords = 9
)

var (
	checkOffsets = variant{file: "sort_segments", entry: "check_offsets"}
	shareOut     = checkOffsets.withEntry("share_out")
)

func (j *sortJob) hasOffsets() bool { return j.Offsets != nil || j.ResidentOffsets != nil }

// leastEnd is what the last offset must reach.
func (j *sortJob) leastEnd() int {
	if j.cover == allKeys {
		return j.length()
	}
	return 0
}

// acceptSegments checks the options, and reports whether the plan is still good.
func (p *plan) acceptSegments(j *sortJob) bool {
	const oneMore = "give the start of each segment, and the end of the last"
	switch n := j.length(); {
	case j.RowLength != 0 && j.hasOffsets(), j.Offsets != nil && j.ResidentOffsets != nil:
		p.refuse("options", "it has more than one of RowLength, Offsets and ResidentOffsets", "set only one")
	case j.RowLength < 0, j.RowLength > 0 && n%j.RowLength != 0:
		p.refuse("RowLength", fmt.Sprintf("%d keys do not make whole rows of %d", n, j.RowLength), "slice the keys to whole rows")
	case j.ResidentOffsets != nil:
		if accept(p, "ResidentOffsets", j.ResidentOffsets) && j.ResidentOffsets.Len() == 0 {
			p.refuse("ResidentOffsets", "it is empty, or a bad slice", oneMore)
		}
	case j.Offsets == nil:
	case len(j.Offsets) == 0:
		p.refuse("Offsets", "it is empty", oneMore)
	case j.Offsets[0] != 0:
		p.refuse("Offsets", fmt.Sprintf("the first is %d, not 0", j.Offsets[0]), oneMore)
	case int(j.Offsets[len(j.Offsets)-1]) < j.leastEnd():
		p.refuse("Offsets", fmt.Sprintf("the last is %d, and there are %d keys", j.Offsets[len(j.Offsets)-1], n), oneMore)
	default:
		for i, offset := range j.Offsets[1:] {
			if offset < j.Offsets[i] || int(offset) > n {
				p.refuse("Offsets", fmt.Sprintf("segment %d runs from %d to %d, in %d keys", i, j.Offsets[i], offset, n),
					"give offsets that never decrease, and end at the length of keys")
				break
			}
		}
	}
	return p.err == nil
}

// segmentBounds gives the number of segments, and a length that none exceeds.
func (j *sortJob) segmentBounds() (segments, longest int) {
	if j.ResidentOffsets != nil {
		return j.ResidentOffsets.Len() - 1, j.length()
	}
	for i, end := range j.Offsets[1:] {
		longest = max(longest, int(end-j.Offsets[i]))
	}
	return len(j.Offsets) - 1, longest
}

// sortByOffsets has the device share the segments out between the two merge sorts and the radix sort.
func (p *plan) sortByOffsets(j *sortJob) {
	segments, longest := j.segmentBounds()
	n, narrow, wide, radix := j.length(), p.narrowMergeTile(), p.mergeTile(j.key), p.radixTile()
	// The slack lets most windows of short segments do with one workgroup.
	windowWidth := narrow.size() - min(longest, narrow.size()/8)
	windows := ceilDiv(n, windowWidth)
	windowsAt := segments + 1
	mediumAt := windowsAt + 2*windows + 1
	directoryWords := mediumAt + 2*roundUp(min(segments, n/narrow.size()), listGridWidth)
	if !p.fits(directoryWords, "sort fewer segments at a time") {
		return
	}
	directory, findings := resident.Temp[uint32](directoryWords), resident.Temp[uint32](findingsWords)
	args := []vkcompute.Arg{
		push("job", n, j.leastEnd(), segments, windows, windowWidth, windowsAt, mediumAt, narrow.size(), wide.size(), radix.size()),
		bind("directory", directory), bind("findings", findings),
	}
	if j.ResidentOffsets != nil {
		p.transfer(resident.Copy(directory, j.ResidentOffsets))
		p.dispatch(checkOffsets, ceilDiv(segments+1, p.width), args...)
	} else {
		p.transfer(resident.Write(directory, 0, slices.Clone(j.Offsets)))
	}
	if n == 0 {
		return
	}

	list, scratch := uncleared[uint32](1), radixScratch{}
	if longest > wide.size() {
		mostTiles := n/radix.size() + min(segments, n/wide.size())
		scratch = p.newRadixScratch(j, mostTiles, roundUp(mostTiles, listGridWidth)*listedWords)
		list = scratch.all.Slice(scratch.listAt, scratch.lowAt)
		p.transfer(resident.Clear(list))
	}
	p.dispatch(shareOut, ceilDiv(windows, p.width), append(args, bind("list", list))...)
	p.mergeSort(j, narrow, vkcompute.Groups(2*windows), push("job", j.flip(), windowsAt, 1), bind("directory", directory))
	if longest > narrow.size() && wide != narrow {
		p.mergeSort(j, wide, vkcompute.Indirect(findings, mediumGridAt), push("job", j.flip(), mediumAt, 2), bind("directory", directory))
	}
	if longest > wide.size() {
		count := findings.Slice(radixTilesAt, radixTilesAt+1)
		p.radixSort(j, scratch, radixTiles{grid: vkcompute.Indirect(findings, radixGridAt), count: bind("tiles", count)})
	}
}
