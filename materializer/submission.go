package materializer

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/layout"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Submission is a run of an instance that has been queued. Its completion can be taken once.
type Submission struct {
	pending    *readback.Pending
	completion *Completion
	// moduleOfStep gives the module that each step of the batch serves.
	moduleOfStep []int
}

// Completion holds the results of a submission. The caller owns its maps and bytes.
type Completion struct {
	// Artifact is the artifact's digest.
	Artifact Digest
	// Outputs and Retained hold the values of those lifetimes by name, each cut to its byte range if it has one.
	Outputs, Retained map[string][]byte
	// DeviceTime is what the modules took by the device's own clock. HasDeviceTime is false if it has none.
	DeviceTime    time.Duration
	HasDeviceTime bool

	instance *Instance
}

// Submit checks the bindings, queues all modules in one submit, and returns without waiting for them. If it fails,
// nothing runs. It blocks only while the device has too much to do already, and ctx bounds only that.
// Bindings may be nil if no value is required.
func (in *Instance) Submit(ctx context.Context, bindings *Bindings) (*Submission, error) {
	if err := in.alive(); err != nil {
		return nil, err
	}
	if bindings == nil {
		bindings = in.NewBindings()
	}
	switch {
	case bindings.artifact == nil || bindings.artifact.Digest() != in.artifact.Digest():
		return nil, invalid("make them with this instance's NewBindings", "the bindings are not for artifact %s", in.artifact.Digest())
	case bindings.unknownName != nil:
		return nil, bindings.unknownName
	case bindings.groups != nil && slices.Contains(bindings.groups[:], 0):
		return nil, &vkerr.ArgumentError{Name: "grid", Problem: fmt.Sprintf("%v has an axis of 0", *bindings.groups),
			Fix: "give at least one workgroup on each axis"}
	}
	p := newPlan(in, bindings)
	completion, err := p.build(ctx)
	if err != nil {
		return nil, err
	}
	pending, err := p.batch.Start(ctx)
	if err != nil {
		return nil, p.explain(err)
	}
	return &Submission{pending: pending, completion: completion, moduleOfStep: p.moduleOfStep}, nil
}

// Run is [Instance.Submit] and [Submission.Wait].
func (in *Instance) Run(ctx context.Context, bindings *Bindings) (*Completion, error) {
	submission, err := in.Submit(ctx, bindings)
	if err != nil {
		return nil, err
	}
	defer submission.Discard()
	return submission.Wait(ctx)
}

// Ready reports, without blocking, whether Wait would return at once.
func (s *Submission) Ready() bool { return s.pending.Ready() }

// Done returns a channel that is closed when the submission becomes ready.
func (s *Submission) Done() <-chan struct{} { return s.pending.Done() }

// Wait gives the completion, or the first trap as a *[trapsidecar.Error] whose Step is the module's position.
// A wait that ctx or the device's timeout cuts short may be repeated. After any other, Wait fails with
// [vkerr.ErrConsumed].
func (s *Submission) Wait(ctx context.Context) (*Completion, error) {
	err := s.pending.Wait(ctx)
	if trap, trapped := errors.AsType[*trapsidecar.Error](err); trapped {
		inModule := *trap
		inModule.Step = s.moduleOfStep[trap.Step]
		return nil, &inModule
	} else if err != nil {
		return nil, err
	}
	timing := s.pending.Timing()
	s.completion.DeviceTime, s.completion.HasDeviceTime = timing.Device, timing.HasDevice
	return s.completion, nil
}

// Discard gives up the completion without waiting. The modules still run.
func (s *Submission) Discard() { s.pending.Discard() }

// Result views the bytes of an output or a retained value as elements, whose type must fit the value's.
func Result[T any](completion *Completion, name string) ([]T, error) {
	data, found := completion.Outputs[name]
	if !found {
		data, found = completion.Retained[name]
	}
	if !found || completion.instance == nil {
		return nil, &vkerr.ArgumentError{Name: name, Problem: "the completion does not hold it",
			Fix: "name an output or a retained value that was read back"}
	}
	index, err := completion.instance.artifact.find(name)
	if err == nil {
		err = checkElement(name, completion.instance.layouts[index], reflect.TypeFor[T](), len(data)/max(engine.SizeOf[T](), 1))
	}
	if err != nil {
		return nil, err
	}
	return engine.Elements[T](data)
}

// checkElement refuses a Go type whose memory does not mean what the value's type says.
func checkElement(name string, valueType *spirv.Type, element reflect.Type, count int) error {
	if valueType == nil {
		return layout.Plain(element)
	}
	return layout.Check(spirv.Binding{Name: name, Type: valueType}, element, count)
}
