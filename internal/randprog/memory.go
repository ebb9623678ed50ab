package randprog

// memory is a variable that invocations share.
type memory struct {
	cells []uint64
	// accesses has an item for each cell, or is nil if nothing can write to them.
	accesses []accesses
}

type accessKind uint8

const (
	accessRead accessKind = iota
	accessWrite
	accessAtomic
)

// several stands for the serials of more than one invocation.
const several = -1

// accesses says who has used a cell since the last barrier that orders it.
type accesses struct {
	// barriers is the dispatch's count at that time. A workgroup barrier does not order a buffer.
	barriers int
	ordered  bool
	// by has a serial for each kind, or 0.
	by [3]int
}

func (v *variable) initialCells() []uint64 {
	cells := make([]uint64, v.typ.cells())
	copy(cells, v.initial)
	return cells
}

func newMemory(v *variable) *memory {
	m := &memory{cells: v.initialCells()}
	if v.space == spaceWorkgroup || v.space == spaceOutput {
		m.accesses = make([]accesses, len(m.cells))
		for i := range m.accesses {
			m.accesses[i].ordered = v.space == spaceWorkgroup
		}
	}
	return m
}

// location is some cells of a variable. It has none if an index was out of bounds.
type location memory

func (l location) part(of *dataType, i int) location {
	from := of.cellsBefore(i)
	to := from + of.part(i).cells()
	if l.cells != nil {
		l.cells = l.cells[from:to]
	}
	if l.accesses != nil {
		l.accesses = l.accesses[from:to]
	}
	return l
}

// access notes the use of a location, and refuses a race.
func (in *invocation) access(l location, kind accessKind) {
	for i := range l.accesses {
		a := &l.accesses[i]
		if a.ordered && a.barriers != in.barriers {
			a.barriers, a.by = in.barriers, [3]int{}
		}
		if a.by[kind] == 0 {
			a.by[kind] = in.serial
		} else if a.by[kind] != in.serial {
			a.by[kind] = several
		}
		for other, serial := range a.by {
			if serial != 0 && serial != in.serial && (accessKind(other) != kind || kind == accessWrite) {
				panic(unportable("two invocations race"))
			}
		}
	}
}

func (in *invocation) load(l location, t *dataType) []uint64 {
	in.access(l, accessRead)
	cells := make([]uint64, t.cells())
	copy(cells, l.cells)
	return cells
}

func (in *invocation) store(l location, cells []uint64) {
	in.access(l, accessWrite)
	copy(l.cells, cells)
}

func (in *invocation) updateAtomic(l location, target *expr, operand uint64) {
	in.access(l, accessAtomic)
	for i, old := range l.cells {
		l.cells[i] = target.root().atomic.each(target.typ, operands{old, operand})
	}
}
