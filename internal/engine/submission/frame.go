package submission

import (
	"bytes"
	"slices"
	"time"

	"github.com/vkcompute/vkcompute/internal/engine/admission"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/reuse"
	"github.com/vkcompute/vkcompute/vk"
)

// frame is a command buffer with the objects that belong to its commands. It remembers what it holds, so that a job
// with the same commands on the same memory submits it again as it is.
type frame struct {
	pool *framePool
	// holding has the ledger's charge for a large frame while that is idle.
	holding admission.Holding

	queries     vk.QueryPool
	descriptors descriptorPools
	ticks       []uint64 // one for each query
	encoder     encoder

	// took is how long the last job with this key was on the device, as the host saw it.
	took time.Duration

	// size is the most commands that the frame has held, for which it and the driver still have memory.
	size int

	// key is a digest of the rest, or 0 if the frame holds nothing.
	key      uint64
	commands []plan.Command
	bindings []plan.Region
	boxes    []plan.Box
	serials  []uint64
	push     []byte
	follows  bool
	// planSerial spares comparing the commands of a plan that is kept.
	planSerial uint64
}

// destroy leaves the frame as a new one.
func (f *frame) destroy(dev *device.Device) {
	f.encoder.destroy(dev)
	if f.queries != 0 {
		dev.Table.DestroyQueryPool(dev.Vulkan.Device, f.queries)
	}
	f.descriptors.destroy(dev)
	*f = frame{pool: f.pool}
}

// frameKey tells most different contents apart, cheaply.
func frameKey(j *Job) uint64 {
	key := uint64(len(j.plan.Commands))
	mix := func(n uint64) { key = (key ^ n) * 0x9e3779b97f4a7c15 }
	for _, buffer := range j.memory {
		if buffer != nil {
			mix(buffer.Serial())
		}
	}
	for _, program := range j.plan.Programs {
		mix(program.ID)
	}
	mix(j.staged.Size)
	mix(j.plan.Commands[0].From.Offset)
	mix(j.plan.Commands[0].To.Offset)
	return key | 1
}

// holds reports whether the frame's commands are the job's. Neither serials nor addresses of programs that the frame
// keeps are ever reused, so commands that refer to a destroyed object never match.
func (f *frame) holds(j *Job, key uint64) bool {
	if f.key != key || f.encoder.hostAwaits != j.plan.HostAwaits || f.follows != j.follows || len(f.serials) != len(j.memory) {
		return false
	}
	for i, buffer := range j.memory {
		if buffer != nil && buffer.Serial() != f.serials[i] {
			return false
		}
	}
	return bytes.Equal(f.push, j.push) && (f.planSerial != 0 && f.planSerial == j.plan.Serial ||
		slices.Equal(f.commands, j.plan.Commands) && slices.Equal(f.bindings, j.plan.Bindings) && slices.Equal(f.boxes, j.plan.Boxes))
}

// load gets a job's commands into the frame.
func (f *frame) load(j *Job, key uint64) error {
	dev := j.queue.device
	if f.holds(j, key) {
		f.pool.reused.Add(1)
		f.planSerial = j.plan.Serial
		return nil
	}
	f.pool.encoded.Add(1)
	if f.size > max(smallFrame, 4*len(j.plan.Commands)) { // resetting it would keep all its memory
		f.destroy(dev)
	}
	f.size = max(f.size, len(j.plan.Commands))
	if f.key != key {
		f.took = 0
	}
	f.key = 0
	if err := f.makeRoomForTimestamps(dev, j.plan.Timestamps); err != nil {
		return err
	}
	if err := f.descriptors.write(j); err != nil {
		return err
	}
	if err := f.encoder.encode(dev, j); err != nil {
		return err
	}
	f.key, f.follows, f.planSerial, f.push = key, j.follows, j.plan.Serial, append(f.push[:0], j.push...)
	f.commands, f.bindings = append(reuse.Emptied(f.commands), j.plan.Commands...), append(f.bindings[:0], j.plan.Bindings...)
	f.boxes, f.serials = append(f.boxes[:0], j.plan.Boxes...), f.serials[:0]
	for _, buffer := range j.memory {
		var serial uint64
		if buffer != nil {
			serial = buffer.Serial()
		}
		f.serials = append(f.serials, serial)
	}
	return nil
}
