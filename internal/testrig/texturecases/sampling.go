package texturecases

import (
	"fmt"
	"math"
	"slices"

	model "github.com/vkcompute/vkcompute/internal/testrig/texturemodel"
)

// addressing gives each axis another mode. Three turns put every mode on every axis.
func addressing(turn int) []string {
	modes := []string{"clamp", "repeat", "mirror"}
	return slices.Concat(modes[turn%3:], modes[:turn%3])
}

// The offsets reach both ends of their range.
var nearOffset, farOffset = model.Point{1, -2, 3}, model.Point{-8, 7, -1}

func samplingCases() (cases []*sketch) {
	cases = append(cases, levels(model.Line), levels(model.Volume), gradients(model.Volume))
	for _, d := range []model.Dimension{model.Plane, model.Array, model.Cube, model.CubeArray} {
		cases = append(cases, levels(d), gradients(d), gathers(d), depths(d, false), depths(d, true))
	}
	return append(cases, comparisons(), baseClamp(), cubeEdges("r8unorm"), cubeEdges("r8snorm"), integerGathers(model.Plane), integerGathers(model.Cube),
		parameters(), hugeLayers(), farCoordinates(), farGradients(),
		cubeEdges("depth16unorm"), offsetBetweenLevels(model.Plane), offsetBetweenLevels(model.Volume),
		filtered("8_bits", false, "rgba8unorm", "rgba8snorm", "bgra8unorm", "rg8unorm", "r8snorm", "rgba8unorm-srgb", "bgra8unorm-srgb"),
		filtered("packed_and_half", false, "rgb10a2unorm", "rg11b10ufloat", "r16float", "rgba16float"),
		filtered("16norm", true, "r16unorm", "rgba16unorm", "rg16snorm"),
		filtered("32float", true, "r32float", "rg32float", "rgba32float"))
}

func levels(d model.Dimension) *sketch {
	v := newSurvey("sample_level/"+string(d), d, 12)
	t := v.sampled("t", v.usual("r8unorm", d))
	for n := range 6 {
		s := model.Sampler{Filter: []string{"nearest", "linear"}[n/3], MipFilter: []string{"nearest", "linear"}[n%2], Address: addressing(n)}
		v.sampleLevel(v.with("t", t, s))
	}
	return v.finish()
}

// offsetBetweenLevels moves by so many texels of each of the two levels. Its second sampler blends none.
func offsetBetweenLevels(d model.Dimension) *sketch {
	v := newSurvey("sample_level/offset_between_levels/"+string(d), d, 12)
	t := v.sampled("t", v.usual("r8unorm", d))
	v.sampleLevel(v.with("t", t, model.Sampler{Filter: "linear", MipFilter: "linear", Address: addressing(1)}).shifted(nearOffset))
	v.sampleLevel(v.with("t", t, model.Sampler{Address: addressing(2)}).shifted(farOffset))
	return v.finish()
}

// gradients has each axis of each gradient decide the level in turn. Levels are not blended, as Vulkan lets the level be
// too high by a half or more. The last sample blends, so that SwiftShader runs all three by our own arithmetic.
func gradients(d model.Dimension) *sketch {
	v := newSurvey("sample_grad/"+string(d), d, 18)
	t := v.sampled("t", v.usual("r8unorm", d))
	v.adjust = func(i int, p *probe) {
		texels := math.Exp2([]float64{0.7, 1.7, -0.3}[i/6]) * float64(1-2*v.random.IntN(2))
		axis, step := v.gradientStep(i, p, t, i/2%d.Axes(), texels)
		p.gradient[i%2][axis] = math.Round(step*1000) / 1000
		if d.Cubic() && i%4 < 2 { // to lengthen a direction does not move it
			for axis, x := range p.At {
				p.gradient[i%2][axis] = math.Round((p.gradient[i%2][axis]+x)*1000) / 1000
			}
		}
	}
	v.sampleGrad(v.with("t", t, model.Sampler{Filter: "linear", Address: addressing(1)}))
	v.sampleGrad(v.with("t", t, model.Sampler{Address: addressing(2)}).shifted(nearOffset))
	if !d.Cubic() {
		v.sampleLevel(v.with("t", t, model.Sampler{Filter: "linear", MipFilter: "linear", Address: addressing(4)}).shifted(farOffset))
	}
	return v.finish()
}

