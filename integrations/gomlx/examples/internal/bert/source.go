package bert

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/nlpodyssey/safetensors"
)

// Source gives the numbers of a weight, by its name in a Hugging Face BertModel. The caller does not change them.
type Source func(name string, dims ...int) ([]float32, error)

// ReadWeights reads a model.safetensors of 32-bit floats.
func ReadWeights(path string) (Source, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w. Fix: get the file again (in a git clone, with `git lfs pull`)", path, err)
	}
	return func(name string, dims ...int) ([]float32, error) {
		tensor, found := file.Tensor(name)
		if !found {
			return nil, fmt.Errorf("%s has no tensor %s. Fix: use the weights that belong to config.json", path, name)
		}
		if tensor.DType() != safetensors.F32 || !slices.EqualFunc(tensor.Shape(), dims, func(a uint64, b int) bool { return a == uint64(b) }) {
			return nil, fmt.Errorf("%s has %s as %s%v, and not F32%v. Fix: use the weights that belong to config.json",
				path, name, tensor.DType(), tensor.Shape(), dims)
		}
		bytes := tensor.Data()
		numbers := make([]float32, len(bytes)/4)
		for i := range numbers {
			numbers[i] = math.Float32frombits(binary.LittleEndian.Uint32(bytes[4*i:]))
		}
		return numbers, nil
	}, nil
}

// RandomWeights draws each weight once, with a deviation of 0.05: about 1 for the scale of a norm, and else about 0.
func RandomWeights() Source {
	random, drawn := rand.New(rand.NewPCG(1, 1)), map[string][]float32{}
	return func(name string, dims ...int) ([]float32, error) {
		if drawn[name] == nil {
			mean, numbers := 0.0, make([]float32, shapes.Make(dtypes.Float32, dims...).Size())
			if strings.HasSuffix(name, "LayerNorm.weight") {
				mean = 1
			}
			for i := range numbers {
				numbers[i] = float32(mean + 0.05*random.NormFloat64())
			}
			drawn[name] = numbers
		}
		return drawn[name], nil
	}
}
