package shaders

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// Transpose copies a dense, row-major array of the given shape with its axes in another order: axis i of dst is axis
// order[i] of src. A nil order swaps the last two axes, which transposes a matrix, or each of a batch of them.
//
// T is any type that a buffer can hold. Every bit is kept, and no feature of the device is needed. The shape may have
// up to 8 axes, where those of size 1 do not count, and neighbours that stay together count as one. An element of
// another size than 1, 2, 4 or 8 bytes counts as a further, last axis.
func Transpose[T any](ctx context.Context, device *vkcompute.Device, dst, src []T, shape, order []int) error {
	return run(ctx, device, "Transpose", func(p *plan) {
		p.hasLen("src", len(src), p.volume("shape", shape...), "the product of shape")
		p.hasLen("dst", len(dst), len(src), "the length of src")
		moved := resident.Temp[T](len(dst))
		planTranspose(p, moved, upload(p, src), shape, order)
		download(p, dst, moved)
	})
}

// AddTranspose adds [Transpose] to a batch. dst must not overlap src.
func AddTranspose[T any](batch *vkcompute.Batch, dst, src *resident.Buffer[T], shape, order []int) error {
	return add(batch, "AddTranspose", func(p *plan) { planTranspose(p, dst, src, shape, order) })
}

const (
	// mostMovedAxes is MOST_AXES in transpose.wesl.
	mostMovedAxes = 8
	// tileMoves is ITEMS there.
	tileMoves = 8
	// widestMove is the most bytes that one access moves.
	widestMove = 16
)

// movedAxis is an axis with the distances between its neighbouring elements.
type movedAxis struct {
	size, srcStride, dstStride int
}

func planTranspose[T any](p *plan, dst, src *resident.Buffer[T], shape, order []int) {
	n, size := p.volume("shape", shape...), int(reflect.TypeFor[T]().Size())
	order = p.acceptOrder(order, len(shape))
	if !acceptArray(p, "src", &src, n, size, "the product of shape") || !acceptArray(p, "dst", &dst, n, size, "the product of shape") ||
		!p.keepApart([]extent{extentOf("dst", dst)}, extentOf("src", src)) {
		return
	}
	if size == 0 {
		p.refuse("src", "its elements have no bytes", "pass a type that has some")
		return
	}
	// An element of another size than 1, 2, 4 or 8 is moved as a last axis of smaller ones.
	bytes := min(size&-size, 8)
	p.anySize(func() []variant {
		return []variant{movesVariant(bytes).withEntry("tiles"), movesVariant(bytes), movesVariant(max(bytes, wordBytes)), movesVariant(widestMove)}
	})
	if n == 0 {
		return
	}
	axes := movedAxes(shape, order, size/bytes)
	if !p.limit("axes of a transpose", uint64(len(axes)), mostMovedAxes, "reorder the axes in two steps") {
		return
	}
	length := n * size / bytes
	if axes[0].srcStride == 1 {
		length, bytes = widenMoves(axes, length, bytes)
	} else if xBits, tiles, ok := p.tilingOf(axes, length, bytes); ok {
		p.dispatch(movesVariant(bytes).withEntry("tiles"), tiles, pushMoves(axes, length, xBits), bind("src", src), bind("dst", dst))
		return
	}
	p.dispatch(movesVariant(bytes), ceilDiv(length, p.width*4), pushMoves(axes, length, 0), bind("src", src), bind("dst", dst))
}

// acceptOrder checks an order of axes, or gives the default one.
func (p *plan) acceptOrder(order []int, axes int) []int {
	inOrder := make([]int, axes)
	for i := range inOrder {
		inOrder[i] = i
	}
	switch {
	case order == nil && axes >= 2:
		slices.Reverse(inOrder[axes-2:])
		return inOrder
	case order == nil && axes == 1:
		p.refuse("shape", "it has one axis, so no two can be swapped", "pass the rows and the columns")
	case !slices.Equal(slices.Sorted(slices.Values(order)), inOrder):
		p.refuse("order", fmt.Sprintf("%v is no order of %d axes", order, axes), "name each index into shape once")
	}
	return order
}

// movedAxes gives the fewest axes that describe a transpose, from the last of dst. An element has so many parts.
func movedAxes(shape, order []int, parts int) []movedAxis {
	strides := make([]int, len(shape))
	for i, stride := len(shape)-1, parts; i >= 0; i-- {
		strides[i], stride = stride, stride*shape[i]
	}
	axes := []movedAxis{{parts, 1, 1}}
	for _, from := range slices.Backward(order) {
		switch last := &axes[len(axes)-1]; {
		case shape[from] == 1:
		case last.size == 1:
			last.size, last.srcStride = shape[from], strides[from]
		case strides[from] == last.size*last.srcStride:
			last.size *= shape[from]
		default:
			axes = append(axes, movedAxis{shape[from], strides[from], last.size * last.dstStride})
		}
	}
	return axes
}

// widenMoves joins the elements of a last axis that stays last into wider ones.
func widenMoves(axes []movedAxis, length, bytes int) (newLength, newBytes int) {
	for _, wide := range []int{widestMove, wordBytes} {
		if joined := wide / bytes; joined > 1 && axes[0].size%joined == 0 {
			axes[0].size /= joined
			for i := range axes[1:] {
				axes[1+i].srcStride /= joined
			}
			return length / joined, wide
		}
	}
	return length, bytes
}

// tilingOf chooses the sides of a tile, and reports whether the tiles are full enough to pay. If so, it moves the last
// axis of src to the second place.
func (t *tuning) tilingOf(axes []movedAxis, length, bytes int) (xBits, tiles int, ok bool) {
	across := slices.IndexFunc(axes, func(a movedAxis) bool { return a.srcStride == 1 })
	x, y, tileBits := axes[across].size, axes[0].size, bitsFor(t.width*tileMoves)
	// A column of a tile is at least a word long.
	xBits = min(bitsFor(x), tileBits-max(min(bitsFor(y), (tileBits+1)/2), bitsFor(wordBytes/bytes)))
	tiles = length / (x * y) * ceilDiv(x, 1<<xBits) * ceilDiv(y, 1<<(tileBits-xBits))
	if tiles<<tileBits > 5*length {
		return 0, 0, false
	}
	axes[1], axes[across] = axes[across], axes[1]
	return xBits, tiles, true
}

func movesVariant(bytes int) variant {
	return variant{file: "transpose", entry: "gather"}.with("BYTES", bytes).
		when("PARTS", bytes < wordBytes).when("TWO_WORDS", bytes == 8).when("FOUR_WORDS", bytes == 16)
}

func pushMoves(axes []movedAxis, length, xBits int) vkcompute.Arg {
	var sizes, srcStrides, dstStrides [mostMovedAxes]int
	for i, a := range axes {
		sizes[i], srcStrides[i], dstStrides[i] = a.size, a.srcStride, a.dstStride
	}
	return push("job", slices.Concat([]int{length, len(axes), xBits}, sizes[:], srcStrides[:], dstStrides[:])...)
}
