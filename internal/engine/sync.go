package engine

import (
	"sync"
	"sync/atomic"
)

// refCount counts the holders of something that is released with the last of them.
type refCount struct {
	n atomic.Int32
}

func (r *refCount) start() { r.n.Store(1) }

// retain fails once the count has reached zero.
func (r *refCount) retain() bool {
	for {
		n := r.n.Load()
		if n == 0 || r.n.CompareAndSwap(n, n+1) {
			return n != 0
		}
	}
}

// release reports whether the caller was the last holder.
func (r *refCount) release() bool { return r.n.Add(-1) == 0 }

// gate counts the calls that are using Vulkan objects or mapped memory, so that Close can wait for them.
type gate struct {
	inside refCount // the open gate counts as one
	closed atomic.Bool
	empty  chan struct{}
}

func (g *gate) init() {
	g.inside.start()
	g.empty = make(chan struct{})
}

func (g *gate) enter() bool { return !g.closed.Load() && g.inside.retain() }

// share lets one more in, even if the gate is shut, on behalf of a caller who is inside.
func (g *gate) share() { g.inside.retain() }

func (g *gate) leave() {
	if g.inside.release() {
		close(g.empty)
	}
}

// shut must be called only once.
func (g *gate) shut() {
	g.closed.Store(true)
	g.leave()
}

func (g *gate) isShut() bool { return g.closed.Load() }

// broadcast wakes all who wait. It costs one atomic load when nobody does.
type broadcast struct {
	awaited atomic.Bool
	mu      sync.Mutex
	ch      chan struct{}
}

// next returns a channel that the next signal closes. Check the condition after calling it, and then wait.
func (b *broadcast) next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ch == nil {
		b.ch = make(chan struct{})
		b.awaited.Store(true)
	}
	return b.ch
}

func (b *broadcast) signal() {
	if !b.awaited.Load() {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ch != nil {
		close(b.ch)
		b.ch = nil
		b.awaited.Store(false)
	}
}

// nudge leaves a token in a channel with room for one.
func nudge(ch chan struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}
