package resources

import (
	"cmp"
	"fmt"

	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Texture is a view of a part of a texture. The texture itself is a [Buffer] with a [Spec], and so is pinned, freed and
// counted as any other.
type Texture struct {
	buffer *Buffer
	part   Part
	// isRegion marks a part that may not be bound.
	isRegion bool
	// err is what was wrong when the view was made. Every use reports it.
	err error
}

// NewTexture makes a texture that has no memory until its buffer's Allocate.
func NewTexture(d *device.Device, shape texture.Shape) (Texture, error) {
	shape, err := CompleteShape("texture", shape)
	if err != nil {
		return Texture{}, err
	}
	spec, err := Specify(d, shape)
	if err != nil {
		return Texture{}, err
	}
	return Texture{buffer: &Buffer{device: d, id: d.NewID(), size: spec.Bytes(), spec: &spec}, part: Part{Shape: shape}}, nil
}

// NewTempTexture makes a texture that exists only during a job. Its spec has the shape alone, for want of a device.
func NewTempTexture(shape texture.Shape) Texture {
	shape, err := CompleteShape("texture", shape)
	return Texture{buffer: &Buffer{spec: &Spec{Shape: shape}}, part: Part{Shape: shape}, err: err}
}

// Spec is nil unless the buffer is a texture.
func (b *Buffer) Spec() *Spec { return b.spec }

func textureError(fix, format string, args ...any) error {
	return &vkerr.ArgumentError{Name: "texture", Problem: fmt.Sprintf(format, args...), Fix: fix}
}

var (
	errNilTexture  = textureError("pass a texture from package resident", "it is nil, or no constructor made it")
	errTempTexture = textureError("use it in a batch, or make a texture with resident.NewTexture", "a TempTexture exists only while a batch runs")
)

// Check refuses a view that is nil or was badly made. Buffer, Part, IsRegion and IsWhole need one that passed.
func (t *Texture) Check() error {
	if t == nil || t.buffer == nil && t.err == nil {
		return errNilTexture
	}
	return t.err
}

func (t *Texture) Buffer() *Buffer { return t.buffer }

func (t *Texture) Part() *Part { return &t.part }

func (t *Texture) IsRegion() bool { return t.isRegion }

func (t *Texture) IsWhole() bool { return t.part == Part{Shape: t.buffer.spec.Shape} }

// Shape is zero for a view that fails Check.
func (t *Texture) Shape() texture.Shape {
	if t.Check() != nil {
		return texture.Shape{}
	}
	return t.part.Shape
}

// Device finds the device of a resident texture.
func (t *Texture) Device() (*device.Device, error) {
	if err := t.Check(); err != nil {
		return nil, err
	}
	if t.buffer.IsTemp() {
		return nil, errTempTexture
	}
	return t.buffer.device, nil
}

// Free ends the handle. The memory goes once no plan has it pinned.
func (t *Texture) Free() error {
	if _, err := t.Device(); err != nil {
		return err
	}
	return t.buffer.free()
}

// Levels views the levels [from, to).
func (t *Texture) Levels(from, to int) Texture {
	if err := t.Check(); err != nil {
		return Texture{err: err}
	}
	if levels := t.part.Shape.Levels; from < 0 || to <= from || to > levels {
		return Texture{err: textureError(fmt.Sprintf("take one or more of the levels 0 to %d", levels-1),
			"the levels [%d, %d) are no part of a texture with %d", from, to, levels)}
	}
	view := *t
	view.part.Level, view.part.Shape = t.part.Level+from, levelOf(t.part.Shape, from)
	view.part.Shape.Levels = to - from
	return view
}

// Layer views one image of an array or a cube as a 2D texture.
func (t *Texture) Layer(n int) Texture {
	if err := t.Check(); err != nil {
		return Texture{err: err}
	}
	switch s := t.part.Shape; {
	case s.Dimension == texture.Dim1D || s.Dimension == texture.Dim3D:
		return Texture{err: textureError("take a part of it with Region", "a %v texture has no layers", s.Dimension)}
	case n < 0 || n >= s.Layers:
		return Texture{err: textureError(fmt.Sprintf("take one of the layers 0 to %d", s.Layers-1), "layer %d is no part of a texture with %d", n, s.Layers)}
	}
	view := *t
	view.part.Z, view.part.Shape.Dimension, view.part.Shape.Layers = t.part.Z+n, texture.Dim2D, 1
	return view
}

// Region views a box in the first level.
func (t *Texture) Region(r texture.Region) Texture {
	if err := t.Check(); err != nil {
		return Texture{err: err}
	}
	r.Height, r.Depth = cmp.Or(r.Height, 1), cmp.Or(r.Depth, 1)
	within := func(from, count, size int) bool { return count > 0 && Within(int64(from), int64(count), uint64(size)) }
	view := *t
	s := &view.part.Shape
	if !within(r.X, r.Width, s.Width) || !within(r.Y, r.Height, s.Height) || !within(r.Z, r.Depth, s.Depth*s.Layers) {
		return Texture{err: textureError("keep the region inside the level, and give it a Width of 1 or more",
			"the region of %dx%dx%d texels at (%d, %d, %d) does not lie within a level of %s", r.Width, r.Height, r.Depth, r.X, r.Y, r.Z, SizeText(*s))}
	}
	view.part.X, view.part.Y, view.part.Z, view.isRegion = t.part.X+r.X, t.part.Y+r.Y, t.part.Z+r.Z, true
	if s.Width, s.Height, s.Levels = r.Width, r.Height, 1; hasLayers(s.Dimension) {
		s.Dimension, s.Layers = texture.Dim2DArray, r.Depth
	} else {
		s.Depth = r.Depth
	}
	return view
}
