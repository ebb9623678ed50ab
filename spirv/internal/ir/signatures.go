package ir

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/trapdetail"
)

// wellTyped reports whether v has the operands and the type that its operation calls for.
// The operands of Math, Native, Tile and Subgroup are SPIR-V's to judge.
func (c *validator) wellTyped(v Value) bool {
	inst, args := c.m.Insts[v], c.m.Args(v)
	t := inst.Type
	switch inst.Op {
	case Load:
		return c.leadsTo(args, t)
	case Store:
		last := len(args) - 1
		return t == Void && last > 0 && !c.isVariable(args[last]) && c.leadsTo(args[:last], c.m.TypeOf(args[last])) && c.isWritable(args[0])
	case LoadTile:
		return len(args) > 2 && c.m.IsTile(v) && c.wellTypedTilePath(v)
	case StoreTile:
		return len(args) > 3 && t == Void && c.m.IsTile(args[len(args)-1]) && c.isWritable(args[0]) && c.wellTypedTilePath(v)
	case Atomic:
		return c.wellTypedAtomic(spv.Op(inst.Imm), t, args)
	case ImageQuery, ImageRead, ImageWrite, ImageAtomic:
		return c.wellTypedImageAccess(v)
	case ArrayLength:
		if len(args) != 1 || c.m.Op(args[0]) != Global {
			return false
		}
		_, stride := c.m.RuntimeArray(c.m.TypeOf(args[0]))
		return t == U32 && stride != 0
	case Call:
		return inst.Imm < uint64(len(c.m.Funcs)) && c.wellTypedCall(c.m.Funcs[inst.Imm], t, args)
	case Trap:
		return t == Void && inst.Imm < uint64(len(c.m.Sites)) && len(args) >= 2 && len(args) <= 2+trapdetail.Count &&
			c.are(args, slices.Repeat([]TypeID{U32}, len(args))...)
	case LoopPass:
		return t == Void && inst.Imm < uint64(len(c.m.Sites)) && c.are(args)
	case MarkRead, MarkWrite:
		return t == Void && inst.Imm < uint64(len(c.m.Sites)) && (c.follow(args) != Void || c.namesTexel(args))
	case Print:
		return t == Void && inst.Imm < uint64(len(c.m.Prints)) && !slices.ContainsFunc(args, c.isVariable)
	case Builtin:
		return t == BuiltinType(spv.BuiltIn(inst.Imm)) && c.are(args)
	case If:
		return c.are(args, Bool)
	case Switch:
		return t == Void && (c.are(args, U32) || c.are(args, I32))
	case Loop, Barrier, TileBarrier, Break, Continue:
		return t == Void && c.are(args)
	case Return:
		return c.f.Result == Void && c.are(args) || c.f.Result != Void && c.are(args, c.f.Result)
	case Subgroup:
		return t != Void && !slices.ContainsFunc(args, c.isVariable)
	default:
		return t != Void && len(args) > 0 && !slices.ContainsFunc(args, c.isVariable) && c.wellTypedPure(inst, args)
	}
}

func (c *validator) wellTypedPure(inst Inst, args []Value) bool {
	t, from := inst.Type, c.m.TypeOf(args[0])
	number, truth := t.Integer() || t.Float(), t.Scalar() == Bool
	switch inst.Op {
	case Add, Sub, Mul, Div, Rem, Min, Max:
		return number && c.are(args, t, t)
	case Neg:
		return t.Float() && c.are(args, t)
	case And, Or:
		return (t.Integer() || truth) && c.are(args, t, t)
	case Xor:
		return t.Integer() && c.are(args, t, t)
	case Not:
		return (t.Integer() || truth) && c.are(args, t)
	case Shl, Shr:
		return t.Integer() && (c.are(args, t, U32.Like(t)) || c.are(args, t, t))
	case Equal, Less, LessEqual:
		ordered := from.Float() || from.Integer() && inst.Op == Less
		return from.Numeric() && (ordered || inst.Op == Equal) && t == Bool.Like(from) && c.are(args, from, from)
	case Select:
		return t.Numeric() && (c.are(args, Bool, t, t) || c.are(args, Bool.Like(t), t, t))
	case Convert:
		return number && (from.Integer() || from.Float()) && from != t && from.Lanes() == t.Lanes() && len(args) == 1
	case Bitcast:
		return number && (from.Integer() || from.Float()) && from.size() == t.size() && len(args) == 1
	case Construct:
		return c.builds(t, args)
	case Extract:
		return len(args) == 1 && inst.Imm < uint64(c.m.Parts(from)) && c.m.Part(from, uint32(inst.Imm)) == t
	case Shuffle:
		fits := len(args) == 1 && t.Numeric() && t.Lanes() > 1 && from.Scalar() == t.Scalar() && from.Lanes() > 1
		for lane := range t.Lanes() {
			fits = fits && int(inst.Imm>>(2*lane)&3) < from.Lanes()
		}
		return fits
	default:
		return inst.Op == Math || inst.Op == Native || inst.Op == Tile
	}
}

