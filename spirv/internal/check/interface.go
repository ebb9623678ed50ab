package check

import (
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/link"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
)

// Entries names a file's compute entry points in declaration order. It only parses, since a module that is meant to be
// imported may not be valid as a shader by itself.
func Entries(text string, config Config) (names []string, list *diag.List) {
	file, list := link.ParseAlone(text, link.Config{File: config.File, Strict: config.Strict, Supplies: config.Supplies})
	for _, d := range file.Decls {
		if d.Kind == syntax.DeclFunc && declaredStage(file, d) == computeStage {
			names = append(names, file.Names[d.Name])
		}
	}
	return names, list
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
		}
	}
	return &sem.Program{Source: c.list.Source, Types: c.types, Globals: c.variables}, c.list
}
