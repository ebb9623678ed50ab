package trapdetail

// TexelOutOfBounds is the tag of a site of the kind OutOfBounds that accesses a texture.
const TexelOutOfBounds = "texel out of bounds"

// The details of a trap at a texel: one with that tag, or one of the kind NaNLoaded, whose TexelFormWord has AtTexel.
// Its address is x, and its length the width. A layer counts as the coordinate after the last.
const (
	TexelFormWord    = IsIndexed
	TexelCoordinates = TexelFormWord + 1    // two words, for those after x
	TexelExtents     = TexelCoordinates + 2 // two words: their bounds, at the level if that exists and else at the first
	TexelLevel       = TexelExtents + 2
	TexelLevels      = TexelLevel + 1 // 0 if the access names no level
	TexelWords       = TexelLevels + 1
)

// TexelForm says how to read those words. Its lowest bits count the axes, without the layer.
type TexelForm uint32

// The parts of a TexelForm.
const (
	AxesMask TexelForm = 3

	AtTexel TexelForm = 2 << iota
	Layered
	Multisampled // the level is the index of a sample
	SignedCoordinates
	SignedLayer
	SignedLevel
)
