package engine

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/vkcompute/vkcompute/vkerr"
)

// Run submits work, waits for it and fills the caller's slices.
func (e *Engine) Run(ctx context.Context, work *Work) error {
	c, err := e.begin(ctx)
	if err != nil {
		return err
	}
	defer c.end()
	j, err := c.newJob(work, forRun)
	if err != nil {
		return err
	}
	return c.run(j)
}

func (c *call) run(j *job) error {
	defer j.abandon()
	j.awaitedAtOnce = len(j.plan.streamsIn) == 0
	if err := c.launch(j); err != nil {
		return err
	}
	return c.collect(j)
}

// Start submits each work as a job of its own, all in one submit if the staging memory allows.
// If one is refused, none is submitted.
func (e *Engine) Start(ctx context.Context, works ...*Work) ([]*Pending, error) {
	c, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer c.end()
	why := forStart
	if len(works) > 1 {
		why = forStartAll
	}
	planned := make([]*job, 0, len(works))
	for i, work := range works {
		j, err := c.newJob(work, why)
		if err != nil {
			for _, j := range planned {
				j.abandon()
			}
			if len(works) > 1 {
				err = fmt.Errorf("batch %d: %w", i, err)
			}
			return nil, err
		}
		planned = append(planned, j)
	}
	return c.start(planned)
}

// start launches jobs and hands them to pending results.
func (c *call) start(planned []*job) ([]*Pending, error) {
	pendings := make([]*Pending, 0, len(planned))
	err := c.trimParked()
	for _, j := range planned {
		if err == nil {
			j.done = make(chan struct{})
			err = c.prepare(j)
		}
		if err != nil {
			j.abandon()
			continue
		}
		if !j.finished.Load() {
			j.refs.retain() // once it is parked, another call may collect and recycle it before submit has returned
			c.unsent = append(c.unsent, j)
		}
		pendings = append(pendings, c.newPending(j))
	}
	if err == nil {
		err = c.send()
	}
	for _, j := range c.unsent { // one that comes after them was refused
		j.finish(err)
		j.dropRef()
	}
	c.unsent = nil
	for _, p := range pendings {
		if p.outcome.timing.Enqueue = time.Since(c.started); err != nil {
			p.Discard()
		}
	}
	if err != nil {
		return nil, err
	}
	return pendings, nil
}

// Recording is a plan that is kept, with its kernels and buffers, to be launched again and again.
type Recording struct {
	e      *Engine
	plan   plan
	closed atomic.Bool
}

// Record checks and plans work. The plan refers to the caller's slices, and not to the Work.
func (e *Engine) Record(work *Work) (*Recording, error) {
	c, err := e.begin(context.Background())
	if err != nil {
		return nil, err
	}
	defer c.end()
	r := &Recording{e: e}
	if err := c.makePlan(work, forReplay, &r.plan); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Recording) newJob() (*job, error) {
	if r.closed.Load() || !r.plan.pins.retain() {
		return nil, &vkerr.Error{Code: vkerr.CodeInvalidProgram, Message: "the recording is closed",
			Fix: "close it only after its last replay", Err: vkerr.ErrClosed}
	}
	return jobs.Get().(*job).start(r.e, &r.plan), nil
}

// Run replays the plan and waits for it.
func (r *Recording) Run(ctx context.Context) error {
	c, err := r.e.begin(ctx)
	if err != nil {
		return err
	}
	defer c.end()
	if r.plan.hasKept {
		return errKeptOutput
	}
	j, err := r.newJob()
	if err != nil {
		return err
	}
	return c.run(j)
}

// Start replays the plan without waiting.
func (r *Recording) Start(ctx context.Context) (*Pending, error) {
	c, err := r.e.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer c.end()
	j, err := r.newJob()
	if err != nil {
		return nil, err
	}
	return Only(c.start([]*job{j}))
}

// Close lets go of the kernels and buffers, once the replays in flight have finished.
func (r *Recording) Close() {
	if r.closed.CompareAndSwap(false, true) {
		r.plan.unpin()
	}
}

// Only unwraps the result of starting one work.
func Only(pendings []*Pending, err error) (*Pending, error) {
	if err != nil {
		return nil, err
	}
	return pendings[0], nil
}

// RunTransfers runs transfers in one submission, on the engine of the first resident buffer among them.
func RunTransfers(ctx context.Context, count int, transfer func(int) *Transfer) error {
	if count == 0 {
		return nil
	}
	work := BorrowWork()
	defer work.GiveBack()
	var e *Engine
	for i := range count {
		t := transfer(i)
		work.Transfer(t)
		for _, view := range [...]*View{t.view, t.source} {
			if e == nil && view.check() == nil {
				e = view.buffer.e
			}
		}
	}
	if e == nil {
		_, err := work.transfers[0].view.Engine()
		return err
	}
	return e.Run(ctx, work)
}
