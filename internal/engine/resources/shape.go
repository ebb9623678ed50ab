package resources

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

const cubeFaces = 6

func IsCube(d texture.Dimension) bool { return d == texture.DimCube || d == texture.DimCubeArray }

func hasLayers(d texture.Dimension) bool { return d == texture.Dim2DArray || IsCube(d) }

// CompleteShape fills in the counts that were left 0, and refuses a shape that no device has. Name is the argument's.
func CompleteShape(name string, s texture.Shape) (texture.Shape, error) {
	if IsCube(s.Dimension) {
		s.Layers = cmp.Or(s.Layers, cubeFaces)
	}
	s.Height, s.Depth, s.Layers, s.Levels = cmp.Or(s.Height, 1), cmp.Or(s.Depth, 1), cmp.Or(s.Layers, 1), cmp.Or(s.Levels, 1)
	if problem, fix := faultOf(s); problem != "" {
		return s, &vkerr.ArgumentError{Name: name, Problem: problem, Fix: fix}
	}
	return s, nil
}

func faultOf(s texture.Shape) (problem, fix string) {
	layout, known := texel.LayoutOf(s.Format)
	switch mostLevels := bits.Len(uint(max(s.Width, s.Height, s.Depth))); {
	case s.Format == 0:
		return "the shape has no format", "set Shape.Format, to texture.RGBA8Unorm for example"
	case !known || s.Dimension > texture.DimCubeArray:
		return fmt.Sprintf("the shape has the format %v and the dimension %v", s.Format, s.Dimension), "use the constants of package texture"
	case min(s.Width, s.Height, s.Depth, s.Layers, s.Levels) < 1:
		return fmt.Sprintf("the shape %+v has no texels", s), "give it a Width of 1 or more, and no negative count"
	case s.Dimension == texture.Dim1D && s.Height > 1:
		return fmt.Sprintf("a 1d texture cannot have a height of %d", s.Height), "leave Height out, or use Dim2D"
	case s.Dimension != texture.Dim3D && s.Depth > 1:
		return fmt.Sprintf("a %v texture cannot have a depth of %d", s.Dimension, s.Depth), "set Dimension to Dim3D, or count an array's images in Layers"
	case !hasLayers(s.Dimension) && s.Layers > 1:
		return fmt.Sprintf("a %v texture cannot have %d layers", s.Dimension, s.Layers), "set Dimension to Dim2DArray, or leave Layers out"
	case IsCube(s.Dimension) && s.Width != s.Height:
		return fmt.Sprintf("a cube's faces cannot be %dx%d", s.Width, s.Height), "give it the same Width and Height"
	case IsCube(s.Dimension) && s.Layers%cubeFaces != 0 || s.Dimension == texture.DimCube && s.Layers != cubeFaces:
		return fmt.Sprintf("a %v texture cannot have %d layers", s.Dimension, s.Layers), "give it six for each cube, and use DimCubeArray for several"
	case layout.Depth && (s.Dimension == texture.Dim1D || s.Dimension == texture.Dim3D):
		return fmt.Sprintf("a %v texture cannot have the format %v", s.Dimension, s.Format), "use r16unorm or r32float"
	case s.Levels > mostLevels:
		return fmt.Sprintf("a texture of %s cannot have %d levels", SizeText(s), s.Levels), fmt.Sprintf("give it at most %d", mostLevels)
	}
	return "", ""
}

// SizeText gives the size of a complete shape's first level as "640x480", or with its depth or layers as "64x64x6".
func SizeText(s texture.Shape) string {
	if s.Dimension == texture.Dim3D || hasLayers(s.Dimension) {
		return fmt.Sprintf("%dx%dx%d", s.Width, s.Height, s.Depth*s.Layers)
	}
	return fmt.Sprintf("%dx%d", s.Width, s.Height)
}

// Box is texels in one level. In an array or a cube, Z and Depth count layers.
type Box struct {
	Level                uint32
	X, Y, Z              uint32
	Width, Height, Depth uint32
}

// Texels counts the box's texels.
func (b Box) Texels() uint64 { return uint64(b.Width) * uint64(b.Height) * uint64(b.Depth) }

// Overlaps reports whether two boxes of one texture share a texel.
func (b Box) Overlaps(o Box) bool {
	return b.Level == o.Level && b.X < o.X+o.Width && o.X < b.X+b.Width && b.Y < o.Y+o.Height && o.Y < b.Y+b.Height &&
		b.Z < o.Z+o.Depth && o.Z < b.Z+b.Depth
}

// Part is the texels of a texture that a view has. Its Shape is complete, and its first texel lies at X, Y and Z in
// the given level. Only a part of one level is narrower than its texture.
type Part struct {
	Shape          texture.Shape
	Level, X, Y, Z int
}

// Box gives one of the part's levels, which count from 0.
func (p *Part) Box(level int) Box {
	s := levelOf(p.Shape, level)
	return Box{uint32(p.Level + level), uint32(p.X), uint32(p.Y), uint32(p.Z), uint32(s.Width), uint32(s.Height), uint32(s.Depth * s.Layers)}
}

// Texels counts those of all the part's levels.
func (p *Part) Texels() (total uint64) {
	for level := range p.Shape.Levels {
		total += p.Box(level).Texels()
	}
	return total
}

// Overlaps reports whether two parts of one texture share a texel.
func (p *Part) Overlaps(other *Part) bool {
	level := max(p.Level, other.Level)
	return level < min(p.Level+p.Shape.Levels, other.Level+other.Shape.Levels) && p.Box(level-p.Level).Overlaps(other.Box(level-other.Level))
}

// levelOf gives the shape of the levels from one on.
func levelOf(s texture.Shape, level int) texture.Shape {
	s.Width, s.Height, s.Depth, s.Levels = max(s.Width>>level, 1), max(s.Height>>level, 1), max(s.Depth>>level, 1), s.Levels-level
	return s
}
