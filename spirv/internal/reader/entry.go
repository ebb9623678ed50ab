package reader

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// Entry is a compute entry point and everything that it reaches.
type Entry struct {
	*Binary
	EntryName string
	// WorkgroupSize is set by [Entry.Specialize].
	WorkgroupSize [3]uint32
	Needs         Need
	// Accesses has an entry for each module-scope variable, which is 0 for one that is not used.
	Accesses map[uint32]Access
	// Samplings lists the images and samplers that are used together.
	Samplings []Sampling
	// Constants lists what a host can set, whether the entry point uses it or not.
	Constants []*Constant
	// Arguments holds what clspv says of an OpenCL kernel's buffers, images, samplers and values.
	Arguments []Argument

	function     uint32
	reached      map[uint32]bool // functions
	calleesFirst []uint32        // the same, each after all that it calls
	used         map[uint32]bool // every id that the reached functions and the workgroup size depend on
	sizeIDs      []uint32        // the constants of the workgroup size, unless it is given by literals
	floatModes   []Instruction
	prints       bool
	additions
}

// Entry finds the compute entry point of that name, or with an empty name the only one.
func (b *Binary) Entry(name string) (*Entry, error) {
	declaration, err := b.chooseEntry(name)
	if err != nil {
		return nil, err
	}
	e := &Entry{Binary: b, EntryName: declaration.Text(3), function: declaration[2], additions: newAdditions(b)}
	if err := e.findFunctions(); err != nil {
		return nil, err
	}
	if err := e.findModes(); err != nil {
		return nil, err
	}
	e.findPrints()
	e.used = e.closure(e.roots())
	e.findAccesses()
	if err := e.findHandleUses(); err != nil {
		return nil, err
	}
	e.findNeeds()
	if err := e.findConstants(); err != nil {
		return nil, err
	}
	if err := e.readReflection(); err != nil {
		return nil, err
	}
	e.chooseNames()
	return e, nil
}

func (b *Binary) chooseEntry(name string) (Instruction, error) {
	var names []string
	var last Instruction
	for _, in := range b.globals {
		if in.Op() == spv.OpEntryPoint && in[1] == spv.ModelGLCompute {
			if name != "" && in.Text(3) == name {
				return in, nil
			}
			names, last = append(names, in.Text(3)), in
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
		next := slices.IndexFunc(top.rest, func(in Instruction) bool { return in.Op() == spv.OpFunctionCall })
		if next < 0 {
			e.calleesFirst = append(e.calleesFirst, top.function)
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

// instructions yields the code of the reached functions, without debug information.
func (e *Entry) instructions() iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		for _, function := range e.functions {
			for _, in := range e.bodies[function] {
				if e.reached[function] && !e.isDebugInfo(in) && !yield(in) {
					return
				}
			}
		}
	}
}

func (e *Entry) findModes() error {
	for _, in := range e.globals {
		switch op := in.Op(); {
		case (op == spv.OpExecutionMode || op == spv.OpExecutionModeID) && in[1] == e.function:
			switch mode := in[2]; {
			case mode == spv.ModeLocalSize:
				copy(e.WorkgroupSize[:], in[3:])
			case mode == spv.ModeLocalSizeID:
				e.sizeIDs = in[3:min(6, len(in))]
			case spv.ModeDenormPreserve <= mode && mode <= spv.ModeRoundingModeRTZ:
				e.floatModes = append(e.floatModes, in)
			default:
				return Unsupported(fmt.Sprintf("execution mode %d", mode), compileWithout)
			}
		case e.marksSizeConstant(in):
			e.sizeIDs = in[1:2] // it overrides the modes, which come before it
		}
	}
	return nil
}

func (e *Entry) roots() []uint32 {
	roots := slices.Clone(e.sizeIDs)
	for in := range e.instructions() {
		if id := e.result(in); id != 0 {
			roots = append(roots, id)
		} else {
			roots = append(roots, e.operands(in)...)
		}
	}
	return roots
}

// closure returns the ids with all that their definitions use.
func (b *Binary) closure(ids []uint32) map[uint32]bool {
	found := map[uint32]bool{}
	for len(ids) > 0 {
		id := ids[len(ids)-1]
		ids = ids[:len(ids)-1]
		if in := b.definitions[id]; in != nil && !found[id] {
			found[id] = true
			// Word 1 is a value's type, or else the id itself.
			ids = append(append(ids, in[1]), b.operands(in)...)
		}
	}
	return found
}
