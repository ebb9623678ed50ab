package engine

import "github.com/vkcompute/vkcompute/internal/hostcopy"

// verdict says whether a finished job's outputs may be read, and makes them visible to the host.
func (j *job) verdict() error {
	if lost := j.e.lost.Load(); lost != nil {
		return lost // a fence can signal over memory that the loss has left undefined
	}
	size := j.plan.spaces[arenaSpace].size
	if j.err != nil || size == 0 {
		return j.err
	}
	if err := j.arena.Buffer.Invalidate(0, size); err != nil {
		return j.e.failure(err)
	}
	for i := range j.plan.sidecars {
		if err := j.plan.sidecars[i].check(j.arena.Buffer.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// copyStaged copies out the outputs that are in the arena, and gives the arena back. A nil destination skips one.
func (j *job) copyStaged(destination func(output int) []byte) {
	if j.arena.Buffer == nil {
		return
	}
	for i := range j.plan.outputs {
		if at := j.plan.outputs[i].region; at.space == arenaSpace {
			if into := destination(i); len(into) > 0 {
				j.copies = hostcopy.Append(j.copies, into, j.arenaBytes(at))
			}
		}
	}
	j.runCopies()
	j.dropArena()
}

func (j *job) callersSlice(output int) []byte { return j.plan.outputs[output].into }

// collect waits for a job and fills the caller's slices.
func (c *call) collect(j *job) error {
	if err := c.await(j); err != nil {
		return err
	}
	if err := j.verdict(); err != nil {
		return err
	}
	j.copyStaged(j.callersSlice)
	return c.streamOut(j, j.callersSlice)
}
