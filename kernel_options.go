package vkcompute

import (
	"fmt"
	"io/fs"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/spirv"
)

// KernelOption changes how a kernel is compiled or loaded.
type KernelOption struct {
	apply func(*kernelSettings)
}

type kernelSettings struct {
	spirv.Options
	tags []string
}

// WithCompilerOptions sets all of the compiler's options from one value. It replaces what earlier options in the same
// call have set, so pass it first. Target is ignored, since the device chooses that.
func WithCompilerOptions(options spirv.Options) KernelOption {
	return KernelOption{func(s *kernelSettings) {
		s.Options = options
		s.Constants, s.Integers, s.Target = maps.Clone(options.Constants), maps.Clone(options.Integers), spirv.Options{}.Target
		s.Packages, s.Defines = maps.Clone(options.Packages), maps.Clone(options.Defines)
	}}
}

// WithEntry picks the entry point. It is needed only if there are several.
func WithEntry(name string) KernelOption {
	return KernelOption{func(s *kernelSettings) { s.Entry = name }}
}

// WithFile names the source in errors and traps. The default is "shader.wgsl".
func WithFile(name string) KernelOption {
	return KernelOption{func(s *kernelSettings) { s.File = name }}
}

// WithConstant sets an override, by its name or its decimal @id, or likewise a specialisation constant of loaded SPIR-V.
// A bool is 0 or 1. A float64 rounds integers from 2^53 on: give those to [WithIntegerConstant].
func WithConstant(name string, value float64) KernelOption {
	return KernelOption{func(s *kernelSettings) {
		put(&s.Constants, name, value)
		delete(s.Integers, name)
	}}
}

// WithIntegerConstant is like [WithConstant], but keeps an integer exact. Use it for an i64 or u64 override.
func WithIntegerConstant[T ~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64](name string, value T) KernelOption {
	exact := new(big.Int).SetUint64(uint64(value))
	if value < 0 {
		exact.SetInt64(int64(value))
	}
	return KernelOption{func(s *kernelSettings) { put(&s.Integers, name, exact) }}
}

// WithPackage lets the shader write "import name::..." to import from a file system. The package's modules are the
// files at the top of fsys, or in the folder that a wesl.toml there names. To publish a WGSL package from a Go module,
// export an embed.FS.
func WithPackage(name string, fsys fs.FS) KernelOption {
	return KernelOption{func(s *kernelSettings) { put(&s.Packages, name, fsys) }}
}

// WithDefine defines a name for the shader's conditions and constants. @if(NAME) holds unless the value is false, and
// constants::NAME gives the value. The value is a bool, a number, or a string that spells a WGSL number, such as "4u".
func WithDefine(name string, value any) KernelOption {
	text := fmt.Sprint(value)
	if reflect.ValueOf(value).CanFloat() && !strings.ContainsAny(text, ".e") {
		text += ".0" // or it would be an integer
	}
	return KernelOption{func(s *kernelSettings) { put(&s.Defines, name, text) }}
}

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// WithChecks compiles in checked mode, where a bad index, a zero divisor or a loop past its budget traps with its
// source position. Otherwise a bad load gives zero and a bad store does nothing.
func WithChecks() KernelOption { return KernelOption{func(s *kernelSettings) { s.Checked = true }} }

// WithLoopBudget sets how many passes one run of a loop may make in checked mode. The default is 1<<24.
func WithLoopBudget(passes uint32) KernelOption {
	return KernelOption{func(s *kernelSettings) { s.LoopBudget = passes }}
}

// WithFiniteChecks traps at the first operation that makes a NaN, or makes an infinity from finite operands, and at the
// first load of a NaN from a buffer. The error has the line and the operands.
func WithFiniteChecks() KernelOption {
	return KernelOption{func(s *kernelSettings) { s.Finite = true }}
}

// WithRaceChecks traps if two invocations of one dispatch touch the same workgroup or storage memory, at least one writes,
// and no barrier orders them. The error names both accesses. docs/races.md has the cost, and what it cannot see.
func WithRaceChecks() KernelOption {
	return KernelOption{func(s *kernelSettings) { s.Races = true }}
}

// WithPrecise compiles in precise mode, where float arithmetic is neither reordered nor fused, and keeps NaN, infinities
// and signed zeros. Division, sqrt, pow, exp, log, sin, cos, tan and tanh follow package math over their whole domain,
// and give the same bits on every device. docs/precision.md has the bounds and the cost.
func WithPrecise() KernelOption { return KernelOption{func(s *kernelSettings) { s.Precise = true }} }

// WithStrict accepts only what the WGSL specification does.
func WithStrict() KernelOption { return KernelOption{func(s *kernelSettings) { s.Strict = true }} }

// WithSidecar says where the shader declares its own trap sidecar.
// By default, a variable named vyre_wgpu_trap_sidecar is taken to be it.
func WithSidecar(slot spirv.Slot) KernelOption {
	return KernelOption{func(s *kernelSettings) { s.Sidecar = &slot }}
}

// WithTrapTags names the codes, from 1, that the shader writes to its own sidecar.
func WithTrapTags(tags ...string) KernelOption {
	return KernelOption{func(s *kernelSettings) { s.tags = tags }}
}

func kernelSettingsOf(options []KernelOption) (s kernelSettings) {
	for _, option := range options {
		if option.apply != nil {
			option.apply(&s)
		}
	}
	return s
}

// wgslSettings adds the options that the device has for all its kernels.
func (d *Device) wgslSettings(options []KernelOption) kernelSettings {
	if d != nil {
		options = append(slices.Clip(options), d.kernelOptions...)
	}
	return kernelSettingsOf(options)
}
