package vksim

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/vkcompute/vkcompute/vk"
)

// Counter tracks the Vulkan objects made through its tables. Command buffers and descriptor sets go with their pools
// and are not counted. The zero value is ready.
type Counter struct {
	// destroying is shared by the calls that have dropped an object here, and are yet to reach the layers below.
	destroying sync.RWMutex

	mu            sync.Mutex
	live          map[object]bool
	created, peak int
	strays        []string
}

type object struct {
	table  *vk.Table
	kind   string
	handle uint64
}

// Wrap implements Layer.
func (c *Counter) Wrap(t *vk.Table) {
	intercept(t, func(name string, _ reflect.Type, next handler) handler {
		switch {
		case strings.HasPrefix(name, "Create") || name == "AllocateMemory":
			return func(args []reflect.Value) []reflect.Value {
				results := next(args)
				if resultOf(results) == vk.Success {
					c.add(t, args[len(args)-1])
				}
				return results
			}
		case strings.HasPrefix(name, "Destroy") || name == "FreeMemory":
			return func(args []reflect.Value) []reflect.Value {
				c.destroying.RLock()
				defer c.destroying.RUnlock()
				if !c.remove(t, args[len(args)-1]) {
					return nil // the driver would crash
				}
				return next(args)
			}
		}
		return nil
	})
}

// add takes a pointer to a handle, or a slice of them.
func (c *Counter) add(t *vk.Table, out reflect.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.live == nil {
		c.live = map[object]bool{}
	}
	if out.Kind() == reflect.Pointer {
		out = reflect.SliceAt(out.Type().Elem(), out.UnsafePointer(), 1)
	}
	for _, handle := range out.Seq2() {
		c.live[object{t, handle.Type().Name(), handle.Uint()}] = true
		c.created++
	}
	c.peak = max(c.peak, len(c.live))
}

func (c *Counter) remove(t *vk.Table, handle reflect.Value) (valid bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o := object{t, handle.Type().Name(), handle.Uint()}
	if o.handle != 0 && !c.live[o] {
		c.strays = append(c.strays, o.kind)
		return false
	}
	delete(c.live, o)
	return true
}

// Live returns how many objects exist, by type name.
func (c *Counter) Live() map[string]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	counts := map[string]int{}
	for o := range c.live {
		counts[o.kind]++
	}
	return counts
}

// Created returns how many objects have been made in all.
func (c *Counter) Created() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.created
}

// Peak returns the most objects that existed at once.
func (c *Counter) Peak() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.peak
}

// Leaks returns an error unless every object was destroyed, and only once. It waits for the calls that are destroying one.
func (c *Counter) Leaks() error {
	c.destroying.Lock()
	defer c.destroying.Unlock()
	live := c.Live()
	var faults []string
	for _, kind := range slices.Sorted(maps.Keys(live)) {
		faults = append(faults, fmt.Sprintf("%d %s left", live[kind], kind))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, kind := range c.strays {
		faults = append(faults, "destroyed a "+kind+" that did not exist")
	}
	if len(faults) == 0 {
		return nil
	}
	return fmt.Errorf("objects are out of balance: %s", strings.Join(faults, ", "))
}
