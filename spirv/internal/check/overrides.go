package check

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// Override is a declaration that the host may set.
type Override struct {
	*sem.Var
	// ID is -1 if there is no @id.
	ID int
}

// Overrides checks a module, and lists the overrides that the entry point uses, in declaration order.
func Overrides(text string, config Config) ([]Override, *diag.List) {
	c := run(text, config)
	if c.list.Failed() {
		return nil, c.list
	}
	entry := c.chooseEntry(config.Entry)
	if entry == nil {
		return nil, c.list
	}
	c.reach(entry, func(*global) bool { return false })
	ids := map[*global]int{}
	for id, g := range c.overrideIDs {
		ids[g] = int(id) + 1
	}
	var used []Override
	for _, g := range c.globals {
		if g.decl.Kind == syntax.DeclOverride && g.reachedBy == entry.function {
			used = append(used, Override{g.variable, ids[g] - 1})
		}
	}
	return used, c.list
}

// setOverrides replaces the initialisers of the overrides that are given values, and returns those.
func (c *checker) setOverrides(constants map[string]override.Value) map[*global]bool {
	if len(constants) == 0 {
		return nil
	}
	byKey, given := map[string]*global{}, map[*global]bool{}
	var names []string
	for _, g := range c.globals {
		if g.decl.Kind == syntax.DeclOverride {
			byKey[g.variable.Name], names = g, append(names, g.variable.Name)
		}
	}
	for id, g := range c.overrideIDs {
		byKey[strconv.Itoa(int(id))] = g
	}
	for _, key := range slices.Sorted(maps.Keys(constants)) {
		switch g := byKey[key]; {
		case c.list.Full():
		case g == nil:
			c.unknownOverride(key, names)
		case given[g]:
			c.errorf(g.decl.Span, "the override '%s' is set both by name and by @id", key).Cause = remedy.RepeatedOverride
		default:
			given[g] = true
			g.variable.Init = c.overrideValue(g.variable, constants[key])
		}
	}
	return given
}

func (c *checker) unknownOverride(key string, names []string) {
	for _, g := range c.globals {
		if g.decl.Kind == syntax.DeclConst && g.variable.Name == key {
			c.errorf(g.decl.Span, "'%s' is a const, so it cannot be set; declare it with 'override'", key)
			return
		}
	}
	c.errorf(diag.Span{}, "there is no override '%s'%s", key, choices(key, names)).Cause = remedy.UnknownOverride
}

func (c *checker) overrideValue(v *sem.Var, given override.Value) *sem.Expr {
	var value *sem.Value
	switch t, f := v.Type, given.Float64(); {
	case math.IsNaN(f):
	case t == types.Bool:
		value = c.eval.Bool(f != 0)
	case t.IsFloat():
		value = c.eval.Float(t, f)
	default:
		if bits, fits := given.Bits(int(t.Bits()), t.IsSigned()); fits {
			value = c.eval.Scalar(t, bits)
		}
		if value != nil && given.MayBeRounded() {
			c.list.Addf(diag.Warning, v.Span, "the override '%s' was given %s as a float64, which may have rounded it; use WithIntegerConstant",
				v.Name, strconv.FormatFloat(f, 'f', 0, 64))
		}
	}
	if c.eval.TakeFault() != "" || value == nil {
		c.errorf(v.Span, "the override '%s' has type %s, which cannot hold %s", v.Name, v.Type, given).Cause = remedy.UnfitOverride
		return c.invalid
	}
	return c.constExpr(value, v.Span)
}
