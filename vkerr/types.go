package vkerr

import (
	"context"
	"fmt"
	"time"
)

// ArgumentError is a missing, surplus, misspelt or misused argument, grid or option. Nothing was submitted.
type ArgumentError struct {
	// Name is the binding's name, or else what the argument is: "grid", "transfer", an option.
	Name    string
	Problem string
	Fix     string
}

func (e *ArgumentError) Error() string {
	return withFix(fmt.Sprintf("argument %q: %s", e.Name, e.Problem), e.Fix)
}

// ErrorCode returns CodeInvalidProgram.
func (*ArgumentError) ErrorCode() Code { return CodeInvalidProgram }

// LayoutError is a Go type whose memory does not look like the WGSL type that it was bound to.
type LayoutError struct {
	// Binding is empty for a type that is refused everywhere, such as one that holds pointers.
	Binding          string
	GoType, WGSLType string
	// Field is the path to the member that differs, such as "light.colour". It is empty for the type as a whole.
	Field string
	// GoOffset and WGSLOffset are that member's offsets in bytes.
	GoOffset, WGSLOffset uint64
	// GoStride and WGSLStride are the sizes of an array element, where those differ.
	GoStride, WGSLStride uint64
	// Problem says all of that in words.
	Problem string
	Fix     string
}

func (e *LayoutError) Error() string {
	if e.Binding == "" {
		return withFix(fmt.Sprintf("Go type %s cannot be shared with a GPU: %s", e.GoType, e.Problem), e.Fix)
	}
	return withFix(fmt.Sprintf("argument %q: Go type %s does not match WGSL type %s: %s",
		e.Binding, e.GoType, e.WGSLType, e.Problem), e.Fix)
}

// ErrorCode returns CodeInvalidProgram.
func (*LayoutError) ErrorCode() Code { return CodeInvalidProgram }

// RangeError is a range that does not lie within its buffer, or whose size overflows. All numbers are in bytes;
// one that overflows is given as the largest or smallest int64.
type RangeError struct {
	Offset, Length, Size int64
}

func (e *RangeError) Error() string {
	return withFix(fmt.Sprintf("%d bytes at offset %d do not lie within a buffer of %d bytes", e.Length, e.Offset, e.Size),
		"keep the range inside the buffer, or make the buffer larger")
}

// LimitError is a request beyond a limit of the device or of this library.
type LimitError struct {
	// Limit is the limit's name, as Vulkan spells it if it is the device's.
	Limit     string
	Need, Max uint64
	Fix       string
}

func (e *LimitError) Error() string {
	return withFix(fmt.Sprintf("%d exceeds the limit %s, which is %d", e.Need, e.Limit, e.Max), e.Fix)
}

// ErrorCode returns CodeUnsupported.
func (*LimitError) ErrorCode() Code { return CodeUnsupported }

// BudgetError is a batch whose outputs total more bytes than its output budget. Nothing was submitted.
type BudgetError struct {
	Need, Budget uint64
}

func (e *BudgetError) Error() string {
	return withFix(fmt.Sprintf("the outputs total %d bytes and the output budget is %d", e.Need, e.Budget),
		"read back less, or raise the budget")
}

// HandleError is a buffer or kernel that cannot be used here.
type HandleError struct {
	// Kind is "buffer", "texture" or "kernel".
	Kind string
	// Owner is the generation of the device that made the handle. ID is its number there. Neither is ever reused.
	Owner, ID uint64
	Reason    Reason
}

// Reason is why a handle was refused.
type Reason uint8

// The reasons.
const (
	// Freed is a handle that was freed or closed.
	Freed Reason = iota + 1
	// Foreign is a handle of another device.
	Foreign
	// Mapped is a buffer that the host is accessing.
	Mapped
)

func (e *HandleError) Error() string {
	handle := fmt.Sprintf("%s %d of device generation %d", e.Kind, e.ID, e.Owner)
	switch e.Reason {
	case Foreign:
		fix := "make one on the device that runs the work"
		if e.Kind == "buffer" {
			fix += ", and fill it with resident.CopyBetween"
		}
		return withFix(handle+" belongs to another device", fix)
	case Mapped:
		return withFix(handle+" is being accessed by the host", "let Access return before using the buffer")
	default:
		return withFix(handle+" is stale: it was freed", "free it only after its last use, or make a new one")
	}
}

// Is matches ErrClosed for a freed handle.
func (e *HandleError) Is(target error) bool { return target == ErrClosed && e.Reason == Freed }

// ErrorCode returns CodeUnknown for a freed handle, else CodeInvalidProgram.
func (e *HandleError) ErrorCode() Code {
	if e.Reason == Freed {
		return CodeUnknown
	}
	return CodeInvalidProgram
}

// TimeoutError is a wait that passed its deadline. The device may still be running the work.
// It matches [context.DeadlineExceeded].
type TimeoutError struct {
	Waited time.Duration
}

func (e *TimeoutError) Error() string {
	return withFix(fmt.Sprintf("timed out after %v waiting for the device", e.Waited.Round(time.Microsecond)),
		"allow more time with the context's deadline, or check that the kernel's loops end")
}

// Unwrap returns context.DeadlineExceeded.
func (*TimeoutError) Unwrap() error { return context.DeadlineExceeded }

// LostError says that a device generation is lost, with everything that was made on it. It matches [ErrDeviceLost].
type LostError struct {
	Backend, Device string
	Generation      uint64
	Message         string
}

func (e *LostError) Error() string {
	return withFix(fmt.Sprintf("%s device %q, generation %d, is lost: %s", e.Backend, e.Device, e.Generation, e.Message),
		"call Device.Recover, then make kernels, buffers and artifact instances again")
}

// Unwrap returns ErrDeviceLost.
func (*LostError) Unwrap() error { return ErrDeviceLost }

// ErrorCode returns CodeDeviceLost.
func (*LostError) ErrorCode() Code { return CodeDeviceLost }

// StepError says which step of a batch was refused. A batch of one step without a name gives the bare reason.
type StepError struct {
	// Step counts dispatches and transfers from 0.
	Step int
	Err  error
	// Origin names the step.
	Origin Origin
}

func (e *StepError) Error() string { return fmt.Sprintf("%s: %v", e.Origin.Describe(e.Step), e.Err) }

// Unwrap returns the reason.
func (e *StepError) Unwrap() error { return e.Err }
