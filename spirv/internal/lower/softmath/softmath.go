// Package softmath holds the float functions of precise mode, as WGSL that the compiler links into a shader.
//
// They take and give the bits of an f32, and use only 32-bit integer operations. No rounding mode, flushed denormal or
// rewrite by a driver can reach those, so every device gives the same bits. They have no loops, branches or memory.
//
// In the comments, Qa.b is fixed point with a bits before the point and b after it.
package softmath

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/vkcompute/vkcompute/spirv/internal/check"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

//go:embed *.wgsl
var files embed.FS

// Name is the name of a function in the WGSL.
type Name string

// The functions that are not in [ForBuiltin].
const (
	Divide    Name = "soft_divide"
	Remainder Name = "soft_remainder"
	// Fraction and Exponent give the members of frexp's result.
	Fraction Name = "soft_frexp_fraction"
	Exponent Name = "soft_frexp_exponent"
	// Narrow gives the bits of the nearest f16.
	Narrow Name = "soft_narrow"
	// MulHigh is written with u64, which a device need not have. Its calls must become one instruction.
	MulHigh Name = "mul_high"
)

// ForBuiltin names the function that stands for a builtin, or is empty.
var ForBuiltin = [sem.BuiltinCount]Name{
	sem.Cos: "soft_cos", sem.Exp: "soft_exp", sem.Exp2: "soft_exp2", sem.Ldexp: "soft_ldexp", sem.Log: "soft_log",
	sem.Log2: "soft_log2", sem.Pow: "soft_pow", sem.Sin: "soft_sin", sem.Sqrt: "soft_sqrt", sem.Tan: "soft_tan",
	sem.Tanh: "soft_tanh",
}

// Program gives the checked functions. It is shared, so it must not be changed.
var Program = sync.OnceValue(func() *sem.Program {
	program, list := check.Library(source(), check.Config{File: "softmath"})
	if program == nil {
		panic(fmt.Sprintf("softmath's own WGSL is refused: %+v", list))
	}
	return program
})

// Func finds a function of [Program].
func Func(name Name) *sem.Func {
	funcs := Program().Funcs
	return funcs[slices.IndexFunc(funcs, func(f *sem.Func) bool { return f.Name == string(name) })]
}

func source() (all string) {
	names, _ := fs.Glob(files, "*.wgsl") // embedded files cannot fail to be read
	for _, name := range names {
		text, _ := files.ReadFile(name)
		all += string(text)
	}
	return all
}
