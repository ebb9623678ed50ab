package memory

import (
	"sync"
	"sync/atomic"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/vk"
)

var lastSerial atomic.Uint64

// Buffer is a VkBuffer with its memory. One from NewImage or GetImage has an [Image] in its place.
type Buffer struct {
	allocator *Allocator
	handle    vk.Buffer
	image     *Image
	size      uint64
	serial    uint64
	block     *block
	span      span
	bytes     []byte
	address   atomic.Uint64 // 0 until it is asked for

	pool  *Pool // nil unless a pool made it; the pool's lock guards the rest
	state poolState
	links [2]links
}

// Handle returns the Vulkan buffer, which starts at offset 0 and belongs to this Buffer alone. It is 0 for an image.
func (b *Buffer) Handle() vk.Buffer { return b.handle }

// Size returns the size in bytes. That of a buffer from a Pool may be more than was asked for.
func (b *Buffer) Size() uint64 { return b.size }

// Bytes returns the buffer's memory, or nil if it is not mapped. The slice must not be used after Free.
func (b *Buffer) Bytes() []byte { return b.bytes }

// Serial returns a number, never 0, that no other buffer of this process has had or will have. Vulkan reuses handles,
// so a cache of descriptors must be keyed by this instead.
func (b *Buffer) Serial() uint64 { return b.serial }

// Address returns the buffer's device address, or 0 on a device without the feature bufferDeviceAddress.
func (b *Buffer) Address() uint64 {
	if a := b.allocator; a.addressable && b.image == nil && b.address.Load() == 0 {
		b.address.Store(a.context.Table.GetBufferDeviceAddress(a.context.Device,
			&vk.BufferDeviceAddressInfo{SType: vk.StructureTypeBufferDeviceAddressInfo, Buffer: b.handle}))
	}
	return b.address.Load()
}

// Flush makes the host's writes to a range visible to work submitted later. The range is cut at the buffer's end. On
// non-coherent memory it is widened to whole atoms (vk.Limits.NonCoherentAtomSize), but never into another buffer; on
// coherent or unmapped memory Flush does nothing.
func (b *Buffer) Flush(offset, size uint64) error {
	return b.synchronise("vkFlushMappedMemoryRanges", b.allocator.context.Table.FlushMappedMemoryRanges, offset, size)
}

// Invalidate makes the device's finished writes to a range visible to the host, and loses the host's unflushed ones.
// It treats the range as Flush does.
func (b *Buffer) Invalidate(offset, size uint64) error {
	return b.synchronise("vkInvalidateMappedMemoryRanges", b.allocator.context.Table.InvalidateMappedMemoryRanges, offset, size)
}

var scratchRanges = sync.Pool{New: func() any { return new([1]vk.MappedMemoryRange) }}

func (b *Buffer) synchronise(name string, call func(vk.Device, []vk.MappedMemoryRange) vk.Result, offset, size uint64) error {
	if b.block.coherent || b.bytes == nil || size == 0 || offset >= b.size {
		return nil
	}
	context := b.allocator.context
	atom := context.Adapter.Limits.NonCoherentAtomSize
	start, end := offset/atom*atom, align.Up(offset+min(size, b.size-offset), atom)
	ranges := scratchRanges.Get().(*[1]vk.MappedMemoryRange)
	ranges[0] = vk.MappedMemoryRange{SType: vk.StructureTypeMappedMemoryRange, Memory: b.block.memory, Offset: b.span.offset + start, Size: end - start}
	r := call(context.Device, ranges[:])
	scratchRanges.Put(ranges)
	if r != vk.Success {
		return remedy.Errorf("free memory and try again", "%s: %w", name, r)
	}
	return nil
}

// Free destroys the buffer, also one from a Pool. Freeing it again does nothing.
func (b *Buffer) Free() {
	if b.pool == nil {
		b.destroy()
		return
	}
	b.pool.mu.Lock()
	defer b.pool.mu.Unlock()
	b.pool.drop(b)
}

func (b *Buffer) destroy() {
	b.allocator.mu.Lock()
	defer b.allocator.mu.Unlock()
	b.allocator.destroyBuffer(b)
}

func (b *Buffer) destroyHandle() {
	if b.image != nil {
		b.image.destroy()
	} else {
		b.allocator.context.Table.DestroyBuffer(b.allocator.context.Device, b.handle)
	}
}
