package casefile

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Runner runs cases. It is safe for concurrent use.
type Runner struct {
	// Device runs the execution cases. Its timeout bounds each one.
	Device *vkcompute.Device
	// Modes are turned on for every WGSL case that does not turn them off, as with "checked": false.
	Modes Modes

	stuck atomic.Bool // a case has timed out, and may hold the device for ever
}

// Result is the outcome of a case. It passed if both fields are empty.
type Result struct {
	// Err says why it failed. It wraps any trap that was not expected.
	Err error
	// Lacks names the feature that it was skipped for.
	Lacks string
}

// Run runs one case.
func (r *Runner) Run(ctx context.Context, c *Case) Result {
	switch {
	case c.malformed != nil:
		return Result{Err: fmt.Errorf("malformed case: %w", c.malformed)}
	case !c.NeedsDevice():
		return Result{Err: c.judge(r.Modes)}
	case r.Device == nil:
		return Result{Err: errors.New("an execution case needs a device")}
	case r.stuck.Load():
		return Result{Err: errors.New("not run: another case timed out, and may still hold the device")}
	}
	adapter := r.Device.Adapter()
	if feature := lacking(adapter, inPart, c.spec.Requires); feature != "" {
		return Result{Lacks: feature}
	}
	// The part of a feature that the device has may be all that the shader uses.
	err := r.execute(ctx, c)
	if feature := lacking(adapter, inFull, c.spec.Requires); feature != "" && errors.Is(err, vkerr.ErrUnsupported) {
		return Result{Lacks: feature}
	}
	if format := lackingFormat(err, c.spec.Requires); format != "" {
		return Result{Lacks: format}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		r.stuck.Store(true)
	}
	return Result{Err: err}
}

// RunAll runs cases on parallel goroutines, or one for each CPU if that is 0, and yields the results in order.
// It stops early once ctx ends.
func (r *Runner) RunAll(ctx context.Context, cases []*Case, parallel int) iter.Seq2[*Case, Result] {
	if parallel <= 0 {
		parallel = runtime.GOMAXPROCS(0)
	}
	return func(yield func(*Case, Result) bool) {
		var workers sync.WaitGroup
		defer workers.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		results := make([]chan Result, len(cases))
		for i := range results {
			results[i] = make(chan Result, 1)
		}
		var taken atomic.Int64
		for range min(parallel, len(cases)) {
			workers.Go(func() {
				for i := taken.Add(1) - 1; i < int64(len(cases)) && ctx.Err() == nil; i = taken.Add(1) - 1 {
					results[i] <- r.Run(ctx, cases[i])
				}
			})
		}
		for i, c := range cases {
			select {
			case result := <-results[i]:
				if ctx.Err() != nil || !yield(c, result) {
					return
				}
			case <-ctx.Done():
				return
			}
		}
	}
}

// judge runs a verdict case.
func (c *Case) judge(modes Modes) error {
	faults, err := c.check(modes)
	switch {
	case err == nil && *c.spec.Valid:
		return nil
	case err == nil:
		return errors.New("the shader is accepted, and should be refused")
	case faults == nil:
		return err
	case *c.spec.Valid:
		return fmt.Errorf("the shader is refused, and should be accepted:\n%w", err)
	case !slices.ContainsFunc(faults, func(fault string) bool { return strings.Contains(fault, c.spec.ExpectError) }):
		return fmt.Errorf("no error says %q:\n%w", c.spec.ExpectError, err)
	}
	return nil
}

// check gives the messages of a refusal, or none if the error is no verdict. Precompiled code is valid if it loads.
func (c *Case) check(modes Modes) (faults []string, err error) {
	if c.isSPIRV {
		if _, err = spirv.LoadWith([]byte(c.Source), c.Options); err != nil {
			faults = []string{err.Error()}
		}
		return faults, err
	}
	_, err = spirv.Check(c.Source, c.optionsWith(modes))
	if refusal, refused := errors.AsType[*spirv.Error](err); refused {
		for _, diagnostic := range refusal.Diagnostics {
			if diagnostic.Severity == spirv.SeverityError {
				faults = append(faults, diagnostic.Message)
			}
		}
	}
	return faults, err
}
