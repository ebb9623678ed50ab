package pool

import (
	"context"
	"maps"
	"sync"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/vkerr"
)

// PerDevice keeps one value for each device, such as a kernel or a model's weights. It builds the value on first use,
// and again after the device has been recovered. It is safe for concurrent use, with the devices of any pool or of none.
// Jobs that share a device share its value at the same time.
type PerDevice[T any] struct {
	build func(context.Context, *vkcompute.Device) (T, error)

	mu      sync.Mutex
	entries map[*vkcompute.Device]*entry[T]
}

type entry[T any] struct {
	generation uint64
	// done is closed when the build has ended. The lock of the PerDevice guards the rest until then.
	done  chan struct{}
	built bool
	value T
}

// isLive reports whether what the entry holds can still be used on its device.
func (e *entry[T]) isLive(device *vkcompute.Device) bool {
	return device.Err() == nil && device.Identity().Generation == e.generation
}

// NewPerDevice returns a PerDevice whose values come from build. That must not call Get on the same PerDevice.
func NewPerDevice[T any](build func(ctx context.Context, device *vkcompute.Device) (T, error)) *PerDevice[T] {
	return &PerDevice[T]{build: build, entries: map[*vkcompute.Device]*entry[T]{}}
}

// Get returns the value for the device's current generation. One caller builds it while the others wait.
// A build that fails is not remembered: its caller gets the error, and the next caller builds again.
func (p *PerDevice[T]) Get(ctx context.Context, device *vkcompute.Device) (T, error) {
	var none T
	if ctx == nil {
		return none, errNilContext
	}
	if p == nil || p.build == nil {
		return none, &vkerr.ArgumentError{Name: "build", Problem: "it is nil", Fix: "pass a function to pool.NewPerDevice"}
	}
	for {
		if err := device.Err(); err != nil {
			return none, err
		}
		e, isNew := p.entryOf(device)
		if isNew {
			return p.fill(ctx, device, e)
		}
		select {
		case <-e.done:
		case <-ctx.Done():
		}
		if !coord.Ready(e.done) {
			return none, interrupted(ctx, "another job to build a device's value")
		}
		if e.built {
			return e.value, nil
		}
	}
}

func (p *PerDevice[T]) entryOf(device *vkcompute.Device) (e *entry[T], isNew bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	generation := device.Identity().Generation
	if e := p.entries[device]; e != nil && e.generation == generation {
		return e, false
	}
	maps.DeleteFunc(p.entries, func(device *vkcompute.Device, e *entry[T]) bool { return !e.isLive(device) })
	e = &entry[T]{generation: generation, done: make(chan struct{})}
	p.entries[device] = e
	return e, true
}

// fill builds an entry's value. If that fails or panics, it removes the entry.
func (p *PerDevice[T]) fill(ctx context.Context, device *vkcompute.Device, e *entry[T]) (value T, err error) {
	built := false
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if e.value, e.built = value, built; !built && p.entries[device] == e {
			delete(p.entries, device)
		}
		close(e.done)
	}()
	value, err = p.build(ctx, device)
	built = err == nil
	return value, err
}

// Release forgets the values that have been built, and calls free for each whose device is still healthy; the others
// went with their devices. Call it when no job is using them, if the devices are to stay open. A later Get builds anew.
func (p *PerDevice[T]) Release(free func(T)) {
	if p == nil {
		return
	}
	var live []T
	p.mu.Lock()
	maps.DeleteFunc(p.entries, func(device *vkcompute.Device, e *entry[T]) bool {
		if e.built && free != nil && e.isLive(device) {
			live = append(live, e.value)
		}
		return e.built
	})
	p.mu.Unlock()
	for _, value := range live {
		free(value)
	}
}
