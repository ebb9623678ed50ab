package check

import (
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// behaviour is the set of ways in which control can leave a statement.
type behaviour uint8

const (
	exitNext behaviour = 1 << iota
	exitBreak
	exitContinue
	exitReturn
)

// then returns the behaviour of one statement followed by another.
func (b behaviour) then(next behaviour) behaviour {
	if b&exitNext == 0 {
		return b
	}
	return b&^exitNext | next
}

// filter obeys a statement's attributes, and returns the severities to restore after it.
func (c *checker) filter(s *syntax.Stmt) severities {
	outer := c.severities
	if s.Attributes != nil {
		c.attributes(*s.Attributes, 1<<attrDiagnostic, "statement")
		c.applyFilters(*s.Attributes, false)
	}
	return outer
}

func (c *checker) block(block *syntax.Stmt) ([]sem.Stmt, behaviour) {
	outer := c.filter(block)
	body, exits, _ := c.statements(block.Body)
	c.severities = outer
	return body, exits
}

// statements checks a list up to its end, or to a continuing or break if, which it returns.
func (c *checker) statements(s *syntax.Stmt) (body []sem.Stmt, exits behaviour, last *syntax.Stmt) {
	n := 0
	for last = s; last != nil && last.Kind != syntax.StmtContinuing && last.Kind != syntax.StmtBreakIf; last = last.Next {
		n++
	}
	body, exits, n = c.stmts.Make(n), exitNext, 0
	for ; s != last && !c.list.Full(); s = s.Next {
		exits = exits.then(c.statement(&body[n], s))
		if s.Kind != syntax.StmtDecl || body[n].Var != nil {
			n++
		}
	}
	if c.list.Full() {
		last = nil // it may use locals that were skipped
	}
	return body[:n], exits, last
}

// statement checks s and fills in out. A constant or assertion leaves it a declaration without a Var, to be dropped.
func (c *checker) statement(out *sem.Stmt, s *syntax.Stmt) behaviour {
	outer, exits := c.filter(s), exitNext
	out.Span = s.Span
	switch s.Kind {
	case syntax.StmtBlock:
		out.Kind = sem.StmtBlock
		out.Body, exits, _ = c.statements(s.Body)
	case syntax.StmtDecl:
		out.Kind, out.Var = sem.StmtDeclare, c.local(s.Decl)
	case syntax.StmtAssign, syntax.StmtStep:
		c.assignment(out, s)
	case syntax.StmtPhony:
		out.Kind, out.X = sem.StmtEval, c.phony(s.Y)
	case syntax.StmtCall:
		out.Kind, out.X = sem.StmtEval, c.callStatement(s.X)
	case syntax.StmtIf:
		exits = c.ifStmt(out, s)
	case syntax.StmtSwitch:
		exits = c.switchStmt(out, s)
	case syntax.StmtLoop:
		exits = c.loopStmt(out, s)
	case syntax.StmtFor:
		exits = c.forStmt(out, s)
	case syntax.StmtBreak:
		out.Kind, exits = sem.StmtBreak, c.breakStmt(s)
	case syntax.StmtContinue:
		out.Kind, exits = sem.StmtContinue, c.continueStmt(s)
	case syntax.StmtReturn:
		out.Kind, out.X, exits = sem.StmtReturn, c.returnStmt(s), exitReturn
	case syntax.StmtDiscard:
		out.Kind = sem.StmtDiscard
		c.current.onlyIn(fragmentStage, culprit{"discard", s.Span})
	}
	c.severities = outer
	c.size++
	out.Next = exits&exitNext != 0
	return exits
}

// phony checks the right side of _ = e. A constant's value is of no interest, and may be abstract.
func (c *checker) phony(e *syntax.Expr) *sem.Expr {
	value := c.value(e)
	if value.Type.Has(types.Abstract) {
		return c.constExpr(c.eval.Bool(false), e.Span)
	}
	return value
}

func (c *checker) condition(e *syntax.Expr) *sem.Expr {
	return c.convert(c.value(e), types.Bool, "as a condition")
}

func (c *checker) ifStmt(out *sem.Stmt, s *syntax.Stmt) behaviour {
	var exits behaviour
	out.Kind, out.X = sem.StmtIf, c.condition(s.X)
	out.Body, exits = c.block(s.Body)
	elseExits := exitNext
	if s.Else != nil && s.Else.Kind == syntax.StmtIf {
		out.Else, elseExits, _ = c.statements(s.Else)
	} else if s.Else != nil {
		out.Else, elseExits = c.block(s.Else)
	}
	return exits | elseExits
}

func (c *checker) returnStmt(s *syntax.Stmt) *sem.Expr {
	for _, t := range c.targets {
		if t.inContinuing {
			c.errorf(s.Span, "a continuing block cannot return")
		}
	}
	f := c.current
	switch {
	case s.X != nil && f.Result != nil:
		return c.convert(c.value(s.X), f.Result, "as the result")
	case s.X != nil:
		c.errorf(s.X.Span, "'%s' has no result type, so it cannot return a value", f.Name).Notef(f.Span, "it is declared here")
	case f.Result != nil && f.Result != types.Invalid:
		c.errorf(s.Span, "'%s' must return a value of type %s", f.Name, f.Result)
	}
	return nil
}

const steppedSwizzle = "a swizzle cannot be incremented or decremented; use '+=' or '-='"

func (c *checker) assignment(out *sem.Stmt, s *syntax.Stmt) {
	place := c.expr(s.X)
	var value *sem.Expr
	if s.Kind == syntax.StmtStep {
		value = c.constExpr(c.eval.Scalar(types.AbstractInt, 1), s.Span)
	} else {
		value = c.value(s.Y)
	}
	out.Kind, out.Op, out.X, out.Y = sem.StmtAssign, s.Op, place, value
	vector, lanes := swizzledPlace(place)
	if vector == nil || s.Kind == syntax.StmtStep {
		vector, lanes = place, nil
	}
	if !c.needWritable(vector) || !c.needNoCall(s.X) || value == c.invalid {
		return
	}
	switch t := place.Type; {
	case t.Kind == types.KindAtomic && s.Op == sem.OpNone && !c.strict:
		store := c.node(sem.ExprBuiltin, nil, s.Span, c.addressOf(place, place.Span), c.convert(value, t.Elem, "in this assignment"))
		store.Builtin = sem.AtomicStore
		*out = sem.Stmt{Kind: sem.StmtEval, Span: s.Span, X: store}
	case t.Kind == types.KindAtomic:
		c.errorf(place.Span, "an atomic is changed with a function, such as atomicStore or atomicAdd")
	case !t.Constructible():
		c.errorf(place.Span, "cannot assign to a whole %s, which %s", t, obstacle(t, 0))
	case s.Kind == syntax.StmtStep && !t.IsInt():
		c.errorf(s.Span, "'%s%[1]s' needs an integer, not %s", s.Op, t)
	case s.Kind == syntax.StmtStep && place.Kind == sem.ExprIndex && place.Index == sem.ThroughSwizzle:
		c.errorf(place.Span, steppedSwizzle)
	case s.Op == sem.OpNone:
		out.Y = c.convert(value, t, "in this assignment")
	default:
		_, right, result := c.binaryTypes(s.Op, t, value.Type, false)
		if result != t {
			c.errorf(s.Span, "'%s=' cannot combine %s and %s%s", s.Op, t, value.Type, c.conversionHint(t, value.Type))
			return
		}
		out.Y = c.convert(value, right, "")
		c.checkRightOperand(s.Op, t, out.Y)
	}
	if lanes != nil {
		c.splitSwizzle(out, vector, lanes)
	}
}

// needNoCall checks that the left side of an assignment does not start from a call, other than a view. The checked tree
// cannot tell, as vec2u(v) has become v.
func (c *checker) needNoCall(e *syntax.Expr) bool {
	for e.Kind != syntax.ExprName && e.Kind != syntax.ExprLocal && e.Kind != syntax.ExprCall {
		e = e.X
	}
	if e.Kind == syntax.ExprCall && !c.predeclared(e.X).builtin.IsView() {
		c.errorf(e.Span, "cannot assign to '%s', which is not a variable", c.text(e.Span))
		return false
	}
	return true
}

// needWritable checks that e can be assigned to.
func (c *checker) needWritable(e *sem.Expr) bool {
	if e == c.invalid || e.Access&types.Write != 0 {
		return e != c.invalid
	}
	root := e
	for len(root.Args) > 0 && root.Kind != sem.ExprLoad {
		root = root.Args[0]
	}
	text, v := c.text(e.Span), root.Var
	switch {
	case e.Space == types.Storage && v != nil && v.Kind == sem.VarGlobal:
		c.errorf(e.Span, "cannot assign to '%s', which is read-only", text).Notef(v.Span, "declare it var<storage, read_write> to write it")
	case e.IsRef():
		c.errorf(e.Span, "cannot assign to '%s', which is read-only %s memory", text, e.Space)
	case e.Type.Kind == types.KindPointer:
		c.errorf(e.Span, "cannot assign to the pointer '%s'; did you mean '*%[1]s'?", text)
	case root.Kind == sem.ExprVar && v.Kind == sem.VarLet:
		c.errorf(e.Span, "cannot assign to '%s'", text).Notef(v.Span, "'%s' is declared with let; use var to change it", v.Name)
	case root.Kind == sem.ExprVar && v.Kind == sem.VarParam:
		c.errorf(e.Span, "cannot assign to '%s'", text).Notef(v.Span, "'%s' is a parameter; copy it to a var to change it", v.Name)
	case root.Kind == sem.ExprLoad:
		c.errorf(e.Span, steppedSwizzle)
	case e.Phase != sem.PhaseRuntime:
		c.errorf(e.Span, "cannot assign to '%s', which is a constant or override", text)
	default:
		c.errorf(e.Span, "cannot assign to '%s', which is not a variable", text)
	}
	return false
}
