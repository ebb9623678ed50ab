package engine

import (
	"cmp"
	"context"
	"math"
	"sync"
	"sync/atomic"

	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Buffer is a resident buffer, or, without an engine, a temporary one that each launch makes anew.
type Buffer struct {
	e      *Engine
	id     uint64
	size   uint64
	memory *memory.Buffer
	// refs counts the handle and the plans that use the buffer.
	refs  refCount
	freed atomic.Bool
	// hidden keeps a buffer of the engine's own out of the count of resident ones.
	hidden bool
	// turns is nil unless the host may access the buffer in place.
	turns *turns
}

// turns keeps the host and the device from using a mapped buffer at once.
type turns struct {
	mu   sync.Mutex
	jobs int
	host bool
}

// View is a byte range of a buffer. Its fields are private because resident.Buffer shares them.
type View struct {
	buffer       *Buffer
	offset, size uint64
	// err is what was wrong when the view was made. Every use reports it.
	err error
}

func (b *Buffer) isTemp() bool { return b.e == nil }

func (b *Buffer) isMapped() bool { return b.turns != nil }

func (b *Buffer) refusal(reason vkerr.Reason) error {
	return &vkerr.HandleError{Kind: "buffer", Owner: b.e.generation, ID: b.id, Reason: reason}
}

func (b *Buffer) retainFor(e *Engine) error {
	if b.e != e {
		return b.e.foreign("buffer", b.id)
	}
	if b.freed.Load() || !b.refs.retain() {
		return b.refusal(vkerr.Freed)
	}
	return nil
}

func (b *Buffer) release() {
	if b.refs.release() {
		b.memory.Free()
		b.count(-1)
	}
}

func (b *Buffer) count(change int64) {
	if !b.hidden {
		b.e.counters.residentBuffers.Add(change)
		b.e.counters.residentBytes.Add(change * int64(b.size))
	}
}

func (b *Buffer) beginDeviceUse() error {
	if !b.isMapped() {
		return nil
	}
	b.turns.mu.Lock()
	defer b.turns.mu.Unlock()
	if b.turns.host {
		return b.refusal(vkerr.Mapped)
	}
	b.turns.jobs++
	return nil
}

func (b *Buffer) endDeviceUse() {
	if b.isMapped() {
		b.turns.mu.Lock()
		b.turns.jobs--
		b.turns.mu.Unlock()
		b.e.progress.signal()
	}
}

func (e *Engine) checkBufferSize(size uint64) error {
	if limit := alignDown(e.adapter.Limits.MaxBufferSize, wordBytes); size > limit {
		return &vkerr.LimitError{Limit: "maxBufferSize", Need: size, Max: limit, Fix: "split the data over several buffers"}
	}
	return nil
}

func checkLength(size int64) error {
	if size < 0 || size == math.MaxInt64 {
		return &vkerr.RangeError{Length: size}
	}
	return nil
}

// NewTemp makes a buffer that exists only during a launch.
func NewTemp(size int64, err error) *View {
	if err == nil {
		err = checkLength(size)
	}
	return &View{buffer: &Buffer{size: uint64(max(size, 0))}, size: uint64(max(size, 0)), err: err}
}

// NewBuffer makes a resident buffer that starts with the given bytes, and zeros after them.
func (e *Engine) NewBuffer(ctx context.Context, size int64, usage memory.Usage, contents []byte) (*View, error) {
	c, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer c.end()
	if err := checkLength(size); err != nil {
		return nil, err
	}
	return c.newBuffer(&Buffer{size: uint64(size)}, usage, contents)
}

// newBuffer gives a buffer its memory and its first contents.
func (c *call) newBuffer(b *Buffer, usage memory.Usage, contents []byte) (*View, error) {
	e := c.e
	b.e, b.id = e, e.lastID.Add(1)
	if err := e.checkBufferSize(b.size); err != nil {
		return nil, err
	}
	err := c.allocate(func() (err error) {
		b.memory, err = e.allocator.NewBuffer(wordSized(b.size), usage)
		return err
	})
	if err != nil {
		return nil, err
	}
	if usage == memory.Host {
		b.turns = &turns{}
	}
	b.refs.start()
	b.count(1)

	view := &View{buffer: b, size: b.size}
	if err := c.initialise(view, contents); err != nil {
		b.release()
		return nil, err
	}
	return view, nil
}

// initialise does not wait, since whatever uses the buffer follows in the queue.
func (c *call) initialise(view *View, contents []byte) error {
	var work Work
	fill := Replace(view, contents)
	work.Transfer(&fill)
	j, err := c.newJob(&work, forRun)
	if err != nil {
		return err
	}
	defer j.abandon()
	return c.launch(j)
}

var errNilBuffer = &vkerr.ArgumentError{Name: "buffer", Problem: "it is nil", Fix: "pass a buffer from package resident"}

func (v *View) check() error {
	if v == nil || v.buffer == nil {
		return errNilBuffer
	}
	return v.err
}

func (v *View) endsWithBuffer() bool { return v.offset+v.size == v.buffer.size }

// endsOnWord reports whether rounding the view up to whole words takes in nothing but padding.
func (v *View) endsOnWord() bool { return v.endsWithBuffer() || (v.offset+v.size)%wordBytes == 0 }

func (v *View) isWholeWords() bool { return v.offset%wordBytes == 0 && v.endsOnWord() }

// paddedSize is the size with the padding of the buffer, if the view reaches that.
func (v *View) paddedSize() uint64 {
	if v.endsWithBuffer() {
		return wordSized(v.buffer.size) - v.offset
	}
	return v.size
}

// Size is the view's length in bytes.
func (v *View) Size() int64 {
	if v == nil {
		return 0
	}
	return int64(v.size)
}

// Part gives the bytes [from, to) of a view. If they do not lie in it, or err is set, every use of the result fails.
func (v *View) Part(from, to int64, err error) *View {
	var length int64
	if from >= 0 && to >= from {
		length = to - from
	}
	invalid := &View{buffer: &Buffer{}, size: uint64(length), err: cmp.Or(v.check(), err)}
	switch {
	case invalid.err != nil:
	case to < from || !within(from, length, v.size):
		invalid.err = &vkerr.RangeError{Offset: from, Length: max(to, 0) - max(from, 0), Size: int64(v.size)}
	default:
		return &View{buffer: v.buffer, offset: v.offset + uint64(from), size: uint64(length)}
	}
	return invalid
}

// Engine finds the engine of a resident buffer.
func (v *View) Engine() (*Engine, error) {
	if err := v.check(); err != nil {
		return nil, err
	}
	if v.buffer.isTemp() {
		return nil, &vkerr.ArgumentError{Name: "buffer", Problem: "a Temp exists only while a batch runs",
			Fix: "use it in a batch, or make a buffer with resident.New"}
	}
	return v.buffer.e, nil
}

// Free ends the handle. The memory goes once no plan uses it.
func (v *View) Free() error {
	e, err := v.Engine()
	if err != nil {
		return err
	}
	if !v.buffer.freed.CompareAndSwap(false, true) {
		return v.buffer.refusal(vkerr.Freed)
	}
	v.buffer.release()
	return e.Err()
}

// Access waits until the device has finished with a mapped buffer, and shows its memory.
func (v *View) Access(ctx context.Context, show func([]byte) error) error {
	e, err := v.Engine()
	if err != nil {
		return err
	}
	c, err := e.begin(ctx)
	if err != nil {
		return err
	}
	defer c.end()
	b := v.buffer
	if err := b.retainFor(e); err != nil {
		return err
	}
	defer b.release()
	if !b.isMapped() {
		return &vkerr.ArgumentError{Name: "buffer", Problem: "it is in device memory", Fix: "make it with resident.NewMapped, or use Upload and Download"}
	}
	if err := c.until(b.turns.takeForHost); err != nil {
		return err
	}
	defer e.progress.signal()
	defer b.turns.giveBack()
	if err := cmp.Or(e.Err(), e.failure(b.memory.Invalidate(v.offset, v.size))); err != nil {
		return err
	}
	err = show(b.memory.Bytes()[v.offset : v.offset+v.size : v.offset+v.size])
	return cmp.Or(e.failure(b.memory.Flush(v.offset, v.size)), err)
}

func (t *turns) takeForHost() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	free := t.jobs == 0 && !t.host
	t.host = t.host || free
	return free
}

func (t *turns) giveBack() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.host = false
}
