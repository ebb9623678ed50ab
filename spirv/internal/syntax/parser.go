package syntax

import (
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/slab"
)

// After an error the parser is halted: it sees only tokEnd, so every production returns at once, with a tree that is
// incomplete but has no nil where one is not expected. The enclosing list of statements or declarations then resumes.
type parser struct {
	lexer
	tok token
	// position is that of tok in the lexer's batch, and previous is where the token before it ended.
	position int
	previous uint32
	halted   bool
	// stopped is set once there is no point in resuming.
	stopped bool

	scopes
	exprNesting, braceDepth, stmtDepth int

	exprs slab.Of[Expr]
	stmts slab.Of[Stmt]
	decls slab.Of[Decl]
}

// Parse parses list's source. If it adds an error to list, the file is of no use.
func Parse(list *diag.List) *File {
	text := list.Source.Text
	if at := strings.IndexByte(text, 0); at >= 0 {
		list.Errorf(diag.Span{Start: uint32(at), End: uint32(at + 1)}, "WGSL cannot hold a NUL character; is this a text file in UTF-8?")
		return nil
	}
	p := &parser{lexer: lexer{text: text, list: list, names: newNameTable(), tokens: make([]token, 1, 2*batchSize)}}
	p.next()
	file := p.file()
	file.Names = p.names.texts
	return file
}

func (p *parser) next() {
	if p.halted {
		return
	}
	p.previous = p.tok.span.End
	if p.position++; p.position == len(p.tokens) {
		p.refill()
		p.position = 1
	}
	p.tok = p.tokens[p.position]
}

func (p *parser) got(kind tokenKind) bool {
	if p.tok.kind != kind {
		return false
	}
	p.next()
	return true
}

// since returns the span from start to the end of the last token taken.
func (p *parser) since(start uint32) diag.Span {
	return diag.Span{Start: start, End: max(start, p.previous)}
}

// failf reports an error and halts.
func (p *parser) failf(span diag.Span, format string, args ...any) *diag.Message {
	message := &diag.Message{}
	if !p.halted && p.tok.kind != tokInvalid && (p.tok.kind != tokEnd || !p.list.Failed()) {
		message = p.list.Errorf(span, format, args...)
	}
	p.halted, p.tok.kind = true, tokEnd
	return message
}

// stopf reports that a limit is exceeded, and gives up.
func (p *parser) stopf(format string, args ...any) {
	p.failf(p.tok.span, format, args...)
	p.stopped = true
}

// expected reports that the current token is not what it should be.
func (p *parser) expected(what string) *diag.Message {
	if p.tok.kind == tokEnd {
		return p.failf(diag.Span{Start: p.previous, End: p.previous}, "expected %s, found the end of the file", what)
	}
	return p.failf(p.tok.span, "expected %s, found '%s'", what, p.list.Source.Slice(p.tok.span))
}

func (p *parser) expect(kind tokenKind, where string) {
	if !p.got(kind) {
		p.expected("'" + punctuationText[kind] + "' " + where)
	}
}

// closing takes the bracket that matches the one at open.
func (p *parser) closing(kind tokenKind, open diag.Span) {
	if p.got(kind) {
		return
	}
	far := strings.Contains(p.text[open.Start:max(open.Start, p.tok.span.Start)], "\n")
	if message := p.expected("'" + punctuationText[kind] + "'"); far {
		message.Notef(open, "to match this '%s'", p.list.Source.Slice(open))
	}
}

// semicolon ends a statement or declaration. If it is missing at the end of a line, parsing goes on as if it were there.
func (p *parser) semicolon(where string) {
	if p.got(tokSemicolon) || p.halted {
		return
	}
	if p.tok.kind == tokInvalid || !strings.Contains(p.text[p.previous:p.tok.span.Start], "\n") {
		p.expected("';' " + where)
		return
	}
	p.list.Errorf(diag.Span{Start: p.previous, End: p.previous}, "expected ';' %s", where)
}

// resume ends a halt, unless the parser has given up.
func (p *parser) resume() bool {
	if p.stopped = p.stopped || p.list.Full(); p.stopped {
		return false
	}
	p.halted, p.tok = false, p.tokens[p.position]
	return true
}

// skipStatement skips the rest of a statement: past a semicolon or a block, or up to the brace that closes its parent.
func (p *parser) skipStatement(stopAtSemicolon bool) {
	for depth := 0; p.tok.kind != tokEnd; {
		kind := p.tok.kind
		if kind == tokBraceClose && depth == 0 {
			return
		}
		p.next()
		switch kind {
		case tokBraceOpen:
			depth++
		case tokBraceClose:
			if depth--; depth == 0 && p.tok.kind != tokElse {
				return
			}
		case tokSemicolon:
			if depth == 0 && stopAtSemicolon {
				return
			}
		}
	}
}

// name takes an identifier.
func (p *parser) name(what string) Ident {
	ident := Ident{p.tok.name, p.tok.span}
	if p.tok.kind >= tokAlias {
		p.failf(ident.Span, "expected %s, found the keyword '%s'", what, p.names.texts[ident.Name])
		return Ident{}
	}
	if p.tok.kind != tokName {
		p.expected(what)
		return Ident{}
	}
	if state := p.state(ident.Name); !state.vetted {
		state.vetted = true
		if text := p.names.texts[ident.Name]; reservedWords[text] {
			p.list.Errorf(ident.Span, "'%s' is a reserved word, so it cannot be a name", text)
		} else if strings.HasPrefix(text, "__") {
			p.list.Errorf(ident.Span, "a name cannot start with two underscores")
		}
	}
	p.next()
	return ident
}
