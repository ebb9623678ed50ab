package programs

import (
	"context"

	"github.com/vkcompute/vkcompute/spirv"
)

// Sibling makes a kernel, in k's cache, of whatever translate gives. The name stands for its source in the caches.
func (k *Kernel) Sibling(name string, translate func() (*spirv.Module, error)) (*Kernel, error) {
	cache := k.Program.cache
	c, err := cache.device.Begin(context.Background())
	if err != nil {
		return nil, err
	}
	defer c.End()
	return cache.newKernel(&c, nil, recipe{key: cache.cacheKey("test", name, spirv.Options{}), translate: translate})
}

// CachedBytes is what k's cache counts against its bound.
func (k *Kernel) CachedBytes() int { return k.Program.cache.Stats().Bytes }
