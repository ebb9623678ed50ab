package gputest

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/vk"
)

// Pool lends devices to one test after another, so that a kernel which several use is compiled once. Validation still
// fails the test that has the device, but only Close looks for leaks. The zero value is ready.
type Pool struct {
	mu   sync.Mutex // guards the rest
	all  []*pooled
	idle []*pooled
}

type pooled struct {
	device  *vkcompute.Device
	found   findings
	objects vksim.Counter
}

// Borrow gives the device that came back last, or a new one. The test must not close, lose or tune it.
func (p *Pool) Borrow(t testing.TB) *vkcompute.Device {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	lent := new(pooled)
	if last := len(p.idle) - 1; last >= 0 {
		lent, p.idle = p.idle[last], p.idle[:last]
	} else {
		lent.device = mustOpen(t, lent.found.options(t, vk.Load, &lent.objects))
		p.all = append(p.all, lent)
	}
	t.Cleanup(func() {
		if err := lent.device.Flush(context.Background()); err != nil {
			t.Errorf("flushing the device: %v", err)
		}
		// After a failure the device may be lost, or still in use.
		if lent.found.report(t); !t.Failed() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.idle = append(p.idle, lent)
		}
	})
	return lent.device
}

// Close closes and checks all devices. Call it once the tests have ended.
func (p *Pool) Close() error {
	var failures []error
	for _, lent := range p.all {
		failures = append(failures, lent.device.Close(), lent.objects.Leaks())
		for _, message := range lent.found.messages {
			failures = append(failures, errors.New("validation: "+message))
		}
	}
	return errors.Join(failures...)
}
