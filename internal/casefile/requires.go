package casefile

import (
	"errors"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// matrixNames are the spellings of the directive for subgroup matrices.
var matrixNames = []string{"subgroup_matrix", "chromium_experimental_subgroup_matrix", "wgpu_cooperative_matrix"}

// inFull says of each group of features, by the name that a case gives it, whether a device has all of it.
func inFull(adapter vk.Adapter) map[string]bool {
	f := adapter.Features
	has := map[string]bool{
		"f16": f.Float16, "f64": f.Float64, "i64": f.Int64, "i64_atomics": f.Int64Atomics,
		"i16":       shaderfeature.Of(adapter).Has(shaderfeature.Int16 | shaderfeature.Storage16 | shaderfeature.Uniform16),
		"subgroups": f.Subgroups, "subgroup_extended_types": f.SubgroupExtendedTypes, "subgroup_size_control": f.SubgroupSizeControl,
	}
	for _, name := range matrixNames {
		has[name] = false // no device has every shape
	}
	return has
}

// inPart is inFull for a device that need only have enough of a group for some WGSL to use it.
func inPart(adapter vk.Adapter) map[string]bool {
	has, offered := inFull(adapter), shaderfeature.Of(adapter)
	has["f16"], has["i16"] = offered.Has(shaderfeature.Float16), offered.Has(shaderfeature.Int16)
	has["subgroups"] = offered.Has(shaderfeature.SubgroupBallot)
	has["i64_atomics"] = has["i64"] && offered&shaderfeature.Atomics64 != 0
	for _, name := range matrixNames {
		has[name] = offered.Has(shaderfeature.Matrices)
	}
	return has
}

// lacking finds a required group, or feature as Vulkan spells it, that the device does not have. Other names, such as
// those of WGSL's language features, are the compiler's to meet, and never excuse a case.
func lacking(adapter vk.Adapter, groups func(vk.Adapter) map[string]bool, requires []string) string {
	if len(requires) == 0 {
		return ""
	}
	has, absent := groups(adapter), (^shaderfeature.Of(adapter)).Names()
	for _, name := range requires {
		if present, known := has[name]; known && !present || slices.Contains(absent, name) {
			return name
		}
	}
	// WGSL has no name of its own for subgroup operations on 16-bit values: the two together require them.
	has16Bits := slices.Contains(requires, "f16") || slices.Contains(requires, "i16")
	if has16Bits && slices.Contains(requires, "subgroups") && !has["subgroup_extended_types"] {
		return "subgroup_extended_types"
	}
	return ""
}

// lackingFormat says what the device lacks, if it refused a required format. Only a run can tell, as a device may
// have a format for one dimension or one use and not for another.
func lackingFormat(outcome error, requires []string) string {
	refusal, ok := errors.AsType[*vkerr.Error](outcome)
	if !ok || !errors.Is(refusal, vkerr.ErrUnsupported) {
		return ""
	}
	_, lacked, _ := strings.Cut(refusal.Message, " lacks ")
	for word := range strings.FieldsSeq(lacked) {
		word = strings.Trim(word, ",.:()")
		if _, isFormat := texel.Parse(word); isFormat && slices.Contains(requires, word) {
			lacked, _, _ = strings.Cut(lacked, ", which") // without the binding, so that skips can be counted
			return lacked
		}
	}
	return ""
}
