package texturefile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"strings"

	"github.com/vkcompute/vkcompute/internal/hostimage"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/texture"
)

// The largest image that is decoded. A decoder allocates by the header alone, up to 24 bytes for each pixel.
const (
	maxSide   = 1 << 16
	maxPixels = 1 << 27
)

// imageKind names an image's format by how the file starts.
func imageKind(contents []byte) string {
	start := string(contents[:min(len(contents), 16)])
	for _, known := range []struct {
		at          int
		magic, kind string
	}{
		{0, "\x89PNG", "PNG"}, {0, "\xff\xd8\xff", "JPEG"}, {0, "GIF8", "GIF"}, {8, "WEBP", "WebP"}, {0, "II*\x00", "TIFF"},
		{0, "MM\x00*", "TIFF"}, {4, "ftyp", "HEIC or AVIF"}, {0, "v/1\x01", "OpenEXR"}, {0, "#?RADIANCE", "Radiance HDR"},
		{0, "\xabKTX", "KTX"}, {0, "DDS |", "DDS"},
	} {
		if strings.HasPrefix(start[min(known.at, len(start)):], known.magic) {
			return known.kind
		}
	}
	return ""
}

func (t Target) fromImageFile(contents []byte) (Texture, error) {
	var decoded image.Image
	var turn orientation
	var err error
	switch kind := imageKind(contents); {
	case kind == "PNG":
		decoded, err = decodePNG(contents)
	case kind == "JPEG":
		decoded, turn, err = decodeJPEG(contents)
	case kind != "":
		err = fmt.Errorf("it is an image in %s format. Fix: convert it to PNG, JPEG or .npy", kind)
	case len(contents) == 0:
		err = errors.New("it is empty. Fix: save or copy the image again")
	default:
		err = fmt.Errorf("it is neither PNG nor JPEG: it starts with %q. Fix: convert it to one of those, or to .npy", contents[:min(len(contents), 8)])
	}
	if err != nil {
		return Texture{}, err
	}
	return t.fromImage(decoded, turn)
}

func (t Target) fromImage(decoded image.Image, turn orientation) (Texture, error) {
	source, err := hostimage.Of(t.Name, decoded)
	if err != nil {
		return Texture{}, err
	}
	format := cmp.Or(t.Format, source.Format(t.number()))
	if t.Format == 0 && t.Type.Image.Depth {
		format = texture.Depth16Unorm
	}
	if err := source.CheckSource(format); err != nil {
		return Texture{}, err
	}
	width, height := turn.upright(source.Width, source.Height)
	result, err := t.blank(format, t.layersIn(width, height))
	if err != nil {
		return result, err
	}
	source.ToTexels(result.Texels, format, 0, source.Height)
	layout, _ := texel.LayoutOf(format)
	if turn.changes() {
		result.Texels = turn.apply(result.Texels, source.Width, source.Height, layout.Size())
		result.notef("is turned upright, as its EXIF orientation (%d) says", turn)
	}
	if size := result.Size(); size[0] < width {
		result.Texels = stackLayers(result.Texels, size, layout.Size())
	}
	if t.Type.Image.Dimension == texture.Dim3D && t.Size == (Size{}) {
		result.notef("is read with a depth of 1. To cut it into slices, give --size %s=%s", t.Name, t.SizeForm())
	}
	if layout.Channels() < 3 && !source.Grey() {
		result.notef("has colours, of which %v keeps only %s", format, []string{"red", "red and green"}[layout.Channels()-1])
	}
	if layout.Bits[0] < 16 && source.Deep() {
		result.notef("has 16 bits to a channel, of which %v keeps %d", format, layout.Bits[0])
	}
	return result, nil
}

// layersIn cuts an image into the layers that lie one under another in it, or side by side if --size says so.
func (t Target) layersIn(width, height int) Size {
	switch dimension := t.Type.Image.Dimension; {
	case (t.Size[0] == width || t.Size[1] == height) && t.Size.texels() == width*height:
		return t.Size
	case (dimension == texture.DimCube || dimension == texture.DimCubeArray) && height%width == 0:
		return Size{width, width, height / width}
	}
	return Size{width, height, 1}
}

// stackLayers puts layers that lie side by side, as in the strip of a colour table, one after another.
func stackLayers(strip []byte, size Size, texelBytes int) []byte {
	stacked, rowBytes := make([]byte, 0, len(strip)), size[0]*texelBytes
	for layer := range size[2] {
		for y := range size[1] {
			stacked = append(stacked, strip[(y*size[2]+layer)*rowBytes:][:rowBytes]...)
		}
	}
	return stacked
}

// checkHeader refuses an image that is too large, or whose file is too short for it even at the best compression.
func checkHeader(width, height uint32, fileBytes int, leastBitsPerPixel float64) error {
	pixels := uint64(width) * uint64(height)
	switch {
	case max(width, height) > maxSide || pixels > maxPixels:
		return fmt.Errorf("it is too large: %dx%d is past the limit of %d pixels in all and %d on a side. Fix: scale it down, or cut it into tiles",
			width, height, maxPixels, maxSide)
	case float64(pixels)*leastBitsPerPixel > 8*float64(fileBytes):
		return fmt.Errorf("it is cut short: %d bytes cannot hold %dx%d pixels. Fix: save or copy the image again", fileBytes, width, height)
	}
	return nil
}

func decodePNG(contents []byte) (image.Image, error) {
	if !bytes.HasPrefix(contents, []byte("\x89PNG\r\n\x1a\n")) && len(contents) >= 8 {
		return nil, errors.New("it is a PNG file whose line ends were changed. Fix: copy it again, in binary mode")
	}
	if len(contents) < 26 {
		return nil, errDamaged("PNG", io.ErrUnexpectedEOF)
	}
	if string(contents[12:16]) != "IHDR" { // the decoder would look further for it
		return nil, errDamaged("PNG", errors.New("it does not start with its header"))
	}
	const bestDeflateRatio = 1032
	depth, channels := contents[24], map[byte]float64{2: 3, 4: 2, 6: 4}[contents[25]]
	width, height := binary.BigEndian.Uint32(contents[16:]), binary.BigEndian.Uint32(contents[20:])
	if err := checkHeader(width, height, len(contents), float64(depth)*max(channels, 1)/bestDeflateRatio); err != nil {
		return nil, err
	}
	decoded, err := png.Decode(bytes.NewReader(contents))
	if err != nil {
		return nil, errDamaged("PNG", err)
	}
	return decoded, nil
}

func errDamaged(kind string, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fmt.Errorf("it is a %s file that is cut short. Fix: save or copy the image again", kind)
	}
	return fmt.Errorf("it is a %s file that is damaged or cut short (%w). Fix: save or copy the image again", kind, err)
}
