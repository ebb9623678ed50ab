package engine

import (
	"container/list"
	"sync"
)

const (
	maxCachedPrograms     = 256
	maxCachedProgramBytes = 256 << 20
)

// programCache keeps the most recently asked-for programs, and knows every live one so that Close can destroy them.
type programCache struct {
	mu                      sync.Mutex
	live                    map[*program]struct{}
	byKey                   map[cacheKey]*program
	order                   list.List // least recently used first
	bytes                   int
	hits, misses, evictions uint64
}

func (c *programCache) init() {
	c.live, c.byKey = map[*program]struct{}{}, map[cacheKey]*program{}
}

// find returns a cached program with a reference for the caller, or nil.
func (c *programCache) find(key cacheKey) *program {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.byKey[key]
	if p == nil {
		c.misses++
		return nil
	}
	c.hits++
	c.order.MoveToBack(p.place)
	p.refs.retain()
	return p
}

// insert caches a new program, unless another goroutine has compiled the same meanwhile.
func (c *programCache) insert(p *program) {
	var evicted []*program
	c.mu.Lock()
	c.live[p] = struct{}{}
	if c.byKey[p.key] == nil {
		p.refs.retain()
		c.byKey[p.key], p.place = p, c.order.PushBack(p)
		c.bytes += p.bytes()
	}
	for c.order.Len() > maxCachedPrograms || c.bytes > maxCachedProgramBytes {
		oldest := c.order.Remove(c.order.Front()).(*program)
		delete(c.byKey, oldest.key)
		c.bytes -= oldest.bytes()
		c.evictions++
		evicted = append(evicted, oldest)
	}
	c.mu.Unlock()
	for _, old := range evicted {
		old.release()
	}
}

// destroy does nothing after close, so a handle may outlive its device.
func (c *programCache) destroy(p *program) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, isLive := c.live[p]; isLive {
		c.destroyLive(p)
	}
}

func (c *programCache) destroyLive(p *program) {
	delete(c.live, p)
	p.e.counters.unswept.Add(1)
	p.base.destroy(p.e)
	if p.variant != nil {
		p.variant.destroy(p.e)
	}
}

func (c *programCache) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for p := range c.live {
		c.destroyLive(p)
	}
	clear(c.byKey)
	c.order.Init()
}
