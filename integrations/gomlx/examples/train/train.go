package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute"

	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/graph"
)

const (
	classes = 3
	points  = 128 * classes
)

// widths are those of the input and of each layer.
var widths = []int{2, 32, 32, classes}

// score is how the network did on all the points, before a step changed it.
type score struct{ loss, accuracy float32 }

type tensor struct {
	numbers []float32
	dims    []int
}

// spirals gives points, and for each a row with a 1 for the spiral that it lies on.
func spirals(random *rand.Rand) []tensor {
	places, labels := make([]float32, 0, 2*points), make([]float32, points*classes)
	for i := range points {
		class, radius := i%classes, 0.1+random.Float64()
		sin, cos := math.Sincos(2*math.Pi*float64(class)/classes + 5*radius + 0.15*random.NormFloat64())
		places = append(places, float32(2*radius*cos), float32(2*radius*sin))
		labels[i*classes+class] = 1
	}
	return []tensor{{places, []int{points, 2}}, {labels, []int{points, classes}}}
}

// initialState has a weight and a bias for each layer, and then a velocity for each of those.
func initialState(random *rand.Rand) []tensor {
	var parameters, velocities []tensor
	for i, outputs := range widths[1:] {
		weight := make([]float32, widths[i]*outputs)
		for j := range weight {
			weight[j] = float32(random.NormFloat64() / math.Sqrt(float64(widths[i])))
		}
		parameters = append(parameters, tensor{weight, []int{widths[i], outputs}}, tensor{make([]float32, outputs), []int{outputs}})
	}
	for _, p := range parameters {
		velocities = append(velocities, tensor{make([]float32, len(p.numbers)), p.dims})
	}
	return append(parameters, velocities...)
}

// train keeps the state on the device. Each step is given the last one's buffers, so it can update them in place.
func train(backend compute.Backend, steps int, report func(step int, s score)) error {
	random := rand.New(rand.NewPCG(1, 2))
	data, state := spirals(random), initialState(random)
	executable, err := graph.Compile(backend, "step", func(g graph.Graph) []compute.Value {
		given := inputs(g, "data", data)
		return network{g}.step(given[0], given[1], inputs(g, "state", state))
	})
	if err != nil {
		return err
	}
	defer executable.Finalize()

	buffers, donated := make([]compute.Buffer, len(data)+len(state)), make([]bool, len(data)+len(state))
	defer graph.Finalize(buffers...)
	for i, t := range slices.Concat(data, state) {
		if buffers[i], err = graph.Upload(backend, t.numbers, t.dims...); err != nil {
			return err
		}
		donated[i] = i >= len(data)
	}
	for step := 1; step <= steps; step++ {
		outputs, err := executable.Execute(buffers, donated, 0)
		if err != nil {
			return err
		}
		copy(buffers[len(data):], outputs[1:])
		var figures [2]float32
		if err := graph.Download(figures[:], outputs[0]); err != nil {
			return err
		}
		report(step, score{loss: figures[0], accuracy: figures[1]})
	}
	return nil
}
