package passes

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// The components of the private note of a fault.
var faultWords = [...]uint32{trapsidecar.WordSite, trapsidecar.WordCode, trapsidecar.WordAddress, trapsidecar.WordLength}

// recordTraps turns each Trap into a call, and has the entry point report the fault wherever it ends.
func (n *instrumenter) recordTraps(probe ir.Block) {
	t := ir.U32.Vector(len(faultWords))
	fault := n.NewGlobal(t, ir.Variable{Name: "first_fault", Class: spv.Private, Init: n.Zero(t)})
	details := n.declareDetails()
	report := uint64(n.AddFunc(&ir.Func{Name: "report_fault", Body: n.Block(func() { n.report(n.Load(fault), details) })}))

	note := &ir.Func{Name: "note_fault"}
	for range len(faultWords) + len(details) {
		note.Params = append(note.Params, n.New(ir.Param, ir.U32, 0))
	}
	note.Body = n.Block(func() {
		old := n.Load(fault)
		isFirst := n.Compare(ir.Equal, n.Extract(old, 0), n.Uint(0))
		n.Store(fault, n.Select(isFirst, n.Emit(ir.Construct, t, 0, note.Params[:len(faultWords)]...), old))
		for i, detail := range details {
			n.Store(detail, n.Select(isFirst, note.Params[len(faultWords)+i], n.Load(detail)))
		}
		if n.Shared {
			// Or a later trap of the shader's own would hide this one.
			n.Emit(ir.Call, ir.Void, report)
		}
	})
	noteID := uint64(n.AddFunc(note))

	all, numbers := n.Sites, make([]uint32, len(n.Sites))
	n.Sites = slices.DeleteFunc(slices.Clone(all), func(site ir.Site) bool { return !site.Listed })
	for _, trap := range n.traps {
		site, args := n.Insts[trap].Imm, n.Args(trap)
		if numbers[site] == 0 {
			n.Sites = append(n.Sites, all[site])
			numbers[site] = uint32(len(n.Sites))
		}
		words := append([]ir.Value{n.Uint(numbers[site]), n.Uint(all[site].Code)}, args...)
		for len(words) < len(note.Params) {
			words = append(words, n.Uint(0))
		}
		n.Rewrite(trap, ir.Call, noteID, words...)
	}
	if n.Early && !n.Shared {
		n.Expand(func(v ir.Value) {
			if n.Op(v) == ir.Barrier || n.Op(v) == ir.Subgroup && n.TypeOf(v).Float() {
				n.Emit(ir.Call, ir.Void, report)
			}
		})
	}

	entry := n.Entry()
	if len(probe.Insts) > 0 {
		// Every return must lead to the probe, outside any loop.
		kernel := uint64(n.AddFunc(&ir.Func{Name: entry.Name + "_body", Body: entry.Body}))
		entry.Body = ir.Block{Insts: append([]ir.Value{n.New(ir.Call, ir.Void, kernel)}, probe.Insts...)}
	}
	if !n.Shared {
		// The invocation still ends where the source says. At a common exit it would wait for others, which in naga's
		// dialect may be waiting for it at a barrier.
		n.ExpandBlock(&entry.Body, func(v ir.Value) {
			if n.Op(v) == ir.Return {
				n.Emit(ir.Call, ir.Void, report)
			}
		})
		entry.Body.Insts = append(entry.Body.Insts, n.New(ir.Call, ir.Void, report))
	}
}

// declareDetails gives a private variable for each word of detail that some trap has.
func (n *instrumenter) declareDetails() (details []ir.Value) {
	const plainArgs = 2 // the address and the length
	for _, trap := range n.traps {
		for plainArgs+len(details) < len(n.Args(trap)) {
			details = append(details, n.NewGlobal(ir.U32, ir.Variable{Name: "fault_detail", Class: spv.Private, Init: n.Uint(0)}))
		}
	}
	return details
}

// report writes a fault, if there is one, to the sidecar, if no other invocation has.
func (n *instrumenter) report(fault ir.Value, details []ir.Value) {
	sidecar, flag, zero := n.Sidecar(), n.Uint(trapsidecar.WordFlag), n.Uint(0)
	isZero := func(v ir.Value) ir.Value { return n.Compare(ir.Equal, v, zero) }
	put := func(word uint32, v ir.Value) {
		n.Emit(ir.Atomic, ir.Void, uint64(spv.OpAtomicStore), sidecar, n.Uint(word), v)
	}
	n.Unless(isZero(n.Extract(fault, 0)), func() {
		// When millions of invocations trap, the load keeps all but the first few from queueing for the exchange.
		n.When(isZero(n.Emit(ir.Atomic, ir.U32, uint64(spv.OpAtomicLoad), sidecar, flag)), func() {
			n.When(isZero(n.Emit(ir.Atomic, ir.U32, uint64(spv.OpAtomicCompareExchange), sidecar, flag, n.Uint(1), zero)), func() {
				for i, word := range faultWords {
					put(word, n.Extract(fault, uint32(i)))
				}
				for i, detail := range details {
					put(uint32(trapsidecar.Size/4+i), n.Load(detail))
				}
				id := n.Builtin(spv.GlobalInvocationID)
				for axis, word := range []uint32{trapsidecar.WordLane, trapsidecar.WordLaneY, trapsidecar.WordLaneZ} {
					put(word, n.Extract(id, uint32(axis)))
				}
			})
		})
	})
}
