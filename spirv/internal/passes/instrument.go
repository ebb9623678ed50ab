package passes

import (
	"cmp"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// probePasses is how many passes the loop makes that tells whether a driver still lets loops run.
const probePasses = 4

// Instrumentation says how to add traps.
type Instrumentation struct {
	// LoopBudget is how many passes one run of a loop with a LoopPass instruction may make.
	LoopBudget uint32
	// LoopLimit is the number of passes in all after which the driver ends loops, or 0.
	LoopLimit uint32
	// File names the source in the trap for that.
	File string
	// Sidecar gives the variable to record traps in, an array of u32. It is called only if the code can trap.
	Sidecar func() ir.Value
	// Shared says that the shader writes to the sidecar itself.
	Shared bool
	// Early also reports a fault before each barrier, and each subgroup operation on floats. It then comes ahead of the
	// faults that it causes in other invocations.
	Early bool
}

// company is the invocations that must run an instruction together.
type company uint8

const (
	alone company = iota
	withSubgroup
	withWorkgroup
)

type instrumenter struct {
	ir.Builder
	Instrumentation
	// companies has the largest that each function may need.
	companies []company
	// budgets holds the private variables that limit loops, by the company that those need.
	budgets [withWorkgroup + 1]ir.Value
	traps   []ir.Value
}

// Instrument replaces every LoopPass and Trap with code, and leaves in m.Sites only the places that can still trap.
//
// A trap never ends the invocation, which would leave others waiting at a barrier. It notes the invocation's first
// fault in a private variable, which costs a few registers. The sidecar is written once, when the entry point ends.
func Instrument(m *ir.Module, how Instrumentation) {
	n := &instrumenter{Builder: ir.Builder{Module: m}, Instrumentation: how, companies: make([]company, len(m.Funcs))}
	var probe ir.Block
	if how.LoopLimit != 0 && n.totalPasses() >= uint64(how.LoopLimit) {
		probe = n.Block(n.probe)
	}
	if len(m.Sites) == 0 {
		return
	}
	numberTags(m.Sites)
	for i, f := range slices.Backward(m.Funcs) {
		n.companies[i] = n.budgetLoops(&f.Body)
	}
	for _, f := range m.Funcs {
		m.Walk(&f.Body, n.collect)
	}
	m.Walk(&probe, n.collect)
	if len(n.traps) == 0 {
		m.Sites = nil
		return
	}
	n.recordTraps(probe)
}

func (n *instrumenter) collect(v ir.Value) {
	if n.Op(v) == ir.Trap {
		n.traps = append(n.traps, v)
	}
}

// numberTags gives each distinct tag a code. The source's own come first, in its order, so that their codes depend
// on no option.
func numberTags(sites []ir.Site) {
	order := make([]*ir.Site, len(sites))
	for i := range sites {
		order[i] = &sites[i]
	}
	slices.SortFunc(order, func(a, b *ir.Site) int {
		return cmp.Or(cmp.Compare(max(a.Kind, trapsidecar.Assertion), max(b.Kind, trapsidecar.Assertion)),
			cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	codes := map[string]uint32{}
	for _, site := range order {
		if codes[site.Tag] == 0 {
			codes[site.Tag] = uint32(len(codes)) + 1
		}
		site.Code = codes[site.Tag]
	}
}

// totalPasses bounds the passes that all loops of an invocation make together, up to the driver's limit.
// Every arm of a branch counts, as the driver runs several invocations under one counter.
func (n *instrumenter) totalPasses() uint64 {
	limit, costs := uint64(n.LoopLimit), make([]uint64, len(n.Funcs))
	var cost func(b *ir.Block) uint64
	cost = func(b *ir.Block) (total uint64) {
		for _, v := range b.Insts {
			var own uint64
			if n.Op(v) == ir.Call {
				own = costs[n.Insts[v].Imm]
			} else if n.Op(v).HasBlocks() {
				for i := range n.Region(v).Blocks {
					own = min(own+cost(&n.Region(v).Blocks[i]), limit)
				}
			}
			if n.Op(v) == ir.Loop {
				own = (own + 1) * min(cmp.Or(n.Region(v).MaxPasses, limit), limit)
			}
			total = min(total+min(own, limit), limit)
		}
		return total
	}
	for i, f := range slices.Backward(n.Funcs) {
		costs[i] = cost(&f.Body)
	}
	return costs[0]
}

// probe traps if the driver has begun to end loops early. Once llvmpipe's counter is spent every loop makes one
// pass, so a short loop after all others shows it, at no cost to them.
func (n *instrumenter) probe() {
	// The driver must not know the count, or it would unroll the loop.
	passes := n.BinaryConst(ir.Add, n.BinaryConst(ir.Shr, n.Extract(n.Builtin(spv.NumWorkgroups), 2), 31), probePasses)
	made := n.NewLocal(ir.U32, n.Uint(0))
	n.Count(n.Uint(0), passes, 1, func(i ir.Value) { n.Store(made, n.BinaryConst(ir.Add, i, 1)) })
	site := n.AddSite(trapsidecar.Site{Kind: trapsidecar.DriverLoopLimit, Tag: "driver loop limit", File: n.File})
	n.When(n.Compare(ir.Less, n.Load(made), n.Uint(probePasses)), func() {
		n.Emit(ir.Trap, ir.Void, uint64(site), n.Uint(0), n.Uint(n.LoopLimit))
	})
}

// budgetLoops expands the LoopPass instructions in b, and gives the largest company that b may need.
func (n *instrumenter) budgetLoops(b *ir.Block) (needs company) {
	mark := n.Open()
	for _, v := range b.Insts {
		own := n.companyOf(v)
		if n.Op(v).HasBlocks() {
			blocks := n.Region(v).Blocks
			for i := range blocks {
				own = max(own, n.budgetLoops(&blocks[i]))
			}
		}
		if n.Op(v) == ir.Loop {
			n.budgetLoop(v, own)
		}
		n.Place(v)
		needs = max(needs, own)
	}
	n.Refill(mark, b)
	return needs
}

func (n *instrumenter) companyOf(v ir.Value) company {
	switch n.Op(v) {
	case ir.Barrier:
		return withWorkgroup
	case ir.Tile, ir.LoadTile, ir.StoreTile, ir.TileBarrier:
		return withSubgroup
	case ir.Call:
		return n.companies[n.Insts[v].Imm]
	default:
		return alone
	}
}

func (n *instrumenter) budgetLoop(loop ir.Value, needs company) {
	body, most := &n.Region(loop).Blocks[0], n.Region(loop).MaxPasses
	at := slices.IndexFunc(body.Insts, func(v ir.Value) bool { return n.Op(v) == ir.LoopPass })
	if at < 0 {
		return
	}
	var count ir.Block
	if most == 0 || most > uint64(n.LoopBudget) {
		budget, made := n.budget(needs), n.NewLocal(ir.U32, n.Uint(0))
		count = n.Block(func() {
			passes := n.Load(made)
			n.Unless(n.Compare(ir.Less, passes, n.Load(budget)), func() {
				n.Emit(ir.Trap, ir.Void, n.Insts[body.Insts[at]].Imm, n.Uint(0), n.Uint(n.LoopBudget))
				n.Store(budget, n.Uint(0))
				n.Emit(ir.Break, ir.Void, 0)
			})
			n.Store(made, n.BinaryConst(ir.Add, passes, 1))
		})
	}
	body.Insts = slices.Replace(body.Insts, at, at+1, count.Insts...)
}

// budget is a variable that drops to 0 once a loop overruns, so that the loops around it end too and do not spend
// the budget again on each pass. Each company has its own, as its invocations must leave a loop together.
func (n *instrumenter) budget(needs company) ir.Value {
	slot := &n.budgets[needs]
	if *slot == 0 {
		*slot = n.NewGlobal(ir.U32, ir.Variable{Name: "loop_budget", Class: spv.Private, Init: n.Uint(n.LoopBudget)})
	}
	return *slot
}
