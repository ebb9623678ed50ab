package precision_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

func TestDenormalsAreKeptWhereTheDeviceOffersIt(t *testing.T) {
	device := gputest.Open(t)
	offered := device.Adapter().FloatControls
	kernel := forTheDevice(t, device, shaderFor("", "x * y", "z + z", "f32(z > 0)"))
	got, kept := evaluate(t, kernel, 3, []operands{{0x1p-120, 0x1p-20, 0x1p-140}}), []float32{0x1p-140, 0x1p-139, 1}
	t.Logf("%+v gives %v", offered, got)
	for i := range got {
		if got[i] != 0 || offered.DenormPreserve[1] {
			assert.Equal(t, kept[i], got[i])
		}
	}
}
