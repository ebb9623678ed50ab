package memory

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/vk"
)

func row(width uint32) ImageConfig {
	return ImageConfig{Type: vk.ImageType2D, Format: vk.FormatR8Unorm, Aspect: vk.ImageAspectColor, Usage: vk.ImageUsageSampled,
		Extent: vk.Extent3D{Width: width, Height: 1, Depth: 1}, Levels: 1, Layers: 1}
}

// The simulated device has pages of 128 KiB, and memory that is mapped for neither.
func TestImagesAndBuffersShareNoPage(t *testing.T) {
	var complaints []string
	a := open(t, vksim.Hardware{SeparateMemory: true, MinimumLimits: true, Report: func(message string) { complaints = append(complaints, message) }})
	buffer := newBuffer(t, a, 100, Device)
	image, err := a.NewImage(row(10))
	require.NoError(t, err)
	newBuffer(t, a, 100, Device)
	assert.Empty(t, complaints)
	assert.Zero(t, image.Handle())

	buffer.block.forImages = true
	_, err = a.NewImage(row(10))
	require.NoError(t, err)
	assert.Contains(t, complaints, "an image and a buffer share a page of 131072 bytes", "the check itself works")
}

func TestAnImageWithACountOfZeroIsRefused(t *testing.T) {
	config := row(10)
	config.Levels = 0
	_, err := open(t, new(vksim.Counter)).NewImage(config)
	assert.ErrorContains(t, err, "has no texels")
}

func TestAPoolReusesImagesWithTheirViewsAndBoundsTheIdleOnes(t *testing.T) {
	var counter vksim.Counter
	pool := open(t, &counter).NewPool(PoolConfig{})
	use := func(width uint32) (serial uint64, view vk.ImageView) {
		b, err := pool.GetImage(row(width))
		require.NoError(t, err)
		defer pool.Put(b)
		view, err = b.Image().View(ImageView{Type: vk.ImageViewType2D, Levels: 1, Layers: 1})
		require.NoError(t, err)
		return b.Serial(), view
	}
	serial, view := use(1)
	again, sameView := use(1)
	assert.Equal(t, []any{serial, view}, []any{again, sameView})
	for width := range uint32(3 * maxIdleImages) {
		use(2 + width)
	}
	assert.Equal(t, [2]int{maxIdleImages, maxIdleImages}, [2]int{counter.Live()["Image"], counter.Live()["ImageView"]})
	assert.LessOrEqual(t, len(pool.images), 2*maxIdleImages)
	again, _ = use(1)
	assert.NotEqual(t, serial, again, "the oldest went first")
}
