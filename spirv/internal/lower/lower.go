// Package lower turns a checked program into the IR, spelling out all that WGSL defines and SPIR-V leaves undefined.
//
// It emits every guard and leaves the needless ones to the passes. A reference or a pointer is a [place], known at
// compile time up to its indices. A function with pointer parameters is therefore lowered once for each shape of
// its arguments, and takes their indices as extra parameters. A texture or a sampler is a place too.
package lower

import (
	"cmp"
	"strings"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/typenote"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// Copies of functions for their pointer arguments, and copies of nested structs member by member, can grow
// exponentially. The IR may have this many instructions and operands, and this many more for each byte of source.
const (
	baseExpansion    = 1 << 21
	expansionPerByte = 16
)

// maxVariableText bounds how much of the source a trap quotes.
const maxVariableText = 80

// Options says which guards to emit.
type Options struct {
	// Checked makes bad indices, bad texels and zero divisors trap, and marks each pass of a loop.
	Checked bool
	// Finite makes a trap of the first NaN or infinity.
	Finite bool
	// Races marks each plain access to memory that invocations share.
	Races bool
	// Precise spells out the float functions that devices only approximate.
	Precise bool
	// RobustBuffers leaves the ends of runtime-sized arrays to the device, where it defines the outcome.
	RobustBuffers bool
	// BufferFloatAtomics and WorkgroupFloatAtomics say where the device can load, store, exchange and add an atomic f32.
	BufferFloatAtomics, WorkgroupFloatAtomics bool
	// MatrixSubgroupSize and MaxWorkgroupBytes are the device's, or 0 if they are not known.
	MatrixSubgroupSize, MaxWorkgroupBytes uint32
	// DeriveCubeLevels has the code, and not the driver, turn a cube's gradients into a level.
	DeriveCubeLevels bool
	// FoldFarCoordinates moves a sample that is far outside a texture to a nearer place with the same result.
	FoldFarCoordinates bool
	// BlendOffsetLevels has the code, and not the driver, blend the two levels of a sample with an offset.
	BlendOffsetLevels bool
}

type lowerer struct {
	ir.Builder
	program *sem.Program
	options Options
	// nativeFloatAtomics says that an atomic f32 is declared as a float, and not as its bits.
	nativeFloatAtomics bool
	// floatUpdates is the variable of nextFloatUpdate, once there is one.
	floatUpdates ir.Value

	typeIDs     []ir.TypeID
	constants   map[*sem.Value]ir.Value
	tables      map[ir.Value]ir.Value // the private variable that holds a constant
	globals     []ir.Value
	flattened   map[ir.Value]bool // buffers declared as plain words
	uniformFits map[*types.Type]bool
	sites       map[siteKey]ir.SiteID
	steps       []step
	stack       []ir.Value // operands being gathered

	inlineCost []int
	instances  map[string]ir.FuncID
	queue      []instance
	frame      []binding   // by sem.Var.Index
	soft       *softLinker // nil until precise code needs it
}

type siteKey struct {
	span diag.Span
	kind trapsidecar.Kind
	// texture tells apart the copies of a function, whose traps name the variable behind a parameter.
	texture ir.Value
}

// Program lowers a program. It also gives the IR's variable for each of program.Globals, or 0 for an unused one.
// If the program grows past the limit, it adds an error to list and returns nil.
func Program(program *sem.Program, options Options, list *diag.List) (*ir.Module, []ir.Value) {
	size := program.Source.Size()
	l := &lowerer{
		Builder: ir.Builder{Module: ir.NewModule(min(64+size/3, 1<<18))},
		program: program, options: options,
		typeIDs:     make([]ir.TypeID, program.Types.Count()),
		constants:   map[*sem.Value]ir.Value{},
		tables:      map[ir.Value]ir.Value{},
		globals:     make([]ir.Value, len(program.Globals)),
		flattened:   map[ir.Value]bool{},
		uniformFits: map[*types.Type]bool{},
		sites:       map[siteKey]ir.SiteID{},
		steps:       make([]step, 1, 64),
		instances:   map[string]ir.FuncID{},
	}
	l.WorkgroupSize, l.MaxSize = program.WorkgroupSize, baseExpansion+expansionPerByte*size
	l.SubgroupSize, l.nativeFloatAtomics = program.SubgroupSize, l.canUseFloatAtomics()
	for i, v := range program.Globals {
		if v.Used {
			l.globals[i] = l.global(v)
		}
	}
	l.measureFuncs()
	l.entry()
	for i := 0; i < len(l.queue) && !l.Full(); i++ {
		l.instance(l.queue[i])
	}
	if l.Full() {
		RefuseSize(program, l.Module, list)
		return nil, nil
	}
	l.SortFuncs()
	return l.Module, l.globals
}

// RefuseSize adds the error for a program whose IR has grown past its limit.
func RefuseSize(program *sem.Program, m *ir.Module, list *diag.List) {
	list.Errorf(program.Entry.Span, "%s expands past the limit of %d instructions and operands: "+
		"copy smaller structs, or pass pointers to fewer different places", program.Entry.Name, m.MaxSize)
}

var storageClasses = [...]spv.StorageClass{
	types.Private: spv.Private, types.Workgroup: spv.Workgroup, types.Uniform: spv.Uniform,
	types.Storage: spv.StorageBuffer, types.Immediate: spv.PushConstant,
}

func (l *lowerer) global(v *sem.Var) ir.Value {
	if v.Space == types.Handle {
		return l.handle(v)
	}
	variable := ir.Variable{
		Name: v.Name, Class: storageClasses[v.Space], Group: v.Group, Binding: v.Binding, ReadOnly: v.Access == types.Read,
		Coherent: v.Coherent || v.Volatile, Volatile: v.Volatile, TypeNote: l.typeNote(v.Type),
	}
	if words := l.flatType(v); words != ir.Void {
		global := l.NewGlobal(words, variable)
		l.flattened[global] = true
		return global
	}
	t := l.typeOf(v.Type)
	if v.Space == types.Private {
		variable.Init = l.initial(v)
	}
	return l.NewGlobal(t, variable)
}

// typeNote tells the loader what a variable or member holds, if it is declared as integers that it is not.
func (l *lowerer) typeNote(t *types.Type) string {
	for t.Kind == types.KindArray && t.Has(types.HasFloatAtomic) {
		t = t.Elem
	}
	switch {
	case t.Kind == types.KindBuffer:
		return typenote.Buffer(t.Len)
	case t.Kind == types.KindAtomic && t.Elem == types.F32 && !l.nativeFloatAtomics:
		return typenote.Floats
	}
	return ""
}

// initial evaluates a variable's initialiser.
func (l *lowerer) initial(v *sem.Var) ir.Value {
	if v.Init == nil {
		return l.Zero(l.typeOf(v.Type))
	}
	return l.value(v.Init)
}

var scalarTypes = [...]ir.TypeID{
	types.KindBool: ir.Bool, types.KindI32: ir.I32, types.KindU32: ir.U32, types.KindI64: ir.I64, types.KindU64: ir.U64,
	types.KindI16: ir.I16, types.KindU16: ir.U16, types.KindF32: ir.F32, types.KindF16: ir.F16, types.KindF64: ir.F64,
}

func (l *lowerer) typeOf(t *types.Type) ir.TypeID {
	if t == nil {
		return ir.Void
	}
	if l.typeIDs[t.ID] == ir.Void {
		l.typeIDs[t.ID] = l.declareType(t)
	}
	return l.typeIDs[t.ID]
}

func (l *lowerer) declareType(t *types.Type) ir.TypeID {
	switch t.Kind {
	case types.KindVector:
		return l.typeOf(t.Elem).Vector(int(t.Len))
	case types.KindMatrix:
		return l.Matrix(l.typeOf(t.Elem), t.Len)
	case types.KindTile:
		l.TileLanes = cmp.Or(l.SubgroupSize, l.options.MatrixSubgroupSize)
		return l.NewTile(*t.Tile)
	case types.KindHandle:
		return l.handleType(t)
	case types.KindAtomic:
		if t.Elem == types.F32 && !l.nativeFloatAtomics {
			return ir.U32
		}
		return l.typeOf(t.Elem)
	case types.KindArray:
		return l.Array(l.typeOf(t.Elem), t.Len, t.Stride)
	case types.KindStruct:
		members := make([]ir.Member, len(t.Members))
		for i, member := range t.Members {
			members[i] = ir.Member{Name: l.typeNote(member.Type) + member.Name, Type: l.typeOf(member.Type), Offset: member.Offset}
		}
		return l.NewStruct(t.Name, members)
	default:
		return scalarTypes[t.Kind]
	}
}

// holdsArray reports whether t is an array or has one inside.
func (l *lowerer) holdsArray(t *types.Type) bool {
	id := l.typeOf(t) // this may add to l.Types
	return l.Types[id].HasArray
}

func (l *lowerer) constant(v *sem.Value) ir.Value {
	t := l.typeOf(v.Type)
	if v.Parts == nil {
		return l.Const(t, v.Bits)
	}
	if known, ok := l.constants[v]; ok {
		return known
	}
	base := len(l.stack)
	for _, part := range v.Parts {
		l.push(l.constant(part))
	}
	result := l.ConstComposite(t, l.pop(base))
	if !t.Numeric() {
		l.constants[v] = result
	}
	return result
}

func (l *lowerer) push(v ir.Value) { l.stack = append(l.stack, v) }

// pop takes what was pushed since the stack had the given length. The values are good until the next push.
func (l *lowerer) pop(base int) []ir.Value {
	values := l.stack[base:]
	l.stack = l.stack[:base]
	return values
}

var siteTags = [...]string{
	trapsidecar.OutOfBounds: "out of bounds", trapsidecar.DivisionByZero: "division by zero", trapsidecar.LoopBudget: "loop budget",
	trapsidecar.NotFinite: "not finite", trapsidecar.NaNLoaded: "NaN loaded", trapsidecar.DataRace: "data race",
	trapsidecar.MisalignedMatrix: "misaligned matrix", trapsidecar.ShortMatrixStride: "short matrix stride",
}

// site describes a place that can trap. text is the tag that the source gives, or the expression at fault.
func (l *lowerer) site(kind trapsidecar.Kind, span diag.Span, text string) uint64 {
	if siteTags[kind] == "" {
		return l.siteFor(siteKey{span: span, kind: kind}, text, "")
	}
	return l.siteFor(siteKey{span: span, kind: kind}, siteTags[kind], text)
}

func (l *lowerer) siteFor(key siteKey, tag, variable string) uint64 {
	id, ok := l.sites[key]
	if !ok {
		at := l.program.Source.Position(key.span)
		id = l.AddSite(trapsidecar.Site{Kind: key.kind, Tag: tag, Variable: quote(variable), File: at.File, Line: at.Line, Column: at.Column})
		l.sites[key] = id
	}
	return uint64(id)
}

// quote makes a piece of source fit on part of a line.
func quote(text string) string {
	if len(text) > maxVariableText {
		text = strings.ToValidUTF8(text[:maxVariableText], "") + "..."
	}
	return strings.Join(strings.Fields(text), " ")
}
