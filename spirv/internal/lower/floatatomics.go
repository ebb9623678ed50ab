package lower

import (
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// An atomic<f32> is declared as a float if the device can do all that the shader does with any of them. Otherwise it is
// declared as a u32 that holds the bits, since SPIR-V can compare and exchange only integers, and needs no feature.

// canUseFloatAtomics makes that choice. Precise code never can: a device's own addition may flush denormals.
func (l *lowerer) canUseFloatAtomics() bool {
	used := false
	for _, v := range l.program.Globals {
		if !v.Used || !v.Type.Has(types.HasFloatAtomic) {
			continue
		}
		if used = true; v.Space == types.Storage && !l.options.BufferFloatAtomics || v.Space == types.Workgroup && !l.options.WorkgroupFloatAtomics {
			return false
		}
	}
	if !used || l.options.Precise {
		return false
	}
	compares := false
	note := func(e *sem.Expr) {
		switch e.Builtin {
		case sem.AtomicMin, sem.AtomicMax, sem.AtomicCompareExchangeWeak:
			compares = compares || e.Args[1].Type == types.F32
		}
	}
	for _, f := range l.program.Funcs {
		sem.EachStmt(f.Body, func(s *sem.Stmt) { s.EachExpr(note) })
	}
	return !compares
}

// floatAtomic applies an atomic function, whose result is a t, to an atomic f32.
func (l *lowerer) floatAtomic(b sem.Builtin, t ir.TypeID, target place, operands ...ir.Value) ir.Value {
	held := l.typeOf(target.typ)
	switch b {
	case sem.AtomicLoad:
		return l.Bitcast(t, l.atomic(spv.OpAtomicLoad, target))
	case sem.AtomicStore:
		return l.atomic(spv.OpAtomicStore, target, l.Bitcast(held, operands[0]))
	case sem.AtomicExchange:
		return l.Bitcast(t, l.atomic(spv.OpAtomicExchange, target, l.Bitcast(held, operands[0])))
	case sem.AtomicCompareExchangeWeak:
		expected := l.Bitcast(held, operands[0])
		old := l.atomic(spv.OpAtomicCompareExchange, target, l.Bitcast(held, operands[1]), expected)
		return l.Emit(ir.Construct, t, 0, l.Bitcast(ir.F32, old), l.Compare(ir.Equal, old, expected))
	}
	x := operands[0]
	if b == sem.AtomicSub {
		x = l.negate(x)
	}
	if l.nativeFloatAtomics {
		return l.atomic(spv.OpAtomicFAddEXT, target, x)
	}
	to, guard := l.resolve(target, forStore, nil)
	return l.guarded(guard, t, func() ir.Value {
		return l.exchangeUntilDone(slices.Clip(to.args), func(old ir.Value) ir.Value {
			switch b {
			case sem.AtomicMin:
				return l.extremum(ir.Min, old, x)
			case sem.AtomicMax:
				return l.extremum(ir.Max, old, x)
			default:
				return l.Binary(ir.Add, old, x)
			}
		})
	})
}

// exchangeUntilDone replaces the float whose bits are at a path with a function of it, and gives the old one.
//
// The loop compares bits, so it ends on a NaN too. It repeats only because another invocation has succeeded, so it has no
// LoopPass: contention is not a runaway loop.
func (l *lowerer) exchangeUntilDone(path []ir.Value, update func(old ir.Value) ir.Value) ir.Value {
	atomic := func(op spv.Op, operands ...ir.Value) ir.Value {
		return l.Emit(ir.Atomic, ir.U32, uint64(op), append(path, operands...)...)
	}
	// Success is noted as a number that is new in each call. A flag would not do: when lavapipe cuts a loop short, the
	// variables that the loop sets keep what they had at its previous end.
	serial := l.nextFloatUpdate()
	seen, done := l.NewLocal(ir.U32, atomic(spv.OpAtomicLoad)), l.NewLocal(ir.U32, l.Uint(0))
	attempt := l.Block(func() {
		old := l.Load(seen)
		updated := l.Bitcast(ir.U32, update(l.Bitcast(ir.F32, old)))
		// Most calls of min and max change nothing, and so need not queue for the memory.
		l.Unless(l.Compare(ir.Equal, updated, old), func() { l.Store(seen, atomic(spv.OpAtomicCompareExchange, updated, old)) })
		succeeded := l.Compare(ir.Equal, l.Load(seen), old)
		l.Store(done, l.Select(succeeded, serial, l.Uint(0)))
		l.BreakUnless(l.Not(succeeded))
	})
	l.EmitRegion(ir.Loop, ir.Void, []ir.Block{attempt, {}})
	// Only a driver with a limit on loops gets here. Code for any device has no trap for that, and a NaN is better than
	// a sum that lacks a term.
	l.Unless(l.Compare(ir.Equal, l.Load(done), serial), func() {
		atomic(spv.OpAtomicExchange, l.Bitcast(ir.U32, l.float(ir.F32, math.NaN())))
	})
	return l.Bitcast(ir.F32, l.Load(seen))
}

// nextFloatUpdate counts the invocation's loops of compare-exchange, from 1.
func (l *lowerer) nextFloatUpdate() ir.Value {
	if l.floatUpdates == 0 {
		l.floatUpdates = l.NewGlobal(ir.U32, ir.Variable{Name: "float_updates", Class: spv.Private, Init: l.Uint(0)})
	}
	serial := l.BinaryConst(ir.Add, l.Load(l.floatUpdates), 1)
	l.Store(l.floatUpdates, serial)
	return serial
}
