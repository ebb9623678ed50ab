package faults_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/pool"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// touch is a job that submits something and waits for it.
func touch(ctx context.Context, device *vkcompute.Device) error {
	buffer, err := resident.New[uint32](device, 1)
	if err != nil {
		return err
	}
	defer free(buffer)
	_, err = buffer.Download(ctx)
	return err
}

func poison(ctx context.Context, device *vkcompute.Device) error {
	device.MarkLost("poisoned")
	return fmt.Errorf("wrapped: %w", touch(ctx, device))
}

func awaitHealth(t *testing.T, p *pool.Pool) {
	eventually(t, "every device is back", func() bool {
		return !slices.ContainsFunc(p.Stats().Devices, func(d pool.DeviceStats) bool { return d.Err != nil })
	})
}

func TestPoolAfterALoss(t *testing.T) {
	watchProcess(t)
	r := newBareRack(t, 2)
	a, b := r.devices[0], r.devices[1]

	t.Run("the job moves, and the device comes back", func(t *testing.T) {
		p := newPool(t, pool.Config{}, a, b)
		var ranOn []int
		r.loseAtSubmit(0, 1)
		require.NoError(t, p.Run(t.Context(), func(ctx context.Context, device *vkcompute.Device) error {
			ranOn = append(ranOn, r.indexOf(device))
			return touch(ctx, device)
		}))
		assert.Equal(t, []int{0, 1}, ranOn)
		awaitHealth(t, p)
		require.NoError(t, p.Run(t.Context(), touch))
		assert.Equal(t, pool.Stats{Retries: 1, Devices: []pool.DeviceStats{{Succeeded: 1, Losses: 1}, {Succeeded: 1}}}, p.Stats())
	})

	t.Run("no other error is retried", func(t *testing.T) {
		p := newPool(t, pool.Config{}, a, b)
		assert.ErrorAs(t, p.Run(t.Context(), func(ctx context.Context, device *vkcompute.Device) error {
			kernel, err := device.Compile(addSource)
			require.NoError(t, err)
			defer device.MarkLost("after the trap")
			return kernel.Run(ctx, once, addArgs(vkcompute.InOut("data", noise(1)), 101)...)
		}), new(*trapsidecar.Error))
		anothers := &vkerr.LostError{Device: "one outside the pool"}
		assert.Same(t, anothers, p.Run(t.Context(), func(context.Context, *vkcompute.Device) error { return anothers }))
		assert.Zero(t, p.Stats().Retries)
		awaitHealth(t, p)
	})

	t.Run("a job that loses devices fails alone", func(t *testing.T) {
		p, ctx := newPool(t, pool.Config{JobsPerDevice: 2}, a), t.Context()
		guilty, innocent, later := lodge(ctx, t, p), lodge(ctx, t, p), lodge(ctx, t, p)
		generation := (<-innocent.devices).Identity().Generation
		alone := func(rest job) job {
			return func(ctx context.Context, device *vkcompute.Device) error {
				assert.Equal(t, 1, p.Stats().Devices[0].Running)
				return rest(ctx, device)
			}
		}
		later.goOn <- touch
		guilty.goOn <- poison
		eventually(t, "the job waits again", func() bool { return p.Stats().Retries == 1 })
		assert.Equal(t, generation, a.Identity().Generation, "a device is not recovered under a job")
		innocent.goOn <- touch
		innocent.goOn <- alone(touch)
		guilty.goOn <- alone(poison)
		guilty.goOn <- alone(poison)
		require.NoError(t, <-innocent.result)
		err := <-guilty.result
		require.ErrorIs(t, err, pool.ErrTooManyLosses)
		assert.ErrorAs(t, err, new(*vkerr.LostError))
		assert.Len(t, guilty.devices, 3)
		require.NoError(t, <-later.result)
		assert.Len(t, later.devices, 1)
	})

	t.Run("a device is emptied for a retry", func(t *testing.T) {
		p, ctx := newPool(t, pool.Config{}, a, b), t.Context()
		unlucky, other := lodge(ctx, t, p), lodge(ctx, t, p)
		<-unlucky.devices
		unlucky.goOn <- poison
		eventually(t, "the job waits again", func() bool { return p.Stats().Retries == 1 })
		awaitHealth(t, p)
		first, second := lodge(ctx, t, p), lodge(ctx, t, p)
		third := lodge(ctx, t, p)
		assert.Equal(t, []*vkcompute.Device{a, a, a}, []*vkcompute.Device{<-first.devices, <-second.devices, <-third.devices})
		require.NoError(t, other.leave())
		assert.Same(t, b, <-unlucky.devices)
		require.NoError(t, errors.Join(unlucky.leave(), first.leave(), second.leave(), third.leave()))
	})

	t.Run("with no device, jobs wait a bounded time", func(t *testing.T) {
		p := newPool(t, pool.Config{Patience: 30 * time.Millisecond}, a)
		r.injectors[0].FailWhen(func(string) vk.Result { return vk.ErrorInitializationFailed })
		for range 2 {
			err := p.Run(t.Context(), poison)
			require.ErrorIs(t, err, vkerr.ErrNoDevice)
			assert.NotErrorIs(t, err, pool.ErrTooManyLosses)
		}
		eventually(t, "the reason shows", func() bool { return errors.Is(p.Stats().Devices[0].Err, vk.ErrorInitializationFailed) })
		r.injectors[0].FailWhen(nil)
		awaitHealth(t, p)
		assert.NoError(t, p.Run(t.Context(), touch))
	})

	t.Run("a closed device is given up", func(t *testing.T) {
		p := newPool(t, pool.Config{Patience: time.Hour}, a, b)
		require.NoError(t, a.Close())
		require.NoError(t, p.Run(t.Context(), touch))
		b.MarkLost("and then closed")
		require.NoError(t, b.Close())
		assert.ErrorIs(t, p.Run(t.Context(), touch), vkerr.ErrNoDevice)
	})
}

