package faults_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

func inParallel(goroutines int, work func(id int)) {
	var group sync.WaitGroup
	for id := range goroutines {
		group.Go(func() { work(id) })
	}
	group.Wait()
}

// openForLoad gives calls time enough for a machine that is busy with other things.
func openForLoad(t *testing.T, layers ...vksim.Layer) *vkcompute.Device {
	return gputest.OpenOver(t, layers, vkcompute.WithStagingLimit(stagingLimit), vkcompute.WithTimeout(5*time.Minute))
}

// watchProcess checks, when the test ends, that it left no goroutines and made few threads.
func watchProcess(t *testing.T) {
	threads := pprof.Lookup("threadcreate")
	goroutines, made := runtime.NumGoroutine(), threads.Count()
	t.Cleanup(func() {
		eventually(t, "the library's goroutines have ended", func() bool { return runtime.NumGoroutine() <= goroutines })
		assert.LessOrEqual(t, threads.Count()-made, 64+2*runtime.GOMAXPROCS(0), "threads")
	})
}

func TestEveryOperationFrom64Goroutines(t *testing.T) {
	onProfiles(t, []string{"", "all"}, func(t *testing.T) {
		watchProcess(t)
		var objects vksim.Counter
		device := openForLoad(t, &objects)
		require.NoError(t, warmUp(t.Context(), device))
		inParallel(64, func(id int) {
			for round := range scale(2, 6, 100) {
				// Every third call is cut short somewhere.
				patience := time.Hour
				if (id+round)%3 == 0 {
					patience = rand.N(20 * time.Millisecond)
				}
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				err := scenario[(id+round)%len(scenario)].run(ctx, device)
				cancel()
				if patience == time.Hour || !errors.Is(err, context.DeadlineExceeded) {
					if !assert.NoError(t, err) {
						return
					}
				}
			}
		})
		requireIdle(t, device)
		assert.LessOrEqual(t, device.Stats().StagingPeakBytes, uint64(stagingLimit))
		assert.Less(t, objects.Peak(), 2000)
	})
}

// Calls that meet at the queue share a submit, and small ones a command buffer, so one's fault is also the others'.
func TestExhaustionUnderLoad(t *testing.T) {
	onProfiles(t, []string{"all"}, func(t *testing.T) {
		var injector vksim.Injector
		device := openForLoad(t, &injector)
		require.NoError(t, warmUp(t.Context(), device))
		injector.FailWhen(func(string) vk.Result {
			if rand.N(30) == 0 {
				return vk.ErrorOutOfHostMemory
			}
			return vk.Success
		})
		var succeeded, failed atomic.Int64
		inParallel(16, func(id int) {
			for round := range scale(8, 24, 500) {
				f := scenario[1]
				if round%2 == 0 {
					f = scenario[(id+round/2)%len(scenario)]
				}
				if err := f.run(t.Context(), device); err == nil {
					succeeded.Add(1)
				} else if failed.Add(1); !errors.Is(err, vkerr.ErrOutOfMemory) {
					t.Error(err)
					return
				}
			}
		})
		injector.FailWhen(nil)
		assert.Positive(t, succeeded.Load())
		assert.Positive(t, failed.Load())
		requireIdle(t, device)
		require.NoError(t, warmUp(t.Context(), device))
	})
}

// warmUp compiles the scenario's kernels, so that the goroutines meet in the queue instead of the compiler.
func warmUp(ctx context.Context, device *vkcompute.Device) error {
	for _, f := range scenario {
		if err := f.run(ctx, device); err != nil {
			return err
		}
	}
	return nil
}

func TestCloseLossAndRecoveryDuringWork(t *testing.T) {
	onProfiles(t, []string{"", "all"}, func(t *testing.T) {
		watchProcess(t)
		for range scale(1, 2, 30) {
			var injector vksim.Injector
			device := openForLoad(t, &injector)
			var done atomic.Int64
			progress := func() {
				target := done.Load() + 20
				eventually(t, "work gets done", func() bool { return done.Load() >= target })
			}
			var workers sync.WaitGroup
			workers.Go(func() {
				inParallel(8, func(id int) {
					for round := id; t.Context().Err() == nil; round++ {
						err := scenario[round%5].run(t.Context(), device)
						if err == nil {
							done.Add(1)
							continue
						}
						// A handle of the new generation may meet a batch or buffer of the old one.
						_, foreign := errors.AsType[*vkerr.HandleError](err)
						if !assert.True(t, foreign || errors.Is(err, vkerr.ErrDeviceLost) || errors.Is(err, vkerr.ErrClosed), err) ||
							errors.Is(device.Err(), vkerr.ErrClosed) {
							return
						}
						time.Sleep(time.Millisecond)
					}
				})
			})
			progress()
			injector.FailNth(1+rand.N(50), vk.ErrorDeviceLost)
			eventually(t, "the loss is noticed", func() bool { return device.Err() != nil })
			require.NoError(t, device.Recover())
			progress()
			inParallel(2, func(int) { assert.NoError(t, device.Close()) })
			workers.Wait()
		}
	})
}

