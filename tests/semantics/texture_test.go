package semantics

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestSlicesPassBetweenBuffersAndTextures(t *testing.T) {
	onEveryPath(t, func(r rig) {
		a, b, shape := stale(35), stale(35), texture.Shape{Width: 7, Height: 5}
		batch := r.single(r.kernel(affineSource), once, vkc.In("src", ramp(35)), vkc.Out("dst", a))
		batch.Dispatch(r.kernel(countSource), vkc.FitOutputs().Times(3), vkc.InOut("counts", a).AsTexture(shape), vkc.Value("amount", uint32(2)))
		batch.Dispatch(r.kernel(countSource), vkc.Indirect(buffer(r, []uint32{2, 2, 1}), 0), vkc.InOut("counts", a).AsTexture(shape), vkc.Value("amount", uint32(1)))
		batch.Dispatch(r.kernel(affineSource), once, vkc.In("src", a), vkc.Out("dst", b))
		want := affine(ramp(35), 1)
		for i := range want {
			want[i] += 7
		}
		for name, run := range r.everyEntry(batch) {
			require.NoError(r, run(), name)
			assert.Equal(r, [][]uint32{want, affine(want, 1)}, [][]uint32{a, b}, name)
		}
		kept := r.start(countSource, once, vkc.OutLen[uint32]("counts", 2).AsTexture(texture.Shape{Width: 2}), vkc.Value("amount", uint32(9)))
		assert.Equal(r, [][]byte{rawbytes.Of([]uint32{9, 9})}, r.outputs(kept))

		counts := r.texture(plane(texture.R32Uint, 2, 1))
		r.transfer(resident.WriteTexels(counts, []uint32{5, 6}))
		r.run(countSource, once, vkc.Texture("counts", counts).Zeroed(), vkc.Value("amount", uint32(9)))
		assert.Equal(r, rawbytes.Of([]uint32{9, 9}), r.texels(counts))
	})
}

func TestAMipChainIsMadeInOneBatch(t *testing.T) {
	source := texelKernel("texture_2d<u32>", "texture_storage_2d<r32uint, write>", `let at = 2 * id.xy;
		textureStore(dst, id.xy, textureLoad(src, at, 0) + textureLoad(src, at + vec2(1, 0), 0) + textureLoad(src, at + vec2(0, 1), 0) + textureLoad(src, at + 1, 0));`)
	onEveryPath(t, func(r rig) {
		shape := texture.Shape{Format: texture.R32Uint, Dimension: texture.Dim2DArray, Width: 8, Height: 8, Layers: 2, Levels: 4}
		for _, array := range []*resident.Texture{r.texture(shape), resident.TempTexture(shape)} {
			chain, sums := array.Layer(1), stale(2)
			batch := r.device.NewBatch()
			batch.Transfer(resident.WriteTexels(chain.Level(0), ramp(64)))
			for level := range 3 {
				batch.Dispatch(r.kernel(source), vkc.FitOutputs(), vkc.Texture("src", chain.Levels(0, level+1).Level(level)), vkc.Texture("dst", chain.Level(level+1)))
			}
			// All levels of one layer lie around a level of the other.
			batch.Dispatch(r.kernel(source), vkc.FitOutputs(), vkc.Texture("src", chain), vkc.Texture("dst", array.Layer(0).Level(1)))
			batch.Transfer(resident.ReadTexels(array.Level(3), sums))
			require.NoError(r, batch.Run(r.ctx))
			var total uint32
			for _, v := range ramp(64) {
				total += v
			}
			assert.Equal(r, []uint32{0, total}, sums)
		}
	})
}

func TestSamplersFilterAndAddress(t *testing.T) {
	r := sharedRig(t, discrete)
	levels := r.texture(texture.Shape{Format: texture.R8Unorm, Width: 2, Levels: 2})
	r.transfer(resident.WriteTexels(levels, []uint8{0, 255, 51}))
	at := [][4]float32{{0.5 - 1./8, 0.5}, {1.25, 0.5}, {1.75, 0.5}, {0.75, 0.5, 0.25}}
	for sampler, want := range map[texture.Sampler][]float32{
		{}:                          {0, 1, 1, 1},
		{Filter: texture.Linear}:    {0.25, 1, 1, 1},
		{U: texture.Repeat}:         {0, 0, 1, 1},
		{U: texture.Mirror}:         {0, 1, 0, 1},
		{V: texture.Repeat}:         {0, 1, 1, 1},
		{MipFilter: texture.Linear}: {0, 1, 1, 0.8},
	} {
		got := make([][4]float32, len(at))
		r.run(sampleSource, vkc.Threads(len(at)), vkc.Texture("src", levels), vkc.Sampler("how", sampler), vkc.In("at", at), vkc.Out("dst", got))
		assert.InDeltaSlice(r, want, []float32{got[0][0], got[1][0], got[2][0], got[3][0]}, 0.05, "%+v", sampler)
	}
}

