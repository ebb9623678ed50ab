package engine

import (
	"container/list"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zeebo/blake3"

	"github.com/vkcompute/vkcompute/internal/diskcache"
	"github.com/vkcompute/vkcompute/internal/layout"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

type cacheKey = [32]byte

// program is a compiled entry point with its pipelines.
type program struct {
	e   *Engine
	id  uint64
	key cacheKey
	// source is empty for precompiled SPIR-V.
	source  string
	options spirv.Options
	base    *pipeline
	// hasEffect says that the kernel has a writable buffer or can trap.
	hasEffect bool
	layouts   []layoutCache // by binding
	// refs counts kernels, plans and the cache.
	refs refCount
	// place is the program's entry in the cache's order, under the cache's lock.
	place *list.Element

	mu      sync.Mutex // guards variant
	variant *pipeline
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

// compile returns a program with a reference for the caller.
func (e *Engine) compile(source string, options spirv.Options) (*program, error) {
	options.Target, options.Constants = target.Seal(e.Tuning.Target), maps.Clone(options.Constants)
	return e.cachedProgram(e.cacheKey("wgsl", source, options), source, options, e.compiler(source, options))
}

func (e *Engine) compiler(source string, options spirv.Options) func() (*spirv.Module, error) {
	return func() (*spirv.Module, error) {
		e.counters.compilations.Add(1)
		return spirv.Compile(source, options)
	}
}

func (e *Engine) cachedProgram(key cacheKey, source string, options spirv.Options, translate func() (*spirv.Module, error)) (*program, error) {
	if p := e.programs.find(key); p != nil {
		return p, nil
	}
	base, err := e.buildPipeline(key, translate)
	if err != nil {
		return nil, err
	}
	module := base.module
	for _, warning := range module.Warnings {
		e.config.Logger.Warn("vkcompute: shader warning", "file", warning.File, "line", warning.Line, "message", warning.Message)
	}
	p := &program{e: e, id: e.lastID.Add(1), key: key, source: source, options: options, base: base,
		hasEffect: module.Sidecar != nil || slices.ContainsFunc(module.Bindings, func(b spirv.Binding) bool { return b.Writable }),
		layouts:   make([]layoutCache, len(module.Bindings))}
	p.refs.start()
	e.programs.insert(p)
	return p, nil
}

// buildPipeline translates only what the disk cache lacks.
func (e *Engine) buildPipeline(key cacheKey, translate func() (*spirv.Module, error)) (*pipeline, error) {
	entry, cached := e.disk.Get(key)
	if !cached || entry.Module == nil {
		module, err := translate()
		if err != nil {
			return nil, compileError(err)
		}
		entry, cached = diskcache.Entry{Module: module}, false
	}
	if err := e.admitModule(entry.Module); err != nil {
		return nil, err
	}
	keep := !cached && e.config.CacheDir != ""
	p, driverData, err := e.newPipeline(entry.Module, entry.Pipeline, keep)
	if err == nil && keep {
		e.disk.Put(key, diskcache.Entry{Module: entry.Module, Pipeline: driverData})
	}
	return p, err
}

func compileError(err error) error {
	refusal := &vkerr.Error{Code: vkerr.CodeCompileFailed, Message: err.Error() + "\n", Fix: "correct the shader", Err: err}
	if _, isDiagnostics := errors.AsType[*spirv.Error](err); !isDiagnostics {
		if message, fix, hasFix := strings.Cut(err.Error(), ". Fix: "); hasFix {
			refusal.Message, refusal.Fix = message, fix
		}
	}
	return refusal
}

// hostLaunched compiles the variant for split grids and huge bindings, on first need.
func (p *program) hostLaunched() (*pipeline, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.variant != nil {
		return p.variant, nil
	}
	options, traits := p.options, target.Open(p.options.Target)
	traits.HostLaunch = true
	options.Target = target.Seal(traits)
	var err error
	p.variant, err = p.e.buildPipeline(p.e.cacheKey("wgsl", p.source, options), p.e.compiler(p.source, options))
	return p.variant, err
}

func (p *program) release() {
	if p.refs.release() {
		p.e.programs.destroy(p)
	}
}

func (p *program) bytes() int { return len(p.source) + p.base.bytes() }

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
