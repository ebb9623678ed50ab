package texturecases

import (
	"fmt"
	"math"
	"slices"
	"strings"

	model "github.com/vkcompute/vkcompute/internal/testrig/texturemodel"
)

// storageGroups has the formats that share a kernel. Vulkan promises four storage textures, and a device that lacks one
// format of a group is likely to lack them all. Every device must have those of the groups that are not optional.
var storageGroups = []struct {
	name     string
	optional bool
	formats  []model.Format
}{
	{"rgba8norm", false, []model.Format{"rgba8unorm", "rgba8snorm"}},
	{"float", false, []model.Format{"r32float", "rg32float", "rgba32float", "rgba16float"}},
	{"rgba_narrow_int", false, []model.Format{"rgba8uint", "rgba8sint", "rgba16uint", "rgba16sint"}},
	{"r32int", false, []model.Format{"r32uint", "r32sint"}},
	{"wide_int", false, []model.Format{"rg32uint", "rg32sint", "rgba32uint", "rgba32sint"}},
	{"bgra8unorm", false, []model.Format{"bgra8unorm"}},
	{"small_8norm", true, []model.Format{"r8unorm", "r8snorm", "rg8unorm", "rg8snorm"}},
	{"small_16norm", true, []model.Format{"r16unorm", "r16snorm", "rg16unorm", "rg16snorm"}},
	{"rgba16norm", true, []model.Format{"rgba16unorm", "rgba16snorm"}},
	{"small_float", true, []model.Format{"r16float", "rg16float", "rg11b10ufloat"}},
	{"small_8int", true, []model.Format{"r8uint", "r8sint", "rg8uint", "rg8sint"}},
	{"small_16int", true, []model.Format{"r16uint", "r16sint", "rg16uint", "rg16sint"}},
	{"rgb10a2", true, []model.Format{"rgb10a2unorm", "rgb10a2uint"}},
}

// patch is the size of a format case's textures. Each invocation has one texel.
var patch = model.Point{2, 2, 1}

func formatCases() (cases []*sketch) {
	for _, group := range storageGroups {
		for _, access := range []string{"read", "write", "read_write"} {
			s := patchSketch(group.name + "/" + access)
			for _, format := range group.formats {
				if group.optional {
					s.require(string(format))
				}
				s.useFormat(format, access)
			}
			cases = append(cases, s)
		}
	}
	return append(cases, sampledOnly("srgb", "rgba8unorm-srgb", "bgra8unorm-srgb"), sampledOnly("depth32float", "depth32float"))
}

func patchSketch(name string) *sketch {
	s := newSketch("format/"+name, patch[0]*patch[1])
	s.do("let at = vec2(i %% 2, i / 2);")
	return s
}

func (s *sketch) patchOf(format model.Format) *model.Texture {
	t := s.scrambled(format, model.Plane, patch, 1)
	t.PlantExtremes()
	return t
}

// loadTolerance lets a normalised value be a little off, though not as far as the next one.
func loadTolerance(format model.Format) float64 {
	if strings.HasSuffix(string(format), "srgb") {
		return 0.005 // half a step, where the curve is steepest
	}
	return format.Step() / 3
}

// loadPatch has each invocation load its texel.
func (s *sketch) loadPatch(name, level string, t *model.Texture) {
	element, call := texelType(t.Format), fmt.Sprintf("textureLoad(%s, at%s)", name, level)
	s.output(element, call, loadTolerance(t.Format), func(i int) model.Value { return t.Load(t.Points(0)[i], 0) })
}

func (s *sketch) useFormat(format model.Format, access string) {
	name := "t_" + string(format)
	t := s.storage(name, access, s.patchOf(format))
	if access != "write" {
		s.loadPatch(name, "", t)
	}
	if access == "read" {
		s.loadPatch("sampled_"+string(format), ", 0", s.sampled("sampled_"+string(format), t))
		return
	}
	values := s.valuesToStore(format)
	s.store(name, t, "at", func(i int) (model.Point, model.Value) { return t.Points(0)[i], values[i] })
}

// store has each invocation store a value to the texel that the arguments name, and expects the result.
func (s *sketch) store(name string, t *model.Texture, arguments string, of func(i int) (model.Point, model.Value)) {
	scalar := t.Format.Scalar()
	if scalar == "u32" { // one buffer serves both kinds of integer
		scalar = "i32"
	}
	s.input("v_"+name, scalar, func(i int) []float64 {
		at, value := of(i)
		t.Store(at, 0, value)
		if scalar == "i32" {
			for channel, x := range value {
				value[channel] = float64(int32(int64(x)))
			}
		}
		return value[:]
	})
	s.do("textureStore(%s, %s, %s(v_%[1]s));", name, arguments, texelType(t.Format))
	s.expectTexels(name, t)
}

// valuesToStore gives a value for each texel of a patch: the format's ends, a random one, and one that it must clamp.
func (s *sketch) valuesToStore(format model.Format) (values []model.Value) {
	source := s.patchOf(format)
	for _, at := range source.Points(0) {
		values = append(values, source.Load(at, 0))
	}
	slices.Reverse(values)
	switch {
	case format.Step() > 0:
		values[0] = model.Value{1.5, -1.25, -3, 2}
	case format.Scalar() == "u32":
		values[0] = model.Value{1<<16 + 5, math.MaxUint32 - 9, 1<<10 + 3, 260}
	case format.Scalar() == "i32":
		values[0] = model.Value{-1<<16 - 5, 1<<16 + 9, -130, 130}
	default:
		values[0] = model.Value{-2.5, 96, 0, -0.375}
	}
	return values
}

// sampledOnly loads formats that no storage texture has.
func sampledOnly(name string, formats ...model.Format) *sketch {
	s := patchSketch(name + "/sampled")
	for n, format := range formats {
		t := s.patchOf(format)
		if format.Depth() { // depths lie between 0 and 1
			t = s.scrambled(format, model.Plane, patch, 1)
		}
		name := fmt.Sprint("t", n)
		s.loadPatch(name, ", 0", s.sampled(name, t))
	}
	return s
}
