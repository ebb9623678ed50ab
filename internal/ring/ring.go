// Package ring lends staging memory to submissions, under a cap in bytes.
//
// Small requests get a ring slot: slots come in multiples of 4,096 bytes, are made on demand, and the one that came
// back last goes out first, so steady work keeps the same warm memory and the command buffers that refer to it.
// A large request, or one that finds the ring full, gets pooled staging. Memory that is lent is never lent again
// until its ticket comes back.
package ring

import (
	"errors"
	"sync"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/memory"
)

const (
	classBytes = 4096
	// maxSlots bounds the slots of one size.
	maxSlots = 256
	// leastSlots is how many of the largest slots the ring has room for.
	leastSlots = 4
)

// ErrStaleTicket is the refusal of a ticket that came back before.
var ErrStaleTicket = errors.New("the ticket is stale")

// Class gives the size of the slot that holds size bytes.
func Class(size uint64) uint64 { return align.Up(max(size, 1), classBytes) }

// Ticket is a loan. The zero Ticket is none.
type Ticket struct {
	Buffer     *memory.Buffer
	slot       *slot
	generation uint64
}

// IsSlot reports whether the memory is the ring's own, and not the pool's.
func (t Ticket) IsSlot() bool { return t.slot != nil }

type slot struct {
	buffer *memory.Buffer
	// generation counts the slot's returns.
	generation uint64
}

type class struct {
	free  []*slot
	slots int
}

// Stats counts what a Ring has done and what it holds.
type Stats struct {
	// Loans counts the slots lent, and Stalls the requests that went to the pool because the ring was full.
	Loans, Stalls uint64
	InUse, Peak   int
	Bytes         uint64
	// PeakBytes is the most that the ring and the pool have held together.
	PeakBytes uint64
	Pool      memory.PoolStats
}

// Ring is the staging memory of one device. It is safe for concurrent use, and lives until its allocator is closed.
type Ring struct {
	allocator *memory.Allocator
	pool      *memory.Pool
	limit     uint64

	mu      sync.Mutex // guards the rest, and the slots
	classes map[uint64]*class
	stats   Stats
}

// New makes a ring of at most ringBytes, with a pool that has the rest of totalBytes.
func New(allocator *memory.Allocator, ringBytes, totalBytes uint64) *Ring {
	rest := totalBytes - ringBytes
	return &Ring{allocator: allocator, limit: ringBytes, classes: map[uint64]*class{},
		pool: allocator.NewPool(memory.PoolConfig{Usage: memory.Host, MaxIdleBytes: rest, MaxBytes: rest})}
}

// Take lends at least size bytes, which hold whatever was there before. It never waits: its errors are the pool's.
func (r *Ring) Take(size uint64) (Ticket, error) {
	if Class(size) <= r.limit/leastSlots {
		if ticket, err := r.takeSlot(Class(size)); ticket.slot != nil || err != nil {
			return ticket, err
		}
	}
	buffer, err := r.pool.Get(size)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notePeak()
	return Ticket{Buffer: buffer}, err
}

// takeSlot returns no ticket and no error if the ring is full.
func (r *Ring) takeSlot(size uint64) (Ticket, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c := r.classes[size]
	if c == nil {
		c = &class{}
		r.classes[size] = c
	}
	if len(c.free) == 0 {
		if c.slots == maxSlots || !r.makeRoom(size) {
			r.stats.Stalls++
			return Ticket{}, nil
		}
		buffer, err := r.allocator.NewBuffer(size, memory.Host)
		if err != nil {
			return Ticket{}, err
		}
		c.free, c.slots = append(c.free, &slot{buffer: buffer}), c.slots+1
		r.stats.Bytes += size
		r.notePeak()
	}
	s := c.pop()
	r.stats.Loans++
	r.stats.InUse++
	r.stats.Peak = max(r.stats.Peak, r.stats.InUse)
	return Ticket{s.buffer, s, s.generation}, nil
}

func (c *class) pop() *slot {
	last := len(c.free) - 1
	s := c.free[last]
	c.free[last], c.free = nil, c.free[:last]
	return s
}

func (r *Ring) notePeak() {
	pool := r.pool.Stats()
	r.stats.PeakBytes = max(r.stats.PeakBytes, r.stats.Bytes+pool.InUseBytes+pool.IdleBytes)
}

// makeRoom frees idle slots of other sizes until one more of this size fits.
func (r *Ring) makeRoom(size uint64) bool {
	for other, c := range r.classes {
		for len(c.free) > 0 && r.stats.Bytes+size > r.limit {
			c.pop().buffer.Free()
			c.slots--
			r.stats.Bytes -= other
		}
	}
	return r.stats.Bytes+size <= r.limit
}

// Return ends a loan, once the device has finished with the memory.
func (r *Ring) Return(t Ticket) error {
	if t.slot == nil {
		r.pool.Put(t.Buffer)
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if t.slot.generation != t.generation {
		return ErrStaleTicket
	}
	t.slot.generation++
	c := r.classes[t.Buffer.Size()]
	c.free = append(c.free, t.slot)
	r.stats.InUse--
	return nil
}

// Stats returns the current counts.
func (r *Ring) Stats() Stats {
	r.mu.Lock()
	defer r.mu.Unlock()
	stats := r.stats
	stats.Pool = r.pool.Stats()
	return stats
}
