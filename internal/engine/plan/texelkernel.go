package plan

import (
	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
)

// Kernels move the texels of large textures, which on an NVIDIA GPU is several times as fast as the copy commands.

// suitsTexelKernels reports whether the texture was made for that, and the box is whole layers that one binding can hold.
func (p *Planner) suitsTexelKernels(id valueID, box Box) bool {
	spec := p.specOf(id)
	all := (&resources.Part{Shape: spec.Shape}).Box(int(box.Level))
	size := box.Texels() * uint64(spec.Layout.Size())
	return spec.Image.Flags&vk.ImageCreateMutableFormat != 0 && box.Width == all.Width && box.Height == all.Height &&
		size > p.limits.TexelKernelsAbove && size <= uint64(p.limits.Device.MaxStorageBufferRange)
}

// addTexelKernel does a task with a kernel if it can, and reports whether it did. Clearing has no packed texels.
func (p *Planner) addTexelKernel(task programs.TexelTask, id valueID, box Box, packed use) (bool, error) {
	if !p.suitsTexelKernels(id, box) || packed.offset%p.alignment != 0 {
		return false, nil
	}
	program, err := p.library.Builtin(programs.TexelKernel(task, p.specOf(id).Layout.Size()))
	if err != nil {
		return false, err
	}
	packed.write = task == programs.PackTexels
	var bound [3]use // the module lists both buffers, and the one texture that it uses
	for i := range bound {
		if bound[i] = packed; program.Module.Bindings[i].Space == spirv.Handle {
			bound[i] = p.boxUse(id, box, !packed.write)
		}
	}
	workgroup := program.Module.WorkgroupSize
	return true, p.addDispatch(&dispatch{step: int(p.errand.Step), program: program, iterations: 1, groups: [3]uint64{
		align.CeilDiv(uint64(box.Width), uint64(workgroup[0])), align.CeilDiv(uint64(box.Height), uint64(workgroup[1])), uint64(box.Depth)}}, bound[:])
}

// unpackBox fills a box from packed texels that Vulkan could copy where they lie.
func (p *Planner) unpackBox(id valueID, box Box, packed use) error {
	done, err := p.addTexelKernel(programs.UnpackTexels, id, box, packed)
	if !done {
		p.addTexelCopy(p.boxUse(id, box, true), packed, box)
	}
	return err
}

// packBox is unpackBox the other way.
func (p *Planner) packBox(packed use, id valueID, box Box) error {
	done, err := p.addTexelKernel(programs.PackTexels, id, box, packed)
	if !done {
		p.addTexelCopy(packed, p.boxUse(id, box, false), box)
	}
	return err
}

// copyBox copies between textures: with one command, or through packed texels where that is faster or the only way.
func (p *Planner) copyBox(to valueID, toBox Box, from valueID, fromBox Box) error {
	if p.specOf(to).Image.Type == p.specOf(from).Image.Type && (!p.suitsTexelKernels(to, toBox) || !p.suitsTexelKernels(from, fromBox)) {
		p.addTexelCopy(p.boxUse(to, toBox, true), p.boxUse(from, fromBox, false), toBox, fromBox)
		return nil
	}
	aside, err := p.packAside(from, fromBox)
	if err != nil {
		return err
	}
	return p.unpackBox(to, toBox, aside)
}

// clearLayers zeroes a box that is whole subresources of a colour format.
func (p *Planner) clearLayers(id valueID, box Box) error {
	done, err := p.addTexelKernel(programs.ClearTexels, id, box, use{value: noValue})
	if !done {
		p.uses = append(p.uses, p.boxUse(id, box, true))
		p.add(operationClearTexels, len(p.uses)-1)
	}
	return err
}
