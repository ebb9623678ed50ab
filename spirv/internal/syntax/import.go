package syntax

import "github.com/vkcompute/vkcompute/spirv/internal/sem"

// The segments that can start a path, in place of a package's name.
const (
	OwnPackage   = "package"
	ParentModule = "super"
)

// IsRelative reports whether a segment is [OwnPackage] or [ParentModule].
func (p *Path) IsRelative() bool { return p != nil && (p.Text == OwnPackage || p.Text == ParentModule) }

func (p *parser) importStatement(into *File) {
	p.needWESL(p.tok.span, "an import")
	p.next()
	p.importTree(into, nil)
	p.semicolon("after the import")
}

// importTree parses the rest of an import after a path and its ::, or all of it if that is nil.
func (p *parser) importTree(into *File, path *Path) {
	open := p.tok.span
	if !p.got(tokBraceOpen) {
		p.importBranch(into, path)
		return
	}
	for more := true; more; more = p.got(tokComma) && p.tok.kind != tokBraceClose {
		p.importBranch(into, path)
	}
	p.closing(tokBraceClose, open)
}

func (p *parser) importBranch(into *File, parent *Path) {
	name := p.word("the name of a package, module or declaration")
	path := p.extend(parent, name)
	if p.got(tokColons) {
		p.importTree(into, path)
		return
	}
	p.endPath(path)
	if p.atWord("as") {
		p.next()
		name = p.name("a name")
	}
	into.Imports = append(into.Imports, Import{path, Ident{p.atModuleScope(name.Name), name.Span}})
}

// inlinePath parses the rest of a path in an expression, and gives one name for all of it.
func (p *parser) inlinePath(first Ident) Ident {
	p.needWESL(p.tok.span, "a path")
	path := p.extend(nil, first)
	for p.got(tokColons) {
		path = p.extend(path, p.word("a name after '::'"))
	}
	p.endPath(path)
	whole := Ident{p.names.intern(path.String()), p.since(first.Span.Start)}
	if p.parsed.Paths == nil {
		p.parsed.Paths = map[Name]*Path{}
	}
	p.parsed.Paths[p.atModuleScope(whole.Name)] = path
	return whole
}

// extend adds a segment to a path, which may be nil. Any reserved word can be one, but for those of WESL.
func (p *parser) extend(parent *Path, word Ident) *Path {
	path := &Path{Parent: parent, Text: p.names.texts[word.Name], Span: word.Span}
	if parent != nil {
		path.depth = parent.depth + 1
	}
	switch {
	case path.depth >= sem.MaxPathSegments:
		p.stopf("this path has more than the limit of %d segments", sem.MaxPathSegments)
	case path.Text == "as", path.Text == "import", path.Text == "self":
		p.failf(word.Span, "'%s' is a keyword of WESL, so it cannot be in a path", path.Text)
	case path.IsRelative() && parent != nil && (path.Text == OwnPackage || parent.Text != ParentModule):
		p.failf(word.Span, "'%s' can only be at the start of a path", path.Text)
	}
	return path
}

func (p *parser) endPath(path *Path) {
	if path.IsRelative() {
		p.expected("'::' after '" + path.Text + "'")
	}
}
