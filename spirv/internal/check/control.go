package check

import (
	"github.com/vkcompute/vkcompute/spirv/internal/consteval"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// target is an enclosing loop or switch.
type target struct {
	isLoop, inContinuing bool
	// firstContinue is the loop's first continue, which skips the locals from skippedFrom up to skippedTo.
	firstContinue          *syntax.Stmt
	skippedFrom, skippedTo int
}

func (c *checker) breakStmt(s *syntax.Stmt) behaviour {
	if len(c.targets) == 0 {
		c.errorf(s.Span, "'break' must be in a loop or switch")
	} else if c.targets[len(c.targets)-1].inContinuing {
		c.errorf(s.Span, "a continuing block cannot 'break'; end it with 'break if'")
	}
	return exitBreak
}

func (c *checker) continueStmt(s *syntax.Stmt) behaviour {
	for i := len(c.targets) - 1; i >= 0; i-- {
		if t := &c.targets[i]; t.inContinuing {
			c.errorf(s.Span, "a continuing block cannot 'continue'")
			return exitContinue
		} else if t.isLoop {
			if t.firstContinue == nil {
				t.firstContinue, t.skippedFrom = s, len(c.locals)
			}
			return exitContinue
		}
	}
	c.errorf(s.Span, "'continue' must be in a loop")
	return exitContinue
}

// checkNotSkipped refuses a use, in a continuing block, of a local whose declaration a continue jumps over.
func (c *checker) checkNotSkipped(use *syntax.Expr) {
	for _, t := range c.targets {
		if t.inContinuing && t.firstContinue != nil && int(use.Name) >= t.skippedFrom && int(use.Name) < t.skippedTo {
			v := c.locals[use.Name]
			c.errorf(t.firstContinue.Span, "this continue skips the declaration of '%s', which the continuing block uses", v.Name).
				Notef(v.Span, "it is declared here").Notef(use.Span, "and used here")
		}
	}
}

func (c *checker) loopStmt(out *sem.Stmt, s *syntax.Stmt) behaviour {
	out.Kind = sem.StmtLoop
	c.filter(s.Body)
	c.targets = append(c.targets, target{isLoop: true})
	body, exits, continuing := c.statements(s.Body.Body)
	out.Body = body
	if continuing != nil {
		t, outer := &c.targets[len(c.targets)-1], c.bypassed
		t.inContinuing, t.skippedTo = true, len(c.locals)
		c.bypassed = outer || t.firstContinue != nil
		c.filter(continuing.Body)
		tail, tailExits, breakIf := c.statements(continuing.Body.Body)
		if out.Else = tail; breakIf != nil {
			out.Y = c.condition(breakIf.X)
			tailExits = tailExits.then(exitBreak | exitNext)
		}
		if exits&(exitNext|exitContinue) != 0 {
			exits |= tailExits
		}
		c.bypassed = outer
	}
	return c.endLoop(s, exits)
}

func (c *checker) forStmt(out *sem.Stmt, s *syntax.Stmt) behaviour {
	loop, exits := out, behaviour(0)
	if s.Init != nil {
		both := c.stmts.Make(2)
		if c.statement(&both[0], s.Init); s.Init.Kind != syntax.StmtDecl || both[0].Var != nil {
			out.Kind, out.Body, loop = sem.StmtBlock, both, &both[1]
		}
	}
	loop.Kind, loop.Span = sem.StmtLoop, s.Span
	if s.X != nil {
		loop.X, exits = c.condition(s.X), exitBreak
	}
	loop.Else, _, _ = c.statements(s.Else)
	c.targets = append(c.targets, target{isLoop: true})
	body, bodyExits := c.block(s.Body)
	exits = c.endLoop(s, exits|bodyExits)
	loop.Body, loop.Next = body, exits&exitNext != 0
	return exits
}

// endLoop turns the behaviour of a loop's parts into the loop's.
func (c *checker) endLoop(s *syntax.Stmt, parts behaviour) behaviour {
	c.targets = c.targets[:len(c.targets)-1]
	exits := parts & exitReturn
	if parts&exitBreak != 0 {
		exits |= exitNext
	}
	if exits == 0 {
		c.errorf(s.Span, "this loop never ends: no break or return in it can be reached")
		return exitReturn
	}
	return exits
}

func (c *checker) switchStmt(out *sem.Stmt, s *syntax.Stmt) behaviour {
	out.Kind, out.X = sem.StmtSwitch, c.value(s.X)
	c.filter(s.Body)
	c.targets = append(c.targets, target{})
	var exits behaviour
	var selectors []*sem.Expr
	var defaultAt *syntax.Stmt
	for clause := s.Body.Body; clause != nil; clause = clause.Next {
		for e := clause.X; e != nil; e = e.Next {
			selectors = append(selectors, c.value(e))
		}
		if clause.Defaults > 0 && defaultAt != nil {
			c.errorf(clause.Span, "this switch already has a default").Notef(defaultAt.Span, "the other is here")
		} else if clause.Defaults > 1 {
			c.errorf(clause.Span, "'default' is given twice")
		}
		if clause.Defaults > 0 {
			defaultAt = clause
		}
		body, bodyExits := c.block(clause.Body)
		exits |= bodyExits
		out.Cases = append(out.Cases, sem.Case{Selectors: make([]uint32, clause.X.Count()), Default: clause.Defaults > 0, Body: body})
	}
	c.targets = c.targets[:len(c.targets)-1]
	if defaultAt == nil {
		c.errorf(s.Span, "a switch needs a default clause")
	}
	c.selectors(out, selectors)
	if exits&exitBreak != 0 {
		exits = exits&^exitBreak | exitNext
	}
	return exits
}

// selectors gives a switch's value and selectors their common type, and fills in the cases.
func (c *checker) selectors(out *sem.Stmt, selectors []*sem.Expr) {
	t := out.X.Type
	if t == types.Invalid {
		return
	} else if !isWordInt(t) {
		c.errorf(out.X.Span, "a switch needs an i32 or u32, not %s", t)
		return
	} else if len(selectors) > sem.MaxCaseSelectors {
		c.errorf(out.Span, "this switch has more than the limit of %d selectors", sem.MaxCaseSelectors)
		return
	}
	for _, e := range selectors {
		if t == types.AbstractInt && isWordInt(e.Type) {
			t = e.Type
		}
	}
	t = c.concreteType(t)
	out.X = c.convert(out.X, t, "")
	seen := make(map[uint64]diag.Span, len(selectors))
	for _, clause := range out.Cases {
		for i := range clause.Selectors {
			e := c.convert(selectors[0], t, "as a case selector")
			if selectors = selectors[1:]; !c.needPhase(e, sem.PhaseConst, "a case selector") {
				continue
			}
			if other, ok := seen[e.Value.Bits]; ok {
				c.errorf(e.Span, "this switch already has a case for %s", consteval.Format(e.Value)).Notef(other, "the other is here")
			}
			seen[e.Value.Bits], clause.Selectors[i] = e.Span, uint32(e.Value.Bits)
		}
	}
}
