package engine

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vkcompute/vkcompute/internal/engine/admission"
	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/printing"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/engine/results"
	"github.com/vkcompute/vkcompute/internal/engine/submission"
	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Config is how to open a device. Every field is taken as it is; defaults are the caller's.
type Config struct {
	Vulkan       vk.Config
	Logger       *slog.Logger
	Timeout      time.Duration
	StagingBytes uint64
	RingBytes    uint64
	CacheDir     string
	CacheBytes   int64
	// Trace is where the owner writes a timeline on closing, or nil.
	Trace io.Writer
	// Printer gets the log of each job that has printed, which has PrintBytes. It outlasts the engine.
	Printer    *printing.Printer
	PrintBytes uint64
}

// Engine is an open device. Its methods that return an error refuse a nil one.
type Engine struct {
	// Tuning may be changed by a test, before the engine is first used.
	Tuning *Tuning

	device     *device.Device
	copier     *hostcopy.Pool
	programs   *programs.Cache
	lender     *admission.Lender
	queue      *submission.Queue
	results    *results.Keeper
	printBytes uint64
	// residents counts the caller's buffers, tables those of programs, and textures the caller's textures.
	residents, tables, textures resources.Census
	// swept is how many programs had been destroyed at the last sweep.
	swept atomic.Uint64

	closeOnce sync.Once
	// closed is closed when all is destroyed, or all but what a running callback may be using.
	closed chan struct{}
}

// ErrNoEngine is the refusal of a device that was never opened.
var ErrNoEngine = &vkerr.ArgumentError{Name: "device", Problem: "it is nil, or Open did not make it", Fix: "pass a device from vkcompute.Open"}

// Open opens a device, as a new generation.
func Open(config Config) (*Engine, error) {
	config.Vulkan.Robust = wantsRobustness
	vulkan, err := vk.Open(config.Vulkan)
	if err != nil {
		return nil, device.Classify(err)
	}
	d := device.New(vulkan, config.Timeout, config.Logger)
	e := &Engine{Tuning: &d.Tuning, device: d, copier: copierFor(d.Adapter), closed: make(chan struct{}),
		lender: admission.NewLender(d, config.StagingBytes, config.RingBytes)}
	e.programs = programs.NewCache(d, config.CacheDir, config.CacheBytes, e.uploadTables)
	e.queue = submission.NewQueue(d, e.lender, e.copier)
	e.queue.Printer, e.printBytes = config.Printer, config.PrintBytes
	e.results = results.NewKeeper(d, e.lender, e.queue, e.copier)
	d.Tuning, d.Owner, d.OnDown = tuningFor(vulkan), e, e.queue.AnnounceDown
	return e, nil
}

func engineOf(d *device.Device) *Engine { return d.Owner.(*Engine) }

func (e *Engine) begin(ctx context.Context) (device.Call, error) {
	if e == nil {
		return device.Call{}, ErrNoEngine
	}
	return e.device.Begin(ctx)
}

// Adapter describes the device, and must not be changed. That of a nil engine is blank.
func (e *Engine) Adapter() *vk.Adapter {
	if e == nil {
		return new(vk.Adapter)
	}
	return e.device.Adapter
}

// PassedOver says why no better adapter was opened, or is nil if there was none.
func (e *Engine) PassedOver() error { return e.device.Vulkan.PassedOver }

// Generation is larger than that of every engine opened before, or 0 for a nil one.
func (e *Engine) Generation() uint64 {
	if e == nil {
		return 0
	}
	return e.device.Generation
}

// Err is nil while the engine can work. Loss outlasts Close.
func (e *Engine) Err() error {
	if e == nil {
		return ErrNoEngine
	}
	return e.device.Err()
}

// MarkLost latches the loss of the device and wakes every waiter.
func (e *Engine) MarkLost(message string) {
	if e != nil {
		_ = e.device.MarkLost(message)
	}
}

// Close fails the calls that are waiting, lets the device and its compiler finish, and destroys everything.
// If that takes longer than the timeout, it goes on in the background. So it does if a callback is running, which may
// be the one that called Close.
func (e *Engine) Close() error {
	e.closeOnce.Do(func() { go e.destroy(e.device.Shut()) })
	limit := time.NewTimer(e.device.Timeout)
	defer limit.Stop()
	select {
	case <-e.closed:
		return nil
	case <-limit.C:
		return &vkerr.TimeoutError{Waited: e.device.Timeout}
	}
}

func (e *Engine) destroy(callsEnded <-chan struct{}) {
	<-callsEnded
	e.queue.Close()
	e.programs.Close()
	e.device.DestroySamplers()
	e.lender.Close()
	e.copier.Close()
	if callbacksEnded := e.device.Callbacks(); coord.Ready(callbacksEnded) {
		defer close(e.closed)
	} else {
		close(e.closed)
		<-callbacksEnded
	}
	e.device.Allocator.Close()
	e.device.Vulkan.Close()
}

// Flush waits for the work submitted so far, and then for its printed lines and the disk cache.
func (e *Engine) Flush(ctx context.Context) error {
	c, err := e.begin(ctx)
	if err != nil {
		return err
	}
	defer c.End()
	if err := e.drain(&c); err != nil {
		return err
	}
	if !e.queue.Printer.Last().Await(&c) {
		return c.Expired()
	}
	e.programs.Flush()
	return nil
}

// MarkLostIfHung waits for the work submitted so far. It gives the device up if that finishes nothing for a whole
// timeout, unless a call is still waiting under a deadline of its own: that may have asked for a long submission.
func (e *Engine) MarkLostIfHung() {
	for {
		before := e.device.Progress()
		c, err := e.begin(context.Background())
		if err != nil {
			return
		}
		err = e.queue.Drain(&c)
		c.End()
		if err == nil {
			return
		}
		if e.Err() == nil && e.device.Progress() == before && !e.device.HasPatientCalls() {
			e.MarkLost("it stopped answering")
		}
	}
}

func (e *Engine) drain(c *device.Call) error {
	if err := e.results.Drain(c); err != nil {
		return err
	}
	return e.queue.Drain(c)
}

// Owner is what has an engine: the root package's Device, which embeds a [Holder].
type Owner interface {
	engine() *Engine
	hasChecks() bool
}

// Holder holds a device's current generation. It has no exported methods, so that embedding it exports nothing.
type Holder struct {
	current atomic.Pointer[Engine]
	checks  bool
}

func (h *Holder) engine() *Engine { return h.current.Load() }

// Of returns the current generation of an owner that is not nil. That is nil if it was never opened.
func Of(owner Owner) *Engine { return owner.engine() }

func (h *Holder) hasChecks() bool { return h.checks }

// HasChecks reports whether an owner compiles all its kernels in checked mode, or with finite checks.
func HasChecks(owner Owner) bool { return owner.hasChecks() }

// SetChecks is for a holder that no other goroutine has yet.
func SetChecks(h *Holder, checks bool) { h.checks = checks }

// Hold makes e the current generation.
func Hold(h *Holder, e *Engine) { h.current.Store(e) }
