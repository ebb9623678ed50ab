package engine

import (
	"strings"

	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/vk"
)

func floatsFor(adapter *vk.Adapter) target.Floats {
	offered := adapter.FloatControls
	return target.Floats{
		KeepSpecials: offered.SignedZeroInfNanPreserve, KeepDenormals: offered.DenormPreserve, RoundToEven: offered.RoundingModeRTE,
		// TestArithmeticIsAsWritten shows it in Mesa 22.3, and not in 26.
		FoldsZeros: strings.Contains(adapter.Name, "llvmpipe") && mesaBefore(adapter, 26, 0),
	}
}
