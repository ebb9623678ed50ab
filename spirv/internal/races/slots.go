package races

import (
	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/shadow"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// The records of workgroup memory do not fit beside it, and a copy for each workgroup of a large grid would not fit
// anywhere. But few workgroups run at once. So each borrows a slot of the shadow, which its last invocation gives back.
// Nobody waits for a slot: a workgroup that finds none in a few tries traps, since its memory goes unchecked.

const (
	slotTries = 32
	// clearedPerPass spares a driver's limit on the passes of loops.
	clearedPerPass = 8
)

// The words of a lock.
const (
	lockHolder = iota
	lockLeavers
)

// slots holds two private variables: the first words of the workgroup's slot and of its lock. The first is 0 if it has none.
type slots struct {
	slot, lock ir.Value
}

func (d *detector) declareSlots() {
	if d.layout.SlotWords > 0 {
		d.layout.SlotWords = align.Up(d.layout.SlotWords, clearedPerPass)
		d.slots = slots{d.private("race_slot", ir.U32), d.private("race_lock", ir.U32)}
	}
}

// inSlot runs what use emits if the workgroup has a slot.
func (d *detector) inSlot(use func(slot ir.Value)) {
	slot := d.Load(d.slots.slot)
	d.Unless(d.equals(slot, 0), func() { use(slot) })
}

// takeSlot finds and clears a slot. locks is the word at which the locks start.
func (d *detector) takeSlot(locks ir.Value) {
	if d.layout.SlotWords == 0 {
		return
	}
	room := d.Binary(ir.Sub, d.Emit(ir.ArrayLength, ir.U32, 0, d.shadow), locks)
	count := d.BinaryConst(ir.Div, room, shadow.LockWords+d.layout.SlotWords)
	lockOf := func(slot ir.Value) ir.Value {
		return d.Binary(ir.Add, locks, d.BinaryConst(ir.Mul, slot, shadow.LockWords))
	}
	holder := d.BinaryConst(ir.Or, d.BinaryConst(ir.Shl, d.Load(d.group), 1), 1)
	// Neighbours run together, so the tries lie far apart.
	stride := d.BinaryConst(ir.Add, d.BinaryConst(ir.Div, count, slotTries), 1)
	search := func(found func(slot ir.Value) ir.Value) {
		d.countUpTo(d.Uint(0), slotTries, 1, func(try ir.Value) {
			slot := d.Binary(ir.Rem, d.Binary(ir.Add, d.Load(d.group), d.Binary(ir.Mul, try, stride)), count)
			d.BreakUnless(d.Not(found(slot)))
		})
	}

	d.When(d.equals(d.lane(), 0), func() {
		search(func(slot ir.Value) ir.Value {
			return d.equals(d.atomic(spv.OpAtomicCompareExchange, lockOf(slot), holder, d.Uint(0)), 0)
		})
	})
	d.shadowBarrier()
	// The others find it by the holder's name, since the kernel may have left no workgroup memory to pass it in.
	search(func(slot ir.Value) ir.Value {
		ours := d.Compare(ir.Equal, d.atomic(spv.OpAtomicLoad, lockOf(slot)), holder)
		d.When(ours, func() {
			d.Store(d.slots.lock, lockOf(slot))
			d.Store(d.slots.slot, d.Binary(ir.Add, lockOf(count), d.BinaryConst(ir.Mul, slot, d.layout.SlotWords)))
		})
		return ours
	})
	d.When(d.equals(d.Load(d.slots.slot), 0), func() { d.trapAtLimit("workgroups at once", count) })
	d.inSlot(func(slot ir.Value) {
		d.countUpTo(d.BinaryConst(ir.Mul, d.lane(), clearedPerPass), uint32(d.layout.SlotWords), d.Invocations()*clearedPerPass, func(first ir.Value) {
			for i := range uint64(clearedPerPass) {
				d.atomic(spv.OpAtomicStore, d.BinaryConst(ir.Add, d.Binary(ir.Add, slot, first), i), d.Uint(0))
			}
		})
	})
	d.shadowBarrier()
}

// shadowBarrier also covers a shadow that the host has turned into a texel buffer.
func (d *detector) shadowBarrier() { d.Barrier(spv.ScopeWorkgroup, spv.UniformMemory|spv.ImageMemory) }

// countUpTo is Count with the facts that later passes need, since the loop analysis has already run.
func (d *detector) countUpTo(first ir.Value, end, step uint32, body func(i ir.Value)) {
	loop := d.Region(d.Count(first, d.Uint(end), step, body))
	loop.Rolled, loop.MaxPasses = true, uint64(end/step)+2
}

// releaseSlot waits for the finding, which all of the invocation's checks feed, so none is still on its way to the slot.
func (d *detector) releaseSlot() {
	if d.layout.SlotWords == 0 {
		return
	}
	d.inSlot(func(ir.Value) {
		lock := d.after(d.Extract(d.Load(d.finding.race), foundSite), d.Load(d.slots.lock))
		left := d.atomic(spv.OpAtomicIAdd, d.BinaryConst(ir.Add, lock, lockLeavers), d.Uint(1))
		d.When(d.equals(d.BinaryConst(ir.Rem, left, uint64(d.Invocations())), d.Invocations()-1), func() {
			d.atomic(spv.OpAtomicStore, d.BinaryConst(ir.Add, lock, lockHolder), d.Uint(0))
		})
	})
}
