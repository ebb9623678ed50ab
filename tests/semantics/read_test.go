package semantics

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestStartReadsItsInputsAndDoesNotWait(t *testing.T) {
	onEveryPath(t, func(r rig) {
		src, dst := ramp(100), stale(100)
		r.gate.Shut()
		pending := r.start(affineSource, vkc.Threads(100), vkc.In("src", src), vkc.Out("dst", dst))
		assert.NotZero(r, r.gate.Held())
		clear(src)
		r.gate.Open()
		<-pending.Done()
		assert.Equal(r, stale(100), dst, "only an await writes")
		require.NoError(r, pending.Wait(r.ctx))
		assert.Equal(r, affine(ramp(100), 1), dst)
		assert.ErrorIs(r, errorAs[error](r, pending.Wait(r.ctx)), vkerr.ErrConsumed)
	})
}

func TestOneOfManyAwaitsWins(t *testing.T) {
	r := sharedRig(t, discrete)
	pending, dst := r.startAffine(100)
	errs := make(chan error, 8)
	for range cap(errs) {
		go func() { errs <- pending.Wait(r.ctx) }()
	}
	won := 0
	for range cap(errs) {
		if err := <-errs; !errors.Is(err, vkerr.ErrConsumed) {
			assert.NoError(t, err)
			won++
		}
	}
	assert.Equal(t, 1, won)
	assert.Equal(t, affine(ramp(100), 1), dst)
}

func TestReadyNeverBlocksAndCountsTrapsAndLoss(t *testing.T) {
	r := ownRig(t, unified, nil)
	r.gate.Shut()
	trapping := r.start(mixSource, once, vkc.Out("data", zeros(1)), keyArg(0))
	assert.False(t, trapping.Ready())
	r.gate.Open()
	require.Eventually(t, trapping.Ready, time.Minute, time.Millisecond)
	_ = errorAs[*trapsidecar.Error](t, trapping.Wait(cancelled()))

	r.gate.Shut()
	stuck, _ := r.startAffine(1)
	select {
	case <-stuck.Done():
		t.Fatal("done before it ran")
	default:
	}
	r.device.MarkLost("test")
	assert.True(t, stuck.Ready())
	<-stuck.Done()
	assert.ErrorIs(t, stuck.Wait(r.ctx), vkerr.ErrDeviceLost)
}

// The root package's tests check that the default is 30 seconds.
func TestEveryWaitHasTheDevicesTimeout(t *testing.T) {
	const timeout = 5 * time.Millisecond
	r := ownRig(t, unified, nil, vkc.WithTimeout(timeout))
	// Close has the same timeout, and then goes on in the background.
	t.Cleanup(func() {
		r.gate.Open()
		require.Eventually(t, func() bool { return r.device.Close() == nil }, time.Minute, time.Millisecond)
	})
	patient, cancel := context.WithTimeout(r.ctx, time.Minute)
	defer cancel()
	b, err := resident.New[uint32](r.device, 1)
	require.NoError(t, err)
	var kernel *vkc.Kernel
	require.Eventually(t, func() bool { // Compile has that timeout too
		kernel, err = r.device.Compile(bumpSource)
		return err == nil
	}, time.Minute, time.Millisecond)

	r.gate.Shut()
	waits := r.everyEntry(r.single(kernel, once, vkc.Resident("data", b)))
	waits["Kernel.Run"] = func() error { return kernel.Run(r.ctx, once, vkc.Resident("data", b)) }
	dispatches := len(waits)
	waits["Download"] = func() error { _, err := b.Download(r.ctx); return err }
	waits["Flush"] = func() error { return r.device.Flush(r.ctx) }
	pending := r.started(kernel.Start(r.ctx, once, vkc.InOut("data", ramp(1))))
	for name, wait := range waits {
		assert.GreaterOrEqual(t, errorAs[*vkerr.TimeoutError](t, wait()).Waited, timeout, name)
	}

	time.AfterFunc(4*timeout, r.gate.Open)
	require.NoError(t, pending.Wait(patient), "a context's deadline replaces the timeout")
	got := zeros(1)
	require.NoError(t, b.DownloadAt(patient, 0, got))
	assert.Equal(t, affine(zeros(1), dispatches), got, "a timeout cancels no work")
}

func TestFinishedWorkWinsOverAPastDeadline(t *testing.T) {
	onEveryPath(t, func(r rig) {
		past, cancel := context.WithDeadline(r.ctx, time.Now().Add(-time.Hour))
		defer cancel()
		r.gate.Shut()
		pending, dst := r.startAffine(100)
		_ = errorAs[*vkerr.TimeoutError](r, pending.Wait(past))
		assert.Equal(r, stale(100), dst)
		r.gate.Open()
		<-pending.Done()
		require.NoError(r, pending.Wait(past))
		assert.Equal(r, affine(ramp(100), 1), dst)
	})
}

