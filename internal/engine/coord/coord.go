// Package coord holds the small means by which the engine's goroutines count and wake each other.
package coord

import (
	"sync"
	"sync/atomic"
)

// RefCount counts the holders of something that is released with the last of them.
type RefCount struct {
	n atomic.Int32
}

func (r *RefCount) Start() { r.n.Store(1) }

// Retain fails once the count has reached zero.
func (r *RefCount) Retain() bool {
	for {
		n := r.n.Load()
		if n == 0 || r.n.CompareAndSwap(n, n+1) {
			return n != 0
		}
	}
}

// Release reports whether the caller was the last holder.
func (r *RefCount) Release() bool { return r.n.Add(-1) == 0 }

// Gate counts the goroutines that are using something, so that whoever destroys it can wait for them.
type Gate struct {
	inside RefCount // the open gate counts as one
	closed atomic.Bool
	empty  chan struct{}
}

func (g *Gate) Init() {
	g.inside.Start()
	g.empty = make(chan struct{})
}

func (g *Gate) Enter() bool { return !g.closed.Load() && g.inside.Retain() }

// Share lets one more in, even if the gate is shut, on behalf of a caller who is inside.
func (g *Gate) Share() { g.inside.Retain() }

func (g *Gate) Leave() {
	if g.inside.Release() {
		close(g.empty)
	}
}

// Shut must be called only once.
func (g *Gate) Shut() {
	g.closed.Store(true)
	g.Leave()
}

// Empty is closed once the gate is shut and everybody has left.
func (g *Gate) Empty() <-chan struct{} { return g.empty }

func (g *Gate) IsShut() bool { return g.closed.Load() }

// Broadcast wakes all who wait. It costs one atomic load when nobody does.
type Broadcast struct {
	awaited atomic.Bool
	mu      sync.Mutex
	ch      chan struct{}
}

// Next returns a channel that the next signal closes. Check the condition after calling it, and then wait.
func (b *Broadcast) Next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ch == nil {
		b.ch = make(chan struct{})
		b.awaited.Store(true)
	}
	return b.ch
}

func (b *Broadcast) Signal() {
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

// Nudge leaves a token in a channel with room for one.
func Nudge(ch chan struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

// Event happens once.
type Event struct {
	fired atomic.Bool
	done  chan struct{}
}

func NewEvent() *Event { return &Event{done: make(chan struct{})} }

// Fire does nothing the second time.
func (e *Event) Fire() {
	if e.fired.CompareAndSwap(false, true) {
		close(e.done)
	}
}

// Done is closed by Fire.
func (e *Event) Done() <-chan struct{} { return e.done }

// Ready receives from a channel if that does not block.
func Ready(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}
