package submission

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/reuse"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/vk"
)

// The least that one descriptor pool has room for.
const (
	poolSets        = 128
	poolDescriptors = 1024
)

// descriptorPools holds the descriptor sets of a frame. Push descriptors would save two calls in encoding a dispatch,
// but they cost an NVIDIA GPU some time whenever the dispatch runs, and most frames run many times.
type descriptorPools struct {
	// sets has an entry for each dispatch.
	sets []dispatchSets

	pools []descriptorPool
	// current is the pool that is being filled. Those before it are full, and those after it empty.
	current int

	// views holds the buffer views of the sets' texel buffers.
	views []vk.BufferView

	viewInfo vk.BufferViewCreateInfo
	info     vk.DescriptorSetAllocateInfo
	set      [1]vk.DescriptorSet
	infos    []vk.DescriptorBufferInfo
	images   []vk.DescriptorImageInfo
	writes   []vk.WriteDescriptorSet
}

type dispatchSets struct {
	all [1]vk.DescriptorSet
	// cubes is for the program's CubeDraw, if it has one.
	cubes vk.DescriptorSet
}

// write makes the sets for a job's dispatches. One that binds the same as a recent one shares its set.
func (d *descriptorPools) write(j *Job) error {
	if err := d.reset(j.queue.device); err != nil {
		return err
	}
	var recent [4]*plan.Command
	d.sets = d.sets[:0]
next:
	for i := range j.plan.Commands {
		c := &j.plan.Commands[i]
		if c.Program == nil {
			continue
		}
		at, regions := len(d.sets), plan.Part(j.plan.Bindings, c.Bindings)
		for before := max(0, at-len(recent)); before < at; before++ {
			if other := recent[before%len(recent)]; other.Program == c.Program && slices.Equal(plan.Part(j.plan.Bindings, other.Bindings), regions) {
				recent[at%len(recent)], d.sets = c, append(d.sets, d.sets[before])
				continue next
			}
		}
		if err := d.writeSet(j, c.Program, regions); err != nil {
			return err
		}
		sets := dispatchSets{all: d.set}
		if c.Program.Pipeline.CubeDraw != nil {
			if err := d.writeCubeSet(j.queue.device, c.Program); err != nil {
				return err
			}
			sets.cubes = d.set[0]
		}
		recent[at%len(recent)], d.sets = c, append(d.sets, sets)
	}
	return nil
}

// writeSet leaves a new set in d.set, unless there is nothing to bind.
func (d *descriptorPools) writeSet(j *Job, p *programs.Program, regions []plan.Region) error {
	if len(regions) == 0 {
		return nil
	}
	if err := d.allocate(j.queue.device, p); err != nil {
		return err
	}
	d.infos, d.writes = slices.Grow(d.infos[:0], len(regions))[:len(regions)], d.writes[:0]
	if p.HasHandles {
		d.images = slices.Grow(reuse.Emptied(d.images), len(regions))
	}
	for i, at := range regions {
		kind := p.Bindings[i].Kind
		write := vk.WriteDescriptorSet{SType: vk.StructureTypeWriteDescriptorSet,
			DstSet: d.set[0], DstBinding: uint32(i), DescriptorCount: 1, DescriptorType: kind.Descriptor()}
		if kind.IsHandle() {
			if kind.HasDescriptor() {
				write.PImageInfo = rawbytes.Pointer(rawbytes.OfValue(reuse.Append(&d.images)))
				d.writes = append(d.writes, write)
			}
			if err := describeHandle(&d.images[len(d.images)-1], j, p, &p.Bindings[i], at); err != nil {
				return err
			}
			continue
		}
		d.infos[i] = vk.DescriptorBufferInfo{Buffer: j.memory[at.Space].Handle(), Offset: at.Offset, Range: at.Size}
		if kind.IsTexels() {
			if err := d.addView(j.queue.device, &d.infos[i]); err != nil {
				return err
			}
			write.PTexelBufferView = rawbytes.Pointer(rawbytes.OfValue(&d.views[len(d.views)-1]))
		} else {
			write.PBufferInfo = &d.infos[i]
		}
		d.writes = append(d.writes, write)
	}
	j.queue.device.Table.UpdateDescriptorSets(j.queue.device.Vulkan.Device, d.writes)
	return nil
}

