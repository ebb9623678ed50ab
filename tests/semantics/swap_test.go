package semantics

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

func TestOneRecordingServesManyGoroutinesWithTheirOwnData(t *testing.T) {
	const n = 128
	onEveryPath(t, func(r rig) {
		src, dst, key, state := zeros(n), stale(2*n), []uint32{1}, buffer(r, zeros(n))
		batch := r.single(r.kernel(affineSource), vkc.Threads(n), vkc.In("src", src), vkc.Out("dst", dst[:n]))
		batch.Dispatch(r.kernel(affineSource), vkc.Threads(n), vkc.In("src", dst[:n]), vkc.Resident("dst", state))
		batch.Dispatch(r.kernel(mixSource), vkc.Threads(n), vkc.Resident("data", state), vkc.In("key", key))
		batch.Transfer(resident.Read(state.Slice(64, n), 0, dst[n:n+64]))
		recording := r.record(batch)
		var group sync.WaitGroup
		for id := range uint32(8) {
			own := buffer(r, zeros(n))
			group.Go(func() {
				for round := range uint32(5) {
					in, out, ownKey := sparse(n, 100*id+round), stale(2*n), []uint32{1 + id}
					swaps := []vkc.Swap{vkc.SwapSlice(dst, out), vkc.SwapSlice(src, in), vkc.SwapSlice(key, ownKey), vkc.SwapBuffer(state, own)}
					if round%2 == 0 {
						assert.NoError(r, recording.RunWith(r.ctx, swaps...))
					} else if pending, err := recording.StartWith(r.ctx, swaps...); assert.NoError(r, err) {
						assert.NoError(r, pending.Wait(r.ctx))
					}
					want := mix(affine(in, 2), ownKey[0])
					assert.Equal(r, slices.Concat(affine(in, 1), want[64:], stale(64)), out)
					assert.Equal(r, want, download(r, own))
				}
			})
		}
		group.Wait()
		assert.Equal(r, stale(2*n), dst, "what was recorded is left alone")
		assert.Equal(r, zeros(n), download(r, state))
		require.NoError(r, recording.Run(r.ctx))
		assert.Equal(r, affine(src, 1), dst[:n])
	})
}

func TestSwapsCanExchangeAnInputAndAnOutput(t *testing.T) {
	onEveryPath(t, func(r rig) {
		a, b, x, y := ramp(64), zeros(64), buffer(r, ramp(64)), buffer(r, zeros(64))
		batch := r.single(r.kernel(affineSource), once, vkc.In("src", a), vkc.Out("dst", b))
		batch.Dispatch(r.kernel(affineSource), once, vkc.Resident("src", x), vkc.Resident("dst", y))
		recording := r.record(batch)
		require.NoError(r, recording.Run(r.ctx))
		require.NoError(r, recording.RunWith(r.ctx, vkc.SwapSlice(a, b), vkc.SwapSlice(b, a), vkc.SwapBuffer(x, y), vkc.SwapBuffer(y, x)))
		assert.Equal(r, affine(ramp(64), 2), a)
		assert.Equal(r, affine(ramp(64), 2), download(r, x))
	})
}

func TestASwapThatTheRecordingCannotHonourIsRefused(t *testing.T) {
	r := sharedRig(t, discrete)
	src, dst, x, y, freed := ramp(64), zeros(64), buffer(r, ramp(64)), buffer(r, zeros(64)), buffer(r, zeros(64))
	require.NoError(t, freed.Free())
	batch := r.single(r.kernel(affineSource), once, vkc.In("src", src), vkc.Out("dst", dst))
	batch.Dispatch(r.kernel(affineSource), once, vkc.Resident("src", x), vkc.Resident("dst", y))
	recording, other := r.record(batch), buffer(r, zeros(64))
	for _, c := range []struct {
		want  string
		swaps []vkc.Swap
	}{
		{"zero Swap", []vkc.Swap{{}}},
		{"the recorded one has 256", []vkc.Swap{vkc.SwapSlice(src, zeros(63))}},
		{"does not use the slice", []vkc.Swap{vkc.SwapSlice(zeros(64), zeros(64))}},
		{"only a part of a slice", []vkc.Swap{vkc.SwapSlice(src[:10], zeros(10))}},
		{"the same memory", []vkc.Swap{vkc.SwapSlice(src, zeros(64)), vkc.SwapSlice(src, zeros(64))}},
		{"an output would overlap", []vkc.Swap{vkc.SwapSlice(dst, src)}},
		{"holds a pointer", []vkc.Swap{vkc.SwapSlice(make([]*int, 1), make([]*int, 1))}},
		{"the recorded one has 256", []vkc.Swap{vkc.SwapBuffer(x, buffer(r, zeros(65)))}},
		{"does not use the buffer", []vkc.Swap{vkc.SwapBuffer(other, x)}},
		{"a part of a buffer", []vkc.Swap{vkc.SwapBuffer(x.Slice(0, 1), other.Slice(0, 1))}},
		{"replaced twice", []vkc.Swap{vkc.SwapBuffer(x, other), vkc.SwapBuffer(x, other)}},
		{"would stand for two", []vkc.Swap{vkc.SwapBuffer(x, y)}},
		{"is mapped", []vkc.Swap{vkc.SwapBuffer(x, r.mapped(64))}},
		{"it was freed", []vkc.Swap{vkc.SwapBuffer(x, freed)}},
		{"another device", []vkc.Swap{vkc.SwapBuffer(x, buffer(sharedRig(t, unified), zeros(64)))}},
		{"a Temp", []vkc.Swap{vkc.SwapBuffer(x, resident.Temp[uint32](64))}},
		{"it is nil", []vkc.Swap{vkc.SwapBuffer(x, nil)}},
	} {
		assert.ErrorContains(t, refused[error](r, func() error { return recording.RunWith(r.ctx, c.swaps...) }), c.want)
	}
}
