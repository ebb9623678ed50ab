package passes

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// Access is a set of things that are done to a variable.
type Access uint8

// The accesses.
const (
	PlainLoad Access = 1 << iota
	PlainStore
	AtomicLoad
	AtomicStore
	// Revisit is an access in a loop, or at an index that does not advance with the invocation.
	Revisit
)

// motion says which parts of the invocation's id a value moves with, in step.
type motion uint8

const (
	withLane motion = 1 << iota
	withGroup
)

type accessFinder struct {
	m        *ir.Module
	accesses []Access
	motions  []motion
	looped   []bool // by function: it may be called in a loop
	// ordered is the kinds of memory that some barrier orders.
	ordered spv.Semantics
}

// Accesses finds what may be done to each of m.Globals, and marks the buffers and textures that must be coherent.
//
// Without that mark a driver may keep plain accesses in registers or a cache of its own, which is faster. WGSL lets an
// invocation see another's plain stores only across a storageBarrier, so a written buffer is marked if there is one.
// Kernels also pass data by a flag in an atomic, which WGSL does not promise but other compilers allow; so a buffer
// that is both read and written plainly is marked if any buffer but the sidecar has atomics.
// A written texture is marked if there is a textureBarrier, and also if it is read, since a device's texture cache need
// not follow even its own stores.
func Accesses(m *ir.Module, sidecar ir.Value) []Access {
	a := accessFinder{
		m: m, accesses: make([]Access, len(m.Globals)), motions: make([]motion, len(m.Insts)), looped: make([]bool, len(m.Funcs)),
	}
	for i, f := range m.Funcs {
		a.block(&f.Body, a.looped[i])
	}
	signals := false
	for i, variable := range m.Globals {
		signals = signals || variable.Class == spv.StorageBuffer && variable.Value != sidecar && a.accesses[i]&AtomicLoad != 0
	}
	for i, access := range a.accesses {
		switch v := &m.Globals[i]; {
		case v.Class == spv.StorageBuffer && access&PlainStore != 0:
			v.Coherent = v.Coherent || a.ordered&spv.UniformMemory != 0 || signals && access&PlainLoad != 0
		case v.Class == spv.UniformConstant && access&(PlainStore|AtomicStore) != 0:
			v.Coherent = a.ordered&spv.ImageMemory != 0 || access&(PlainLoad|AtomicLoad) != 0
		}
	}
	return a.accesses
}

func (a *accessFinder) block(b *ir.Block, looped bool) {
	for _, v := range b.Insts {
		switch inst, args := &a.m.Insts[v], a.m.Args(v); inst.Op {
		case ir.Load:
			a.note(args, PlainLoad, looped)
		case ir.Store:
			a.note(args[:len(args)-1], PlainStore, looped)
		case ir.LoadTile:
			a.note(a.m.TilePath(v), PlainLoad|Revisit, looped)
		case ir.StoreTile:
			a.note(a.m.TilePath(v), PlainStore|Revisit, looped)
		case ir.Atomic:
			op, access := spv.Op(inst.Imm), AtomicLoad|AtomicStore
			switch op {
			case spv.OpAtomicLoad:
				access = AtomicLoad
			case spv.OpAtomicStore:
				access = AtomicStore
			}
			a.note(args[:len(args)-ir.AtomicOperands(op)], access, looped)
		case ir.ImageRead:
			if a.note(args, PlainLoad, looped); a.m.SamplerOf(v) != 0 {
				a.note(args[1:], PlainLoad, looped)
			}
		case ir.ImageWrite:
			a.note(args[:2], PlainStore, looped)
		case ir.ImageAtomic:
			a.note(args[:2], AtomicLoad|AtomicStore, looped)
		case ir.Barrier:
			a.ordered |= spv.Semantics(inst.Imm)
		case ir.Call:
			a.looped[inst.Imm] = a.looped[inst.Imm] || looped
		case ir.If, ir.Loop, ir.Switch:
			for i := range a.m.Region(v).Blocks {
				a.block(&a.m.Region(v).Blocks[i], looped || inst.Op == ir.Loop)
			}
		case ir.Builtin:
			a.motions[v] = builtinMotion(spv.BuiltIn(inst.Imm))
		case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.Min, ir.Max, ir.Select, ir.Bitcast, ir.Construct, ir.Extract, ir.Shuffle:
			a.motions[v] = a.motionOf(args)
		}
	}
}

func builtinMotion(which spv.BuiltIn) motion {
	switch which {
	case spv.GlobalInvocationID:
		return withLane | withGroup
	case spv.WorkgroupID:
		return withGroup
	case spv.LocalInvocationID, spv.LocalInvocationIndex:
		return withLane
	default:
		return 0
	}
}

func (a *accessFinder) motionOf(values []ir.Value) (all motion) {
	for _, v := range values {
		all |= a.motions[v]
	}
	return all
}

func (a *accessFinder) note(path []ir.Value, access Access, looped bool) {
	if a.m.Op(path[0]) != ir.Global {
		return
	}
	moves := a.motionOf(path[1:])
	if looped || moves&withGroup == 0 || moves&withLane == 0 && a.m.Invocations() > 1 {
		access |= Revisit
	}
	a.accesses[a.m.Insts[path[0]].Imm] |= access
}
