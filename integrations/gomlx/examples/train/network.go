package main

import (
	"fmt"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/graph"
)

const (
	learningRate = 0.1
	momentum     = 0.9
)

// network builds one step of training. Package compute has no autodiff, which is GoMLX's part, so the way back through
// the layers is written out.
type network struct{ graph.Graph }

func inputs(g graph.Graph, name string, tensors []tensor) (values []compute.Value) {
	for i, t := range tensors {
		values = append(values, g.Input(fmt.Sprint(name, i), dtypes.Float32, t.dims...))
	}
	return values
}

// step gives the loss and the accuracy as a pair, and then the next state.
func (n network) step(places, labels compute.Value, state []compute.Value) []compute.Value {
	parameters, velocities := state[:len(state)/2], state[len(state)/2:]
	layers := len(parameters) / 2
	configs, values := make([]compute.DenseConfig, layers), []compute.Value{places}
	for i := range layers {
		if i < layers-1 {
			configs[i].Activation.Type = compute.ActivationTanh
		}
		values = append(values, graph.Must(n.FusedDense(values[i], parameters[2*i], parameters[2*i+1], configs[i])))
	}
	chances := graph.Must(n.FusedSoftmax(values[layers], 1))

	// This is the gradient of the mean cross-entropy before the softmax.
	gradient := n.scaled(graph.Must(n.Sub(chances, labels)), 1.0/points)
	gradients := make([]compute.Value, len(parameters))
	for i := layers - 1; i >= 0; i-- {
		var err error
		gradient, gradients[2*i], gradients[2*i+1], err = n.FusedDenseVJP(values[i], parameters[2*i], parameters[2*i+1], values[i+1], gradient, configs[i])
		graph.Check(err)
	}
	for i := range parameters {
		velocities[i] = graph.Must(n.Add(n.scaled(velocities[i], momentum), gradients[i]))
		parameters[i] = graph.Must(n.Sub(parameters[i], n.scaled(velocities[i], learningRate)))
	}
	return append([]compute.Value{n.score(chances, labels)}, state...)
}

func (n network) score(chances, labels compute.Value) compute.Value {
	ofLabel := graph.Must(n.ReduceSum(graph.Must(n.Mul(chances, labels)), 1))
	isRight := graph.Must(n.GreaterOrEqual(ofLabel, graph.Must(n.ReduceMax(chances, 1))))
	mean := func(x compute.Value) compute.Value {
		return graph.Must(n.Reshape(n.scaled(graph.Must(n.ReduceSum(x, 0)), 1.0/points), 1))
	}
	return graph.Must(n.Concatenate(0, mean(graph.Must(n.Neg(graph.Must(n.Log(ofLabel))))), mean(graph.Must(n.ConvertDType(isRight, dtypes.Float32)))))
}

func (n network) scaled(x compute.Value, factor float32) compute.Value {
	return graph.Must(n.Mul(x, n.Scalar(factor)))
}
