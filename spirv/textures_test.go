package spirv_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
)

// textureKernel is kernelOf with variables in group 1, each given as "name: type".
func textureKernel(body string, variables ...string) string {
	source := kernelOf(body)
	for i, variable := range variables {
		source += fmt.Sprintf("@group(1) @binding(%d) var %s;\n", i, variable)
	}
	return source
}

// textureCalls lists, for each type, calls of all that the compute stage can do with it. # stands for the texture.
var textureCalls = map[string]string{
	"texture_1d<f32>": "NumLevels(#) Dimensions(#,i) Load(#,n,i) SampleLevel(#,plain,x,x) SampleGrad(#,plain,x,x,x,-1)",
	"texture_2d<f32>": "Dimensions(#,n) Load(#,id.xy,0) SampleLevel(#,plain,p.xy,x,vec2(-8,7)) SampleGrad(#,plain,p.xy,p.yz,p.zx,vec2(1)) " +
		"SampleBaseClampToEdge(#,plain,p.xy) Gather(3u,#,plain,p.xy,vec2(1,2))",
	"texture_2d<u32>":         "Load(#,vec2(i),n) Gather(1,#,plain,p.xy)",
	"texture_2d_array<f32>":   "NumLayers(#) Load(#,id.xy,i,n) SampleLevel(#,plain,p.xy,n,x) SampleGrad(#,plain,p.xy,i,p.yz,p.zx,vec2(1))",
	"texture_2d_array<i32>":   "Dimensions(#,1) Gather(0,#,plain,p.xy,i,vec2(1))",
	"texture_3d<f32>":         "Dimensions(#,n) Load(#,id,i) SampleLevel(#,plain,p,x,vec3(1)) SampleGrad(#,plain,p,p,p)",
	"texture_cube<f32>":       "Dimensions(#,n) SampleLevel(#,plain,p,x) SampleGrad(#,plain,p,p,p) Gather(2,#,plain,p)",
	"texture_cube_array<f32>": "NumLayers(#) NumLevels(#) SampleLevel(#,plain,p,i,x) SampleGrad(#,plain,p,n,p,p) Gather(2,#,plain,p,n)",
	"texture_depth_2d": "Load(#,id.xy,i) SampleLevel(#,plain,p.xy,i,vec2(1)) SampleCompareLevel(#,compare,p.xy,x,vec2(1)) " +
		"Gather(#,plain,p.xy) GatherCompare(#,compare,p.xy,x,vec2(1)) SampleLevel(#,plain,p.xy,0.5) SampleGrad(#,plain,p.xy,p.yz,p.zx)",
	"texture_depth_2d_array": "Load(#,id.xy,n,i) SampleLevel(#,plain,p.xy,i,n) SampleCompareLevel(#,compare,p.xy,n,x) " +
		"Gather(#,plain,p.xy,i,vec2(1)) GatherCompare(#,compare,p.xy,i,x)",
	"texture_depth_cube":                             "SampleLevel(#,plain,p,1) SampleCompareLevel(#,compare,p,x) Gather(#,plain,p) GatherCompare(#,compare,p,x)",
	"texture_depth_cube_array":                       "SampleLevel(#,plain,p,i,n) SampleCompareLevel(#,compare,p,i,x) GatherCompare(#,compare,p,n,x)",
	"texture_multisampled_2d<i32>":                   "NumSamples(#) Load(#,id.xy,i)",
	"texture_depth_multisampled_2d":                  "NumSamples(#) Load(#,vec2(i),n)",
	"texture_external":                               "Load(#,id.xy) SampleBaseClampToEdge(#,plain,p.xy)",
	"texture_storage_1d<r8sint, read_write>":         "Load(#,i) Store(#,n,vec4(i))",
	"texture_storage_2d<bgra8unorm, read_write>":     "Load(#,id.xy) Store(#,id.xy,vec4(x))",
	"texture_storage_2d<rgba8unorm, read>":           "Load(#,vec2(1))",
	"texture_storage_2d_array<rg16float, write>":     "NumLayers(#) Store(#,vec2(i),n,vec4(x))",
	"texture_storage_3d<rgb10a2uint, read_write>":    "Load(#,id) Store(#,id,vec4(n))",
	"texture_storage_1d<r32sint, atomic>":            "AtomicMin(#,i,i) AtomicMax(#,n,i) AtomicAdd(#,n,1) Load(#,n)",
	"texture_storage_2d_array<r32uint, atomic>":      "AtomicAnd(#,id.xy,i,n) AtomicOr(#,id.xy,n,n) AtomicXor(#,id.xy,0,n)",
	"texture_storage_2d<r64uint, atomic>":            "AtomicMax(#,id.xy,u64(n)) Load(#,id.xy) Store(#,id.xy,vec4(u64(n)))",
	"texture_storage_2d_array<r32float, read_write>": "Load(#,id.xy,i) Store(#,id.xy,i,vec4(x))",
}

