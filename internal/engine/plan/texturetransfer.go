package plan

import (
	"fmt"

	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/hostimage"
)

// resolveTexels resolves a transfer that has a texture at one end or both.
func (p *Planner) resolveTexels(t *Transfer, host origin) error {
	id, err := p.textureValue(t.ends.texture)
	if err != nil {
		return err
	}
	switch part := t.ends.texture.Part(); t.kind {
	case transferWriteTexels, transferReadTexels:
		if err := checkPacked("transfer", part.Shape, t.element, int64(len(t.host))); err != nil {
			return err
		}
		if t.kind == transferWriteTexels {
			return p.unpack(id, part, use{value: p.hostValue(t.host, host)})
		}
		return p.readTexels(id, part, host)
	case transferWriteImage, transferReadImage:
		return p.resolveImage(t, id, part, host)
	case transferCopyToTexture, transferCopyFromTexture:
		return p.resolveBufferCopy(t, id, part)
	case transferCopyTexture:
		return p.resolveTextureCopy(id, part, t.ends.source)
	default:
		p.values[id].unborn = p.values[id].unborn || t.kind == transferStartTexture
		return p.clearTexels(id, part)
	}
}

func (p *Planner) readTexels(id valueID, part *resources.Part, into origin) error {
	size := p.packedBytes(id, part)
	snapshot := use{value: p.newValue(size), size: size}
	p.addResult(snapshot.value, 0, size, into)
	return p.pack(snapshot, id, part)
}

func (p *Planner) resolveImage(t *Transfer, id valueID, part *resources.Part, host origin) error {
	im, err := hostimage.Of("transfer", t.ends.image)
	if err != nil {
		return err
	}
	switch s := &part.Shape; {
	case s.Levels > 1:
		return transferError(fmt.Sprintf("the texture has %d levels, and an image has one", s.Levels), "pass one Level of it")
	case s.Width != im.Width || s.Height != im.Height || s.Depth*s.Layers > 1:
		return transferError(fmt.Sprintf("the image is %dx%d, and the texture is %s", im.Width, im.Height, resources.SizeText(*s)),
			"give both one size: take a SubImage of the one, or a Layer or a Region of the other")
	case t.kind == transferWriteImage:
		packed, err := p.pictureValue(im, p.specOf(id), host)
		if err != nil {
			return err
		}
		return p.unpack(id, part, use{value: packed})
	}
	picture, err := p.newPicture(Picture{Image: im, Format: part.Shape.Format, origin: host, written: true})
	if err != nil {
		return err
	}
	return p.readTexels(id, part, picture)
}

func (p *Planner) resolveBufferCopy(t *Transfer, id valueID, part *resources.Part) error {
	if err := t.view.Check(); err != nil {
		return err
	}
	length := t.view.Size()
	if t.kind == transferCopyFromTexture {
		length = min(length, p.packedBytes(id, part))
	}
	if err := checkPacked("transfer", part.Shape, t.element, int64(length)); err != nil {
		return err
	}
	packed, err := p.viewUse(t.view, 0, int64(length))
	if err != nil {
		return err
	}
	if t.kind == transferCopyToTexture {
		return p.unpack(id, part, packed)
	}
	return p.pack(packed, id, part)
}

func (p *Planner) resolveTextureCopy(id valueID, to *resources.Part, source *resources.Texture) error {
	sourceID, err := p.textureValue(source)
	if err != nil {
		return err
	}
	from := source.Part()
	if a, b := to.Shape, from.Shape; a.Format != b.Format {
		return transferError(fmt.Sprintf("it copies %v to %v", b.Format, a.Format), "convert with a kernel, or copy the bytes through a resident.Temp[byte]")
	} else if a.Levels != b.Levels {
		return transferError(fmt.Sprintf("it copies %d levels to %d", b.Levels, a.Levels), "take the same number of Levels of both")
	}
	if id == sourceID && to.Overlaps(from) {
		return transferError("it copies between overlapping parts of one texture", "copy through a resident.TempTexture")
	}
	for level := range to.Shape.Levels {
		a, b := to.Box(level), from.Box(level)
		if a.Width != b.Width || a.Height != b.Height || a.Depth != b.Depth {
			return transferError(fmt.Sprintf("it copies %dx%dx%d texels to %dx%dx%d", b.Width, b.Height, b.Depth, a.Width, a.Height, a.Depth),
				"take a Region or a Level of the larger texture")
		}
		if err := p.copyBox(id, a, sourceID, b); err != nil {
			return err
		}
	}
	return nil
}
