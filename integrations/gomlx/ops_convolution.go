package gomlx

import (
	"cmp"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

var convolutionOps = []compute.OpType{compute.OpTypeConvGeneral}

// maxDirectOutputs is the most output channels of a group for which copying the patches for a product does not pay.
const maxDirectOutputs = 4

// convolution is what ConvGeneral is told besides its operands. The windows' sizes are the kernel's.
type convolution struct {
	windowing
	axes                       compute.ConvolveAxesConfig
	channelGroups, batchGroups int
}

func (f *function) ConvGeneral(x, kernel operand, axes compute.ConvolveAxesConfig, strides []int, paddings [][2]int,
	inputDilations, kernelDilations []int, channelGroups, batchGroups int,
) (operand, error) {
	c := convolution{windowing{nil, strides, inputDilations, kernelDilations, paddings}.cloned(), axes.Clone(), max(channelGroups, 1), max(batchGroups, 1)}
	if c.strides == nil {
		c.strides = slices.Repeat([]int{1}, len(axes.InputSpatial))
	}
	return f.addOne("ConvGeneral", one(c.infer, c.expand), x, kernel)
}

// outputOrder lists the result's batch, spatial and channel axes.
func (c convolution) outputOrder() []int {
	return slices.Concat([]int{c.axes.OutputBatch}, c.axes.OutputSpatial, []int{c.axes.OutputChannels})
}

func (c convolution) infer(s *site) (shapes.Shape, error) {
	x, kernel, order := s.shapes[0], s.shapes[1], c.outputOrder()
	inputOrder := slices.Concat([]int{c.axes.InputBatch}, c.axes.InputSpatial, []int{c.axes.InputChannels})
	if err := cmp.Or(c.check(), checkAxes(x, inputOrder...), checkAxes(x, order...),
		checkAxes(kernel, c.axes.KernelInputChannels, c.axes.KernelOutputChannels)); err != nil {
		return x, err
	}
	// Package shapeinference leaves the names of axes where the input has them, so it gets the input in the result's order.
	axes := c.axes
	if x.IsDynamic() && len(order) == x.Rank() && len(inputOrder) == x.Rank() {
		x = x.Clone()
		for i, axis := range order {
			x.Dimensions[axis], x.AxisNames[axis] = s.shapes[0].Dimensions[inputOrder[i]], s.shapes[0].AxisName(inputOrder[i])
		}
		axes.InputBatch, axes.InputSpatial, axes.InputChannels = axes.OutputBatch, axes.OutputSpatial, axes.OutputChannels
	}
	out, err := shapeinference.ConvGeneral(x, kernel, axes, c.strides, c.paddings, c.inputDilations, c.dilations, c.channelGroups, c.batchGroups)
	if err == nil && c.batchGroups > 1 && out.Dimensions[axes.OutputBatch] == shapes.DynamicDim {
		out.AxisNames[axes.OutputBatch] = shapes.UniqueAxisName("#conv")
	}
	return out, err
}

func (c convolution) expand(s *site) ir.Tensor {
	x, kernel, out := s.in[0], s.in[1], s.out[0]
	if out.Size() == 0 || x.Size() == 0 || kernel.Size() == 0 {
		return x.Const(0).Broadcast(out.Dimensions...)
	}
	// The elements of a patch come in the kernel's order, so that the kernel needs no copy.
	summed := ir.OtherAxes(kernel.Rank(), c.axes.KernelOutputChannels)
	groups := c.channelGroups * c.batchGroups
	weights := kernel.Rows(summed...).Reshape(groups, kernel.Dims[c.axes.KernelOutputChannels]/groups, ir.SizeOf(ir.Pick(kernel.Dims, summed)))
	patches := c.patches(x, kernel.Dims, summed)
	return convolve(patches, weights.Transpose(0, 2, 1), len(c.axes.InputSpatial)+1).
		Reshape(ir.Pick(out.Dimensions, c.outputOrder())...).Untranspose(c.outputOrder()...)
}

// patches views x as [batch, spatial axes..., group, the kernel's summed axes...].
func (c convolution) patches(x ir.Tensor, kernelDims, summed []int) ir.Tensor {
	c.sizes = ir.Pick(kernelDims, c.axes.KernelSpatial)
	rank, grouped := x.Rank(), c.axes.InputChannels
	if c.batchGroups > 1 {
		grouped = c.axes.InputBatch
	}
	x = unfolded(x, x.Const(0), c.along(c.axes.InputSpatial)...)
	groups := c.channelGroups * c.batchGroups
	x = x.Windows(grouped, groups, x.Dims[grouped]/groups, x.Dims[grouped]/groups, 1)
	x = x.Transpose(append(ir.OtherAxes(x.Rank(), grouped), grouped)...)
	order := slices.Concat([]int{c.axes.InputBatch}, c.axes.InputSpatial, []int{x.Rank() - 1})
	for _, axis := range summed {
		from := c.axes.InputChannels
		if spatial := slices.Index(c.axes.KernelSpatial, axis); spatial >= 0 {
			from = rank + spatial
		}
		order = append(order, from)
	}
	return x.Transpose(order...)
}

// convolve multiplies patches, whose first so many axes are places, by weights of [group, summed, output]. The result
// has a row for each place. Patches take many times the input's memory, so it goes through them in pieces.
func convolve(patches, weights ir.Tensor, placeAxes int) ir.Tensor {
	groups, summed, outputs := weights.Dims[0], weights.Dims[1], weights.Dims[2]
	places := ir.SizeOf(patches.Dims[:placeAxes])
	if most := max(patches.Graph().PieceSize/(groups*summed), 1); places > most {
		axis := slices.IndexFunc(patches.Dims, func(dim int) bool { return dim > 1 })
		length := patches.Dims[axis]
		step := max(most/(places/length), 1)
		var parts []ir.Tensor
		for start := 0; start < length; start += step {
			parts = append(parts, convolve(patches.Slice(axis, start, min(step, length-start), 1), weights, placeAxes).Stored())
		}
		return ir.Concat(0, parts...)
	}
	if outputs <= maxDirectOutputs {
		terms := patches.Reshape(places, groups, summed, 1).Widened().Mul(weights.Widened())
		return terms.Transpose(0, 2, 1, 3).Reduce(compute.OpTypeAdd, 1).Convert(weights.DType()).Reshape(places, groups*outputs)
	}
	return ir.MatMul(patches.Reshape(places, groups, summed).Transpose(1, 0, 2), weights, weights.DType()).Transpose(1, 0, 2).Reshape(places, groups*outputs)
}
