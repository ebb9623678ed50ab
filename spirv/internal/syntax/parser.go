package syntax

import (
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/slab"
)

// Dialect says what a [Parser] takes beyond WGSL.
type Dialect struct {
	// Strict refuses line markers.
	Strict bool
	// Flag gives the value of a name in a condition. If it is nil, all of WESL is refused.
	Flag func(name string) bool
}

// Parser parses the files of one shader, which share a table of names.
type Parser struct {
	parser
}

// After an error the parser is halted: it sees only tokEnd, so every production returns at once, with a tree that is
// incomplete but has no nil where one is not expected. The enclosing list of statements or declarations then resumes.
type parser struct {
	lexer
	flag func(name string) bool
	// parsed is the file in the making, which has got as far as section.
	parsed  *File
	section section
	tok     token
	// position is that of tok in the lexer's batch, and previous is where the token before it ended.
	position int
	previous uint32
	halted   bool
	// stopped is set once there is no point in resuming.
	stopped bool

	scopes
	exprNesting, braceDepth, stmtDepth int

	exprs  slab.Of[Expr]
	stmts  slab.Of[Stmt]
	decls  slab.Of[Decl]
	idents slab.Of[Ident]
}

// NewParser makes a parser that reports to list.
func NewParser(list *diag.List, dialect Dialect) *Parser {
	return &Parser{parser{flag: dialect.Flag,
		lexer: lexer{list: list, strict: dialect.Strict, names: newNameTable(), tokens: make([]token, 1, 2*batchSize)}}}
}

// Parse parses a file of the list's source. If it adds an error to the list, the result is of no use.
func (p *Parser) Parse(source *diag.File) *File {
	p.source, p.text, p.offset, p.nesting = source, source.Text, 0, 0
	p.parsed, p.section = &File{}, importSection
	if at := strings.IndexByte(p.text, 0); at >= 0 {
		p.list.Errorf(p.span(at, at+1), "WGSL cannot hold a NUL character; is this a text file in UTF-8?")
		return p.parsed
	}
	p.tok = token{span: p.span(0, 0)}
	p.tokens, p.position, p.halted = append(p.tokens[:0], p.tok), 0, false
	p.next()
	p.fileItems(false)
	p.filesDone++
	return p.parsed
}

// Names gives the text of each [Name] so far.
func (p *Parser) Names() []string { return p.names.texts }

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
	far := strings.Contains(p.between(open.Start, p.tok.span.Start), "\n")
	if message := p.expected("'" + punctuationText[kind] + "'"); far {
		message.Notef(open, "to match this '%s'", p.list.Source.Slice(open))
	}
}

// semicolon ends a statement or declaration. If it is missing at the end of a line, parsing goes on as if it were there.
func (p *parser) semicolon(where string) {
	if p.got(tokSemicolon) || p.halted {
		return
	}
	if p.tok.kind == tokInvalid || !strings.Contains(p.between(p.previous, p.tok.span.Start), "\n") {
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
	ident := p.word(what)
	p.vet(ident)
	return ident
}

// word takes an identifier or a reserved word.
func (p *parser) word(what string) Ident {
	ident := Ident{p.tok.name, p.tok.span}
	if p.tok.kind >= tokAlias {
		p.failf(ident.Span, "expected %s, found the keyword '%s'", what, p.names.texts[ident.Name])
		return Ident{}
	}
	if p.tok.kind != tokName {
		p.expected(what)
		return Ident{}
	}
	p.next()
	return ident
}

// atWord reports whether the token is one of the reserved words that WESL gives a meaning.
func (p *parser) atWord(text string) bool {
	return p.tok.kind == tokName && p.names.texts[p.tok.name] == text
}

// vet refuses, once, a word that cannot be a name.
func (p *parser) vet(ident Ident) {
	if state := p.state(ident.Name); !state.vetted {
		state.vetted = true
		if text := p.names.texts[ident.Name]; reservedWords[text] {
			p.list.Errorf(ident.Span, "'%s' is a reserved word, so it cannot be a name", text)
		} else if strings.HasPrefix(text, "__") {
			p.list.Errorf(ident.Span, "a name cannot start with two underscores")
		}
	}
}

// needWESL refuses an import, path or condition if the dialect has none.
func (p *parser) needWESL(span diag.Span, what string) {
	if p.flag == nil {
		p.failf(span, "%s is WESL and not WGSL, so strict mode takes it only if the shader's name ends in .wesl", what)
	}
}
