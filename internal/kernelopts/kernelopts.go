// Package kernelopts turns the compiler's options into those of Device.Compile, for tools that use both.
package kernelopts

import (
	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/spirv"
)

// From converts all that a user can choose. The target is the device's to set.
func From(o spirv.Options) []vkcompute.KernelOption {
	options := []vkcompute.KernelOption{vkcompute.WithFile(o.File), vkcompute.WithEntry(o.Entry)}
	for name, value := range o.Constants {
		options = append(options, vkcompute.WithConstant(name, value))
	}
	if o.Strict {
		options = append(options, vkcompute.WithStrict())
	}
	if o.Checked {
		options = append(options, vkcompute.WithChecks())
	}
	if o.Precise {
		options = append(options, vkcompute.WithPrecise())
	}
	if o.LoopBudget != 0 {
		options = append(options, vkcompute.WithLoopBudget(o.LoopBudget))
	}
	if o.Sidecar != nil {
		options = append(options, vkcompute.WithSidecar(*o.Sidecar))
	}
	return options
}
