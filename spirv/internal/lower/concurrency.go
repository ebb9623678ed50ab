package lower

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// forms holds a builtin's opcode for unsigned operands, and for the others where that differs.
type forms struct {
	unsigned, signed, float spv.Op
	operation               spv.GroupOperation
}

var concurrent = [sem.BuiltinCount]forms{
	sem.AtomicLoad:     {unsigned: spv.OpAtomicLoad},
	sem.AtomicStore:    {unsigned: spv.OpAtomicStore},
	sem.AtomicAdd:      {unsigned: spv.OpAtomicIAdd},
	sem.AtomicSub:      {unsigned: spv.OpAtomicISub},
	sem.AtomicMax:      {unsigned: spv.OpAtomicUMax, signed: spv.OpAtomicSMax},
	sem.AtomicMin:      {unsigned: spv.OpAtomicUMin, signed: spv.OpAtomicSMin},
	sem.AtomicAnd:      {unsigned: spv.OpAtomicAnd},
	sem.AtomicOr:       {unsigned: spv.OpAtomicOr},
	sem.AtomicXor:      {unsigned: spv.OpAtomicXor},
	sem.AtomicExchange: {unsigned: spv.OpAtomicExchange},

	sem.TextureAtomicAdd: {unsigned: spv.OpAtomicIAdd},
	sem.TextureAtomicMax: {unsigned: spv.OpAtomicUMax, signed: spv.OpAtomicSMax},
	sem.TextureAtomicMin: {unsigned: spv.OpAtomicUMin, signed: spv.OpAtomicSMin},
	sem.TextureAtomicAnd: {unsigned: spv.OpAtomicAnd},
	sem.TextureAtomicOr:  {unsigned: spv.OpAtomicOr},
	sem.TextureAtomicXor: {unsigned: spv.OpAtomicXor},

	sem.SubgroupAdd:            {spv.OpGroupNonUniformIAdd, 0, spv.OpGroupNonUniformFAdd, spv.Reduce},
	sem.SubgroupExclusiveAdd:   {spv.OpGroupNonUniformIAdd, 0, spv.OpGroupNonUniformFAdd, spv.ExclusiveScan},
	sem.SubgroupInclusiveAdd:   {spv.OpGroupNonUniformIAdd, 0, spv.OpGroupNonUniformFAdd, spv.InclusiveScan},
	sem.SubgroupMul:            {spv.OpGroupNonUniformIMul, 0, spv.OpGroupNonUniformFMul, spv.Reduce},
	sem.SubgroupExclusiveMul:   {spv.OpGroupNonUniformIMul, 0, spv.OpGroupNonUniformFMul, spv.ExclusiveScan},
	sem.SubgroupInclusiveMul:   {spv.OpGroupNonUniformIMul, 0, spv.OpGroupNonUniformFMul, spv.InclusiveScan},
	sem.SubgroupMin:            {spv.OpGroupNonUniformUMin, spv.OpGroupNonUniformSMin, spv.OpGroupNonUniformFMin, spv.Reduce},
	sem.SubgroupMax:            {spv.OpGroupNonUniformUMax, spv.OpGroupNonUniformSMax, spv.OpGroupNonUniformFMax, spv.Reduce},
	sem.SubgroupAnd:            {unsigned: spv.OpGroupNonUniformBitwiseAnd},
	sem.SubgroupOr:             {unsigned: spv.OpGroupNonUniformBitwiseOr},
	sem.SubgroupXor:            {unsigned: spv.OpGroupNonUniformBitwiseXor},
	sem.SubgroupAll:            {unsigned: spv.OpGroupNonUniformAll},
	sem.SubgroupAny:            {unsigned: spv.OpGroupNonUniformAny},
	sem.SubgroupBallot:         {unsigned: spv.OpGroupNonUniformBallot},
	sem.SubgroupElect:          {unsigned: spv.OpGroupNonUniformElect},
	sem.SubgroupBroadcast:      {unsigned: spv.OpGroupNonUniformBroadcast},
	sem.SubgroupBroadcastFirst: {unsigned: spv.OpGroupNonUniformBroadcastFirst},
	sem.SubgroupShuffle:        {unsigned: spv.OpGroupNonUniformShuffle},
	sem.SubgroupShuffleXor:     {unsigned: spv.OpGroupNonUniformShuffleXor},
	sem.SubgroupShuffleUp:      {unsigned: spv.OpGroupNonUniformShuffleUp},
	sem.SubgroupShuffleDown:    {unsigned: spv.OpGroupNonUniformShuffleDown},
	sem.QuadBroadcast:          {unsigned: spv.OpGroupNonUniformQuadBroadcast},
	sem.QuadSwapX:              {unsigned: spv.OpGroupNonUniformQuadSwap},
	sem.QuadSwapY:              {unsigned: spv.OpGroupNonUniformQuadSwap},
	sem.QuadSwapDiagonal:       {unsigned: spv.OpGroupNonUniformQuadSwap},
}

