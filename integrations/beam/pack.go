package vkbeam

import (
	"encoding/binary"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// One core cannot copy as fast as a GPU takes data. So a long slice is only held while its batch is gathered, and several
// goroutines copy them all afterwards. Beam forbids changing a value that has been emitted, which makes that safe.
const (
	shortestHeld = 4 << 10
	// packerBytes is the least work that pays for another goroutine.
	packerBytes = 1 << 20
	maxPackers  = 4
)

var errChanged = mistake("col", "a slice was changed after it had been emitted, which Beam forbids",
	"have the DoFn before this transform emit a copy, or a new slice each time")

// A heldSlice is an element that is not yet in its batch's input.
type heldSlice struct {
	data []byte
	mark mark
}

// A mark is a few words from all over a slice. It shows most changes, such as a buffer that is filled again.
type mark [4]uint64

func markOf(data []byte) (m mark) {
	if len(data) >= shortestHeld {
		for i := range m {
			m[i] = binary.NativeEndian.Uint64(data[(len(data)-8)*i/(len(m)-1):])
		}
	}
	return m
}

func (b *batch) hold(data []byte) {
	if len(data) < shortestHeld {
		b.copies = appendDoubling(b.copies, data)
		data = b.copies[len(b.copies)-len(data):]
	}
	b.held = append(b.held, heldSlice{data, markOf(data)})
}

// appendDoubling copies far less than append, which grows a large slice by a quarter.
func appendDoubling(to, data []byte) []byte {
	if len(data) > cap(to)-len(to) {
		to = slices.Grow(to, max(len(data), len(to)))
	}
	return append(to, data...)
}

// pack fills the input and makes the output, each with room for the copies that may fill up the last part.
func (b *batch) pack() error {
	p := b.plan
	filler := p.Multiple * p.EntryBytes
	var packers sync.WaitGroup
	var changed atomic.Bool
	if p.In.IsSlice {
		b.input = slices.Grow(b.input, b.inputBytes+filler)[:b.inputBytes]
		count := min(1+b.inputBytes/packerBytes, maxPackers, runtime.GOMAXPROCS(0))
		for share := range count {
			packers.Go(func() {
				for i := b.count * share / count; i < b.count*(share+1)/count; i++ {
					room := b.input[b.inputAt(i):b.inputAt(i+1)]
					n := copy(room, b.held[i].data)
					clear(room[n:])
					if markOf(room[:n]) != b.held[i].mark {
						changed.Store(true)
					}
				}
			})
		}
	}
	size := b.outputAt(b.count) + p.outputBytes(p.Multiple, filler)
	b.output = slices.Grow(b.output, size)[:size]
	packers.Wait()
	clear(b.held)
	if changed.Load() {
		return errChanged
	}
	return nil
}
