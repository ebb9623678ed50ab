package randprog

import "slices"

// Program is a compute shader with its inputs, and the way to compile it.
type Program struct {
	name    string
	structs []*dataType
	globals []*variable
	// functions has callees before their callers, and the entry point last.
	functions []*function
	// variables is how many ids have been given out.
	variables     int
	workgroupSize [3]int
	workgroups    int
	mode          Mode
}

// Mode says how a program is compiled.
type Mode struct {
	Checked bool
	// LoopBudget is 0 for the default, which no program reaches.
	LoopBudget uint32
	// OwnBoundsChecks has the code check every index, as on a GPU, even where the device offers to.
	OwnBoundsChecks bool
}

func (p *Program) entry() *function { return p.functions[len(p.functions)-1] }

func (p *Program) lanes() int { return p.workgroupSize[0] * p.workgroupSize[1] * p.workgroupSize[2] }

// space says how a variable is declared. Those from spacePrivate on are global.
type space uint8

const (
	spaceLet space = iota // or a parameter that is passed by value
	spaceFunction
	spacePointer // a parameter that points to a caller's variable
	spaceBuiltin // a parameter of the entry point
	spacePrivate
	spaceConstant
	spaceWorkgroup
	spaceUniform
	spaceInput
	spaceOutput
)

type variable struct {
	id    int
	name  string
	typ   *dataType
	space space
	// initial is what a global starts with. It is nil for zeros.
	initial []uint64
	builtin builtin
	// atomic is the one operation that changes an array of atomics. With only one, the order does not matter.
	atomic *operation
}

func (v *variable) isBuffer() bool { return v.space >= spaceUniform }

// builtin is the WGSL name of a built-in value.
type builtin string

const (
	localIndex  builtin = "local_invocation_index"
	localID     builtin = "local_invocation_id"
	globalID    builtin = "global_invocation_id"
	workgroupID builtin = "workgroup_id"
)

type function struct {
	name       string
	parameters []*variable
	body       block
	// last is the return statement that ends a function with a result.
	last *statement
}

type exprKind uint8

const (
	exprLiteral   exprKind = iota
	exprVariable           // a pointer is followed
	exprIndex              // args[0][args[1]]
	exprMember             // the part picks[0] of a struct or a vector
	exprSwizzle            // the components picks of a vector
	exprConstruct          // with no arguments, zero; with one scalar, a vector of its copies
	exprOperate
	exprCall
	exprAddress // an argument for a pointer parameter
	exprLength  // arrayLength
)

type expr struct {
	kind     exprKind
	typ      *dataType // nil for a call with no result
	cell     uint64
	variable *variable
	op       *operation
	callee   *function
	args     []*expr
	picks    []int
}

func literal(t *dataType, cell uint64) *expr { return &expr{kind: exprLiteral, typ: t, cell: cell} }
func number(n int) *expr                     { return literal(u32Type, uint64(uint32(n))) }
func use(v *variable) *expr                  { return &expr{kind: exprVariable, typ: v.typ, variable: v} }

func index(of, subscript *expr) *expr {
	return &expr{kind: exprIndex, typ: of.typ.element, args: []*expr{of, subscript}}
}

func member(of *expr, part int) *expr {
	return &expr{kind: exprMember, typ: of.typ.part(part), args: []*expr{of}, picks: []int{part}}
}

func construct(t *dataType, parts ...*expr) *expr {
	return &expr{kind: exprConstruct, typ: t, args: parts}
}

// operateTo applies an operation whose result has the type t.
func operateTo(t *dataType, op *operation, args ...*expr) *expr {
	return &expr{kind: exprOperate, typ: t, op: op, args: args}
}

// operate applies an operation whose result has the type of its first operand.
func operate(op *operation, args ...*expr) *expr { return operateTo(args[0].typ, op, args...) }

func compare(op *operation, a, b *expr) *expr { return operateTo(a.typ.withScalar(boolType), op, a, b) }

func convert(t *dataType, e *expr) *expr {
	if e.typ == t {
		return e
	}
	return operateTo(t, opConvert, e)
}

func (e *expr) clone() *expr {
	twin := *e
	twin.args = slices.Clone(e.args)
	for i, arg := range twin.args {
		twin.args[i] = arg.clone()
	}
	return &twin
}

// root is the variable that e names a part of, or nil.
func (e *expr) root() *variable {
	for e.kind == exprIndex || e.kind == exprMember {
		e = e.args[0]
	}
	return e.variable
}

type statementKind uint8

const (
	stmtDeclare  statementKind = iota // variable = value, or zero
	stmtAssign                        // target op= value
	stmtAtomic                        // changes target by value
	stmtEvaluate                      // value is a call
	stmtIf                            // if value { arms[0] } else { arms[1] }
	stmtSwitch                        // on value; the last arm is the default
	stmtLoop
	stmtBreak
	stmtContinue
	stmtReturn
	stmtBarrier
)

type block []*statement

type statement struct {
	kind          statementKind
	variable      *variable
	target, value *expr
	op            *operation
	arms          []arm
	loop          *loop
}

type arm struct {
	selectors []uint64
	body      block
}

func declare(v *variable, value *expr) *statement {
	return &statement{kind: stmtDeclare, variable: v, value: value}
}

func assign(target *expr, op *operation, value *expr) *statement {
	return &statement{kind: stmtAssign, target: target, op: op, value: value}
}

func when(condition *expr, body ...*statement) *statement {
	return &statement{kind: stmtIf, value: condition, arms: []arm{{body: body}, {}}}
}

type loopForm uint8

const (
	formLoop  loopForm = iota // loop { before; exit; after; continuing { continuing; break if test; } }
	formWhile                 // while test { before; exit; after }
	formFor                   // for (start; test; continuing) { before; exit; after }
)

// loop holds the parts of a loop of any form. Only the exit is required, and the test of a while.
type loop struct {
	form loopForm
	// start and, in a for, continuing have at most one statement.
	start, before, after, continuing block
	test                             *expr
	exit                             countedExit
}

// countedExit adds 1 to its counter, and leaves the loop if that is then above the limit. Nothing else writes to the
// counter. A continue that would skip the exit counts too, and is taken only within the limit.
type countedExit struct {
	// counter is private and shared by loops, or else declared just before its own.
	counter *variable
	limit   int
	// mask, if not nil, is and-ed with the limit, so that invocations differ and drivers cannot count the passes.
	mask *expr
	// inContinuing moves the exit of a formLoop to its break if.
	inContinuing bool
	// leave is a break or a return.
	leave *statement
}

// blocks lists the blocks directly within s.
func (s *statement) blocks() (all []*block) {
	for i := range s.arms {
		all = append(all, &s.arms[i].body)
	}
	if l := s.loop; l != nil {
		all = append(all, &l.start, &l.before, &l.after, &l.continuing)
	}
	return all
}

// walk visits every statement of b, outer ones first.
func (b block) walk(visit func(*statement)) {
	for _, s := range b {
		visit(s)
		for _, inner := range s.blocks() {
			inner.walk(visit)
		}
	}
}
