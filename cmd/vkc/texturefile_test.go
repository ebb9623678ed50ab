package main

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/cmd/vkc/internal/texturefile"
	"github.com/vkcompute/vkcompute/internal/datafile"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
)

func targetOf(t *testing.T, wgslType string) texturefile.Target {
	module, err := spirv.Compile("@group(0) @binding(0) var t: "+wgslType+"; @compute @workgroup_size(1) fn main() { let size = textureDimensions(t); }", spirv.Options{})
	require.NoError(t, err)
	return texturefile.Target{Name: "t", Type: module.Bindings[0].Type, Format: module.Bindings[0].Type.Image.Format}
}

func decodeAs(target texturefile.Target, path string, contents []byte) (texturefile.Texture, error) {
	return target.Decode(datafile.Source{Path: path, Format: datafile.FormatOf(path)}, contents)
}

func pngOf(t *testing.T, picture image.Image) []byte {
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, picture))
	return file.Bytes()
}

func jpegOf(t *testing.T, picture image.Image) []byte {
	var file bytes.Buffer
	require.NoError(t, jpeg.Encode(&file, picture, &jpeg.Options{Quality: 100}))
	return file.Bytes()
}

// npyOf takes a shape, which more of the header may follow.
func npyOf(dtype, shape string, data any) []byte {
	if !strings.Contains(shape, "fortran_order") {
		shape += ", 'fortran_order': False"
	}
	header := fmt.Sprintf("{'descr': '%s', 'shape': %s}\n", dtype, shape)
	file, _ := binary.Append(append([]byte{0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, byte(len(header)), 0}, header...), binary.LittleEndian, data)
	return file
}

func greyOf(width int, pix ...byte) *image.Gray {
	return &image.Gray{Pix: pix, Stride: width, Rect: image.Rect(0, 0, width, len(pix)/width)}
}

func TestTextureFilesAreRead(t *testing.T) {
	pixel := image.Rect(0, 0, 1, 1)
	for _, c := range []struct {
		wgslType string
		contents []byte
		want     string
	}{
		{"texture_2d<f32>", pngOf(t, greyOf(1, 51)), "1x1 rgba8unorm: 0.2 0.2 0.2 1"},
		{"texture_2d<u32>", pngOf(t, &image.Gray16{Pix: []byte{1, 2}, Stride: 2, Rect: pixel}), "1x1 rgba16uint: 258 258 258 65535"},
		{"texture_2d<i32>", pngOf(t, image.NewPaletted(pixel, color.Palette{color.NRGBA{R: 200, G: 9}})), "1x1 rgba16sint: 200 9 0 0"},
		{"texture_depth_cube", pngOf(t, greyOf(1, 0, 51, 0, 0, 0, 255)), "1x1x6 depth16unorm: 0 0.2 0 0 0 1"},
		{"texture_2d<f32>", npyOf("|u1", "(1, 1, 3)", []byte{51, 0, 255}), "1x1 rgba8unorm: 0.2 0 1 1"},
		{"texture_2d<f32>", npyOf("|b1", "(2, 1)", []byte{1, 0}), "1x2 r8unorm: 1 0"},
		{"texture_2d<f32>", npyOf("<i8", "(1, 2)", []int64{300, -2}), "2x1 r32float: 300 -2"},
		{"texture_2d<i32>", npyOf(">i2", "(2, 2), 'fortran_order': True", []byte{0, 1, 0, 2, 0, 3, 255, 255}), "2x2 r16sint: 1 3 2 -1"},
		{"texture_1d<f32>", npyOf("<f8", "(1, 2)", []float64{0.5, math.NaN()}), "1x1 rg32float: 0.5 nan"},
		{"texture_3d<u32>", npyOf("<i4", "(2, 1, 1)", []int32{7, 8}), "1x1x2 r32uint: 7 8"},
		{"texture_depth_2d", npyOf("<f4", "(1, 1)", []float32{0.25}), "1x1 depth32float: 0.25"},
		{"texture_storage_2d<r32float, read>", npyOf("|i1", "(1, 2)", []int8{-128, 127}), "2x1 r32float: -1 1"},
		{"texture_storage_2d<bgra8unorm, read>", npyOf("<f4", "(1, 1, 3)", []float32{1, 0.2, 0}), "1x1 bgra8unorm: 1 0.2 0 1"},

		{"texture_2d<f32>", npyOf("|u1", "(3, 1, 5)", make([]byte, 15)), "its shape is (3, 1, 5), but a texture_2d<f32> takes (height, width)"},
		{"texture_2d<f32>", npyOf("|u1", "(0, 2)", []byte{}), "no texels"},
		{"texture_2d<u32>", npyOf("<f4", "(1, 2)", []float32{1, 1.5}), "texel [1 0] does not fit r32uint: 1.5 is not a whole number"},
		{"texture_depth_2d", npyOf("<f4", "(1, 1, 2)", []float32{0, 0}), "2 channels, but depth32float has 1"},
		{"texture_depth_2d", npyOf("<f4", "(1, 1)", []float32{5}), "5 is not between 0 and 1"},
		{"texture_storage_2d<rgba8unorm, read>", npyOf("<f4", "(1, 1)", []float32{255}), "255 is not between 0 and 1"},
		{"texture_storage_2d<rgb10a2uint, read>", npyOf("<u2", "(1, 1, 4)", []uint16{0, 0, 0, 4}), "4 is out of range for 2 bits"},
		{"texture_1d<f32>", pngOf(t, greyOf(1, 1, 2)), "has one row"},
		{"texture_cube<f32>", pngOf(t, greyOf(1, 1, 2)), "six square faces"},
		{"texture_2d<f32>", []byte("RIFF\x00\x00\x00\x00WEBPVP8 "), "in WebP format"},
		{"texture_2d<f32>", []byte("<!DOCTYPE html>"), `neither PNG nor JPEG: it starts with "<!DOCTYP"`},
	} {
		var got strings.Builder
		if read, err := decodeAs(targetOf(t, c.wgslType), "misnamed.jpg", c.contents); err != nil {
			assert.ErrorContains(t, err, c.want)
		} else {
			require.NoError(t, read.Print(&got, fmt.Sprint(read.Size(), " ", read.Shape.Format)))
			assert.Equal(t, c.want+"\n", got.String())
		}
	}
}

