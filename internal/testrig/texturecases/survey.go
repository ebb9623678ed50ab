package texturecases

import (
	"fmt"
	"math"
	"slices"
	"strings"

	model "github.com/vkcompute/vkcompute/internal/testrig/texturemodel"
)

const (
	// placeError is twice what Vulkan allows with 8 bits of subtexel precision, in texels.
	placeError = 1.0 / 128
	// levelError is twice what it allows with 4 bits of mip fraction.
	levelError = 1.0 / 8
	// A probe is kept only if placeError moves no result by more than wobble. The rest of the tolerance is for
	// a device that blends 8-bit texels in 8 bits.
	wobble, filterTolerance = 0.012, 0.02
)

// probe holds the arguments of one invocation.
type probe struct {
	model.Lookup
	level    float64
	gradient [2][3]float64
}

// survey is a case that samples or gathers. Its probes are drawn at random, until every call gives a result on which
// all conforming devices agree.
type survey struct {
	*sketch
	dimension model.Dimension
	calls     []call
	// adjust changes a probe that was just drawn.
	adjust func(i int, p *probe)
}

type call struct {
	element, expression string
	tolerance           float64
	want                func(probe) model.Value
}

func newSurvey(name string, d model.Dimension, probes int) *survey {
	return &survey{sketch: newSketch(name, probes), dimension: d, adjust: func(int, *probe) {}}
}

// use is a texture and a sampler, and how a call passes them its arguments.
type use struct {
	texture, sampler string
	t                *model.Texture
	s                model.Sampler
	offset           *model.Point
	unsigned         bool
}

// with gives a use of a texture through a new sampler. Every other one takes an unsigned layer.
func (v *survey) with(texture string, t *model.Texture, s model.Sampler) use {
	u := use{texture: texture, sampler: fmt.Sprint("s", len(v.Samplers)), t: t, s: s, unsigned: len(v.Samplers)%2 == 1}
	v.sampler(u.sampler, s)
	return u
}

// shifted adds an offset, where the dimension takes one, and changes the layer's type.
func (u use) shifted(offset model.Point) use {
	if d := u.t.Dimension; !d.Cubic() && d != model.Line {
		u.offset = &offset
	}
	u.unsigned = !u.unsigned
	return u
}

// spell gives a call, whose own arguments stand before the texture and after the layer.
func (u use) spell(function, before string, after ...string) string {
	args := []string{before + u.texture, u.sampler, "at"}
	if u.t.Dimension.Arrayed() {
		args = append(args, map[bool]string{false: "layer", true: "u32(abs(layer))"}[u.unsigned])
	}
	args = append(args, after...)
	if u.offset != nil {
		args = append(args, vector(u.offset[:u.t.Dimension.Axes()]))
	}
	return fmt.Sprintf("%s(%s)", function, strings.Join(args, ", "))
}

func (u use) lookup(p probe) model.Lookup {
	if u.offset != nil {
		p.Offset = *u.offset
	}
	if u.unsigned {
		p.Layer = max(p.Layer, -p.Layer)
	}
	return p.Lookup
}

// scalar adds a call of which the first channel is kept.
func (v *survey) scalar(u use, expression string, want func(probe) model.Value) {
	if !u.t.Format.Depth() {
		expression += ".x"
	}
	v.calls = append(v.calls, call{"f32", expression, filterTolerance, want})
}

func (v *survey) sampleLevel(u use) {
	if !u.t.Format.Depth() {
		v.scalar(u, u.spell("textureSampleLevel", "", "level"), func(p probe) model.Value { return u.t.SampleLevel(u.s, u.lookup(p), p.level) })
		return
	}
	level := map[bool]string{false: "i32(level)", true: "u32(level)"}[u.unsigned]
	v.scalar(u, u.spell("textureSampleLevel", "", level), func(p probe) model.Value {
		return u.t.SampleLevel(u.s, u.lookup(p), math.Trunc(p.level))
	})
}

func (v *survey) sampleGrad(u use) {
	v.scalar(u, u.spell("textureSampleGrad", "", "ddx", "ddy"), func(p probe) model.Value {
		least, most := u.t.GradientLevels(p.Lookup, p.gradient[:]...)
		value := u.t.SampleLevel(u.s, u.lookup(p), least-levelError)
		if value != u.t.SampleLevel(u.s, u.lookup(p), most+levelError) {
			value[0] = math.NaN()
		}
		return value
	})
}

func (v *survey) sampleBase(u use) {
	v.scalar(u, u.spell("textureSampleBaseClampToEdge", ""), func(p probe) model.Value { return u.t.SampleBaseClampToEdge(u.s, p.Lookup) })
}

func (v *survey) sampleCompare(u use) {
	v.scalar(u, u.spell("textureSampleCompareLevel", "", "reference"), func(p probe) model.Value { return u.t.SampleLevel(u.s, u.lookup(p), 0) })
}

