package vk

import (
	"fmt"
	"slices"
	"strings"
	"structs"
	"unsafe"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
)

// MatrixComponent is the type of the numbers in a subgroup matrix, as WGSL spells it.
type MatrixComponent string

// The components.
const (
	MatrixF16  MatrixComponent = "f16"
	MatrixBF16 MatrixComponent = "bf16"
	MatrixF32  MatrixComponent = "f32"
	MatrixI8   MatrixComponent = "i8"
	MatrixU8   MatrixComponent = "u8"
	MatrixI32  MatrixComponent = "i32"
	MatrixU32  MatrixComponent = "u32"
)

// MatrixShape is a product that a device's matrix units compute. The left matrix has M rows and K columns, and the right
// one K rows and N columns, both of Input. They are multiplied and added to M rows and N columns of Result.
type MatrixShape struct {
	M, N, K       uint32
	Input, Result MatrixComponent
}

const matrixShapeFormat = "%dx%dx%d %s into %s"

// String returns the shape as "16x8x16 f16 into f32", with M, N and K in that order.
func (s MatrixShape) String() string {
	return fmt.Sprintf(matrixShapeFormat, s.M, s.N, s.K, s.Input, s.Result)
}

// MatrixShapes lists the products that kernels may compute with subgroup matrices, in the driver's order of preference.
// It is empty for a device without matrix units.
func (a Adapter) MatrixShapes() []MatrixShape {
	var shapes []MatrixShape
	for line := range strings.Lines(a.matrixShapes) {
		var s MatrixShape
		_, _ = fmt.Sscanf(line, matrixShapeFormat, &s.M, &s.N, &s.K, &s.Input, &s.Result) // String wrote it
		shapes = append(shapes, s)
	}
	return shapes
}

const (
	extCooperativeMatrix = "VK_KHR_cooperative_matrix"
	extShaderBfloat16    = "VK_KHR_shader_bfloat16"

	structureTypePhysicalDeviceShaderBfloat16FeaturesKHR      StructureType = 1000141000
	structureTypePhysicalDeviceCooperativeMatrixFeaturesKHR   StructureType = 1000506000
	structureTypeCooperativeMatrixPropertiesKHR               StructureType = 1000506001
	structureTypePhysicalDeviceCooperativeMatrixPropertiesKHR StructureType = 1000506002
)

// ComponentTypeKHR is VkComponentTypeKHR.
type ComponentTypeKHR int32

// The component types that subgroup matrices may have.
const (
	ComponentTypeFloat16KHR  ComponentTypeKHR = 0
	ComponentTypeFloat32KHR  ComponentTypeKHR = 1
	ComponentTypeSint8KHR    ComponentTypeKHR = 3
	ComponentTypeSint32KHR   ComponentTypeKHR = 5
	ComponentTypeUint8KHR    ComponentTypeKHR = 7
	ComponentTypeUint32KHR   ComponentTypeKHR = 9
	ComponentTypeBfloat16KHR ComponentTypeKHR = 1000141000
)

// ScopeKHR is VkScopeKHR.
type ScopeKHR int32

// ScopeSubgroupKHR is the scope of a matrix that one subgroup holds.
const ScopeSubgroupKHR ScopeKHR = 3

// CooperativeMatrixPropertiesKHR is VkCooperativeMatrixPropertiesKHR.
type CooperativeMatrixPropertiesKHR struct {
	_                               structs.HostLayout
	SType                           StructureType
	PNext                           unsafe.Pointer
	MSize, NSize, KSize             uint32
	AType, BType, CType, ResultType ComponentTypeKHR
	SaturatingAccumulation          Bool32
	Scope                           ScopeKHR
}

type physicalDeviceCooperativeMatrixFeaturesKHR struct {
	_                                   structs.HostLayout
	sType                               StructureType
	pNext                               unsafe.Pointer
	cooperativeMatrix                   Bool32
	cooperativeMatrixRobustBufferAccess Bool32
}

type physicalDeviceCooperativeMatrixPropertiesKHR struct {
	_                                structs.HostLayout
	sType                            StructureType
	pNext                            unsafe.Pointer
	cooperativeMatrixSupportedStages ShaderStageFlags
}

type physicalDeviceShaderBfloat16FeaturesKHR struct {
	_                               structs.HostLayout
	sType                           StructureType
	pNext                           unsafe.Pointer
	shaderBFloat16Type              Bool32
	shaderBFloat16DotProduct        Bool32
	shaderBFloat16CooperativeMatrix Bool32
}

func (t *Table) bindMatrices(e *entryPoints) {
	shapes := e.optional.add("vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR")
	t.GetPhysicalDeviceCooperativeMatrixPropertiesKHR = func(physical PhysicalDevice) ([]CooperativeMatrixPropertiesKHR, Result) {
		if shapes.address == 0 {
			return nil, ErrorExtensionNotPresent
		}
		return list(func(count *uint32, items *CooperativeMatrixPropertiesKHR) Result {
			for i := range *count { // which is 0 when only the count is asked for
				unsafe.Slice(items, *count)[i].SType = structureTypeCooperativeMatrixPropertiesKHR
			}
			return shapes.call4(uintptr(physical), uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)), 0)
		})
	}
}

// matrixComponents also gives what a kernel needs of the device to declare each.
var matrixComponents = map[ComponentTypeKHR]struct {
	name  MatrixComponent
	needs shaderfeature.Set
}{
	ComponentTypeFloat16KHR:  {MatrixF16, shaderfeature.Float16},
	ComponentTypeBfloat16KHR: {MatrixBF16, shaderfeature.BFloat16 | shaderfeature.BFloat16Matrices},
	ComponentTypeFloat32KHR:  {MatrixF32, 0},
	ComponentTypeSint8KHR:    {MatrixI8, shaderfeature.Int8},
	ComponentTypeUint8KHR:    {MatrixU8, shaderfeature.Int8},
	ComponentTypeSint32KHR:   {MatrixI32, 0},
	ComponentTypeUint32KHR:   {MatrixU32, 0},
}

// readMatrixShapes keeps the shapes that WGSL can use. stages are those in which the device has matrices.
func (c *candidate) readMatrixShapes(t *Table, stages ShaderStageFlags) {
	const needs = shaderfeature.Matrices | shaderfeature.MemoryModel | shaderfeature.MemoryModelDeviceScope
	if !shaderfeature.Of(c).Has(needs) || stages&ShaderStageCompute == 0 || c.features.sizeControl.ComputeFullSubgroups == False {
		shaderfeature.SetFeatures(c, shaderfeature.Of(c)&^(shaderfeature.Matrices|shaderfeature.BFloat16Matrices))
		return
	}
	listed, _ := t.GetPhysicalDeviceCooperativeMatrixPropertiesKHR(c.handle) // a device that fails to list any has none
	var lines []string
	for _, p := range listed {
		input, result := matrixComponents[p.AType], matrixComponents[p.ResultType]
		plain := p.Scope == ScopeSubgroupKHR && p.SaturatingAccumulation == False && p.AType == p.BType && p.CType == p.ResultType
		line := MatrixShape{p.MSize, p.NSize, p.KSize, input.name, result.name}.String()
		if plain && input.name != "" && result.name != "" && shaderfeature.Of(c).Has(input.needs|result.needs) && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	c.matrixShapes = strings.Join(lines, "\n")
}
