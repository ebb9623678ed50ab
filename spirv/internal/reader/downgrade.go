package reader

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
)

// downgrader writes functions in the instructions of SPIR-V 1.3. No rewrite adds a block, so OpPhi stays right.
type downgrader struct {
	*Entry
	code []uint32
}

// functionCode returns the reached functions, and declares what their rewriting needs.
func (e *Entry) functionCode() ([]uint32, error) {
	d := downgrader{Entry: e}
	for in := range e.instructions() {
		if d.write(in); d.failure != nil {
			break
		}
	}
	return d.code, d.failure
}

var pointerComparisons = map[spv.Op]string{spv.OpPtrEqual: "OpPtrEqual", spv.OpPtrNotEqual: "OpPtrNotEqual", spv.OpPtrDiff: "OpPtrDiff"}

func (d *downgrader) write(in Instruction) {
	const loopControls13, dependencyLength = 0xf, 0x8
	switch op := in.Op(); {
	case op == spv.OpSelect && len(in) == 6:
		d.choose(in[1], in[2], in[3], in[4], in[5], 0)
	case op == spv.OpCopyLogical && len(in) == 4:
		d.convert(in[1], in[2], d.typeOf(in[3]).Word(1), in[3], 0)
	case op == spv.OpCopyMemory && len(in) > 3:
		d.copyMemory(in)
	case op == spv.OpLoopMerge && in.Word(3)&^loopControls13 != 0: // the later controls are hints
		operands := []uint32{in[1], in[2], in[3] & loopControls13}
		if in[3]&dependencyLength != 0 {
			operands = append(operands, in.Word(4))
		}
		d.emit(op, operands)
	case op == spv.OpGroupNonUniformBroadcast && !d.definitions[in.Word(5)].Op().IsConstant():
		d.capabilities[spv.CapGroupNonUniformShuffle] = true
		d.emit(spv.OpGroupNonUniformShuffle, in[1:])
	case op == spv.OpGroupNonUniformQuadBroadcast && len(in) == 6 && !d.definitions[in[5]].Op().IsConstant():
		d.quadBroadcast(in)
	case op == spv.OpExpectKHR && len(in) == 5:
		d.emit(spv.OpCopyObject, in[1:4])
	case op == spv.OpAssumeTrueKHR:
	case (op == spv.OpAccessChain || op == spv.OpInBoundsAccessChain) && len(in) > 4:
		d.accessChain(in)
	case needsDerivatives(op):
		d.fail(Unsupported("an implicit level of detail", "give the level, as with textureLod or SampleLevel"))
	case op.ImageMask() != 0:
		d.imageAccess(in)
	case op <= spv.OpGroupNonUniformQuadSwap, op.IsAtomic(), op.IsSubgroupOperation(), op.Within(spv.OpSDot, spv.OpSUDotAccSat),
		op.Within(spv.OpCooperativeMatrixLoadKHR, spv.OpCooperativeMatrixLengthKHR):
		d.code = append(d.code, in...)
	case pointerComparisons[op] != "":
		d.fail(Unsupported("a comparison of pointers ("+pointerComparisons[op]+")", compileWithout))
	default:
		d.fail(Unsupported(fmt.Sprintf("opcode %d", op), compileWithout))
	}
}

func (d *downgrader) emit(op spv.Op, operands ...[]uint32) {
	d.code = append(d.code, instruction(op, operands...)...)
}

// accessChain puts 0 in place of an index that is a negative constant, which recent validators refuse. Specialisation
// makes those in code that it also turns off.
func (d *downgrader) accessChain(in Instruction) {
	operands := slices.Clone(in[1:])
	for i := 3; i < len(operands); i++ {
		if index, ok := d.scalar(operands[i]); ok && index.isSigned && index.width > 0 && index.bits>>(index.width-1) != 0 {
			operands[i] = d.compute(spv.OpISub, index.id, operands[i], operands[i])
		}
	}
	d.emit(in.Op(), operands)
}

// compute emits an instruction with a new result.
func (d *downgrader) compute(op spv.Op, resultType uint32, operands ...uint32) uint32 {
	id := d.newID()
	d.spend(3 + len(operands))
	d.emit(op, []uint32{resultType, id}, operands)
	return id
}

