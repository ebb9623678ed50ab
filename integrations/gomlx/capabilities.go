package gomlx

import (
	"errors"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
	"github.com/vkcompute/vkcompute/vk"
)

// implemented has the operations of each file.
var implemented = slices.Concat(
	functionOps,
	elementwiseOps,
	movementOps,
	reductionOps,
	dynamicOps,
	controlOps,
	sortOps,
	dotOps,
	gatherOps,
	activationOps,
	denseOps,
	attentionOps,
	normOps,
	windowOps,
	convolutionOps,
	quantizedOps,
)

func capabilitiesOf(features vk.Features) compute.Capabilities {
	c := compute.Capabilities{
		Operations:      map[compute.OpType]bool{},
		DTypes:          map[dtypes.DType]bool{},
		Functions:       true,
		DynamicAxes:     true,
		DynamicShapes:   compute.DynamicShapesRecompiling,
		DynamicDimDType: dtypes.Int32,
	}
	for _, op := range implemented {
		c.Operations[op] = true
	}
	types := []dtypes.DType{dtypes.Bool, dtypes.Int2, dtypes.Uint2, dtypes.Int4, dtypes.Uint4, dtypes.Int8, dtypes.Uint8,
		dtypes.Int16, dtypes.Uint16, dtypes.Int32, dtypes.Uint32, dtypes.Float16, dtypes.BFloat16, dtypes.Float32}
	if features.Int64 {
		types, c.DynamicDimDType = append(types, dtypes.Int64, dtypes.Uint64), dtypes.Int64
		addRNG(&c)
		if features.Float64 { // Its kernels also work on its bits.
			types = append(types, dtypes.Float64)
		}
	}
	for _, dtype := range types {
		c.DTypes[dtype] = true
	}
	return c
}

// checkShape refuses what no buffer or value can be. A dynamic axis passes.
func (b *Backend) checkShape(shape shapes.Shape) (err error) {
	if !shape.Ok() {
		return errors.New("the shape has no type. Fix: make it with shapes.Make")
	}
	if shape.IsTuple() {
		return notImplemented("tuples")
	}
	if !b.capabilities.DTypes[shape.DType] {
		return notImplemented("the type %s on %s", shape.DType, b.adapter.Name)
	}
	defer recoverTo(&err)
	if !shape.IsDynamic() {
		ir.SizeOf(shape.Dimensions)
	}
	return nil
}