// Results compete for the staging memory, so each is moved to the heap while its Start may still be returning.
func TestResultsEvictEachOther(t *testing.T) {
	const n = 30_000
	device := openForLoad(t)
	kernel := gputest.Compile(t, device, affineSource)
	inParallel(32, func(int) {
		src, dst := noise(64), make([]uint32, 64)
		for range scale(20, 100, 2000) {
			pending, err := kernel.Start(t.Context(), vkcompute.Threads(64), vkcompute.In("src", src), vkcompute.Out("dst", dst).Window(0, 4*n))
			if !assert.NoError(t, err) || !assert.NoError(t, pending.Wait(t.Context())) || !assert.Equal(t, affine(src), dst) {
				return
			}
		}
	})
	requireIdle(t, device)
}

func TestSubmitsThatAreNeverAwaited(t *testing.T) {
	watchProcess(t)
	var objects vksim.Counter
	device := gputest.OpenOver(t, []vksim.Layer{&objects})
	kernel := gputest.Compile(t, device, affineSource)
	start := func(src, dst []uint32) *readback.Pending {
		pending, err := kernel.Start(t.Context(), vkcompute.Threads(1), affineArgs(src, dst)...)
		require.NoError(t, err)
		return pending
	}
	src, kept, dropped := noise(1024), make([]uint32, 1024), make([]uint32, 1024)
	first, heap := start(src, kept), heapBytes()
	submits := scale(1500, 10_000, 100_000)
	for range submits {
		start(src, dropped)
	}
	assert.Less(t, device.Stats().AllocatedBytes, uint64(64<<20))
	assert.Less(t, objects.Peak(), 2000)
	require.NoError(t, first.Wait(t.Context()), "the oldest result is still there")
	assert.Equal(t, affine(src)[:64], kept[:64])

	require.NoError(t, device.Flush(t.Context()))
	eventually(t, "dropped results are collected", func() bool {
		runtime.GC()
		return device.Stats().RingInUse == 0
	})
	requireIdle(t, device)
	assert.Less(t, heapBytes(), heap+16<<20)
	assert.Equal(t, make([]uint32, 1024), dropped)
	t.Logf("%d submits: at most %d Vulkan objects, %d KiB of Vulkan memory", submits, objects.Peak(), device.Stats().AllocatedBytes>>10)
}

const constantSource = `
override value: u32;
@group(0) @binding(0) var<storage, read_write> result: u32;
@compute @workgroup_size(1) fn main() { result = value; }`

// openBare leaves out spirv-val and the validation layer, which would take most of the time.
func openBare(t *testing.T, layers ...vksim.Layer) *vkcompute.Device { return openBareWith(t, layers) }

func openBareWith(t *testing.T, layers []vksim.Layer, options ...vkcompute.Option) *vkcompute.Device {
	hardware, err := vksim.Profile(os.Getenv(profileVariable))
	require.NoError(t, err)
	return gputest.Open(t, append(options, vkcompute.WithLoader(vksim.Over(hardware, layers...)), vkcompute.WithValidation(nil))...)
}

func TestRoundsOfCompileAndClose(t *testing.T) {
	watchProcess(t)
	var objects vksim.Counter
	device := openBare(t, &objects)
	const cached = 256
	rounds := scale(cached+20, 600, 10_000)
	var heap uint64
	for round := range rounds {
		kernel := gputest.Compile(t, device, constantSource, vkcompute.WithConstant("value", float64(round)))
		if round%50 == 0 {
			result := noise(1)
			require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.Out("result", result)))
			require.EqualValues(t, round, result[0])
		}
		kernel.Close()
		if round == cached {
			heap = heapBytes()
		}
	}
	assert.Equal(t, cached, objects.Live()["Pipeline"])
	assert.Less(t, objects.Peak(), 4*cached)
	assert.Less(t, heapBytes(), heap+2<<20)
	require.NoError(t, device.Close())
	require.NoError(t, objects.Leaks())
}

