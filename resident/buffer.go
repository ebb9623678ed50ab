// Package resident keeps data on the GPU between calls, so that it is not copied there and back each time.
//
// Make a [Buffer] with [New] or [From], pass it to a kernel with vkcompute.Resident, and read it with [Buffer.Download].
// A Buffer[byte] fits any WGSL type. Likewise, make a [Texture] with [NewTexture] or [TextureFromImage], and pass it with
// vkcompute.Texture. The garbage collector frees neither: call Free, or close the device.
//
// A [Transfer], such as [Read] or [Write], describes a copy without doing it. Give several to [Run] to do them at once,
// or add them to a batch between its dispatches.
//
// Offsets and lengths count elements, but errors give them in bytes. Every range is checked before anything moves.
// Buffers and textures are safe for concurrent use, and work on them runs in the order in which it was submitted.
package resident

import (
	"context"
	"reflect"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/layout"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Device is a *vkcompute.Device.
type Device interface {
	engine.Owner
}

// Buffer is an array on a device, or a part of one. T must not hold pointers.
// It lives until it is freed or its device is closed; the garbage collector does not free it.
type Buffer[T any] resources.View

func (b *Buffer[T]) view() *resources.View { return (*resources.View)(b) }

// checkElement runs at every use, since a conversion can give a buffer any element type.
func checkElement[T any]() error { return layout.Plain(reflect.TypeFor[T]()) }

func isNil(device Device) bool { return device == nil || reflect.ValueOf(device).IsZero() }

func allocate[T any](ctx context.Context, device Device, n int, usage memory.Usage, contents []T) (*Buffer[T], error) {
	if isNil(device) {
		return nil, engine.ErrNoEngine
	}
	if err := checkElement[T](); err != nil {
		return nil, err
	}
	view, err := engine.Of(device).NewBuffer(ctx, rawbytes.Count[T](n), usage, rawbytes.Of(contents))
	return (*Buffer[T])(view), err
}

// New makes a buffer of n zeros. n may be 0.
func New[T any](device Device, n int) (*Buffer[T], error) {
	return allocate[T](context.Background(), device, n, memory.Device, nil)
}

// From makes a buffer that holds a copy of data.
func From[T any](ctx context.Context, device Device, data []T) (*Buffer[T], error) {
	return allocate(ctx, device, len(data), memory.Device, data)
}

// NewMapped makes a buffer of n zeros in host memory, which [Buffer.Access] fills and reads with no copy.
// Kernels reach it across the bus, which suits only those that touch each word once.
func NewMapped[T any](device Device, n int) (*Buffer[T], error) {
	return allocate[T](context.Background(), device, n, memory.Host, nil)
}

// Temp makes a buffer of n elements that passes data between the steps of a batch. It has memory only while a batch
// that uses it runs, starts each run as zeros, and needs no Free. A mistake in T or n is reported by that run.
func Temp[T any](n int) *Buffer[T] {
	return (*Buffer[T])(resources.NewTemp(rawbytes.Count[T](n), checkElement[T]()))
}

// As views a buffer's memory as elements of another type, such as byte. A mistake in To, or a size that is no whole
// number of them, is reported by every use of the result.
func As[To, From any](b *Buffer[From]) *Buffer[To] {
	size, err := int64(b.view().Size()), checkElement[To]()
	if err == nil && size%int64(rawbytes.SizeOf[To]()) != 0 {
		err = &vkerr.ArgumentError{Name: "buffer", Problem: "its size is no multiple of that of " + reflect.TypeFor[To]().String(),
			Fix: "slice it to a whole number of elements first"}
	}
	return (*Buffer[To])(b.view().Part(0, size, err))
}

// Len counts the elements.
func (b *Buffer[T]) Len() int { return int(b.view().Size() / uint64(max(rawbytes.SizeOf[T](), 1))) }

// Slice views the elements [from, to). A range that does not lie in the buffer is reported by every use of the result.
// To be bound to a kernel on any device, a slice must start at a multiple of 256 bytes.
func (b *Buffer[T]) Slice(from, to int) *Buffer[T] {
	return (*Buffer[T])(b.view().Part(rawbytes.Count[T](from), rawbytes.Count[T](to), nil))
}

// Address is where a buffer lies in a device's memory. Precompiled SPIR-V follows it as a pointer: a buffer_reference in
// GLSL, or a pointer in Slang. It is a 64-bit integer to the layout check, so it can be a field of push constants, of a
// uniform, or of the elements of another buffer. Adding n to it moves n bytes on, and 0 is the null pointer.
type Address uint64

// Address gives the address of the first element, which stays the same until the buffer is freed. Every dispatch that
// follows it must declare the buffer, with vkcompute.ReadsByAddress or WritesByAddress.
// A [Temp] has no address. On a device without bufferDeviceAddress, the error matches [vkerr.ErrUnsupported].
func (b *Buffer[T]) Address() (Address, error) {
	address, err := b.view().Address()
	return Address(address), err
}

// Upload stores data at the start of the buffer, and zeroes the rest.
func (b *Buffer[T]) Upload(ctx context.Context, data []T) error { return Run(ctx, Replace(b, data)) }

// UploadAt stores data at an offset, as [Write] does.
func (b *Buffer[T]) UploadAt(ctx context.Context, offset int, data []T) error {
	return Run(ctx, Write(b, offset, data))
}

// Download returns a copy of the buffer.
func (b *Buffer[T]) Download(ctx context.Context) ([]T, error) {
	if _, err := b.view().Device(); err != nil {
		return nil, err
	}
	if err := checkElement[T](); err != nil {
		return nil, err
	}
	data := make([]T, b.Len())
	if err := b.DownloadAt(ctx, 0, data); err != nil {
		return nil, err
	}
	return data, nil
}

// DownloadAt fills into with the elements from an offset on. For many ranges in one submit, use [Run] with [Read].
func (b *Buffer[T]) DownloadAt(ctx context.Context, offset int, into []T) error {
	return Run(ctx, Read(b, offset, into))
}

// Access waits until the device has finished with a buffer from [NewMapped], and calls use with its memory, which is
// valid only during the call. It returns use's error. From the moment that Access is called until it returns, new work
// that uses the buffer is refused.
//
// Slices that start at multiples of 256 bytes and do not overlap can be accessed at once. An Access that overlaps another
// waits for it or, inside the callback of an Access, is refused.
func (b *Buffer[T]) Access(ctx context.Context, use func(data []T) error) error {
	if use == nil {
		return &vkerr.ArgumentError{Name: "use", Problem: "it is nil", Fix: "pass a function"}
	}
	if err := checkElement[T](); err != nil {
		return err
	}
	return b.view().Access(ctx, func(bytes []byte) error {
		data, err := rawbytes.Elements[T](bytes)
		if err != nil {
			return err
		}
		return use(data)
	})
}

// Free frees the buffer, with all its slices and views. Work in flight keeps the memory until it ends.
// Any later use, a second Free included, is a *[vkerr.HandleError].
func (b *Buffer[T]) Free() error { return b.view().Free() }
