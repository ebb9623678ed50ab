package reader

// Opcode is the kind of an instruction.
type Opcode uint16

// The opcodes that reflection looks at, as the SPIR-V specification numbers them.
const (
	OpUndef                 Opcode = 1
	OpSourceContinued       Opcode = 2
	OpSource                Opcode = 3
	OpSourceExtension       Opcode = 4
	OpName                  Opcode = 5
	OpMemberName            Opcode = 6
	OpString                Opcode = 7
	OpLine                  Opcode = 8
	OpExtension             Opcode = 10
	OpExtInstImport         Opcode = 11
	OpExtInst               Opcode = 12
	OpMemoryModel           Opcode = 14
	OpEntryPoint            Opcode = 15
	OpExecutionMode         Opcode = 16
	OpCapability            Opcode = 17
	OpTypeVoid              Opcode = 19
	OpTypeBool              Opcode = 20
	OpTypeInt               Opcode = 21
	OpTypeFloat             Opcode = 22
	OpTypeVector            Opcode = 23
	OpTypeMatrix            Opcode = 24
	OpTypeImage             Opcode = 25
	OpTypeSampler           Opcode = 26
	OpTypeSampledImage      Opcode = 27
	OpTypeArray             Opcode = 28
	OpTypeRuntimeArray      Opcode = 29
	OpTypeStruct            Opcode = 30
	OpTypePointer           Opcode = 32
	OpTypeFunction          Opcode = 33
	OpConstantTrue          Opcode = 41
	OpConstantFalse         Opcode = 42
	OpConstant              Opcode = 43
	OpConstantComposite     Opcode = 44
	OpConstantNull          Opcode = 46
	OpSpecConstantTrue      Opcode = 48
	OpSpecConstantFalse     Opcode = 49
	OpSpecConstant          Opcode = 50
	OpSpecConstantComposite Opcode = 51
	OpSpecConstantOp        Opcode = 52
	OpFunction              Opcode = 54
	OpFunctionParameter     Opcode = 55
	OpFunctionEnd           Opcode = 56
	OpFunctionCall          Opcode = 57
	OpVariable              Opcode = 59
	OpImageTexelPointer     Opcode = 60
	OpLoad                  Opcode = 61
	OpStore                 Opcode = 62
	OpCopyMemory            Opcode = 63
	OpAccessChain           Opcode = 65
	OpInBoundsAccessChain   Opcode = 66
	OpArrayLength           Opcode = 68
	OpDecorate              Opcode = 71
	OpMemberDecorate        Opcode = 72
	OpCompositeConstruct    Opcode = 80
	OpCompositeExtract      Opcode = 81
	OpCopyObject            Opcode = 83
	OpConvertFToU           Opcode = 109
	OpIAdd                  Opcode = 128
	OpISub                  Opcode = 130
	OpIMul                  Opcode = 132
	OpUDiv                  Opcode = 134
	OpSDiv                  Opcode = 135
	OpUMod                  Opcode = 137
	OpSelect                Opcode = 169
	OpIEqual                Opcode = 170
	OpINotEqual             Opcode = 171
	OpUGreaterThan          Opcode = 172
	OpSGreaterThan          Opcode = 173
	OpUGreaterThanEqual     Opcode = 174
	OpSGreaterThanEqual     Opcode = 175
	OpULessThan             Opcode = 176
	OpSLessThan             Opcode = 177
	OpULessThanEqual        Opcode = 178
	OpSLessThanEqual        Opcode = 179
	OpShiftRightLogical     Opcode = 194
	OpShiftRightArithmetic  Opcode = 195
	OpShiftLeftLogical      Opcode = 196
	OpBitwiseOr             Opcode = 197
	OpBitwiseXor            Opcode = 198
	OpBitwiseAnd            Opcode = 199
	OpAtomicLoad            Opcode = 227
	OpAtomicStore           Opcode = 228
	OpAtomicXor             Opcode = 242
	OpPhi                   Opcode = 245
	OpLoopMerge             Opcode = 246
	OpSelectionMerge        Opcode = 247
	OpLabel                 Opcode = 248
	OpBranch                Opcode = 249
	OpBranchConditional     Opcode = 250
	OpSwitch                Opcode = 251
	OpReturnValue           Opcode = 254
	OpUnreachable           Opcode = 255
	OpNoLine                Opcode = 317
	OpModuleProcessed       Opcode = 330
	OpExecutionModeID       Opcode = 331
	OpDecorateID            Opcode = 332
	OpGroupElect            Opcode = 333
	OpGroupBroadcast        Opcode = 337
	OpGroupQuadBroadcast    Opcode = 365
	OpGroupQuadSwap         Opcode = 366
	OpTerminateInvocation   Opcode = 4416
	OpDecorateString        Opcode = 5632
	OpMemberDecorateString  Opcode = 5633
)

// Decoration is a property of an id or of a struct's member.
type Decoration uint32

