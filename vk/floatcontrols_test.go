package vk

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWidthsThatMustAgreeShareAFloatControl(t *testing.T) {
	const independenceNone = 2
	for independence, want := range map[floatIndependence][3]bool{
		independenceAll: {true, true, false}, independence32BitOnly: {false, true, false}, independenceNone: {},
	} {
		p := floatControlsProperties{denormBehaviorIndependence: independence, shaderDenormPreserveFloat16: True, shaderDenormPreserveFloat32: True}
		assert.Equal(t, FloatControls{DenormPreserve: want}, p.offered())
	}
}
