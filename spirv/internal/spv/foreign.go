package spv

// The numbers in this file are met in other compilers' modules.

// The opcodes.
const (
	OpUndef                         Op = 1
	OpSourceContinued               Op = 2
	OpSource                        Op = 3
	OpSourceExtension               Op = 4
	OpLine                          Op = 8
	OpTypeForwardPointer            Op = 39
	OpSpecConstantTrue              Op = 48
	OpSpecConstantFalse             Op = 49
	OpSpecConstant                  Op = 50
	OpSpecConstantComposite         Op = 51
	OpSpecConstantOp                Op = 52
	OpCopyMemory                    Op = 63
	OpInBoundsAccessChain           Op = 66
	OpPtrAccessChain                Op = 67
	OpCompositeInsert               Op = 82
	OpCopyObject                    Op = 83
	OpSNegate                       Op = 126
	OpSRem                          Op = 138
	OpSMod                          Op = 139
	OpLogicalNotEqual               Op = 165
	OpINotEqual                     Op = 171
	OpUGreaterThan                  Op = 172
	OpSGreaterThan                  Op = 173
	OpUGreaterThanEqual             Op = 174
	OpSGreaterThanEqual             Op = 175
	OpULessThanEqual                Op = 178
	OpSLessThanEqual                Op = 179
	OpNoLine                        Op = 317
	OpModuleProcessed               Op = 330
	OpExecutionModeID               Op = 331
	OpDecorateID                    Op = 332
	OpGroupNonUniformAllEqual       Op = 336
	OpGroupNonUniformBallotBitCount Op = 342
	OpGroupNonUniformLogicalXor     Op = 364
	OpCopyLogical                   Op = 400
	OpPtrEqual                      Op = 401
	OpPtrNotEqual                   Op = 402
	OpPtrDiff                       Op = 403
	OpTerminateInvocation           Op = 4416
	OpGroupNonUniformRotateKHR      Op = 4431
	OpExtInstWithForwardRefsKHR     Op = 4433
	OpSDot                          Op = 4450
	OpSUDot                         Op = 4452
	OpSUDotAccSat                   Op = 4455
	OpAtomicFMinEXT                 Op = 5614
	OpAtomicFMaxEXT                 Op = 5615
	OpAssumeTrueKHR                 Op = 5630
	OpExpectKHR                     Op = 5631
	OpDecorateString                Op = 5632
	OpMemberDecorateString          Op = 5633
)

// The capabilities.
const ()

// PhysicalStorageBuffer is the storage class of a buffer that is reached by its address.
const PhysicalStorageBuffer StorageClass = 5349

// The decorations.
const (
	DecorateSpecID         Decoration = 1
	DecorateBufferBlock    Decoration = 3
	DecorateRowMajor       Decoration = 4
	DecorateNoSignedWrap   Decoration = 4469
	DecorateNoUnsignedWrap Decoration = 4470
	DecorateNonUniform     Decoration = 5300
)

// WorkgroupSize marks a constant that replaces the size in the execution modes.
const WorkgroupSize BuiltIn = 25

// Operands of the instructions that open a module.
const (
	AddressingPhysicalStorageBuffer64 = 5348
	ModeLocalSizeID                   = 38
	ModeRoundingModeRTZ               = 4463
)
