// Package runner runs schedules on a device, and owns the memory of tensors.
//
// A device does its work in the order of submission. So memory may be reused as soon as the last work on it has been
// submitted, and all programs can keep their temporaries in the same workspaces.
package runner

import (
	"context"
	"errors"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/schedule"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

const (
	// maxUnawaited is the largest upload that returns before the device has it.
	maxUnawaited = 1 << 20
	// maxMirrored is the largest upload that the host keeps a copy of.
	maxMirrored = 64
	// maxIdleBuffers bounds the search of the idle ones.
	maxIdleBuffers = 4096
	// maxRoundedWorkspace is the largest workspace that is rounded up, so that later programs can share it.
	maxRoundedWorkspace = 256 << 20
)

// Memory holds the bytes of a tensor, which change only while it has a single owner. Nil holds none.
type Memory struct {
	pool   *Pool
	buffer *resident.Buffer[byte]
	owners atomic.Int32
	// mirror is a copy on the host, or nil.
	mirror []byte
	// replays has the recordings that name the buffer, and so would keep it from being freed. pool.mu guards it.
	replays map[*replay]bool
}

// Pool makes memory, and keeps some that was released. A loop then meets the same buffers again, for which the device
// has its commands ready.
type Pool struct {
	device       *vkcompute.Device
	maxIdleBytes int

	mu sync.Mutex
	// idle has the oldest first.
	idle       []*Memory
	idleBytes  int
	workspaces map[*Memory]int // and how many recordings use each
}

// NewPool returns a pool that lasts until the device is closed.
func NewPool(device *vkcompute.Device) *Pool {
	pool := &Pool{device: device, maxIdleBytes: 256 << 20, workspaces: map[*Memory]int{}}
	if device.Adapter().Type == vk.PhysicalDeviceTypeDiscreteGPU {
		pool.maxIdleBytes = 1 << 30
	}
	return pool
}

// take gives memory with any contents.
func (p *Pool) take(bytes int) (*Memory, error) {
	m := p.takeIdle(schedule.Padded(bytes))
	if m == nil {
		m = &Memory{pool: p}
		err := p.withRoom(func() (err error) {
			m.buffer, err = resident.New[byte](p.device, schedule.Padded(bytes))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	m.owners.Store(1)
	return m, nil
}

func (p *Pool) takeIdle(bytes int) *Memory {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, m := range slices.Backward(p.idle) {
		if m.buffer.Len() == bytes {
			p.idle, p.idleBytes = slices.Delete(p.idle, i, i+1), p.idleBytes-bytes
			return m
		}
	}
	return nil
}

// withRoom tries once more, without the idle memory, if the device has too little.
func (p *Pool) withRoom(try func() error) error {
	err := try()
	if errors.Is(err, vkerr.ErrOutOfMemory) && p.Trim() {
		return try()
	}
	return err
}

// Trim frees all idle memory, and reports whether there was any.
func (p *Pool) Trim() bool { return p.trim(0) }

// trim frees the oldest idle memory, and reports whether there was any to free.
func (p *Pool) trim(maxBytes int) bool {
	p.mu.Lock()
	count := 0
	for ; p.idleBytes > maxBytes || len(p.idle)-count > maxIdleBuffers; count++ {
		p.idleBytes -= p.idle[count].buffer.Len()
	}
	freed := slices.Clone(p.idle[:count])
	p.idle = slices.Delete(p.idle, 0, count)
	p.mu.Unlock()
	for _, m := range freed {
		m.free()
	}
	return count > 0
}

func (m *Memory) free() {
	m.pool.mu.Lock()
	replays := m.replays
	m.replays = nil
	m.pool.mu.Unlock()
	for r := range replays {
		r.close()
	}
	_ = m.buffer.Free() // which fails only if the device has taken the buffer with it
}

// Retain adds an owner.
func (m *Memory) Retain() *Memory {
	if m != nil {
		m.owners.Add(1)
	}
	return m
}

// Release takes an owner away.
func (m *Memory) Release() {
	if m == nil || m.owners.Add(-1) > 0 {
		return
	}
	m.mirror = nil
	p := m.pool
	if m.buffer.Len() > p.maxIdleBytes {
		m.free()
		return
	}
	p.mu.Lock()
	p.idle, p.idleBytes = append(p.idle, m), p.idleBytes+m.buffer.Len()
	isFull := p.idleBytes > p.maxIdleBytes || len(p.idle) > maxIdleBuffers
	p.mu.Unlock()
	if isFull {
		p.trim(p.maxIdleBytes)
	}
}

// ReleaseAll releases each memory.
func ReleaseAll(memories []*Memory) {
	for _, m := range memories {
		m.Release()
	}
}

// Upload makes memory with a copy of data.
func (p *Pool) Upload(data []byte) (*Memory, error) {
	if len(data) == 0 {
		return nil, p.device.Err()
	}
	m, err := p.take(len(data))
	if err != nil {
		return nil, err
	}
	if len(data) <= maxMirrored {
		m.mirror = slices.Clone(data)
	}
	if err := p.withRoom(func() error { return m.write(data) }); err != nil {
		m.Release()
		return nil, err
	}
	return m, nil
}

func (m *Memory) write(data []byte) error {
	batch := m.pool.device.NewBatch()
	batch.Transfer(resident.Replace(m.buffer, data))
	if len(data) > maxUnawaited {
		return batch.Run(context.Background())
	}
	// All that can still go wrong is the loss of the device, which the next call reports.
	pending, err := batch.Start(context.Background())
	if err == nil {
		pending.Discard()
	}
	return err
}

// Read fills a slice with the first bytes.
func (m *Memory) Read(into []byte) error {
	switch {
	case m == nil:
		return nil
	case m.mirror != nil:
		copy(into, m.mirror)
		return m.pool.device.Err()
	}
	return m.buffer.DownloadAt(context.Background(), 0, into)
}

// joinWorkspace gives memory for temporaries that is none of those given, and may be any other recording's too.
func (p *Pool) joinWorkspace(bytes int, taken []*Memory) (*Memory, error) {
	var best *Memory
	p.mu.Lock()
	for m := range p.workspaces {
		if size := m.buffer.Len(); size >= bytes && !slices.Contains(taken, m) && (best == nil || size < best.buffer.Len()) {
			best = m
		}
	}
	// A small program must not keep a huge workspace alive.
	if best != nil && best.buffer.Len() <= max(4*bytes, maxRoundedWorkspace) {
		defer p.mu.Unlock()
		p.workspaces[best]++
		return best, nil
	}
	p.mu.Unlock()
	if bytes < maxRoundedWorkspace {
		bytes = 1 << bits.Len(uint(bytes-1))
	}
	m, err := p.take(bytes)
	if err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.workspaces[m] = 1
	}
	return m, err
}

func (p *Pool) leaveWorkspace(m *Memory) {
	p.mu.Lock()
	p.workspaces[m]--
	isUnused := p.workspaces[m] == 0
	if isUnused {
		delete(p.workspaces, m)
	}
	p.mu.Unlock()
	if isUnused {
		m.free()
	}
}
