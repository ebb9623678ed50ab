package spirv

import (
	"github.com/vkcompute/vkcompute/internal/shadow"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/races"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

const shadowName = "vkcompute_race_shadow"

// checkRaces adds the race checks. bound lists the variables that the host supplies.
func (c *compilation) checkRaces(m *ir.Module, bound []*sem.Var) {
	var slot Slot
	host := races.Host{Declare: func(t ir.TypeID) ir.Value {
		slot = c.freeSlot()
		return m.NewGlobal(t, ir.Variable{Name: shadowName, Class: spv.StorageBuffer, Group: slot.Group, Binding: slot.Binding})
	}}
	for _, v := range bound {
		host.Arguments = append(host.Arguments, c.globals[v.Index])
	}
	result, err := races.Instrument(m, host)
	if err != nil {
		c.list.Errorf(c.program.Entry.Span, "%v: move them into a function, or use a smaller workgroup", err)
	}
	if result.Layout != nil {
		result.Layout.Group, result.Layout.Binding = slot.Group, slot.Binding
	}
	c.module.Shadow, c.readsSubgroupID = shadow.Seal(result.Layout), result.ReadsSubgroupID
}
