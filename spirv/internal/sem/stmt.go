package sem

import "github.com/vkcompute/vkcompute/spirv/internal/diag"

// StmtKind says what a [Stmt] does, and so which of its fields are set.
type StmtKind uint8

// The kinds of statement. Statements that cannot be reached are kept.
const (
	// StmtBlock runs Body.
	StmtBlock StmtKind = iota
	// StmtDeclare gives Var, a let or var, the value of its Init, or zero, each time that it runs.
	StmtDeclare
	// StmtAssign evaluates the reference X, then Y, and stores. With an Op it evaluates X, loads it, evaluates Y and
	// stores the result of an ExprBinary of the two; increments and decrements take this form.
	StmtAssign
	// StmtEval evaluates X, which may be a pointer or have no type, and drops the result.
	StmtEval
	// StmtIf runs Body if X is true, and else Else.
	StmtIf
	// StmtSwitch runs the one of Cases that selects X, a 32-bit integer. Exactly one case is the default.
	StmtSwitch
	// StmtLoop is any loop. Each pass leaves if X is set and false, runs Body, runs the continuing statements in
	// Else, and leaves if Y is set and true. Else and Y may use Body's declarations.
	// A for loop's initialiser precedes it in a StmtBlock.
	StmtLoop
	// StmtBreak leaves the innermost loop or switch.
	StmtBreak
	// StmtContinue goes to the innermost loop's continuing statements.
	StmtContinue
	// StmtReturn returns X, which may be nil.
	StmtReturn
	// StmtDiscard is not in a Program.
	StmtDiscard
)

// Stmt is a statement.
type Stmt struct {
	Kind StmtKind
	Op   Op
	// Next says whether control can go on to the following statement, by WGSL's behaviour analysis.
	Next bool
	// Span covers a simple statement, and the keyword of one with a body.
	Span       diag.Span
	X, Y       *Expr
	Var        *Var
	Body, Else []Stmt
	Cases      []Case
}

// Case is a clause of a switch. It never falls through.
type Case struct {
	// Selectors holds the bits of the values that select it.
	Selectors []uint32
	Default   bool
	Body      []Stmt
}
