package spirv

import (
	"cmp"
	"fmt"

	"github.com/vkcompute/vkcompute/internal/selfcheck"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/lower"
	"github.com/vkcompute/vkcompute/spirv/internal/passes"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

const defaultLoopBudget = 1 << 24

// transform runs the passes in their order. bound lists the variables that the host supplies, and own is the shader's
// own sidecar, or 0. It reports false if the program is refused.
func (c *compilation) transform(traits target.Traits, bound []*sem.Var, own ir.Value) bool {
	c.verify("lowering")
	if passes.HasLargeValues(c.code) {
		c.pass("Prune", passes.Prune) // or copies that nobody reads would become loops
		if !passes.CopyLargeValues(c.code, lower.SizeLimit(c.program)) {
			lower.RefuseSize(c.program, c.list)
			return false
		}
		c.verify("CopyLargeValues")
	}
	c.pass("Simplify", passes.Simplify)
	c.pass("Prune", passes.Prune)
	c.reflectUsage(bound, passes.Accesses(c.code, own))

	if traits.HostTablesAbove != 0 {
		c.pass("HostTables", func(m *ir.Module) { c.hostTables(m, traits.HostTablesAbove) })
	}
	if traits.HideFoldings {
		c.pass("HideFoldings", passes.HideFoldings)
	}
	if traits.WidenByHalves {
		c.pass("WidenByHalves", passes.WidenByHalves)
	}
	if traits.HideZeroTests {
		c.pass("HideZeroTests", passes.HideZeroTests)
	}
	if traits.StoreBackwards {
		c.pass("StoreBackwards", passes.StoreBackwards)
	}
	if traits.PaddedLanes != 0 && c.code.WorkgroupSize[0]%traits.PaddedLanes != 0 {
		c.pass("DismissPadding", passes.DismissPadding)
	}
	c.pass("Instrument", func(m *ir.Module) {
		passes.Instrument(m, passes.Instrumentation{
			LoopBudget: cmp.Or(c.options.LoopBudget, defaultLoopBudget),
			LoopLimit:  traits.LoopLimit,
			File:       c.program.Source.File,
			Shared:     own != 0,
			Sidecar:    func() ir.Value { return c.fullSidecar(own) },
		})
	})
	c.pass("GuardExits", func(m *ir.Module) { passes.GuardExits(m, traits.MergeLoopValues) })
	return c.fitDriver(traits)
}

// fitDriver refuses a program that is past a limit which the driver would not report.
func (c *compilation) fitDriver(traits target.Traits) bool {
	if traits.MaxNesting == 0 && traits.MaxLocalBytes == 0 {
		return true
	}
	c.code.SortFuncs()
	entry := c.program.Entry
	// The other half is for the driver, which nests the passes of a loop that it unrolls.
	if most := traits.MaxNesting; most != 0 && passes.Nesting(c.code) > most/2 {
		c.pass("Unnest", passes.Unnest)
		c.pass("Prune", passes.Prune)
		if depth := passes.Nesting(c.code); depth >= most {
			c.list.Errorf(entry.Span, "the loops and calls of %s nest %d branches deep, and this device's driver gives wrong results from %d: "+
				"nest them less, or use another device", entry.Name, depth, most)
		}
	}
	if most := traits.MaxLocalBytes; most != 0 {
		if bytes := passes.LocalBytes(c.code); bytes > most {
			c.list.Errorf(entry.Span, "%s has %d bytes of function and private arrays, and this device's driver crashes beyond %d: "+
				"keep them in a storage buffer", entry.Name, bytes, most)
		}
	}
	return !c.list.Failed()
}

func (c *compilation) pass(name string, run func(*ir.Module)) {
	run(c.code)
	c.verify(name)
}

// verify acts only in tests. It panics, so that no test takes a broken pass for a refusal that it expects.
func (c *compilation) verify(after string) {
	if !selfcheck.IR.Load() {
		return
	}
	if err := c.code.Validate(); err != nil {
		panic(fmt.Sprintf("the IR is invalid after %s: %v\n%v", after, err, c.code))
	}
}
