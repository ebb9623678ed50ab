package trapsidecar

import (
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/internal/trapdetail"
)

// Texel is the place in a texture that a kernel asked for.
type Texel struct {
	// Coordinates holds x, y, and z or the layer. Those that the texture lacks are 0.
	Coordinates [3]int64
	// Size holds the bound of each coordinate: at Level if the texture has that level, and otherwise at level 0.
	Size [3]uint32
	// Level is the mip level, and Levels how many the kernel can reach.
	Level  int64
	Levels uint32
}

// Texel gives the place of a trap of the kind [OutOfBounds] or [NaNLoaded] in a texture. It is nil for any other trap,
// and for a NaN that came through a sampler.
func (e *Error) Texel() *Texel {
	form, d := e.texelForm(), &e.details
	if form == 0 {
		return nil
	}
	number := func(word uint32, signed trapdetail.TexelForm) int64 {
		if form&signed != 0 {
			return int64(int32(word))
		}
		return int64(word)
	}
	t := &Texel{
		Size:  [3]uint32{e.Length, max(d[trapdetail.TexelExtents], 1), max(d[trapdetail.TexelExtents+1], 1)},
		Level: number(d[trapdetail.TexelLevel], trapdetail.SignedLevel), Levels: max(d[trapdetail.TexelLevels], 1),
	}
	for i, word := range [3]uint32{e.Address, d[trapdetail.TexelCoordinates], d[trapdetail.TexelCoordinates+1]} {
		if t.Coordinates[i] = number(word, trapdetail.SignedCoordinates); i == int(form&trapdetail.AxesMask) {
			t.Coordinates[i] = number(word, trapdetail.SignedLayer)
		}
	}
	return t
}

// texelForm is 0 unless the trap has the details of a texel.
func (e *Error) texelForm() trapdetail.TexelForm {
	form := trapdetail.TexelForm(e.details[trapdetail.TexelFormWord])
	if e.Kind != NaNLoaded && !e.isTexelAccess() || form&trapdetail.AtTexel == 0 {
		return 0
	}
	return form
}

func (s Site) isTexelAccess() bool {
	return s.Kind == OutOfBounds && s.Tag == trapdetail.TexelOutOfBounds
}

// describeTexel spells a trap's Texel, as in "texel (9, 2) of layer 1" and "8 by 8, 4 layers".
func (e *Error) describeTexel() (place, size string) {
	t, form := e.Texel(), e.texelForm()
	axes := int(form & trapdetail.AxesMask)
	place, size = "texel ("+join(t.Coordinates[:axes], ", ")+")", join(t.Size[:axes], " by ")
	if axes == 1 {
		size = "width " + size
	}
	level := "level"
	if form&trapdetail.Multisampled != 0 {
		level = "sample"
	}
	levelExists := t.Level >= 0 && t.Level < int64(t.Levels)
	if levelExists && t.Level != 0 && form&trapdetail.Multisampled == 0 {
		size += " at that level"
	}
	if form&trapdetail.Layered != 0 {
		place, size = fmt.Sprintf("%s of layer %d", place, t.Coordinates[2]), size+", "+counted(t.Size[2], "layer")
	}
	if t.Level != 0 {
		place = fmt.Sprintf("%s at %s %d", place, level, t.Level)
	}
	if !levelExists {
		size += ", " + counted(t.Levels, level)
	}
	return place, size
}

func join[T int64 | uint32](numbers []T, separator string) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = fmt.Sprint(n)
	}
	return strings.Join(texts, separator)
}

func counted(n uint32, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
