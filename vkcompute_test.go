package vkcompute_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

const affineSource = `
@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&dst) { dst[id.x] = src[id.x] * 3u + 1u; }
}`

func ramp(n int) []uint32 {
	words := make([]uint32, n)
	for i := range words {
		words[i] = uint32(i)*2654435761 + 7
	}
	return words
}

func affine(words []uint32, times int) []uint32 {
	out := make([]uint32, len(words))
	for i, x := range words {
		for range times {
			x = x*3 + 1
		}
		out[i] = x
	}
	return out
}

// onEveryPath runs a test with the device's own tuning, and with that of a discrete GPU for which all data is large.
func onEveryPath(t *testing.T, test func(t *testing.T, device *vkcompute.Device)) {
	for name, tune := range map[string]func(*engine.Tuning){
		"default":  func(*engine.Tuning) {},
		"discrete": func(t *engine.Tuning) { t.UnifiedMemory = false },
		"streamed": func(t *engine.Tuning) { t.UnifiedMemory, t.StreamAbove, t.HostLengthsFrom = false, 64, 4 },
	} {
		t.Run(name, func(t *testing.T) {
			device := gputest.Open(t, vkcompute.WithStagingLimit(1<<20))
			gputest.Tune(device, tune)
			test(t, device)
		})
	}
}

func TestRunAtEverySize(t *testing.T) {
	onEveryPath(t, func(t *testing.T, device *vkcompute.Device) {
		kernel := gputest.Compile(t, device, affineSource)
		for _, n := range []int{0, 1, 63, 1000, 70000, 600001} {
			src, dst := ramp(n), make([]uint32, n)
			require.NoError(t, kernel.Run(t.Context(), vkcompute.Threads(n), vkcompute.In("src", src), vkcompute.Out("dst", dst)))
			require.Equal(t, affine(src, 1), dst)

			clear(dst)
			pending, err := kernel.Start(t.Context(), vkcompute.Threads(n), vkcompute.In("src", src), vkcompute.Out("dst", dst))
			require.NoError(t, err)
			<-pending.Done()
			require.NoError(t, pending.Wait(t.Context()))
			require.Equal(t, affine(src, 1), dst)
		}
		stats := device.Stats()
		require.LessOrEqual(t, stats.StagingPeakBytes, uint64(1<<20))
		require.Zero(t, stats.RingInUse)
		require.Zero(t, stats.PoolBytesInUse)
	})
}

func TestBatchChainsSlicesTempsAndResidentBuffers(t *testing.T) {
	onEveryPath(t, func(t *testing.T, device *vkcompute.Device) {
		const n = 5000
		kernel, grid := gputest.Compile(t, device, affineSource), vkcompute.Threads(n)
		kept, err := resident.New[uint32](device, n)
		require.NoError(t, err)
		src, middle, last, temp := ramp(n), make([]uint32, n), make([]uint32, n), resident.Temp[uint32](n)
		pieces := make([][]uint32, 20)

		batch := device.NewBatch(vkcompute.WithTiming())
		batch.Dispatch(kernel, grid, vkcompute.In("src", src), vkcompute.Out("dst", middle))
		batch.Dispatch(kernel, grid, vkcompute.In("src", middle), vkcompute.Resident("dst", temp))
		batch.Dispatch(kernel, grid, vkcompute.Resident("src", temp), vkcompute.Resident("dst", kept))
		for i := range pieces {
			pieces[i] = make([]uint32, i*29)
			batch.Transfer(resident.Read(kept, i*101, pieces[i]))
		}
		batch.Transfer(resident.Read(kept, 0, last))
		recording, err := batch.Record()
		require.NoError(t, err)
		defer recording.Close()
		for round := range uint32(3) {
			src[7] = round
			require.NoError(t, recording.Run(t.Context()))
			require.Equal(t, affine(src, 1), middle)
			require.Equal(t, affine(src, 3), last)
			for i, piece := range pieces {
				require.Equal(t, last[i*101:][:len(piece)], piece)
			}
		}
	})
}

func TestTrapRollsBackAndLeavesOutputs(t *testing.T) {
	onEveryPath(t, func(t *testing.T, device *vkcompute.Device) {
		kernel := gputest.Compile(t, device, affineSource)
		guard := gputest.Compile(t, device, `
@group(0) @binding(0) var<uniform> limit: u32;
@compute @workgroup_size(1) fn main() { assert(limit < 10u, "limit"); }`)
		buffer, err := resident.From(t.Context(), device, ramp(300))
		require.NoError(t, err)
		limit, out := []uint32{11}, make([]uint32, 300)
		batch := device.NewBatch(vkcompute.WithRollBack())
		batch.Dispatch(kernel, vkcompute.Threads(300), vkcompute.In("src", ramp(300)), vkcompute.Resident("dst", buffer))
		batch.Dispatch(guard, vkcompute.Groups(1), vkcompute.In("limit", limit))
		batch.Transfer(resident.Read(buffer, 0, out))

		var trap *trapsidecar.Error
		require.ErrorAs(t, batch.Run(t.Context()), &trap)
		require.Equal(t, 1, trap.Step)
		require.Equal(t, make([]uint32, 300), out)
		got, err := buffer.Download(t.Context())
		require.NoError(t, err)
		require.Equal(t, ramp(300), got)

		limit[0] = 1
		require.NoError(t, batch.Run(t.Context()))
		got, err = buffer.Download(t.Context())
		require.NoError(t, err)
		require.Equal(t, affine(ramp(300), 1), got)
	})
}

func TestIndirectGrid(t *testing.T) {
	onEveryPath(t, func(t *testing.T, device *vkcompute.Device) {
		kernel := gputest.Compile(t, device, affineSource)
		counts, err := resident.From(t.Context(), device, []uint32{9, 2, 1, 1, 1 << 31})
		require.NoError(t, err)
		src, dst := ramp(200), make([]uint32, 200)
		require.NoError(t, kernel.Run(t.Context(), vkcompute.Indirect(counts, 1), vkcompute.In("src", src), vkcompute.Out("dst", dst)))
		require.Equal(t, append(affine(src[:128], 1), make([]uint32, 72)...), dst)

		var limit *vkerr.LimitError
		require.ErrorAs(t, kernel.Run(t.Context(), vkcompute.Indirect(counts, 2), vkcompute.In("src", src), vkcompute.Out("dst", dst)), &limit)
		require.Equal(t, "maxComputeWorkGroupCount[2]", limit.Limit)
	})
}

func TestCopyAtAnyAlignment(t *testing.T) {
	onEveryPath(t, func(t *testing.T, device *vkcompute.Device) {
		data := rawbytes.Of(ramp(1000))
		buffer, err := resident.From(t.Context(), device, data)
		require.NoError(t, err)
		for _, c := range []struct{ to, from, size int }{{0, 0, 4000}, {0, 256, 1027}, {512, 256, 2048}, {3, 256, 900}, {256, 1, 900}} {
			temp, got, want := resident.Temp[byte](4100), make([]byte, 4100), make([]byte, 4100)
			copy(want[c.to:], data[c.from:c.from+c.size])
			require.NoError(t, resident.Run(t.Context(),
				resident.Copy(temp.Slice(c.to, 4100), buffer.Slice(c.from, c.from+c.size)), resident.Read(temp, 0, got)))
			require.Equal(t, want, got)
		}
	})
}
