// Package schedule turns a graph into steps that read and write places in memory. It needs no device.
package schedule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/kernel"
	"github.com/vkcompute/vkcompute/vkerr"
)

// None stands for no place, step or argument.
const None = -1

// Place is the memory of a stored node.
type Place struct {
	Bytes int
	// Argument is the argument that it is, and Table the constant. Otherwise the step First writes it.
	Argument int
	Table    []byte
	// Last is the last step that uses it.
	First, Last int
}

// Padded is the room that so many bytes of a tensor take.
func Padded(bytes int) int { return roundUp(bytes, kernel.Alignment) }

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// Step is a dispatch of Shader, or else a call of Add.
type Step struct {
	// Label names the operations that the step does.
	Label  string
	Shader *ir.Shader
	Add    ir.AddFunc
	// Origins has the operation of each line of a generated shader.
	Origins []string
	// Reads has None for an absent input.
	Reads, Writes []int
	// InPlace says, for each of a generated shader's Reads, whether the result may be written over it.
	InPlace []bool
	// Initial is None, or the place whose contents the first of Writes must start with.
	Initial int
}

// Schedule is a graph in the order in which it runs.
type Schedule struct {
	Places []Place
	Steps  []Step
	// Results has the place of each result, or None for an empty one.
	Results []int
}

type scheduler struct {
	Schedule
	*fusion

	options kernel.Options
	graph   *ir.Graph
	placeOf map[*ir.Node]int
}

// Make schedules what the results need. It panics with an error, as package ir does.
func Make(g *ir.Graph, results []ir.Tensor, options kernel.Options) *Schedule {
	var filled []ir.Tensor
	for _, result := range results {
		if result.Size() > 0 {
			g.Origin = result.Node.Origin
			filled = append(filled, result.Dense())
		}
	}
	g.ShareCallInputs(filled)
	g.FoldIntoProducts(filled)
	s := scheduler{options: options, fusion: fuse(g, filled), graph: g, placeOf: map[*ir.Node]int{}}
	kernels, needed := s.generate(filled)
	for _, n := range s.live {
		if needed[n] {
			s.add(n, kernels[n])
		}
	}
	for _, result := range results {
		place := None
		if result.Size() > 0 {
			place, filled = s.placeOf[filled[0].Node], filled[1:]
		}
		s.Results = append(s.Results, place)
	}
	return &s.Schedule
}

// generate writes the kernels, and finds the stored nodes that something really loads.
func (s *scheduler) generate(results []ir.Tensor) (kernels map[*ir.Node]*kernel.Kernel, needed map[*ir.Node]bool) {
	kernels, needed = map[*ir.Node]*kernel.Kernel{}, map[*ir.Node]bool{}
	for _, result := range results {
		needed[result.Node] = true
	}
	for _, n := range slices.Backward(s.live) {
		switch {
		case !needed[n]:
		case n.IsInMemory():
			for _, input := range n.Inputs {
				needed[input.Node] = true
			}
		default:
			kernels[n] = kernel.Generate(n, s.isStored, s.options)
			for _, input := range kernels[n].Inputs {
				needed[input] = true
			}
		}
	}
	return kernels, needed
}

func (s *scheduler) add(n *ir.Node, generated *kernel.Kernel) {
	switch n.Kind {
	case ir.Argument:
		s.place(n, Place{Argument: n.Index, First: None})
	case ir.Table:
		s.place(n, Place{Argument: None, Table: n.Data, First: None})
	case ir.Alias:
		s.placeOf[n] = s.placeOf[n.Inputs[0].Node]
	case ir.Sibling:
	case ir.Library:
		step := Step{Label: n.Origin, Shader: n.Call.Shader, Add: n.Call.Add, Initial: s.read(n.Call.Initial.Node)}
		for _, input := range n.Call.Inputs {
			step.Reads = append(step.Reads, s.read(input.Node))
		}
		s.addStep(step, n.Call.Results...)
	default:
		step := Step{Label: label(generated.Operations), Shader: &generated.Shader, Origins: generated.Origins, InPlace: generated.InPlace, Initial: None}
		for _, input := range generated.Inputs {
			step.Reads = append(step.Reads, s.read(input))
		}
		s.addStep(step, n)
	}
}

func (s *scheduler) addStep(step Step, writes ...*ir.Node) {
	for _, n := range writes {
		s.mustFit(n)
		step.Writes = append(step.Writes, s.place(n, Place{Argument: None, First: len(s.Steps)}))
	}
	s.Steps = append(s.Steps, step)
}

func (s *scheduler) place(n *ir.Node, place Place) int {
	place.Bytes, place.Last = n.Bytes(), place.First
	s.placeOf[n] = len(s.Places)
	s.Places = append(s.Places, place)
	return len(s.Places) - 1
}

// read gives the place of a node that the next step reads.
func (s *scheduler) read(n *ir.Node) int {
	if n == nil {
		return None
	}
	s.mustFit(n)
	s.Places[s.placeOf[n]].Last = len(s.Steps)
	return s.placeOf[n]
}

func (s *scheduler) mustFit(n *ir.Node) {
	if need, limit := uint64(Padded(n.Bytes())), uint64(s.graph.Limits.MaxStorageBufferRange); need > limit {
		panic(fmt.Errorf("the result of %s: %w", n.Origin,
			&vkerr.LimitError{Limit: "maxStorageBufferRange", Need: need, Max: limit, Fix: "split the tensor, as by a smaller batch"}))
	}
}

// label lists the operations of a kernel, without those in the middle of a long list.
func label(operations []string) string {
	const ends = 3
	if hidden := len(operations) - 2*ends; hidden > 1 {
		operations = slices.Concat(operations[:ends], []string{fmt.Sprintf("(%d more)", hidden)}, operations[ends+hidden:])
	}
	return strings.Join(operations, " ")
}
