package plan

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vk"
)

// formatTable offers every format for every use.
var formatTable = &vk.Table{
	GetPhysicalDeviceFormatProperties: func(_ vk.PhysicalDevice, _ vk.Format, out *vk.FormatProperties) {
		out.OptimalTilingFeatures = math.MaxUint32
	},
	GetPhysicalDeviceImageFormatProperties: func(_ vk.PhysicalDevice, _ vk.Format, _ vk.ImageType, _ vk.ImageTiling, _ vk.ImageUsageFlags, _ vk.ImageCreateFlags,
		out *vk.ImageFormatProperties,
	) vk.Result {
		*out = vk.ImageFormatProperties{MaxExtent: vk.Extent3D{Width: 1 << 14, Height: 1 << 14, Depth: 1}, MaxMipLevels: 15, MaxArrayLayers: 256, MaxResourceSize: 1 << 32}
		return vk.Success
	},
}

// textureRig has a kernel that copies one texture to another.
type textureRig struct {
	*rig
	kernel *programs.Kernel
}

func newTextureRig(t *testing.T) textureRig {
	r := newRig(t)
	return textureRig{r, &programs.Kernel{ID: r.device.NewID(), Program: r.program(`
@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var dst: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) { textureStore(dst, id.xy, textureLoad(src, id.xy, 0)); }`)}}
}

func (r textureRig) copy(src, dst Arg) {
	r.work.Dispatch(r.kernel, &Grid{Kind: FitOutputs, Iterations: 1})
	r.work.Bind(&src)
	r.work.Bind(&dst)
}

func (r textureRig) texture(side, layers, levels int) *resources.Texture {
	view, err := resources.NewTexture(r.device, texture.Shape{Format: texture.RGBA8Unorm, Dimension: texture.Dim2DArray, Width: side, Height: side, Layers: layers, Levels: levels})
	require.NoError(r, err)
	return &view
}

func subresource(t *resources.Texture, layer, level int) Arg {
	return TextureArg("", new(new(t.Layer(layer)).Levels(level, level+1)))
}

func square(side int) *image.NRGBA { return image.NewNRGBA(image.Rect(0, 0, side, side)) }

func TestAnImageTakesOneCopyEachWay(t *testing.T) {
	r := newTextureRig(t)
	r.copy(ImageArg("", In, square(20)), ImageArg("", Out, square(20)))
	p := r.plan(ForRun)
	assert.Equal(t, "start start texels clear barrier dispatch barrier texels", outline(p))
	assert.Equal(t, [3]uint32{3, 3, 1}, p.Commands[5].Groups)
	assert.Zero(t, scratchBytes(p))

	r.copy(ImageArg("", In, square(2048)), ImageArg("", Out, square(2048)))
	p = r.plan(ForRun)
	assert.Equal(t, "start start texels clear barrier dispatch barrier texels", outline(p))
	assert.Equal(t, []uint64{0, 16 << 20, 16 << 20}, []uint64{p.Spaces[Arena].Size, StreamedBytes(p.StreamsIn), p.StreamedOut})
}

func TestATextureHasAMutableFormatOnlyIfTheDeviceAllowsIt(t *testing.T) {
	for _, allowed := range []bool{true, false} {
		r, table := newTextureRig(t), *formatTable
		table.GetPhysicalDeviceImageFormatProperties = func(physical vk.PhysicalDevice, format vk.Format, kind vk.ImageType, tiling vk.ImageTiling,
			usage vk.ImageUsageFlags, flags vk.ImageCreateFlags, out *vk.ImageFormatProperties,
		) vk.Result {
			if flags&vk.ImageCreateMutableFormat != 0 && !allowed {
				return vk.ErrorFormatNotSupported
			}
			return formatTable.GetPhysicalDeviceImageFormatProperties(physical, format, kind, tiling, usage, flags, out)
		}
		r.device.Table, r.device.Tuning.TexelKernelsAbove = &table, 1
		assert.Equal(t, allowed, r.texture(8, 1, 1).Buffer().Spec().Image.Flags == vk.ImageCreateMutableFormat)
	}
}

