package debugging_test

import (
	"bytes"
	"encoding/json"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
)

const churnSource = `
@group(0) @binding(0) var<storage> rounds: u32;
@group(0) @binding(1) var<storage, read_write> sink: array<u32>;
@compute @workgroup_size(64) fn churn(@builtin(global_invocation_id) id: vec3u) {
	var h = id.x + id.y;
	for (var i = 0u; i < rounds; i++) { h = h * h + i; }
	if (id.x == 0u && id.y == 0u) || h == 0x12345677u { sink[0] = h; }
}`

// workClock is a layer whose timestamps count work in place of time: ticksPerGroup for each workgroup, and one for
// each word that is copied or cleared.
type workClock struct {
	// firstDispatch is added once for each pipeline, as by a driver that compiles late.
	firstDispatch uint64

	mu   sync.Mutex
	work map[vk.CommandBuffer]uint64
	// stamps holds the work before each query, since the start of its command buffer.
	stamps map[vk.QueryPool]map[uint32]uint64
	// unfenced holds the command buffers with work since their last barrier.
	unfenced map[vk.CommandBuffer]bool
	// overlaps counts the timestamps that such work could have run past.
	overlaps int
}

const (
	ticksPerGroup  = 10_000
	indirectGroups = 48
)

func (c *workClock) locked(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

func (c *workClock) Wrap(t *vk.Table) {
	c.work, c.stamps, c.unfenced = map[vk.CommandBuffer]uint64{}, map[vk.QueryPool]map[uint32]uint64{}, map[vk.CommandBuffer]bool{}
	inner := *t
	add := func(b vk.CommandBuffer, ticks uint64) {
		c.locked(func() { c.work[b], c.unfenced[b] = c.work[b]+ticks, true })
	}
	var bound sync.Map
	t.CmdBindPipeline = func(b vk.CommandBuffer, point vk.PipelineBindPoint, pipeline vk.Pipeline) {
		if _, before := bound.Swap(pipeline, true); !before {
			add(b, c.firstDispatch)
		}
		inner.CmdBindPipeline(b, point, pipeline)
	}
	t.CmdDispatch = func(b vk.CommandBuffer, x, y, z uint32) {
		add(b, ticksPerGroup*uint64(x)*uint64(y)*uint64(z))
		inner.CmdDispatch(b, x, y, z)
	}
	t.CmdDispatchIndirect = func(b vk.CommandBuffer, counts vk.Buffer, offset uint64) {
		add(b, ticksPerGroup*indirectGroups)
		inner.CmdDispatchIndirect(b, counts, offset)
	}
	t.CmdCopyBuffer = func(b vk.CommandBuffer, from, to vk.Buffer, regions []vk.BufferCopy) {
		for _, r := range regions {
			add(b, r.Size/4)
		}
		inner.CmdCopyBuffer(b, from, to, regions)
	}
	t.CmdFillBuffer = func(b vk.CommandBuffer, to vk.Buffer, offset, size uint64, word uint32) {
		add(b, size/4)
		inner.CmdFillBuffer(b, to, offset, size, word)
	}
	t.CmdPipelineBarrier = func(b vk.CommandBuffer, from, to vk.PipelineStageFlags, flags vk.Flags, m []vk.MemoryBarrier, bs []vk.BufferMemoryBarrier) {
		if both := vk.PipelineStageComputeShader | vk.PipelineStageTransfer; from&to&both == both {
			c.locked(func() { c.unfenced[b] = false })
		}
		inner.CmdPipelineBarrier(b, from, to, flags, m, bs)
	}
	t.CmdWriteTimestamp = func(b vk.CommandBuffer, stage vk.PipelineStageFlags, pool vk.QueryPool, query uint32) {
		c.locked(func() {
			if c.stamps[pool] == nil {
				c.stamps[pool] = map[uint32]uint64{}
			}
			if c.stamps[pool][query] = c.work[b]; c.unfenced[b] {
				c.overlaps++
			}
		})
		inner.CmdWriteTimestamp(b, stage, pool, query)
	}
	t.GetQueryPoolResults = func(d vk.Device, pool vk.QueryPool, first uint32, out []uint64, flags vk.QueryResultFlags) vk.Result {
		result := inner.GetQueryPoolResults(d, pool, first, out, flags)
		c.locked(func() {
			for i := range out {
				out[i] = c.stamps[pool][first+uint32(i)]
			}
		})
		return result
	}
}

// profileRig is a device with a kernel that takes as long as it is told to.
type profileRig struct {
	*testing.T
	device *vkc.Device
	churn  *vkc.Kernel
}

func newProfileRig(t *testing.T, layers ...vksim.Layer) profileRig {
	device := gputest.OpenOver(t, layers)
	return profileRig{t, device, gputest.Compile(t, device, churnSource, vkc.WithFile("churn.wgsl"))}
}

func (r profileRig) needsClock() {
	if !r.device.Adapter().Features.Timestamps {
		r.Skip("the device has no timestamps")
	}
}

// args share nothing with those of another step, so the steps could overlap.
func (profileRig) args(rounds uint32) []vkc.Arg {
	return []vkc.Arg{vkc.Value("rounds", rounds), vkc.Resident("sink", resident.Temp[uint32](1))}
}

func (r profileRig) addQuick(batch *vkc.Batch, steps int) {
	for range steps {
		batch.Dispatch(r.churn, vkc.Groups(1), r.args(1)...)
	}
}

func (r profileRig) profile(work func()) *vkc.Profile {
	require.NoError(r, r.device.StartProfile())
	work()
	profile, err := r.device.StopProfile(r.Context())
	require.NoError(r, err)
	return profile
}

func stepsOfKind(call vkc.CallProfile, kind vkc.StepKind) (steps []vkc.StepProfile) {
	for _, step := range call.Steps {
		if step.Kind == kind {
			steps = append(steps, step)
		}
	}
	return steps
}

type traceEvent struct {
	Ph, Name, Cat string
	Pid, Tid      int
	TS, Dur       float64
	Args          struct {
		Name string
		Job  int
	}
}

func parseTrace(t testing.TB, text []byte) []traceEvent {
	var trace struct{ TraceEvents []traceEvent }
	require.NoError(t, json.Unmarshal(text, &trace))
	return trace.TraceEvents
}

func traceOf(t testing.TB, profile *vkc.Profile) []traceEvent {
	var text bytes.Buffer
	require.NoError(t, profile.WriteTrace(&text))
	return parseTrace(t, text.Bytes())
}
