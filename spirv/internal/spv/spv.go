// Package spv holds the numbers from the SPIR-V and GLSL.std.450 specifications that the compiler emits.
package spv

// The header's fixed words.
const (
	Magic     = 0x07230203
	Version13 = 0x00010300
)

// Op is an opcode.
type Op uint16

// The opcodes.
const (
	OpName                          Op = 5
	OpMemberName                    Op = 6
	OpString                        Op = 7
	OpExtension                     Op = 10
	OpExtInstImport                 Op = 11
	OpExtInst                       Op = 12
	OpMemoryModel                   Op = 14
	OpEntryPoint                    Op = 15
	OpExecutionMode                 Op = 16
	OpCapability                    Op = 17
	OpTypeVoid                      Op = 19
	OpTypeBool                      Op = 20
	OpTypeInt                       Op = 21
	OpTypeFloat                     Op = 22
	OpTypeVector                    Op = 23
	OpTypeMatrix                    Op = 24
	OpTypeArray                     Op = 28
	OpTypeRuntimeArray              Op = 29
	OpTypeStruct                    Op = 30
	OpTypePointer                   Op = 32
	OpTypeFunction                  Op = 33
	OpConstantTrue                  Op = 41
	OpConstantFalse                 Op = 42
	OpConstant                      Op = 43
	OpConstantComposite             Op = 44
	OpConstantNull                  Op = 46
	OpFunction                      Op = 54
	OpFunctionParameter             Op = 55
	OpFunctionEnd                   Op = 56
	OpFunctionCall                  Op = 57
	OpVariable                      Op = 59
	OpLoad                          Op = 61
	OpStore                         Op = 62
	OpAccessChain                   Op = 65
	OpArrayLength                   Op = 68
	OpDecorate                      Op = 71
	OpMemberDecorate                Op = 72
	OpVectorExtractDynamic          Op = 77
	OpVectorShuffle                 Op = 79
	OpCompositeConstruct            Op = 80
	OpCompositeExtract              Op = 81
	OpTranspose                     Op = 84
	OpConvertFToU                   Op = 109
	OpConvertFToS                   Op = 110
	OpConvertSToF                   Op = 111
	OpConvertUToF                   Op = 112
	OpUConvert                      Op = 113
	OpSConvert                      Op = 114
	OpFConvert                      Op = 115
	OpQuantizeToF16                 Op = 116
	OpBitcast                       Op = 124
	OpFNegate                       Op = 127
	OpIAdd                          Op = 128
	OpFAdd                          Op = 129
	OpISub                          Op = 130
	OpFSub                          Op = 131
	OpIMul                          Op = 132
	OpFMul                          Op = 133
	OpUDiv                          Op = 134
	OpSDiv                          Op = 135
	OpFDiv                          Op = 136
	OpUMod                          Op = 137
	OpFRem                          Op = 140
	OpMatrixTimesScalar             Op = 143
	OpVectorTimesMatrix             Op = 144
	OpMatrixTimesVector             Op = 145
	OpMatrixTimesMatrix             Op = 146
	OpDot                           Op = 148
	OpUMulExtended                  Op = 151
	OpAny                           Op = 154
	OpAll                           Op = 155
	OpIsNan                         Op = 156
	OpLogicalEqual                  Op = 164
	OpLogicalOr                     Op = 166
	OpLogicalAnd                    Op = 167
	OpLogicalNot                    Op = 168
	OpSelect                        Op = 169
	OpIEqual                        Op = 170
	OpULessThan                     Op = 176
	OpSLessThan                     Op = 177
	OpFOrdEqual                     Op = 180
	OpFOrdLessThan                  Op = 184
	OpFOrdLessThanEqual             Op = 188
	OpShiftRightLogical             Op = 194
	OpShiftRightArithmetic          Op = 195
	OpShiftLeftLogical              Op = 196
	OpBitwiseOr                     Op = 197
	OpBitwiseXor                    Op = 198
	OpBitwiseAnd                    Op = 199
	OpNot                           Op = 200
	OpBitFieldInsert                Op = 201
	OpBitFieldSExtract              Op = 202
	OpBitFieldUExtract              Op = 203
	OpBitReverse                    Op = 204
	OpBitCount                      Op = 205
	OpControlBarrier                Op = 224
	OpMemoryBarrier                 Op = 225
	OpAtomicLoad                    Op = 227
	OpAtomicStore                   Op = 228
	OpAtomicExchange                Op = 229
	OpAtomicCompareExchange         Op = 230
	OpAtomicIAdd                    Op = 234
	OpAtomicISub                    Op = 235
	OpAtomicSMin                    Op = 236
	OpAtomicUMin                    Op = 237
	OpAtomicSMax                    Op = 238
	OpAtomicUMax                    Op = 239
	OpAtomicAnd                     Op = 240
	OpAtomicOr                      Op = 241
	OpAtomicXor                     Op = 242
	OpPhi                           Op = 245
	OpLoopMerge                     Op = 246
	OpSelectionMerge                Op = 247
	OpLabel                         Op = 248
	OpBranch                        Op = 249
	OpBranchConditional             Op = 250
	OpSwitch                        Op = 251
	OpReturn                        Op = 253
	OpReturnValue                   Op = 254
	OpUnreachable                   Op = 255
	OpGroupNonUniformElect          Op = 333
	OpGroupNonUniformAll            Op = 334
	OpGroupNonUniformAny            Op = 335
	OpGroupNonUniformBroadcast      Op = 337
	OpGroupNonUniformBroadcastFirst Op = 338
	OpGroupNonUniformBallot         Op = 339
	OpGroupNonUniformShuffle        Op = 345
	OpGroupNonUniformShuffleXor     Op = 346
	OpGroupNonUniformShuffleUp      Op = 347
	OpGroupNonUniformShuffleDown    Op = 348
	OpGroupNonUniformIAdd           Op = 349
	OpGroupNonUniformFAdd           Op = 350
	OpGroupNonUniformIMul           Op = 351
	OpGroupNonUniformFMul           Op = 352
	OpGroupNonUniformSMin           Op = 353
	OpGroupNonUniformUMin           Op = 354
	OpGroupNonUniformFMin           Op = 355
	OpGroupNonUniformSMax           Op = 356
	OpGroupNonUniformUMax           Op = 357
	OpGroupNonUniformFMax           Op = 358
	OpGroupNonUniformBitwiseAnd     Op = 359
	OpGroupNonUniformBitwiseOr      Op = 360
	OpGroupNonUniformBitwiseXor     Op = 361
	OpGroupNonUniformQuadBroadcast  Op = 365
	OpGroupNonUniformQuadSwap       Op = 366
	OpTypeCooperativeMatrixKHR      Op = 4456
	OpCooperativeMatrixLoadKHR      Op = 4457
	OpCooperativeMatrixStoreKHR     Op = 4458
	OpCooperativeMatrixMulAddKHR    Op = 4459
	OpCooperativeMatrixLengthKHR    Op = 4460
	OpAtomicFAddEXT                 Op = 6035
)