func TestAnAwaitCutShortWhileFetchingMayBeRepeated(t *testing.T) {
	const n = tinyStaging / 2
	r := sharedRig(t, streamed)
	small, large := stale(4), stale(n)
	batch := r.single(r.kernel(sparseSource), once, baseArg(1), vkc.Out("dst", small))
	batch.Dispatch(r.kernel(sparseSource), vkc.Threads(n), baseArg(2), vkc.Out("dst", large))
	r.gate.Shut()
	pending := r.started(batch.Start(r.ctx))
	// The job gets through, and the first chunk of its output does not.
	ctx, cancel := context.WithCancel(r.ctx)
	stall := func() { r.gate.Shut(); cancel() }
	r.afterSubmit.Store(&stall)
	time.AfterFunc(10*time.Millisecond, r.gate.Open)
	assert.ErrorIs(t, pending.Wait(ctx), context.Canceled)
	r.afterSubmit.Store(nil)
	assert.False(t, pending.Ready())
	assert.ErrorIs(t, pending.Visit(ctx, func(int, []byte) error { return nil }), context.Canceled)
	assert.Equal(t, stale(4), small)
	r.gate.Open()
	outputs := r.outputs(pending)
	assert.Equal(t, bytesOf(sparse(4, 1)), outputs[0])
	assert.True(t, bytes.Equal(bytesOf(sparse(n, 2)), outputs[1]))
}

func (r rig) startThree() *readback.Pending {
	batch := r.device.NewBatch()
	for i, n := range []int{6, 0, 100} {
		batch.Dispatch(r.kernel(sparseSource), once, baseArg(uint32(i+1)), vkc.OutLen[byte]("dst", n))
	}
	return r.started(batch.Start(r.ctx))
}

var threeOutputs = []string{string(bytesOf(sparse(2, 1))[:6]), "", string(bytesOf(sparse(25, 3)))}

func TestBytesFitsAndReusesTheCallersList(t *testing.T) {
	onEveryPath(t, func(r rig) {
		for _, reuse := range [][][]byte{{make([]byte, 50)}, {make([]byte, 1, 6), make([]byte, 9), make([]byte, 3), make([]byte, 9)}} {
			first := &reuse[0][0]
			outputs, err := r.startThree().Bytes(r.ctx, reuse)
			require.NoError(r, err)
			require.Len(r, outputs, 3)
			assert.Equal(r, threeOutputs, []string{string(outputs[0]), string(outputs[1]), string(outputs[2])})
			assert.Same(r, first, &outputs[0][0])
		}
	})
}

func TestAnOutputWithoutASliceIsNeverLost(t *testing.T) {
	r := sharedRig(t, unified)
	arg := vkc.OutLen[uint32]("data", 1)
	_ = refusedRun[*vkerr.ArgumentError](r, bumpSource, once, arg)
	recording := r.record(r.single(r.kernel(bumpSource), once, arg))
	_ = refused[*vkerr.Error](r, func() error { return recording.Run(r.ctx) })
	pending := r.start(bumpSource, once, arg)
	_ = errorAs[*vkerr.Error](t, pending.Wait(r.ctx))
	assert.Equal(t, [][]byte{{1, 0, 0, 0}}, r.outputs(pending))
}

func TestVisitShowsEachOutputUntilAnError(t *testing.T) {
	onEveryPath(t, func(r rig) {
		var seen []string
		require.NoError(r, r.startThree().Visit(r.ctx, func(output int, data []byte) error {
			assert.Len(r, seen, output)
			assert.Equal(r, len(data), cap(data), "append must not reach the next output")
			seen = append(seen, string(data))
			return nil
		}))
		assert.Equal(r, threeOutputs, seen)

		visits := 0
		assert.Equal(r, io.EOF, r.startThree().Visit(r.ctx, func(int, []byte) error { visits++; return io.EOF }))
		assert.Equal(r, 1, visits)
	})
}

func TestVisitCopiesNothing(t *testing.T) {
	const size = 4 << 20
	for _, p := range []*path{unified, discrete} {
		r := sharedRig(t, p)
		pending := r.start(bumpSource, once, vkc.OutLen[byte]("data", size).Place(vkc.OnDevice))
		<-pending.Done()
		var before, during runtime.MemStats
		runtime.ReadMemStats(&before)
		require.NoError(t, pending.Visit(r.ctx, func(_ int, data []byte) error {
			runtime.ReadMemStats(&during)
			assert.Len(t, data, size)
			return nil
		}))
		assert.Less(t, during.TotalAlloc-before.TotalAlloc, uint64(size))
	}
}

