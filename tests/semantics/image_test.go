package semantics

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// The sizes reach the arena, and chunks that end inside rows.
func TestSubImagesGoThroughEveryEntry(t *testing.T) {
	onEveryPath(t, func(r rig) {
		for _, size := range []image.Point{{1, 1}, {7, 5}, {331, 211}} {
			whole := picture(size.X+5, size.Y+3, 1)
			src, canvas := cut(whole, 2, 1, 2+size.X, 1+size.Y), picture(size.X+4, size.Y+4, 2)
			dst, want := cut(canvas, 1, 3, 1+size.X, 3+size.Y), picture(size.X+4, size.Y+4, 2)
			for y := range size.Y {
				copy(want.Pix[want.PixOffset(1, 3+y):][:4*size.X], src.Pix[y*src.Stride:])
			}
			batch := r.single(r.kernel(copyImageSource), vkc.FitOutputs(), vkc.InImage("src", src), vkc.OutImage("dst", dst))
			for name, run := range r.everyEntry(batch) {
				copy(canvas.Pix, randomBytes(len(canvas.Pix), 2))
				require.NoError(r, run(), name)
				require.True(r, slices.Equal(want.Pix, canvas.Pix), "%s at %v", name, size)
			}
		}
	})
}

// foreign hides an image's type, and counts on being used by one goroutine.
type foreign struct {
	draw.Image
	calls []int
}

func (f foreign) At(x, y int) color.Color {
	f.calls[0]++
	return f.Image.At(x, y)
}

func TestKernelsSeeStraightAlphaWhateverTheImage(t *testing.T) {
	one := image.Rect(-3, 5, -2, 6)
	filled := func(im draw.Image, c color.Color) draw.Image {
		im.Set(-3, 5, c)
		return im
	}
	onEveryPath(t, func(r rig) {
		for _, c := range []struct {
			image image.Image
			want  []float32
		}{
			{filled(image.NewNRGBA(one), color.NRGBA{255, 51, 0, 0}), []float32{1, 0.2, 0, 0}},
			{filled(image.NewRGBA(one), color.RGBA{51, 0, 0, 51}), []float32{1, 0, 0, 0.2}},
			{filled(image.NewGray(one), color.Gray{102}), []float32{0.4, 0.4, 0.4, 1}},
			{filled(image.NewGray16(one), color.Gray16{100}), []float32{100. / 65535, 100. / 65535, 100. / 65535, 1}},
			{filled(image.NewNRGBA64(one), color.NRGBA64{1, 2, 65535, 300}), []float32{1. / 65535, 2. / 65535, 1, 300. / 65535}},
			{filled(image.NewPaletted(one, palette.WebSafe), color.RGBA{51, 102, 0, 255}), []float32{0.2, 0.4, 0, 1}},
			{foreign{filled(image.NewNRGBA(one), color.NRGBA{0, 51, 0, 102}), []int{0}}, []float32{0, 0.2, 0, 0.4}},
		} {
			got := make([]float32, 4)
			r.run(sampleSource, once, vkc.InImage("src", c.image), vkc.Sampler("how", texture.Sampler{}), vkc.In("at", make([]float32, 4)), vkc.Out("dst", got))
			assert.InDeltaSlice(r, c.want, got, 2e-6, "%T", c.image)
		}
		src := filled(image.NewNRGBA(one), color.NRGBA{255, 0, 0, 51})
		for _, dst := range []draw.Image{image.NewRGBA(one), image.NewGray(one), image.NewNRGBA64(one), foreign{image.NewNRGBA(one), []int{0}}} {
			r.run(copyImageSource, once, vkc.InImage("src", src), vkc.OutImage("dst", dst))
			assert.Equal(r, dst.ColorModel().Convert(src.At(-3, 5)), dst.At(-3, 5), "%T", dst)
		}
	})
}

type panicking struct{ *image.NRGBA }

func (panicking) At(int, int) color.Color   { panic("At") }
func (panicking) Set(int, int, color.Color) { panic("Set") }

func TestAPanicInAnImageReachesTheCallerAndLeavesNothingHeld(t *testing.T) {
	onEveryPath(t, func(r rig) {
		kernel, good := r.kernel(copyImageSource), picture(8, 8, 1)
		assert.PanicsWithValue(r, "At", func() { _ = kernel.Run(r.ctx, once, vkc.InImage("src", panicking{good}), vkc.OutImage("dst", good)) })
		assert.PanicsWithValue(r, "Set", func() { _ = kernel.Run(r.ctx, once, vkc.InImage("src", good), vkc.OutImage("dst", panicking{good})) })
		assert.PanicsWithValue(r, "At", func() { _, _ = resident.TextureFromImage(r.ctx, r.device, panicking{good}) })
		r.works()
	})
}

