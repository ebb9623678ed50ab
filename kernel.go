package vkcompute

import (
	"context"
	"maps"
	"math/big"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/results"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/spirv"
)

// Kernel is a compute entry point that is ready to run. It lives until it or its device is closed.
type Kernel struct {
	kernel *programs.Kernel
}

// KernelOption changes how a kernel is compiled or loaded.
type KernelOption struct {
	apply func(*kernelSettings)
}

type kernelSettings struct {
	spirv.Options
	tags []string
}

// WithCompilerOptions sets all of the compiler's options at once, in place of any given before it. Their Target is
// ignored, since the device chooses that.
func WithCompilerOptions(options spirv.Options) KernelOption {
	return KernelOption{func(s *kernelSettings) {
		s.Options = options
		s.Constants, s.Integers, s.Target = maps.Clone(options.Constants), maps.Clone(options.Integers), spirv.Options{}.Target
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

// WithIntegerConstant is [WithConstant] with an exact value, for an override of 64 bits.
func WithIntegerConstant[T ~int | ~int64 | ~uint | ~uint64](name string, value T) KernelOption {
	exact := new(big.Int).SetUint64(uint64(value))
	if value < 0 {
		exact.SetInt64(int64(value))
	}
	return KernelOption{func(s *kernelSettings) { put(&s.Integers, name, exact) }}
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

// Compile makes a kernel from WGSL. Compiling the same again is answered from a cache, in memory or on disk.
// If the source is refused, the error holds a *[spirv.Error].
func (d *Device) Compile(source string, options ...KernelOption) (*Kernel, error) {
	return d.CompileContext(context.Background(), source, options...)
}

// CompileContext is [Device.Compile] with a context that ends the wait. A compile that has begun goes on into the cache.
func (d *Device) CompileContext(ctx context.Context, source string, options ...KernelOption) (*Kernel, error) {
	s := kernelSettingsOf(options)
	return newKernel(d.current().Compile(ctx, source, s.Options, s.tags))
}

// Load makes a kernel from the contents of a .spv file. The code runs as it is: it must be valid for Vulkan 1.1 and
// check its own bounds, and its grid must be within the device's limits.
func (d *Device) Load(code []byte, options ...KernelOption) (*Kernel, error) {
	return d.LoadContext(context.Background(), code, options...)
}

// LoadContext is [Device.Load] with a context that ends the wait, as in [Device.CompileContext].
func (d *Device) LoadContext(ctx context.Context, code []byte, options ...KernelOption) (*Kernel, error) {
	s := kernelSettingsOf(options)
	return newKernel(d.current().Load(ctx, code, s.Options, s.tags))
}

func newKernel(kernel *programs.Kernel, err error) (*Kernel, error) {
	if err != nil {
		return nil, err
	}
	return &Kernel{kernel}, nil
}

// Module describes the kernel: its bindings, workgroup size, warnings and SPIR-V. It is shared; do not change it.
// A nil kernel has none.
func (k *Kernel) Module() *spirv.Module {
	if k.handle() == nil {
		return nil
	}
	return k.kernel.Program.Module
}

// Run dispatches the kernel, waits for it and fills the output slices. It needs an argument for each binding that the
// entry point uses. If the kernel traps, the error is a *trapsidecar.Error and the slices are untouched.
func (k *Kernel) Run(ctx context.Context, grid Grid, args ...Arg) error {
	if k.handle() == nil {
		return programs.ErrNilKernel
	}
	work := plan.BorrowWork()
	defer work.GiveBack()
	addDispatch(work, k, &grid, args)
	return engine.OfKernel(k.kernel).Run(ctx, work)
}

// Start is Run without the wait. It has read the inputs when it returns; the outputs are written by an await.
// It blocks only while the device has too much to do already, and ctx bounds only that.
func (k *Kernel) Start(ctx context.Context, grid Grid, args ...Arg) (*readback.Pending, error) {
	if k.handle() == nil {
		return nil, programs.ErrNilKernel
	}
	work := plan.BorrowWork()
	defer work.GiveBack()
	addDispatch(work, k, &grid, args)
	return asPending(engine.OfKernel(k.kernel).Start(ctx, work))
}

// Close lets go of the kernel. Work in flight and recordings keep what they need. Closing twice is safe.
func (k *Kernel) Close() {
	if k.handle() != nil {
		k.kernel.Close()
	}
}

func (k *Kernel) handle() *programs.Kernel {
	if k == nil {
		return nil
	}
	return k.kernel
}

func addDispatch(work *plan.Work, k *Kernel, grid *Grid, args []Arg) {
	work.Dispatch(k.handle(), &grid.grid)
	for i := range args {
		work.Bind(&args[i].arg)
	}
}

func asPending(p *results.Pending, err error) (*readback.Pending, error) {
	return (*readback.Pending)(p), err
}