// build makes a composite whose parts are each made by makePart, under the id that it is given.
func (d *downgrader) build(resultType, result uint32, depth int, makePart func(index int, partType, id uint32)) {
	if depth > maxDepth {
		d.fail(Unsupported(fmt.Sprintf("types nested more than %d deep", maxDepth), "simplify the types"))
	}
	parts := d.partTypes(resultType)
	for i, partType := range parts {
		if d.failure == nil {
			parts[i] = d.newID()
			makePart(i, partType, parts[i])
		}
	}
	d.emit(spv.OpCompositeConstruct, []uint32{resultType, result}, parts)
}

// choose selects. Before 1.4 that takes only scalars, pointers and vectors, the last with a condition for each component.
func (d *downgrader) choose(resultType, result, condition, ifTrue, ifFalse uint32, depth int) {
	t, conditionType := d.definitions[resultType], d.typeOf(condition)
	if t.Op().Within(spv.OpTypeMatrix, spv.OpTypeStruct) {
		d.build(resultType, result, depth, func(i int, partType, id uint32) {
			x, y := d.compute(spv.OpCompositeExtract, partType, ifTrue, uint32(i)), d.compute(spv.OpCompositeExtract, partType, ifFalse, uint32(i))
			d.choose(partType, id, condition, x, y, depth+1)
		})
		return
	}
	if t.Op() == spv.OpTypeVector && conditionType.Op() == spv.OpTypeBool {
		condition = d.splat(conditionType[1], condition, t[3])
	}
	d.emit(spv.OpSelect, []uint32{resultType, result, condition, ifTrue, ifFalse})
}

func (d *downgrader) splat(scalarType, value, length uint32) uint32 {
	const longest = 4
	vectorType := d.declareType(spv.OpTypeVector, scalarType, length)
	return d.compute(spv.OpCompositeConstruct, vectorType, slices.Repeat([]uint32{value}, int(min(length, longest)))...)
}

// convert stands for OpCopyLogical, which copies between types that differ only in their layout.
func (d *downgrader) convert(resultType, result, valueType, value uint32, depth int) {
	if !d.definitions[resultType].Op().Within(spv.OpTypeArray, spv.OpTypeStruct) || resultType == valueType {
		d.emit(spv.OpCopyObject, []uint32{resultType, result, value})
		return
	}
	sourceTypes := Instruction(d.partTypes(valueType))
	d.build(resultType, result, depth, func(i int, partType, id uint32) {
		if source := sourceTypes.Word(i); source == partType {
			d.spend(5)
			d.emit(spv.OpCompositeExtract, []uint32{partType, id, value, uint32(i)})
		} else {
			d.convert(partType, id, source, d.compute(spv.OpCompositeExtract, source, value, uint32(i)), depth+1)
		}
	})
}

// copyMemory splits a copy that has separate memory operands for its target and its source.
func (d *downgrader) copyMemory(in Instruction) {
	const withParameter = spv.AccessAligned | spv.AccessMakeAvailable | spv.AccessMakeVisible
	second := 4 + bits.OnesCount32(in[3]&withParameter)
	if second >= len(in) {
		d.code = append(d.code, in...)
		return
	}
	value := d.compute(spv.OpLoad, d.typeOf(in[2]).Word(3), append([]uint32{in[2]}, in[second:]...)...)
	d.emit(spv.OpStore, []uint32{in[1], value}, in[3:second])
}

// quadBroadcast takes its lane at run time, as 1.5 allows, by fetching from all four.
func (d *downgrader) quadBroadcast(in Instruction) {
	resultType, scope, value, lane := in[1], in[3], in[4], in[5]
	laneType, ok := d.scalarType(d.typeOf(lane).Word(1))
	if !ok {
		d.fail(Malformed("the lane of %%%d is not an integer", in[2]))
		return
	}
	boolType := d.declareType(spv.OpTypeBool)
	var chosen uint32
	for i := range uint64(4) {
		number := d.declare(laneType.of(i).declaration(d.newID()))
		next := d.compute(in.Op(), resultType, scope, value, number)
		if i > 0 {
			matches := d.compute(spv.OpIEqual, boolType, lane, number)
			if t := d.definitions[resultType]; t.Op() == spv.OpTypeVector {
				matches = d.splat(boolType, matches, t[3])
			}
			next = d.compute(spv.OpSelect, resultType, matches, next, chosen)
		}
		chosen = next
	}
	d.emit(spv.OpCopyObject, []uint32{resultType, in[2], chosen})
}
