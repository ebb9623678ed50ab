package engine

import "github.com/vkcompute/vkcompute/vk"

// The least that one descriptor pool has room for.
const (
	poolSets        = 128
	poolDescriptors = 1024
)

// descriptorPools gives a frame one set for each dispatch, where descriptors cannot be pushed.
type descriptorPools struct {
	pools []descriptorPool
	// current is the pool that is being filled. Those before it are full, and those after it empty.
	current int

	info vk.DescriptorSetAllocateInfo
	set  [1]vk.DescriptorSet
}

type descriptorPool struct {
	handle vk.DescriptorPool
	// size is the pool's room for each type of descriptor; sets and descriptors count what it holds.
	size, sets, descriptors int
}

// allocate leaves a new set in d.set.
func (d *descriptorPools) allocate(e *Engine, p *pipeline) error {
	for ; ; d.current++ {
		fresh := d.current == len(d.pools)
		if fresh {
			if err := d.grow(e, max(poolDescriptors, len(p.types))); err != nil {
				return err
			}
		}
		pool := &d.pools[d.current]
		if pool.sets == poolSets || pool.descriptors+len(p.types) > pool.size {
			continue
		}
		d.info = vk.DescriptorSetAllocateInfo{SType: vk.StructureTypeDescriptorSetAllocateInfo,
			DescriptorPool: pool.handle, DescriptorSetCount: 1, PSetLayouts: &p.setLayout}
		result := e.table.AllocateDescriptorSets(e.vulkan.Device, &d.info, d.set[:])
		if !fresh && (result == vk.ErrorOutOfPoolMemory || result == vk.ErrorFragmentedPool) {
			continue
		}
		pool.sets, pool.descriptors = pool.sets+1, pool.descriptors+len(p.types)
		return e.check("vkAllocateDescriptorSets", result)
	}
}

func (d *descriptorPools) grow(e *Engine, size int) error {
	sizes := []vk.DescriptorPoolSize{
		{Type: vk.DescriptorTypeStorageBuffer, DescriptorCount: uint32(size)},
		{Type: vk.DescriptorTypeUniformBuffer, DescriptorCount: uint32(size)},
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
	for _, pool := range d.pools {
		e.table.DestroyDescriptorPool(e.vulkan.Device, pool.handle)
	}
}
