// Package check turns WGSL source into a checked program.
//
// Declarations are checked once each, in dependency order. Checking an expression builds its [sem.Expr], converts its
// operands and folds it if they are all constant. An expression with an error has the invalid type, about which nothing
// more is reported. Override-expressions stay as trees until an entry point is chosen, and then go through the same folding.
package check

import (
	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/spirv/internal/alias"
	"github.com/vkcompute/vkcompute/spirv/internal/consteval"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/link"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/slab"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/spirv/internal/uniformity"
)

// Config says what to check.
type Config struct {
	File     string
	Strict   bool
	Supplies link.Supplies
	// Precise lets constants be infinite or NaN, as values are at run time. Strict overrules it.
	Precise bool
	// Entry and Constants matter only to [Program].
	Entry     string
	Constants map[string]override.Value
}

// Module gives the verdict on a whole module.
func Module(text string, config Config) *diag.List {
	c := run(text, config)
	for _, g := range c.globals {
		c.refuseSetAside(g)
	}
	return c.list
}

// Program checks a module, picks a compute entry point and applies the overrides. The program is nil after an error.
func Program(text string, config Config) (*sem.Program, *diag.List) {
	c := run(text, config)
	if c.list.Failed() {
		return nil, c.list
	}
	program := c.pipeline(config.Entry, config.Constants)
	if c.list.Failed() {
		return nil, c.list
	}
	return program, c.list
}

// Library checks a module that has only functions, types and constants. The program has all of its functions and no
// entry point. It is nil after an error.
func Library(text string, config Config) (*sem.Program, *diag.List) {
	c := run(text, config)
	if c.list.Failed() {
		return nil, c.list
	}
	program := &sem.Program{Source: c.list.Source, Types: c.types}
	for i, f := range c.functions {
		f.Index = i
		program.Funcs = append(program.Funcs, &f.Func)
	}
	return program, c.list
}

type checker struct {
	list   *diag.List
	strict bool
	file   *link.Shader
	types  *types.Table
	eval   consteval.Evaluator

	enabled extensions
	// meanings says what each name means at module scope.
	meanings []meaning
	// globals is in declaration order, and order has each declaration after those it uses.
	globals, order []*global
	functions      []*function
	variables      []*sem.Var
	overrideIDs    map[uint32]*global
	structs        map[*types.Type]*structInfo
	resultStructs  map[resultKey]*types.Type
	arrayLengths   map[*types.Type]*sem.Expr
	overrideArrays map[overrideArrayKey]*types.Type
	tags           []string
	// collective holds the calls that need uniform control flow, with the severity of their not having it.
	collective map[*sem.Expr]diag.Severity
	// work counts the steps of the checks that may take more than linear time.
	work int
	// moduleSize counts the expressions and statements of all functions.
	moduleSize int

	bodyState
	severities severities
	// unevaluated is set on the right of a && or || that a constant decides.
	unevaluated bool

	// invalid stands for every expression with an error.
	invalid  *sem.Expr
	exprs    slab.Of[sem.Expr]
	operands slab.Of[*sem.Expr]
	vars     slab.Of[sem.Var]
	varLists slab.Of[*sem.Var]
	stmts    slab.Of[sem.Stmt]
	values   []*sem.Value
}

func run(text string, config Config) *checker {
	c := &checker{strict: config.Strict}
	c.eval.Precise = config.Precise && !config.Strict
	c.file, c.list = link.Parse(text, link.Config{File: config.File, Strict: config.Strict, Supplies: config.Supplies})
	if !c.list.Failed() {
		c.module()
	}
	return c
}

func (c *checker) module() {
	c.types = &types.Table{}
	c.eval.Strict = c.strict
	c.invalid = &sem.Expr{Kind: sem.ExprCall, Type: types.Invalid, Phase: sem.PhaseRuntime}
	c.directives()
	c.declareGlobals()
	c.sortGlobals()
	if !c.strict {
		c.setAside()
	}
	ofFile := c.severitiesByFile()
	for _, g := range c.order {
		if !c.list.Full() {
			c.severities = ofFile(g.decl.Span)
			c.global(g)
		}
	}
	if c.list.Full() {
		return
	}
	for _, g := range c.globals {
		if g.decl.Kind == syntax.DeclVar {
			g.variable.Index = uint32(len(c.variables))
			c.variables = append(c.variables, g.variable)
		}
	}
	if !c.list.Failed() {
		c.checkEntryPoints()
		c.analyse()
	}
}

// severitiesByFile applies the diagnostic directives of each imported file, on top of those of the first.
func (c *checker) severitiesByFile() func(diag.Span) severities {
	first := c.severities
	var byFile map[*diag.File]severities
	for _, filters := range c.file.ImportedFilters {
		c.severities = first
		c.applyFilters(filters, true)
		put(&byFile, c.list.Source.FileOf(filters[0].Span), c.severities)
	}
	return func(span diag.Span) severities {
		if own, ok := byFile[c.list.Source.FileOf(span)]; ok {
			return own
		}
		return first
	}
}

// analyse runs the analyses that need a whole module without errors.
func (c *checker) analyse() {
	funcs, entries := make([]*sem.Func, len(c.functions)), map[*sem.Func][]sem.Input{}
	for i, f := range c.functions {
		if funcs[i] = &f.Func; f.stage != notEntry {
			entries[&f.Func] = f.inputs
		}
	}
	// Default mode only warns of non-uniformity, so it can do without an analysis that is too costly.
	if !alias.Check(c.list, funcs) || !uniformity.Check(c.list, funcs, entries, c.collective) && c.strict {
		c.spend(sem.MaxAnalysisSteps+1, diag.Span{})
	}
}

func (c *checker) errorf(span diag.Span, format string, args ...any) *diag.Message {
	return c.list.Errorf(span, format, args...)
}

// badf reports an error in an expression, and returns what stands for it.
func (c *checker) badf(span diag.Span, format string, args ...any) *sem.Expr {
	c.errorf(span, format, args...)
	return c.invalid
}

// badTypef reports an error in a type, and returns what stands for it.
func (c *checker) badTypef(span diag.Span, format string, args ...any) *types.Type {
	c.errorf(span, format, args...)
	return types.Invalid
}

// dialect refuses, in strict mode, something that only default mode has.
func (c *checker) dialect(span diag.Span, what string) {
	if c.strict {
		c.errorf(span, "%s is not standard WGSL, so strict mode refuses it", what)
	}
}

func (c *checker) name(name syntax.Name) string { return c.file.Names[name] }

func (c *checker) text(span diag.Span) string { return c.list.Source.Slice(span) }

// put stores in a map that is made on first use, since most shaders need few of the checker's.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
