package submission

import (
	"sync/atomic"

	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/profiling"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Recording is a plan that is kept, with its programs and buffers, to be run again and again.
type Recording struct {
	queue  *Queue
	plan   plan.Plan
	closed atomic.Bool
}

var errClosedRecording = &vkerr.Error{Code: vkerr.CodeInvalidProgram, Message: "the recording is closed",
	Fix: "close it only after its last replay", Err: vkerr.ErrClosed}

// NewRecording has fill make a plan, and keeps it.
func (q *Queue) NewRecording(fill func(*plan.Plan) error) (*Recording, error) {
	r := &Recording{queue: q}
	if err := fill(&r.plan); err != nil {
		return nil, err
	}
	if err := pinPlan(&r.plan); err != nil {
		return nil, err
	}
	return r, nil
}

// HasKept reports whether some output was given no slice.
func (r *Recording) HasKept() bool { return r.plan.HasKept }

// NewJob makes a checked job of the plan, with the swaps applied.
func (r *Recording) NewJob(swaps plan.Swaps) (*Job, error) {
	if r.closed.Load() {
		return nil, errClosedRecording
	}
	j := r.queue.newJob()
	j.log = r.queue.Recorder.Load().NewJob()
	defer j.log.Spent(profiling.Plan, j.log.Now())
	if j.plan = &r.plan; swaps.Len > 0 {
		j.plan = &j.replay.Plan
		if err := j.replay.Make(&r.plan, swaps, r.queue.device.Generation); err != nil {
			j.recycle()
			return nil, err
		}
	}
	if err := j.plan.CheckPictures(); err != nil {
		j.recycle()
		return nil, err
	}
	return j.check()
}

// Close lets go of the programs and buffers. Each job has pinned them for itself.
func (r *Recording) Close() {
	if r.closed.CompareAndSwap(false, true) {
		unpinPlan(&r.plan)
	}
}