func gathers(d model.Dimension) *sketch {
	v := newSurvey("gather/"+string(d), d, 6)
	t := v.sampled("t", v.usual("rgba8unorm", d))
	var uses []use
	for n, filter := range []string{"nearest", "linear", "nearest"} {
		uses = append(uses, v.with("t", t, model.Sampler{Filter: filter, Address: addressing(n)}))
	}
	v.gather(uses[0], "0")
	v.gather(uses[1], "1u")
	v.gather(uses[2].shifted(nearOffset), "2i")
	v.gather(uses[1].shifted(farOffset), "3")
	return v.finish()
}

// integerGathers has formats for which some hardware gathers half a texel off, and channels that a format lacks.
func integerGathers(d model.Dimension) *sketch {
	v := newSurvey("gather/integers/"+string(d), d, 6)
	s := model.Sampler{Address: addressing(1)}
	unsigned, signed := v.with("a", v.sampled("a", v.oneLevel("rg8uint", d)), s), v.with("b", v.sampled("b", v.oneLevel("r16sint", d)), s)
	v.gather(unsigned, "1")
	v.gather(unsigned, "3")
	v.gather(signed.shifted(nearOffset), "0")
	v.gather(signed, "2")
	return v.finish()
}

// depths samples single texels, or else blends and gathers them.
func depths(d model.Dimension, blending bool) *sketch {
	v := newSurvey(fmt.Sprintf("depth/%s/%s", d, map[bool]string{false: "nearest", true: "blended"}[blending]), d, 8)
	t := v.sampled("t", v.usual("depth16unorm", d))
	plain := v.with("t", t, model.Sampler{Address: addressing(1)})
	hard := v.with("t", t, model.Sampler{Address: addressing(2), Compare: "less"})
	if !blending {
		v.sampleLevel(plain)
		v.sampleLevel(plain.shifted(nearOffset))
		v.sampleCompare(hard)
		return v.finish()
	}
	v.sampleCompare(v.with("t", t, model.Sampler{Filter: "linear", Address: addressing(0), Compare: "greater_equal"}).shifted(nearOffset))
	v.gather(plain, "")
	v.gather(hard, "")
	if !d.Cubic() {
		v.gather(plain.shifted(farOffset), "")
		v.gather(hard.shifted(nearOffset), "")
	}
	return v.finish()
}

// comparisons has depths below, at and above the reference.
func comparisons() *sketch {
	v := newSurvey("depth/comparisons", model.Plane, 3)
	t := model.New("depth32float", model.Plane, model.Point{3, 1, 1}, 1)
	for i, at := range t.Points(0) {
		t.Store(at, 0, model.Value{float64(i+1) / 4})
	}
	v.sampled("t", t)
	v.adjust = func(i int, p *probe) { p.At[0], p.Reference = []float64{0.1, 0.4, 0.9}[i], 0.5 }
	for _, comparison := range []string{"never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always"} {
		u := v.with("t", t, model.Sampler{Compare: comparison})
		v.sampleCompare(u)
		v.gather(u, "")
	}
	return v.finish()
}

// hugeLayers has unsigned layers that would be negative as signed ones. They too are clamped to the last.
func hugeLayers() *sketch {
	s := newSketch("huge_layers", 2)
	t := s.sampled("t", s.scrambled("r8unorm", model.Array, model.Point{1, 1, 3}, 1))
	s.sampler("s", model.Sampler{})
	s.output("f32", "textureSampleLevel(t, s, vec2(0.5), 0xffffffff / (i + 1) + i, 0).x", 0.001, func(int) model.Value {
		return t.SampleLevel(model.Sampler{}, model.Lookup{Layer: math.MaxInt32}, 0)
	})
	return s
}

// farCoordinates lie so far out that a count of texels overflows, and must be clamped to the nearest edge all the same.
func farCoordinates() *sketch {
	v := newSurvey("far_coordinates", model.Plane, 12)
	t := v.sampled("t", v.usual("r8unorm", model.Plane))
	v.adjust = func(i int, p *probe) {
		p.At[0], p.At[1] = []float64{1 << 22, 1 << 30, -1 << 30, 1 << 40}[i%4], v.between(-30, 30)
	}
	v.sampleLevel(v.with("t", t, model.Sampler{Filter: "linear", Address: []string{"clamp", "mirror"}}))
	u := v.with("t", t, model.Sampler{Address: []string{"clamp", "repeat"}}).shifted(farOffset)
	v.sampleLevel(u)
	v.gather(u, "0")
	return v.finish()
}

