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
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Runner runs cases. It is safe for concurrent use.
type Runner struct {
	// Device runs the execution cases. Its timeout bounds each one.
	Device *vkcompute.Device
	// Checked runs in checked mode every case that does not say "checked": false.
	Checked bool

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
		return Result{Err: c.judge()}
	case r.Device == nil:
		return Result{Err: errors.New("an execution case needs a device")}
	case r.stuck.Load():
		return Result{Err: errors.New("not run: another case timed out, and may still hold the device")}
	}
	adapter := r.Device.Adapter()
	if feature := lacking(inPart(adapter), c.spec.Requires); feature != "" {
		return Result{Lacks: feature}
	}
	// The part of a feature that the device has may be all that the shader uses.
	err := r.execute(ctx, c)
	if feature := lacking(adapter.Features, c.spec.Requires); feature != "" && errors.Is(err, vkerr.ErrUnsupported) {
		return Result{Lacks: feature}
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
func (c *Case) judge() error {
	_, err := spirv.Check(c.Source, c.Options)
	refusal, refused := errors.AsType[*spirv.Error](err)
	switch {
	case err == nil && *c.spec.Valid:
		return nil
	case err == nil:
		return errors.New("the shader is accepted, and should be refused")
	case !refused:
		return err
	case *c.spec.Valid:
		return fmt.Errorf("the shader is refused, and should be accepted:\n%w", err)
	}
	for _, diagnostic := range refusal.Diagnostics {
		if diagnostic.Severity == spirv.SeverityError && strings.Contains(diagnostic.Message, c.spec.ExpectError) {
			return nil
		}
	}
	return fmt.Errorf("no error says %q:\n%w", c.spec.ExpectError, err)
}

// inPart gives the features of which a device has enough for some WGSL to use them.
func inPart(adapter vk.Adapter) vk.Features {
	f, offered := adapter.Features, adapter.ShaderFeatures
	f.Float16, f.Subgroups = offered.Has(shaderfeature.Float16), offered.Has(shaderfeature.SubgroupBallot)
	f.Int64Atomics = f.Int64 && offered&shaderfeature.Atomics64 != 0
	return f
}

// lacking finds a required feature that the device does not have. Other names, such as those of WGSL's language
// features, are the compiler's to meet, and never excuse a case.
func lacking(f vk.Features, requires []string) string {
	has := map[string]bool{
		"f16": f.Float16, "f64": f.Float64, "i64": f.Int64, "i64_atomics": f.Int64Atomics,
		"subgroups": f.Subgroups, "subgroup_extended_types": f.SubgroupExtendedTypes,
	}
	for _, name := range requires {
		if present, known := has[name]; known && !present {
			return name
		}
	}
	// WGSL has no name of its own for subgroup operations on f16: the two together require them.
	if slices.Contains(requires, "f16") && slices.Contains(requires, "subgroups") && !f.SubgroupExtendedTypes {
		return "subgroup_extended_types"
	}
	return ""
}
