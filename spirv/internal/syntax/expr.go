package syntax

import (
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

// Precedence levels, loosest first. WGSL's order is only partial: see mayHold.
const (
	levelNone = iota
	levelLogical
	levelBitwise
	levelRelation
	levelShift
	levelSum
	levelProduct
)

var levels = [...]uint8{
	sem.OpLogicalAnd: levelLogical, sem.OpLogicalOr: levelLogical,
	sem.OpAnd: levelBitwise, sem.OpOr: levelBitwise, sem.OpXor: levelBitwise,
	sem.OpEq: levelRelation, sem.OpNe: levelRelation, sem.OpLt: levelRelation, sem.OpLe: levelRelation,
	sem.OpGt: levelRelation, sem.OpGe: levelRelation,
	sem.OpShl: levelShift, sem.OpShr: levelShift,
	sem.OpAdd: levelSum, sem.OpSub: levelSum,
	sem.OpMul: levelProduct, sem.OpDiv: levelProduct, sem.OpRem: levelProduct,
}

// mayHold reports whether an operand of outer may be a use of inner, which binds at least as tightly, without parentheses.
func mayHold(outer, inner sem.Op) bool {
	if inner == sem.OpNone {
		return true
	}
	switch levels[outer] {
	case levelLogical:
		return inner == outer || levels[inner] >= levelRelation
	case levelBitwise:
		return inner == outer
	case levelRelation:
		return levels[inner] > levelRelation
	case levelShift:
		return false
	}
	return true
}

// node makes an expression that runs from start to the last token taken.
func (p *parser) node(kind ExprKind, start uint32, x, y *Expr) *Expr {
	e := p.exprs.New()
	e.Kind, e.Span, e.X, e.Y = kind, p.since(start), x, y
	p.deepen(e, x)
	p.deepen(e, y)
	return e
}

func (p *parser) deepen(parent, list *Expr) {
	for ; list != nil; list = list.Next {
		parent.depth = max(parent.depth, list.depth+1)
	}
	if parent.depth >= sem.MaxExprDepth {
		p.stopf("this expression chains more than the limit of %d operations; split it with let", sem.MaxExprDepth)
	}
}

func (p *parser) expression() *Expr {
	e, _ := p.binary(levelLogical)
	return e
}

// binary parses operators of at least a level. It also returns the outermost one that is not in parentheses.
func (p *parser) binary(least uint8) (*Expr, sem.Op) {
	start := p.tok.span.Start
	left, leftOp := p.unary(), sem.OpNone
	for p.atOperator() {
		op, at := p.tok.op, p.tok.span
		if levels[op] < least {
			break
		}
		p.takeOperator()
		right, rightOp := p.binary(levels[op] + 1)
		if !mayHold(op, leftOp) {
			p.needParentheses(at, leftOp, op)
		} else if !mayHold(op, rightOp) {
			p.needParentheses(at, op, rightOp)
		}
		left, leftOp = p.node(ExprBinary, start, left, right), op
		left.Op = op
	}
	return left, leftOp
}

// atOperator reports whether the token is an operator. In an expression, -- is two minus signs.
func (p *parser) atOperator() bool {
	return p.tok.kind == tokOperator || p.tok.kind == tokStep && p.tok.op == sem.OpSub
}

func (p *parser) takeOperator() {
	if p.tok.kind != tokStep {
		p.next()
		return
	}
	p.tok.kind = tokOperator
	p.tok.span.Start++
}

func (p *parser) needParentheses(at diag.Span, first, second sem.Op) {
	p.list.Errorf(at, "'%s' and '%s' cannot be combined without parentheses", first, second)
}

func (p *parser) enterExpr() {
	if p.exprNesting++; p.exprNesting > sem.MaxExprNesting {
		p.stopf("this expression is nested deeper than the limit of %d", sem.MaxExprNesting)
	}
}

func (p *parser) unary() *Expr {
	p.enterExpr()
	start := p.tok.span.Start
	var e *Expr
	if kind, op, ok := p.prefix(); ok {
		p.takeOperator()
		e = p.node(kind, start, p.unary(), nil)
		e.Op = op
	} else {
		e = p.postfix(p.primary(), start)
	}
	p.exprNesting--
	return e
}

func (p *parser) prefix() (ExprKind, sem.Op, bool) {
	if p.atOperator() {
		switch p.tok.op {
		case sem.OpSub:
			return ExprUnary, sem.OpNeg, true
		case sem.OpNot, sem.OpComplement:
			return ExprUnary, p.tok.op, true
		case sem.OpMul:
			return ExprDeref, sem.OpNone, true
		case sem.OpAnd:
			return ExprAddress, sem.OpNone, true
		}
	}
	return 0, 0, false
}

func (p *parser) primary() *Expr {
	first := p.tok
	var kind ExprKind
	switch first.kind {
	case tokName:
		return p.maybeCall(p.templatedName("a name"))
	case tokParenOpen:
		p.next()
		e := p.expression()
		p.closing(tokParenClose, first.span)
		return e
	case tokInt:
		kind = ExprInt
	case tokFloat:
		kind = ExprFloat
	case tokTrue:
		kind = ExprTrue
	case tokFalse:
		kind = ExprFalse
	case tokString:
		kind = ExprString
	default:
		p.expected("an expression")
	}
	p.next()
	e := p.exprs.New()
	e.Kind, e.Name, e.Span = kind, first.name, first.span
	return e
}

// templatedName parses a name with an optional template list, which is also the form of a type.
func (p *parser) templatedName(what string) *Expr {
	ident := p.word(what)
	if p.tok.kind == tokColons {
		ident = p.inlinePath(ident)
	} else {
		p.vet(ident)
	}
	e := p.exprs.New()
	e.Span = ident.Span
	p.resolve(e, ident)
	if p.tok.kind == tokTemplateOpen {
		e.X = p.templateList(strings.HasPrefix(p.names.texts[ident.Name], "coop_mat"))
		e.Span = p.since(ident.Span.Start)
		p.deepen(e, e.X)
	}
	return e
}

// templateList may end in a role, the A, B or C of naga's coop_mat. That is no use of the name, whatever is declared so.
func (p *parser) templateList(endsInRole bool) *Expr {
	open := p.tok.span
	list := p.separated(tokTemplateClose, func(position int) *Expr {
		if !endsInRole || position != 2 || p.tok.kind != tokName {
			return p.expression()
		}
		role, e := p.word("a role"), p.exprs.New()
		e.Kind, e.Name, e.Span = ExprName, role.Name, role.Span
		return e
	})
	if list == nil {
		p.failf(p.since(open.Start), "a template list cannot be empty")
	}
	return list
}

func (p *parser) maybeCall(callee *Expr) *Expr {
	if p.tok.kind != tokParenOpen {
		return callee
	}
	return p.node(ExprCall, callee.Span.Start, callee, p.arguments(tokParenClose))
}

// arguments parses a list from its opening bracket to its closing one.
func (p *parser) arguments(closer tokenKind) *Expr {
	return p.separated(closer, func(int) *Expr { return p.expression() })
}

// separated is arguments with another parser for each item, which gets its position from 1.
func (p *parser) separated(closer tokenKind, item func(position int) *Expr) (list *Expr) {
	open := p.tok.span
	p.next()
	for link, count := &list, 1; p.tok.kind != closer; count++ {
		if count > sem.MaxConstructorArgs {
			p.stopf("this list is longer than the limit of %d arguments; pass large tables in a buffer", sem.MaxConstructorArgs)
		}
		*link = item(count)
		link = &(*link).Next
		if !p.got(tokComma) {
			break
		}
	}
	p.closing(closer, open)
	return list
}

func (p *parser) postfix(e *Expr, start uint32) *Expr {
	for {
		switch open := p.tok.span; p.tok.kind {
		case tokBracketOpen:
			p.next()
			index := p.expression()
			p.closing(tokBracketClose, open)
			e = p.node(ExprIndex, start, e, index)
		case tokDot:
			p.next()
			member := p.name("a member's name")
			e = p.node(ExprMember, start, e, nil)
			e.Name = member.Name
		default:
			return e
		}
	}
}

// place parses the left side of an assignment, which has a narrower grammar than an expression.
func (p *parser) place() *Expr {
	p.enterExpr()
	first := p.tok.span
	var e *Expr
	if kind, _, ok := p.prefix(); ok && kind != ExprUnary {
		p.next()
		e = p.node(kind, first.Start, p.place(), nil)
	} else if p.got(tokParenOpen) {
		e = p.place()
		p.closing(tokParenClose, first)
		e = p.postfix(e, first.Start)
	} else {
		e = p.postfix(p.maybeCall(p.templatedName("a variable")), first.Start)
	}
	p.exprNesting--
	return e
}
