package randprog

import (
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Job is all that a device needs to run a program. It and its [Outcome] are plain data, to go between processes.
type Job struct {
	Mode
	Source     string
	Workgroups int
	Buffers    []Buffer
}

// Buffer is the contents of a binding.
type Buffer struct {
	Name  string
	Words []uint32
}

func wordsOf(buffers []Buffer, name string) []uint32 {
	for _, b := range buffers {
		if b.Name == name {
			return b.Words
		}
	}
	return nil
}

// Outcome is what a device made of a job: the buffers afterwards, a trap or a failure.
type Outcome struct {
	Buffers  []Buffer
	Trap     *Trap
	TrapText string
	Failure  *Failure
}

// Run compiles and runs the job. It retunes the device meanwhile, so nothing else may use that.
func (j *Job) Run(ctx context.Context, device *vkcompute.Device) Outcome {
	if traits := &engine.Of(device).Tuning.Target; j.OwnBoundsChecks && traits.RobustBuffers {
		traits.RobustBuffers = false
		defer func() { traits.RobustBuffers = true }()
	}
	buffers, err := j.dispatch(ctx, device)
	trap, trapped := errors.AsType[*trapsidecar.Error](err)
	switch {
	case err == nil:
		return Outcome{Buffers: buffers}
	case trapped:
		return Outcome{Trap: &Trap{trap.Kind, trap.Line, trap.Invocation, trap.Address}, TrapText: trap.Error()}
	case errors.Is(err, context.DeadlineExceeded):
		return Outcome{Failure: &Failure{TimedOut, err.Error()}}
	case errors.Is(err, vkerr.ErrDeviceLost):
		return Outcome{Failure: &Failure{DeviceLost, err.Error()}}
	}
	return Outcome{Failure: &Failure{Refused, err.Error()}}
}

func (j *Job) dispatch(ctx context.Context, device *vkcompute.Device) ([]Buffer, error) {
	var options []vkcompute.KernelOption
	if j.Checked {
		options = append(options, vkcompute.WithChecks(), vkcompute.WithLoopBudget(j.LoopBudget))
	}
	kernel, err := device.Compile(j.Source, options...)
	if err != nil {
		return nil, err
	}
	defer kernel.Close()
	buffers := slices.Clone(j.Buffers)
	for i := range buffers {
		buffers[i].Words = slices.Clone(buffers[i].Words)
	}
	var args []vkcompute.Arg
	for _, binding := range kernel.Module().Bindings {
		switch words := wordsOf(buffers, binding.Name); {
		case binding.Usage == 0 || words == nil:
		case binding.Writable:
			args = append(args, vkcompute.InOut(binding.Name, asBytes(words)))
		default:
			args = append(args, vkcompute.In(binding.Name, asBytes(words)))
		}
	}
	return buffers, kernel.Run(ctx, vkcompute.Groups(j.Workgroups), args...)
}

// asBytes gives the same memory in the one form that fits a binding of any type.
func asBytes(words []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
}
