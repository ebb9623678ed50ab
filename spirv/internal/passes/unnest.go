package passes

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// Unnest lays the arms of all branches side by side, for drivers that lose track of deep nesting, such as that of a
// long chain of `else if`. Only loops and calls still nest.
//
// Each arm gets a flag, a local that says whether the invocation is in it. A straight piece of code runs if its arm's
// flag is set, and hands its values to later pieces in locals. A jump just clears the flag, and notes in
// another where it leads. A loop keeps one real exit, at the end of its body.
func Unnest(m *ir.Module) {
	for _, f := range m.Funcs {
		u := unnester{Builder: ir.Builder{Module: m}, kept: map[ir.Value]keptValue{}}
		f.Body = u.Block(func() {
			if f.Result != ir.Void {
				u.result = u.NewLocal(f.Result, u.Zero(f.Result))
			}
			u.returned = u.NewLocal(ir.Bool, u.Truth(false))
			u.arm(&f.Body, u.NewLocal(ir.Bool, u.Truth(true)), 0)
			if u.result != 0 {
				u.Emit(ir.Return, ir.Void, 0, u.Load(u.result))
			}
		})
	}
}

type unnester struct {
	ir.Builder
	kept map[ir.Value]keptValue
	// piece numbers the straight piece of code that is being emitted.
	piece int
	// result holds what the function will return, and returned says that it is on its way out.
	result, returned ir.Value
	// broken is the flag that a Break sets: that of the code after a switch, or the one that ends a loop.
	broken ir.Value
}

// keptValue is the local that holds a value, and the piece that can do without it.
type keptValue struct {
	local ir.Value
	piece int
}

// arm emits b for the invocations that have flag set, and clears it for those that jump. b's result goes to result.
func (u *unnester) arm(b *ir.Block, flag, result ir.Value) {
	for rest := b.Insts; ; {
		end := slices.IndexFunc(rest, func(v ir.Value) bool { return u.Op(v).HasBlocks() })
		if end < 0 {
			u.straight(rest, flag, func() {
				if result != 0 && b.Result != 0 {
					u.Store(result, u.use(b.Result))
				}
			})
			return
		}
		if v := rest[end]; u.Op(v) == ir.Loop {
			u.straight(rest[:end], flag, func() { u.loop(v, flag) })
		} else {
			flags := make([]ir.Value, len(u.Region(v).Blocks))
			for i := range flags {
				flags[i] = u.NewLocal(ir.Bool, u.Truth(false))
			}
			u.straight(rest[:end], flag, func() { u.choose(v, flag, flags) })
			u.arms(v, flag, flags)
		}
		rest = rest[end+1:]
	}
}

// straight emits one piece of code, and what finish adds to it, for the invocations that have flag set.
func (u *unnester) straight(insts []ir.Value, flag ir.Value, finish func()) {
	u.When(u.Load(flag), func() {
		u.piece++
		for _, v := range insts {
			if u.instruction(v) {
				u.Store(flag, u.Truth(false))
				return
			}
		}
		finish()
	})
}

// choose moves the invocation from flag to that of the arm of v that it takes.
func (u *unnester) choose(v, flag ir.Value, flags []ir.Value) {
	selector, blocks := u.use(u.Args(v)[0]), u.Region(v).Blocks
	u.Store(flag, u.Truth(false))
	if u.Op(v) == ir.If {
		u.Store(flags[0], selector)
		u.Store(flags[1], u.Not(selector))
		return
	}
	var fallback ir.Value
	matched := u.Truth(false)
	for i, clause := range blocks {
		if clause.Default {
			fallback = flags[i]
			continue
		}
		taken := u.Truth(false)
		for _, bits := range clause.Cases {
			taken = u.Binary(ir.Or, taken, u.Compare(ir.Equal, selector, u.Const(u.TypeOf(selector), uint64(bits))))
		}
		u.Store(flags[i], taken)
		matched = u.Binary(ir.Or, matched, taken)
	}
	u.Store(fallback, u.Not(matched))
}

// arms emits the arms of v, and sets flag again for the invocations that come out of them.
func (u *unnester) arms(v, flag ir.Value, flags []ir.Value) {
	var result ir.Value
	if t := u.TypeOf(v); t != ir.Void {
		result = u.NewLocal(t, 0)
		u.kept[v] = keptValue{local: result}
	}
	outer := u.broken
	if u.Op(v) == ir.Switch {
		u.broken = flag
	}
	for i, own := range flags {
		u.arm(&u.Region(v).Blocks[i], own, result)
		u.Store(flag, u.Binary(ir.Or, u.Load(flag), u.Load(own)))
	}
	u.broken = outer
}

func (u *unnester) use(v ir.Value) ir.Value {
	if kept, ok := u.kept[v]; ok && kept.piece != u.piece {
		return u.Load(kept.local)
	}
	return v
}

// instruction emits v, or notes where it leads and reports that it jumps.
func (u *unnester) instruction(v ir.Value) (jumps bool) {
	for i, arg := range u.Args(v) {
		used := u.use(arg) // this may move the operands
		u.Args(v)[i] = used
	}
	switch u.Op(v) {
	case ir.Return:
		if u.result != 0 {
			u.Store(u.result, u.Args(v)[0])
		}
		u.Store(u.returned, u.Truth(true))
	case ir.Break:
		u.Store(u.broken, u.Truth(true))
	case ir.Continue:
	default:
		if u.Place(v); u.TypeOf(v) != ir.Void {
			u.kept[v] = keptValue{u.NewLocal(u.TypeOf(v), v), u.piece}
		}
		return false
	}
	return true
}

// loop emits v, and clears flag for the invocations that return from it.
func (u *unnester) loop(v, flag ir.Value) {
	outer, blocks := u.broken, u.Region(v).Blocks
	u.broken = u.NewLocal(ir.Bool, u.Truth(false))
	blocks[0] = u.Block(func() {
		u.arm(&blocks[0], u.NewLocal(ir.Bool, u.Truth(true)), 0)
		u.When(u.Binary(ir.Or, u.Load(u.broken), u.Load(u.returned)), func() { u.Emit(ir.Break, ir.Void, 0) })
	})
	mark, done := u.Open(), ir.Value(0)
	if blocks[1].Result != 0 {
		done = u.NewLocal(ir.Bool, 0)
	}
	if u.arm(&blocks[1], u.NewLocal(ir.Bool, u.Truth(true)), done); done != 0 {
		done = u.Load(done)
	}
	blocks[1], u.Region(v).LoopFacts, u.broken = u.Close(mark, done), ir.LoopFacts{}, outer
	u.Place(v)
	u.Store(flag, u.Not(u.Load(u.returned)))
}
