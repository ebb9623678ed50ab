package vkcompute

import (
	"context"
	"io/fs"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/results"
	"github.com/vkcompute/vkcompute/internal/sealed"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Kernel is a compute entry point that is ready to run. It lives until it or its device is closed.
type Kernel sealed.Box[*programs.Kernel]

// Compile makes a kernel from WGSL. Compiling the same again is answered from a cache, in memory or on disk.
// If the source is refused, the error holds a *[spirv.Error].
func (d *Device) Compile(source string, options ...KernelOption) (*Kernel, error) {
	return d.CompileContext(context.Background(), source, options...)
}

// CompileContext is [Device.Compile] with a context that ends the wait. A compile that has begun goes on into the cache.
func (d *Device) CompileContext(ctx context.Context, source string, options ...KernelOption) (*Kernel, error) {
	s := d.wgslSettings(options)
	return newKernel(d.current().Compile(ctx, source, s.Options, s.tags))
}

// CompileFS is [Device.Compile] for the shader at a path in a file system, such as an [embed.FS], from which it may
// import other files. docs/imports.md says how they are found. They are read on every call, so a changed file is seen.
func (d *Device) CompileFS(ctx context.Context, fsys fs.FS, path string, options ...KernelOption) (*Kernel, error) {
	if fsys == nil {
		return nil, &vkerr.ArgumentError{Name: "fsys", Problem: "it is nil", Fix: "pass an embed.FS, or a folder from os.DirFS"}
	}
	source, err := fs.ReadFile(fsys, path)
	if err != nil {
		return nil, &vkerr.Error{Code: vkerr.CodeCompileFailed, Message: "cannot read the shader: " + err.Error(), Err: err,
			Fix: "give its whole path within the file system, with forward slashes and no leading ./"}
	}
	s := d.wgslSettings(options)
	s.Root, s.File = fsys, path
	return newKernel(d.current().Compile(ctx, string(source), s.Options, s.tags))
}

// Load makes a kernel from the contents of a .spv file; see docs/spirv.md. [WithConstant] sets its specialisation
// constants. The code must be valid and check its own bounds, and its grid must be within the device's limits.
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
	handle := Kernel(sealed.Of(kernel))
	return &handle, nil
}

// Module describes the kernel: its bindings, workgroup size, warnings and SPIR-V. It is shared; do not change it.
// A nil kernel has none.
func (k *Kernel) Module() *spirv.Module {
	if k.handle() == nil {
		return nil
	}
	return k.handle().Program.Module
}

// Run dispatches the kernel, waits for it and fills the output slices and images. It needs an argument for each binding
// that the entry point uses. If the kernel traps, the error is a *trapsidecar.Error and the outputs are untouched.
func (k *Kernel) Run(ctx context.Context, grid Grid, args ...Arg) error {
	if k.handle() == nil {
		return programs.ErrNilKernel
	}
	work := plan.BorrowWork()
	defer work.GiveBack()
	addDispatch(work, k, &grid, args)
	return engine.OfKernel(k.handle()).Run(ctx, work)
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
	return asPending(engine.OfKernel(k.handle()).Start(ctx, work))
}

// Close lets go of the kernel. Work in flight and recordings keep what they need. Closing twice is safe.
func (k *Kernel) Close() {
	if k.handle() != nil {
		k.handle().Close()
	}
}

func (k *Kernel) handle() *programs.Kernel {
	if k == nil {
		return nil
	}
	return *(*sealed.Box[*programs.Kernel])(k).Open()
}

func addDispatch(work *plan.Work, k *Kernel, grid *Grid, args []Arg) {
	work.Dispatch(k.handle(), &grid.grid)
	for i := range args {
		work.Bind(args[i].open())
	}
}

func asPending(p *results.Pending, err error) (*readback.Pending, error) {
	return (*readback.Pending)(p), err
}
