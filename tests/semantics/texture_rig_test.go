package semantics

import (
	"errors"
	"image"
	"math/rand/v2"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

// texelKernel runs body for each id, with src and dst of the given types.
func texelKernel(src, dst, body string) string {
	return strings.NewReplacer("SRC", src, "DST", dst, "BODY", body).Replace(`
@group(0) @binding(0) var src: SRC;
@group(0) @binding(1) var dst: DST;
@compute @workgroup_size(4, 4) fn main(@builtin(global_invocation_id) id: vec3u) { BODY }`)
}

const (
	sampled2D = "texture_2d<f32>"
	rgba8Out  = "texture_storage_2d<rgba8unorm, write>"
	copyBody  = "textureStore(dst, id.xy, textureLoad(src, id.xy, 0));"
)

var (
	copyImageSource = texelKernel(sampled2D, rgba8Out, copyBody)
	// rotateSource moves each colour to the next channel.
	rotateSource = texelKernel(sampled2D, rgba8Out, "textureStore(dst, id.xy, textureLoad(src, id.xy, 0).brga);")
)

// countSource adds to each texel, and traps if the amount is 1000 or more.
const countSource = `
@group(0) @binding(0) var counts: texture_storage_2d<r32uint, read_write>;
@group(0) @binding(1) var<uniform> amount: u32;
@compute @workgroup_size(4, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
    let sum = textureLoad(counts, id.xy).r + amount;
    assert(amount < 1000u, "too much");
    textureStore(counts, id.xy, vec4(sum));
}`

const sampleSource = `
@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var how: sampler;
@group(0) @binding(2) var<storage> at: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> dst: array<vec4f>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
    dst[id.x] = textureSampleLevel(src, how, at[id.x].xy, at[id.x].z);
}`

func randomBytes(n int, seed uint64) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(data) // it cannot fail
	return data
}

func picture(width, height int, seed uint64) *image.NRGBA {
	return &image.NRGBA{Pix: randomBytes(4*width*height, seed), Stride: 4 * width, Rect: image.Rect(0, 0, width, height)}
}

func cut[T image.Image](whole T, x0, y0, x1, y1 int) T {
	return any(whole).(interface {
		SubImage(image.Rectangle) image.Image
	}).SubImage(image.Rect(x0, y0, x1, y1)).(T)
}

// rotated is what rotateSource makes of an image without gaps, in so many runs.
func rotated(src *image.NRGBA, times int) *image.NRGBA {
	dst := image.NewNRGBA(src.Rect)
	for i, v := range src.Pix {
		if channel := i % 4; channel < 3 {
			i += (channel+times)%3 - channel
		}
		dst.Pix[i] = v
	}
	return dst
}

func plane(format texture.Format, width, height int) texture.Shape {
	return texture.Shape{Format: format, Width: width, Height: height}
}

// texture makes one that is freed when the test ends. It skips the test if the device lacks the shape.
func (r rig) texture(shape texture.Shape) *resident.Texture {
	r.Helper()
	t, err := resident.NewTexture(r.device, shape)
	r.skipIfLacking(err)
	r.Cleanup(func() { _ = t.Free() }) // the test may have freed it
	return t
}

func (r rig) skipIfLacking(err error) {
	r.Helper()
	if errors.Is(err, vkerr.ErrUnsupported) {
		r.Skip(err)
	}
	require.NoError(r, err)
}

func (r rig) transfer(transfers ...resident.Transfer) {
	r.Helper()
	require.NoError(r, resident.Run(r.ctx, transfers...))
}

// packedSize works out a texture's bytes in its own way.
func packedSize(s texture.Shape) (size int) {
	layout, _ := texel.LayoutOf(s.Format)
	for range s.Levels {
		size += s.Width * s.Height * s.Depth * s.Layers * layout.Size()
		s.Width, s.Height, s.Depth = max(s.Width/2, 1), max(s.Height/2, 1), max(s.Depth/2, 1)
	}
	return size
}

func (r rig) texels(t *resident.Texture) []byte {
	r.Helper()
	data := randomBytes(packedSize(t.Shape()), 99)
	r.transfer(resident.ReadTexels(t, data))
	return data
}
