package texturecases

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	model "github.com/vkcompute/vkcompute/internal/testrig/texturemodel"
)

// randomThreads is the number of invocations in a random case.
const randomThreads = 24

// Random gives the text of a case file with one case for each of count seeds. Where the fixed cases vary one thing at a
// time, these mix formats, sizes, samplers and extreme arguments.
func Random(first, count int) ([]byte, error) {
	var cases []*sketch
	for seed := first; seed < first+count; seed++ {
		s := newSketch(fmt.Sprint("random/", seed), randomThreads)
		if seed%3 == 0 {
			cases = append(cases, s.randomAccess())
			continue
		}
		for !s.randomSurvey() { // start again, with the next random numbers
			*s = sketch{line: line{Name: s.Name, Workgroups: s.Workgroups}, random: s.random, threads: s.threads}
		}
		cases = append(cases, s)
	}
	return encode("", cases)
}

func pick[T any](s *sketch, of ...T) T { return of[s.random.IntN(len(of))] }

func (s *sketch) storageFormat() model.Format { return pick(s, pick(s, storageGroups...).formats...) }

// sampledFormat favours formats that can be filtered.
func (s *sketch) sampledFormat() model.Format {
	f := s.storageFormat()
	if f.Scalar() != "f32" {
		f = s.storageFormat()
	}
	return pick(s, f, f, f, pick[model.Format](s, "rgba8unorm-srgb", "bgra8unorm-srgb", "depth16unorm", "depth32float", "depth16unorm", "depth32float"))
}

// randomTexture is mostly tiny, and now and then long on one axis.
func (s *sketch) randomTexture(f model.Format, d model.Dimension, mipmapped bool) *model.Texture {
	size := model.Point{1, 1, 1}
	for axis := range d.Axes() {
		size[axis] = pick(s, 1, 1, 2, 3, 4, 5, 7, 8, 11, 17)
	}
	if s.random.IntN(6) == 0 {
		size[s.random.IntN(d.Axes())] = pick(s, 33, 65, 100)
	}
	longest := slices.Max(size[:])
	switch d {
	case model.Line:
		size[0], longest = size[0]*pick(s, 1, 1, 10), 1
	case model.Array:
		size[2] = pick(s, 1, 2, 3, 7)
	case model.Cube, model.CubeArray:
		side := pick(s, 2, 3, 4, 5, 8, 9, 13)
		size, longest = model.Point{side, side, 6}, side/2 // a face of one texel is all corners, where devices differ
		if d.Arrayed() {
			size[2] *= pick(s, 1, 2, 3)
		}
	default:
	}
	levels := 1
	if mipmapped && s.random.IntN(4) > 0 {
		levels += s.random.IntN(bits.Len(uint(longest)))
	}
	s.require(string(f))
	return s.scrambled(f, d, size, levels)
}

// randomAccess loads from one texture and stores to another, in range and out of it.
func (s *sketch) randomAccess() *sketch {
	s.Checked = new(false)
	d, f := pick(s, addressed...), s.sampledFormat()
	if f.Depth() && d.Axes() != 2 {
		d = model.Array
	}
	from := s.sampled("t", s.randomTexture(f, d, true))
	to := s.storage("w", pick(s, "write", "read_write"), s.randomTexture(s.storageFormat(), d, false))
	places := make([]place, s.threads)
	for i := range places {
		p := &places[i]
		p.level = pick(s, 0, s.random.IntN(from.Levels()), s.random.IntN(from.Levels()+3)-1)
		for axis, size := range pick(s, from.Size(max(p.level, 0)), to.Size(0)) {
			if p.at[axis] = s.random.IntN(size); s.random.IntN(8) == 0 && (axis < d.Axes() || d.Arrayed()) {
				p.at[axis] += pick(s, size, -size, 1<<14, 1<<16, -1<<16, 1<<30, math.MinInt32)
			}
		}
	}
	signed, unsigned := s.placeInputs(d, places)
	s.input("level", "i32", func(i int) []float64 { return floats(places[i].level) })
	s.output(texelType(f), "textureLoad(t, "+pick(s, signed, unsigned)+", level)", loadTolerance(f), func(i int) model.Value {
		return from.Load(places[i].at, places[i].level)
	})
	values := s.valuesToStore(to.Format)
	s.store("w", to, pick(s, signed, unsigned), func(i int) (model.Point, model.Value) {
		at := places[i].at // invocations that share a texel must store the same value
		return at, values[(at[0]+at[1]+at[2])&3]
	})
	return s
}

