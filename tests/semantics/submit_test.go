package semantics

import (
	"errors"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
)

// commandLog is a layer that lists the commands recorded. It is for one goroutine.
type commandLog struct {
	commands []string
	barriers []barrier
}

type barrier struct {
	from, to       vk.PipelineStageFlags
	flush, visible vk.AccessFlags
}

func (l *commandLog) Wrap(table *vk.Table) {
	for field, word := range map[string]string{"CmdDispatch": "dispatch", "CmdDispatchIndirect": "indirect",
		"CmdCopyBuffer": "copy", "CmdFillBuffer": "fill", "CmdWriteTimestamp": "timestamp"} {
		call := reflect.ValueOf(table).Elem().FieldByName(field)
		inner := reflect.ValueOf(call.Interface())
		call.Set(reflect.MakeFunc(call.Type(), func(args []reflect.Value) []reflect.Value {
			l.commands = append(l.commands, word)
			return inner.Call(args)
		}))
	}
	inner := table.CmdPipelineBarrier
	table.CmdPipelineBarrier = func(commands vk.CommandBuffer, from, to vk.PipelineStageFlags, flags vk.Flags, memory []vk.MemoryBarrier, buffers []vk.BufferMemoryBarrier) {
		l.commands = append(l.commands, "barrier")
		l.barriers = append(l.barriers, barrier{from, to, memory[0].SrcAccessMask, memory[0].DstAccessMask})
		inner(commands, from, to, flags, memory, buffers)
	}
}

func (l *commandLog) take() string {
	defer func() { l.commands, l.barriers = nil, nil }()
	return strings.Join(l.commands, " ")
}

func TestBarriersStandExactlyAtHazards(t *testing.T) {
	var log commandLog
	r := ownRig(t, discrete, []vksim.Layer{&log})
	kernel := r.kernel(affineSource)
	type handle = *resident.Buffer[uint32]
	a, b, c, d := buffer(r, ramp(128)), buffer(r, ramp(128)), buffer(r, ramp(128)), buffer(r, ramp(128))
	low, high := a.Slice(0, 64), a.Slice(64, 128)
	for name, c := range map[string]struct {
		steps [][2]handle // from, to
		want  string
	}{
		"independent":       {[][2]handle{{a, b}, {c, d}}, "X X"},
		"read after read":   {[][2]handle{{a, b}, {a, c}, {a, d}}, "X X X"},
		"disjoint halves":   {[][2]handle{{b.Slice(0, 64), low}, {high, c}}, "X X"},
		"read after write":  {[][2]handle{{a, b}, {b, c}}, "X barrier X"},
		"write after read":  {[][2]handle{{a, b}, {c, a}}, "X barrier X"},
		"write after write": {[][2]handle{{a, b}, {c, b}}, "X barrier X"},
		"one shared word":   {[][2]handle{{b.Slice(0, 65), a.Slice(0, 65)}, {high, c}}, "X barrier X"},
		"at a distance":     {[][2]handle{{a, b}, {a, c}, {b, d}}, "X X barrier X"},
		"settled already":   {[][2]handle{{a, b}, {c, d}, {b, a}, {d, c}}, "X X barrier X X"},
	} {
		log.take()
		dispatches, copies := r.device.NewBatch(), r.device.NewBatch()
		for _, step := range c.steps {
			dispatches.Dispatch(kernel, once, vkc.Resident("src", step[0]), vkc.Resident("dst", step[1]))
			copies.Transfer(resident.Copy(step[1], step[0]))
		}
		// The first barrier orders the batch after earlier submissions.
		require.NoError(t, dispatches.Run(r.ctx))
		assert.Equal(t, "barrier "+strings.ReplaceAll(c.want, "X", "dispatch"), log.take(), name)
		require.NoError(t, copies.Run(r.ctx))
		assert.Equal(t, "barrier "+strings.ReplaceAll(c.want, "X", "copy"), log.take(), name)
	}
}

func TestBarriersNameTheirStagesAndAccesses(t *testing.T) {
	const (
		compute, transfer = vk.PipelineStageComputeShader, vk.PipelineStageTransfer
		shaderAccess      = vk.AccessShaderRead | vk.AccessShaderWrite
	)
	var log commandLog
	r := ownRig(t, discrete, []vksim.Layer{&log})
	counts, data, mapped := buffer(r, []uint32{1, 1, 1}), buffer(r, ramp(4)), r.mapped(4)
	toHost := barrier{compute, vk.PipelineStageHost, vk.AccessShaderWrite, vk.AccessHostRead}

	log.take()
	r.run(affineSource, once, vkc.In("src", ramp(4)), vkc.Out("dst", zeros(4)))
	assert.Equal(t, []barrier{toHost}, log.barriers)
	assert.Equal(t, "dispatch barrier", log.take(), "a small dispatch works in host memory")

	r.run(bumpSource, once, vkc.InOut("data", ramp(4)).Place(vkc.OnDevice))
	assert.Equal(t, []barrier{
		{transfer, compute, vk.AccessTransferWrite, shaderAccess},
		{compute, transfer, vk.AccessShaderWrite, vk.AccessTransferRead | vk.AccessTransferWrite},
		{transfer, vk.PipelineStageHost, vk.AccessTransferWrite, vk.AccessHostRead},
	}, log.barriers)
	assert.Equal(t, "copy barrier dispatch barrier copy barrier", log.take())

	r.run(bumpSource, once, vkc.Resident("data", mapped))
	assert.Equal(t, []barrier{toHost}, log.barriers[1:])
	log.take()

	batch := r.single(r.kernel(bumpSource), once, vkc.Resident("data", counts))
	batch.Dispatch(r.kernel(mixSource), once, vkc.Resident("data", data), vkc.Resident("key", counts.Slice(0, 1)))
	require.NoError(t, batch.Run(r.ctx))
	assert.Contains(t, log.barriers, barrier{compute, compute, vk.AccessShaderWrite, vk.AccessUniformRead})
	log.take()

	r.run(bumpSource, vkc.Indirect(counts, 0), vkc.Resident("data", data))
	assert.Contains(t, log.barriers, barrier{compute, vk.PipelineStageDrawIndirect, vk.AccessShaderWrite, vk.AccessIndirectCommandRead})
}

