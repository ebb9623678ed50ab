package check

import (
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

func (c *checker) builtinCall(e *syntax.Expr, b sem.Builtin) *sem.Expr {
	if b == sem.Trap || b == sem.Assert {
		return c.trapCall(e, b)
	}
	if b == sem.DebugPrintf {
		return c.printCall(e)
	}
	call := c.arguments(e, sem.ExprBuiltin)
	if call == c.invalid {
		return call
	}
	call.Builtin = b
	switch {
	case b.NeedsDerivatives():
		c.current.onlyIn(fragmentStage, culprit{b.String(), call.Span})
		if c.strict { // default mode would only warn, of code that never runs here
			c.needUniform(call, c.severities[derivativeRule])
		}
	case b.IsAtomic():
		c.current.bar(vertexStage, culprit{b.String(), e.X.Span})
		return c.atomicCall(call)
	case b == sem.ArrayLength:
		return c.arrayLengthCall(call)
	case b == sem.BufferLength:
		return c.bufferLengthCall(call)
	case b.IsBarrier():
		return c.barrierCall(call)
	case b.IsSubgroup():
		c.subgroupCall(call)
	case b == sem.IsNan || b == sem.IsInf || b.IsTextureAtomic():
		c.dialect(e.X.Span, b.String())
	}
	o := &builtinOverloads[b]
	if !c.resolve(call, o) {
		return c.noOverload(call, c.describe(call, o))
	}
	if b.IsTexture() {
		c.checkTextureArguments(call, o)
	}
	if c.strict && (b == sem.SubgroupBroadcast || b == sem.QuadBroadcast) {
		c.needPhase(call.Args[1], sem.PhaseConst, "the id")
	}
	return c.fold(call)
}

func (c *checker) noOverload(call *sem.Expr, takes string) *sem.Expr {
	c.errorf(call.Span, "%s cannot take %s", call.Builtin, argumentTypes(call)).Notef(diag.Span{}, "it takes %s", takes)
	return c.invalid
}

// pointee returns what a call's first argument points at, if it has that many arguments, or else the invalid type.
func pointee(call *sem.Expr, arguments int) *types.Type {
	if len(call.Args) != arguments || call.Args[0].Type.Kind != types.KindPointer {
		return types.Invalid
	}
	return call.Args[0].Type.Elem
}

func (c *checker) arrayLengthCall(call *sem.Expr) *sem.Expr {
	if t := pointee(call, 1); t.Kind != types.KindArray || !t.Has(types.RuntimeSized) {
		return c.noOverload(call, "a pointer to a runtime-sized array, as in arrayLength(&data)")
	}
	call.Type = types.U32
	return call
}

func (c *checker) atomicCall(call *sem.Expr) *sem.Expr {
	operands := 1
	switch call.Builtin {
	case sem.AtomicLoad:
		operands = 0
	case sem.AtomicCompareExchangeWeak:
		operands = 2
	}
	atomic := pointee(call, 1+operands)
	if atomic.Kind != types.KindAtomic {
		return c.noOverload(call, "(ptr<_, atomic<T>>"+strings.Repeat(", T", operands)+"); declare the variable atomic and pass '&variable'")
	}
	if b := call.Builtin; atomic.Elem.IsFloat() && b >= sem.AtomicAnd && b <= sem.AtomicXor {
		return c.noOverload(call, "a pointer to an atomic integer, and an integer")
	}
	for i := 1; i <= operands; i++ {
		call.Args[i] = c.convert(call.Args[i], atomic.Elem, "as the operand")
	}
	if operands == 2 {
		call.Type = c.resultStruct(call.Builtin, atomic.Elem)
	} else if call.Builtin != sem.AtomicStore {
		call.Type = atomic.Elem
	}
	return call
}

func (c *checker) barrierCall(call *sem.Expr) *sem.Expr {
	b := call.Builtin
	c.current.onlyIn(computeStage, culprit{b.String(), call.Span})
	if b == sem.SubgroupBarrier {
		c.dialect(call.Span, "subgroupBarrier")
	} else {
		c.needUniform(call, diag.Error)
	}
	switch t := pointee(call, 1); {
	case b != sem.WorkgroupUniformLoad:
		if len(call.Args) > 0 {
			return c.noOverload(call, "no arguments")
		}
	case !t.Constructible() && t.Kind != types.KindAtomic || call.Args[0].Type.Space != types.Workgroup:
		return c.noOverload(call, "a pointer to workgroup memory that holds one atomic, or a type of fixed size without any")
	case t.Kind == types.KindAtomic:
		call.Type = t.Elem
	default:
		call.Type = t
	}
	return call
}

func (c *checker) subgroupCall(call *sem.Expr) {
	b := call.Builtin
	c.needSubgroups(call.Span, b.String())
	c.current.bar(vertexStage, culprit{b.String(), call.Span})
	c.needUniform(call, c.severities[subgroupRule])
	if b == sem.SubgroupBallot && len(call.Args) == 0 && !c.strict {
		call.Args = []*sem.Expr{c.constExpr(c.eval.Bool(true), call.Span)}
	}
}

// needUniform records that a call must be in uniform control flow. Default mode only warns if it is not.
func (c *checker) needUniform(call *sem.Expr, severity diag.Severity) {
	if !c.strict {
		severity = max(severity, diag.Warning)
	}
	if severity != diag.Off {
		put(&c.collective, call, severity)
	}
}

var tagEscapes = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// trapCall checks trap("tag", address) or assert(condition, "tag").
func (c *checker) trapCall(e *syntax.Expr, b sem.Builtin) *sem.Expr {
	c.dialect(e.X.Span, b.String())
	usage, t := `trap("tag", address)`, types.U32
	if b == sem.Assert {
		usage, t = `assert(condition, "tag")`, types.Bool
	}
	if e.Y.Count() != 2 {
		return c.badf(e.Span, "%s takes 2 arguments, as in %s", b, usage)
	}
	tag, operand := e.Y, e.Y.Next
	if b == sem.Assert {
		tag, operand = operand, tag
	}
	if tag.Kind != syntax.ExprString {
		return c.badf(tag.Span, "the tag must be text in double quotes, as in %s", usage)
	}
	x := c.value(operand)
	if b == sem.Trap && x.Type == types.I32 {
		x = c.fold(c.node(sem.ExprConvert, t, x.Span, x))
	}
	call := c.node(sem.ExprBuiltin, nil, e.Span, c.convert(x, t, "in "+usage))
	call.Builtin, call.Value = b, c.eval.Scalar(types.U32, uint64(len(c.tags)))
	quoted := c.text(tag.Span)
	c.tags = append(c.tags, tagEscapes.Replace(quoted[1:len(quoted)-1]))
	return call
}
