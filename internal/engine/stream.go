package engine

import "github.com/vkcompute/vkcompute/internal/hazard"

// streamDepth is how many chunks of one transfer are under way: enough to keep the bus busy while the host copies.
const streamDepth = 4

// stream moves bytes between the host and a job's device memory in chunks, so that a transfer of any size needs
// little staging memory, and the host copies one chunk while the device copies another.
type stream struct {
	parent  *job
	inwards bool
	moves   []move
	// done is how many bytes of moves[0] are in chunks already.
	done uint64

	window [streamDepth]*job // oldest first
	count  int
}

// streamIn sends a job's large inputs ahead of it. It does not wait for the last chunks, as the job follows them.
func (c *call) streamIn(j *job) error {
	if len(j.plan.streamsIn) == 0 {
		return nil
	}
	s := stream{parent: j, inwards: true, moves: j.plan.streamsIn}
	return c.pump(&s)
}

// streamOut fetches the outputs that a finished job has left in device memory.
func (c *call) streamOut(j *job, destination func(output int) []byte) error {
	if j.plan.streamedOut == 0 {
		return nil
	}
	for i := range j.plan.outputs {
		if at := j.plan.outputs[i].region; at.space != arenaSpace {
			if into := destination(i); into != nil {
				j.fetches = append(j.fetches, move{at, into})
			}
		}
	}
	c.finishing = true
	s := stream{parent: j, moves: j.fetches}
	err := c.pump(&s)
	c.finishing, j.fetches = false, emptied(j.fetches)
	return err
}

func (c *call) pump(s *stream) error {
	defer func() {
		for _, chunk := range s.window[:s.count] {
			chunk.abandon()
		}
	}()
	for len(s.moves) > 0 {
		if err := c.expired(); err != nil {
			return err
		}
		chunk := s.nextChunk()
		err := c.makeRoom(s, chunk)
		if err != nil {
			chunk.abandon()
			return err
		}
		s.window[s.count] = chunk
		s.count++
		if err := c.launch(chunk); err != nil {
			return err
		}
	}
	for !s.inwards && s.count > 0 {
		if err := c.collectOldest(s); err != nil {
			return err
		}
	}
	return nil
}

// makeRoom collects chunks until the next has a place in the window, and either has its arena or is alone.
// A stream that waited for staging memory while it held some could deadlock with another.
func (c *call) makeRoom(s *stream, next *job) error {
	for s.count == streamDepth || s.count > 0 && next.takeArena() != nil {
		if err := c.collectOldest(s); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) collectOldest(s *stream) error {
	oldest := s.window[0]
	s.count = copy(s.window[:], s.window[1:s.count])
	defer oldest.abandon()
	return c.collect(oldest)
}

// nextChunk plans a job that moves the next bytes through its arena.
func (s *stream) nextChunk() *job {
	e := s.parent.e
	chunk := jobs.Get().(*job)
	p := &chunk.own
	s.parent.holds.retain()
	chunk.parent, chunk.memory = s.parent, append(chunk.memory, nil)
	chunk.memory = append(chunk.memory, s.parent.memory[arenaSpace+1:]...)

	var used uint64
	for len(s.moves) > 0 && used < e.chunkBytes {
		m := s.moves[0]
		size := min(m.size-s.done, e.chunkBytes-used)
		device, staged := m.part(s.done, size), region{arenaSpace, used, size}
		if m.host != nil {
			m.host = m.host[s.done : s.done+size]
		}
		if s.inwards {
			p.fills = append(p.fills, move{staged, m.host})
			p.commands = append(p.commands, command{kind: commandCopy, to: device, from: staged})
		} else {
			p.outputs = append(p.outputs, output{staged, m.host})
			p.commands = append(p.commands, command{kind: commandCopy, to: staged, from: device})
		}
		used = alignUp(used+size, cacheLine)
		if s.done += size; s.done == m.size {
			s.moves, s.done = s.moves[1:], 0
		}
	}
	if !s.inwards {
		p.hostAwaits = hazard.Transfer.Set()
	}
	// All chunks have one size, so that they reuse each other's memory.
	p.spaces = append(p.spaces, space{size: e.chunkBytes})
	return chunk.start(e, p)
}
