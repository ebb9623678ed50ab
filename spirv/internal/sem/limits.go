package sem

// The limits past which a shader is refused.
const (
	// MaxSourceBytes bounds the size of all of a shader's files together.
	MaxSourceBytes = 32 << 20
	// MaxFiles bounds how many there are.
	MaxFiles = 4096
	// MaxPackages bounds the packages that they are in.
	MaxPackages = 256
	// MaxPathSegments bounds a path as it is written, and how deep a module lies in its package.
	MaxPathSegments = 64
	// MaxExprNesting bounds brackets, calls and prefix operators within each other.
	MaxExprNesting = 512
	// MaxExprDepth bounds the depth of an expression as written, in which every operator of a chain counts.
	MaxExprDepth = 1 << 15
	// MaxBraceDepth bounds braces within each other.
	MaxBraceDepth = 127
	// MaxStmtDepth bounds braces together with else-if clauses, which nest in SPIR-V.
	MaxStmtDepth = 768
	// MaxTypeDepth bounds composite types within each other.
	MaxTypeDepth = 128
	// MaxMembers bounds a struct's members, as SPIR-V does.
	MaxMembers = 16383
	// MaxParams bounds a function's parameters, as SPIR-V does.
	MaxParams = 255
	// MaxCaseSelectors bounds a switch's selectors, as SPIR-V does.
	MaxCaseSelectors = 16383
	// MaxConstructorArgs is what fits in one SPIR-V instruction.
	MaxConstructorArgs = 65532
	// MaxConstantScalars bounds the scalars in one constant, or one variable in the function or private space.
	MaxConstantScalars = 1 << 20
	// MaxInlinedGrowth bounds how many more expressions and statements an entry point has than its whole module, once
	// every call is expanded, as drivers do.
	MaxInlinedGrowth = 1 << 23
	// MaxAnalysisSteps bounds the checks whose cost is a product, such as that of variables and loop exits.
	MaxAnalysisSteps = 1 << 25
)
