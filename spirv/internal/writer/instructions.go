package writer

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// forms holds an operation's opcode for each kind of operand.
type forms struct{ unsigned, signed, float, logical spv.Op }

var opcodes = [...]forms{
	ir.Add:       {spv.OpIAdd, 0, spv.OpFAdd, 0},
	ir.Sub:       {spv.OpISub, 0, spv.OpFSub, 0},
	ir.Mul:       {spv.OpIMul, 0, spv.OpFMul, 0},
	ir.Div:       {spv.OpUDiv, spv.OpSDiv, spv.OpFDiv, 0},
	ir.Rem:       {spv.OpUMod, 0, spv.OpFRem, 0},
	ir.Neg:       {0, 0, spv.OpFNegate, 0},
	ir.And:       {spv.OpBitwiseAnd, spv.OpBitwiseAnd, 0, spv.OpLogicalAnd},
	ir.Or:        {spv.OpBitwiseOr, spv.OpBitwiseOr, 0, spv.OpLogicalOr},
	ir.Xor:       {spv.OpBitwiseXor, spv.OpBitwiseXor, 0, 0},
	ir.Not:       {spv.OpNot, spv.OpNot, 0, spv.OpLogicalNot},
	ir.Shl:       {spv.OpShiftLeftLogical, 0, 0, 0},
	ir.Shr:       {spv.OpShiftRightLogical, spv.OpShiftRightArithmetic, 0, 0},
	ir.Equal:     {spv.OpIEqual, spv.OpIEqual, spv.OpFOrdEqual, spv.OpLogicalEqual},
	ir.Less:      {spv.OpULessThan, spv.OpSLessThan, spv.OpFOrdLessThan, 0},
	ir.LessEqual: {0, 0, spv.OpFOrdLessThanEqual, 0},
}

func (f forms) of(t ir.TypeID) spv.Op {
	switch {
	case t.Float():
		return f.float
	case t.Signed():
		return f.signed
	case t.Integer():
		return f.unsigned
	default:
		return f.logical
	}
}

// emit writes an instruction that has a result.
func (w *writer) emit(op spv.Op, t ir.TypeID, operands ...uint32) id {
	return w.emitTyped(op, w.typeID(t), operands...)
}

func (w *writer) emitTyped(op spv.Op, t id, operands ...uint32) id {
	result := w.newID()
	w.code = append(append(w.code, uint32(len(operands)+3)<<16|uint32(op), t, result), operands...)
	if w.options.Precise || w.exact {
		w.forbidContraction(op, operands, result)
	}
	return result
}

// with lists the words in first and then the ids of args. The list is good until the next call.
func (w *writer) with(args []ir.Value, first ...uint32) []uint32 {
	w.operands = append(w.operands[:0], first...)
	for _, arg := range args {
		w.operands = append(w.operands, w.value(arg))
	}
	return w.operands
}

