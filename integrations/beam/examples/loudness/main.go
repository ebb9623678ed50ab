// Loudness measures WAV recordings on the GPU. For each minute of each file it reports the mean and peak levels, and the
// samples that were clipped. Damaged files, and damaged seconds of otherwise good ones, go to a report of their own.
//
//	go run ./examples/loudness --generate 20 --input '/tmp/sounds/*.wav' --output /tmp/sounds/report
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism" // import other runners here, to name them in --runner
)

var (
	input    = flag.String("input", "", "the WAV files, as a pattern such as 'sounds/*.wav'")
	output   = flag.String("output", "report", "the reports go to this path, with .levels.tsv and .damaged.tsv added")
	runner   = flag.String("runner", "prism", "the runner")
	generate = flag.Int("generate", 0, "first write this many sample recordings to the input's folder, which must be local")
)

func main() {
	flag.Parse()
	beam.Init()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "loudness:", err)
		os.Exit(1)
	}
}

func run() error {
	if *input == "" {
		return errors.New("there is no input. Fix: pass --input 'sounds/*.wav', with --generate 20 if you have no recordings")
	}
	if err := writeSamples(filepath.Dir(*input), *generate); err != nil {
		return err
	}
	_, err := beam.Run(context.Background(), *runner, newPipeline(*input, *output))
	return err
}
