package spv

import "slices"

// Section is a part of a module. They come in this order.
type Section uint8

const (
	capabilitiesSection Section = iota + 1
	extensionsSection
	importsSection
	memoryModelSection
	entryPointsSection
	executionModesSection
	debugSection
	annotationsSection
	declarationsSection
)

// Form is what is known of an instruction outside functions.
type Form struct {
	Section Section
	// Words is the least length, and Result the position of the id that it defines, or 0.
	Words, Result int
}

var forms = map[Op]Form{
	OpCapability: {capabilitiesSection, 2, 0}, OpExtension: {extensionsSection, 2, 0}, OpExtInstImport: {importsSection, 3, 1},
	OpMemoryModel: {memoryModelSection, 3, 0}, OpEntryPoint: {entryPointsSection, 4, 0},
	OpExecutionMode: {executionModesSection, 3, 0}, OpExecutionModeID: {executionModesSection, 3, 0},

	OpString: {debugSection, 3, 1}, OpSource: {debugSection, 3, 0}, OpSourceContinued: {debugSection, 2, 0}, OpSourceExtension: {debugSection, 2, 0},
	OpName: {debugSection, 3, 0}, OpMemberName: {debugSection, 4, 0}, OpModuleProcessed: {debugSection, 2, 0},

	OpDecorate: {annotationsSection, 3, 0}, OpMemberDecorate: {annotationsSection, 4, 0}, OpDecorateID: {annotationsSection, 3, 0},
	OpDecorateString: {annotationsSection, 4, 0}, OpMemberDecorateString: {annotationsSection, 5, 0},

	OpTypeVoid: {declarationsSection, 2, 1}, OpTypeBool: {declarationsSection, 2, 1}, OpTypeInt: {declarationsSection, 4, 1},
	OpTypeFloat: {declarationsSection, 3, 1}, OpTypeVector: {declarationsSection, 4, 1}, OpTypeMatrix: {declarationsSection, 4, 1},
	OpTypeImage: {declarationsSection, 9, 1}, OpTypeSampler: {declarationsSection, 2, 1}, OpTypeSampledImage: {declarationsSection, 3, 1},
	OpTypeArray: {declarationsSection, 4, 1}, OpTypeRuntimeArray: {declarationsSection, 3, 1}, OpTypeStruct: {declarationsSection, 2, 1},
	OpTypePointer: {declarationsSection, 4, 1}, OpTypeFunction: {declarationsSection, 3, 1},
	OpTypeForwardPointer: {declarationsSection, 3, 0}, OpTypeCooperativeMatrixKHR: {declarationsSection, 7, 1},

	OpConstantTrue: {declarationsSection, 3, 2}, OpConstantFalse: {declarationsSection, 3, 2}, OpConstant: {declarationsSection, 4, 2},
	OpConstantComposite: {declarationsSection, 3, 2}, OpConstantNull: {declarationsSection, 3, 2}, OpUndef: {declarationsSection, 3, 2},
	OpSpecConstantTrue: {declarationsSection, 3, 2}, OpSpecConstantFalse: {declarationsSection, 3, 2},
	OpSpecConstant: {declarationsSection, 4, 2}, OpSpecConstantComposite: {declarationsSection, 3, 2},
	OpSpecConstantOp: {declarationsSection, 5, 2}, OpVariable: {declarationsSection, 4, 2}, OpExtInst: {declarationsSection, 5, 2},
	OpLine: {declarationsSection, 4, 0}, OpNoLine: {declarationsSection, 1, 0}, OpExtInstWithForwardRefsKHR: {declarationsSection, 5, 2},
}

// FormOf describes an instruction that may stand outside functions. For any other, it gives the zero Form.
func FormOf(op Op) Form { return forms[op] }

// Within reports whether op is one of those from first to last.
func (op Op) Within(first, last Op) bool { return first <= op && op <= last }

// IsType reports whether op declares a type.
func (op Op) IsType() bool {
	return op.Within(OpTypeVoid, OpTypeFunction) || op == OpTypeCooperativeMatrixKHR
}

// IsConstant reports whether op declares a constant, which may be one for specialisation.
func (op Op) IsConstant() bool { return op.Within(OpConstantTrue, OpSpecConstantOp) }

