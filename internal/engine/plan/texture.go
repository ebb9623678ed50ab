package plan

import (
	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vk"
)

// A texture is a value without bytes. Its uses and regions count subresources: the layers of level 0, then those of
// level 1, and so on. That gives it the barriers of a buffer, since every image stays in the general layout.
// Texels come from and go to the host through an ordinary value, packed, with a copy on the device in between.

// Box is texels in one level of a texture.
type Box = resources.Box

// specOf needs a value that is a texture. The result does not survive newTexture.
func (p *Planner) specOf(id valueID) *resources.Spec { return &p.specs[p.values[id].spec-1] }

// newTexture adds a texture that lives for one job, and whose texels are undefined.
func (p *Planner) newTexture(spec *resources.Spec) valueID {
	id := p.newValue(0)
	p.specs = append(p.specs, *spec)
	v := &p.values[id]
	v.size, v.spec, v.unborn = 0, int32(len(p.specs)), true
	return id
}

// newZeroTexture is newTexture with zeros.
func (p *Planner) newZeroTexture(spec *resources.Spec) (valueID, error) {
	id := p.newTexture(spec)
	return id, p.clearTexels(id, &resources.Part{Shape: spec.Shape})
}

// textureValue finds the value behind a view.
func (p *Planner) textureValue(view *resources.Texture) (valueID, error) {
	if err := view.Check(); err != nil {
		return noValue, err
	}
	buffer := view.Buffer()
	id, known := p.valueOf[buffer]
	switch {
	case known:
		return id, nil
	case buffer.IsTemp():
		spec, err := p.library.Specify(buffer.Spec().Shape)
		if err == nil {
			id, err = p.newZeroTexture(&spec)
		}
		if err != nil {
			return noValue, err
		}
	default:
		if err := buffer.UsableOn(p.limits.Generation); err != nil {
			return noValue, err
		}
		id = p.newTexture(buffer.Spec())
		v := &p.values[id]
		v.resident, v.unborn, v.at = buffer, false, Region{Space: int32(len(p.plan.Spaces))}
		p.plan.Spaces = append(p.plan.Spaces, Space{Buffer: buffer})
	}
	p.remember(buffer, id)
	return id, nil
}

// boxUse covers the subresources that hold a box.
func (p *Planner) boxUse(id valueID, box Box, write bool) use {
	shape := &p.specOf(id).Shape
	if shape.Dimension == texture.Dim3D {
		return use{id, uint64(box.Level), 1, write}
	}
	return use{id, uint64(box.Level)*uint64(shape.Layers) + uint64(box.Z), uint64(box.Depth), write}
}

// partUse runs from a part's first subresource to its last. It takes in others only if it is some layers of several levels.
func (p *Planner) partUse(id valueID, part *resources.Part, write bool) use {
	u, last := p.boxUse(id, part.Box(0), write), p.boxUse(id, part.Box(part.Shape.Levels-1), write)
	u.size = last.offset + last.size - u.offset
	return u
}

// Subresources gives the levels and layers that a region of an image stands for.
func Subresources(at Region, image *memory.ImageConfig) vk.ImageSubresourceRange {
	first, last := uint32(at.Offset), uint32(at.Offset+at.Size-1)
	r := vk.ImageSubresourceRange{AspectMask: image.Aspect, BaseMipLevel: first / image.Layers, BaseArrayLayer: first % image.Layers}
	r.LevelCount, r.LayerCount = last/image.Layers+1-r.BaseMipLevel, last%image.Layers+1-r.BaseArrayLayer
	return r
}

// addTexelCopy adds a copy with a box for each of its ends that is a texture.
func (p *Planner) addTexelCopy(to, from use, boxes ...Box) {
	to.write, from.write = true, false
	p.uses = append(p.uses, to, from)
	first := len(p.plan.Boxes)
	p.plan.Boxes = append(p.plan.Boxes, boxes...)
	p.add(operationCopyTexels, len(p.uses)-2).extra = spanFrom(p.plan.Boxes, first)
}