func TestPoolTellsAHungDeviceFromAShortDeadline(t *testing.T) {
	watchProcess(t)
	r := newBareRack(t, 1)
	p, ctx := newPool(t, pool.Config{}, r.devices[0]), t.Context()
	gaveUp := make(chan struct{}, 1)
	hasty := func(ctx context.Context, device *vkcompute.Device) error {
		defer func() { gaveUp <- struct{}{} }()
		ctx, cancel := context.WithTimeout(ctx, time.Millisecond)
		defer cancel()
		return touch(ctx, device)
	}
	r.gates[0].Shut()
	timedOut := make(chan error, 1)
	go func() { timedOut <- p.Run(ctx, hasty) }()
	<-gaveUp // or the gate might open in time for its work to finish
	eventually(t, "the device gets no new job", func() bool {
		brief, cancel := context.WithTimeout(ctx, time.Millisecond)
		defer cancel()
		return r.gates[0].Held() > 0 && p.Run(brief, nothing) != nil
	})
	r.gates[0].Open()
	require.ErrorAs(t, <-timedOut, new(*vkerr.TimeoutError))
	assert.Zero(t, p.Stats().Devices[0].Losses)

	// This one's own timeout is short, so the pool gives up on it.
	hung := newHastyRack(t, 1)
	p = newPool(t, pool.Config{}, hung.devices[0], r.devices[0])
	hung.gates[0].Shut()
	require.NoError(t, p.Run(ctx, touch))
	hung.gates[0].Open()
	awaitHealth(t, p)
	assert.Equal(t, pool.Stats{Retries: 1, Devices: []pool.DeviceStats{{Losses: 1}, {Succeeded: 1}}}, p.Stats())
}

func timeOut(context.Context, *vkcompute.Device) error { return &vkerr.TimeoutError{} }

