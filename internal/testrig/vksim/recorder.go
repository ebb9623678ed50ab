package vksim

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/vkcompute/vkcompute/vk"
)

// Call is one recorded call.
type Call struct {
	Name string // of the table's field
	// Args are copies made on return, so they hold what the driver wrote. A pointer argument is given as the value that
	// it points at. Pointers within structs stay valid only in descriptor writes and submits.
	Args   []any
	Result vk.Result
}

// Recorder keeps the calls made through its tables, in the order in which they returned. The zero value is ready.
type Recorder struct {
	mu    sync.Mutex
	calls []Call
}

// Wrap implements Layer.
func (r *Recorder) Wrap(t *vk.Table) {
	intercept(t, func(name string, _ reflect.Type, next handler) handler {
		return func(args []reflect.Value) []reflect.Value {
			results := next(args)
			call := Call{Name: name, Result: resultOf(results)}
			for _, arg := range args {
				call.Args = append(call.Args, snapshot(arg))
			}
			r.mu.Lock()
			defer r.mu.Unlock()
			r.calls = append(r.calls, call)
			return results
		}
	})
}

// Take returns the calls recorded since the last Take: those with the given names, or all if none is given.
func (r *Recorder) Take(names ...string) []Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	calls := r.calls
	r.calls = nil
	return slices.DeleteFunc(calls, func(c Call) bool { return len(names) > 0 && !slices.Contains(names, c.Name) })
}

func snapshot(arg reflect.Value) any {
	switch value := arg.Interface().(type) {
	case []vk.SubmitInfo:
		return cloneSubmits(value)
	case []vk.WriteDescriptorSet:
		writes := slices.Clone(value)
		for i := range writes {
			if w := &writes[i]; w.PBufferInfo != nil {
				w.PBufferInfo = cloneArray(w.PBufferInfo, w.DescriptorCount)
			} else if w.PImageInfo != nil {
				w.PImageInfo = unsafe.Pointer(cloneArray((*vk.DescriptorImageInfo)(w.PImageInfo), w.DescriptorCount))
			} else {
				w.PTexelBufferView = unsafe.Pointer(cloneArray((*vk.BufferView)(w.PTexelBufferView), w.DescriptorCount))
			}
		}
		return writes
	}
	switch {
	case arg.Kind() == reflect.Pointer && !arg.IsNil():
		return arg.Elem().Interface()
	case arg.Kind() == reflect.Slice:
		return reflect.AppendSlice(reflect.Zero(arg.Type()), arg).Interface()
	}
	return arg.Interface()
}

func cloneSubmits(submits []vk.SubmitInfo) []vk.SubmitInfo {
	submits = slices.Clone(submits)
	for i := range submits {
		submits[i].PCommandBuffers = cloneArray(submits[i].PCommandBuffers, submits[i].CommandBufferCount)
	}
	return submits
}

func cloneArray[T any](first *T, count uint32) *T {
	return unsafe.SliceData(slices.Clone(unsafe.Slice(first, count)))
}
