package syntax

import "github.com/vkcompute/vkcompute/spirv/internal/sem"

// blockRole says which special statements a block may hold.
type blockRole uint8

const (
	plainBlock      blockRole = iota
	functionBlock             // shares its scope with the parameters
	loopBlock                 // may end in continuing
	continuingBlock           // may end in break if
	switchBlock               // holds cases
)

func (p *parser) newStmt(kind StmtKind) *Stmt {
	s := p.stmts.New()
	s.Kind, s.Span = kind, p.tok.span
	return s
}

// keywordStmt starts a statement at its keyword.
func (p *parser) keywordStmt(kind StmtKind) *Stmt {
	s := p.newStmt(kind)
	p.next()
	return s
}

// listOf keeps a statement without attributes small.
func listOf(attributes []Attribute) *[]Attribute {
	if attributes == nil {
		return nil
	}
	return new(attributes)
}

func (p *parser) enterStmt() {
	if p.stmtDepth++; p.stmtDepth > sem.MaxStmtDepth {
		p.stopf("blocks and 'else if' clauses are nested deeper than the limit of %d; use a switch", sem.MaxStmtDepth)
	}
}

func (p *parser) block(role blockRole) *Stmt {
	s := p.newStmt(StmtBlock)
	if p.tok.kind == tokAt {
		s.Attributes = listOf(p.attributes())
	}
	open := p.tok.span
	if p.braceDepth++; p.braceDepth > sem.MaxBraceDepth {
		p.stopf("braces are nested deeper than the limit of %d", sem.MaxBraceDepth)
	}
	p.enterStmt()
	p.expect(tokBraceOpen, "to start a block")
	if role == functionBlock {
		s.Body = p.statements(role)
	} else {
		outer := p.openScope()
		s.Body = p.statements(role)
		p.closeScope(outer)
	}
	s.Span = p.tok.span
	p.closing(tokBraceClose, open)
	p.braceDepth--
	p.stmtDepth--
	return s
}

func (p *parser) statements(role blockRole) (list *Stmt) {
	link := &list
	var chain conditionChain
	// ending is a statement that has to be the last.
	var ending *Stmt
	// A function that starts here most likely follows a missing brace.
	for p.tok.kind != tokBraceClose && p.tok.kind != tokEnd && p.tok.kind != tokFn {
		attributes, item := p.beginItem(&chain)
		first := p.tok.kind
		var s *Stmt
		if role == switchBlock {
			s = p.caseClause(attributes)
		} else if attributes != nil || !p.got(tokSemicolon) {
			s = p.statement(attributes)
		}
		if p.endItem(item); !p.halted && !item.leftOut {
			if ending != nil {
				p.misplaced(ending)
			}
			if ending = p.checkPlacement(s, role); s != nil {
				*link = s
				link = &s.Next
			}
		}
		if p.halted && p.tokens[p.position].kind != tokFn && p.resume() {
			p.skipStatement(first != tokFor)
		}
	}
	return list
}

// checkPlacement refuses a statement that belongs in another kind of block. It returns one that must end this block.
func (p *parser) checkPlacement(s *Stmt, role blockRole) *Stmt {
	switch {
	case s == nil || s.Kind != StmtContinuing && s.Kind != StmtBreakIf:
	case s.Kind == StmtContinuing && role == loopBlock, s.Kind == StmtBreakIf && role == continuingBlock:
		return s
	default:
		p.misplaced(s)
	}
	return nil
}

func (p *parser) misplaced(s *Stmt) {
	switch {
	case p.leftOut > 0:
	case s.Kind == StmtContinuing:
		p.list.Errorf(s.Span, "'continuing' must be the last statement of a 'loop'")
	default:
		p.list.Errorf(s.Span, "'break if' must be the last statement of a 'continuing' block")
	}
}

func (p *parser) refuseAttributes(attributes []Attribute) {
	if attributes != nil {
		p.failf(attributes[0].Span, "an attribute is not allowed here: in a function only blocks, loops, 'if' and 'switch' take one")
	}
}

func (p *parser) statement(attributes []Attribute) *Stmt {
	var s *Stmt
	switch p.tok.kind {
	case tokBraceOpen:
		s = p.block(plainBlock)
	case tokIf:
		s = p.ifStmt()
	case tokSwitch:
		s = p.keywordStmt(StmtSwitch)
		s.X = p.expression()
		s.Body = p.block(switchBlock)
	case tokLoop:
		s = p.keywordStmt(StmtLoop)
		s.Body = p.block(loopBlock)
	case tokFor:
		s = p.forStmt()
	case tokWhile:
		s = p.keywordStmt(StmtFor)
		s.X = p.expression()
		s.Body = p.block(plainBlock)
	default:
		p.refuseAttributes(attributes)
		if p.tok.kind == tokContinuing {
			s = p.keywordStmt(StmtContinuing)
			s.Body = p.block(continuingBlock)
			return s
		}
		s = p.simpleStmt()
		s.Span = p.since(s.Span.Start)
		p.semicolon("after this statement")
	}
	s.Attributes = listOf(attributes)
	return s
}

