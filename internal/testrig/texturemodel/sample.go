package texturemodel

import "math"

// Sampler has the words of a case file. A field that is empty stands for "nearest", "clamp", or no comparison.
type Sampler struct {
	Filter    string   `json:"filter,omitempty"`
	MipFilter string   `json:"mip_filter,omitempty"`
	Address   []string `json:"address,omitempty"`
	Compare   string   `json:"compare,omitempty"`
}

// Lookup holds the arguments of a function that samples or gathers.
type Lookup struct {
	// At has the coordinates, or the direction for a cube.
	At     [3]float64
	Layer  int
	Offset Point
	// Reference is the depth that a comparison sampler tests.
	Reference float64
	// Error is how far the device is off on each axis, in texels.
	Error [3]float64
}

// SampleLevel is textureSampleLevel, and at level 0 textureSampleCompareLevel. It is NaN at a corner of a cube.
func (t *Texture) SampleLevel(s Sampler, l Lookup, level float64) (value Value) {
	level = min(max(level, 0), float64(t.Levels()-1))
	if s.MipFilter != "linear" {
		level = math.Round(level)
	}
	lower, fraction := math.Modf(level)
	value.add(t.filter(s, l, int(lower)), 1-fraction)
	if fraction > 0 {
		value.add(t.filter(s, l, int(lower)+1), fraction)
	}
	return value
}

// SampleBaseClampToEdge is textureSampleBaseClampToEdge.
func (t *Texture) SampleBaseClampToEdge(s Sampler, l Lookup) Value {
	for axis, size := range t.size[:2] {
		halfTexel := 0.5 / float64(size)
		l.At[axis] = min(max(l.At[axis], halfTexel), 1-halfTexel)
	}
	return t.filter(s, l, 0)
}

// Gather is textureGather, and with a comparison sampler textureGatherCompare.
func (t *Texture) Gather(s Sampler, l Lookup, component int) (value Value) {
	at := t.texelSpace(l, 0)
	left, top := int(math.Floor(at[0]-0.5)), int(math.Floor(at[1]-0.5))
	for i, corner := range [4][2]int{{0, 1}, {1, 1}, {1, 0}, {0, 0}} {
		value[i] = t.fetch(s, l, Point{left + corner[0], top + corner[1], int(at[2])}, 0)[component]
	}
	return value
}

// GradientLevels gives the least and the greatest level that Vulkan lets a device derive in textureSampleGrad.
func (t *Texture) GradientLevels(l Lookup, gradients ...[3]float64) (least, most float64) {
	for _, gradient := range gradients {
		if t.Dimension.Cubic() {
			gradient = gradientOnFace(l.At, gradient)
		}
		sum := 0.0
		for axis := range t.Dimension.Axes() {
			texels := math.Abs(gradient[axis]) * float64(t.size[axis])
			least, sum = max(least, texels), sum+texels
		}
		most = max(most, math.Sqrt2*sum)
	}
	return math.Log2(least), math.Log2(most)
}

func (v *Value) add(other Value, weight float64) {
	for i := range v {
		v[i] += float64(other[i] * weight) // the conversion forbids a fused operation, which would differ between machines
	}
}

// texelSpace gives the place in a level's texels. An axis that is not filtered has the layer.
func (t *Texture) texelSpace(l Lookup, level int) (at [3]float64) {
	layer := 0
	if t.Dimension.Arrayed() {
		layer = min(max(l.Layer, 0), t.Layers()-1)
	}
	if t.Dimension.Cubic() {
		var face int
		face, l.At = project(l.At)
		layer = layer*faces + face
	}
	at[2] = float64(layer)
	for axis := range t.Dimension.Axes() {
		at[axis] = float64(l.At[axis]*float64(t.Size(level)[axis])) + float64(l.Offset[axis]) + l.Error[axis]
	}
	return at
}

// filter samples one level.
func (t *Texture) filter(s Sampler, l Lookup, level int) (value Value) {
	at, blended := t.texelSpace(l, level), 0
	if s.Filter == "linear" {
		blended = t.Dimension.Axes()
	}
	for corner := range 1 << blended {
		point, weight := Point{}, 1.0
		for axis, place := range at {
			point[axis] = int(math.Floor(place))
			if axis < blended {
				side := corner >> axis & 1
				point[axis] = int(math.Floor(place-0.5)) + side
				weight *= 1 - math.Abs(float64(point[axis])+0.5-place)
			}
		}
		value.add(t.fetch(s, l, point, level), weight)
	}
	return value
}

// fetch reads a texel that may lie past an edge, and makes the sampler's comparison.
func (t *Texture) fetch(s Sampler, l Lookup, at Point, level int) Value {
	size := t.Size(level)
	if t.Dimension.Cubic() {
		var single bool
		if at, single = crossEdge(at, size[0]); !single {
			return Value{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
		}
	}
	for axis := range t.Dimension.Axes() {
		mode := "clamp"
		if axis < len(s.Address) {
			mode = s.Address[axis]
		}
		at[axis] = wrap(mode, at[axis], size[axis])
	}
	value := t.Load(at, level)
	switch {
	case s.Compare == "":
		return value
	case passes(s.Compare, l.Reference, value[0]):
		return Value{1}
	}
	return Value{}
}

func wrap(mode string, i, size int) int {
	switch mode {
	case "repeat":
		return (i%size + size) % size
	case "mirror":
		i = wrap("repeat", i, 2*size)
		return min(i, 2*size-1-i)
	}
	return min(max(i, 0), size-1)
}

func passes(comparison string, reference, depth float64) bool {
	return map[string]bool{
		"less": reference < depth, "less_equal": reference <= depth, "equal": reference == depth, "always": true,
		"greater": reference > depth, "greater_equal": reference >= depth, "not_equal": reference != depth, "never": false,
	}[comparison]
}
