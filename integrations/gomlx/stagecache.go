package gomlx

import (
	"encoding/binary"
	"sync"

	"github.com/gomlx/compute/shapes"
)

// maxStages is how many stages an executable keeps, besides any that are running.
const maxStages = 128

// stageCache compiles a stage once for each position, and drops the one that has been idle the longest.
type stageCache struct {
	mu     sync.Mutex
	stages map[stageKey]*cachedStage
	clock  int
}

type stageKey struct {
	function *function
	next     int
	// numbers has the dimensions and sizes.
	numbers, axes string
}

type cachedStage struct {
	*stage
	key      stageKey
	compiled sync.Once
	err      error
	// The cache's lock guards these.
	users, lastUsed int
}

func newStageCache() *stageCache { return &stageCache{stages: map[stageKey]*cachedStage{}} }

func keyOf(at position) stageKey {
	numbers := binary.AppendVarint(nil, int64(len(at.sizes)))
	for _, size := range at.sizes {
		numbers = binary.AppendVarint(numbers, int64(size))
	}
	for _, shape := range at.shapes {
		for _, dim := range shape.Dimensions {
			numbers = binary.AppendVarint(numbers, int64(dim))
		}
	}
	return stageKey{at.function, at.next, string(numbers), shapes.AxisBindings(at.axes).Key()}
}

// acquire keeps the stage until release.
func (c *stageCache) acquire(b *Backend, at position) (*cachedStage, error) {
	key := keyOf(at)
	c.mu.Lock()
	s := c.stages[key]
	if s == nil {
		s = &cachedStage{key: key}
		c.stages[key] = s
	}
	s.users++
	c.mu.Unlock()
	s.compiled.Do(func() { s.stage, s.err = b.compileStage(at) })
	if s.err != nil {
		c.release(s)
		return nil, s.err
	}
	return s, nil
}

func (c *stageCache) release(s *cachedStage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clock++
	s.users, s.lastUsed = s.users-1, c.clock
	if s.err != nil && s.users == 0 { // It may have been a want of memory, so the next run tries again.
		delete(c.stages, s.key)
	}
	if len(c.stages) <= maxStages {
		return
	}
	var oldest *cachedStage
	for _, other := range c.stages {
		if other.users == 0 && (oldest == nil || other.lastUsed < oldest.lastUsed) {
			oldest = other
		}
	}
	if oldest != nil {
		delete(c.stages, oldest.key)
		oldest.program.Close()
	}
}

// close must not meet a run.
func (c *stageCache) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.stages {
		s.program.Close()
	}
	clear(c.stages)
}
