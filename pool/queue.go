package pool

import (
	"container/list"
	"context"
	"slices"
	"time"
)

const waitingForDevice = "a device of the pool"

// A waiter is a job that asks for a device.
type waiter struct {
	// lostOn lists the devices of the job's earlier attempts.
	lostOn []*member
	place  *list.Element
	// answered is closed once lease or err is set.
	answered chan struct{}
	lease    *lease
	err      error
}

// isSuspect reports whether the job may be one that loses devices, and so must run alone.
func (w *waiter) isSuspect() bool { return len(w.lostOn) > 0 }

// acquire waits in line for a device.
func (p *Pool) acquire(ctx context.Context, lostOn []*member) (*lease, error) {
	if ctx.Err() != nil {
		return nil, interrupted(ctx, waitingForDevice)
	}
	w := &waiter{lostOn: lostOn, answered: make(chan struct{})}
	p.enqueue(w)
	select {
	case <-w.answered:
		return w.lease, w.err
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if w.lease != nil {
		p.release(w.lease)
	} else if w.err == nil {
		p.waiting.Remove(w.place)
	}
	p.schedule()
	return nil, interrupted(ctx, waitingForDevice)
}

// enqueue puts suspects, which have waited once already, ahead of new jobs.
func (p *Pool) enqueue(w *waiter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		w.err = errClosed
		close(w.answered)
		return
	}
	w.place = p.waiting.PushBack(w)
	if w.isSuspect() {
		p.retries++
		for e := p.waiting.Front(); e != w.place; e = e.Next() {
			if !e.Value.(*waiter).isSuspect() {
				p.waiting.MoveBefore(w.place, e)
				break
			}
		}
	}
	p.schedule()
}

// schedule gives devices to all waiters that can have one. It runs under the lock, after every change.
func (p *Pool) schedule() {
	if p.closed {
		return
	}
	for _, m := range p.members {
		p.examine(m)
		m.reserved = false
	}
	if !slices.ContainsFunc(p.members, (*member).isUp) {
		p.endureOutage()
		return
	}
	p.endOutage()
	for e := p.waiting.Front(); e != nil; {
		w := e.Value.(*waiter)
		e = e.Next()
		switch m := p.leastBusy(w); {
		case m == nil && !w.isSuspect():
			return // there is no room for those behind it either
		case m == nil:
		case w.isSuspect() && m.running > 0:
			m.reserved = true
		default:
			w.lease = p.lend(m, w.isSuspect())
			p.answer(w)
		}
	}
}

// leastBusy returns nil if no device can take the job. For a suspect it may return one that has yet to empty.
// The device may be what is at fault, so a suspect goes back to one that it met only if no other is healthy.
func (p *Pool) leastBusy(w *waiter) (best *member) {
	canAvoid := w.isSuspect() && slices.ContainsFunc(p.members, func(m *member) bool { return m.state == healthy && !slices.Contains(w.lostOn, m) })
	for _, m := range p.members {
		switch {
		case m.state != healthy || m.reserved || m.exclusive:
		case canAvoid && slices.Contains(w.lostOn, m):
		case !w.isSuspect() && m.running >= p.config.JobsPerDevice:
		case best == nil || m.running < best.running:
			best = m
		}
	}
	return best
}

func (p *Pool) answer(w *waiter) {
	p.waiting.Remove(w.place)
	close(w.answered)
}

func (p *Pool) failWaiters(err error) {
	for p.waiting.Len() > 0 {
		w := p.waiting.Front().Value.(*waiter)
		w.err = err
		p.answer(w)
	}
}

// endureOutage lets jobs wait while a device may yet come back in time. The time counts from the start of the outage
// and not for each job, so that a long line of jobs does not wait it out one after another.
func (p *Pool) endureOutage() {
	if p.outage == nil {
		p.outageEnd = time.Now().Add(p.config.Patience)
		p.outage = time.AfterFunc(p.config.Patience, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.schedule()
		})
	}
	mayReturn := slices.ContainsFunc(p.members, func(m *member) bool { return m.state != gone })
	if !mayReturn || !time.Now().Before(p.outageEnd) {
		p.failWaiters(p.noDevice())
	}
}

func (p *Pool) endOutage() {
	if p.outage != nil {
		p.outage.Stop()
		p.outage = nil
	}
}
