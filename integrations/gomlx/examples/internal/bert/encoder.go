// Package bert turns sentences of token ids into unit vectors, with a BERT model built on [compute.Builder].
package bert

import (
	"cmp"
	"fmt"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/graph"
)

// tokenStep is what the length of a batch is rounded up to, so that few graphs are compiled.
const tokenStep = 32

type batchShape struct{ sentences, tokens int }

// Encoder is a model on a device, for one goroutine at a time.
type Encoder struct {
	backend     compute.Backend
	config      Config
	weights     weights
	executables map[batchShape]compute.Executable
	// padded has the ids of the last batch, and is kept for its memory.
	padded []int32
}

// New copies a model to the backend's device. The model computes in dtype, which is Float32 or Float16.
func New(backend compute.Backend, config Config, source Source, dtype dtypes.DType) (*Encoder, error) {
	if dtype != dtypes.Float32 && dtype != dtypes.Float16 {
		return nil, fmt.Errorf("the encoder cannot compute in %s. Fix: choose Float32 or Float16", dtype)
	}
	w, err := (&loader{Config: config, backend: backend, dtype: dtype, source: source}).load()
	if err != nil {
		return nil, err
	}
	return &Encoder{backend: backend, config: config, weights: w, executables: map[batchShape]compute.Executable{}}, nil
}

// Close frees what the encoder has on the device.
func (e *Encoder) Close() {
	for _, executable := range e.executables {
		executable.Finalize()
	}
	graph.Finalize(e.weights.all...)
}

// Width is the length of a vector.
func (e *Encoder) Width() int { return e.config.Width }

// Encode fills vectors with a unit vector for each sentence. It runs them as one batch, padded to the longest.
func (e *Encoder) Encode(vectors []float32, sentences [][]int32) error {
	if len(sentences) == 0 {
		return nil
	}
	shape, err := e.shapeOf(sentences)
	if err != nil {
		return err
	}
	executable, err := e.executableFor(shape)
	if err != nil {
		return err
	}
	e.padded = e.padded[:0]
	lengths := make([]int32, shape.sentences)
	for i, ids := range sentences {
		e.padded = append(append(e.padded, ids...), make([]int32, shape.tokens-len(ids))...)
		lengths[i] = int32(len(ids))
	}
	idBuffer, idErr := graph.Upload(e.backend, e.padded, shape.sentences, shape.tokens, 1)
	lengthBuffer, lengthErr := graph.Upload(e.backend, lengths, shape.sentences)
	defer graph.Finalize(idBuffer, lengthBuffer)
	if err := cmp.Or(idErr, lengthErr); err != nil {
		return err
	}
	outputs, err := executable.Execute([]compute.Buffer{idBuffer, lengthBuffer}, nil, 0)
	if err != nil {
		return err
	}
	return graph.Download(vectors, outputs[0])
}

// shapeOf checks the ids too, since Gather would clamp them in silence.
func (e *Encoder) shapeOf(sentences [][]int32) (batchShape, error) {
	longest := 0
	for i, ids := range sentences {
		if len(ids) == 0 || len(ids) > e.config.Places {
			return batchShape{}, fmt.Errorf("sentence %d has %d tokens. Fix: give it from 1 to %d", i, len(ids), e.config.Places)
		}
		for _, id := range ids {
			if id < 0 || int(id) >= e.config.Words {
				return batchShape{}, fmt.Errorf("sentence %d has the token %d, and the model has %d. Fix: use the model's own vocabulary", i, id, e.config.Words)
			}
		}
		longest = max(longest, len(ids))
	}
	return batchShape{len(sentences), min((longest+tokenStep-1)/tokenStep*tokenStep, e.config.Places)}, nil
}

func (e *Encoder) executableFor(shape batchShape) (compute.Executable, error) {
	if executable, found := e.executables[shape]; found {
		return executable, nil
	}
	executable, err := graph.Compile(e.backend, "encoder", func(g graph.Graph) []compute.Value { return network{g, e.config, shape}.build(e.weights) })
	if err == nil {
		e.executables[shape] = executable
	}
	return executable, err
}
