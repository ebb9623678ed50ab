package syntax

import "github.com/vkcompute/vkcompute/spirv/internal/sem"

func (p *parser) directive(file *File) {
	keyword := p.tok
	p.next()
	if keyword.kind == tokDiagnostic {
		args := p.contextNames()
		file.Filters = append(file.Filters, Attribute{keyword.name, p.since(keyword.span.Start), args})
	} else {
		list := &file.Enables
		if keyword.kind == tokRequires {
			list = &file.Require
		}
		for more := true; more; more = p.got(tokComma) && p.tok.kind != tokSemicolon {
			*list = append(*list, p.name("an extension's name"))
		}
	}
	p.semicolon("after the directive")
}

// contextNames parses a list in parentheses of names that no declaration can shadow, each with an optional member.
func (p *parser) contextNames() (list *Expr) {
	open := p.tok.span
	p.expect(tokParenOpen, "and arguments")
	for link := &list; p.tok.kind != tokParenClose; link = &(*link).Next {
		ident := p.name("a name")
		*link = p.node(ExprName, ident.Span.Start, nil, nil)
		(*link).Name = ident.Name
		if p.got(tokDot) {
			member := p.name("a name")
			*link = p.node(ExprMember, ident.Span.Start, *link, nil)
			(*link).Name = member.Name
		}
		if !p.got(tokComma) {
			break
		}
	}
	p.closing(tokParenClose, open)
	return list
}

// attributes parses a list that can have no condition.
func (p *parser) attributes() []Attribute {
	list, condition := p.attributesAndCondition()
	if condition.kind != unconditional {
		p.failf(condition.span, "a condition cannot go here; put it before the whole declaration or statement")
	}
	return list
}

func (p *parser) attributesAndCondition() (list []Attribute, found condition) {
	for p.tok.kind == tokAt {
		start := p.tok.span.Start
		p.next()
		if p.tok.kind != tokName && p.tok.kind < tokAlias {
			p.expected("an attribute's name")
			break
		}
		attribute := Attribute{Name: p.tok.name}
		p.next()
		switch name := p.names.texts[attribute.Name]; {
		case conditionKinds[name] != unconditional:
			if found.kind != unconditional {
				p.failf(p.since(start), "there is a condition here already; join the two with &&")
			}
			found = p.condition(conditionKinds[name], start)
			continue
		case p.tok.kind != tokParenOpen:
		case name == "builtin", name == "interpolate", name == "diagnostic":
			attribute.Args = p.contextNames()
		default:
			if attribute.Args = p.arguments(tokParenClose); attribute.Args == nil {
				p.failf(p.since(start), "@%s cannot have an empty list of arguments", name)
			}
		}
		attribute.Span = p.since(start)
		list = append(list, attribute)
	}
	return list, found
}

func (p *parser) global(attributes []Attribute) *Decl {
	global := &Global{}
	var d *Decl
	switch p.tok.kind {
	case tokVar, tokConst, tokOverride:
		d = p.variable()
		p.semicolon("after the declaration")
	case tokConstAssert:
		d = p.assertion()
		p.semicolon("after the assertion")
	case tokAlias:
		d = p.named(DeclAlias)
		if p.tok.op != sem.OpNone || !p.got(tokAssign) {
			p.expected("'=' after the alias's name")
		}
		d.Type = p.templatedName("a type")
		p.semicolon("after the declaration")
	case tokStruct:
		d = p.named(DeclStruct)
		global.Fields = p.fields(DeclMember, tokBraceOpen, tokBraceClose)
	case tokFn:
		d = p.function(global)
	case tokLet:
		p.failf(p.tok.span, "'let' is only allowed in a function; use 'const'")
		return nil
	default:
		p.expected("a declaration (fn, var, const, override, struct or alias)")
		return nil
	}
	d.Attributes, d.Global = attributes, global
	return d
}

// named starts a declaration at its keyword, which a name follows.
func (p *parser) named(kind DeclKind) *Decl {
	p.next()
	d := p.decls.New()
	d.Kind, d.Ident = kind, p.name("a name")
	return d
}

func (p *parser) assertion() *Decl {
	d := p.decls.New()
	d.Kind, d.Span = DeclAssert, p.tok.span
	p.next()
	d.Init = p.expression()
	return d
}

// variable parses a var, let, const or override, without the semicolon.
func (p *parser) variable() *Decl {
	d := p.decls.New()
	switch p.tok.kind {
	case tokLet:
		d.Kind = DeclLet
	case tokConst:
		d.Kind = DeclConst
	case tokOverride:
		d.Kind = DeclOverride
	}
	p.next()
	if d.Kind == DeclVar && p.tok.kind == tokTemplateOpen {
		d.Template = p.templateList(false)
	}
	d.Ident = p.name("a name")
	if p.got(tokColon) {
		d.Type = p.templatedName("a type")
	}
	if p.tok.kind == tokAssign || d.Kind == DeclLet || d.Kind == DeclConst {
		d.Init = p.initializer("and an initialiser")
	}
	return d
}

func (p *parser) initializer(where string) *Expr {
	if p.tok.op != sem.OpNone || !p.got(tokAssign) {
		p.expected("'=' " + where)
	}
	return p.expression()
}

// fields parses a struct's members or a function's parameters, with the brackets around them.
func (p *parser) fields(kind DeclKind, opener, closer tokenKind) (list []*Decl) {
	open := p.tok.span
	p.expect(opener, "after the name")
	var chain conditionChain
	for p.tok.kind != closer {
		attributes, item := p.beginItem(&chain)
		d := p.decls.New()
		d.Kind, d.Attributes = kind, attributes
		d.Ident = p.name("a name")
		p.expect(tokColon, "and a type after the name")
		d.Type = p.templatedName("a type")
		if p.endItem(item); !item.leftOut {
			list = append(list, d)
		}
		if kind == DeclMember && p.tok.kind == tokSemicolon {
			p.list.Errorf(p.tok.span, "members are separated by ',', not ';'")
			p.next()
		} else if !p.got(tokComma) {
			break
		}
	}
	if p.tok.kind == tokName || p.tok.kind == tokAt {
		p.expected("',' or '" + punctuationText[closer] + "'")
	}
	p.closing(closer, open)
	return list
}

func (p *parser) function(global *Global) *Decl {
	d := p.named(DeclFunc)
	global.Fields = p.fields(DeclParam, tokParenOpen, tokParenClose)
	if p.got(tokArrow) {
		global.ResultAttributes = p.attributes()
		d.Type = p.templatedName("a type")
	}
	outer := p.openScope()
	for _, param := range global.Fields {
		p.declare(param.Ident)
	}
	global.Body = p.block(functionBlock)
	p.closeScope(outer)
	return d
}
