package passes

import "github.com/vkcompute/vkcompute/spirv/internal/ir"

// Unnest lays the arms of all branches side by side, for drivers that lose track of deep nesting, such as that of a
// long chain of `else if`. Only loops and calls still nest.
//
// Each arm gets a flag, a local that says whether the invocation is in it. A straight piece of code runs if its arm's
// flag is set, and hands its values to later pieces in locals. A jump out of an arm just clears the flag.
func Unnest(m *ir.Module) {
	for _, f := range m.Funcs {
		u := unnester{Builder: ir.Builder{Module: m}, kept: map[ir.Value]keptValue{}}
		f.Body = u.Block(func() {
			if f.Result != ir.Void {
				u.result = u.NewLocal(f.Result, u.Zero(f.Result))
			}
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
	// result holds what the function will return.
	result ir.Value
	// afterSwitch is the flag that a Break sets, or 0 if it leaves a loop.
	afterSwitch ir.Value
	loops       int
}

// keptValue is the local that holds a value, and the piece that can do without it.
type keptValue struct {
	local ir.Value
	piece int
}

// arm emits b for the invocations that have flag set, and clears it for those that jump. b's result goes to result.
func (u *unnester) arm(b *ir.Block, flag, result ir.Value) {
	for rest := b.Insts; ; rest = rest[1:] {
		straight := 0
		for straight < len(rest) && u.Op(rest[straight]) != ir.If && u.Op(rest[straight]) != ir.Switch {
			straight++
		}
		var flags []ir.Value
		if straight < len(rest) {
			for range u.Region(rest[straight]).Blocks {
				flags = append(flags, u.NewLocal(ir.Bool, u.Truth(false)))
			}
		}
		u.When(u.Load(flag), func() {
			u.piece++
			for _, v := range rest[:straight] {
				u.instruction(v, flag)
			}
			if flags != nil {
				u.choose(rest[straight], flag, flags)
			} else if result != 0 && b.Result != 0 {
				u.Store(result, u.use(b.Result))
			}
		})
		if rest = rest[straight:]; len(rest) == 0 {
			return
		}
		u.arms(rest[0], flag, flags)
	}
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
	outer := u.afterSwitch
	if u.Op(v) == ir.Switch {
		u.afterSwitch = flag
	}
	for i, own := range flags {
		u.arm(&u.Region(v).Blocks[i], own, result)
		u.Store(flag, u.Binary(ir.Or, u.Load(flag), u.Load(own)))
	}
	u.afterSwitch = outer
}

func (u *unnester) use(v ir.Value) ir.Value {
	if kept, ok := u.kept[v]; ok && kept.piece != u.piece {
		return u.Load(kept.local)
	}
	return v
}

func (u *unnester) instruction(v, flag ir.Value) {
	for i, arg := range u.Args(v) {
		used := u.use(arg) // this may move the operands
		u.Args(v)[i] = used
	}
	switch op := u.Op(v); {
	case op == ir.Return && u.loops == 0:
		if u.result != 0 {
			u.Store(u.result, u.Args(v)[0])
		}
		u.Store(flag, u.Truth(false))
		return
	case op == ir.Break && u.afterSwitch != 0:
		u.Store(u.afterSwitch, u.Truth(true))
		u.Store(flag, u.Truth(false))
		return
	case op == ir.Loop:
		u.loop(v)
	}
	if u.Place(v); u.TypeOf(v) != ir.Void {
		u.kept[v] = keptValue{u.NewLocal(u.TypeOf(v), v), u.piece}
	}
}

func (u *unnester) loop(v ir.Value) {
	outer, blocks := u.afterSwitch, u.Region(v).Blocks
	u.afterSwitch, u.loops = 0, u.loops+1
	for i := range blocks {
		var done ir.Value
		mark := u.Open()
		if blocks[i].Result != 0 {
			done = u.NewLocal(ir.Bool, 0)
		}
		if u.arm(&blocks[i], u.NewLocal(ir.Bool, u.Truth(true)), done); done != 0 {
			done = u.Load(done)
		}
		blocks[i] = u.Close(mark, done)
	}
	u.afterSwitch, u.loops, u.piece = outer, u.loops-1, u.piece+1
}
