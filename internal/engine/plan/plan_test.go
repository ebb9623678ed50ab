package plan

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/hazard"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestSmallSlicesStayInTheArena(t *testing.T) {
	r, in, out := newRig(t), make([]byte, 256), make([]byte, 256)
	r.copy(slice(In, in), slice(Out, out))
	p := r.plan(ForRun)
	assert.Equal(t, "dispatch", outline(p))
	assert.Equal(t, []Space{{Size: 512}}, p.Spaces)
	require.Len(t, p.Fills, 1, "the kernel overwrites its output, which so needs no zeros")
	assert.Same(t, &in[0], &p.Fills[0].Host[0])
	assert.Same(t, &out[0], &p.Outputs[0].Host[0])
	assert.Equal(t, hazard.Compute.Set(), p.HostAwaits)
}

func TestLargeSlicesGoInChunksUnlessAVisitorMayWantThem(t *testing.T) {
	r, size := newRig(t), 9<<20
	for why, streamedOut := range map[Purpose]uint64{ForRun: uint64(size), ForStart: 0} {
		r.copy(slice(In, make([]byte, size)), slice(Out, make([]byte, size)))
		p := r.plan(why)
		assert.EqualValues(t, size, StreamedBytes(p.StreamsIn))
		assert.Equal(t, streamedOut, p.StreamedOut)
		assert.False(t, p.StreamsIntoResidents())
	}
}

func TestOnlyWorkThatRunsAloneStreamsStraightIntoABuffer(t *testing.T) {
	r := newRig(t)
	for why, direct := range map[Purpose]bool{ForRun: true, ForStart: true, ForStartAll: false} {
		Write(r.transfer(), word, r.buffer(9<<20), 0, make([]byte, 9<<20))
		assert.Equal(t, direct, r.plan(why).StreamsIntoResidents())
	}
}

func TestBarriersStandOnlyBetweenStepsThatConflict(t *testing.T) {
	r := newRig(t)
	a, b, c := bound(r.buffer(256)), bound(r.buffer(256)), bound(r.buffer(256))
	r.copy(a, b)
	r.copy(a, c)
	r.copy(b, a)
	assert.Equal(t, "dispatch dispatch barrier dispatch", outline(r.plan(ForRun)))
}

func TestATempThatIsWrittenOnceAndReadWholeIsAnOutput(t *testing.T) {
	r, in, out := newRig(t), resources.NewTemp(256, nil), resources.NewTemp(256, nil)
	r.copy(slice(In, make([]byte, 256)), bound(out))
	Read(r.transfer(), word, out, 0, make([]byte, 256))
	assert.Equal(t, "dispatch", outline(r.plan(ForRun)))

	Read(r.transfer(), word, in, 0, make([]byte, 256))
	r.copy(slice(In, make([]byte, 256)), bound(in))
	assert.Equal(t, "fill barrier copy barrier dispatch", outline(r.plan(ForRun)), "a later write needs a snapshot")
}

func TestAnUnclearedTempIsZeroedOnlyOnRequest(t *testing.T) {
	r := newRig(t)
	passThrough := func(temp *resources.View) string {
		r.copy(bound(r.buffer(256)), bound(temp))
		r.copy(bound(temp), bound(r.buffer(256)))
		return outline(r.plan(ForRun))
	}
	assert.Equal(t, "fill barrier dispatch barrier dispatch", passThrough(resources.NewTemp(512, nil)))
	assert.Equal(t, "dispatch barrier dispatch", passThrough(resources.NewUnclearedTemp(512)))

	temp := resources.NewUnclearedTemp(512)
	Clear(r.transfer(), word, temp)
	assert.Equal(t, "fill barrier dispatch barrier dispatch", passThrough(temp))
}

func TestARefusalNamesItsStep(t *testing.T) {
	r := newRig(t)
	r.copy(bound(r.buffer(256)), bound(r.buffer(256)))
	r.copy(bound(newRig(t).buffer(256)), bound(r.buffer(256)))
	_, err := r.try(ForRun)
	step, inStep := errors.AsType[*vkerr.StepError](err)
	require.True(t, inStep)
	assert.Equal(t, 1, step.Step)
	assert.ErrorContains(t, err, "another device")
}

func TestChunksCoverTheirMovesExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var moves []Move
		var want []byte
		for _, size := range rapid.SliceOfN(rapid.IntRange(1, 700), 1, 6).Draw(t, "sizes") {
			host := rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, "bytes")
			moves, want = append(moves, Move{Region: Region{1, uint64(len(want)), uint64(size)}, Host: host}), append(want, host...)
		}
		slot, got, chunks := Region{Arena, 512, 256}, make([]byte, len(want)), uint64(0)
		for c := (Chunker{Moves: moves, Inwards: true}); len(c.Moves) > 0; chunks++ {
			var chunk Plan
			c.Next(&chunk, slot)
			window := make([]byte, slot.Offset+slot.Size)
			for _, fill := range chunk.Fills {
				require.GreaterOrEqual(t, fill.Offset, slot.Offset)
				copy(window[fill.Offset:][:fill.Size], fill.Host)
			}
			for _, command := range chunk.Commands {
				copy(got[command.To.Offset:][:command.To.Size], window[command.From.Offset:])
			}
		}
		require.Equal(t, want, got)
		require.Equal(t, align.CeilDiv(StreamedBytes(moves), slot.Size), chunks)
	})
}