// IsExtInst reports whether op calls an instruction of an imported set.
func (op Op) IsExtInst() bool { return op == OpExtInst || op == OpExtInstWithForwardRefsKHR }

// EndsBlock reports whether op is the last of its block.
func (op Op) EndsBlock() bool {
	return op.Within(OpBranch, OpUnreachable) || op == OpTerminateInvocation
}

// IsAtomic reports whether op is an atomic operation.
func (op Op) IsAtomic() bool {
	return op.Within(OpAtomicLoad, OpAtomicXor) || op == OpAtomicFAddEXT || op == OpAtomicFMinEXT || op == OpAtomicFMaxEXT
}

// IsSubgroupOperation reports whether op works across a subgroup.
func (op Op) IsSubgroupOperation() bool {
	return op.Within(OpGroupNonUniformElect, OpGroupNonUniformQuadSwap) || op == OpGroupNonUniformRotateKHR
}

// AtomicPointer gives the position of an atomic operation's pointer, or 0 for any other instruction.
func (op Op) AtomicPointer() int {
	switch {
	case op == OpAtomicStore:
		return 1
	case op.IsAtomic():
		return 3
	}
	return 0
}

// ImageMask gives the position that an instruction has for its optional [ImageOperands], or 0 if it takes none.
func (op Op) ImageMask() int {
	switch {
	case op == OpImageWrite:
		return 4
	case op == OpImageGather, op.ComparesDepth():
		return 6
	case op.Within(OpImageSampleImplicitLod, OpImageRead):
		return 5
	}
	return 0
}

// ComparesDepth reports whether op samples through a comparison sampler.
func (op Op) ComparesDepth() bool {
	return op.Within(OpImageSampleDrefImplicitLod, OpImageSampleDrefExplicitLod) ||
		op.Within(OpImageSampleProjDrefImplicitLod, OpImageSampleProjDrefExplicitLod) || op == OpImageDrefGather
}

// Operands returns the ids that a declaration or an instruction in a function uses, without its result's type.
// It leaves out only some scopes, which are plain constants. For an OpSpecConstantOp, pass the operation.
func Operands(in []uint32, hasResult bool) []uint32 {
	span := func(from, to int) []uint32 { return in[min(from, len(in)):min(to, len(in))] }
	op := Op(in[0])
	switch op {
	case OpTypeVector, OpTypeMatrix, OpTypeImage:
		return span(2, 3)
	case OpTypeSampledImage, OpTypeArray, OpTypeRuntimeArray, OpTypeStruct, OpTypeFunction, OpTypeCooperativeMatrixKHR:
		return span(2, len(in))
	case OpTypePointer, OpLoad, OpArrayLength, OpCompositeExtract:
		return span(3, 4)
	case OpVectorShuffle, OpCompositeInsert:
		return span(3, 5)
	case OpVariable, OpFunction:
		return span(4, 5)
	case OpExtInst:
		return span(5, len(in))
	case OpStore, OpCopyMemory, OpLoopMerge, OpSwitch:
		return span(1, 3)
	case OpCooperativeMatrixLoadKHR, OpCooperativeMatrixMulAddKHR:
		return span(3, 6)
	case OpCooperativeMatrixStoreKHR:
		return span(1, 5)
	case OpSelectionMerge:
		return span(1, 2)
	case OpBranchConditional:
		return span(1, 4)
	case OpConstantComposite, OpSpecConstantComposite:
		return span(3, len(in))
	}
	switch {
	case forms[op].Section != 0, op == OpLabel:
		return nil
	case op == OpImageWrite:
		return slices.Concat(span(1, 4), span(5, len(in)))
	case op.ImageMask() != 0:
		return slices.Concat(span(3, op.ImageMask()), span(op.ImageMask()+1, len(in)))
	case op == OpGroupNonUniformBallotBitCount, op.Within(OpGroupNonUniformIAdd, OpGroupNonUniformLogicalXor):
		return span(5, len(in))
	case op.Within(OpSDot, OpSUDot):
		return span(3, 5)
	case op.Within(OpSDot, OpSUDotAccSat):
		return span(3, 6)
	case hasResult:
		return span(3, len(in))
	}
	return span(1, len(in))
}
