package syntax

import (
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

type tokenKind uint8

const (
	tokEnd     tokenKind = iota // the end of the source, and all that the parser sees between an error and its recovery
	tokInvalid                  // already reported
	tokName
	tokInt
	tokFloat
	tokString
	tokOperator // with an op
	tokAssign   // with an op, if compound
	tokStep     // ++ or --, with an op
	tokTemplateOpen
	tokTemplateClose
	tokArrow
	tokAt
	tokColon
	tokColons // the :: of a path
	tokComma
	tokDot
	tokSemicolon
	tokUnderscore
	tokParenOpen
	tokParenClose
	tokBracketOpen
	tokBracketClose
	tokBraceOpen
	tokBraceClose

	// The keywords, in the order of their names.
	tokAlias
	tokBreak
	tokCase
	tokConst
	tokConstAssert
	tokContinue
	tokContinuing
	tokDefault
	tokDiagnostic
	tokDiscard
	tokElse
	tokEnable
	tokFalse
	tokFn
	tokFor
	tokIf
	tokLet
	tokLoop
	tokOverride
	tokRequires
	tokReturn
	tokStruct
	tokSwitch
	tokTrue
	tokVar
	tokWhile
)

const keywordCount = Name(tokWhile - tokAlias + 1)

var punctuationText = [...]string{
	tokAssign: "=", tokTemplateOpen: "<", tokTemplateClose: ">", tokArrow: "->", tokAt: "@", tokColon: ":", tokComma: ",",
	tokDot: ".", tokSemicolon: ";", tokUnderscore: "_", tokParenOpen: "(", tokParenClose: ")", tokBracketOpen: "[",
	tokBracketClose: "]", tokBraceOpen: "{", tokBraceClose: "}",
}

type token struct {
	kind tokenKind
	op   sem.Op
	// name is a word's, or the length of a number without its suffix.
	name Name
	span diag.Span
}

// keywords are the first names of every file.
var keywords = strings.Fields(`alias break case const const_assert continue continuing default diagnostic discard else
	enable false fn for if let loop override requires return struct switch true var while`)

var reservedWords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto
		await become cast catch class co_await co_return co_yield coherent column_major common compile compile_fragment
		concept const_cast consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do
		dynamic_cast enum explicit export extends extern external fallthrough filter final finally friend from fxgroup get
		goto groupshared highp impl implements import inline instanceof interface layout lowp macro macro_rules match
		mediump meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation non_coherent
		noncoherent noperspective null nullptr of operator package packoffset partition pass patch pixelfragment precise
		precision premerge priv protected pub public readonly ref regardless register reinterpret_cast require resource
		restrict self set shared sizeof smooth snorm static static_assert static_cast std subroutine super target template
		this thread_local throw trait try type typedef typeid typename typeof union unless unorm unsafe unsized use using
		varying virtual volatile wgsl where with writeonly yield`) {
		set[word] = true
	}
	return set
}()
