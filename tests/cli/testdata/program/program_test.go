// These tests are built with the code that vkc gen writes for the shaders of this folder.
package program

import (
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func needs(t *testing.T, device *vkcompute.Device, features shaderfeature.Set) {
	if lacks := features &^ shaderfeature.Of(device.Adapter()); lacks != 0 {
		t.Skipf("the device lacks %v", lacks)
	}
}

func TestStepsPassDataThroughEveryKindOfBuffer(t *testing.T) {
	ctx, device, grid := t.Context(), gputest.Open(t), vkcompute.Threads(4)
	fill, pick := must(NewStagesFill(device)), must(NewStagesPick(device, 2, StagesWithLeast(2)))
	weigh := must(NewWeigh(device, WeighWithTally(true)))
	shift := must(resident.From(ctx, device, [][3]float32{{10, 20, 30}}))
	for name, items := range map[string]StagesFillBuffers{
		"slice":    {Items: make([]Item, 4), Shift: [3]float32{10, 20, 30}},
		"temp":     {ItemsResident: resident.Temp[Item](4), Shift: [3]float32{10, 20, 30}},
		"resident": {ItemsResident: must(resident.New[Item](device, 4)), ShiftResident: shift},
	} {
		packed, weights, total := make([]FoundByte, FoundSize(2)), make([]uint32, 4), uint32(1000)
		batch := device.NewBatch()
		fill.Dispatch(batch, grid, items)
		pick.Dispatch(batch, grid, StagesPickBuffers{Items: items.Items, ItemsResident: items.ItemsResident, Found: packed})
		weigh.Dispatch(batch, grid, WeighBuffers{Factor: 3, Items: items.Items, ItemsResident: items.ItemsResident, Weights: weights, Total: &total})
		require.NoError(t, batch.Run(ctx), name)

		var found Found
		found.Unpack(packed)
		assert.Equal(t, Found{Count: 2, Items: []Item{{[3]float32{12, 22, 32}, 2}, {[3]float32{13, 23, 33}, 3}}}, found, name)
		assert.Equal(t, packed, found.Pack(), name)
		assert.Equal(t, []uint32{0, 3, 6, 9}, weights, name)
		assert.EqualValues(t, 1018, total, name)
	}
}

func TestRunAndStartTakeResidentBuffersAndExtraArguments(t *testing.T) {
	ctx, device, grid := t.Context(), gputest.Open(t), vkcompute.Threads(4)
	items, total := must(resident.New[Item](device, 4)), must(resident.From(ctx, device, []uint32{1000}))
	require.NoError(t, must(NewStagesFill(device)).RunWith(ctx, grid, StagesFillBuffers{ItemsResident: items}))

	weights := make([]uint32, 4)
	pending := must(must(NewWeigh(device, WeighWithTally(true))).StartWith(ctx, grid, WeighBuffers{Factor: 2, ItemsResident: items, Weights: weights},
		vkcompute.Resident(WeighBindingTotal, total).Zeroed()))
	require.NoError(t, pending.Wait(ctx))
	assert.Equal(t, []uint32{0, 2, 4, 6}, weights)
	assert.Equal(t, []uint32{12}, must(total.Download(ctx)))
}

func TestABindingNeedsExactlyOneOfItsFields(t *testing.T) {
	device := gputest.Open(t)
	fill, items := must(NewStagesFill(device)), make([]Item, 4)
	for want, buffers := range map[string]StagesFillBuffers{
		`"items".* missing`: {},
		`"items".* twice`:   {Items: items, ItemsResident: resident.Temp[Item](4)},
		`"shift".* twice`:   {Items: items, Shift: [3]float32{1}, ShiftResident: resident.Temp[[3]float32](1)},
	} {
		batch := device.NewBatch()
		fill.Dispatch(batch, vkcompute.Threads(4), buffers)
		err := batch.Run(t.Context())
		require.ErrorAs(t, err, new(*vkerr.ArgumentError))
		assert.Regexp(t, want, err.Error())
	}
}

func TestOverridesChangeHowASliceIsPassed(t *testing.T) {
	device := gputest.Open(t)
	for name, c := range map[string]struct {
		option  vkcompute.KernelOption
		weights []uint32
		total   uint32
	}{
		"defaults":   {vkcompute.KernelOption{}, []uint32{1, 2, 0}, 100},
		"checked":    {vkcompute.WithChecks(), []uint32{1, 2, 0}, 100},
		"accumulate": {WeighWithAccumulate(true), []uint32{11, 22, 30}, 100},
		"spread":     {WeighWithSpread(2), []uint32{1, 20, 2}, 100},
		"tally":      {WeighWithTally(true), []uint32{1, 2, 0}, 103},
	} {
		weights, total := []uint32{10, 20, 30}, uint32(100)
		args := WeighArgs{Factor: 1, Items: []Item{{Weight: 1}, {Weight: 2}}, Weights: weights, Total: &total}
		require.NoError(t, must(NewWeigh(device, c.option)).Run(t.Context(), vkcompute.Threads(2), args), name)
		assert.Equal(t, c.weights, weights, name)
		assert.Equal(t, c.total, total, name)
	}
}

func TestWideOverridesAreExact(t *testing.T) {
	device := gputest.Open(t)
	needs(t, device, shaderfeature.Int64)
	run := func(options ...vkcompute.KernelOption) (values [4]uint64) {
		require.NoError(t, must(NewWide(device, options...)).Run(t.Context(), vkcompute.Groups(1), WideArgs{Values: &values}))
		return values
	}
	assert.Equal(t, [4]uint64{1, 2, math.MaxUint64 - 2, 4}, run())
	assert.Equal(t, [4]uint64{math.MaxUint64, 1<<63 + 1, 5, 2},
		run(WideWithUnsigned(math.MaxUint64), WideWithSigned(math.MinInt64+1), WideWithFixed(5), WideWithFraction(0.25)))
}

func TestSPIRVSharesAStructWithWGSL(t *testing.T) {
	args := SpacedArgs{Items: []Item{{Weight: 1}}}
	args.Spaced.Scalars[1].V, args.Spaced.Turn[1].V[0], args.Spaced.Pairs[1].B = 1, 2, 3
	require.NoError(t, must(NewSpaced(gputest.Open(t), SpacedWithBias(7))).Run(t.Context(), vkcompute.Groups(1), args))
	assert.Equal(t, []Item{{[3]float32{1, 2, 3}, 8}}, args.Items)
}

func TestNarrowIntegersAndFloatAtomics(t *testing.T) {
	device := gputest.Open(t)
	needs(t, device, shaderfeature.Int16|shaderfeature.Storage16)
	narrow := must(NewNarrow(device, NarrowWithOffset(math.MinInt16)))
	args := NarrowArgs{Samples: []Sample{{Level: 3, Pair: [2]uint16{1, 2}}, {Level: 4, Flags: 1}}, Totals: &Totals{Sum: 0.25}}
	require.NoError(t, narrow.Run(t.Context(), vkcompute.Threads(2), args))
	assert.Equal(t, []Sample{{Level: -32765, Pair: [2]uint16{2, 1}, Flags: 0xffff}, {Level: -32764, Flags: 0xfffe}}, args.Samples)
	assert.Equal(t, Totals{Count: 2, Sum: 3.75}, *args.Totals)
}

func TestImportsNeedNoFilesAndTrapsNameThem(t *testing.T) {
	t.Chdir(t.TempDir())
	linked := must(NewLinked(gputest.Open(t), vkcompute.WithChecks(), LinkedWithDivisor(2)))
	run := func(value uint32) (uint32, error) {
		err := linked.Run(t.Context(), vkcompute.Groups(1), LinkedArgs{Value: &value, Table: []uint32{0, 5}})
		return value, err
	}
	assert.EqualValues(t, 6, must(run(1)))
	_, err := run(2)
	assert.ErrorContains(t, err, "lib/table.wesl:3:")
	_, err = run(0)
	assert.ErrorContains(t, err, "maths/scale.wesl:2:")
}

func TestOpaqueBuffersAreWordsOrAnyData(t *testing.T) {
	views, grid := must(NewViews(gputest.Open(t))), vkcompute.Groups(1)
	header, result := [4]uint32{1: 8}, [2]uint32{7}
	require.NoError(t, views.Run(t.Context(), grid, ViewsArgs{Header: header, Blob: []uint32{2: math.Float32bits(0.5)}, Result: &result}))
	assert.Equal(t, [2]uint32{7, math.Float32bits(12.5)}, result)

	require.NoError(t, views.RunWith(t.Context(), grid, ViewsBuffers{Header: header, Result: &result},
		vkcompute.In(ViewsBindingBlob, []float32{1, 2, 3, 4})))
	assert.Equal(t, [2]uint32{7, math.Float32bits(19)}, result)
}

func TestTexturesAreImagesSlicesOrResident(t *testing.T) {
	device := gputest.Open(t)
	shade, grid := must(NewShade(device)), vkcompute.Groups(1)
	picture, canvas := image.NewGray(image.Rect(0, 0, 2, 1)), image.NewGray(image.Rect(0, 0, 2, 1))
	picture.Pix, canvas.Pix = []byte{10, 20}, []byte{0, 7}
	args := ShadeArgs{Image: picture, How: texture.Sampler{U: texture.Repeat}, Gain: 2, Canvas: canvas}
	require.ErrorContains(t, shade.Run(t.Context(), grid, args), "ShadeArgs.Volume is nil")
	args.Volume, args.VolumeShape = []uint32{0, 3}, texture.Shape{Format: texture.R32Uint, Width: 1, Depth: 2}
	require.NoError(t, shade.Run(t.Context(), grid, args))
	assert.Equal(t, []byte{60, 7}, canvas.Pix)

	texels := []float32{0, -1}
	buffers := ShadeBuffers{ImageResident: must(resident.TextureFromImage(t.Context(), device, picture)), Gain: 255,
		Volume: args.Volume, VolumeShape: args.VolumeShape, CanvasTexels: texels, CanvasShape: texture.Shape{Width: 2}}
	require.NoError(t, shade.RunWith(t.Context(), grid, buffers))
	assert.InDeltaSlice(t, []float32{60, -1}, texels, 0.01)
	buffers.CanvasTexels, buffers.Gain = nil, 1
	require.NoError(t, shade.RunWith(t.Context(), grid, buffers, vkcompute.OutImage(ShadeBindingCanvas, canvas)))
	assert.Equal(t, []byte{60, 0}, canvas.Pix)
	buffers.Image, buffers.Canvas = picture, canvas
	assert.ErrorAs(t, shade.RunWith(t.Context(), grid, buffers), new(*vkerr.ArgumentError))
}
