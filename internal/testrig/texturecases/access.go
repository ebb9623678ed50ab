package texturecases

import (
	"fmt"
	"math"
	"slices"
	"strings"

	model "github.com/vkcompute/vkcompute/internal/testrig/texturemodel"
)

// addressed are the dimensions that have loads and stores.
var addressed = []model.Dimension{model.Line, model.Plane, model.Array, model.Volume}

// sizeOf gives a size whose axes differ and are not all powers of two, and its levels. WebGPU's 1D textures have one.
func sizeOf(d model.Dimension) (size model.Point, levels int) {
	switch d {
	case model.Line:
		return model.Point{13, 1, 1}, 1
	case model.Plane:
		return model.Point{7, 5, 1}, 3
	case model.Array:
		return model.Point{5, 4, 3}, 3
	case model.Volume:
		return model.Point{5, 3, 6}, 3
	case model.Cube:
		return model.Point{5, 5, 6}, 2
	default:
		return model.Point{4, 4, 12}, 2
	}
}

func (s *sketch) usual(format model.Format, d model.Dimension) *model.Texture {
	size, levels := sizeOf(d)
	return s.scrambled(format, d, size, levels)
}

func (s *sketch) oneLevel(format model.Format, d model.Dimension) *model.Texture {
	size, _ := sizeOf(d)
	return s.scrambled(format, d, size, 1)
}

// place is where one invocation loads or stores.
type place struct {
	at    model.Point
	level int
}

// inside gives places in range, no two with the same coordinates. They include the far corner of each level.
func (s *sketch) inside(t *model.Texture) (places []place) {
	for level := t.Levels() - 1; level >= 0; level-- {
		points := t.Points(level)
		slices.Reverse(points)
		others := points[1:]
		s.random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
		for _, at := range points {
			if len(places) < 10/(level+1) && !slices.ContainsFunc(places, func(p place) bool { return p.at == at }) {
				places = append(places, place{at, level})
			}
		}
	}
	return places
}

// outside gives places that are out of range in one way each, among a few that are not.
func outside(t *model.Texture) []place {
	axes := t.Dimension.Axes()
	if t.Dimension.Arrayed() {
		axes++
	}
	var places []place
	for level := range t.Levels() {
		size := t.Size(level)
		places = append(places, place{model.Point{size[0] - 1, size[1] - 1, size[2] - 1}, level})
		for axis := range axes {
			strays := []int{size[axis]}
			if level == 0 { // 65,536 is 0 to hardware that keeps 16 bits
				strays = append(strays, -1, 1<<16, math.MinInt32, math.MaxInt32)
			}
			for _, stray := range strays {
				p := place{level: level}
				p.at[axis] = stray
				places = append(places, p)
			}
		}
	}
	return places
}

// placeInputs declares at and layer, and gives the arguments that name the texel with signed and with unsigned numbers.
func (s *sketch) placeInputs(d model.Dimension, places []place) (signed, unsigned string) {
	s.input("at", "i32", func(i int) []float64 { return floats(places[i].at[:d.Axes()]...) })
	signed, unsigned = "at", []string{1: "u32(at)", 2: "vec2u(at)", 3: "vec3u(at)"}[d.Axes()]
	if d.Arrayed() {
		s.input("layer", "i32", func(i int) []float64 { return floats(places[i].at[2]) })
		return signed + ", u32(layer)", unsigned + ", layer"
	}
	return signed, unsigned
}

// sketchAt starts a case that has an invocation for each place in or out of range, as the kind of case says.
func sketchAt(kind string, d model.Dimension, levels int) (*sketch, []place) {
	s := newSketch(fmt.Sprintf("%s/%s", kind, d), 0)
	size, _ := sizeOf(d)
	shape := model.New("r8uint", d, size, levels)
	places := s.inside(shape)
	if strings.HasPrefix(kind, "out_of_range") {
		s.Checked, places = new(false), outside(shape)
	}
	if kind == "out_of_range/load" {
		for _, level := range []int{levels, -1, 32, 256, math.MinInt32} {
			places = append(places, place{level: level})
		}
	}
	s.threads = len(places)
	return s, places
}

func accessCases() (cases []*sketch) {
	for _, d := range addressed {
		for _, kind := range []string{"", "out_of_range/"} {
			cases = append(cases, loads(kind+"load", d), stores(kind+"store", d))
		}
	}
	return append(cases, constantPlaces(), oneLevelOfMany(), sampledSizes("rgba8unorm"), sampledSizes("depth16unorm"), storageSizes())
}

func loads(kind string, d model.Dimension) *sketch {
	_, levels := sizeOf(d)
	s, places := sketchAt(kind, d, levels)
	signed, unsigned := s.placeInputs(d, places)
	s.input("level", "i32", func(i int) []float64 { return floats(places[i].level) })
	// A device's own protection would give this format an alpha of 1.
	t := s.sampled("t", s.usual("rg8uint", d))
	want := func(i int) model.Value { return t.Load(places[i].at, places[i].level) }
	s.output("vec4u", "textureLoad(t, "+signed+", level)", 0, want)
	s.output("u32", "textureLoad(t, "+unsigned+", u32(level)).x", 0, want)
	stored := s.storage("stored", "read", s.oneLevel("rgba8uint", d))
	want = func(i int) model.Value { return stored.Load(places[i].at, 0) }
	s.output("vec4u", "textureLoad(stored, "+unsigned+")", 0, want)
	s.output("u32", "textureLoad(stored, "+signed+").x", 0, want)
	if d == model.Plane || d == model.Array {
		depth := s.sampled("depth", s.usual("depth16unorm", d))
		want = func(i int) model.Value { return depth.Load(places[i].at, places[i].level) }
		s.output("f32", "textureLoad(depth, "+signed+", u32(level))", loadTolerance(depth.Format), want)
		s.output("f32", "textureLoad(depth, "+unsigned+", level)", loadTolerance(depth.Format), want)
	}
	return s
}

