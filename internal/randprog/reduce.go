package randprog

import (
	"context"
	"slices"
)

// reducer makes one small change after another, and undoes each that loses the failure.
type reducer struct {
	*Program
	ctx        context.Context
	stillFails func(*Trial) bool
	smallest   *Trial
	progressed bool
}

// Reduce shrinks p for as long as stillFails holds, or until ctx ends, and gives the trial of what is left.
// stillFails sees only programs with defined results, in which every loop has the counted exit that it had.
func Reduce(ctx context.Context, p *Program, stillFails func(*Trial) bool) (*Trial, error) {
	trial, err := p.Trial()
	if err != nil {
		return nil, err
	}
	r := &reducer{Program: p, ctx: ctx, stillFails: stillFails, smallest: trial, progressed: true}
	for r.progressed && ctx.Err() == nil {
		r.progressed = false
		r.launch()
		r.eachFunction(func(f *function) { r.block(&f.body) })
		r.eachFunction(r.expressions)
		r.eachFunction(r.parameters)
		if !r.progressed {
			r.data()
		}
	}
	return r.smallest, nil
}

// accept says whether the program, as it now stands, is to be kept.
func (r *reducer) accept() bool {
	if r.ctx.Err() != nil {
		return false
	}
	trial, err := r.Trial()
	if err != nil || !r.stillFails(trial) {
		return false
	}
	r.smallest, r.progressed = trial, true
	return true
}

// try puts a simpler thing in a slot, and says whether it stays.
func try[T any](r *reducer, slot *T, simpler T) bool {
	old := *slot
	if *slot = simpler; r.accept() {
		return true
	}
	*slot = old
	return false
}

// eachFunction visits callers first, and passes over the functions that they have stopped calling.
func (r *reducer) eachFunction(visit func(*function)) {
	for _, f := range slices.Backward(slices.Clone(r.functions)) {
		if used, _ := r.resolve(); used.functions[f] {
			visit(f)
		} else {
			r.functions = slices.DeleteFunc(r.functions, func(other *function) bool { return other == f })
		}
	}
}

func (r *reducer) launch() {
	if r.mode.OwnBoundsChecks {
		try(r, &r.mode.OwnBoundsChecks, false)
	}
	if r.mode.LoopBudget != 0 {
		try(r, &r.mode.LoopBudget, 0)
	}
	if r.mode.Checked && r.mode.LoopBudget == 0 {
		try(r, &r.mode.Checked, false)
	}
	if r.workgroups > 1 {
		try(r, &r.workgroups, 1)
	}
	for _, lanes := range []int{1, 2, 4, 8, 16} {
		if lanes < r.lanes() {
			try(r, &r.workgroupSize, [3]int{lanes, 1, 1})
		}
	}
}

// block removes statements from the end, where those that use a declaration are, in ever shorter runs.
func (r *reducer) block(b *block) {
	for run := len(*b); run > 0; run /= 2 {
		for end := len(*b); end >= run; end -= run {
			try(r, b, slices.Concat((*b)[:end-run], (*b)[end:]))
		}
	}
	for i := len(*b) - 1; i >= 0; i-- {
		s := (*b)[i]
		replaced := slices.ContainsFunc(s.contents(), func(inner block) bool {
			return try(r, b, slices.Concat((*b)[:i], inner, (*b)[i+1:]))
		})
		if !replaced {
			r.compound(s)
		}
	}
}

// contents lists what could stand in the place of s.
func (s *statement) contents() (choices []block) {
	for _, arm := range s.arms {
		if len(arm.body) > 0 {
			choices = append(choices, arm.body)
		}
	}
	if l := s.loop; l != nil {
		choices = append(choices, slices.Concat(l.start, l.before, l.after))
	}
	if s.kind != stmtEvaluate && s.value != nil && s.value.kind == exprCall {
		choices = append(choices, block{{kind: stmtEvaluate, value: s.value}})
	}
	return choices
}

func (r *reducer) compound(s *statement) {
	for i := len(s.arms) - 1; s.kind == stmtSwitch && i >= 0 && len(s.arms) > 1; i-- {
		try(r, &s.arms, slices.Concat(s.arms[:i], s.arms[i+1:]))
	}
	if l := s.loop; l != nil && l.test != nil && l.form != formWhile {
		try(r, &l.test, nil)
	}
	for _, inner := range s.blocks() {
		r.block(inner)
	}
}

