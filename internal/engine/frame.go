package engine

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// rememberedFrames is how many frames are made just to keep more recordings at hand.
const rememberedFrames = 32

// frame is a command buffer with the objects that belong to one recording. It remembers what it holds, so that a job
// with the same commands on the same memory submits it again as it is.
type frame struct {
	queries     vk.QueryPool
	descriptors descriptorPools
	ticks       [maxTimestamps]uint64
	recorder    recorder

	// took is how long the last job with this key was on the device, as the host saw it.
	took time.Duration

	// key is a digest of the rest, or 0 if the frame holds nothing.
	key      uint64
	commands []command
	bindings []region
	serials  []uint64
	push     []byte
	follows  bool
}

type framePool struct {
	mu   sync.Mutex
	all  []*frame
	idle []*frame // least recently used first
}

// take prefers a frame with the given key. A new frame has no Vulkan objects yet.
func (p *framePool) take(key uint64) *frame {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := len(p.idle) - 1
	for at >= 0 && p.idle[at].key != key {
		at--
	}
	if at < 0 && (len(p.idle) == 0 || len(p.all) < rememberedFrames) {
		f := &frame{}
		p.all = append(p.all, f)
		return f
	}
	at = max(at, 0)
	f := p.idle[at]
	p.idle = slices.Delete(p.idle, at, at+1)
	return f
}

func (p *framePool) put(f *frame) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, f)
}

func (p *framePool) close(e *Engine) {
	for _, f := range p.all {
		f.recorder.destroy(e)
		if f.queries != 0 {
			e.table.DestroyQueryPool(e.vulkan.Device, f.queries)
		}
		f.descriptors.destroy(e)
	}
	p.all, p.idle = nil, nil
}

// frameKey tells most different recordings apart, cheaply.
func frameKey(j *job) uint64 {
	key := uint64(len(j.plan.commands))
	mix := func(n uint64) { key = (key ^ n) * 0x9e3779b97f4a7c15 }
	for _, buffer := range j.memory {
		if buffer != nil {
			mix(buffer.Serial())
		}
	}
	for _, program := range j.plan.programs {
		mix(program.id)
	}
	mix(j.plan.spaces[arenaSpace].size)
	mix(j.plan.commands[0].from.offset)
	mix(j.plan.commands[0].to.offset)
	return key | 1
}

// holds reports whether the frame's recording is the job's. Neither serials nor pipeline addresses that the frame
// keeps are ever reused, so a recording that refers to a destroyed object never matches.
func (f *frame) holds(j *job, key uint64) bool {
	if f.key != key || f.recorder.hostAwaits != j.plan.hostAwaits || f.follows != j.followsOthers() || len(f.serials) != len(j.memory) {
		return false
	}
	for i, buffer := range j.memory {
		if buffer != nil && buffer.Serial() != f.serials[i] {
			return false
		}
	}
	return slices.Equal(f.commands, j.plan.commands) && slices.Equal(f.bindings, j.plan.bindings) && bytes.Equal(f.push, j.push)
}

// load gets a job's commands into the frame.
func (f *frame) load(j *job, key uint64) error {
	e := j.e
	if f.holds(j, key) {
		e.counters.reusedRecordings.Add(1)
		return nil
	}
	e.counters.recordings.Add(1)
	if f.key != key {
		f.took = 0
	}
	f.key = 0
	if j.plan.timestamps > 0 && f.queries == 0 {
		if err := f.createQueries(e); err != nil {
			return err
		}
	}
	if err := f.descriptors.write(j); err != nil {
		return err
	}
	if err := f.recorder.record(e, j); err != nil {
		return err
	}
	f.key, f.follows, f.push = key, j.followsOthers(), append(f.push[:0], j.push...)
	f.commands, f.bindings = append(emptied(f.commands), j.plan.commands...), append(f.bindings[:0], j.plan.bindings...)
	f.serials = f.serials[:0]
	for _, buffer := range j.memory {
		var serial uint64
		if buffer != nil {
			serial = buffer.Serial()
		}
		f.serials = append(f.serials, serial)
	}
	return nil
}

func (f *frame) createQueries(e *Engine) error {
	var pool vk.QueryPool
	info := vk.QueryPoolCreateInfo{SType: vk.StructureTypeQueryPoolCreateInfo, QueryType: vk.QueryTypeTimestamp, QueryCount: maxTimestamps}
	if err := e.check("vkCreateQueryPool", e.table.CreateQueryPool(e.vulkan.Device, &info, &pool)); err != nil {
		return err
	}
	f.queries = pool
	return nil
}

// deviceTime adds up the intervals between pairs of timestamps, after the fence.
func (f *frame) deviceTime(e *Engine, timestamps uint32) (time.Duration, error) {
	ticks := f.ticks[:timestamps]
	if err := e.check("vkGetQueryPoolResults", e.table.GetQueryPoolResults(e.vulkan.Device, f.queries, 0, ticks, vk.QueryResult64)); err != nil {
		return 0, err
	}
	mask := ^uint64(0) >> (64 - e.adapter.Limits.TimestampValidBits)
	var total float64
	for i := 0; i < len(ticks); i += 2 {
		interval := (ticks[i+1] - ticks[i]) & mask
		if interval > mask/2 {
			return 0, &vkerr.Error{Code: vkerr.CodeDispatchFailed, Message: "the device's clock says that the work ended before it began",
				Fix: "run it without timing, or update the driver"}
		}
		total += float64(interval)
	}
	return time.Duration(total*float64(e.adapter.Limits.TimestampPeriod) + 0.5), nil
}
