// Package alias applies WGSL's rule that a call may not reach one variable by two routes if it writes through either.
//
// A route is a pointer argument, or the callee's own use of a module-scope variable. Only whole variables count.
package alias

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// effects is what a function and its callees do to its pointer parameters, and to the variables that are passed anywhere.
type effects map[*sem.Var]types.Access

type analysis struct {
	list *diag.List
	// passed holds the module-scope variables that some call takes a pointer into.
	passed  map[*sem.Var]bool
	effects []effects
	current *sem.Func
	steps   int
}

// Check reports aliasing in functions, which are in callee-first order and indexed by it.
// It returns false if it gave up after [sem.MaxAnalysisSteps].
func Check(list *diag.List, funcs []*sem.Func) bool {
	if !slices.ContainsFunc(funcs, takesPointer) {
		return true
	}
	a := &analysis{list: list, passed: map[*sem.Var]bool{}, effects: make([]effects, len(funcs))}
	for _, f := range funcs {
		if slices.ContainsFunc(f.Callees, takesPointer) {
			sem.EachStmt(f.Body, func(s *sem.Stmt) { s.EachExpr(a.notePassed) })
		}
	}
	for _, f := range funcs {
		if a.function(f); a.steps > sem.MaxAnalysisSteps {
			return false
		}
	}
	return true
}

func takesPointer(f *sem.Func) bool {
	return slices.ContainsFunc(f.Params, func(v *sem.Var) bool { return v.Type.Kind == types.KindPointer })
}

func (a *analysis) notePassed(e *sem.Expr) {
	for _, arg := range e.Args {
		if e.Kind == sem.ExprCall && arg.Type.Kind == types.KindPointer && arg.Root().Kind == sem.VarGlobal {
			a.passed[arg.Root()] = true
		}
	}
}

// mapCost is how many steps one map update counts as.
const mapCost = 8

func (a *analysis) function(f *sem.Func) {
	a.current = f
	for _, callee := range f.Callees {
		a.steps += mapCost * len(a.effects[callee.Index])
		for v, access := range a.effects[callee.Index] {
			if v.Kind == sem.VarGlobal {
				a.record(v, access)
			}
		}
	}
	if len(a.passed) == 0 && !takesPointer(f) && !slices.ContainsFunc(f.Callees, takesPointer) {
		return
	}
	sem.EachStmt(f.Body, func(s *sem.Stmt) {
		if s.EachExpr(a.expr); s.Kind == sem.StmtAssign {
			a.record(s.X.Root(), types.Write)
		}
	})
}

func (a *analysis) record(root *sem.Var, access types.Access) {
	if root.Kind == sem.VarParam || root.Kind == sem.VarGlobal && a.passed[root] {
		if a.effects[a.current.Index] == nil {
			a.effects[a.current.Index] = effects{}
		}
		a.effects[a.current.Index][root] |= access
	}
}

func (a *analysis) expr(e *sem.Expr) {
	switch {
	case e.Kind == sem.ExprCall:
		a.call(e)
	case e.Kind == sem.ExprLoad, e.Builtin == sem.AtomicLoad, e.Builtin == sem.WorkgroupUniformLoad:
		a.record(e.Args[0].Root(), types.Read)
	case e.Builtin.IsAtomic():
		a.record(e.Args[0].Root(), types.Write)
	case e.Builtin.LoadsTile():
		a.record(e.TileAccess().Pointer.Root(), types.Read)
	case e.Builtin.StoresTile():
		a.record(e.TileAccess().Pointer.Root(), types.Write)
	}
}

func (a *analysis) call(call *sem.Expr) {
	type route struct {
		root   *sem.Var
		access types.Access
		span   diag.Span
	}
	conflict := func(x, y types.Access) bool { return x != 0 && y != 0 && (x|y)&types.Write != 0 }
	callee := a.effects[call.Func.Index]
	routes := make([]route, 0, 8)
	for i, arg := range call.Args {
		if arg.Type.Kind != types.KindPointer {
			continue
		}
		this := route{arg.Root(), callee[call.Func.Params[i]], arg.Span}
		a.record(this.root, this.access)
		if this.root.Kind == sem.VarGlobal && conflict(this.access, callee[this.root]) {
			a.list.Errorf(arg.Span, "this points into '%s', which '%s' also uses by name, and one of the two is a write", this.root.Name, call.Func.Name).
				Notef(call.Func.Span, "the function is declared here")
		}
		for _, other := range routes {
			if other.root == this.root && conflict(this.access, other.access) {
				a.list.Errorf(arg.Span, "two arguments point into '%s', and '%s' writes through one of them", this.root.Name, call.Func.Name).
					Notef(other.span, "the other argument is here")
				return
			}
		}
		routes = append(routes, this)
	}
}
