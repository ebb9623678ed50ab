package submission

import (
	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/admission"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/reuse"
)

// stream moves bytes between the host and a job's device memory in chunks. They take the slots of the job's window in
// rotation, so that a transfer of any size needs little staging memory, and the host copies one while the device
// copies another.
type stream struct {
	plan.Chunker
	job *Job
	// slots holds the chunk that is under way in each, or nil.
	slots [admission.WindowChunks]*Job
}

func (j *Job) windowSlots() uint64 { return align.CeilDiv(j.need.Window, j.queue.lender.ChunkBytes) }

// streamIn sends a reserved job's large inputs ahead of it. It does not wait for the last chunks, as the job follows
// them. If they go to a resident buffer, the first is the call's commit point.
func (j *Job) streamIn(c *device.Call) error {
	if len(j.plan.StreamsIn) == 0 {
		return nil
	}
	if j.plan.StreamsIntoResidents() {
		if plan.StreamedBytes(j.plan.StreamsIn) > j.need.Window {
			if err := j.probe(c); err != nil {
				return err
			}
		}
		if err := c.Expired(); err != nil {
			return err
		}
		c.Commit()
	}
	s := stream{job: j, Chunker: plan.Chunker{Moves: j.plan.StreamsIn, Whole: j.plan, Inwards: true}}
	return s.pump(c)
}

// probe reads one word of the job's memory. So the call waits for a busy or hung device while giving up costs nothing.
func (j *Job) probe(c *device.Call) error {
	word := j.plan.StreamsIn[0].To(make([]byte, align.Word))
	word.Region = word.Part(0, align.Word)
	s := stream{job: j, Chunker: plan.Chunker{Moves: []plan.Move{word}}}
	return s.pump(c)
}

// Fetch copies out the outputs that a finished job has left in device memory. It may be repeated after a failure.
// The arrival of the first chunk is the call's commit point.
func (j *Job) Fetch(c *device.Call, to Destination) error {
	if j.plan.StreamedOut == 0 {
		return nil
	}
	defer c.Settle()
	if err := j.queue.awaitFlight(c, j.lastChunk); err != nil { // those of a fetch that was cut short
		return err
	}
	defer func() { j.fetches = reuse.Emptied(j.fetches) }()
	for i, output := range j.plan.Outputs {
		if output.Space != plan.Arena {
			if to != nil {
				output = output.To(to(i))
			}
			if len(output.Host) > 0 || j.plan.PictureOf(&output) != nil {
				j.fetches = append(j.fetches, output)
			}
		}
	}
	s := stream{job: j, Chunker: plan.Chunker{Moves: j.fetches, Whole: j.plan}}
	return s.pump(c)
}

func (s *stream) pump(c *device.Call) error {
	defer func() {
		for _, chunk := range s.slots {
			if chunk != nil {
				chunk.Abandon()
			}
		}
	}()
	slots, slot := s.job.windowSlots(), uint64(0)
	for ; len(s.Moves) > 0; slot = (slot + 1) % slots {
		if err := c.Expired(); err != nil {
			return err
		}
		if err := s.vacate(c, slot); err != nil {
			return err
		}
		if err := s.send(slot); err != nil {
			return err
		}
	}
	for i := uint64(0); i < slots && !s.Inwards; i++ {
		if err := s.vacate(c, (slot+i)%slots); err != nil {
			return err
		}
	}
	return nil
}

func (s *stream) vacate(c *device.Call, slot uint64) error {
	chunk := s.slots[slot]
	if chunk == nil {
		return nil
	}
	s.slots[slot] = nil
	defer chunk.Abandon()
	if err := chunk.Await(c); err != nil {
		return err
	}
	c.Commit()
	return chunk.deliver(c)
}

// send puts the next chunk through a slot. A chunk has no loan or pins of its own.
func (s *stream) send(slot uint64) error {
	j, q := s.job, s.job.queue
	chunk, offset := q.newJob(), slot*q.lender.ChunkBytes
	s.slots[slot] = chunk
	chunk.staged, chunk.follows = plan.Region{Offset: offset, Size: min(q.lender.ChunkBytes, j.need.Window-offset)}, true
	chunk.memory = append(append(chunk.memory, j.loan.Window.Buffer), j.memory[plan.Arena+1:]...)
	s.Next(chunk.plan, chunk.staged)
	if j.log != nil {
		chunk.profile(j)
	}
	chunk.state.move(idle, checked)
	chunk.state.move(checked, reserved)
	if err := chunk.load(); err != nil {
		return err
	}
	err := q.submit(chunk)
	if err == nil {
		j.lastChunk = chunk.flight
	} else if chunk.state.get() == stranded {
		j.state.move(j.state.get(), stranded)
	}
	return err
}
