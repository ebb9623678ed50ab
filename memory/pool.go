package memory

import (
	"fmt"
	"sync"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/remedy"
)

// ErrFull means that a pool's buffers in use leave no room under its cap.
var ErrFull = remedy.Errorf("wait until buffers come back, or raise its cap", "the buffer pool is full")

// PoolConfig describes a Pool.
type PoolConfig struct {
	Usage Usage
	// MaxIdleBytes bounds the buffers kept for reuse; beyond it the oldest are freed. 0 means 256 MiB.
	MaxIdleBytes uint64
	// MaxBytes caps the buffers in use and the idle ones together. 0 means no cap.
	MaxBytes uint64
}

// PoolStats counts what a pool has done and what it holds.
type PoolStats struct {
	Hits, Misses uint64 // calls of Get that reused a buffer, and those that made one
	InUseBytes   uint64
	IdleBytes    uint64
	PeakBytes    uint64 // the most that InUseBytes and IdleBytes have been together
}

// Pool recycles buffers of one usage by size class. It lives until its allocator is closed.
type Pool struct {
	allocator *Allocator
	config    PoolConfig

	mu         sync.Mutex // guards what follows, and the pool fields of its buffers
	classes    map[uint64]*list
	images     map[ImageConfig]*list
	idle       list
	idleImages int
	stats      PoolStats
	closed     bool
}

// NewPool returns an empty pool that takes its buffers from a.
func (a *Allocator) NewPool(config PoolConfig) *Pool {
	if config.MaxIdleBytes == 0 {
		config.MaxIdleBytes = 256 << 20
	}
	p := &Pool{allocator: a, config: config, classes: map[uint64]*list{}, images: map[ImageConfig]*list{}, idle: list{which: byAge}}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.pools = append(a.pools, p)
	return p
}

// Get returns a buffer of at least size bytes, with whatever its last user left in it. Reusing one allocates nothing.
// If there is no room under MaxBytes even without the idle buffers, Get returns ErrFull at once; for a size above
// MaxBytes itself, the error also wraps ErrTooLarge. Other errors are those of Allocator.NewBuffer.
func (p *Pool) Get(size uint64) (*Buffer, error) {
	limit := p.allocator.context.Adapter.Limits.MaxBufferSize
	if size > limit {
		return p.allocator.NewBuffer(size, p.config.Usage) // fails, and says why
	}
	if most := p.config.MaxBytes; most != 0 {
		if size > most {
			return nil, fmt.Errorf("%w: %d bytes under a cap of %d, so %w", ErrTooLarge, size, most, ErrFull)
		}
		limit = min(limit, most)
	}
	class := min(align.Class(size), limit)
	if b, err := p.reuseOrReserve(class); b != nil || err != nil {
		return b, err
	}

	b, err := p.allocator.NewBuffer(class, p.config.Usage) // slow, and may trim this pool: no lock is held
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.stats.InUseBytes -= class
		return nil, err
	}
	return p.adopt(b), nil
}

// adopt takes a new buffer whose bytes are counted as in use.
func (p *Pool) adopt(b *Buffer) *Buffer {
	b.pool = p
	p.stats.Misses++
	p.stats.PeakBytes = max(p.stats.PeakBytes, p.stats.InUseBytes+p.stats.IdleBytes)
	return b
}

func (p *Pool) reuse(peers *list) *Buffer {
	b := peers.newest // the likeliest to be in a cache
	p.wake(b)
	p.stats.Hits++
	return b
}

// reuseOrReserve counts class bytes as in use. It returns an idle buffer for them if there is one.
func (p *Pool) reuseOrReserve(class uint64) (*Buffer, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, ErrClosed
	}
	if peers := p.classes[class]; peers != nil && peers.newest != nil {
		return p.reuse(peers), nil
	}
	if most := p.config.MaxBytes; most != 0 {
		if p.stats.InUseBytes+class > most {
			return nil, ErrFull
		}
		p.shrink(most - p.stats.InUseBytes - class)
	}
	p.stats.InUseBytes += class
	return nil, nil
}

// Put gives a buffer back to the pool that it came from, and frees one that came from none. It ignores nil, and a
// buffer that is already idle or freed.
func (p *Pool) Put(b *Buffer) {
	switch {
	case b == nil:
	case b.pool == nil:
		b.Free()
	default:
		b.pool.keep(b)
	}
}

func (p *Pool) keep(b *Buffer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if b.state != inUse {
		return
	}
	if p.closed || b.size > p.config.MaxIdleBytes {
		p.drop(b)
		return
	}
	p.peersOf(b).push(b)
	p.idle.push(b)
	b.state = idle
	p.stats.InUseBytes -= b.size
	p.stats.IdleBytes += b.size
	if b.image != nil {
		p.idleImages++
		p.forgetOldImages()
	}
	p.shrink(p.config.MaxIdleBytes)
}

// peersOf gives the list of the idle buffers that can stand in for b.
func (p *Pool) peersOf(b *Buffer) *list {
	if b.image != nil {
		return listAt(p.images, b.image.config)
	}
	return listAt(p.classes, b.size)
}

func listAt[Key comparable](lists map[Key]*list, key Key) *list {
	peers := lists[key]
	if peers == nil {
		peers = &list{which: byClass}
		lists[key] = peers
	}
	return peers
}

// wake turns an idle buffer into one in use.
func (p *Pool) wake(b *Buffer) {
	if p.peersOf(b).remove(b); b.image != nil {
		p.idleImages--
	}
	p.idle.remove(b)
	b.state = inUse
	p.stats.IdleBytes -= b.size
	p.stats.InUseBytes += b.size
}

func (p *Pool) drop(b *Buffer) {
	if b.state == idle {
		p.wake(b)
	}
	if b.state == inUse {
		b.state = dropped
		p.stats.InUseBytes -= b.size
		b.destroy()
	}
}

func (p *Pool) shrink(idleBytes uint64) {
	for p.stats.IdleBytes > idleBytes {
		p.drop(p.idle.oldest)
	}
}

// Trim frees the idle buffers.
func (p *Pool) Trim() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shrink(0)
}

func (p *Pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.shrink(0)
}

// Stats returns the current counts.
func (p *Pool) Stats() PoolStats {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stats
}