const compareSource = `
@group(0) @binding(0) var src: texture_depth_2d;
@group(0) @binding(1) var how: sampler_comparison;
@group(0) @binding(2) var<storage, read_write> dst: array<f32>;
@compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) {
    dst[i] = textureSampleCompareLevel(src, how, vec2(0.5), 0.25 * f32(i + 1));
}`

func TestDepthTexturesAreComparedAndSampled(t *testing.T) {
	r := sharedRig(t, discrete)
	half := vkc.In("src", []float32{0.5}).AsTexture(plane(texture.Depth32Float, 1, 1))
	for compare, want := range map[texture.Compare][]float32{texture.Never: {0, 0, 0}, texture.Less: {1, 0, 0}, texture.Equal: {0, 1, 0}, texture.LessEqual: {1, 1, 0},
		texture.Greater: {0, 0, 1}, texture.NotEqual: {1, 0, 1}, texture.GreaterEqual: {0, 1, 1}, texture.Always: {1, 1, 1}} {
		got := make([]float32, 3)
		r.run(compareSource, once, half, vkc.Sampler("how", texture.Sampler{Compare: compare}), vkc.Out("dst", got))
		assert.Equal(r, want, got, compare)
	}
	got := make([]float32, 4)
	r.run(sampleSource, once, half, vkc.Sampler("how", texture.Sampler{}), vkc.In("at", make([]float32, 4)), vkc.Out("dst", got))
	assert.Equal(r, float32(0.5), got[0])
}

func TestBGRAIsStoredAndSampledBlueFirst(t *testing.T) {
	r := sharedRig(t, discrete)
	tex, src, dst := r.texture(plane(texture.BGRA8Unorm, 1, 1)), picture(1, 1, 1), picture(1, 1, 2)
	kernel, err := r.device.Compile(texelKernel(sampled2D, "texture_storage_2d<bgra8unorm, write>", copyBody))
	r.skipIfLacking(err)
	defer kernel.Close()
	require.NoError(r, kernel.Run(r.ctx, once, vkc.InImage("src", src), vkc.Texture("dst", tex)))
	assert.Equal(r, []byte{src.Pix[2], src.Pix[1], src.Pix[0], src.Pix[3]}, r.texels(tex))
	r.run(copyImageSource, once, vkc.Texture("src", tex), vkc.OutImage("dst", dst))
	assert.Equal(r, src, dst)
}

func TestACubeIsWrittenAsAnArrayOnASplitGrid(t *testing.T) {
	r := sharedRig(t, discrete)
	cube, got := r.texture(texture.Shape{Format: texture.RGBA8Unorm, Dimension: texture.DimCube, Width: 1, Height: 1}), picture(2, 1, 1)
	rows := int(r.device.Adapter().Limits.MaxComputeWorkGroupCount[1])
	r.run(`
@group(0) @binding(0) var faces: texture_storage_2d_array<rgba8unorm, write>;
@group(0) @binding(1) var<storage> reds: array<f32>;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) all: vec3u) {
    let face = all.y - 1 - id.y;
    if face < arrayLength(&reds) { textureStore(faces, vec2(0), face, vec4(reds[face])); }
}`, vkc.Groups(1, rows+3), vkc.Texture("faces", cube), vkc.In("reds", []float32{0, 0, 0.2, 0, 0, 1}))
	r.run(`
@group(0) @binding(0) var src: texture_cube<f32>;
@group(0) @binding(1) var how: sampler;
@group(0) @binding(2) var dst: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
    textureStore(dst, vec2(i, 0), textureSampleLevel(src, how, vec3(0, f32(1 - i), -f32(i)), 0));
}`, once, vkc.Texture("src", cube), vkc.Sampler("how", texture.Sampler{}), vkc.OutImage("dst", got))
	assert.Equal(r, []byte{51, 51, 51, 51, 255, 255, 255, 255}, got.Pix)
}

