package semantics

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

func (r rig) mapped(n int) *resident.Buffer[uint32] {
	r.Helper()
	b, err := resident.NewMapped[uint32](r.device, n)
	require.NoError(r, err)
	r.Cleanup(func() { assert.NoError(r, b.Free()) })
	return b
}

// everyUse gives each way to use a buffer on the rig's device, with ranges that fit four words.
func (r rig) everyUse(b *resident.Buffer[uint32]) map[string]func() error {
	own, kernel := buffer(r, ramp(4)), r.kernel(bumpSource)
	inBatch := func(transfer resident.Transfer) func() error {
		return func() error { return resident.Run(r.ctx, resident.Clear(own), transfer) }
	}
	return map[string]func() error{
		"Write":     inBatch(resident.Write(b, 0, ramp(1))),
		"Replace":   inBatch(resident.Replace(b, nil)),
		"Read":      inBatch(resident.Read(b, 0, nil)),
		"Copy to":   inBatch(resident.Copy(b, own)),
		"Copy from": inBatch(resident.Copy(own, b)),
		"Clear":     inBatch(resident.Clear(b)),
		"Resident":  func() error { return kernel.Run(r.ctx, once, vkc.Resident("data", b)) },
		"Slice":     func() error { return kernel.Run(r.ctx, once, vkc.Resident("data", resident.As[byte](b.Slice(0, 2)))) },
		"Indirect":  func() error { return kernel.Run(r.ctx, vkc.Indirect(b, 0), vkc.Resident("data", own)) },
	}
}

func TestHandlesAreNeverReused(t *testing.T) {
	r := sharedRig(t, unified)
	var last uint64
	for range 3 {
		b := buffer(r, ramp(1))
		require.NoError(t, b.Free())
		handle := errorAs[*vkerr.HandleError](t, b.Free())
		assert.Equal(t, r.device.Identity().Generation, handle.Owner)
		assert.Greater(t, handle.ID, last)
		last = handle.ID
	}
}

func TestNewBuffersAreZeroEvenInRecycledMemory(t *testing.T) {
	onEveryPath(t, func(r rig) {
		for _, n := range []int{0, 5, 4099} {
			require.NoError(r, buffer(r, stale(n/4+1)).Free())
			require.NoError(r, r.device.Flush(r.ctx))
			b, err := resident.New[byte](r.device, n)
			require.NoError(r, err)
			assert.Equal(r, n, b.Len())
			assert.Equal(r, make([]byte, n), download(r, b))
			words := stale(n/4 + 2)
			r.run(echoSource, vkc.Threads(len(words)), vkc.Resident("src", b), vkc.Out("dst", words))
			assert.Equal(r, zeros(n/4+1), words[1:], "the padding too")
			require.NoError(r, b.Free())
		}
	})
}

func TestChecksComeInOrder(t *testing.T) {
	r, other := sharedRig(t, unified), sharedRig(t, discrete)
	own, freed, foreign := buffer(r, ramp(1)), buffer(r, ramp(1)), buffer(other, ramp(1))
	require.NoError(t, errors.Join(freed.Free(), foreign.Free()))
	readPast := func(b *resident.Buffer[uint32]) func() error {
		return func() error { return resident.Run(r.ctx, resident.Clear(own), resident.Read(b, 9, zeros(1))) }
	}
	_ = refused[*vkerr.ArgumentError](r, readPast(nil))
	err := refused[*vkerr.HandleError](r, readPast(foreign))
	assert.Equal(t, []any{vkerr.Foreign, vkerr.CodeInvalidProgram}, []any{err.Reason, vkerr.CodeOf(err)})
	assert.Equal(t, vkerr.Freed, refused[*vkerr.HandleError](r, readPast(freed)).Reason)
	_ = refused[*vkerr.RangeError](r, readPast(own))
}

func TestAnotherDevicesBufferIsRefusedEverywhere(t *testing.T) {
	r, other := sharedRig(t, unified), sharedRig(t, discrete)
	for name, use := range r.everyUse(buffer(other, ramp(4))) {
		err := refused[*vkerr.HandleError](r, use)
		assert.Equal(t, []any{vkerr.Foreign, other.device.Identity().Generation}, []any{err.Reason, err.Owner}, name)
	}
}