// Ext is an instruction of GLSL.std.450.
type Ext uint32

// The extended instructions.
const (
	RoundEven       Ext = 2
	Trunc           Ext = 3
	FAbs            Ext = 4
	FSign           Ext = 6
	Floor           Ext = 8
	Ceil            Ext = 9
	Fract           Ext = 10
	Sin             Ext = 13
	Cos             Ext = 14
	Tan             Ext = 15
	Asin            Ext = 16
	Acos            Ext = 17
	Atan            Ext = 18
	Sinh            Ext = 19
	Cosh            Ext = 20
	Tanh            Ext = 21
	Asinh           Ext = 22
	Acosh           Ext = 23
	Atanh           Ext = 24
	Atan2           Ext = 25
	Pow             Ext = 26
	Exp             Ext = 27
	Log             Ext = 28
	Exp2            Ext = 29
	Log2            Ext = 30
	Sqrt            Ext = 31
	InverseSqrt     Ext = 32
	Determinant     Ext = 33
	UMin            Ext = 38
	SMin            Ext = 39
	UMax            Ext = 41
	SMax            Ext = 42
	FMix            Ext = 46
	Step            Ext = 48
	Fma             Ext = 50
	FrexpStruct     Ext = 52
	Ldexp           Ext = 53
	PackSnorm4x8    Ext = 54
	PackUnorm4x8    Ext = 55
	PackSnorm2x16   Ext = 56
	PackUnorm2x16   Ext = 57
	PackHalf2x16    Ext = 58
	UnpackSnorm2x16 Ext = 60
	UnpackUnorm2x16 Ext = 61
	UnpackHalf2x16  Ext = 62
	UnpackSnorm4x8  Ext = 63
	UnpackUnorm4x8  Ext = 64
	Length          Ext = 66
	Distance        Ext = 67
	Cross           Ext = 68
	Normalize       Ext = 69
	FaceForward     Ext = 70
	Reflect         Ext = 71
	Refract         Ext = 72
	FindILsb        Ext = 73
	FindSMsb        Ext = 74
	FindUMsb        Ext = 75
	NMin            Ext = 79
	NMax            Ext = 80
)

