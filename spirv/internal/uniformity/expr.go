package uniformity

import (
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// place is what is known of a reference or pointer.
type place struct {
	// local is the root, if it is in the function space.
	local   *sem.Var
	address node
	whole   bool
}

func (a *analysis) place(e *sem.Expr) place {
	if e.Kind == sem.ExprVar {
		p := place{whole: true}
		if v := e.Var; v.Kind == sem.VarLet || v.Kind == sem.VarParam {
			p.address, p.whole = a.locals[v.Index].address, a.locals[v.Index].whole
		}
		if e.Space == types.Function || isLocalPointer(e.Type) {
			p.local = e.Root()
		}
		return p
	}
	p := a.place(e.Args[0])
	for _, arg := range e.Args[1:] { // an index, or a view's offset and size
		p.address = a.join(p.address, a.value(arg))
	}
	p.whole = p.whole && e.Kind != sem.ExprIndex && e.Kind != sem.ExprMember
	return p
}

func (a *analysis) store(p place, value node) {
	if p.local == nil {
		return
	}
	if !p.whole {
		value = a.join(value, a.locals[p.local.Index].value)
	}
	a.assign(p.local.Index, a.join(a.flow, a.join(p.address, value)))
}

// value returns what an expression's value depends on, besides the control flow that it is evaluated in.
func (a *analysis) value(e *sem.Expr) node {
	switch e.Kind {
	case sem.ExprConst:
		return uniform
	case sem.ExprLoad:
		switch p := a.place(e.Args[0]); {
		case p.local != nil:
			return a.join(p.address, a.locals[p.local.Index].value)
		case e.Args[0].Access == types.Read:
			return p.address
		}
		return a.source(e)
	case sem.ExprAddress:
		return a.place(e).address
	case sem.ExprVar:
		if e.Type.Kind == types.KindPointer {
			return a.place(e).address
		} else if e.Var.Kind == sem.VarLet || e.Var.Kind == sem.VarParam {
			return a.locals[e.Var.Index].value
		}
		return uniform
	case sem.ExprCall:
		return a.call(e)
	}
	if e.Builtin.IsTile() {
		return a.tileCall(e)
	}
	outer := a.flow
	var all, last node
	for i, arg := range e.Args {
		if i == 1 && e.Op >= sem.OpLogicalAnd {
			a.flow = a.branch(outer, last, e.Args[0])
		}
		last = a.value(arg)
		all = a.join(all, last)
	}
	if a.flow = outer; e.Kind == sem.ExprBuiltin && !e.Builtin.IsConst() && a.builtin(e, last) {
		return a.source(e)
	}
	return all
}

// builtin records what a call needs, and reports whether its result may differ between invocations with equal arguments.
func (a *analysis) builtin(call *sem.Expr, lastArgument node) bool {
	b := call.Builtin
	severity, isCollective := a.collective[call]
	if isCollective && a.inScope(b) {
		a.needs = append(a.needs, need{node: a.flow, severity: severity, builtin: call})
		switch b {
		case sem.WorkgroupUniformLoad, sem.SubgroupShuffleXor, sem.SubgroupShuffleUp, sem.SubgroupShuffleDown:
			a.needs = append(a.needs, need{node: lastArgument, severity: severity, builtin: call, argument: call.Args[len(call.Args)-1]})
		}
	}
	switch b {
	case sem.SubgroupAdd, sem.SubgroupMul, sem.SubgroupMin, sem.SubgroupMax, sem.SubgroupAnd, sem.SubgroupOr, sem.SubgroupXor,
		sem.SubgroupAll, sem.SubgroupAny, sem.SubgroupBallot, sem.SubgroupBroadcast, sem.SubgroupBroadcastFirst:
		return !a.inSubgroup
	case sem.TextureLoad:
		return call.Texture().Type.Resource.Access&types.Write != 0
	}
	return b.IsAtomic() || b.IsSubgroup() || b.NeedsDerivatives()
}

// tileCall records that a function on subgroup matrices needs uniform control flow and arguments. The subgroup shares its result.
func (a *analysis) tileCall(call *sem.Expr) (all node) {
	severity, needed := a.collective[call]
	if needed = needed && a.inSubgroup; needed {
		a.needs = append(a.needs, need{node: a.flow, severity: severity, builtin: call})
	}
	for _, arg := range call.Args {
		value := a.value(arg)
		if all = a.join(all, value); needed {
			a.needs = append(a.needs, need{node: value, severity: severity, builtin: call, argument: arg})
		}
	}
	return all
}

func (a *analysis) call(call *sem.Expr) node {
	inputs := append(make([]node, 0, 16), uniform, a.flow)
	var pointers []place
	for _, arg := range call.Args {
		if !isLocalPointer(arg.Type) {
			inputs = append(inputs, a.value(arg), uniform)
			continue
		}
		p := a.place(arg)
		inputs, pointers = append(inputs, p.address, a.join(p.address, a.locals[p.local.Index].value)), append(pointers, p)
	}
	callee := &a.summaries[call.Func.Index]
	for _, n := range callee.needs {
		n.node, n.via = a.join(a.flow, inputs[n.node]), call
		a.needs = append(a.needs, n)
	}
	for i, p := range pointers {
		a.store(p, a.substitute(callee.pointeesOut[i], inputs))
	}
	return a.substitute(callee.result, inputs)
}

// substitute returns the caller's node for one of a callee's outputs.
func (a *analysis) substitute(output dependencies, inputs []node) node {
	if output.source != nil {
		return a.source(output.source)
	}
	a.steps += len(output.inputs)
	all := uniform
	for _, input := range output.inputs {
		all = a.join(all, inputs[input])
	}
	return all
}
