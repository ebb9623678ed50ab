package shaders

import (
	"context"
	"fmt"
	"math"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// One dispatch covers only so many inner indices. That keeps it short, and its loops within the 65,535 passes that
// old versions of lavapipe allow.
const (
	tiledDepth = 4096
	dotsDepth  = 1 << 20
)

// MatMul sets c to the matrix product of a and b. All three are dense and row-major: a is rows by inner, b is inner by
// cols, and c is rows by cols. It is fastest when inner and cols are multiples of 4.
func MatMul[T Number](ctx context.Context, device *vkcompute.Device, c, a, b []T, rows, inner, cols int) error {
	return run(ctx, device, "MatMul", func(p *plan) {
		product := resident.Temp[T](len(c))
		planMatMul(p, product, upload(p, a), upload(p, b), rows, inner, cols)
		p.hasLen("c", len(c), rows*cols, "an element for each of the product's")
		download(p, c, product)
	})
}

// AddMatMul adds [MatMul] to a batch. a and b may be the same buffer.
func AddMatMul[T Number](batch *vkcompute.Batch, c, a, b *resident.Buffer[T], rows, inner, cols int) error {
	return add(batch, "AddMatMul", func(p *plan) { planMatMul(p, c, a, b, rows, inner, cols) })
}

func acceptMatrix[T Number](p *plan, name string, matrix **resident.Buffer[T], rows, cols int) bool {
	if rows < 0 || cols < 0 || rows > 0 && cols > math.MaxInt/rows {
		p.refuse(name, fmt.Sprintf("no matrix is %d by %d", rows, cols), "pass the true sizes")
	}
	return acceptLen(p, name, matrix, rows*cols, fmt.Sprintf("%d by %d elements", rows, cols)) &&
		p.fits(rows*cols, "multiply the matrices in blocks")
}

func planMatMul[T Number](p *plan, c, a, b *resident.Buffer[T], rows, inner, cols int) {
	e := elementOf[T]().signless()
	p.anySize(func() []variant {
		return []variant{dotsVariant.of(e), tiledVariant(1, false).of(e), tiledVariant(1, true).of(e), tiledVariant(2, false).of(e)}
	})
	if !acceptMatrix(p, "a", &a, rows, inner) || !acceptMatrix(p, "b", &b, inner, cols) || !acceptMatrix(p, "c", &c, rows, cols) || c.Len() == 0 {
		return
	}
	if inner == 0 {
		p.transfer(resident.Clear(c))
		return
	}
	v, groups, depth := p.matMulKernel(rows, inner, cols)
	for start := 0; start < inner; start += depth {
		p.dispatch(v.of(e), groups, push("shape", rows, inner, cols, start, min(start+depth, inner)), bind("a", a), bind("b", b), bind("c", c))
	}
}

var dotsVariant = variant{file: "dots", entry: "dots"}

func tiledVariant(span int, ragged bool) variant {
	return variant{file: "matmul", entry: "tiled"}.with("SPAN", span).when("RAGGED", ragged)
}

func (p *plan) matMulKernel(rows, inner, cols int) (v variant, groups, depth int) {
	// Tiles would be mostly padding for a few columns, and too few to fill a device for a small result.
	if inner >= p.width && (cols <= 4 || rows*cols <= 1024) {
		return dotsVariant, rows * cols, dotsDepth
	}
	tiles := func(span int) int { return ceilDiv(rows, p.width/4*span) * ceilDiv(cols, 64*span) }
	span, ragged := 1, inner%4 != 0 || cols%4 != 0
	// With scalar accesses, large tiles take three times as long as small ones on NVIDIA.
	if !ragged && tiles(2) >= p.largeTilesFrom && min(rows, cols) > 64 {
		span = 2
	}
	return tiledVariant(span, ragged), tiles(span), tiledDepth
}