func TestAnOutputImageStartsAsZeros(t *testing.T) {
	onEveryPath(t, func(r rig) {
		src, dst := picture(8, 4, 1), picture(8, 4, 2)
		r.run(copyImageSource, vkc.FitOutputs(), vkc.InImage("src", src), vkc.OutImage("dst", dst))
		r.run(copyImageSource, vkc.Groups(1), vkc.InImage("src", src), vkc.OutImage("dst", dst))
		for y := range 4 {
			assert.Equal(r, slices.Concat(src.Pix[32*y:][:16], make([]byte, 16)), dst.Pix[32*y:][:32])
		}
		r.run(copyImageSource, vkc.Groups(0), vkc.InImage("src", src), vkc.OutImage("dst", dst))
		assert.Equal(r, make([]byte, 128), dst.Pix)
	})
}

func TestLaterStepsSeeTheVerySameImage(t *testing.T) {
	onEveryPath(t, func(r rig) {
		rotate := r.kernel(rotateSource)
		for round := range uint64(3) { // the third comes from the memo
			src, middle, last := picture(6, 5, round), picture(6, 5, 10), picture(6, 5, 11)
			hidden := foreign{picture(6, 5, 12), []int{0}}
			batch := r.single(rotate, vkc.FitOutputs(), vkc.InImage("src", src), vkc.OutImage("dst", middle))
			for range 6 {
				batch.Dispatch(rotate, vkc.FitOutputs(), vkc.InImage("src", cut(middle, 0, 0, 6, 5)), vkc.OutImage("dst", middle))
			}
			batch.Dispatch(rotate, vkc.FitOutputs(), vkc.InImage("src", middle), vkc.OutImage("dst", last))
			batch.Dispatch(rotate, vkc.FitOutputs(), vkc.InImage("src", last), vkc.OutImage("dst", hidden))
			require.NoError(r, batch.Run(r.ctx))
			assert.Equal(r, []image.Image{rotated(src, 7), rotated(src, 8), src}, []image.Image{middle, last, hidden.Image})

			batch.Dispatch(rotate, vkc.FitOutputs(), vkc.InImage("src", hidden), vkc.OutImage("dst", last))
			assert.ErrorContains(r, refused[*vkerr.ArgumentError](r, func() error { return batch.Run(r.ctx) }), "TempTexture")
		}
	})
}

func TestAnImageBetweenStepsIsRoundedAsBetweenRuns(t *testing.T) {
	const width, height = 37, 9
	r, box := sharedRig(t, discrete), image.Rect(0, 0, width, height)
	values := make([]float32, 4*width*height)
	for i, b := range randomBytes(len(values), 1) {
		values[i] = [...]float32{(float32(b) + 0.5) / 255, float32(b)/200 - 0.1, float32(b) / 65535, (float32(b)*257 + 0.5) / 65535, float32(b % 2)}[i%5]
	}
	src := vkc.In("src", values).AsTexture(plane(texture.RGBA32Float, width, height))
	writers, readers := []string{"rgba32float", "r32float", "rgba8unorm"}, []string{"rgba32float", "rgba16float", "r32float", "rgba8unorm", "bgra8unorm"}
	if testing.Short() {
		writers, readers = writers[:1], readers[:1]
	}
	const floatsOut = "texture_storage_2d<rgba32float, write>"
	reads := []*vkc.Kernel{r.kernel(texelKernel(sampled2D, floatsOut, copyBody))}
	for _, format := range readers {
		reads = append(reads, r.kernel(texelKernel("texture_storage_2d<"+format+", read>", floatsOut, "textureStore(dst, id.xy, textureLoad(src, id.xy));")))
	}
	for _, format := range writers {
		write := r.kernel(texelKernel(sampled2D, "texture_storage_2d<"+format+", write>", copyBody))
		for _, between := range []draw.Image{image.NewNRGBA(box), image.NewRGBA(box), image.NewNRGBA64(box), image.NewRGBA64(box), image.NewGray(box), image.NewGray16(box)} {
			batch, together := r.single(write, vkc.FitOutputs(), src, vkc.OutImage("dst", between)), make([][]float32, len(reads))
			args := func(into []float32) []vkc.Arg {
				return []vkc.Arg{vkc.InImage("src", between), vkc.Out("dst", into).AsTexture(plane(0, width, height))}
			}
			for i, read := range reads {
				together[i] = make([]float32, len(values))
				batch.Dispatch(read, vkc.FitOutputs(), args(together[i])...)
			}
			require.NoError(r, batch.Run(r.ctx))
			for i, read := range reads {
				alone := make([]float32, len(values))
				require.NoError(r, read.Run(r.ctx, vkc.FitOutputs(), args(alone)...))
				require.True(r, slices.Equal(alone, together[i]), "%s through %T to reader %d", format, between, i)
			}
		}
	}
}

