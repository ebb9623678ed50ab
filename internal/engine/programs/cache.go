package programs

import (
	"container/list"
	"sync"
	"sync/atomic"

	"github.com/vkcompute/vkcompute/internal/diskcache"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
)

const (
	maxCachedPrograms     = 256
	maxCachedProgramBytes = 256 << 20
)

// Cache keeps the most recently asked-for programs, and knows every live one so that Close can destroy them.
type Cache struct {
	device  *device.Device
	disk    *diskcache.Cache
	hasDisk bool
	upload  Upload
	// buildTokens holds a token for each build that may yet start.
	buildTokens  chan struct{}
	builtins     [builtinCount]atomic.Pointer[Program]
	compilations atomic.Uint64

	mu                      sync.Mutex
	live                    map[*Program]struct{}
	byKey                   map[cacheKey]*Program
	builds                  map[cacheKey]*build
	order                   list.List // least recently used first
	bytes                   int
	hits, misses, evictions uint64
	destroyed               uint64
}

// Upload puts a module's constant tables in a new buffer on the device.
type Upload func(contents []byte) (*resources.View, error)

// NewCache keeps programs on disk too, unless dir is empty.
func NewCache(d *device.Device, dir string, diskBytes int64, upload Upload) *Cache {
	return &Cache{device: d, disk: diskcache.Open(dir, diskBytes), hasDisk: dir != "", upload: upload, buildTokens: newBuildTokens(),
		live: map[*Program]struct{}{}, byKey: map[cacheKey]*Program{}, builds: map[cacheKey]*build{}}
}

// Flush waits until the disk cache is written.
func (c *Cache) Flush() {
	if err := c.disk.Flush(); err != nil {
		c.device.Logger.Warn("vkcompute: the disk cache cannot be written", "error", err)
	}
}

// Stats counts what a Cache has done and what it holds.
type Stats struct {
	Live, Bytes                                      int
	Hits, Misses, Evictions, Compilations, Destroyed uint64
	DiskHits, DiskMisses                             uint64
}

func (c *Cache) Stats() Stats {
	disk := c.disk.Stats()
	c.mu.Lock()
	defer c.mu.Unlock()
	return Stats{Live: len(c.live), Bytes: c.bytes, Hits: c.hits, Misses: c.misses, Evictions: c.evictions,
		Compilations: c.compilations.Load(), Destroyed: c.destroyed, DiskHits: disk.Hits, DiskMisses: disk.Misses}
}

// find returns a cached program with a reference for the caller, or its build with the caller as a waiter, or neither.
func (c *Cache) find(key cacheKey) (*Program, *build) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.findLocked(key)
}

func (c *Cache) findLocked(key cacheKey) (*Program, *build) {
	p, b := c.byKey[key], c.builds[key]
	if p != nil {
		c.hits++
		c.order.MoveToBack(p.place)
		p.refs.Retain()
	} else if b != nil {
		c.hits++
		b.waiters++
	}
	return p, b
}

// findOrStart is find, but on a miss it gives a new build, which the caller must run.
func (c *Cache) findOrStart(key cacheKey) (p *Program, b *build, isNew bool) {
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
func (c *Cache) stopWaiting(b *build) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	b.waiters--
	return b.program == nil && b.err == nil
}

// finish ends a build with a new program, whose reference the cache takes over, or with an error.
func (c *Cache) finish(key cacheKey, b *build, p *Program, err error) {
	var evicted []*Program
	c.mu.Lock()
	delete(c.builds, key)
	b.program, b.err = p, err
	if p != nil {
		for range b.waiters {
			p.refs.Retain()
		}
		c.live[p] = struct{}{}
		c.byKey[key], p.place = p, c.order.PushBack(p)
		c.bytes += p.bytes()
	}
	for c.order.Len() > maxCachedPrograms || c.bytes > maxCachedProgramBytes {
		oldest := c.order.Remove(c.order.Front()).(*Program)
		delete(c.byKey, oldest.key)
		c.bytes -= oldest.bytes()
		c.evictions++
		evicted = append(evicted, oldest)
	}
	c.mu.Unlock()
	for _, old := range evicted {
		old.Unpin()
	}
	close(b.done)
}

// forget leaves it to the caller to destroy a program. That can block in the driver, so it is not done under the lock.
func (c *Cache) forget(p *Program) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.live, p)
	c.destroyed++
}

// Close destroys every program, so a handle may outlive its device. No call or build is running any more.
func (c *Cache) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for p := range c.live {
		p.destroy()
	}
	clear(c.live)
	clear(c.byKey)
	c.order.Init()
	c.disk.Close()
}
