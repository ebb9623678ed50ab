package uniformity

import "github.com/vkcompute/vkcompute/spirv/internal/sem"

// node is a position in graph.nodes.
type node int32

// The first nodes. A function's inputs are entryFlow and two nodes for each parameter.
const (
	uniform node = iota // depends on nothing
	entryFlow
	firstParam
)

func paramValue(i int) node   { return firstParam + node(2*i) }
func paramPointee(i int) node { return firstParam + node(2*i+1) }

type nodeData struct {
	edges [2]node
	// origin is the condition that a branch tests, or for a node without edges, what is not uniform.
	origin  *sem.Expr
	visited uint32
}

type graph struct {
	nodes    []nodeData
	inputEnd node
	visit    uint32
	stack    []pathEnd
}

type pathEnd struct {
	node node
	// branch is the first condition on the path.
	branch *sem.Expr
}

// dependencies is what a node depends on: a source of non-uniformity, or else some inputs.
type dependencies struct {
	source, branch *sem.Expr
	inputs         []node
}

func (g *graph) resetGraph(params int) {
	g.inputEnd = paramValue(params)
	g.nodes = append(g.nodes[:0], make([]nodeData, g.inputEnd)...)
}

func (g *graph) add(x, y node, origin *sem.Expr) node {
	g.nodes = append(g.nodes, nodeData{edges: [2]node{x, y}, origin: origin})
	return node(len(g.nodes) - 1)
}

// join returns a node that depends on both.
func (g *graph) join(x, y node) node {
	switch {
	case x == y || y == uniform:
		return x
	case x == uniform:
		return y
	}
	return g.add(x, y, nil)
}

func (g *graph) source(origin *sem.Expr) node { return g.add(uniform, uniform, origin) }

// branch returns the control flow that follows a test of a condition's value.
func (g *graph) branch(flow, value node, condition *sem.Expr) node {
	if value == uniform {
		return flow
	}
	return g.join(flow, g.add(value, uniform, condition))
}

func (g *graph) forgetVisits() { g.visit++ }

// trace finds what a node depends on, other than through nodes that were visited before.
func (a *analysis) trace(start node) (found dependencies) {
	a.stack = append(a.stack[:0], pathEnd{node: start})
	for len(a.stack) > 0 {
		at := a.stack[len(a.stack)-1]
		a.stack = a.stack[:len(a.stack)-1]
		data := &a.nodes[at.node]
		if at.node == uniform || data.visited == a.visit {
			continue
		}
		data.visited = a.visit
		a.steps++
		switch {
		case at.node < a.inputEnd:
			found.inputs = append(found.inputs, at.node)
		case data.edges != [2]node{}:
			if at.branch == nil {
				at.branch = data.origin
			}
			a.stack = append(a.stack, pathEnd{data.edges[0], at.branch}, pathEnd{data.edges[1], at.branch})
		case data.origin != nil:
			return dependencies{source: data.origin, branch: at.branch}
		}
	}
	return found
}

func (a *analysis) traceAfresh(start node) dependencies {
	a.forgetVisits()
	return a.trace(start)
}
