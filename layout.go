package vkcompute

import (
	"reflect"

	"github.com/vkcompute/vkcompute/internal/layout"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// CheckLayout says whether a slice of count elements has the memory layout of a buffer binding, by the rules of [Arg].
// A mismatch is the *[vkerr.LayoutError] that a run would give. It needs no device, so a program can find the mistake
// before it sends a shader to another machine. It does not check that the slice is long enough, or short enough.
func CheckLayout(binding spirv.Binding, element reflect.Type, count int) error {
	switch {
	case binding.Type == nil || binding.Space == spirv.Handle:
		return &vkerr.ArgumentError{Name: binding.Name, Problem: "it is not a buffer", Fix: "pass a buffer from a module's Bindings"}
	case element == nil:
		return &vkerr.ArgumentError{Name: "element", Problem: "it is nil", Fix: "pass the result of reflect.TypeFor"}
	}
	return layout.Check(binding, element, count)
}
