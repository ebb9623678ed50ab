package syntax

import (
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

type conditionKind uint8

const (
	unconditional conditionKind = iota
	conditionIf
	conditionElif
	conditionElse
)

var conditionKinds = map[string]conditionKind{"if": conditionIf, "elif": conditionElif, "else": conditionElse}

// condition is an @if, @elif or @else.
type condition struct {
	kind  conditionKind
	holds bool
	span  diag.Span
}

// conditionChain is what an @elif or @else needs to know of the items before it in its list.
type conditionChain struct {
	// open is set after an @if or @elif, and taken once one of the chain has held.
	open, taken bool
}

// item is an import, directive, declaration, member, parameter, statement or clause that is being parsed.
type item struct {
	conditional, leftOut bool
	// uses is how many the declaration had before it.
	uses int
}

// beginItem parses an item's attributes and decides its condition. endItem must follow the item.
func (p *parser) beginItem(chain *conditionChain) ([]Attribute, item) {
	if p.tok.kind != tokAt {
		chain.open = false
		return nil, item{}
	}
	it := item{uses: len(p.uses)}
	attributes, c := p.attributesAndCondition()
	if c.kind == conditionIf {
		chain.taken = false
	} else if c.kind != unconditional && !chain.open {
		p.failf(c.span, "@elif and @else must directly follow something with @if or @elif")
	}
	it.conditional = c.kind != unconditional
	it.leftOut = it.conditional && (chain.taken || !c.holds)
	chain.open, chain.taken = c.kind == conditionIf || c.kind == conditionElif, chain.taken || c.holds
	if it.leftOut {
		p.leftOut++
	}
	return attributes, it
}

func (p *parser) endItem(it item) {
	if it.leftOut {
		p.leftOut--
		p.forgetUses(it.uses)
	}
}

// condition parses what follows the name of an attribute that began at start.
func (p *parser) condition(kind conditionKind, start uint32) condition {
	p.needWESL(p.since(start), "a condition")
	if kind == conditionElse {
		return condition{kind, true, p.since(start)}
	}
	open, uses := p.tok.span, len(p.uses)
	p.expect(tokParenOpen, "and a condition")
	e := p.expression()
	p.got(tokComma)
	p.closing(tokParenClose, open)
	p.forgetUses(uses) // flags are no declarations
	return condition{kind, !p.halted && p.holds(e), p.since(start)}
}

func (p *parser) holds(e *Expr) bool {
	switch {
	case e.Kind == ExprTrue, e.Kind == ExprFalse:
		return e.Kind == ExprTrue
	case e.X == nil && (e.Kind == ExprLocal || e.Kind == ExprName && p.parsed.Paths[e.Name] == nil):
		return p.flag(p.between(e.Span.Start, e.Span.End))
	case e.Kind == ExprUnary && e.Op == sem.OpNot:
		return !p.holds(e.X)
	case e.Kind == ExprBinary && e.Op == sem.OpLogicalAnd:
		x, y := p.holds(e.X), p.holds(e.Y) // a mistake on the right is one whatever the left is
		return x && y
	case e.Kind == ExprBinary && e.Op == sem.OpLogicalOr:
		x, y := p.holds(e.X), p.holds(e.Y)
		return x || y
	}
	p.list.Errorf(e.Span, "a condition is made only of flags, true, false, !, && and ||")
	return false
}