func (w *writer) instruction(v ir.Value) id {
	inst, args := w.m.Insts[v], w.m.Args(v)
	t := inst.Type
	switch inst.Op {
	case ir.Min, ir.Max:
		return w.emit(spv.OpExtInst, t, w.with(args, w.glsl, uint32(extremum(inst.Op, t)))...)
	case ir.Select:
		operands := w.with(args)
		if lanes := t.Lanes(); w.m.TypeOf(args[0]).Lanes() != lanes {
			c := operands[0]
			operands[0] = w.emit(spv.OpCompositeConstruct, ir.Bool.Like(t), []id{c, c, c, c}[:lanes]...)
		}
		return w.emit(spv.OpSelect, t, operands...)
	case ir.Convert:
		return w.convert(t, args[0])
	case ir.Bitcast:
		return w.emit(spv.OpBitcast, t, w.value(args[0]))
	case ir.Construct:
		w.limit("parts in one value", len(args), maxInstructionWords-3)
		return w.emit(spv.OpCompositeConstruct, t, w.with(args)...)
	case ir.Extract:
		return w.emit(spv.OpCompositeExtract, t, w.value(args[0]), uint32(inst.Imm))
	case ir.Shuffle:
		x, picks := w.value(args[0]), uint32(inst.Imm)
		return w.emit(spv.OpVectorShuffle, t, []uint32{x, x, picks & 3, picks >> 2 & 3, picks >> 4 & 3, picks >> 6 & 3}[:2+t.Lanes()]...)
	case ir.Math:
		// Mesa 22.3 drops the abs of what it knows not to be negative, which may be -0.
		if spv.Ext(inst.Imm) == spv.FAbs && (w.options.AvoidFloatSignOps || w.options.Precise) {
			return w.changeSign(spv.OpBitwiseAnd, args[0])
		}
		if spv.Ext(inst.Imm) == spv.Fma && w.needsVeils(ir.Mul, t) {
			return w.emit(spv.OpExtInst, t, append([]id{w.glsl, uint32(spv.Fma)}, w.veiled(args, false)...)...)
		}
		return w.emit(spv.OpExtInst, t, w.with(args, w.glsl, uint32(inst.Imm))...)
	case ir.Native:
		if spv.Op(inst.Imm) == spv.OpVectorExtractDynamic {
			// NVIDIA's driver (580) crashes if it finds the index to be out of range, even in code that never runs.
			last := w.m.Uint(uint32(w.m.TypeOf(args[0]).Lanes() - 1))
			index := w.emit(spv.OpExtInst, ir.U32, w.glsl, uint32(spv.UMin), w.value(args[1]), w.value(last))
			return w.emit(spv.OpVectorExtractDynamic, t, w.value(args[0]), index)
		}
		return w.emit(spv.Op(inst.Imm), t, w.with(args)...)
	case ir.Builtin:
		return w.builtin(spv.BuiltIn(inst.Imm))
	case ir.ArrayLength:
		return w.arrayLength(args[0])
	case ir.Load:
		return w.load(args, t)
	case ir.Store:
		last := len(args) - 1
		pointer := w.address(args[:last], w.m.TypeOf(args[last]))
		w.code.put(spv.OpStore, w.withAccess(args[0], spv.AccessMakeAvailable, pointer, w.value(args[last]))...)
		return 0
	case ir.LoadTile, ir.StoreTile:
		return w.tileAccess(v)
	case ir.Tile:
		return w.tileOperation(spv.Op(inst.Imm), t, args)
	case ir.Atomic:
		return w.atomic(spv.Op(inst.Imm), t, args)
	case ir.ImageQuery:
		return w.imageQuery(spv.Op(inst.Imm), t, args[0])
	case ir.ImageRead:
		return w.imageRead(v)
	case ir.ImageWrite:
		w.imageWrite(args)
		return 0
	case ir.ImageAtomic:
		w.imageAtomic(spv.Op(inst.Imm), args[0], args[1], args[2])
		return 0
	case ir.Subgroup:
		return w.subgroup(spv.Op(inst.Imm), spv.GroupOperation(inst.Imm>>32), t, args)
	case ir.Barrier, ir.TileBarrier:
		scope, semantics := w.uint(uint32(inst.Imm>>32)), w.uint(uint32(w.barrierSemantics(spv.Semantics(inst.Imm))))
		if spv.Scope(inst.Imm>>32) == spv.ScopeSubgroup {
			w.require(spv.CapGroupNonUniform)
			if w.options.LockstepSubgroups {
				w.code.put(spv.OpMemoryBarrier, scope, semantics)
				return 0
			}
		}
		w.code.put(spv.OpControlBarrier, scope, scope, semantics)
		return 0
	case ir.Print:
		return w.print(w.m.Prints[inst.Imm], args)
	case ir.Call:
		return w.emit(spv.OpFunctionCall, t, w.with(args, w.funcs[inst.Imm])...)
	default:
		return w.arithmetic(inst.Op, t, args)
	}
}

func extremum(op ir.Op, t ir.TypeID) spv.Ext {
	pair := [2]spv.Ext{spv.UMin, spv.UMax}
	if t.Float() {
		// These return the other operand when one is NaN, as WGSL asks.
		pair = [2]spv.Ext{spv.NMin, spv.NMax}
	} else if t.Signed() {
		pair = [2]spv.Ext{spv.SMin, spv.SMax}
	}
	return pair[op-ir.Min]
}

