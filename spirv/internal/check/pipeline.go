package check

import (
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// pipeline narrows a valid module to one entry point, with the checks that WebGPU makes when it creates a pipeline.
func (c *checker) pipeline(name string, constants map[string]override.Value) *sem.Program {
	entry, given := c.chooseEntry(name), c.setOverrides(constants)
	if c.list.Failed() {
		return nil
	}
	f := entry.function
	c.reach(entry, func(g *global) bool { return given[g] })
	program := &sem.Program{Source: c.list.Source, Types: c.types, Globals: c.variables, Entry: &f.Func, Inputs: f.inputs, Tags: c.tags}
	anyOverride := false
	for _, g := range c.order {
		if g.reachedBy == f && g.decl.Kind == syntax.DeclOverride {
			anyOverride = true
			c.settleOverride(g.variable)
		}
	}
	if c.list.Failed() {
		return nil
	}
	for _, g := range c.order {
		if g.decl.Kind == syntax.DeclVar {
			c.settleVariable(g.variable, g.reachedBy == f)
		} else if g.function != nil && g.reachedBy == f {
			if anyOverride {
				sem.EachStmt(g.function.Body, c.settleStmt)
			}
			g.function.Index = len(program.Funcs)
			program.Funcs = append(program.Funcs, &g.function.Func)
		}
	}
	for i, axis := range f.workgroupSize {
		f.workgroupSize[i] = c.settle(axis)
	}
	program.WorkgroupSize = c.knownWorkgroupSize(f.workgroupSize)
	c.finishEntry(program, f)
	return program
}

// chooseEntry gives the compute entry point to compile, or nil after an error.
func (c *checker) chooseEntry(name string) *global {
	if g := c.findEntry(name); g != nil && !c.refuseSetAside(g) {
		return g
	}
	return nil
}

func (c *checker) findEntry(name string) *global {
	var entries []*global
	var names []string
	for _, g := range c.globals {
		switch f := g.function; {
		case f == nil:
		case f.Name == name && f.stage == computeStage:
			return g
		case f.Name == name && f.stage == notEntry:
			c.errorf(f.Span, "'%s' is not an entry point; mark it @compute @workgroup_size(64)", name).Cause = remedy.WrongEntryPoint
			return nil
		case f.Name == name:
			c.errorf(f.Span, "'%s' is a %s entry point, and graphics stages are not supported", name, f.stage).Cause = remedy.WrongEntryPoint
			return nil
		case f.stage == computeStage:
			entries, names = append(entries, g), append(names, f.Name)
		}
	}
	switch isEntry := func(g *global) bool { return g.function != nil && g.function.stage != notEntry }; {
	case len(entries) == 0 && slices.ContainsFunc(c.globals, isEntry):
		c.errorf(diag.Span{}, "there is no compute entry point, and graphics stages are not supported").Cause = remedy.NoEntryPoint
	case len(entries) == 0:
		c.errorf(diag.Span{}, "there is no compute entry point; mark a function @compute @workgroup_size(64)").Cause = remedy.NoEntryPoint
	case name != "":
		c.errorf(diag.Span{}, "there is no entry point '%s'%s", name, choices(name, names)).Cause = remedy.WrongEntryPoint
	case len(entries) > 1:
		c.errorf(diag.Span{}, "there are %d compute entry points, so one must be named: %s", len(entries), strings.Join(names, ", ")).Cause = remedy.SeveralEntryPoints
	default:
		return entries[0]
	}
	return nil
}

// choices lists the names that could have been meant, to append to a message.
func choices(name string, names []string) string {
	if len(names) == 0 {
		return "; the shader has none"
	}
	hint := didYouMean(name, names)
	if hint != "" {
		return hint + " The shader has: " + strings.Join(names, ", ")
	}
	return "; the shader has: " + strings.Join(names, ", ")
}

func (c *checker) settleOverride(v *sem.Var) {
	if v.Init == nil {
		c.errorf(v.Span, "the override '%s' has no default, so it must be given a value", v.Name).Cause = remedy.UnsetOverride
		v.Init = c.invalid
	}
	v.Init = c.settle(v.Init)
}

func (c *checker) settleVariable(v *sem.Var, used bool) {
	if v.Used = used; !used {
		return
	}
	if v.Init != nil {
		v.Init = c.settle(v.Init)
	}
	if length := c.arrayLengths[v.Type]; length != nil && v.Type.Len == 0 {
		what := "an array's length"
		if v.Type.Kind == types.KindBuffer {
			what = "a buffer's size"
		}
		if length = c.settle(length); length != c.invalid && c.needPositive(length, what) && !v.Type.SetLen(uint32(length.Value.Bits)) {
			c.tooLarge(v.Span)
		}
	}
}

func (c *checker) settleStmt(s *sem.Stmt) {
	if s.Var != nil {
		s.Var.Init = c.settle(s.Var.Init)
	}
	if s.X, s.Y = c.settle(s.X), c.settle(s.Y); s.Kind == sem.StmtAssign {
		c.checkRightOperand(s.Op, s.X.Type, s.Y)
	}
}

// settle folds e, which may be nil, now that the overrides are constants.
func (c *checker) settle(e *sem.Expr) *sem.Expr {
	if e == nil || e.Kind == sem.ExprConst || e == c.invalid {
		return e
	}
	if e.Kind == sem.ExprVar && e.Var.Kind == sem.VarOverride {
		if e.Var.Init == c.invalid {
			return c.invalid
		}
		return c.constExpr(e.Var.Init.Value, e.Span)
	}
	for i, arg := range e.Args {
		e.Args[i] = c.settle(arg)
		if i == 0 && e.Kind == sem.ExprBinary && decides(e.Op, e.Args[0]) {
			return c.constExpr(e.Args[0].Value, e.Span)
		}
	}
	if len(e.Args) == 0 || e.Kind == sem.ExprCall {
		return e
	}
	return c.fold(e)
}
