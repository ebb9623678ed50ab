package pool

import (
	"errors"
	"time"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/vkerr"
)

// The pause before a recovery doubles with each one, until a job succeeds on the device.
const (
	shortestPause = 10 * time.Millisecond
	longestPause  = 10 * time.Second
)

type state uint8

const (
	// healthy takes jobs.
	healthy state = iota
	// doubted has had a job time out, and takes none until it has shown that it is not hung.
	doubted
	// draining is lost, and still has jobs. Recovery waits for them, so that a job sees only one generation.
	draining
	// recovering has a goroutine that is opening it again.
	recovering
	// gone was closed by its owner, or was still lost when the pool closed.
	gone
)

// A member is a device of a pool. The pool's lock guards all but device.
type member struct {
	device *vkcompute.Device
	state  state
	// cause is nil while the member is up.
	cause   error
	running int
	// exclusive says that its job must stay alone, and reserved that it is being emptied for such a job.
	exclusive, reserved bool
	// verdict is not nil while the member is being probed, and is closed at the end of that.
	verdict           chan struct{}
	pause             time.Duration
	succeeded, losses uint64
}

func (m *member) isUp() bool { return m.state == healthy || m.state == doubted }

// examine notices that a device was lost or closed, and starts its recovery when it is due. The pool must be locked.
func (p *Pool) examine(m *member) {
	if m.isUp() {
		switch m.cause = m.device.Err(); {
		case errors.Is(m.cause, vkerr.ErrDeviceLost):
			m.state = draining
			m.losses++
		case m.cause != nil:
			m.state = gone
		}
	}
	if m.state == draining && m.running == 0 && m.verdict == nil {
		m.state = recovering
		p.busy++
		go p.revive(m)
	}
}

// revive tries to recover a device until that works, or the device or the pool is closed.
func (p *Pool) revive(m *member) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.done()
	for m.state == recovering && !p.closed {
		pause := m.pause
		m.pause = min(max(2*pause, shortestPause), longestPause)
		p.mu.Unlock()
		var err error = errClosed
		if !awaitFor(p.closing, pause) {
			err = m.device.Recover()
		}
		p.mu.Lock()
		if m.cause = err; err == nil {
			m.state = healthy
		} else if errors.Is(err, vkerr.ErrClosed) {
			m.state = gone
		}
	}
	p.schedule()
}

// probe finds out whether a device on which a job timed out is hung, and if so marks it lost. The channel is closed
// when that is known. The caller holds a lease.
func (p *Pool) probe(m *member) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if m.verdict != nil {
		return m.verdict
	}
	m.verdict = make(chan struct{})
	if m.state == healthy {
		m.state = doubted
		p.schedule() // a suspect that was waiting for it may now go elsewhere
	}
	p.busy++
	go func() {
		engine.Of(m.device).MarkLostIfHung()
		p.mu.Lock()
		defer p.mu.Unlock()
		if m.state == doubted {
			m.state = healthy
		}
		close(m.verdict)
		m.verdict = nil
		p.done()
		p.schedule()
	}()
	return m.verdict
}
