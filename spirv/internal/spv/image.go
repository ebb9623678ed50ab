package spv

// The numbers in this file are those of textures and samplers.

// The opcodes.
const (
	OpTypeImage                  Op = 25
	OpTypeSampler                Op = 26
	OpTypeSampledImage           Op = 27
	OpImageTexelPointer          Op = 60
	OpSampledImage               Op = 86
	OpImageSampleExplicitLod     Op = 88
	OpImageSampleDrefExplicitLod Op = 90
	OpImageFetch                 Op = 95
	OpImageGather                Op = 96
	OpImageDrefGather            Op = 97
	OpImageRead                  Op = 98
	OpImageWrite                 Op = 99
	OpImageQuerySizeLod          Op = 103
	OpImageQuerySize             Op = 104
	OpImageQueryLevels           Op = 106
	OpImageQuerySamples          Op = 107
)

// The capabilities.
const (
	CapSampled1D                   Capability = 43
	CapImage1D                     Capability = 44
	CapSampledCubeArray            Capability = 45
	CapStorageImageExtendedFormats Capability = 49
	CapImageQuery                  Capability = 50
	CapInt64Image                  Capability = 5016
)

// The storage classes.
const (
	UniformConstant StorageClass = 0  // a texture or a sampler
	ImageTexel      StorageClass = 11 // the texel of an atomic operation
)

// DecorateNonReadable marks a storage texture that is only written.
const DecorateNonReadable Decoration = 25

// Dim is the dimension of an OpTypeImage.
type Dim uint32

// The dimensions.
const (
	Dim1D   Dim = 0
	Dim2D   Dim = 1
	Dim3D   Dim = 2
	DimCube Dim = 3
)

// The values of the Sampled operand of an OpTypeImage.
const (
	ImageSampled = 1
	ImageStorage = 2
)

// ImageOperands says which optional operands end an image instruction. They follow in the order of their bits.
type ImageOperands uint32

// The image operands. ImageGrad has two values, ImageNonPrivate none, and the others one.
const (
	ImageLod           ImageOperands = 0x2
	ImageGrad          ImageOperands = 0x4
	ImageConstOffset   ImageOperands = 0x8
	ImageSample        ImageOperands = 0x40
	ImageMakeAvailable ImageOperands = 0x100
	ImageMakeVisible   ImageOperands = 0x200
	ImageNonPrivate    ImageOperands = 0x400
)
