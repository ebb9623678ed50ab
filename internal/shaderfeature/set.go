// Package shaderfeature matches what SPIR-V needs with what a device offers, one Vulkan feature at a time.
// The exported spirv.Features and vk.Features only summarise these in groups.
package shaderfeature

import "strings"

// Set is a set of optional features that shaders can need.
type Set uint64

// The features.
const (
	Float16 Set = 1 << iota
	Float64
	Int8
	Int16
	Int64
	Storage16
	Uniform16
	PushConstant16
	Storage8
	Uniform8
	PushConstant8
	BufferAtomics64
	WorkgroupAtomics64
	SubgroupBasic
	SubgroupVote
	SubgroupArithmetic
	SubgroupBallot
	SubgroupShuffle
	SubgroupShuffleRelative
	SubgroupQuad
	SubgroupExtendedTypes
	SubgroupClustered
	SubgroupRotate
	SubgroupRotateClustered
	MemoryModel
	MemoryModelDeviceScope
	VariablePointersStorageBuffer
	VariablePointers
	IntegerDotProduct
	StandardUniformLayout
	ScalarBlockLayout
	BufferAddresses
	ZeroedWorkgroupMemory
	BufferFloat16Atomics
	BufferFloat16AtomicAdd
	BufferFloat16AtomicMinMax
	BufferFloat32Atomics
	BufferFloat32AtomicAdd
	BufferFloat32AtomicMinMax
	BufferFloat64Atomics
	BufferFloat64AtomicAdd
	BufferFloat64AtomicMinMax
	WorkgroupFloat16Atomics
	WorkgroupFloat16AtomicAdd
	WorkgroupFloat16AtomicMinMax
	WorkgroupFloat32Atomics
	WorkgroupFloat32AtomicAdd
	WorkgroupFloat32AtomicMinMax
	WorkgroupFloat64Atomics
	WorkgroupFloat64AtomicAdd
	WorkgroupFloat64AtomicMinMax
	Matrices
	BFloat16
	BFloat16Matrices
	CubeArrays
	GatherOffsets
	ReadWithoutFormat
	WriteWithoutFormat
	ImageAtomics64
	ImageFloat32Atomics
	ImageFloat32AtomicAdd
	ImageFloat32AtomicMinMax
)

// The groups that have one name in vk.Features.
const (
	F16       = Float16 | Storage16 | Uniform16
	I8        = Int8 | Storage8
	Atomics64 = BufferAtomics64 | WorkgroupAtomics64
	Subgroups = SubgroupBasic | SubgroupVote | SubgroupArithmetic | SubgroupBallot | SubgroupShuffle | SubgroupShuffleRelative | SubgroupQuad
)

