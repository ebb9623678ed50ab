package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/results"
	"github.com/vkcompute/vkcompute/internal/engine/submission"
)

// Run submits work, waits for it and fills the caller's slices.
func (e *Engine) Run(ctx context.Context, work *plan.Work) error {
	c, err := e.begin(ctx)
	if err != nil {
		return err
	}
	defer c.End()
	j, err := e.newJob(&c, work, plan.ForRun)
	if err != nil {
		return err
	}
	return j.Run(&c)
}

// Start submits work without waiting for it.
func (e *Engine) Start(ctx context.Context, work *plan.Work) (*results.Pending, error) {
	return only(e.StartAll(ctx, []*plan.Work{work}))
}

// StartAll submits each work as a job of its own, all in one submit if there is room. If one is refused, none is.
func (e *Engine) StartAll(ctx context.Context, works []*plan.Work) ([]*results.Pending, error) {
	c, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer c.End()
	why := plan.ForStart
	if len(works) > 1 {
		why = plan.ForStartAll
	}
	jobs := make([]*submission.Job, 0, len(works))
	for i, work := range works {
		j, err := e.newJob(&c, work, why)
		if err != nil {
			for _, j := range jobs {
				j.Abandon()
			}
			if len(works) > 1 {
				err = fmt.Errorf("batch %d: %w", i, err)
			}
			return nil, err
		}
		jobs = append(jobs, j)
	}
	return e.start(&c, jobs)
}

// start sends checked jobs and hands them to pending results.
func (e *Engine) start(c *device.Call, jobs []*submission.Job) ([]*results.Pending, error) {
	pendings := make([]*results.Pending, 0, len(jobs))
	err := e.queue.Start(c, jobs, func(j *submission.Job) { pendings = append(pendings, e.results.Keep(j, c.Started)) })
	if err != nil {
		for _, p := range pendings {
			p.Discard()
		}
		return nil, err
	}
	return pendings, nil
}

func only(pendings []*results.Pending, err error) (*results.Pending, error) {
	if err != nil {
		return nil, err
	}
	return pendings[0], nil
}

// RunTransfers runs transfers as one job, on the engine of the first resident buffer or texture among them.
func RunTransfers(ctx context.Context, count int, transfer func(int) *plan.Transfer) error {
	if count == 0 {
		return nil
	}
	work := plan.BorrowWork()
	defer work.GiveBack()
	var d *device.Device
	var refusal error // if there is no device, the first transfer says why
	for i := range count {
		t := transfer(i)
		if work.Transfer(t); d == nil {
			var err error
			d, err = deviceOf(t)
			refusal = cmp.Or(refusal, err)
		}
	}
	if d == nil {
		return refusal
	}
	return engineOf(d).Run(ctx, work)
}

// deviceOf finds a transfer's device, or else what is wrong with the first thing that it names.
func deviceOf(t *plan.Transfer) (*device.Device, error) {
	views := plan.Views(t)
	first, second := views[0].Device, views[1].Device
	if textures, movesTexels := plan.Textures(t); movesTexels {
		if first, second = textures[0].Device, views[0].Device; textures[1] != nil {
			second = textures[1].Device
		}
	}
	d, err := first()
	if err != nil {
		if other, _ := second(); other != nil {
			return other, nil
		}
	}
	return d, err
}
