// Package memory makes Vulkan buffers and images, for programs that call Vulkan themselves through package vk.
// To keep data on the GPU for vkcompute's kernels, use package resident.
//
// An [Allocator] picks a memory type from a buffer's [Usage] and cuts the buffer from a larger block, because Vulkan
// allocations are slow and may be limited to 4,096. A [Pool] keeps buffers for reuse, so that steady work makes no
// Vulkan call at all.
//
// Nothing here knows what the GPU is doing: free a buffer, or put it back, only once no submitted work uses it.
// Buffers are never cleared. Every type is safe for concurrent use, except that a buffer must not be used while or
// after it is freed.
package memory

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/vk"
)

var (
	// ErrClosed means that the allocator is closed.
	ErrClosed = remedy.Errorf("make buffers before closing it", "the allocator is closed")
	// ErrTooLarge means that a buffer is beyond a limit, so that freeing others would not help.
	ErrTooLarge = errors.New("buffer too large")
)

const (
	// Blocks start small, so that a short program pins little memory, and double with each one held.
	firstBlockSize = 4 << 20
	blockDoublings = 4
	// A buffer above this size gets an allocation of its own.
	dedicatedSize = firstBlockSize << blockDoublings / 2

	everyUse = vk.BufferUsageStorageBuffer | vk.BufferUsageUniformBuffer | vk.BufferUsageIndirectBuffer |
		vk.BufferUsageStorageTexelBuffer | vk.BufferUsageUniformTexelBuffer | vk.BufferUsageTransferSrc | vk.BufferUsageTransferDst
)

// Stats counts what an allocator holds. Idle buffers in pools count as buffers.
type Stats struct {
	Buffers        int
	BufferBytes    uint64 // with padding
	Allocations    int    // Vulkan allocations
	AllocatedBytes uint64
	PeakBytes      uint64 // the most that AllocatedBytes has been
}

// Allocator makes the buffers of one device.
type Allocator struct {
	context *vk.Context
	ranked  [Host + 1][]uint32
	// addressable says that the device has buffer addresses. Every buffer then gets one, since blocks are shared.
	addressable bool

	mu        sync.Mutex // guards what follows, and is taken after a pool's
	blocks    []*block
	heapBytes [len(vk.PhysicalDeviceMemoryProperties{}.MemoryHeaps)]uint64
	pools     []*Pool
	stats     Stats
	closed    bool
}

// NewAllocator returns an allocator that holds no memory yet. Close it before the context.
func NewAllocator(context *vk.Context) *Allocator {
	return &Allocator{context: context, addressable: shaderfeature.Of(context.Adapter).Has(shaderfeature.BufferAddresses), ranked: [...][]uint32{
		Device: rankTypes(&context.Memory, Device),
		Host:   rankTypes(&context.Memory, Host),
	}}
}

// NewBuffer makes a buffer that serves as storage, uniform, texels, indirect arguments, and either end of a copy. Its
// contents are undefined. When the best memory type is full, the pools' idle buffers go first, then other types are
// tried. An error wraps ErrClosed or a vk.Result; one for a size beyond the device's limit also wraps ErrTooLarge.
func (a *Allocator) NewBuffer(size uint64, usage Usage) (*Buffer, error) {
	if usage > Host {
		return nil, remedy.Errorf("pass memory.Device or memory.Host", "unknown buffer usage %d", uint8(usage))
	}
	if limit := a.context.Adapter.Limits.MaxBufferSize; size > limit {
		return nil, remedy.Errorf("split the data over several buffers", "%w: %d bytes, and the device allows %d (%w)",
			ErrTooLarge, size, limit, vk.ErrorOutOfDeviceMemory)
	}
	buffer, err := a.withLastResort(func(lastResort bool) (*Buffer, error) { return a.newBuffer(size, usage, lastResort) })
	if err != nil {
		return nil, explain(err, fmt.Sprintf("a %s buffer of %d bytes", usage, size))
	}
	return buffer, nil
}

func (a *Allocator) withLastResort(try func(lastResort bool) (*Buffer, error)) (*Buffer, error) {
	buffer, err := try(false)
	if exhausted(err) {
		a.Trim()
		return try(true)
	}
	return buffer, err
}

// explain gives a remedy for a failure to make something.
func explain(err error, what string) error {
	switch {
	case errors.Is(err, ErrClosed):
		return err
	case exhausted(err):
		return remedy.Errorf("free other buffers or use smaller ones", "making %s: %w", what, err)
	}
	return remedy.Errorf("close the device and open it again", "making %s: %w", what, err)
}

func exhausted(err error) bool {
	return errors.Is(err, vk.ErrorOutOfDeviceMemory) || errors.Is(err, vk.ErrorOutOfHostMemory) ||
		errors.Is(err, vk.ErrorTooManyObjects) || errors.Is(err, vk.ErrorMemoryMapFailed)
}

