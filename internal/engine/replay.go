package engine

import (
	"context"
	"runtime"

	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/results"
	"github.com/vkcompute/vkcompute/internal/engine/submission"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Recording is work that was planned once, to be run again and again. Its methods refuse a nil one.
type Recording struct {
	engine *Engine
	kept   *submission.Recording
}

// Record checks and plans work. The recording refers to the caller's slices, and not to the Work.
func (e *Engine) Record(work *plan.Work) (*Recording, error) {
	c, err := e.begin(context.Background())
	if err != nil {
		return nil, err
	}
	defer c.End()
	defer runtime.KeepAlive(work) // as in newJob
	kept, err := e.queue.NewRecording(func(into *plan.Plan) error { return e.makePlan(&c, into, work, plan.ForReplay) })
	if err != nil {
		return nil, err
	}
	return &Recording{e, kept}, nil
}

func (r *Recording) begin(ctx context.Context) (device.Call, error) {
	if r == nil {
		return device.Call{}, &vkerr.ArgumentError{Name: "recording", Problem: "it is nil, or Record did not make it", Fix: "check the error of Batch.Record"}
	}
	return r.engine.begin(ctx)
}

// Run replays the work and waits for it.
func (r *Recording) Run(ctx context.Context, swaps plan.Swaps) error {
	c, err := r.begin(ctx)
	if err != nil {
		return err
	}
	defer c.End()
	if r.kept.HasKept() {
		return results.ErrKeptOutput
	}
	j, err := r.kept.NewJob(swaps)
	if err != nil {
		return err
	}
	return j.Run(&c)
}

// Start replays the work without waiting.
func (r *Recording) Start(ctx context.Context, swaps plan.Swaps) (*results.Pending, error) {
	c, err := r.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer c.End()
	j, err := r.kept.NewJob(swaps)
	if err != nil {
		return nil, err
	}
	return only(r.engine.start(&c, []*submission.Job{j}))
}

// Close lets go of the kernels and buffers, once the replays in flight have finished.
func (r *Recording) Close() {
	if r != nil {
		r.kept.Close()
	}
}
