package schedule

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gomlx/compute"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// Costs count simple instructions.
const (
	// slowCost is that of a division or a transcendental function, and of a loop.
	slowCost = 10
	// loadCost is that of reading memory.
	loadCost = 6
	// cheapCost is the most that is computed again in preference to a kernel that stores it.
	cheapCost = 14
	// kernelCost is the most in one kernel, which bounds the time to compile it.
	kernelCost = 1000
	// fewElements is how many evaluations cost less than a dispatch.
	fewElements = 1024
	// maxPaths is the most copies of a node's code, unless it is cheap.
	maxPaths = 4
)

// fusion decides which nodes are stored. Each of the others is computed inside every kernel that reads it.
type fusion struct {
	live   []*ir.Node
	stored []bool
	paths  map[string]int
}

// reading is how often a kernel evaluates a node at one expression of its own index, which is a path.
type reading struct {
	evaluations float64
	inLoop      bool
}

func (f *fusion) isStored(n *ir.Node) bool { return f.stored[n.ID] }

func fuse(g *ir.Graph, results []ir.Tensor) *fusion {
	f := &fusion{live: g.Live(results), stored: make([]bool, len(g.Nodes)), paths: map[string]int{}}
	for _, result := range results {
		f.stored[result.Node.ID] = true
	}
	for _, n := range f.live {
		f.stored[n.ID] = f.stored[n.ID] || n.Kept || n.IsInMemory()
		for _, input := range n.Inputs {
			f.stored[input.Node.ID] = f.stored[input.Node.ID] || n.IsInMemory()
		}
	}
	f.storeWhatIsRepeated()
	for f.splitLargeKernels(g.MaxInputs()) {
	}
	return f
}

func ownCost(n *ir.Node) int {
	switch n.Kind {
	case ir.Literal, ir.Uniform, ir.Counter:
		return 0
	case ir.Loop, ir.Join:
		return slowCost
	}
	switch n.Op {
	case compute.OpTypeIdentity, compute.OpTypeBitcast:
		return 0
	case compute.OpTypeDiv, compute.OpTypeRem:
		if !n.DType.IsFloat() && n.Inputs[1].Node.Kind == ir.Literal {
			return 2
		}
		return slowCost
	case compute.OpTypePow, compute.OpTypeAtan2, compute.OpTypeSqrt, compute.OpTypeRsqrt, compute.OpTypeExp, compute.OpTypeExpm1, compute.OpTypeLog,
		compute.OpTypeLog1p, compute.OpTypeSin, compute.OpTypeCos, compute.OpTypeTanh, compute.OpTypeLogistic, compute.OpTypeErf:
		return slowCost
	}
	return 1
}

// cheapNodes marks those that are better computed again than stored.
func (f *fusion) cheapNodes() []bool {
	costs, cheap := make([]int, len(f.stored)), make([]bool, len(f.stored))
	for _, n := range f.live {
		cost := ownCost(n)
		for _, input := range n.Inputs {
			cost += costs[input.Node.ID]
		}
		if f.isStored(n) {
			cost = loadCost
		}
		costs[n.ID] = min(cost, cheapCost+1)
		// What goes into a widening takes less memory than what comes out.
		widens := n.Kind == ir.Map && len(n.Inputs) == 1 && ownCost(n) <= 1 && n.Inputs[0].Node.Bytes() <= n.Bytes() &&
			(n.Op == compute.OpTypeConvertDType || n.Op == compute.OpTypeIdentity)
		cheap[n.ID] = widens || cost <= cheapCost && n.Kind != ir.Loop
	}
	return cheap
}

// storeWhatIsRepeated goes from readers to what they read, and stores a node that would be computed too often.
func (f *fusion) storeWhatIsRepeated() {
	cheap := f.cheapNodes()
	readings := make([]map[int]reading, len(f.stored))
	for _, n := range slices.Backward(f.live) {
		if n.IsInMemory() {
			continue
		}
		own := readings[n.ID]
		if f.isStored(n) || !cheap[n.ID] && isRepeated(n, own) {
			f.stored[n.ID] = true
			own = map[int]reading{f.path("kernel", n.ID): {evaluations: float64(n.Size)}}
		}
		for i, input := range n.Inputs {
			if readings[input.Node.ID] == nil {
				readings[input.Node.ID] = map[int]reading{}
			}
			for path, r := range own {
				switch {
				case n.Kind == ir.Map && input.IsDense():
				case n.Kind == ir.Map:
					view := input.Merged()
					path = f.path(path, view.Dims, view.Strides, view.Offset)
				case n.Kind == ir.Loop && i == 0:
					path, r = f.path(path, n.ID, i), reading{r.evaluations * float64(n.Width), true}
				case n.Kind == ir.Join:
					path, r.evaluations = f.path(path, n.ID, i), r.evaluations*float64(input.Size())/float64(n.Size)
				default:
					path = f.path(path, n.ID, i)
				}
				readings[input.Node.ID][path] = r
			}
		}
	}
}

// path numbers a description.
func (f *fusion) path(description ...any) int {
	key := fmt.Sprintln(description...)
	if _, found := f.paths[key]; !found {
		f.paths[key] = len(f.paths)
	}
	return f.paths[key]
}

func isRepeated(n *ir.Node, readings map[int]reading) bool {
	total, inLoop := 0.0, false
	for _, path := range slices.Sorted(maps.Keys(readings)) {
		total, inLoop = total+readings[path].evaluations, inLoop || readings[path].inLoop
	}
	twice := total > 1.9*float64(n.Size)
	if n.Kind == ir.Loop && (inLoop || twice) {
		return true
	}
	return len(readings) > maxPaths || twice && (len(readings) > 1 || total > fewElements)
}

// splitLargeKernels stores nodes until none needs too many bindings or too much code. It reports whether it stored
// one, which may have cost an earlier kernel a binding.
func (f *fusion) splitLargeKernels(maxInputs int) (changed bool) {
	// parts has, for each node, the nodes that its code computes or loads.
	parts := make([][]*ir.Node, len(f.stored))
	for _, n := range f.live {
		for !n.IsInMemory() {
			all, largest := []*ir.Node{n}, (*ir.Node)(nil)
			for _, input := range n.Inputs {
				switch from := input.Node; {
				case from.Kind == ir.Literal:
				case f.isStored(from):
					all = append(all, from)
				default:
					all = append(all, parts[from.ID]...)
					if largest == nil || len(parts[from.ID]) > len(parts[largest.ID]) {
						largest = from
					}
				}
			}
			slices.SortFunc(all, func(a, b *ir.Node) int { return a.ID - b.ID })
			parts[n.ID] = slices.Compact(all)
			if largest == nil || f.fits(n, parts[n.ID], maxInputs) {
				break
			}
			f.stored[largest.ID], changed = true, true
		}
	}
	return changed
}

func (f *fusion) fits(root *ir.Node, parts []*ir.Node, maxInputs int) bool {
	inputs, cost := 0, 0
	for _, part := range parts {
		if part != root && f.isStored(part) {
			inputs++
		} else {
			cost += max(ownCost(part), 1)
		}
	}
	return inputs <= maxInputs && cost <= kernelCost
}
