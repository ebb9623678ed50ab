package engine

import (
	"errors"
	"fmt"
	"strings"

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
	var hasFix bool
	e.Message, e.Fix, hasFix = strings.Cut(err.Error(), ". Fix: ")
	fix := "try again, and update the driver if it persists"
	switch {
	case errors.Is(err, vk.ErrNoLibrary) || errors.Is(err, vk.ErrNoDevice):
		e.Code, e.Err = vkerr.CodeUnsupported, errors.Join(vkerr.ErrNoDevice, err)
	case errors.Is(err, vk.ErrorDeviceLost):
		e.Code, e.Err = vkerr.CodeDeviceLost, errors.Join(vkerr.ErrDeviceLost, err)
	case errors.Is(err, vk.ErrorOutOfHostMemory) || errors.Is(err, vk.ErrorOutOfDeviceMemory) ||
		errors.Is(err, vk.ErrorTooManyObjects) || errors.Is(err, memory.ErrTooLarge):
		e.Code, e.Err = vkerr.CodeOutOfMemory, errors.Join(vkerr.ErrOutOfMemory, err)
		fix = "free buffers or submit less at once; the device is still usable"
	}
	if !hasFix {
		e.Fix = fix
	}
	return e
}

// failure is Classify for an open device, whose loss it latches.
func (e *Engine) failure(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, vk.ErrorDeviceLost):
		message, _, _ := strings.Cut(err.Error(), ". Fix: ")
		return e.MarkLost(message)
	}
	return Classify(err)
}

// check turns the result of a call into an error.
func (e *Engine) check(call string, result vk.Result) error {
	if result == vk.Success {
		return nil
	}
	return e.failure(fmt.Errorf("%s: %w", call, result))
}

// foreign refuses a handle of this engine on another. If this one is lost, that is the better explanation.
func (e *Engine) foreign(kind string, id uint64) error {
	if lost := e.lost.Load(); lost != nil {
		return lost
	}
	return &vkerr.HandleError{Kind: kind, Owner: e.generation, ID: id, Reason: vkerr.Foreign}
}
