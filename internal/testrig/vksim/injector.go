package vksim

import (
	"reflect"
	"slices"
	"sync"

	"github.com/vkcompute/vkcompute/vk"
)

// Injector fails calls that return a Result. The zero value fails none.
//
// A failed call does not reach the driver. Once it has failed a call with ErrorDeviceLost, that device stays lost:
// its work is over, and every later submit, wait and query says so.
type Injector struct {
	mu     sync.Mutex
	calls  int
	plan   func(name string) vk.Result
	failed []string
}

// FailNth fails the nth fallible call from now, counting from 1, among those named or, if none is, among all.
func (in *Injector) FailNth(n int, with vk.Result, names ...string) {
	in.FailWhen(func(name string) vk.Result {
		if len(names) == 0 || slices.Contains(names, name) {
			if n--; n == 0 {
				return with
			}
		}
		return vk.Success
	})
}

// FailWhen asks plan, under a lock, about each fallible call from now on. Success, or a nil plan, lets a call through.
func (in *Injector) FailWhen(plan func(name string) vk.Result) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.plan = plan
}

// Calls returns how many fallible calls there have been.
func (in *Injector) Calls() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.calls
}

// Failed returns the names of the calls that the plan has failed.
func (in *Injector) Failed() []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.failed)
}

func (in *Injector) verdict(name string) vk.Result {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.calls++
	if in.plan == nil {
		return vk.Success
	}
	r := in.plan(name)
	if r != vk.Success {
		in.failed = append(in.failed, name)
	}
	return r
}

// Wrap implements Layer.
func (in *Injector) Wrap(t *vk.Table) {
	loseDevice := makeLosable(t)
	intercept(t, func(name string, signature reflect.Type, next handler) handler {
		if !fallible(signature) {
			return nil
		}
		return func(args []reflect.Value) []reflect.Value {
			r := in.verdict(name)
			if r == vk.Success {
				return next(args)
			}
			if r == vk.ErrorDeviceLost {
				loseDevice()
			}
			if name == "EndCommandBuffer" {
				next(args) // recording ends even when this call fails
			}
			results := make([]reflect.Value, signature.NumOut())
			for i := range results {
				results[i] = reflect.Zero(signature.Out(i))
			}
			results[len(results)-1] = reflect.ValueOf(r)
			return results
		}
	})
}

// makeLosable returns a function that loses the table's device. The real one is drained first, since the user of a
// lost device may destroy everything at once.
func makeLosable(t *vk.Table) (lose func()) {
	var (
		inner  = *t
		mu     sync.RWMutex
		device vk.Device
		lost   bool
	)
	unlessLost := func(call func() vk.Result) vk.Result {
		mu.RLock()
		defer mu.RUnlock()
		if lost {
			return vk.ErrorDeviceLost
		}
		return call()
	}
	t.CreateDevice = func(physical vk.PhysicalDevice, info *vk.DeviceCreateInfo, out *vk.Device) vk.Result {
		mu.Lock()
		defer mu.Unlock()
		r := inner.CreateDevice(physical, info, out)
		if r == vk.Success {
			device = *out
		}
		return r
	}
	t.QueueSubmit = func(q vk.Queue, submits []vk.SubmitInfo, fence vk.Fence) vk.Result {
		return unlessLost(func() vk.Result { return inner.QueueSubmit(q, submits, fence) })
	}
	t.DeviceWaitIdle = func(d vk.Device) vk.Result {
		return unlessLost(func() vk.Result { return inner.DeviceWaitIdle(d) })
	}
	t.GetFenceStatus = func(d vk.Device, fence vk.Fence) vk.Result {
		return unlessLost(func() vk.Result { return inner.GetFenceStatus(d, fence) })
	}
	t.WaitForFences = func(d vk.Device, fences []vk.Fence, all vk.Bool32, nanoseconds uint64) vk.Result {
		return unlessLost(func() vk.Result { return inner.WaitForFences(d, fences, all, nanoseconds) })
	}
	t.GetQueryPoolResults = func(d vk.Device, pool vk.QueryPool, first uint32, out []uint64, flags vk.QueryResultFlags) vk.Result {
		return unlessLost(func() vk.Result { return inner.GetQueryPoolResults(d, pool, first, out, flags) })
	}
	return func() {
		mu.Lock()
		defer mu.Unlock()
		if !lost && device != 0 {
			_ = inner.DeviceWaitIdle(device) // the caller is told of the loss either way
		}
		lost = true
	}
}