func (a *Allocator) newBuffer(size uint64, usage Usage, lastResort bool) (*Buffer, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return nil, ErrClosed
	}
	t, device := a.context.Table, a.context.Device
	b := &Buffer{allocator: a, size: size, serial: lastSerial.Add(1)}
	info := vk.BufferCreateInfo{SType: vk.StructureTypeBufferCreateInfo, Size: max(size, 4), Usage: everyUse} // Vulkan has no empty buffer
	if a.addressable {
		info.Usage |= vk.BufferUsageShaderDeviceAddress
	}
	if r := t.CreateBuffer(device, &info, &b.handle); r != vk.Success {
		return nil, fmt.Errorf("vkCreateBuffer: %w", r)
	}
	var needs vk.MemoryRequirements
	t.GetBufferMemoryRequirements(device, b.handle, &needs)
	if err := a.house(b, usage, needs, lastResort); err != nil {
		return nil, err
	}
	if r := t.BindBufferMemory(device, b.handle, b.block.memory, b.span.offset); r != vk.Success {
		a.destroyBuffer(b)
		return nil, fmt.Errorf("vkBindBufferMemory: %w", r)
	}
	if b.block.bytes != nil {
		b.bytes = b.block.bytes[b.span.offset:][:size:size]
	}
	return b, nil
}

// house gives a new buffer its span, or destroys it. It tries only the best memory type, unless it is the last resort.
func (a *Allocator) house(b *Buffer, usage Usage, needs vk.MemoryRequirements, lastResort bool) error {
	err := fmt.Errorf("no memory type suits it: %w", vk.ErrorOutOfDeviceMemory)
	for _, typeIndex := range a.ranked[usage] {
		if needs.MemoryTypeBits&(1<<typeIndex) == 0 {
			continue
		}
		if err = a.place(b, usage, typeIndex, needs, lastResort); !lastResort || !exhausted(err) {
			break
		}
	}
	if err != nil {
		b.destroyHandle()
		return err
	}
	b.block.buffers[b] = struct{}{}
	a.stats.Buffers++
	a.stats.BufferBytes += b.span.size
	return nil
}

// place finds the buffer a span in memory of one type.
func (a *Allocator) place(b *Buffer, usage Usage, typeIndex uint32, needs vk.MemoryRequirements, lastResort bool) error {
	flags := a.context.Memory.MemoryTypes[typeIndex].PropertyFlags
	isImage := b.image != nil
	withMapping := mapped(flags, usage) && !isImage
	size, alignment := needs.Size, max(needs.Alignment, align.CacheLine)
	if withMapping && flags&coherent == 0 {
		// A buffer owns whole atoms, so that rounding its flushes never reaches a neighbour.
		alignment = max(alignment, a.context.Adapter.Limits.NonCoherentAtomSize)
	}
	size = align.Up(size, alignment) // which leaves no sliver before the next buffer

	blockSize := size
	if size <= dedicatedSize {
		held := 0
		for _, candidate := range a.blocks {
			if candidate.dedicated || candidate.typeIndex != typeIndex || (candidate.bytes != nil) != withMapping || candidate.forImages != isImage {
				continue
			}
			if s, ok := candidate.free.take(size, alignment, lastResort); ok {
				b.block, b.span = candidate, s
				return nil
			}
			held++
		}
		heap := a.context.Memory.MemoryHeaps[a.context.Memory.MemoryTypes[typeIndex].HeapIndex]
		blockSize = firstBlockSize << min(held, blockDoublings)
		for blockSize < 2*size {
			blockSize *= 2
		}
		blockSize = max(size, min(blockSize, heap.Size/8))
	}
	fresh, err := a.newBlock(typeIndex, blockSize, withMapping)
	if lastResort && exhausted(err) && blockSize > size {
		fresh, err = a.newBlock(typeIndex, size, withMapping)
	}
	if err != nil {
		return err
	}
	fresh.dedicated, fresh.forImages = fresh.size == size, isImage
	b.block = fresh
	b.span, _ = fresh.free.take(size, alignment, true)
	return nil
}

