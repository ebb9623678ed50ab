package lower

import (
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/spv"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// mark tells the race checks of a plain access that the source makes to a place, if that is in bounds and invocations
// share it. Marks stand apart from the loads and stores, which passes may cut up or drop. The clearing of workgroup
// memory and workgroupUniformLoad have none, since barriers of their own surround them.
func (l *lowerer) mark(op ir.Op, p place, span diag.Span) {
	if !l.options.Races {
		return
	}
	if class := l.class(p.root); class == spv.Workgroup || class == spv.StorageBuffer && !l.Variable(p.root).ReadOnly {
		to, guard := l.resolve(p, forStore, nil)
		l.guarded(guard, ir.Void, func() ir.Value { return l.Emit(op, ir.Void, l.site(trapsidecar.DataRace, span, ""), to.args...) })
	}
}
