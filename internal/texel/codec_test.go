package texel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/texture"
)

func TestEncodeRoundsAndClamps(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		format texture.Format
		value  Value
		want   []byte
	}{
		{texture.RGBA8Unorm, Value{0.5, -1, 2, nan}, []byte{128, 0, 255, 0}},
		{texture.BGRA8Unorm, Value{1, 0.2, 0, 0.4}, []byte{0, 51, 255, 102}},
		{texture.RGBA8Snorm, Value{-1, -2, 1, nan}, []byte{0x81, 0x81, 0x7f, 0}},
		{texture.RGBA8UnormSRGB, Value{0.5, 0.001, -1, 0.5}, []byte{188, 3, 0, 128}},
		{texture.RGBA8Sint, Value{-200, 200, -3, nan}, []byte{0x80, 0x7f, 0xfd, 0}},
		{texture.RG16Uint, Value{1e6, -1}, []byte{0xff, 0xff, 0, 0}},
		{texture.RG16Float, Value{-2, 1e6}, []byte{0, 0xc0, 0, 0x7c}},
		{texture.Depth32Float, Value{1}, []byte{0, 0, 0x80, 0x3f}},
		{texture.R64Uint, Value{inf}, []byte{255, 255, 255, 255, 255, 255, 255, 255}},
		{texture.RGB10A2Unorm, Value{1, 0, 1, 1.0 / 3}, []byte{0xff, 0x03, 0xf0, 0x7f}},
		{texture.RG11B10Ufloat, Value{1, -1, 2}, []byte{0xc0, 0x03, 0x00, 0x80}},
		// A half would round this to a tie, which would then go down.
		{texture.RG11B10Ufloat, Value{1 + 0x1p-7 + 0x1p-20, inf, 0x1p-19}, []byte{0xc1, 0x03, 0x7e, 0x00}},
	} {
		got := make([]byte, len(c.want))
		layouts[c.format].Encode(got, c.value)
		assert.Equal(t, c.want, got, "%v %v", c.format, c.value)
	}
}

func TestDecodeFillsMissingChannels(t *testing.T) {
	assert.Equal(t, Value{-1, -1, 0, 1}, layouts[texture.RG8Snorm].Decode([]byte{0x80, 0x81}))
	assert.Equal(t, Value{1, 0, 2, 1}, layouts[texture.RG11B10Ufloat].Decode([]byte{0xc0, 0x03, 0x00, 0x80}))
}

func TestEveryFormatSurvivesARoundTrip(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for format, layout := range layouts {
		texel, again := make([]byte, layout.Size()), make([]byte, layout.Size())
		for range 300 {
			_, _ = random.Read(texel)
			layout.Pack(again, layout.Unpack(texel))
			require.Equal(t, texel, again, format)
			want := layout.Decode(texel)
			layout.Encode(again, want)
			for i, got := range layout.Decode(again) {
				require.True(t, got == want[i] || math.IsNaN(got) && math.IsNaN(want[i]), "%v %x", format, texel)
			}
		}
	}
}
