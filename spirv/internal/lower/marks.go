package lower

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// An array in a flat variable is marked in a loop once it holds more scalars than this.
const maxUnrolledMarks = 16

// mark tells the race checks of a plain access that the source makes to a place, if that is in bounds and invocations
// share it. Marks stand apart from the loads and stores, which passes may cut up or drop. The clearing of workgroup
// memory and workgroupUniformLoad have none, since barriers of their own surround them.
func (l *lowerer) mark(op ir.Op, p place, span diag.Span) {
	if l.mayRace(p.root) {
		to, guard := l.resolve(p, forStore, nil)
		l.guarded(guard, ir.Void, func() ir.Value {
			l.markPath(op, l.site(trapsidecar.DataRace, span, ""), to)
			return 0
		})
	}
}

// markTexel does the same for a texture.
func (l *lowerer) markTexel(op ir.Op, c *textureCall, a texelAddress) {
	if l.mayRace(c.image) {
		l.When(a.inside, func() {
			l.Emit(op, ir.Void, l.site(trapsidecar.DataRace, c.Span, ""), append([]ir.Value{c.image}, a.coordinates...)...)
		})
	}
}

// mayRace reports whether race checks follow a variable.
func (l *lowerer) mayRace(root ir.Value) bool {
	class := l.class(root)
	return l.options.Races && (class == spv.Workgroup || (class == spv.StorageBuffer || class == spv.UniformConstant) && !l.Variable(root).ReadOnly)
}

// markPath marks a flat variable integer by integer, since its views may overlap in any way.
func (l *lowerer) markPath(op ir.Op, site uint64, to path) {
	switch {
	case to.offset == 0:
		l.Emit(op, ir.Void, site, to.args...)
	case to.typ.IsScalar():
		unit, first := l.firstUnit(to.args[0], to.offset)
		for i := range max(1, l.typeOf(to.typ).Bits()/unit.Bits()) {
			l.Emit(op, ir.Void, site, to.args[0], l.BinaryConst(ir.Add, first, uint64(i)))
		}
	case to.typ.Kind == types.KindArray && to.typ.Scalars > maxUnrolledMarks:
		l.Count(l.Uint(0), l.Uint(to.typ.Len), 1, func(i ir.Value) { l.markPath(op, site, l.descend(to, i)) })
	default:
		for i := 0; i < to.typ.Parts() && !l.Full(); i++ {
			l.markPath(op, site, l.descend(to, l.Uint(uint32(i))))
		}
	}
}
