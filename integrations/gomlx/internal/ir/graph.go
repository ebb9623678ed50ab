// Package ir is a graph of tensors with fixed shapes, in few primitives.
//
// A [Node] is a flat array that may or may not ever be stored. A [Tensor] is a strided view of one, so broadcasts,
// transposes, slices and most reshapes add no node. All else is composed of element-wise operations, [Tensor.Take],
// [Tensor.Fold], [Concat] and calls of package shaders.
//
// Functions that build a graph panic with an error if they are misused or pass a limit. Their caller recovers it.
package ir

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/dtypes/bfloat16"
	"github.com/gomlx/compute/dtypes/float16"

	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// MaxSize is the most elements of a tensor. It lets a sum of two indices fit in 32 bits.
const MaxSize = math.MaxInt32

// Kind says what gives a node its elements.
type Kind uint8

const (
	// Argument is argument Index of a run.
	Argument Kind = iota
	// Table is Data, which is sent to the device once.
	Table
	// Literal is one element with the given Bits.
	Literal
	// Uniform is one Uint32 of Bits that is no part of a kernel's source.
	Uniform
	// Counter is the Uint32 i at each index i.
	Counter
	// Map applies Op to its inputs' elements.
	Map
	// Lookup is rows of Width elements of input 0, which input 1 numbers.
	Lookup
	// Loop reduces with Op as many elements of input 0 as input 2 says, at most Width, Step apart from input 1 on.
	Loop
	// Join has the rows of its inputs side by side, in rows of Width elements.
	Join
	// Alias is the memory of its input, as another type.
	Alias
	// Library is the first result of Call.
	Library
	// Sibling is a later result of the Library that is its input.
	Sibling
)

// Node is a flat array. Its Kind says which of the later fields count.
type Node struct {
	graph *Graph
	// ID is the position in [Graph.Nodes].
	ID     int
	Kind   Kind
	DType  dtypes.DType
	Size   int
	Inputs []Tensor
	// Origin names the user's operation that the node is a part of.
	Origin string
	// Kept has the node stored, and not fused into those that read it.
	Kept bool

	Op          compute.OpType
	Index       int
	Bits        uint64
	Width, Step int
	Data        []byte
	Call        *Call
}

// Bytes is the length of the elements in memory.
func (n *Node) Bytes() int { return (n.Size*Bits(n.DType) + 7) / 8 }

// IsInMemory reports whether the node is of a kind that generated code can only load.
func (n *Node) IsInMemory() bool {
	return n.Kind == Argument || n.Kind == Table || n.Kind == Alias || n.Kind == Library || n.Kind == Sibling
}

// Whole views all of the node, along one axis.
func (n *Node) Whole() Tensor { return n.shaped([]int{n.Size}) }

func (n *Node) shaped(dims []int) Tensor {
	return Tensor{Node: n, Dims: dims, Strides: DenseStrides(dims)}
}

// Graph holds nodes, each after its inputs.
type Graph struct {
	Nodes    []*Node
	Features vk.Features
	Limits   vk.Limits
	// PieceSize is the most elements to give a temporary that is far larger than what it is made from.
	PieceSize int
	// Origin is given to new nodes.
	Origin string
}

// New returns an empty graph for a device.
func New(adapter vk.Adapter) *Graph {
	return &Graph{Features: adapter.Features, Limits: adapter.Limits, PieceSize: int(min(adapter.Limits.MaxStorageBufferRange, 512<<20)) / 16}
}

// MaxInputs is how many stored nodes one generated kernel may read.
func (g *Graph) MaxInputs() int {
	limit := min(g.Limits.MaxPerStageDescriptorStorageBuffers, g.Limits.MaxDescriptorSetStorageBuffers, 25)
	return int(limit) - 1
}

// add gives zeros in place of an empty node, so that no kernel meets one.
func (g *Graph) add(n Node, dims []int) Tensor {
	if n.Size = SizeOf(dims); n.Size == 0 {
		return g.Int(n.DType, 0).Broadcast(dims...)
	}
	return g.append(n).shaped(dims)
}

func (g *Graph) append(n Node) *Node {
	n.graph, n.ID, n.Origin = g, len(g.Nodes), g.Origin
	g.Nodes = append(g.Nodes, &n)
	return &n
}

// Live lists the nodes that the results need, in order.
func (g *Graph) Live(results []Tensor) []*Node {
	needed := make([]bool, len(g.Nodes))
	var live []*Node
	need := func(tensors []Tensor) {
		for _, x := range tensors {
			needed[x.Node.ID] = true
		}
	}
	need(results)
	for _, n := range slices.Backward(g.Nodes) {
		if needed[n.ID] {
			live = append(live, n)
			need(n.Inputs)
		}
	}
	slices.Reverse(live)
	return live
}

