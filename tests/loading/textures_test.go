package loading

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvfiles"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

var (
	nearest, linear = texture.Sampler{}, texture.Sampler{Filter: texture.Linear}
	withoutFormat   = []string{"shaderStorageImageWriteWithoutFormat"}
)

func square(format texture.Format) texture.Shape {
	return texture.Shape{Format: format, Width: 2, Height: 2}
}

// halves makes a 2x2 texture of a format that every device can filter.
func halves(name string, values ...float32) vkc.Arg {
	texels := make([]vkc.Float16, len(values))
	for i, value := range values {
		texels[i] = vkc.ToFloat16(value)
	}
	return vkc.In(name, texels).AsTexture(square(texture.R16Float))
}

func TestLoadedImages(t *testing.T) {
	device := gputest.Open(t)
	t.Run("sampled", func(t *testing.T) { testSampledImages(t, device) })
	t.Run("fetched", func(t *testing.T) { testSamplersThatNothingIsSampledThrough(t, device) })
	t.Run("storage", func(t *testing.T) { testStorageImages(t, device, "storing-1.3", withoutFormat) })
	t.Run("storage in the memory model", func(t *testing.T) {
		testStorageImages(t, device, "storing-model", append([]string{"vulkanMemoryModel"}, withoutFormat...))
	})
	t.Run("cube", func(t *testing.T) { testAStorageCube(t, device, "faces") })
	t.Run("float atomics", func(t *testing.T) {
		if !shaderfeature.Of(device.Adapter()).Has(shaderfeature.ImageFloat32AtomicAdd) {
			_, err := device.Load(spirvfiles.Read(t, "faces-atomic"))
			require.ErrorIs(t, err, vkerr.ErrUnsupported)
			t.Skip("the device lacks shaderImageFloat32AtomicAdd")
		}
		testAStorageCube(t, device, "faces-atomic")
	})
	t.Run("Slang", func(t *testing.T) { testATextureAndASamplerAtOneBinding(t, device) })
	t.Run("clspv", func(t *testing.T) { testOpenCLImages(t, device) })
	t.Run("saved WGSL", func(t *testing.T) { testSavedTextureCode(t, device) })
	t.Run("multisampled", func(t *testing.T) {
		_, err := device.Load(spirvfiles.Read(t, "unusual-images"), vkc.WithEntry("multisampled"))
		assert.ErrorIs(t, err, vkerr.ErrUnsupported)
		assert.ErrorContains(t, err, `"samples", a texture_multisampled_2d<f32>`)
	})
}

func testSampledImages(t *testing.T, device *vkc.Device) {
	kernel, got := load(t, device, "sampling-1.3", nil, vkc.WithConstant("SHIFT", 1)), make([]float32, 10)
	floats := func(name string, shape texture.Shape, texels ...float32) vkc.Arg {
		return vkc.In(name, texels).AsTexture(shape)
	}
	require.NoError(t, kernel.Run(t.Context(), vkc.Groups(1), vkc.Out("results", got),
		halves("photo", 1, 2, 3, 4), vkc.Sampler("photo_sampler", nearest),
		halves("left", 8, 16, 0, 0), vkc.Sampler("blocky", nearest), halves("right", 8, 16, 0, 0), vkc.Sampler("smoothly", linear),
		floats("shadow", square(texture.Depth32Float), 0.75, 0, 0, 0), vkc.Sampler("shadow_sampler", texture.Sampler{Compare: texture.Less}),
		vkc.In("volume", []uint32{5, 6}).AsTexture(texture.Shape{Format: texture.R32Uint, Dimension: texture.Dim3D, Width: 1, Depth: 2}),
		vkc.In("line", []int32{7, -7}).AsTexture(texture.Shape{Format: texture.R32Sint, Dimension: texture.Dim1D, Width: 2}),
		vkc.Sampler("line_sampler", nearest),
		floats("sky", texture.Shape{Format: texture.R32Float, Dimension: texture.DimCube, Width: 1}, 10, 11, 12, 13, 14, 15),
		vkc.Sampler("sky_sampler", nearest),
		floats("measured", texture.Shape{Format: texture.R32Float, Dimension: texture.Dim2DArray, Width: 2, Layers: 3, Levels: 2}, make([]float32, 9)...)))
	assert.Equal(t, []float32{1, 4, 3421, 16, 14, 1, 6, -7, 13, 23}, got)
}