func (w *writer) arithmetic(op ir.Op, t ir.TypeID, args []ir.Value) id {
	from := w.m.TypeOf(args[0])
	switch opcode := opcodes[op].of(from); {
	case op == ir.Neg && w.options.AvoidFloatSignOps:
		return w.changeSign(spv.OpBitwiseXor, args[0])
	case op == ir.Equal && from.Float() && args[0] == args[1]:
		return w.isNumber(args[0])
	case w.needsVeils(op, from):
		return w.emit(opcode, t, w.veiled(args, op == ir.Mul)...)
	case opcode != 0:
		return w.emit(opcode, t, w.with(args)...)
	case op == ir.Rem:
		// OpSRem and OpSMod are undefined for a negative operand, and NVIDIA's driver acts on that.
		quotient := w.emit(spv.OpSDiv, t, w.with(args)...)
		product := w.emit(spv.OpIMul, t.Unsigned(), w.emit(spv.OpBitcast, t.Unsigned(), quotient), w.unsigned(args[1]))
		return w.emit(spv.OpBitcast, t, w.emit(spv.OpISub, t.Unsigned(), w.unsigned(args[0]), product))
	default:
		// Some drivers take signed overflow to be impossible, and WGSL wraps.
		return w.emit(spv.OpBitcast, t, w.emit(opcodes[op].unsigned, t.Unsigned(), w.unsigned(args[0]), w.unsigned(args[1])))
	}
}

// unsigned gives the bits of a value as unsigned integers.
func (w *writer) unsigned(v ir.Value) id {
	t := w.m.TypeOf(v).Unsigned()
	if t == w.m.TypeOf(v) {
		return w.value(v)
	}
	if bits, ok := w.m.Bits(v); ok {
		return w.value(w.m.Const(t, bits))
	}
	return w.emit(spv.OpBitcast, t, w.value(v))
}

// isNumber writes x == x. A driver may assume that there is no NaN and fold that, but not a test of the bits.
func (w *writer) isNumber(x ir.Value) id {
	t := w.m.TypeOf(x)
	truth := ir.Bool.Like(t)
	if t.Scalar() != ir.F32 {
		return w.emit(spv.OpLogicalNot, truth, w.emit(spv.OpIsNan, truth, w.value(x)))
	}
	const magnitude, firstNaN = 0x7fffffff, 0x7f800001
	bits := w.emit(spv.OpBitwiseAnd, t.Unsigned(), w.unsigned(x), w.value(w.m.Const(t.Unsigned(), magnitude)))
	return w.emit(spv.OpULessThan, truth, bits, w.value(w.m.Const(t.Unsigned(), firstNaN)))
}

// changeSign flips a float's sign with OpBitwiseXor, or clears it with OpBitwiseAnd.
func (w *writer) changeSign(op spv.Op, x ir.Value) id {
	t := w.m.TypeOf(x)
	const sign = 1 << 31
	mask, rest := uint32(sign), uint32(0)
	if op == spv.OpBitwiseAnd {
		mask, rest = ^mask, ^rest
	}
	onWords := func(as ir.TypeID, value id, mask ir.Value) id {
		words := w.m.TypeOf(mask)
		return w.emit(spv.OpBitcast, as, w.emit(op, words, w.emit(spv.OpBitcast, words, value), w.value(mask)))
	}
	switch t.Scalar() {
	case ir.F32:
		return onWords(t, w.value(x), w.m.Const(t.Unsigned(), uint64(mask)))
	case ir.F16:
		// The device need not have 16-bit integers, and widening is exact.
		wide := ir.F32.Like(t)
		widened := w.emit(spv.OpFConvert, wide, w.value(x))
		return w.emit(spv.OpFConvert, t, onWords(wide, widened, w.m.Const(wide.Unsigned(), uint64(mask))))
	}
	// Nor need it have 64-bit ones.
	halves := w.m.ConstComposite(ir.U32.Vector(2), []ir.Value{w.m.Uint(rest), w.m.Uint(mask)})
	if t.Lanes() == 1 {
		return onWords(t, w.value(x), halves)
	}
	parts := make([]id, t.Lanes())
	for i := range parts {
		parts[i] = onWords(ir.F64, w.emit(spv.OpCompositeExtract, ir.F64, w.value(x), uint32(i)), halves)
	}
	return w.emit(spv.OpCompositeConstruct, t, parts...)
}