// farGradients are too small to change the coordinate that they are added to, and must decide the level all the same.
func farGradients() *sketch {
	v := newSurvey("sample_grad/far", model.Volume, 6)
	t := v.sampled("t", v.usual("r8unorm", model.Volume))
	v.adjust = func(i int, p *probe) {
		p.At[i%3], p.gradient[i%2][i%3] = float64(i%2*2-1)*(1<<30), math.Round(1620/float64(t.Size(0)[i%3]))/1000
	}
	v.sampleGrad(v.with("t", t, model.Sampler{}))
	return v.finish()
}

// baseClamp has samplers that would wrap, and levels that must be left alone.
func baseClamp() *sketch {
	v := newSurvey("sample_base_clamp_to_edge", model.Plane, 12)
	t := v.sampled("t", v.usual("r8unorm", model.Plane))
	v.adjust = func(i int, p *probe) {
		if i < 8 { // within half a texel of an edge
			p.At[i%2] = float64(i/2%2) + v.between(-0.07, 0.07)
		}
	}
	for _, s := range []model.Sampler{{Filter: "linear", MipFilter: "linear"}, {}} {
		s.Address = []string{"repeat", "repeat"}
		v.sampleBase(v.with("t", t, s))
	}
	return v.finish()
}

// cubeEdges looks over each edge of each face.
func cubeEdges(format model.Format) *sketch {
	v := newSurvey("cube_edges/"+string(format), model.Cube, 24)
	t := v.sampled("t", v.oneLevel(format, model.Cube))
	v.adjust = func(i int, p *probe) {
		on := [2]float64{v.between(0.1, 0.9), v.between(0.1, 0.9)}
		on[i%2] = math.Abs(float64(i/2%2) - v.between(0.01, 0.06))
		p.At = v.direction(i/4, on[0], on[1])
	}
	s := model.Sampler{Filter: "linear", Address: addressing(1)}
	sample := v.sampleLevel
	if format.Depth() { // WebGPU blends depths only once they are compared
		s.Compare, sample = "less", v.sampleCompare
		v.gather(v.with("t", t, model.Sampler{}), "")
	}
	u := v.with("t", t, s)
	sample(u)
	v.gather(u, "0")
	return v.finish()
}

// parameters passes two textures and two samplers, in each pairing, through two functions and a divergent branch.
func parameters() *sketch {
	v := newSurvey("parameters", model.Plane, 9)
	a, b := v.sampled("a", v.usual("r8unorm", model.Plane)), v.sampled("b", v.scrambled("rg8unorm", model.Plane, model.Point{3, 4, 1}, 1))
	first, second := v.with("a", a, model.Sampler{Filter: "linear", Address: addressing(1)}), v.with("b", b, model.Sampler{Address: addressing(2)})
	v.globals = append(v.globals, `fn look(t: texture_2d<f32>, s: sampler, p: vec2f) -> f32 {
return textureSampleLevel(t, s, p, 0).x + f32(textureDimensions(t).x);
}
fn either(s: sampler, left: texture_2d<f32>, right: texture_2d<f32>, p: vec2f) -> f32 {
if p.x < p.y { return look(left, s, p); }
return look(right, s, p);
}`)
	for _, u := range []use{first, second} {
		other := map[string]use{"a": second, "b": first}[u.texture]
		expression := fmt.Sprintf("either(%s, %s, %s, at)", u.sampler, u.texture, other.texture)
		v.calls = append(v.calls, call{"f32", expression, filterTolerance, func(p probe) model.Value {
			t := other.t
			if p.At[0] < p.At[1] {
				t = u.t
			}
			return model.Value{t.SampleLevel(u.s, p.Lookup, 0)[0] + float64(t.Size(0)[0])}
		}})
	}
	return v.finish()
}

// filtered blends all channels of each format. An sRGB format must become linear first.
func filtered(name string, optional bool, formats ...model.Format) *sketch {
	v := newSurvey("filter/"+name, model.Plane, 3)
	v.adjust = func(_ int, p *probe) { p.At[0], p.At[1] = v.between(0.3, 0.7), v.between(0.3, 0.7) }
	s := model.Sampler{Filter: "linear"}
	v.sampler("s", s)
	for n, format := range formats {
		if optional {
			v.require(string(format))
		}
		t := v.sampled(fmt.Sprint("t", n), v.scrambled(format, model.Plane, patch, 1))
		v.calls = append(v.calls, call{"vec4f", fmt.Sprintf("textureSampleLevel(t%d, s, at, 0)", n), filterTolerance, func(p probe) model.Value {
			return t.SampleLevel(s, p.Lookup, 0)
		}})
	}
	return v.finish()
}
