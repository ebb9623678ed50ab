package check

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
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
