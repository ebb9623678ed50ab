package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

type lexer struct {
	source *diag.File
	// text is the source's, and offset is within it.
	text   string
	offset int
	list   *diag.List
	strict bool
	names  nameTable
	// tokens is the current batch, in which every template list has been found.
	tokens []token
	// candidates holds each < that may yet turn out to open a template list, and nesting counts open brackets.
	candidates []candidate
	nesting    int
}

type candidate struct {
	token, nesting int
}

// batchSize is how many tokens the lexer makes at a time, unless a template list may still be open.
const batchSize = 128

// longestTemplate is how many tokens after a < the lexer stops looking for its >, which bounds the batch.
const longestTemplate = 1 << 20

var isNameByte = func() (table [256]bool) {
	for c := range table {
		table[c] = c == '_' || isDigit(byte(c)) || c|0x20 >= 'a' && c|0x20 <= 'z'
	}
	return table
}()

func isDigit(c byte) bool    { return c >= '0' && c <= '9' }
func isHexDigit(c byte) bool { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'f' }

// refill replaces the batch, keeping its last token so that a < can see what precedes it.
func (l *lexer) refill() {
	l.tokens = append(l.tokens[:0], l.tokens[len(l.tokens)-1])
	l.candidates = l.candidates[:0]
	for len(l.tokens) < batchSize || len(l.candidates) > 0 && len(l.tokens) < longestTemplate {
		l.skipBlank()
		start := l.offset
		if start >= len(l.text) || l.list.Full() {
			l.tokens = append(l.tokens, token{kind: tokEnd, span: l.span(start, start)})
			return
		}
		kind, op, name := l.scan()
		l.tokens = append(l.tokens, token{kind, op, name, l.spanFrom(start)})
	}
}

func (l *lexer) span(start, end int) diag.Span {
	return diag.Span{Start: l.source.Base + uint32(start), End: l.source.Base + uint32(end)}
}

func (l *lexer) spanFrom(start int) diag.Span { return l.span(start, l.offset) }

// between returns the text between two offsets of spans.
func (l *lexer) between(start, end uint32) string {
	return l.text[start-l.source.Base : max(start, end)-l.source.Base]
}

// at returns the byte at an offset, or 0 past the end.
func (l *lexer) at(offset int) byte {
	if offset < len(l.text) {
		return l.text[offset]
	}
	return 0
}

func (l *lexer) skipBlank() {
	text, i := l.text, l.offset
	for i < len(text) {
		switch c := text[i]; {
		case c == ' ' || c >= '\t' && c <= '\r':
			i++
		case c == '/' && l.at(i+1) == '/':
			for i < len(text) && (text[i] > '\r' && text[i] < utf8.RuneSelf || diag.LineBreak(text[i:]) == 0) {
				i++
			}
		case c == '/' && l.at(i+1) == '*':
			i = l.blockCommentEnd(i)
		case c >= utf8.RuneSelf && diag.LineBreak(text[i:]) > 0:
			i += diag.LineBreak(text[i:])
		case c == 0xe2 && (strings.HasPrefix(text[i:], "\u200e") || strings.HasPrefix(text[i:], "\u200f")):
			i += 3
		case c == '#' && !l.strict:
			end := l.lineMarkerEnd(i)
			if end == i {
				l.offset = i
				return
			}
			i = end
		default:
			l.offset = i
			return
		}
	}
	l.offset = i
}

func (l *lexer) blockCommentEnd(start int) int {
	depth := 0
	for i := start; i+1 < len(l.text); i++ {
		switch l.text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			if depth--; depth == 0 {
				return i + 2
			}
			i++
		}
	}
	l.list.Errorf(l.span(start, start+2), "this comment is never closed with '*/'")
	return len(l.text)
}

func (l *lexer) scan() (tokenKind, sem.Op, Name) {
	c := l.text[l.offset]
	switch {
	case isDigit(c), c == '.' && isDigit(l.at(l.offset+1)):
		return l.number()
	case isNameByte[c], c >= utf8.RuneSelf:
		return l.word()
	}
	l.offset++
	kind, op := l.punctuation(c)
	return kind, op, 0
}

func (l *lexer) word() (tokenKind, sem.Op, Name) {
	text, start, i := l.text, l.offset, l.offset
	for {
		for i < len(text) && isNameByte[text[i]] {
			i++
		}
		if i == len(text) || text[i] < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if i == start && !startsName(r) {
			l.offset += size
			return l.badCharacter(start), 0, 0
		}
		if !continuesName(r) {
			break
		}
		i += size
	}
	l.offset = i
	if i == start+1 && text[start] == '_' {
		return tokUnderscore, 0, 0
	}
	name := l.names.intern(text[start:i])
	if name < keywordCount {
		return tokAlias + tokenKind(name), 0, name
	}
	return tokName, 0, name
}

func (l *lexer) badCharacter(start int) tokenKind {
	switch r, size := utf8.DecodeRuneInString(l.text[start:]); {
	case r == utf8.RuneError && size == 1:
		l.list.Errorf(l.spanFrom(start), "the byte %#x is not valid UTF-8; save the file as UTF-8", l.text[start])
	case r == '#':
		l.list.Errorf(l.spanFrom(start), "unexpected '#': WGSL has no preprocessor; use import and @if, or run the file through cpp first")
	case r == '?':
		l.list.Errorf(l.spanFrom(start), "unexpected '?': WGSL has no conditional operator; use select(if_false, if_true, condition)")
	default:
		l.list.Errorf(l.spanFrom(start), "unexpected character %#U", r)
	}
	return tokInvalid
}

