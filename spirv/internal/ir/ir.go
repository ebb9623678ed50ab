// Package ir is the compiler's typed intermediate form: structured SSA, close to SPIR-V.
//
// Every instruction is a [Value], an index into [Module.Insts]. Constants, variables and parameters stand in no
// block. All others stand in exactly one [Block], whose order is the order of evaluation. A value is used only
// where its definition dominates; a loop's continuing block may use values of the body that every continue follows.
// A function with a result cannot reach its end, even after a loop that has no exit. [Module.Validate] checks all this.
//
// Operations are as partial as SPIR-V's: an index must be in bounds, a divisor valid, a shift count in range.
// Lowering spells out WGSL's guards as ordinary instructions, so removing a needless check is just folding a
// comparison. Integer arithmetic wraps, signed or not.
//
// There are no pointer values. An access names a variable and a path of indices. Buffers are accessed only by
// scalar or vector, so no value ever has a type with an explicit layout. Nor are there values of textures and
// samplers: an instruction names their variables, and a texel that it names must exist.
package ir

import (
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// Handles into a [Module].
type (
	// Value is an instruction and its result. The zero Value is "none".
	Value int32
	// FuncID indexes Module.Funcs.
	FuncID int32
	// SiteID indexes Module.Sites.
	SiteID int32
)

// Op is what an instruction does. Where signed, unsigned and float forms differ, the operands' type decides.
type Op uint8

// Values that stand in no block.
const (
	_         Op = iota
	Const        // a scalar or vector whose components have the bits Imm, or the zero value of another type
	Composite    // a constant made of the constants in args
	Global       // the variable Module.Globals[Imm]; Type is what it holds
	Local        // a function's variable; Type is what it holds
	Param        // a parameter passed by value
	RefParam     // a parameter that stands for a caller's Local
)

// Pure instructions: equal operands give equal results, and an unused one can go.
const (
	Add Op = iota + RefParam + 1
	Sub
	Mul
	Div
	Rem
	Neg // floats only
	And // integers or bools, as are Or and Not
	Or
	Xor
	Not
	Shl
	Shr
	Min
	Max
	Equal
	Less
	LessEqual   // floats only: for integers it is Not(Less(b, a))
	Select      // args: condition, if true, if false; a scalar condition may choose between vectors
	Convert     // a numeric conversion; from float to integer the value must be in range
	Bitcast     // the same bits as another type
	Construct   // args: the parts; a vector may be built from smaller vectors
	Extract     // part Imm of a composite
	Shuffle     // a vector's components, picked by two bits each of Imm
	Math        // the spv.Ext Imm
	Native      // the spv.Op Imm, with args as its operands
	Tile        // the spv.Op Imm on subgroup matrices, in uniform control flow; OpCompositeExtract takes its index as an operand
	Builtin     // the spv.BuiltIn Imm, for the whole grid even if it runs in pieces
	ImageQuery  // the spv.Op Imm: the size of level 0, or the count of levels or samples; args: a texture. See also BlendedLevels
	ArrayLength // args: a Global that is or ends in a runtime-sized array
)

// Instructions that depend on their place in the program.
const (
	Load        Op = iota + ArrayLength + 1 // args: variable, indices
	Store                                   // args: variable, indices, value
	LoadTile                                // loads a subgroup matrix in the spv.TileLayout Imm; args: variable, indices of its first element, stride
	StoreTile                               // stores one; args: the same, then the value
	Atomic                                  // the spv.Op Imm; args: variable, indices, then AtomicOperands values
	ImageRead                               // the spv.Op in Imm's low half, its spv.ImageOperands in the high half; args: a texture, any sampler, its operands
	ImageWrite                              // args: a texture, coordinates, value
	ImageAtomic                             // the spv.Op Imm, without a result; args: the same
	Subgroup                                // the spv.Op in Imm's low half, its spv.GroupOperation in the high half
	Barrier                                 // for the spv.Semantics in Imm's low half, across the spv.Scope in the high half
	TileBarrier                             // the same around a misaligned tile's copy; no pass takes it for one of the program's
	Call                                    // calls the FuncID Imm
	Trap                                    // records the SiteID Imm; args: address, length, then any details (package trapdetail)
	LoopPass                                // counts a pass of the enclosing loop against the budget, for the SiteID Imm
	MarkRead                                // tells race checks that the SiteID Imm reads a place; args: variable, indices or coordinates
	MarkWrite                               // the same for a write
	Print                                   // prints its args at Module.Prints[Imm]
	If                                      // args: condition; blocks: then, else; its value is the taken block's Result
	Loop                                    // blocks: body, continuing; a Result of the latter ends the loop when true
	Switch                                  // args: a 32-bit selector; one block for each clause
	Break                                   // leaves the innermost Loop or Switch
	Continue                                // goes to the innermost Loop's continuing block
	Return                                  // args: the result, if any
)

// Pure reports whether the instruction only computes a value from its operands.
func (op Op) Pure() bool { return op >= Add && op <= ArrayLength }

// HasBlocks reports whether the instruction holds other instructions.
func (op Op) HasBlocks() bool { return op >= If && op <= Switch }

// AtomicOperands is the number of values that follow the path of an [Atomic] instruction.
func AtomicOperands(op spv.Op) int {
	switch op {
	case spv.OpAtomicLoad:
		return 0
	case spv.OpAtomicCompareExchange:
		return 2 // the new value, then the expected one
	default:
		return 1
	}
}

// TilePath gives the variable and the indices of a LoadTile or a StoreTile.
func (m *Module) TilePath(v Value) []Value {
	args := m.Args(v)
	if m.Op(v) == StoreTile {
		return args[:len(args)-2]
	}
	return args[:len(args)-1]
}

// Inst is an instruction. It holds no pointers, so a large module costs the collector nothing.
type Inst struct {
	Imm        uint64
	Type       TypeID
	first, end uint32 // the operands, in Module.args
	Op         Op
}

// Block is a sequence of instructions. Whatever follows a Break, Continue or Return is never reached.
type Block struct {
	Insts  []Value
	Result Value
	// Cases and Default say which selectors lead to a clause of a Switch.
	Cases   []uint32
	Default bool
}

// Region is the inside of an If, Loop or Switch.
type Region struct {
	Blocks []Block
	// Rolled tells the driver not to unroll a Loop.
	Rolled bool
	// Unrolled asks it to.
	Unrolled bool
	LoopFacts
}

// LoopFacts is what the loop analysis has shown of a Loop. The zero value claims nothing.
type LoopFacts struct {
	// MaxPasses bounds how often one run of the loop starts its body. It is 0 if no bound is known.
	MaxPasses uint64
	// Count is the comparison in an exit that stops a counter long before it wraps around, in a way that every driver
	// follows. It is 0 if there is none.
	Count Value
	// UniformCount says that Count stops all invocations of a workgroup after the same number of passes.
	UniformCount bool
}

// Func is a function. Calls never form a cycle.
type Func struct {
	Name   string
	Params []Value
	Result TypeID
	Body   Block
	// Exact forbids a driver to fuse or reorder the float arithmetic, none of which depends on NaN, infinities or the sign of zero.
	Exact bool
}

// Variable is a module-scope variable.
type Variable struct {
	Name  string
	Class spv.StorageClass
	Value Value
	// Init is a Private variable's first value.
	Init           Value
	Group, Binding uint32
	ReadOnly       bool
	// WriteOnly is set only for a texture, and BGRA for one whose red and blue the code swaps.
	WriteOnly, BGRA bool
	// External marks a texture_external, which the code declares as a 2D texture.
	External bool
	// Coherent and Volatile are SPIR-V's decorations.
	Coherent, Volatile bool
	// TypeNote is from package typenote, for a buffer that is no struct.
	TypeNote string
	// SizeWord is the word of the launch block that holds a storage buffer's size, or 0.
	SizeWord uint32
	// TileRoom is the size in bytes that a storage buffer must have for the subgroup matrices in it, or 0.
	TileRoom uint64
}

// Unchanging reports whether every load from one place in the variable gives the same value.
func (v *Variable) Unchanging() bool { return v.ReadOnly && !v.Coherent && !v.Volatile }

// Site is a place that can trap, and the code of its tag.
type Site struct {
	trapsidecar.Site
	Code uint32
	// Listed keeps a site that no Trap has, since details refer to it. Such sites come first, in the order of their making.
	Listed bool
}

// PrintSite is a call of debugPrintf.
type PrintSite struct {
	Format, File string
	Line, Column int
}

// Module is one entry point and all that it uses.
type Module struct {
	Insts   []Inst
	Types   []Type
	Globals []Variable
	// Funcs starts with the entry point, which has no parameters. After SortFuncs, callers precede their callees.
	Funcs         []*Func
	Sites         []Site
	Prints        []PrintSite
	WorkgroupSize [3]uint32
	// SubgroupSize is the size that the entry point requires, or 0.
	SubgroupSize uint32
	// HasTiles says that a type is a subgroup matrix. All subgroups are then full, and TileLanes is their size if that is known.
	HasTiles  bool
	TileLanes uint32
	// Staging is the workgroup variable that misaligned tiles are copied through, if there is one.
	Staging Value
	// Launch is the uniform block that holds the place in the grid and the buffers' sizes, if there is one.
	Launch Value
	// Names holds the names of locals, for people who read the output.
	Names []Name
	// MaxSize is how large the module may grow.
	MaxSize int

	args       []Value
	regions    []Region
	small      [2][smallConstants]Value
	constants  map[constantKey]Value
	composites map[string]Value
	derived    map[derivedKey]TypeID
}

// Name is the source's name for a value.
type Name struct {
	Value Value
	Text  string
}

// NewModule makes an empty module with room for about the given number of instructions.
func NewModule(capacity int) *Module {
	return &Module{
		Insts:      make([]Inst, 1, capacity+1),
		Types:      builtinTypes(),
		MaxSize:    math.MaxInt,
		args:       make([]Value, 0, 2*capacity),
		constants:  map[constantKey]Value{},
		composites: map[string]Value{},
		derived:    map[derivedKey]TypeID{},
	}
}

// New makes an instruction without placing it in a block.
func (m *Module) New(op Op, t TypeID, imm uint64, args ...Value) Value {
	first := len(m.args)
	m.args = append(m.args, args...)
	m.Insts = append(m.Insts, Inst{Op: op, Type: t, Imm: imm, first: uint32(first), end: uint32(len(m.args))})
	return Value(len(m.Insts) - 1)
}

// NewRegion makes an If, Loop or Switch without placing it in a block.
func (m *Module) NewRegion(op Op, t TypeID, blocks []Block, args ...Value) Value {
	m.regions = append(m.regions, Region{Blocks: blocks})
	return m.New(op, t, uint64(len(m.regions)-1), args...)
}

// NewGlobal adds a module-scope variable that holds a t.
func (m *Module) NewGlobal(t TypeID, variable Variable) Value {
	variable.Value = m.New(Global, t, uint64(len(m.Globals)))
	m.Globals = append(m.Globals, variable)
	return variable.Value
}

// RemoveGlobals drops module-scope variables, which no instruction may use any more.
func (m *Module) RemoveGlobals(unused func(Variable) bool) {
	m.Globals = slices.DeleteFunc(m.Globals, unused)
	for i, variable := range m.Globals {
		m.Insts[variable.Value].Imm = uint64(i)
	}
}

// AddFunc adds a function.
func (m *Module) AddFunc(f *Func) FuncID {
	m.Funcs = append(m.Funcs, f)
	return FuncID(len(m.Funcs) - 1)
}

// AddSite adds a place that can trap.
func (m *Module) AddSite(site trapsidecar.Site) SiteID {
	m.Sites = append(m.Sites, Site{Site: site})
	return SiteID(len(m.Sites) - 1)
}

// AddPrint adds a place that prints, and gives its position.
func (m *Module) AddPrint(site PrintSite) uint64 {
	m.Prints = append(m.Prints, site)
	return uint64(len(m.Prints) - 1)
}

// Entry is the entry point.
func (m *Module) Entry() *Func { return m.Funcs[0] }

// Size measures the module in instructions and operands.
func (m *Module) Size() int { return len(m.Insts) + len(m.args) }

// Full reports whether the module is too large. Whatever can expand it stops when it is, and the module is dropped.
func (m *Module) Full() bool { return m.Size() > m.MaxSize }

// Op is v's operation.
func (m *Module) Op(v Value) Op { return m.Insts[v].Op }

// TypeOf is v's type.
func (m *Module) TypeOf(v Value) TypeID { return m.Insts[v].Type }

// Args is v's operands. Changing them changes the instruction, until the next one is made.
func (m *Module) Args(v Value) []Value {
	inst := &m.Insts[v]
	return m.args[inst.first:inst.end:inst.end]
}

// Rewrite makes v another instruction of the same type.
func (m *Module) Rewrite(v Value, op Op, imm uint64, args ...Value) {
	first := len(m.args)
	m.args = append(m.args, args...)
	m.Insts[v] = Inst{Op: op, Type: m.TypeOf(v), Imm: imm, first: uint32(first), end: uint32(len(m.args))}
}

// Region is the inside of v, an If, Loop or Switch. The pointer is good until the next region is made.
func (m *Module) Region(v Value) *Region { return &m.regions[m.Insts[v].Imm] }

// Variable describes v, or is nil if v is not a Global.
func (m *Module) Variable(v Value) *Variable {
	if m.Insts[v].Op != Global {
		return nil
	}
	return &m.Globals[m.Insts[v].Imm]
}

// IsOwn reports whether a variable belongs to one invocation.
func (m *Module) IsOwn(variable Value) bool {
	return m.Op(variable) != Global || m.Variable(variable).Class == spv.Private
}

// Walk visits the instructions of b in order, each before those inside it.
func (m *Module) Walk(b *Block, visit func(Value)) {
	for _, v := range b.Insts {
		visit(v)
		if m.Op(v).HasBlocks() {
			blocks := m.Region(v).Blocks
			for i := range blocks {
				m.Walk(&blocks[i], visit)
			}
		}
	}
}

// SortFuncs puts callers before their callees, and drops the functions that are never called.
func (m *Module) SortFuncs() {
	calls, callers := make([][]Value, len(m.Funcs)), make([]int, len(m.Funcs))
	for reached := []FuncID{0}; len(reached) > 0; reached = reached[1:] {
		f := reached[0]
		m.Walk(&m.Funcs[f].Body, func(v Value) {
			if m.Op(v) == Call {
				calls[f] = append(calls[f], v)
				callee := FuncID(m.Insts[v].Imm)
				if callers[callee]++; callers[callee] == 1 {
					reached = append(reached, callee)
				}
			}
		})
	}
	order, position := []FuncID{0}, make([]FuncID, len(m.Funcs))
	for i := 0; i < len(order); i++ {
		for _, call := range calls[order[i]] {
			callee := FuncID(m.Insts[call].Imm)
			if callers[callee]--; callers[callee] == 0 {
				position[callee] = FuncID(len(order))
				order = append(order, callee)
			}
		}
	}
	sorted := make([]*Func, len(order))
	for i, f := range order {
		sorted[i] = m.Funcs[f]
		for _, call := range calls[f] {
			m.Insts[call].Imm = uint64(position[m.Insts[call].Imm])
		}
	}
	m.Funcs = sorted
}

// IsExitTest reports whether v is an If that does nothing but break, and the condition's value on which it does.
func (m *Module) IsExitTest(v Value) (exitsWhen, ok bool) {
	if m.Op(v) != If {
		return false, false
	}
	blocks := m.Region(v).Blocks
	for i := range blocks {
		if arm := blocks[i].Insts; len(arm) == 1 && m.Op(arm[0]) == Break && len(blocks[1-i].Insts) == 0 {
			return i == 0, true
		}
	}
	return false, false
}

// Invocations is the number of invocations in a workgroup. It stops at the largest u32, far past any device.
func (m *Module) Invocations() uint32 {
	count := uint64(1)
	for _, size := range m.WorkgroupSize {
		count = min(count*uint64(size), math.MaxUint32)
	}
	return uint32(count)
}
