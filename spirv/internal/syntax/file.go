package syntax

import (
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

// section is a part of a file. They come in this order.
type section uint8

const (
	importSection section = iota
	directiveSection
	declarationSection
)

// fileItems parses what is at module scope, up to the end of the file or of a group.
func (p *parser) fileItems(inGroup bool) {
	var chain conditionChain
	for p.tok.kind != tokEnd && (!inGroup || p.tok.kind != tokBraceClose) {
		p.declaration++
		p.uses, p.locals = p.uses[:0], 0
		start := p.tok.span
		attributes, item := p.beginItem(&chain)
		if item.conditional && attributes == nil && p.tok.kind == tokBraceOpen {
			p.group()
		} else {
			p.fileItem(attributes)
		}
		p.endItem(item)
		if p.halted && p.resume() {
			if p.tok.span == start {
				p.next()
			}
			p.skipDeclaration(inGroup)
		}
	}
}

// group parses items in braces, which share a condition and are not a scope.
func (p *parser) group() {
	open := p.tok.span
	if p.braceDepth++; p.braceDepth > sem.MaxBraceDepth {
		p.stopf("braces are nested deeper than the limit of %d", sem.MaxBraceDepth)
	}
	p.next()
	p.fileItems(true)
	p.closing(tokBraceClose, open)
	p.braceDepth--
}

// fileItem parses an import, directive or declaration.
func (p *parser) fileItem(attributes []Attribute) {
	into := p.parsed
	if p.leftOut > 0 {
		into = &File{}
	}
	switch kind := p.tok.kind; {
	case attributes != nil:
	case p.atWord("import"):
		p.enter(importSection, "all directives and declarations")
		p.importStatement(into)
		return
	case kind == tokEnable, kind == tokRequires, kind == tokDiagnostic:
		p.enter(directiveSection, "all declarations")
		p.directive(into)
		return
	}
	if p.enter(declarationSection, ""); attributes == nil && p.got(tokSemicolon) {
		return
	}
	d := p.global(attributes)
	if p.halted {
		return
	}
	if d.Kind != DeclAssert {
		d.Name = p.atModuleScope(d.Name)
	}
	if p.leftOut > 0 {
		p.parsed.LeftOut = append(p.parsed.LeftOut, d.Name)
		return
	}
	d.Uses, into.Decls = p.idents.Clone(p.uses), append(into.Decls, d)
}

// enter refuses the current keyword if its section is over.
func (p *parser) enter(s section, later string) {
	if p.leftOut > 0 {
		return
	}
	if s < p.section {
		p.list.Errorf(p.tok.span, "'%s' must come before %s", p.list.Source.Slice(p.tok.span), later)
	}
	p.section = max(p.section, s)
}

// skipDeclaration skips to what looks like the start of a declaration at module scope, or the end of a group.
func (p *parser) skipDeclaration(inGroup bool) {
	for depth := 0; p.tok.kind != tokEnd && p.tok.kind != tokFn; p.next() {
		switch p.tok.kind {
		case tokBraceOpen:
			depth++
		case tokBraceClose:
			if depth == 0 && inGroup {
				return
			}
			depth = max(depth-1, 0)
		case tokVar, tokLet, tokConst, tokOverride, tokAlias, tokStruct, tokConstAssert, tokEnable, tokAt:
			startsLine := strings.HasSuffix(p.between(p.source.Base, p.tok.span.Start), "\n")
			if depth == 0 && (startsLine || strings.HasSuffix(p.between(p.source.Base, p.previous), ";")) {
				return
			}
		}
	}
}
