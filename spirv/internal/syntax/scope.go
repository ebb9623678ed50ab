package syntax

import "github.com/vkcompute/vkcompute/spirv/internal/diag"

// scopes tracks what each name means at the parser's position.
type scopes struct {
	states []nameState
	// bound holds the locals in scope, innermost last. The innermost scope starts at scopeStart.
	bound      []binding
	scopeStart int
	// locals counts the current function's.
	locals uint32
	// uses collects the module-scope names in the current declaration, which is number declaration, from 1.
	uses        []Ident
	declaration uint32
	// filesDone counts the files before the current one.
	filesDone uint32
	// leftOut counts the false conditions around the position.
	leftOut int
}

type nameState struct {
	// binding is 1 + the name's position in bound, or 0.
	binding uint32
	// usedIn is the last declaration whose uses hold the name.
	usedIn uint32
	// global is what the name becomes at module scope, while filesDone is globalIn.
	global   Name
	globalIn uint32
	// vetted is set once the name has been checked against the reserved words.
	vetted bool
}

type binding struct {
	name     Name
	local    uint32
	shadowed uint32
	span     diag.Span
}

func (p *parser) state(name Name) *nameState {
	for int(name) >= len(p.states) {
		p.states = append(p.states, make([]nameState, max(len(p.states), 128))...)
	}
	return &p.states[name]
}

// openScope returns what closeScope needs.
func (p *parser) openScope() (outer int) {
	outer, p.scopeStart = p.scopeStart, len(p.bound)
	return outer
}

func (p *parser) closeScope(outer int) {
	for i := len(p.bound) - 1; i >= p.scopeStart; i-- {
		p.states[p.bound[i].name].binding = p.bound[i].shadowed
	}
	p.bound, p.scopeStart = p.bound[:p.scopeStart], outer
}

func (p *parser) declare(ident Ident) {
	if p.halted || p.leftOut > 0 {
		return
	}
	state := p.state(ident.Name)
	if int(state.binding) > p.scopeStart {
		p.list.Errorf(ident.Span, "'%s' is already declared in this scope", p.names.texts[ident.Name]).
			Notef(p.bound[state.binding-1].span, "the other declaration is here")
	}
	p.bound = append(p.bound, binding{ident.Name, p.locals, state.binding, ident.Span})
	state.binding = uint32(len(p.bound))
	p.locals++
}

// resolve makes e a use of a name.
func (p *parser) resolve(e *Expr, ident Ident) {
	state := p.state(ident.Name)
	if state.binding != 0 {
		e.Kind, e.Name = ExprLocal, Name(p.bound[state.binding-1].local)
		return
	}
	if p.filesDone > 0 {
		ident.Name = p.atModuleScope(ident.Name)
		state = p.state(ident.Name)
	}
	e.Kind, e.Name = ExprName, ident.Name
	if state.usedIn != p.declaration {
		state.usedIn = p.declaration
		p.uses = append(p.uses, ident)
	}
}

// atModuleScope gives each file but the first a name of its own for a word, since each has a scope of its own.
func (p *parser) atModuleScope(word Name) Name {
	if p.filesDone == 0 {
		return word
	}
	state := p.state(word)
	if state.globalIn != p.filesDone {
		state.global, state.globalIn = p.names.add(p.names.texts[word]), p.filesDone
	}
	return state.global
}

// forgetUses drops all uses but the first few.
func (p *parser) forgetUses(keep int) {
	for _, use := range p.uses[keep:] {
		p.states[use.Name].usedIn = 0
	}
	p.uses = p.uses[:keep]
}
