package semantics

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// world is a device beside its model. Its methods that take a rapid.T are the actions of the state machine.
type world struct {
	rig
	kernels    []*vkc.Kernel
	noise      *rand.ChaCha8
	buffers    []*modelBuffer
	recordings []recorded
	pendings   []awaited
}

type recorded struct {
	*modelBatch
	recording *vkc.Recording
}

type awaited struct {
	*modelBatch
	*prediction
	pending *readback.Pending
}

func (w *world) scramble(bytes []byte) { _, _ = w.noise.Read(bytes) } // it cannot fail

func sameBytes(t *rapid.T, what string, want, got []byte) {
	t.Helper()
	if bytes.Equal(want, got) {
		return
	}
	at := 0
	for at < min(len(want), len(got)) && want[at] == got[at] {
		at++
	}
	t.Fatalf("%s differs at byte %d of %d (got %d): want %.8x, got %.8x", what, at, len(want), len(got), want[at:], got[at:])
}

func checkVerdict(t *rapid.T, p *prediction, err error) {
	t.Helper()
	switch {
	case p.failedStep < 0:
		require.NoError(t, err)
	case p.pastLimit:
		var step *vkerr.StepError
		var limit *vkerr.LimitError
		require.ErrorAs(t, err, &limit)
		require.ErrorAs(t, err, &step)
		require.Equal(t, p.failedStep, step.Step)
	default:
		var trap *trapsidecar.Error
		require.ErrorAs(t, err, &trap)
		require.Equal(t, p.failedStep, trap.Step)
	}
}

// checkSlices checks that call writes the batch's slices as predicted if it reports so, and otherwise not at all.
func checkSlices(t *rapid.T, b *modelBatch, p *prediction, call func() (wrote bool)) {
	t.Helper()
	var before [][]byte
	for _, slice := range b.slices {
		before = append(before, slices.Clone(slice.bytes))
	}
	wrote := call()
	for i, slice := range b.slices {
		if wrote && p.slices[slice] != nil {
			before[i] = p.slices[slice]
		}
		sameBytes(t, fmt.Sprint("slice ", i), before[i], slice.bytes)
	}
}

func (w *world) runNow(t *rapid.T, b *modelBatch, run func(context.Context) error) {
	p := b.predict()
	checkSlices(t, b, p, func() bool {
		err := run(w.ctx)
		checkVerdict(t, p, err)
		return err == nil
	})
}

// park keeps started work, and shows that its inputs have been read.
func (w *world) park(b *modelBatch, pending *readback.Pending) {
	w.pendings = append(w.pendings, awaited{b, b.predict(), pending})
	for _, slice := range b.slices {
		w.scramble(slice.bytes)
	}
}

// take removes a random element, or skips the action if there is none.
func take[T any](t *rapid.T, list *[]T) T {
	if len(*list) == 0 {
		t.Skip()
	}
	i := rapid.IntRange(0, len(*list)-1).Draw(t, "which")
	taken := (*list)[i]
	*list = slices.Delete(*list, i, i+1)
	return taken
}

func (w *world) allocate(t *rapid.T) {
	g := generator{T: t, world: w}
	b := &modelBuffer{size: g.size(), mapped: g.oneIn(5)}
	b.bytes = make([]byte, wordSized(b.size))
	var err error
	switch {
	case b.mapped:
		b.real, err = resident.NewMapped[byte](w.device, b.size)
	case g.oneIn(3):
		b.real, err = resident.New[byte](w.device, b.size)
	default:
		w.scramble(b.bytes[:b.size])
		b.real, err = resident.From(w.ctx, w.device, b.bytes[:b.size])
	}
	require.NoError(t, err)
	w.buffers = append(w.buffers, b)
}

func (w *world) checkBuffer(t *rapid.T, b *modelBuffer) {
	if b.mapped {
		require.NoError(t, b.real.Access(w.ctx, func(data []byte) error {
			sameBytes(t, "mapped buffer", b.bytes[:b.size], data)
			w.scramble(data[:len(data)/2])
			copy(b.bytes, data)
			return nil
		}))
		return
	}
	got, err := b.real.Download(w.ctx)
	require.NoError(t, err)
	sameBytes(t, "buffer", b.bytes[:b.size], got)
}

func (w *world) inspect(t *rapid.T) {
	b := take(t, &w.buffers)
	w.buffers = append(w.buffers, b)
	w.checkBuffer(t, b)
}

// free also shows that a batch which ends on the freed buffer does nothing.
func (w *world) free(t *rapid.T) {
	b := take(t, &w.buffers)
	require.NoError(t, b.real.Free())
	model := w.drawBatch(t)
	batch := model.real(w.device)
	batch.Transfer(resident.Clear(b.real))
	checkSlices(t, model, nil, func() bool {
		require.ErrorIs(t, batch.Run(w.ctx), vkerr.ErrClosed)
		return false
	})
}

func (w *world) runBatch(t *rapid.T) {
	b := w.drawBatch(t)
	w.runNow(t, b, b.real(w.device).Run)
}

// repeatBatch builds one batch again and again, as a loop would, so that a long one's plan comes from the memo.
func (w *world) repeatBatch(t *rapid.T) {
	b := w.drawBatch(t)
	for range 3 {
		w.runNow(t, b, b.real(w.device).Run)
	}
}

func (w *world) startBatches(t *rapid.T) {
	var models []*modelBatch
	var batches []*vkc.Batch
	for i := range rapid.IntRange(1, 3).Draw(t, "batches") {
		models = append(models, w.drawBatch(t))
		batches = append(batches, models[i].real(w.device))
	}
	pendings, err := w.device.StartAll(w.ctx, batches...)
	require.NoError(t, err)
	for i, pending := range pendings {
		w.park(models[i], pending)
	}
}

