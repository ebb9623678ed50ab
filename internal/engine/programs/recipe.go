package programs

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/zeebo/blake3"

	"github.com/vkcompute/vkcompute/internal/diskcache"
	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

type cacheKey = [32]byte

// recipe says how to make a program.
type recipe struct {
	key cacheKey
	// source is empty for precompiled SPIR-V.
	source  string
	options spirv.Options
	// translate may run after the call that gave it has returned, so it must own what it reads.
	translate func() (*spirv.Module, error)
}

// cacheKey covers all that decides the SPIR-V and the driver's code.
func (c *Cache) cacheKey(language, source string, options spirv.Options) cacheKey {
	var sidecar any
	if options.Sidecar != nil {
		sidecar, options.Sidecar = *options.Sidecar, nil
	}
	constants := override.Merge(options.Constants, options.Integers)
	options.Constants, options.Integers = nil, nil
	adapter := *c.device.Adapter
	adapter.Index, adapter.DeviceUUID = 0, [16]byte{} // cards of one model share their kernels
	hasher := blake3.New()
	fmt.Fprintf(hasher, "%q %q %#v %#v %#v %v\n", language, diskcache.BuildID(), options, sidecar, adapter, c.device.Vulkan.Robust)
	fmt.Fprintf(hasher, "%q\n", constants)
	_, _ = hasher.WriteString(source) // a hash cannot fail
	return cacheKey(hasher.Sum(nil))
}

// deviceRecipe is for WGSL that is adapted to this device.
func (c *Cache) deviceRecipe(source string, options spirv.Options) recipe {
	options.Target = target.Seal(c.device.Tuning.Target)
	return c.wgslRecipe(source, owned(options))
}

// owned copies what the caller could change once its call has returned.
func owned(options spirv.Options) spirv.Options {
	options.Constants, options.Integers = override.Split(override.Merge(options.Constants, options.Integers))
	return options
}

// changedRecipe is for the same WGSL with other traits.
func (c *Cache) changedRecipe(source string, options spirv.Options, change func(*target.Traits)) recipe {
	traits := target.Open(options.Target)
	change(&traits)
	options.Target = target.Seal(traits)
	return c.wgslRecipe(source, options)
}

func (c *Cache) wgslRecipe(source string, options spirv.Options) recipe {
	return recipe{c.cacheKey("wgsl", source, options), source, options, func() (*spirv.Module, error) {
		c.compilations.Add(1)
		return spirv.Compile(source, options)
	}}
}

// module translates. A panic becomes an error, since no caller could recover from one on the build's goroutine.
func (r *recipe) module() (module *spirv.Module, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = &vkerr.Error{Code: vkerr.CodeCompileFailed, Message: fmt.Sprintf("the compiler failed: %v\n%s", fault, debug.Stack()),
				Fix: "report this as a bug, with the shader"}
		}
	}()
	if module, err = r.translate(); err != nil {
		return nil, r.refusal(err)
	}
	return module, nil
}

func (r *recipe) refusal(err error) error {
	refusal := shaderRefusal(err)
	if _, isDiagnostics := errors.AsType[*spirv.Error](err); !isDiagnostics && r.source == "" {
		refusal.Message, refusal.Fix = remedy.Split(err)
	}
	return refusal
}

func shaderRefusal(err error) *vkerr.Error {
	return &vkerr.Error{Code: vkerr.CodeCompileFailed, Message: err.Error() + "\n", Fix: remedy.ForShader(err), Err: err}
}