func TestPoolKeepsADeviceThatIsOnlySlow(t *testing.T) {
	watchProcess(t)

	t.Run("while a job's deadline allows it", func(t *testing.T) {
		r, other, ctx := newHastyRack(t, 1), newBareRack(t, 1).devices[0], patiently(t)
		slow := r.devices[0]
		p := newPool(t, pool.Config{}, slow, other)
		patient, unlucky, neighbour := lodge(ctx, t, p), lodge(ctx, t, p), lodge(ctx, t, p)
		r.gates[0].Shut()
		finished := untilItWaits(ctx, t, func(ctx context.Context) error { return touch(ctx, slow) })
		patient.goOn <- func(context.Context, *vkcompute.Device) error { return <-finished }
		unlucky.goOn <- poison
		eventually(t, "the job waits again", func() bool { return p.Stats().Retries == 1 })
		awaitHealth(t, p)
		unlucky.goOn <- nothing
		neighbour.goOn <- timeOut
		eventually(t, "the retry stops waiting for the device in doubt", func() bool { return len(unlucky.result) > 0 })
		assert.NoError(t, <-unlucky.result)

		time.Sleep(5 * hastyTimeout)
		assert.NoError(t, slow.Err())
		r.gates[0].Open()
		assert.NoError(t, <-patient.result)
		neighbour.goOn <- nothing
		assert.ErrorAs(t, <-neighbour.result, new(*vkerr.TimeoutError))
	})

	t.Run("while it works through a backlog", func(t *testing.T) {
		const submits, timeout = 20, 300 * time.Millisecond
		plodding := vksim.LayerFunc(func(table *vk.Table) {
			wait := table.WaitForFences
			table.GetFenceStatus = func(vk.Device, vk.Fence) vk.Result { return vk.NotReady }
			table.WaitForFences = func(d vk.Device, fences []vk.Fence, all vk.Bool32, nanoseconds uint64) vk.Result {
				time.Sleep(3 * timeout / 2 / submits)
				return wait(d, fences, all, nanoseconds)
			}
		})
		device := openBareWith(t, []vksim.Layer{plodding}, vkcompute.WithTimeout(timeout))
		t.Cleanup(func() { closePatiently(t, device) })
		p, buffer := newPool(t, pool.Config{Attempts: 1}, device), newBuffer[uint32](t, device, 1)
		defer free(buffer)
		assert.ErrorAs(t, p.Run(t.Context(), func(ctx context.Context, device *vkcompute.Device) error {
			for range submits {
				batch := device.NewBatch()
				batch.Transfer(resident.Clear(buffer))
				pending, err := batch.Start(ctx)
				require.NoError(t, err)
				pending.Discard()
			}
			return timeOut(ctx, device)
		}), new(*vkerr.TimeoutError))
		assert.Zero(t, p.Stats().Devices[0].Losses)
	})
}

func TestPoolCountsEveryJobOnceUnderRandomLosses(t *testing.T) {
	watchProcess(t)
	t.Run("one device", func(t *testing.T) { loseAtRandom(t, newRack(t, 1), scale(1, 4, 100)) })
	// Debian 12's validation layer finds a call's device in a map with no lock, so it mixes devices up if one is opened or
	// closed while another is at work.
	t.Run("several devices", func(t *testing.T) { loseAtRandom(t, newBareRack(t, 3), scale(4, 12, 400)) })
}

func loseAtRandom(t *testing.T, r *rack, losses int) {
	const jobsForEachLoss = 40
	p := newPool(t, pool.Config{Attempts: losses + 1}, r.devices...)

	type model struct {
		kernel  *vkcompute.Kernel
		weights *resident.Buffer[uint32]
	}
	weights := noise(losses*jobsForEachLoss*64 + 64)
	var builds atomic.Uint64
	models := pool.NewPerDevice(func(ctx context.Context, device *vkcompute.Device) (m model, err error) {
		if m.kernel, err = device.Compile(affineSource); err == nil {
			m.weights, err = resident.From(ctx, device, weights)
		}
		if err == nil {
			builds.Add(1)
		}
		return m, err
	})
	counts, planted := make([]atomic.Int32, losses*jobsForEachLoss), make([]atomic.Bool, losses)
	require.NoError(t, p.Each(t.Context(), len(counts), func(ctx context.Context, device *vkcompute.Device, i int) error {
		m, err := models.Get(ctx, device)
		if err != nil {
			return err
		}
		if loss := i / jobsForEachLoss; i%jobsForEachLoss == jobsForEachLoss/2 && !planted[loss].Swap(true) {
			if loss%2 == 0 {
				r.loseAtSubmit(r.indexOf(device), 1)
			} else {
				r.devices[rand.N(len(r.devices))].MarkLost("at random")
			}
		}
		got := make([]uint32, 64)
		if err := m.kernel.Run(ctx, vkcompute.Threads(64), vkcompute.Resident("src", m.weights.Slice(64*i, 64*i+64)), vkcompute.Out("dst", got)); err != nil {
			return err
		}
		assert.Equal(t, affine(weights[64*i:64*i+64]), got)
		counts[i].Add(1)
		return nil
	}))
	for i := range counts {
		require.EqualValues(t, 1, counts[i].Load(), "job %d", i)
	}
	var succeeded, lost uint64
	stats := p.Stats()
	for _, d := range stats.Devices {
		succeeded, lost = succeeded+d.Succeeded, lost+d.Losses
	}
	assert.EqualValues(t, len(counts), succeeded)
	assert.NotZero(t, stats.Retries)
	assert.LessOrEqual(t, builds.Load(), lost+uint64(len(r.devices)), "a model is built once in each generation")
}
