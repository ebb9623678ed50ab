package submission

import (
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/printing"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
)

// awaitPrinter comes before jobs reserve anything. It keeps them back if they print while the printer is far behind.
func (q *Queue) awaitPrinter(c *device.Call, jobs ...*Job) error {
	for _, j := range jobs {
		if j.plan.Prints() {
			return q.Printer.AwaitRoom(c)
		}
	}
	return nil
}

// print gives the printer the log of a job whose flight has just ended, whether or not it still has an owner.
func (j *Job) print() {
	d, arena, at := j.queue.device, j.memory[plan.Arena], j.plan.PrintLog()
	if d.Lost() != nil {
		return
	}
	var words []uint32
	err := arena.Invalidate(at.Offset, at.Size)
	if err == nil {
		words, err = rawbytes.Elements[uint32](arena.Bytes()[at.Offset : at.Offset+at.Size])
	}
	if err != nil {
		j.err = d.Failure(err)
	} else if log := j.plan.Printed(words); log != nil {
		j.printed = j.queue.Printer.Add(log)
	}
}

// Printed is the ticket for the job's lines. It is nil until the job has finished.
func (j *Job) Printed() printing.Ticket {
	if !j.IsFinished() {
		return nil
	}
	return j.printed
}
