package reader

import (
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/internal/half"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// folder evaluates OpSpecConstantOp. Operands are declared first, so they are plain constants by then.
type folder struct {
	*Entry
	// undefined holds the constants that come of a division by zero or a shift past the width. SPIR-V allows those
	// where the result is not used, as in "n > 0 ? size / n : 0". They are 0, and may not be a size.
	undefined map[uint32]bool
}

// fold declares the result of an operation as a plain constant.
func (f *folder) fold(in Instruction) {
	resultType, id := in[1], in[2]
	switch in.Op() {
	case spv.OpCompositeExtract:
		part := in.Word(3)
		for _, index := range in[min(4, len(in)):] {
			part = f.part(part, index)
		}
		f.copy(id, part)
	case spv.OpCompositeInsert:
		f.copy(id, f.inserted(in.Word(3), in.Word(4), in[min(5, len(in)):]))
	case spv.OpCooperativeMatrixLengthKHR:
		f.fail(Unsupported("the length of a cooperative matrix as a specialisation constant", "take the length inside a function"))
	case spv.OpVectorShuffle:
		f.shuffle(in)
	case spv.OpSelect:
		if condition, isScalar := f.scalar(in.Word(3)); isScalar {
			f.copy(id, in.Word(5-int(condition.bits&1)))
			f.undefined[id] = f.undefined[id] || f.undefined[in[3]]
			return
		}
		fallthrough
	default:
		if f.definitions[resultType].Op() == spv.OpTypeVector {
			f.foldComponents(in)
		} else {
			f.foldScalars(in)
		}
	}
}

func (f *folder) refuse(id uint32) { f.fail(Malformed("the constant %%%d cannot be evaluated", id)) }

func (f *folder) copy(id, source uint32) {
	in := f.definitions[source]
	if !in.Op().IsConstant() && in.Op() != spv.OpUndef {
		f.refuse(id)
	} else if f.spend(len(in)) {
		f.declare(instruction(in.Op(), []uint32{in[1], id}, in[3:]))
		f.undefined[id] = f.undefined[source]
	}
}

// parts returns the ids of a composite constant's parts, which the caller must not change.
func (f *folder) parts(composite uint32) []uint32 {
	switch in := f.definitions[composite]; in.Op() {
	case spv.OpConstantComposite:
		return in[3:]
	case spv.OpConstantNull, spv.OpUndef:
		parts := f.partTypes(in[1])
		for i, partType := range parts {
			parts[i] = f.declareBlank(in.Op(), partType)
		}
		return parts
	}
	return nil
}

// part returns 0 if there is none at index.
func (f *folder) part(composite, index uint32) uint32 {
	return Instruction(f.parts(composite)).Word(int(index))
}

func (f *folder) compose(resultType, id uint32, parts []uint32) uint32 {
	if len(parts) > maxParts || slices.Contains(parts, 0) {
		f.refuse(id)
	}
	if !f.spend(len(parts)) {
		return 0
	}
	return f.declare(instruction(spv.OpConstantComposite, []uint32{resultType, id}, parts))
}

// inserted returns a constant like composite, with object at the end of a path of indices.
func (f *folder) inserted(object, composite uint32, path []uint32) uint32 {
	if len(path) == 0 {
		return object
	}
	parts := slices.Clone(f.parts(composite))
	if int(path[0]) >= len(parts) || len(path) > maxDepth || f.failure != nil {
		return 0
	}
	parts[path[0]] = f.inserted(object, parts[path[0]], path[1:])
	return f.compose(f.definitions[composite][1], f.newID(), parts)
}

func (f *folder) shuffle(in Instruction) {
	const anyComponent = math.MaxUint32
	both := slices.Concat(f.parts(in.Word(3)), f.parts(in.Word(4)))
	f.spend(len(both))
	var parts []uint32
	for _, index := range in[min(5, len(in)):] {
		if index == anyComponent {
			index = 0
		}
		parts = append(parts, Instruction(both).Word(int(index)))
	}
	f.compose(in[1], in[2], parts)
}

func (f *folder) foldComponents(in Instruction) {
	parts := f.partTypes(in[1])
	for i, partType := range parts {
		if _, isScalar := f.scalarType(partType); !isScalar || !f.spend(len(in)) {
			f.refuse(in[2])
			return
		}
		parts[i] = f.newID()
		component := instruction(in.Op(), []uint32{partType, parts[i]})
		for _, operand := range in[3:] {
			component = append(component, f.part(operand, uint32(i)))
		}
		f.fold(component)
	}
	f.compose(in[1], in[2], parts)
}

func (f *folder) foldScalars(in Instruction) {
	id := in[2]
	t, hasType := f.scalarType(in[1])
	x, hasX := f.scalar(in.Word(3))
	y, hasY := f.scalar(in.Word(4))
	var bits uint64
	var known bool
	switch {
	case !hasType || !hasX:
	case !hasY:
		bits, known = unary(in.Op(), t, x)
	case isUndefined(in.Op(), x, y):
		f.undefined[id], known = true, true
	default:
		bits, known = binaryResult(in.Op(), x, y)
	}
	if !known {
		f.fail(Malformed("the constant %%%d comes of opcode %d, which a specialisation constant of its type cannot use", id, in.Op()))
		return
	}
	if left, right := in[3], in.Word(4); !f.decides(in.Op(), left) && !f.decides(in.Op(), right) {
		f.undefined[id] = f.undefined[id] || f.undefined[left] || f.undefined[right]
	}
	f.declare(t.of(bits).declaration(id))
}

// decides reports whether an operand gives the result whatever the other is, as the first does in "n > 0 && size / n > 2".
func (f *folder) decides(op spv.Op, operand uint32) bool {
	value, _ := f.scalar(operand)
	return !f.undefined[operand] && (op == spv.OpLogicalAnd && value.bits == 0 || op == spv.OpLogicalOr && value.bits != 0)
}

func unary(op spv.Op, to scalarType, x scalar) (bits uint64, known bool) {
	switch op {
	case spv.OpUConvert:
		return x.bits, true
	case spv.OpSConvert:
		return uint64(x.signed()), true
	case spv.OpSNegate:
		return -x.bits, true
	case spv.OpNot, spv.OpLogicalNot:
		return ^x.bits, true
	case spv.OpFConvert:
		return to.ofFloat(x.float()).bits, true
	case spv.OpQuantizeToF16:
		const leastNormal = 0x1p-14
		rounded := half.ToFloat(half.FromFloat(x.float()))
		if math.Abs(rounded) < leastNormal {
			rounded = math.Copysign(0, rounded)
		}
		return to.ofFloat(rounded).bits, true
	}
	return 0, false
}

func isUndefined(op spv.Op, x, y scalar) bool {
	return op.Within(spv.OpUDiv, spv.OpSMod) && y.bits == 0 ||
		op.Within(spv.OpShiftRightLogical, spv.OpShiftLeftLogical) && y.bits >= uint64(x.width)
}

// binaryResult computes in 64 bits, for the caller to wrap.
func binaryResult(op spv.Op, left, right scalar) (bits uint64, known bool) {
	x, y, signedX, signedY := left.bits, right.bits, left.signed(), right.signed()
	switch op {
	case spv.OpIAdd:
		return x + y, true
	case spv.OpISub:
		return x - y, true
	case spv.OpIMul:
		return x * y, true
	case spv.OpUDiv:
		return x / y, true
	case spv.OpSDiv:
		return uint64(signedX / signedY), true
	case spv.OpUMod:
		return x % y, true
	case spv.OpSRem, spv.OpSMod:
		rest := signedX % signedY
		if op == spv.OpSMod && rest != 0 && (rest < 0) != (signedY < 0) { // it takes the divisor's sign
			rest += signedY
		}
		return uint64(rest), true
	case spv.OpShiftRightLogical:
		return x >> y, true
	case spv.OpShiftRightArithmetic:
		return uint64(signedX >> y), true
	case spv.OpShiftLeftLogical:
		return x << y, true
	case spv.OpBitwiseOr, spv.OpLogicalOr:
		return x | y, true
	case spv.OpBitwiseXor:
		return x ^ y, true
	case spv.OpBitwiseAnd, spv.OpLogicalAnd:
		return x & y, true
	}
	holds, known := map[spv.Op]bool{
		spv.OpIEqual: x == y, spv.OpINotEqual: x != y, spv.OpLogicalEqual: x == y, spv.OpLogicalNotEqual: x != y,
		spv.OpUGreaterThan: x > y, spv.OpUGreaterThanEqual: x >= y, spv.OpULessThan: x < y, spv.OpULessThanEqual: x <= y,
		spv.OpSGreaterThan: signedX > signedY, spv.OpSGreaterThanEqual: signedX >= signedY,
		spv.OpSLessThan: signedX < signedY, spv.OpSLessThanEqual: signedX <= signedY,
	}[op]
	return bit(holds), known
}
