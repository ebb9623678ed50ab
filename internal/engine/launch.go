package engine

import (
	"errors"
	"slices"

	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/vkerr"
)

// launch takes a job to the device.
func (c *call) launch(j *job) error {
	if err := c.prepare(j); err != nil || j.finished.Load() {
		return err
	}
	return c.e.queue.submit(j)
}

// prepare does all that comes before the queue. A job without commands is finished afterwards.
func (c *call) prepare(j *job) error {
	if err := c.borrowSpaces(j); err != nil {
		return err
	}
	if err := c.streamIn(j); err != nil {
		return err
	}
	if err := c.borrowArena(j); err != nil {
		return err
	}
	if err := j.fill(); err != nil {
		return err
	}
	if len(j.plan.commands) > 0 {
		if err := c.until(c.e.queue.tryAdmit); err != nil {
			return err
		}
		key := frameKey(j)
		j.frame = c.e.frames.take(key)
		if err := j.frame.load(j, key); err != nil {
			j.dropFrame()
			return err
		}
		j.expected = j.frame.took
	}
	j.holds.retain() // for the device
	if j.plan.streamedOut == 0 {
		j.dropOwnerHold()
	}
	if j.frame == nil {
		j.finish(nil)
	}
	return nil
}

func (c *call) borrowSpaces(j *job) error {
	if j.parent != nil {
		return nil
	}
	j.memory = append(j.memory, nil)
	for _, s := range j.plan.spaces[arenaSpace+1:] {
		var buffer *memory.Buffer
		var err error
		if s.buffer != nil {
			buffer, err = s.buffer.memory, s.buffer.beginDeviceUse()
		} else {
			err = c.allocate(func() (err error) {
				buffer, err = c.e.scratch.Get(s.size)
				return err
			})
		}
		if err != nil {
			return err
		}
		j.memory = append(j.memory, buffer)
	}
	return nil
}

// borrowArena waits for staging memory, first taking it from finished results that nobody has collected.
func (c *call) borrowArena(j *job) error {
	if j.plan.spaces[arenaSpace].size == 0 || j.arena.Buffer != nil {
		return nil
	}
	var waitErr error
	err := c.allocate(func() (err error) {
		waitErr = c.until(func() bool {
			for err = j.takeArena(); isFull(err) && c.e.parked.evictOne(); {
				err = j.takeArena()
			}
			return !isFull(err)
		})
		return err
	})
	switch {
	case waitErr != nil:
		return waitErr
	case errors.Is(err, memory.ErrFull):
		return &vkerr.LimitError{Limit: "staging bytes", Need: j.plan.spaces[arenaSpace].size, Max: c.e.config.StagingBytes - c.e.config.RingBytes,
			Fix: "raise the staging limit, or put fewer kernels that can trap in one batch"}
	}
	return err
}

func isFull(err error) bool {
	return err != nil && errors.Is(err, memory.ErrFull) && !errors.Is(err, memory.ErrTooLarge)
}

func (j *job) takeArena() (err error) {
	j.arena, err = j.e.staging.Take(j.plan.spaces[arenaSpace].size)
	j.memory[arenaSpace] = j.arena.Buffer
	return err
}

func (j *job) arenaBytes(at region) []byte {
	if at.size == 0 {
		return nil
	}
	return j.arena.Buffer.Bytes()[at.offset : at.offset+at.size]
}

// fill reads the caller's inputs.
func (j *job) fill() error {
	j.push = slices.Grow(j.push[:0], int(j.plan.pushBytes))[:j.plan.pushBytes]
	clear(j.push)
	for _, m := range j.plan.pushes {
		copy(j.push[m.offset:], m.host)
	}
	if len(j.plan.fills) == 0 {
		return nil
	}
	for i := range j.plan.fills {
		m := &j.plan.fills[i]
		j.copies = hostcopy.Append(j.copies, j.arenaBytes(m.region), m.host)
	}
	j.runCopies()
	return j.e.failure(j.arena.Buffer.Flush(0, j.plan.spaces[arenaSpace].size))
}

func (j *job) runCopies() {
	j.e.copier.Run(j.copies)
	j.copies = emptied(j.copies)
}
