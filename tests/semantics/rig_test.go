package semantics

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
)

const (
	tinyStaging = 1 << 20
	// tinyStream is the size beyond which the streamed path moves data in chunks.
	tinyStream = 64
)

// path is one way through the engine. Between them, the paths hold what any real device would choose.
type path struct {
	name    string
	options []vkc.Option
	tune    func(*engine.Tuning)
}

var (
	unified  = &path{"unified", nil, func(t *engine.Tuning) { t.UnifiedMemory = true }}
	discrete = &path{"discrete", nil, func(t *engine.Tuning) { t.UnifiedMemory = false }}
	streamed = &path{"streamed", []vkc.Option{vkc.WithStagingLimit(tinyStaging)}, func(t *engine.Tuning) {
		t.UnifiedMemory, t.StreamAbove, t.ShareAbove, t.HostLengthsFrom = false, tinyStream, 0, 4
		t.TexelKernelsAbove = tinyStream
	}}
	paths = []*path{unified, discrete, streamed}
)

// rig is a device in the hands of one test.
type rig struct {
	*testing.T
	*bench
	ctx context.Context
}

// bench is a device with the controls beneath it.
type bench struct {
	path   *path
	device *vkc.Device
	gate   vksim.Gate
	// afterSubmit, if set, is called after each vkQueueSubmit.
	afterSubmit atomic.Pointer[func()]
}

func (b *bench) open(t testing.TB, layers []vksim.Layer, options []vkc.Option) {
	hook := vksim.LayerFunc(func(table *vk.Table) {
		submit := table.QueueSubmit
		table.QueueSubmit = func(queue vk.Queue, submits []vk.SubmitInfo, fence vk.Fence) vk.Result {
			if after := b.afterSubmit.Load(); after != nil {
				defer (*after)()
			}
			return submit(queue, submits, fence)
		}
	})
	b.device = gputest.OpenOver(t, slices.Concat(layers, []vksim.Layer{&b.gate, hook}), slices.Concat(b.path.options, options)...)
	gputest.Tune(b.device, b.path.tune)
}

// ownRig opens a device for one test alone.
func ownRig(t *testing.T, p *path, layers []vksim.Layer, options ...vkc.Option) rig {
	b := &bench{path: p}
	b.open(t, layers, options)
	t.Cleanup(b.gate.Open)
	return rig{t, b, t.Context()}
}

// process stands in for a test as the owner of the shared devices, which outlive every test.
type process struct {
	testing.TB // the test that is opening a device
	cleanups   []func()
	benches    map[*path]*bench

	mu         sync.Mutex
	complaints []string
}

var shared = process{benches: map[*path]*bench{}}

func (p *process) Cleanup(f func())                  { p.cleanups = append(p.cleanups, f) }
func (p *process) Error(args ...any)                 { p.complain(fmt.Sprint(args...)) }
func (p *process) Errorf(format string, args ...any) { p.complain(fmt.Sprintf(format, args...)) }

func (p *process) complain(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.complaints = append(p.complaints, message)
}

func (p *process) takeComplaints() (taken []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	taken, p.complaints = p.complaints, nil
	return taken[:min(len(taken), 10)]
}

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	status := m.Run()
	for _, cleanup := range slices.Backward(shared.cleanups) {
		cleanup()
	}
	for _, complaint := range shared.takeComplaints() {
		fmt.Println("FAIL:", complaint)
		status = 1
	}
	os.Exit(status)
}

// sharedRig lends a path's device. The test fails unless it leaves the device as it found it, with no message from
// the validation layer.
func sharedRig(t *testing.T, p *path) rig {
	b := shared.benches[p]
	if b == nil {
		shared.TB, b = t, &bench{path: p}
		b.open(&shared, nil, []vkc.Option{vkc.WithValidation(shared.complain)})
		shared.benches[p] = b
	}
	t.Cleanup(func() {
		b.gate.Open()
		assert.NoError(t, b.device.Flush(context.Background()))
		assert.Empty(t, shared.takeComplaints())
		s := b.device.Stats()
		assert.Equal(t, vkc.Stats{}, vkc.Stats{InFlight: s.InFlight, RingInUse: s.RingInUse, PoolBytesInUse: s.PoolBytesInUse,
			ResidentBuffers: s.ResidentBuffers, ResidentBytes: s.ResidentBytes, ResidentTextures: s.ResidentTextures}, "still held after the test")
		if t.Failed() {
			delete(shared.benches, p) // so that one fault fails one test
		}
	})
	return rig{t, b, t.Context()}
}

func onEveryPath(t *testing.T, test func(r rig)) {
	for _, p := range paths {
		t.Run(p.name, func(t *testing.T) { test(sharedRig(t, p)) })
	}
}

// kernel compiles through the device's cache.
func (r rig) kernel(source string, options ...vkc.KernelOption) *vkc.Kernel {
	r.Helper()
	kernel := gputest.Compile(r, r.device, source, options...)
	r.Cleanup(kernel.Close)
	return kernel
}

