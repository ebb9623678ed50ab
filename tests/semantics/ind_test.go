package semantics

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestCountsComeFromABufferWhenTheStepRuns(t *testing.T) {
	onEveryPath(t, func(r rig) {
		counts, other := buffer(r, []uint32{9, 3, 2, 4}), vkc.Out("other", zeros(1))
		assert.Equal(r, []uint32{3, 2, 4}, r.shapeOf(vkc.Indirect(counts, 1), other))
		assert.Equal(r, []uint32{3, 2, 4}, r.shapeOf(vkc.Indirect(counts.Slice(1, 4), 0), other))

		// A kernel computes the counts 4, 1, 1, and the one that they launch overwrites them.
		temp, got := resident.Temp[uint32](300), zeros(300)
		batch := r.single(r.kernel(affineSource), once, vkc.In("src", []uint32{1}), vkc.Resident("dst", temp.Slice(0, 3)))
		batch.Dispatch(r.kernel(bumpSource), vkc.Indirect(temp, 0).Times(2), vkc.Resident("data", temp))
		batch.Transfer(resident.Read(temp, 0, got))
		require.NoError(r, batch.Run(r.ctx))
		assert.Equal(r, append(affine(append([]uint32{4, 1, 1}, zeros(253)...), 2), zeros(44)...), got)
	})
}

func TestOutputsAreZeroWhereTheCountsDoNotReach(t *testing.T) {
	onEveryPath(t, func(r rig) {
		for groups := range 2 {
			r.dirty(100)
			dst := stale(100)
			r.run(affineSource, vkc.Indirect(buffer(r, []uint32{uint32(groups), 1, 1}), 0), vkc.In("src", ramp(100)), vkc.Out("dst", dst))
			assert.Equal(r, append(affine(ramp(64*groups), 1), zeros(100-64*groups)...), dst)
		}
	})
}

func TestTheCountsMustBeAlignedAndInRange(t *testing.T) {
	r := sharedRig(t, unified)
	data := vkc.Out("data", zeros(1))
	err := refusedRun[*vkerr.RangeError](r, bumpSource, vkc.Indirect(buffer(r, zeros(4)), 2), data)
	assert.Equal(t, vkerr.RangeError{Offset: 8, Length: 12, Size: 16}, *err)
	unaligned := resident.As[uint32](buffer(r, make([]byte, 16)).Slice(2, 14))
	assert.Equal(t, "grid", refusedRun[*vkerr.ArgumentError](r, bumpSource, vkc.Indirect(unaligned, 0), data).Name)
}

func TestCountsPastTheLimitRunNothing(t *testing.T) {
	limits := [3]uint32{5, 4, 3}
	r := ownRig(t, discrete, []vksim.Layer{groupLimits(t, limits)})
	assert.Equal(t, limits[:], r.shapeOf(vkc.Indirect(buffer(r, limits[:]), 0), vkc.Out("other", zeros(1))))
	for axis, limit := range limits {
		counts, b := []uint32{1, 1, 1}, buffer(r, ramp(4))
		counts[axis] = limit + 1
		err := errorAs[*vkerr.LimitError](t, r.kernel(bumpSource).Run(r.ctx, vkc.Indirect(buffer(r, counts), 0), vkc.Resident("data", b)))
		assert.Equal(t, []any{fmt.Sprintf("maxComputeWorkGroupCount[%d]", axis), uint64(limit + 1), uint64(limit)}, []any{err.Limit, err.Need, err.Max})
		assert.Equal(t, ramp(4), download(r, b))
	}
}
