package lower

import (
	"encoding/binary"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// A function of at most this many statements and expressions, with no early return, is expanded where it is called.
// Drivers would do so anyway, and this lets range analysis see through helpers that compute an index.
const maxInlineCost = 32

// binding is what a name stands for. A var, a pointer or a handle has a place, and any other let or parameter a value.
// A value with an array inside has both, as SPIR-V can index dynamically only in memory.
type binding struct {
	value ir.Value
	place place
}

// instance is a function waiting to be lowered for one shape of pointer arguments.
type instance struct {
	source *sem.Func
	target *ir.Func
	// args are the first caller's, of which only the shapes of the places matter.
	args []binding
}

var builtinValues = [...]spv.BuiltIn{
	sem.LocalInvocationID: spv.LocalInvocationID, sem.LocalInvocationIndex: spv.LocalInvocationIndex,
	sem.GlobalInvocationID: spv.GlobalInvocationID, sem.WorkgroupID: spv.WorkgroupID, sem.NumWorkgroups: spv.NumWorkgroups,
	sem.SubgroupInvocationID: spv.SubgroupLocalInvocationID, sem.SubgroupSize: spv.SubgroupSize,
	sem.SubgroupID: spv.SubgroupID, sem.NumSubgroups: spv.NumSubgroups,
}

func (l *lowerer) input(which sem.BuiltinValue) ir.Value {
	id, scale := spv.WorkgroupID, [3]uint32{1, 1, 1}
	switch which {
	case sem.GlobalInvocationIndex:
		id, scale = spv.GlobalInvocationID, l.WorkgroupSize
	case sem.WorkgroupIndex:
	default:
		return l.Builtin(builtinValues[which])
	}
	position, groups := l.Builtin(id), l.Builtin(spv.NumWorkgroups)
	index := l.Extract(position, 2)
	for _, axis := range []uint32{1, 0} {
		extent := l.BinaryConst(ir.Mul, l.Extract(groups, axis), uint64(scale[axis]))
		index = l.Binary(ir.Add, l.Extract(position, axis), l.Binary(ir.Mul, extent, index))
	}
	return index
}

func (l *lowerer) entry() {
	source := l.program.Entry
	target := &ir.Func{Name: source.Name}
	l.AddFunc(target)
	l.frame = make([]binding, len(source.Locals))
	target.Body = l.Block(func() {
		l.zeroWorkgroupMemory()
		members := make([][]ir.Value, len(source.Params))
		for _, input := range l.program.Inputs {
			value := l.input(input.Value)
			if input.Member < 0 {
				l.frame[input.Param].value = value
				continue
			}
			if members[input.Param] == nil {
				members[input.Param] = make([]ir.Value, len(source.Params[input.Param].Type.Members))
			}
			members[input.Param][input.Member] = value
		}
		for i, parts := range members {
			if parts != nil {
				l.frame[i].value = l.Emit(ir.Construct, l.typeOf(source.Params[i].Type), 0, parts...)
			}
		}
		l.statements(source.Body)
	})
}

func (l *lowerer) instance(in instance) {
	l.frame = make([]binding, len(in.source.Locals))
	param := func(op ir.Op, t ir.TypeID) ir.Value {
		v := l.New(op, t, 0)
		in.target.Params = append(in.target.Params, v)
		return v
	}
	in.target.Body = l.Block(func() {
		for i, v := range in.source.Params {
			if !v.Type.IsIndirect() {
				l.bind(v, param(ir.Param, l.typeOf(v.Type)))
				continue
			}
			theirs := in.args[i].place
			own := place{root: theirs.root, typ: theirs.typ}
			if l.Variable(theirs.root) == nil {
				own.root = param(ir.RefParam, l.TypeOf(theirs.root))
			}
			if theirs.view != nil {
				own.view = &view{param(ir.Param, ir.U32), param(ir.Param, ir.U32), param(ir.Param, ir.Bool), theirs.view.typ, theirs.view.sureBytes}
			}
			for _, s := range l.stepsOf(theirs, nil) {
				if s.of.Kind != types.KindStruct {
					s.index = param(ir.Param, ir.U32)
				}
				own.last = l.addStep(own.last, s.of, s.index)
			}
			l.frame[i].place = own
		}
		l.statements(in.source.Body)
		if _, last := splitReturn(in.source.Body); in.target.Result != ir.Void && last == nil {
			// The source never gets here, but a loop that overruns its budget does.
			l.Emit(ir.Return, ir.Void, 0, l.Zero(in.target.Result))
		}
	})
}

// bind gives a let or a parameter its value.
func (l *lowerer) bind(v *sem.Var, value ir.Value) {
	b := binding{value: value}
	if l.holdsArray(v.Type) && !l.IsConstant(value) {
		// Copied here and not where it is indexed, which may be in a loop. An unread copy is removed later.
		b.place = place{root: l.NewLocal(l.TypeOf(value), value), typ: v.Type}
	}
	l.frame[v.Index] = b
}

func (l *lowerer) call(e *sem.Expr) ir.Value {
	f := e.Func
	args := make([]binding, len(e.Args))
	for i, arg := range e.Args {
		if arg.Type.IsIndirect() {
			args[i].place = l.place(arg)
			if to := f.Params[i].Type; to.PointsAtBuffer() && to.Elem.Len != 0 {
				args[i].place.typ = to.Elem
			}
		} else {
			args[i].value = l.value(arg)
		}
	}
	if l.inlineCost[f.Index] <= maxInlineCost {
		return l.inline(f, args)
	}
	shape := binary.AppendUvarint(make([]byte, 0, 32), uint64(f.Index))
	base := len(l.stack)
	for _, arg := range args {
		if arg.value != 0 {
			l.push(arg.value)
		} else {
			shape = l.passPointer(arg.place, shape)
		}
	}
	id, ok := l.instances[string(shape)]
	if !ok {
		target := &ir.Func{Name: f.Name, Result: l.typeOf(f.Result)}
		id = l.AddFunc(target)
		l.instances[string(shape)] = id
		l.queue = append(l.queue, instance{f, target, args})
	}
	return l.Emit(ir.Call, l.typeOf(f.Result), uint64(id), l.pop(base)...)
}

// passPointer pushes the arguments that stand for a pointer, and appends the rest of what it is to shape.
func (l *lowerer) passPointer(p place, shape []byte) []byte {
	if l.Variable(p.root) != nil {
		shape = binary.AppendVarint(shape, int64(p.root))
	} else {
		shape = binary.AppendVarint(shape, -int64(l.TypeOf(p.root)))
		l.push(p.root)
	}
	if v := p.view; v != nil {
		shape = binary.AppendUvarint(binary.AppendUvarint(shape, uint64(v.typ.ID)), uint64(v.sureBytes))
		l.stack = append(l.stack, v.offset, v.length, v.fits)
	} else if p.typ.Kind == types.KindBuffer {
		shape = binary.AppendUvarint(shape, uint64(p.typ.ID))
	}
	for _, s := range l.stepsOf(p, nil) {
		member := uint64(0)
		if s.of.Kind == types.KindStruct {
			member, _ = l.Bits(s.index)
		} else {
			l.push(s.index)
		}
		shape = binary.AppendUvarint(shape, member+1)
	}
	return append(shape, 0)
}

func (l *lowerer) inline(f *sem.Func, args []binding) (result ir.Value) {
	caller := l.frame
	l.frame = slices.Grow(args, len(f.Locals)-len(args))[:len(f.Locals)]
	for i, param := range f.Params {
		if value := l.frame[i].value; value != 0 {
			l.bind(param, value)
		}
	}
	body, last := splitReturn(f.Body)
	l.statements(body)
	if last != nil {
		result = l.value(last)
	}
	l.frame = caller
	return result
}

// splitReturn takes a final return statement off a body, and gives what it returns.
func splitReturn(body []sem.Stmt) ([]sem.Stmt, *sem.Expr) {
	if last := len(body) - 1; last >= 0 && body[last].Kind == sem.StmtReturn {
		return body[:last], body[last].X
	}
	return body, nil
}

// measureFuncs finds each function's size with its small callees expanded. It stops counting past maxInlineCost.
func (l *lowerer) measureFuncs() {
	l.inlineCost = make([]int, len(l.program.Funcs))
	for i, f := range l.program.Funcs {
		body, last := splitReturn(f.Body)
		cost := 1
		if f.Result != nil && last == nil {
			cost += maxInlineCost
		}
		l.measureStatements(body, &cost)
		l.measureExpr(last, &cost)
		l.inlineCost[i] = cost
	}
}

func (l *lowerer) measureStatements(body []sem.Stmt, cost *int) {
	for i := 0; i < len(body) && *cost <= maxInlineCost; i++ {
		s := &body[i]
		*cost++
		if s.Kind == sem.StmtReturn || s.Kind == sem.StmtSwitch {
			*cost += maxInlineCost
		}
		if s.Kind == sem.StmtDeclare {
			l.measureExpr(s.Var.Init, cost)
		}
		l.measureExpr(s.X, cost)
		l.measureExpr(s.Y, cost)
		l.measureStatements(s.Body, cost)
		l.measureStatements(s.Else, cost)
	}
}

func (l *lowerer) measureExpr(e *sem.Expr, cost *int) {
	if e == nil || *cost > maxInlineCost {
		return
	}
	*cost++
	if e.Kind == sem.ExprCall && l.inlineCost[e.Func.Index] <= maxInlineCost {
		*cost += l.inlineCost[e.Func.Index]
	}
	for _, arg := range e.Args {
		l.measureExpr(arg, cost)
	}
}
