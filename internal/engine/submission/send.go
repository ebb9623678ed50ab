package submission

import (
	"github.com/vkcompute/vkcompute/internal/engine/admission"
	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/internal/engine/device"
)

// Send takes a checked job to the device. If it fails, it has changed no resident buffer, unless the driver failed,
// the device was closed, or it stalled after the call's context had ended.
func (j *Job) Send(c *device.Call) error {
	if err := j.reserve(c); err != nil {
		return err
	}
	defer c.Settle()
	if err := j.streamIn(c); err != nil {
		return err
	}
	return j.queue.submit(j)
}

// Run sends a checked job, waits for it, fills the caller's slices and abandons it. Then it waits for its printed lines.
func (j *Job) Run(c *device.Call) error {
	defer func() {
		printed := j.Printed()
		j.Abandon()
		printed.Await(c)
	}()
	if err := j.queue.awaitPrinter(c, j); err != nil {
		return err
	}
	j.awaitedAtOnce = len(j.plan.StreamsIn) == 0
	if err := j.Send(c); err != nil {
		return err
	}
	return j.collect(c)
}

// Start sends checked jobs in order, in one submit if there is room for all. It gives each to started once it is on
// the device, and abandons those that never get there. From the first submit on, the call is committed to the rest.
func (q *Queue) Start(c *device.Call, jobs []*Job, started func(*Job)) (err error) {
	defer c.Settle()
	unsent := jobs
	defer func() {
		for _, j := range unsent {
			j.Abandon()
		}
	}()
	sendUpTo := func(end int) error {
		group := unsent[:end-(len(jobs)-len(unsent))]
		if len(group) == 0 {
			return nil
		}
		if err := q.submit(group...); err != nil {
			return err
		}
		c.Commit()
		q.watchAll()
		unsent = unsent[len(group):]
		for _, j := range group {
			started(j)
		}
		return nil
	}
	if err := q.awaitPrinter(c, jobs...); err != nil {
		return err
	}
	if err := q.rehearse(c, jobs); err != nil {
		return err
	}
	for i, j := range jobs {
		j.done, j.need.IsResult = coord.NewEvent(), true
		if len(jobs) > 1 && q.lender.TryLend(&j.need, &j.loan) {
			err = j.moveIn()
		} else if err = sendUpTo(i); err == nil { // a call must not wait while it holds what only it can give back
			if err = q.awaitPrinter(c, j); err == nil { // again, as there may be any number of jobs
				err = j.reserve(c)
			}
		}
		if err == nil {
			err = j.streamIn(c)
		}
		if err != nil {
			return err
		}
	}
	return sendUpTo(len(jobs))
}

// rehearse borrows and returns the memory of the jobs that need most scratch and most staging memory. So a job that the
// device has no room for is refused before any other is sent. The first job needs no rehearsal.
func (q *Queue) rehearse(c *device.Call, jobs []*Job) error {
	scratch := func(j *Job) uint64 {
		total := j.plan.ImageBytes
		for _, size := range j.need.Scratch {
			total += size
		}
		return total
	}
	staging := func(j *Job) uint64 { return j.need.Arena + j.need.Window }
	for _, weigh := range []func(*Job) uint64{scratch, staging} {
		largest := 0
		for i, j := range jobs {
			if weigh(j) > weigh(jobs[largest]) {
				largest = i
			}
		}
		if largest == 0 {
			continue
		}
		var loan admission.Loan
		if err := q.lender.Lend(c, &jobs[largest].need, &loan); err != nil {
			return err
		}
		q.lender.Return(&loan)
	}
	return nil
}
