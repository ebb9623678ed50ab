package uniformity

import (
	"math"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// exits is the set of ways in which control can leave a statement.
type exits uint8

const (
	exitNext exits = 1 << iota
	exitBreak
	exitContinue
	exitReturn
)

// block analyses statements as far as they can be reached.
func (a *analysis) block(body []sem.Stmt) exits {
	all := exitNext
	for i := 0; i < len(body) && all&exitNext != 0 && !a.exhausted(); i++ {
		all = all&^exitNext | a.statement(&body[i])
	}
	return all
}

func (a *analysis) statement(s *sem.Stmt) exits {
	switch s.Kind {
	case sem.StmtBlock:
		return a.block(s.Body)
	case sem.StmtDeclare:
		a.declare(s.Var)
	case sem.StmtAssign:
		p := a.place(s.X)
		if s.Op != sem.OpNone {
			p.whole = false
		}
		a.store(p, a.value(s.Y))
	case sem.StmtEval:
		a.value(s.X)
	case sem.StmtIf:
		return a.ifStmt(s)
	case sem.StmtSwitch:
		return a.switchStmt(s)
	case sem.StmtLoop:
		return a.loop(s)
	case sem.StmtBreak:
		a.arrive(a.breaks)
		return exitBreak
	case sem.StmtContinue:
		a.arrive(a.continues)
		return exitContinue
	case sem.StmtReturn:
		if s.X != nil {
			a.result = a.join(a.result, a.join(a.flow, a.value(s.X)))
		}
		a.leave()
		return exitReturn
	}
	return exitNext
}

func (a *analysis) declare(v *sem.Var) {
	a.declared = v.Index + 1
	switch {
	case v.Pointee != nil:
		p := a.place(v.Init)
		a.locals[v.Index] = local{address: p.address, whole: p.whole}
	case v.Init != nil:
		a.locals[v.Index] = local{value: a.join(a.flow, a.value(v.Init))}
	default:
		a.locals[v.Index] = local{value: a.flow}
	}
}

func (a *analysis) test(condition *sem.Expr) node {
	return a.branch(a.flow, a.value(condition), condition)
}

// alternative analyses one branch of an if or switch from inside, and joins its final control flow to end.
func (a *analysis) alternative(body []sem.Stmt, m *merge, inside node, end *node) exits {
	a.rewind(m)
	a.flow = inside
	ways := a.block(body)
	if ways&exitNext != 0 {
		a.arrive(m)
	}
	*end = a.join(*end, a.flow)
	return ways
}

// reconverge sets the control flow after a statement: invocations that all go on to the next are together again.
func (a *analysis) reconverge(ways exits, before, end node) exits {
	if a.flow = end; ways == exitNext {
		a.flow = before
	}
	return ways
}

func (a *analysis) ifStmt(s *sem.Stmt) exits {
	before, inside, end := a.flow, a.test(s.X), uniform
	m := a.openMerge()
	ways := a.alternative(s.Body, &m, inside, &end)
	ways |= a.alternative(s.Else, &m, inside, &end)
	a.closeMerge(&m)
	return a.reconverge(ways, before, end)
}

func (a *analysis) switchStmt(s *sem.Stmt) exits {
	before, inside, end := a.flow, a.test(s.X), uniform
	m, outer := a.openMerge(), a.breaks
	a.breaks = &m
	var ways exits
	for _, clause := range s.Cases {
		ways |= a.alternative(clause.Body, &m, inside, &end)
	}
	a.breaks = outer
	if a.closeMerge(&m); ways&exitBreak != 0 {
		ways = ways&^exitBreak | exitNext
	}
	return a.reconverge(ways, before, end)
}

func (a *analysis) loop(s *sem.Stmt) exits {
	// The head's control flow, and each variable that the loop assigns, get their second edge from the end of a pass.
	before, head := a.flow, a.add(a.flow, uniform, nil)
	carried := a.carry(s)
	breaks, continues, outerBreaks, outerContinues := a.openMerge(), a.openMerge(), a.breaks, a.continues
	continues.live = math.MaxUint32
	a.breaks, a.continues, a.flow = &breaks, &continues, head

	if s.X != nil {
		a.flow = a.test(s.X)
		a.arrive(&breaks)
	}
	ways := a.block(s.Body)
	if ways&exitNext != 0 {
		a.arrive(&continues)
	}
	if a.closeMerge(&continues); continues.arrived {
		if a.block(s.Else); s.Y != nil {
			a.flow = a.test(s.Y)
			a.arrive(&breaks)
		}
		a.nodes[head].edges[1] = a.flow
		for _, c := range carried {
			a.nodes[c.value].edges[1] = a.locals[c.local].value
		}
	}
	a.breaks, a.continues = outerBreaks, outerContinues
	a.closeMerge(&breaks)
	if ways &= exitReturn; breaks.arrived {
		ways |= exitNext
	}
	return a.reconverge(ways, before, a.flow)
}

// carry gives a new node to each variable from outside a loop that the loop may assign.
func (a *analysis) carry(loop *sem.Stmt) (carried []change) {
	note := func(ref *sem.Expr) {
		root := ref.Root()
		if root.Kind == sem.VarGlobal || root.Index >= a.declared || a.locals[root.Index].loop == loop {
			return
		}
		a.locals[root.Index].loop = loop
		value := a.add(a.locals[root.Index].value, uniform, nil)
		a.assign(root.Index, value)
		carried = append(carried, change{root.Index, value})
	}
	notePassed := func(e *sem.Expr) {
		a.steps++
		for _, arg := range e.Args {
			if e.Kind == sem.ExprCall && isLocalPointer(arg.Type) {
				note(arg)
			}
		}
	}
	visit := func(s *sem.Stmt) {
		if a.steps++; s.Kind == sem.StmtAssign && s.X.Space == types.Function {
			note(s.X)
		}
		if a.passesPointers {
			s.EachExpr(notePassed)
		}
	}
	visit(loop)
	sem.EachStmt(loop.Body, visit)
	sem.EachStmt(loop.Else, visit)
	return carried
}
