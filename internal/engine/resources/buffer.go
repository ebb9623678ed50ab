// Package resources holds the buffers and textures that stay on a device, and knows who is using each.
//
// A buffer's memory lives while its handle is not freed or some plan has it pinned. A mapped buffer is used either
// by jobs or by the host, never both. Package resident is the public face of this one.
package resources

import (
	"sync/atomic"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Census counts buffers that have memory.
type Census struct {
	Buffers, Bytes atomic.Int64
}

// Buffer is a resident buffer or, without a device, a temporary one that each job makes anew.
type Buffer struct {
	device *device.Device
	id     uint64
	size   uint64
	memory *memory.Buffer
	census *Census
	// refs counts the handle and the pins.
	refs  coord.RefCount
	freed atomic.Bool
	// users is nil unless the buffer is mapped.
	users *users
	// uncleared marks a temporary that starts with whatever its memory held.
	uncleared bool
	// spec is set if the memory holds a texture.
	spec *Spec
}

// New makes a buffer that has no memory until Allocate. That is enough to plan work on it.
func New(d *device.Device, size int64, usage memory.Usage) (*Buffer, error) {
	if err := checkLength(size); err != nil {
		return nil, err
	}
	if err := CheckSize(&d.Adapter.Limits, uint64(size)); err != nil {
		return nil, err
	}
	b := &Buffer{device: d, id: d.NewID(), size: uint64(size)}
	if usage == memory.Host {
		b.users = new(users)
	}
	return b, nil
}

// CheckSize refuses a buffer that the device cannot make.
func CheckSize(limits *vk.Limits, size uint64) error {
	if limit := align.Down(limits.MaxBufferSize, align.Word); size > limit {
		return &vkerr.LimitError{Limit: "maxBufferSize", Need: size, Max: limit, Fix: "split the data over several buffers"}
	}
	return nil
}

// Allocate gives the buffer memory with undefined contents, and counts it until that is released.
func (b *Buffer) Allocate(census *Census) (err error) {
	usage := memory.Device
	if b.IsMapped() {
		usage = memory.Host
	}
	if b.spec != nil {
		b.memory, err = b.device.Allocator.NewImage(b.spec.Image)
	} else {
		b.memory, err = b.device.Allocator.NewBuffer(align.Words(b.size), usage)
	}
	if err != nil {
		return b.device.Failure(err)
	}
	b.census = census
	b.refs.Start()
	b.count(1)
	return nil
}

func (b *Buffer) count(change int64) {
	b.census.Buffers.Add(change)
	b.census.Bytes.Add(change * int64(b.size))
}

func (b *Buffer) ID() uint64 { return b.id }

func (b *Buffer) Size() uint64 { return b.size }

func (b *Buffer) IsTemp() bool { return b.device == nil }

func (b *Buffer) IsUncleared() bool { return b.uncleared }

func (b *Buffer) IsMapped() bool { return b.users != nil }

func (b *Buffer) Memory() *memory.Buffer { return b.memory }

// Whole views all of the buffer.
func (b *Buffer) Whole() *View { return &View{buffer: b, size: b.size} }

// Kind is "buffer" or "texture".
func (b *Buffer) Kind() string {
	if b.spec != nil {
		return "texture"
	}
	return "buffer"
}

func (b *Buffer) free() error {
	if !b.freed.CompareAndSwap(false, true) {
		return b.refusal(vkerr.Freed)
	}
	b.Unpin()
	return b.device.Err()
}

func (b *Buffer) refusal(reason vkerr.Reason) error {
	return &vkerr.HandleError{Kind: b.Kind(), Owner: b.device.Generation, ID: b.id, Reason: reason}
}

// UsableOn refuses a resident buffer that is freed or belongs to another generation.
func (b *Buffer) UsableOn(generation uint64) error {
	switch {
	case b.device.Generation != generation:
		return b.device.Foreign(b.Kind(), b.id)
	case b.freed.Load():
		return b.refusal(vkerr.Freed)
	}
	return nil
}

// Pin keeps the memory until Unpin. It fails if that is gone already.
func (b *Buffer) Pin() error {
	if !b.refs.Retain() {
		return b.refusal(vkerr.Freed)
	}
	return nil
}

func (b *Buffer) Unpin() {
	if b.refs.Release() {
		b.memory.Free()
		b.count(-1)
	}
}
