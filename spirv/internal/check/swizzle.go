package check

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// swizzledPlace finds the vector in memory that e picks from through a swizzle, and the components that it picks.
// It returns nil if e is anything else.
func swizzledPlace(e *sem.Expr) (vector *sem.Expr, lanes []int) {
	switch {
	case e.IsRef():
		return nil, nil
	case e.Kind == sem.ExprLoad && e.Type.Kind == types.KindVector:
		return e.Args[0], []int{0, 1, 2, 3}
	case e.Kind == sem.ExprSwizzle:
		for i := range e.Type.Lanes() {
			lanes = append(lanes, e.Lane(i))
		}
	case e.Kind == sem.ExprMember:
		lanes = []int{int(e.Index)}
	case e.Kind == sem.ExprIndex && e.Args[1].Phase == sem.PhaseConst:
		lanes = []int{int(e.Args[1].Value.Bits)}
	default:
		return nil, nil
	}
	vector, inner := swizzledPlace(e.Args[0])
	for i := 0; vector != nil && i < len(lanes); i++ {
		lanes[i] = inner[lanes[i]]
	}
	return vector, lanes
}

// isView reports whether x, written as e, is a swizzle of a vector in memory. Only the syntax tells it from a swizzle
// of a copy, as in vec4u(v).yx.
func isView(e *syntax.Expr, x *sem.Expr) bool {
	if x.Kind != sem.ExprSwizzle {
		return false
	}
	for x.Kind == sem.ExprSwizzle && e.Kind == syntax.ExprMember {
		e, x = e.X, x.Args[0]
	}
	// A call that gives a pointer makes no copy.
	return x.Kind == sem.ExprLoad && (e.Kind != syntax.ExprCall || x.Args[0].Span == e.Span)
}

// indexView makes a reference of a view's component, so that the index is evaluated before the vector is read:
//
//	v.zx[i]  is  v[vec2(2 ^ 4, 0 ^ 4)[i] ^ 4]
//
// A bad i picks zero, which so becomes an index past the end of any vector.
func (c *checker) indexView(view, index *sem.Expr, span diag.Span) *sem.Expr {
	const past = 4
	vector, lanes := swizzledPlace(view)
	parts := make([]*sem.Value, len(lanes))
	for i, lane := range lanes {
		parts[i] = c.eval.Scalar(types.U32, uint64(lane^past))
	}
	table := c.constExpr(c.eval.Construct(types.Vector(types.U32, len(lanes)), parts), view.Span)
	picked := c.fold(c.node(sem.ExprIndex, types.U32, span, table, index))
	lane := c.node(sem.ExprBinary, types.U32, span, picked, c.constExpr(c.eval.Scalar(types.U32, past), span))
	lane.Op = sem.OpXor
	part := c.node(sem.ExprIndex, vector.Type.Elem, span, vector, c.fold(lane))
	part.Space, part.Access, part.Index = vector.Space, vector.Access, sem.ThroughSwizzle
	return part
}

// splitSwizzle rewrites a checked assignment to some components of a vector, such as v.zx += y, as
//
//	{ let p = &v; let value = (*p).zx + y; (*p).z = value.x; (*p).x = value.y; }
func (c *checker) splitSwizzle(s *sem.Stmt, vector *sem.Expr, lanes []int) {
	span, t := s.Span, s.X.Type
	if len(slices.Compact(slices.Sorted(slices.Values(lanes)))) != len(lanes) {
		c.errorf(s.X.Span, "cannot assign to a swizzle that repeats a component")
	}
	if s.Y == c.invalid {
		return
	}
	var body []sem.Stmt
	let := func(init *sem.Expr) func() *sem.Expr {
		v := &sem.Var{Kind: sem.VarLet, Index: uint32(len(c.runtimeLocals)), Span: span, Type: init.Type, Init: init}
		if init.Kind == sem.ExprAddress {
			v.Pointee = init.Root()
		}
		c.runtimeLocals = append(c.runtimeLocals, v)
		body = append(body, sem.Stmt{Kind: sem.StmtDeclare, Next: true, Span: span, Var: v})
		return func() *sem.Expr {
			use := c.node(sem.ExprVar, v.Type, span)
			use.Var = v
			return use
		}
	}
	pointer := let(c.addressOf(vector, vector.Span))
	component := func(lane int) *sem.Expr { return c.part(c.deref(pointer(), vector.Span), lane, span) }
	result := s.Y
	if s.Op != sem.OpNone {
		old := make([]*sem.Expr, len(lanes))
		for i, lane := range lanes {
			old[i] = c.load(component(lane))
		}
		if len(lanes) > 1 {
			old[0] = c.node(sem.ExprConstruct, t, span, old...)
		}
		result = c.node(sem.ExprBinary, t, span, old[0], s.Y)
		result.Op = s.Op
	}
	value := let(result)
	for i, lane := range lanes {
		y := value()
		if len(lanes) > 1 {
			y = c.part(y, i, span)
		}
		body = append(body, sem.Stmt{Kind: sem.StmtAssign, Next: true, Span: span, X: component(lane), Y: y})
	}
	*s = sem.Stmt{Kind: sem.StmtBlock, Span: span, Body: body}
}
