package randprog

import "slices"

func dot(t *dataType, a, b []uint64) (total uint64) {
	for i := range a {
		total = sum(t, total, product(t, a[i], b[i]))
	}
	return total
}

func unpackBytes(t *dataType, word uint64) []uint64 {
	cells := make([]uint64, 4)
	for i := range cells {
		part := word >> (8 * i)
		cells[i] = t.wrap(choose(t.isSigned(), uint64(int8(part)), part&0xff))
	}
	return cells
}

// reduction makes an operation that gives one scalar. t is the scalar type of the first argument.
func reduction(name string, f func(t *dataType, args [][]uint64) uint64) *operation {
	return &operation{name: name, whole: func(e *expr, args [][]uint64) []uint64 {
		return []uint64{f(e.args[0].typ.scalar(), args)}
	}}
}

func packing(name string, clamps bool) *operation {
	return reduction(name, func(t *dataType, args [][]uint64) (word uint64) {
		for i, cell := range args[0] {
			if clamps && t.isSigned() {
				cell = uint64(min(max(t.extend(cell), -128), 127))
			} else if clamps {
				cell = min(cell, 255)
			}
			word |= cell & 0xff << (8 * i)
		}
		return word
	})
}

func unpacking(name string) *operation {
	return &operation{name: name, whole: func(e *expr, args [][]uint64) []uint64 { return unpackBytes(e.typ.scalar(), args[0][0]) }}
}

func packedDot(name string, t *dataType) *operation {
	return reduction(name, func(_ *dataType, args [][]uint64) uint64 {
		return dot(t, unpackBytes(t, args[0][0]), unpackBytes(t, args[1][0]))
	})
}

// byteOperations are those on words of four bytes, signed or not.
type byteOperations struct {
	pack, packClamped, unpack, dot *operation
}

var (
	opDot = reduction("dot", func(t *dataType, args [][]uint64) uint64 { return dot(t, args[0], args[1]) })
	opAny = reduction("any", func(_ *dataType, args [][]uint64) uint64 { return slices.Max(args[0]) })
	opAll = reduction("all", func(_ *dataType, args [][]uint64) uint64 { return slices.Min(args[0]) })

	onBytes = map[*dataType]byteOperations{
		u32Type: {packing("pack4xU8", false), packing("pack4xU8Clamp", true), unpacking("unpack4xU8"), packedDot("dot4U8Packed", u32Type)},
		i32Type: {packing("pack4xI8", false), packing("pack4xI8Clamp", true), unpacking("unpack4xI8"), packedDot("dot4I8Packed", i32Type)},
	}

	opMatrixTimesVector = &operation{name: "*", notation: notationInfix, whole: func(e *expr, args [][]uint64) []uint64 {
		result := make([]uint64, e.typ.length)
		for i, cell := range args[0] {
			column, row := i/len(result), i%len(result)
			result[row] = sum(f32Type, result[row], product(f32Type, cell, args[1][column]))
		}
		return result
	}}
	opVectorTimesMatrix = &operation{name: "*", notation: notationInfix, whole: func(_ *expr, args [][]uint64) (result []uint64) {
		for column := range slices.Chunk(args[1], len(args[0])) {
			result = append(result, dot(f32Type, args[0], column))
		}
		return result
	}}
)
