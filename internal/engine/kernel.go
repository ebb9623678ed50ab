package engine

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// ErrNilKernel is the refusal of a kernel that was never made.
var ErrNilKernel = &vkerr.ArgumentError{Name: "kernel", Problem: "it is nil", Fix: "pass a kernel from Device.Compile or Device.Load"}

// Kernel is a caller's handle on a program, which other handles and the cache may share.
type Kernel struct {
	program *program
	id      uint64
	// tags names the trap codes that the shader writes itself.
	tags   []string
	closed atomic.Bool
}

// Compile makes a kernel from WGSL.
func (e *Engine) Compile(source string, options spirv.Options, tags []string) (*Kernel, error) {
	return e.CompileContext(context.Background(), source, options, tags)
}

// CompileContext is Compile for a caller who has a context.
func (e *Engine) CompileContext(ctx context.Context, source string, options spirv.Options, tags []string) (*Kernel, error) {
	return e.newKernel(ctx, tags, e.deviceRecipe(source, options))
}

// Load makes a kernel from SPIR-V. Of the options, only Entry and Sidecar apply.
func (e *Engine) Load(code []byte, options spirv.Options, tags []string) (*Kernel, error) {
	if len(options.Constants) > 0 || options.Checked || options.Precise || options.Strict || options.LoopBudget != 0 {
		return nil, &vkerr.ArgumentError{Name: "options", Problem: "constants, checks, precise mode and strict mode act when WGSL is compiled, and this is SPIR-V",
			Fix: "give them to the compiler that made it, or compile the WGSL here"}
	}
	owned := string(code)
	return e.newKernel(context.Background(), tags, recipe{key: e.cacheKey("spirv", owned, options), options: options,
		translate: func() (*spirv.Module, error) { return loadModule([]byte(owned), options) }})
}

func (e *Engine) newKernel(ctx context.Context, tags []string, r recipe) (*Kernel, error) {
	c, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer c.end()
	e.sweep()
	p, err := c.program(r)
	if err != nil {
		return nil, err
	}
	if len(tags) > 0 && p.pipeline.module.Sidecar == nil {
		p.release()
		return nil, &vkerr.Error{Code: vkerr.CodeCompileFailed, Message: "trap tags were given, and the kernel has no trap sidecar",
			Fix: "name the sidecar's slot, or call its variable vyre_wgpu_trap_sidecar"}
	}
	return &Kernel{program: p, id: e.lastID.Add(1), tags: slices.Clone(tags)}, nil
}

// loadModule reflects on SPIR-V, taking the binding at options.Sidecar for the sidecar.
func loadModule(code []byte, options spirv.Options) (*spirv.Module, error) {
	module, err := spirv.Load(code, options.Entry)
	if err != nil || options.Sidecar == nil || module.Sidecar != nil && *module.Sidecar == *options.Sidecar {
		return module, err
	}
	at := slices.IndexFunc(module.Bindings, func(b spirv.Binding) bool {
		return b.Slot == *options.Sidecar && b.Space == spirv.Storage && b.Writable
	})
	if at < 0 || module.Sidecar != nil {
		return nil, fmt.Errorf("group %d, binding %d cannot be the trap sidecar. Fix: name a writable storage buffer of a module that has no other sidecar",
			options.Sidecar.Group, options.Sidecar.Binding)
	}
	module.Sidecar, module.Bindings = options.Sidecar, slices.Delete(module.Bindings, at, at+1)
	return module, nil
}

// Engine is the generation that made the kernel.
func (k *Kernel) Engine() *Engine { return k.program.e }

// Module is shared, and must not be changed.
func (k *Kernel) Module() *spirv.Module { return k.program.pipeline.module }

// Close ends the handle. Plans that use the program keep it.
func (k *Kernel) Close() {
	if k.closed.CompareAndSwap(false, true) {
		k.program.release()
	}
}

func (k *Kernel) closedError() error {
	return &vkerr.HandleError{Kind: "kernel", Owner: k.program.e.generation, ID: k.id, Reason: vkerr.Freed}
}
