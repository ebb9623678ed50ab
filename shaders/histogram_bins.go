package shaders

import "math"

// binLayout is how histogram.wesl finds an element's bin. Its Piece explains the fields.
type binLayout[T Scalar] struct {
	low, width T
	edges      []T
	// With a margin of 0.5 or more, no guess is trusted.
	scale, margin, high float64
	exponent            int
}

// members gives those of the Piece from scale on.
func (l *binLayout[T]) members() []int {
	low := bitsOf(l.low)
	guess := []int{float32Bits(l.scale), float32Bits(min(l.margin, 1)), int(uint32(low))}
	if elementOf[T]().bytes == wordBytes {
		return append(guess, int(bitsOf(l.width)), float32Bits(l.high))
	}
	return append(guess, int(low>>32), len(l.edges), l.exponent)
}

// guessError bounds the relative error of a guess: a few roundings to float32, in any order, and that of the edges.
const guessError = 0x1p-20

func binsOf[T Scalar](bins int, low, width T) *binLayout[T] {
	l := &binLayout[T]{low: low, width: width}
	switch elementOf[T]() {
	case f32:
		l.guessFloat32s(bins)
	case f64:
		l.guessFloat64s(bins)
	case u64, i64:
		l.guessWideIntegers(bins)
	}
	return l
}

// guessFloat32s keeps the kernel's guess finite, also on a device that takes subnormal numbers for 0.
func (l *binLayout[T]) guessFloat32s(bins int) {
	const leastNormal = 0x1p-126
	low, width := float64(l.low), float64(l.width)
	span := float64(bins) * width
	l.edges = floatEdges(bins, l.low, l.width)
	l.high = min(low+min(span, math.MaxFloat32/2), math.MaxFloat32)
	l.scale = 1 / max(width, leastNormal)
	largest := math.Abs(low) + span
	if l.margin = (guessError*largest + 4*leastNormal) / width; largest > 0x1p120 {
		l.margin = 1
	}
}

// guessFloat64s scales all edges to between -1 and 1, where a float32 can hold their distances.
func (l *binLayout[T]) guessFloat64s(bins int) {
	const bias, largestScale = 1022, 0x1p60
	l.edges = floatEdges(bins, l.low, l.width)
	_, exponent := math.Frexp(min(max(math.Abs(float64(l.low)), math.Abs(float64(l.edges[bins]))), math.MaxFloat64))
	l.exponent = max(exponent+bias, 0)
	l.scale = min(1/math.Ldexp(float64(l.width), -exponent), largestScale)
	// The guess takes no care over subnormal numbers or infinite edges.
	if l.margin = guessError * 2 * l.scale; exponent < -900 || exponent > 1000 {
		l.margin = 1
	}
}

// guessWideIntegers leaves out the edges that would wrap.
func (l *binLayout[T]) guessWideIntegers(bins int) {
	l.edges = append(make([]T, 0, bins+1), l.low)
	for edge := l.low; len(l.edges) <= bins && edge+l.width > edge; edge += l.width {
		l.edges = append(l.edges, edge+l.width)
	}
	l.scale, l.margin = 1/float64(l.width), guessError*float64(bins+1)
}

func floatEdges[T Scalar](bins int, low, width T) []T {
	edges := make([]T, bins+1)
	for i := range edges {
		// The inner conversion keeps Go from fusing the two operations on some processors.
		edges[i] = T(float64(low) + float64(float64(i)*float64(width)))
	}
	return edges
}

func float32Bits(x float64) int { return int(math.Float32bits(float32(x))) }
