package vksim

import (
	"slices"
	"sync"
	"time"

	"github.com/vkcompute/vkcompute/vk"
)

// Gate stalls a device. Work submitted while it is shut reaches the driver only when it opens, so its fences stay
// unsignalled, and anything that was reused or freed too early gives wrong bytes or a validation message.
// The zero value is open.
type Gate struct {
	mu     sync.Mutex
	opened chan struct{} // nil while open
	held   []heldSubmit
}

type heldSubmit struct {
	table  *vk.Table
	fence  vk.Fence
	submit func() vk.Result
}

// Shut holds back every submit from now on.
func (g *Gate) Shut() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.opened == nil {
		g.opened = make(chan struct{})
	}
}

// Open passes the held submits on, in order. It panics if the driver refuses one, for their callers have returned.
func (g *Gate) Open() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.opened == nil {
		return
	}
	for _, h := range g.held {
		if r := h.submit(); r != vk.Success {
			panic(r)
		}
	}
	close(g.opened)
	g.opened, g.held = nil, nil
}

// Held returns how many submits are waiting.
func (g *Gate) Held() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.held)
}

// blocking returns the channel to wait on if a submit of the table with one of the fences (any, for nil) is held.
func (g *Gate) blocking(t *vk.Table, fences []vk.Fence) <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, h := range g.held {
		if h.table == t && (fences == nil || slices.Contains(fences, h.fence)) {
			return g.opened
		}
	}
	return nil
}

// Wrap implements Layer.
func (g *Gate) Wrap(t *vk.Table) {
	inner := *t
	t.QueueSubmit = func(q vk.Queue, submits []vk.SubmitInfo, fence vk.Fence) vk.Result {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.opened == nil {
			return inner.QueueSubmit(q, submits, fence)
		}
		submits = cloneSubmits(submits)
		g.held = append(g.held, heldSubmit{t, fence, func() vk.Result { return inner.QueueSubmit(q, submits, fence) }})
		return vk.Success
	}
	t.GetFenceStatus = func(d vk.Device, fence vk.Fence) vk.Result {
		if g.blocking(t, []vk.Fence{fence}) != nil {
			return vk.NotReady
		}
		return inner.GetFenceStatus(d, fence)
	}
	t.WaitForFences = func(d vk.Device, fences []vk.Fence, all vk.Bool32, nanoseconds uint64) vk.Result {
		if opened := g.blocking(t, fences); opened != nil {
			select {
			case <-opened:
			case <-time.After(patience(nanoseconds)):
				return vk.Timeout
			}
		}
		return inner.WaitForFences(d, fences, all, nanoseconds)
	}
	t.DeviceWaitIdle = func(d vk.Device) vk.Result {
		if opened := g.blocking(t, nil); opened != nil {
			<-opened
		}
		return inner.DeviceWaitIdle(d)
	}
}

// delayFences hides each fence's signal until delay has passed since its submit.
func delayFences(t *vk.Table, delay time.Duration) {
	var (
		inner = *t
		mu    sync.Mutex
		due   = map[vk.Fence]time.Time{}
	)
	remaining := func(fence vk.Fence) time.Duration {
		mu.Lock()
		defer mu.Unlock()
		return max(0, time.Until(due[fence]))
	}
	t.QueueSubmit = func(q vk.Queue, submits []vk.SubmitInfo, fence vk.Fence) vk.Result {
		mu.Lock()
		due[fence] = time.Now().Add(delay)
		mu.Unlock()
		return inner.QueueSubmit(q, submits, fence)
	}
	t.DestroyFence = func(d vk.Device, fence vk.Fence) {
		mu.Lock()
		delete(due, fence)
		mu.Unlock()
		inner.DestroyFence(d, fence)
	}
	t.GetFenceStatus = func(d vk.Device, fence vk.Fence) vk.Result {
		if remaining(fence) > 0 {
			return vk.NotReady
		}
		return inner.GetFenceStatus(d, fence)
	}
	t.WaitForFences = func(d vk.Device, fences []vk.Fence, all vk.Bool32, nanoseconds uint64) vk.Result {
		var wait time.Duration
		for _, fence := range fences {
			wait = max(wait, remaining(fence))
		}
		time.Sleep(min(wait, patience(nanoseconds)))
		if wait > patience(nanoseconds) {
			return vk.Timeout
		}
		return inner.WaitForFences(d, fences, all, nanoseconds-uint64(wait))
	}
}
