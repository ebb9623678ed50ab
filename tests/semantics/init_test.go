package semantics

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestShortInputsArePaddedInRecycledMemory(t *testing.T) {
	onEveryPath(t, func(r rig) {
		for _, placement := range []vkc.Placement{vkc.Automatic, vkc.OnDevice, vkc.InHostMemory} {
			r.dirty(60)
			sum := stale(8)
			r.run(countedSource, once, vkc.In("src", []byte{1, 0, 0, 0, 2}).Place(placement), vkc.Out("sum", sum).Place(placement))
			assert.Equal(r, []uint32{100, 100, 100, 100, 100, 100, 102, 101}, sum)

			r.dirty(60)
			dst := stale(41)
			r.run(echoSource, once, vkc.In("src", bytesOf(ramp(30))[:117]).Window(6, 160).Place(placement), vkc.Out("dst", dst))
			assert.Equal(r, slices.Concat(bytesOf([]uint32{40}), make([]byte, 6), bytesOf(ramp(30))[:117], make([]byte, 37)), bytesOf(dst))
		}
	})
}

func TestAShortSliceIsPaddedAgainInEachStep(t *testing.T) {
	onEveryPath(t, func(r rig) {
		short, partial, sum, echoed := zeros(2), make([]byte, 5), zeros(8), zeros(3)
		batch := r.device.NewBatch()
		batch.Dispatch(r.kernel(countedSource), once, vkc.In("src", zeros(8)), vkc.Out("sum", short))
		batch.Dispatch(r.kernel(countedSource), once, vkc.In("src", short), vkc.Out("sum", sum))
		batch.Dispatch(r.kernel(affineSource), once, vkc.In("src", []uint32{0, 0x01010101}), vkc.Out("dst", partial))
		batch.Dispatch(r.kernel(echoSource), once, vkc.In("src", partial), vkc.Out("dst", echoed))
		require.NoError(r, batch.Run(r.ctx))
		assert.Equal(r, []uint32{100, 100, 100, 100, 100, 100, 200, 200}, sum)
		assert.Equal(r, []uint32{2, 1, 4}, echoed)
	})
}

func TestAnEmptyInputIsOneZeroWord(t *testing.T) {
	onEveryPath(t, func(r rig) {
		for _, src := range []vkc.Arg{vkc.In[uint32]("src", nil), vkc.In("src", []byte{}), vkc.Resident("src", buffer(r, ramp(64)).Slice(3, 3))} {
			r.dirty(2)
			dst := stale(2)
			r.run(echoSource, once, src, vkc.Out("dst", dst))
			assert.Equal(r, []uint32{1, 0}, dst)
		}
	})
}

func TestLongerThanDeclaredIsRefusedEverywhere(t *testing.T) {
	r := sharedRig(t, unified)
	for name, args := range map[string][]vkc.Arg{
		"src": {vkc.In("src", make([]byte, 33)), vkc.Out("sum", zeros(8))},
		"sum": {vkc.In("src", zeros(8)), vkc.InOut("sum", zeros(9))},
	} {
		for entry, run := range r.everyEntry(r.single(r.kernel(countedSource), once, args...)) {
			assert.Equal(t, name, refused[*vkerr.ArgumentError](r, run).Name, entry)
		}
	}
}

func TestSkippedOutputsReadAsZero(t *testing.T) {
	onEveryPath(t, func(r rig) {
		for _, placement := range []vkc.Placement{vkc.OnDevice, vkc.InHostMemory} {
			r.dirty(300)
			dst := stale(300)
			r.run(sparseSource, vkc.Threads(300), baseArg(5), vkc.Out("dst", dst).Place(placement))
			assert.Equal(r, sparse(300, 5), dst)

			// The engine leaves out the zeros that the grid is certain to overwrite, and only those.
			r.dirty(300)
			r.run(affineSource, vkc.Groups(2), vkc.In("src", ramp(300)).Place(placement), vkc.Out("dst", dst).Place(placement))
			assert.Equal(r, slices.Concat(affine(ramp(128), 1), zeros(172)), dst)
		}
	})
}

func TestZeroedResidentOutputs(t *testing.T) {
	onEveryPath(t, func(r rig) {
		b := buffer(r, stale(3000))
		r.run(sparseSource, vkc.Threads(300), baseArg(5), vkc.Resident("dst", b.Slice(64, 364)).Zeroed())
		assert.Equal(r, slices.Concat(stale(64), sparse(300, 5), stale(2636)), download(r, b))
		r.run(affineSource, once, vkc.In("src", ramp(64)), vkc.Resident("dst", b).Zeroed())
		assert.Equal(r, slices.Concat(affine(ramp(64), 1), zeros(2936)), download(r, b))
	})
}

func TestInOutStartsAsTheCallersBytes(t *testing.T) {
	onEveryPath(t, func(r rig) {
		r.dirty(8)
		sum, b := []uint32{1, 2, 3}, buffer(r, []uint32{1, 2, 3, 4, 5, 6, 7, 8})
		r.run(countedSource, once, vkc.In("src", zeros(8)), vkc.InOut("sum", sum))
		assert.Equal(r, []uint32{101, 102, 103}, sum)
		r.run(countedSource, once, vkc.In("src", zeros(8)), vkc.Resident("sum", b))
		assert.Equal(r, []uint32{101, 102, 103, 104, 105, 106, 107, 108}, download(r, b))
	})
}

// Absent bytes are spelt Out.
func TestACountedReadWriteBufferStartsAsZeros(t *testing.T) {
	onEveryPath(t, func(r rig) {
		r.dirty(8)
		pending := r.start(countedSource, once, vkc.In("src", zeros(8)), vkc.OutLen[uint32]("sum", 8))
		assert.Equal(r, bytesOf(slices.Repeat([]uint32{100}, 8)), r.outputs(pending)[0])
	})
}

func TestARuntimeSizedInOutTakesEachDispatchsLength(t *testing.T) {
	onEveryPath(t, func(r rig) {
		for _, n := range []int{70, 0, 3} {
			data, b := ramp(n), buffer(r, ramp(n))
			batch := r.single(r.kernel(mixSource), vkc.FitOutputs(), vkc.InOut("data", data), keyArg(1))
			batch.Dispatch(r.kernel(mixSource), vkc.FitOutputs(), vkc.Resident("data", b), keyArg(1))
			for entry, run := range r.everyEntry(batch) {
				want := mix(data, 1)
				require.NoError(r, run(), entry)
				assert.Equal(r, want, data, entry)
				assert.Equal(r, want, download(r, b), entry)
			}
		}
	})
}

func TestATempStartsEachRunAsZeros(t *testing.T) {
	onEveryPath(t, func(r rig) {
		temp, got := resident.Temp[uint32](90), zeros(90)
		batch := r.single(r.kernel(bumpSource), vkc.Threads(90), vkc.Resident("data", temp))
		batch.Transfer(resident.Read(temp, 0, got))
		for entry, run := range r.everyEntry(batch) {
			require.NoError(r, run(), entry)
			assert.Equal(r, affine(zeros(90), 1), got, entry)
		}
	})
}
