package randprog

import (
	"errors"
	"fmt"
	"slices"
)

// usage is what the entry point reaches. Nothing else is printed.
type usage struct {
	variables map[*variable]bool
	functions map[*function]bool
	// types has the composite types that are named.
	types []*dataType
}

// jumps says which jumps may stand in a place.
type jumps struct{ mayBreak, mayContinue bool }

// resolver finds the names and jumps that a reduction has left with nothing to refer to.
type resolver struct {
	usage
	visible []*variable
	err     error
}

func (p *Program) resolve() (usage, error) {
	r := &resolver{usage: usage{variables: map[*variable]bool{}, functions: map[*function]bool{p.entry(): true}}}
	for _, f := range slices.Backward(p.functions) {
		if r.functions[f] {
			r.visible = nil
			for _, v := range f.parameters {
				r.declare(v)
			}
			r.statements(f.body, jumps{})
			if f.last != nil {
				r.statement(f.last, jumps{})
			}
		}
	}
	return r.usage, r.err
}

func (r *resolver) name(t *dataType) {
	if t != nil && t.kind > kindVector && !slices.Contains(r.types, t) {
		r.types = append(r.types, t)
	}
}

func (r *resolver) declare(v *variable) {
	r.name(v.typ)
	r.visible = append(r.visible, v)
}

func (r *resolver) expr(e *expr) {
	if e == nil {
		return
	}
	r.name(e.typ)
	if v := e.variable; v != nil {
		r.name(v.typ)
		r.variables[v] = true
		if v.space < spacePrivate && !slices.Contains(r.visible, v) {
			r.err = fmt.Errorf("%s is not declared", v.name)
		}
	}
	if e.callee != nil {
		r.functions[e.callee] = true
	}
	for _, arg := range e.args {
		r.expr(arg)
	}
}

func (r *resolver) statements(b block, allowed jumps) {
	for _, s := range b {
		r.statement(s, allowed)
	}
}

func (r *resolver) scope(b block, allowed jumps) {
	outer := len(r.visible)
	r.statements(b, allowed)
	r.visible = r.visible[:outer]
}

func (r *resolver) statement(s *statement, allowed jumps) {
	r.expr(s.target)
	r.expr(s.value)
	switch {
	case s.kind == stmtDeclare:
		r.declare(s.variable)
	case s.kind == stmtBreak && !allowed.mayBreak, s.kind == stmtContinue && !allowed.mayContinue:
		r.err = errors.New("a jump is outside any loop")
	case s.kind == stmtLoop:
		r.loop(s.loop)
	}
	for _, arm := range s.arms {
		r.scope(arm.body, jumps{allowed.mayBreak || s.kind == stmtSwitch, allowed.mayContinue})
	}
}

func (r *resolver) loop(l *loop) {
	outer := len(r.visible)
	r.variables[l.exit.counter] = true
	r.statements(l.start, jumps{})
	r.expr(l.test)
	r.expr(l.exit.mask)
	r.scope(l.continuing, jumps{})
	r.scope(slices.Concat(l.before, block{l.exit.leave}, l.after), jumps{true, true})
	r.visible = r.visible[:outer]
}
