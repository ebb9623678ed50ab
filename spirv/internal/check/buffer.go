package check

import (
	"math"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// This file has the types of buffer_view: buffers, and the functions on them. views.go checks the numbers.

func holdsBuffers(space types.Space) bool {
	return space == types.Storage || space == types.Uniform || space == types.Workgroup
}

func (c *checker) bufferType(e *syntax.Expr) *types.Type {
	if e.X == nil {
		return c.types.Buffer(0)
	} else if !c.templateCount(e, 1, 1, "256") {
		return types.Invalid
	}
	switch size := c.typeLength(e.X, "a buffer's size"); {
	case size == c.invalid:
	case size.Phase == sem.PhaseOverride:
		return c.overrideSized(nil, size)
	case c.needWholeScalars(uint32(size.Value.Bits), size.Span):
		return c.types.Buffer(uint32(size.Value.Bits))
	}
	return types.Invalid
}

// needWholeScalars checks that a buffer's size is a multiple of the smallest number that the shader may use.
func (c *checker) needWholeScalars(size uint32, span diag.Span) bool {
	unit := types.U32.Size
	if c.enabled&(extensionF16|extensionInt16) != 0 {
		unit = types.U16.Size
	}
	if size%unit != 0 {
		c.errorf(span, "a buffer's size must be a multiple of %d, not %d", unit, size)
	}
	return size%unit == 0
}

// passesAsBuffer reports whether a pointer to a buffer may be the argument for a parameter. It may lose size, but not gain any.
func passesAsBuffer(arg, param *types.Type) bool {
	if !arg.PointsAtBuffer() || !param.PointsAtBuffer() || arg.Space != param.Space || arg.Access != param.Access {
		return false
	}
	from, to := arg.Elem, param.Elem
	return from == to || to.Has(types.RuntimeSized) || to.Len != 0 && to.Len < from.Len
}

func (c *checker) bufferLengthCall(call *sem.Expr) *sem.Expr {
	if pointee(call, 1).Kind != types.KindBuffer {
		return c.noOverload(call, "a pointer to a buffer, as in bufferLength(&data)")
	}
	call.Type = types.U32
	return call
}

func (c *checker) viewCall(e *syntax.Expr, b sem.Builtin) *sem.Expr {
	arguments, takes := 2, "a pointer to a buffer, and an offset in bytes as an i32 or u32"
	if b == sem.BufferArrayView {
		arguments, takes = 3, "a pointer to a buffer, and an offset and a size in bytes, each an i32 or u32"
	}
	if !c.templateCount(e.X, 1, 1, "array<u32>") {
		return c.invalid
	}
	t, call := c.typ(e.X.X), c.arguments(e, sem.ExprBuiltin)
	if t == types.Invalid || call == c.invalid || !c.needViewable(t, b, e.X.X.Span) {
		return c.invalid
	}
	if call.Builtin = b; pointee(call, arguments).Kind != types.KindBuffer {
		return c.noOverload(call, takes)
	}
	for i := 1; i < arguments; i++ {
		arg := call.Args[i]
		if !isWordInt(arg.Type) {
			return c.noOverload(call, takes)
		}
		if call.Args[i] = c.asWord(arg); call.Args[i] == c.invalid {
			return c.invalid
		}
	}
	if c.usesBuffers(); c.unevaluated {
		call.Index = sem.Unevaluated
	}
	buffer := call.Args[0].Type
	call.Type = c.types.Pointer(buffer.Space, t, buffer.Access)
	return call
}

// asWord makes an abstract offset or size an i32, or a u32 if it is too large for that.
func (c *checker) asWord(e *sem.Expr) *sem.Expr {
	if e.Type == types.AbstractInt && e.Value.Int() > math.MaxInt32 {
		return c.convert(e, types.U32, "")
	}
	return c.concrete(e)
}

func (c *checker) needViewable(t *types.Type, b sem.Builtin, span diag.Span) bool {
	switch {
	case t.Has(types.NotPlain | types.OverrideSized | types.HasAtomic):
		c.errorf(span, "a view cannot have type %s, which %s", t, obstacle(t, types.RuntimeSized))
	case t.Has(types.HasTile):
		c.errorf(span, "a view cannot have type %s: a subgroup matrix has no layout in bytes; view an array of numbers", t)
	case t.Has(types.HasBool):
		c.errorf(span, "a view cannot have type %s: a bool has no layout in bytes; use u32", t)
	case b == sem.BufferArrayView && !t.Has(types.RuntimeSized):
		c.errorf(span, "bufferArrayView needs a type that is or ends in a runtime-sized array; for %s use bufferView", t)
	default:
		return true
	}
	return false
}