// randomSurvey makes two calls that take a sampler. It fails if devices would hardly ever agree on their results.
func (s *sketch) randomSurvey() bool {
	f, d := s.sampledFormat(), pick(s, model.Line, model.Plane, model.Plane, model.Array, model.Volume, model.Cube, model.CubeArray)
	if (f.Depth() || f.Scalar() != "f32") && d.Axes() != 2 {
		d = model.Plane
	}
	t, reach := s.sampled("t", s.randomTexture(f, d, true)), pick(s, 1, 1, 3, 40, 1e5, 1e9)
	v := &survey{sketch: s, dimension: d}
	v.adjust = func(i int, p *probe) { v.scatter(i, p, t, reach) }
	modes := addressing(0)
	if reach > 100 { // so far out, an f32 cannot tell one texel from the next
		modes = []string{"clamp"}
	}
	for range 2 {
		v.randomCall(t, model.Sampler{Filter: pick(s, "nearest", "linear"), MipFilter: pick(s, "nearest", "linear"),
			Address: []string{pick(s, modes...), pick(s, modes...), pick(s, modes...)}})
	}
	return v.tryToFinish()
}

// scatter gives a probe coordinates of up to about reach, and levels and layers that may be far out of range.
func (v *survey) scatter(i int, p *probe, t *model.Texture, reach float64) {
	s, d := v.sketch, v.dimension
	p.level = float64(s.random.IntN(t.Levels()+2)-1) + pick(s, 0, 0, 0.125, 0.25, 0.75, 0.875)
	if i%11 == 10 {
		p.level = pick(s, 17, 300, 1e6)
	} else if t.Format.Depth() { // its level may be unsigned
		p.level = max(p.level, 0)
	}
	p.Layer = pick(s, 0, 1, 2, 3, 6, -1, -70000, 1<<16, 1<<30)
	if d.Cubic() { // not on an edge, where a device may pick either face
		p.At = v.direction(i%6, v.between(0.002, 0.998), v.between(0.002, 0.998))
	}
	length := pick(s, 1, reach, 1/reach)
	for axis, x := range p.At {
		if x *= length; !d.Cubic() && axis < d.Axes() {
			x = v.between(-1, 2) * pick(s, 1, reach)
		}
		p.At[axis] = float64(float32(x))
	}
	if i%13 != 12 {
		axis, step := v.gradientStep(i, p, t, s.random.IntN(d.Axes()), math.Exp2(float64(s.random.IntN(t.Levels()+2))-1.3)*pick(s, 1.0, -1))
		p.gradient[i%2][axis] = float64(float32(step))
	}
}

// randomCall adds a call that suits the texture, and fits the sampler to it.
func (v *survey) randomCall(t *model.Texture, sampler model.Sampler) {
	s, d := v.sketch, v.dimension
	kind := pick(s, "level", "level", "grad", "gather", "base")
	switch {
	case t.Format.Scalar() != "f32":
		kind, sampler.Filter, sampler.MipFilter = "gather", "nearest", "nearest"
	case t.Format.Depth():
		kind, sampler.Compare = pick(s, "level", "gather"), pick(s, "", pick(s, "less", "greater", "less_equal", "greater_equal"))
	case d == model.Line, kind == "base" && d != model.Plane, kind == "gather" && d == model.Volume:
		kind = "level"
	case kind == "grad":
		sampler.MipFilter = "nearest"
	}
	u := v.with("t", t, sampler)
	if kind != "base" && s.random.IntN(3) == 0 {
		u = u.shifted(model.Point{s.random.IntN(16) - 8, s.random.IntN(16) - 8, s.random.IntN(16) - 8})
	}
	switch {
	case kind == "gather":
		v.gather(u, strconv.Itoa(s.random.IntN(4)))
		if strings.HasSuffix(string(t.Format), "srgb") {
			v.calls[len(v.calls)-1].tolerance = loadTolerance(t.Format)
		}
	case kind == "grad":
		v.sampleGrad(u)
	case kind == "base":
		v.sampleBase(u)
	case sampler.Compare != "":
		v.sampleCompare(u)
	default:
		v.sampleLevel(u)
	}
}
