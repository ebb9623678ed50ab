// Package ggml decodes GGML's block formats, as element-wise operations on views of their bytes.
//
// A block has small integers, and scales that runs of them share. Each value is scale*integer, plus or minus an offset
// in some formats.
package ggml

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// Decode turns a matrix of Uint8s, whose rows are whole blocks, into one of Float32s.
func Decode(data ir.Tensor, format compute.GGMLQuantType) ir.Tensor {
	rows, perRow := data.Dims[0], data.Dims[1]/format.BytesPerBlock()
	return blocks{data.Reshape(rows*perRow, format.BytesPerBlock())}.decode(format).Reshape(rows, perRow*format.ValuesPerBlock())
}

// blocks has a row for each block, as has all that its methods return.
type blocks struct{ data ir.Tensor }

func (b blocks) decode(format compute.GGMLQuantType) ir.Tensor {
	switch format {
	case compute.GGMLQ4_0:
		return scaled(less(b.fields(2, 16, 16, 4), 8), b.half(0))
	case compute.GGMLQ4_1:
		return scaled(b.fields(4, 16, 16, 4), b.half(0)).Add(b.half(2))
	case compute.GGMLQ5_0:
		return scaled(less(joined(b.fields(6, 16, 16, 4), 4, b.fields(2, 4, 1, 1)), 16), b.half(0))
	case compute.GGMLQ5_1:
		return scaled(joined(b.fields(8, 16, 16, 4), 4, b.fields(4, 4, 1, 1)), b.half(0)).Add(b.half(2))
	case compute.GGMLQ8_0:
		return scaled(b.signed(2, 32), b.half(0))
	case compute.GGMLIQ4NL:
		return scaled(b.data.Graph().Floats(compute.IQ4NLLookupTable[:]...).Take(b.fields(2, 16, 16, 4)), b.half(0))
	case compute.GGMLQ2_K:
		both := b.fields(0, 16, 16, 4)
		return lowered(b.fields(16, 64, 32, 2), scaled(both.Slice(1, 0, 16, 1), b.half(80)), scaled(both.Slice(1, 16, 16, 1), b.half(82)))
	case compute.GGMLQ3_K:
		scales := less(joined(b.fields(96, 8, 8, 4), 4, b.fields(104, 4, 4, 2)), 32)
		return scaled(less(joined(b.fields(32, 64, 32, 2), 2, b.fields(0, 32, 32, 1)), 4), scaled(scales, b.half(108)))
	case compute.GGMLQ4_K:
		return lowered(b.fields(16, 128, 32, 4), b.sixBitScales(0), b.sixBitScales(1))
	case compute.GGMLQ5_K:
		return lowered(joined(b.fields(48, 128, 32, 4), 4, b.fields(16, 32, 32, 1)), b.sixBitScales(0), b.sixBitScales(1))
	case compute.GGMLQ6_K:
		return scaled(less(joined(b.fields(0, 128, 64, 4), 4, b.fields(128, 64, 32, 2)), 32), scaled(b.signed(192, 16), b.half(208)))
	case compute.GGMLQ8_K:
		return scaled(b.signed(4, 256), joined(b.pair(0), 16, b.pair(2)).Bitcast(dtypes.Float32))
	}
	ir.Failf("the GGML format %d: %w", format, compute.ErrNotImplemented)
	return ir.Tensor{}
}

func (b blocks) unsigned(from, count int) ir.Tensor { return b.data.Slice(1, from, count, 1).Widened() }

func (b blocks) signed(from, count int) ir.Tensor {
	return b.data.Slice(1, from, count, 1).Bitcast(dtypes.Int8)
}

// pair is two bytes as a Uint32.
func (b blocks) pair(from int) ir.Tensor {
	return joined(b.unsigned(from, 1), 8, b.unsigned(from+1, 1))
}

// half is a Float16 as a Float32.
func (b blocks) half(from int) ir.Tensor {
	return b.pair(from).Convert(dtypes.Uint16).Bitcast(dtypes.Float16).Widened()
}

// fields unpacks count bytes into Uint32s of so many bits. The bytes come in groups, each of which gives the lowest
// field of all its bytes, then the next, and so on.
func (b blocks) fields(from, count, group, bits int) ir.Tensor {
	g, rows := b.data.Graph(), b.data.Dims[0]
	bytes, shifts := b.unsigned(from, count).Reshape(rows, count/group, 1, group), g.Indices(8/bits, 1).Mul(g.Uint(bits))
	return ir.Apply(compute.OpTypeShiftRightLogical, bytes, shifts).And(g.Uint(1<<bits-1)).Reshape(rows, count*8/bits)
}

// sixBitScales gives the eight scales of Q4_K and Q5_K if which is 0, and their offsets if it is 1. The first four have
// a byte each, whose two spare bits complete the nibbles of the others.
func (b blocks) sixBitScales(which int) ir.Tensor {
	own, nibbles := b.unsigned(4+4*which, 4), b.fields(12, 4, 4, 4).Slice(1, 4*which, 4, 1)
	return scaled(ir.Concat(1, own.And(own.Const(63)), joined(nibbles, 4, own.ShiftRight(6))), b.half(2*which))
}

// joined puts high above so many bits of low.
func joined(low ir.Tensor, bits int, high ir.Tensor) ir.Tensor { return low.Or(high.ShiftLeft(bits)) }

func less(integers ir.Tensor, middle float64) ir.Tensor {
	floats := integers.Convert(dtypes.Float32)
	return floats.Sub(floats.Const(middle))
}

// scaled multiplies each run of a row's numbers by its scale.
func scaled(numbers, scales ir.Tensor) ir.Tensor {
	return numbers.Convert(dtypes.Float32).Mul(scales.Stretched(1, numbers.Dims[1]/scales.Dims[1], numbers.Dims[1]))
}

// lowered is scaled, less each run's offset.
func lowered(numbers, scales, offsets ir.Tensor) ir.Tensor {
	return scaled(numbers, scales).Sub(offsets.Stretched(1, numbers.Dims[1]/offsets.Dims[1], numbers.Dims[1]))
}
