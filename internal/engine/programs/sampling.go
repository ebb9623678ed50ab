package programs

import (
	"fmt"

	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

// samplingStyle says what a kernel does, with any of its textures, that some driver gets wrong.
type samplingStyle struct {
	gathers bool
	// offsetsBetweenLevels is set by a sample that has an offset, and a level other than the constant 0.
	offsetsBetweenLevels bool
}

func samplingStyleOf(code []uint32) (style samplingStyle) {
	isZero := map[uint32]bool{}
	for in := range spirvcode.All(code) {
		switch op := in.Op(); op {
		case spv.OpConstant, spv.OpConstantNull:
			isZero[in.Word(2)] = in.Word(3) == 0
		case spv.OpImageGather, spv.OpImageDrefGather:
			style.gathers = true
		case spv.OpImageSampleExplicitLod, spv.OpImageSampleDrefExplicitLod, spv.OpImageSampleProjExplicitLod, spv.OpImageSampleProjDrefExplicitLod:
			at := 5
			if op.ComparesDepth() {
				at++
			}
			operands := spv.ImageOperands(in.Word(at))
			if operands&(spv.ImageConstOffset|spv.ImageOffset) != 0 && (operands&spv.ImageLod == 0 || !isZero[in.Word(at+1)]) {
				style.offsetsBetweenLevels = true
			}
		default:
		}
	}
	return style
}

// CheckDriver refuses to sample some levels of a texture in a way that the driver would get wrong.
func (p *Program) CheckDriver(sampled *spirv.Binding, spec *resources.Spec, levels int, s texture.Sampler) error {
	var lacked, fix string
	switch traits := &p.device.Tuning.Target; {
	case traits.RepeatsOffsets && p.samplingStyle.offsetsBetweenLevels && s.MipFilter == texture.Linear && levels > 1:
		lacked, fix = "offsets in samples between two levels", "add the offset to the coordinates, or set MipFilter to Nearest"
	case traits.StaleCubeEdges && resources.IsCube(sampled.Type.Image.Dimension) && spec.Image.SpareLayers == 0 &&
		(s.Filter == texture.Linear || p.samplingStyle.gathers):
		lacked, fix = "gathers and linear filtering across the edges of cubes", "use a Nearest filter and no gather, or a format such as r32float"
	default:
		return nil
	}
	return &vkerr.Error{Code: vkerr.CodeUnsupported, Err: vkerr.ErrUnsupported, Fix: fix + ", or pick another device",
		Message: fmt.Sprintf("%s lacks %s of the format %v, which %q needs", p.device.Adapter.Name, lacked, spec.Shape.Format, sampled.Name)}
}
