package device

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// ErrClosed is the refusal of a closed device.
var ErrClosed = &vkerr.Error{Code: vkerr.CodeInvalidProgram, Message: "the device is closed",
	Fix: "close a device only after its last use", Err: vkerr.ErrClosed}

// Classify types an error from Vulkan or from the allocator.
func Classify(err error) error {
	e := &vkerr.Error{Code: vkerr.CodeDispatchFailed, Err: err}
	e.Message, e.Fix = remedy.Split(err)
	fix := "try again, and update the driver if it persists"
	switch {
	case errors.Is(err, vk.ErrNoLibrary) || errors.Is(err, vk.ErrNoDevice):
		e.Code, e.Err = vkerr.CodeUnsupported, errors.Join(vkerr.ErrNoDevice, err)
		fix = "install Vulkan and a driver for your GPU"
	case errors.Is(err, vk.ErrorDeviceLost):
		e.Code, e.Err = vkerr.CodeDeviceLost, errors.Join(vkerr.ErrDeviceLost, err)
	case errors.Is(err, vk.ErrorOutOfHostMemory) || errors.Is(err, vk.ErrorOutOfDeviceMemory) ||
		errors.Is(err, vk.ErrorTooManyObjects) || errors.Is(err, memory.ErrTooLarge):
		e.Code, e.Err = vkerr.CodeOutOfMemory, errors.Join(vkerr.ErrOutOfMemory, err)
		fix = "free buffers or submit less at once; the device is still usable"
	}
	e.Fix = cmp.Or(e.Fix, fix)
	return e
}

// Failure is Classify for an open device, whose loss it latches.
func (d *Device) Failure(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, vk.ErrorDeviceLost):
		message, _ := remedy.Split(err)
		return d.MarkLost(message)
	}
	return Classify(err)
}

// Check turns the result of a call into an error.
func (d *Device) Check(call string, result vk.Result) error {
	if result == vk.Success {
		return nil
	}
	return d.Failure(fmt.Errorf("%s: %w", call, result))
}

// Foreign refuses a handle of this device on another. If this one is lost, that is the better explanation.
func (d *Device) Foreign(kind string, id uint64) error {
	if lost := d.lost.Load(); lost != nil {
		return lost
	}
	return &vkerr.HandleError{Kind: kind, Owner: d.Generation, ID: id, Reason: vkerr.Foreign}
}

// WhileWaitingFor says what a call that timed out was waiting for, where that was not the device.
func WhileWaitingFor(err error, what, fix string) error {
	timeout, timedOut := errors.AsType[*vkerr.TimeoutError](err)
	if !timedOut {
		return err
	}
	return &vkerr.Error{Code: vkerr.CodeOf(err), Err: err, Fix: fix,
		Message: fmt.Sprintf("timed out after %v waiting for %s", timeout.Waited.Round(time.Microsecond), what)}
}
