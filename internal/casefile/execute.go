package casefile

import (
	"context"
	"errors"
	"fmt"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/spirv"
)

func (r *Runner) kernel(c *Case) (*vkcompute.Kernel, error) {
	if c.isSPIRV {
		return r.Device.Load([]byte(c.Source), vkcompute.WithCompilerOptions(c.Options))
	}
	return r.Device.Compile(c.Source, vkcompute.WithCompilerOptions(c.optionsWith(r.Modes)))
}

func (r *Runner) execute(ctx context.Context, c *Case) error {
	kernel, err := r.kernel(c)
	if err != nil {
		return err
	}
	defer kernel.Close()
	buffers, err := c.spec.buildBuffers(kernel.Module())
	if err != nil {
		return fmt.Errorf("malformed case: %w", err)
	}
	textures, err := buildHandles(kernel.Module(), "textures", c.spec.Textures, (*textureSpec).build)
	if err != nil {
		return fmt.Errorf("malformed case: %w", err)
	}
	args, err := buildHandles(kernel.Module(), "samplers", c.spec.Samplers, (*samplerSpec).build)
	if err != nil {
		return fmt.Errorf("malformed case: %w", err)
	}
	expectations := make([]checker, len(c.spec.Expect))
	for i := range expectations {
		if expectations[i], err = c.spec.Expect[i].build(kernel.Module(), buffers, textures, c.spec.Textures.value); err != nil {
			return fmt.Errorf("malformed case: expect[%d]: %w", i, err)
		}
	}
	err = r.dispatch(ctx, kernel, c.spec.grid(), args, buffers, textures)
	if c.spec.ExpectTrap != nil {
		return c.spec.ExpectTrap.check(err)
	} else if err != nil {
		return err
	}
	for _, e := range expectations {
		err = errors.Join(err, e.check())
	}
	return err
}

func (s *spec) grid() vkcompute.Grid {
	grid, sizes := vkcompute.Groups, s.Workgroups
	if sizes == nil {
		grid, sizes = vkcompute.Threads, s.Threads
	}
	axes := [3]int{1, 1, 1}
	for i, size := range sizes {
		axes[i] = int(size)
	}
	return grid(axes[0], axes[1], axes[2])
}

// dispatch runs the kernel with its samplers as args, and leaves the results in the buffers and the textures.
func (r *Runner) dispatch(ctx context.Context, kernel *vkcompute.Kernel, grid vkcompute.Grid, args []vkcompute.Arg, buffers []*buffer, textures []*image) error {
	var reads []resident.Transfer
	for _, t := range textures {
		switch name := t.binding.Name; {
		case t.bound != nil:
			// Only a resident texture has views.
			onDevice, err := resident.NewTexture(r.Device, t.shape)
			if err != nil {
				return err
			}
			defer func() { _ = onDevice.Free() }()
			if err := resident.Run(ctx, resident.WriteTexels(onDevice, t.data)); err != nil {
				return err
			}
			args = append(args, vkcompute.Texture(name, onDevice.Level(int(*t.bound))))
			reads = append(reads, resident.ReadTexels(onDevice, t.data))
		case t.binding.Writable:
			args = append(args, vkcompute.InOut(name, t.data).AsTexture(t.shape))
		default:
			args = append(args, vkcompute.In(name, t.data).AsTexture(t.shape))
		}
	}
	for _, b := range buffers {
		if b.binding == nil || b.binding.Usage == 0 {
			continue // nothing can see it or change it
		}
		array, header := b.binding.Type.RuntimeArray()
		data := b.data
		if size := align.Words(uint64(len(data))); array != nil && size > b.binding.MinSize {
			// A case may end a buffer inside an element, which the kernel does not see and checked mode would refuse.
			data = data[:min(uint64(len(data)), align.Words(size-(size-header)%uint64(array.Stride)))]
		}
		oversized := array == nil && uint64(len(b.data)) > b.binding.Type.Size
		switch {
		case oversized && b.binding.Space == spirv.PushConstant:
			args = append(args, vkcompute.In(b.label, b.data[:b.binding.Type.Size]))
		case oversized:
			// A slice may not be longer than the type. A resident buffer may, and shows any store past the type's end.
			onDevice, err := resident.From(ctx, r.Device, b.data)
			if err != nil {
				return err
			}
			defer func() { _ = onDevice.Free() }() // it fails only on a device that is gone
			args = append(args, vkcompute.Resident(b.label, onDevice))
			reads = append(reads, resident.Read(onDevice, 0, b.data))
		case b.binding.Writable:
			args = append(args, vkcompute.InOut(b.label, data))
		default:
			args = append(args, vkcompute.In(b.label, data))
		}
	}
	if err := kernel.Run(ctx, grid, args...); err != nil || reads == nil {
		return err
	}
	return resident.Run(ctx, reads...)
}
