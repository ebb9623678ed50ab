// Resize scales a PNG or JPEG photograph to a width, sharpens it, and writes a PNG or a JPEG:
//
//	go run ./examples/resize -width 800 -sharpen 0.5 photo.jpg small.jpg
//
// It shows textures: a Go image goes in, passes through two textures that never leave the device, and comes out as
// another, all in one batch. It takes the colours to be sRGB, and reads no EXIF data.
package main

//go:generate go run github.com/vkcompute/vkcompute/cmd/vkc gen resize.wgsl

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/texture"
)

// maxSide is as much as most GPUs allow a texture.
const maxSide = 16384

func main() {
	log.SetFlags(0)
	width := flag.Int("width", 800, "the width of the result, in pixels; the height follows")
	sharpen := flag.Float64("sharpen", 0.5, "how much to sharpen, from -1, which blurs, to 5")
	flag.Parse()
	if flag.NArg() != 2 || *width < 1 || *width > maxSide || !(*sharpen >= -1 && *sharpen <= 5) {
		log.Fatalf("usage: resize [-width 1 to %d] [-sharpen -1 to 5] PHOTO OUT.png|OUT.jpg", maxSide)
	}
	device, err := vkcompute.Open()
	if err != nil {
		log.Fatal(err)
	}
	err = resizeFile(context.Background(), device, flag.Arg(0), flag.Arg(1), *width, float32(*sharpen))
	if err := errors.Join(err, device.Close()); err != nil {
		log.Fatal(err)
	}
}

func resizeFile(ctx context.Context, device *vkcompute.Device, from, to string, width int, sharpen float32) error {
	photo, err := readPhoto(from)
	if err != nil {
		return err
	}
	size := photo.Bounds().Size()
	height := max((size.Y*width+size.X/2)/size.X, 1)
	if height > maxSide {
		return fmt.Errorf("the result would be %d pixels high, and the limit is %d", height, maxSide)
	}
	result := image.NewNRGBA(image.Rect(0, 0, width, height))
	if err := resize(ctx, device, photo, result, sharpen); err != nil {
		return err
	}
	var encoded bytes.Buffer
	switch strings.ToLower(filepath.Ext(to)) {
	case ".png":
		err = png.Encode(&encoded, result)
	case ".jpg", ".jpeg":
		err = jpeg.Encode(&encoded, result, &jpeg.Options{Quality: 92})
	default:
		err = fmt.Errorf("%s must end in .png or .jpg", to)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(to, encoded.Bytes(), 0o666)
}

// readPhoto looks at the header first, since a decoder allocates whatever that asks for.
func readPhoto(path string) (image.Image, error) {
	contents, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	header, _, err := image.DecodeConfig(bytes.NewReader(contents))
	if err == nil && (min(header.Width, header.Height) < 1 || max(header.Width, header.Height) > maxSide) {
		return nil, fmt.Errorf("%s is %dx%d, and a side may have 1 to %d pixels", path, header.Width, header.Height, maxSide)
	}
	var photo image.Image
	if err == nil {
		photo, _, err = image.Decode(bytes.NewReader(contents))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return photo, nil
}

func resize(ctx context.Context, device *vkcompute.Device, photo image.Image, result *image.NRGBA, sharpen float32) error {
	rows, err := NewResizeRows(device)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := NewResizeColumns(device)
	if err != nil {
		return err
	}
	defer columns.Close()
	finish, err := NewResizeFinish(device)
	if err != nil {
		return err
	}
	defer finish.Close()

	width, height, srcHeight := result.Rect.Dx(), result.Rect.Dy(), photo.Bounds().Dy()
	narrow := resident.TempTexture(texture.Shape{Format: texture.RGBA16Float, Width: width, Height: srcHeight})
	resized := resident.TempTexture(texture.Shape{Format: texture.RGBA16Float, Width: width, Height: height})
	batch, grid := device.NewBatch(), vkcompute.Threads(width, height)
	rows.Dispatch(batch, vkcompute.Threads(width, srcHeight), ResizeRowsBuffers{Photo: photo, DstResident: narrow})
	columns.Dispatch(batch, grid, ResizeColumnsBuffers{SrcResident: narrow, DstResident: resized})
	finish.Dispatch(batch, grid, ResizeFinishBuffers{SrcResident: resized, Bilinear: texture.Sampler{Filter: texture.Linear}, Sharpen: sharpen, Result: result})
	return batch.Run(ctx)
}