func (l *lexer) number() (tokenKind, sem.Op, Name) {
	start, i, kind := l.offset, l.offset, tokInt
	digit, exponent := isDigit, byte('e')
	if l.text[i] == '0' && l.at(i+1)|0x20 == 'x' {
		i, digit, exponent = i+2, isHexDigit, 'p'
	}
	for digit(l.at(i)) {
		i++
	}
	if l.at(i) == '.' {
		kind = tokFloat
		for i++; digit(l.at(i)); {
			i++
		}
	}
	if l.at(i)|0x20 == exponent {
		end := i + 1
		if l.at(end) == '+' || l.at(end) == '-' {
			end++
		}
		for ; isDigit(l.at(end)); end++ {
			i, kind = end+1, tokFloat
		}
	}
	length := i - start
	for isNameByte[l.at(i)] {
		i++
	}
	l.offset = i
	return kind, 0, Name(length)
}

func (l *lexer) accept(c byte) bool {
	if l.at(l.offset) != c {
		return false
	}
	l.offset++
	return true
}

// punctuation scans the token that starts with c, and takes the step of WGSL's template list discovery that it causes.
func (l *lexer) punctuation(c byte) (tokenKind, sem.Op) {
	switch c {
	case '(':
		l.nesting++
		return tokParenOpen, 0
	case '[':
		l.nesting++
		return tokBracketOpen, 0
	case ')', ']':
		l.dropNestedCandidates()
		l.nesting = max(l.nesting-1, 0)
		if c == ')' {
			return tokParenClose, 0
		}
		return tokBracketClose, 0
	case ';':
		return l.endExpression(tokSemicolon), 0
	case '{':
		return l.endExpression(tokBraceOpen), 0
	case ':':
		if l.accept(':') {
			return tokColons, 0
		}
		return l.endExpression(tokColon), 0
	case '}':
		return tokBraceClose, 0
	case ',':
		return tokComma, 0
	case '.':
		return tokDot, 0
	case '@':
		return tokAt, 0
	case '"':
		return l.quoted(), 0
	}
	return l.operator(c)
}

func (l *lexer) operator(c byte) (tokenKind, sem.Op) {
	switch c {
	case '=':
		if l.accept('=') {
			return tokOperator, sem.OpEq
		}
		return l.endExpression(tokAssign), sem.OpNone
	case '!':
		if l.accept('=') {
			return tokOperator, sem.OpNe
		}
		return tokOperator, sem.OpNot
	case '~':
		return tokOperator, sem.OpComplement
	case '+':
		if l.accept('+') {
			return tokStep, sem.OpAdd
		}
		return l.maybeAssign(sem.OpAdd)
	case '-':
		if l.accept('-') {
			return tokStep, sem.OpSub
		} else if l.accept('>') {
			return tokArrow, 0
		}
		return l.maybeAssign(sem.OpSub)
	case '*':
		return l.maybeAssign(sem.OpMul)
	case '/':
		return l.maybeAssign(sem.OpDiv)
	case '%':
		return l.maybeAssign(sem.OpRem)
	case '^':
		return l.maybeAssign(sem.OpXor)
	case '&':
		return l.maybeLogical(c, sem.OpAnd, sem.OpLogicalAnd)
	case '|':
		return l.maybeLogical(c, sem.OpOr, sem.OpLogicalOr)
	case '<':
		return l.less()
	case '>':
		return l.greater()
	}
	return l.badCharacter(l.offset - 1), 0
}

func (l *lexer) maybeAssign(op sem.Op) (tokenKind, sem.Op) {
	if l.accept('=') {
		return l.endExpression(tokAssign), op
	}
	return tokOperator, op
}

func (l *lexer) maybeLogical(c byte, single, double sem.Op) (tokenKind, sem.Op) {
	if l.accept(c) {
		l.dropNestedCandidates()
		return tokOperator, double
	}
	return l.maybeAssign(single)
}

func (l *lexer) less() (tokenKind, sem.Op) {
	if l.accept('<') {
		return l.maybeAssign(sem.OpShl)
	} else if l.accept('=') {
		return tokOperator, sem.OpLe
	}
	if previous := l.tokens[len(l.tokens)-1].kind; previous == tokName || previous == tokVar {
		l.candidates = append(l.candidates, candidate{len(l.tokens), l.nesting})
	}
	return tokOperator, sem.OpLt
}

func (l *lexer) greater() (tokenKind, sem.Op) {
	if last := len(l.candidates) - 1; last >= 0 && l.candidates[last].nesting == l.nesting {
		l.tokens[l.candidates[last].token].kind = tokTemplateOpen
		l.candidates = l.candidates[:last]
		return tokTemplateClose, 0
	}
	if l.accept('>') {
		return l.maybeAssign(sem.OpShr)
	} else if l.accept('=') {
		return tokOperator, sem.OpGe
	}
	return tokOperator, sem.OpGt
}

func (l *lexer) endExpression(kind tokenKind) tokenKind {
	l.candidates, l.nesting = l.candidates[:0], 0
	return kind
}

func (l *lexer) dropNestedCandidates() {
	for len(l.candidates) > 0 && l.candidates[len(l.candidates)-1].nesting >= l.nesting {
		l.candidates = l.candidates[:len(l.candidates)-1]
	}
}

func (l *lexer) quoted() tokenKind {
	start := l.offset - 1
	for l.offset < len(l.text) && diag.LineBreak(l.text[l.offset:]) == 0 {
		c := l.text[l.offset]
		l.offset++
		if c == '"' {
			return tokString
		} else if c == '\\' && !l.accept('"') {
			l.accept('\\')
		}
	}
	l.list.Errorf(l.spanFrom(start), "this string is not closed on its line")
	return tokInvalid
}
