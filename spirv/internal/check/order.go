package check

import (
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// global is a declaration at module scope. Once it is checked, one of typ, variable and function is set;
// a use that finds none is part of a cycle, which has been reported.
type global struct {
	decl     *syntax.Decl
	typ      *types.Type
	variable *sem.Var
	function *function
	// nextUse is how far sorting has gone through the declaration's uses.
	nextUse                 int
	visited, sorted, cyclic bool
	// reachedBy is the entry point whose uses were last traced to the declaration.
	reachedBy *function
	// unsupported is the use of a name for which the declaration is set aside, and never checked.
	unsupported *syntax.Ident
}

// meaning is what a name stands for at module scope.
type meaning struct {
	global *global
	// predeclared is looked up on first use.
	predeclared *predeclared
}

func (c *checker) declareGlobals() {
	c.meanings = make([]meaning, len(c.file.Names))
	all := make([]global, len(c.file.Decls))
	c.globals = make([]*global, len(all))
	for i, d := range c.file.Decls {
		g := &all[i]
		g.decl, c.globals[i] = d, g
		if d.Kind == syntax.DeclAssert {
			continue
		}
		if other := c.meanings[d.Name].global; other != nil {
			c.errorf(d.Span, "'%s' is already declared", c.name(d.Name)).Notef(other.decl.Span, "the other declaration is here")
		} else {
			c.meanings[d.Name].global = g
		}
	}
	for imported, declared := range c.file.Refers {
		c.meanings[imported].global = c.meanings[declared].global
	}
}

// sortGlobals is a depth-first search with a stack of its own, as chains of declarations may be any length.
func (c *checker) sortGlobals() {
	c.order = make([]*global, 0, len(c.globals))
	var path []*global
	for _, root := range c.globals {
		if !root.visited {
			root.visited, path = true, append(path, root)
		}
		for len(path) > 0 && !c.list.Full() {
			g := path[len(path)-1]
			if g.nextUse == len(g.decl.Uses) {
				g.sorted, path, c.order = true, path[:len(path)-1], append(c.order, g)
				continue
			}
			g.nextUse++
			switch used := c.meanings[g.decl.Uses[g.nextUse-1].Name].global; {
			case used == nil, used.sorted, used.cyclic:
			case used.visited:
				used.cyclic = true
				c.reportCycle(path, used)
			default:
				used.visited, path = true, append(path, used)
			}
		}
	}
}

func (c *checker) reportCycle(path []*global, first *global) {
	const maxNotes = 8
	for path[0] != first {
		path = path[1:]
	}
	format := "%s '%s' depends on itself"
	if first.decl.Kind == syntax.DeclFunc {
		format = "%s '%s' calls itself, and WGSL has no recursion"
	}
	message := c.errorf(first.decl.Span, format, first.decl.Kind, c.name(first.decl.Name))
	for _, g := range path[:min(len(path), maxNotes)] {
		use := g.decl.Uses[g.nextUse-1]
		message.Notef(use.Span, "'%s' uses '%s' here", c.name(g.decl.Name), c.name(use.Name))
	}
}

// reach marks all that an entry point uses, and returns it. It does not look into declarations that are settled.
func (c *checker) reach(entry *global, settled func(*global) bool) []*global {
	reached := []*global{entry}
	entry.reachedBy = entry.function
	for i := 0; i < len(reached); i++ {
		if settled(reached[i]) {
			continue
		}
		c.work += len(reached[i].decl.Uses)
		for _, use := range reached[i].decl.Uses {
			if g := c.meanings[use.Name].global; g != nil && g.reachedBy != entry.function {
				g.reachedBy, reached = entry.function, append(reached, g)
			}
		}
	}
	return reached
}
