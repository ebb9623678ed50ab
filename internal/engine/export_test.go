package engine

import (
	"context"

	"github.com/vkcompute/vkcompute/spirv"
)

// KernelOf makes a kernel of whatever translate gives. The name stands for its source in the caches.
func (e *Engine) KernelOf(name string, translate func() (*spirv.Module, error)) (*Kernel, error) {
	return e.newKernel(context.Background(), nil, recipe{key: e.cacheKey("test", name, spirv.Options{}), translate: translate})
}

// CachedBytes is what the program cache counts against its bound.
func (e *Engine) CachedBytes() int {
	e.programs.mu.Lock()
	defer e.programs.mu.Unlock()
	return e.programs.bytes
}
