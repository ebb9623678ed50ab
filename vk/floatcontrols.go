package vk

import (
	"structs"
	"unsafe"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
)

// floatControlsProperties is VkPhysicalDeviceFloatControlsProperties.
type floatControlsProperties struct {
	_                          structs.HostLayout
	sType                      StructureType
	pNext                      unsafe.Pointer
	denormBehaviorIndependence floatIndependence
	roundingModeIndependence   floatIndependence

	shaderSignedZeroInfNanPreserveFloat16, shaderSignedZeroInfNanPreserveFloat32, shaderSignedZeroInfNanPreserveFloat64 Bool32
	shaderDenormPreserveFloat16, shaderDenormPreserveFloat32, shaderDenormPreserveFloat64                               Bool32
	shaderDenormFlushToZeroFloat16, shaderDenormFlushToZeroFloat32, shaderDenormFlushToZeroFloat64                      Bool32
	shaderRoundingModeRTEFloat16, shaderRoundingModeRTEFloat32, shaderRoundingModeRTEFloat64                            Bool32
	shaderRoundingModeRTZFloat16, shaderRoundingModeRTZFloat32, shaderRoundingModeRTZFloat64                            Bool32
}

const structureTypeFloatControlsProperties StructureType = 1000197000

// floatIndependence says which widths of float may have a mode of their own.
type floatIndependence int32

const (
	independence32BitOnly floatIndependence = 0
	independenceAll       floatIndependence = 1
)

// FloatControls says which guarantees about float arithmetic a shader may ask for. Index 0 of each array is for 16
// bits, 1 for 32 and 2 for 64. A shader may ask for all of them together: where a device cannot set a mode for one
// width alone, the mode is listed only if all the linked widths have it.
type FloatControls struct {
	SignedZeroInfNanPreserve, DenormPreserve, RoundingModeRTE [3]bool
}

func (p *floatControlsProperties) offered() FloatControls {
	return FloatControls{
		SignedZeroInfNanPreserve: independenceAll.usable(
			p.shaderSignedZeroInfNanPreserveFloat16, p.shaderSignedZeroInfNanPreserveFloat32, p.shaderSignedZeroInfNanPreserveFloat64),
		DenormPreserve: p.denormBehaviorIndependence.usable(
			p.shaderDenormPreserveFloat16, p.shaderDenormPreserveFloat32, p.shaderDenormPreserveFloat64),
		RoundingModeRTE: p.roundingModeIndependence.usable(
			p.shaderRoundingModeRTEFloat16, p.shaderRoundingModeRTEFloat32, p.shaderRoundingModeRTEFloat64),
	}
}

func (p *floatControlsProperties) modes() shaderfeature.FloatModes {
	widths := independenceAll.usable
	return shaderfeature.FloatProperties{
		DenormPreserve:           widths(p.shaderDenormPreserveFloat16, p.shaderDenormPreserveFloat32, p.shaderDenormPreserveFloat64),
		DenormFlushToZero:        widths(p.shaderDenormFlushToZeroFloat16, p.shaderDenormFlushToZeroFloat32, p.shaderDenormFlushToZeroFloat64),
		SignedZeroInfNanPreserve: p.offered().SignedZeroInfNanPreserve,
		RoundingModeRTE:          widths(p.shaderRoundingModeRTEFloat16, p.shaderRoundingModeRTEFloat32, p.shaderRoundingModeRTEFloat64),
		RoundingModeRTZ:          widths(p.shaderRoundingModeRTZFloat16, p.shaderRoundingModeRTZFloat32, p.shaderRoundingModeRTZFloat64),
		DenormTies:               p.denormBehaviorIndependence.ties(),
		RoundingTies:             p.roundingModeIndependence.ties(),
	}.Modes()
}

// ties marks the widths that must share a mode.
func (i floatIndependence) ties() [3]bool {
	return [3]bool{i != independenceAll, i != independenceAll && i != independence32BitOnly, i != independenceAll}
}

func (i floatIndependence) usable(offers16, offers32, offers64 Bool32) [3]bool {
	half, single, double := offers16 != False, offers32 != False, offers64 != False
	switch i {
	case independenceAll:
		return [3]bool{half, single, double}
	case independence32BitOnly:
		return [3]bool{half && double, single, half && double}
	default:
		all := half && single && double
		return [3]bool{all, all, all}
	}
}
