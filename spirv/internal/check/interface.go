package check

import (
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
)

// Entries checks a module, and names its compute entry points in declaration order.
func Entries(text string, config Config) (names []string, list *diag.List) {
	c := run(text, config)
	for _, g := range c.globals {
		if g.function != nil && g.function.stage == computeStage {
			names = append(names, g.function.Name)
		}
	}
	return names, c.list
}

// Interface is [Program] without what needs the overrides' values. The program has only its variables, of which those
// that the entry point names are Used. It is nil after an error.
func Interface(text string, config Config) (*sem.Program, *diag.List) {
	c := run(text, config)
	if c.list.Failed() {
		return nil, c.list
	}
	entry, given := c.chooseEntry(config.Entry), c.setOverrides(config.Constants)
	if c.list.Failed() {
		return nil, c.list
	}
	for _, g := range c.reach(entry, func(g *global) bool { return given[g] }) {
		if g.decl.Kind == syntax.DeclVar {
			g.variable.Used = true
		} else if g.function != nil {
			c.settleFunction(g.function, false)
		}
	}
	if c.list.Failed() {
		return nil, c.list
	}
	return &sem.Program{Source: c.list.Source, Types: c.types, Globals: c.variables}, c.list
}
