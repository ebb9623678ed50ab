package casefile

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/vk"
)

func TestACaseRunsIfThePartOfAFeatureThatItUsesIsThere(t *testing.T) {
	device := gputest.OpenOver(t, []vksim.Layer{vksim.ChangeFeatures(vk.StructureTypePhysicalDevice16BitStorageFeatures,
		func(f *vk.PhysicalDevice16BitStorageFeatures) { f.UniformAndStorageBuffer16BitAccess = vk.False })})
	if !shaderfeature.Of(device.Adapter()).Has(shaderfeature.Float16 | shaderfeature.Storage16) {
		t.Skip("the device lacks f16")
	}
	run := func(space, requires string) Result {
		source := "enable f16; @group(0) @binding(0) var<" + space + `> x: f16; @compute @workgroup_size(1) fn main() { assert(x > 0h, "zero"); }`
		return (&Runner{Device: device}).Run(t.Context(), load(t, fmt.Sprintf(
			`{"name": "a", "wgsl": %q, "requires": [%s], "workgroups": [1], "buffers": [{"binding": 0, "size": 4}], "expect_trap": {"tag": "zero"}}`, source, requires))[0])
	}
	assert.Equal(t, Result{}, run("storage", `"f16"`))
	assert.Equal(t, Result{Lacks: "f16"}, run("uniform", `"f16"`))
	assert.ErrorContains(t, run("uniform", "").Err, "uniformAndStorageBuffer16BitAccess")
}
