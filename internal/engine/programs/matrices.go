package programs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// checkMatrices refuses subgroup matrices that the device does not list, and a workgroup that would leave a subgroup
// partly empty.
func checkMatrices(adapter *vk.Adapter, module *spirv.Module) error {
	if !tile.UsedBy(module.Code) {
		return nil
	}
	needs, shapes := tile.NeedsOf(module.Code), adapter.MatrixShapes()
	if len(shapes) == 0 {
		return unsupported("use a kernel without them where Adapter.MatrixShapes is empty, or pick another device",
			"the kernel needs %s, which %s lacks", shaderfeature.Matrices, adapter.Name)
	}
	unlisted := func(what string) error {
		names := make([]string, len(shapes))
		for i, shape := range shapes {
			names[i] = shape.String()
		}
		return unsupported("use one of those, which Adapter.MatrixShapes lists; the left type takes <T, K, M>, the right <T, N, K> and the result <T, N, M>",
			"the kernel needs %s, and %s has only these shapes (MxNxK): %s", what, adapter.Name, strings.Join(names, ", "))
	}
	if needs.Beyond != "" {
		return unlisted(needs.Beyond)
	}
	for _, t := range needs.Types {
		if !slices.ContainsFunc(shapes, func(s vk.MatrixShape) bool { p := productOf(s); return t == p.Left || t == p.Right || t == p.Result }) {
			return unlisted(t.String())
		}
	}
	for _, p := range needs.Products {
		if !slices.ContainsFunc(shapes, func(s vk.MatrixShape) bool { return productOf(s) == p }) {
			return unlisted(fmt.Sprintf("the product of %s and %s as %s", p.Left, p.Right, p.Result))
		}
	}
	if x, size := module.WorkgroupSize[0], adapter.Limits.SubgroupSize; shaderfeature.RequiredSubgroupSize(module.Code) == 0 && x%size != 0 {
		return &vkerr.Error{Code: vkerr.CodeCompileFailed, Fix: "make it a multiple of Adapter.Limits.SubgroupSize",
			Message: fmt.Sprintf("subgroup matrices need full subgroups, and the workgroup's x size of %d is not a multiple of the subgroup size of %d", x, size)}
	}
	return nil
}

func productOf(s vk.MatrixShape) tile.Product {
	input := tile.Component(s.Input)
	result := tile.Type{Use: tile.Result, Component: tile.Component(s.Result), Rows: s.M, Columns: s.N}
	return tile.Product{
		Left:  tile.Type{Use: tile.Left, Component: input, Rows: s.M, Columns: s.K},
		Right: tile.Type{Use: tile.Right, Component: input, Rows: s.K, Columns: s.N},
		Sum:   result, Result: result,
	}
}

// TileRoom gives the bytes that one packed subgroup matrix takes in a binding, or 0 if the binding holds none.
func (p *Program) TileRoom(binding *spirv.Binding) uint64 {
	if binding.Usage == 0 || binding.Space != spirv.Storage {
		return 0 // another binding may have its slot
	}
	return p.tileRooms.At(binding.Slot.Group, binding.Slot.Binding)
}
