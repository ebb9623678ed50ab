package resources

import (
	"context"
	"fmt"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/vkerr"
)

var errTempAddress = &vkerr.ArgumentError{Name: "buffer", Problem: "a Temp has no address, since it gets other memory in each run",
	Fix: "bind it with Resident, or make a buffer with resident.New"}

// CheckHasAddress refuses a view that no kernel could reach by address.
func (v *View) CheckHasAddress() error {
	if err := v.Check(); err != nil {
		return err
	}
	if v.buffer.IsTemp() {
		return errTempAddress
	}
	if adapter := v.buffer.device.Adapter; !shaderfeature.Of(adapter).Has(shaderfeature.BufferAddresses) {
		return &vkerr.Error{Code: vkerr.CodeUnsupported, Message: fmt.Sprintf("%s lacks %s", adapter.Name, shaderfeature.BufferAddresses),
			Fix: "bind the buffer with Resident, or pick another device", Err: vkerr.ErrUnsupported}
	}
	return nil
}

// Address gives the device address of the view's first byte.
func (v *View) Address() (uint64, error) {
	if err := v.CheckHasAddress(); err != nil {
		return 0, err
	}
	b := v.buffer
	c, err := b.device.Begin(context.Background())
	if err != nil {
		return 0, err
	}
	defer c.End()
	if err := b.UsableOn(b.device.Generation); err != nil {
		return 0, err
	}
	if err := b.Pin(); err != nil {
		return 0, err
	}
	defer b.Unpin()
	start := b.memory.Address()
	if start == 0 {
		return 0, &vkerr.Error{Code: vkerr.CodeUnsupported, Message: "the driver offers buffer addresses, and gave none",
			Fix: "update the driver", Err: vkerr.ErrUnsupported}
	}
	return start + v.offset, nil
}
