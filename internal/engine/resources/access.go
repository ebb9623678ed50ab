package resources

import (
	"cmp"
	"context"
	"reflect"
	"runtime"
	"slices"
	"sync"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/vkerr"
)

// users keeps the host and the device from using a mapped buffer at once. New jobs are refused from the moment that
// the host asks, so that a stream of them cannot keep it waiting.
type users struct {
	mu   sync.Mutex
	jobs int
	// accesses lists those of the host, running or waiting, oldest first.
	accesses []*access
	changed  coord.Broadcast
}

// access is a range that the host wants. It is whole atoms, since flushing and invalidating reach that far.
type access struct {
	from, to uint64
}

// BeginJob notes that a job is going to use the buffer, until EndJob.
func (b *Buffer) BeginJob() error {
	u := b.users
	if u == nil {
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.accesses) > 0 {
		return b.refusal(vkerr.Mapped)
	}
	u.jobs++
	return nil
}

func (b *Buffer) EndJob() {
	if u := b.users; u != nil {
		u.change(func() { u.jobs-- })
	}
}

func (u *users) change(f func()) {
	u.mu.Lock()
	f()
	u.mu.Unlock()
	u.changed.Signal()
}

func (u *users) hasNoJobs() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.jobs == 0
}

// isFirst reports whether no older access overlaps a.
func (u *users) isFirst(a *access) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	older := u.accesses[:slices.Index(u.accesses, a)]
	return !slices.ContainsFunc(older, func(o *access) bool { return o.from < a.to && a.from < o.to })
}

// Access waits until the device has finished with a mapped buffer, and shows the view's memory.
func (v *View) Access(ctx context.Context, show func([]byte) error) error {
	d, err := v.Device()
	if err != nil {
		return err
	}
	c, err := d.Begin(ctx)
	if err != nil {
		return err
	}
	defer c.End()
	b, u := v.buffer, v.buffer.users
	if err := b.UsableOn(d.Generation); err != nil {
		return err
	}
	if u == nil {
		return &vkerr.ArgumentError{Name: "buffer", Problem: "it is in device memory", Fix: "make it with resident.NewMapped, or use Upload and Download"}
	}
	if err := b.Pin(); err != nil {
		return err
	}
	defer b.Unpin()

	atom := max(d.Adapter.Limits.NonCoherentAtomSize, 1)
	a := &access{align.Down(v.offset, atom), align.Up(v.offset+v.size, atom)}
	u.change(func() { u.accesses = append(u.accesses, a) })
	defer u.change(func() { u.accesses = slices.DeleteFunc(u.accesses, func(o *access) bool { return o == a }) })
	if err := b.awaitAccess(&c, a); err != nil {
		return err
	}
	if err := cmp.Or(d.Err(), d.Failure(b.memory.Invalidate(v.offset, v.size))); err != nil {
		return err
	}
	c.EnterCallback()
	err = runCallback(show, b.memory.Bytes()[v.offset:v.offset+v.size:v.offset+v.size])
	return cmp.Or(d.Failure(b.memory.Flush(v.offset, v.size)), err)
}

func (b *Buffer) awaitAccess(c *device.Call, a *access) error {
	u := b.users
	if !u.isFirst(a) && inCallback() {
		return b.refusal(vkerr.Mapped) // it may be waiting for itself
	}
	if err := c.Until(&u.changed, u.hasNoJobs); err != nil {
		return err
	}
	return device.WhileWaitingFor(c.Until(&u.changed, func() bool { return u.isFirst(a) }),
		"another Access to the same memory", "let that one return sooner")
}

// runCallback is a frame of its own, for inCallback to find.
//
//go:noinline
func runCallback(show func([]byte) error, data []byte) error { return show(data) }

// inCallback reports whether this goroutine is inside the callback of an Access.
func inCallback() bool {
	entry := reflect.ValueOf(runCallback).Pointer()
	var callers [64]uintptr
	for skip := 0; ; skip += len(callers) {
		n := runtime.Callers(skip, callers[:])
		for _, returnAddress := range callers[:n] {
			if f := runtime.FuncForPC(returnAddress - 1); f != nil && f.Entry() == entry {
				return true
			}
		}
		if n < len(callers) {
			return false
		}
	}
}