func TestTheTypedVisitorChecksLengthAndAlignment(t *testing.T) {
	r := sharedRig(t, unified)
	unreached := func(int, []uint32) error { return errors.New("visited") }
	for _, arg := range []vkc.Arg{vkc.OutLen[byte]("data", 6), vkc.OutLen[byte]("data", 8).Window(1, 12).Place(vkc.InHostMemory)} {
		_ = errorAs[*vkerr.ArgumentError](t, readback.VisitAs(r.ctx, r.start(bumpSource, once, arg), unreached))
	}
	pending := r.startSmall(1)
	_ = errorAs[*vkerr.LayoutError](t, readback.VisitAs(r.ctx, pending, func(int, []*int) error { return nil }))
	_ = errorAs[*vkerr.ArgumentError](t, readback.VisitAs[uint32](r.ctx, pending, nil))
	r.checkSmall(pending, 1)
}

func TestWaitAllJudgesEachResultAlone(t *testing.T) {
	r, stalled := sharedRig(t, unified), sharedRig(t, discrete)
	stalled.gate.Shut()
	stuck, late := stalled.startAffine(10)
	trapping := r.start(mixSource, once, vkc.Out("data", zeros(1)), keyArg(0))
	good, dst := r.startAffine(10)
	<-good.Done()

	ctx, cancel := context.WithTimeout(r.ctx, 5*time.Millisecond)
	defer cancel()
	errs := readback.WaitAll(ctx, stuck, trapping, good, nil)
	require.Len(t, errs, 4)
	_ = errorAs[*vkerr.TimeoutError](t, errs[0])
	_ = errorAs[*trapsidecar.Error](t, errs[1])
	assert.NoError(t, errs[2])
	_ = errorAs[*vkerr.ArgumentError](t, errs[3])
	assert.Equal(t, affine(ramp(10), 1), dst)

	time.AfterFunc(5*time.Millisecond, stalled.gate.Open) // by when the wait has stopped polling
	assert.Equal(t, []error{nil}, readback.WaitAll(r.ctx, stuck))
	assert.Equal(t, dst, late)
	assert.Empty(t, readback.WaitAll(r.ctx))
}

func TestStartAllSubmitsOnceWithAResultForEach(t *testing.T) {
	onEveryPath(t, func(r rig) {
		var batches []*vkc.Batch
		for key := range uint32(3) {
			batches = append(batches, r.single(r.kernel(mixSource), once, vkc.OutLen[uint32]("data", 5), keyArg(15+key)))
		}
		var pendings []*readback.Pending
		assert.Equal(r, 1, r.submits(func() {
			var err error
			pendings, err = r.device.StartAll(r.ctx, batches...)
			require.NoError(r, err)
		}))
		assert.Equal(r, bytesOf(mix(zeros(5), 17)), r.outputs(pendings[2])[0])
		_, err := pendings[1].Bytes(r.ctx, nil)
		_ = errorAs[*trapsidecar.Error](r, err)
		assert.Equal(r, bytesOf(mix(zeros(5), 15)), r.outputs(pendings[0])[0])
	})
}

func TestStartAllKeepsTheOrderOfLargeUploads(t *testing.T) {
	onEveryPath(t, func(r rig) {
		b, before, upload := buffer(r, ramp(100)), zeros(100), r.device.NewBatch()
		upload.Transfer(resident.Replace(b, stale(100)))
		pendings, err := r.device.StartAll(r.ctx, r.single(r.kernel(affineSource), vkc.Threads(100), vkc.Resident("src", b), vkc.Out("dst", before)), upload)
		require.NoError(r, err)
		require.NoError(r, errors.Join(readback.WaitAll(r.ctx, pendings...)...))
		assert.Equal(r, affine(ramp(100), 1), before)
		assert.Equal(r, stale(100), download(r, b))
	})
}

func TestOneRefusedBatchStartsNone(t *testing.T) {
	onEveryPath(t, func(r rig) {
		b := buffer(r, ramp(4))
		good := r.single(r.kernel(bumpSource), once, vkc.Resident("data", b))
		with := func(other *vkc.Batch) func() error {
			return func() error { _, err := r.device.StartAll(r.ctx, good, other); return err }
		}
		_ = refused[*vkerr.ArgumentError](r, with(r.single(r.kernel(bumpSource), once)))
		_ = refused[*vkerr.ArgumentError](r, with(nil))

		mapped := r.mapped(4)
		require.NoError(r, mapped.Access(r.ctx, func([]uint32) error {
			_ = refused[*vkerr.HandleError](r, with(r.single(r.kernel(bumpSource), once, vkc.Resident("data", mapped))))
			return nil
		}))
		assert.Equal(r, ramp(4), download(r, b))
	})
}
