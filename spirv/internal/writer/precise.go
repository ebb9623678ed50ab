package writer

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
)

// floatControl is an execution mode of SPV_KHR_float_controls, for the floats of one width.
type floatControl struct {
	capability spv.Capability
	mode, bits uint32
}

// floatControls lists what precise code asks of the device: all that it offers towards IEEE 754. Widths that the code
// does not use are named too, since a device may need the same mode for several.
func (w *writer) floatControls() (controls []floatControl) {
	if !w.options.Precise {
		return nil
	}
	ask := func(offered [3]bool, capability spv.Capability, mode uint32) {
		for i := range offered {
			if offered[i] {
				controls = append(controls, floatControl{capability, mode, 16 << i})
			}
		}
	}
	ask(w.options.Floats.KeepSpecials, spv.CapSignedZeroInfNanPreserve, spv.ModeSignedZeroInfNanPreserve)
	ask(w.options.Floats.KeepDenormals, spv.CapDenormPreserve, spv.ModeDenormPreserve)
	ask(w.options.Floats.RoundToEven, spv.CapRoundingModeRTE, spv.ModeRoundingModeRTE)
	return controls
}

var floatArithmetic = []spv.Op{spv.OpFAdd, spv.OpFSub, spv.OpFMul, spv.OpFDiv, spv.OpFRem, spv.OpFNegate}

// forbidContraction keeps the driver from fusing or reordering the instruction just written, if it is float arithmetic.
func (w *writer) forbidContraction(op spv.Op, operands []uint32, result id) {
	if slices.Contains(floatArithmetic, op) || op == spv.OpExtInst && spv.Ext(operands[1]) == spv.Fma {
		w.decorate(result, spv.DecorateNoContraction)
	}
}