func TestUploadZeroesTheRest(t *testing.T) {
	onEveryPath(t, func(r rig) {
		for _, n := range []int{0, 3, 101, 400} {
			b, data := buffer(r, bytesOf(stale(100))), bytesOf(ramp(100))[:n]
			require.NoError(r, b.Upload(r.ctx, data))
			assert.Equal(r, slices.Concat(data, make([]byte, 400-n)), download(r, b))
			_ = refused[*vkerr.RangeError](r, func() error { return b.Upload(r.ctx, make([]byte, 401)) })
		}
	})
}

func TestUploadAtNeedsWholeWordsAndKeepsTheRest(t *testing.T) {
	onEveryPath(t, func(r rig) {
		b := buffer(r, bytesOf(stale(100)))
		require.NoError(r, b.UploadAt(r.ctx, 28, bytesOf(ramp(50))))
		require.NoError(r, b.UploadAt(r.ctx, 400, nil))
		_ = refused[*vkerr.RangeError](r, func() error { return b.UploadAt(r.ctx, 396, make([]byte, 8)) })
		assert.Equal(r, bytesOf(slices.Concat(stale(7), ramp(50), stale(43))), download(r, b))

		require.NoError(r, b.Free()) // alignment is checked before liveness
		_ = refused[*vkerr.ArgumentError](r, func() error { return b.UploadAt(r.ctx, 2, make([]byte, 4)) })
		_ = refused[*vkerr.ArgumentError](r, func() error { return b.UploadAt(r.ctx, 4, make([]byte, 2)) })
	})
}

func TestUploadsAreCheckedTogetherAndAppliedInOrder(t *testing.T) {
	onEveryPath(t, func(r rig) {
		b := buffer(r, zeros(100))
		writes := []resident.Transfer{resident.Write(b, 0, stale(60)), resident.Write(b, 40, ramp(60)), resident.Write(b, 41, zeros(1))}
		err := refused[*vkerr.StepError](r, func() error { return resident.Run(r.ctx, append(writes, resident.Write(b, 100, ramp(1)))...) })
		assert.Equal(r, 3, err.Step)
		assert.Equal(r, zeros(100), download(r, b))

		require.NoError(r, resident.Run(r.ctx, writes...))
		want, dst := slices.Concat(stale(40), ramp(60)), zeros(100)
		want[41] = 0
		r.run(affineSource, vkc.Threads(100), vkc.Resident("src", b), vkc.Out("dst", dst))
		assert.Equal(r, affine(want, 1), dst)
	})
}

func TestReadsStopAtTheLogicalLength(t *testing.T) {
	onEveryPath(t, func(r rig) {
		b := buffer(r, make([]byte, 5))
		require.NoError(r, b.Upload(r.ctx, []byte{1, 2, 3, 4, 5, 6, 7, 8}))
		assert.Equal(r, []byte{1, 2, 3, 4, 5}, download(r, b))
		err := refused[*vkerr.RangeError](r, func() error { return b.DownloadAt(r.ctx, 4, make([]byte, 4)) })
		assert.Equal(r, vkerr.RangeError{Offset: 4, Length: 4, Size: 5}, *err)
	})
}

func TestAnyRangeComesBackExactly(t *testing.T) {
	onEveryPath(t, func(r rig) {
		data := bytesOf(ramp(100))[:399]
		b := buffer(r, data)
		for _, c := range [][2]int{{0, 1}, {1, 3}, {3, 9}, {398, 399}, {5, 398}} {
			got := make([]byte, c[1]-c[0])
			require.NoError(r, b.DownloadAt(r.ctx, c[0], got))
			assert.Equal(r, data[c[0]:c[1]], got)
			assert.Equal(r, got, download(r, b.Slice(c[0], c[1])))
		}
		assert.Zero(r, r.submits(func() { assert.NoError(r, b.DownloadAt(r.ctx, 399, nil)) }))
		_ = refused[*vkerr.RangeError](r, func() error { return b.DownloadAt(r.ctx, 400, nil) })
		_ = refused[*vkerr.RangeError](r, func() error { return b.Slice(9, 8).DownloadAt(r.ctx, 0, nil) })
		_ = refused[*vkerr.RangeError](r, func() error { return b.Slice(0, 8).DownloadAt(r.ctx, 1, make([]byte, 8)) })
	})
}