func TestAnImageThatManyStepsReadIsUploadedOnce(t *testing.T) {
	r := newTextureRig(t)
	src, array := square(8), r.texture(8, 3, 1)
	for layer := range 3 {
		r.copy(ImageArg("", In, src), subresource(array, layer, 0))
	}
	assert.Equal(t, "start texels barrier dispatch dispatch dispatch", outline(r.plan(ForRun)))
}

func TestOnlyStepsThatShareALevelAndLayerGetABarrier(t *testing.T) {
	r := newTextureRig(t)
	array := r.texture(8, 2, 3)
	for level := range 2 {
		for layer := range 2 {
			r.copy(subresource(array, layer, level), subresource(array, layer, level+1))
		}
	}
	assert.Equal(t, "dispatch dispatch barrier dispatch dispatch", outline(r.plan(ForRun)))
}

func TestAChainOfTempTexturesSharesImages(t *testing.T) {
	r := newTextureRig(t)
	last := subresource(r.texture(1024, 1, 1), 0, 0)
	for range 100 {
		next := TextureArg("", new(resources.NewTempTexture(texture.Shape{Format: texture.RGBA8Unorm, Width: 1024, Height: 1024})))
		r.copy(last, next)
		last = next
	}
	assert.Len(t, r.plan(ForRun).Images, 2)
}

// The pool keeps only so many idle images. A batch that took more would make them anew in every run.
func TestManySmallImagesTakeFewVulkanImages(t *testing.T) {
	r := newTextureRig(t)
	for range 1000 {
		r.copy(ImageArg("", In, square(4)), ImageArg("", Out, square(4)))
	}
	assert.Len(t, r.plan(ForRun).Images, 128)
}

func TestTheMemoTellsTexturesApartAndTakesTheNewImages(t *testing.T) {
	r := newTextureRig(t)
	array, other := r.texture(8, 2, 2), r.texture(8, 2, 2)
	plan := func(src image.Image, dst Arg) *Plan {
		for range leastMemoSteps {
			r.copy(ImageArg("", In, src), dst)
		}
		return r.plan(ForRun)
	}
	remembered := func() uint64 {
		plan(square(8), subresource(array, 0, 0))
		return plan(square(8), subresource(array, 0, 0)).Serial
	}
	serial, src := remembered(), square(8)
	again := plan(src, subresource(array, 0, 0))
	require.NotZero(t, serial)
	assert.Equal(t, serial, again.Serial)
	assert.Same(t, src, again.PictureOf(&again.Fills[0]).Image.Source())
	for _, dst := range []Arg{subresource(array, 1, 0), subresource(array, 0, 1), subresource(other, 0, 0)} {
		remembered()
		assert.Zero(t, plan(square(8), dst).Serial)
	}
	for _, src := range []image.Image{square(7), image.NewGray(src.Rect), image.NewRGBA(src.Rect)} {
		remembered()
		assert.Zero(t, plan(src, subresource(array, 0, 0)).Serial)
	}
}

func TestFootprintsOverlapOnlyWhereTheyShareAByte(t *testing.T) {
	draw := func(t *rapid.T) (f footprint, bytes []uintptr) {
		number := func(least, most int) uintptr { return uintptr(rapid.IntRange(least, most).Draw(t, "")) }
		f.start, f.rowBytes = number(0, 20), number(1, 5)
		f.stride = f.rowBytes + number(0, 8)
		for row := range number(1, 4) {
			for x := range f.rowBytes {
				bytes = append(bytes, f.start+row*f.stride+x)
			}
		}
		f.end = bytes[len(bytes)-1] + 1
		return f, bytes
	}
	rapid.Check(t, func(t *rapid.T) {
		a, inA := draw(t)
		b, inB := draw(t)
		require.Equal(t, slices.ContainsFunc(inA, func(at uintptr) bool { return slices.Contains(inB, at) }), a.overlaps(&b))
	})
}
