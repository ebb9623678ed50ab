package debugging_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
)

// printEcho prints its value once.
var printEcho = printShader("@group(0) @binding(0) var<uniform> value: u32;", `if id.x == 0 { debugPrintf("%u", value); }`)

func printValue(n int) vkcompute.Arg { return vkcompute.Value("value", uint32(n)) }

func printNumbers(n int) (texts []string) {
	for i := range n {
		texts = append(texts, fmt.Sprint(i))
	}
	return texts
}

func TestStartedWorkPrintsInOrderThoughNobodyAwaitsIt(t *testing.T) {
	for name, finish := range map[string]func(*printRig) error{
		"flush": func(r *printRig) error { return r.Flush(r.t.Context()) },
		"close": (*printRig).Close,
	} {
		r := newPrintRig(t, vkcompute.WithStagingLimit(1<<20)) // so that results are evicted
		kernel := gputest.Compile(t, r.Device, printEcho)
		for i := range 40 {
			pending, err := kernel.Start(t.Context(), vkcompute.Groups(1), printValue(i))
			require.NoError(t, err)
			if i%2 == 0 {
				pending.Discard()
			}
		}
		require.NoError(t, finish(r))
		assert.Equal(t, printNumbers(40), r.takeTexts(), name)
	}
}

func TestReplaysFromManyGoroutinesPrintEachLineOnce(t *testing.T) {
	r := newPrintRig(t, vkcompute.WithPrintLimit(4096))
	recorded := []uint32{0}
	batch := r.NewBatch()
	batch.Dispatch(gputest.Compile(t, r.Device, printEcho), vkcompute.Groups(1), vkcompute.In("value", recorded))
	recording, err := batch.Record()
	require.NoError(t, err)
	var workers sync.WaitGroup
	for worker := range uint32(8) {
		workers.Go(func() {
			for i := range uint32(10) {
				assert.NoError(t, recording.RunWith(t.Context(), vkcompute.SwapSlice(recorded, []uint32{10*worker + i})))
			}
		})
	}
	workers.Wait()
	assert.ElementsMatch(t, printNumbers(80), r.takeTexts())
}

func TestARunThatGaveUpStillPrints(t *testing.T) {
	var gate vksim.Gate
	var text strings.Builder
	device := gputest.OpenOver(t, []vksim.Layer{&gate}, vkcompute.WithPrintWriter(&text))
	kernel := gputest.Compile(t, device, printEcho)
	gate.Shut()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		assert.Eventually(t, func() bool { return gate.Held() > 0 }, time.Minute, time.Millisecond)
		cancel()
	}()
	require.ErrorIs(t, kernel.Run(ctx, vkcompute.Groups(1), printValue(7)), context.Canceled)
	gate.Open()
	require.NoError(t, device.Flush(t.Context()))
	assert.Equal(t, "shader.wgsl:3:16: invocation (0, 0, 0): 7\n", text.String())
}

func TestThePrintFuncMayUseTheDevice(t *testing.T) {
	var device *vkcompute.Device
	var kernel *vkcompute.Kernel
	var texts []string
	closed := make(chan error)
	device = gputest.Open(t, vkcompute.WithPrintFunc(func(line vkcompute.PrintLine) {
		if texts = append(texts, line.Text); line.Text == "0" {
			for i := range 20 { // more than the backlog holds
				assert.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), printValue(1+i)))
			}
			assert.NoError(t, device.Flush(t.Context()))
		} else if line.Text == "20" {
			closed <- device.Close()
		}
	}))
	kernel = gputest.Compile(t, device, printEcho)
	require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), printValue(0)))
	require.NoError(t, <-closed)
	assert.Equal(t, printNumbers(21), texts)
}

