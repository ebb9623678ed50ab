package vkcompute

import (
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/resident"
)

// Grid says how many invocations a dispatch has. A grid beyond the device's limit on workgroups runs in pieces, with
// the ids and num_workgroups of the whole. A grid with a size of 0 runs nothing, and its outputs are zeros.
type Grid struct {
	grid plan.Grid
}

func newGrid(kind plan.GridKind, x int, yz []int) (grid Grid) {
	g := &grid.grid
	g.Kind, g.Axes, g.Iterations = kind, 1+len(yz), 1
	g.Size[0], g.Size[1], g.Size[2] = int64(x), 1, 1
	for i, n := range yz[:min(len(yz), 2)] {
		g.Size[1+i] = int64(n)
	}
	return grid
}

// Threads is a grid of at least x invocations, by y and z if given. Each axis is rounded up to whole workgroups, so
// a kernel may see ids past these sizes.
func Threads(x int, yz ...int) Grid { return newGrid(plan.Threads, x, yz) }

// Groups is a grid of x workgroups, by y and z if given.
func Groups(x int, yz ...int) Grid { return newGrid(plan.Groups, x, yz) }

// FitOutputs is a grid of one invocation for each 32-bit word of the largest writable binding, or of the largest buffer
// declared with [WritesByAddress]. It needs a one-dimensional workgroup.
//
// For a kernel that writes a texture, it is one invocation for each texel instead, with any workgroup: the largest
// width, height, and depth or number of layers among those textures.
func FitOutputs() Grid { return newGrid(plan.FitOutputs, 0, nil) }

// Indirect is a grid of as many workgroups as three elements of counts say, from the given index, when the dispatch
// runs. Counts beyond the device's limit fail the call with a *vkerr.LimitError.
func Indirect(counts *resident.Buffer[uint32], index int) Grid {
	return Grid{plan.Grid{Kind: plan.Indirect, Size: [3]int64{rawbytes.Count[uint32](index)}, Iterations: 1, Counts: (*resources.View)(counts)}}
}

// Times runs the grid n times on the same buffers, each run seeing the writes of the last.
// Outputs are zeroed once and read back once. n must be at least 1.
func (g Grid) Times(n int) Grid {
	g.grid.Iterations = n
	return g
}
