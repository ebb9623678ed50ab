package sem

import (
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// ExprKind says what an [Expr] computes, and so which of its fields are set.
type ExprKind uint8

// The kinds of expression.
const (
	// ExprConst is Value.
	ExprConst ExprKind = iota
	// ExprVar names Var: a reference for a var, and a value for a let, a parameter, a texture or a sampler.
	ExprVar
	// ExprLoad reads the reference Args[0], whose type is constructible.
	ExprLoad
	// ExprAddress is a pointer to the reference Args[0].
	ExprAddress
	// ExprDeref is the reference that the pointer Args[0] points at.
	ExprDeref
	// ExprMember is member Index of the struct Args[0], or that component of a vector.
	// It is a reference if Args[0] is, and Args[0] is never a pointer.
	ExprMember
	// ExprIndex is Args[0][Args[1]] of an array, matrix or vector, a reference if Args[0] is. The index is an integer
	// of any type. If it is constant, it is not negative, and in bounds unless the array is runtime-sized.
	ExprIndex
	// ExprSwizzle picks two or more components of the vector value Args[0]: see [Expr.Lane].
	ExprSwizzle
	// ExprUnary applies Op to Args[0].
	ExprUnary
	// ExprBinary applies Op to Args[0] and Args[1]. These have one type, except that arithmetic may mix a vector and
	// a scalar, OpMul may mix matrices with either, and a shift's count is made of u32.
	ExprBinary
	// ExprConstruct builds Type from Args: one for each column, element or member. A vector takes scalars and
	// vectors of its component type that add up to its length, or one scalar to repeat. Without Args it is
	// the zero value of a type that holds a subgroup matrix.
	ExprConstruct
	// ExprConvert converts the scalar, vector, matrix or subgroup matrix Args[0] to the same shape of another scalar type.
	ExprConvert
	// ExprBitcast reinterprets Args[0] as another type of the same size.
	ExprBitcast
	// ExprCall calls Func with Args. A pointer to a buffer may be given for one to a smaller or runtime-sized buffer.
	ExprCall
	// ExprBuiltin calls Builtin with Args.
	ExprBuiltin
)

// Phase is the earliest time at which an expression's value is known. It is of no interest once checking is over.
type Phase uint8

// The phases.
const (
	PhaseConst Phase = iota
	PhaseOverride
	PhaseRuntime
)

// Expr is an expression.
type Expr struct {
	Kind    ExprKind
	Op      Op
	Builtin Builtin
	Phase   Phase
	// Space and Access are set if the expression is a reference.
	Space  types.Space
	Access types.Access
	Index  uint16
	// Span covers the whole expression, so an ExprIndex's Args[0].Span is what was indexed, as the source spells it.
	Span diag.Span
	// Type is a reference's store type, or a value's type. It is nil for a call without a result.
	Type  *types.Type
	Args  []*Expr
	Value *Value
	Var   *Var
	Func  *Func
}

// ThroughSwizzle is the Index of an [ExprIndex] that the source writes as an index into a swizzle.
const ThroughSwizzle = 1

// Unevaluated is the Index of a view on the right of a && or || that a constant decides. Its constants mean nothing.
const Unevaluated = 1

// IsRef reports whether e stands for a place in memory.
func (e *Expr) IsRef() bool { return e.Space != types.NoSpace }

// Lane returns the component of its operand that a swizzle puts at position i.
func (e *Expr) Lane(i int) int { return int(e.Index>>(2*i)) & 3 }

// Texture returns the first argument of a call that is a texture, or nil.
func (e *Expr) Texture() *Expr {
	for _, arg := range e.Args {
		if arg.Type.IsTexture() {
			return arg
		}
	}
	return nil
}

// Op is an operator.
type Op uint8

// The operators. OpAnd and OpOr also take bools, and evaluate both sides.
const (
	OpNone Op = iota
	OpNeg
	OpNot
	OpComplement
	OpAdd
	OpSub
	OpMul
	OpDiv
	OpRem
	OpAnd
	OpOr
	OpXor
	OpShl
	OpShr
	OpEq
	OpNe
	OpLt
	OpLe
	OpGt
	OpGe
	OpLogicalAnd
	OpLogicalOr
)

func (op Op) String() string {
	return [...]string{
		"", "-", "!", "~", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">=", "&&", "||",
	}[op]
}

// IsComparison reports whether op is one of OpEq to OpGe.
func (op Op) IsComparison() bool { return op >= OpEq && op <= OpGe }