func TestManyRangesTakeOneSubmit(t *testing.T) {
	onEveryPath(t, func(r rig) {
		contents := [][]byte{bytesOf(ramp(3000)), bytesOf(affine(ramp(3000), 1))}
		buffers := []*resident.Buffer[byte]{buffer(r, contents[0]), buffer(r, contents[1])}
		var reads []resident.Transfer
		var got, want [][]byte
		for i := range 200 { // they overlap and repeat, in runs long enough to be gathered
			from, offset, length := i/37%2, i%50*97, i%7*i*2
			if r.path == streamed {
				length %= 5
			}
			got, want = append(got, make([]byte, length)), append(want, contents[from][offset:offset+length])
			reads = append(reads, resident.Read(buffers[from], offset, got[i]))
		}
		_ = refused[*vkerr.RangeError](r, func() error {
			return resident.Run(r.ctx, append(reads, resident.Read(buffers[0], 12000, make([]byte, 1)))...)
		})
		assert.Empty(r, bytes.Trim(slices.Concat(got...), "\x00"), "untouched on failure")

		assert.Equal(r, 1, r.submits(func() { require.NoError(r, resident.Run(r.ctx, reads...)) }))
		assert.Equal(r, want, got)
		assert.NoError(r, resident.Run(r.ctx))
	})
}

func TestAFreedBufferIsStaleEverywhere(t *testing.T) {
	r := sharedRig(t, unified)
	b := buffer(r, ramp(4))
	uses := r.everyUse(b)
	uses["Free"] = b.Free
	uses["Download"] = func() error { _, err := b.Download(r.ctx); return err }
	r.record(r.single(r.kernel(bumpSource), once, vkc.Resident("data", b))) // which keeps the memory
	require.NoError(t, b.Slice(1, 2).Free())
	for name, use := range uses {
		assert.ErrorIs(t, refused[*vkerr.HandleError](r, use), vkerr.ErrClosed, name)
	}
}

func TestWorkInFlightKeepsAFreedBuffer(t *testing.T) {
	onEveryPath(t, func(r rig) {
		b, dst := buffer(r, ramp(1000)), zeros(1000)
		r.gate.Shut()
		pending := r.start(affineSource, vkc.Threads(1000), vkc.Resident("src", b), vkc.Out("dst", dst))
		require.NoError(r, b.Free())
		assert.Equal(r, uint64(4000), r.device.Stats().ResidentBytes)
		r.gate.Open()
		buffer(r, stale(1000))
		require.NoError(r, pending.Wait(r.ctx))
		assert.Equal(r, affine(ramp(1000), 1), dst)
		assert.Equal(r, 1, r.device.Stats().ResidentBuffers)
	})
}

func TestBuffersAndSlicesMixInAnyBinding(t *testing.T) {
	onEveryPath(t, func(r rig) {
		product, total := buffer(r, zeros(1)), []uint32{1}
		scales := buffer(r, append(zeros(64), 6))
		r.run(rolesSource, once, vkc.Resident("", scales.Slice(64, 65)), vkc.In("", []uint32{7}), vkc.InOut("", total), vkc.Resident("", product))
		assert.Equal(r, []uint32{42, 8}, append(download(r, product), total...))
	})
}

func TestABufferMustCoverACountedBinding(t *testing.T) {
	r := sharedRig(t, unified)
	err := refusedRun[*vkerr.ArgumentError](r, countedSource, once, vkc.Resident("src", buffer(r, make([]byte, 28))), vkc.Out("sum", zeros(8)))
	assert.Equal(t, "src", err.Name)
	longer := buffer(r, zeros(9))
	r.run(countedSource, once, vkc.Resident("src", buffer(r, make([]byte, 29))), vkc.Resident("sum", longer))
	assert.Equal(t, append(slices.Repeat([]uint32{100}, 8), 0), download(r, longer))
}

// Reading back is a step of its own, so vyre's two forms are a batch with and without a Read.
func TestAResidentDispatchWritesInPlaceAndReadsNothingBack(t *testing.T) {
	onEveryPath(t, func(r rig) {
		b, got := buffer(r, ramp(50)), zeros(50)
		batch := r.single(r.kernel(mixSource), once, vkc.Resident("data", b), keyArg(1))
		assert.Empty(r, r.outputs(r.started(batch.Start(r.ctx))))
		batch.Transfer(resident.Read(b, 0, got))
		require.NoError(r, batch.Run(r.ctx))
		assert.Equal(r, mix(mix(ramp(50), 1), 1), got)
		_ = errorAs[*trapsidecar.Error](r, r.kernel(mixSource).Run(r.ctx, once, vkc.Resident("data", b), keyArg(0)))
	})
}

