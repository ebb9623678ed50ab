package vkbeam

import (
	"context"
	"math/bits"
	"sync"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/pool"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
)

const smallestStage = 64 << 10

// A stage takes a part's input to a device. The elements are written straight into memory that the device can read, where
// a Go slice would have to be filled first, and then be copied there.
type stage struct {
	// local is what kernels read. It is mapped itself, unless the device has memory of its own.
	mapped, local *resident.Buffer[byte]
}

// stages holds the idle stages of one device, for all transforms. There are at most as many as the pool has had jobs on it.
type stages struct {
	device *vkcompute.Device
	mu     sync.Mutex
	idle   []stage
}

var stagesOf = pool.NewPerDevice(func(_ context.Context, device *vkcompute.Device) (*stages, error) {
	return &stages{device: device}, nil
})

// withInput calls use with a buffer that holds a part's input.
func (all *stages) withInput(ctx context.Context, p part, use func(*resident.Buffer[byte]) error) error {
	s, err := all.take(p.inputBytes)
	if err != nil {
		return err
	}
	defer all.giveBack(s)
	mapped, local := s.mapped.Slice(0, p.inputBytes), s.local.Slice(0, p.inputBytes)
	if err := mapped.Access(ctx, p.pack); err != nil {
		return err
	}
	if s.local != s.mapped {
		upload := all.device.NewBatch()
		upload.Transfer(resident.Copy(local, mapped))
		pending, err := upload.Start(ctx)
		if err != nil {
			return err
		}
		pending.Discard() // the kernel is queued behind it, and fails too if the device is lost
	}
	return use(local)
}

func (all *stages) take(bytes int) (s stage, err error) {
	all.mu.Lock()
	if last := len(all.idle) - 1; last >= 0 {
		s, all.idle = all.idle[last], all.idle[:last]
	}
	all.mu.Unlock()
	if s.mapped != nil && s.mapped.Len() >= bytes {
		return s, nil
	}
	s.free()
	if bytes < largestSpare {
		bytes = max(1<<bits.Len(uint(bytes-1)), smallestStage) // as batches differ a little
	}
	mapped, err := resident.NewMapped[byte](all.device, bytes)
	s = stage{mapped, mapped}
	if kind := all.device.Adapter().Type; err == nil && kind != vk.PhysicalDeviceTypeCPU && kind != vk.PhysicalDeviceTypeIntegratedGPU {
		if s.local, err = resident.New[byte](all.device, bytes); err != nil {
			s.free()
		}
	}
	return s, err
}

func (all *stages) giveBack(s stage) {
	if s.mapped.Len() > largestSpare {
		s.free()
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.idle = append(all.idle, s)
}

// free ignores errors, which only say that a buffer is missing or gone already.
func (s stage) free() { _, _ = s.mapped.Free(), s.local.Free() }
