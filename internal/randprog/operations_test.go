package randprog

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func signed(n int) *expr       { return literal(i32Type, uint64(uint32(n))) }
func wide(n int64) *expr       { return literal(i64Type, uint64(n)) }
func floating(f float64) *expr { return literal(f32Type, floatCell(f)) }

func vector(parts ...*expr) *expr { return construct(vectorOf(parts[0].typ, len(parts)), parts...) }

// The wanted values are worked out from the WGSL specification.
func TestOperations(t *testing.T) {
	matrix := construct(matrixOf(2, 3), vector(floating(1), floating(2), floating(3)), vector(floating(4), floating(5), floating(6)))
	counts := map[string]*operation{}
	for _, op := range bitCounts {
		counts[op.name] = op
	}
	for _, c := range [][2]*expr{
		{operate(opSubtract, number(1), number(2)), number(math.MaxUint32)},
		{operate(opMultiply, vector(number(1<<31), number(3)), number(2)), vector(number(0), number(6))},
		{operate(opDivide, signed(-7), signed(2)), signed(-3)},
		{operate(opModulo, signed(-7), signed(2)), signed(-1)},
		{operate(opDivide, signed(-7), signed(0)), signed(-7)},
		{operate(opModulo, number(7), number(0)), number(0)},
		{operate(opDivide, signed(math.MinInt32), signed(-1)), signed(math.MinInt32)},
		{operate(opModulo, wide(math.MinInt64), wide(-1)), wide(0)},
		{operate(opShiftLeft, number(1), number(33)), number(2)},
		{operate(opShiftLeft, wide(1), number(33)), wide(1 << 33)},
		{operate(opShiftRight, signed(-8), number(1)), signed(-4)},
		{operate(opShiftRight, number(1<<31), number(31)), number(1)},
		{compare(opLess, signed(-1), signed(0)), literal(boolType, 1)},
		{compare(opLess, number(math.MaxUint32), number(0)), literal(boolType, 0)},
		{operate(opAbs, signed(math.MinInt32)), signed(math.MinInt32)},
		{operate(opSign, vector(signed(-9), signed(0), signed(9))), vector(signed(-1), signed(0), signed(1))},
		{operate(opClamp, number(5), number(9), number(2)), number(2)},
		{operate(opSelect, number(1), number(2), literal(boolType, 1)), number(2)},
		{operate(counts["firstLeadingBit"], vector(signed(-1), signed(0), signed(-5))), vector(signed(-1), signed(-1), signed(2))},
		{operate(counts["firstLeadingBit"], number(math.MaxUint32)), number(31)},
		{operate(counts["firstTrailingBit"], vector(number(0), number(12))), vector(number(math.MaxUint32), number(2))},
		{operate(opExtractBits, signed(0xf0), number(4), number(4)), signed(-1)},
		{operate(opExtractBits, number(0xf0000000), number(28), number(99)), number(15)},
		{operate(opExtractBits, signed(-1), number(32), number(1)), signed(0)},
		{operate(opInsertBits, number(0), number(0xff), number(30), number(8)), number(0xc0000000)},
		{convert(u64Type, signed(-1)), literal(u64Type, math.MaxUint64)},
		{convert(i64Type, number(math.MaxUint32)), wide(math.MaxUint32)},
		{convert(i32Type, wide(1<<32-2)), signed(-2)},
		{convert(u32Type, floating(-3)), number(0)},
		{operateTo(u32Type, onBytes[i32Type].packClamped, vector(signed(-200), signed(200), signed(-1), signed(1))), number(0x01ff7f80)},
		{operateTo(i32Type, onBytes[i32Type].dot, number(0x02ff), number(0x0304)), signed(2)},
		{operateTo(matrix.typ.element, opMatrixTimesVector, matrix, vector(floating(1), floating(-2))), vector(floating(-7), floating(-8), floating(-9))},
		{operateTo(vectorOf(f32Type, 2), opVectorTimesMatrix, vector(floating(1), floating(0), floating(2)), matrix), vector(floating(7), floating(16))},
	} {
		in := &invocation{dispatch: &dispatch{}}
		assert.Equal(t, in.value(c[1]), in.value(c[0]), "%s", (&printer{}).expr(c[0]))
	}
}

func TestLayoutPadsAsWGSLDoes(t *testing.T) {
	triple := vectorOf(u32Type, 3)
	record := &dataType{kind: kindStruct, members: []*dataType{u32Type, triple, u32Type, u32Type, u64Type}}
	assert.Equal(t, []uint32{1, 0, 0, 0, 2, 3, 4, 5, 6, 0, 8, 7}, record.encode(nil, []uint64{1, 2, 3, 4, 5, 6, 7<<32 | 8}))
	assert.Equal(t, []uint32{1, 2, 3, 0, 4, 5, 6, 0}, arrayOf(triple, 2).encode(nil, []uint64{1, 2, 3, 4, 5, 6}))
}
