package texturefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"iter"
)

// The markers of a JPEG file's segments.
const (
	baselineFrame    = 0xc0 // the next is an extended one
	progressiveFrame = 0xc2
	firstRestart     = 0xd0
	endOfImage       = 0xd9
	startOfScan      = 0xda
	restartInterval  = 0xdd
	exifMarker       = 0xe1
)

// maxScans is ten times what encoders write. Each scan takes a pass over the whole image, and may be a few bytes long.
const maxScans = 200

func decodeJPEG(contents []byte) (image.Image, orientation, error) {
	var turn orientation
	var scans int
	var progressive, restarts bool
	for marker, body := range segments(contents) {
		switch exif, isExif := bytes.CutPrefix(body, []byte("Exif\x00\x00")); {
		case marker >= baselineFrame && marker <= progressiveFrame && len(body) >= 5:
			progressive = marker == progressiveFrame
			const bitsPerPixel = 1.0 / 64 // a bit for each block
			height, width := binary.BigEndian.Uint16(body[1:]), binary.BigEndian.Uint16(body[3:])
			if err := checkHeader(uint32(width), uint32(height), len(contents), bitsPerPixel); err != nil {
				return nil, 0, err
			}
		case marker == exifMarker && isExif && turn == 0:
			turn = orientationIn(exif)
		case marker == restartInterval:
			restarts = true
		case marker == startOfScan:
			if scans++; scans > maxScans {
				return nil, 0, fmt.Errorf("it is past the limit of %d scans. Fix: save it again as a baseline JPEG", maxScans)
			}
		}
	}
	decoded, err := jpeg.Decode(bytes.NewReader(contents))
	if _, malformed := errors.AsType[jpeg.FormatError](err); malformed && progressive && restarts {
		// The decoder miscounts the blocks between restarts where colour has less resolution than brightness.
		err = jpeg.UnsupportedError("progressive with restart markers")
	}
	if _, unsupported := errors.AsType[jpeg.UnsupportedError](err); unsupported {
		return nil, 0, fmt.Errorf("it is damaged, or a kind of JPEG that cannot be read (%w). Fix: save it again as PNG, or as a baseline JPEG of 8 bits", err)
	} else if err != nil {
		return nil, 0, errDamaged("JPEG", err)
	}
	return decoded, turn, nil
}

// segments gives each marker and what it holds. Like the decoder, it passes over whatever lies between segments.
func segments(contents []byte) iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		for rest := contents[2:]; ; {
			_, rest, _ = bytes.Cut(rest, []byte{0xff})
			if len(rest) < 3 || rest[0] == endOfImage {
				return
			}
			if marker := rest[0]; marker != 0 && marker != 0xff && marker&^7 != firstRestart {
				end := min(1+max(int(binary.BigEndian.Uint16(rest[1:])), 2), len(rest))
				if !yield(marker, rest[3:end]) {
					return
				}
				rest = rest[end:]
			}
		}
	}
}

// An orientation is EXIF's number, from 1 to 8, for how a camera was held. Any other stands for upright, as 1 does.
type orientation uint16

// orientationIn looks in the first directory of EXIF data. Damaged data says nothing.
func orientationIn(tiff []byte) orientation {
	const orientationTag, entrySize = 0x112, 12
	if len(tiff) < 8 {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	start := uint64(order.Uint32(tiff[4:]))
	if start+2 > uint64(len(tiff)) {
		return 0
	}
	entries := tiff[start+2:]
	for i := range min(int(order.Uint16(tiff[start:])), len(entries)/entrySize) {
		if entry := entries[i*entrySize:]; order.Uint16(entry) == orientationTag {
			return orientation(order.Uint16(entry[8:]))
		}
	}
	return 0
}

func (o orientation) changes() bool    { return o >= 2 && o <= 8 }
func (o orientation) transposes() bool { return o >= 5 && o <= 8 }

func (o orientation) upright(width, height int) (int, int) {
	if o.transposes() {
		return height, width
	}
	return width, height
}

// apply gives upright texels for the stored ones, whose width and height are given.
func (o orientation) apply(texels []byte, width, height, size int) []byte {
	flipX, flipY := o == 2 || o == 3 || o == 7 || o == 8, o == 3 || o == 4 || o == 6 || o == 7
	turned := make([]byte, 0, len(texels))
	across, down := o.upright(width, height)
	for i := range across * down {
		x, y := o.upright(i%across, i/across)
		if flipX {
			x = width - 1 - x
		}
		if flipY {
			y = height - 1 - y
		}
		turned = append(turned, texels[(y*width+x)*size:][:size]...)
	}
	return turned
}
