package vksim

import (
	"unsafe"

	"github.com/vkcompute/vkcompute/vk"
)

// ChangeFeatures is a Layer that edits one struct of the features that a device reports, if that is asked for.
func ChangeFeatures[T any](sType vk.StructureType, change func(*T)) Layer {
	return LayerFunc(func(t *vk.Table) {
		get := t.GetPhysicalDeviceFeatures2
		t.GetPhysicalDeviceFeatures2 = func(physical vk.PhysicalDevice, out *vk.PhysicalDeviceFeatures2) {
			get(physical, out)
			change(inChain[T](unsafe.Pointer(out), sType))
		}
	})
}
