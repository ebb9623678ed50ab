package check

import (
	"math"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// A view that is known not to fit its buffer is an error, even if the buffer comes through calls. So each function,
// after its callees, sums up what it needs of its parameters. That is done twice: when the function is checked, and again
// once the overrides are constants.

// usesBuffers marks the current function for checkViews.
func (c *checker) usesBuffers() {
	if c.current != nil {
		c.current.usesBuffers = true
	}
}

// finishBuffers checks the sizes and views of the buffers that an entry point uses.
func (c *checker) finishBuffers(program *sem.Program) {
	for _, v := range program.Globals {
		if v.Used && v.Type.Kind == types.KindBuffer && v.Type.Has(types.OverrideSized) {
			c.needWholeScalars(v.Type.Len, c.arrayLengths[v.Type].Span)
		}
	}
	for _, f := range c.functions {
		if f.isIn(program) {
			c.checkViews(f, true)
		}
	}
}

// checkViews checks the views in f, and the buffers that it passes. final says that the entry point reaches f.
func (c *checker) checkViews(f *function, final bool) {
	if !f.usesBuffers || c.list.Failed() {
		return
	}
	require := func(pointer *sem.Expr, needs sem.Views) {
		root, buffer := pointer.Root(), pointer.Type.Elem
		if buffer.Len != 0 && needs.Bytes > uint64(buffer.Len) {
			c.errorf(needs.Span, "this view needs %d bytes, and its buffer has %d", needs.Bytes, buffer.Len).
				Notef(root.Span, "the buffer is declared here")
			return
		}
		if root.Kind == sem.VarGlobal && !final {
			return
		}
		if root.Views == nil {
			root.Views = &sem.Views{}
		}
		if needs.Bytes > root.Views.Bytes {
			root.Views.Bytes, root.Views.Span = needs.Bytes, needs.Span
		}
		root.Views.Has16Bit = root.Views.Has16Bit || needs.Has16Bit
	}
	visit := func(e *sem.Expr) {
		if e.Builtin.IsView() {
			require(e.Args[0], sem.Views{Bytes: c.viewedBytes(e), Span: e.Span, Has16Bit: e.Type.Elem.Has(types.Has16Bit)})
		}
		for i, arg := range e.Args {
			if e.Kind == sem.ExprCall && e.Func.Params[i].Views != nil {
				require(arg, *e.Func.Params[i].Views)
			}
		}
	}
	sem.EachStmt(f.Body, func(s *sem.Stmt) { s.EachExpr(visit) })
}

// viewedBytes checks a view's constant arguments, and gives the least size of a buffer that it can fit, or 0 after an error.
func (c *checker) viewedBytes(view *sem.Expr) uint64 {
	t := view.Type.Elem
	if view.Index == sem.Unevaluated {
		return t.MinSize()
	}
	offset, size := int64(0), int64(t.MinSize())
	if e := view.Args[1]; e.Phase == sem.PhaseConst {
		if offset = e.Value.Int(); offset < 0 {
			c.errorf(e.Span, "the offset %d is negative", offset)
			return 0
		} else if offset%int64(t.Align) != 0 {
			c.errorf(e.Span, "the offset %d is not a multiple of %d, the alignment of %s", offset, t.Align, t)
			return 0
		}
	}
	if e := view.Args[len(view.Args)-1]; view.Builtin == sem.BufferArrayView && e.Phase == sem.PhaseConst {
		if size = e.Value.Int(); size < int64(t.MinSize()) {
			c.errorf(e.Span, "the size %d is too small for %s, which needs %d bytes for one element", size, t, t.MinSize())
			return 0
		} else if (size-int64(t.Size))%int64(t.RuntimeStride()) != 0 {
			c.errorf(e.Span, "the size %d ends inside an element: those of %s start at byte %d, and take %d each", size, t, t.Size, t.RuntimeStride())
			return 0
		}
	}
	if offset+size > math.MaxUint32 {
		c.errorf(view.Span, "this view needs %d bytes, and no buffer has more than %d", offset+size, uint32(math.MaxUint32))
		return 0
	}
	return uint64(offset + size)
}
