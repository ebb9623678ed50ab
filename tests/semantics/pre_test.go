package semantics

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestARecordingKeepsItsKernelsAndBuffers(t *testing.T) {
	onEveryPath(t, func(r rig) {
		kernel, b, dst := r.kernel(affineSource), buffer(r, ramp(40)), zeros(40)
		batch := r.single(kernel, once, vkc.Resident("src", b), vkc.Out("dst", dst))
		var recording *vkc.Recording
		assert.Zero(r, r.submits(func() { recording = r.record(batch) }))
		kernel.Close()
		require.NoError(r, b.Free())
		_ = refused[*vkerr.HandleError](r, func() error { _, err := batch.Record(); return err })
		batch.Reset()
		buffer(r, stale(40))

		r.gate.Shut()
		pending := r.started(recording.Start(r.ctx))
		recording.Close()
		recording.Close()
		assert.ErrorIs(r, refused[error](r, func() error { return recording.Run(r.ctx) }), vkerr.ErrClosed)
		assert.Equal(r, 2, r.device.Stats().ResidentBuffers)
		r.gate.Open()
		require.NoError(r, pending.Wait(r.ctx))
		assert.Equal(r, affine(ramp(40), 1), dst)
		assert.Equal(r, 1, r.device.Stats().ResidentBuffers)
	})
}

func TestEveryReplayReadsNewInputsZeroesAndChecksTraps(t *testing.T) {
	onEveryPath(t, func(r rig) {
		key, data, window := zeros(1), stale(50), make([]byte, 6)
		batch := r.single(r.kernel(mixSource), once, vkc.Out("data", data), vkc.In("key", key))
		batch.Dispatch(r.kernel(sparseSource), once, vkc.In("base", key), vkc.Out("dst", window).Window(5, 40))
		recording := r.record(batch)
		for _, key[0] = range []uint32{1, 2, 16, 3, 32, 32, 3} {
			before := slices.Clone(data)
			if err := recording.Run(r.ctx); key[0]%16 == 0 {
				assert.Equal(r, key[0], errorAs[*trapsidecar.Error](r, err).Address)
				assert.Equal(r, before, data)
			} else {
				require.NoError(r, err)
				assert.Equal(r, mix(zeros(50), key[0]), data)
				assert.Equal(r, bytesOf(sparse(10, key[0]))[5:11], window)
			}
		}
	})
}

func TestReplaysOverlap(t *testing.T) {
	onEveryPath(t, func(r rig) {
		key := zeros(1)
		recording := r.record(r.single(r.kernel(mixSource), once, vkc.OutLen[uint32]("data", 50).Place(vkc.OnDevice), vkc.In("key", key)))
		var pendings []*readback.Pending
		r.gate.Shut()
		for range 5 {
			key[0]++
			pendings = append(pendings, r.started(recording.Start(r.ctx)))
		}
		r.gate.Open()
		for i, pending := range slices.Backward(pendings) {
			assert.Equal(r, [][]byte{bytesOf(mix(zeros(50), uint32(i+1)))}, r.outputs(pending))
		}
	})
}
