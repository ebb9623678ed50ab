package programs

import (
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// ErrNilKernel is the refusal of a kernel that was never made.
var ErrNilKernel = &vkerr.ArgumentError{Name: "kernel", Problem: "it is nil", Fix: "pass a kernel from Device.Compile or Device.Load"}

// Kernel is a caller's handle on a program, which other handles and the cache may share.
type Kernel struct {
	ID      uint64
	Program *Program
	// Tags names the trap codes that the shader writes itself.
	Tags []string

	closed atomic.Bool
}

// Compile makes a kernel from WGSL. Its imports are read at once, so that the cache's key covers them.
func (c *Cache) Compile(call *device.Call, source string, options spirv.Options, tags []string) (*Kernel, error) {
	if links(options) {
		linked, err := spirv.Link(source, options)
		if err != nil {
			return nil, shaderRefusal(err)
		}
		source, options.Root, options.Packages, options.Defines = linked, nil, nil, nil
	}
	return c.newKernel(call, tags, c.deviceRecipe(source, options))
}

func links(options spirv.Options) bool {
	return options.Root != nil || options.Packages != nil || options.Defines != nil
}

// Load makes a kernel from SPIR-V. Of the options, only Entry, the constants and Sidecar apply.
func (c *Cache) Load(call *device.Call, code []byte, options spirv.Options, tags []string) (*Kernel, error) {
	if options.Checked || options.Finite || options.Races || options.Precise || options.Strict || options.LoopBudget != 0 || len(options.Packages)+len(options.Defines) > 0 {
		return nil, &vkerr.ArgumentError{Name: "options",
			Problem: "checks, precise mode, strict mode, packages and defines act when WGSL is compiled, and this is SPIR-V",
			Fix:     "give them to the compiler that made it, or compile the WGSL here"}
	}
	options.Root, options.Packages, options.Defines = nil, nil, nil
	text, options := string(code), owned(options)
	return c.newKernel(call, tags, recipe{key: c.cacheKey("spirv", text, options), options: options,
		translate: func() (*spirv.Module, error) { return loadModule([]byte(text), options) }})
}

func (c *Cache) newKernel(call *device.Call, tags []string, r recipe) (*Kernel, error) {
	p, err := c.program(call, r)
	if err != nil {
		return nil, err
	}
	if len(tags) > 0 && p.Module.Sidecar == nil {
		p.Unpin()
		return nil, &vkerr.Error{Code: vkerr.CodeCompileFailed, Message: "trap tags were given, and the kernel has no trap sidecar",
			Fix: "name the sidecar's slot, or call its variable vyre_wgpu_trap_sidecar"}
	}
	return &Kernel{Program: p, Tags: slices.Clone(tags), ID: c.device.NewID()}, nil
}

// loadModule reflects on SPIR-V, taking the binding at options.Sidecar for the sidecar.
func loadModule(code []byte, options spirv.Options) (*spirv.Module, error) {
	module, err := spirv.LoadWith(code, options)
	if err != nil || options.Sidecar == nil || module.Sidecar != nil && *module.Sidecar == *options.Sidecar {
		return module, err
	}
	at := slices.IndexFunc(module.Bindings, func(b spirv.Binding) bool {
		return b.Slot == *options.Sidecar && b.Space == spirv.Storage && b.Writable
	})
	if at < 0 || module.Sidecar != nil {
		return nil, remedy.Errorf("name a writable storage buffer of a module that has no other sidecar",
			"group %d, binding %d cannot be the trap sidecar", options.Sidecar.Group, options.Sidecar.Binding)
	}
	module.Sidecar, module.Bindings = options.Sidecar, slices.Delete(module.Bindings, at, at+1)
	return module, nil
}

// Device is the generation that made the kernel.
func (k *Kernel) Device() *device.Device { return k.Program.device }

// UsableOn refuses a kernel that is nil, closed, or of another generation.
func (k *Kernel) UsableOn(generation uint64) error {
	switch {
	case k == nil:
		return ErrNilKernel
	case k.Device().Generation != generation:
		return k.Device().Foreign("kernel", k.ID)
	case k.closed.Load():
		return &vkerr.HandleError{Kind: "kernel", Owner: generation, ID: k.ID, Reason: vkerr.Freed}
	}
	return nil
}

// CloseWhenDropped leaves the handle to the garbage collector, for an owner that cannot know which batches name it.
// Close must not be called too.
func (k *Kernel) CloseWhenDropped() { runtime.AddCleanup(k, (*Program).Unpin, k.Program) }

// Close ends the handle. Plans that have pinned the program keep it.
func (k *Kernel) Close() {
	if k.closed.CompareAndSwap(false, true) {
		k.Program.Unpin()
	}
}