func TestAStartedReadIsASnapshot(t *testing.T) {
	const n = tinyStaging / 4
	onEveryPath(t, func(r rig) {
		b, got, batch := buffer(r, ramp(n)), zeros(n), r.device.NewBatch()
		batch.Transfer(resident.Read(b, 0, got))
		for _, pending := range []*readback.Pending{r.started(batch.Start(r.ctx)), r.started(r.record(batch).Start(r.ctx))} {
			clear(got)
			require.NoError(r, b.Upload(r.ctx, nil))
			require.NoError(r, pending.Wait(r.ctx))
			assert.True(r, slices.Equal(ramp(n), got))
		}
	})
}

func TestAMappedBufferTakesTurnsWithTheDevice(t *testing.T) {
	onEveryPath(t, func(r rig) {
		b := r.mapped(100)
		require.NoError(r, b.Access(r.ctx, func(data []uint32) error {
			assert.Equal(r, zeros(100), data)
			copy(data, ramp(100))
			assert.Equal(r, vkerr.Mapped, refusedRun[*vkerr.HandleError](r, bumpSource, once, vkc.Resident("data", b)).Reason)
			return nil
		}))

		r.gate.Shut()
		batch := r.single(r.kernel(bumpSource), vkc.Threads(100), vkc.Resident("data", b))
		batch.Dispatch(r.kernel(bumpSource), once, vkc.OutLen[byte]("data", tinyStaging))
		r.started(batch.Start(r.ctx)) // a result that is not awaited holds nothing up
		brief, cancel := context.WithTimeout(r.ctx, 2*time.Millisecond)
		defer cancel()
		_ = errorAs[*vkerr.TimeoutError](r, b.Access(brief, func([]uint32) error { return nil }))
		r.gate.Open()
		assert.Equal(r, io.EOF, b.Slice(10, 20).Access(r.ctx, func(data []uint32) error {
			assert.Equal(r, affine(ramp(20), 1)[10:], data)
			return io.EOF
		}))
	})
}

func TestBindingsReachTheDevicesOwnLimit(t *testing.T) {
	const source = `
@group(0) @binding(0) var<storage, read_write> huge: array<u32>;
@group(0) @binding(1) var<storage, read_write> report: array<u32, 3>;
@compute @workgroup_size(1) fn main() {
    let n = arrayLength(&huge);
    report = array(n, huge[n - 1u], huge[n - 3u]);
    huge[n - 2u] = 77u;
    huge[n] = 1u;
}`
	for name, size := range map[string]uint64{"128 MiB": 128 << 20, "3 GiB": 3 << 30} {
		t.Run(name, func(t *testing.T) {
			r := ownRig(t, &path{tune: func(*engine.Tuning) {}}, nil)
			limits := r.device.Adapter().Limits
			most := min(uint64(limits.MaxStorageBufferRange), limits.MaxBufferSize)
			over := resident.Temp[byte](int(most + 4))
			_ = refusedRun[*vkerr.LimitError](r, source, once, vkc.Resident("huge", over), vkc.Out("report", zeros(3)))
			if size > most {
				t.Skipf("the device binds at most %d bytes", most)
			}
			n := int(size / 4)
			huge, err := resident.New[uint32](r.device, n)
			require.NoError(t, err)
			require.NoError(t, huge.UploadAt(r.ctx, n-1, []uint32{5}))
			report, head := stale(3), stale(1)
			r.run(source, once, vkc.Resident("huge", huge), vkc.Out("report", report))
			assert.Equal(t, []uint32{uint32(n), 5, 0}, report)
			assert.Equal(t, []uint32{0, 77, 5}, download(r, huge.Slice(n-3, n)))

			// Ranges from both ends, enough of them to be gathered.
			reads, ends := []resident.Transfer{resident.Read(huge, 0, head)}, stale(16)
			for i := range ends {
				reads = append(reads, resident.Read(huge, n-16+i, ends[i:i+1]))
			}
			require.NoError(t, resident.Run(r.ctx, reads...))
			assert.Equal(t, append(zeros(15), 77, 5), append(head, ends...))
		})
	}
}
