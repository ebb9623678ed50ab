package races

import (
	"cmp"
	"math/bits"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/trapdetail"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// A stamp is one word that names an access. From the top, it has one of these forms, and is never 0 or all ones:
//
//	in a workgroup   epoch, subgroup (only with subgroupBarrier), lane, the access's number
//	in the grid      workgroup, lane, the access's number
//
// A cell's record has three words that only ever rise, so the latest epoch wins and nothing is cleared at a barrier:
// the greatest stamp of a writer, the greatest of a reader, and that of a second reader. The last finds the writer who
// is itself the greatest of several readers. Each access first leaves its stamp and then looks at the other kind's, so
// of any two at least one sees the other. A variable that is never read needs only the first word.
//
// Storage uses stamps of the grid in those words, unless the kernel has a storageBarrier. Epochs then matter, but only
// within a workgroup, and both do not fit in a word. So the first access makes its workgroup the cell's owner, whose
// invocations use the three words as above. A write from outside races with that first access. A read from outside
// races with any write, and leaves its stamp in a word of its own. A texture is like storage, with textureBarrier.

// The words of a record, from the writer's.
const (
	wordWriter = iota
	wordReader
	wordSecondReader
	wordOutsideReader
)

const (
	// subgroupBits bounds the subgroups that are told apart. Two that share a number only hide each other's races.
	subgroupBits = 5
	// leastSpareBits is what a stamp must have left for the epoch or the workgroup.
	leastSpareBits = 4
)

// record is the form of a variable's records and stamps.
type record struct {
	words uint32
	// owned says that the record starts with the stamp of its owner's first access.
	owned bool
	// epochs is nil if the three words hold stamps of the grid.
	epochs *epochs
	// The lane starts at numberBits. Two stamps conflict if they differ from partyShift up, and not from epochShift up.
	numberBits, partyShift, epochShift uint32
}

func (d *detector) chooseStamps(v *variable) error {
	r := record{words: 1, numberBits: uint32(bits.Len(uint(len(v.accesses) + 1)))}
	r.partyShift, r.epochShift = r.numberBits, r.numberBits+d.laneBits
	switch {
	case v.inWorkgroup:
		if r.epochs = &d.workgroupEpochs; d.bySubgroup {
			r.partyShift, r.epochShift = r.epochShift, r.epochShift+min(d.laneBits, subgroupBits)
		}
	case v.isTexture() && d.barriers&spv.ImageMemory != 0:
		r.epochs, r.owned = &d.textureEpochs, true
	case !v.isTexture() && d.barriers&spv.UniformMemory != 0:
		r.epochs, r.owned = &d.storageEpochs, true
	}
	if r.epochShift > 32-leastSpareBits {
		return ErrStampsFull
	}
	capacity := uint32(1) << (32 - r.epochShift)
	if !v.inWorkgroup {
		d.layout.MostGroups = min(cmp.Or(d.layout.MostGroups, uint64(capacity)), uint64(capacity))
	}
	if r.epochs == nil {
		r.epochShift = 32
	} else if r.epochs.counter == 0 {
		*r.epochs = epochs{d.private("race_epoch", ir.U32), capacity - 1}
	} else {
		r.epochs.most = min(r.epochs.most, capacity-1)
	}
	switch {
	case v.isRead && r.owned:
		r.words = 1 + wordOutsideReader + 1
	case v.isRead:
		r.words = wordSecondReader + 1
	case r.owned:
		r.words = 1 + wordWriter + 1
	}
	v.record = r
	return nil
}

// check is the function that checks one access to one cell, while it is being emitted.
type check struct {
	*detector
	record
	variable *variable
	write    bool
	// These are its parameters. The run of excused numbers is that of [access.excused].
	cell, number, excusedFrom, excusedCount, indices ir.Value
}

func (d *detector) addCheck(v *variable, write bool) ir.FuncID {
	f := &ir.Func{Name: "race_read"}
	if write {
		f.Name = "race_write"
	}
	param := func(t ir.TypeID) ir.Value {
		f.Params = append(f.Params, d.New(ir.Param, t, 0))
		return f.Params[len(f.Params)-1]
	}
	c := check{d, v.record, v, write, param(ir.U32), param(ir.U32), param(ir.U32), param(ir.U32), param(ir.U32.Vector(trapdetail.MaxRaceIndices))}
	f.Body = d.Block(c.emit)
	return d.AddFunc(f)
}

func (c *check) emit() {
	offset := c.BinaryConst(ir.Mul, c.cell, uint64(c.words))
	if c.variable.inWorkgroup {
		c.inSlot(func(slot ir.Value) {
			at := c.Binary(ir.Add, c.BinaryConst(ir.Add, slot, c.variable.slotOffset), offset)
			rival, _ := c.amongPeers(at, c.epochStamp())
			c.note(rival, c.Load(c.group))
		})
		return
	}
	at := c.Binary(ir.Add, c.Load(c.variable.start), offset)
	if c.owned {
		c.checkOwned(at)
		return
	}
	rival, _ := c.amongPeers(at, c.gridStamp())
	c.note(rival, c.groupOf(rival))
}

// stamp puts the lane and the access's number below the given upper part.
func (c *check) stamp(upper ir.Value) ir.Value {
	who := c.Binary(ir.Or, c.BinaryConst(ir.Shl, upper, uint64(c.laneBits)), c.lane())
	return c.Binary(ir.Or, c.BinaryConst(ir.Shl, who, uint64(c.numberBits)), c.number)
}

func (c *check) gridStamp() ir.Value { return c.stamp(c.Load(c.group)) }

func (c *check) epochStamp() ir.Value {
	upper := c.Load(c.epochs.counter)
	if width := c.epochShift - c.numberBits - c.laneBits; width > 0 {
		upper = c.Binary(ir.Or, c.BinaryConst(ir.Shl, upper, uint64(width)), c.low(c.Builtin(spv.SubgroupID), width))
	}
	return c.stamp(upper)
}

func (c *check) low(x ir.Value, width uint32) ir.Value { return c.BinaryConst(ir.And, x, 1<<width-1) }

func (c *check) groupOf(gridStamp ir.Value) ir.Value {
	return c.BinaryConst(ir.Shr, gridStamp, uint64(c.numberBits+c.laneBits))
}

func (c *check) word(writer ir.Value, which uint64) ir.Value {
	return c.BinaryConst(ir.Add, writer, which)
}

// unordered reports whether a word holds the stamp of another party in the same epoch.
func (c *check) unordered(stamp, other ir.Value) ir.Value {
	least := uint64(1) << c.partyShift
	difference := c.BinaryConst(ir.Sub, c.Binary(ir.Xor, stamp, other), least)
	return c.Binary(ir.And, c.Not(c.equals(other, 0)), c.Compare(ir.Less, difference, c.Uint(uint32(1<<c.epochShift-least))))
}

// unlessExcused gives a stamp, or 0 if a flag may order its access with this one. That is only for another workgroup's:
// within one, the flag's barrier would have ended the epoch.
func (c *check) unlessExcused(stamp ir.Value) ir.Value {
	excused := c.Compare(ir.Less, c.Binary(ir.Sub, c.low(stamp, c.numberBits), c.excusedFrom), c.excusedCount)
	return c.Select(excused, c.Uint(0), stamp)
}

// amongPeers leaves a stamp in the three words from writer on. It gives a stamp that races with it, or 0, and what the
// stamp's own word held.
func (c *check) amongPeers(writer, stamp ir.Value) (rival, earlier ir.Value) {
	rival = c.Uint(0)
	consider := func(other ir.Value) { rival = c.Select(c.unordered(stamp, other), other, rival) }
	if c.write {
		earlier = c.atomic(spv.OpAtomicUMax, writer, stamp)
		consider(earlier)
		if c.variable.isRead {
			consider(c.atomic(spv.OpAtomicLoad, c.after(earlier, c.word(writer, wordReader))))
			consider(c.atomic(spv.OpAtomicLoad, c.after(earlier, c.word(writer, wordSecondReader))))
		}
		return rival, earlier
	}
	earlier = c.atomic(spv.OpAtomicUMax, c.word(writer, wordReader), stamp)
	shared, mark := c.unordered(stamp, earlier), c.Open()
	second := c.atomic(spv.OpAtomicUMax, c.word(writer, wordSecondReader), c.Binary(ir.Min, stamp, earlier))
	last := c.EmitRegion(ir.If, ir.U32, []ir.Block{c.Close(mark, second), {Result: earlier}}, shared)
	consider(c.atomic(spv.OpAtomicLoad, c.after(last, writer)))
	return rival, earlier
}

// checkOwned checks a record that starts with its owner.
func (c *check) checkOwned(at ir.Value) {
	stamp, writer := c.gridStamp(), c.BinaryConst(ir.Add, at, 1)
	first := c.atomic(spv.OpAtomicCompareExchange, at, stamp, c.Uint(0))
	owns := c.Binary(ir.Or, c.equals(first, 0), c.Compare(ir.Equal, c.groupOf(first), c.Load(c.group)))
	inside := c.Block(func() {
		rival, earlier := c.amongPeers(writer, c.epochStamp())
		c.note(rival, c.Load(c.group))
		if c.write && c.variable.isRead {
			reader := c.atomic(spv.OpAtomicLoad, c.after(earlier, c.word(writer, wordOutsideReader)))
			c.note(c.unlessExcused(reader), c.groupOf(reader))
		}
	})
	outside := c.Block(func() {
		rival := first
		if !c.write {
			earlier := c.atomic(spv.OpAtomicUMax, c.word(writer, wordOutsideReader), stamp)
			rival = c.atomic(spv.OpAtomicLoad, c.after(earlier, writer))
		}
		c.note(c.unlessExcused(rival), c.groupOf(first))
	})
	c.EmitRegion(ir.If, ir.Void, []ir.Block{inside, outside}, owns)
}

// note keeps a race with the access that a stamp from the given workgroup names, unless the stamp is 0.
func (c *check) note(rival, group ir.Value) {
	c.Unless(c.equals(rival, 0), func() {
		site := func(number ir.Value) ir.Value { return c.BinaryConst(ir.Add, number, uint64(c.variable.sitesBefore)) }
		lane := c.low(c.BinaryConst(ir.Shr, rival, uint64(c.numberBits)), c.laneBits)
		c.keepFirst(site(c.number), site(c.low(rival, c.numberBits)), group, lane, c.indices)
	})
}