func everyTextureCall() string {
	body := "let i = s[0]; let n = u[0]; let x = f[0]; let p = vec3(f[1], f[2], f[3]);\n"
	variables := []string{"plain: sampler", "compare: sampler_comparison"}
	for _, typeName := range slices.Sorted(maps.Keys(textureCalls)) {
		name := fmt.Sprint("t", len(variables))
		variables = append(variables, name+": "+typeName)
		for call := range strings.FieldsSeq(textureCalls[typeName] + " Dimensions(#)") {
			statement := "f[4] += f32(vec4(%s).x);\n"
			switch {
			case strings.HasPrefix(call, "Store"), strings.HasPrefix(call, "Atomic"):
				statement = "%s;\n"
			case strings.HasPrefix(call, "Dimensions"):
				statement = "u[1] += u32(any(%s != 0u * %[1]s));\n"
			}
			body += fmt.Sprintf(statement, "texture"+strings.ReplaceAll(call, "#", name))
		}
	}
	return textureKernel(body+"textureBarrier();", variables...)
}

func TestEveryTextureCallIsValidInEveryMode(t *testing.T) {
	quirks := target.Seal(target.Traits{HostLaunch: true, RobustBuffers: true, HideFoldings: true, HideSignDrops: true, LoopLimit: 65535})
	source := everyTextureCall()
	for _, options := range []spirv.Options{{}, {Checked: true, Finite: true, Races: true, Precise: true, Target: quirks}} {
		assert.Empty(t, emit(t, source, options).Warnings)
	}
}

func TestEveryFormatIsDeclaredAndReflected(t *testing.T) {
	var body string
	var variables []string
	formats := slices.DeleteFunc(texel.Formats(), func(f texture.Format) bool { return f >= texture.RGBA8UnormSRGB })
	for _, format := range formats {
		variables = append(variables, fmt.Sprintf("in_%s: texture_storage_2d<%[1]s, read_write>", format))
		body += fmt.Sprintf("textureStore(in_%s, id.xy, textureLoad(in_%[1]s, id.yx));\n", format)
	}
	e := emit(t, textureKernel(body, variables...), spirv.Options{})
	for i, binding := range e.Bindings[4:] {
		assert.Equal(t, formats[i], binding.Type.Image.Format)
	}
	assert.Len(t, e.all(spv.OpTypeImage), len(formats)-1, "only bgra8unorm shares a type")
}

