// Package device is what every part of the engine stands on: one generation of an open Vulkan device, whether it is
// still usable, and the calls that are using it, each with its deadline.
package device

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Backend names this implementation in a device's identity.
const Backend = "vulkan"

// Tuning holds the choices that depend on the device and never change a result.
type Tuning struct {
	// UnifiedMemory says that kernels reach host memory as fast as any other.
	UnifiedMemory bool
	// Spin is how long a waiter polls before it blocks. Waking from a block costs more than a small dispatch takes.
	Spin time.Duration
	// StreamAbove is the size beyond which a transfer goes in chunks, so that host copies and the bus overlap.
	StreamAbove uint64
	// ShareAbove is how much scratch memory a plan takes before its temporaries reuse each other's.
	ShareAbove uint64
	// TexelKernelsAbove is the size of a level beyond which kernels copy and clear it, or 0 if commands always do.
	TexelKernelsAbove uint64
	// HostLengthsFrom is the binding size from which a kernel gets its array lengths from the host.
	HostLengthsFrom uint64
	// Target is what the compiler may assume, and the driver's quirks. It is part of every cache key.
	Target target.Traits
}

// Device is one generation of a device. Once it is lost or closed it stays so.
type Device struct {
	Vulkan    *vk.Context
	Table     *vk.Table
	Adapter   *vk.Adapter
	Allocator *memory.Allocator
	Logger    *slog.Logger
	// Generation is larger than that of every device opened before.
	Generation uint64
	// Timeout bounds a call whose context has no deadline.
	Timeout time.Duration

	// These are set before the device is first used.
	Tuning Tuning
	// Owner leads from a kernel or a buffer back to the engine, whose type this package cannot name.
	Owner any
	// OnDown is called once, when the device is lost or closed.
	OnDown func()

	// calls holds the calls that are running the library's code, and callbacks those that are running the caller's.
	calls, callbacks coord.Gate
	lost             atomic.Pointer[vkerr.LostError]
	down             chan struct{}
	downOnce         sync.Once
	progress, lastID atomic.Uint64
	patientCalls     atomic.Int64 // those that are blocked under a deadline of their own
	images           images
}

var lastGeneration atomic.Uint64

// New makes no Vulkan call.
func New(vulkan *vk.Context, timeout time.Duration, logger *slog.Logger) *Device {
	d := &Device{Vulkan: vulkan, Table: vulkan.Table, Adapter: &vulkan.Adapter, Allocator: memory.NewAllocator(vulkan),
		Logger: logger, Generation: lastGeneration.Add(1), Timeout: timeout, OnDown: func() {}, down: make(chan struct{})}
	d.calls.Init()
	d.callbacks.Init()
	return d
}

// NewID numbers a kernel, a buffer or a recording.
func (d *Device) NewID() uint64 { return d.lastID.Add(1) }

// NoteProgress says that the device has finished something, and so is not stalled.
func (d *Device) NoteProgress() { d.progress.Add(1) }

// Progress grows whenever the device finishes something.
func (d *Device) Progress() uint64 { return d.progress.Load() }

// HasPatientCalls reports whether a call is waiting whose deadline replaces the device's timeout.
func (d *Device) HasPatientCalls() bool { return d.patientCalls.Load() > 0 }

// Err is nil while the device can work. Loss outlasts closing.
func (d *Device) Err() error {
	if err := d.Lost(); err != nil {
		return err
	}
	if d.calls.IsShut() {
		return ErrClosed
	}
	return nil
}

// Lost returns the device's *vkerr.LostError, or nil.
func (d *Device) Lost() error {
	if lost := d.lost.Load(); lost != nil {
		return lost
	}
	return nil
}

// MarkLost latches the loss of the device, wakes every waiter, and returns the error that they get.
func (d *Device) MarkLost(message string) error {
	lost := &vkerr.LostError{Backend: Backend, Device: d.Adapter.Name, Generation: d.Generation, Message: message}
	if d.lost.CompareAndSwap(nil, lost) {
		d.Logger.Error("vkcompute: device lost", "device", d.Adapter.Name, "generation", d.Generation, "cause", message)
		d.goDown()
	}
	return d.lost.Load()
}

func (d *Device) goDown() {
	d.downOnce.Do(func() {
		close(d.down)
		d.OnDown()
	})
}

// Enter keeps Vulkan objects from being destroyed until Leave. It fails once the device is closed.
func (d *Device) Enter() bool { return d.calls.Enter() }

func (d *Device) Leave() { d.calls.Leave() }

// Shut refuses new calls and fails those that wait. It returns a channel that is closed when all have ended or are in
// a callback. It must be called only once.
func (d *Device) Shut() <-chan struct{} {
	d.calls.Shut()
	d.goDown()
	return d.calls.Empty()
}

// Callbacks returns a channel that is closed when no callback is running. It must be called only once, after the
// channel of Shut has been closed.
func (d *Device) Callbacks() <-chan struct{} {
	d.callbacks.Shut()
	return d.callbacks.Empty()
}