var descriptions = [...]struct {
	feature       Set
	name, purpose string
}{
	{Float16, "shaderFloat16", "f16"},
	{Float64, "shaderFloat64", "f64"},
	{Int8, "shaderInt8", "8-bit integers"},
	{Int16, "shaderInt16", "16-bit integers"},
	{Int64, "shaderInt64", "64-bit integers"},
	{Storage16, "storageBuffer16BitAccess", "16-bit values in storage buffers"},
	{Uniform16, "uniformAndStorageBuffer16BitAccess", "16-bit values in uniform buffers"},
	{PushConstant16, "storagePushConstant16", "16-bit values in push constants"},
	{Storage8, "storageBuffer8BitAccess", "8-bit values in storage buffers"},
	{Uniform8, "uniformAndStorageBuffer8BitAccess", "8-bit values in uniform buffers"},
	{PushConstant8, "storagePushConstant8", "8-bit values in push constants"},
	{BufferAtomics64, "shaderBufferInt64Atomics", "64-bit atomics in buffers"},
	{WorkgroupAtomics64, "shaderSharedInt64Atomics", "64-bit atomics in workgroup memory"},
	{SubgroupBasic, "VK_SUBGROUP_FEATURE_BASIC_BIT", "subgroups"},
	{SubgroupVote, "VK_SUBGROUP_FEATURE_VOTE_BIT", "subgroup votes"},
	{SubgroupArithmetic, "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT", "subgroup arithmetic"},
	{SubgroupBallot, "VK_SUBGROUP_FEATURE_BALLOT_BIT", "subgroup ballots and broadcasts"},
	{SubgroupShuffle, "VK_SUBGROUP_FEATURE_SHUFFLE_BIT", "subgroup shuffles"},
	{SubgroupShuffleRelative, "VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT", "subgroup shuffles up and down"},
	{SubgroupQuad, "VK_SUBGROUP_FEATURE_QUAD_BIT", "quad operations"},
	{SubgroupExtendedTypes, "shaderSubgroupExtendedTypes", "subgroup operations on values that are not 32 bits wide"},
	{SubgroupClustered, "VK_SUBGROUP_FEATURE_CLUSTERED_BIT", "clustered subgroup operations"},
	{SubgroupRotate, "shaderSubgroupRotate", "subgroup rotations"},
	{SubgroupRotateClustered, "shaderSubgroupRotateClustered", "clustered subgroup rotations"},
	{MemoryModel, "vulkanMemoryModel", "the Vulkan memory model"},
	{MemoryModelDeviceScope, "vulkanMemoryModelDeviceScope", "device scope in the Vulkan memory model"},
	{VariablePointersStorageBuffer, "variablePointersStorageBuffer", "variable pointers into storage buffers"},
	{VariablePointers, "variablePointers", "variable pointers"},
	{IntegerDotProduct, "shaderIntegerDotProduct", "integer dot products"},
	{StandardUniformLayout, "uniformBufferStandardLayout", "std430 layout in uniform buffers"},
	{ScalarBlockLayout, "scalarBlockLayout", "scalar block layout"},
	{BufferAddresses, "bufferDeviceAddress", "buffer addresses"},
	{ZeroedWorkgroupMemory, "shaderZeroInitializeWorkgroupMemory", "initialisers of workgroup variables"},
	{BufferFloat16Atomics, "shaderBufferFloat16Atomics", "atomic loads, stores and exchanges of f16 in buffers"},
	{BufferFloat16AtomicAdd, "shaderBufferFloat16AtomicAdd", "atomic addition of f16 in buffers"},
	{BufferFloat16AtomicMinMax, "shaderBufferFloat16AtomicMinMax", "atomic minima and maxima of f16 in buffers"},
	{BufferFloat32Atomics, "shaderBufferFloat32Atomics", "atomic loads, stores and exchanges of f32 in buffers"},
	{BufferFloat32AtomicAdd, "shaderBufferFloat32AtomicAdd", "atomic addition of f32 in buffers"},
	{BufferFloat32AtomicMinMax, "shaderBufferFloat32AtomicMinMax", "atomic minima and maxima of f32 in buffers"},
	{BufferFloat64Atomics, "shaderBufferFloat64Atomics", "atomic loads, stores and exchanges of f64 in buffers"},
	{BufferFloat64AtomicAdd, "shaderBufferFloat64AtomicAdd", "atomic addition of f64 in buffers"},
	{BufferFloat64AtomicMinMax, "shaderBufferFloat64AtomicMinMax", "atomic minima and maxima of f64 in buffers"},
	{WorkgroupFloat16Atomics, "shaderSharedFloat16Atomics", "atomic loads, stores and exchanges of f16 in workgroup memory"},
	{WorkgroupFloat16AtomicAdd, "shaderSharedFloat16AtomicAdd", "atomic addition of f16 in workgroup memory"},
	{WorkgroupFloat16AtomicMinMax, "shaderSharedFloat16AtomicMinMax", "atomic minima and maxima of f16 in workgroup memory"},
	{WorkgroupFloat32Atomics, "shaderSharedFloat32Atomics", "atomic loads, stores and exchanges of f32 in workgroup memory"},
	{WorkgroupFloat32AtomicAdd, "shaderSharedFloat32AtomicAdd", "atomic addition of f32 in workgroup memory"},
	{WorkgroupFloat32AtomicMinMax, "shaderSharedFloat32AtomicMinMax", "atomic minima and maxima of f32 in workgroup memory"},
	{WorkgroupFloat64Atomics, "shaderSharedFloat64Atomics", "atomic loads, stores and exchanges of f64 in workgroup memory"},
	{WorkgroupFloat64AtomicAdd, "shaderSharedFloat64AtomicAdd", "atomic addition of f64 in workgroup memory"},
	{WorkgroupFloat64AtomicMinMax, "shaderSharedFloat64AtomicMinMax", "atomic minima and maxima of f64 in workgroup memory"},
	{Matrices, "cooperativeMatrix", "subgroup matrices"},
	{BFloat16, "shaderBFloat16Type", "bf16"},
	{BFloat16Matrices, "shaderBFloat16CooperativeMatrix", "subgroup matrices of bf16"},
	{CubeArrays, "imageCubeArray", "arrays of cube textures"},
	{GatherOffsets, "shaderImageGatherExtended", "gathers with offsets that vary"},
	{ReadWithoutFormat, "shaderStorageImageReadWithoutFormat", "loads from storage textures of bgra8unorm or of no declared format"},
	{WriteWithoutFormat, "shaderStorageImageWriteWithoutFormat", "stores to storage textures of bgra8unorm or of no declared format"},
	{ImageAtomics64, "shaderImageInt64Atomics", "64-bit texels and their atomics"},
	{ImageFloat32Atomics, "shaderImageFloat32Atomics", "atomic loads, stores and exchanges of f32 in textures"},
	{ImageFloat32AtomicAdd, "shaderImageFloat32AtomicAdd", "atomic addition of f32 in textures"},
	{ImageFloat32AtomicMinMax, "shaderImageFloat32AtomicMinMax", "atomic minima and maxima of f32 in textures"},
}

// Has reports whether s holds all of other.
func (s Set) Has(other Set) bool { return s&other == other }

// Names lists the features as Vulkan spells them.
func (s Set) Names() []string {
	names := []string{}
	for _, d := range descriptions {
		if s.Has(d.feature) {
			names = append(names, d.name)
		}
	}
	return names
}

// String gives each feature's purpose and name, as in "f64 (shaderFloat64)".
func (s Set) String() string {
	var parts []string
	for _, d := range descriptions {
		if s.Has(d.feature) {
			parts = append(parts, d.purpose+" ("+d.name+")")
		}
	}
	return strings.Join(parts, " and ")
}
