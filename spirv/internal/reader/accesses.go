package reader

import "github.com/vkcompute/vkcompute/internal/spv"

// Access is a set of things that an entry point may do with a variable.
type Access uint8

// The kinds of access.
const (
	Named Access = 1 << iota
	Read
	Written
	Atomic
	// Compared and Filtered are the two ways to read an image through a sampler.
	Compared
	Filtered
)

// origin is something that a pointer can come from: another pointer, by its id, or one of the pools below.
type origin uint64

const (
	// returned, with a function's id, pools the pointers that it returns.
	returned origin = 1 << (32 + iota)
	// stored, with a storage class, pools the pointers that are put in memory or in a composite.
	stored
)

// pointerFlow finds what is done through each pointer, and hands that back to every pointer that it may have come
// from, and so to the variables. It ignores the order of instructions, so it may find too much and never too little.
type pointerFlow struct {
	*Entry
	origins  map[origin][]origin
	accesses map[origin]Access
	function uint32
}

func (e *Entry) findAccesses() {
	f := pointerFlow{Entry: e, origins: map[origin][]origin{}, accesses: map[origin]Access{}}
	for _, variable := range e.Variables {
		if e.used[variable] {
			f.accesses[origin(variable)] |= Named
			f.visit(e.definitions[variable]) // it may start as a pointer to another
		}
	}
	for in := range e.instructions() {
		f.visit(in)
	}
	f.spread()
	e.Accesses = map[uint32]Access{}
	for _, variable := range e.Variables {
		e.Accesses[variable] = f.accesses[origin(variable)]
	}
}

// poolOf returns where a value goes when it is stored, and whether it is a pointer at all.
func (f *pointerFlow) poolOf(value uint32) (pool origin, isPointer bool) {
	t := f.typeOf(value)
	return stored | origin(t.Word(2)), t.Op() == spv.OpTypePointer && f.definitions[value].Op() != spv.OpFunction
}

func (f *pointerFlow) link(pointer, from origin) {
	f.origins[pointer] = append(f.origins[pointer], from)
}

func (f *pointerFlow) visit(in Instruction) {
	op, result := in.Op(), f.result(in)
	if op == spv.OpFunction {
		f.function = result
	}
	if pool, isPointer := f.poolOf(result); isPointer {
		switch {
		case op == spv.OpFunctionCall:
			f.link(origin(result), returned|origin(in.Word(3)))
		case op != spv.OpVariable && op != spv.OpFunctionParameter && !derivesPointer(op):
			f.link(origin(result), pool)
		}
	}
	for position, id := range f.operands(in) {
		pool, isPointer := f.poolOf(id)
		if !isPointer {
			continue
		}
		switch pointer := origin(id); {
		case derivesPointer(op):
			f.link(origin(result), pointer)
		case op == spv.OpFunctionCall:
			f.link(origin(f.parameter(in[3], position-1)), pointer)
		case op == spv.OpReturnValue:
			f.link(returned|origin(f.function), pointer)
		case accessOf(op, position) != 0:
			f.accesses[pointer] |= accessOf(op, position)
		default:
			f.link(pool, pointer)
		}
	}
}

// derivesPointer reports whether a result points into whatever the pointers among the operands do.
func derivesPointer(op spv.Op) bool {
	return op.Within(spv.OpAccessChain, spv.OpPtrAccessChain) || op == spv.OpCopyObject || op == spv.OpSelect || op == spv.OpPhi
}

// accessOf says what an instruction does through the pointer at a position among its operands. It is 0 where the
// pointer itself is the data.
func accessOf(op spv.Op, position int) Access {
	switch {
	case op == spv.OpArrayLength:
		return Named
	case op == spv.OpLoad, op == spv.OpCooperativeMatrixLoadKHR, op == spv.OpCopyMemory && position == 1:
		return Read
	case op == spv.OpStore && position == 0, op == spv.OpCopyMemory, op == spv.OpExtInst: // modf and frexp store through a pointer
		return Written
	case op == spv.OpCooperativeMatrixStoreKHR:
		return Written
	case op == spv.OpAtomicLoad:
		return Atomic | Read
	case op == spv.OpAtomicStore:
		return Atomic | Written
	case op.IsAtomic():
		return Atomic | Read | Written
	}
	return 0
}

func (f *pointerFlow) spread() {
	var changed []origin
	for pointer := range f.accesses {
		changed = append(changed, pointer)
	}
	for len(changed) > 0 {
		pointer := changed[len(changed)-1]
		changed = changed[:len(changed)-1]
		for _, source := range f.origins[pointer] {
			if f.accesses[pointer]&^f.accesses[source] != 0 {
				f.accesses[source] |= f.accesses[pointer]
				changed = append(changed, source)
			}
		}
	}
}

// parameter returns the id of a function's parameter, or 0.
func (b *Binary) parameter(function uint32, index int) uint32 {
	return Instruction(b.parameters[function]).Word(max(index, 0))
}
