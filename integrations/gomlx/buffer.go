package gomlx

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/runner"
)

// tensor is an owner of memory, with its shape.
type tensor struct {
	shape  shapes.Shape
	memory *runner.Memory
}

func (t tensor) retain() tensor { return tensor{t.shape, t.memory.Retain()} }

func retainAll(tensors []tensor) []tensor {
	for _, t := range tensors {
		t.retain()
	}
	return tensors
}

func releaseAll(tensors []tensor) {
	for _, t := range tensors {
		t.memory.Release()
	}
}

// buffer is a tensor in the user's hands.
type buffer struct {
	backend *Backend
	cleanup runtime.Cleanup

	mu     sync.Mutex
	tensor tensor
	isGone bool
}

var errBufferGone = errors.New("the buffer has been finalized or donated. Fix: do that only after its last use")

func (b *Backend) newBuffer(t tensor) *buffer {
	buf := &buffer{backend: b, tensor: t}
	buf.cleanup = runtime.AddCleanup(buf, (*runner.Memory).Release, t.memory)
	return buf
}

// BufferFromFlatData copies a slice to the device. Elements of less than a byte come packed in a []byte.
func (b *Backend) BufferFromFlatData(deviceNum compute.DeviceNum, flat any, shape shapes.Shape) (compute.Buffer, error) {
	if err := b.enter(); err != nil {
		return nil, err
	}
	defer b.leave()
	if err := checkDevice(deviceNum); err != nil {
		return nil, err
	}
	data, err := b.bytesOf(flat, shape)
	if err != nil {
		return nil, err
	}
	memory, err := b.pool.Upload(data)
	if err != nil {
		return nil, err
	}
	return b.newBuffer(tensor{shape.Clone(), memory}), nil
}

// bytesOf views a slice that has just the elements of a shape.
func (b *Backend) bytesOf(flat any, shape shapes.Shape) ([]byte, error) {
	if err := b.checkShape(shape); err != nil {
		return nil, err
	}
	if shape.IsDynamic() {
		return nil, fmt.Errorf("the shape %s of the data is dynamic. Fix: give every dimension", shape)
	}
	data, err := dtypes.CheckAnySlice(flat, shape.DType, shape.Size())
	if err != nil {
		return nil, fmt.Errorf("%w. Fix: pass a flat slice with the elements of %s", err, shape)
	}
	return data, nil
}

// HasSharedBuffers returns false.
func (b *Backend) HasSharedBuffers() bool { return false }

// NewSharedBuffer returns [compute.ErrNotImplemented].
func (b *Backend) NewSharedBuffer(compute.DeviceNum, shapes.Shape) (compute.Buffer, any, error) {
	return nil, nil, notImplemented("shared buffers")
}

// claim makes the caller an owner of a buffer's tensor: in the buffer's place if that is donated, or else beside it.
func (b *Backend) claim(from compute.Buffer, donate bool) (tensor, error) {
	buf, isOurs := from.(*buffer)
	if !isOurs || buf == nil || buf.backend != b {
		return tensor{}, errors.New("the buffer is nil, or belongs to another backend. Fix: make it with this backend's BufferFromFlatData")
	}
	buf.mu.Lock()
	defer buf.mu.Unlock()
	switch {
	case buf.isGone:
		return tensor{}, errBufferGone
	case donate:
		buf.isGone = true
		buf.cleanup.Stop()
		return buf.tensor, nil
	}
	return buf.tensor.retain(), nil
}

func (buf *buffer) Backend() compute.Backend { return buf.backend }

func (buf *buffer) Finalize() error {
	if t, err := buf.backend.claim(buf, true); err == nil {
		t.memory.Release()
	}
	return nil
}

func (buf *buffer) Shape() (shapes.Shape, error) {
	buf.mu.Lock()
	defer buf.mu.Unlock()
	if buf.isGone {
		return shapes.Invalid(), errBufferGone
	}
	return buf.tensor.shape.Clone(), nil
}

func (buf *buffer) DeviceNum() (compute.DeviceNum, error) {
	_, err := buf.Shape()
	return 0, err
}

func (buf *buffer) ToFlatData(flat any) error {
	b := buf.backend
	if err := b.enter(); err != nil {
		return err
	}
	defer b.leave()
	t, err := b.claim(buf, false)
	if err != nil {
		return err
	}
	defer t.memory.Release()
	into, err := b.bytesOf(flat, t.shape)
	if err != nil {
		return err
	}
	return t.memory.Read(into)
}

func (buf *buffer) Data() (any, error) { return nil, notImplemented("shared buffers") }

// CopyToDevice shares the memory, which nothing changes while it has two owners.
func (buf *buffer) CopyToDevice(deviceNum compute.DeviceNum) (compute.Buffer, error) {
	if err := checkDevice(deviceNum); err != nil {
		return nil, err
	}
	t, err := buf.backend.claim(buf, false)
	if err != nil {
		return nil, err
	}
	return buf.backend.newBuffer(t), nil
}
