package reader

// Integer returns the value of an integer constant, taking specialization constants at their defaults.
func (b *Binary) Integer(id uint32) (uint32, error) {
	value, ok := b.integers[id]
	if !ok {
		return 0, Unsupported("a size that is not a simple integer constant",
			"freeze its specialization constants: spirv-opt --freeze-spec-const -O")
	}
	return value, nil
}

// evaluate folds a declaration whose operands have been folded before it.
func (b *Binary) evaluate(in Instruction) (value uint32, ok bool) {
	switch in.Op() {
	case OpConstant, OpSpecConstant:
		return in[3], b.definitions[in[1]].Op() == OpTypeInt && in.Word(4) == 0
	case OpConstantTrue, OpSpecConstantTrue:
		return 1, true
	case OpConstantFalse, OpSpecConstantFalse, OpConstantNull:
		return 0, true
	case OpSpecConstantOp:
		return b.evaluateOperation(Opcode(in[3]), in[4:])
	}
	return 0, false
}

func (b *Binary) evaluateOperation(op Opcode, operands Instruction) (value uint32, ok bool) {
	if op == OpCompositeExtract {
		value, ok = b.integers[b.component(operands[0], operands.Word(1))]
		return value, ok && len(operands) == 2
	}
	x, haveX := b.integers[operands[0]]
	y, haveY := b.integers[operands.Word(1)]
	if op == OpSelect && haveX && x == 0 {
		y, haveY = b.integers[operands.Word(2)]
	}
	if !haveX || !haveY {
		return 0, false
	}
	if op == OpSelect {
		return y, true
	}
	return fold(op, x, y)
}

// component returns the id of a composite constant's component, or 0.
func (b *Binary) component(composite, index uint32) uint32 {
	in := b.definitions[composite]
	if in.Op() != OpConstantComposite && in.Op() != OpSpecConstantComposite {
		return 0
	}
	return in.Word(3 + int(index))
}

func fold(op Opcode, x, y uint32) (value uint32, ok bool) {
	if y == 0 && op.within(OpUDiv, OpUMod) {
		return 0, false
	}
	switch op {
	case OpIAdd:
		return x + y, true
	case OpISub:
		return x - y, true
	case OpIMul:
		return x * y, true
	case OpUDiv:
		return x / y, true
	case OpSDiv:
		return uint32(int32(x) / int32(y)), true
	case OpUMod:
		return x % y, true
	case OpShiftRightLogical:
		return x >> y, true
	case OpShiftRightArithmetic:
		return uint32(int32(x) >> y), true
	case OpShiftLeftLogical:
		return x << y, true
	case OpBitwiseOr:
		return x | y, true
	case OpBitwiseXor:
		return x ^ y, true
	case OpBitwiseAnd:
		return x & y, true
	}
	holds, ok := map[Opcode]bool{
		OpIEqual: x == y, OpINotEqual: x != y,
		OpUGreaterThan: x > y, OpUGreaterThanEqual: x >= y, OpULessThan: x < y, OpULessThanEqual: x <= y,
		OpSGreaterThan: int32(x) > int32(y), OpSGreaterThanEqual: int32(x) >= int32(y),
		OpSLessThan: int32(x) < int32(y), OpSLessThanEqual: int32(x) <= int32(y),
	}[op]
	if holds {
		value = 1
	}
	return value, ok
}
