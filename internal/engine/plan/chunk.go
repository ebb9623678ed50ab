package plan

import (
	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/hazard"
)

// Chunker cuts transfers that are too large for the arena into plans of their own. Each moves the next bytes between
// its part of a window of staging memory, which stands in for the arena, and the spaces of the whole plan.
type Chunker struct {
	// Moves is what is left to do.
	Moves []Move
	// Whole has the pictures of the moves.
	Whole   *Plan
	Inwards bool
	// done is how many bytes of Moves[0] are in chunks already.
	done uint64
}

// StreamedBytes is the room that chunks take for the moves that lie outside the arena.
func StreamedBytes(moves []Move) (total uint64) {
	for i := range moves {
		if moves[i].Space != Arena {
			total += align.Up(moves[i].Size, align.CacheLine)
		}
	}
	return total
}

// Next fills an empty plan with a chunk that passes through slot, whose size is a multiple of a cache line.
func (c *Chunker) Next(into *Plan, slot Region) {
	for used := uint64(0); len(c.Moves) > 0 && used < slot.Size; {
		m := c.Moves[0]
		size := min(m.Size-c.done, slot.Size-used)
		device, staged := m.Part(c.done, size), slot.Part(used, size)
		if m.Host != nil {
			m.Host = m.Host[c.done : c.done+size]
		}
		if m.origin >= firstPicture {
			part := *c.Whole.PictureOf(&m)
			part.Skip = c.done
			m.origin = into.addPicture(part)
		}
		if c.Inwards {
			into.Fills = append(into.Fills, Move{Region: staged, Host: m.Host, origin: m.origin})
			into.Commands = append(into.Commands, Command{Kind: CommandCopy, Errand: Errand{m.step, TaskUpload}, To: device, From: staged})
		} else {
			into.Outputs = append(into.Outputs, Move{Region: staged, Host: m.Host, origin: m.origin})
			into.Commands = append(into.Commands, Command{Kind: CommandCopy, Errand: Errand{m.step, TaskDownload}, To: staged, From: device})
			into.HostAwaits = hazard.Transfer.Set()
		}
		used = align.Up(used+size, align.CacheLine)
		if c.done += size; c.done == m.Size {
			c.Moves, c.done = c.Moves[1:], 0
		}
	}
}
