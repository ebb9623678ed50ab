package gomlx

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

var dynamicOps = []compute.OpType{compute.OpTypeDynamicDimensionSize, compute.OpTypeDynamicShape, compute.OpTypeDynamicReshape,
	compute.OpTypeDynamicBroadcastInDim, compute.OpTypeDynamicIota, compute.OpTypeDynamicPad, compute.OpTypeNonZero}

func (f *function) dimType() dtypes.DType { return f.builder.backend.capabilities.DynamicDimDType }

func (f *function) DynamicDimensionSize(x operand, axis int) (operand, error) {
	return f.addOne("DynamicDimensionSize", one(func(s *site) (shapes.Shape, error) { return shapes.Make(f.dimType()), checkAxes(s.shapes[0], axis) },
		func(s *site) ir.Tensor { return s.g.Int(f.dimType(), s.in[0].Dims[axis]) }), x)
}

func (f *function) DynamicShape(x operand) (operand, error) {
	return f.addOne("DynamicShape", one(func(s *site) (shapes.Shape, error) { return shapes.Make(f.dimType(), s.shapes[0].Rank()), nil },
		func(s *site) ir.Tensor {
			dims := []ir.Tensor{s.g.Int(f.dimType(), 0).Broadcast(0)}
			for _, dim := range s.in[0].Dims {
				dims = append(dims, s.g.Int(f.dimType(), dim).Reshape(1))
			}
			return ir.Concat(0, dims...)
		}), x)
}

// addSized adds an operation whose shape depends on the values of integer scalars, of which it skips the nil ones.
func (f *function) addSized(method string, r rule, sizes []operand, operands ...operand) (operand, error) {
	sizes = slices.DeleteFunc(sizes, func(size operand) bool { return size == nil })
	r.sizes = len(sizes)
	return f.addOne(method, r, append(operands, sizes...)...)
}

func sizesOf(specs []compute.DynamicDimensionSpec) (sizes []operand) {
	for _, spec := range specs {
		sizes = append(sizes, spec.Value)
	}
	return sizes
}

// concreteDims has DynamicDim for a name that has neither a value nor a size yet.
func (s *site) concreteDims(specs []compute.DynamicDimensionSpec) []int {
	dims, sizes := make([]int, len(specs)), s.sizes
	for i, spec := range specs {
		switch named, err := shapes.MakeDynamic(dtypes.Bool, []int{shapes.DynamicDim}, []string{cmp.Or(spec.Name, "#")}).Resolve(s.axes); {
		case spec.Name == "":
			dims[i] = spec.Static
		case spec.Value != nil && sizes[0] < 0:
			ir.Failf("the axis %q would have the size %d. Fix: pass a size from 0 on", spec.Name, sizes[0])
		case spec.Value != nil:
			dims[i], sizes = sizes[0], sizes[1:]
		case err == nil:
			dims[i] = named.Dimensions[0]
		default:
			dims[i] = shapes.DynamicDim
		}
	}
	return dims
}

// concreteShape refuses a name without a size.
func (s *site) concreteShape(dtype dtypes.DType, specs []compute.DynamicDimensionSpec) (shapes.Shape, error) {
	dims := s.concreteDims(specs)
	if axis := slices.Index(dims, shapes.DynamicDim); axis >= 0 {
		return shapes.Invalid(), fmt.Errorf("no earlier value has the axis %q. Fix: give its size as a value", specs[axis].Name)
	}
	return shapes.Make(dtype, dims...), nil
}

func (f *function) DynamicReshape(x operand, specs ...compute.DynamicDimensionSpec) (operand, error) {
	specs = slices.Clone(specs)
	inferred := slices.IndexFunc(specs, func(spec compute.DynamicDimensionSpec) bool { return spec.Name != "" && spec.Value == nil })
	return f.addSized("DynamicReshape", one(func(s *site) (shapes.Shape, error) {
		if !s.isConcrete() {
			return shapeinference.DynamicReshape(s.shapes[0], specs)
		}
		dims := s.concreteDims(specs)
		if inferred >= 0 {
			if rest := ir.SizeOf(ir.Pick(dims, ir.OtherAxes(len(dims), inferred))); rest > 0 {
				dims[inferred] = s.shapes[0].Size() / rest
			}
			dims[inferred] = max(dims[inferred], 0)
		}
		return shapeinference.Reshape(s.shapes[0], dims)
	}, reshaped), sizesOf(specs), x)
}

