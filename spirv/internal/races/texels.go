package races

// A storage texture has a cell for each texel, row by row. To the host it is an array of them.

import (
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

func (v *variable) isTexture() bool { return v.image != nil }

func texelBytes(image *ir.Image) uint32 {
	layout, _ := texel.LayoutOf(image.Format.Format())
	return uint32(layout.Size())
}

func (d *detector) countTexels(v *variable) ir.Value {
	count := d.ImageExtent(v.value, 0)
	for axis := 1; axis < v.image.Extents(); axis++ {
		count = d.Binary(ir.Mul, count, d.ImageExtent(v.value, axis))
	}
	return count
}

func (d *detector) locateTexel(v *variable, coordinates []ir.Value) ir.Value {
	cell := coordinates[len(coordinates)-1]
	for axis := len(coordinates) - 2; axis >= 0; axis-- {
		cell = d.Binary(ir.Add, coordinates[axis], d.Binary(ir.Mul, d.ImageExtent(v.value, axis), cell))
	}
	return cell
}
