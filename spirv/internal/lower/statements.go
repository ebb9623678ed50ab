package lower

import (
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

func (l *lowerer) statements(body []sem.Stmt) {
	for i := range body {
		l.statement(&body[i])
	}
}

func (l *lowerer) block(body []sem.Stmt) ir.Block {
	mark := l.Open()
	l.statements(body)
	return l.Close(mark, 0)
}

func (l *lowerer) statement(s *sem.Stmt) {
	switch s.Kind {
	case sem.StmtBlock:
		l.statements(s.Body)
	case sem.StmtDeclare:
		l.declare(s.Var)
	case sem.StmtAssign:
		target := l.place(s.X)
		if s.Op == sem.OpNone {
			l.store(target, l.value(s.Y))
		} else {
			old := l.watchedLoad(target, s.X.Span)
			l.store(target, l.watchedBinary(s.Op, old, l.value(s.Y), s.Span))
		}
		l.mark(ir.MarkWrite, target, s.X.Span)
	case sem.StmtEval:
		if s.X.IsRef() || s.X.Type != nil && s.X.Type.IsIndirect() {
			l.place(s.X)
		} else {
			l.value(s.X)
		}
	case sem.StmtIf:
		condition := l.value(s.X)
		l.EmitRegion(ir.If, ir.Void, []ir.Block{l.block(s.Body), l.block(s.Else)}, condition)
	case sem.StmtSwitch:
		l.switchOn(s)
	case sem.StmtLoop:
		l.loop(s)
	case sem.StmtBreak:
		l.Emit(ir.Break, ir.Void, 0)
	case sem.StmtContinue:
		l.Emit(ir.Continue, ir.Void, 0)
	case sem.StmtReturn:
		if s.X == nil {
			l.Emit(ir.Return, ir.Void, 0)
		} else {
			l.Emit(ir.Return, ir.Void, 0, l.value(s.X))
		}
	}
}

func (l *lowerer) declare(v *sem.Var) {
	switch {
	case v.Type.IsIndirect():
		l.frame[v.Index].place = l.place(v.Init)
	case v.Kind == sem.VarLet:
		l.bind(v, l.value(v.Init))
	default:
		// A store and not an initialiser, which would run once a call and not once a pass.
		local := l.NewLocal(l.typeOf(v.Type), l.initial(v))
		l.Names = append(l.Names, ir.Name{Value: local, Text: v.Name})
		l.frame[v.Index].place = place{root: local, typ: v.Type}
	}
}

func (l *lowerer) switchOn(s *sem.Stmt) {
	selector := l.value(s.X)
	clauses := make([]ir.Block, len(s.Cases))
	for i, clause := range s.Cases {
		clauses[i] = l.block(clause.Body)
		clauses[i].Cases, clauses[i].Default = clause.Selectors, clause.Default
	}
	l.EmitRegion(ir.Switch, ir.Void, clauses, selector)
}

func (l *lowerer) loop(s *sem.Stmt) {
	body := l.Block(func() {
		if s.X != nil {
			l.BreakUnless(l.value(s.X))
		}
		if l.options.Checked {
			l.Emit(ir.LoopPass, ir.Void, l.site(trapsidecar.LoopBudget, s.Span, ""))
		}
		l.statements(s.Body)
	})
	mark := l.Open()
	l.statements(s.Else)
	var done ir.Value
	if s.Y != nil {
		done = l.value(s.Y)
	}
	l.EmitRegion(ir.Loop, ir.Void, []ir.Block{body, l.Close(mark, done)})
}