func (r rig) run(source string, grid vkc.Grid, args ...vkc.Arg) {
	r.Helper()
	require.NoError(r, r.kernel(source).Run(r.ctx, grid, args...))
}

func (r rig) start(source string, grid vkc.Grid, args ...vkc.Arg) *readback.Pending {
	r.Helper()
	return r.started(r.kernel(source).Start(r.ctx, grid, args...))
}

func (r rig) started(pending *readback.Pending, err error) *readback.Pending {
	r.Helper()
	require.NoError(r, err)
	r.Cleanup(pending.Discard)
	return pending
}

// startAffine starts the affine kernel on ramp(n), and returns the slice that its await fills.
func (r rig) startAffine(n int) (*readback.Pending, []uint32) {
	r.Helper()
	dst := stale(n)
	return r.start(affineSource, vkc.Threads(n), vkc.In("src", ramp(n)), vkc.Out("dst", dst)), dst
}

// works checks that the device can still do a plain dispatch.
func (r rig) works() {
	r.Helper()
	dst := stale(100)
	r.run(affineSource, vkc.Threads(100), vkc.In("src", ramp(100)), vkc.Out("dst", dst))
	require.Equal(r, affine(ramp(100), 1), dst)
}

func (r rig) outputs(pending *readback.Pending) [][]byte {
	r.Helper()
	outputs, err := pending.Bytes(r.ctx, nil)
	require.NoError(r, err)
	return outputs
}

func (r rig) record(batch *vkc.Batch) *vkc.Recording {
	r.Helper()
	recording, err := batch.Record()
	require.NoError(r, err)
	r.Cleanup(recording.Close)
	return recording
}

// single makes a batch of one dispatch.
func (r rig) single(kernel *vkc.Kernel, grid vkc.Grid, args ...vkc.Arg) *vkc.Batch {
	batch := r.device.NewBatch()
	batch.Dispatch(kernel, grid, args...)
	return batch
}

// everyEntry gives each way to run a batch and fill its slices.
func (r rig) everyEntry(batch *vkc.Batch) map[string]func() error {
	wait := func(pending *readback.Pending, err error) error {
		if err != nil {
			return err
		}
		return pending.Wait(r.ctx)
	}
	replay := func(use func(*vkc.Recording) error) error {
		recording, err := batch.Record()
		if err != nil {
			return err
		}
		defer recording.Close()
		return use(recording)
	}
	return map[string]func() error{
		"Run":   func() error { return batch.Run(r.ctx) },
		"Start": func() error { return wait(batch.Start(r.ctx)) },
		"StartAll": func() error {
			pendings, err := r.device.StartAll(r.ctx, r.device.NewBatch(), batch)
			if err != nil {
				return err
			}
			return readback.WaitAll(r.ctx, pendings...)[1]
		},
		"replay": func() error { return replay(func(c *vkc.Recording) error { return c.Run(r.ctx) }) },
		"started replay": func() error {
			return replay(func(c *vkc.Recording) error { return wait(c.Start(r.ctx)) })
		},
	}
}

// submits counts the submits that do makes.
func (r rig) submits(do func()) int {
	before := r.device.Stats().Submits
	do()
	return int(r.device.Stats().Submits - before)
}

// refused checks that try fails with an E that names a remedy, and submits nothing.
func refused[E error](r rig, try func() error) E {
	r.Helper()
	var err error
	require.Zero(r, r.submits(func() { err = try() }), "submits")
	return errorAs[E](r, err)
}

// refusedRun is refused for a dispatch.
func refusedRun[E error](r rig, source string, grid vkc.Grid, args ...vkc.Arg) E {
	r.Helper()
	kernel := r.kernel(source)
	return refused[E](r, func() error { return kernel.Run(r.ctx, grid, args...) })
}

func errorAs[E error](t testing.TB, err error) (typed E) {
	t.Helper()
	require.ErrorAs(t, err, &typed)
	require.Regexp(t, `(?s)\S.*[ \n]Fix: \S`, err.Error())
	return typed
}

// buffer uploads data to a buffer that is freed when the test ends.
func buffer[T any](r rig, data []T) *resident.Buffer[T] {
	r.Helper()
	b, err := resident.From(r.ctx, r.device, data)
	require.NoError(r, err)
	r.Cleanup(func() { _ = b.Free() }) // the test may have freed it
	return b
}

func download[T any](r rig, b *resident.Buffer[T]) []T {
	r.Helper()
	data, err := b.Download(r.ctx)
	require.NoError(r, err)
	return data
}

// dirty leaves non-zero bytes in the pooled memory that work on n words will get next.
func (r rig) dirty(n int) {
	r.Helper()
	for _, placement := range []vkc.Placement{vkc.InHostMemory, vkc.OnDevice} {
		r.run(affineSource, vkc.Threads(n), vkc.In("src", stale(n)).Place(placement), vkc.Out("dst", stale(n)).Place(placement))
	}
}

func cancelled() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}
