package semantics

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestEveryFormatStartsAsZerosAndKeepsItsTexels(t *testing.T) {
	for i, format := range texel.Formats() {
		t.Run(format.String(), func(t *testing.T) {
			r := sharedRig(t, streamed) // where kernels move the larger levels, and commands the smallest
			shape := texture.Shape{Format: format, Dimension: texture.Dim2DArray, Width: 7, Height: 3, Layers: 3, Levels: 3}
			a, b := r.texture(shape), r.texture(shape)
			data := randomBytes(packedSize(a.Shape()), uint64(i))
			if format == texture.Depth32Float {
				for at := 3; at < len(data); at += 4 {
					data[at] = 0x3e
				}
			}
			assert.Equal(r, make([]byte, len(data)), r.texels(a))
			r.transfer(resident.WriteTexels(a, data), resident.CopyTexture(b, a), resident.ClearTexture(a))
			assert.Equal(r, data, r.texels(b))
			assert.Equal(r, make([]byte, len(data)), r.texels(a))
		})
	}
}

// A texture of bytes is kept beside a list of levels in Go, while boxes of it are written, cleared and read.
func TestRegionsOfEveryDimension(t *testing.T) {
	for _, shape := range []texture.Shape{
		{Dimension: texture.Dim1D, Width: 9},
		{Width: 9, Height: 6, Levels: 3},
		{Dimension: texture.Dim3D, Width: 9, Height: 6, Depth: 5, Levels: 3},
		{Dimension: texture.Dim2DArray, Width: 9, Height: 6, Layers: 3, Levels: 2},
		{Dimension: texture.DimCube, Width: 7, Height: 7, Levels: 2},
		{Dimension: texture.DimCubeArray, Width: 5, Height: 5, Layers: 12},
	} {
		t.Run(shape.Dimension.String(), func(t *testing.T) {
			onEveryPath(t, func(r rig) {
				shape.Format = texture.R8Uint
				whole := r.texture(shape)
				want := randomBytes(packedSize(whole.Shape()), 1)
				r.transfer(resident.WriteTexels(whole, want))
				level := want
				for n := range whole.Shape().Levels {
					s := whole.Level(n).Shape()
					depth := s.Depth * s.Layers
					box := texture.Region{X: s.Width / 3, Y: s.Height / 2, Z: depth / 2, Width: s.Width - s.Width/3, Height: (s.Height + 1) / 2, Depth: (depth + 1) / 2}
					patch, got := randomBytes(box.Width*box.Height*box.Depth, 2), make([]byte, box.Width*box.Height*box.Depth)
					for i, v := range patch {
						x, y, z := box.X+i%box.Width, box.Y+i/box.Width%box.Height, box.Z+i/box.Width/box.Height
						level[(z*s.Height+y)*s.Width+x] = v
					}
					region := whole.Level(n).Region(box)
					r.transfer(resident.WriteTexels(region, patch), resident.ReadTexels(region, got),
						resident.ClearTexture(whole.Level(n).Region(texture.Region{Width: 1})))
					assert.Equal(r, patch, got)
					level[0], level = 0, level[packedSize(s):]
				}
				assert.Equal(r, want, r.texels(whole))
			})
		})
	}
}

func TestCopiesOfOddSizesTouchNothingElse(t *testing.T) {
	onEveryPath(t, func(r rig) {
		data, around := randomBytes(9, 1), randomBytes(23, 2)
		a, b, bytes := r.texture(plane(texture.R8Unorm, 3, 3)), r.texture(plane(texture.R8Unorm, 3, 3)), buffer(r, around)
		r.transfer(resident.WriteTexels(a, data), resident.CopyFromTexture(bytes, a), resident.CopyFromTexture(bytes.Slice(11, 23), a),
			resident.CopyToTexture(b, bytes.Slice(7, 16)))
		want := slices.Concat(data, around[9:11], data, around[20:])
		assert.Equal(r, want, download(r, bytes))
		assert.Equal(r, want[7:16], r.texels(b))
	})
}