func (p *parser) simpleStmt() *Stmt {
	switch p.tok.kind {
	case tokReturn:
		s := p.keywordStmt(StmtReturn)
		if p.tok.kind != tokSemicolon && p.tok.kind != tokBraceClose {
			s.X = p.expression()
		}
		return s
	case tokBreak:
		s := p.keywordStmt(StmtBreak)
		if p.got(tokIf) {
			s.Kind, s.X = StmtBreakIf, p.expression()
		}
		return s
	case tokContinue:
		return p.keywordStmt(StmtContinue)
	case tokDiscard:
		return p.keywordStmt(StmtDiscard)
	case tokConstAssert:
		s := p.newStmt(StmtDecl)
		s.Decl = p.assertion()
		return s
	case tokOverride, tokAlias, tokStruct:
		p.failf(p.tok.span, "'%s' is only allowed outside functions", p.list.Source.Slice(p.tok.span))
	}
	return p.initStmt()
}

// initStmt parses what may start a for loop.
func (p *parser) initStmt() *Stmt {
	if p.tok.kind != tokVar && p.tok.kind != tokLet && p.tok.kind != tokConst {
		return p.updateStmt()
	}
	s := p.newStmt(StmtDecl)
	s.Decl = p.variable()
	p.declare(s.Decl.Ident)
	return s
}

// updateStmt parses an assignment, increment, decrement or call.
func (p *parser) updateStmt() *Stmt {
	s := p.newStmt(StmtAssign)
	switch kind, _, isPrefix := p.prefix(); {
	case p.got(tokUnderscore):
		s.Kind = StmtPhony
		s.Y = p.initializer("after '_'")
		return s
	case p.tok.kind == tokName:
		if s.X = p.maybeCall(p.templatedName("a name")); s.X.Kind == ExprCall && p.tok.kind != tokDot && p.tok.kind != tokBracketOpen {
			s.Kind = StmtCall
			return s
		}
		s.X = p.postfix(s.X, s.Span.Start)
	case p.tok.kind == tokParenOpen, isPrefix && kind != ExprUnary:
		s.X = p.place()
	case p.tok.kind == tokStep:
		p.failf(p.tok.span, "'%s' goes after the variable", p.list.Source.Slice(p.tok.span))
	default:
		p.expected("a statement")
	}
	s.Op = p.tok.op
	switch {
	case p.got(tokStep):
		s.Kind = StmtStep
	case p.got(tokAssign):
		s.Y = p.expression()
	case p.tok.kind == tokName && s.X.Kind == ExprName:
		p.expected("an assignment or a call").
			Notef(s.X.Span, "a variable is declared as 'var %s: type'", p.list.Source.Slice(p.tok.span))
	default:
		p.expected("an assignment or a call")
	}
	s.Span = p.since(s.Span.Start)
	return s
}

func (p *parser) ifStmt() *Stmt {
	s := p.keywordStmt(StmtIf)
	s.X = p.expression()
	if p.tok.kind == tokAssign && p.tok.op == sem.OpNone {
		p.failf(p.tok.span, "an assignment is not a condition; did you mean '=='?")
	}
	s.Body = p.block(plainBlock)
	if !p.got(tokElse) {
		return s
	}
	if p.tok.kind == tokIf {
		p.enterStmt()
		s.Else = p.ifStmt()
		p.stmtDepth--
	} else {
		s.Else = p.block(plainBlock)
	}
	return s
}

func (p *parser) forStmt() *Stmt {
	s := p.keywordStmt(StmtFor)
	outer := p.openScope()
	open := p.tok.span
	p.expect(tokParenOpen, "after 'for'")
	if p.tok.kind != tokSemicolon {
		s.Init = p.initStmt()
	}
	p.expect(tokSemicolon, "after the loop's initialiser")
	if p.tok.kind != tokSemicolon {
		s.X = p.expression()
	}
	p.expect(tokSemicolon, "after the loop's condition")
	if p.tok.kind != tokParenClose {
		s.Else = p.updateStmt()
	}
	p.closing(tokParenClose, open)
	s.Body = p.block(plainBlock)
	p.closeScope(outer)
	return s
}

func (p *parser) caseClause(attributes []Attribute) *Stmt {
	p.refuseAttributes(attributes)
	s := p.newStmt(StmtCase)
	switch {
	case p.got(tokDefault):
		s.Defaults++
	case p.got(tokCase):
		for link := &s.X; ; {
			if p.got(tokDefault) {
				s.Defaults++
			} else {
				*link = p.expression()
				link = &(*link).Next
			}
			if !p.got(tokComma) || p.tok.kind == tokColon || p.tok.kind == tokBraceOpen || p.tok.kind == tokAt {
				break
			}
		}
	default:
		p.expected("'case' or 'default'")
	}
	p.got(tokColon)
	s.Body = p.block(plainBlock)
	return s
}