func TestWorkWaitsForItsStreamedInput(t *testing.T) {
	var log commandLog
	r := ownRig(t, &path{tune: func(t *engine.Tuning) { t.UnifiedMemory, t.StreamAbove = false, tinyStream }}, []vksim.Layer{&log})
	// The two have the same commands on the same memory, but for the barrier after the chunks.
	r.run(affineSource, once, vkc.In("src", ramp(1)), vkc.Out("dst", zeros(64)))
	require.NoError(t, r.device.Flush(r.ctx))
	log.take()
	r.run(affineSource, once, vkc.In("src", ramp(1)), vkc.InOut("dst", zeros(64)))
	assert.Regexp(t, "^barrier dispatch", log.take())
}

func TestSteadyCallsCreateNothingAndSubmitOnce(t *testing.T) {
	for _, p := range []*path{unified, discrete} {
		var calls vksim.Recorder
		r := ownRig(t, p, []vksim.Layer{&calls})
		kernel, trapping, b := r.kernel(affineSource), r.kernel(mixSource), buffer(r, ramp(1000))
		src, dst := ramp(1000), zeros(1000)
		batch := r.single(kernel, vkc.Threads(1000), vkc.In("src", src).Place(vkc.OnDevice), vkc.Resident("dst", b))
		batch.Dispatch(trapping, vkc.Threads(1000), vkc.Resident("data", b), keyArg(1))
		batch.Transfer(resident.Read(b, 0, dst))
		steady := r.everyEntry(batch)
		steady["Kernel.Run"] = func() error { return kernel.Run(r.ctx, vkc.Threads(1000), vkc.In("src", src), vkc.Out("dst", dst)) }
		steady["UploadAt"] = func() error { return b.UploadAt(r.ctx, 4, src[:100]) }
		steady["DownloadAt"] = func() error { return b.DownloadAt(r.ctx, 0, dst) }
		for name, call := range steady {
			for round := range 6 {
				calls.Take()
				require.NoError(t, call())
				// A fence comes back just after its waiter wakes, so a call that follows at once may make a second.
				require.NoError(t, r.device.Flush(r.ctx))
				if round < 3 {
					continue
				}
				var notable []string
				for _, call := range calls.Take() {
					if call.Name != "CreateFence" && regexp.MustCompile("^(Create|Allocate|Map|Queue|Device|Begin)").MatchString(call.Name) {
						notable = append(notable, call.Name)
					}
				}
				assert.Equal(t, []string{"QueueSubmit"}, notable, "%s on %s", name, p.name)
			}
		}
	}
}

func TestFencesAreReused(t *testing.T) {
	var objects vksim.Counter
	r := ownRig(t, unified, []vksim.Layer{&objects})
	for range 50 {
		r.works()
	}
	assert.LessOrEqual(t, objects.Live()["Fence"], 2)
	assert.Less(t, objects.Created(), 50)
}

func TestStatsFollowWhatIsLive(t *testing.T) {
	r := ownRig(t, discrete, nil)
	assert.Equal(t, vkc.Stats{}, r.device.Stats())
	b := buffer(r, make([]byte, 1001))
	require.NoError(t, r.device.Flush(r.ctx))
	r.gate.Shut()
	pendings := []*readback.Pending{r.start(bumpSource, once, vkc.Resident("data", b)), r.start(bumpSource, once, vkc.Out("data", zeros(3<<19)))}
	s := r.device.Stats()
	assert.Equal(t, []any{uint64(3), 2, 1, uint64(1001), 1}, []any{s.Submits, s.InFlight, s.ResidentBuffers, s.ResidentBytes, s.Kernels})
	assert.GreaterOrEqual(t, s.PoolBytesInUse, uint64(6<<20))
	assert.GreaterOrEqual(t, s.StagingPeakBytes, s.StagingBytes)
	assert.Greater(t, s.StagingBytes, uint64(6<<20))
	assert.Greater(t, s.AllocatedBytes, s.StagingBytes)

	r.gate.Open()
	require.NoError(t, errors.Join(append(readback.WaitAll(r.ctx, pendings...), b.Free())...))
	s = r.device.Stats()
	assert.Equal(t, []any{0, 0, uint64(0), uint64(0)}, []any{s.InFlight, s.ResidentBuffers, s.ResidentBytes, s.PoolBytesInUse})
}