func testSamplersThatNothingIsSampledThrough(t *testing.T, device *vkc.Device) {
	kernel := load(t, device, "fetching", nil)
	for _, samplers := range [][]vkc.Arg{nil, {vkc.Sampler("labels_sampler", linear), vkc.Sampler("binding_0_1_sampler", nearest)}} {
		got := make([]uint32, 2)
		require.NoError(t, kernel.Run(t.Context(), vkc.Groups(1), append(samplers, vkc.Out("shadow_sampler", got),
			vkc.In("labels", []uint32{5, 6, 7, 8}).AsTexture(square(texture.R32Uint)),
			vkc.In("shadow", make([]float32, 4)).AsTexture(square(texture.Depth32Float)))...))
		assert.Equal(t, []uint32{6, 2}, got)
	}
	err := load(t, device, "resize", nil).Run(t.Context(), vkc.Groups(1),
		halves("photo", 1, 2, 3, 4), vkc.OutImage("resized", image.NewGray(image.Rect(0, 0, 1, 1))))
	assert.ErrorContains(t, err, `"photo_sampler": it is missing`)
}

func testStorageImages(t *testing.T, device *vkc.Device, name string, needs []string) {
	kernel := load(t, device, name, needs)
	changed, counts := [][4]uint8{{1, 2, 3, 4}, {200, 0, 0, 0}, {}, {0, 0, 0, 255}}, []uint32{10, 20}
	run := func(anyFormat vkc.Arg) {
		require.NoError(t, kernel.Run(t.Context(), vkc.Groups(1), anyFormat,
			vkc.In("given", []int32{-1, 2, 3, 4}).AsTexture(square(0)), vkc.InOut("changed", changed).AsTexture(square(0)),
			vkc.InOut("counts", counts).AsTexture(texture.Shape{Dimension: texture.Dim1D, Width: 2})))
	}
	floats, picture := make([]float32, 4), image.NewNRGBA(image.Rect(0, 0, 2, 2))
	run(vkc.Out("anyFormat", floats).AsTexture(square(texture.R32Float)))
	run(vkc.OutImage("anyFormat", picture))
	assert.Equal(t, []float32{0, 1, 1, 1}, floats)
	assert.Equal(t, []uint8{0, 0, 255, 255, 255, 0, 255, 255}, picture.Pix[:8])
	assert.Equal(t, [][4]uint8{{5, 6, 3, 4}, {204, 4, 0, 0}, {4, 4, 0, 0}, {4, 4, 0, 255}}, changed)
	assert.Equal(t, []uint32{12, 26}, counts)
}

func testAStorageCube(t *testing.T, device *vkc.Device, name string) {
	kernel, sky := load(t, device, name, nil), []float32{0.5, 0.5, 0.5, 10, 10, 10}
	require.NoError(t, kernel.Run(t.Context(), vkc.Groups(6), vkc.InOut("sky", sky).AsTexture(texture.Shape{Dimension: texture.DimCube, Width: 1})))
	assert.Equal(t, []float32{0.5, 1.5, 2.5, 13, 14, 15}, sky)
}

func testATextureAndASamplerAtOneBinding(t *testing.T, device *vkc.Device) {
	kernel, got := load(t, device, "shade-slang", withoutFormat), make([]float32, 4)
	require.NoError(t, kernel.Run(t.Context(), vkc.Groups(1), halves("photo", 1, 2, 3, 4), vkc.Sampler("how", linear),
		vkc.In("depths", []float32{1, 0, 0.25, 0.75}).AsTexture(square(texture.Depth32Float)),
		vkc.Sampler("nearer", texture.Sampler{Compare: texture.Less}), vkc.Out("shaded", got).AsTexture(square(texture.R32Float))))
	assert.Equal(t, []float32{1, 0, 0, 4}, got)
}

func testOpenCLImages(t *testing.T, device *vkc.Device) {
	kernel, got := load(t, device, "images", withoutFormat, vkc.WithEntry("enlarge")), make([]float32, 4)
	require.NoError(t, kernel.Run(t.Context(), vkc.Threads(4, 1), halves("from", 0, 8, 0, 8), vkc.Sampler("how", linear),
		vkc.Out("to", got).AsTexture(texture.Shape{Format: texture.R32Float, Width: 4}), vkc.Value("push_constants_2", float32(10))))
	assert.Equal(t, []float32{0, 20, 60, 80}, got)
}

func testSavedTextureCode(t *testing.T, device *vkc.Device) {
	module, err := spirv.Compile(`
@group(0) @binding(0) var screen: texture_storage_2d<bgra8unorm, write>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { textureStore(screen, id.xy, vec4f(1, 0, 0, 1)); }`,
		spirv.Options{Checked: true})
	require.NoError(t, err)
	kernel, err := device.Load(spirvtest.Bytes(module.Code))
	require.NoError(t, err)
	defer kernel.Close()
	got := make([][4]uint8, 1)
	screen := vkc.Out("screen", got).AsTexture(texture.Shape{Width: 1})
	require.NoError(t, kernel.Run(t.Context(), vkc.Groups(1), screen))
	assert.Equal(t, [4]uint8{0, 0, 255, 255}, got[0])

	var trap *trapsidecar.Error
	require.ErrorAs(t, kernel.Run(t.Context(), vkc.Groups(1, 2), screen), &trap)
	assert.ErrorContains(t, trap, "(0, 1)")
}
