package shaders

import (
	"context"
	"fmt"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/vkerr"
)

// WarmUp compiles kernels ahead of their use, so that no later call waits for the compiler.
//
// In calls, make the Add calls that your program will make, with the same element types and options. The batch never
// runs, so each buffer can be a [resident.Temp], and any valid size will do: the kernels for all sizes are compiled, in
// parallel. This also prepares the same functions on slices.
func WarmUp(ctx context.Context, device *vkcompute.Device, calls func(*vkcompute.Batch) error) error {
	if device == nil {
		return errNilDevice()
	}
	if calls == nil {
		return &vkerr.ArgumentError{Name: "calls", Problem: "it is nil", Fix: "pass a function that makes Add calls on its batch"}
	}
	l := libraryOf(device)
	wanted, err := l.collect(device.NewBatch(), calls)
	if err != nil {
		return err
	}
	steps := make([]step, 0, len(wanted))
	for v := range wanted {
		steps = append(steps, step{variant: v})
	}
	return l.provide(ctx, device, steps)
}

// collect gives the variants that the calls on a batch may need.
func (l *library) collect(batch *vkcompute.Batch, calls func(*vkcompute.Batch) error) (variantSet, error) {
	wanted := variantSet{}
	l.mu.Lock()
	l.warmUps[batch] = wanted
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.warmUps, batch)
	}()
	return wanted, calls(batch)
}

// warmUpOf gives nil for a batch that is not a warm-up's.
func (l *library) warmUpOf(batch *vkcompute.Batch) variantSet {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.warmUps[batch]
}

// anySize declares, for [WarmUp], all that a call may dispatch with its types and options, whatever its sizes and in
// both of its forms. A call does so before it looks at a size. Only a warm-up or a test runs the function.
func (p *plan) anySize(variants func() []variant) {
	if p.declared != nil {
		for _, v := range variants() {
			p.declared[v] = true
		}
	}
}

// audit reports a dispatch that anySize did not declare.
func (p *plan) audit() error {
	for _, s := range p.steps {
		if s.isDispatch() && !p.declared[s.variant] {
			return fmt.Errorf("the kernel %+v was not declared for warm-ups", s.variant)
		}
	}
	return nil
}
