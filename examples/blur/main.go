// Blur applies a Gaussian blur to a PNG or JPEG picture, and writes a PNG:
//
//	go run ./examples/blur -sigma 4 photo.jpg blurred.png
//
// It shows "vkc gen": the types Gaussian, GaussianArgs and GaussianParams are generated from gaussian.wgsl.
package main

//go:generate go run github.com/vkcompute/vkcompute/cmd/vkc gen gaussian.wgsl

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg" // for image.Decode
	"image/png"
	"log"
	"os"

	"github.com/vkcompute/vkcompute"
)

func main() {
	log.SetFlags(0)
	sigma := flag.Float64("sigma", 3, "the width of the blur, in pixels")
	flag.Parse()
	if flag.NArg() != 2 || !(*sigma >= 0.1 && *sigma <= 1000) {
		log.Fatal("usage: blur [-sigma 0.1 to 1000] PICTURE OUT.png")
	}
	device, err := vkcompute.Open()
	if err != nil {
		log.Fatal(err)
	}
	err = blurFile(context.Background(), device, flag.Arg(0), flag.Arg(1), float32(*sigma))
	if err := errors.Join(err, device.Close()); err != nil {
		log.Fatal(err)
	}
}

func blurFile(ctx context.Context, device *vkcompute.Device, from, to string, sigma float32) error {
	contents, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	decoded, _, err := image.Decode(bytes.NewReader(contents))
	if err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	picture := image.NewRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, picture.Rect.Min, draw.Src)
	if err := blur(ctx, device, picture, sigma); err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	return os.WriteFile(to, encoded.Bytes(), 0o666)
}

// blur filters the rows and then the columns, which equals one pass in two dimensions at a fraction of the cost.
func blur(ctx context.Context, device *vkcompute.Device, picture *image.RGBA, sigma float32) error {
	gaussian, err := NewGaussian(device)
	if err != nil {
		return err
	}
	defer gaussian.Close()

	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	src, dst := make([]uint32, width*height), make([]uint32, width*height)
	if _, err := binary.Decode(picture.Pix, binary.LittleEndian, src); err != nil {
		return err
	}
	for _, direction := range [][2]int32{{1, 0}, {0, 1}} {
		params := GaussianParams{Size: [2]uint32{uint32(width), uint32(height)}, Direction: direction, Sigma: sigma}
		if err := gaussian.Run(ctx, vkcompute.Threads(width, height), GaussianArgs{Params: params, Src: src, Dst: dst}); err != nil {
			return err
		}
		src, dst = dst, src
	}
	_, err = binary.Encode(picture.Pix, binary.LittleEndian, src)
	return err
}
