package vk

import (
	"fmt"

	"github.com/vkcompute/vkcompute/internal/shaderfeature"
)

// Version is a Vulkan version number, packed as by VK_MAKE_API_VERSION. Versions compare as integers.
type Version uint32

// The versions at which this package changes what it asks for.
const (
	APIVersion11 Version = 1<<22 | 1<<12
	APIVersion12 Version = 1<<22 | 2<<12
	APIVersion13 Version = 1<<22 | 3<<12
)

// String returns the version as "1.3.230".
func (v Version) String() string {
	return fmt.Sprintf("%d.%d.%d", uint32(v>>22&0x7f), uint32(v>>12&0x3ff), uint32(v&0xfff))
}

// String returns "discrete", "integrated", "virtual", "software" or "other".
func (t PhysicalDeviceType) String() string {
	switch t {
	case PhysicalDeviceTypeDiscreteGPU:
		return "discrete"
	case PhysicalDeviceTypeIntegratedGPU:
		return "integrated"
	case PhysicalDeviceTypeVirtualGPU:
		return "virtual"
	case PhysicalDeviceTypeCPU:
		return "software"
	}
	return "other"
}

// Adapter describes a physical device. It is a plain, comparable value that holds no Vulkan object.
type Adapter struct {
	Index             int // its place in Vulkan's list, which Config.Selector accepts
	Name              string
	Type              PhysicalDeviceType
	VendorID          uint32
	DeviceID          uint32
	DriverID          DriverID // 0, with an empty DriverName and DriverInfo, if the driver does not say
	DriverName        string
	DriverInfo        string
	DriverVersion     uint32  // packed as the vendor likes
	APIVersion        Version // the driver's; a Context uses no more than 1.3 of it
	PipelineCacheUUID [16]byte
	DeviceUUID        [16]byte // tells two cards of one model apart; zero before Vulkan 1.1
	Limits            Limits
	Features          Features
	FloatControls     FloatControls

	offer //nolint:unused // package shaderfeature reaches it through its methods
	// matrixShapes has a line for each. A slice would not be comparable.
	matrixShapes string
}

type offer = shaderfeature.Offer //nolint:unused // lets Adapter embed it unexported

// ShaderFeatures lists each Vulkan feature and float control that kernels may use, by Vulkan's name, such as
// "shaderInt16" or "shaderDenormPreserveFloat32". Features and FloatControls only say which whole groups are there.
func (a Adapter) ShaderFeatures() []string {
	return append(shaderfeature.Of(a).Names(), shaderfeature.FloatModesOf(a).Names()...)
}

// String returns the adapter as "0: NAME (discrete, Vulkan 1.3.230)".
func (a Adapter) String() string {
	return fmt.Sprintf("%d: %s (%s, Vulkan %s)", a.Index, a.Name, a.Type, a.APIVersion)
}

// Limits holds the limits that bear on compute work, under their Vulkan names. Sizes are in bytes.
type Limits struct {
	MaxComputeWorkGroupCount       [3]uint32
	MaxComputeWorkGroupSize        [3]uint32
	MaxComputeWorkGroupInvocations uint32
	MaxComputeSharedMemorySize     uint32
	SubgroupSize                   uint32 // the default; with Features.SubgroupSizeControl, a kernel may get another

	// A kernel may require any subgroup size that is a power of two in this range, if its workgroup is then at most
	// MaxComputeWorkgroupSubgroups subgroups. All three are 0 on a device that lets no kernel choose.
	MinSubgroupSize, MaxSubgroupSize uint32
	MaxComputeWorkgroupSubgroups     uint32

	MaxStorageBufferRange           uint32
	MaxUniformBufferRange           uint32
	MinStorageBufferOffsetAlignment uint64
	MinUniformBufferOffsetAlignment uint64
	MaxTexelBufferElements          uint32
	MinTexelBufferOffsetAlignment   uint64
	MaxPushConstantsSize            uint32

	MaxBoundDescriptorSets              uint32
	MaxPerStageDescriptorStorageBuffers uint32
	MaxPerStageDescriptorUniformBuffers uint32
	MaxPerStageResources                uint32
	MaxDescriptorSetStorageBuffers      uint32
	MaxDescriptorSetUniformBuffers      uint32

	MaxImageDimension1D                uint32
	MaxImageDimension2D                uint32
	MaxImageDimension3D                uint32
	MaxImageDimensionCube              uint32
	MaxImageArrayLayers                uint32
	MaxPerStageDescriptorSampledImages uint32
	MaxPerStageDescriptorStorageImages uint32
	MaxPerStageDescriptorSamplers      uint32

	MaxMemoryAllocationCount uint32
	MaxMemoryAllocationSize  uint64
	MaxBufferSize            uint64 // never above MaxMemoryAllocationSize
	NonCoherentAtomSize      uint64

	// Robust access rounds a binding's size up to these. They are 0 without Features.Robustness2.
	RobustStorageBufferAccessSizeAlignment uint64
	RobustUniformBufferAccessSizeAlignment uint64

	TimestampPeriod    float32 // nanoseconds a tick
	TimestampValidBits uint32  // of the queue that Open chooses
}

// Features says what an adapter offers. Open enables all of it, but robustness only as Config.Robust says.
type Features struct {
	Float16                     bool // arithmetic, and 16-bit values in storage and uniform buffers
	Float64                     bool
	Int64                       bool
	Int64Atomics                bool // in buffers and in workgroup memory
	Int16                       bool
	Int8                        bool // arithmetic, and 8-bit values in storage buffers
	Subgroups                   bool // basic, vote, arithmetic, ballot, shuffle, relative shuffle and quad, in compute shaders
	SubgroupExtendedTypes       bool
	Robustness2                 bool // robustBufferAccess2
	Timestamps                  bool
	UniformBufferStandardLayout bool
	ScalarBlockLayout           bool
	SubgroupSizeControl         bool // a pipeline may let its subgroup size vary
	PipelineStatistics          bool // the driver reports what its compiler made of a pipeline
}
