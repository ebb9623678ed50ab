package materializer

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/internal/layout"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Submission is a run of an instance that has been queued. Its completion can be taken once.
type Submission struct {
	pending    *readback.Pending
	completion *Completion
	unwritten  []hostcopy.Op
}

// Completion holds the results of a submission. The caller owns its maps and bytes, which lie in its own
// slices for the values that were given to [Bindings.Collect].
type Completion struct {
	// Artifact is the artifact's digest.
	Artifact Digest
	// Outputs and Retained hold the values of those lifetimes by name, each cut to its byte range if it has one.
	Outputs, Retained map[string][]byte
	// DeviceTime is what the modules took by the device's own clock. HasDeviceTime is false if it has none,
	// or after [Bindings.SkipTiming].
	DeviceTime    time.Duration
	HasDeviceTime bool

	instance *Instance
}

// Submit checks the bindings, queues all modules in one submit, and returns without waiting for them. If it fails,
// nothing runs. It blocks only while the device has too much to do already, and ctx bounds only that.
// Bindings may be nil if no value is required.
func (in *Instance) Submit(ctx context.Context, bindings *Bindings) (*Submission, error) {
	p, completion, err := in.plan(ctx, bindings)
	if err != nil {
		return nil, err
	}
	defer p.giveBack()
	pending, err := p.batch.Start(ctx)
	if err != nil {
		return nil, p.explain(err)
	}
	return &Submission{pending: pending, completion: completion, unwritten: p.unwritten}, nil
}

// plan checks the bindings and builds their batch. The completion is whole once that has run.
func (in *Instance) plan(ctx context.Context, bindings *Bindings) (*plan, *Completion, error) {
	if err := in.alive(); err != nil {
		return nil, nil, err
	}
	if bindings == nil {
		bindings = in.NewBindings()
	}
	switch {
	case !bindings.isMade() || bindings.artifact.Digest() != in.artifact.Digest():
		return nil, nil, invalid("make them with this instance's NewBindings", "the bindings are not for artifact %s", in.artifact.Digest())
	case bindings.unknownName != nil:
		return nil, nil, bindings.unknownName
	case bindings.groups != nil && slices.Contains(bindings.groups[:], 0):
		return nil, nil, &vkerr.ArgumentError{Name: "grid", Problem: fmt.Sprintf("%v has an axis of 0", *bindings.groups),
			Fix: "give at least one workgroup on each axis"}
	}
	p := in.borrowPlan(bindings)
	completion, err := p.build(ctx)
	if err != nil {
		p.giveBack()
		return nil, nil, err
	}
	return p, completion, nil
}

// Run is [Instance.Submit] and [Submission.Wait].
func (in *Instance) Run(ctx context.Context, bindings *Bindings) (*Completion, error) {
	if bindings != nil && bindings.skipTiming {
		return in.runUntimed(ctx, bindings)
	}
	submission, err := in.Submit(ctx, bindings)
	if err != nil {
		return nil, err
	}
	defer submission.Discard()
	return submission.Wait(ctx)
}

// runUntimed needs no pending result, which alone could tell the time. Large outputs then overlap their copies.
func (in *Instance) runUntimed(ctx context.Context, bindings *Bindings) (*Completion, error) {
	p, completion, err := in.plan(ctx, bindings)
	if err != nil {
		return nil, err
	}
	defer p.giveBack()
	s := Submission{completion: completion, unwritten: p.unwritten}
	return s.complete(p.explain(p.batch.Run(ctx)))
}

func (s *Submission) result() *readback.Pending {
	if s == nil {
		return nil
	}
	return s.pending
}

// Ready reports, without blocking, whether Wait would return at once.
func (s *Submission) Ready() bool { return s.result().Ready() }

// Done returns a channel that is closed when the submission becomes ready.
func (s *Submission) Done() <-chan struct{} { return s.result().Done() }

// Wait gives the completion, or the first trap as a *[trapsidecar.Error] whose Step is the module's position.
// A wait that ctx or the device's timeout cuts short may be repeated. After any other, Wait fails with
// [vkerr.ErrConsumed].
func (s *Submission) Wait(ctx context.Context) (*Completion, error) {
	if s.result() == nil {
		return nil, errUnmade("submission", "Submit")
	}
	return s.complete(s.pending.Wait(ctx))
}

// complete takes the error with which the batch ended.
func (s *Submission) complete(err error) (*Completion, error) {
	if trap, trapped := errors.AsType[*trapsidecar.Error](err); trapped {
		inModule := *trap
		inModule.Step = trap.Origin.Call
		return nil, &inModule
	} else if err != nil {
		return nil, err
	}
	for _, value := range s.unwritten {
		copy(value.Dst, value.Src)
	}
	timing := s.pending.Timing()
	s.completion.DeviceTime, s.completion.HasDeviceTime = timing.Device, timing.HasDevice
	return s.completion, nil
}

// Discard gives up the completion without waiting. The modules still run.
func (s *Submission) Discard() { s.result().Discard() }

// Result views the bytes of an output or a retained value as elements, whose type must fit the value's.
func Result[T any](completion *Completion, name string) ([]T, error) {
	if completion == nil {
		return nil, errUnmade("completion", "Wait or Run")
	}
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
		err = completion.instance.checkElement(index, reflect.TypeFor[T](), len(data)/max(rawbytes.SizeOf[T](), 1))
	}
	if err != nil {
		return nil, err
	}
	return rawbytes.Elements[T](data)
}

// checkElement refuses a Go type whose memory does not mean what the value's type says.
func (in *Instance) checkElement(index model.ValueIndex, element reflect.Type, count int) error {
	if in.layouts[index] == nil {
		return layout.Plain(element)
	}
	binding := spirv.Binding{Name: in.artifact.model.Values[index].Name, Type: in.layouts[index]}
	return in.accepted[index].Check(&binding, element, int64(count)*int64(element.Size()))
}