func (w *world) recordBatch(t *rapid.T) {
	b := w.drawBatch(t)
	recording, err := b.real(w.device).Record()
	require.NoError(t, err)
	w.recordings = append(w.recordings, recorded{b, recording})
}

func (w *world) replay(t *rapid.T) {
	r := take(t, &w.recordings)
	w.recordings = append(w.recordings, r)
	if rapid.Bool().Draw(t, "at once") {
		w.runNow(t, r.modelBatch, r.recording.Run)
	} else {
		pending, err := r.recording.Start(w.ctx)
		require.NoError(t, err)
		w.park(r.modelBatch, pending)
	}
	if rapid.IntRange(0, 4).Draw(t, "close") == 4 {
		r.recording.Close()
		w.recordings = w.recordings[:len(w.recordings)-1]
	}
}

// cancel ends a context before a call, when nothing may happen, or at its submit, when the work must still be done.
func (w *world) cancel(t *rapid.T) {
	b := w.drawBatch(t)
	batch, total := b.real(w.device), 0
	checkSlices(t, b, nil, func() bool {
		require.ErrorIs(t, batch.Run(cancelled()), context.Canceled)
		return false
	})
	for _, slice := range b.slices {
		total += len(slice.bytes)
	}
	if w.path == streamed || total > 50_000 {
		return // a transfer in chunks may stop at any of them
	}
	ctx, cancel := context.WithCancel(w.ctx)
	defer cancel()
	w.afterSubmit.Store((*func())(&cancel))
	defer w.afterSubmit.Store(nil)
	p := b.predict()
	checkSlices(t, b, p, func() bool {
		err := batch.Run(ctx)
		if !errors.Is(err, context.Canceled) {
			checkVerdict(t, p, err)
		}
		return err == nil
	})
}

func (w *world) await(t *rapid.T) {
	a := take(t, &w.pendings)
	ctx := w.ctx
	if rapid.IntRange(0, 3).Draw(t, "impatient") == 3 {
		ctx = cancelled()
	}
	// retried repeats an await that was cut short.
	retried := func(await func(context.Context) error) bool {
		err := await(ctx)
		if errors.Is(err, context.Canceled) {
			err = await(w.ctx)
		}
		checkVerdict(t, a.prediction, err)
		return err == nil
	}
	checkSlices(t, a.modelBatch, a.prediction, func() bool {
		var outputs [][]byte
		var got bool
		switch rapid.IntRange(0, 3).Draw(t, "how") {
		case 0:
			return retried(a.pending.Wait)
		case 1:
			got = retried(func(ctx context.Context) (err error) { outputs, err = a.pending.Bytes(ctx, nil); return err })
		case 2:
			got = retried(func(ctx context.Context) error {
				return a.pending.Visit(ctx, func(_ int, data []byte) error { outputs = append(outputs, slices.Clone(data)); return nil })
			})
		default:
			a.pending.Discard()
		}
		if got {
			require.Len(t, outputs, len(a.outputs))
		}
		for i := range outputs {
			sameBytes(t, fmt.Sprint("output ", i), a.outputs[i], outputs[i])
		}
		return false
	})
}

// crowd asks for more staging memory than there is, which moves the results that are waiting to the heap.
func (w *world) crowd(t *rapid.T) {
	if len(w.pendings) == 0 {
		t.Skip()
	}
	for range 2 {
		pending, err := w.kernels[0].Start(w.ctx, once, vkc.In("src", ramp(1)), vkc.OutLen[byte]("dst", 300<<10).Place(vkc.InHostMemory))
		require.NoError(t, err)
		defer pending.Discard()
	}
}

func (w *world) clean() {
	for _, a := range w.pendings {
		a.pending.Discard()
	}
	for _, r := range w.recordings {
		r.recording.Close()
	}
	for _, b := range w.buffers {
		assert.NoError(w, b.real.Free())
	}
}

func TestRandomWorkAgreesWithTheModel(t *testing.T) {
	for _, p := range paths {
		t.Run(p.name, func(t *testing.T) {
			r := ownRig(t, p, nil, vkc.WithStagingLimit(tinyStaging), vkc.WithRingLimit(16<<10))
			var kernels []*vkc.Kernel
			for _, kernel := range modelKernels {
				kernels = append(kernels, r.kernel(kernel.source))
			}
			rapid.Check(t, func(t *rapid.T) {
				w := &world{rig: r, kernels: kernels, noise: rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "noise")})}
				defer w.clean()
				w.allocate(t)
				w.allocate(t)
				t.Repeat(map[string]func(*rapid.T){
					"allocate": w.allocate, "inspect": w.inspect, "free": w.free, "run": w.runBatch, "start": w.startBatches,
					"repeat": w.repeatBatch, "record": w.recordBatch, "replay": w.replay, "cancel": w.cancel, "crowd": w.crowd, "await": w.await,
				})
				for _, b := range w.buffers {
					w.checkBuffer(t, b)
				}
				for len(w.pendings) > 0 {
					w.await(t)
				}
			})
			require.NoError(t, r.device.Flush(r.ctx))
			s := r.device.Stats()
			t.Logf("%d submits, %d ring stalls, %d results moved to the heap", s.Submits, s.RingStalls, s.ResultsMovedToHeap)
			assert.Equal(t, []any{0, 0, uint64(0)}, []any{s.RingInUse, s.ResidentBuffers, s.PoolBytesInUse})
			assert.LessOrEqual(t, s.StagingPeakBytes, uint64(tinyStaging))
		})
	}
}
