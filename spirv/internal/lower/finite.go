package lower

// Finite checks. An operation is at fault if its result ranks above all of its operands, where a NaN ranks above an
// infinity and that above any number. So a value that is only passed on is never blamed, and a mask of -inf can be used.
//
// Each watched function does what the plain one does, and adds its check only under Options.Finite. Those that load
// also leave the marks of race checks.

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/trapdetail"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// reach says which components of its operands each component of a result depends on.
type reach uint8

const (
	sameComponent reach = iota
	allComponents
)

// watching reports whether values of type t are checked.
func (l *lowerer) watching(t ir.TypeID) bool {
	return l.options.Finite && (t.Float() || l.Types[t].Kind == ir.MatrixKind)
}

func (l *lowerer) watchedBinary(op sem.Op, x, y ir.Value, span diag.Span) ir.Value {
	if l.IsTile(x) || l.IsTile(y) {
		return l.tileArithmetic(op, x, y, span)
	}
	result := l.binary(op, x, y, span)
	if l.watching(l.TypeOf(result)) {
		left, right := l.Types[l.TypeOf(x)].Kind, l.Types[l.TypeOf(y)].Kind
		uses := sameComponent
		if op == sem.OpMul && (left == ir.MatrixKind || right == ir.MatrixKind) && left != ir.ScalarKind && right != ir.ScalarKind {
			uses = allComponents
		}
		l.watch(result, span, uses, x, y)
	}
	return result
}

func (l *lowerer) watchedConvert(to ir.TypeID, x ir.Value, span diag.Span) ir.Value {
	if l.IsTile(x) {
		return l.convertTile(to, x, span)
	}
	result := l.convert(to, x)
	if !l.watching(to) {
		return result
	}
	from, made := l.TypeOf(l.scalars(x)[0]), l.TypeOf(l.scalars(result)[0])
	if from.Float() && from.Bits() > made.Bits() || from.Integer() && made == ir.F16 {
		l.watch(result, span, sameComponent, x)
	}
	return result
}

// watchedBuiltin is applyBuiltin, and needs Options.Finite.
func (l *lowerer) watchedBuiltin(e *sem.Expr, args []ir.Value) ir.Value {
	t := l.typeOf(e.Type)
	result := l.applyBuiltin(e, t, slices.Clone(args))
	switch b := e.Builtin; {
	case b == sem.Pack2x16float:
		l.watch(l.packedRanks(result), e.Span, sameComponent, args...)
	case b == sem.Frexp || b == sem.Modf:
		l.watch(l.Extract(result, 0), e.Span, sameComponent, args...)
	case !l.watching(t):
	case b >= sem.Unpack2x16float && b <= sem.Unpack4x8unorm:
		l.watchBits(result, e.Span)
	case b >= sem.SubgroupAdd && b <= sem.SubgroupInclusiveMul:
		l.watch(result, e.Span, sameComponent, l.byLane(t, l.largestInSubgroup, args[0]))
	case b.IsSubgroup() || slices.Contains(passOn, b):
	case slices.Contains(mixComponents, b):
		l.watch(result, e.Span, allComponents, args...)
	default:
		l.watch(result, e.Span, sameComponent, args...)
	}
	return result
}

var (
	// passOn lists the builtins whose results cannot rank above their operands.
	passOn = []sem.Builtin{sem.Abs, sem.Ceil, sem.Clamp, sem.FaceForward, sem.Floor, sem.Max, sem.Min, sem.Round, sem.Saturate, sem.Select,
		sem.Sign, sem.Step, sem.Transpose, sem.Trunc}
	mixComponents = []sem.Builtin{sem.Cross, sem.Determinant, sem.Distance, sem.Dot, sem.Length, sem.Normalize, sem.Reflect, sem.Refract}
)

// largestInSubgroup gives about the largest magnitude that a float has in any active invocation of the subgroup.
func (l *lowerer) largestInSubgroup(x ir.Value) ir.Value {
	own, _ := l.magnitude(x)
	most := l.subgroup(sem.SubgroupMax, ir.U32, []ir.Value{own})
	switch t := l.TypeOf(x); t {
	case ir.F16:
		return l.Extract(l.Bitcast(t.Vector(2), most), 0)
	case ir.F64:
		return l.Bitcast(t, l.Emit(ir.Construct, ir.U32.Vector(2), 0, l.Uint(0), most))
	default:
		return l.Bitcast(t, most)
	}
}

func (l *lowerer) watchedFloatAtomic(e *sem.Expr, target place, operands []ir.Value) ir.Value {
	result := l.floatAtomic(e.Builtin, l.typeOf(e.Type), target, operands...)
	if !l.options.Finite {
		return result
	}
	switch e.Builtin {
	case sem.AtomicAdd:
		l.watch(l.Binary(ir.Add, result, operands[0]), e.Span, sameComponent, result, operands[0])
	case sem.AtomicSub:
		l.watch(l.Binary(ir.Sub, result, operands[0]), e.Span, sameComponent, result, operands[0])
	case sem.AtomicLoad:
		l.watchLoaded(result, target, e.Span)
	}
	return result
}

