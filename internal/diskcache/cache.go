// Package diskcache keeps compiled modules and the driver's pipeline data between processes.
//
// Each entry is one file that carries its own version, key, length and digest. It appears whole, by rename, so
// processes share a folder without locks, and whatever is wrong with a file or the folder is only a miss.
// Writing and eviction happen on a goroutine that lives while there is something to write.
package diskcache

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/vkcompute/vkcompute/spirv"
)

// MaxEntryBytes is the size of the largest entry that is kept.
const MaxEntryBytes = 64 << 20

const (
	maxQueued      = 256
	maxQueuedBytes = 2 * MaxEntryBytes
	maxUnsynced    = 1024
)

// Entry is what is kept under one key. Either part may be nil.
type Entry struct {
	Module   *spirv.Module
	Pipeline []byte
}

// Stats counts what a Cache has done since it was opened.
type Stats struct {
	Hits, Misses uint64
	// Writes counts the entries written, and Dropped those that were too large, found the queue full or failed.
	Writes, Dropped uint64
	Evictions       uint64
}

// Cache is a folder of entries. It is safe for concurrent use.
type Cache struct {
	folder folder // its counters belong to the writing goroutine

	mu          sync.Mutex // guards the rest
	idle        sync.Cond  // signalled when the queue empties
	queue       []write    // oldest first; the writing goroutine runs while it is not empty, on queue[0]
	queuedBytes int
	unsynced    [][32]byte // the latest entries written since the last Flush
	failure     error      // the first failed write since the last Flush
	closed      bool
	stats       Stats
}

type write struct {
	key     [32]byte
	payload []byte
}

// Open returns the cache in dir, which is created by the first write and kept to about maxBytes.
// With an empty dir, nothing is kept.
func Open(dir string, maxBytes int64) *Cache {
	c := &Cache{folder: folder{path: dir, maxBytes: maxBytes}, closed: dir == ""}
	c.idle.L = &c.mu
	return c
}

// Get returns a copy of the entry under key.
func (c *Cache) Get(key [32]byte) (Entry, bool) {
	payload := c.queued(key)
	if payload == nil && c.folder.path != "" {
		payload = c.folder.read(key, time.Now())
	}
	entry, found := decode(payload)
	c.mu.Lock()
	defer c.mu.Unlock()
	if found {
		c.stats.Hits++
	} else {
		c.stats.Misses++
	}
	return entry, found
}

func (c *Cache) queued(key [32]byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, w := range slices.Backward(c.queue) {
		if w.key == key {
			return w.payload
		}
	}
	return nil
}

// Put copies the entry and queues it for writing. It never waits for the disk: a full queue drops the entry.
func (c *Cache) Put(key [32]byte, entry Entry) {
	payload := encode(entry)
	c.mu.Lock()
	defer c.mu.Unlock()
	tooLarge := len(payload) > MaxEntryBytes || diskBytes(int64(headerBytes+len(payload))) > c.folder.maxBytes
	if c.closed || tooLarge || len(c.queue) == maxQueued || c.queuedBytes+len(payload) > maxQueuedBytes {
		c.stats.Dropped++
		return
	}
	c.queue = append(c.queue, write{key, payload})
	c.queuedBytes += len(payload)
	if len(c.queue) == 1 {
		go c.drain(c.queue[0])
	}
}

func (c *Cache) drain(next write) {
	for more := true; more; {
		evicted, err := c.folder.write(next.key, next.payload)
		next, more = c.finish(evicted, err)
	}
}

// finish records how the write at the head of the queue went, and returns the one after it.
func (c *Cache) finish(evicted int, err error) (next write, more bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stats.Evictions += uint64(evicted)
	if err == nil {
		c.stats.Writes++
		// Older entries are left to the system's own write-back.
		c.unsynced = append(c.unsynced[max(0, len(c.unsynced)+1-maxUnsynced):], c.queue[0].key)
	} else {
		c.stats.Dropped++
		if c.failure == nil {
			c.failure = err
		}
	}
	c.queuedBytes -= len(c.queue[0].payload)
	c.queue = slices.Delete(c.queue, 0, 1)
	if len(c.queue) == 0 {
		c.idle.Broadcast()
		return write{}, false
	}
	return c.queue[0], true
}

// Flush waits for the queue, then syncs what was written. It reports a write that has failed since the last Flush.
func (c *Cache) Flush() error {
	c.mu.Lock()
	c.awaitIdle()
	written, err := c.unsynced, c.failure
	c.unsynced, c.failure = nil, nil
	c.mu.Unlock()
	for _, key := range written {
		file, openErr := os.OpenFile(c.folder.entryPath(key), os.O_RDWR, 0)
		if openErr == nil {
			err = errors.Join(err, file.Sync(), file.Close())
		} else if !errors.Is(openErr, fs.ErrNotExist) {
			err = errors.Join(err, openErr)
		}
	}
	return err
}

// Close waits for the queue. Later calls to Put do nothing.
func (c *Cache) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.awaitIdle()
}

func (c *Cache) awaitIdle() {
	for len(c.queue) > 0 {
		c.idle.Wait()
	}
}

// Stats returns the counts so far.
func (c *Cache) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stats
}