func TestCopiesBetweenPartsOfTextures(t *testing.T) {
	onEveryPath(t, func(r rig) {
		data := randomBytes(4*4*2, 1)
		volume := r.texture(texture.Shape{Format: texture.R8Uint, Dimension: texture.Dim3D, Width: 4, Height: 4, Depth: 2})
		array := r.texture(texture.Shape{Format: texture.R8Uint, Dimension: texture.Dim2DArray, Width: 4, Height: 4, Layers: 2})
		row := func(y int) *resident.Texture { return array.Layer(1).Region(texture.Region{Y: y, Width: 4}) }
		r.transfer(resident.WriteTexels(volume, data), resident.CopyTexture(array, volume), resident.CopyTexture(row(0), row(3)),
			resident.ClearTexture(volume.Region(texture.Region{Width: 4, Height: 4})), resident.ClearTexture(array.Layer(0)))
		assert.Equal(r, slices.Concat(make([]byte, 16), data[28:], data[20:]), r.texels(array))
		assert.Equal(r, slices.Concat(make([]byte, 16), data[16:]), r.texels(volume))
	})
}

func TestElementTypesAreCheckedAgainstTheFormat(t *testing.T) {
	r := sharedRig(t, unified)
	type pair struct{ U, V float32 }
	type mixed struct {
		U float32
		V uint32
	}
	of := func(format texture.Format) *resident.Texture { return r.texture(plane(format, 2, 1)) }
	rgba, half, pairs := of(texture.RGBA8Unorm), of(texture.RGBA16Float), of(texture.RG32Float)
	r.transfer(resident.WriteTexels(rgba, make([]color.NRGBA, 2)), resident.WriteTexels(rgba, make([][4]uint8, 2)), resident.WriteTexels(rgba, make([]uint32, 2)),
		resident.WriteTexels(half, make([]vkc.Float16, 8)), resident.WriteTexels(half, make([][4]vkc.Float16, 2)),
		resident.WriteTexels(pairs, make([]pair, 2)), resident.WriteTexels(pairs, make([]float32, 4)), resident.WriteTexels(pairs, make([]byte, 16)),
		resident.WriteTexels(of(texture.RGBA8Snorm), make([]int8, 8)), resident.WriteTexels(of(texture.RGB10A2Unorm), make([]uint32, 2)))
	for _, wrong := range []resident.Transfer{
		resident.WriteTexels(rgba, make([]float32, 2)), resident.ReadTexels(rgba, make([]int8, 8)), resident.WriteTexels(rgba, make([][2]uint8, 4)),
		resident.WriteTexels(half, make([]float32, 4)), resident.WriteTexels(half, make([]uint64, 2)), resident.WriteTexels(pairs, make([]mixed, 2)),
		resident.WriteTexels(pairs, make([]uint32, 4)), resident.ReadTexels(pairs, make([]*pair, 2)), resident.CopyFromTexture(buffer(r, make([]int32, 4)), pairs),
	} {
		assert.NotEmpty(r, refused[*vkerr.LayoutError](r, func() error { return resident.Run(r.ctx, wrong) }).GoType)
	}
}

func TestDepthsAreKeptInRange(t *testing.T) {
	onEveryPath(t, func(r rig) {
		depths, got := r.texture(plane(texture.Depth32Float, 6, 1)), make([]float32, 6)
		source := buffer(r, []float32{-1, 0.25, 1, 7, float32(math.NaN()), float32(math.Inf(1))})
		r.transfer(resident.CopyToTexture(depths, source), resident.ReadTexels(depths, got))
		assert.Equal(r, []float32{0, 0.25, 1, 1, 0, 1}, got)
		assert.Equal(r, float32(7), download(r, source)[3])
	})
}

