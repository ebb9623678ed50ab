package main

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/vk"
)

// defaultTimeout is the library's own, stated here for the help text.
const defaultTimeout = 30 * time.Second

// deviceSelector is the index or name that the user chose, or "".
func (inv *invocation) deviceSelector() string {
	return cmp.Or(inv.deviceChoice, inv.getenv("VKC_DEVICE"))
}

// openDevice opens the chosen device, or returns it if it is open. It is closed when the command has ended.
func (inv *invocation) openDevice(ctx context.Context) (*vkcompute.Device, error) {
	if err := ctx.Err(); err != nil || inv.device != nil {
		return inv.device, err
	}
	device, err := inv.openQuietly()
	if err == nil && device.Adapter().Type == vk.PhysicalDeviceTypeCPU {
		inv.notef("vkc: note: running on a software device, %s, not on a GPU\n", device.Adapter().Name)
	}
	return device, err
}

func (inv *invocation) openQuietly() (_ *vkcompute.Device, err error) {
	// The commands show warnings and errors themselves, so the library need not log them too.
	options := []vkcompute.Option{vkcompute.WithDevice(inv.deviceSelector()), vkcompute.WithLogger(nil), vkcompute.WithPrintWriter(notices{inv})}
	inv.device, err = vkcompute.Open(append(options, inv.deviceOptions...)...)
	return inv.device, err
}

// setTimeout bounds each wait for a device that is yet to be opened. 0 is no bound.
func (inv *invocation) setTimeout(timeout time.Duration) {
	inv.deviceOptions = append(inv.deviceOptions, vkcompute.WithTimeout(cmp.Or(timeout, math.MaxInt64/2)))
}

// setPrintLimit sizes the print buffer of a device that is yet to be opened. 0 is the default.
func (inv *invocation) setPrintLimit(bytes int64) {
	if bytes > 0 {
		inv.deviceOptions = append(inv.deviceOptions, vkcompute.WithPrintLimit(bytes))
	}
}

// closeAfterFailure is how long a command that has failed waits for the device to close.
const closeAfterFailure = time.Second

// closeDevice also writes the disk cache. After a timeout or Ctrl-C, a kernel or the driver's compiler may never end,
// so a device that is still busy is left to the end of the process.
func (inv *invocation) closeDevice(status exitStatus) {
	if inv.device == nil || inv.device.Stats().InFlight > 0 {
		return
	}
	closed := make(chan error, 1)
	go func() { closed <- inv.device.Close() }()
	var patience <-chan time.Time
	if status != exitSuccess {
		patience = time.After(closeAfterFailure)
	}
	select {
	case <-closed: // the command's results stand whatever this says
	case <-patience:
	}
}