func TestUnusedTexturesAndSamplersNeedNoArgument(t *testing.T) {
	r := sharedRig(t, unified)
	source := copyImageSource + "@group(1) @binding(0) var how: sampler; @group(1) @binding(1) var idle: texture_storage_2d<r32float, read_write>;"
	from, to := image.NewGray(image.Rect(0, 0, 1, 1)), image.NewGray(image.Rect(0, 0, 1, 1))
	in, out := vkc.InImage("src", from), vkc.OutImage("dst", to)
	for _, unused := range []vkc.Arg{vkc.Sampler("how", texture.Sampler{}), vkc.InImage("idle", from), vkc.InOutImage("idle", from),
		vkc.Texture("idle", resident.TempTexture(plane(texture.R32Float, 1, 1)))} {
		want := from.Pix[0] + 1
		from.Pix[0] = want
		r.run(source, once, in, unused, out)
		assert.Equal(r, []byte{want, want}, []byte{from.Pix[0], to.Pix[0]})
	}
	assert.ErrorContains(r, refusedRun[*vkerr.ArgumentError](r, source, once, in, out, vkc.OutLen[float32]("idle", 1).AsTexture(texture.Shape{Width: 1})), "never uses")
}

func TestMistakesInTextureArguments(t *testing.T) {
	r := sharedRig(t, unified)
	rgba := plane(texture.RGBA8Unorm, 4, 4)
	mips := r.texture(texture.Shape{Format: texture.RGBA8Unorm, Width: 4, Height: 4, Levels: 2})
	in, out, bytes := vkc.InImage("src", picture(4, 4, 1)), vkc.OutImage("dst", picture(4, 4, 2)), make([]byte, 64)
	for want, args := range map[string][]vkc.Arg{
		`add OutImage("dst"`:        {in},
		"it is a buffer or a value": {vkc.In("src", bytes), out},
		"it is a sampler":           {vkc.Sampler("src", texture.Sampler{}), out},
		"can only read it":          {vkc.OutImage("src", picture(4, 4, 1)), out},
		"an input is not read back": {in, vkc.InImage("dst", picture(4, 4, 1))},
		"(<nil>) is nil":            {vkc.InImage("src", nil), out},
		"(*image.Gray) is nil":      {in, vkc.OutImage("dst", (*image.Gray)(nil))},
		"has no pixels":             {vkc.InImage("src", picture(0, 4, 1)), out},
		"no constructor made it":    {vkc.Texture("src", nil), out},
		"the shape has no format":   {vkc.In("src", bytes).AsTexture(plane(0, 4, 4)), out},
		"63 values of uint8":        {vkc.In("src", bytes[:63]).AsTexture(rgba), out},
		"AsTexture is for slices":   {in.AsTexture(rgba), out},
		"Window and Place":          {vkc.In("src", bytes).AsTexture(rgba).Window(0, 64), out},
		"Zeroed is for resident":    {in, out.Zeroed()},
		"Run has none":              {in, vkc.OutLen[byte]("dst", 64).AsTexture(rgba)},
		"the texture is rgba8uint":  {vkc.In("src", bytes).AsTexture(plane(texture.RGBA8Uint, 4, 4)), out},
		"the texture is r32float":   {in, vkc.Texture("dst", r.texture(plane(texture.R32Float, 4, 4)))},
		"the texture is 3d":         {vkc.Texture("src", resident.TempTexture(texture.Shape{Format: texture.R8Unorm, Dimension: texture.Dim3D, Width: 1})), out},
		"it has 2 levels":           {in, vkc.Texture("dst", mips)},
		`shares memory with "src"`:  {vkc.Texture("src", mips), vkc.Texture("dst", mips.Level(1))},
		"a Region is for transfers": {vkc.Texture("src", mips.Region(texture.Region{Width: 1})), out},
		"[2, 3) are no part":        {vkc.Texture("src", mips.Level(2).Layer(0)), out},
		"layer 1 is no part":        {vkc.Texture("src", mips.Layer(1)), out},
		"has no such binding":       {in, out, vkc.Sampler("how", texture.Sampler{})},
	} {
		assert.ErrorContains(r, refusedRun[*vkerr.ArgumentError](r, copyImageSource, once, args...), want)
	}
	assert.ErrorContains(r, refusedRun[*vkerr.ArgumentError](r, affineSource, once, in, vkc.Out("dst", stale(4))), "it is an image")
	volume := texelKernel("texture_3d<f32>", rgba8Out, "textureStore(dst, id.xy, textureLoad(src, id, 0));")
	assert.ErrorContains(r, refusedRun[*vkerr.ArgumentError](r, volume, once, out), `add Texture("src"`)

	depth, floats := vkc.Texture("src", r.texture(plane(texture.Depth16Unorm, 1, 1))), vkc.Out("dst", make([]float32, 4))
	less, at := vkc.Sampler("how", texture.Sampler{Compare: texture.Less}), vkc.In("at", make([]float32, 4))
	assert.ErrorContains(r, refusedRun[*vkerr.ArgumentError](r, sampleSource, once, in, less, at, floats), "declares a plain sampler")
	assert.ErrorContains(r, refusedRun[*vkerr.ArgumentError](r, sampleSource, once, in, vkc.Sampler("how", texture.Sampler{U: 9}), at, floats), "out of range")
	assert.ErrorContains(r, refusedRun[*vkerr.ArgumentError](r, compareSource, once, depth, vkc.Sampler("how", texture.Sampler{}), floats), "compares nothing")
	assert.ErrorContains(r, refusedRun[*vkerr.ArgumentError](r, compareSource, once, vkc.Texture("src", mips), less, floats), "Depth32Float")
}

