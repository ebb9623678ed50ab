// Package texturefile converts between a shader's textures and the files that people keep them in: PNG, JPEG, .npy,
// numbers in text and raw texels.
//
// As in package datafile, what could mean two things is an error, and what was converted or filled in comes back as a
// note. Errors and notes are phrases that follow a file's name.
package texturefile

import (
	"cmp"
	"fmt"

	"github.com/vkcompute/vkcompute/internal/datafile"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
)

// Texture is the texels of one level, with no gaps.
type Texture struct {
	// Shape has no count of 0, apart from the Depth or Layers that its dimension lacks.
	Shape  texture.Shape
	Texels []byte
	Notes  []string
}

func (t *Texture) notef(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// Size counts texels across, down, and in depth or layers. The zero Size is none.
type Size [3]int

// Size gives the texture's counts.
func (t Texture) Size() Size {
	return Size{t.Shape.Width, t.Shape.Height, max(t.Shape.Depth, t.Shape.Layers, 1)}
}

// String spells a size as --size takes it.
func (s Size) String() string {
	if s[2] == 1 {
		return fmt.Sprintf("%dx%d", s[0], s[1])
	}
	return fmt.Sprintf("%dx%dx%d", s[0], s[1], s[2])
}

// texels stops counting past any limit.
func (s Size) texels() int { return int(min(float64(s[0])*float64(s[1])*float64(s[2]), 1<<48)) }

// Axes is how many counts a size has in a dimension.
func Axes(dimension texture.Dimension) int {
	switch dimension {
	case texture.Dim1D:
		return 1
	case texture.Dim2D:
		return 2
	default:
		return 3
	}
}

// Target is a binding, with what the command line says about it.
type Target struct {
	Name string
	Type *spirv.Type
	// Format is that of a storage texture or of --format. If it is 0, the data decides.
	Format texture.Format
	// Size is that of --size, if there is one.
	Size Size
}

// Fits says whether the binding can have a format.
func (t Target) Fits(format texture.Format) bool {
	layout, _ := texel.LayoutOf(format)
	switch {
	case t.Type.Image.Format != 0:
		return format == t.Type.Image.Format
	case t.Type.Image.Depth:
		return layout.Depth
	case t.Type.Kind == spirv.StorageTexture && (!layout.Storable() || layout.Swapped), (t.Type.Elem.Size == 8) != (format == texture.R64Uint):
		return false
	}
	return kindOf(layout.Number) == t.Type.Elem.Kind
}

// kindOf is how a shader sees a channel.
func kindOf(number texel.Number) spirv.Kind {
	switch number {
	case texel.Uint:
		return spirv.Uint
	case texel.Sint:
		return spirv.Int
	default:
		return spirv.Float
	}
}

// number is the plainest kind of channel that the binding reads.
func (t Target) number() texel.Number {
	return map[spirv.Kind]texel.Number{spirv.Uint: texel.Uint, spirv.Int: texel.Sint, spirv.Float: texel.Float}[t.Type.Elem.Kind]
}

// shape checks a size against the binding, against --size and against the limit.
func (t Target) shape(format texture.Format, size Size) (texture.Shape, error) {
	dimension := t.Type.Image.Dimension
	shape := texture.Shape{Format: format, Dimension: dimension, Width: size[0], Height: size[1]}
	if dimension == texture.Dim3D {
		shape.Depth = size[2]
	} else if Axes(dimension) == 3 {
		shape.Layers = size[2]
	}
	layout, _ := texel.LayoutOf(format)
	isCube := dimension == texture.DimCube || dimension == texture.DimCubeArray
	switch {
	case size.texels() == 0:
		return shape, fmt.Errorf("it is %v, which is no texels. Fix: give at least one", size)
	case t.Size[2] > 1 && size[2] == 1:
		return shape, fmt.Errorf("it is %v, but --size says %v. Fix: correct --size, or give an image with the layers one under another or side by side", size, t.Size)
	case t.Size != Size{} && size != t.Size:
		return shape, fmt.Errorf("it is %v, but --size says %v. Fix: leave --size %s out", size, t.Size, t.Name)
	case dimension == texture.Dim1D && size[1] > 1:
		return shape, fmt.Errorf("it is %v, but a %s has one row. Fix: crop it, or declare a 2D texture", size, t.Type.Name)
	case isCube && (size[0] != size[1] || size[2]%6 != 0 || dimension == texture.DimCube && size[2] != 6):
		return shape, fmt.Errorf("it is %v, but a cube has six square faces. Fix: give a size like 64x64x6, "+
			"or an image with the faces one under another", size)
	case size.texels()*layout.Size() > datafile.MaxBytes:
		return shape, fmt.Errorf("%v texels of %v are past the limit of 4 GiB for one texture. Fix: make it smaller", size, format)
	}
	return shape, nil
}

func (t Target) blank(format texture.Format, size Size) (Texture, error) {
	shape, err := t.shape(format, size)
	if err != nil {
		return Texture{}, err
	}
	layout, _ := texel.LayoutOf(format)
	return Texture{Shape: shape, Texels: make([]byte, size.texels()*layout.Size())}, nil
}

// Zeros makes the texture of a binding that has only a size.
func (t Target) Zeros() (Texture, error) {
	allChannels := t.formatFor(datafile.Array{Scalar: datafile.Scalar{Kind: spirv.Uint, Size: 1}}, 4)
	return t.blank(cmp.Or(t.Format, allChannels), t.Size)
}

// Decode reads the contents of a file, whose memory the result may share. An image or a .npy file is known by how it
// starts, since photographs often have the wrong extension.
func (t Target) Decode(source datafile.Source, contents []byte) (Texture, error) {
	switch {
	case source.Columns != "" && !isText(source.Format) && !datafile.HoldsNumbers(contents):
		return Texture{}, fmt.Errorf("only text has columns to pick for a texture. Fix: leave #%s out", source.Columns)
	case isRaw(source.Path) || source.Path == "-" && source.Format == datafile.Raw:
		return t.fromRaw(contents)
	case source.Format == datafile.NPY || datafile.IsNPY(contents):
		array, err := datafile.ReadArray(contents)
		if err != nil {
			return Texture{}, err
		}
		return t.fromArray(array)
	case imageKind(contents) != "" && !isText(source.Format) || IsImage(source.Path):
		return t.fromImageFile(contents)
	case isText(source.Format) || source.Format == datafile.Unknown && datafile.HoldsNumbers(contents):
		source.Format = datafile.Text
		numbers, err := datafile.ArrayOf(t.listScalar()).Decode(source, contents)
		if err != nil {
			return Texture{}, err
		}
		return t.fromList(numbers)
	}
	return t.fromRaw(contents)
}

// ParseList reads numbers as they are typed on a command line.
func (t Target) ParseList(list string) (Texture, error) {
	numbers, err := datafile.ArrayOf(t.listScalar()).ParseList(list)
	if err != nil {
		return Texture{}, err
	}
	return t.fromList(numbers)
}

func isText(format datafile.Format) bool {
	return format == datafile.Text || format == datafile.CSV || format == datafile.TSV
}

func (t Target) fromRaw(contents []byte) (Texture, error) {
	if t.Format == 0 || t.Size == (Size{}) {
		missing := "--size " + t.Name + "=" + t.SizeForm()
		if t.Format == 0 {
			missing += " and --format " + t.Name + "=FORMAT"
		}
		return Texture{}, fmt.Errorf("it is not PNG, JPEG or .npy, and raw texels do not say what they are. "+
			"Fix: convert it, name it .txt if it holds numbers in text, or give %s", missing)
	}
	shape, err := t.shape(t.Format, t.Size)
	if layout, _ := texel.LayoutOf(t.Format); err == nil && len(contents) != t.Size.texels()*layout.Size() {
		err = fmt.Errorf("it has %d raw bytes, but %v texels of %v take %d. Fix: correct --size or --format",
			len(contents), t.Size, t.Format, t.Size.texels()*layout.Size())
	}
	return Texture{Shape: shape, Texels: contents}, err
}

// SizeForm shows how --size is spelt for the binding.
func (t Target) SizeForm() string {
	switch t.Type.Image.Dimension {
	case texture.Dim1D:
		return "WIDTH"
	case texture.Dim2D:
		return "WIDTHxHEIGHT"
	case texture.Dim3D:
		return "WIDTHxHEIGHTxDEPTH"
	default:
		return "WIDTHxHEIGHTxLAYERS"
	}
}
