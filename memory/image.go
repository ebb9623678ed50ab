package memory

import (
	"cmp"
	"fmt"
	"maps"
	"sync"

	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/vk"
)

// ImageConfig describes an image with optimal tiling and one sample.
type ImageConfig struct {
	Flags          vk.ImageCreateFlags
	Type           vk.ImageType
	Format         vk.Format
	Aspect         vk.ImageAspectFlags
	Extent         vk.Extent3D
	Levels, Layers uint32
	Usage          vk.ImageUsageFlags
	// Components is that of the views that are not for storage.
	Components vk.ComponentMapping
}

// Image is a VkImage with its views. A [Buffer] holds it, and has its memory, its serial and its place in a pool.
type Image struct {
	context *vk.Context
	handle  vk.Image
	config  ImageConfig

	mu    sync.Mutex // is taken after the allocator's
	views map[ImageView]vk.ImageView
}

// ImageView says how a kernel sees a part of an image.
type ImageView struct {
	Type vk.ImageViewType
	// Format is 0 for the image's own. Any other needs an image with a mutable format.
	Format             vk.Format
	FirstLevel, Levels uint32
	FirstLayer, Layers uint32
	Storage            bool
}

// NewImage makes a Buffer that holds an image in place of a VkBuffer, in Device memory that is not mapped. The image's
// layout is undefined. The device must support the config. Errors are those of [Allocator.NewBuffer].
func (a *Allocator) NewImage(config ImageConfig) (*Buffer, error) {
	if min(config.Extent.Width, config.Extent.Height, config.Extent.Depth, config.Levels, config.Layers) == 0 {
		return nil, remedy.Errorf("set each axis of Extent, Levels and Layers to 1 or more", "the image %+v has no texels", config)
	}
	b, err := a.withLastResort(func(lastResort bool) (*Buffer, error) { return a.newImage(config, lastResort) })
	if err != nil {
		return nil, explain(err, fmt.Sprintf("an image of %dx%dx%d texels", config.Extent.Width, config.Extent.Height, config.Extent.Depth*config.Layers))
	}
	return b, nil
}

func (a *Allocator) newImage(config ImageConfig, lastResort bool) (*Buffer, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return nil, ErrClosed
	}
	t, device, image := a.context.Table, a.context.Device, &Image{context: a.context, config: config}
	info := vk.ImageCreateInfo{SType: vk.StructureTypeImageCreateInfo, Flags: config.Flags, ImageType: config.Type, Format: config.Format,
		Extent: config.Extent, MipLevels: config.Levels, ArrayLayers: config.Layers, Samples: vk.SampleCount1, Usage: config.Usage}
	if r := t.CreateImage(device, &info, &image.handle); r != vk.Success {
		return nil, fmt.Errorf("vkCreateImage: %w", r)
	}
	var needs vk.MemoryRequirements
	t.GetImageMemoryRequirements(device, image.handle, &needs)
	b := &Buffer{allocator: a, image: image, size: needs.Size, serial: lastSerial.Add(1)}
	if err := a.house(b, Device, needs, lastResort); err != nil {
		return nil, err
	}
	if r := t.BindImageMemory(device, image.handle, b.block.memory, b.span.offset); r != vk.Success {
		a.destroyBuffer(b)
		return nil, fmt.Errorf("vkBindImageMemory: %w", r)
	}
	return b, nil
}

// Image returns the image that the buffer holds, or nil if it holds a VkBuffer.
func (b *Buffer) Image() *Image { return b.image }

// Handle returns the Vulkan image.
func (i *Image) Handle() vk.Image { return i.handle }

// Config returns what the image was made with.
func (i *Image) Config() ImageConfig { return i.config }

// View makes a view on first need. It lives as long as the image.
func (i *Image) View(view ImageView) (vk.ImageView, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if known, ok := i.views[view]; ok {
		return known, nil
	}
	info := vk.ImageViewCreateInfo{SType: vk.StructureTypeImageViewCreateInfo, Image: i.handle, ViewType: view.Type, Format: cmp.Or(view.Format, i.config.Format),
		SubresourceRange: vk.ImageSubresourceRange{AspectMask: i.config.Aspect, BaseMipLevel: view.FirstLevel, LevelCount: view.Levels,
			BaseArrayLayer: view.FirstLayer, LayerCount: view.Layers}}
	if !view.Storage {
		info.Components = i.config.Components
	}
	var handle vk.ImageView
	if r := i.context.Table.CreateImageView(i.context.Device, &info, &handle); r != vk.Success {
		return 0, remedy.Errorf("free memory and try again", "vkCreateImageView: %w", r)
	}
	if i.views == nil {
		i.views = map[ImageView]vk.ImageView{}
	}
	i.views[view] = handle
	return handle, nil
}

func (i *Image) destroy() {
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, view := range i.views {
		i.context.Table.DestroyImageView(i.context.Device, view)
	}
	i.views = nil
	i.context.Table.DestroyImage(i.context.Device, i.handle)
}

// maxIdleImages bounds a pool's idle images, each of which may have a size that never comes again.
const maxIdleImages = 256

// GetImage is Get for a buffer that holds an image. Only one with the same config is reused. An image counts
// towards MaxBytes, but is never refused for it.
func (p *Pool) GetImage(config ImageConfig) (*Buffer, error) {
	p.mu.Lock()
	if peers := p.images[config]; peers != nil && peers.newest != nil {
		defer p.mu.Unlock()
		return p.reuse(peers), nil
	}
	p.mu.Unlock()
	b, err := p.allocator.NewImage(config) // slow, and may trim this pool
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stats.InUseBytes += b.size
	return p.adopt(b), nil
}

// forgetOldImages keeps the idle images, and the configs that have a list, within their bound.
func (p *Pool) forgetOldImages() {
	for b := p.idle.oldest; p.idleImages > maxIdleImages; {
		next := b.links[byAge].newer
		if b.image != nil {
			p.drop(b)
		}
		b = next
	}
	if len(p.images) > 2*maxIdleImages {
		maps.DeleteFunc(p.images, func(_ ImageConfig, peers *list) bool { return peers.newest == nil })
	}
}
