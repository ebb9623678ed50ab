package engine

import (
	"container/list"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/zeebo/blake3"

	"github.com/vkcompute/vkcompute/internal/diskcache"
	"github.com/vkcompute/vkcompute/internal/layout"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/spirv"
)

type cacheKey = [32]byte

// program is a compiled entry point with its pipeline.
type program struct {
	e   *Engine
	id  uint64
	key cacheKey
	// source is empty for precompiled SPIR-V.
	source   string
	options  spirv.Options
	pipeline *pipeline
	// hasEffect says that the kernel has a writable buffer or can trap.
	hasEffect bool
	layouts   []layoutCache // by binding
	// refs counts kernels, plans, the cache and the program whose variant this is.
	refs refCount
	// place is the program's entry in the cache's order, under the cache's lock.
	place *list.Element
	// variant is the same entry point for split grids and huge bindings, once one has needed it.
	variant atomic.Pointer[program]
}

// cacheKey covers all that decides the SPIR-V and the driver's code.
func (e *Engine) cacheKey(language, source string, options spirv.Options) cacheKey {
	var sidecar any
	if options.Sidecar != nil {
		sidecar, options.Sidecar = *options.Sidecar, nil
	}
	adapter := e.Adapter()
	adapter.Index = 0
	hasher := blake3.New()
	fmt.Fprintf(hasher, "%q %q %#v %#v %#v %v\n", language, diskcache.BuildID(), options, sidecar, adapter, e.vulkan.Robust)
	_, _ = hasher.WriteString(source) // a hash cannot fail
	return cacheKey(hasher.Sum(nil))
}

// deviceRecipe is for WGSL that is adapted to this device.
func (e *Engine) deviceRecipe(source string, options spirv.Options) recipe {
	options.Target, options.Constants = target.Seal(e.Tuning.Target), maps.Clone(options.Constants)
	return e.wgslRecipe(source, options)
}

// changedRecipe is for the same WGSL with other traits.
func (e *Engine) changedRecipe(source string, options spirv.Options, change func(*target.Traits)) recipe {
	traits := target.Open(options.Target)
	change(&traits)
	options.Target = target.Seal(traits)
	return e.wgslRecipe(source, options)
}

func (e *Engine) wgslRecipe(source string, options spirv.Options) recipe {
	return recipe{e.cacheKey("wgsl", source, options), source, options, func() (*spirv.Module, error) {
		e.counters.compilations.Add(1)
		return spirv.Compile(source, options)
	}}
}

// newProgram returns a program with one reference.
func (e *Engine) newProgram(r recipe, built *pipeline) *program {
	module := built.module
	if module.Launch == nil { // a variant would repeat them
		for _, warning := range module.Warnings {
			e.config.Logger.Warn("vkcompute: shader warning", "file", warning.File, "line", warning.Line, "message", warning.Message)
		}
	}
	p := &program{e: e, id: e.lastID.Add(1), key: r.key, source: r.source, options: r.options, pipeline: built,
		hasEffect: module.Sidecar != nil || slices.ContainsFunc(module.Bindings, func(b spirv.Binding) bool { return b.Writable }),
		layouts:   make([]layoutCache, len(module.Bindings))}
	p.refs.start()
	return p
}

// hostLaunched compiles a program's variant on first need.
func (c *call) hostLaunched(p *program) (*pipeline, error) {
	if p.variant.Load() == nil {
		variant, err := c.program(c.e.changedRecipe(p.source, p.options, func(t *target.Traits) { t.HostLaunch = true }))
		if err != nil {
			return nil, err
		}
		keepFirst(&p.variant, variant)
	}
	return p.variant.Load().pipeline, nil
}

// keepFirst moves the caller's reference to a program into a place, unless another goroutine has filled that.
func keepFirst(place *atomic.Pointer[program], p *program) {
	if !place.CompareAndSwap(nil, p) {
		p.release()
	}
}

func (p *program) release() {
	if !p.refs.release() {
		return
	}
	if variant := p.variant.Load(); variant != nil {
		variant.release()
	}
	if p.e.gate.enter() { // or else Close destroys it
		defer p.e.gate.leave()
		p.e.programs.forget(p)
		p.e.counters.unswept.Add(1)
		p.pipeline.destroy(p.e)
	}
}

func (p *program) bytes() int { return len(p.source) + p.pipeline.bytes() }

// layoutCache remembers the Go types that a binding has accepted.
type layoutCache struct {
	accepted atomic.Pointer[[]acceptedType]
}

type acceptedType struct {
	element reflect.Type
	several bool
}

func (c *layoutCache) check(binding *spirv.Binding, element reflect.Type, length int64) error {
	size := max(int64(element.Size()), 1)
	this := acceptedType{element, length > size}
	var known []acceptedType
	if list := c.accepted.Load(); list != nil {
		known = *list
	}
	if slices.Contains(known, this) {
		return nil
	}
	if err := layout.Check(*binding, element, int(length/size)); err != nil {
		return err
	}
	longer := append(slices.Clip(known), this)
	c.accepted.Store(&longer)
	return nil
}
