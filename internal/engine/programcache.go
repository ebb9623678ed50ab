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
	builds                  map[cacheKey]*build
	order                   list.List // least recently used first
	bytes                   int
	hits, misses, evictions uint64
}

func (c *programCache) init() {
	c.live, c.byKey, c.builds = map[*program]struct{}{}, map[cacheKey]*program{}, map[cacheKey]*build{}
}

// find returns a cached program with a reference for the caller, or its build with the caller as a waiter, or neither.
func (c *programCache) find(key cacheKey) (*program, *build) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.findLocked(key)
}

func (c *programCache) findLocked(key cacheKey) (*program, *build) {
	p, b := c.byKey[key], c.builds[key]
	if p != nil {
		c.hits++
		c.order.MoveToBack(p.place)
		p.refs.retain()
	} else if b != nil {
		c.hits++
		b.waiters++
	}
	return p, b
}

// findOrStart is find, but on a miss it gives a new build, which the caller must run.
func (c *programCache) findOrStart(key cacheKey) (p *program, b *build, isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p, b = c.findLocked(key); p != nil || b != nil {
		return p, b, false
	}
	c.misses++
	c.builds[key] = &build{done: make(chan struct{}), waiters: 1}
	return nil, c.builds[key], true
}

// stopWaiting fails if the build has ended, as the caller then has its outcome.
func (c *programCache) stopWaiting(b *build) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	b.waiters--
	return b.program == nil && b.err == nil
}

// finish ends a build with a new program, whose reference the cache takes over, or with an error.
func (c *programCache) finish(key cacheKey, b *build, p *program, err error) {
	var evicted []*program
	c.mu.Lock()
	delete(c.builds, key)
	b.program, b.err = p, err
	if p != nil {
		for range b.waiters {
			p.refs.retain()
		}
		c.live[p] = struct{}{}
		c.byKey[key], p.place = p, c.order.PushBack(p)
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
	close(b.done)
}

// forget leaves it to the caller to destroy a program. That can block in the driver, so it is not done under the lock.
func (c *programCache) forget(p *program) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.live, p)
}

// close destroys every program, so a handle may outlive its device. No call or build is running any more.
func (c *programCache) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for p := range c.live {
		p.pipeline.destroy(p.e)
	}
	clear(c.live)
	clear(c.byKey)
	c.order.Init()
}
