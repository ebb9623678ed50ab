package pool

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/vkerr"
)

// A lease is one attempt's place on a device.
type lease struct {
	member     *member
	generation uint64
	ended      atomic.Bool
}

// leaseKey finds, in a job's context, its lease from one pool.
type leaseKey struct{ pool *Pool }

// lend and release need the pool locked.
func (p *Pool) lend(m *member, exclusive bool) *lease {
	m.running++
	m.exclusive = exclusive
	p.busy++
	return &lease{member: m, generation: m.device.Identity().Generation}
}

func (p *Pool) release(l *lease) {
	l.ended.Store(true)
	l.member.running--
	l.member.exclusive = false
	p.done()
}

// isLost also covers a device that the job or its owner has recovered since.
func (l *lease) isLost() bool {
	device := l.member.device
	return errors.Is(device.Err(), vkerr.ErrDeviceLost) || device.Identity().Generation != l.generation
}

// enclosing returns the lease of the running job that a context comes from, or nil.
func (p *Pool) enclosing(ctx context.Context) *lease {
	if l, nested := ctx.Value(leaseKey{p}).(*lease); nested && !l.ended.Load() {
		return l
	}
	return nil
}

// Run calls job on this goroutine with the least busy device, and returns its error. While all devices are full, jobs
// wait in the order of their arrival, or until ctx ends. The job must await all the work that it starts.
//
// If the job's error matches [vkerr.ErrDeviceLost] and its device is lost, it runs again, on another device if one is
// healthy. After Config.Attempts runs, the error matches [ErrTooManyLosses]. If every device stays lost for
// Config.Patience, the error matches [vkerr.ErrNoDevice], as it then does at once for each job until one is back.
//
// If the job returns a *[vkerr.TimeoutError], its device gets no new job until it has finished its work, and Run then
// returns the job's error. But a device is hung, and counts as lost, if it finishes nothing for its whole timeout and no
// call is waiting for it under a deadline of its own.
//
// A job may call Run or Each with its own context. The inner job then runs at once on the same device, as a part of
// the outer one. With an unrelated context it would wait in line, perhaps for the outer job.
func (p *Pool) Run(ctx context.Context, job func(ctx context.Context, device *vkcompute.Device) error) error {
	if err := p.checkCall(ctx, job != nil); err != nil {
		return err
	}
	if outer := p.enclosing(ctx); outer != nil {
		if ctx.Err() != nil {
			return interrupted(ctx, waitingForDevice)
		}
		return job(ctx, outer.member.device)
	}
	var lostOn []*member
	for {
		l, err := p.acquire(ctx, lostOn)
		if err != nil {
			return err
		}
		lost, err := p.attempt(ctx, l, job)
		if !lost {
			return err
		}
		if lostOn = append(lostOn, l.member); len(lostOn) == p.config.Attempts {
			return tooManyLosses(len(lostOn), err)
		}
	}
}

func (p *Pool) checkCall(ctx context.Context, hasJob bool) error {
	switch {
	case ctx == nil:
		return errNilContext
	case !hasJob:
		return errNilJob
	}
	return p.check()
}

// attempt runs a job and ends its lease, even if it panics. It reports whether the job failed from the device's loss.
func (p *Pool) attempt(ctx context.Context, l *lease, job func(context.Context, *vkcompute.Device) error) (lost bool, err error) {
	m, succeeded := l.member, false
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if succeeded {
			m.succeeded++
			m.pause = 0
		}
		p.release(l)
		p.schedule()
	}()
	err = job(context.WithValue(ctx, leaseKey{p}, l), m.device)
	if succeeded = err == nil; succeeded {
		return false, nil
	}
	if errors.As(err, new(*vkerr.TimeoutError)) {
		select {
		case <-p.probe(m):
		case <-ctx.Done():
			return false, err
		}
		if loss := m.device.Err(); errors.Is(loss, vkerr.ErrDeviceLost) {
			return true, loss
		}
	}
	return errors.Is(err, vkerr.ErrDeviceLost) && l.isLost(), err
}
