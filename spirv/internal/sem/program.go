// Package sem is the checked form of a shader: a typed tree in which names are resolved and nothing is implicit.
//
// Within a [Program], these hold:
//   - No type is abstract, and no expression has an error or needs a graphics stage.
//   - Every const-expression and override-expression is one [ExprConst] node. Const, override, alias and const_assert
//     declarations are gone.
//   - Reading memory is an explicit [ExprLoad]. Operands have exactly the types that their operation needs.
//   - Operands are evaluated left to right, once. Nodes are not shared, but a [Value] may be.
//   - Recursion is safe: expressions are at most [MaxExprDepth] deep, statements [MaxStmtDepth] and types [MaxTypeDepth].
//     Call chains have no such bound, so walk [Program.Funcs] in order.
package sem

import (
	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// Program is one compute entry point with all that it uses.
type Program struct {
	Source *diag.Source
	Types  *types.Table
	// Globals holds every module-scope variable in declaration order, used or not; [Var.Index] is the position.
	// Unused ones may have an unknown length, and their Init must be ignored.
	Globals []*Var
	// Funcs holds the entry point and all that it may call, callees first; [Func.Index] is the position.
	Funcs []*Func
	// Entry is the last of Funcs. It has no result, and Inputs covers all of its parameters.
	Entry         *Func
	Inputs        []Input
	WorkgroupSize [3]uint32
	// SubgroupSize is the entry point's @subgroup_size, or 0.
	SubgroupSize uint32
	// TileBytes is the largest PaddedBytes of any subgroup matrix that is loaded or stored.
	TileBytes uint32
	// Tags holds the texts given to trap, assert and debugPrintf.
	Tags []string
}

// WorkgroupBytes counts the workgroup memory that the program uses. As in WebGPU, each variable's size is rounded up.
func (p *Program) WorkgroupBytes() (bytes uint64) {
	const granule = 16
	for _, v := range p.Globals {
		if v.Space == types.Workgroup && v.Used {
			bytes += align.Up(uint64(v.Type.Size), granule)
		}
	}
	return bytes
}

// Tag returns the text of a call of [Trap], [Assert] or [DebugPrintf].
func (p *Program) Tag(call *Expr) string { return p.Tags[call.Value.Bits] }

// Input binds a parameter of the entry point, or a member of one, to a built-in value.
type Input struct {
	Param int
	// Member is -1 for the parameter as a whole.
	Member int
	Value  BuiltinValue
}

// BuiltinValue is an input of the compute stage.
type BuiltinValue uint8

// The built-in values. The ids of invocations and workgroups, and NumWorkgroups, are vec3<u32>; the rest are u32.
const (
	LocalInvocationID BuiltinValue = iota + 1
	LocalInvocationIndex
	GlobalInvocationID
	WorkgroupID
	NumWorkgroups
	SubgroupInvocationID
	SubgroupSize
	SubgroupID
	NumSubgroups
	// WorkgroupIndex is id.x + n.x*(id.y + n.y*id.z), of WorkgroupID and NumWorkgroups.
	WorkgroupIndex
	// GlobalInvocationIndex is the same of GlobalInvocationID and NumWorkgroups times the workgroup size.
	GlobalInvocationIndex
)

// VarKind says what declared a [Var].
type VarKind uint8

// The kinds of Var.
const (
	VarGlobal   VarKind = iota // a module-scope var
	VarLocal                   // a function-scope var
	VarLet                     // an immutable value, which may be a pointer, a texture or a sampler
	VarParam                   // likewise
	VarConst                   // not in a Program
	VarOverride                // not in a Program
)

// Var is a named variable or value.
type Var struct {
	Kind VarKind
	// Space and Access are set for VarGlobal and VarLocal.
	Space  types.Space
	Access types.Access
	// Used says of a global that the entry point, or a function that it may call, names it.
	Used bool
	// Coherent and Volatile are the attributes of a storage variable.
	Coherent, Volatile bool
	// Index is the position in [Program.Globals] or [Func.Locals].
	Index uint32
	// Span is that of the name in the declaration.
	Span diag.Span
	Name string
	// Type is a variable's store type, or a value's type.
	Type *types.Type
	// Init is the initialiser, or nil for zero. That of a used global is an ExprConst.
	Init *Expr
	// Pointee is the [Expr.Root] of a let's initialiser, if that is a pointer.
	Pointee *Var
	// Views is set for a buffer, or a parameter that points at one, if a view is made of it. It is also set for a
	// workgroup variable whose every byte must be where WGSL puts it.
	Views *Views
	// Group and Binding are set in the uniform, storage and handle spaces.
	Group, Binding uint32
}

// HostWritable reports whether v is a buffer or a texture that the shader may write.
func (v *Var) HostWritable() bool {
	return v.Space == types.Storage && v.Access == types.ReadWrite || v.Type.IsTexture() && v.Type.Resource.Access&types.Write != 0
}

// Views sums up the views of one buffer, those in callees included.
type Views struct {
	// Bytes is the least size that may fit all of them, and Span the view that needs it.
	Bytes    uint64
	Span     diag.Span
	Has16Bit bool
}

// Func is a function that the shader declares.
type Func struct {
	Name  string
	Span  diag.Span
	Index int
	// Params is the start of Locals, which also holds every let and var of the body.
	Params, Locals []*Var
	// Result is nil if there is none. If there is one, the end of Body cannot be reached.
	Result *types.Type
	Body   []Stmt
	// Globals and Callees list what Body itself names, once each, in order of first use.
	Globals []*Var
	Callees []*Func
}
