package engine

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vkcompute/vkcompute/internal/diskcache"
	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/internal/ring"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Backend names this implementation in a device's identity.
const Backend = "vulkan"

// idleScratchBytes bounds the device memory that is kept for reuse.
const idleScratchBytes = 1 << 30

// Config is how to open a device. Every field is taken as it is; defaults are the caller's.
type Config struct {
	Vulkan       vk.Config
	Logger       *slog.Logger
	Timeout      time.Duration
	StagingBytes uint64
	RingBytes    uint64
	CacheDir     string
	CacheBytes   int64
}

// Engine is an open device.
type Engine struct {
	// Tuning may be changed by a test, before the engine is first used.
	Tuning Tuning

	config     Config
	generation uint64
	vulkan     *vk.Context
	table      *vk.Table
	adapter    *vk.Adapter
	// alignment suits every offset at which a buffer is bound.
	alignment uint64
	// arenaLimit is one launch's share of the staging memory, and chunkBytes that of a piece of a streamed transfer.
	arenaLimit, chunkBytes uint64

	allocator *memory.Allocator
	scratch   *memory.Pool
	staging   *ring.Ring
	copier    *hostcopy.Pool
	disk      *diskcache.Cache
	programs  programCache
	builtins  [builtinCount]atomic.Pointer[program]
	// buildTokens holds a token for each build that may yet start.
	buildTokens chan struct{}
	frames      framePool
	queue       queue
	parked      parkingLot
	// progress is signalled whenever something that a call may be short of comes back.
	progress broadcast
	counters counters
	lastID   atomic.Uint64

	gate      gate
	lost      atomic.Pointer[vkerr.LostError]
	down      chan struct{} // closed on loss and on Close
	downOnce  sync.Once
	closeOnce sync.Once
	destroyed chan struct{}
}

var lastGeneration atomic.Uint64

// Open opens a device, as a new generation.
func Open(config Config) (*Engine, error) {
	config.Vulkan.Robust = wantsRobustness
	vulkan, err := vk.Open(config.Vulkan)
	if err != nil {
		return nil, Classify(err)
	}
	limits := &vulkan.Adapter.Limits
	pooled := config.StagingBytes - config.RingBytes
	e := &Engine{
		Tuning: tuningFor(vulkan), config: config, generation: lastGeneration.Add(1),
		vulkan: vulkan, table: vulkan.Table, adapter: &vulkan.Adapter,
		alignment:  max(cacheLine, limits.MinStorageBufferOffsetAlignment, limits.MinUniformBufferOffsetAlignment, limits.MinTexelBufferOffsetAlignment),
		arenaLimit: pooled / 3, chunkBytes: min(maxChunkBytes, alignDown(pooled/16, pageBytes)),
		allocator: memory.NewAllocator(vulkan), disk: diskcache.Open(config.CacheDir, config.CacheBytes),
		down: make(chan struct{}), destroyed: make(chan struct{}), buildTokens: newBuildTokens(),
	}
	e.scratch = e.allocator.NewPool(memory.PoolConfig{Usage: memory.Device, MaxIdleBytes: idleScratchBytes})
	e.staging = ring.New(e.allocator, config.RingBytes, config.StagingBytes)
	e.copier = copierFor(e.adapter)
	e.gate.init()
	e.programs.init()
	e.queue.start(e)
	return e, nil
}

// Adapter describes the device.
func (e *Engine) Adapter() vk.Adapter { return *e.adapter }

// Generation is larger than that of every engine opened before.
func (e *Engine) Generation() uint64 { return e.generation }

// Err is nil while the engine can work. Loss outlasts Close.
func (e *Engine) Err() error {
	if lost := e.lost.Load(); lost != nil {
		return lost
	}
	if e.gate.isShut() {
		return ErrClosed
	}
	return nil
}

// MarkLost latches the loss of the device, wakes every waiter, and returns the error that they get.
func (e *Engine) MarkLost(message string) error {
	lost := &vkerr.LostError{Backend: Backend, Device: e.adapter.Name, Generation: e.generation, Message: message}
	if e.lost.CompareAndSwap(nil, lost) {
		e.config.Logger.Error("vkcompute: device lost", "device", e.adapter.Name, "generation", e.generation, "cause", message)
		e.goDown()
	}
	return e.lost.Load()
}

func (e *Engine) goDown() {
	e.downOnce.Do(func() {
		close(e.down)
		e.queue.announceAll()
	})
}

// Close fails the calls that are waiting, lets the device and its compiler finish, and destroys everything.
// If that takes longer than the timeout, it goes on in the background.
func (e *Engine) Close() error {
	e.closeOnce.Do(func() {
		e.gate.shut()
		e.goDown()
		go e.destroy()
	})
	limit, cancel := context.WithTimeout(context.Background(), e.config.Timeout)
	defer cancel()
	select {
	case <-e.destroyed:
		return nil
	case <-limit.Done():
		return &vkerr.TimeoutError{Waited: e.config.Timeout}
	}
}

func (e *Engine) destroy() {
	<-e.gate.empty
	e.queue.close()
	e.frames.close(e)
	e.programs.close()
	e.parked.close()
	e.allocator.Close()
	e.vulkan.Close()
	e.copier.Close()
	e.disk.Close()
	close(e.destroyed)
}

// Flush waits for the work submitted so far, and then for the disk cache.
func (e *Engine) Flush(ctx context.Context) error {
	c, err := e.begin(ctx)
	if err != nil {
		return err
	}
	defer c.end()
	if err := c.drain(); err != nil {
		return err
	}
	if err := e.disk.Flush(); err != nil {
		e.config.Logger.Warn("vkcompute: the disk cache cannot be written", "error", err)
	}
	return nil
}

// Owner is what has an engine: the root package's Device, which embeds a [Holder].
type Owner interface {
	engine() *Engine
}

// Holder holds a device's current generation. It has no exported methods, so that embedding it exports nothing.
type Holder struct {
	current atomic.Pointer[Engine]
}

func (h *Holder) engine() *Engine { return h.current.Load() }

// Of returns the current generation.
func Of(owner Owner) *Engine { return owner.engine() }

// Hold makes e the current generation.
func Hold(h *Holder, e *Engine) { h.current.Store(e) }