func TestATextureWithOnlyASizeIsZerosInEveryChannel(t *testing.T) {
	for wgslType, want := range map[string]string{"texture_2d<f32>": "t: 0 0 0 0\n", "texture_1d<i32>": "t: 0 0 0 0\n", "texture_depth_2d": "t: 0\n"} {
		target := targetOf(t, wgslType)
		target.Size = texturefile.Size{1, 1, 1}
		zeros, err := target.Zeros()
		require.NoError(t, err)
		var got strings.Builder
		require.NoError(t, zeros.Print(&got, "t"))
		assert.Equal(t, want, got.String())
	}
}

func TestEveryFormatSurvivesItsFiles(t *testing.T) {
	for _, format := range texel.Formats() {
		layout, _ := texel.LayoutOf(format)
		if !layout.Storable() {
			continue
		}
		target := targetOf(t, fmt.Sprintf("texture_storage_2d_array<%v, read>", format))
		target.Size = texturefile.Size{3, 1, 2}
		written, err := target.Zeros()
		require.NoError(t, err)
		for i := range written.Texels {
			written.Texels[i] = byte(i*7%0x30 + 1) // no NaN, and not the second spelling of -1
		}
		paths := []string{"t.npy", "t.csv", "t.bin"}
		if layout.Number == texel.Unorm {
			paths = append(paths, "t.png")
		}
		for _, path := range paths {
			var file bytes.Buffer
			require.NoError(t, written.Encode(&file, path))
			read, err := decodeAs(target, path, file.Bytes())
			require.NoError(t, err, "%v %s", format, path)
			assert.Equal(t, written.Texels, read.Texels, "%v %s", format, path)
		}
	}
}

