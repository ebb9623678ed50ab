// Package vkerr holds the errors that vkcompute and its packages return.
//
// Use [errors.Is] to test for a condition, such as [ErrDeviceLost]. Use [errors.As] to get the details of a mistake, such
// as a [LimitError]. Every message names the fault and gives a remedy after "Fix:". Traps are in package trapsidecar, and
// errors in WGSL are in package spirv.
package vkerr

import "errors"

// The states that a caller acts on.
var (
	// ErrNoDevice means that there is no Vulkan library, or no device that fits the options.
	ErrNoDevice = errors.New("no usable Vulkan device")
	// ErrClosed means that a device, kernel or recording was used after Close.
	ErrClosed = errors.New("already closed")
	// ErrDeviceLost matches every [LostError].
	ErrDeviceLost = errors.New("device lost")
	// ErrOutOfMemory means that the driver ran out of host or device memory. The device stays usable.
	ErrOutOfMemory = errors.New("out of memory")
	// ErrUnsupported means that the device lacks a feature.
	ErrUnsupported = errors.New("not supported by the device")
	// ErrConsumed means that a result was awaited twice, or after Discard.
	ErrConsumed = errors.New("result already consumed")
)

// Code is a class of error. The numbers are stable, and are those of vyre's backends.
type Code int

// The classes.
const (
	CodeOutOfMemory    Code = 1001
	CodeUnsupported    Code = 1002
	CodeCompileFailed  Code = 1004
	CodeDispatchFailed Code = 1005
	CodeInvalidProgram Code = 1006
	CodeDeviceLost     Code = 1008
	// CodeUnknown covers the errors that are told apart by type: traps, timeouts, freed buffers, ranges and budgets.
	CodeUnknown Code = 1999
)

// CodeOf gives the class of the first error in err's tree that has a method ErrorCode() Code.
// It gives 0 for nil, and CodeUnknown if there is none.
func CodeOf(err error) Code {
	if err == nil {
		return 0
	}
	var classed interface{ ErrorCode() Code }
	if errors.As(err, &classed) {
		return classed.ErrorCode()
	}
	return CodeUnknown
}

// Error is a failure that has no type of its own.
type Error struct {
	Code    Code
	Message string
	Fix     string
	// Err is the cause: a sentinel, a vk.Result, a *spirv.Error, a context's error, or several. It may be nil.
	Err error
}

func (e *Error) Error() string { return withFix(e.Message, e.Fix) }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// ErrorCode returns the error's class.
func (e *Error) ErrorCode() Code { return e.Code }

func withFix(fault, fix string) string {
	if fix == "" {
		return fault
	}
	if len(fault) > 0 && fault[len(fault)-1] == '\n' {
		return fault + "Fix: " + fix
	}
	return fault + ". Fix: " + fix
}