func stores(kind string, d model.Dimension) *sketch {
	s, places := sketchAt(kind, d, 1)
	signed, unsigned := s.placeInputs(d, places)
	size, _ := sizeOf(d)
	a, b := s.storage("a", "write", s.oneLevel("rgba8uint", d)), s.storage("b", "read_write", model.New("r32sint", d, size, 1))
	s.do("textureStore(a, %s, vec4(i, 100, 101, 102));", signed)
	s.do("textureStore(b, %s, vec4(-1 - i32(i)));", unsigned)
	for i, p := range places {
		a.Store(p.at, 0, model.Value{float64(i), 100, 101, 102})
		b.Store(p.at, 0, model.Value{float64(-1 - i)})
	}
	if kind == "store" { // an invocation sees its own store
		s.output("vec4i", "textureLoad(b, "+signed+")", 0, func(i int) model.Value { return b.Load(places[i].at, 0) })
	}
	s.expectTexels("a", a)
	s.expectTexels("b", b)
	return s
}

// constantPlaces has arguments that a compiler can see, and might think safe.
func constantPlaces() *sketch {
	s := newSketch("out_of_range/constants", 1)
	s.Checked = new(false)
	t, stored := s.sampled("t", s.usual("r8uint", model.Array)), s.storage("stored", "write", s.oneLevel("rgba8uint", model.Plane))
	for _, p := range []place{{model.Point{0, 0, 0}, 0}, {model.Point{0, 0, 2}, 2}, {model.Point{5, 0, 0}, 0}, {model.Point{2, 0, 0}, 1},
		{model.Point{0, 0, 3}, 0}, {model.Point{0, 0, 0}, 3}} {
		call := fmt.Sprintf("textureLoad(t, %s, %d, %d)", vector(p.at[:2]), p.at[2], p.level)
		s.output("vec4u", call, 0, func(int) model.Value { return t.Load(p.at, p.level) })
	}
	for _, at := range []model.Point{{7, 0}, {0, 5}, {6, 4}} {
		s.do("textureStore(stored, %s, vec4(9));", vector(at[:2]))
		stored.Store(at, 0, model.Value{9, 9, 9, 9})
	}
	s.expectTexels("stored", stored)
	return s
}

// oneLevelOfMany binds one level, whose own size is what counts.
func oneLevelOfMany() *sketch {
	s := newSketch("out_of_range/one_level_of_many", 16)
	s.Checked = new(false)
	src, dst := s.sampled("src", s.usual("r8uint", model.Plane)), s.storage("dst", "write", s.usual("rgba8uint", model.Plane))
	s.Textures[0].Level, s.Textures[1].Level = 1, 1
	s.do("let at = vec2(i %% 4, i / 4);")
	s.do("textureStore(dst, at, vec4(textureLoad(src, at, 0).x, textureDimensions(dst), textureNumLevels(src)));")
	for _, at := range dst.Points(1) {
		size := dst.Size(1)
		dst.Store(at, 1, model.Value{src.Load(at, 1)[0], float64(size[0]), float64(size[1]), 1})
	}
	s.expectTexels("dst", dst)
	return s
}

// sizesOf has a row of results hold the dimensions at a level, then the layers, and zeros, and last the given count.
func (s *sketch) sizesOf(name string, t *model.Texture, level string, levelOf func(i int) int, last string, lastValue int) {
	parts := []string{fmt.Sprintf("textureDimensions(%s%s)", name, level)}
	parts = append(parts, slices.Repeat([]string{"0"}, 3-t.Dimension.Axes())...)
	if t.Dimension.Arrayed() {
		parts[1] = fmt.Sprintf("textureNumLayers(%s)", name)
	}
	s.output("vec4u", fmt.Sprintf("vec4(%s, %s)", strings.Join(parts, ", "), last), 0, func(i int) model.Value {
		size, want := t.Size(levelOf(i)), model.Value{3: float64(lastValue)}
		copy(want[:], floats(size[:t.Dimension.Axes()]...))
		if t.Dimension.Arrayed() {
			want[2] = float64(t.Layers())
		}
		return want
	})
}

func levelZero(int) int { return 0 }

func sampledSizes(format model.Format) *sketch {
	s := newSketch("sizes/"+string(format), 5)
	sizes := map[model.Dimension]model.Point{
		model.Line: {37, 1, 1}, model.Plane: {37, 6, 1}, model.Array: {3, 21, 7}, model.Volume: {5, 19, 11},
		model.Cube: {23, 23, 6}, model.CubeArray: {18, 18, 18},
	}
	for n, d := range append(slices.Clone(addressed), model.Cube, model.CubeArray) {
		if format.Depth() && d.Axes() != 2 {
			continue
		}
		name, levels := "t_"+string(d), 5
		if d == model.Line {
			levels = 1
		}
		t := s.sampled(name, model.New(format, d, sizes[d], levels))
		level := fmt.Sprintf(", %s((i + 2) %% %d)", []string{"u32", "i32"}[n%2], levels)
		s.sizesOf(name, t, level, func(i int) int { return (i + 2) % levels }, "0", 0)
		s.sizesOf(name, t, "", levelZero, "textureNumLevels("+name+")", levels)
	}
	return s
}

func storageSizes() *sketch {
	s := newSketch("sizes/storage", 1)
	for n, d := range addressed {
		name := "t_" + string(d)
		size, _ := sizeOf(d)
		t := s.storage(name, []string{"read", "write", "read_write"}[n%3], model.New("r32float", d, size, 1))
		s.sizesOf(name, t, "", levelZero, "0", 0)
	}
	return s
}
