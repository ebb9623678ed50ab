package sem

// EachStmt visits every statement in body, each before those within it.
func EachStmt(body []Stmt, visit func(*Stmt)) {
	for i := range body {
		s := &body[i]
		visit(s)
		EachStmt(s.Body, visit)
		EachStmt(s.Else, visit)
		for _, clause := range s.Cases {
			EachStmt(clause.Body, visit)
		}
	}
}

// EachExpr visits the expressions of s itself, each after its operands.
func (s *Stmt) EachExpr(visit func(*Expr)) {
	if s.Var != nil {
		s.Var.Init.each(visit)
	}
	s.X.each(visit)
	s.Y.each(visit)
}

func (e *Expr) each(visit func(*Expr)) {
	if e == nil {
		return
	}
	for _, arg := range e.Args {
		arg.each(visit)
	}
	visit(e)
}

// Root returns the variable or pointer parameter that a reference or pointer leads into.
func (e *Expr) Root() *Var {
	for e.Kind != ExprVar {
		e = e.Args[0]
	}
	if e.Var.Pointee != nil {
		return e.Var.Pointee
	}
	return e.Var
}
