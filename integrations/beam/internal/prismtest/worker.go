package prismtest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strconv"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"

	"github.com/vkcompute/vkcompute"
	vkbeam "github.com/vkcompute/vkcompute/integrations/beam"
	"github.com/vkcompute/vkcompute/pool"
	"github.com/vkcompute/vkcompute/vk"
)

// A request asks for Stats. If it is a plan, it also says which submits lose their device.
type request struct {
	IsPlan     bool
	Pass, Lose int
	// AtFence has those submits succeed, and their fences report the loss.
	AtFence bool
}

// Stats counts what a worker has asked of Vulkan.
type Stats struct {
	Devices, Pipelines, Losses int
	// Complaints are the validation layer's.
	Complaints []string
}

// A driver is the system's, with planted losses.
type driver struct {
	mu    sync.Mutex
	plan  request
	stats Stats
}

// serve runs Beam's worker service on the loopback interface, and answers requests until its input ends.
func serve() error {
	var d driver
	vkbeam.RegisterPool(d.openPool)
	ctx := context.Background()
	service, err := extworker.StartLoopback(ctx, 0)
	if err != nil {
		return err
	}
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for err = replies.Encode(service.EnvironmentConfig(ctx)); err == nil; {
		var r request
		if err = requests.Decode(&r); err == nil {
			d.locked(func() {
				if r.IsPlan {
					d.plan = r
				}
				err = replies.Encode(d.stats)
			})
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (d *driver) locked(do func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	do()
}

func (d *driver) openPool() (*pool.Pool, error) {
	count, err := strconv.Atoi(os.Getenv(workerVariable))
	if err != nil {
		return nil, err
	}
	options := []vkcompute.Option{vkcompute.WithLoader(d.load), vkcompute.WithCacheDir(""), vkcompute.WithLogger(nil)}
	if count == 1 { // Debian 12's layer has a race, if one device is opened while another works
		options = append(options, vkcompute.WithValidation(func(message string) {
			d.locked(func() { d.stats.Complaints = append(d.stats.Complaints, message) })
		}))
	}
	devices := make([]*vkcompute.Device, count)
	for i := range devices {
		if devices[i], err = vkcompute.Open(options...); err != nil {
			return nil, err
		}
	}
	return pool.New(pool.Config{}, devices...)
}

func (d *driver) load() (*vk.Table, error) {
	system, err := vk.Load()
	if err != nil {
		return nil, err
	}
	table := *system
	table.CreateDevice = func(physical vk.PhysicalDevice, info *vk.DeviceCreateInfo, out *vk.Device) vk.Result {
		d.locked(func() { d.stats.Devices++ })
		return system.CreateDevice(physical, info, out)
	}
	table.CreateComputePipelines = func(device vk.Device, cache vk.PipelineCache, infos []vk.ComputePipelineCreateInfo, out []vk.Pipeline) vk.Result {
		d.locked(func() { d.stats.Pipelines += len(infos) })
		return system.CreateComputePipelines(device, cache, infos, out)
	}
	var doomed sync.Map // of fences; a device that is opened again has a new table
	table.QueueSubmit = func(queue vk.Queue, submits []vk.SubmitInfo, fence vk.Fence) vk.Result {
		if loses, atFence := d.losesSubmit(); atFence {
			doomed.Store(fence, true)
		} else if loses {
			return vk.ErrorDeviceLost
		}
		return system.QueueSubmit(queue, submits, fence)
	}
	report := func(fence vk.Fence, result vk.Result) vk.Result {
		if _, isDoomed := doomed.Load(fence); isDoomed && result == vk.Success {
			return vk.ErrorDeviceLost
		}
		return result
	}
	table.GetFenceStatus = func(device vk.Device, fence vk.Fence) vk.Result {
		return report(fence, system.GetFenceStatus(device, fence))
	}
	table.WaitForFences = func(device vk.Device, fences []vk.Fence, waitAll vk.Bool32, nanoseconds uint64) vk.Result {
		return report(fences[0], system.WaitForFences(device, fences, waitAll, nanoseconds))
	}
	return &table, nil
}

func (d *driver) losesSubmit() (loses, atFence bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.plan.Pass > 0 || d.plan.Lose == 0 {
		d.plan.Pass--
		return false, false
	}
	d.plan.Lose--
	d.stats.Losses++
	return true, d.plan.AtFence
}