// watch traps if a component of result ranks above all that it was computed from.
func (l *lowerer) watch(result ir.Value, span diag.Span, uses reach, operands ...ir.Value) {
	results := l.scalars(result)
	// All but this test is off the common path.
	l.Unless(l.allOf(results, func(x ir.Value) ir.Value { return l.hasRank(x, trapdetail.Finite) }), func() {
		components := make([][]ir.Value, len(operands))
		for i, operand := range operands {
			if components[i] = l.scalars(operand); uses == allComponents {
				components[i] = []ir.Value{l.largest(components[i])}
			}
		}
		// The components are taken from the last, so that the first one at fault is reported.
		fault, blamed := l.Uint(uint32(trapdetail.Finite)), make([]ir.Value, len(operands))
		for lane, made := range slices.Backward(results) {
			given := l.Uint(uint32(trapdetail.Finite))
			for _, each := range components {
				given = l.Binary(ir.Max, given, l.rank(each[lane%len(each)]))
			}
			rank := l.rank(made)
			atFault := l.Compare(ir.Less, given, rank)
			fault = l.Select(atFault, rank, fault)
			for i, each := range components {
				if operand := each[lane%len(each)]; blamed[i] == 0 || len(each) == 1 {
					blamed[i] = operand
				} else {
					blamed[i] = l.Select(atFault, operand, blamed[i])
				}
			}
		}
		l.When(l.Compare(ir.Less, l.Uint(uint32(trapdetail.Finite)), fault), func() { l.trapNotFinite(span, fault, blamed) })
	})
}

func (l *lowerer) allOf(values []ir.Value, test func(ir.Value) ir.Value) ir.Value {
	all := test(values[0])
	for _, v := range values[1:] {
		all = l.Binary(ir.And, all, test(v))
	}
	return all
}

func (l *lowerer) trapNotFinite(span diag.Span, rank ir.Value, operands []ir.Value) {
	details, forms := make([]ir.Value, trapdetail.OperandBits), uint32(len(operands))
	for i, operand := range operands {
		if l.TypeOf(operand) == ir.F64 {
			words := l.Bitcast(ir.U32.Vector(2), operand)
			details, forms = append(details, l.Extract(words, 0), l.Extract(words, 1)), forms|trapdetail.WideOperand(i)
		} else {
			details = append(details, l.Bitcast(ir.U32, l.convert(ir.F32, operand)), l.Uint(0))
		}
	}
	details[trapdetail.ResultRank], details[trapdetail.OperandForms] = rank, l.Uint(forms)
	l.Emit(ir.Trap, ir.Void, l.site(trapsidecar.NotFinite, span, l.program.Source.Slice(span)), append([]ir.Value{l.Uint(0), l.Uint(0)}, details...)...)
}

func (l *lowerer) watchedLoad(from place, span diag.Span) ir.Value {
	value := l.load(from)
	l.mark(ir.MarkRead, from, span)
	if l.options.Finite {
		l.watchLoaded(value, from, span)
	}
	return value
}

// watchedSwizzle checks only the components that it takes from a load. The others may hold anything.
func (l *lowerer) watchedSwizzle(e *sem.Expr) ir.Value {
	t, vector := l.typeOf(e.Type), e.Args[0]
	if !l.options.Finite && !l.options.Races || vector.Kind != sem.ExprLoad {
		return l.Emit(ir.Shuffle, t, uint64(e.Index), l.value(vector))
	}
	from := l.place(vector.Args[0])
	whole := l.load(from)
	for i := range e.Type.Lanes() {
		l.mark(ir.MarkRead, l.part(from, l.Uint(uint32(e.Lane(i))), vector.Type.Elem), vector.Span)
	}
	taken := l.Emit(ir.Shuffle, t, uint64(e.Index), whole)
	if l.options.Finite {
		l.watchLoaded(taken, from, e.Span)
	}
	return taken
}

// watchLoaded traps if a value from the host's memory holds a NaN. Any other was checked when it was made.
func (l *lowerer) watchLoaded(value ir.Value, from place, span diag.Span) {
	if l.IsOwn(from.root) || l.class(from.root) == spv.Workgroup {
		return
	}
	index, indexed := l.Uint(0), uint32(0)
	steps := l.stepsOf(from, nil)
	if at := slices.IndexFunc(steps, func(s step) bool { return s.of.Kind == types.KindArray }); at >= 0 {
		index, indexed = steps[at].index, 1
	}
	l.trapOnNaN(value, span, index, l.Uint(indexed))
}

// watchBits traps on a NaN that came through a sampler, or from an integer's bits, as when floats are stored packed.
// It gives the value back.
func (l *lowerer) watchBits(value ir.Value, span diag.Span) ir.Value {
	if l.options.Finite {
		l.trapOnNaN(value, span, l.Uint(0), l.Uint(0))
	}
	return value
}

func (l *lowerer) trapOnNaN(value ir.Value, span diag.Span, index, indexed ir.Value) {
	if found := l.holdsNaN(value); found != 0 {
		l.When(found, func() {
			l.Emit(ir.Trap, ir.Void, l.site(trapsidecar.NaNLoaded, span, l.program.Source.Slice(span)), index, l.Uint(0), indexed)
		})
	}
}

// holdsNaN tests every float in a value of any type. It gives 0 if there is none.
func (l *lowerer) holdsNaN(value ir.Value) (found ir.Value) {
	t := l.TypeOf(value)
	switch {
	case t.Numeric() && !t.Float():
		return 0
	case l.Types[t].Kind == ir.ScalarKind:
		return l.hasRank(value, trapdetail.NaN)
	case l.Types[t].Kind == ir.ArrayKind:
		elements, seen := l.NewLocal(t, value), l.NewLocal(ir.Bool, l.Truth(false))
		l.Count(l.Uint(0), l.Uint(l.Parts(t)), 1, func(i ir.Value) {
			if found = l.holdsNaN(l.Emit(ir.Load, l.Part(t, 0), 0, elements, i)); found != 0 {
				l.Store(seen, l.Binary(ir.Or, l.Load(seen), found))
			}
		})
		if found == 0 {
			return 0
		}
		return l.Load(seen)
	}
	for i := uint32(0); i < l.Parts(t) && !l.Full(); i++ {
		if part := l.holdsNaN(l.Extract(value, i)); found == 0 {
			found = part
		} else if part != 0 {
			found = l.Binary(ir.Or, found, part)
		}
	}
	return found
}
