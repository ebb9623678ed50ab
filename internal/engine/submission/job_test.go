package submission

import (
	"bytes"
	"log/slog"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/engine/admission"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/hazard"
	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// rig is a queue without an engine, on a device that can be stalled and made to fail.
type rig struct {
	*testing.T
	*Queue
	gate     vksim.Gate
	injector vksim.Injector
	call     device.Call
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t}
	vulkan, err := vk.Open(vk.Config{Loader: vksim.Over(vk.Load, &r.gate, &r.injector), Validate: func(message string) { t.Error(message) }})
	require.NoError(t, err)
	d := device.New(vulkan, time.Minute, slog.New(slog.DiscardHandler))
	r.Queue = NewQueue(d, admission.NewLender(d, 1<<20, 0), hostcopy.New(math.MaxInt, 0))
	r.call, err = d.Begin(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() {
		r.gate.Open()
		r.Close()
		d.Allocator.Close()
		vulkan.Close()
	})
	return r
}

// echo makes a job that streams src into scratch memory, and copies the first bytes back to dst through its arena.
func (r *rig) echo(src, dst []byte) *Job {
	j, err := r.NewJob(func(p *plan.Plan) error {
		scratch, staged := plan.Region{Space: 1, Size: uint64(len(src))}, plan.Region{Size: uint64(len(dst))}
		p.Spaces = append(p.Spaces, plan.Space{Size: staged.Size}, plan.Space{Size: scratch.Size})
		p.StreamsIn, p.Outputs = append(p.StreamsIn, plan.Move{Region: scratch, Host: src}), append(p.Outputs, plan.Move{Region: staged, Host: dst})
		p.Commands = append(p.Commands, plan.Command{Kind: plan.CommandCopy, To: staged, From: scratch.Part(0, staged.Size)})
		p.HostAwaits = hazard.Transfer.Set()
		return nil
	})
	require.NoError(r, err)
	return j
}

func (r *rig) scratchInUse() uint64 {
	_, scratch := r.lender.Stats()
	return scratch.InUseBytes
}

func (r *rig) requireEmptied() {
	r.gate.Open()
	require.NoError(r, r.Drain(&r.call))
	require.Zero(r, r.lender.Held())
	require.Zero(r, r.scratchInUse())
}

func TestAJobReservesAllBeforeItSendsAndKeepsOnlyItsArenaAfterwards(t *testing.T) {
	r, dst := newRig(t), make([]byte, 4)
	j := r.echo(bytes.Repeat([]byte{7}, 100_000), dst)
	assert.Equal(t, checked, j.state.get())
	assert.Zero(t, r.lender.Held())
	r.gate.Shut()
	require.NoError(t, j.Send(&r.call))
	assert.Equal(t, sent, j.state.get())
	assert.Equal(t, admission.Amounts{admission.Places: 3, admission.Staging: 256 + 128<<10}, r.lender.Held(), "two chunks and the job")
	r.gate.Open()
	require.NoError(t, j.collect(&r.call))
	assert.Equal(t, []byte{7, 7, 7, 7}, dst)
	assert.Equal(t, admission.Amounts{admission.Staging: 256}, r.lender.Held())
	j.Abandon()
	r.requireEmptied()
}

func TestAnAbandonedJobIsReleasedOnlyByItsFence(t *testing.T) {
	r := newRig(t)
	r.gate.Shut()
	j := r.echo(make([]byte, 64), make([]byte, 4))
	require.NoError(t, j.Send(&r.call))
	j.Abandon()
	assert.NotZero(t, r.scratchInUse())
	r.requireEmptied()
}

func TestAJobWhoseSubmitFailsOutlastsItsChunks(t *testing.T) {
	r := newRig(t)
	r.gate.Shut()
	r.injector.FailNth(2, vk.ErrorOutOfHostMemory, "QueueSubmit")
	j := r.echo(make([]byte, 64), make([]byte, 4))
	require.ErrorIs(t, j.Send(&r.call), vkerr.ErrOutOfMemory)
	j.Abandon()
	assert.NotZero(t, r.scratchInUse(), "a chunk is still to write it")
	r.requireEmptied()
}

func TestAJobThatALostDeviceMayHaveIsNeverReleased(t *testing.T) {
	for nth := 1; nth <= 2; nth++ { // its chunk, and then itself
		r := newRig(t)
		r.injector.FailNth(nth, vk.ErrorDeviceLost, "QueueSubmit")
		j := r.echo(make([]byte, 64), make([]byte, 4))
		require.ErrorIs(t, j.Send(&r.call), vkerr.ErrDeviceLost)
		j.Abandon()
		assert.Equal(t, stranded, j.state.get())
		assert.NotZero(t, r.scratchInUse())
	}
}