func TestTilesOfOneImageAreSeparateOutputs(t *testing.T) {
	onEveryPath(t, func(r rig) {
		rotate, src, dst := r.kernel(rotateSource), picture(8, 6, 1), picture(8, 6, 2)
		batch := r.device.NewBatch()
		for i := range 4 {
			x, y := i%2*4, i/2*3
			batch.Dispatch(rotate, vkc.FitOutputs(), vkc.InImage("src", cut(src, x, y, x+4, y+3)), vkc.OutImage("dst", cut(dst, x, y, x+4, y+3)))
		}
		require.NoError(r, batch.Run(r.ctx))
		assert.Equal(r, rotated(src, 1), dst)

		for _, overlapping := range [][]vkc.Arg{
			{vkc.InImage("src", src), vkc.OutImage("dst", cut(dst, 3, 2, 5, 4))},
			{vkc.InImage("src", dst), vkc.OutImage("dst", picture(8, 6, 3))},
			{vkc.In("src", dst.Pix).AsTexture(plane(texture.RGBA8Unorm, 8, 6)), vkc.OutImage("dst", picture(8, 6, 3))},
		} {
			batch = r.single(rotate, once, vkc.InImage("src", src), vkc.OutImage("dst", cut(dst, 0, 0, 4, 3)))
			batch.Dispatch(rotate, once, overlapping...)
			assert.ErrorContains(r, refused[*vkerr.ArgumentError](r, func() error { return batch.Run(r.ctx) }), "overlaps an output of step 0")
		}
	})
}

func TestAYCbCrImageIsRefusedAfterAStepThatWritesItsPlanes(t *testing.T) {
	r := sharedRig(t, discrete)
	rotate, video := r.kernel(rotateSource), image.NewNYCbCrA(image.Rect(0, 0, 4, 2), image.YCbCrSubsampleRatio420)
	after := func(written []byte, read image.Image) error {
		batch := r.single(rotate, once, vkc.InImage("src", read), vkc.OutImage("dst", &image.Gray{Pix: written, Stride: 4, Rect: image.Rect(0, 0, 2, 1)}))
		batch.Dispatch(rotate, once, vkc.InImage("src", read), vkc.OutImage("dst", picture(4, 2, 1)))
		return batch.Run(r.ctx)
	}
	for _, plane := range [][]byte{video.Y, video.Cb, video.Cr, video.A} {
		assert.ErrorContains(r, after(plane, video), "overlaps an output of step 0")
	}
	assert.ErrorContains(r, after(video.Y[4:], &video.YCbCr), "overlaps an output of step 0")
	assert.NoError(r, after(video.Y[4:], cut(video, 2, 0, 4, 2)), "another tile")
}

func TestReplaysReadImagesAfreshAndSwapThem(t *testing.T) {
	onEveryPath(t, func(r rig) {
		shape := plane(texture.RGBA8Unorm, 6, 5)
		rotate, src, dst, kept, other := r.kernel(rotateSource), picture(6, 5, 1), picture(6, 5, 2), r.texture(shape), r.texture(shape)
		temp := resident.TempTexture(shape)
		batch := r.single(rotate, vkc.FitOutputs(), vkc.InImage("src", src), vkc.Texture("dst", temp))
		batch.Dispatch(rotate, vkc.FitOutputs(), vkc.Texture("src", temp), vkc.Texture("dst", kept))
		batch.Transfer(resident.ReadImage(kept, dst))
		recording := r.record(batch)
		for seed := range uint64(2) {
			copy(src.Pix, picture(6, 5, 3+seed).Pix)
			require.NoError(r, recording.Run(r.ctx))
			assert.Equal(r, rotated(src, 2), dst)
		}
		in, out := picture(6, 5, 5), cut(picture(9, 9, 6), 1, 1, 7, 6)
		require.NoError(r, recording.RunWith(r.ctx, vkc.SwapImage(src, in), vkc.SwapImage(dst, out), vkc.SwapTexture(kept, other)))
		assert.Equal(r, rotated(in, 2).Pix, r.texels(other))
		assert.Equal(r, rotated(in, 2).Pix[24:48], out.Pix[out.Stride:][:24])
		assert.Equal(r, rotated(src, 2), dst, "what was recorded is left alone")
		assert.Equal(r, dst.Pix, r.texels(kept))

		for want, swap := range map[string]vkc.Swap{
			"would overlap":   vkc.SwapImage(dst, src),
			"does not use":    vkc.SwapImage(in, src),
			"same type":       vkc.SwapImage(src, image.NewRGBA(src.Rect)),
			"is nil":          vkc.SwapImage(src, nil),
			"same shape":      vkc.SwapTexture(kept, r.texture(plane(texture.R32Uint, 6, 5))),
			"part of":         vkc.SwapTexture(kept, other.Region(texture.Region{Width: 1})),
			"use the texture": vkc.SwapTexture(other, kept),
		} {
			assert.ErrorContains(r, refused[*vkerr.ArgumentError](r, func() error { return recording.RunWith(r.ctx, swap) }), want)
		}
	})
}