func TestImagesGoToAndFromResidentTextures(t *testing.T) {
	onEveryPath(t, func(r rig) {
		src, patch := picture(40, 30, 1), cut(picture(9, 9, 2), 2, 3, 7, 5)
		tex, err := resident.TextureFromImage(r.ctx, r.device, src)
		require.NoError(r, err)
		assert.Equal(r, texture.Shape{Format: texture.RGBA8Unorm, Width: 40, Height: 30, Depth: 1, Layers: 1, Levels: 1}, tex.Shape())
		assert.Equal(r, [2]uint64{1, 4800}, [2]uint64{uint64(r.device.Stats().ResidentTextures), r.device.Stats().ResidentTextureBytes})
		got := picture(40, 30, 3)
		r.transfer(resident.WriteImage(tex.Region(texture.Region{X: 30, Y: 20, Width: 5, Height: 2}), patch), resident.ReadImage(tex, got))
		for i := range 10 {
			src.SetNRGBA(30+i%5, 20+i/5, patch.NRGBAAt(2+i%5, 3+i/5))
		}
		assert.Equal(r, src, got)
		require.NoError(r, tex.Free())

		heights, grey := r.texture(plane(texture.R32Float, 3, 1)), image.NewGray16(image.Rect(0, 0, 3, 1))
		r.transfer(resident.WriteTexels(heights, []float32{-1, 0.25, 9}), resident.ReadImage(heights, grey))
		assert.Equal(r, []byte{0, 0, 0x40, 0, 0xff, 0xff}, grey.Pix)
	})
}

func TestTexturesAreFreedOnlyAfterTheirWork(t *testing.T) {
	onEveryPath(t, func(r rig) {
		src, dst := picture(4, 4, 1), picture(4, 4, 2)
		tex, err := resident.TextureFromImage(r.ctx, r.device, src)
		require.NoError(r, err)
		kernel := r.kernel(copyImageSource)
		r.gate.Shut()
		pending := r.started(kernel.Start(r.ctx, vkc.FitOutputs(), vkc.Texture("src", tex), vkc.OutImage("dst", dst)))
		require.NoError(r, tex.Level(0).Free())
		assert.Equal(r, 1, r.device.Stats().ResidentTextures)
		r.gate.Open()
		require.NoError(r, pending.Wait(r.ctx))
		assert.Equal(r, src, dst)
		assert.Equal(r, "texture", errorAs[*vkerr.HandleError](r, tex.Free()).Kind)
		assert.Equal(r, vkerr.Freed, refusedRun[*vkerr.HandleError](r, copyImageSource, once, vkc.Texture("src", tex), vkc.OutImage("dst", dst)).Reason)
	})
}

func TestRollBackRestoresTextures(t *testing.T) {
	onEveryPath(t, func(r rig) {
		counts := r.texture(texture.Shape{Format: texture.R32Uint, Dimension: texture.Dim2DArray, Width: 8, Height: 4, Layers: 3, Levels: 2})
		odd, before := r.texture(plane(texture.R8Unorm, 3, 3)), ramp(120)
		r.transfer(resident.WriteTexels(counts, before), resident.WriteTexels(odd, randomBytes(9, 1)))
		amount := []uint32{1000}
		batch := r.device.NewBatch(vkc.WithRollBack())
		batch.Transfer(resident.ClearTexture(odd), resident.ClearTexture(counts.Layer(2).Level(0)))
		batch.Dispatch(r.kernel(countSource), vkc.FitOutputs(), vkc.Texture("counts", counts.Level(1).Layer(1)), vkc.In("amount", amount))
		require.ErrorContains(r, batch.Run(r.ctx), "too much")
		assert.Equal(r, rawbytes.Of(before), r.texels(counts))
		assert.Equal(r, randomBytes(9, 1), r.texels(odd))

		amount[0] = 5
		require.NoError(r, batch.Run(r.ctx))
		clear(before[64:96])
		for i := 104; i < 112; i++ {
			before[i] += 5
		}
		assert.Equal(r, rawbytes.Of(before), r.texels(counts))
		assert.Equal(r, make([]byte, 9), r.texels(odd))
	})
}
