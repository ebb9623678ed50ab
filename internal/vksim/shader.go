package vksim

// shader is what the simulation reads from SPIR-V. It shares no code with the compiler that it checks.
type shader struct {
	workgroupSize  [3]uint32
	workgroupBytes uint64 // without padding, so never more than a driver would count
}

const (
	spirvHeaderWords = 5

	opExecutionMode = 16
	opTypeBool      = 20
	opTypeInt       = 21
	opTypeFloat     = 22
	opTypeVector    = 23
	opTypeMatrix    = 24
	opTypeArray     = 28
	opTypeStruct    = 30
	opTypePointer   = 32
	opConstant      = 43
	opVariable      = 59

	modeLocalSize  = 17
	classWorkgroup = 4
)

// inspectShader needs a valid module.
func inspectShader(words []uint32) shader {
	var s shader
	sizes, constants := map[uint32]uint64{}, map[uint32]uint64{}
	for words = words[spirvHeaderWords:]; len(words) > 0; words = words[words[0]>>16:] {
		operands := words[1 : words[0]>>16]
		switch words[0] & 0xffff {
		case opExecutionMode:
			if operands[1] == modeLocalSize {
				s.workgroupSize = [3]uint32(operands[2:])
			}
		case opConstant:
			constants[operands[1]] = uint64(operands[2])
		case opTypeBool:
			sizes[operands[0]] = 4
		case opTypeInt, opTypeFloat:
			sizes[operands[0]] = uint64(operands[1] / 8)
		case opTypeVector, opTypeMatrix:
			sizes[operands[0]] = sizes[operands[1]] * uint64(operands[2])
		case opTypeArray:
			sizes[operands[0]] = sizes[operands[1]] * constants[operands[2]]
		case opTypeStruct:
			for _, member := range operands[1:] {
				sizes[operands[0]] += sizes[member]
			}
		case opTypePointer:
			sizes[operands[0]] = sizes[operands[2]] // of what it points at
		case opVariable:
			if operands[2] == classWorkgroup {
				s.workgroupBytes += sizes[operands[0]]
			}
		}
	}
	return s
}
