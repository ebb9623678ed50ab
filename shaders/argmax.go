package shaders

import (
	"context"
	"fmt"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// ArgMax returns the index of the greatest element along one axis of a dense, row-major array of the given shape. The
// result has the same shape without that axis. For a matrix, axis 1 gives an index for each row. For all of src, the
// shape is its length and the axis 0.
//
// Of equal elements the first is chosen, and -0 equals +0. The first NaN is chosen over any number, as a NaN is in
// [Reduce]. An axis of length 0 is an error, unless the result is empty too. No type needs a feature of the device.
func ArgMax[T Scalar | Float](ctx context.Context, device *vkcompute.Device, src []T, shape []int, axis int) ([]uint32, error) {
	return argBestOfSlice(ctx, device, "ArgMax", Max, src, shape, axis)
}

// ArgMin is like [ArgMax], but finds the least element. Here too, the first NaN is chosen over any number.
func ArgMin[T Scalar | Float](ctx context.Context, device *vkcompute.Device, src []T, shape []int, axis int) ([]uint32, error) {
	return argBestOfSlice(ctx, device, "ArgMin", Min, src, shape, axis)
}

// AddArgMax adds [ArgMax] to a batch.
func AddArgMax[T Scalar | Float](batch *vkcompute.Batch, indices *resident.Buffer[uint32], src *resident.Buffer[T], shape []int, axis int) error {
	return add(batch, "AddArgMax", func(p *plan) { planArgBest(p, Max, indices, src, p.linesAlong(shape, axis)) })
}

// AddArgMin adds [ArgMin] to a batch.
func AddArgMin[T Scalar | Float](batch *vkcompute.Batch, indices *resident.Buffer[uint32], src *resident.Buffer[T], shape []int, axis int) error {
	return add(batch, "AddArgMin", func(p *plan) { planArgBest(p, Min, indices, src, p.linesAlong(shape, axis)) })
}

func argBestOfSlice[T Scalar | Float](ctx context.Context, device *vkcompute.Device, name string, op Op, src []T, shape []int, axis int) (indices []uint32, err error) {
	err = run(ctx, device, name, func(p *plan) {
		along := p.linesAlong(shape, axis)
		if !p.hasLen("src", len(src), along.size(), "the product of shape") {
			return
		}
		found := uncleared[uint32](along.count())
		if planArgBest(p, op, found, upload(p, src), along); p.err == nil {
			indices = downloadNew(p, found)
		}
	})
	if err != nil {
		return nil, err
	}
	return indices, nil
}

// linesAlong refuses lines that have nothing to choose from.
func (p *plan) linesAlong(shape []int, axis int) lines {
	split := p.splitAt(shape, axis)
	along := lines{split.outer, split.length, split.inner}
	if along.length == 0 && along.count() > 0 {
		p.refuse("shape", fmt.Sprintf("axis %d is empty, so it has no index to give", axis), "check for an empty axis before the call")
	}
	return along
}

func planArgBest[T Scalar | Float](p *plan, op Op, indices *resident.Buffer[uint32], src *resident.Buffer[T], along lines) {
	e := elementOf[T]()
	from := acceptBytes(p, "src", src, along.size(), "the product of shape")
	to := acceptBytes(p, "indices", indices, along.count(), "the product of shape without axis")
	p.apart("indices", to, "src", from)

	s := selection{e, ranking{greatest: op == Max}, 1}
	p.anySize(func() []variant {
		return []variant{p.heatsVariant(e), playoffVariant(e), winnersVariant(indicesAlone, e)}
	})
	if along.count() == 0 || !p.limit("the product of the axes after axis", uint64(along.inSlab), uint64(p.sectionSize(e)), "work on src in parts") {
		return
	}
	for slabs, winners := range p.selectFrom(s, from, along) {
		p.report(indicesAlone, s, winners, results{indices: windowOf(to, u32, slabs.from*along.inSlab, winners.size())})
	}
}
