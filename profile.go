package vkcompute

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/profiling"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Profile says where a device's time went between [Device.StartProfile] and [Device.StopProfile].
type Profile struct {
	// Device is the adapter's name.
	Device string
	// HasDeviceTime is false if the device has no clock. The steps are then counted, and no Time means anything.
	HasDeviceTime bool
	// Calls is sorted by time, with the slowest first.
	Calls []CallProfile

	recorder *profiling.Recorder
}

// CallProfile is the time of one call that added work to a batch, such as Dispatch, Transfer or shaders.AddSort, summed
// over all runs of that batch. A [Kernel.Run] counts as call 0 of a batch.
//
// Calls from different batches share a CallProfile if they have the same position, name and label. Calls with no name
// and no label must also have the same kernel.
type CallProfile struct {
	// Origin identifies the call. Its Kernel and File are set only if the call has no name and no label.
	Origin vkerr.Origin
	// Time is the total of the steps.
	Time time.Duration
	// Steps are in the order in which they first ran.
	Steps []StepProfile
}

// StepProfile is the time that one step spent on one kind of work. A dispatch on slices, for example, may have three:
// its upload, the dispatch itself and its download.
type StepProfile struct {
	// Step is the position in the batch.
	Step   int
	Origin vkerr.Origin
	Kind   StepKind
	// Runs counts the runs of the batch. Dispatches counts each iteration and each piece of a split grid in all of them.
	Runs, Dispatches int
	// Time is the total over all runs, by the device's clock.
	Time time.Duration
	// Stats describes the kernel of a dispatch, and is otherwise nil.
	Stats *KernelStats
}

// StepKind says what the device did in a [StepProfile]. Later versions may add kinds.
type StepKind string

// The kinds of work.
const (
	StepDispatch StepKind = "dispatch"  // ran the step's kernel
	StepUpload   StepKind = "upload"    // brought data from the host
	StepDownload StepKind = "download"  // sent data to the host
	StepCopy     StepKind = "copy"      // copied within the device
	StepClear    StepKind = "clear"     // zeroed memory for a transfer that clears
	StepSetUp    StepKind = "set-up"    // prepared a dispatch, as by zeroing its outputs
	StepRollBack StepKind = "roll-back" // the work that [WithRollBack] adds
)

// KernelStats reports the registers and memory that the driver's compiler gave a kernel. A figure that the driver does
// not report is -1.
type KernelStats struct {
	// Registers is how many an invocation takes: on AMD the vector registers, and on Intel the most that are live at once.
	Registers int
	// Spills counts what did not fit in registers: values on AMD, stores on Intel. NVIDIA gives only ScratchBytes.
	Spills int
	// ScratchBytes is the slow memory for spills and for local arrays, in the driver's own reckoning.
	ScratchBytes int
	// WorkgroupBytes is the workgroup memory. Where the driver does not say, it is what the shader declares.
	WorkgroupBytes int
	// Driver holds all that the driver reports, under its own names.
	Driver map[string]float64
}

// Stats asks the driver about the kernel. The first call takes about as long as compiling it.
func (k *Kernel) Stats(ctx context.Context) (KernelStats, error) {
	if k.handle() == nil {
		return KernelStats{}, programs.ErrNilKernel
	}
	stats, err := engine.StatisticsOf(ctx, k.handle().Program)
	return KernelStats(stats), err
}

// WithTrace profiles the device for its whole life. [Device.Close] then writes the timeline, in the format of
// [Profile.WriteTrace]. [Device.StartProfile] still works, and the work that it measures appears in both.
func WithTrace(to io.Writer) Option { return Option{func(s *settings) { s.Trace = to }} }

// StartProfile begins to measure all work that the device is given, by any goroutine and in any way. Meanwhile, steps
// run one at a time, so that each has a time of its own. A device has one profile at a time. See docs/profiling.md.
func (d *Device) StartProfile() error {
	if err := d.Err(); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.recorder != nil {
		return &vkerr.Error{Code: vkerr.CodeInvalidProgram, Message: "the device is being profiled already", Fix: "call StopProfile first"}
	}
	d.recorder = d.startRecorder()
	return nil
}

