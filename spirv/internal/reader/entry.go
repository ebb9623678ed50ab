package reader

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/remedy"
)

const (
	modelCompute         = 5
	modeLocalSize        = 17
	modeLocalSizeID      = 38
	builtInWorkgroupSize = 25
)

// Access is a set of things that an entry point may do with a variable.
type Access uint8

// The kinds of access.
const (
	Named Access = 1 << iota
	Read
	Written
	Atomic
	// Passed is a pointer given to a function, which may do anything with it.
	Passed
)

// Entry is a compute entry point and everything that it reaches.
type Entry struct {
	*Binary
	EntryName     string
	WorkgroupSize [3]uint32
	Needs         Need
	// Accesses has an entry for each module-scope variable, which is 0 for one that is not used.
	Accesses map[uint32]Access

	function uint32
	reached  map[uint32]bool // functions
}

// Entry finds the compute entry point of that name, or with an empty name the only one.
func (b *Binary) Entry(name string) (*Entry, error) {
	declaration, err := b.chooseEntry(name)
	if err != nil {
		return nil, err
	}
	e := &Entry{Binary: b, EntryName: declaration.text(3), function: declaration[2], Accesses: map[uint32]Access{}}
	if err := e.findFunctions(); err != nil {
		return nil, err
	}
	if err := e.findAccesses(); err != nil {
		return nil, err
	}
	for _, in := range b.globals {
		if in.Op() == OpCapability {
			e.Needs |= capabilityNeeds[in[1]]
		}
	}
	return e, e.findWorkgroupSize()
}

func (b *Binary) chooseEntry(name string) (Instruction, error) {
	var names []string
	var last Instruction
	for _, in := range b.globals {
		if in.Op() == OpEntryPoint && in[1] == modelCompute {
			if name != "" && in.text(3) == name {
				return in, nil
			}
			names, last = append(names, in.text(3)), in
		}
	}
	switch list := strings.Join(names, ", "); {
	case len(names) == 0:
		return nil, remedy.Errorf("compile a compute shader", "the SPIR-V has no compute entry point")
	case name != "":
		return nil, remedy.Errorf("choose one of: "+list, "the SPIR-V has no compute entry point %q", name)
	case len(names) > 1:
		return nil, remedy.Errorf("choose one of: "+list, "the SPIR-V has %d compute entry points", len(names))
	}
	return last, nil
}

// findFunctions walks the call graph with a stack of its own, as the input decides the depth.
func (e *Entry) findFunctions() error {
	type frame struct {
		function uint32
		rest     []Instruction
	}
	e.reached = map[uint32]bool{e.function: true}
	finished := map[uint32]bool{}
	for stack := []frame{{e.function, e.bodies[e.function]}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		next := slices.IndexFunc(top.rest, func(in Instruction) bool { return in.Op() == OpFunctionCall })
		if next < 0 {
			finished[top.function], stack = true, stack[:len(stack)-1]
			continue
		}
		callee := top.rest[next].Word(3)
		top.rest = top.rest[next+1:]
		switch {
		case finished[callee]:
		case e.reached[callee] || e.bodies[callee] == nil:
			return Malformed("the call of %%%d is recursive or names no function", callee)
		default:
			e.reached[callee] = true
			stack = append(stack, frame{callee, e.bodies[callee]})
		}
	}
	return nil
}

func (e *Entry) findAccesses() error {
	// roots maps a pointer to the variable that it points into. Blocks are ordered so that pointers precede their uses.
	roots := map[uint32]uint32{}
	for _, variable := range e.Variables {
		roots[variable], e.Accesses[variable] = variable, 0
	}
	for _, function := range e.functions {
		if !e.reached[function] {
			continue
		}
		for _, in := range e.bodies[function] {
			if e.isDebugInfo(in) {
				continue
			}
			if err := e.checkVersion13(in); err != nil {
				return err
			}
			if in.Op().within(OpGroupElect, OpGroupQuadSwap) &&
				(e.isExtended(e.definitions[in.Word(1)]) || e.isExtended(e.typeOf(in.Word(4)))) {
				e.Needs |= NeedSubgroupExtendedTypes
			}
			for position, id := range in.references() {
				root, isPointer := roots[id]
				if !isPointer {
					continue
				}
				e.Accesses[root] |= Named | accessOf(in.Op(), position)
				if e.definitions[in.Word(1)].Op() == OpTypePointer {
					roots[in.Word(2)] = root
				}
			}
		}
	}
	return nil
}

// accessOf says what an instruction does through the pointer at a position among its references.
func accessOf(op Opcode, position int) Access {
	switch {
	case op == OpAccessChain, op == OpInBoundsAccessChain, op == OpCopyObject, op == OpArrayLength:
		return Named
	case op == OpLoad, op == OpCopyMemory && position == 1:
		return Read
	case op == OpStore, op == OpCopyMemory, op == OpExtInst: // modf and frexp store through a pointer
		return Written
	case op == OpAtomicLoad:
		return Atomic | Read
	case op == OpAtomicStore:
		return Atomic | Written
	case op.isAtomic():
		return Atomic | Read | Written
	}
	return Passed
}

func (e *Entry) findWorkgroupSize() (err error) {
	var ids []uint32
	for _, in := range e.globals {
		switch op := in.Op(); {
		case (op == OpExecutionMode || op == OpExecutionModeID) && in[1] == e.function:
			switch in[2] {
			case modeLocalSize:
				copy(e.WorkgroupSize[:], in[3:])
			case modeLocalSizeID:
				ids = in[3:min(6, len(in))]
			default:
				return Unsupported(fmt.Sprintf("execution mode %d", in[2]), compileFor11)
			}
		case op == OpDecorate && Decoration(in[2]) == BuiltIn && in.Word(3) == builtInWorkgroupSize:
			// The built-in constant overrides the modes, which come before it.
			if e.definitions[in[1]].Op() != OpVariable {
				ids = []uint32{e.component(in[1], 0), e.component(in[1], 1), e.component(in[1], 2)}
			}
		}
	}
	for axis, id := range ids {
		if e.WorkgroupSize[axis], err = e.Integer(id); err != nil {
			return err
		}
	}
	if slices.Contains(e.WorkgroupSize[:], 0) {
		return Malformed("entry point %q has the workgroup size %v", e.EntryName, e.WorkgroupSize)
	}
	return nil
}
