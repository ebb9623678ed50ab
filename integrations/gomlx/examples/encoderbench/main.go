// Encoderbench times the search example's encoder, with random weights, from token ids on the host to vectors on the
// host. It prints name<TAB>median microseconds for the workloads of peers/encoder_peer.py, and for the first vector of a
// device that has just been opened.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gomlx/compute/dtypes"

	"github.com/vkcompute/vkcompute/integrations/gomlx"
	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/bert"
)

type shape struct{ sentences, tokens int }

type benchmark struct {
	config   bert.Config
	weights  bert.Source
	shapes   []shape
	device   string
	only     string
	duration time.Duration
	// profiles is nil unless they are wanted.
	results, profiles io.Writer
}

func main() {
	b := benchmark{config: bert.MiniLM, weights: bert.RandomWeights(), shapes: []shape{{1, 32}, {32, 128}, {256, 128}}, results: os.Stdout}
	flag.StringVar(&b.device, "device", "", "what follows \"vulkan:\" in GOMLX_BACKEND")
	flag.StringVar(&b.only, "only", "", "time only the workloads whose name contains this")
	flag.DurationVar(&b.duration, "time", 500*time.Millisecond, "how long to repeat each workload")
	flag.BoolFunc("profile", "print the device's time for each step too", func(string) error { b.profiles = os.Stderr; return nil })
	flag.Parse()
	if err := errors.Join(b.run("encoder-f32", dtypes.Float32), b.run("encoder-f16", dtypes.Float16)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (b benchmark) run(prefix string, dtype dtypes.DType) error {
	// The first time draws the weights and fills the disk cache.
	if _, err := b.firstVector(dtype); err != nil {
		return err
	}
	var errs []error
	measure := func(name string, job func() (time.Duration, error)) {
		if name = prefix + "-" + name; !strings.Contains(name, b.only) {
			return
		}
		if took, err := job(); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", name, err))
		} else {
			fmt.Fprintf(b.results, "%s\t%.1f\n", name, took.Seconds()*1e6)
		}
	}
	measure("first-vector", func() (time.Duration, error) { return b.firstVector(dtype) })
	err := b.withEncoder(dtype, func(backend *gomlx.Backend, encoder *bert.Encoder) error {
		for _, s := range b.shapes {
			measure(fmt.Sprint(s.sentences, "x", s.tokens), func() (time.Duration, error) { return b.median(backend, encoder, b.draw(s)) })
		}
		return nil
	})
	return errors.Join(append(errs, err)...)
}

func (b benchmark) withEncoder(dtype dtypes.DType, use func(*gomlx.Backend, *bert.Encoder) error) error {
	backend, err := gomlx.New(b.device)
	if err != nil {
		return err
	}
	defer backend.Finalize()
	encoder, err := bert.New(backend, b.config, b.weights, dtype)
	if err != nil {
		return err
	}
	defer encoder.Close()
	return use(backend, encoder)
}

// firstVector includes opening the device, copying the weights to it and compiling.
func (b benchmark) firstVector(dtype dtypes.DType) (took time.Duration, err error) {
	start := time.Now()
	err = b.withEncoder(dtype, func(_ *gomlx.Backend, encoder *bert.Encoder) error {
		err := encoder.Encode(make([]float32, encoder.Width()), b.draw(shape{1, 32}))
		took = time.Since(start)
		return err
	})
	return took, err
}

func (b benchmark) draw(s shape) [][]int32 {
	random, ids := rand.New(rand.NewPCG(1, 2)), make([]int32, s.sentences*s.tokens)
	for i := range ids {
		ids[i] = random.Int32N(int32(b.config.Words))
	}
	return slices.Collect(slices.Chunk(ids, s.tokens))
}

func (b benchmark) median(backend *gomlx.Backend, encoder *bert.Encoder, sentences [][]int32) (time.Duration, error) {
	vectors := make([]float32, len(sentences)*encoder.Width())
	encode := func() error { return encoder.Encode(vectors, sentences) }
	if err := encode(); err != nil { // which compiles
		return 0, err
	}
	var times []time.Duration
	for end := time.Now().Add(b.duration); times == nil || time.Now().Before(end); {
		start := time.Now()
		if err := encode(); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[len(times)/2], errors.Join(check(encoder, sentences, vectors), b.profile(backend, encode))
}

// check compares the last vector of a batch with what its sentence gives alone, which takes other kernels.
func check(encoder *bert.Encoder, sentences [][]int32, vectors []float32) error {
	last, alone := len(sentences)-1, make([]float32, encoder.Width())
	if err := encoder.Encode(alone, sentences[last:]); err != nil {
		return err
	}
	cosine := 0.0
	for i, x := range alone {
		cosine += float64(x * vectors[last*len(alone)+i])
	}
	if !(math.Abs(cosine-1) < 1e-4) {
		return fmt.Errorf("a sentence's vectors in a batch and alone have a dot product of %v, and not 1", cosine)
	}
	return nil
}

func (b benchmark) profile(backend *gomlx.Backend, encode func() error) error {
	if b.profiles == nil {
		return nil
	}
	if err := backend.Device().StartProfile(); err != nil {
		return err
	}
	runErr := encode()
	profile, err := backend.Device().StopProfile(context.Background())
	if err = errors.Join(runErr, err); err == nil {
		fmt.Fprintln(b.profiles, profile)
	}
	return err
}
