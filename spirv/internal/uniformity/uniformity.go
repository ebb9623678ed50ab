// Package uniformity proves that barriers and subgroup operations are reached by all invocations together.
//
// It is WGSL's uniformity analysis. Each function becomes a graph whose nodes stand for values and for points of control
// flow, with an edge to what each depends on. A call that needs uniformity fails if it depends on a source of
// non-uniformity. What it needs of the function's inputs goes into a summary, which is all that callers see.
// The analysis runs once for workgroups and once for subgroups, within which more values are uniform.
package uniformity

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

type analysis struct {
	list       *diag.List
	entries    map[*sem.Func][]sem.Input
	collective map[*sem.Expr]diag.Severity
	inSubgroup bool
	summaries  []summary
	steps      int

	graph
	variables
	// flow is the current point of control flow.
	flow node
	// needs holds the current function's requirements.
	needs    []need
	function *sem.Func
	// passesPointers is set if a call in the function may assign to its variables.
	passesPointers bool
	// result is what the function returns, and pointeesOut what each pointer parameter then points at.
	result      node
	pointeesOut []node
}

// need is a requirement that a node be uniform.
type need struct {
	node     node
	severity diag.Severity
	// builtin is the call that has the requirement. It is of an argument if that is set, and else of control flow.
	builtin, argument *sem.Expr
	// via is the current function's call that leads to builtin, if that is elsewhere.
	via *sem.Expr
}

// summary is what callers know of a function. Its nodes are all inputs.
type summary struct {
	needs       []need
	result      dependencies
	pointeesOut []dependencies
}

// Check reports the collective calls that may not be uniform, each with its own severity. The functions are in
// callee-first order and indexed by it. It returns false if it gave up after [sem.MaxAnalysisSteps].
func Check(list *diag.List, funcs []*sem.Func, entries map[*sem.Func][]sem.Input, collective map[*sem.Expr]diag.Severity) bool {
	a := &analysis{list: list, entries: entries, collective: collective}
	for _, a.inSubgroup = range []bool{false, true} {
		if !a.anyInScope() {
			continue
		}
		a.summaries = make([]summary, len(funcs))
		for _, f := range funcs {
			if a.analyse(f); a.exhausted() {
				return false
			}
		}
	}
	return true
}

func (a *analysis) anyInScope() bool {
	for call := range a.collective {
		if a.inScope(call.Builtin) {
			return true
		}
	}
	return false
}

// inScope reports whether a collective function is judged in this run.
func (a *analysis) inScope(b sem.Builtin) bool { return (b.IsSubgroup() || b.IsTile()) == a.inSubgroup }

func (a *analysis) exhausted() bool { return a.steps > sem.MaxAnalysisSteps }

func (a *analysis) analyse(f *sem.Func) {
	a.start(f)
	if a.block(f.Body)&exitNext != 0 {
		a.leave()
	}
	if a.exhausted() {
		return
	}
	s := &a.summaries[f.Index]
	// A node is traced once, so each cause is reported once, at its highest severity.
	a.forgetVisits()
	for severity := diag.Error; severity < diag.Off; severity++ {
		for _, n := range a.needs {
			if n.severity != severity {
				continue
			}
			found := a.trace(n.node)
			if found.source != nil {
				a.report(n, found)
				continue
			}
			for _, n.node = range found.inputs {
				s.needs = append(s.needs, n)
			}
		}
	}
	s.result = a.traceAfresh(a.result)
	for _, out := range a.pointeesOut {
		s.pointeesOut = append(s.pointeesOut, a.traceAfresh(out))
	}
}

func (a *analysis) start(f *sem.Func) {
	a.function, a.flow, a.result, a.needs = f, entryFlow, uniform, a.needs[:0]
	a.resetGraph(len(f.Params))
	a.resetVariables(f)
	a.pointeesOut = a.pointeesOut[:0]
	a.passesPointers = slices.ContainsFunc(f.Callees, func(callee *sem.Func) bool { return len(a.summaries[callee.Index].pointeesOut) > 0 })
	for i, param := range f.Params {
		a.locals[i] = local{value: paramValue(i)}
		if isLocalPointer(param.Type) {
			a.locals[i] = local{value: paramPointee(i), address: paramValue(i), whole: true}
			a.pointeesOut = append(a.pointeesOut, uniform)
		} else {
			a.locals[i].address = paramValue(i)
		}
	}
	for _, input := range a.entries[f] {
		switch input.Value {
		case sem.WorkgroupID, sem.WorkgroupIndex, sem.NumWorkgroups, sem.SubgroupSize, sem.NumSubgroups:
		default:
			if input.Value != sem.SubgroupID || !a.inSubgroup {
				param := f.Params[input.Param]
				a.locals[input.Param].value = a.source(&sem.Expr{Kind: sem.ExprVar, Var: param, Span: param.Span})
			}
		}
	}
}

// leave records the state at a return.
func (a *analysis) leave() {
	if len(a.pointeesOut) == 0 {
		return
	}
	a.steps += len(a.function.Params)
	outs := a.pointeesOut
	for i, param := range a.function.Params {
		if isLocalPointer(param.Type) {
			outs[0], outs = a.join(outs[0], a.locals[i].value), outs[1:]
		}
	}
}

func (a *analysis) report(n need, found dependencies) {
	name, group := n.builtin.Builtin, "workgroup"
	if a.inSubgroup {
		group = "subgroup"
	} else if name.NeedsDerivatives() {
		group = "draw call"
	}
	var m *diag.Message
	if n.argument != nil {
		m = a.list.Addf(n.severity, n.argument.Span, "this argument of %s must be uniform, but it may differ within the %s", name, group)
	} else {
		m = a.list.Addf(n.severity, n.builtin.Span, "%s must be in uniform control flow, but only part of the %s may reach it", name, group)
	}
	if n.via != nil {
		m.Notef(n.via.Span, "it is reached through this call")
	}
	if found.branch != nil && found.branch != found.source {
		m.Notef(found.branch.Span, "control flow depends on this condition")
	}
	switch source := found.source; {
	case source.Kind == sem.ExprVar:
		m.Notef(source.Span, "'%s' differs between invocations", source.Var.Name)
	case source.Builtin == sem.TextureLoad:
		m.Notef(source.Span, "invocations may read different values here, because the texture can be written")
	case source.Kind == sem.ExprLoad:
		m.Notef(source.Span, "invocations may read different values here, because %s memory can be written", source.Args[0].Space)
	default:
		m.Notef(source.Span, "this result may differ between invocations")
	}
}
