package shaders

import (
	"context"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// MatMul sets c to the matrix product of a and b. All three are dense and row-major: a is rows by inner, b is inner by
// cols, and c is rows by cols. It is the simplest case of [Multiply].
func MatMul[T Number](ctx context.Context, device *vkcompute.Device, c, a, b []T, rows, inner, cols int) error {
	return multiplySlices(ctx, device, "MatMul", c, a, b, nil, MatrixProduct{Rows: rows, Inner: inner, Cols: cols})
}

// AddMatMul adds [MatMul] to a batch. a and b may be the same buffer.
func AddMatMul[T Number](batch *vkcompute.Batch, c, a, b *resident.Buffer[T], rows, inner, cols int) error {
	return add(batch, "AddMatMul", func(p *plan) { planMultiply(p, c, a, b, nil, MatrixProduct{Rows: rows, Inner: inner, Cols: cols}) })
}
