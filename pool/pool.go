// Package pool spreads independent jobs over several devices, and carries on when one is lost.
//
// A job is a function that is given a device. [Pool.Run] calls it on the least busy one, and [Pool.Each] runs many.
// What a job needs on its device, such as a kernel, comes from a [PerDevice].
//
// A job that fails because its device was lost is called again from the start, on a healthy device. So a job must be
// safe to repeat. It must leave its inputs as they were, and publish its result only after its last call to the device.
// It must also return the device's error, or wrap it with %w. No other error makes a job run again.
package pool

import (
	"cmp"
	"container/list"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Config holds a pool's limits. A field that is 0 takes its default.
type Config struct {
	// JobsPerDevice is how many jobs a device has at once. The default is 4.
	JobsPerDevice int
	// Attempts is the most times that a job runs. After the first, it has a device to itself, so a job that loses
	// devices costs the others one attempt at most. The default is 3.
	Attempts int
	// Patience is how long jobs wait once every device is lost, and how long Close waits for running jobs.
	// The default is a minute.
	Patience time.Duration
}

func (c Config) withDefaults() (Config, error) {
	if c.JobsPerDevice < 0 || c.Attempts < 0 || c.Patience < 0 {
		return c, &vkerr.ArgumentError{Name: "config", Problem: fmt.Sprintf("%+v has a negative field", c),
			Fix: "give a positive value, or 0 for the default"}
	}
	return Config{JobsPerDevice: cmp.Or(c.JobsPerDevice, 4), Attempts: cmp.Or(c.Attempts, 3), Patience: cmp.Or(c.Patience, time.Minute)}, nil
}

// Pool runs jobs on a fixed set of devices. It is safe for concurrent use.
type Pool struct {
	config      Config
	members     []*member
	ownsDevices bool
	// closing is closed when Close begins, and quiet once nothing is busy after that.
	closing, quiet chan struct{}
	close          func() error

	mu      sync.Mutex // guards the rest, and the members
	closed  bool
	waiting list.List // of *waiter, in the order of service
	retries uint64
	// busy counts the running jobs, the goroutines that probe or recover a device, and the pool itself until it closes.
	busy int
	// outage runs while no device is usable, and ends the waiting at outageEnd.
	outage    *time.Timer
	outageEnd time.Time
}

// Open makes a pool of all GPUs, as [vkcompute.OpenAll] opens them: with none, it has one software device.
// Closing the pool closes them.
func Open(config Config, options ...vkcompute.Option) (*Pool, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	devices, err := vkcompute.OpenAll(options...)
	if err != nil {
		return nil, err
	}
	p := newPool(config, devices)
	p.ownsDevices = true
	return p, nil
}

// New makes a pool of devices that the caller has opened, and closes after the pool. Among devices that are equally
// busy, the earlier gets the job. The pool recovers a device that is lost, and stops using one that is closed.
func New(config Config, devices ...*vkcompute.Device) (*Pool, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	if len(devices) == 0 {
		return nil, &vkerr.ArgumentError{Name: "devices", Problem: "there are none", Fix: "pass at least one, or call pool.Open"}
	}
	for i, device := range devices {
		if err := device.Err(); err != nil && !errors.Is(err, vkerr.ErrDeviceLost) {
			return nil, fmt.Errorf("device %d: %w", i, err)
		}
		if first := slices.Index(devices, device); first < i {
			return nil, &vkerr.ArgumentError{Name: "devices", Problem: fmt.Sprintf("%d and %d are the same device", first, i),
				Fix: "pass it once, and raise Config.JobsPerDevice"}
		}
	}
	return newPool(config, devices), nil
}

func newPool(config Config, devices []*vkcompute.Device) *Pool {
	p := &Pool{config: config, closing: make(chan struct{}), quiet: make(chan struct{}), busy: 1}
	p.close = sync.OnceValue(p.shutDown)
	for _, device := range devices {
		p.members = append(p.members, &member{device: device})
	}
	return p
}

// check refuses a pool that is nil or zero.
func (p *Pool) check() error {
	if p == nil || p.members == nil {
		return &vkerr.ArgumentError{Name: "pool", Problem: "it is nil, or neither Open nor New made it", Fix: "check the error of pool.Open"}
	}
	return nil
}

// Devices lists the pool's devices, healthy or not.
func (p *Pool) Devices() []*vkcompute.Device {
	if p.check() != nil {
		return nil
	}
	devices := make([]*vkcompute.Device, len(p.members))
	for i, m := range p.members {
		devices[i] = m.device
	}
	return devices
}

// Stats is a pool's state at one moment.
type Stats struct {
	// Waiting counts the jobs that have no device yet.
	Waiting int
	// Retries counts the times that a job was queued again after a loss.
	Retries uint64
	// Devices is in the order of [Pool.Devices].
	Devices []DeviceStats
}

// DeviceStats is the state of one device of a pool.
type DeviceStats struct {
	// Running counts the jobs that have the device now, and Succeeded those that have returned nil on it.
	Running   int
	Succeeded uint64
	Losses    uint64
	// Err is nil if the device is usable. Otherwise it is its loss, or why it could not be recovered.
	Err error
}

// Stats reports what the pool is doing and has done.
func (p *Pool) Stats() Stats {
	if p.check() != nil {
		return Stats{}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.schedule()
	stats := Stats{Waiting: p.waiting.Len(), Retries: p.retries}
	for _, m := range p.members {
		stats.Devices = append(stats.Devices, DeviceStats{Running: m.running, Succeeded: m.succeeded, Losses: m.losses, Err: m.cause})
	}
	return stats
}

// Close fails new and waiting jobs with [vkerr.ErrClosed], lets the running ones finish, and closes the devices if
// [Open] opened them. If a job or a recovery outlasts Config.Patience, Close stops waiting for it and returns an error
// that matches [context.DeadlineExceeded]. So a job must not call Close. Closing twice is safe.
func (p *Pool) Close() error {
	if err := p.check(); err != nil {
		return err
	}
	return p.close()
}

func (p *Pool) shutDown() error {
	p.mu.Lock()
	p.closed = true
	close(p.closing)
	p.failWaiters(errClosed)
	p.endOutage()
	p.done()
	p.mu.Unlock()

	var failures []error
	if !awaitFor(p.quiet, p.config.Patience) {
		failures = append(failures, &vkerr.Error{Code: vkerr.CodeUnknown, Err: &vkerr.TimeoutError{Waited: p.config.Patience},
			Message: fmt.Sprintf("the pool still had a job or a recovery running %v after Close", p.config.Patience),
			Fix:     "cancel the jobs' contexts first, and do not call Close from a job"})
	}
	if p.ownsDevices {
		for _, m := range p.members {
			failures = append(failures, m.device.Close())
		}
	}
	return errors.Join(failures...)
}

// done ends something that was counted as busy. The pool must be locked.
func (p *Pool) done() {
	if p.busy--; p.busy == 0 {
		close(p.quiet)
	}
}

// awaitFor reports whether a channel is closed, waiting so long at most.
func awaitFor(event <-chan struct{}, limit time.Duration) bool {
	select {
	case <-event:
	case <-time.After(limit):
	}
	return coord.Ready(event)
}
