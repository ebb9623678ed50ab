package gomlx

import (
	_ "embed"
	"fmt"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

//go:embed ops_rng.wgsl
var rngSource string

// bitGenerator is an algorithm of ops_rng.wgsl.
type bitGenerator struct {
	number uint32
	// blockLength is what one invocation makes: words of 32 bits, or else elements.
	blockLength int
	inWords     bool
}

var bitGenerators = map[compute.RNGAlgorithm]bitGenerator{
	compute.RNGPhilox:     {0, 4, true},
	compute.RNGThreeFry:   {1, 2, true},
	compute.RNGSplitMix64: {2, 1, false},
	compute.RNGPCG:        {3, 32, false},
	compute.RNGChaCha8:    {4, 16, true},
}

// addRNG is for a device with 64-bit integers, of which every state consists.
func addRNG(c *compute.Capabilities) {
	c.Operations[compute.OpTypeRNGBitGenerator] = true
	c.RNGAlgorithms, c.DefaultRNGAlgorithm = map[compute.RNGAlgorithm]bool{compute.RNGDefault: true}, compute.RNGPhilox
	for algorithm := range bitGenerators {
		c.RNGAlgorithms[algorithm] = true
	}
}

// RNGBitGenerator gives the same bits and states as the Go backend.
func (f *function) RNGBitGenerator(state operand, shape shapes.Shape, algorithm compute.RNGAlgorithm) (nextState, bits operand, err error) {
	shape, capabilities := shape.Clone(), f.builder.backend.capabilities
	results, err := f.add("RNGBitGenerator", rule{
		infer: func(s *site) ([]shapes.Shape, error) {
			stateShape, err := capabilities.RNGStateShape(algorithm)
			if err != nil {
				return nil, err
			}
			for _, axis := range dynamicAxes(shape.Dimensions) {
				if !s.isConcrete() && !f.builder.axes.Has(shape.AxisName(axis)) {
					return nil, fmt.Errorf("no value has the dynamic axis %q of %s. Fix: name an axis of a parameter", shape.AxisName(axis), shape)
				}
			}
			out, err := s.resolve(shape)
			if err != nil {
				return nil, err
			}
			stateShape, out, err = shapeinference.RNGBitGenerator(stateShape, s.shapes[0], out)
			return []shapes.Shape{stateShape, out}, err
		},
		expand: func(s *site) []ir.Tensor {
			return bitGenerators[capabilities.ResolveRNGAlgorithm(algorithm)].generate(s.in[0], s.out[1])
		},
	}, state)
	if err != nil {
		return nil, nil, err
	}
	return results[0], results[1], nil
}

// generate gives the next state and the bits. An element of fewer than 32 bits is the low part of a word.
func (b bitGenerator) generate(state ir.Tensor, out shapes.Shape) []ir.Tensor {
	g, wide, length := state.Graph(), ir.Wide(out.DType), out.Size()
	if length == 0 {
		return []ir.Tensor{state, g.Int(out.DType, 0).Broadcast(out.Dimensions...)}
	}
	perElement := ir.Bits(wide) / 32
	words := ir.SizeOf([]int{length, perElement})
	if b.inWords {
		length = words
	}
	blocks := (length + b.blockLength - 1) / b.blockLength
	made := g.Call(ir.Call{Inputs: []ir.Tensor{state.Dense()}, Outputs: []shapes.Shape{withType(out, wide), shapes.Make(state.DType(), state.Dims...)},
		Shader: &ir.Shader{Source: rngSource, Name: "ops_rng.wgsl", Grid: vkcompute.Threads(blocks),
			Settings: []uint32{b.number, uint32(blocks), uint32(words), uint32(perElement), uint32(b.blockLength), uint32(state.Size())}}})
	return []ir.Tensor{made[1], made[0].Convert(out.DType)}
}
