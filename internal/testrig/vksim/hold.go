package vksim

import (
	"reflect"
	"sync"

	"github.com/vkcompute/vkcompute/vk"
)

// Hold stalls one function of a driver, such as its compiler. While it is shut, a call of that function blocks before
// it reaches the driver. It starts open.
type Hold struct {
	// Call names a field of the table.
	Call string

	mu     sync.Mutex
	opened chan struct{} // nil while open
	held   int
}

// Shut blocks every call from now on.
func (h *Hold) Shut() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.opened == nil {
		h.opened = make(chan struct{})
	}
}

// Open lets the blocked calls go on.
func (h *Hold) Open() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.opened != nil {
		close(h.opened)
		h.opened, h.held = nil, 0
	}
}

// Held returns how many calls are blocked.
func (h *Hold) Held() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.held
}

// Wrap implements Layer.
func (h *Hold) Wrap(t *vk.Table) {
	intercept(t, func(name string, _ reflect.Type, next handler) handler {
		if name != h.Call {
			return nil
		}
		return func(args []reflect.Value) []reflect.Value {
			h.wait()
			return next(args)
		}
	})
}

func (h *Hold) wait() {
	h.mu.Lock()
	opened := h.opened
	if opened != nil {
		h.held++
	}
	h.mu.Unlock()
	if opened != nil {
		<-opened
	}
}