func TestMistakesInShapesAndTransfers(t *testing.T) {
	r := sharedRig(t, unified)
	const r8 = texture.R8Unorm
	for want, shape := range map[string]texture.Shape{
		"no format":           {Width: 1},
		"Format(99)":          {Format: 99, Width: 1},
		"no texels":           {Format: r8, Width: 1, Height: -1},
		"a height of 2":       {Format: r8, Dimension: texture.Dim1D, Width: 1, Height: 2},
		"a depth of 2":        {Format: r8, Width: 1, Depth: 2},
		"2d texture cannot":   {Format: r8, Width: 1, Layers: 2},
		"cannot be 2x1":       {Format: r8, Dimension: texture.DimCube, Width: 2},
		"have 7 layers":       {Format: r8, Dimension: texture.DimCubeArray, Width: 1, Layers: 7},
		"cannot have 4 level": {Format: r8, Width: 7, Levels: 4},
		"maxImageDimension2D": {Format: r8, Width: 1, Height: 1 << 62},
		"maxImageDimension3D": {Format: r8, Dimension: texture.Dim3D, Width: 1, Depth: int(r.device.Adapter().Limits.MaxImageDimension3D) + 1},
		"maxImageArrayLayers": {Format: r8, Dimension: texture.Dim2DArray, Width: 1, Layers: 1 << 32},
	} {
		assert.ErrorContains(r, refused[error](r, func() error { _, err := resident.NewTexture(r.device, shape); return err }), want)
	}
	tex := r.texture(texture.Shape{Format: r8, Width: 4, Height: 4, Levels: 2})
	top := tex.Level(0)
	for want, transfer := range map[string]resident.Transfer{
		"with 2 levels take 20":    resident.WriteTexels(tex, make([]byte, 16)),
		"it has 17 values":         resident.ReadTexels(top, make([]byte, 17)),
		"it has 15 values":         resident.CopyFromTexture(buffer(r, make([]byte, 15)), top),
		"it has 18 values":         resident.CopyToTexture(top, buffer(r, make([]byte, 18))),
		"at (1, 0, 0) does not":    resident.ClearTexture(tex.Level(1).Region(texture.Region{X: 1, Width: 2})),
		"at (0, -1, 0) does not":   resident.ClearTexture(tex.Region(texture.Region{Y: -1, Width: 2})),
		"and an image has one":     resident.WriteImage(tex, picture(4, 4, 1)),
		"the image is 3x4":         resident.ReadImage(top, picture(3, 4, 1)),
		"overlapping parts":        resident.CopyTexture(tex.Region(texture.Region{Width: 2}), tex.Region(texture.Region{X: 1, Width: 2})),
		"2x2x1 texels to 4x4x1":    resident.CopyTexture(top, tex.Level(1)),
		"copies r8uint to r8unorm": resident.CopyTexture(top, resident.TempTexture(plane(texture.R8Uint, 4, 4))),
		"only while a batch runs":  resident.ClearTexture(resident.TempTexture(plane(r8, 4, 4))),
		"it is nil":                resident.CopyTexture(top, nil),
	} {
		assert.ErrorContains(r, refused[*vkerr.ArgumentError](r, func() error { return resident.Run(r.ctx, transfer) }), want)
	}
}

