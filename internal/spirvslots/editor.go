package spirvslots

import (
	"iter"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// editor makes a changed copy of a module. Its user emits the functions anew, and declares what they need on the way.
type editor struct {
	code    []uint32
	globals []spirvcode.Instruction
	// types holds the declarations of types by id, and typeOf the type of each value that has one of them.
	types  map[uint32]spirvcode.Instruction
	typeOf map[uint32]uint32
	bound  uint32

	capabilities, annotations, declarations []spirvcode.Instruction
	constants                               map[[2]uint32]uint32
	functions                               []uint32
}

func newEditor(code []uint32) *editor {
	e := &editor{code: code, globals: slices.Collect(spirvcode.Globals(code)), bound: code[spirvcode.BoundWord],
		types: map[uint32]spirvcode.Instruction{}, typeOf: map[uint32]uint32{}, constants: map[[2]uint32]uint32{}}
	for in := range spirvcode.All(code) {
		if op := in.Op(); spv.OpTypeInt <= op && op <= spv.OpTypePointer {
			e.types[in.Word(1)] = in
		} else if e.types[in.Word(1)] != nil { // a result's type comes just before its id
			e.typeOf[in.Word(2)] = in.Word(1)
		}
	}
	return e
}

// functionCode yields the original instructions after the globals.
func (e *editor) functionCode() iter.Seq[spirvcode.Instruction] {
	return func(yield func(spirvcode.Instruction) bool) {
		begun := false
		for in := range spirvcode.All(e.code) {
			if begun = begun || in.Op() == spv.OpFunction; begun && !yield(in) {
				return
			}
		}
	}
}

func (e *editor) newID() uint32 {
	e.bound++
	return e.bound - 1
}

// require may repeat a capability that the module has, which is allowed.
func (e *editor) require(capability spv.Capability) {
	if !slices.ContainsFunc(e.capabilities, func(in spirvcode.Instruction) bool { return spv.Capability(in[1]) == capability }) {
		e.capabilities = append(e.capabilities, spirvcode.New(spv.OpCapability, uint32(capability)))
	}
}

func (e *editor) declare(op spv.Op, operands ...uint32) {
	e.declarations = append(e.declarations, spirvcode.New(op, operands...))
}

func (e *editor) annotate(op spv.Op, operands ...uint32) {
	e.annotations = append(e.annotations, spirvcode.New(op, operands...))
}

// declareType reuses an equal type, since most kinds may be declared only once.
func (e *editor) declareType(op spv.Op, operands ...uint32) uint32 {
	isEqual := func(in spirvcode.Instruction) bool { return in.Op() == op && slices.Equal(in[2:], operands) }
	for _, list := range [...][]spirvcode.Instruction{e.declarations, e.globals} {
		if at := slices.IndexFunc(list, isEqual); at >= 0 {
			return list[at][1]
		}
	}
	id := e.newID()
	e.declare(op, append([]uint32{id}, operands...)...)
	return id
}

func (e *editor) declareConstant(ofType, value uint32) uint32 {
	key := [2]uint32{ofType, value}
	if e.constants[key] == 0 {
		e.constants[key] = e.newID()
		e.declare(spv.OpConstant, ofType, e.constants[key], value)
	}
	return e.constants[key]
}

func (e *editor) emit(in spirvcode.Instruction) { e.functions = append(e.functions, in...) }

// compute emits an instruction with a new result.
func (e *editor) compute(op spv.Op, resultType uint32, operands ...uint32) uint32 {
	id := e.newID()
	e.emit(spirvcode.New(op, append([]uint32{resultType, id}, operands...)...))
	return id
}

// finish joins the new module, with those of the old globals that are kept.
func (e *editor) finish(keeps func(global spirvcode.Instruction) bool) []uint32 {
	code := slices.Clone(e.code[:spirvcode.HeaderWords])
	code[spirvcode.BoundWord] = e.bound
	kept := slices.DeleteFunc(e.globals, func(in spirvcode.Instruction) bool { return !keeps(in) })
	if at := slices.IndexFunc(kept, startsDeclarations); at >= 0 {
		kept = slices.Insert(kept, at, e.annotations...)
	}
	for _, in := range slices.Concat(e.capabilities, kept, e.declarations) {
		code = append(code, in...)
	}
	return append(code, e.functions...)
}

// startsDeclarations reports whether an instruction can be the first after a module's annotations.
func startsDeclarations(in spirvcode.Instruction) bool {
	return in.Op() == spv.OpLine || in.Op() == spv.OpNoLine || spv.OpTypeVoid <= in.Op() && in.Op() <= spv.OpTypeForwardPointer
}