func (a *Allocator) newBlock(typeIndex uint32, size uint64, withMapping bool) (*block, error) {
	t, device, limits := a.context.Table, a.context.Device, &a.context.Adapter.Limits
	memoryType := a.context.Memory.MemoryTypes[typeIndex]
	// A driver need not refuse these: going over is undefined, or overcommits until the system kills the process.
	if uint64(len(a.blocks)) >= uint64(limits.MaxMemoryAllocationCount) {
		return nil, fmt.Errorf("all %d allocations are in use: %w", len(a.blocks), vk.ErrorTooManyObjects)
	}
	if size > limits.MaxMemoryAllocationSize {
		return nil, fmt.Errorf("an allocation can have %d bytes: %w", limits.MaxMemoryAllocationSize, vk.ErrorOutOfDeviceMemory)
	}
	if used, heap := a.heapBytes[memoryType.HeapIndex], a.context.Memory.MemoryHeaps[memoryType.HeapIndex].Size; used+size > heap {
		return nil, fmt.Errorf("%d of the heap's %d bytes are in use: %w", used, heap, vk.ErrorOutOfDeviceMemory)
	}

	b := &block{
		typeIndex: typeIndex, size: size, coherent: memoryType.PropertyFlags&coherent != 0,
		free: newGaps(size), buffers: map[*Buffer]struct{}{},
	}
	info := vk.MemoryAllocateInfo{SType: vk.StructureTypeMemoryAllocateInfo, AllocationSize: size, MemoryTypeIndex: typeIndex}
	if a.addressable {
		info.PNext = unsafe.Pointer(&vk.MemoryAllocateFlagsInfo{SType: vk.StructureTypeMemoryAllocateFlagsInfo, Flags: vk.MemoryAllocateDeviceAddress})
	}
	if r := t.AllocateMemory(device, &info, &b.memory); r != vk.Success {
		return nil, fmt.Errorf("vkAllocateMemory: %w", r)
	}
	if withMapping {
		var address unsafe.Pointer
		if r := t.MapMemory(device, b.memory, 0, vk.WholeSize, 0, &address); r != vk.Success {
			t.FreeMemory(device, b.memory)
			return nil, fmt.Errorf("vkMapMemory: %w", r)
		}
		b.bytes = unsafe.Slice((*byte)(address), size)
	}
	a.blocks = append(a.blocks, b)
	a.heapBytes[memoryType.HeapIndex] += size
	a.stats.Allocations++
	a.stats.AllocatedBytes += size
	a.stats.PeakBytes = max(a.stats.PeakBytes, a.stats.AllocatedBytes)
	return b, nil
}

// destroyBuffer does nothing the second time. It keeps one empty block of each type, the largest, so that making and
// freeing a buffer in a loop does not allocate each time.
func (a *Allocator) destroyBuffer(b *Buffer) {
	home := b.block
	if _, live := home.buffers[b]; !live {
		return
	}
	b.destroyHandle()
	b.bytes = nil
	delete(home.buffers, b)
	home.free.give(b.span)
	a.stats.Buffers--
	a.stats.BufferBytes -= b.span.size
	if len(home.buffers) > 0 {
		return
	}
	if home.dedicated {
		a.destroyBlock(home)
		return
	}
	for _, spare := range a.blocks {
		if spare != home && spare.typeIndex == home.typeIndex && spare.forImages == home.forImages && len(spare.buffers) == 0 {
			if spare.size > home.size {
				spare = home
			}
			a.destroyBlock(spare)
			return
		}
	}
}

func (a *Allocator) destroyBlock(b *block) {
	a.context.Table.FreeMemory(a.context.Device, b.memory) // also unmaps it
	a.blocks = slices.DeleteFunc(a.blocks, func(other *block) bool { return other == b })
	a.heapBytes[a.context.Memory.MemoryTypes[b.typeIndex].HeapIndex] -= b.size
	a.stats.Allocations--
	a.stats.AllocatedBytes -= b.size
}

// Trim frees the idle buffers of every pool, and gives every empty block back to the driver.
func (a *Allocator) Trim() {
	a.mu.Lock()
	pools := a.pools
	a.mu.Unlock()
	for _, p := range pools {
		p.Trim()
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, b := range slices.Clone(a.blocks) {
		if len(b.buffers) == 0 {
			a.destroyBlock(b)
		}
	}
}

// Stats returns the current counts.
func (a *Allocator) Stats() Stats {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.stats
}

// Check verifies the allocator's own books: that buffers and free space tile every block, and that Stats agrees.
// It is meant for tests.
func (a *Allocator) Check() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	counted := Stats{Allocations: len(a.blocks), PeakBytes: a.stats.PeakBytes}
	for i, b := range a.blocks {
		if err := b.check(); err != nil {
			return fmt.Errorf("block %d: %w", i, err)
		}
		counted.AllocatedBytes += b.size
		for buffer := range b.buffers {
			counted.Buffers++
			counted.BufferBytes += buffer.span.size
		}
	}
	if counted != a.stats {
		return fmt.Errorf("the blocks hold %+v, but the counters say %+v", counted, a.stats)
	}
	return nil
}

// Close frees every buffer, in use or not, and all memory. The GPU must be idle. Afterwards Free, Put and Close do
// nothing, and NewBuffer and Get return ErrClosed.
func (a *Allocator) Close() {
	a.mu.Lock()
	a.closed = true
	pools := a.pools
	a.mu.Unlock()
	for _, p := range pools {
		p.close()
	}
	a.mu.Lock()
	for _, b := range slices.Clone(a.blocks) {
		for buffer := range b.buffers {
			a.destroyBuffer(buffer)
		}
	}
	a.mu.Unlock()
	a.Trim()
}