func TestWhatADeviceLacksIsRefusedByName(t *testing.T) {
	formats := vksim.ChangeFormats(func(format vk.Format, features *vk.FormatFeatureFlags) {
		*features &^= map[vk.Format]vk.FormatFeatureFlags{vk.FormatR16Unorm: ^vk.FormatFeatureFlags(0), vk.FormatR8Unorm: vk.FormatFeatureStorageImage,
			vk.FormatR32Sfloat: vk.FormatFeatureSampledImageFilterLinear, vk.FormatR32Uint: vk.FormatFeatureStorageImageAtomic}[format]
	})
	r := ownRig(t, unified, []vksim.Layer{formats, vksim.Hardware{MinimumLimits: true}})
	_, err := resident.NewTexture(r.device, plane(texture.R16Unorm, 1, 1))
	assert.ErrorIs(r, err, vkerr.ErrUnsupported)
	assert.ErrorContains(r, err, "lacks 2d textures of the format r16unorm")

	var many, uses strings.Builder
	for i := range 5 {
		fmt.Fprintf(&many, "@group(0) @binding(%d) var t%[1]d: %s;", i, rgba8Out)
		fmt.Fprintf(&uses, "textureStore(t%d, vec2(0), vec4(0.0));", i)
	}
	for want, source := range map[string]string{
		"storage textures of the format r8unorm":    texelKernel(sampled2D, "texture_storage_2d<r8unorm, write>", copyBody),
		"atomics on textures of the format r32uint": texelKernel(sampled2D, "texture_storage_2d<r32uint, atomic>", "textureAtomicAdd(dst, id.xy, 1u);"),
		`"src", a texture_multisampled_2d<f32>`:     texelKernel("texture_multisampled_2d<f32>", rgba8Out, copyBody),
		`"src", a texture_external`:                 texelKernel("texture_external", rgba8Out, "textureStore(dst, id.xy, textureLoad(src, id.xy));"),
		"maxPerStageDescriptorStorageImages":        many.String() + "@compute @workgroup_size(1) fn main() {" + uses.String() + "}",
	} {
		_, err := r.device.Compile(source)
		assert.ErrorContains(r, err, want)
		assert.Equal(r, vkerr.CodeUnsupported, vkerr.CodeOf(err), want)
	}

	got := make([]float32, 4)
	sample := func(src vkc.Arg, filter texture.Filter) error {
		return r.kernel(sampleSource).Run(r.ctx, once, src, vkc.Sampler("how", texture.Sampler{Filter: filter}), vkc.In("at", got), vkc.Out("dst", got))
	}
	floats := vkc.In("src", []float32{1}).AsTexture(plane(texture.R32Float, 1, 1))
	assert.ErrorContains(r, sample(floats, texture.Linear), "lacks linear filtering of the format r32float")
	assert.NoError(r, sample(floats, texture.Nearest))
	tooWide := errorAs[*vkerr.LimitError](r, sample(vkc.InImage("src", picture(4097, 1, 1)), texture.Nearest))
	assert.Equal(r, "maxImageDimension2D", tooWide.Limit)
	assert.ErrorContains(r, tooWide, `for "src"`)
	err = sample(vkc.Texture("src", resident.TempTexture(plane(texture.R16Unorm, 1, 1))), texture.Nearest)
	assert.ErrorIs(r, err, vkerr.ErrUnsupported)
	assert.ErrorContains(r, err, `r16unorm, which "src" needs`)
	require.NoError(r, sample(vkc.InImage("src", &image.Gray16{Pix: []byte{0, 1}, Stride: 2, Rect: image.Rect(0, 0, 1, 1)}), texture.Nearest))
	assert.Equal(r, []float32{1. / 65535, 1. / 65535, 1. / 65535, 1}, got, "16 bits are kept without r16unorm")
}

func TestTexturesEndWithTheirDevice(t *testing.T) {
	r := ownRig(t, discrete, nil)
	old, src, dst := r.texture(plane(texture.RGBA8Unorm, 4, 4)), picture(4, 4, 1), picture(4, 4, 2)
	r.run(sampleSource, once, vkc.Texture("src", old), vkc.Sampler("how", texture.Sampler{}), vkc.In("at", make([]float32, 4)), vkc.Out("dst", make([]float32, 4)))
	r.device.MarkLost("on purpose")
	assert.ErrorIs(r, resident.Run(r.ctx, resident.ReadImage(old, dst)), vkerr.ErrDeviceLost)
	require.NoError(r, r.device.Recover())
	assert.ErrorIs(r, r.kernel(copyImageSource).Run(r.ctx, once, vkc.Texture("src", old), vkc.OutImage("dst", dst)), vkerr.ErrDeviceLost)
	r.run(copyImageSource, once, vkc.InImage("src", src), vkc.OutImage("dst", dst))
	assert.Equal(r, src, dst)
}
