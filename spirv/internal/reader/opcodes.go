package reader

import "github.com/vkcompute/vkcompute/spirv/internal/spv"

// section is a part of a module. They come in this order.
type section uint8

const (
	capabilities section = iota + 1
	extensions
	imports
	memoryModel
	entryPoints
	executionModes
	debug
	annotations
	declarations
)

// form is what is known of an instruction outside functions.
type form struct {
	section section
	// words is the least length, and result the position of the id that it defines, or 0.
	words, result int
}

var forms = map[spv.Op]form{
	spv.OpCapability: {capabilities, 2, 0}, spv.OpExtension: {extensions, 2, 0}, spv.OpExtInstImport: {imports, 3, 1},
	spv.OpMemoryModel: {memoryModel, 3, 0}, spv.OpEntryPoint: {entryPoints, 4, 0},
	spv.OpExecutionMode: {executionModes, 3, 0}, spv.OpExecutionModeID: {executionModes, 3, 0},

	spv.OpString: {debug, 3, 1}, spv.OpSource: {debug, 3, 0}, spv.OpSourceContinued: {debug, 2, 0}, spv.OpSourceExtension: {debug, 2, 0},
	spv.OpName: {debug, 3, 0}, spv.OpMemberName: {debug, 4, 0}, spv.OpModuleProcessed: {debug, 2, 0},

	spv.OpDecorate: {annotations, 3, 0}, spv.OpMemberDecorate: {annotations, 4, 0}, spv.OpDecorateID: {annotations, 3, 0},
	spv.OpDecorateString: {annotations, 4, 0}, spv.OpMemberDecorateString: {annotations, 5, 0},

	spv.OpTypeVoid: {declarations, 2, 1}, spv.OpTypeBool: {declarations, 2, 1}, spv.OpTypeInt: {declarations, 4, 1},
	spv.OpTypeFloat: {declarations, 3, 1}, spv.OpTypeVector: {declarations, 4, 1}, spv.OpTypeMatrix: {declarations, 4, 1},
	spv.OpTypeImage: {declarations, 9, 1}, spv.OpTypeSampler: {declarations, 2, 1}, spv.OpTypeSampledImage: {declarations, 3, 1},
	spv.OpTypeArray: {declarations, 4, 1}, spv.OpTypeRuntimeArray: {declarations, 3, 1}, spv.OpTypeStruct: {declarations, 2, 1},
	spv.OpTypePointer: {declarations, 4, 1}, spv.OpTypeFunction: {declarations, 3, 1},
	spv.OpTypeForwardPointer: {declarations, 3, 0}, spv.OpTypeCooperativeMatrixKHR: {declarations, 7, 1},

	spv.OpConstantTrue: {declarations, 3, 2}, spv.OpConstantFalse: {declarations, 3, 2}, spv.OpConstant: {declarations, 4, 2},
	spv.OpConstantComposite: {declarations, 3, 2}, spv.OpConstantNull: {declarations, 3, 2}, spv.OpUndef: {declarations, 3, 2},
	spv.OpSpecConstantTrue: {declarations, 3, 2}, spv.OpSpecConstantFalse: {declarations, 3, 2},
	spv.OpSpecConstant: {declarations, 4, 2}, spv.OpSpecConstantComposite: {declarations, 3, 2},
	spv.OpSpecConstantOp: {declarations, 5, 2}, spv.OpVariable: {declarations, 4, 2}, spv.OpExtInst: {declarations, 5, 2},
	spv.OpLine: {declarations, 4, 0}, spv.OpNoLine: {declarations, 1, 0}, spv.OpExtInstWithForwardRefsKHR: {declarations, 5, 2},
}

func within(op, first, last spv.Op) bool { return first <= op && op <= last }
func isType(op spv.Op) bool {
	return within(op, spv.OpTypeVoid, spv.OpTypeFunction) || op == spv.OpTypeCooperativeMatrixKHR
}
func isConstant(op spv.Op) bool { return within(op, spv.OpConstantTrue, spv.OpSpecConstantOp) }
func isExtInst(op spv.Op) bool  { return op == spv.OpExtInst || op == spv.OpExtInstWithForwardRefsKHR }
func endsBlock(op spv.Op) bool {
	return within(op, spv.OpBranch, spv.OpUnreachable) || op == spv.OpTerminateInvocation
}

func isAtomic(op spv.Op) bool {
	return within(op, spv.OpAtomicLoad, spv.OpAtomicXor) || op == spv.OpAtomicFAddEXT || op == spv.OpAtomicFMinEXT || op == spv.OpAtomicFMaxEXT
}

func isSubgroupOperation(op spv.Op) bool {
	return within(op, spv.OpGroupNonUniformElect, spv.OpGroupNonUniformQuadSwap) || op == spv.OpGroupNonUniformRotateKHR
}

func isImageOperation(op spv.Op) bool {
	const sampleImplicitLod, querySamples = 87, 107
	return within(op, sampleImplicitLod, querySamples)
}

// operands returns the ids that a declaration or an instruction in a function uses, without its result's type.
// It leaves out only some scopes, which are plain constants, and what follows the image in an image operation.
func (b *Binary) operands(in Instruction) []uint32 {
	span := func(from, to int) []uint32 { return in[min(from, len(in)):min(to, len(in))] }
	switch op := in.Op(); op {
	case spv.OpTypeVector, spv.OpTypeMatrix, spv.OpTypeImage:
		return span(2, 3)
	case spv.OpTypeSampledImage, spv.OpTypeArray, spv.OpTypeRuntimeArray, spv.OpTypeStruct, spv.OpTypeFunction, spv.OpTypeCooperativeMatrixKHR:
		return span(2, len(in))
	case spv.OpTypePointer, spv.OpLoad, spv.OpArrayLength, spv.OpCompositeExtract:
		return span(3, 4)
	case spv.OpVectorShuffle, spv.OpCompositeInsert:
		return span(3, 5)
	case spv.OpVariable, spv.OpFunction:
		return span(4, 5)
	case spv.OpExtInst:
		return span(5, len(in))
	case spv.OpStore, spv.OpCopyMemory, spv.OpLoopMerge, spv.OpSwitch:
		return span(1, 3)
	case spv.OpCooperativeMatrixLoadKHR, spv.OpCooperativeMatrixMulAddKHR:
		return span(3, 6)
	case spv.OpCooperativeMatrixStoreKHR:
		return span(1, 5)
	case spv.OpSelectionMerge:
		return span(1, 2)
	case spv.OpBranchConditional:
		return span(1, 4)
	case spv.OpSpecConstantOp:
		return b.operands(operationOf(in))
	case spv.OpConstantComposite, spv.OpSpecConstantComposite:
		return span(3, len(in))
	}
	switch op := in.Op(); {
	case forms[op].section != 0, op == spv.OpLabel:
		return nil
	case isImageOperation(op):
		return span(3, 4)
	case op == spv.OpGroupNonUniformBallotBitCount, within(op, spv.OpGroupNonUniformIAdd, spv.OpGroupNonUniformLogicalXor):
		return span(5, len(in))
	case within(op, spv.OpSDot, spv.OpSUDot):
		return span(3, 5)
	case within(op, spv.OpSDot, spv.OpSUDotAccSat):
		return span(3, 6)
	case b.result(in) != 0:
		return span(3, len(in))
	}
	return span(1, len(in))
}

// operationOf returns the instruction that an OpSpecConstantOp stands for.
func operationOf(in Instruction) Instruction {
	op := spv.Op(in[3])
	if forms[op].section != 0 {
		op = spv.OpUndef // no declaration is an operation
	}
	return instruction(op, in[1:3], in[4:])
}
