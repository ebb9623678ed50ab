package vk

import (
	"structs"
	"unsafe"
)

// floatControlsProperties is VkPhysicalDeviceFloatControlsProperties. Each array is for 16, 32 and 64 bits.
type floatControlsProperties struct {
	_                                                    structs.HostLayout
	sType                                                StructureType
	pNext                                                unsafe.Pointer
	denormBehaviorIndependence, roundingModeIndependence int32
	signedZeroInfNanPreserve                             [3]Bool32
	denormPreserve, denormFlushToZero                    [3]Bool32
	roundingModeRTE, roundingModeRTZ                     [3]Bool32
}

const structureTypeFloatControlsProperties StructureType = 1000197000

// FloatControls says what a shader may ask of float arithmetic. Each array is for 16, 32 and 64 bits.
type FloatControls struct {
	SignedZeroInfNanPreserve [3]bool
}

func (p *floatControlsProperties) offered() (controls FloatControls) {
	for i, flag := range p.signedZeroInfNanPreserve {
		controls.SignedZeroInfNanPreserve[i] = flag != False
	}
	return controls
}
