package passes

import (
	"cmp"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// scalarsPerPass is how much a copy's loop moves in one pass: enough to spare a driver's limit on passes, and little
// enough to compile quickly.
const scalarsPerPass = 16

// CopyLimits says from what size a value that holds an array is large.
type CopyLimits struct {
	// Above counts scalars.
	Above uint32
	// InLoopsAbove, if it is greater, applies to a copy that is made inside a loop. There a copy's own loop multiplies
	// the passes, of which some drivers allow only so many.
	InLoopsAbove uint32
}

func (l CopyLimits) isLarge(t ir.Type) bool { return t.HasArray && t.Scalars > l.Above }

// Concern reports whether m has a large type.
func (l CopyLimits) Concern(m *ir.Module) bool { return slices.ContainsFunc(m.Types, l.isLarge) }

// CopyLargeValues keeps large values in memory, and zeroes and copies them in loops. Drivers turn one load or store of
// an array into an instruction for each element, and take minutes to compile a few thousand of those.
//
// Afterwards a function gets a large value through a pointer that it only reads, and returns one through another.
// Callers must precede their callees.
func CopyLargeValues(m *ir.Module, limits CopyLimits) {
	c := copier{
		Builder: ir.Builder{Module: m}, limits: limits, looped: make([]bool, len(m.Funcs)),
		homes: map[ir.Value]home{}, uses: map[ir.Value]int{}, tables: map[ir.Value]ir.Value{},
		writes: map[ir.Value]int{}, aliases: map[ir.Value]ir.Value{}, spare: map[ir.Value]*ir.Block{},
	}
	for _, variable := range m.Globals {
		if variable.ReadOnly && variable.Init != 0 {
			c.tables[variable.Init] = variable.Value
		}
	}
	start := c.Block(c.initialisePrivates)
	for i, f := range m.Funcs {
		c.inLoop = c.looped[i]
		c.function(f)
	}
	m.Entry().Body.Insts = append(start.Insts, m.Entry().Body.Insts...)
}

type copier struct {
	ir.Builder
	limits CopyLimits
	// inLoop says that the current instruction may run inside a loop, and looped that a function may.
	inLoop bool
	looped []bool
	// homes says where each large value is, and uses counts the instructions that have yet to read it.
	homes map[ir.Value]home
	uses  map[ir.Value]int
	// borrowed lists the large values whose home is still the variable that they were loaded from.
	borrowed []ir.Value
	// writes counts the instructions that may change each large local.
	writes map[ir.Value]int
	// aliases gives, for a local that is in use, the variable that stands for it: itself, or its first value's home.
	aliases map[ir.Value]ir.Value
	// spare holds the homes that nothing but their value refers to, and the block in which that was made.
	spare   map[ir.Value]*ir.Block
	current *ir.Block
	// tables holds the read-only variable for each large constant.
	tables map[ir.Value]ir.Value
	// result is the pointer through which the function returns a large value.
	result ir.Value
}

// home is a variable and indices into it. Nil stands for memory that is all zeros.
type home []ir.Value

func (h home) part(index ir.Value) home {
	if h == nil {
		return nil
	}
	return append(h[:len(h):len(h)], index)
}

func (c *copier) isLargeType(t ir.TypeID) bool { return c.limits.isLarge(c.Types[t]) }

// isLarge reports whether v is a large value, and not a variable.
func (c *copier) isLarge(v ir.Value) bool {
	op := c.Op(v)
	return c.isLargeType(c.TypeOf(v)) && op != ir.Global && op != ir.Local && op != ir.RefParam
}

func (c *copier) initialisePrivates() {
	for i, variable := range c.Globals {
		if variable.Init != 0 && !variable.ReadOnly && c.isLarge(variable.Init) {
			c.Globals[i].Init = 0
			c.put(home{variable.Value}, variable.Init)
		}
	}
}

func (c *copier) function(f *ir.Func) {
	for _, param := range f.Params {
		if c.isLarge(param) {
			c.homes[param] = home{c.New(ir.RefParam, c.TypeOf(param), 0)}
		}
	}
	if c.isLargeType(f.Result) {
		c.result = c.New(ir.RefParam, f.Result, 0)
	}
	c.countUses(&f.Body)
	c.block(&f.Body, nil)
	for i, param := range f.Params {
		if c.isLarge(param) {
			f.Params[i] = c.homes[param][0]
		}
	}
	if c.isLargeType(f.Result) {
		f.Params, f.Result = append(f.Params, c.result), ir.Void
	}
}

func (c *copier) countUses(b *ir.Block) {
	c.Walk(b, func(v ir.Value) {
		for _, arg := range c.Args(v) {
			if c.isLarge(arg) {
				c.uses[arg]++
			} else if c.isLargeType(c.TypeOf(arg)) && c.Op(v) != ir.Load {
				c.writes[arg]++
			}
		}
		if c.Op(v) == ir.If && c.isLarge(v) {
			for _, arm := range c.Region(v).Blocks {
				c.uses[arm.Result]++
			}
		}
	})
}

// block rewrites b. If it has a large result, that goes to the given home.
func (c *copier) block(b *ir.Block, result home) {
	mark, outer := c.Open(), c.current
	c.current = b
	for _, v := range b.Insts {
		for _, arg := range c.Args(v) {
			if c.isLarge(arg) {
				c.uses[arg]--
			}
		}
		if op := c.Op(v); !op.Pure() && op != ir.Load {
			c.settle()
		}
		if !c.adopt(v) {
			c.instruction(v)
		}
	}
	c.current = outer
	if result != nil {
		c.uses[b.Result]--
		c.put(result, b.Result)
		b.Result = 0
	}
	c.settle()
	c.Refill(mark, b)
}

// settle makes a copy of each borrowed value that is still needed, as memory is about to change.
func (c *copier) settle() {
	for _, v := range c.borrowed {
		if c.uses[v] > 0 {
			c.homes[v] = c.duplicate(v)
		}
	}
	c.borrowed = c.borrowed[:0]
}

func (c *copier) newHome(t ir.TypeID) home {
	local := c.NewLocal(t, 0)
	c.spare[local] = c.current
	return home{local}
}

func (c *copier) duplicate(v ir.Value) home {
	to := c.newHome(c.TypeOf(v))
	c.put(to, v)
	return to
}

// adopt reports whether v gives a local its first value, and can do so by letting the local share that value's home.
// Each array that this saves also saves lavapipe about a millisecond of compiling for each element.
func (c *copier) adopt(v ir.Value) (adopted bool) {
	args := c.Args(v)
	if c.Op(v) == ir.Store && len(args) == 2 && c.Op(args[0]) == ir.Local && c.aliases[args[0]] == 0 && len(c.homes[args[1]]) == 1 {
		local, value, from := args[0], args[1], c.homes[args[1]][0]
		neitherChanges := c.writes[local] == 1 && (c.Op(value) == ir.Param || c.spare[from] != nil)
		if adopted = neitherChanges || c.spare[from] == c.current && c.uses[value] == 0; adopted {
			c.aliases[local] = from
			delete(c.spare, from)
		}
	}
	for i, arg := range args {
		if c.Op(arg) == ir.Local && c.isLargeType(c.TypeOf(arg)) {
			c.aliases[arg] = cmp.Or(c.aliases[arg], arg)
			args[i] = c.aliases[arg]
		}
	}
	return adopted
}

func (c *copier) instruction(v ir.Value) {
	switch op, args := c.Op(v), c.Args(v); {
	case op.HasBlocks():
		if c.isLarge(v) {
			c.homes[v] = c.newHome(c.TypeOf(v))
		}
		outer := c.inLoop
		c.inLoop = outer || op == ir.Loop
		for i := range c.Region(v).Blocks {
			c.block(&c.Region(v).Blocks[i], c.homes[v])
		}
		c.inLoop = outer
		if c.isLarge(v) {
			c.Emit(op, ir.Void, c.Insts[v].Imm, args...)
			return
		}
	case op == ir.Call:
		c.call(v)
		return
	case op == ir.Load && c.isLarge(v):
		c.borrow(v, args)
		return
	case op == ir.Construct && c.isLarge(v):
		c.homes[v] = c.newHome(c.TypeOf(v))
		for i, part := range args {
			c.put(c.homes[v].part(c.Uint(uint32(i))), part)
		}
		return
	case op == ir.Extract && c.isLarge(args[0]):
		from := c.homeOf(args[0]).part(c.Uint(uint32(c.Insts[v].Imm)))
		if c.isLarge(v) {
			c.borrow(v, from)
			return
		}
		c.Rewrite(v, ir.Load, 0, from...)
	case op == ir.Store && c.isLarge(args[len(args)-1]):
		c.put(args[:len(args)-1], args[len(args)-1])
		return
	case op == ir.Return && len(args) > 0 && c.isLarge(args[0]):
		c.put(home{c.result}, args[0])
		c.Rewrite(v, ir.Return, 0)
	}
	c.Place(v)
}

func (c *copier) borrow(v ir.Value, from home) {
	c.homes[v], c.borrowed = from, append(c.borrowed, v)
}

func (c *copier) call(v ir.Value) {
	callee, args := c.Insts[v].Imm, slices.Clone(c.Args(v))
	c.looped[callee] = c.looped[callee] || c.inLoop
	// The callee can change a function's variable only through a pointer.
	pointers := slices.ContainsFunc(args, func(arg ir.Value) bool { return c.Op(arg) == ir.Local || c.Op(arg) == ir.RefParam })
	for i, arg := range args {
		if !c.isLarge(arg) {
			continue
		}
		from := c.homes[arg]
		if pointers || len(from) != 1 || c.Op(from[0]) == ir.Global {
			from = c.duplicate(arg)
		}
		args[i] = from[0]
	}
	if c.isLarge(v) {
		c.homes[v] = c.newHome(c.TypeOf(v))
		c.Emit(ir.Call, ir.Void, callee, append(args, c.homes[v][0])...)
		return
	}
	c.Rewrite(v, ir.Call, callee, args...)
	c.Place(v)
}

func (c *copier) homeOf(v ir.Value) home {
	if c.Op(v) != ir.Composite {
		return c.homes[v]
	}
	if c.tables[v] == 0 {
		c.tables[v] = c.NewGlobal(c.TypeOf(v), ir.Variable{Class: spv.Private, Init: v, ReadOnly: true})
	}
	return home{c.tables[v]}
}

// put stores a value of any size.
func (c *copier) put(to home, v ir.Value) {
	switch t := c.TypeOf(v); {
	case !c.isLargeType(t):
		c.Emit(ir.Store, ir.Void, 0, to.part(v)...)
	case c.inLoop && c.Types[t].Scalars <= c.limits.InLoopsAbove:
		c.move(to, c.homeOf(v), t)
	default:
		c.transfer(to, c.homeOf(v), t)
	}
}

// move copies a t with one load and one store.
func (c *copier) move(to, from home, t ir.TypeID) {
	value := c.Zero(t)
	if from != nil {
		value = c.Emit(ir.Load, t, 0, from...)
	}
	c.Emit(ir.Store, ir.Void, 0, to.part(value)...)
}

// transfer copies a t in loops. The two homes are the same or lie apart, as no type holds itself.
func (c *copier) transfer(to, from home, t ir.TypeID) {
	info := c.Types[t]
	part := func(index ir.Value, of ir.TypeID) { c.transfer(to.part(index), from.part(index), of) }
	switch {
	case c.Full():
	case !info.HasArray || info.Scalars <= min(scalarsPerPass, c.limits.Above):
		c.move(to, from, t)
	case info.Kind == ir.StructKind:
		for i, member := range info.Members {
			part(c.Uint(uint32(i)), member.Type)
		}
	default:
		group := max(1, scalarsPerPass/c.Types[info.Elem].Scalars)
		looped := info.Len - info.Len%group
		loop := c.Count(c.Uint(0), c.Uint(looped), group, func(first ir.Value) {
			for i := range group {
				part(c.BinaryConst(ir.Add, first, uint64(i)), info.Elem)
			}
		})
		c.Region(loop).Rolled = true
		for i := looped; i < info.Len; i++ {
			part(c.Uint(i), info.Elem)
		}
	}
}