func (w *writer) convert(to ir.TypeID, x ir.Value) id {
	from := w.m.TypeOf(x)
	switch {
	case from.Float():
		return w.emit(forms{spv.OpConvertFToU, spv.OpConvertFToS, spv.OpFConvert, 0}.of(to), to, w.value(x))
	case to.Float():
		return w.emit(forms{unsigned: spv.OpConvertUToF, signed: spv.OpConvertSToF}.of(from), to, w.value(x))
	case from.Signed():
		return w.emit(spv.OpSConvert, to, w.value(x))
	case to.Signed():
		return w.emit(spv.OpBitcast, to, w.emit(spv.OpUConvert, to.Unsigned(), w.value(x)))
	default:
		return w.emit(spv.OpUConvert, to, w.value(x))
	}
}

// address gives a pointer to the t at the end of path, which is a variable and indices.
func (w *writer) address(path []ir.Value, t ir.TypeID) id {
	root, class := w.value(path[0]), spv.Function
	if variable := w.m.Variable(path[0]); variable != nil {
		class = variable.Class
	}
	w.limit("indices in one access", len(path), maxIndices)
	switch {
	case w.wrapped(path[0]):
		return w.emitTyped(spv.OpAccessChain, w.pointer(class, w.typeID(t)), w.with(path[1:], root, w.uint(0))...)
	case len(path) > 1:
		return w.emitTyped(spv.OpAccessChain, w.pointer(class, w.typeID(t)), w.with(path[1:], root)...)
	default:
		return root
	}
}

func (w *writer) atomic(op spv.Op, t ir.TypeID, args []ir.Value) id {
	split := len(args) - ir.AtomicOperands(op)
	if op == spv.OpAtomicStore {
		t = w.m.TypeOf(args[split])
	}
	reach, wide := spv.ScopeDevice, &w.out.BufferAtomics64
	if w.m.Variable(args[0]).Class == spv.Workgroup {
		reach, wide = spv.ScopeWorkgroup, &w.out.WorkgroupAtomics64
	}
	if t.Bits() == 64 {
		w.require(spv.CapInt64Atomics)
		*wide = true
	}
	if op == spv.OpAtomicFAddEXT {
		w.require(spv.CapAtomicFloat32Add)
	}
	pointer, scope, relaxed := w.address(args[:split], t), w.uint(uint32(reach)), w.uint(uint32(w.atomicSemantics(args[0])))
	switch op {
	case spv.OpAtomicStore:
		w.code.put(op, w.with(args[split:], pointer, scope, relaxed)...)
		return 0
	case spv.OpAtomicCompareExchange:
		return w.emit(op, t, w.with(args[split:], pointer, scope, relaxed, relaxed)...)
	default:
		return w.emit(op, t, w.with(args[split:], pointer, scope, relaxed)...)
	}
}

func (w *writer) subgroup(op spv.Op, operation spv.GroupOperation, t ir.TypeID, args []ir.Value) id {
	w.require(spv.CapGroupNonUniform)
	w.out.WideSubgroups = w.out.WideSubgroups || t.Bits() != 32
	scope := w.uint(uint32(spv.ScopeSubgroup))
	switch {
	case op >= spv.OpGroupNonUniformQuadBroadcast:
		w.require(spv.CapGroupNonUniformQuad)
	case op >= spv.OpGroupNonUniformIAdd:
		w.require(spv.CapGroupNonUniformArithmetic)
		return w.emit(op, t, w.with(args, scope, uint32(operation))...)
	case op >= spv.OpGroupNonUniformShuffleUp:
		w.require(spv.CapGroupNonUniformRelative)
	case op >= spv.OpGroupNonUniformShuffle:
		w.require(spv.CapGroupNonUniformShuffle)
	case op >= spv.OpGroupNonUniformBroadcast:
		w.require(spv.CapGroupNonUniformBallot)
	case op >= spv.OpGroupNonUniformAll:
		w.require(spv.CapGroupNonUniformVote)
	}
	return w.emit(op, t, w.with(args, scope)...)
}
