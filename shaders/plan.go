package shaders

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

// alignWords is the multiple at which every device can bind a slice of a buffer.
const alignWords = 64

// plan collects the steps of one call, so that a batch gets all of them or none. The first error sticks.
type plan struct {
	tuning
	// ctx bounds the wait for kernels to compile.
	ctx     context.Context
	device  *vkcompute.Device
	library *library
	steps   []step
	err     error
}

// step is a dispatch or, without a kernel, a transfer.
type step struct {
	kernel   *vkcompute.Kernel
	groups   int
	args     []vkcompute.Arg
	transfer resident.Transfer
}

// add puts what build plans into a batch, under the name of the exported function that was called.
func add(batch *vkcompute.Batch, name string, build func(*plan)) error {
	return addContext(context.Background(), batch, name, build)
}

func addContext(ctx context.Context, batch *vkcompute.Batch, name string, build func(*plan)) error {
	if batch == nil || batch.Device() == nil {
		return &vkerr.ArgumentError{Name: "batch", Problem: "it is nil or has no device", Fix: "pass a batch from Device.NewBatch"}
	}
	device := batch.Device()
	if err := device.Err(); err != nil {
		return err
	}
	library := libraryOf(device)
	p := plan{tuning: library.tuning, ctx: ctx, device: device, library: library}
	if build(&p); p.err != nil {
		return p.err
	}
	batch.Call("shaders."+name, func() { p.addTo(batch) })
	return nil
}

func (p *plan) addTo(batch *vkcompute.Batch) {
	for _, s := range p.steps {
		if s.kernel != nil {
			batch.Dispatch(s.kernel, vkcompute.Groups(s.groups), s.args...)
		} else {
			batch.Transfer(s.transfer)
		}
	}
}

// run does what build plans in a batch of its own.
func run(ctx context.Context, device *vkcompute.Device, name string, build func(*plan)) error {
	if device == nil {
		return &vkerr.ArgumentError{Name: "device", Problem: "it is nil", Fix: "pass a device from vkcompute.Open"}
	}
	batch := device.NewBatch()
	if err := addContext(ctx, batch, name, build); err != nil {
		return err
	}
	err := batch.Run(ctx)
	if step, ok := errors.AsType[*vkerr.StepError](err); ok {
		return step.Err // the caller never saw the steps
	}
	return err
}

func (p *plan) dispatch(v variant, groups int, args ...vkcompute.Arg) {
	if p.err != nil {
		return
	}
	var kernel *vkcompute.Kernel
	kernel, p.err = p.library.kernel(p.ctx, p.device, v)
	p.steps = append(p.steps, step{kernel: kernel, groups: groups, args: args})
}

func (p *plan) transfer(t resident.Transfer) { p.steps = append(p.steps, step{transfer: t}) }

// bind leaves the element type to the kernel.
func bind[T any](name string, b *resident.Buffer[T]) vkcompute.Arg {
	return vkcompute.Resident(name, resident.As[byte](b))
}

// push fills a push constant whose members are all u32.
func push(name string, members ...int) vkcompute.Arg {
	block := make([]uint32, len(members))
	for i, member := range members {
		block[i] = uint32(member)
	}
	return vkcompute.In(name, block)
}

// upload gives a temporary copy of a slice.
func upload[T any](p *plan, data []T) *resident.Buffer[T] {
	b := resident.Temp[T](len(data))
	p.transfer(resident.Replace(b, data))
	return b
}

func download[T any](p *plan, into []T, from *resident.Buffer[T]) {
	p.transfer(resident.Read(from, 0, into))
}

// refuse records a mistake in an argument.
func (p *plan) refuse(name, problem, fix string) {
	if p.err == nil {
		p.err = &vkerr.ArgumentError{Name: name, Problem: problem, Fix: fix}
	}
}

// limit records a need beyond the most, and reports whether the plan is still good.
func (p *plan) limit(name string, need, most uint64, fix string) bool {
	if p.err == nil && need > most {
		p.err = &vkerr.LimitError{Limit: name, Need: need, Max: most, Fix: fix}
	}
	return p.err == nil
}

// fits is limit for the words of one binding.
func (p *plan) fits(n int, fix string) bool {
	return p.limit("maxStorageBufferRange", uint64(n)*wordBytes, uint64(p.bindingWords)*wordBytes, fix)
}

// accept checks a caller's buffer, and reports whether the plan is still good.
func accept[T any](p *plan, name string, b *resident.Buffer[T]) bool {
	switch {
	case b == nil:
		p.refuse(name, "it is nil", "pass a buffer from package resident")
	case b.Len() == 0:
		// No kernel may come to bind it, and a bad slice looks empty. Copying nothing has the batch check it.
		p.transfer(resident.Copy(b, b))
	default:
		const most = 1<<32 - 1
		p.limit("elements in "+name, uint64(b.Len()), most, "work on it in parts")
	}
	return p.err == nil
}

// acceptLen is accept for a buffer that must have n elements, for the given reason.
func acceptLen[T any](p *plan, name string, b *resident.Buffer[T], n int, reason string) bool {
	if accept(p, name, b) && b.Len() != n {
		p.refuse(name, fmt.Sprintf("its length is %d, not %d", b.Len(), n), "give it "+reason)
	}
	return p.err == nil
}

// piece is a range of elements that one dispatch covers, with a workgroup for each tile.
type piece struct {
	from, length     int
	firstTile, tiles int
	ragged           bool
}

func (c piece) of(b *words) *words { return b.Slice(c.from, c.from+c.length) }

// pieces cuts n elements at tile boundaries, so that each piece fits a binding and only the last tile can be ragged.
func (p *plan) pieces(n, tile int) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for from := 0; from < n; {
			length := min(n-from, p.bindingWords/tile*tile)
			if length%4 != 0 && length > tile {
				length -= length % tile
			}
			if !yield(piece{from, length, from / tile, ceilDiv(length, tile), length%4 != 0}) {
				return
			}
			from += length
		}
	}
}