// SizeOf multiplies dimensions, and refuses more than [MaxSize].
func SizeOf(dims []int) int {
	size := 1.0
	for _, dim := range dims {
		if dim < 0 {
			Failf("one of the dimensions %v is negative. Fix: give sizes from 0 on", dims)
		}
		size *= float64(dim)
	}
	if size > MaxSize {
		panic(&vkerr.LimitError{Limit: "elements of a tensor", Need: uint64(min(size, 1<<63)), Max: MaxSize, Fix: "split the tensor"})
	}
	return int(size)
}

// Failf stops the building of a graph with an error.
func Failf(format string, args ...any) { panic(fmt.Errorf(format, args...)) }

// Argument stands for an argument of a run.
func (g *Graph) Argument(index int, dtype dtypes.DType, dims ...int) Tensor {
	return g.add(Node{Kind: Argument, DType: dtype, Index: index}, dims)
}

// Table is a constant of the given bytes, which it keeps.
func (g *Graph) Table(dtype dtypes.DType, data []byte, dims ...int) Tensor {
	if SizeOf(dims) == 1 {
		return g.FromBits(dtype, bitsAt(data, dtype, 0)).Reshape(dims...)
	}
	return g.add(Node{Kind: Table, DType: dtype, Data: data}, dims)
}

// FromBits is a scalar constant with the low bits of a number.
func (g *Graph) FromBits(dtype dtypes.DType, bits uint64) Tensor {
	return g.add(Node{Kind: Literal, DType: dtype, Bits: bits & mask(dtype)}, nil)
}

// Int is a scalar constant of any type. An integer wraps.
func (g *Graph) Int(dtype dtypes.DType, value int) Tensor {
	if dtype.IsFloat() {
		return g.Float(dtype, float64(value))
	}
	return g.FromBits(dtype, uint64(value))
}

// Float is a scalar constant of any type. An integer drops the fraction.
func (g *Graph) Float(dtype dtypes.DType, value float64) Tensor {
	switch dtype {
	case dtypes.Float16:
		return g.FromBits(dtype, uint64(float16.FromFloat32(float32(value))))
	case dtypes.BFloat16:
		return g.FromBits(dtype, uint64(bfloat16.FromFloat32(float32(value))))
	case dtypes.Float32:
		return g.FromBits(dtype, uint64(math.Float32bits(float32(value))))
	case dtypes.Float64:
		return g.FromBits(dtype, math.Float64bits(value))
	}
	return g.Int(dtype, int(value))
}

// Uint is a Uint32 scalar, which is the type of indices.
func (g *Graph) Uint(value int) Tensor { return g.Int(dtypes.Uint32, value) }

// Uniform is [Graph.Uint] for a number that differs between kernels that are otherwise alike, and so share a pipeline.
func (g *Graph) Uniform(value int) Tensor {
	return g.add(Node{Kind: Uniform, DType: dtypes.Uint32, Bits: uint64(value)}, nil)
}

// Indices has the row-major position of each element, as a Uint32.
func (g *Graph) Indices(dims ...int) Tensor {
	return g.add(Node{Kind: Counter, DType: dtypes.Uint32}, dims)
}

// Iota has each element's position along an axis, as a Uint32.
func (g *Graph) Iota(axis int, dims ...int) Tensor {
	return g.Indices(dims[axis]).BroadcastInDim(dims, axis)
}

// Identity is the result of reducing no elements with Add, Mul, Min, Max, or a bitwise or logical operation.
func (g *Graph) Identity(op compute.OpType, dtype dtypes.DType) Tensor {
	switch op {
	case compute.OpTypeMul, compute.OpTypeLogicalAnd:
		return g.Int(dtype, 1)
	case compute.OpTypeBitwiseAnd:
		return g.Int(dtype, -1)
	case compute.OpTypeMin, compute.OpTypeMax:
		return g.extreme(dtype, op == compute.OpTypeMin)
	}
	return g.Int(dtype, 0)
}

func (g *Graph) extreme(dtype dtypes.DType, highest bool) Tensor {
	bits := mask(dtype)
	switch {
	case dtype.IsFloat() && highest:
		return g.Float(dtype, math.Inf(1))
	case dtype.IsFloat():
		return g.Float(dtype, math.Inf(-1))
	case dtype == dtypes.Bool:
		bits = 1
		if !highest {
			return g.Int(dtype, 0)
		}
	case IsSigned(dtype):
		bits >>= 1
	}
	if !highest {
		bits = ^bits
	}
	return g.FromBits(dtype, bits)
}

// Uints is a constant vector of Uint32s.
func (g *Graph) Uints(values ...int) Tensor {
	var data []byte
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, uint32(value))
	}
	return g.Table(dtypes.Uint32, data, len(values))
}

// Floats is a constant vector of Float32s.
func (g *Graph) Floats(values ...float32) Tensor {
	var data []byte
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
	}
	return g.Table(dtypes.Float32, data, len(values))
}
