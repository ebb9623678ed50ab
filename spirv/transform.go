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

const (
	defaultLoopBudget = 1 << 24
	// No device keeps an array of more scalars than this in registers.
	defaultLargeScalars = 256
	// passGrowth is how many times larger than lowering allows the IR may become in the passes.
	passGrowth = 4
)

// transform runs the passes in their order. bound lists the variables that the host supplies, and own is the shader's
// own sidecar, or 0. It reports false if the program is refused.
func (c *compilation) transform(traits target.Traits, bound []*sem.Var, own ir.Value) bool {
	c.verify("lowering")
	c.code.MaxSize *= passGrowth
	copies := passes.CopyLimits{Above: cmp.Or(traits.LargeScalars, defaultLargeScalars), InLoopsAbove: traits.LargeScalarsInLoops}
	if copies.Concern(c.code) {
		c.pass("Prune", passes.Prune) // or copies that nobody reads would become loops
		c.pass("CopyLargeValues", func(m *ir.Module) { passes.CopyLargeValues(m, copies) })
	}
	c.pass("Simplify", passes.Simplify)
	if c.pass("Prune", passes.Prune); c.list.Failed() {
		return false
	}
	// A kernel that fixes its subgroup size is tuned by hand, and counts on its arrays staying in registers too.
	if c.code.HasTiles || c.code.SubgroupSize != 0 {
		c.pass("Unroll", passes.Unroll)
	}
	accesses := passes.Accesses(c.code, own)
	c.reflectUsage(bound, accesses)
	c.settleStaging(accesses)
	if c.options.Races {
		c.pass("Races", func(m *ir.Module) { c.checkRaces(m, bound) })
	}

	if traits.NoTilesInStructs && c.code.HasTilesInStructs() {
		c.list.Errorf(c.program.Entry.Span, "%s keeps a subgroup matrix in a struct, on which this device's driver crashes: "+
			"keep it in a variable or an array of its own", c.program.Entry.Name)
	}
	c.avoidFaults(traits)
	c.pass("Instrument", func(m *ir.Module) {
		passes.Instrument(m, passes.Instrumentation{
			LoopBudget: cmp.Or(c.options.LoopBudget, defaultLoopBudget),
			LoopLimit:  traits.LoopLimit,
			File:       c.program.Source.Name(),
			Shared:     own != 0,
			Early:      c.options.Finite,
			Sidecar:    func() ir.Value { return c.fullSidecar(own) },
		})
	})
	c.fitDriver(traits)
	c.pass("GuardExits", func(m *ir.Module) { passes.GuardExits(m, traits.MergeLoopValues) })
	return !c.list.Failed()
}

// settleStaging counts the workgroup memory for misaligned tiles, or drops it if range analysis has ruled those out.
func (c *compilation) settleStaging(accesses []passes.Access) {
	slots := c.code.Staging
	if slots == 0 {
		return
	}
	if accesses[c.code.Insts[slots].Imm] == 0 {
		c.code.RemoveGlobals(func(variable ir.Variable) bool { return variable.Value == slots })
		c.code.Staging = 0
		return
	}
	array := &c.code.Types[c.code.TypeOf(slots)]
	c.module.WorkgroupBytes += uint64(array.Len * array.Stride)
}

// avoidFaults runs the workarounds that the driver's traits ask for.
func (c *compilation) avoidFaults(traits target.Traits) {
	for _, workaround := range []struct {
		name   string
		wanted bool
		run    func(*ir.Module)
	}{
		{"HostTables", traits.HostTablesAbove != 0, func(m *ir.Module) { c.hostTables(m, traits.HostTablesAbove) }},
		{"HideFoldings", traits.HideFoldings, passes.HideFoldings},
		{"HideSignDrops", traits.HideSignDrops, passes.HideSignDrops},
		{"WidenByHalves", traits.WidenByHalves, passes.WidenByHalves},
		{"StoreBackwards", traits.StoreBackwards, passes.StoreBackwards},
		{"DismissPadding", traits.PaddedLanes != 0 && c.code.WorkgroupSize[0]%traits.PaddedLanes != 0, passes.DismissPadding},
	} {
		if workaround.wanted {
			c.pass(workaround.name, workaround.run)
		}
	}
}

// fitDriver keeps the program within the limits that the driver would not report, or refuses it.
func (c *compilation) fitDriver(traits target.Traits) {
	if traits.MaxNesting == 0 && traits.MaxLocalBytes == 0 || c.list.Failed() {
		return
	}
	c.code.SortFuncs()
	entry := c.program.Entry
	if most := traits.MaxNesting; most != 0 && passes.Nesting(c.code) > traits.UnnestAbove {
		c.pass("Unnest", passes.Unnest)
		c.pass("Prune", passes.Prune)
		if depth := passes.Nesting(c.code); depth >= most {
			c.list.Errorf(entry.Span, "the loops and calls of %s nest %d branches deep, and this device's driver gives wrong results from %d: "+
				"nest them less, or use another device", entry.Name, depth, most)
		}
	}
	if most := traits.MaxLocalBytes; most != 0 {
		if bytes := passes.LocalBytes(c.code); bytes > most {
			c.list.Errorf(entry.Span, "%s has %d bytes of function and private arrays, counting a function's once for each call, and this "+
				"device's driver crashes beyond %d: keep them in a storage buffer", entry.Name, bytes, most)
		}
	}
}

// pass does nothing once the program is refused.
func (c *compilation) pass(name string, run func(*ir.Module)) {
	if c.list.Failed() {
		return
	}
	if run(c.code); c.code.Full() {
		lower.RefuseSize(c.program, c.code, c.list)
		return
	}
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
