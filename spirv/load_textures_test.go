package spirv_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvfiles"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
)

// summarizeHandles gives a line for each texture and sampler, and then for each pair of them.
func summarizeHandles(module *spirv.Module) (lines []string) {
	for _, b := range module.Bindings {
		if b.Space == spirv.Handle {
			lines = append(lines, fmt.Sprintf("%s %v %s awrn=%04b", b.Name, b.Slot, b.Type.Name, b.Usage&^spirv.Revisits))
		}
	}
	for _, pair := range module.Samplings {
		lines = append(lines, pair.Texture+" through "+pair.Sampler)
	}
	return lines
}

func TestLoadReflectsTexturesAndSamplers(t *testing.T) {
	sampling := []string{
		"photo {0 0} texture_2d<f32> awrn=0011", "photo_sampler {0 0} sampler awrn=0011",
		"blocky {0 3} sampler awrn=0011", "left {0 1} texture_2d<f32> awrn=0011",
		"smoothly {0 4} sampler awrn=0011", "right {0 2} texture_2d<f32> awrn=0011",
		"shadow {0 5} texture_depth_2d awrn=0011", "shadow_sampler {0 5} sampler_comparison awrn=0011",
		"volume {0 6} texture_3d<u32> awrn=0011",
		"line {0 7} texture_1d<i32> awrn=0011", "line_sampler {0 7} sampler awrn=0001",
		"sky {0 8} texture_cube<f32> awrn=0011", "sky_sampler {0 8} sampler awrn=0011",
		"measured {0 9} texture_2d_array<f32> awrn=0001",
		"photo through photo_sampler", "left through blocky", "right through smoothly", "shadow through shadow_sampler", "sky through sky_sampler",
	}
	storing := []string{
		"given {0 0} texture_storage_2d<r32sint, read> awrn=0011", "changed {0 1} texture_storage_2d<rgba8uint, read_write> awrn=0111",
		"counts {0 2} texture_storage_1d<r32uint, atomic> awrn=1111", "anyFormat {0 3} texture_storage_2d<f32, write> awrn=0101",
	}
	for _, c := range []struct {
		file, entry string
		want        []string
		needs       shaderfeature.Set
	}{
		{"sampling-1.0", "", sampling, 0},
		{"sampling-1.3", "", sampling, 0},
		{"storing-1.0", "", storing, shaderfeature.WriteWithoutFormat},
		{"storing-1.3", "", storing, shaderfeature.WriteWithoutFormat},
		{"storing-model", "", storing, shaderfeature.WriteWithoutFormat | shaderfeature.MemoryModel},
		{"fetching", "", []string{ // a buffer is called shadow_sampler
			"labels {0 0} texture_2d<u32> awrn=0011", "labels_sampler {0 0} sampler awrn=0001",
			"shadow {0 1} texture_depth_2d awrn=0001", "shadow_sampler_2 {0 1} sampler_comparison awrn=0001",
		}, 0},
		{"shade-slang", "", []string{
			"shaded {0 3} texture_storage_2d<f32, read_write> awrn=0101", "photo {0 0} texture_2d<f32> awrn=0011", "how {0 0} sampler awrn=0011",
			"nearer {0 2} sampler_comparison awrn=0011", "depths {0 1} texture_depth_2d awrn=0011", "photo through how", "depths through nearer",
		}, shaderfeature.WriteWithoutFormat},
		{"images", "enlarge", []string{
			"from {1 0} texture_2d<f32> awrn=0011", "how {1 1} sampler awrn=0011", "to {1 2} texture_storage_2d<f32, write> awrn=0101", "from through how",
		}, shaderfeature.WriteWithoutFormat},
		{"images", "tiled", []string{
			"sampler_linear_repeat {0 1} sampler awrn=0011", "from {1 0} texture_2d<f32> awrn=0011", "from through sampler_linear_repeat",
		}, 0},
		{"images", "fetch", []string{"from {1 0} texture_2d<i32> awrn=0011"}, 0},
		{"unusual-images", "hinted", []string{"signed {0 0} texture_storage_2d<rgba8sint, read_write> awrn=0111"}, 0},
		{"unusual-images", "by_value", []string{"plain {0 0} texture_2d<f32> awrn=0011", "how {0 1} sampler awrn=0011", "plain through how"}, 0},
		{"unusual-images", "multisampled", []string{"samples {0 0} texture_multisampled_2d<f32> awrn=0011"}, 0},
	} {
		t.Run(c.file+" "+c.entry, func(t *testing.T) {
			module, err := spirv.Load(spirvfiles.Read(t, c.file), c.entry)
			require.NoError(t, err)
			spirvtest.Validate(t, module.Code)
			assert.Equal(t, c.want, summarizeHandles(module))
			assert.Equal(t, c.needs, shaderfeature.Missing(module.Code, 0))
		})
	}
}