// gather takes the component as WGSL spells it. A depth texture has none.
func (v *survey) gather(u use, component string) {
	element, index, expression := "vec4f", 0, u.spell("textureGather", "")
	switch {
	case u.s.Compare != "":
		expression = u.spell("textureGatherCompare", "", "reference")
	case !u.t.Format.Depth():
		element, index, expression = texelType(u.t.Format), int(component[0]-'0'), u.spell("textureGather", component+", ")
	}
	tolerance := 0.0
	if element == "vec4f" {
		tolerance = 0.001
	}
	v.calls = append(v.calls, call{element, expression, tolerance, func(p probe) model.Value { return u.t.Gather(u.s, u.lookup(p), index) }})
}

// between gives a number with few digits.
func (v *survey) between(low, high float64) float64 {
	return math.Round(1000*low+float64(v.random.IntN(int(1000*(high-low))))) / 1000
}

// direction points at a place on a cube's face. Its length must not matter.
func (v *survey) direction(face int, s, t float64) [3]float64 {
	direction, length := model.Direction(face, s, t), float64(1+v.random.IntN(3))
	for axis, x := range direction {
		direction[axis] = math.Round(x*length*1000) / 1000
	}
	return direction
}

// draw makes a probe. Levels and layers go round by turns, and include some that must be clamped.
func (v *survey) draw(i int) (p probe) {
	p.level = []float64{0, 1, 0.25, 0.75, 0, 1.25, -1, 0.25, 1.75, 0, 0.75, 9}[i%12]
	p.Layer = []int{0, 1, 2, -1, 7}[i%5]
	p.Reference = v.between(0.2, 0.8)
	for axis := range v.dimension.Axes() {
		if p.At[axis] = v.between(-1.3, 2.3); i%3 == 0 {
			p.At[axis] = v.between(0, 1)
		}
	}
	if v.dimension.Cubic() {
		p.At = v.direction(i%6, v.between(0, 1), v.between(0, 1))
	}
	v.adjust(i, &p)
	return p
}

// gradientStep gives an axis, and a step on it that moves probe i by so many texels. For a cube it picks its own axis.
func (v *survey) gradientStep(i int, p *probe, t *model.Texture, axis int, texels float64) (int, float64) {
	step := texels / float64(t.Size(0)[axis])
	if major := i % 6 / 2; v.dimension.Cubic() { // along the face, which spans twice the distance to it
		return (major + 1 + v.random.IntN(2)) % 3, 2 * step * math.Abs(p.At[major])
	}
	return axis, step
}

// settled says whether the call's result hardly depends on a device's precision.
func (c call) settled(p probe) bool {
	exact := c.want(p)
	for signs := range 8 {
		for axis := range p.Error {
			p.Error[axis] = placeError * float64(signs>>axis&1*2-1)
		}
		for channel, x := range c.want(p) {
			if !(math.Abs(x-exact[channel]) <= min(wobble, c.tolerance)) { // also for a NaN
				return false
			}
		}
	}
	return true
}

func (v *survey) finish() *sketch {
	if !v.tryToFinish() {
		panic(v.Name + ": no probes suit every device")
	}
	return v.sketch
}

// tryToFinish draws the probes and writes the calls, unless it finds no probe for some invocation.
func (v *survey) tryToFinish() bool {
	probes := make([]probe, v.threads)
	for i := range probes {
		for tries := 0; tries == 0 || slices.ContainsFunc(v.calls, func(c call) bool { return !c.settled(probes[i]) }); tries++ {
			if tries == 1000 {
				return false
			}
			probes[i] = v.draw(i)
		}
	}
	axes := v.dimension.Axes()
	if v.dimension.Cubic() {
		axes = 3
	}
	offer := func(name, scalar string, of func(p probe) []float64) {
		if slices.ContainsFunc(v.calls, func(c call) bool { return strings.Contains(c.expression, name) }) {
			v.input(name, scalar, func(i int) []float64 { return of(probes[i]) })
		}
	}
	offer("at", "f32", func(p probe) []float64 { return p.At[:axes] })
	offer("layer", "i32", func(p probe) []float64 { return floats(p.Layer) })
	offer("level", "f32", func(p probe) []float64 { return []float64{p.level} })
	offer("reference", "f32", func(p probe) []float64 { return []float64{p.Reference} })
	offer("ddx", "f32", func(p probe) []float64 { return p.gradient[0][:axes] })
	offer("ddy", "f32", func(p probe) []float64 { return p.gradient[1][:axes] })
	for _, c := range v.calls {
		v.output(c.element, c.expression, c.tolerance, func(i int) model.Value { return c.want(probes[i]) })
	}
	return true
}
