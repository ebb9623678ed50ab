package submission

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/engine/admission"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/profiling"
	"github.com/vkcompute/vkcompute/internal/engine/reuse"
	"github.com/vkcompute/vkcompute/internal/hostcopy"
)

// measure works out all that the job will hold, chunks included, so that it never asks for more once it has begun.
func (j *Job) measure() {
	p, need, chunkBytes := j.plan, &j.need, j.queue.lender.ChunkBytes
	need.Arena, need.Images = p.Spaces[plan.Arena].Size, p.Images
	for _, s := range p.Spaces[plan.Arena+1:] {
		if s.Buffer == nil && s.Image == 0 {
			need.Scratch = append(need.Scratch, s.Size)
		}
	}
	streamed := plan.StreamedBytes(p.StreamsIn)
	if p.StreamedOut > 0 {
		streamed = max(streamed, plan.StreamedBytes(p.Outputs))
	}
	need.Window = min(streamed, admission.WindowChunks*chunkBytes)
	need.Places = j.windowSlots()
	if len(p.Commands) > 0 {
		need.Places++
	}
}

// reserve waits for all that a checked job needs.
func (j *Job) reserve(c *device.Call) error {
	began := j.log.Now()
	err := j.queue.lender.Lend(c, &j.need, &j.loan)
	if j.log.Spent(profiling.Reserve, began); err != nil {
		return err
	}
	return j.moveIn()
}

// moveIn takes a job that has just got its loan as far as it can go unseen by the device.
func (j *Job) moveIn() error {
	j.state.move(checked, reserved)
	j.memory = append(j.memory, j.loan.Arena.Buffer)
	scratch := j.loan.Scratch
	for _, s := range j.plan.Spaces[plan.Arena+1:] {
		if s.Buffer != nil {
			j.memory = append(j.memory, s.Buffer.Memory())
		} else if s.Image != 0 {
			j.memory = append(j.memory, j.loan.Scratch[len(j.need.Scratch)+int(s.Image)-1])
		} else {
			j.memory, scratch = append(j.memory, scratch[0]), scratch[1:]
		}
	}
	j.staged, j.follows = plan.Region{Size: j.need.Arena}, len(j.plan.StreamsIn) > 0 || j.plan.UsesResidents()
	return j.load()
}

// load reads the caller's inputs, and gets the commands into a frame.
func (j *Job) load() error {
	if err := j.fill(); err != nil || len(j.plan.Commands) == 0 {
		return err
	}
	defer j.log.Spent(profiling.Encode, j.log.Now())
	key := frameKey(j)
	j.frame = j.queue.frames.take(key)
	err := j.frame.load(j, key)
	j.expected = j.frame.took
	return err
}

func (j *Job) fill() error {
	j.push = slices.Grow(j.push[:0], int(j.plan.PushBytes))[:j.plan.PushBytes]
	clear(j.push)
	for _, m := range j.plan.Pushes {
		copy(j.push[m.Offset:], m.Host)
	}
	if len(j.plan.Fills) == 0 {
		return nil
	}
	defer j.log.Spent(profiling.CopyIn, j.log.Now())
	arena := j.memory[plan.Arena].Bytes()
	for i := range j.plan.Fills {
		m := &j.plan.Fills[i]
		if picture := j.plan.PictureOf(m); picture != nil {
			j.conversion.Run(j.queue.copier, picture, arena[m.Offset:m.Offset+m.Size], true)
		} else {
			j.copies = hostcopy.Append(j.copies, arena[m.Offset:m.Offset+m.Size], m.Host)
		}
	}
	j.runCopies()
	return j.FlushArena()
}

// FlushArena makes the host's writes reach memory that is not coherent.
func (j *Job) FlushArena() error {
	if j.staged.Size == 0 {
		return nil
	}
	return j.queue.device.Failure(j.memory[plan.Arena].Flush(j.staged.Offset, j.staged.Size))
}

func (j *Job) runCopies() {
	j.queue.copier.Run(j.copies)
	j.copies = reuse.Emptied(j.copies)
}
