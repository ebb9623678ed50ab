package engine

import (
	"runtime"
	"sync"

	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/engine/submission"
	"github.com/vkcompute/vkcompute/texture"
)

// planning is a planner with the library that it asks for programs.
type planning struct {
	planner plan.Planner
	cache   *programs.Cache
	device  *device.Device
	// call bounds the wait for those programs. It is a copy, which keeps the original off the heap.
	call device.Call
}

var plannings = sync.Pool{New: func() any { return new(planning) }}

func (p *planning) Builtin(which programs.Builtin) (*programs.Program, error) {
	return p.cache.Builtin(&p.call, which)
}

func (p *planning) Variant(of *programs.Program) (*programs.Program, error) {
	if err := of.Pin(); err != nil {
		return nil, err
	}
	defer of.Unpin()
	return of.Variant(&p.call)
}

func (p *planning) Specify(shape texture.Shape) (resources.Spec, error) {
	return resources.Specify(p.device, shape)
}

func (e *Engine) makePlan(c *device.Call, into *plan.Plan, work *plan.Work, why plan.Purpose) error {
	adapter, t := e.device.Adapter, e.Tuning
	limits := plan.Limits{Device: &adapter.Limits, Generation: e.device.Generation, ArenaBytes: e.lender.ArenaBytes,
		StreamAbove: t.StreamAbove, ShareAbove: t.ShareAbove, HostLengthsFrom: t.HostLengthsFrom, TexelKernelsAbove: t.TexelKernelsAbove,
		UnifiedMemory: t.UnifiedMemory, Timestamps: adapter.Features.Timestamps, PrintBytes: e.printBytes}
	if adapter.VendorID == VendorNVIDIA {
		limits.BrokenLengthsFrom = brokenArrayLengthFrom
	}
	p := plannings.Get().(*planning)
	p.cache, p.device, p.call = e.programs, e.device, *c
	err := p.planner.Make(into, work, why, &limits, p)
	p.cache, p.device, p.call = nil, nil, device.Call{}
	plannings.Put(p)
	return err
}

// newJob makes a checked job, which has changed nothing yet.
func (e *Engine) newJob(c *device.Call, work *plan.Work, why plan.Purpose) (*submission.Job, error) {
	defer runtime.KeepAlive(work) // until its kernels are pinned: see Kernel.CloseWhenDropped
	return e.queue.NewJob(func(into *plan.Plan) error { return e.makePlan(c, into, work, why) })
}