func (f *function) DynamicBroadcastInDim(x operand, axes []int, specs ...compute.DynamicDimensionSpec) (operand, error) {
	axes, specs = slices.Clone(axes), slices.Clone(specs)
	return f.addSized("DynamicBroadcastInDim", one(func(s *site) (shapes.Shape, error) {
		if !s.isConcrete() {
			return shapeinference.DynamicBroadcastInDim(s.shapes[0], axes, specs, f.builder.axes)
		}
		return s.concreteShape(s.shapes[0].DType, specs)
	}, func(s *site) ir.Tensor { return s.in[0].BroadcastInDim(s.out[0].Dimensions, axes...) }), sizesOf(specs), x)
}

func (f *function) DynamicIota(dtype dtypes.DType, axis int, specs ...compute.DynamicDimensionSpec) (operand, error) {
	specs = slices.Clone(specs)
	return f.addSized("DynamicIota", one(func(s *site) (shapes.Shape, error) {
		if !s.isConcrete() {
			return shapeinference.DynamicIota(dtype, axis, specs, f.builder.axes)
		}
		return s.concreteShape(dtype, specs)
	}, iotaAlong(axis)), sizesOf(specs))
}

func (f *function) DynamicPad(x, fill operand, padding ...compute.DynamicPadAxis) (operand, error) {
	padding = slices.Clone(padding)
	var sizes []operand
	for _, pad := range padding {
		sizes = append(sizes, pad.StartValue, pad.EndValue, pad.InteriorValue)
	}
	concrete := func(sizes []int) (all []compute.PadAxis) {
		next := func(static int, given operand) (size int) {
			if size = static; given != nil {
				size, sizes = sizes[0], sizes[1:]
			}
			return size
		}
		for _, pad := range padding {
			all = append(all, compute.PadAxis{Start: next(pad.Start, pad.StartValue), End: next(pad.End, pad.EndValue), Interior: next(pad.Interior, pad.InteriorValue)})
		}
		return all
	}
	return f.addSized("DynamicPad", one(func(s *site) (shapes.Shape, error) {
		if err := checkFill(s); err != nil {
			return shapes.Invalid(), err
		}
		if !s.isConcrete() {
			return shapeinference.DynamicPad(s.shapes[0], padding...)
		}
		return shapeinference.Pad(s.shapes[0], concrete(s.sizes)...)
	}, func(s *site) ir.Tensor { return s.in[0].Pad(s.in[1], concrete(s.sizes)...) }), sizes, x, fill)
}

// NonZero is two operations, since the host must know how many elements the first finds.
func (f *function) NonZero(x operand, config compute.NonZeroConfig) (operand, error) {
	if config.CountAxisName == "" {
		config.CountAxisName = shapes.UniqueAxisName("nonzeros")
	}
	if f.builder.axes.Has(config.CountAxisName) {
		return nil, fmt.Errorf("NonZero: the axis name %q is taken. Fix: choose another, or leave it empty", config.CountAxisName)
	}
	found, err := f.add("NonZero", rule{
		infer: func(s *site) ([]shapes.Shape, error) {
			_, err := shapeinference.NonZero(s.shapes[0], config)
			return []shapes.Shape{withType(s.shapes[0], dtypes.Uint32), shapes.Make(dtypes.Uint32)}, err
		},
		expand: func(s *site) []ir.Tensor {
			positions, count := s.in[0].Convert(dtypes.Bool).TruePositions()
			return []ir.Tensor{positions.Reshape(s.in[0].Dims...), count}
		},
	}, x)
	if err != nil {
		return nil, err
	}
	return f.addSized("NonZero", one(func(s *site) (shapes.Shape, error) {
		out, err := shapeinference.NonZero(s.shapes[0], config)
		if err == nil && s.isConcrete() {
			return out.Resolve(shapes.AxisBindings{config.CountAxisName: s.sizes[0]})
		}
		return out, err
	}, func(s *site) ir.Tensor {
		if s.out[0].Size() == 0 {
			return s.g.Int(s.out[0].DType, 0).Broadcast(s.out[0].Dimensions...)
		}
		positions := s.in[0].Flat().Slice(0, 0, s.sizes[0], 1).Reshape(s.sizes[0], 1)
		coordinates := positions.Div(s.g.Uints(ir.DenseStrides(s.in[0].Dims)...)).Rem(s.g.Uints(s.in[0].Dims...)).Convert(s.out[0].DType)
		if config.Transpose {
			return coordinates.Transpose(1, 0)
		}
		return coordinates
	}), found[1:], found[0])
}
