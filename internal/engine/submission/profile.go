package submission

import (
	"time"

	"github.com/vkcompute/vkcompute/internal/clock"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/profiling"
)

// jobProfile is zero unless the job began while the device was being profiled.
type jobProfile struct {
	log *profiling.Job
	// profiled stands in for the job's plain plan.
	profiled *plan.Profiled
	plain    *plan.Plan
}

// profile has a job run its plan segment by segment. A chunk gives the job that it is a part of.
func (j *Job) profile(whole *Job) {
	adapter := j.queue.device.Adapter
	if whole == nil {
		j.profiled = j.plan.Profile(adapter)
	} else {
		j.log, j.profiled = whole.log, whole.profiled.ProfileChunk(j.plan, adapter)
	}
	j.plain, j.plan = j.plan, &j.profiled.Plan
}

// asked is the plan as the caller made it.
func (j *Job) asked() *plan.Plan {
	if j.plain != nil {
		return j.plain
	}
	return j.plan
}

// readTimes reads the timestamps of a job that has just left the device. It needs the watching lock.
func (j *Job) readTimes(sentAt clock.Instant) {
	if j.profiled == nil {
		if j.plan.Timestamps > 0 && j.state.get() == sent {
			j.deviceTime, j.err = j.frame.deviceTime(j.queue.device, j.plan.Timestamps)
		}
		return
	}
	times, err := j.segmentTimes(sentAt)
	if err != nil {
		if j.log.Failed(err); j.plain.Timestamps > 0 {
			j.err = err
		}
		return
	}
	j.log.Ran(j.profiled.Segments, times)
	for i, took := range times.Took {
		if j.profiled.Segments[i].Timed {
			j.deviceTime += took
		}
	}
}

func (j *Job) segmentTimes(sentAt clock.Instant) (times profiling.Times, err error) {
	if j.plan.Timestamps == 0 {
		return times, nil
	}
	q, seenAt := j.queue, clock.Now()
	ticks, err := j.frame.readTicks(q.device, j.plan.Timestamps)
	if err != nil {
		return times, err
	}
	times.Took = make([]time.Duration, len(ticks)-1)
	var total time.Duration
	for i := range times.Took {
		if times.Took[i] = profiling.Between(&q.device.Adapter.Limits, ticks[i], ticks[i+1]); times.Took[i] < 0 {
			return times, backwardClockError()
		}
		total += times.Took[i]
	}
	times.Start, times.Estimated = q.aligner.Place(ticks[0], total, sentAt, seenAt)
	return times, nil
}
