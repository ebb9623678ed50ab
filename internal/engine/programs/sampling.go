package programs

import (
	"fmt"
	"math"

	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

// pairSlots names a texture and a sampler.
type pairSlots struct{ texture, sampler spirv.Slot }

// anyPair stands for what other compilers pass to functions, which is not followed.
var anyPair = pairSlots{texture: spirv.Slot{Group: math.MaxUint32}}

// offsetsBetweenLevels finds the pairs that are sampled with an offset, at a level that may not be whole.
func offsetsBetweenLevels(code []uint32) map[pairSlots]bool {
	origins := map[uint32]pairSlots{} // a variable has its slot on both sides, as it may be either, or both
	for variable, group := range spirvcode.Decorations(code, spv.DecorateDescriptorSet) {
		origins[variable] = pairSlots{texture: spirv.Slot{Group: *group}}
	}
	for variable, binding := range spirvcode.Decorations(code, spv.DecorateBinding) {
		slot := spirv.Slot{Group: origins[variable].texture.Group, Binding: *binding}
		origins[variable] = pairSlots{slot, slot}
	}
	pairs, isWhole := map[pairSlots]bool{}, map[uint32]bool{}
	for in := range spirvcode.All(code) {
		result := in.Word(2)
		origin, known := origins[in.Word(3)]
		if !known {
			origin = anyPair
		}
		switch op := in.Op(); op {
		case spv.OpLoad:
			if known {
				origins[result] = origin
			}
		case spv.OpSampledImage:
			if sampler, found := origins[in.Word(4)]; known && found {
				origins[result] = pairSlots{origin.texture, sampler.sampler}
			}
		case spv.OpConstant, spv.OpConstantNull:
			_, fraction := math.Modf(float64(math.Float32frombits(in.Word(3))))
			isWhole[result] = fraction == 0
		case spv.OpConvertSToF, spv.OpConvertUToF:
			isWhole[result] = true
		case spv.OpImageSampleExplicitLod, spv.OpImageSampleDrefExplicitLod, spv.OpImageSampleProjExplicitLod, spv.OpImageSampleProjDrefExplicitLod:
			at := 5
			if op.ComparesDepth() {
				at++
			}
			operands := spv.ImageOperands(in.Word(at))
			if operands&(spv.ImageConstOffset|spv.ImageOffset) != 0 && (operands&spv.ImageLod == 0 || !isWhole[in.Word(at+1)]) {
				pairs[origin] = true
			}
		default:
		}
	}
	return pairs
}

// CheckDriver looks for a way of sampling some levels of a texture that the driver would get wrong. It says whether the
// program's Variant is needed to avoid that, and refuses what nothing avoids.
func (p *Program) CheckDriver(sampled, sampler *spirv.Binding, spec *resources.Spec, levels int, s texture.Sampler) (needsVariant bool, err error) {
	repeats := p.device.Tuning.Target.RepeatsOffsets && s.MipFilter == texture.Linear && levels > 1 &&
		(p.offsetPairs[pairSlots{sampled.Slot, sampler.Slot}] || p.offsetPairs[anyPair])
	if !repeats || !p.Precompiled {
		return repeats, nil
	}
	return false, &vkerr.Error{Code: vkerr.CodeUnsupported, Err: vkerr.ErrUnsupported,
		Message: fmt.Sprintf("%s lacks offsets in samples that blend two mip levels, which %q needs for %q (%v)", p.device.Adapter.Name, sampler.Name, sampled.Name, spec.Shape.Format),
		Fix:     "compile the kernel from WGSL, or set MipFilter to Nearest, or pick another device"}
}
