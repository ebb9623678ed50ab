package faults_test

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/shaders"
	"github.com/vkcompute/vkcompute/vkerr"
)

// A stuckCompiler is a device whose driver makes no pipeline while the hold is shut, as it is at first.
// Its one kernel is ready.
type stuckCompiler struct {
	vksim.Hold
	objects vksim.Counter
	device  *vkcompute.Device
	kernel  *vkcompute.Kernel
}

func newStuckCompiler(t *testing.T, timeout time.Duration) *stuckCompiler {
	s := &stuckCompiler{Hold: vksim.Hold{Call: "CreateComputePipelines"}}
	s.device = gputest.OpenOver(t, []vksim.Layer{&s.Hold, &s.objects}, vkcompute.WithTimeout(timeout))
	t.Cleanup(func() {
		s.Open()
		eventually(t, "the device is destroyed", func() bool { return s.device.Close() == nil })
	})
	s.kernel = compileInTheEnd(t, s.device)
	s.Shut()
	return s
}

// inBackground starts a call, and returns once the driver holds one more compile.
func (s *stuckCompiler) inBackground(t *testing.T, call func() error) <-chan error {
	held, result := s.Held(), make(chan error, 1)
	go func() { result <- call() }()
	eventually(t, "the driver is compiling", func() bool { return s.Held() > held || len(result) > 0 })
	return result
}

func (s *stuckCompiler) compile(value int) error {
	_, err := s.device.Compile(constantSource, vkcompute.WithConstant("value", float64(value)))
	return err
}

func (s *stuckCompiler) splitBatch() *vkcompute.Batch {
	batch := s.device.NewBatch()
	groups := int(s.device.Adapter().Limits.MaxComputeWorkGroupCount[2]) + 1
	batch.Dispatch(s.kernel, vkcompute.Groups(1, 1, groups), affineArgs(noise(1), noise(1))...)
	return batch
}

// compilingCalls holds every way to need a new pipeline.
var compilingCalls = map[string]struct {
	takesContext bool
	call         func(ctx context.Context, s *stuckCompiler) error
}{
	"Compile": {false, func(_ context.Context, s *stuckCompiler) error { return s.compile(1) }},
	"Load": {false, func(_ context.Context, s *stuckCompiler) error {
		code := append([]byte(nil), rawbytes.Of(s.kernel.Module().Code)...)
		defer clear(code) // it is the caller's again
		_, err := s.device.Load(code)
		return err
	}},
	"artifact": {false, func(_ context.Context, s *stuckCompiler) error {
		file, err := materializer.Pack(materializer.Manifest{
			Values:  []materializer.ValueSpec{{Name: "dst", Kind: "output", Count: 1}},
			Modules: []materializer.ModuleSpec{{File: "a.wgsl", Source: affineSource, Threads: []uint32{1}}},
		})
		if err == nil {
			_, err = materializer.Load(s.device, file)
		}
		return err
	}},
	"recorded variant": {false, func(_ context.Context, s *stuckCompiler) error {
		_, err := s.splitBatch().Record()
		return err
	}},
	"variant": {true, func(ctx context.Context, s *stuckCompiler) error { return s.splitBatch().Run(ctx) }},
	"built-in kernel": {true, func(ctx context.Context, s *stuckCompiler) error {
		_, err := s.kernel.Start(ctx, vkcompute.Indirect(resident.Temp[uint32](3), 0), affineArgs(noise(1), noise(1))...)
		return err
	}},
	"ready-made kernel": {true, func(ctx context.Context, s *stuckCompiler) error { return shaders.Sort(ctx, s.device, noise(10)) }},
}

func TestTheTimeoutEndsTheWaitForACompile(t *testing.T) {
	for name, c := range compilingCalls {
		t.Run(name, func(t *testing.T) {
			s := newStuckCompiler(t, 20*time.Millisecond)
			var timeout *vkerr.TimeoutError
			err := c.call(context.Background(), s)
			require.ErrorAs(t, err, &timeout)
			require.ErrorContains(t, err, "waiting for a kernel to compile")
		})
	}
}

func TestContextCloseAndLossEndTheWaitForACompile(t *testing.T) {
	for name, c := range compilingCalls {
		t.Run(name, func(t *testing.T) {
			s := newStuckCompiler(t, time.Hour)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			result := s.inBackground(t, func() error { return c.call(ctx, s) })
			if c.takesContext {
				cancel()
				require.ErrorIs(t, <-result, context.Canceled)
			} else {
				s.device.MarkLost("test")
				require.ErrorIs(t, <-result, vkerr.ErrDeviceLost)
			}
		})
	}
	t.Run("Close", func(t *testing.T) {
		s := newStuckCompiler(t, time.Hour)
		result, closed := s.inBackground(t, func() error { return s.compile(1) }), make(chan error)
		go func() { closed <- s.device.Close() }()
		assert.ErrorIs(t, <-result, vkerr.ErrClosed)
		s.Open()
		require.NoError(t, <-closed)
		require.NoError(t, s.objects.Leaks())
	})
}

func TestCloseDestroysNothingUnderACompile(t *testing.T) {
	s := newStuckCompiler(t, 20*time.Millisecond)
	require.ErrorIs(t, <-s.inBackground(t, func() error { return s.compile(1) }), context.DeadlineExceeded)
	before := s.objects.Live()
	require.ErrorIs(t, s.device.Close(), context.DeadlineExceeded)
	require.Equal(t, before, s.objects.Live())
}

func TestAnAbandonedCompileIsSharedAndCached(t *testing.T) {
	s := newStuckCompiler(t, 20*time.Millisecond)
	before := s.device.Stats()
	for range 3 {
		require.ErrorIs(t, s.compile(7), context.DeadlineExceeded)
	}
	patient, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	src, dst := noise(10), make([]uint32, 10)
	require.NoError(t, s.kernel.Run(patient, vkcompute.Threads(10), affineArgs(src, dst)...), "other kernels run meanwhile")
	require.Equal(t, affine(src), dst)

	s.Open()
	eventually(t, "the compile ends", func() bool { return s.device.Stats().Kernels == before.Kernels+1 })
	kernel := gputest.Compile(t, s.device, constantSource, vkcompute.WithConstant("value", 7))
	require.Equal(t, before.Compilations+1, s.device.Stats().Compilations)
	require.NoError(t, kernel.Run(patient, vkcompute.Groups(1), vkcompute.Out("result", dst[:1])))
	require.EqualValues(t, 7, dst[0])
}

func TestWaitingForATurnToCompileCanBeCancelled(t *testing.T) {
	s := newStuckCompiler(t, time.Hour)
	var results []<-chan error
	for value := range runtime.GOMAXPROCS(0) {
		results = append(results, s.inBackground(t, func() error { return s.compile(value) }))
	}
	before := s.device.Stats().Compilations
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := s.device.CompileContext(ctx, addSource)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	_, err = s.device.Compile(affineSource)
	require.NoError(t, err, "a cached kernel needs no turn")

	s.Open()
	for _, result := range results {
		require.NoError(t, <-result)
	}
	require.Equal(t, before, s.device.Stats().Compilations)
}
