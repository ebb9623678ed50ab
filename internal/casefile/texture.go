package casefile

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/internal/datafile"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/suggest"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

type textureSpec struct {
	contents
	Format string   `json:"format"`
	Size   []uint32 `json:"size"`
	Layers *uint32  `json:"layers"`
	Levels *uint32  `json:"levels"`
	Level  *uint32  `json:"level"`
}

// image is the memory behind one of a case's textures, before the run and after it.
type image struct {
	binding *spirv.Binding
	shape   texture.Shape
	layout  texel.Layout
	// bound is the one level that the kernel sees, or nil if it sees them all.
	bound *uint32
	data  []byte
}

func (s *textureSpec) build(binding *spirv.Binding) (t *image, err error) {
	t = &image{binding: binding, bound: s.Level}
	if t.shape, err = s.shape(binding.Type); err != nil {
		return nil, err
	}
	if err := t.checkLevel(s.Level); err != nil {
		return nil, err
	}
	if binding.Type.Kind == spirv.StorageTexture && t.shape.Levels > 1 && s.Level == nil {
		return nil, fmt.Errorf(`%s has %d levels, and a storage texture binds one. Fix: choose it with "level"`, binding.Name, t.shape.Levels)
	}
	t.layout, _ = texel.LayoutOf(t.shape.Format)
	t.layout.SRGB = false // a case has the colours as they are stored
	// The first test keeps the count from overflowing.
	if shape := t.shape; float64(shape.Width)*float64(shape.Height)*float64(shape.Depth)*float64(shape.Layers) > datafile.MaxBytes ||
		t.start(shape.Levels)*t.layout.Size() > datafile.MaxBytes {
		return nil, fmt.Errorf("%s texels of %v are past the limit of 4 GiB", resources.SizeText(shape), shape.Format)
	}
	t.data, err = s.texels(t, t.start(t.shape.Levels))
	return t, err
}

func (s *textureSpec) format(declared *spirv.Type) (texture.Format, error) {
	if s.Format == "" {
		if declared.Image.Format == 0 {
			return 0, fmt.Errorf(`a %s does not say its format. Fix: give it a "format"`, declared.Name)
		}
		return declared.Image.Format, nil
	}
	format, known := texel.Parse(strings.ToLower(s.Format))
	if !known {
		var names []string
		for _, each := range texel.Formats() {
			names = append(names, each.String())
		}
		return 0, fmt.Errorf(`there is no "format" %q%s. Fix: name one as WebGPU does, such as rgba8unorm`, s.Format, suggest.Hint(s.Format, names))
	}
	return format, nil
}

func (s *textureSpec) shape(declared *spirv.Type) (shape texture.Shape, err error) {
	if shape.Format, err = s.format(declared); err != nil {
		return shape, err
	}
	shape.Dimension = declared.Image.Dimension
	axes := []*int{&shape.Width, &shape.Height, &shape.Depth}[:axesOf(shape.Dimension)]
	if len(s.Size) != len(axes) {
		form := strings.Join([]string{"width", "height", "depth"}[:len(axes)], ", ")
		return shape, fmt.Errorf(`a %s needs a "size" of [%s]; an array's images are counted in "layers"`, declared.Name, form)
	}
	counts := []*uint32{s.Layers, s.Levels}
	for axis := range axes {
		counts = append(counts, &s.Size[axis])
	}
	for i, field := range append([]*int{&shape.Layers, &shape.Levels}, axes...) {
		if counts[i] == nil {
			continue
		}
		if *field = int(*counts[i]); *field == 0 {
			return shape, errors.New(`"size", "layers" and "levels" cannot have a 0`)
		}
	}
	shape, err = resources.CompleteShape("", shape)
	if refusal, ok := errors.AsType[*vkerr.ArgumentError](err); ok {
		err = errors.New(refusal.Problem) // its remedy is for Go
	}
	return shape, err
}

func axesOf(dimension texture.Dimension) int {
	return cmp.Or(map[texture.Dimension]int{texture.Dim1D: 1, texture.Dim3D: 3}[dimension], 2)
}

func (t *image) checkLevel(level *uint32) error {
	if level != nil && int(*level) >= t.shape.Levels {
		return fmt.Errorf(`"level" is %d, and the last level of %s is %d`, *level, t.binding.Name, t.shape.Levels-1)
	}
	return nil
}

// start counts the texels before a level.
func (t *image) start(level int) int {
	before := resources.Part{Shape: t.shape}
	before.Shape.Levels = level
	return int(before.Texels())
}

// place spells where the texel with an index lies.
func (t *image) place(index int) string {
	level := 0
	for index >= t.start(level+1) {
		level++
	}
	whole := resources.Part{Shape: t.shape}
	box, i := whole.Box(level), uint32(index-t.start(level))
	at := []uint32{i % box.Width, i / box.Width % box.Height, i / box.Width / box.Height}
	place := "texel " + tuple(at[:axesOf(t.shape.Dimension)])
	if t.shape.Layers > 1 {
		place += fmt.Sprint(" of layer ", at[2])
	}
	if t.shape.Levels > 1 {
		place += fmt.Sprint(" at level ", level)
	}
	return place
}

func tuple[T any](parts []T) string {
	list := strings.ReplaceAll(fmt.Sprint(parts), " ", ", ")
	return "(" + list[1:len(list)-1] + ")"
}
