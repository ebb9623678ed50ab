package programs

import (
	"runtime"

	"github.com/vkcompute/vkcompute/internal/diskcache"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/spirv"
)

// build is a program in the making. A driver's compiler cannot be interrupted, so it runs on a goroutine of its own,
// and calls wait for it as they would for the device. A build that they all give up on still ends in the cache.
type build struct {
	done chan struct{}

	// The cache's lock guards the rest. When the build ends, it gives each of its waiters a reference to the program.
	waiters int
	program *Program
	err     error
}

// newBuildTokens bounds the builds that run at once, since each blocks a thread.
func newBuildTokens() chan struct{} {
	tokens := make(chan struct{}, runtime.GOMAXPROCS(0))
	for range cap(tokens) {
		tokens <- struct{}{}
	}
	return tokens
}

// program returns a recipe's program with a reference for the caller. Calls that want the same one share its build.
func (c *Cache) program(call *device.Call, r recipe) (*Program, error) {
	p, b := c.find(r.key)
	if p == nil && b == nil {
		if err := call.Block(c.buildTokens); err != nil {
			return nil, whileCompiling(err)
		}
		var isNew bool
		if p, b, isNew = c.findOrStart(r.key); isNew {
			c.startBuild(call, r, b)
		} else {
			c.buildTokens <- struct{}{}
		}
	}
	if p != nil {
		return p, nil
	}
	if err := call.Block(b.done); err != nil && c.stopWaiting(b) {
		return nil, whileCompiling(err)
	}
	return b.program, b.err
}

func whileCompiling(err error) error {
	return device.WhileWaitingFor(err, "a kernel to compile",
		"allow more time with WithTimeout or the context's deadline, or call again, as a compile that has begun goes on")
}

// startBuild takes over a build token.
func (c *Cache) startBuild(call *device.Call, r recipe, b *build) {
	call.Go(func() {
		defer func() { c.buildTokens <- struct{}{} }()
		p, err := c.build(r)
		if err == nil {
			p.key, p.source, p.options, p.Precompiled = r.key, r.source, r.options, r.source == ""
			c.logWarnings(p.Module)
		}
		c.finish(r.key, b, p, err)
	})
}

func (c *Cache) logWarnings(module *spirv.Module) {
	if module.Launch != nil { // a variant would repeat them
		return
	}
	for _, warning := range module.Warnings {
		c.device.Logger.Warn("vkcompute: shader warning", "file", warning.File, "line", warning.Line, "message", warning.Message)
	}
}

// build translates only what the disk cache lacks.
func (c *Cache) build(r recipe) (*Program, error) {
	entry, cached := c.disk.Get(r.key)
	if !cached || entry.Module == nil {
		module, err := r.module()
		if err != nil {
			return nil, err
		}
		entry, cached = diskcache.Entry{Module: module}, false
	}
	adapter := c.device.Adapter
	p, code := Describe(c.device, entry.Module)
	if !p.Bindings.holdsTables(entry.Module, &adapter.Limits) {
		// Constants in the code may be slow to compile, but need no binding.
		return c.build(c.changedRecipe(r.source, r.options, func(t *target.Traits) { t.HostTablesAbove = 0 }))
	}
	if err := p.checkTextures(); err != nil {
		return nil, err
	}
	if err := checkFits(adapter, entry.Module, p.Bindings); err != nil {
		return nil, err
	}
	p.cache = c
	keep := !cached && c.hasDisk
	driverData, err := p.realise(code, stageFor(c.device, code, r.source == ""), entry.Pipeline, keep)
	if err != nil {
		return nil, err
	}
	if keep {
		c.disk.Put(r.key, diskcache.Entry{Module: entry.Module, Pipeline: driverData})
	}
	return p, nil
}