func TestLoadListsUnusedImages(t *testing.T) {
	module, err := spirv.Load(spirvfiles.Read(t, "sampling-1.0"), "")
	require.NoError(t, err)
	assert.Equal(t, []string{"idle", "idle_sampler"}, module.UnusedHandles)
}

func TestLoadNamesTheImagesThatItRefuses(t *testing.T) {
	for _, c := range []struct{ file, entry, want string }{
		{"unusual-images", "array", `the array of images or samplers "several"`},
		{"unusual-images", "texels", `the texel buffer "texels"`},
		{"unusual-images", "subpass", `the subpass input "subpass"`},
		{"unusual-images", "lines", `the 1D array image "lines"`},
		{"unusual-images", "implicit", "an implicit level of detail"},
		{"unusual-images", "resigned", "whose sign differs"},
		{"unusual-images", "both_ways", `the sampler "how" both with and without a comparison`},
		{"unusual-images", "chosen", "chosen as the code runs"},
		{"unusual-images", "clashing", "images of two types at set 0, binding 0"},
		{"fetching-line", "", `the 1D depth image "shadow"`},
		{"sparse", "", "SparseResidency"},
		{"images", "unnormalised", "CLK_NORMALIZED_COORDS_FALSE"},
		{"images", "order", "get_image_channel_order"},
	} {
		_, err := spirv.Load(spirvfiles.Read(t, c.file), c.entry)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestSavedTexturesLoadAsTheyWereCompiled(t *testing.T) {
	const source = `
@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1) var how: sampler;
@group(0) @binding(2) var depths: texture_depth_cube_array;
@group(0) @binding(3) var nearer: sampler_comparison;
@group(0) @binding(4) var heights: texture_depth_2d;
@group(0) @binding(5) var labels: texture_3d<i32>;
@group(0) @binding(6) var samples: texture_multisampled_2d<u32>;
@group(0) @binding(7) var video: texture_external;
@group(1) @binding(0) var screen: texture_storage_2d<bgra8unorm, write>;
@group(1) @binding(1) var plain: texture_storage_2d_array<rgba8unorm, read_write>;
@group(1) @binding(2) var given: texture_storage_1d<rg16sint, read>;
@group(1) @binding(3) var nearest: texture_storage_2d<r64uint, atomic>;
@group(1) @binding(4) var idle: texture_2d<f32>;
@compute @workgroup_size(2, 2) fn main(@builtin(global_invocation_id) id: vec3u) {
	let lit = textureSampleCompareLevel(depths, nearer, vec3f(id), 0, textureLoad(heights, id.xy, 0));
	textureStore(screen, id.xy, lit * textureSampleLevel(photo, how, vec2f(id.xy), 0) + textureLoad(video, id.xy));
	textureStore(plain, id.xy, textureNumLevels(labels), vec4f(textureLoad(given, textureNumSamples(samples))));
	textureAtomicMax(nearest, id.xy, u64(id.z));
}`
	for _, checked := range []bool{false, true} {
		compiled, err := spirv.Compile(source, spirv.Options{Checked: checked})
		require.NoError(t, err)
		loaded, err := spirv.Load(spirvtest.Bytes(compiled.Code), "")
		require.NoError(t, err)
		spirvtest.Validate(t, loaded.Code)
		for _, module := range []*spirv.Module{compiled, loaded} {
			for i := range module.Bindings {
				module.Bindings[i].Usage &^= spirv.Revisits // only the compiler proves that a binding is streamed
			}
		}
		assert.Equal(t, compiled.Bindings, loaded.Bindings)
		assert.ElementsMatch(t, compiled.Samplings, loaded.Samplings)
		assert.Equal(t, compiled.Features, loaded.Features)
		assert.Equal(t, compiled.Sidecar, loaded.Sidecar)
		assert.Equal(t, compiled.TrapSites, loaded.TrapSites)
		assert.Equal(t, checked, len(loaded.TrapSites) > 0)
	}
}
