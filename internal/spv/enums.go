package spv

// StorageClass is the kind of memory that a variable is in.
type StorageClass uint32

// The storage classes.
const (
	UniformConstant StorageClass = 0
	Input           StorageClass = 1
	Uniform         StorageClass = 2
	Workgroup       StorageClass = 4
	Private         StorageClass = 6
	Function        StorageClass = 7
	PushConstant    StorageClass = 9
	ImageTexel      StorageClass = 11
	StorageBuffer   StorageClass = 12
	// PhysicalStorageBuffer is that of a buffer that is reached by its address.
	PhysicalStorageBuffer StorageClass = 5349
)

// Decoration is a property of a type, member or variable.
type Decoration uint32

// The decorations.
const (
	DecorateSpecID         Decoration = 1
	DecorateBlock          Decoration = 2
	DecorateBufferBlock    Decoration = 3
	DecorateRowMajor       Decoration = 4
	DecorateColMajor       Decoration = 5
	DecorateArrayStride    Decoration = 6
	DecorateMatrixStride   Decoration = 7
	DecorateBuiltIn        Decoration = 11
	DecorateVolatile       Decoration = 21
	DecorateCoherent       Decoration = 23
	DecorateNonWritable    Decoration = 24
	DecorateNonReadable    Decoration = 25
	DecorateBinding        Decoration = 33
	DecorateDescriptorSet  Decoration = 34
	DecorateOffset         Decoration = 35
	DecorateNoContraction  Decoration = 42
	DecorateNoSignedWrap   Decoration = 4469
	DecorateNoUnsignedWrap Decoration = 4470
	DecorateNonUniform     Decoration = 5300
)

// BuiltIn is a value that the device supplies.
type BuiltIn uint32

// The built-in values of the compute stage.
const (
	NumWorkgroups             BuiltIn = 24
	WorkgroupSize             BuiltIn = 25 // marks a constant that replaces the size in the execution modes
	WorkgroupID               BuiltIn = 26
	LocalInvocationID         BuiltIn = 27
	GlobalInvocationID        BuiltIn = 28
	LocalInvocationIndex      BuiltIn = 29
	SubgroupSize              BuiltIn = 36
	NumSubgroups              BuiltIn = 38
	SubgroupID                BuiltIn = 40
	SubgroupLocalInvocationID BuiltIn = 41
)

// Scope is a set of invocations.
type Scope uint32

// The scopes.
const (
	ScopeDevice      Scope = 1
	ScopeWorkgroup   Scope = 2
	ScopeSubgroup    Scope = 3
	ScopeQueueFamily Scope = 5
)

// Semantics says what a barrier or an atomic operation orders.
type Semantics uint32

// The memory semantics.
const (
	Relaxed         Semantics = 0
	AcquireRelease  Semantics = 0x8
	UniformMemory   Semantics = 0x40
	WorkgroupMemory Semantics = 0x100
	ImageMemory     Semantics = 0x800
	// These need the Vulkan memory model.
	MakeAvailable Semantics = 0x2000
	MakeVisible   Semantics = 0x4000
	Volatile      Semantics = 0x8000
)

// The memory operands of a load or a store. Those that make a pointer available or visible take a scope.
const (
	AccessVolatile      = 0x1
	AccessAligned       = 0x2
	AccessMakeAvailable = 0x8
	AccessMakeVisible   = 0x10
	AccessNonPrivate    = 0x20
)

// TileLayout says how a cooperative matrix lies in memory.
type TileLayout uint32

// The layouts.
const (
	TileRowMajor    TileLayout = 0
	TileColumnMajor TileLayout = 1
)

// TileSaturates is the operand of a cooperative matrix product whose sums saturate.
const TileSaturates = 0x10

// EncodingBFloat16 is the last operand of the OpTypeFloat for bf16.
const EncodingBFloat16 = 0

// GroupOperation says whose values an arithmetic subgroup operation combines.
type GroupOperation uint32

// The group operations.
const (
	Reduce        GroupOperation = 0
	InclusiveScan GroupOperation = 1
	ExclusiveScan GroupOperation = 2
)

// Operands of the instructions that open a module.
const (
	AddressingLogical                 = 0
	AddressingPhysicalStorageBuffer64 = 5348
	MemoryGLSL450                     = 1
	MemoryVulkan                      = 3
	ModelVertex                       = 0
	ModelGLCompute                    = 5
	ModeLocalSize                     = 17
	ModeLocalSizeID                   = 38
)

// The execution modes of SPV_KHR_float_controls. Each takes a width in bits.
const (
	ModeDenormPreserve           = 4459
	ModeSignedZeroInfNanPreserve = 4461
	ModeRoundingModeRTE          = 4462
	ModeRoundingModeRTZ          = 4463
)

// The loop controls that ask for unrolling, and forbid it.
const (
	LoopUnroll     = 1
	LoopDontUnroll = 2
)
