// Package bench holds the workloads of "vkc bench". They use the public API with default options, and every result
// is checked. A name with a slash is another way to do the workload before the slash.
package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

const (
	leastRuns = 3
	mostRuns  = 2000
)

// Workload is one row of the benchmark.
type Workload struct {
	Name string
	// GPUOnly marks a workload that would take a software device minutes, or mean nothing there.
	GPUOnly bool
	setUp   func(*fixture) trial
}

// TooDemanding reports whether an error of Measure says only that the device is too small, or lacks a feature.
func TooDemanding(err error) bool {
	code := vkerr.CodeOf(err)
	return code == vkerr.CodeUnsupported || code == vkerr.CodeOutOfMemory
}

// trial is a workload that is ready to run.
type trial struct {
	run   func() error
	check func() error
	// calls is how many calls one run makes, if the figure is to be the time for each.
	calls int
}

// Select returns the workloads whose names, or the parts before their slashes, are among the given ones.
// With no names, it returns all that suit the adapter.
func Select(adapter vk.Adapter, names []string) ([]Workload, error) {
	all := workloads()
	if len(names) == 0 {
		return slices.DeleteFunc(all, func(w Workload) bool { return w.GPUOnly && adapter.Type == vk.PhysicalDeviceTypeCPU }), nil
	}
	var chosen []Workload
	for _, name := range names {
		before := len(chosen)
		for _, w := range all {
			if w.Name == name || strings.HasPrefix(w.Name, name+"/") {
				chosen = append(chosen, w)
			}
		}
		if len(chosen) == before {
			return nil, fmt.Errorf("there is no workload %q; the workloads are %s", name, strings.Join(Names(), ", "))
		}
	}
	return chosen, nil
}

// Names lists all workloads.
func Names() []string {
	var names []string
	for _, w := range workloads() {
		names = append(names, w.Name)
	}
	return names
}

// Measure gives the median time of 3 to 2,000 runs within about the given time, after one to warm up.
func (w Workload) Measure(ctx context.Context, device *vkcompute.Device, budget time.Duration) (time.Duration, error) {
	f := &fixture{ctx: ctx, device: device}
	defer f.close()
	t := w.setUp(f)
	if f.err != nil {
		return 0, f.err
	}
	if err := t.run(); err != nil {
		return 0, err
	}
	// Checking poisons the outputs, so the last check cannot pass on what the warm-up left.
	if err := t.check(); err != nil {
		return 0, err
	}
	times := make([]time.Duration, 0, mostRuns)
	for end := time.Now().Add(budget); len(times) < leastRuns || len(times) < mostRuns && time.Now().Before(end); {
		start := time.Now()
		if err := t.run(); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[len(times)/2] / time.Duration(max(t.calls, 1)), t.check()
}

// fixture makes what a workload needs, keeps the first error, and cleans up.
type fixture struct {
	ctx      context.Context
	device   *vkcompute.Device
	err      error
	cleanUps []func()
	// draws counts the random arrays made so far.
	draws uint64
}

func (f *fixture) keep(err error, cleanUp func()) {
	if f.err = errors.Join(f.err, err); err == nil {
		f.cleanUps = append(f.cleanUps, cleanUp)
	}
}

func (f *fixture) close() {
	for _, cleanUp := range f.cleanUps {
		cleanUp()
	}
}

func (f *fixture) compile(source string) *vkcompute.Kernel {
	kernel, err := f.device.Compile(source)
	f.keep(err, kernel.Close)
	return kernel
}

func (f *fixture) record(batch *vkcompute.Batch) *vkcompute.Recording {
	recording, err := batch.Record()
	f.keep(err, recording.Close)
	return recording
}

func (f *fixture) load(manifest materializer.Manifest) *materializer.Instance {
	var instance *materializer.Instance
	file, err := materializer.Pack(manifest)
	if err == nil {
		instance, err = materializer.Load(f.device, file)
	}
	f.keep(err, instance.Close)
	return instance
}

func upload[T any](f *fixture, data []T) *resident.Buffer[T] {
	buffer, err := resident.From(f.ctx, f.device, data)
	f.keep(err, func() { _ = buffer.Free() })
	return buffer
}

func mapped(f *fixture, data []uint32) *resident.Buffer[uint32] {
	buffer, err := resident.NewMapped[uint32](f.device, len(data))
	f.keep(err, func() { _ = buffer.Free() })
	if err == nil {
		f.err = errors.Join(f.err, buffer.Access(f.ctx, func(words []uint32) error { copy(words, data); return nil }))
	}
	return buffer
}