func TestASwapMayNotPutAnOutputOverAnImagesMemory(t *testing.T) {
	r, box := sharedRig(t, discrete), image.Rect(0, 0, 4, 2)
	video, other := image.NewYCbCr(box, image.YCbCrSubsampleRatio444), image.NewYCbCr(box, image.YCbCrSubsampleRatio444)
	over := func(plane []byte) *image.Gray { return &image.Gray{Pix: plane, Stride: 4, Rect: box} }
	rotate, first, bytes, shape := r.kernel(rotateSource), over(other.Y), make([]byte, 8), plane(texture.RGBA8Unorm, 2, 1)
	last := picture(2, 1, 1)
	batch := r.single(rotate, once, vkc.InImage("src", last), vkc.OutImage("dst", first))
	batch.Dispatch(rotate, once, vkc.InImage("src", last), vkc.Out("dst", bytes).AsTexture(shape))
	batch.Dispatch(rotate, once, vkc.InImage("src", video), vkc.Out("dst", last.Pix).AsTexture(shape))
	recording := r.record(batch)
	for _, swap := range []vkc.Swap{vkc.SwapImage(video, other), vkc.SwapImage(first, over(video.Cb)), vkc.SwapSlice(bytes, video.Cr)} {
		assert.ErrorContains(r, refused[*vkerr.ArgumentError](r, func() error { return recording.RunWith(r.ctx, swap) }), "would overlap")
	}
	assert.NoError(r, recording.RunWith(r.ctx, vkc.SwapImage(video, other), vkc.SwapImage(first, image.NewGray(box))))
	assert.NoError(r, recording.RunWith(r.ctx, vkc.SwapSlice(bytes, make([]byte, 8))), "last and its Pix overlap as they were recorded")
}

func TestAReplayRefusesAnImageThatChangedInMoreThanItsPixels(t *testing.T) {
	r, box := sharedRig(t, discrete), image.Rect(0, 0, 2, 2)
	in, out, moved := picture(2, 2, 1), picture(2, 2, 2), picture(2, 2, 3)
	video, indexed := image.NewYCbCr(box, image.YCbCrSubsampleRatio420), image.NewPaletted(box, palette.WebSafe)
	for _, c := range []struct {
		src    image.Image
		change func()
		want   string
	}{
		{in, func() { in.Pix = make([]byte, 16) }, `"src": the image (*image.NRGBA) has had its`},
		{in, func() { out.Pix = make([]byte, 16) }, `"dst": the image (*image.NRGBA) has had its`},
		{moved, func() { moved.Rect.Max.Y = 1 }, "SwapImage"},
		{video, func() { video.Rect = box.Add(image.Pt(8, 8)) }, "SwapImage"},
		{video, func() { video.Y = nil }, "too little memory"},
		{indexed, func() { indexed.Pix[3] = 250 }, "uses colour 250"},
	} {
		recording := r.record(r.single(r.kernel(rotateSource), once, vkc.InImage("src", c.src), vkc.OutImage("dst", out)))
		require.NoError(r, recording.Run(r.ctx))
		c.change()
		assert.ErrorContains(r, refused[*vkerr.ArgumentError](r, func() error { return recording.Run(r.ctx) }), c.want)
	}
}

