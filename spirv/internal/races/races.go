// Package races adds the checks that find data races.
//
// Two accesses race if they touch the same place, at least one writes, and nothing orders them. Only a barrier does,
// and only within a workgroup. So each invocation counts the barriers that it has passed, which gives its epoch, and
// two accesses are unordered if they come from different workgroups, or from different invocations in the same epoch.
// Neither values nor timing come into that, so a race is found whether or not it does harm.
//
// A variable is cut into cells (cells.go, texels.go), and each has a record of a few words in a hidden buffer, the shadow.
// An access leaves its stamp there with an atomic operation, and compares it with those of others (records.go). The
// records of workgroup memory lie in a slot that the workgroup borrows (slots.go). An invocation keeps the first race
// that it meets, and traps when it ends (report.go). Data that is passed by a flag in an atomic is excused (signals.go).
package races

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/vkcompute/vkcompute/internal/shadow"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/trapdetail"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// ErrStampsFull is the refusal of a kernel whose accesses cannot be numbered in a stamp.
var ErrStampsFull = errors.New("too many places in the source touch one variable for race checks to tell them apart")

// Host is what the pass needs to know of the bindings.
type Host struct {
	// Arguments holds the variable of each binding that the caller supplies, or 0 for an unused one.
	Arguments []ir.Value
	// Declare makes the shadow, of the given type. It is called only if something can race.
	Declare func(ir.TypeID) ir.Value
}

type detector struct {
	ir.Builder
	Host
	// variables lists what can race, and watched finds those by their value.
	variables []*variable
	watched   map[ir.Value]*variable
	// accessOf describes each mark of a watched variable.
	accessOf map[ir.Value]*access
	// checks says, by function, that it may reach a check.
	checks []bool
	// barriers is the memory that the kernel's workgroup barriers order.
	barriers spv.Semantics
	// bySubgroup says that the kernel has a subgroupBarrier. Workgroup memory is then checked only between subgroups.
	bySubgroup bool
	laneBits   uint32

	layout shadow.Layout
	shadow ir.Value
	// group is a private variable: the workgroup's number in the whole grid.
	group                                         ir.Value
	workgroupEpochs, storageEpochs, textureEpochs epochs
	slots                                         slots
	finding                                       finding
}

// epochs counts the barriers for one kind of memory.
type epochs struct {
	// counter is a private variable, or 0 if no stamp needs it. most is the largest count that fits in all stamps.
	counter ir.Value
	most    uint32
}

// Result is what the host and the writer must know of the checks.
type Result struct {
	// Layout lacks the shadow's slot. It is nil if nothing can race.
	Layout *shadow.Layout
	// ReadsSubgroupID says that the checks use that built-in value.
	ReadsSubgroupID bool
}

// Instrument replaces every MarkRead and MarkWrite with a check, or with nothing. Callers must precede their callees.
func Instrument(m *ir.Module, host Host) (Result, error) {
	d := &detector{Builder: ir.Builder{Module: m}, Host: host, watched: map[ir.Value]*variable{}, accessOf: map[ir.Value]*access{},
		laneBits: uint32(bits.Len32(m.Invocations() - 1))}
	own := slices.Clone(m.Funcs)
	marks := d.survey()
	if len(d.variables) > 0 {
		d.describeAccesses(marks)
		if err := d.layOut(); err != nil {
			return Result{}, err
		}
	}
	d.checks = make([]bool, len(own))
	for i, f := range slices.Backward(own) {
		d.checks[i] = d.rewrite(&f.Body)
	}
	if len(d.variables) == 0 {
		return Result{}, nil
	}
	d.frameEntry()
	m.SortFuncs()
	return Result{&d.layout, d.bySubgroup && d.layout.SlotWords > 0}, nil
}

func isMark(op ir.Op) bool { return op == ir.MarkRead || op == ir.MarkWrite }

// orders gives the memory that a barrier orders across the workgroup.
func orders(barrier ir.Inst) spv.Semantics {
	if spv.Scope(barrier.Imm>>32) != spv.ScopeWorkgroup {
		return 0
	}
	return spv.Semantics(barrier.Imm)
}

// survey finds the barriers and the variables that can race, and gives the marks of those.
func (d *detector) survey() (marks []ir.Value) {
	for _, f := range d.Funcs {
		d.Walk(&f.Body, func(v ir.Value) {
			switch inst := d.Insts[v]; {
			case inst.Op == ir.Barrier:
				d.barriers |= orders(inst)
				d.bySubgroup = d.bySubgroup || spv.Scope(inst.Imm>>32) == spv.ScopeSubgroup
			case isMark(inst.Op):
				marks = append(marks, v)
				if inst.Op == ir.MarkWrite {
					d.watch(d.Args(v)[0])
				}
			}
		})
	}
	return slices.DeleteFunc(marks, func(v ir.Value) bool { return d.watched[d.Args(v)[0]] == nil })
}

func (d *detector) watch(value ir.Value) {
	inWorkgroup := d.Variable(value).Class == spv.Workgroup
	if d.watched[value] == nil && (!inWorkgroup || d.Invocations() > 1) {
		d.watched[value] = &variable{value: value, inWorkgroup: inWorkgroup, image: d.ImageOf(value), cells: new(cells)}
		d.variables = append(d.variables, d.watched[value])
	}
}

