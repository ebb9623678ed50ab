package check

import (
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// function is a declared function. Until an entry point is chosen, its Index is its position in checker.functions.
type function struct {
	sem.Func
	mustUse bool
	// stage is that of an entry point, which also has inputs, and for the compute stage workgroupSize and maybe subgroupSize.
	stage         stage
	inputs        []sem.Input
	workgroupSize []*sem.Expr
	subgroupSize  *sem.Expr
	// barred holds, for each stage, the first thing in the function or its callees that the stage cannot do.
	barred [stageCount]culprit
	// usesBuffers says that the function makes a view or passes a buffer.
	usesBuffers bool
	// tileAccesses holds its loads and stores of subgroup matrices.
	tileAccesses []*sem.Expr
	// inlinedSize counts expressions and statements with every call expanded, up to hugeSize.
	inlinedSize int
}

// hugeSize is past every limit, and cannot overflow when doubled.
const hugeSize = 1 << 29

// culprit is a name at a place, or nothing.
type culprit struct {
	name string
	span diag.Span
}

// bodyState is what the checker knows of the function that it is in.
type bodyState struct {
	// current is nil at module scope.
	current *function
	// locals goes by the parser's numbers, and runtimeLocals leaves out the constants.
	locals, runtimeLocals []*sem.Var
	// targets holds the enclosing loops and switches, innermost last, and bypassed says whether any of them is a loop
	// whose continuing block is open and is the target of a continue.
	targets  []target
	bypassed bool
	// size counts the function's own expressions and statements, and calledSize those that its calls expand to.
	size, calledSize int
}

func (s *bodyState) reset() {
	*s = bodyState{locals: s.locals[:0], runtimeLocals: s.runtimeLocals[:0], targets: s.targets}
}

func (c *checker) function(d *syntax.Decl) *function {
	f := &function{Func: sem.Func{Name: c.name(d.Name), Span: d.Span, Index: len(c.functions)}}
	c.functions = append(c.functions, f)
	found := c.attributes(d.Attributes, functionAttributes, "function")
	outer := c.severities
	c.applyFilters(d.Attributes, false)
	c.entryAttributes(f, &found)
	c.signature(f, d)
	if f.mustUse = found[attrMustUse] != nil; f.mustUse && f.Result == nil {
		c.errorf(found[attrMustUse].Span, "@must_use needs a function that returns a value")
	}

	c.current = f
	var exits behaviour
	if f.Body, exits = c.block(d.Body); exits&exitNext != 0 && f.Result != nil && f.Result != types.Invalid {
		c.errorf(d.Body.Span, "'%s' can reach its end without returning a value", f.Name).
			Notef(d.Type.Span, "it is declared to return %s", f.Result)
	}
	c.severities = outer
	f.Locals = c.varLists.Clone(c.runtimeLocals)
	f.Params = f.Locals[:len(d.Fields)]
	f.inlinedSize = min(c.size+c.calledSize, hugeSize)
	c.moduleSize += c.size
	c.recordUses(f, d)
	c.checkViews(f, false)
	return f
}

func (c *checker) signature(f *function, d *syntax.Decl) {
	if len(d.Fields) > sem.MaxParams {
		c.errorf(d.Span, "'%s' has more than the limit of %d parameters", f.Name, sem.MaxParams)
	}
	for _, field := range d.Fields {
		v := c.declared(field, sem.VarParam)
		if !v.Type.IsIndirect() && !c.needConstructible(v.Type, field.Type.Span, "a parameter") {
			v.Type = types.Invalid
		}
		c.addLocal(v)
	}
	if d.Type != nil {
		if f.Result = c.typ(d.Type); !c.needConstructible(f.Result, d.Type.Span, "a function's result") {
			f.Result = types.Invalid
		}
	}
	if f.stage != notEntry {
		c.entryInterface(f, d)
		return
	}
	for _, field := range d.Fields {
		c.attributes(field.Attributes, 0, "parameter of a function that is not an entry point")
	}
	c.attributes(d.ResultAttributes, 0, "result of a function that is not an entry point")
}

func (c *checker) recordUses(f *function, d *syntax.Decl) {
	for _, use := range d.Uses {
		switch g := c.meanings[use.Name].global; {
		case g == nil:
		case g.function != nil:
			f.Callees = append(f.Callees, &g.function.Func)
			for s, cause := range g.function.barred {
				f.bar(stage(s), cause)
			}
		case g.variable != nil && g.variable.Kind == sem.VarGlobal:
			v := g.variable
			f.Globals = append(f.Globals, v)
			cause := culprit{v.Name, use.Span}
			switch {
			case v.Space == types.Workgroup:
				f.onlyIn(computeStage, cause)
			case v.HostWritable() && c.strict:
				f.bar(vertexStage, cause)
			}
		}
	}
}

// bar records that f cannot run in a stage.
func (f *function) bar(s stage, cause culprit) {
	if f != nil && f.barred[s].name == "" {
		f.barred[s] = cause
	}
}

func (f *function) onlyIn(only stage, cause culprit) {
	for s := computeStage; s < stageCount; s++ {
		if s != only {
			f.bar(s, cause)
		}
	}
}

// isIn reports whether the program's entry point may reach f.
func (f *function) isIn(program *sem.Program) bool {
	return f.Index < len(program.Funcs) && program.Funcs[f.Index] == &f.Func
}
