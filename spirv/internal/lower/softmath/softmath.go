// Package softmath holds float functions as WGSL that the compiler links into a shader. They have no loops or memory.
//
// Those in the folder single are precise mode's. They take and give the bits of an f32, and use only 32-bit integer
// operations. No rounding mode, flushed denormal or rewrite by a driver can reach those, so every device gives the same
// bits.
//
// Those in the folder double are the functions of an f64 that Vulkan lacks. They take and give its bits as a vec2u, and
// use 32-bit integers and the +, - and * of normal f64 numbers, which a driver must not fuse or reorder.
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

//go:embed words.wgsl single double
var files embed.FS

// Name is the name of a function in the WGSL.
type Name string

// The functions of [Single] that are not in [ForBuiltin].
const (
	Divide    Name = "soft_divide"
	Remainder Name = "soft_remainder"
	// Fraction and Exponent give the members of frexp's result.
	Fraction Name = "soft_frexp_fraction"
	Exponent Name = "soft_frexp_exponent"
	// Narrow gives the bits of the nearest f16.
	Narrow Name = "soft_narrow"
)

// MulHigh is in both libraries. It is written with u64, which a device need not have, so its calls must become one
// instruction.
const MulHigh Name = "mul_high"

// ForBuiltin names the function of [Single] that stands for a builtin, or is empty.
var ForBuiltin = [sem.BuiltinCount]Name{
	sem.Cos: "soft_cos", sem.Exp: "soft_exp", sem.Exp2: "soft_exp2", sem.Ldexp: "soft_ldexp", sem.Log: "soft_log",
	sem.Log2: "soft_log2", sem.Pow: "soft_pow", sem.Sin: "soft_sin", sem.Sqrt: "soft_sqrt", sem.Tan: "soft_tan",
	sem.Tanh: "soft_tanh",
}

// ForDouble names the function of [Double] that stands for a builtin, or is empty.
var ForDouble = [sem.BuiltinCount]Name{
	sem.Acos: "f64_acos", sem.Acosh: "f64_acosh", sem.Asin: "f64_asin", sem.Asinh: "f64_asinh", sem.Atan: "f64_atan",
	sem.Atan2: "f64_atan2", sem.Atanh: "f64_atanh", sem.Cos: "f64_cos", sem.Cosh: "f64_cosh", sem.Exp: "f64_exp",
	sem.Exp2: "f64_exp2", sem.Log: "f64_log", sem.Log2: "f64_log2", sem.Pow: "f64_pow", sem.Sin: "f64_sin",
	sem.Sinh: "f64_sinh", sem.Tan: "f64_tan", sem.Tanh: "f64_tanh",
}

// Library is the functions for one float type.
type Library struct {
	// Program checks them at its first call. The result is shared, so it must not be changed.
	Program func() *sem.Program
}

// Single is for f32, and Double for f64.
var Single, Double = newLibrary("single"), newLibrary("double")

func newLibrary(folder string) *Library {
	return &Library{sync.OnceValue(func() *sem.Program {
		program, list := check.Library(source(folder), check.Config{File: "softmath"})
		if program == nil {
			panic(fmt.Sprintf("softmath's own WGSL is refused: %+v", list))
		}
		return program
	})}
}

// Func finds one of the functions.
func (l *Library) Func(name Name) *sem.Func {
	funcs := l.Program().Funcs
	return funcs[slices.IndexFunc(funcs, func(f *sem.Func) bool { return f.Name == string(name) })]
}

func source(folder string) (all string) {
	names, _ := fs.Glob(files, folder+"/*.wgsl") // embedded files cannot fail to be read
	for _, name := range append(names, "words.wgsl") {
		text, _ := files.ReadFile(name)
		all += string(text)
	}
	return all
}