// writeCubeSet follows writeSet, and leaves in d.set a set of only the cubes. If SwiftShader drew with a view of one
// face, it would take that face's edges for renewed, and never renew them.
func (d *descriptorPools) writeCubeSet(dev *device.Device, p *programs.Program) error {
	if err := d.allocate(dev, p); err != nil {
		return err
	}
	d.writes = slices.DeleteFunc(d.writes, func(w vk.WriteDescriptorSet) bool { return !p.IsCube(p.Bindings[w.DstBinding]) })
	for i := range d.writes {
		d.writes[i].DstSet = d.set[0]
	}
	dev.Table.UpdateDescriptorSets(dev.Vulkan.Device, d.writes)
	return nil
}

func (d *descriptorPools) addView(dev *device.Device, of *vk.DescriptorBufferInfo) error {
	d.viewInfo = vk.BufferViewCreateInfo{SType: vk.StructureTypeBufferViewCreateInfo,
		Buffer: of.Buffer, Format: vk.FormatR32Uint, Offset: of.Offset, Range: of.Range}
	err := dev.Check("vkCreateBufferView", dev.Table.CreateBufferView(dev.Vulkan.Device, &d.viewInfo, reuse.Append(&d.views)))
	if err != nil {
		d.views = d.views[:len(d.views)-1]
	}
	return err
}

func (d *descriptorPools) destroyViews(dev *device.Device) {
	for _, view := range d.views {
		dev.Table.DestroyBufferView(dev.Vulkan.Device, view)
	}
	d.views = reuse.Emptied(d.views)
}

type descriptorPool struct {
	handle vk.DescriptorPool
	// size is the pool's room for each type of descriptor; sets and descriptors count what it holds.
	size, sets, descriptors int
	// forHandles says that textures and samplers are among those types.
	forHandles bool
}

func (d *descriptorPools) allocate(dev *device.Device, p *programs.Program) error {
	for ; ; d.current++ {
		fresh := d.current == len(d.pools)
		if fresh {
			if err := d.grow(dev, max(poolDescriptors, len(p.Bindings)), p.HasHandles); err != nil {
				return err
			}
		}
		pool := &d.pools[d.current]
		if pool.sets == poolSets || pool.descriptors+len(p.Bindings) > pool.size || p.HasHandles && !pool.forHandles {
			continue
		}
		d.info = vk.DescriptorSetAllocateInfo{SType: vk.StructureTypeDescriptorSetAllocateInfo,
			DescriptorPool: pool.handle, DescriptorSetCount: 1, PSetLayouts: &p.Pipeline.SetLayout}
		result := dev.Table.AllocateDescriptorSets(dev.Vulkan.Device, &d.info, d.set[:])
		if !fresh && (result == vk.ErrorOutOfPoolMemory || result == vk.ErrorFragmentedPool) {
			continue
		}
		pool.sets, pool.descriptors = pool.sets+1, pool.descriptors+len(p.Bindings)
		return dev.Check("vkAllocateDescriptorSets", result)
	}
}

func (d *descriptorPools) grow(dev *device.Device, size int, forHandles bool) error {
	sizes := make([]vk.DescriptorPoolSize, 0, programs.KindCount)
	for kind := range programs.KindCount {
		if kind.HasDescriptor() && (forHandles || !kind.IsHandle()) {
			sizes = append(sizes, vk.DescriptorPoolSize{Type: kind.Descriptor(), DescriptorCount: uint32(size)})
		}
	}
	info := vk.DescriptorPoolCreateInfo{SType: vk.StructureTypeDescriptorPoolCreateInfo,
		MaxSets: poolSets, PoolSizeCount: uint32(len(sizes)), PPoolSizes: &sizes[0]}
	var handle vk.DescriptorPool
	if err := dev.Check("vkCreateDescriptorPool", dev.Table.CreateDescriptorPool(dev.Vulkan.Device, &info, &handle)); err != nil {
		return err
	}
	d.pools = append(d.pools, descriptorPool{handle: handle, size: size, forHandles: forHandles})
	return nil
}

func (d *descriptorPools) reset(dev *device.Device) error {
	d.current = 0
	d.destroyViews(dev)
	for i := range d.pools {
		if pool := &d.pools[i]; pool.sets > 0 {
			if err := dev.Check("vkResetDescriptorPool", dev.Table.ResetDescriptorPool(dev.Vulkan.Device, pool.handle, 0)); err != nil {
				return err
			}
			pool.sets, pool.descriptors = 0, 0
		}
	}
	return nil
}

func (d *descriptorPools) destroy(dev *device.Device) {
	d.destroyViews(dev)
	for _, pool := range d.pools {
		dev.Table.DestroyDescriptorPool(dev.Vulkan.Device, pool.handle)
	}
}