// slots lists the expressions of a function's statements. The mask of a counted exit is among them: whatever it
// becomes, the limit holds.
func (f *function) slots() (values []**expr, targets []*expr) {
	add := func(s *statement) {
		values = append(values, &s.value)
		if s.target != nil {
			targets = append(targets, s.target)
		}
	}
	f.body.walk(func(s *statement) {
		add(s)
		if l := s.loop; l != nil {
			values = append(values, &l.test, &l.exit.mask, &l.exit.leave.value)
		}
	})
	if f.last != nil {
		add(f.last)
	}
	return slices.DeleteFunc(values, func(slot **expr) bool { return *slot == nil }), targets
}

func (r *reducer) expressions(f *function) {
	calls := map[**expr]bool{}
	f.body.walk(func(s *statement) {
		calls[&s.value] = s.kind == stmtEvaluate
		if s.op != nil && s.value.typ == s.target.typ {
			try(r, &s.op, nil)
		}
	})
	values, targets := f.slots()
	for _, slot := range values {
		if calls[slot] {
			r.within(*slot)
		} else {
			r.value(slot)
		}
	}
	for _, target := range targets {
		r.within(target)
	}
}

func (r *reducer) value(slot **expr) {
	for slices.ContainsFunc((*slot).simplifications(), func(simpler *expr) bool { return try(r, slot, simpler) }) {
		continue
	}
	r.within(*slot)
}

// within simplifies the operands of e. What is indexed, or has its address taken, stays a variable.
func (r *reducer) within(e *expr) {
	for i, arg := range e.args {
		if i == 0 && (e.kind == exprIndex || e.kind == exprAddress || e.kind == exprMember && arg.root() != nil) {
			r.within(arg)
		} else {
			r.value(&e.args[i])
		}
	}
}

// simplifications lists smaller expressions of the same type.
func (e *expr) simplifications() (choices []*expr) {
	switch {
	case e.kind == exprAddress, e.kind == exprConstruct && len(e.args) == 0, e.kind == exprLiteral && e.cell == 0:
		return nil
	case !e.typ.isScalar():
		choices = []*expr{construct(e.typ)}
	default:
		choices = []*expr{literal(e.typ, 0)}
		if one := converted(boolType, e.typ, 1); e.kind != exprLiteral || e.cell != one {
			choices = append(choices, literal(e.typ, one))
		}
	}
	var gather func(outer *expr)
	gather = func(outer *expr) {
		for _, arg := range outer.args {
			if arg.typ == e.typ && arg.kind != exprAddress {
				choices = append(choices, arg)
			} else {
				gather(arg)
			}
		}
	}
	gather(e)
	return choices
}

// parameters removes those that f does not use, with their arguments.
func (r *reducer) parameters(f *function) {
	var calls []*expr
	var gather func(e *expr)
	gather = func(e *expr) {
		if e.callee == f && !slices.Contains(calls, e) {
			calls = append(calls, e)
		}
		for _, arg := range e.args {
			gather(arg)
		}
	}
	for _, caller := range r.functions {
		values, targets := caller.slots()
		for _, slot := range values {
			gather(*slot)
		}
		for _, target := range targets {
			gather(target)
		}
	}
	for i := len(f.parameters) - 1; i >= 0 && len(calls) > 0; i-- {
		before := make([][]*expr, len(calls))
		for j, call := range calls {
			before[j], call.args = call.args, slices.Concat(call.args[:i], call.args[i+1:])
		}
		if !try(r, &f.parameters, slices.Concat(f.parameters[:i], f.parameters[i+1:])) {
			for j, call := range calls {
				call.args = before[j]
			}
		}
	}
}

// data shortens the buffers, and clears what globals start with.
func (r *reducer) data() {
	used, _ := r.resolve()
	for _, v := range r.globals {
		if !used.variables[v] {
			continue
		}
		for v.typ.runtimeSized && v.typ.length > 1 && try(r, &v.typ.length, v.typ.length/2) {
			continue
		}
		v.initial = v.initial[:min(len(v.initial), v.typ.cells())]
		// A long table is cleared only in large pieces, as each try takes a compilation.
		for run := len(v.initial); run > len(v.initial)/32; run /= 2 {
			for from := 0; from < len(v.initial); from += run {
				cleared := slices.Clone(v.initial)
				if clear(cleared[from:min(from+run, len(cleared))]); !slices.Equal(cleared, v.initial) {
					try(r, &v.initial, cleared)
				}
			}
		}
	}
}
