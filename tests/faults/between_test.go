package faults_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// pieceBytes is the size of a piece of a copy under stagingLimit.
const pieceBytes = 64 * kib

func bufferOf[T any](t testing.TB, device *vkcompute.Device, data []T) *resident.Buffer[T] {
	buffer, err := resident.From(t.Context(), device, data)
	require.NoError(t, err)
	return buffer
}

func noiseBytes(n int) []byte { return rawbytes.Of(noise(n/4 + 1))[:n] }

func TestCopyBetween(t *testing.T) {
	r, ctx := newRack(t, 2, vkcompute.WithStagingLimit(stagingLimit)), t.Context()
	a, b := r.devices[0], r.devices[1]

	t.Run("any length and offsets", func(t *testing.T) {
		const room = 3*pieceBytes + 11
		lengths := []int{0, 1, 3, 4, 7, pieceBytes, pieceBytes + 1, 2*pieceBytes + 4, room}
		for _, pair := range [][2]*vkcompute.Device{{a, b}, {b, a}, {a, a}} {
			source, want := noiseBytes(room), noiseBytes(room)
			from, to := bufferOf(t, pair[0], source), bufferOf(t, pair[1], want)
			for _, n := range slices.Repeat(lengths, scale(1, 3, 100)) {
				at, toAt := rand.N(room-n+1), rand.N(room-n+1)&^rand.N(4)
				require.NoError(t, resident.CopyBetween(ctx, to.Slice(toAt, room), from.Slice(at, at+n)))
				copy(want[toAt:], source[at:at+n])
				require.True(t, slices.Equal(want, contents(t, to)), "%d bytes from %d to %d", n, at, toAt)
			}
			require.NoError(t, errors.Join(from.Free(), to.Free()))
		}
	})

	t.Run("in bounded memory, both ways at once", func(t *testing.T) {
		inParallel(scale(2, 6, 32), func(id int) {
			data := noise(2 * stagingLimit / 4)
			from, to := bufferOf(t, r.devices[id%2], data), newMapped(t, r.devices[1-id%2], len(data))
			defer free(from)
			defer free(to)
			assert.NoError(t, resident.CopyBetween(ctx, to, from))
			assert.True(t, slices.Equal(data, contents(t, to)))
		})
		assert.LessOrEqual(t, max(a.Stats().StagingPeakBytes, b.Stats().StagingPeakBytes), uint64(stagingLimit))
	})

	t.Run("after earlier work on both devices", func(t *testing.T) {
		data, old := noise(pieceBytes), noise(pieceBytes)
		from, to, seen := newBuffer[uint32](t, a, len(data)), bufferOf(t, b, old), make([]uint32, len(old))
		defer free(from)
		defer free(to)
		fill, read := batchOf(a, gputest.Compile(t, a, affineSource), vkcompute.In("src", data[:1]), vkcompute.Resident("dst", from.Slice(0, 1))), b.NewBatch()
		fill.Transfer(resident.Write(from, 1, data[1:]))
		read.Transfer(resident.Read(to, 0, seen))
		r.gates[0].Shut()
		r.gates[1].Shut()
		filled, err := fill.Start(ctx)
		require.NoError(t, err)
		wasRead, err := read.Start(ctx)
		require.NoError(t, err)
		copied := untilItWaits(ctx, t, func(ctx context.Context) error { return resident.CopyBetween(ctx, to, from) })
		r.gates[1].Open()
		r.gates[0].Open()
		require.NoError(t, errors.Join(<-copied, filled.Wait(ctx), wasRead.Wait(ctx)))
		assert.True(t, slices.Equal(old, seen), "an earlier read sees the old contents")
		assert.True(t, slices.Equal(append(affine(data[:1]), data[1:]...), contents(t, to)))
	})

	t.Run("a stalled device and a deadline leave no trace", func(t *testing.T) {
		old := noise(pieceBytes)
		from, to := bufferOf(t, a, noise(len(old))), bufferOf(t, b, old)
		defer free(from)
		defer free(to)
		for i, side := range []string{"source", "destination"} {
			r.gates[i].Shut()
			short, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
			err := resident.CopyBetween(short, to, from)
			cancel()
			r.gates[i].Open()
			require.ErrorIs(t, err, context.DeadlineExceeded, side)
			assert.True(t, slices.Equal(old, contents(t, to)), side)
		}
	})

	t.Run("refusals", func(t *testing.T) {
		from, to, freed := bufferOf(t, a, noise(3)), newMapped(t, b, 3), newBuffer[uint32](t, b, 3)
		defer free(from)
		defer free(to)
		free(freed)
		assert.Equal(t, &vkerr.RangeError{Length: 12, Size: 8}, resident.CopyBetween(ctx, to.Slice(1, 3), from))
		assert.ErrorAs(t, resident.CopyBetween(ctx, to, from.Slice(2, 9)), new(*vkerr.RangeError))
		assert.ErrorIs(t, resident.CopyBetween(ctx, freed, from), vkerr.ErrClosed)
		assert.ErrorContains(t, resident.CopyBetween(ctx, to, freed.Slice(0, 0)), "source")
		assert.ErrorContains(t, resident.CopyBetween(ctx, nil, from), "destination")
		assert.ErrorContains(t, resident.CopyBetween(ctx, to, resident.Temp[uint32](1)), "Temp")
		assert.ErrorContains(t, resident.CopyBetween(ctx, from.Slice(1, 3), from.Slice(0, 2)), "overlapping")
		assert.ErrorContains(t, resident.CopyBetween(nil, to, from), "context") //nolint:staticcheck // the mistake under test
		assert.ErrorAs(t, resident.CopyBetween(ctx, (*resident.Buffer[*int])(to), (*resident.Buffer[*int])(from)), new(*vkerr.LayoutError))
		assert.ErrorContains(t, to.Access(ctx, func([]uint32) error { return resident.CopyBetween(ctx, to, from) }), "being accessed")
		assert.ErrorContains(t, resident.Run(ctx, resident.Copy(to, from)), "resident.CopyBetween")
		assert.Equal(t, make([]uint32, 3), contents(t, to))
	})

	requireIdle(t, a)
	requireIdle(t, b)

	t.Run("the error names the side that is lost", func(t *testing.T) {
		for i, side := range []string{"source", "destination"} {
			from, to := bufferOf(t, a, noise(2*pieceBytes)), newBuffer[uint32](t, b, 2*pieceBytes)
			r.loseAtSubmit(i, 3)
			for range 2 { // half way, and then from the start
				err := resident.CopyBetween(ctx, to, from)
				var lost *vkerr.LostError
				require.ErrorAs(t, err, &lost)
				assert.ErrorContains(t, err, side)
				assert.Equal(t, r.devices[i].Identity().Generation, lost.Generation)
			}
			free(from)
			free(to)
			requireIdle(t, r.devices[1-i])
			require.NoError(t, r.devices[i].Recover())
		}
	})
}

