package lower

import (
	"math"

	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// view is a part of a buffer, seen as another type. One that does not fit is out of bounds as a whole.
type view struct {
	// offset is in bytes. length counts the elements of a runtime-sized array, and is 0 unless the view fits.
	offset, length, fits ir.Value
	typ                  *types.Type
	// sureBytes is how much can be read from the start of the buffer, whatever is bound.
	sureBytes uint32
}

func (l *lowerer) bufferLength(buffer place) ir.Value {
	if buffer.typ.Len != 0 {
		return l.Uint(buffer.typ.Len)
	}
	unit := l.Types[l.TypeOf(buffer.root)].Stride
	return l.BinaryConst(ir.Mul, l.Emit(ir.ArrayLength, ir.U32, 0, buffer.root), uint64(unit))
}

// view evaluates bufferView or bufferArrayView. It subtracts from the buffer's size, as a sum could wrap around.
// A negative offset or size becomes one that is too large.
func (l *lowerer) view(e *sem.Expr) place {
	buffer, t := l.place(e.Args[0]), e.Type.Elem
	header, stride := l.Uint(t.Size), uint64(t.RuntimeStride())
	atMost := func(x, y ir.Value) ir.Value { return l.compare(sem.OpLe, x, y) }

	offset := l.BinaryConst(ir.And, l.Bitcast(ir.U32, l.value(e.Args[1])), ^uint64(t.Align-1))
	total := l.bufferLength(buffer)
	room := l.Binary(ir.Sub, total, l.Binary(ir.Min, offset, total))
	size := room
	if e.Builtin == sem.BufferArrayView {
		size = l.Bitcast(ir.U32, l.value(e.Args[2]))
	}
	length, extent := l.Uint(0), header
	if stride != 0 {
		length = l.BinaryConst(ir.Div, l.Binary(ir.Sub, size, l.Binary(ir.Min, header, size)), stride)
		extent = l.Binary(ir.Add, header, l.BinaryConst(ir.Mul, length, stride))
	}
	inside := atMost(extent, room)
	fits := inside
	if stride != 0 {
		fits = l.Binary(ir.And, inside, l.Compare(ir.Less, l.Uint(0), length))
	}

	if l.options.Checked {
		// An array may be empty until it is indexed, but a struct's other members have no index to check.
		ok, needed, bound := inside, extent, total
		if t.Kind == types.KindStruct && stride != 0 {
			ok, needed = fits, l.BinaryConst(ir.Max, extent, t.MinSize())
			bound = l.Select(inside, l.Binary(ir.Add, offset, l.Binary(ir.Min, size, room)), total)
		}
		l.Unless(ok, func() {
			last := l.Binary(ir.Add, offset, l.Binary(ir.Min, l.BinaryConst(ir.Sub, needed, 1), l.Binary(ir.Sub, l.Uint(math.MaxUint32), offset)))
			l.Emit(ir.Trap, ir.Void, l.site(trapsidecar.OutOfBounds, e.Span, l.bufferText(e.Args[0])), last, bound)
		})
	}
	const leastBinding = 4
	return place{root: buffer.root, typ: t, view: &view{offset, l.Select(fits, length, l.Uint(0)), fits, t, max(buffer.typ.Len, leastBinding)}}
}

// bufferText is how the source names the buffer that a pointer points at.
func (l *lowerer) bufferText(pointer *sem.Expr) string {
	if pointer.Kind == sem.ExprAddress {
		pointer = pointer.Args[0]
	}
	return l.program.Source.Slice(pointer.Span)
}
