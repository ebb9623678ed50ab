package semantics

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestStepsShareOneSubmitAndReturnAllOutputs(t *testing.T) {
	onEveryPath(t, func(r rig) {
		batch, total := r.device.NewBatch(), buffer(r, zeros(1))
		var want [][]byte
		for i := range uint32(150) { // more dispatches than one pool of descriptors holds
			inputs := []vkc.Arg{vkc.In("a", []uint32{i}), vkc.Value("scale", i+1), vkc.OutLen[uint32]("product", 1)}
			want = append(want, bytesOf([]uint32{i * (i + 1)}))
			if i%2 == 0 {
				batch.Dispatch(r.kernel(rolesSource), once, append(inputs, vkc.Resident("total", total))...)
			} else {
				batch.Dispatch(r.kernel(rolesSource), once, append(inputs, vkc.InOut("total", []uint32{1000}))...)
				want = append(want, bytesOf([]uint32{1000 + i}))
			}
		}
		assert.Equal(r, 150, batch.Len())
		for range 2 {
			assert.Equal(r, 1, r.submits(func() { assert.Equal(r, want, r.outputs(r.started(batch.Start(r.ctx)))) }))
		}
		assert.Equal(r, []uint32{2 * 74 * 75}, download(r, total))
	})
}

func TestAnEmptyBatchSubmitsNothing(t *testing.T) {
	r := sharedRig(t, unified)
	batch := r.device.NewBatch(vkc.WithTiming(), vkc.WithRollBack(), vkc.WithOutputBudget(0))
	batch.Dispatch(nil, once)
	batch.Reset()
	assert.Zero(t, r.submits(func() {
		for entry, run := range r.everyEntry(batch) {
			assert.NoError(t, run(), entry)
		}
		assert.Empty(t, r.outputs(r.started(batch.Start(r.ctx))))
		pendings, err := r.device.StartAll(r.ctx)
		assert.NoError(t, err)
		assert.Empty(t, pendings)
	}))
}

func TestOneRefusedStepRunsNone(t *testing.T) {
	r, other := sharedRig(t, streamed), sharedRig(t, unified)
	b, freed, kernel := buffer(r, ramp(100)), buffer(r, ramp(1)), r.kernel(bumpSource)
	require.NoError(t, freed.Free())
	for _, c := range []struct {
		kernel *vkc.Kernel
		data   *resident.Buffer[uint32]
		kind   string
		reason vkerr.Reason
	}{
		{other.kernel(bumpSource), b, "kernel", vkerr.Foreign},
		{kernel, buffer(other, ramp(1)), "buffer", vkerr.Foreign},
		{kernel, freed, "buffer", vkerr.Freed},
	} {
		batch := r.device.NewBatch()
		batch.Transfer(resident.Replace(b, stale(100)))
		batch.Dispatch(kernel, once, vkc.Resident("data", b))
		batch.Dispatch(c.kernel, once, vkc.Resident("data", c.data))
		for entry, run := range r.everyEntry(batch) {
			err := refused[*vkerr.StepError](r, run)
			handle := errorAs[*vkerr.HandleError](t, err)
			assert.Equal(t, []any{2, c.kind, c.reason}, []any{err.Step, handle.Kind, handle.Reason}, entry)
		}
	}
	assert.Equal(t, ramp(100), download(r, b))
}

func TestLaterStepsSeeEarlierWrites(t *testing.T) {
	const n = 300
	onEveryPath(t, func(r rig) {
		kernel, grid := r.kernel(affineSource), vkc.Threads(n)
		slice, last, temp, kept := zeros(n), zeros(n), resident.Temp[uint32](n), buffer(r, stale(n))
		batch := r.single(kernel, grid, vkc.In("src", ramp(n)), vkc.Out("dst", slice))
		batch.Dispatch(r.kernel(bumpSource), grid, vkc.InOut("data", slice))
		batch.Dispatch(kernel, grid, vkc.In("src", slice), vkc.Out("dst", slice))
		batch.Dispatch(kernel, grid, vkc.In("src", slice), vkc.Resident("dst", temp))
		batch.Dispatch(kernel, grid, vkc.Resident("src", temp), vkc.Resident("dst", kept))
		batch.Transfer(resident.Read(kept, 0, last), resident.Clear(kept))
		for entry, run := range r.everyEntry(batch) {
			clear(slice)
			clear(last)
			require.NoError(r, run(), entry)
			assert.Equal(r, affine(ramp(n), 3), slice, entry)
			assert.Equal(r, affine(ramp(n), 5), last, entry)
		}
	})
}

