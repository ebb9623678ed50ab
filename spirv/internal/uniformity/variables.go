package uniformity

import (
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// variables tracks the node of each local's value. Assignments are logged, so that a branch can be undone and a merge
// costs only what has changed, however many locals there are.
type variables struct {
	locals []local
	// declared counts the locals whose declaration has been passed.
	declared uint32
	log      []change
	// breaks and continues are where those statements lead.
	breaks, continues *merge
	// positions finds a local among a merge's values.
	positions map[mergeKey]int
	merges    uint32
}

type local struct {
	// value is that of a variable, a let, or what a parameter points at in the function space.
	value node
	// address is a pointer's own value, and whole says that it points at all of its variable.
	address node
	whole   bool
	// loop is the last loop found to assign to the variable.
	loop *sem.Stmt
}

// change is a local with a value: in the log, the one before the assignment.
type change struct {
	local uint32
	value node
}

type mergeKey struct {
	merge, local uint32
}

// merge is a point where paths meet.
type merge struct {
	id uint32
	// base is the length of the log where the paths parted, and live counts the locals that outlast the merge.
	base int
	live uint32
	// Since the last path arrived, the log has been added to from seen on, and the assignments in undone were undone.
	seen    int
	undone  []change
	arrived bool
	values  []change
}

func isLocalPointer(t *types.Type) bool {
	return t.Kind == types.KindPointer && t.Space == types.Function
}

func (v *variables) resetVariables(f *sem.Func) {
	v.locals = append(v.locals[:0], make([]local, len(f.Locals))...)
	v.declared, v.log = uint32(len(f.Params)), v.log[:0]
	if v.positions == nil {
		v.positions = map[mergeKey]int{}
	}
}

func (v *variables) assign(local uint32, value node) {
	v.log = append(v.log, change{local, v.locals[local].value})
	v.locals[local].value = value
}

func (v *variables) openMerge() merge {
	v.merges++
	return merge{id: v.merges, base: len(v.log), seen: len(v.log), live: v.declared}
}

// arrive adds the current path to a merge.
func (a *analysis) arrive(m *merge) {
	const cost = 8
	for _, changes := range [][]change{m.undone, a.log[m.seen:]} {
		a.steps += cost * len(changes)
		for _, c := range changes {
			if c.local >= m.live {
				continue
			}
			value := a.locals[c.local].value
			if i, ok := a.positions[mergeKey{m.id, c.local}]; ok {
				m.values[i].value = a.join(m.values[i].value, value)
				continue
			}
			if m.arrived {
				value = a.join(c.value, value) // the earlier paths brought the value from before this first assignment
			}
			a.positions[mergeKey{m.id, c.local}] = len(m.values)
			m.values = append(m.values, change{c.local, value})
		}
	}
	m.arrived, m.seen, m.undone = true, len(a.log), m.undone[:0]
}

// rewind returns to where a merge's paths parted.
func (a *analysis) rewind(m *merge) {
	for _, open := range [...]*merge{m, a.breaks, a.continues} {
		if open != nil && open.seen > m.base {
			open.undone, open.seen = append(open.undone, a.log[m.base:open.seen]...), m.base
		}
	}
	for i := len(a.log) - 1; i >= m.base; i-- {
		a.locals[a.log[i].local].value = a.log[i].value
	}
	a.log = a.log[:m.base]
}

// closeMerge goes on from a merge.
func (a *analysis) closeMerge(m *merge) {
	a.rewind(m)
	for _, c := range m.values {
		a.assign(c.local, c.value)
		delete(a.positions, mergeKey{m.id, c.local})
	}
}
