package texture

// Sampler says how a kernel samples a texture. It is a plain value, with nothing to make or to free.
// The zero value takes the nearest texel of the nearest level, and clamps to the edge.
type Sampler struct {
	// Filter blends neighbouring texels, and MipFilter neighbouring levels.
	Filter, MipFilter Filter
	// U, V and W say what lies past the edges on each axis. A cube has no edges, and ignores them.
	U, V, W Address
	// Compare must be set for a sampler_comparison, and for no other sampler.
	Compare Compare
}

// Filter is a way to get a value from between texels or levels.
type Filter uint8

// The filters.
const (
	Nearest Filter = iota
	Linear
)

// Address is what becomes of a coordinate outside the range from 0 to 1.
type Address uint8

// The address modes.
const (
	Clamp  Address = iota // the texel at the edge goes on for ever
	Repeat                // the texture is tiled
	Mirror                // it is tiled, and every other tile is reflected
)

// Compare is the test of a comparison sampler. The reference depth is on its left, and the texel on its right.
type Compare uint8

// The tests. The zero Compare is none.
const (
	Never Compare = iota + 1
	Less
	Equal
	LessEqual
	Greater
	NotEqual
	GreaterEqual
	Always
)