func TestASliceThatCannotBeChainedIsRefused(t *testing.T) {
	r := sharedRig(t, unified)
	words, kernel, b := zeros(8), r.kernel(affineSource), buffer(r, zeros(8))
	for name, add := range map[string]func(*vkc.Batch){
		"part read":    func(next *vkc.Batch) { next.Dispatch(kernel, once, vkc.In("src", words[:2]), vkc.Out("dst", zeros(1))) },
		"part written": func(next *vkc.Batch) { next.Dispatch(kernel, once, vkc.In("src", zeros(1)), vkc.Out("dst", words[:2])) },
		"window": func(next *vkc.Batch) {
			next.Dispatch(kernel, once, vkc.In("src", words[:1]).Window(4, 8), vkc.Out("dst", zeros(1)))
		},
		"upload":   func(next *vkc.Batch) { next.Transfer(resident.Write(b, 0, words[:1])) },
		"download": func(next *vkc.Batch) { next.Transfer(resident.Read(b, 0, words[:1])) },
		"push constant": func(next *vkc.Batch) {
			next.Dispatch(r.kernel(sparseSource), once, vkc.In("base", words[:1]), vkc.Out("dst", zeros(1)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			batch := r.single(kernel, once, vkc.In("src", ramp(1)), vkc.Out("dst", words[:1]))
			add(batch)
			err := refused[*vkerr.StepError](rig{t, r.bench, r.ctx}, func() error { return batch.Run(r.ctx) })
			assert.Equal(t, 1, err.Step)
			_ = errorAs[*vkerr.ArgumentError](t, err)
		})
	}
}

func TestEachOutputIsWhatItsOwnStepLeft(t *testing.T) {
	onEveryPath(t, func(r rig) {
		data, batch := ramp(40), r.device.NewBatch()
		var want [][]byte
		for i := range 3 {
			batch.Dispatch(r.kernel(bumpSource), once, vkc.InOut("data", data))
			want = append(want, bytesOf(affine(data, i+1)))
		}
		assert.Equal(r, want, r.outputs(r.started(batch.Start(r.ctx))))
		assert.Equal(r, want, r.outputs(r.started(r.record(batch).Start(r.ctx))))
	})
}

func TestTheLowestTrappedStepIsReported(t *testing.T) {
	onEveryPath(t, func(r rig) {
		batch, outs := r.device.NewBatch(), [][]uint32{stale(30), stale(30), stale(30), stale(30), stale(30)}
		batch.Transfer(resident.Read(buffer(r, ramp(30)), 0, outs[4]))
		for i, key := range []uint32{1, 64, 2, 32} {
			batch.Dispatch(r.kernel(mixSource), once, vkc.Out("data", outs[i]), keyArg(key))
		}
		trap := errorAs[*trapsidecar.Error](r, batch.Run(r.ctx))
		assert.Equal(r, []any{2, uint32(64)}, []any{trap.Step, trap.Address})
		assert.Contains(r, trap.Error(), "step 2")
		assert.Equal(r, stale(150), slices.Concat(outs...))
	})
}

func TestEachStepHasItsOwnGridAndIterations(t *testing.T) {
	onEveryPath(t, func(r rig) {
		a, b, c, kernel := ramp(10), ramp(200), ramp(200), r.kernel(bumpSource)
		batch := r.single(kernel, vkc.FitOutputs().Times(2), vkc.InOut("data", a))
		batch.Dispatch(kernel, vkc.FitOutputs(), vkc.InOut("data", b))
		batch.Dispatch(kernel, once.Times(3), vkc.InOut("data", c))
		require.NoError(r, batch.Run(r.ctx))
		assert.Equal(r, [][]uint32{affine(ramp(10), 2), affine(ramp(200), 1), append(affine(ramp(64), 3), ramp(200)[64:]...)}, [][]uint32{a, b, c})
	})
}
