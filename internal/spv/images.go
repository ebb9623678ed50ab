package spv

// Dim is the dimension of an image type.
type Dim uint32

// The dimensions.
const (
	Dim1D          Dim = 0
	Dim2D          Dim = 1
	Dim3D          Dim = 2
	DimCube        Dim = 3
	DimRect        Dim = 4
	DimBuffer      Dim = 5
	DimSubpassData Dim = 6
)

// What an image type's Sampled operand says that it is for.
const (
	ForSampling = 1
	ForStorage  = 2
)

// ImageOperands is the mask that says which optional operands of an image instruction follow it. They are all ids.
type ImageOperands uint32

// The image operands.
const (
	ImageLod         ImageOperands = 0x2
	ImageGrad        ImageOperands = 0x4
	ImageConstOffset ImageOperands = 0x8
	ImageOffset      ImageOperands = 0x10
	ImageSample      ImageOperands = 0x40
	// These need the Vulkan memory model. The first two take a scope.
	ImageMakeAvailable ImageOperands = 0x100
	ImageMakeVisible   ImageOperands = 0x200
	ImageNonPrivate    ImageOperands = 0x400
	// These came after SPIR-V 1.3, and take no id.
	ImageSignExtend  ImageOperands = 0x1000
	ImageZeroExtend  ImageOperands = 0x2000
	ImageNontemporal ImageOperands = 0x4000
)