func TestAJPEGIsTurnedUpright(t *testing.T) {
	plain, target := jpegOf(t, greyOf(3, 10, 20, 30, 40, 50, 60)), targetOf(t, "texture_storage_2d<r8unorm, read>")
	for i, want := range []string{"3 123456", "3 123456", "3 321654", "3 654321", "3 456123", "2 142536", "2 415263", "2 635241", "2 362514", "3 123456"} {
		for _, tiff := range []string{"MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00%c\x00\x00", "II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00%c\x00\x00\x00"} {
			read, err := decodeAs(target, "t.jpg", slices.Concat(plain[:2], fmt.Appendf([]byte("\xff\xe1\x00\x1eExif\x00\x00"), tiff, i), plain[2:]))
			require.NoError(t, err)
			got := fmt.Sprint(read.Shape.Width, " ")
			for _, v := range read.Texels {
				got += fmt.Sprint((v + 5) / 10)
			}
			assert.Equal(t, want, got, "orientation %d", i)
		}
	}
}

//go:embed testdata/restarts.jpg
var jpegWithRestarts []byte

// Package jpeg cannot read this sound file. If it learns to, the manual's limit can go.
func TestAProgressiveJPEGWithRestartsIsNamed(t *testing.T) {
	_, err := decodeAs(targetOf(t, "texture_2d<f32>"), "t.jpg", jpegWithRestarts)
	assert.ErrorContains(t, err, "progressive with restart markers")
}

func TestAnImageIsRefusedByItsHeader(t *testing.T) {
	target, small := targetOf(t, "texture_2d<f32>"), greyOf(1, 0)
	for side, want := range map[uint16]string{20000: "20000x20000 is past the limit of 134217728 pixels", 11000: "bytes cannot hold 11000x11000 pixels"} {
		asPNG, asJPEG := pngOf(t, small), jpegOf(t, small)
		frame := bytes.Index(asJPEG, []byte{0xff, 0xc0})
		for _, field := range [][]byte{asPNG[18:], asPNG[22:], asJPEG[frame+5:], asJPEG[frame+7:]} {
			binary.BigEndian.PutUint16(field, side)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for _, file := range [][]byte{asPNG, asJPEG} {
			_, err := decodeAs(target, "t", file)
			assert.ErrorContains(t, err, want)
		}
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(10<<20))
	}
	_, err := decodeAs(target, "t", []byte("\xff\xd8"+strings.Repeat("\xff\xda\x00\x02", 201)+"\xff\xd9"))
	assert.ErrorContains(t, err, "200 scans")
}

func TestCutAndDamagedImagesAreErrors(t *testing.T) {
	target := targetOf(t, "texture_2d<f32>")
	for path, file := range map[string][]byte{"t.png": pngOf(t, greyOf(2, 1, 2, 3, 4)), "t.jpg": jpegOf(t, greyOf(2, 1, 2, 3, 4))} {
		for i := range file {
			_, err := decodeAs(target, path, file[:i])
			require.ErrorContains(t, err, ". Fix: ", "%s cut to %d bytes", path, i)
			changed := slices.Clone(file)
			changed[i] ^= 0x55
			if _, err := decodeAs(target, path, changed); err != nil || path == "t.png" { // JPEG has no checksum
				require.ErrorContains(t, err, ". Fix: ", "%s changed at byte %d", path, i)
			}
		}
	}
}

func TestImagesSayWhatTheyLose(t *testing.T) {
	floats, _ := binary.Append(nil, binary.LittleEndian, []float32{0.5, 2, 0, 0.5})
	written := texturefile.Texture{Shape: texture.Shape{Format: texture.RGBA32Float, Width: 1, Height: 1}, Texels: floats}
	var file bytes.Buffer
	require.NoError(t, written.Encode(&file, "t.PNG"))
	decoded, err := png.Decode(&file)
	require.NoError(t, err)
	assert.Equal(t, color.NRGBA64{R: 0x8000, G: 0xffff, A: 0x8000}, decoded.At(0, 0))
	require.NoError(t, written.Encode(&file, "t.jpg"))
	require.NoError(t, written.Encode(&file, "t.pgn"))
	assert.Regexp(t, "such as 2, are clamped.*over black.*raw rgba32float texels", strings.Join(written.Notes, " "))
}