// Capability is something that a module asks of the device.
type Capability uint32

// The capabilities.
const (
	CapShader                       Capability = 1
	CapFloat16                      Capability = 9
	CapFloat64                      Capability = 10
	CapInt64                        Capability = 11
	CapInt64Atomics                 Capability = 12
	CapInt16                        Capability = 22
	CapInt8                         Capability = 39
	CapGroupNonUniform              Capability = 61
	CapGroupNonUniformVote          Capability = 62
	CapGroupNonUniformArithmetic    Capability = 63
	CapGroupNonUniformBallot        Capability = 64
	CapGroupNonUniformShuffle       Capability = 65
	CapGroupNonUniformRelative      Capability = 66
	CapGroupNonUniformQuad          Capability = 68
	CapStorageBuffer16Bit           Capability = 4433
	CapUniformAndStorageBuffer16Bit Capability = 4434
	CapDenormPreserve               Capability = 4464
	CapSignedZeroInfNanPreserve     Capability = 4466
	CapRoundingModeRTE              Capability = 4467
	CapBFloat16Type                 Capability = 5116
	CapBFloat16CooperativeMatrix    Capability = 5118
	CapVulkanMemoryModel            Capability = 5345
	CapVulkanMemoryModelDeviceScope Capability = 5346
	CapCooperativeMatrix            Capability = 6022
	CapAtomicFloat32Add             Capability = 6033
)

// StorageClass is the kind of memory that a variable is in.
type StorageClass uint32

// The storage classes.
const (
	Input         StorageClass = 1
	Uniform       StorageClass = 2
	Workgroup     StorageClass = 4
	Private       StorageClass = 6
	Function      StorageClass = 7
	PushConstant  StorageClass = 9
	StorageBuffer StorageClass = 12
)

// Decoration is a property of a type, member or variable.
type Decoration uint32

// The decorations.
const (
	DecorateBlock         Decoration = 2
	DecorateColMajor      Decoration = 5
	DecorateArrayStride   Decoration = 6
	DecorateMatrixStride  Decoration = 7
	DecorateBuiltIn       Decoration = 11
	DecorateVolatile      Decoration = 21
	DecorateCoherent      Decoration = 23
	DecorateNonWritable   Decoration = 24
	DecorateBinding       Decoration = 33
	DecorateDescriptorSet Decoration = 34
	DecorateOffset        Decoration = 35
	DecorateNoContraction Decoration = 42
)

// BuiltIn is a value that the device supplies.
type BuiltIn uint32

// The built-in values of the compute stage.
const (
	NumWorkgroups             BuiltIn = 24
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
	ScopeDevice    Scope = 1
	ScopeWorkgroup Scope = 2
	ScopeSubgroup  Scope = 3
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
	AddressingLogical = 0
	MemoryGLSL450     = 1
	MemoryVulkan      = 3
	ModelGLCompute    = 5
	ModeLocalSize     = 17
)

// The execution modes of SPV_KHR_float_controls. Each takes a width in bits.
const (
	ModeDenormPreserve           = 4459
	ModeSignedZeroInfNanPreserve = 4461
	ModeRoundingModeRTE          = 4462
)

// The loop controls that ask for unrolling, and forbid it.
const (
	LoopUnroll     = 1
	LoopDontUnroll = 2
)
