package texture

import "strconv"

// Dimension says how texels are addressed, as the end of a WGSL type's name does.
type Dimension uint8

// The dimensions. The zero value is that of an ordinary image.
const (
	Dim2D Dimension = iota
	Dim1D
	Dim3D
	Dim2DArray
	DimCube
	DimCubeArray
)

var dimensionNames = [...]string{"2d", "1d", "3d", "2d_array", "cube", "cube_array"}

// String gives WGSL's spelling, such as "2d_array".
func (d Dimension) String() string {
	if int(d) < len(dimensionNames) {
		return dimensionNames[d]
	}
	return "Dimension(" + strconv.Itoa(int(d)) + ")"
}

// Shape is the format and the size of a texture. Any count but Width may be left 0, which stands for the least: 1, or
// 6 layers for a cube.
//
// In a slice or a buffer, texels lie with no gaps: x runs fastest, then y, then z or the layer, and then the level.
type Shape struct {
	Format    Format
	Dimension Dimension
	// Width, Height and Depth count the texels of level 0. Only a 3D texture has a Depth.
	Width, Height, Depth int
	// Layers counts the images of an array. Each cube takes six, in the order +x, -x, +y, -y, +z, -z.
	Layers int
	// Levels counts the mip levels. Each has half the width, height and depth of the one before, rounded down to at least 1.
	Levels int
}

// Region is a box of texels in one level of a texture. A Height or Depth of 0 stands for 1.
// In an array or a cube, Z and Depth count layers.
type Region struct {
	X, Y, Z              int
	Width, Height, Depth int
}