func (f forms) of(t ir.TypeID) spv.Op {
	switch {
	case t.Float() && f.float != 0:
		return f.float
	case t.Signed() && f.signed != 0:
		return f.signed
	default:
		return f.unsigned
	}
}

func (l *lowerer) atomicBuiltin(e *sem.Expr) ir.Value {
	target := l.place(e.Args[0])
	operands := l.values(e.Args[1:])
	if target.typ.Has(types.HasFloatAtomic) {
		return l.watchedFloatAtomic(e, target, slices.Clone(operands))
	}
	if e.Builtin != sem.AtomicCompareExchangeWeak {
		return l.atomic(concurrent[e.Builtin].of(l.typeOf(target.typ)), target, operands...)
	}
	// SPIR-V's exchange is strong, so it happened exactly if the old value was the expected one.
	expected := operands[0]
	old := l.atomic(spv.OpAtomicCompareExchange, target, operands[1], expected)
	return l.Emit(ir.Construct, l.typeOf(e.Type), 0, old, l.Compare(ir.Equal, old, expected))
}

func (l *lowerer) barrier(e *sem.Expr) (loaded ir.Value) {
	switch e.Builtin {
	case sem.StorageBarrier:
		l.Barrier(spv.ScopeWorkgroup, spv.UniformMemory)
	case sem.TextureBarrier:
		l.Barrier(spv.ScopeWorkgroup, spv.ImageMemory)
	case sem.SubgroupBarrier:
		l.Barrier(spv.ScopeSubgroup, spv.WorkgroupMemory)
	case sem.WorkgroupUniformLoad:
		source := l.place(e.Args[0])
		l.Barrier(spv.ScopeWorkgroup, spv.WorkgroupMemory)
		if source.typ.Kind == types.KindAtomic {
			loaded = l.Bitcast(l.typeOf(e.Type), l.atomic(spv.OpAtomicLoad, source))
		} else {
			loaded = l.load(source)
		}
		fallthrough
	default:
		l.Barrier(spv.ScopeWorkgroup, spv.WorkgroupMemory)
	}
	return loaded
}

func (l *lowerer) subgroup(b sem.Builtin, t ir.TypeID, args []ir.Value) ir.Value {
	op := concurrent[b].of(t)
	if len(args) == 2 {
		args[1] = l.Bitcast(ir.U32, args[1])
	}
	// SPIR-V 1.3 broadcasts only from a constant lane.
	switch {
	case b >= sem.QuadSwapX:
		args = append(args, l.Uint(uint32(b-sem.QuadSwapX)))
	case b == sem.SubgroupBroadcast && !l.IsConstant(args[1]):
		op = spv.OpGroupNonUniformShuffle
	case b == sem.QuadBroadcast && !l.IsConstant(args[1]):
		quad := l.Binary(ir.And, l.Builtin(spv.SubgroupLocalInvocationID), l.Uint(^uint32(3)))
		op, args[1] = spv.OpGroupNonUniformShuffle, l.Binary(ir.Or, quad, l.BinaryConst(ir.And, args[1], 3))
	}
	return l.Emit(ir.Subgroup, t, uint64(concurrent[b].operation)<<32|uint64(op), args...)
}