func TestCopyBetweenFinishesOnceItHasWritten(t *testing.T) {
	var hook afterSubmit
	limit := vkcompute.WithStagingLimit(stagingLimit)
	a, b := openBareWith(t, nil, limit, nthDevice(t, 0)), openBareWith(t, []vksim.Layer{&hook}, limit, nthDevice(t, 1))
	data := noise(2 * pieceBytes)
	from, to := bufferOf(t, a, data), newBuffer[uint32](t, b, len(data))
	require.NoError(t, b.Flush(t.Context()))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var submits atomic.Int32
	hook.Store(new(func() {
		if submits.Add(1) == 2 { // the first reads a word, and the second writes
			cancel()
		}
	}))
	if err := resident.CopyBetween(ctx, to, from); err != nil {
		require.ErrorIs(t, err, context.Canceled)
	}
	assert.True(t, slices.Equal(data, contents(t, to)))
}

func TestCopyBetweenKeepsItsDeadlineOnceItHasWritten(t *testing.T) {
	r, ctx := newHastyRack(t, 2, vkcompute.WithStagingLimit(stagingLimit)), patiently(t)
	data, got := noise(2*pieceBytes), make([]uint32, 2*pieceBytes)
	from, err := resident.From(ctx, r.devices[0], data)
	require.NoError(t, err)
	to, err := resident.From(ctx, r.devices[1], got)
	require.NoError(t, err)
	var submits atomic.Int32
	r.injectors[1].FailWhen(func(call string) vk.Result {
		if call == "QueueSubmit" && submits.Add(1) == 2 { // the first reads a word, and the second writes
			r.gates[0].Shut()
			time.AfterFunc(5*hastyTimeout, r.gates[0].Open)
		}
		return vk.Success
	})
	require.NoError(t, resident.CopyBetween(ctx, to, from))
	require.NoError(t, to.DownloadAt(ctx, 0, got))
	assert.True(t, slices.Equal(data, got))
}

// BenchmarkCopyBetween sets the copy beside a download and an upload through a slice that is reused.
func BenchmarkCopyBetween(b *testing.B) {
	var devices [2]*vkcompute.Device
	for i := range devices {
		device, err := vkcompute.Open(vkcompute.WithLogger(nil))
		require.NoError(b, err)
		b.Cleanup(func() { require.NoError(b, device.Close()) })
		devices[i] = device
	}
	for _, size := range []int{4 * kib, 1 << 20, 16 << 20, 256 << 20} {
		data, ctx := noise(size/4), b.Context()
		from, to := bufferOf(b, devices[0], data), bufferOf(b, devices[1], data)
		measure := func(name string, move func() error) {
			b.Run(fmt.Sprintf("%dKiB/%s", size/kib, name), func(b *testing.B) {
				require.NoError(b, errors.Join(resident.Run(ctx, resident.Clear(to)), move()))
				b.SetBytes(int64(size))
				for b.Loop() {
					require.NoError(b, move())
				}
				got, err := to.Download(ctx)
				require.NoError(b, err)
				require.True(b, slices.Equal(data, got))
			})
		}
		through := make([]uint32, len(data))
		measure("direct", func() error { return resident.CopyBetween(ctx, to, from) })
		measure("slice", func() error { return errors.Join(from.DownloadAt(ctx, 0, through), to.Upload(ctx, through)) })
		free(from)
		free(to)
	}
}
