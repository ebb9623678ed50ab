package check

// The rules for what only the vertex and fragment stages pass. Default mode has few of them: naga fills in what is
// left out, and the code never runs here.

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

const maxClipDistances = 8

// interpolation checks an @interpolate, and reports whether it is flat.
func (c *checker) interpolation(a *syntax.Attribute) (flat bool) {
	samplings := []string{"center", "centroid", "sample"}
	if flat = c.contextName(a.Args, "interpolation type", []string{"flat", "linear", "perspective"}) == 0; flat {
		samplings = []string{"first", "either"}
	}
	if a.Args.Next != nil {
		c.contextName(a.Args.Next, "sampling for this interpolation type", samplings)
	}
	return flat
}

func (c *checker) checkClipDistances(a *syntax.Attribute, t *types.Type) {
	if t.Kind != types.KindArray || t.Elem != types.F32 || t.Len == 0 || t.Len > maxClipDistances {
		c.errorf(a.Span, "@builtin(clip_distances) is an array of 1 to %d f32, not %s", maxClipDistances, t)
	}
}

// checkBlending checks the members of a struct, any of which may have @blend_src.
func (c *checker) checkBlending(members []ioItem) {
	at := slices.IndexFunc(members, func(item ioItem) bool { return item.blended })
	if at < 0 || !c.strict {
		return
	}
	c.needExtension(extensionDualSource, members[at].span, "@blend_src")
	located := slices.DeleteFunc(slices.Clone(members), func(item ioItem) bool { return item.location == "" })
	isSource := func(item ioItem) bool { return item.blended && item.locationNumber == 0 }
	switch {
	case len(located) != 2 || !isSource(located[0]) || !isSource(located[1]):
		c.errorf(members[at].span, "a struct with @blend_src must have just two members with @location: both 0, with @blend_src(0) and @blend_src(1)")
	case located[0].typ != located[1].typ:
		c.errorf(located[1].span, "both members with @blend_src must have one type, and the other is %s", located[0].typ)
	}
}

// checkLocated checks an item with @location where an entry point uses it.
func (c *checker) checkLocated(item ioItem, p port) {
	switch {
	case !c.strict:
	case item.blended && p != fragmentOut:
		c.errorf(item.span, "@blend_src is only for what a fragment entry point returns")
	case item.typ.Scalar().IsInt() && !item.flat && (p == vertexOut || p == fragmentIn):
		c.errorf(item.span, "an integer that passes from the vertex to the fragment stage needs @interpolate(flat)")
	}
}
