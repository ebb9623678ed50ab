package submission

import (
	"time"

	"github.com/vkcompute/vkcompute/internal/engine/admission"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/profiling"
	"github.com/vkcompute/vkcompute/internal/hostcopy"
)

// Destination gives the memory that an output goes to. Empty memory skips the output.
// The nil Destination gives the slices and images that the work named.
type Destination func(output int) []byte

// Verdict says whether a finished job's outputs may be read, and makes them visible to the host.
func (j *Job) Verdict() error {
	d := j.queue.device
	if lost := d.Lost(); lost != nil {
		return lost // a fence can signal over memory that the loss has left undefined
	}
	if j.err != nil || j.staged.Size == 0 {
		return j.err
	}
	arena := j.memory[plan.Arena]
	if err := arena.Invalidate(j.staged.Offset, j.staged.Size); err != nil {
		return d.Failure(err)
	}
	return j.plan.Trap(arena.Bytes())
}

// DeviceTime is what a finished job's kernels took, if it was timed.
func (j *Job) DeviceTime() (took time.Duration, measured bool) {
	return j.deviceTime, j.asked().Timestamps > 0
}

// Staged gives an output that lies in the arena, in place.
func (j *Job) Staged(output int) []byte {
	at := &j.plan.Outputs[output]
	if at.Size == 0 {
		return nil
	}
	return j.memory[plan.Arena].Bytes()[at.Offset : at.Offset+at.Size]
}

// CopyStaged copies out the outputs that lie in the arena.
func (j *Job) CopyStaged(to Destination) {
	if j.staged.Size == 0 || len(j.plan.Outputs) == 0 {
		return
	}
	defer j.log.Spent(profiling.CopyOut, j.log.Now())
	arena := j.memory[plan.Arena].Bytes()
	for i := range j.plan.Outputs {
		output := &j.plan.Outputs[i]
		if output.Space != plan.Arena {
			continue
		}
		into, picture := output.Host, j.plan.PictureOf(output)
		if to != nil {
			into, picture = to(i), nil
		}
		if staged := arena[output.Offset : output.Offset+output.Size]; picture != nil {
			j.conversion.Run(j.queue.copier, picture, staged, false)
		} else if len(into) > 0 {
			j.copies = hostcopy.Append(j.copies, into, staged)
		}
	}
	j.runCopies()
}

// Loan is the job's memory, for its owner to account for.
func (j *Job) Loan() *admission.Loan { return &j.loan }

// collect waits for a job and fills the caller's slices.
func (j *Job) collect(c *device.Call) error {
	if err := j.Await(c); err != nil {
		return err
	}
	return j.deliver(c)
}

// deliver fills the caller's slices from a finished job.
func (j *Job) deliver(c *device.Call) error {
	if err := j.Verdict(); err != nil {
		return err
	}
	if err := j.Fetch(c, nil); err != nil {
		return err
	}
	j.CopyStaged(nil)
	return nil
}