// size is the number of bits in a scalar or a vector.
func (t TypeID) size() uint32 { return t.Bits() * uint32(t.Lanes()) }

func (c *validator) builds(t TypeID, parts []Value) bool {
	count := uint32(0)
	for _, part := range parts {
		switch from := c.m.TypeOf(part); {
		case t.Numeric() && from.Scalar() == t.Scalar():
			count += uint32(from.Lanes())
		case count < c.m.Parts(t) && from == c.m.Part(t, count):
			count++
		default:
			return false
		}
	}
	return count == c.m.Parts(t)
}

func (c *validator) wellTypedAtomic(op spv.Op, t TypeID, args []Value) bool {
	split := len(args) - AtomicOperands(op)
	if split < 1 || (t == Void) != (op == spv.OpAtomicStore) || c.m.Op(args[0]) != Global || !c.isWritable(args[0]) {
		return false
	}
	if t == Void {
		t = c.m.TypeOf(args[split])
	}
	return c.leadsTo(args[:split], t) && c.are(args[split:], []TypeID{t, t}[:len(args)-split]...)
}

func (c *validator) wellTypedTilePath(v Value) bool {
	path := c.m.TilePath(v)
	return c.follow(path).Numeric() && !c.m.IsOwn(path[0]) && c.isValue(c.m.Args(v)[len(path)], U32)
}

func (c *validator) wellTypedCall(callee *Func, t TypeID, args []Value) bool {
	return t == callee.Result && slices.EqualFunc(args, callee.Params, func(arg, param Value) bool {
		return c.m.TypeOf(arg) == c.m.TypeOf(param) && c.m.Op(arg) != Global && c.isVariable(arg) == c.isVariable(param)
	})
}

// leadsTo reports whether path is a variable and indices that select a t.
func (c *validator) leadsTo(path []Value, t TypeID) bool { return t != Void && c.follow(path) == t }

// follow gives the type that a variable and indices select, or Void if path is no such thing.
func (c *validator) follow(path []Value) TypeID {
	if len(path) == 0 || !c.isVariable(path[0]) {
		return Void
	}
	reached := c.m.TypeOf(path[0])
	for _, index := range path[1:] {
		i, constant := c.m.Bits(index)
		switch kind := c.m.Types[reached].Kind; {
		case !c.isValue(index, U32), kind == ScalarKind, kind == TileKind:
			return Void
		case kind == StructKind && (!constant || i >= uint64(c.m.Parts(reached))):
			return Void
		}
		reached = c.m.Part(reached, uint32(i))
	}
	return reached
}

func (c *validator) isVariable(v Value) bool {
	op := c.m.Op(v)
	return op == Global || op == Local || op == RefParam
}

func (c *validator) isWritable(variable Value) bool {
	global := c.m.Variable(variable)
	return global == nil || !global.ReadOnly
}

func (c *validator) isValue(v Value, t TypeID) bool { return c.m.TypeOf(v) == t && !c.isVariable(v) }

// are reports whether args are values of just these types.
func (c *validator) are(args []Value, types ...TypeID) bool {
	return slices.EqualFunc(args, types, c.isValue)
}