// Lavapipe frees a destroyed pipeline, some 40 KiB, only at its next submit.
func TestCompilingAloneStillSubmitsOnASoftwareDevice(t *testing.T) {
	device := openBare(t)
	for round := range 330 {
		gputest.Compile(t, device, constantSource, vkcompute.WithConstant("value", float64(round))).Close()
	}
	assert.Equal(t, device.Adapter().Type == vk.PhysicalDeviceTypeCPU, device.Stats().Submits == 1)
	requireIdle(t, device)
}

func TestCompilesAtOnceHoldFewThreads(t *testing.T) {
	var builds overlap
	device := openBare(t, vksim.LayerFunc(func(table *vk.Table) {
		create := table.CreateComputePipelines
		table.CreateComputePipelines = func(d vk.Device, cache vk.PipelineCache, infos []vk.ComputePipelineCreateInfo, out []vk.Pipeline) vk.Result {
			defer builds.enter()()
			time.Sleep(10 * time.Millisecond) // a slow driver
			return create(d, cache, infos, out)
		}
	}))
	inParallel(runtime.GOMAXPROCS(0)+20, func(id int) {
		_, err := device.Compile(constantSource, vkcompute.WithConstant("value", float64(id)))
		assert.NoError(t, err)
	})
	assert.LessOrEqual(t, builds.most(), runtime.GOMAXPROCS(0))
}

func TestOpenAndCloseFrom32Goroutines(t *testing.T) {
	watchProcess(t)
	var lifecycle overlap
	options := gputest.Options(t, vksim.LayerFunc(func(table *vk.Table) {
		inner := *table
		table.CreateInstance = func(info *vk.InstanceCreateInfo, out *vk.Instance) vk.Result {
			defer lifecycle.enter()()
			return inner.CreateInstance(info, out)
		}
		table.CreateDevice = func(physical vk.PhysicalDevice, info *vk.DeviceCreateInfo, out *vk.Device) vk.Result {
			defer lifecycle.enter()()
			return inner.CreateDevice(physical, info, out)
		}
		table.DestroyDevice = func(device vk.Device) {
			defer lifecycle.enter()()
			inner.DestroyDevice(device)
		}
		table.DestroyInstance = func(instance vk.Instance) {
			defer lifecycle.enter()()
			inner.DestroyInstance(instance)
		}
	}))
	// With the validation layer, a call on one device now and then crashes while another device comes or goes.
	options = append(options, vkcompute.WithTimeout(5*time.Minute), vkcompute.WithValidation(nil))
	inParallel(scale(4, 32, 32), func(id int) {
		for round := range scale(1, 1, 10) {
			device, err := vkcompute.Open(options...)
			if !assert.NoError(t, err) {
				return
			}
			assert.NoError(t, scenario[(id+round)%2].run(t.Context(), device))
			assert.NoError(t, device.Close())
		}
	})
	assert.Equal(t, 1, lifecycle.most(), "NVIDIA's drivers crash when these calls overlap")
}

func TestMillionDispatches(t *testing.T) {
	watchProcess(t)
	const goroutines = 8
	var objects vksim.Counter
	device := openBare(t, &objects)
	kernel := gputest.Compile(t, device, affineSource)
	each := scale(2000, 20_000, 1_000_000) / goroutines
	var checked atomic.Int64
	heap := heapBytes()
	inParallel(goroutines, func(id int) {
		dst := make([]uint32, 4096)
		for i := range each {
			n := 1 + rand.N(1<<rand.N(13))
			src, dst := noise(n), dst[:n]
			place := []vkcompute.Placement{vkcompute.Automatic, vkcompute.OnDevice}[i/2%2]
			args := []vkcompute.Arg{vkcompute.In("src", src).Place(place), vkcompute.Out("dst", dst).Place(place)}
			var err error
			if (id+i)%2 == 0 {
				err = kernel.Run(t.Context(), vkcompute.Threads(n), args...)
			} else if pending, startErr := kernel.Start(t.Context(), vkcompute.Threads(n), args...); startErr != nil {
				err = startErr
			} else {
				err = pending.Wait(t.Context())
			}
			if err != nil || !slices.Equal(affine(src), dst) {
				t.Errorf("dispatch %d of goroutine %d, over %d words, is wrong (error: %v)", i, id, n, err)
				return
			}
			checked.Add(1)
		}
	})
	requireIdle(t, device)
	assert.Less(t, heapBytes(), heap+8<<20)
	assert.Less(t, objects.Peak(), 500)
	t.Logf("%d dispatches checked on %s; at most %d Vulkan objects", checked.Load(), device.Adapter().Name, objects.Peak())
	require.NoError(t, device.Close())
	require.NoError(t, objects.Leaks())
}
