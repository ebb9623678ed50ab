package ir

import (
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
)

// Take gives the element of x at each row-major position. The positions are Uint32s below the size of x.
func (x Tensor) Take(positions Tensor) Tensor { return x.lookup(positions, 1, positions.Dims) }

// TakeRows gives the part of x at each index into its first axis. The indices are Uint32s below that dimension.
func (x Tensor) TakeRows(indices Tensor) Tensor {
	return x.lookup(indices, SizeOf(x.Dims[1:]), slices.Concat(indices.Dims, x.Dims[1:]))
}

// TakeAlong replaces an axis by the elements at a list of indices, which are Uint32s below its dimension.
func (x Tensor) TakeAlong(axis int, indices Tensor) Tensor {
	outer, length, inner := x.Around(axis)
	g, dims := x.Graph(), slices.Concat(x.Dims[:axis], indices.Dims, x.Dims[axis+1:])
	if outer == 1 {
		return x.lookup(indices, inner, dims)
	}
	return x.lookup(g.Indices(outer, 1).Mul(g.Uint(length)).Add(indices.Flat()), inner, dims)
}

func (x Tensor) lookup(rows Tensor, width int, dims []int) Tensor {
	if rows.DType() != dtypes.Uint32 {
		Failf("indices are of type %s, and not Uint32", rows.DType())
	}
	if x.Size() == 0 {
		return x.Const(0).Broadcast(dims...)
	}
	return x.Graph().add(Node{Kind: Lookup, DType: x.DType(), Width: width, Inputs: []Tensor{x, rows}}, dims)
}

// maxJoined bounds the branches of a kernel.
const maxJoined = 8

// Concat joins tensors along an axis.
func Concat(axis int, parts ...Tensor) Tensor {
	first, dims := parts[0], slices.Clone(parts[0].Dims)
	dims[axis] = 0
	for _, part := range parts {
		dims[axis] += part.Dims[axis]
	}
	parts = slices.DeleteFunc(slices.Clone(parts), func(part Tensor) bool { return part.Size() == 0 })
	if len(parts) == 1 {
		return parts[0]
	}
	if most := min(maxJoined, first.Graph().MaxInputs()); len(parts) > most {
		var groups []Tensor
		for group := range slices.Chunk(parts, most) {
			groups = append(groups, Concat(axis, group...))
		}
		return Concat(axis, groups...)
	}
	return first.Graph().add(Node{Kind: Join, DType: first.DType(), Width: SizeOf(dims[axis:]), Inputs: parts}, dims)
}

// Pad puts a scalar around and between the elements of the first axes. A negative Start or End cuts elements off.
func (x Tensor) Pad(fill Tensor, padding ...compute.PadAxis) Tensor {
	for axis, pad := range padding {
		if pad != (compute.PadAxis{}) {
			x = x.padAxis(fill, axis, pad)
		}
	}
	return x
}

func (x Tensor) padAxis(fill Tensor, axis int, pad compute.PadAxis) Tensor {
	if x.Dims[axis] <= 1 {
		pad.Interior = 0 // which may be any number, as no two elements have it between them
	}
	g, period, dims := x.Graph(), pad.Interior+1, slices.Clone(x.Dims)
	spread := x.Dims[axis] + max(x.Dims[axis]-1, 0)*pad.Interior
	dims[axis] = pad.Start + spread + pad.End
	switch {
	case x.Size() == 0 || SizeOf(dims) == 0:
		return fill.Broadcast(dims...)
	case period == 1 && pad.Start <= 0 && pad.End <= 0:
		return x.Slice(axis, -pad.Start, dims[axis], 1)
	}
	SizeOf([]int{spread + max(pad.Start, -pad.Start)}) // which keeps a place before the start from wrapping into the axis
	place := g.Indices(dims[axis]).Sub(g.Uint(pad.Start))
	inside := place.Less(g.Uint(spread))
	if period > 1 {
		inside = inside.And(place.Rem(g.Uint(period)).Equal(g.Uint(0)))
		place = place.Div(g.Uint(period))
	}
	return inside.BroadcastInDim(dims, axis).Where(x.TakeAlong(axis, place.Min(g.Uint(x.Dims[axis]-1))), fill)
}
