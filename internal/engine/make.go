package engine

import (
	"context"
	"image"
	"reflect"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/profiling"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/engine/reuse"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
)

// sweepEvery is how many programs may be destroyed between two sweeps.
const sweepEvery = 64

// Compile makes a kernel from WGSL.
func (e *Engine) Compile(ctx context.Context, source string, options spirv.Options, tags []string) (*programs.Kernel, error) {
	return e.newKernel(ctx, func(c *device.Call) (*programs.Kernel, error) { return e.programs.Compile(c, source, options, tags) })
}

// Load makes a kernel from SPIR-V.
func (e *Engine) Load(ctx context.Context, code []byte, options spirv.Options, tags []string) (*programs.Kernel, error) {
	return e.newKernel(ctx, func(c *device.Call) (*programs.Kernel, error) { return e.programs.Load(c, code, options, tags) })
}

func (e *Engine) newKernel(ctx context.Context, build func(*device.Call) (*programs.Kernel, error)) (*programs.Kernel, error) {
	c, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer c.End()
	e.sweep(&c)
	log := e.queue.Recorder.Load().NewJob()
	defer log.Spent(profiling.Compile, log.Now())
	return build(&c)
}

// OfKernel returns the generation that made a kernel.
func OfKernel(k *programs.Kernel) *Engine { return engineOf(k.Device()) }

// sweep submits something small now and then, for a caller who compiles and never runs.
// Lavapipe frees a destroyed pipeline only at its next submit.
func (e *Engine) sweep(c *device.Call) {
	if !isSoftware(e.device.Adapter) || e.queue.Stats().InFlight > 0 {
		return
	}
	if last, destroyed := e.swept.Load(), e.programs.Stats().Destroyed; destroyed < last+sweepEvery || !e.swept.CompareAndSwap(last, destroyed) {
		return
	}
	// Making a buffer clears it. If that fails, a later sweep will do.
	if view, err := e.newBuffer(c, align.Word, memory.Device, nil, &e.tables); err == nil {
		_ = view.Free()
	}
}

// NewBuffer makes a resident buffer that starts with the given bytes, and zeros after them.
func (e *Engine) NewBuffer(ctx context.Context, size int64, usage memory.Usage, contents []byte) (*resources.View, error) {
	c, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer c.End()
	return e.newBuffer(&c, size, usage, contents, &e.residents)
}

func (e *Engine) uploadTables(contents []byte) (*resources.View, error) {
	c, err := e.begin(context.Background())
	if err != nil {
		return nil, err
	}
	defer c.End()
	return e.newBuffer(&c, int64(len(contents)), memory.Device, contents, &e.tables)
}

func (e *Engine) newBuffer(c *device.Call, size int64, usage memory.Usage, contents []byte, census *resources.Census) (*resources.View, error) {
	buffer, err := resources.New(e.device, size, usage)
	if err != nil {
		return nil, err
	}
	view := buffer.Whole()
	var fill [1]plan.Transfer
	plan.Replace(&fill[0], reflect.TypeFor[byte](), view, contents)
	if err := e.initialise(c, buffer, census, fill[:]); err != nil {
		return nil, err
	}
	return view, nil
}

// NewTexture makes a resident texture that starts as zeros, or with an image if that is not nil.
func (e *Engine) NewTexture(ctx context.Context, shape texture.Shape, contents image.Image) (resources.Texture, error) {
	c, err := e.begin(ctx)
	if err != nil {
		return resources.Texture{}, err
	}
	defer c.End()
	view, err := resources.NewTexture(e.device, shape)
	if err != nil {
		return view, err
	}
	steps := make([]plan.Transfer, 1, 2)
	if plan.StartTexture(&steps[0], &view); contents != nil {
		plan.WriteImage(reuse.Append(&steps), &view, contents)
	}
	return view, e.initialise(&c, view.Buffer(), &e.textures, steps)
}

// initialise gives a buffer its memory and its first contents, or neither. It does not wait, since whatever uses the
// buffer follows in the queue.
func (e *Engine) initialise(c *device.Call, buffer *resources.Buffer, census *resources.Census, steps []plan.Transfer) error {
	if err := e.lender.Allocate(c, func() error { return buffer.Allocate(census) }); err != nil {
		return err
	}
	sent := false
	defer func() {
		if !sent { // even if an image of the caller's has panicked
			buffer.Unpin()
		}
	}()
	work := plan.BorrowWork()
	defer work.GiveBack()
	for i := range steps {
		work.Transfer(&steps[i])
	}
	j, err := e.newJob(c, work, plan.ForRun)
	if err != nil {
		return err
	}
	defer j.Abandon()
	err = j.Send(c)
	sent = err == nil
	return err
}