func (d *Device) startRecorder() *profiling.Recorder {
	adapter := d.current().Adapter()
	recorder := profiling.NewRecorder(adapter.Name, adapter.Features.Timestamps)
	recorder.Outer = d.traced
	d.current().SetRecorder(recorder)
	return recorder
}

// StopProfile ends the profile, waits for the work that has been submitted, and asks for the [KernelStats] of what ran.
// If that fails, as on a lost device, it returns the error together with what was measured.
func (d *Device) StopProfile(ctx context.Context) (*Profile, error) {
	if d.current() == nil {
		return nil, engine.ErrNoEngine
	}
	d.mu.Lock()
	recorder, e := d.recorder, d.current()
	d.recorder = nil
	e.SetRecorder(d.traced)
	d.mu.Unlock()
	if recorder == nil {
		return nil, &vkerr.Error{Code: vkerr.CodeInvalidProgram, Message: "the device is not being profiled", Fix: "call StartProfile first"}
	}
	err := cmp.Or(e.Drain(ctx), recorder.Stop())
	stats := map[*programs.Program]*KernelStats{}
	for _, row := range recorder.Rows() {
		if p := row.Program; p != nil && stats[p] == nil {
			known := p.KnownStatistics()
			if err == nil && p.Device().Generation == e.Generation() {
				known, err = engine.StatisticsOf(ctx, p)
			}
			stats[p] = (*KernelStats)(&known)
		}
	}
	return &Profile{Device: recorder.Device, HasDeviceTime: recorder.HasClock, Calls: callsOf(recorder.Rows(), stats), recorder: recorder}, err
}

func callsOf(rows []*profiling.Row, stats map[*programs.Program]*KernelStats) (calls []CallProfile) {
	// Kernels need the program to tell them apart, since most are main in shader.wgsl.
	type identity struct {
		vkerr.Origin
		program *programs.Program
	}
	positions := map[identity]int{}
	for _, row := range rows {
		if row.Task == plan.TaskWarmUp {
			continue
		}
		call := identity{row.Origin, row.Program}
		if call.CallName != "" || call.Label != "" {
			call = identity{Origin: vkerr.Origin{Call: call.Call, CallName: call.CallName, Label: call.Label}}
		}
		at, found := positions[call]
		if !found {
			at, calls = len(calls), append(calls, CallProfile{Origin: call.Origin})
			positions[call] = at
		}
		step := StepProfile{Step: int(row.Step), Origin: row.Origin, Kind: StepKind(row.Task.String()), Runs: row.Runs, Dispatches: row.Dispatches, Time: row.Time}
		if row.Task == plan.TaskDispatch {
			step.Stats = stats[row.Program]
		}
		calls[at].Time, calls[at].Steps = calls[at].Time+row.Time, append(calls[at].Steps, step)
	}
	slices.SortStableFunc(calls, func(a, b CallProfile) int { return cmp.Compare(b.Time, a.Time) })
	return calls
}

// WriteTrace writes a timeline of the host and the device in Chrome's JSON format, which ui.perfetto.dev opens.
func (p *Profile) WriteTrace(to io.Writer) error {
	switch {
	case p == nil || p.recorder == nil:
		return &vkerr.ArgumentError{Name: "profile", Problem: "it is nil, or StopProfile did not make it", Fix: "check the error of StopProfile"}
	case to == nil:
		return &vkerr.ArgumentError{Name: "writer", Problem: "it is nil", Fix: "pass a file"}
	}
	return writeTrace(p.recorder, to)
}

func writeTrace(recorder *profiling.Recorder, to io.Writer) error {
	if err := recorder.WriteTrace(to); err != nil {
		return &vkerr.Error{Code: vkerr.CodeUnknown, Message: "cannot write the trace: " + err.Error(), Err: err, Fix: "give a file that is open and has room"}
	}
	return nil
}
