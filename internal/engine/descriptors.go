package engine

import (
	"slices"

	"github.com/vkcompute/vkcompute/vk"
)

// The least that one descriptor pool has room for.
const (
	poolSets        = 128
	poolDescriptors = 1024
)

// descriptorPools holds the descriptor sets of a frame. Push descriptors would save two calls in recording a dispatch,
// but they cost an NVIDIA GPU 0.4 microseconds each time that it runs, and most recordings run many times.
type descriptorPools struct {
	// sets has the set of each dispatch.
	sets []vk.DescriptorSet

	pools []descriptorPool
	// current is the pool that is being filled. Those before it are full, and those after it empty.
	current int

	// views holds the buffer views of the sets' texel buffers.
	views []vk.BufferView

	viewInfo vk.BufferViewCreateInfo
	info     vk.DescriptorSetAllocateInfo
	set      [1]vk.DescriptorSet
	infos    []vk.DescriptorBufferInfo
	writes   []vk.WriteDescriptorSet
}

// write makes the sets for a job's dispatches. One that binds the same as a recent one shares its set.
func (d *descriptorPools) write(j *job) error {
	if err := d.reset(j.e); err != nil {
		return err
	}
	var recent [4]*command
	d.sets = d.sets[:0]
next:
	for i := range j.plan.commands {
		c := &j.plan.commands[i]
		if c.pipeline == nil {
			continue
		}
		at, regions := len(d.sets), part(j.plan.bindings, c.bindings)
		for before := max(0, at-len(recent)); before < at; before++ {
			if other := recent[before%len(recent)]; other.pipeline == c.pipeline && slices.Equal(part(j.plan.bindings, other.bindings), regions) {
				recent[at%len(recent)], d.sets = c, append(d.sets, d.sets[before])
				continue next
			}
		}
		if err := d.writeSet(j, c.pipeline, regions); err != nil {
			return err
		}
		recent[at%len(recent)], d.sets = c, append(d.sets, d.set[0])
	}
	return nil
}

// writeSet leaves a new set in d.set, unless there is nothing to bind.
func (d *descriptorPools) writeSet(j *job, p *pipeline, regions []region) error {
	if len(regions) == 0 {
		return nil
	}
	if err := d.allocate(j.e, p); err != nil {
		return err
	}
	d.infos, d.writes = slices.Grow(d.infos[:0], len(regions))[:len(regions)], d.writes[:0]
	for i, at := range regions {
		d.infos[i] = vk.DescriptorBufferInfo{Buffer: j.memory[at.space].Handle(), Offset: at.offset, Range: at.size}
		kind := p.bindings[i].kind
		write := vk.WriteDescriptorSet{SType: vk.StructureTypeWriteDescriptorSet,
			DstSet: d.set[0], DstBinding: uint32(i), DescriptorCount: 1, DescriptorType: resourceKinds[kind].descriptor}
		if kind.isTexels() {
			if err := d.addView(j.e, &d.infos[i]); err != nil {
				return err
			}
			write.PTexelBufferView = pointer(BytesOf(&d.views[len(d.views)-1]))
		} else {
			write.PBufferInfo = &d.infos[i]
		}
		d.writes = append(d.writes, write)
	}
	j.e.table.UpdateDescriptorSets(j.e.vulkan.Device, d.writes)
	return nil
}

func (d *descriptorPools) addView(e *Engine, of *vk.DescriptorBufferInfo) error {
	d.viewInfo = vk.BufferViewCreateInfo{SType: vk.StructureTypeBufferViewCreateInfo,
		Buffer: of.Buffer, Format: vk.FormatR32Uint, Offset: of.Offset, Range: of.Range}
	err := e.check("vkCreateBufferView", e.table.CreateBufferView(e.vulkan.Device, &d.viewInfo, appendBlank(&d.views)))
	if err != nil {
		d.views = d.views[:len(d.views)-1]
	}
	return err
}

func (d *descriptorPools) destroyViews(e *Engine) {
	for _, view := range d.views {
		e.table.DestroyBufferView(e.vulkan.Device, view)
	}
	d.views = emptied(d.views)
}

type descriptorPool struct {
	handle vk.DescriptorPool
	// size is the pool's room for each type of descriptor; sets and descriptors count what it holds.
	size, sets, descriptors int
}

func (d *descriptorPools) allocate(e *Engine, p *pipeline) error {
	for ; ; d.current++ {
		fresh := d.current == len(d.pools)
		if fresh {
			if err := d.grow(e, max(poolDescriptors, len(p.bindings))); err != nil {
				return err
			}
		}
		pool := &d.pools[d.current]
		if pool.sets == poolSets || pool.descriptors+len(p.bindings) > pool.size {
			continue
		}
		d.info = vk.DescriptorSetAllocateInfo{SType: vk.StructureTypeDescriptorSetAllocateInfo,
			DescriptorPool: pool.handle, DescriptorSetCount: 1, PSetLayouts: &p.setLayout}
		result := e.table.AllocateDescriptorSets(e.vulkan.Device, &d.info, d.set[:])
		if !fresh && (result == vk.ErrorOutOfPoolMemory || result == vk.ErrorFragmentedPool) {
			continue
		}
		pool.sets, pool.descriptors = pool.sets+1, pool.descriptors+len(p.bindings)
		return e.check("vkAllocateDescriptorSets", result)
	}
}

func (d *descriptorPools) grow(e *Engine, size int) error {
	var sizes [resourceKindCount]vk.DescriptorPoolSize
	for i, kind := range resourceKinds {
		sizes[i] = vk.DescriptorPoolSize{Type: kind.descriptor, DescriptorCount: uint32(size)}
	}
	info := vk.DescriptorPoolCreateInfo{SType: vk.StructureTypeDescriptorPoolCreateInfo,
		MaxSets: poolSets, PoolSizeCount: uint32(len(sizes)), PPoolSizes: &sizes[0]}
	var handle vk.DescriptorPool
	if err := e.check("vkCreateDescriptorPool", e.table.CreateDescriptorPool(e.vulkan.Device, &info, &handle)); err != nil {
		return err
	}
	d.pools = append(d.pools, descriptorPool{handle: handle, size: size})
	return nil
}

func (d *descriptorPools) reset(e *Engine) error {
	d.current = 0
	d.destroyViews(e)
	for i := range d.pools {
		if pool := &d.pools[i]; pool.sets > 0 {
			if err := e.check("vkResetDescriptorPool", e.table.ResetDescriptorPool(e.vulkan.Device, pool.handle, 0)); err != nil {
				return err
			}
			pool.sets, pool.descriptors = 0, 0
		}
	}
	return nil
}

func (d *descriptorPools) destroy(e *Engine) {
	d.destroyViews(e)
	for _, pool := range d.pools {
		e.table.DestroyDescriptorPool(e.vulkan.Device, pool.handle)
	}
}