// The decorations that reflection looks at.
const (
	Block         Decoration = 2
	BufferBlock   Decoration = 3
	RowMajor      Decoration = 4
	ArrayStride   Decoration = 6
	MatrixStride  Decoration = 7
	BuiltIn       Decoration = 11
	NonWritable   Decoration = 24
	Binding       Decoration = 33
	DescriptorSet Decoration = 34
	Offset        Decoration = 35
	NoSignedWrap  Decoration = 4469
	NoWrap        Decoration = 4470
)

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

var forms = map[Opcode]form{
	OpCapability: {capabilities, 2, 0}, OpExtension: {extensions, 2, 0}, OpExtInstImport: {imports, 3, 1},
	OpMemoryModel: {memoryModel, 3, 0}, OpEntryPoint: {entryPoints, 4, 0},
	OpExecutionMode: {executionModes, 3, 0}, OpExecutionModeID: {executionModes, 3, 0},

	OpString: {debug, 3, 1}, OpSource: {debug, 3, 0}, OpSourceContinued: {debug, 2, 0}, OpSourceExtension: {debug, 2, 0},
	OpName: {debug, 3, 0}, OpMemberName: {debug, 4, 0}, OpModuleProcessed: {debug, 2, 0},

	OpDecorate: {annotations, 3, 0}, OpMemberDecorate: {annotations, 4, 0}, OpDecorateID: {annotations, 3, 0},
	OpDecorateString: {annotations, 4, 0}, OpMemberDecorateString: {annotations, 5, 0},

	OpTypeVoid: {declarations, 2, 1}, OpTypeBool: {declarations, 2, 1}, OpTypeInt: {declarations, 4, 1},
	OpTypeFloat: {declarations, 3, 1}, OpTypeVector: {declarations, 4, 1}, OpTypeMatrix: {declarations, 4, 1},
	OpTypeImage: {declarations, 9, 1}, OpTypeSampler: {declarations, 2, 1}, OpTypeSampledImage: {declarations, 3, 1},
	OpTypeArray: {declarations, 4, 1}, OpTypeRuntimeArray: {declarations, 3, 1}, OpTypeStruct: {declarations, 2, 1},
	OpTypePointer: {declarations, 4, 1}, OpTypeFunction: {declarations, 3, 1},

	OpConstantTrue: {declarations, 3, 2}, OpConstantFalse: {declarations, 3, 2}, OpConstant: {declarations, 4, 2},
	OpConstantComposite: {declarations, 3, 2}, OpConstantNull: {declarations, 3, 2}, OpUndef: {declarations, 3, 2},
	OpSpecConstantTrue: {declarations, 3, 2}, OpSpecConstantFalse: {declarations, 3, 2},
	OpSpecConstant: {declarations, 4, 2}, OpSpecConstantComposite: {declarations, 3, 2},
	OpSpecConstantOp: {declarations, 5, 2}, OpVariable: {declarations, 4, 2}, OpExtInst: {declarations, 5, 2},
	OpLine: {declarations, 4, 0}, OpNoLine: {declarations, 1, 0},
}

func (op Opcode) within(first, last Opcode) bool { return first <= op && op <= last }
func (op Opcode) isType() bool                   { return op.within(OpTypeVoid, OpTypeFunction) }
func (op Opcode) isAtomic() bool                 { return op.within(OpAtomicLoad, OpAtomicXor) }
func (op Opcode) endsBlock() bool {
	return op.within(OpBranch, OpUnreachable) || op == OpTerminateInvocation
}

// references returns operands that are certainly ids. They include every operand that can be a pointer.
func (in Instruction) references() []uint32 {
	span := func(from, to int) []uint32 { return in[min(from, len(in)):min(to, len(in))] }
	switch op := in.Op(); {
	case op == OpTypeVector, op == OpTypeMatrix, op == OpTypeImage:
		return span(2, 3)
	case op.within(OpTypeSampledImage, OpTypeStruct), op == OpTypeFunction:
		return span(2, len(in))
	case op == OpTypePointer, op == OpLoad, op == OpArrayLength, op == OpCompositeExtract,
		op.within(OpGroupElect, OpGroupQuadSwap):
		return span(3, 4)
	case op == OpVariable:
		return span(4, 5)
	case op == OpExtInst:
		return span(5, len(in))
	case op == OpStore, op == OpCopyMemory, op == OpLoopMerge, op == OpSwitch:
		return span(1, 3)
	case op == OpBranch, op == OpSelectionMerge, op == OpReturnValue:
		return span(1, 2)
	case op == OpBranchConditional:
		return span(1, 4)
	case op == OpAtomicStore:
		return span(1, 5)
	case op == OpConstantComposite, op == OpSpecConstantComposite, op == OpFunctionCall, op == OpImageTexelPointer,
		op == OpAccessChain, op == OpInBoundsAccessChain, op == OpCompositeConstruct, op == OpCopyObject,
		op.within(OpConvertFToU, OpBitwiseAnd), op.isAtomic(), op == OpPhi:
		return span(3, len(in))
	}
	return nil
}