// layOut declares the shadow and the private state, and gives each variable its place and its checks.
func (d *detector) layOut() error {
	d.shadow, d.group = d.Declare(d.Array(ir.U32, 0, 4)), d.private("race_group", ir.U32)
	d.finding = finding{d.private("race_found", ir.U32.Vector(4)), d.private("race_indices", ir.U32.Vector(trapdetail.MaxRaceIndices))}
	for _, v := range d.variables {
		if err := d.chooseStamps(v); err != nil {
			return err
		}
		fixed, element := v.cells.measure(d.Module, d.TypeOf(v.value))
		offset, stride := d.RuntimeArray(d.TypeOf(v.value))
		if v.isTexture() {
			fixed, element, stride = 0, 1, texelBytes(v.image)
		}
		if words := uint64(v.record.words); v.inWorkgroup {
			v.slotOffset = d.layout.SlotWords
			d.layout.SlotWords += fixed * words
		} else {
			v.start = d.private("race_start", ir.U32)
			d.layout.Buffers = append(d.layout.Buffers, shadow.Buffer{Argument: slices.Index(d.Arguments, v.value),
				FixedWords: fixed * words, ElementWords: element * words, Offset: uint64(offset), Stride: uint64(stride)})
		}
	}
	d.declareSlots()
	for _, v := range d.variables {
		v.checkRead, v.checkWrite = d.addCheck(v, false), d.addCheck(v, true)
	}
	return nil
}

func (d *detector) private(name string, t ir.TypeID) ir.Value {
	return d.NewGlobal(t, ir.Variable{Name: name, Class: spv.Private, Init: d.Zero(t)})
}

// rewrite puts checks in place of b's marks, and counts its barriers. It reports whether b may reach a check.
func (d *detector) rewrite(b *ir.Block) (checks bool) {
	mark := d.Open()
	for _, v := range b.Insts {
		switch inst := d.Insts[v]; {
		case isMark(inst.Op):
			if a := d.accessOf[v]; a != nil && !d.Full() {
				d.checkAccess(a, d.Args(v)[1:])
				checks = true
			}
			continue
		case inst.Op == ir.Call:
			checks = checks || d.checks[inst.Imm]
		case inst.Op == ir.Barrier:
			d.countBarrier(d.workgroupEpochs, orders(inst)&spv.WorkgroupMemory != 0)
			d.countBarrier(d.storageEpochs, orders(inst)&spv.UniformMemory != 0)
			d.countBarrier(d.textureEpochs, orders(inst)&spv.ImageMemory != 0)
		case inst.Op.HasBlocks():
			inside := false
			for i := range d.Region(v).Blocks {
				inside = d.rewrite(&d.Region(v).Blocks[i]) || inside
			}
			if checks = checks || inside; inside && inst.Op == ir.Loop {
				d.Region(v).Rolled = true // copies of the checks would cost much time to compile, and save none
			}
		}
		d.Place(v)
	}
	d.Refill(mark, b)
	return checks
}

func (d *detector) countBarrier(e epochs, applies bool) {
	if applies && e.counter != 0 {
		d.Store(e.counter, d.BinaryConst(ir.Add, d.Load(e.counter), 1))
	}
}

// frameEntry sets up the private state before the entry point's own code, and reports wherever that ends.
func (d *detector) frameEntry() {
	leave := uint64(d.AddFunc(&ir.Func{Name: "race_leave", Body: d.Block(func() {
		d.reportFinding()
		d.releaseSlot()
	})}))
	body := d.Entry().Body
	d.ExpandBlock(&body, func(v ir.Value) {
		if d.Op(v) == ir.Return {
			d.Emit(ir.Call, ir.Void, leave)
		}
	})
	d.Entry().Body = d.Block(func() {
		d.refuseLargeGrid()
		d.Store(d.group, d.linear(d.Builtin(spv.WorkgroupID), d.Builtin(spv.NumWorkgroups)))
		d.takeSlot(d.placeBuffers())
		d.Place(body.Insts...)
		d.Emit(ir.Call, ir.Void, leave)
	})
}

// placeBuffers finds where each buffer's and texture's records start, as the host does, and gives their end.
func (d *detector) placeBuffers() ir.Value {
	end := d.Uint(0)
	for _, buffer := range d.layout.Buffers {
		v := d.watched[d.Arguments[buffer.Argument]]
		d.Store(v.start, end)
		end = d.BinaryConst(ir.Add, end, buffer.FixedWords)
		if v.isTexture() {
			end = d.Binary(ir.Add, end, d.BinaryConst(ir.Mul, d.countTexels(v), buffer.ElementWords))
		} else if buffer.ElementWords != 0 {
			end = d.Binary(ir.Add, end, d.BinaryConst(ir.Mul, d.Emit(ir.ArrayLength, ir.U32, 0, v.value), buffer.ElementWords))
		}
	}
	return end
}

// linear numbers a position in a box of the given size, row by row.
func (d *detector) linear(position, size ir.Value) ir.Value {
	number := d.Extract(position, 2)
	for _, axis := range []uint32{1, 0} {
		number = d.Binary(ir.Add, d.Extract(position, axis), d.Binary(ir.Mul, d.Extract(size, axis), number))
	}
	return number
}

func (d *detector) lane() ir.Value { return d.Builtin(spv.LocalInvocationIndex) }

func (d *detector) equals(x ir.Value, n uint32) ir.Value { return d.Compare(ir.Equal, x, d.Uint(n)) }

// atomic applies an operation to a word of the shadow.
func (d *detector) atomic(op spv.Op, word ir.Value, operands ...ir.Value) ir.Value {
	t := ir.U32
	if op == spv.OpAtomicStore {
		t = ir.Void
	}
	return d.Emit(ir.Atomic, t, uint64(op), append([]ir.Value{d.shadow, word}, operands...)...)
}

// after gives word, in a way that makes the device wait for an earlier result, which is never all ones. That keeps two
// atomic operations in order, at far less cost than a fence.
func (d *detector) after(earlier, word ir.Value) ir.Value {
	return d.Select(d.equals(earlier, ^uint32(0)), d.Uint(0), word)
}
