package bench

import (
	"bytes"
	_ "embed" // for the kernel
	"fmt"
	"image"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
)

//go:embed kernels/copyimage.wgsl
var copyImageSource string

// imageWorkloads sends a frame through a kernel and back, beside a buffer of the same size.
func imageWorkloads(name string, width, height int) []Workload {
	return []Workload{
		{Name: name, GPUOnly: true, setUp: imageRoundTrip(width, height, 0, false)},
		{Name: name + "/sub-image", GPUOnly: true, setUp: imageRoundTrip(width, height, 3, false)},
		{Name: name + "/premultiplied", GPUOnly: true, setUp: imageRoundTrip(width, height, 0, true)},
		{Name: name + "/buffer", GPUOnly: true, setUp: roundTrip(width * height)},
	}
}

// imageRoundTrip leaves a margin of pixels beside each row. Its premultiplied images are opaque, as photographs are.
func imageRoundTrip(width, height, margin int, premultiplied bool) func(*fixture) trial {
	return func(f *fixture) trial {
		kernel, words := f.compile(copyImageSource), randomWords((width+margin)*height)
		for i := 0; i < len(words) && premultiplied; i++ {
			words[i] |= 0xff << 24
		}
		in := &image.NRGBA{Pix: rawbytes.Of(words), Stride: 4 * (width + margin), Rect: image.Rect(0, 0, width, height)}
		out := &image.NRGBA{Pix: make([]byte, len(in.Pix)), Stride: in.Stride, Rect: in.Rect}
		src, dst := vkcompute.InImage("src", in), vkcompute.OutImage("dst", out)
		if premultiplied {
			src, dst = vkcompute.InImage("src", (*image.RGBA)(in)), vkcompute.OutImage("dst", (*image.RGBA)(out))
		}
		return trial{
			run: func() error { return kernel.Run(f.ctx, vkcompute.FitOutputs(), src, dst) },
			check: func() error {
				defer clear(out.Pix)
				for y := range height {
					if !bytes.Equal(in.Pix[y*in.Stride:][:4*width], out.Pix[y*in.Stride:][:4*width]) {
						return fmt.Errorf("wrong result: row %d differs", y)
					}
				}
				return nil
			},
		}
	}
}