func TestFitOutputsIgnoresATextureThatIsOnlyRead(t *testing.T) {
	r, groups := sharedRig(t, discrete), make([]uint32, 2)
	source := strings.Replace(texelKernel("texture_storage_2d<r32uint, read_write>", "texture_storage_2d<r32uint, write>",
		"textureStore(dst, id.xy, textureLoad(src, id.xy) + groups[id.x & 1]);"), "id: vec3u", "id: vec3u, @builtin(num_workgroups) groups: vec3u", 1)
	r.run(source, vkc.FitOutputs(), vkc.InImage("src", image.NewGray(image.Rect(0, 0, 9, 9))), vkc.Out("dst", groups).AsTexture(texture.Shape{Width: 2}))
	assert.Equal(r, []uint32{1, 1}, groups)
}

func TestOneRecordingServesManyGoroutinesWithTheirOwnImages(t *testing.T) {
	onEveryPath(t, func(r rig) {
		src, dst := picture(9, 7, 1), picture(9, 7, 2)
		recording := r.record(r.single(r.kernel(rotateSource), vkc.FitOutputs(), vkc.InImage("src", src), vkc.OutImage("dst", dst)))
		var group sync.WaitGroup
		for id := range uint64(4) {
			group.Go(func() {
				for round := range uint64(4) {
					in, out := picture(9, 7, 10*id+round), picture(9, 7, 0)
					assert.NoError(r, recording.RunWith(r.ctx, vkc.SwapImage(src, in), vkc.SwapImage(dst, out)))
					assert.Equal(r, rotated(in, 1), out)
				}
			})
		}
		group.Wait()
	})
}

func TestAProfileShowsAnImagesUploadAndDownload(t *testing.T) {
	onEveryPath(t, func(r rig) {
		kernel, src, dst := r.kernel(rotateSource), picture(9, 7, 1), picture(9, 7, 2)
		require.NoError(r, r.device.StartProfile())
		err := kernel.Run(r.ctx, vkc.FitOutputs(), vkc.InImage("src", src), vkc.OutImage("dst", dst))
		profile, stopErr := r.device.StopProfile(r.ctx)
		require.NoError(r, errors.Join(err, stopErr))
		assert.Equal(r, rotated(src, 1), dst)
		var kinds []string
		for _, step := range profile.Calls[0].Steps {
			kinds = append(kinds, fmt.Sprint(step.Kind))
		}
		assert.Subset(r, kinds, []string{"upload", "dispatch", "download"})
	})
}

func TestPendingImages(t *testing.T) {
	onEveryPath(t, func(r rig) {
		src, dst := picture(6, 5, 1), image.NewGray(image.Rect(0, 0, 6, 5))
		start := func() *vkc.Batch {
			return r.single(r.kernel(rotateSource), vkc.FitOutputs(), vkc.InImage("src", src), vkc.OutImage("dst", dst))
		}
		assert.Equal(r, [][]byte{rotated(src, 1).Pix}, r.outputs(r.started(start().Start(r.ctx))))
		assert.Equal(r, make([]byte, 30), dst.Pix)

		tight := r.device.NewBatch(vkc.WithOutputBudget(119))
		tight.Dispatch(r.kernel(rotateSource), once, vkc.InImage("src", src), vkc.OutImage("dst", dst))
		assert.EqualValues(r, 120, refused[*vkerr.BudgetError](r, func() error { return tight.Run(r.ctx) }).Need)
	})
	r := sharedRig(t, streamed)
	src, dst, moved := picture(400, 300, 1), picture(400, 300, 2), r.device.Stats().ResultsMovedToHeap
	pending := r.start(rotateSource, vkc.FitOutputs(), vkc.InImage("src", src), vkc.OutImage("dst", dst))
	<-pending.Done()
	assert.Equal(r, moved+1, r.device.Stats().ResultsMovedToHeap)
	require.NoError(r, pending.Wait(r.ctx))
	assert.True(r, slices.Equal(rotated(src, 1).Pix, dst.Pix))
}

func TestATrapLeavesImagesUntouched(t *testing.T) {
	onEveryPath(t, func(r rig) {
		dst := picture(7, 4, 2)
		batch := r.single(r.kernel(copyImageSource, vkc.WithChecks()), vkc.FitOutputs(), vkc.InImage("src", picture(7, 4, 1)), vkc.OutImage("dst", dst))
		for name, run := range r.everyEntry(batch) {
			assert.Contains(r, errorAs[*trapsidecar.Error](r, run()).Error(), "(7, ", "the coordinates")
			assert.Equal(r, picture(7, 4, 2), dst, name)
		}
	})
}
