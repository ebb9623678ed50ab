package spirv

import (
	"io/fs"
	"math/big"

	"github.com/vkcompute/vkcompute/internal/target"
)

// Options says how to compile. The zero value compiles the only compute entry point in default mode.
type Options struct {
	// File names the source in diagnostics and traps. The default is "shader.wgsl".
	File string
	// Root is the file system in which the source has the path File, for imports that start with package or super.
	// They start from the folder that the nearest wesl.toml names, or else from the file's own.
	Root fs.FS
	// Packages holds the other packages that imports may name. Each has its modules at its top, or a wesl.toml there.
	Packages map[string]fs.FS
	// Defines sets the flags that @if tests, and the values of constants::NAME. A value is true, false or a number as
	// WGSL spells it, and "" is true. A flag is true if it is here and not false.
	Defines map[string]string
	// Entry picks the compute entry point. It may be empty when there is only one.
	Entry string
	// Constants sets overrides, by name or by decimal @id, and likewise the specialisation constants of SPIR-V.
	Constants map[string]float64
	// Integers does the same exactly, which a float64 cannot from 2^53 on. A name that is in both has this value.
	Integers map[string]*big.Int
	// Strict accepts only what the WGSL specification does. It refuses naga's dialect and the trap builtins.
	Strict bool
	// Checked makes a bad index or texel, a zero divisor or a loop past its budget trap.
	Checked bool
	// LoopBudget is how many passes one run of a loop may make in checked mode. The default is 1<<24.
	LoopBudget uint32
	// Finite makes a trap of a NaN that is loaded or made, and of an infinity that is made from finite operands.
	Finite bool
	// Races makes a trap of a data race. Only package vkcompute can run such code, which needs [Module.Shadow].
	Races bool
	// Precise keeps float arithmetic as it is written, with its NaN, infinities and signed zeros. Division, sqrt, pow,
	// exp, log, sin, cos, tan and tanh follow package math, and give the same bits on every device.
	Precise bool
	// Sidecar is where the shader declares its own trap sidecar.
	// When nil, a storage variable named vyre_wgpu_trap_sidecar is taken to be it.
	Sidecar *Slot
	// Target is how package vkcompute adapts the code to a driver. Without it, the code is for any Vulkan 1.1 device.
	Target target.Sealed
}
