package shaders

import (
	"context"
	"errors"
	"sync"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

// alignWords is the multiple at which every device can bind a slice of a buffer.
const alignWords = 64

// plan collects the steps of one call, so that a batch gets all of them or none. The first error sticks.
type plan struct {
	*tuning
	steps []step
	// args holds those of all steps.
	args []vkcompute.Arg
	// declared holds what anySize was given. It is nil unless someone will look.
	declared variantSet
	err      error
}

// idlePlans spares a call most of its allocations, which take as long as a small kernel.
var idlePlans = sync.Pool{New: func() any { return new(plan) }}

func (p *plan) release() {
	clear(p.steps)
	clear(p.args)
	*p = plan{steps: p.steps[:0], args: p.args[:0]}
	idlePlans.Put(p)
}

// step is a dispatch or, without a variant, a transfer.
type step struct {
	variant variant
	// kernel is set once the plan is whole.
	kernel   *vkcompute.Kernel
	grid     vkcompute.Grid
	args     []vkcompute.Arg
	transfer resident.Transfer
}

func (s *step) isDispatch() bool { return s.variant.entry != "" }

// add puts what build plans into a batch, under the name of the exported function that was called.
func add(batch *vkcompute.Batch, name string, build func(*plan)) error {
	return addContext(context.Background(), batch, name, build)
}

// addContext is add with a bound on the wait for kernels to compile.
func addContext(ctx context.Context, batch *vkcompute.Batch, name string, build func(*plan)) error {
	if batch == nil || batch.Device() == nil {
		return &vkerr.ArgumentError{Name: "batch", Problem: "it is nil or has no device", Fix: "pass a batch from Device.NewBatch"}
	}
	device := batch.Device()
	if err := device.Err(); err != nil {
		return err
	}
	library := libraryOf(device)
	p := idlePlans.Get().(*plan)
	defer p.release()
	p.tuning, p.declared = &library.tuning, library.warmUpOf(batch)
	isWarmUp := p.declared != nil
	if p.audited && !isWarmUp {
		p.declared = variantSet{}
	}
	if build(p); p.err == nil && p.audited {
		p.err = p.audit()
	}
	if p.err != nil || isWarmUp {
		return p.err
	}
	if err := library.provide(ctx, device, p.steps); err != nil {
		return err
	}
	batch.Call("shaders."+name, func() { p.addTo(batch) })
	return nil
}

func (p *plan) addTo(batch *vkcompute.Batch) {
	for _, s := range p.steps {
		if s.isDispatch() {
			batch.Dispatch(s.kernel, s.grid, s.args...)
		} else {
			batch.Transfer(s.transfer)
		}
	}
}

// run does what build plans in a batch of its own.
func run(ctx context.Context, device *vkcompute.Device, name string, build func(*plan)) error {
	if device == nil {
		return errNilDevice()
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

func errNilDevice() error {
	return &vkerr.ArgumentError{Name: "device", Problem: "it is nil", Fix: "pass a device from vkcompute.Open"}
}

func (p *plan) dispatch(v variant, groups int, args ...vkcompute.Arg) {
	p.dispatchGrid(v, vkcompute.Groups(groups), args...)
}

func (p *plan) dispatchGrid(v variant, grid vkcompute.Grid, args ...vkcompute.Arg) {
	p.args = append(p.args, args...)
	p.steps = append(p.steps, step{variant: v, grid: grid, args: p.args[len(p.args)-len(args):]})
}

func (p *plan) transfer(t resident.Transfer) { p.steps = append(p.steps, step{transfer: t}) }

// bind leaves the element type to the kernel. A conversion does for bytes what resident.As does, and allocates nothing.
func bind[T any](name string, b *resident.Buffer[T]) vkcompute.Arg {
	return vkcompute.Resident(name, (*resident.Buffer[byte])(b))
}

// bindOptional adds a binding to args, unless its buffer is nil.
func bindOptional[T any](args []vkcompute.Arg, name string, b *resident.Buffer[T]) []vkcompute.Arg {
	if b == nil {
		return args
	}
	return append(args, bind(name, b))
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

// uploadOptional is upload for a slice that may be nil.
func uploadOptional[T any](p *plan, data []T) *resident.Buffer[T] {
	if data == nil {
		return nil
	}
	return upload(p, data)
}

func download[T any](p *plan, into []T, from *resident.Buffer[T]) {
	p.transfer(resident.Read(from, 0, into))
}
