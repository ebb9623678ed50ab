package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
)

const sampleRate = 8000

// tone makes the sample recording of a number: a swelling note, of which the louder ones clip.
// Every seventh has a NaN, as a faulty recorder might write.
func tone(number int) []float32 {
	samples := make([]float32, (3+number%5)*sampleRate+number*37)
	gain := 0.2 * float64(1+number%6)
	for i := range samples {
		swell, phase := float64(i)/float64(len(samples)), 2*math.Pi*float64((220+number)*i)/sampleRate
		samples[i] = float32(max(-1, min(1, gain*swell*math.Sin(phase))))
	}
	if number%7 == 3 {
		samples[len(samples)/2] = float32(math.NaN())
	}
	return samples
}

func samplePath(folder string, number int) string {
	return filepath.Join(folder, fmt.Sprintf("generated-tone-%03d.wav", number))
}

func writeSamples(folder string, count int) error {
	for number := range count {
		file, err := encodeWAV(tone(number), sampleRate)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(samplePath(folder, number), file, 0o666); err != nil {
			return err
		}
	}
	return nil
}
