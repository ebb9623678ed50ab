package engine

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/vkcompute/vkcompute/internal/diskcache"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// recipe says how to make a program.
type recipe struct {
	key cacheKey
	// source is empty for precompiled SPIR-V.
	source  string
	options spirv.Options
	// translate may run after the call that gave it has returned, so it must own what it reads.
	translate func() (*spirv.Module, error)
}

// build is a program in the making. A driver's compiler cannot be interrupted, so it runs on a goroutine of its own,
// and calls wait for it as they would for the device. A build that they all give up on still ends in the cache.
type build struct {
	done chan struct{}

	// The cache's lock guards the rest. When the build ends, it gives each of its waiters a reference to the program.
	waiters int
	program *program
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
func (c *call) program(r recipe) (*program, error) {
	e := c.e
	p, b := e.programs.find(r.key)
	if p == nil && b == nil {
		if err := c.block(e.buildTokens); err != nil {
			return nil, whileCompiling(err)
		}
		var isNew bool
		if p, b, isNew = e.programs.findOrStart(r.key); isNew {
			e.gate.share()
			go e.runBuild(r, b)
		} else {
			e.buildTokens <- struct{}{}
		}
	}
	if p != nil {
		return p, nil
	}
	if err := c.block(b.done); err != nil && e.programs.stopWaiting(b) {
		return nil, whileCompiling(err)
	}
	return b.program, b.err
}

func whileCompiling(err error) error {
	timeout, timedOut := errors.AsType[*vkerr.TimeoutError](err)
	if !timedOut {
		return err
	}
	return &vkerr.Error{Code: vkerr.CodeOf(err), Err: err,
		Message: fmt.Sprintf("timed out after %v waiting for a kernel to compile", timeout.Waited.Round(time.Microsecond)),
		Fix:     "allow more time with WithTimeout or the context's deadline, or call again, as a compile that has begun goes on"}
}

// runBuild holds a build token, and a place inside the gate so that Close destroys nothing under it.
func (e *Engine) runBuild(r recipe, b *build) {
	defer e.gate.leave()
	defer func() { e.buildTokens <- struct{}{} }()
	var p *program
	base, err := e.buildPipeline(r)
	if err == nil {
		p = e.newProgram(r, base)
	}
	e.programs.finish(r.key, b, p, err)
}

// buildPipeline translates only what the disk cache lacks.
func (e *Engine) buildPipeline(r recipe) (*pipeline, error) {
	entry, cached := e.disk.Get(r.key)
	if !cached || entry.Module == nil {
		module, err := r.module()
		if err != nil {
			return nil, err
		}
		entry, cached = diskcache.Entry{Module: module}, false
	}
	p, code := planPipeline(entry.Module, &e.adapter.Limits)
	if !p.bindings.holdsTables(entry.Module, &e.adapter.Limits) {
		// Constants in the code may be slow to compile, but need no binding.
		return e.buildPipeline(e.changedRecipe(r.source, r.options, func(t *target.Traits) { t.HostTablesAbove = 0 }))
	}
	if err := admit(e.adapter, entry.Module, p.bindings); err != nil {
		return nil, err
	}
	keep := !cached && e.config.CacheDir != ""
	driverData, err := p.realise(e, code, e.stageFlags(code, r.source == ""), entry.Pipeline, keep)
	if err != nil {
		return nil, err
	}
	if keep {
		e.disk.Put(r.key, diskcache.Entry{Module: entry.Module, Pipeline: driverData})
	}
	return p, nil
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
		return nil, compileError(err)
	}
	return module, nil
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
