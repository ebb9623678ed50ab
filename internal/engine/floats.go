package engine

import (
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/vk"
)

func floatsFor(adapter *vk.Adapter) target.Floats {
	return target.Floats{KeepSpecials: adapter.FloatControls.SignedZeroInfNanPreserve}
}
