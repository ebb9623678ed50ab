// Package syntax parses WGSL, with the imports and conditions of WESL.
//
// The lexer runs ahead of the parser by one statement, which is as far as it takes to tell a template list from a
// comparison. The parser also resolves function scopes: a name either is a numbered local or means something at module
// scope, and each declaration lists the latter, so that the checker can order declarations without walking them.
// What a false condition leaves out is parsed, and leaves no trace in the tree.
package syntax

import (
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

// Name is an identifier or a path, as an index into [Parser.Names]. No two files share a Name at module scope.
type Name uint32

// Ident is a name at a place.
type Ident struct {
	Name Name
	Span diag.Span
}

// File is a module.
type File struct {
	Imports []Import
	// Paths holds the parts of each Name in an expression that is a path, such as a::b.
	Paths            map[Name]*Path
	Enables, Require []Ident
	// Filters holds the diagnostic directives, in the form of attributes.
	Filters []Attribute
	Decls   []*Decl
	// LeftOut names the declarations whose conditions are false.
	LeftOut []Name
}

// Path is the last segment of a path. Parent is nil for the first.
type Path struct {
	Parent *Path
	Text   string
	Span   diag.Span
	depth  int
}

func (p *Path) String() string {
	if p.Parent == nil {
		return p.Text
	}
	return p.Parent.String() + "::" + p.Text
}

// Import brings a declaration or a module into scope. A list in braces gives an Import for each of its ends.
type Import struct {
	Path *Path
	As   Ident
}

// ExprKind says which of an [Expr]'s fields are set.
type ExprKind uint8

// The kinds of expression. Types are expressions too.
const (
	ExprName    ExprKind = iota // Name at module scope, with the template list X
	ExprLocal                   // the function's local number Name, with the template list X
	ExprInt                     // a number, of which Name bytes precede the suffix
	ExprFloat                   // likewise
	ExprTrue                    // true
	ExprFalse                   // false
	ExprString                  // text in double quotes
	ExprUnary                   // Op X
	ExprAddress                 // &X
	ExprDeref                   // *X
	ExprBinary                  // X Op Y
	ExprIndex                   // X[Y]
	ExprMember                  // X.Name
	ExprCall                    // X, a name, with the argument list Y
)

// Expr is an expression. Parentheses leave no node.
type Expr struct {
	Kind  ExprKind
	Op    sem.Op
	depth uint16
	Name  Name
	Span  diag.Span
	X, Y  *Expr
	// Next links a list.
	Next *Expr
}

// Count returns the length of the list that starts at e, which may be nil.
func (e *Expr) Count() int {
	n := 0
	for ; e != nil; e = e.Next {
		n++
	}
	return n
}

// Attribute is @Name with the list Args.
type Attribute struct {
	Name Name
	Span diag.Span
	Args *Expr
}

// DeclKind says what a [Decl] declares.
type DeclKind uint8

// The kinds of declaration.
const (
	DeclVar DeclKind = iota
	DeclLet
	DeclConst
	DeclOverride
	DeclParam
	DeclMember
	DeclAlias
	DeclStruct
	DeclFunc
	DeclAssert // const_assert Init, which has no name
)

func (k DeclKind) String() string {
	return [...]string{
		"variable", "let", "constant", "override", "parameter", "member", "alias", "struct", "function", "const_assert",
	}[k]
}

// Decl is a declaration. A function's parameters, variables, lets and constants are numbered in source order.
type Decl struct {
	Kind DeclKind
	Ident
	Attributes []Attribute
	// Template is the list after var. Type is also a function's result.
	Template, Type, Init *Expr
	// Global is set at module scope.
	*Global
}

// Global is the part of a declaration that only those at module scope have.
type Global struct {
	// Uses holds the first use of each module-scope name.
	Uses []Ident
	// Fields holds members or parameters.
	Fields           []*Decl
	ResultAttributes []Attribute
	Body             *Stmt
}

// StmtKind says which of a [Stmt]'s fields are set.
type StmtKind uint8

// The kinds of statement. A Body is a StmtBlock, unless it is said to be a list.
const (
	StmtBlock      StmtKind = iota // the list Body
	StmtDecl                       // Decl
	StmtAssign                     // X = Y, or X Op= Y
	StmtStep                       // X++ or X--, by Op
	StmtPhony                      // _ = Y
	StmtCall                       // X
	StmtIf                         // if X Body else Else
	StmtSwitch                     // switch X Body, a block of StmtCase
	StmtCase                       // case X Body; X is a list, and Defaults counts the default selectors
	StmtLoop                       // loop Body, whose last statement may be a StmtContinuing
	StmtContinuing                 // continuing Body, whose last statement may be a StmtBreakIf
	StmtFor                        // for (Init; X; Else) Body, or while X Body
	StmtBreak                      // break
	StmtBreakIf                    // break if X
	StmtContinue                   // continue
	StmtReturn                     // return X
	StmtDiscard                    // discard
)

// Stmt is a statement.
type Stmt struct {
	Kind     StmtKind
	Op       sem.Op
	Defaults uint32
	// Span covers a simple statement, the keyword of one with a body, and the closing brace of a block.
	Span             diag.Span
	Attributes       *[]Attribute
	X, Y             *Expr
	Decl             *Decl
	Init, Body, Else *Stmt
	// Next links a list.
	Next *Stmt
}