func TestAStuckPrintFuncHoldsUpOnlyWorkThatPrints(t *testing.T) {
	device, release := stuckPrinter(t, vkcompute.WithPrintLimit(1024))
	kernel := gputest.Compile(t, device, printEcho)
	const backlog = 16
	for i := range backlog {
		pending, err := kernel.Start(t.Context(), vkcompute.Groups(1), printValue(i))
		require.NoError(t, err)
		<-pending.Done()
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := kernel.Start(ctx, vkcompute.Groups(1), printValue(backlog))
	require.ErrorIs(t, err, context.DeadlineExceeded)

	out := make([]uint32, 2)
	quiet := gputest.Compile(t, device, printShader("@group(0) @binding(0) var<storage, read_write> data: array<u32>;", "data[id.x] = 1;"))
	require.NoError(t, quiet.Run(t.Context(), vkcompute.Groups(1), vkcompute.Out("data", out)))
	assert.Equal(t, slices.Repeat([]uint32{1}, 2), out)
	assert.Equal(t, printNumbers(backlog), release())
}

// stuckPrinter opens a device whose print func takes no line until release is called, which gives all the texts.
func stuckPrinter(t *testing.T, options ...vkcompute.Option) (device *vkcompute.Device, release func() []string) {
	var texts []string
	var inside atomic.Int32
	unstuck := make(chan struct{})
	device = gputest.Open(t, append(options, vkcompute.WithPrintFunc(func(line vkcompute.PrintLine) {
		assert.EqualValues(t, 1, inside.Add(1), "lines come one at a time")
		defer inside.Add(-1)
		<-unstuck
		texts = append(texts, line.Text)
	}))...)
	release = sync.OnceValue(func() []string {
		close(unstuck)
		assert.Eventually(t, func() bool { return device.Close() == nil }, time.Minute, time.Millisecond) // its timeout may be short
		return texts
	})
	t.Cleanup(func() { release() })
	return device, release
}

func startEcho(t *testing.T, device *vkcompute.Device, value int) {
	pending, err := gputest.Compile(t, device, printEcho).Start(t.Context(), vkcompute.Groups(1), printValue(value))
	require.NoError(t, err)
	<-pending.Done()
}

func TestRecoverNeitherWaitsForLinesNorOvertakesThem(t *testing.T) {
	device, release := stuckPrinter(t)
	startEcho(t, device, 0)
	device.MarkLost("for the test")
	require.NoError(t, device.Recover())
	startEcho(t, device, 1)
	assert.Equal(t, printNumbers(2), release())
}

func TestAStuckPrintFuncBoundsStartAllAndIsBlamedByClose(t *testing.T) {
	// The staging memory has room for 8 logs.
	device, release := stuckPrinter(t, vkcompute.WithStagingLimit(1<<20), vkcompute.WithTimeout(200*time.Millisecond))
	patient, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	kernel, err := device.CompileContext(patient, printEcho)
	require.NoError(t, err)
	first, err := kernel.Start(patient, vkcompute.Groups(1), printValue(0))
	require.NoError(t, err)
	<-first.Done()
	batches := make([]*vkcompute.Batch, 100)
	for i := range batches {
		batches[i] = device.NewBatch()
		batches[i].Dispatch(kernel, vkcompute.Groups(1), printValue(1+i))
	}
	_, err = device.StartAll(t.Context(), batches...)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Eventually(t, func() bool { return strings.Contains(fmt.Sprint(device.Close()), "printed lines") }, time.Minute, time.Millisecond)
	texts := release()
	assert.LessOrEqual(t, len(texts), 16+8+1)
	assert.Equal(t, printNumbers(len(texts)), texts)
}

func TestAProfileKeepsThePrintBufferOutOfTheDispatch(t *testing.T) {
	r := newPrintRig(t)
	gputest.Tune(r.Device, func(tuning *engine.Tuning) { tuning.UnifiedMemory = false })
	kernel := r.kernel("", `debugPrintf("%u", id.x);`)
	require.NoError(t, r.StartProfile())
	require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1)))
	profile, err := r.StopProfile(t.Context())
	require.NoError(t, err)
	var kinds []string
	for _, step := range profile.Calls[0].Steps {
		kinds = append(kinds, string(step.Kind))
	}
	assert.Equal(t, []string{"clear", "dispatch", "download"}, kinds)
	assert.Equal(t, printNumbers(2), r.takeTexts())
}

func TestACachedKernelPrints(t *testing.T) {
	dir := t.TempDir()
	for _, compilations := range []uint64{1, 0} {
		r := newPrintRig(t, vkcompute.WithCacheDir(dir))
		require.NoError(t, gputest.Compile(t, r.Device, printEcho).Run(t.Context(), vkcompute.Groups(1), printValue(3)))
		assert.Equal(t, []string{"3"}, r.takeTexts())
		assert.Equal(t, compilations, r.Stats().Compilations)
		require.NoError(t, r.Close())
	}
}