func TestTexturesAreReflected(t *testing.T) {
	source := textureKernel(`
		let chosen = src;
		textureStore(out, id.xy, 0, blend(chosen, near) + blend(src, far) + blend(src, near) * f32(textureNumLayers(measured)));
		textureAtomicAdd(counts, id.x, 1);`,
		"idle: texture_2d<f32>", "src: texture_2d<f32>", "near: sampler", "far: sampler", "measured: texture_depth_cube_array",
		"out: texture_storage_2d_array<rgba16float, write>", "counts: texture_storage_1d<r32sint, atomic>") +
		"fn blend(t: texture_2d<f32>, how: sampler) -> vec4f { if u[0] == 0 { return vec4f(); } return textureSampleLevel(t, how, vec2(f[0]), 0); }"
	e := emit(t, source, spirv.Options{})
	assert.ElementsMatch(t, []spirv.Sampling{{Texture: "src", Sampler: "near"}, {Texture: "src", Sampler: "far"}}, e.Samplings)

	type summary struct {
		name, typeName string
		kind           spirv.Kind
		image          spirv.Image
		writable       bool
		usage          spirv.Usage
	}
	summarise := func(bindings []spirv.Binding) (all []summary) {
		for _, b := range bindings[4:] {
			require.Equal(t, spirv.Handle, b.Space)
			all = append(all, summary{b.Name, b.Type.Name, b.Type.Kind, b.Type.Image, b.Writable, b.Usage &^ (spirv.Referenced | spirv.Revisits)})
		}
		return all
	}
	want := []summary{
		{"src", "texture_2d<f32>", spirv.Texture, spirv.Image{}, false, spirv.Reads},
		{"near", "sampler", spirv.Sampler, spirv.Image{}, false, spirv.Reads},
		{"far", "sampler", spirv.Sampler, spirv.Image{}, false, spirv.Reads},
		{"measured", "texture_depth_cube_array", spirv.Texture, spirv.Image{Dimension: texture.DimCubeArray, Depth: true}, false, 0},
		{"out", "texture_storage_2d_array<rgba16float, write>", spirv.StorageTexture,
			spirv.Image{Dimension: texture.Dim2DArray, Format: texture.RGBA16Float}, true, spirv.Writes},
		{"counts", "texture_storage_1d<r32sint, atomic>", spirv.StorageTexture,
			spirv.Image{Dimension: texture.Dim1D, Format: texture.R32Sint}, true, spirv.Reads | spirv.Writes | spirv.Atomics},
	}
	assert.Equal(t, want, summarise(e.Bindings))
	assert.Equal(t, "i32", e.Bindings[len(e.Bindings)-1].Type.Elem.Name)

	declared, err := spirv.Bindings([]byte(source), spirv.Options{})
	require.NoError(t, err)
	want[3].usage, want[5].usage = spirv.Reads, spirv.Reads|spirv.Writes
	assert.Equal(t, want, summarise(declared))
}

const inPlace = "image: texture_storage_2d<r32uint, read_write>"

func TestLoadsOfWrittenTexturesStayApart(t *testing.T) {
	const body = "u[0] = textureLoad(image, id.xy).x; textureStore(image, id.yx, vec4(1)); u[1] = textureLoad(image, id.xy).x; _ = textureLoad(image, id.yx);"
	e := emit(t, textureKernel(body, inPlace), spirv.Options{})
	assert.Len(t, e.all(spv.OpImageRead), 2)
	assert.Len(t, e.all(spv.OpImageQuerySize), 1)
	assert.Equal(t, 1, e.decorated(spv.DecorateCoherent))
	assert.Zero(t, emit(t, textureKernel("textureStore(image, id.xy, vec4(1));", inPlace), spirv.Options{}).decorated(spv.DecorateCoherent))
	const overwrite = "textureStore(image, id.xy, vec4(1)); textureBarrier(); textureStore(image, id.yx, vec4(2));"
	assert.Equal(t, 1, emit(t, textureKernel(overwrite, inPlace), spirv.Options{}).decorated(spv.DecorateCoherent), "the second store must win")

	// Subgroup matrices bring the Vulkan memory model, in which each access says the same.
	const tile = "subgroupMatrixStore<row_major>(&dst, 0, subgroup_matrix_result<u32, 8, 8>(), 8);"
	e = emit(t, "enable subgroup_matrix;"+textureKernel(body+tile, inPlace), spirv.Options{})
	assert.EqualValues(t, spv.ImageNonPrivate|spv.ImageMakeVisible, e.all(spv.OpImageRead)[0][4])
	assert.EqualValues(t, spv.ImageNonPrivate|spv.ImageMakeAvailable, e.all(spv.OpImageWrite)[0][3])
}

func TestTheSourcesOwnGuardRemovesTheCheck(t *testing.T) {
	sites := func(guard string) int {
		body := "let size = textureDimensions(image); if " + guard + " { return; } textureStore(image, id.xy, textureLoad(image, id.xy));"
		return len(emit(t, textureKernel(body, inPlace), spirv.Options{Checked: true}).TrapSites)
	}
	assert.Zero(t, sites("id.x >= size.x || id.y >= size.y"))
	assert.Equal(t, 2, sites("id.x >= size.x"))
	assert.Equal(t, 2, sites("id.x >= size.y || id.y >= size.x"))
}
