package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// The encodings of a WAV file's samples. An extensible file names the real one further on.
const (
	integerEncoding    = 1
	floatEncoding      = 3
	extensibleEncoding = 0xfffe
)

// wavFormat is the start of the chunk "fmt ".
type wavFormat struct {
	Encoding, Channels              uint16
	FramesPerSecond, BytesPerSecond uint32
	BytesPerFrame, BitsPerSample    uint16
}

var le = binary.LittleEndian

// decodeWAV gives the samples of all channels, interleaved, with 1 as full scale, and how many make a second.
func decodeWAV(file []byte) (samples []float32, perSecond int, err error) {
	if len(file) < 12 || string(file[:4]) != "RIFF" || string(file[8:12]) != "WAVE" {
		return nil, 0, errors.New("it is not a WAV file")
	}
	var format wavFormat
	for rest := file[12:]; len(rest) >= 8; {
		name, size := string(rest[:4]), int(le.Uint32(rest[4:]))
		if rest = rest[8:]; size > len(rest) {
			break
		}
		switch chunk := rest[:size]; name {
		case "fmt ":
			if _, err := binary.Decode(chunk, le, &format); err != nil {
				return nil, 0, errors.New("its format is cut short")
			}
			if format.Encoding == extensibleEncoding && size >= 26 {
				format.Encoding = le.Uint16(chunk[24:])
			}
		case "data":
			if perSecond = int(format.FramesPerSecond) * int(format.Channels); perSecond == 0 {
				return nil, 0, errors.New("it has no sample rate")
			}
			samples, err = decodeSamples(chunk, format)
			return samples, perSecond, err
		}
		rest = rest[min(size+size%2, len(rest)):]
	}
	return nil, 0, errors.New("it is cut short")
}

func decodeSamples(data []byte, format wavFormat) ([]float32, error) {
	var decode func([]byte) float32
	switch bits := format.BitsPerSample; {
	case format.Encoding == integerEncoding && bits == 16:
		decode = func(b []byte) float32 { return float32(int16(le.Uint16(b))) / 32768 }
	case format.Encoding == floatEncoding && bits == 32:
		decode = func(b []byte) float32 { return math.Float32frombits(le.Uint32(b)) }
	default:
		return nil, fmt.Errorf("it has %d bits in encoding %d, and only 16-bit integers and 32-bit floats are read", bits, format.Encoding)
	}
	width := int(format.BitsPerSample / 8)
	samples := make([]float32, len(data)/width)
	for i := range samples {
		samples[i] = decode(data[i*width:])
	}
	return samples, nil
}

// encodeWAV makes a file of one channel.
func encodeWAV[T int16 | float32](samples []T, perSecond int) ([]byte, error) {
	width, encoding := binary.Size(T(0)), uint16(integerEncoding)
	if width == 4 {
		encoding = floatEncoding
	}
	size := uint32(width * len(samples))
	format := wavFormat{encoding, 1, uint32(perSecond), uint32(perSecond * width), uint16(width), uint16(8 * width)}
	var file []byte
	for _, field := range []any{[]byte("RIFF"), 36 + size, []byte("WAVEfmt "), uint32(16), format, []byte("data"), size, samples} {
		var err error
		if file, err = binary.Append(file, le, field); err != nil {
			return nil, err
		}
	}
	return file, nil
}
