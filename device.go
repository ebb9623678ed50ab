package vkcompute

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"sync"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/profiling"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

type holder = engine.Holder

// Device is an open GPU, or a software device in place of one. Several may be open at once.
type Device struct {
	holder
	config        engine.Config
	kernelOptions []KernelOption

	mu     sync.Mutex // orders Recover and Close, and guards the rest
	closed bool
	// recorder is that of the running profile, and traced that of WithTrace until it is written.
	recorder, traced *profiling.Recorder
}

// Identity names one generation of a device. Kernels, buffers and textures belong to the generation that made them.
type Identity struct {
	// Backend is "vulkan".
	Backend string
	// Device is the adapter's name.
	Device string
	// Generation is never 0, and grows with every Open and Recover in the process.
	Generation uint64
}

// Devices describes the devices that Vulkan offers. Of the options, only [WithLoader] and [WithValidation] matter.
func Devices(options ...Option) ([]vk.Adapter, error) {
	config, err := configure(options)
	if err != nil {
		return nil, err
	}
	adapters, err := vk.Adapters(config.Vulkan)
	if err != nil {
		return nil, device.Classify(err)
	}
	return adapters, nil
}

// Open opens the best GPU. If there is none, or none opens, it opens a software device and logs a warning that says why.
// If there is no device at all, or no Vulkan, the error matches [vkerr.ErrNoDevice].
func Open(options ...Option) (*Device, error) {
	config, err := configure(options)
	if err != nil {
		return nil, err
	}
	return open(config)
}

func open(config settings) (*Device, error) {
	e, err := engine.Open(config.Config)
	if err != nil {
		return nil, err
	}
	d := &Device{config: config.Config, kernelOptions: config.kernelOptions}
	engine.Hold(&d.holder, e)
	forAll := d.wgslSettings(nil)
	engine.SetChecks(&d.holder, forAll.Checked || forAll.Finite)
	if config.Trace != nil {
		d.traced = d.startRecorder()
	}
	switch adapter, cause := e.Adapter(), e.PassedOver(); {
	case adapter.Type != vk.PhysicalDeviceTypeCPU:
	case cause != nil:
		config.Logger.Warn("vkcompute: no GPU could be opened, so kernels run on a software device", "device", adapter.Name, "cause", cause)
	case config.Vulkan.Selector == "":
		config.Logger.Warn("vkcompute: no GPU was found, so kernels run on a software device", "device", adapter.Name)
	}
	return d, nil
}

// current is nil for a device that is nil or that Open did not make, which the engine then refuses.
func (d *Device) current() *engine.Engine {
	if d == nil {
		return nil
	}
	return engine.Of(d)
}

// Adapter describes the hardware: its name, driver, features and limits.
func (d *Device) Adapter() vk.Adapter { return *d.current().Adapter() }

// Identity names the device's current generation.
func (d *Device) Identity() Identity {
	e := d.current()
	return Identity{Backend: device.Backend, Device: e.Adapter().Name, Generation: e.Generation()}
}

// Err is nil while the device is healthy. Otherwise it is a *[vkerr.LostError], or matches [vkerr.ErrClosed].
func (d *Device) Err() error { return d.current().Err() }

// MarkLost treats the current generation as lost, as if the driver had said so. It is for testing recovery, and for
// giving up on a device that has stopped answering.
func (d *Device) MarkLost(reason string) { d.current().MarkLost(reason) }

// Recover reopens a lost device as a new generation, and does nothing to a healthy one. Kernels, buffers, textures,
// recordings and pending results of the lost generation stay dead. It fails, and may be tried again, if the same adapter
// cannot be opened with the same driver, limits and features.
func (d *Device) Recover() error {
	if d.current() == nil {
		return engine.ErrNoEngine
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	lost := d.current()
	if d.closed {
		return device.ErrClosed
	}
	if lost.Err() == nil {
		return nil
	}
	// If this times out, the old generation is destroyed whenever the driver lets go of it.
	_ = lost.Close()

	adapters, err := vk.Adapters(d.config.Vulkan)
	if err != nil {
		return device.Classify(err)
	}
	was := *lost.Adapter()
	index := -1
	for _, adapter := range adapters {
		// Among identical GPUs, only the place in the list tells which is ours.
		if sameAdapter(adapter, was) && (index < 0 || adapter.Index == was.Index) {
			index = adapter.Index
		}
	}
	changed := &vkerr.Error{Code: vkerr.CodeDeviceLost, Err: lost.Err(), Fix: "open a new Device",
		Message: fmt.Sprintf("%s is gone, or its driver, limits or features have changed", was.Name)}
	if index < 0 {
		return changed
	}
	config := d.config
	config.Vulkan.Selector = strconv.Itoa(index)
	fresh, err := engine.Open(config)
	if err != nil {
		return err
	}
	if !sameAdapter(*fresh.Adapter(), was) {
		_ = fresh.Close() // it has no work to wait for
		return changed
	}
	*fresh.Tuning = *lost.Tuning
	fresh.SetRecorder(cmp.Or(d.recorder, d.traced))
	engine.Hold(&d.holder, fresh)
	return nil
}

func sameAdapter(a, b vk.Adapter) bool {
	a.Index = b.Index
	return a == b
}

// Flush waits for all work submitted so far, and then until its printed lines and the disk cache are written.
func (d *Device) Flush(ctx context.Context) error { return d.current().Flush(ctx) }

// Close frees everything that was made on the device. Calls that are waiting fail with [vkerr.ErrClosed], and Close
// waits for the work in flight and its printed lines. If either outlasts the device's timeout, it returns a
// *[vkerr.TimeoutError] and finishes in the background. Memory that a callback of Access or Visit is looking at is freed
// when that returns. Closing twice is safe.
func (d *Device) Close() error {
	if d.current() == nil {
		return engine.ErrNoEngine
	}
	d.mu.Lock()
	traced := d.traced
	d.closed, d.traced = true, nil
	d.mu.Unlock()
	err := d.current().Close()
	if err == nil {
		err = d.config.Printer.Drain(d.config.Timeout)
	}
	if traced != nil {
		err = cmp.Or(err, traced.Stop(), writeTrace(traced, d.config.Trace))
	}
	return err
}
