package submission

import (
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/internal/texel"
)

// pieceTexels is how many texels are converted as one piece of shared work.
const pieceTexels = 16 << 10

// Conversion moves texels between a Go image and packed bytes, with no copy in between. The zero value is ready.
type Conversion struct {
	picture    *plan.Picture
	packed     []byte
	texelBytes int
	inwards    bool
}

// Run fills packed from the picture if inwards is set, and otherwise the picture from packed.
func (c *Conversion) Run(copier *hostcopy.Pool, picture *plan.Picture, packed []byte, inwards bool) {
	layout, _ := texel.LayoutOf(picture.Format)
	*c = Conversion{picture, packed, layout.Size(), inwards}
	defer func() { *c = Conversion{} }()
	if texels := len(packed) / c.texelBytes; picture.Image.Standard() {
		copier.Share(c, (texels+pieceTexels-1)/pieceTexels, len(packed))
	} else { // its methods are the caller's code, which may panic, and need not be safe for concurrent use
		c.convert(0, texels)
	}
}

// Do implements hostcopy.Task.
func (c *Conversion) Do(piece int) {
	c.convert(piece*pieceTexels, min((piece+1)*pieceTexels, len(c.packed)/c.texelBytes))
}

// convert takes texels of the packed bytes, which may start and end inside a row.
func (c *Conversion) convert(from, to int) {
	whole, skipped := &c.picture.Image, int(c.picture.Skip)/c.texelBytes
	for from < to {
		x, y := (skipped+from)%whole.Width, (skipped+from)/whole.Width
		part, rows := *whole, (to-from)/whole.Width
		if x > 0 || rows == 0 {
			part, y, rows = whole.Run(x, y, min(whole.Width-x, to-from)), 0, 1
		}
		if packed := c.packed[from*c.texelBytes:]; c.inwards {
			part.ToTexels(packed, c.picture.Format, y, y+rows)
		} else {
			part.FromTexels(packed, c.picture.Format, y, y+rows)
		}
		from += rows * part.Width
	}
}
