package texturemodel

import "math"

const faces = 6

type vector = [3]float64

// frames has, for each face, the directions of its centre and of its two texel axes.
var frames = [faces]struct{ out, s, t vector }{
	{vector{1, 0, 0}, vector{0, 0, -1}, vector{0, -1, 0}},
	{vector{-1, 0, 0}, vector{0, 0, 1}, vector{0, -1, 0}},
	{vector{0, 1, 0}, vector{1, 0, 0}, vector{0, 0, 1}},
	{vector{0, -1, 0}, vector{1, 0, 0}, vector{0, 0, -1}},
	{vector{0, 0, 1}, vector{1, 0, 0}, vector{0, -1, 0}},
	{vector{0, 0, -1}, vector{-1, 0, 0}, vector{0, -1, 0}},
}

func dot(a, b vector) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

// Direction points at a place on a face, whose coordinates run from 0 to 1.
func Direction(face int, s, t float64) (direction [3]float64) {
	f := frames[face]
	for axis := range direction {
		direction[axis] = f.out[axis] + (2*s-1)*f.s[axis] + (2*t-1)*f.t[axis]
	}
	return direction
}

// project is the inverse of [Direction], for a direction of any length.
func project(direction vector) (face int, at vector) {
	for other, f := range frames {
		if dot(direction, f.out) > dot(direction, frames[face].out) {
			face = other
		}
	}
	f := frames[face]
	reach := 2 * dot(direction, f.out)
	return face, vector{dot(direction, f.s)/reach + 0.5, dot(direction, f.t)/reach + 0.5}
}

// gradientOnFace is the derivative of project.
func gradientOnFace(direction, gradient vector) (onFace vector) {
	face, _ := project(direction)
	f := frames[face]
	out := dot(direction, f.out)
	for axis, along := range []vector{f.s, f.t} {
		onFace[axis] = (out*dot(gradient, along) - dot(direction, along)*dot(gradient, f.out)) / (2 * out * out)
	}
	return onFace
}

// crossEdge finds a texel that lies just past its face on the next one. Past a corner there is no single texel, and
// devices differ in what they make up.
func crossEdge(at Point, size int) (found Point, single bool) {
	outside := func(i int) bool { return i < 0 || i >= size }
	if outside(at[0]) && outside(at[1]) {
		return at, false
	}
	n := float64(size)
	face, on := project(Direction(at[2]%faces, (float64(at[0])+0.5)/n, (float64(at[1])+0.5)/n))
	return Point{int(math.Floor(on[0] * n)), int(math.Floor(on[1] * n)), at[2] - at[2]%faces + face}, true
}
