package ir

import (
	"errors"
	"fmt"
)

// Validate checks the rules that the package's documentation states, and returns the first that m breaks.
// It takes time in proportion to m's size. This file checks structure, and signatures.go types.
func (m *Module) Validate() error {
	c := validator{m: m, visible: make([]bool, len(m.Insts)), owners: make([]*Func, len(m.Insts))}
	if len(m.Funcs) == 0 || len(m.Entry().Params) > 0 || m.Entry().Result != Void {
		return errors.New("the first function is not an entry point")
	}
	for _, variable := range m.Globals {
		if init := variable.Init; init != 0 && (!m.IsConstant(init) || m.TypeOf(init) != m.TypeOf(variable.Value)) {
			return fmt.Errorf("the variable %q does not start as a constant of its type", variable.Name)
		}
	}
	for _, f := range m.Funcs {
		c.function(f)
	}
	return c.err
}

type validator struct {
	m   *Module
	f   *Func
	err error
	// visible marks the values that may be used here, and defined lists them in order.
	visible []bool
	defined []Value
	// owners gives the function of each instruction, parameter and local that has been met.
	owners []*Func
}

// enclosure is what a jump may leave from some point. A nil field forbids that jump.
type enclosure struct {
	breaks, continues *bool
	inContinuing      bool
}

func (c *validator) require(holds bool, v Value, rule string) bool {
	if !holds && c.err == nil {
		p := printer{m: c.m}
		c.err = fmt.Errorf("in %s, %q: %s", c.f.Name, p.instruction(v), rule)
	}
	return holds
}

func (c *validator) function(f *Func) {
	c.f = f
	for _, param := range f.Params {
		c.require(c.m.Op(param) == Param || c.m.Op(param) == RefParam, param, "it is not a parameter")
		c.claim(param)
		c.define(param)
	}
	if c.block(&f.Body, Void, enclosure{}) && f.Result != Void && c.err == nil {
		c.err = fmt.Errorf("%s can end without a result", f.Name)
	}
	c.forget(0)
}

func (c *validator) claim(v Value) {
	c.require(c.owners[v] == nil, v, "it stands in two places")
	c.owners[v] = c.f
}

func (c *validator) define(v Value) { c.visible[v], c.defined = true, append(c.defined, v) }

// forget hides all but the first count values that were defined.
func (c *validator) forget(count int) {
	for _, v := range c.defined[count:] {
		c.visible[v] = false
	}
	c.defined = c.defined[:count]
}

func (c *validator) use(user, v Value) bool {
	switch {
	case !c.require(v > 0 && int(v) < len(c.m.Insts), user, "an operand does not exist"):
		return false
	case c.m.Op(v) == Local:
		if c.owners[v] == nil {
			c.owners[v] = c.f
		}
		return c.require(c.owners[v] == c.f, user, "the local is another function's")
	default:
		return c.require(c.m.Op(v) <= Global || c.visible[v], user, "an operand is not defined on every way here")
	}
}

// block checks b, which must give a result of type t, and reports whether control can reach its end.
func (c *validator) block(b *Block, t TypeID, around enclosure) (falls bool) {
	outer := len(c.defined)
	falls = true
	for _, v := range b.Insts {
		falls = c.instruction(v, around) && falls
	}
	if b.Result != 0 && falls && c.use(b.Result, b.Result) {
		c.require(c.isValue(b.Result, t), b.Result, "it is the result of a block of another type")
	}
	c.forget(outer)
	return falls
}

// instruction checks v, and reports whether control can go past it.
func (c *validator) instruction(v Value, around enclosure) (falls bool) {
	op := c.m.Op(v)
	c.require(op > RefParam, v, "it may not stand in a block")
	c.claim(v)
	for _, arg := range c.m.Args(v) {
		c.use(v, arg)
	}
	if c.err != nil || !c.require(c.wellTyped(v), v, "its operands and types do not fit its operation") {
		return false
	}
	switch op {
	case If:
		falls = c.branch(v, around)
	case Switch:
		falls = c.clauses(v, around)
	case Loop:
		// Passes add exits to loops, so the code after one must hold up even if it has none yet.
		c.loop(v, around)
		falls = true
	case Break:
		c.jump(v, around.breaks)
	case Continue:
		c.jump(v, around.continues)
	case Return:
		c.require(!around.inContinuing, v, "it leaves a continuing block")
	default:
		falls = true
	}
	c.define(v)
	return falls
}

func (c *validator) jump(v Value, taken *bool) {
	if c.require(taken != nil, v, "it has nowhere to go") {
		*taken = true
	}
}

func (c *validator) branch(v Value, around enclosure) (falls bool) {
	arms, t := c.m.Region(v).Blocks, c.m.TypeOf(v)
	c.require(len(arms) == 2, v, "it needs two blocks")
	for i := range arms {
		if c.block(&arms[i], t, around) {
			falls = true
			c.require(t == Void || arms[i].Result != 0, v, "an arm gives no result")
		}
	}
	return falls
}

func (c *validator) clauses(v Value, around enclosure) (falls bool) {
	around.breaks = &falls
	defaults, seen := 0, map[uint32]bool{}
	for i := range c.m.Region(v).Blocks {
		clause := &c.m.Region(v).Blocks[i]
		for _, selector := range clause.Cases {
			c.require(!seen[selector], v, "a selector is repeated")
			seen[selector] = true
		}
		if clause.Default {
			defaults++
		}
		if c.block(clause, Void, around) {
			falls = true
		}
	}
	c.require(defaults == 1, v, "it needs one default")
	return falls
}

func (c *validator) loop(v Value, around enclosure) {
	blocks := c.m.Region(v).Blocks
	if !c.require(len(blocks) == 2 && blocks[0].Result == 0, v, "it needs a body without a result, and a continuing block") {
		return
	}
	var broken, continued bool
	around.breaks, around.continues = &broken, &continued
	outer := len(c.defined)
	common := outer
	for _, inner := range blocks[0].Insts {
		if c.instruction(inner, around); !continued {
			common = len(c.defined)
		}
	}
	c.forget(common)
	c.block(&blocks[1], Bool, enclosure{inContinuing: true})
	c.forget(outer)
}
