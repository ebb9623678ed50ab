package ir

import "fmt"

// ShareCallInputs has calls read one node where they would each have the same computed for them, as the layers of a
// model do with its mask. Other equal nodes are mostly fused away, and are left alone.
func (g *Graph) ShareCallInputs(results []Tensor) {
	// Nodes of one class have the same elements. A class is the ID of its first node.
	classes, byRecipe, firstRead := make([]int, len(g.Nodes)), map[string]int{}, map[int]*Node{}
	for _, n := range g.Live(results) {
		classes[n.ID] = n.ID
		if recipe, isKnown := n.recipe(classes); isKnown {
			if _, found := byRecipe[recipe]; !found {
				byRecipe[recipe] = n.ID
			}
			classes[n.ID] = byRecipe[recipe]
		}
		if n.Kind != Library {
			continue
		}
		for i, input := range n.Call.Inputs {
			if !input.Exists() {
				continue
			}
			class := classes[input.Node.ID]
			if firstRead[class] == nil {
				firstRead[class] = input.Node
			}
			n.Call.Inputs[i].Node = firstRead[class]
		}
		n.Inputs = n.Call.Operands()
	}
}

// recipe spells how a node is computed. What follows a barrier has none, since the user wants that computed anew.
func (n *Node) recipe(classes []int) (recipe string, isKnown bool) {
	if n.IsInMemory() {
		return "", false
	}
	recipe = fmt.Sprintln(int(n.Kind), int(n.DType), n.Size, int(n.Op), n.Bits, n.Width, n.Step)
	for _, input := range n.Inputs {
		if input.Node.Kept {
			return "", false
		}
		recipe += fmt.Sprintln(classes[input.Node.ID], input.Dims, input.Strides, input.Offset)
	}
	return recipe, true
}
