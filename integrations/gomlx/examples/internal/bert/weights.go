package bert

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/dtypes/float16"

	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/graph"
)

// affine holds the parameters of a dense layer, whose weight has a column for each output, or those of a norm.
type affine struct{ weight, bias compute.Buffer }

type layer struct{ qkv, mix, mixedNorm, up, down, outputNorm affine }

// weights is a model on the device.
type weights struct {
	words, places compute.Buffer
	norm          affine
	layers        []layer
	all           []compute.Buffer
}

// loader copies weights to the device. After an error it does nothing.
type loader struct {
	Config
	backend  compute.Backend
	dtype    dtypes.DType
	source   Source
	uploaded []compute.Buffer
	err      error
}

func (l *loader) load() (weights, error) {
	w := weights{
		words:  l.upload(l.read("embeddings.word_embeddings.weight", l.Words, l.Width), l.Words, l.Width),
		places: l.places(),
		norm:   l.norm("embeddings"),
	}
	for i := 0; i < l.Layers && l.err == nil; i++ {
		in := fmt.Sprintf("encoder.layer.%d.", i)
		w.layers = append(w.layers, layer{
			qkv:        l.dense(l.Width, l.Width, in+"attention.self.query", in+"attention.self.key", in+"attention.self.value"),
			mix:        l.dense(l.Width, l.Width, in+"attention.output.dense"),
			mixedNorm:  l.norm(in + "attention.output"),
			up:         l.dense(l.Width, l.Hidden, in+"intermediate.dense"),
			down:       l.dense(l.Hidden, l.Width, in+"output.dense"),
			outputNorm: l.norm(in + "output"),
		})
	}
	if w.all = l.uploaded; l.err != nil {
		graph.Finalize(w.all...)
	}
	return w, l.err
}

// places includes the embedding of the first segment, which every token is in.
func (l *loader) places() compute.Buffer {
	places := slices.Clone(l.read("embeddings.position_embeddings.weight", l.Places, l.Width))
	segments := l.read("embeddings.token_type_embeddings.weight", l.Segments, l.Width)
	if l.err != nil {
		return nil
	}
	for i := range places {
		places[i] += segments[i%l.Width]
	}
	return l.upload(places, l.Places, l.Width)
}

// dense joins layers that have the same input, so that they take one product.
func (l *loader) dense(inputs, outputs int, names ...string) affine {
	var weight, bias []float32
	for _, name := range names {
		weight = append(weight, l.read(name+".weight", outputs, inputs)...)
		bias = append(bias, l.read(name+".bias", outputs)...)
	}
	return affine{l.upload(transposed(weight, inputs), inputs, len(bias)), l.upload(bias, len(bias))}
}

// transposed turns a weight from PyTorch's layout to the one that matrix units read faster.
func transposed(matrix []float32, cols int) []float32 {
	rows, result := len(matrix)/cols, make([]float32, 0, len(matrix))
	for col := range cols {
		for row := range rows {
			result = append(result, matrix[row*cols+col])
		}
	}
	return result
}

func (l *loader) norm(after string) affine {
	return affine{l.upload(l.read(after+".LayerNorm.weight", l.Width), l.Width), l.upload(l.read(after+".LayerNorm.bias", l.Width), l.Width)}
}

func (l *loader) read(name string, dims ...int) (numbers []float32) {
	if l.err == nil {
		numbers, l.err = l.source(name, dims...)
	}
	return numbers
}

func (l *loader) upload(numbers []float32, dims ...int) (buffer compute.Buffer) {
	switch {
	case l.err != nil:
	case l.dtype == dtypes.Float16:
		buffer, l.err = graph.Upload(l.backend, float16.FromFloat32s(numbers...), dims...)
	default:
		buffer, l.err = graph.Upload(l.backend, numbers, dims...)
	}
	l.uploaded = append(l.uploaded, buffer)
	return buffer
}
