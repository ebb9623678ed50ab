package lower

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// A buffer's arrays are copied in a loop once they hold more scalars than this.
const maxUnrolledScalars = 64

// path is a place whose indices are in bounds.
type path struct {
	// args is the variable and its indices. Paths share it as a stack, so only the newest is good.
	args []ir.Value
	typ  *types.Type
	// offset is in bytes. It is set, in place of indices, for a buffer that is declared as plain words.
	offset ir.Value
}

func (l *lowerer) pathTo(root ir.Value, t *types.Type, room []ir.Value) path {
	p := path{args: append(room, root), typ: t}
	if l.flattened[root] && l.class(root) != spv.StorageBuffer {
		p.offset = l.Uint(0)
	}
	return p
}

func (l *lowerer) descend(p path, index ir.Value) path {
	i, _ := l.Bits(index)
	part := p.typ.Part(int(i))
	switch {
	case p.offset == 0:
		return path{args: append(p.args, index), typ: part}
	case p.typ.Kind == types.KindStruct:
		return path{p.args, part, l.BinaryConst(ir.Add, p.offset, uint64(p.typ.Members[i].Offset))}
	default:
		return path{p.args, part, l.Binary(ir.Add, p.offset, l.BinaryConst(ir.Mul, index, uint64(p.typ.Stride)))}
	}
}

// whole reports whether one instruction accesses all of p. A buffer's composites go piece by piece, which leaves
// their padding alone and keeps their layout out of values.
func (l *lowerer) whole(p path) bool {
	class := l.class(p.args[0])
	return p.offset == 0 && (l.typeOf(p.typ).Numeric() || class == spv.Function || class == spv.Private || class == spv.Workgroup)
}

func (l *lowerer) needsLoop(p path) bool {
	return p.typ.Scalars > maxUnrolledScalars && l.holdsArray(p.typ) && l.class(p.args[0]) != spv.PushConstant
}

func (l *lowerer) read(from path) ir.Value {
	t := l.typeOf(from.typ)
	switch {
	case l.whole(from):
		return l.Emit(ir.Load, t, 0, from.args...)
	case from.typ.IsScalar():
		return l.readFlat(from.args[0], from.offset, t)
	case l.needsLoop(from):
		copied := l.NewLocal(t, 0)
		l.transfer(l.pathTo(copied, from.typ, nil), from)
		return l.Load(copied)
	}
	base := len(l.stack)
	for i := 0; i < from.typ.Parts() && !l.Full(); i++ {
		l.push(l.read(l.descend(from, l.Uint(uint32(i)))))
	}
	return l.Emit(ir.Construct, t, 0, l.pop(base)...)
}

func (l *lowerer) write(to path, value ir.Value) {
	switch {
	case l.whole(to):
		l.Emit(ir.Store, ir.Void, 0, append(to.args, value)...)
	case to.typ.IsScalar():
		l.writeFlat(to.args[0], to.offset, value)
	case l.needsLoop(to):
		l.transfer(to, l.pathTo(l.NewLocal(l.TypeOf(value), value), to.typ, nil))
	default:
		for i := uint32(0); int(i) < to.typ.Parts() && !l.Full(); i++ {
			l.write(l.descend(to, l.Uint(i)), l.Extract(value, i))
		}
	}
}

// transfer copies between a buffer and a local.
func (l *lowerer) transfer(to, from path) {
	part := func(i ir.Value) { l.transfer(l.descend(to, i), l.descend(from, i)) }
	switch {
	case !l.needsLoop(from):
		l.write(to, l.read(from))
	case from.typ.Kind == types.KindArray:
		l.Count(l.Uint(0), l.Uint(from.typ.Len), 1, part)
	default:
		for i := 0; i < len(from.typ.Members) && !l.Full(); i++ {
			part(l.Uint(uint32(i)))
		}
	}
}

// zeroWorkgroupMemory shares the clearing of workgroup variables among the invocations, and then waits for it.
func (l *lowerer) zeroWorkgroupMemory() {
	cleared := false
	for i, v := range l.program.Globals {
		if v.Used && v.Space == types.Workgroup {
			t := v.Type
			if l.flattened[l.globals[i]] {
				unit := bufferUnit(v)
				t = &types.Type{Kind: types.KindArray, Elem: unit, Len: unitsIn(t.Size, unit.Size)}
			}
			l.zeroParts(l.globals[i], t, nil, 1)
			cleared = true
		}
	}
	if cleared {
		l.Barrier(spv.ScopeWorkgroup, spv.WorkgroupMemory)
	}
}

// zeroParts clears the count values of type t that steps lead to, where a step into an array stands for all elements.
func (l *lowerer) zeroParts(root ir.Value, t *types.Type, steps []step, count uint32) {
	if t.Kind == types.KindArray {
		l.zeroParts(root, t.Elem, append(steps, step{of: t}), count*t.Len)
		return
	}
	if l.holdsArray(t) {
		for i := 0; i < len(t.Members) && !l.Full(); i++ {
			l.zeroParts(root, t.Members[i].Type, append(steps, step{index: l.Uint(uint32(i)), of: t}), count)
		}
		return
	}
	clearOne := func(n ir.Value) {
		args, inner := []ir.Value{root}, count
		for _, s := range steps {
			if s.index == 0 {
				inner /= s.of.Len
				s.index = l.BinaryConst(ir.Rem, l.BinaryConst(ir.Div, n, uint64(inner)), uint64(s.of.Len))
			}
			args = append(args, s.index)
		}
		l.Emit(ir.Store, ir.Void, 0, append(args, l.Zero(l.typeOf(t)))...)
	}
	lane := l.Builtin(spv.LocalInvocationIndex)
	if lanes := l.Invocations(); count > lanes {
		l.Count(lane, l.Uint(count), lanes, clearOne)
	} else {
		l.When(l.Compare(ir.Less, lane, l.Uint(count)), func() { clearOne(lane) })
	}
}