// packedBytes is the size of a part's texels.
func (p *Planner) packedBytes(id valueID, part *resources.Part) uint64 {
	return part.Texels() * uint64(p.specOf(id).Layout.Size())
}

// packedLevel takes a box's texels off the front of packed ones. It reports whether Vulkan can copy them where they lie.
func (p *Planner) packedLevel(id valueID, box Box, packed *use) (level use, aligned bool) {
	texelBytes := uint64(p.specOf(id).Layout.Size())
	level = use{value: packed.value, offset: packed.offset, size: box.Texels() * texelBytes}
	packed.offset += level.size
	return level, level.offset%max(texelBytes, align.Word) == 0
}

// unpack fills a part of a texture from packed texels.
func (p *Planner) unpack(id valueID, part *resources.Part, packed use) error {
	isDepth32 := p.specOf(id).Shape.Format == texture.Depth32Float
	for i := range part.Shape.Levels {
		box := part.Box(i)
		level, aligned := p.packedLevel(id, box, &packed)
		if !aligned || isDepth32 {
			moved := p.deviceValue(level.size)
			p.addCopy(moved, level)
			level = moved
		}
		for at := uint64(0); isDepth32 && at < level.size; at += bindablePiece {
			piece := use{level.value, at, min(level.size-at, bindablePiece), true}
			if err := p.addBuiltin(programs.ClampDepthKernel, int(p.errand.Step), wordGroups(piece.size), piece); err != nil {
				return err
			}
		}
		if err := p.unpackBox(id, box, level); err != nil {
			return err
		}
	}
	return nil
}

// pack copies a part of a texture to packed texels, and touches no byte beyond them.
func (p *Planner) pack(packed use, id valueID, part *resources.Part) error {
	p.overwrites(packed)
	for i := range part.Shape.Levels {
		box := part.Box(i)
		level, aligned := p.packedLevel(id, box, &packed)
		into := level
		if !aligned {
			into = p.roomForBox(id, box)
		}
		if err := p.packBox(into, id, box); err != nil {
			return err
		}
		if !aligned {
			p.addCopy(level, into)
		}
	}
	return nil
}

// packAside copies a box to a new value.
func (p *Planner) packAside(id valueID, box Box) (use, error) {
	aside := p.roomForBox(id, box)
	return aside, p.packBox(aside, id, box)
}

// roomForBox makes a value that a box's texels are going to fill.
func (p *Planner) roomForBox(id valueID, box Box) use {
	room := p.deviceValue(box.Texels() * uint64(p.specOf(id).Layout.Size()))
	p.overwrites(room)
	return room
}

// clearTexels zeroes a part of a texture. Vulkan clears only whole subresources, and depth only as graphics work.
func (p *Planner) clearTexels(id valueID, part *resources.Part) error {
	spec := p.specOf(id)
	whole := resources.Part{Shape: spec.Shape}
	zeros := use{value: noValue}
	for i := range part.Shape.Levels {
		box, all := part.Box(i), whole.Box(part.Level+i)
		if !spec.Layout.Depth && box.Width == all.Width && box.Height == all.Height && (box.Depth == all.Depth || spec.Shape.Dimension != texture.Dim3D) {
			if err := p.clearLayers(id, box); err != nil {
				return err
			}
			continue
		}
		if zeros.value == noValue { // the first level is the largest
			zeros = p.deviceValue(box.Texels() * uint64(spec.Layout.Size()))
		}
		p.addTexelCopy(p.boxUse(id, box, true), zeros, box)
	}
	return nil
}

// emitBirths brings the images whose layout is undefined into the general one.
func (p *Planner) emitBirths() {
	for id := 0; id < len(p.values) && len(p.specs) > 0; id++ {
		if v := &p.values[id]; v.unborn {
			p.errand = p.errandFor(v, TaskClear)
			p.emitCommand(CommandStartImage).To = v.at
		}
	}
}
