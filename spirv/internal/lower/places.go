package lower

import (
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// The device's robustness is relied on only while an index can be capped to an element that lies below 4 GiB and
// still past the end of any binding.
const maxRobustExtent = 1 << 20

// place is a reference or a pointer: a variable and a way into it, whose indices may be out of bounds.
type place struct {
	root ir.Value
	last stepID
	// typ is, for a buffer, the smallest type that it has been passed as.
	typ *types.Type
	// view is set if the steps start from a view of the variable.
	view *view
}

// stepID indexes lowerer.steps, and is 0 for the variable itself.
type stepID int32

// step selects a part of a composite.
type step struct {
	previous stepID
	index    ir.Value // a u32
	of       *types.Type
}

func (l *lowerer) addStep(previous stepID, of *types.Type, index ir.Value) stepID {
	l.steps = append(l.steps, step{previous, index, of})
	return stepID(len(l.steps) - 1)
}

// part is the place, of type t, that an index selects in p.
func (l *lowerer) part(p place, index ir.Value, t *types.Type) place {
	return place{p.root, l.addStep(p.last, p.typ, index), t, p.view}
}

// stepsOf appends p's steps to an empty list, outermost first.
func (l *lowerer) stepsOf(p place, list []step) []step {
	for id := p.last; id != 0; id = l.steps[id].previous {
		list = append(list, l.steps[id])
	}
	slices.Reverse(list)
	return list
}

// place evaluates a reference or a pointer. Given a value, it finds or makes a copy in memory.
func (l *lowerer) place(e *sem.Expr) place {
	switch e.Kind {
	case sem.ExprVar:
		if e.Var.Kind == sem.VarGlobal {
			return place{root: l.globals[e.Var.Index], typ: e.Type}
		}
		if p := l.frame[e.Var.Index].place; p.root != 0 {
			return p
		}
	case sem.ExprAddress, sem.ExprDeref:
		return l.place(e.Args[0])
	case sem.ExprMember:
		return l.part(l.place(e.Args[0]), l.Uint(uint32(e.Index)), e.Type)
	case sem.ExprIndex:
		p := l.place(e.Args[0])
		return l.part(p, l.index(e, p), e.Type)
	case sem.ExprBuiltin:
		if e.Builtin.IsView() {
			return l.view(e)
		}
	}
	value := l.value(e)
	if !l.IsConstant(value) {
		return place{root: l.NewLocal(l.TypeOf(value), value), typ: e.Type}
	}
	if l.tables[value] == 0 {
		l.tables[value] = l.NewGlobal(l.TypeOf(value), ir.Variable{Class: spv.Private, Init: value, ReadOnly: true})
	}
	return place{root: l.tables[value], typ: e.Type}
}

// index evaluates the index of an ExprIndex as a u32, in which a negative one is out of bounds too.
// indexed is needed only for a runtime-sized array.
func (l *lowerer) index(e *sem.Expr, indexed place) ir.Value {
	index := l.value(e.Args[1])
	if t := l.TypeOf(index); t.Bits() == 16 {
		index = l.convert(ir.I32, index)
	}
	index = l.Bitcast(l.TypeOf(index).Unsigned(), index)
	if l.TypeOf(index) == ir.U64 {
		if bits, ok := l.Bits(index); ok {
			index = l.Uint(uint32(min(bits, math.MaxUint32)))
		} else {
			index = l.Emit(ir.Convert, ir.U32, 0, l.BinaryConst(ir.Min, index, math.MaxUint32))
		}
	}
	if of := e.Args[0]; l.options.Checked && !l.inBounds(of.Type, index) {
		length := l.length(indexed, of.Type)
		l.Unless(l.Compare(ir.Less, index, length), func() {
			l.Emit(ir.Trap, ir.Void, l.site(trapsidecar.OutOfBounds, e.Span, l.program.Source.Slice(of.Span)), index, length)
		})
	}
	return index
}

// inBounds reports whether index is a constant that is certain to select a part of t.
func (l *lowerer) inBounds(t *types.Type, index ir.Value) bool {
	bits, ok := l.Bits(index)
	return ok && bits < uint64(t.Parts())
}

// length counts the parts of a t that is on the way to p.
func (l *lowerer) length(p place, t *types.Type) ir.Value {
	switch {
	case t.Len != 0:
		return l.Uint(t.Len)
	case p.view != nil:
		return p.view.length
	default:
		return l.Emit(ir.ArrayLength, ir.U32, 0, p.root)
	}
}

// purpose is what a place is resolved for.
type purpose uint8

const (
	forStore purpose = iota
	forGuardedLoad
	// forTile leaves nothing to the device, whose robustness does not cover subgroup matrices.
	forTile
	// forLoad replaces each bad index with 0, so that the path may be read even if the guard fails.
	forLoad
)

// resolve checks a place's indices. The path may be accessed if guard holds, or if guard is 0.
func (l *lowerer) resolve(p place, use purpose, room []ir.Value) (to path, guard ir.Value) {
	var list [8]step
	steps := l.stepsOf(p, list[:0])
	to = l.pathTo(p.root, p.typ, room)
	if len(steps) > 0 {
		to.typ = steps[0].of
	}
	if p.view != nil {
		to.offset, guard = p.view.offset, p.view.fits
	}
	if l.class(p.root) == spv.PushConstant && slices.ContainsFunc(steps, func(s step) bool { return !l.IsConstant(s.index) }) {
		// Vulkan lets only uniform indices into push constants.
		to = l.pathTo(l.NewLocal(l.typeOf(to.typ), l.read(to)), to.typ, room)
	}
	for _, s := range steps {
		index := s.index
		switch most, robust := l.robustLimit(p, s.of, use); {
		case l.inBounds(s.of, index):
		case robust:
			index = l.BinaryConst(ir.Min, index, most)
		default:
			ok := l.Compare(ir.Less, index, l.length(p, s.of))
			if use == forLoad {
				index = l.Select(ok, index, l.Uint(0))
			}
			if guard != 0 {
				ok = l.Binary(ir.And, guard, ok)
			}
			guard = ok
		}
		to = l.descend(to, index)
	}
	return to, guard
}

// robustLimit reports whether the device checks indices into t, and the largest whose byte offset does not wrap.
// Atomics are never left to it, as their results out of bounds are undefined. Nor are loads from a writable buffer:
// Mesa hands them the value of an earlier store to the same index, though that store was dropped.
func (l *lowerer) robustLimit(p place, t *types.Type, use purpose) (most uint64, ok bool) {
	if !l.options.RobustBuffers || use == forTile || p.view != nil || t.Kind != types.KindArray || t.Len != 0 || t.Has(types.HasAtomic) ||
		use != forStore && !l.Variable(p.root).ReadOnly {
		return 0, false
	}
	offset, stride := l.RuntimeArray(l.TypeOf(p.root))
	// A binding ends at a whole word. Unless the last element does too, the start of the next is still inside it.
	return (1<<32-uint64(offset))/uint64(stride) - 1, stride <= maxRobustExtent && offset%4 == 0 && stride%4 == 0
}

func (l *lowerer) class(root ir.Value) spv.StorageClass {
	if variable := l.Variable(root); variable != nil {
		return variable.Class
	}
	return spv.Function
}

// load reads a place, and gives zero if it is out of bounds.
func (l *lowerer) load(p place) ir.Value {
	t := l.typeOf(p.typ)
	var room [8]ir.Value
	if !t.Numeric() || p.view != nil && p.typ.Size > p.view.sureBytes {
		from, guard := l.resolve(p, forGuardedLoad, room[:0])
		return l.guarded(guard, t, func() ir.Value { return l.read(from) })
	}
	// Without a branch, drivers can still unroll, batch loads and keep arrays in registers.
	if p.view != nil {
		from, guard := l.resolve(p, forGuardedLoad, room[:0])
		from.offset = l.Select(guard, from.offset, l.Uint(0))
		return l.Select(guard, l.read(from), l.Zero(t))
	}
	from, guard := l.resolve(p, forLoad, room[:0])
	if guard == 0 {
		return l.read(from)
	}
	return l.Select(guard, l.read(from), l.Zero(t))
}

// store writes a place, unless it is out of bounds.
func (l *lowerer) store(p place, value ir.Value) {
	var room [8]ir.Value
	to, guard := l.resolve(p, forStore, room[:0])
	l.guarded(guard, ir.Void, func() ir.Value {
		l.write(to, value)
		return 0
	})
}

// atomic applies an atomic operation to a place, and gives zero if that is out of bounds.
func (l *lowerer) atomic(op spv.Op, p place, operands ...ir.Value) ir.Value {
	t := l.typeOf(p.typ)
	if op == spv.OpAtomicStore {
		t = ir.Void
	}
	to, guard := l.resolve(p, forStore, nil)
	return l.guarded(guard, t, func() ir.Value { return l.Emit(ir.Atomic, t, uint64(op), append(to.args, operands...)...) })
}

// guarded runs what access emits only if guard holds or is 0, and otherwise gives the zero value of t.
func (l *lowerer) guarded(guard ir.Value, t ir.TypeID, access func() ir.Value) ir.Value {
	if guard == 0 {
		return access()
	}
	mark := l.Open()
	result := access()
	if t == ir.Void {
		return l.EmitRegion(ir.If, t, []ir.Block{l.Close(mark, 0), {}}, guard)
	}
	return l.EmitRegion(ir.If, t, []ir.Block{l.Close(mark, result), {Result: l.Zero(t)}}, guard)
}
