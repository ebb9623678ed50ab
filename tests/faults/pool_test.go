package faults_test

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/pool"
	"github.com/vkcompute/vkcompute/vkerr"
)

type job = func(context.Context, *vkcompute.Device) error

var errJob = errors.New("the job's own error")

func nothing(context.Context, *vkcompute.Device) error { return nil }

func newPool(t *testing.T, config pool.Config, devices ...*vkcompute.Device) *pool.Pool {
	p, err := pool.New(config, devices...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Close()) })
	return p
}

// A tenant is a job that keeps its place until it is told to go on.
type tenant struct {
	devices chan *vkcompute.Device
	goOn    chan job
	result  chan error
}

// lodge returns once the tenant is running or waiting. Nothing else may enter or leave the queue meanwhile.
func lodge(ctx context.Context, t *testing.T, p *pool.Pool) *tenant {
	n := &tenant{make(chan *vkcompute.Device, 8), make(chan job, 8), make(chan error, 1)}
	waiting := p.Stats().Waiting
	go func() {
		n.result <- p.Run(ctx, func(ctx context.Context, device *vkcompute.Device) error {
			n.devices <- device
			select {
			case rest := <-n.goOn:
				return rest(ctx, device)
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}()
	eventually(t, "the job has arrived", func() bool { return len(n.devices) > 0 || p.Stats().Waiting > waiting })
	return n
}

func (n *tenant) leave() error {
	n.goOn <- nothing
	return <-n.result
}

func TestPoolScheduling(t *testing.T) {
	watchProcess(t)
	r := newBareRack(t, 2)
	a, b := r.devices[0], r.devices[1]

	t.Run("the least busy device, and then a fair line", func(t *testing.T) {
		p, ctx := newPool(t, pool.Config{JobsPerDevice: 2}, a, b), t.Context()
		var running []*tenant
		for i := range 4 {
			running = append(running, lodge(ctx, t, p))
			require.Equal(t, i%2, r.indexOf(<-running[i].devices))
		}
		impatient, cancel := context.WithCancel(ctx)
		first, second, third := lodge(ctx, t, p), lodge(impatient, t, p), lodge(ctx, t, p)
		assert.Equal(t, pool.Stats{Waiting: 3, Devices: []pool.DeviceStats{{Running: 2}, {Running: 2}}}, p.Stats())
		cancel()
		require.ErrorIs(t, <-second.result, context.Canceled)
		require.NoError(t, running[1].leave())
		assert.Same(t, b, <-first.devices)
		assert.Equal(t, 1, p.Stats().Waiting)
		require.NoError(t, running[0].leave())
		assert.Same(t, a, <-third.devices)
		require.NoError(t, errors.Join(running[2].leave(), running[3].leave(), first.leave(), third.leave()))
		assert.Equal(t, pool.Stats{Devices: []pool.DeviceStats{{Succeeded: 3}, {Succeeded: 3}}}, p.Stats())
	})

	t.Run("a fast device takes more", func(t *testing.T) {
		const jobs = 100
		p := newPool(t, pool.Config{JobsPerDevice: 2}, a, b)
		var fast atomic.Int32
		require.NoError(t, p.Each(t.Context(), jobs, func(_ context.Context, device *vkcompute.Device, _ int) error {
			if device == b {
				fast.Add(1)
			} else {
				eventually(t, "the other device has done the rest", func() bool { return fast.Load() >= jobs-2 })
			}
			return nil
		}))
	})

	t.Run("Each stops at the first error", func(t *testing.T) {
		p := newPool(t, pool.Config{JobsPerDevice: 2}, a, b)
		var started, ended atomic.Int32
		err := p.Each(t.Context(), 1000, func(ctx context.Context, _ *vkcompute.Device, i int) error {
			started.Add(1)
			defer ended.Add(1)
			if i == 3 {
				return errJob
			}
			<-ctx.Done()
			return ctx.Err()
		})
		require.ErrorIs(t, err, errJob)
		assert.ErrorContains(t, err, "job 3")
		assert.LessOrEqual(t, started.Load(), int32(4))
		assert.Equal(t, started.Load(), ended.Load())
	})

	t.Run("a panic reaches the caller and frees the place", func(t *testing.T) {
		p, ctx := newPool(t, pool.Config{JobsPerDevice: 1}, a), t.Context()
		assert.PanicsWithValue(t, "oops", func() { _ = p.Run(ctx, func(context.Context, *vkcompute.Device) error { panic("oops") }) })
		func() {
			defer func() {
				err, _ := recover().(error)
				assert.ErrorIs(t, err, errJob)
				assert.ErrorContains(t, err, "pool_test.go", "the job's stack")
			}()
			_ = p.Each(ctx, 3, func(context.Context, *vkcompute.Device, int) error { panic(errJob) })
		}()
		inParallel(1, func(int) {
			err := p.Each(ctx, 3, func(context.Context, *vkcompute.Device, int) error { runtime.Goexit(); return nil })
			t.Errorf("Each returned %v after its job ended the goroutine", err)
		})
		assert.NoError(t, p.Run(ctx, nothing))
	})

	t.Run("a nested job runs on the same device", func(t *testing.T) {
		p := newPool(t, pool.Config{JobsPerDevice: 1}, a, b)
		var inner atomic.Int32
		require.NoError(t, p.Each(t.Context(), 4, func(ctx context.Context, outer *vkcompute.Device, _ int) error {
			return p.Each(ctx, 3, func(_ context.Context, device *vkcompute.Device, _ int) error {
				assert.Same(t, outer, device)
				inner.Add(1)
				return nil
			})
		}))
		assert.EqualValues(t, 12, inner.Load())

		kept := make(chan context.Context, 1)
		require.NoError(t, p.Run(t.Context(), func(ctx context.Context, _ *vkcompute.Device) error { kept <- ctx; return nil }))
		require.NoError(t, p.Close())
		assert.ErrorIs(t, p.Run(<-kept, nothing), vkerr.ErrClosed, "the context of a job that has ended holds no device")
	})

	t.Run("Close waits for running jobs and fails the others", func(t *testing.T) {
		p, ctx := newPool(t, pool.Config{JobsPerDevice: 1}, a), t.Context()
		running, waiting, closed := lodge(ctx, t, p), lodge(ctx, t, p), make(chan error, 1)
		go func() { closed <- p.Close() }()
		require.ErrorIs(t, <-waiting.result, vkerr.ErrClosed)
		require.ErrorIs(t, p.Run(ctx, nothing), vkerr.ErrClosed)
		assert.Empty(t, closed)
		require.NoError(t, errors.Join(running.leave(), <-closed, a.Err()))

		p, err := pool.New(pool.Config{Patience: time.Millisecond}, a)
		require.NoError(t, err)
		assert.ErrorIs(t, p.Run(ctx, func(context.Context, *vkcompute.Device) error { return p.Close() }), context.DeadlineExceeded)
	})

	t.Run("a value is built once for each device", func(t *testing.T) {
		var builds atomic.Int32
		ctx, fail := t.Context(), make(chan struct{})
		values := pool.NewPerDevice(func(_ context.Context, device *vkcompute.Device) (int, error) {
			switch builds.Add(1) {
			case 1:
				panic("oops")
			case 2:
				<-fail
				return 0, errJob
			}
			return r.indexOf(device), nil
		})
		get := func(ctx context.Context) error { _, err := values.Get(ctx, a); return err }
		assert.Panics(t, func() { _ = get(ctx) })
		builder := make(chan error, 1)
		go func() { builder <- get(ctx) }()
		eventually(t, "the build has begun", func() bool { return builds.Load() == 2 })
		impatient, cancel := context.WithCancel(ctx)
		gaveUp, next := untilItWaits(impatient, t, get), untilItWaits(ctx, t, get)
		cancel()
		require.ErrorIs(t, <-gaveUp, context.Canceled)
		close(fail)
		require.ErrorIs(t, <-builder, errJob)
		require.NoError(t, <-next)
		inParallel(16, func(id int) {
			value, err := values.Get(ctx, r.devices[id%2])
			assert.Equal(t, []any{id % 2, nil}, []any{value, err})
		})
		assert.EqualValues(t, 4, builds.Load())
		for range 20 {
			require.NoError(t, get(impatient), "a value that is there takes no waiting")
		}
		var freed []int
		for range 2 {
			values.Release(func(value int) { freed = append(freed, value) })
		}
		assert.ElementsMatch(t, []int{0, 1}, freed)
	})

	t.Run("refusals", func(t *testing.T) {
		p, ctx := newPool(t, pool.Config{}, a), t.Context()
		second := func(_ any, err error) error { return err }
		var none *pool.Pool
		for i, err := range []error{
			second(pool.New(pool.Config{})), second(pool.New(pool.Config{}, a, nil)), second(pool.New(pool.Config{}, a, b, a)),
			second(pool.New(pool.Config{Attempts: -1}, a)), second(pool.Open(pool.Config{Patience: -1})),
			p.Run(ctx, nil), p.Each(ctx, 1, nil), none.Run(ctx, nothing), new(pool.Pool).Close(),
			p.Run(nil, nothing), //nolint:staticcheck // the mistake under test
			p.Each(ctx, -1, func(context.Context, *vkcompute.Device, int) error { return nil }),
			second(pool.NewPerDevice[int](nil).Get(ctx, a)),
		} {
			assert.ErrorAs(t, err, new(*vkerr.ArgumentError), i)
		}
	})
}

// BenchmarkPoolRun is what the pool adds to a job.
func BenchmarkPoolRun(b *testing.B) {
	p, err := pool.Open(pool.Config{}, vkcompute.WithLogger(nil))
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, p.Close()) })
	b.ReportAllocs()
	for b.Loop() {
		if err := p.Run(b.Context(), nothing); err != nil {
			b.Fatal(err)
		}
	}
}
