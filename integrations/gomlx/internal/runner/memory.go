// Package runner runs schedules on a device, and owns the memory of tensors.
//
// A device does its work in the order of submission. So memory may be reused as soon as the last work on it has been
// submitted, and all programs can keep their temporaries in the same workspaces.
package runner

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/schedule"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// maxIdleBuffers bounds the search of the idle ones.
const maxIdleBuffers = 4096

// Memory holds the bytes of a tensor, which change only while it has a single owner. Nil holds none.
type Memory struct {
	pool   *Pool
	buffer *resident.Buffer[byte]
	owners atomic.Int32
	// mirror is a copy on the host, or nil.
	mirror []byte
	// unsent has the contents while only the host does.
	unsent atomic.Pointer[[]byte]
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

func (m *Memory) closeReplays() {
	m.pool.mu.Lock()
	replays := m.replays
	m.replays = nil
	m.pool.mu.Unlock()
	for r := range replays {
		r.close()
	}
}

func (m *Memory) free() {
	m.closeReplays()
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
	m.unsent.Store(nil)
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
