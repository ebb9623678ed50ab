package texturemodel

import (
	"slices"
	"strings"
)

// Dimension is the end of a WGSL texture type's name.
type Dimension string

// The dimensions.
const (
	Line      Dimension = "1d"
	Plane     Dimension = "2d"
	Array     Dimension = "2d_array"
	Volume    Dimension = "3d"
	Cube      Dimension = "cube"
	CubeArray Dimension = "cube_array"
)

// Arrayed says whether functions take an array index.
func (d Dimension) Arrayed() bool { return d == Array || d == CubeArray }

// Cubic says whether textures are sampled by a direction.
func (d Dimension) Cubic() bool { return strings.HasPrefix(string(d), "cube") }

// Axes counts the numbers of textureDimensions.
func (d Dimension) Axes() int {
	switch d {
	case Line:
		return 1
	case Volume:
		return 3
	default:
		return 2
	}
}

// Point is the place of a texel in a level. The third number is z, or the layer, of which a cube takes six.
type Point [3]int

// Texture is a texture with its contents.
type Texture struct {
	Format    Format
	Dimension Dimension
	size      Point
	levels    [][]codes
}

// New makes a texture of zeros.
func New(format Format, dimension Dimension, size Point, levels int) *Texture {
	t := &Texture{Format: format, Dimension: dimension, size: size}
	for level := range levels {
		size := t.Size(level)
		t.levels = append(t.levels, make([]codes, size[0]*size[1]*size[2]))
	}
	return t
}

// Scramble fills the texture from a source of random bits.
func (t *Texture) Scramble(next func() uint64) {
	for _, level := range t.levels {
		for i := range level {
			level[i] = t.Format.random(next)
		}
	}
}

// PlantExtremes gives the first two texels the least and the greatest value of the format.
func (t *Texture) PlantExtremes() { t.levels[0][0], t.levels[0][1] = t.Format.extremes() }

// Levels is textureNumLevels.
func (t *Texture) Levels() int { return len(t.levels) }

// Layers is textureNumLayers, which counts a cube once.
func (t *Texture) Layers() int {
	if t.Dimension.Cubic() {
		return t.size[2] / faces
	}
	return t.size[2]
}

// Size is that of a level. Layers do not shrink.
func (t *Texture) Size(level int) Point {
	size := t.size
	for axis := range t.Dimension.Axes() {
		size[axis] = max(size[axis]>>level, 1)
	}
	return size
}

// Points lists the texels of a level in the order in which they are stored.
func (t *Texture) Points(level int) (points []Point) {
	size := t.Size(level)
	for i := range t.levels[level] {
		points = append(points, Point{i % size[0], i / size[0] % size[1], i / size[0] / size[1]})
	}
	return points
}

// find gives nil for a place out of range.
func (t *Texture) find(at Point, level int) *codes {
	if level < 0 || level >= len(t.levels) {
		return nil
	}
	size := t.Size(level)
	for axis, i := range at {
		if i < 0 || i >= size[axis] {
			return nil
		}
	}
	return &t.levels[level][(at[2]*size[1]+at[1])*size[0]+at[0]]
}

// Load is textureLoad. Of what WGSL allows out of range, the library promises zeros.
func (t *Texture) Load(at Point, level int) Value {
	if texel := t.find(at, level); texel != nil {
		return t.Format.decode(*texel)
	}
	return Value{}
}

// Store is textureStore, which does nothing out of range.
func (t *Texture) Store(at Point, level int, value Value) {
	if texel := t.find(at, level); texel != nil {
		*texel = t.Format.encode(value)
	}
}

// Bytes gives the texels as a device stores them, level after level.
func (t *Texture) Bytes() (bytes []byte) {
	for _, texel := range slices.Concat(t.levels...) {
		bytes = t.Format.pack(bytes, texel)
	}
	return bytes
}
