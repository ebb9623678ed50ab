package precision_test

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

// integerType has its values in the low bits of a uint64.
type integerType struct {
	name   string
	width  int
	signed bool
}

// bitOperands are x, y, an offset and a count.
type bitOperands [4]uint64

func (n integerType) cut(x uint64) uint64 { return x & (1<<n.width - 1) }

func (n integerType) firstLeadingBit(x uint64) uint64 {
	if n.signed && x>>(n.width-1) != 0 {
		x = n.cut(^x)
	}
	return uint64(bits.Len64(x) - 1)
}

// field clamps an offset and a count as WGSL does.
func (n integerType) field(in bitOperands) (offset, count uint64) {
	offset = min(in[2], uint64(n.width))
	return offset, min(in[3], uint64(n.width)-offset)
}

func (n integerType) extract(in bitOperands) (result uint64) {
	offset, count := n.field(in)
	for i := range uint64(n.width) {
		if i < count || n.signed && count > 0 {
			result |= in[0] >> (offset + min(i, count-1)) & 1 << i
		}
	}
	return result
}

func (n integerType) insert(in bitOperands) uint64 {
	offset, count := n.field(in)
	for i := range count {
		in[0] = in[0]&^(1<<(offset+i)) | in[1]>>i&1<<(offset+i)
	}
	return in[0]
}

var bitCalls = []string{
	"countOneBits(X)", "countLeadingZeros(X)", "countTrailingZeros(X)", "firstLeadingBit(X)", "firstTrailingBit(X)", "reverseBits(X)",
	"extractBits(X, FIELD)", "insertBits(X, Y, FIELD)", "select(Y, X, firstLeadingBit(X) == ~(Y ^ Y))",
}

// want gives the results of bitCalls.
func (n integerType) want(in bitOperands) []uint64 {
	x, lowest, chosen := in[0], uint64(math.MaxUint64), in[1]
	if x != 0 {
		lowest = uint64(bits.TrailingZeros64(x))
	}
	if n.firstLeadingBit(x) == math.MaxUint64 {
		chosen = x
	}
	return []uint64{
		uint64(bits.OnesCount64(x)), uint64(n.width - bits.Len64(x)), min(lowest, uint64(n.width)), n.cut(n.firstLeadingBit(x)), n.cut(lowest),
		bits.Reverse64(x) >> (64 - n.width), n.extract(in), n.insert(in), chosen,
	}
}

// operands has runs of ones and zeros of every length at both ends, and every field.
func (n integerType) operands() (inputs []bitOperands) {
	s := newSource(0)
	sizes := []uint64{1 << 31, math.MaxUint32}
	for size := range uint64(n.width + 2) {
		sizes = append(sizes, size)
	}
	for _, offset := range sizes {
		for _, count := range sizes {
			run := n.cut(s.Uint64()|1<<(n.width-1)|1) >> offset << count
			for _, x := range []uint64{s.Uint64(), run, ^run} {
				inputs = append(inputs, bitOperands{n.cut(x), n.cut(s.Uint64()), offset, count})
			}
		}
	}
	return inputs
}

// shader stores the bits of expressions. It reads and writes words, so that it needs no type but its own.
func (n integerType) shader(expressions []string) string {
	prelude := "fn from_words(w: vec2u) -> T { return bitcast<T>(w); } fn to_words(x: T) -> vec2u { return bitcast<vec2u>(x); }"
	if n.width < 64 {
		prelude = fmt.Sprintf("fn from_words(w: vec2u) -> T { return T(w.x); } fn to_words(x: T) -> vec2u { return vec2(u32(x) & %d, 0); }",
			n.cut(math.MaxUint64))
	}
	stored := make([]string, len(expressions))
	for i, expression := range expressions {
		stored[i] = "to_words(" + expression + ")"
	}
	return strings.NewReplacer("array<vec4f>", "array<array<vec2u, 4>>", "array<f32>", "array<vec2u>",
		"inputs[id.x].x", "from_words(inputs[id.x][0])", "inputs[id.x].y", "from_words(inputs[id.x][1])",
		"inputs[id.x].z", "vec2(inputs[id.x][2].x, inputs[id.x][3].x)").Replace(shaderFor("enable wgpu_int16; alias T = "+n.name+";"+prelude, stored...))
}

func (n integerType) evaluate(t *testing.T, device *vkcompute.Device, expressions []string, inputs []bitOperands) (results []uint64) {
	words := make([][4][2]uint32, len(inputs))
	for i, in := range inputs {
		for j, operand := range in {
			words[i][j] = [2]uint32{uint32(operand), uint32(operand >> 32)}
		}
	}
	for _, result := range evaluate(t, gputest.Compile(t, device, n.shader(expressions)), len(expressions), words) {
		results = append(results, uint64(result[1])<<32|uint64(result[0]))
	}
	return results
}

func bitCallsOn(x, y, field, suffix string) (calls []string) {
	for _, call := range bitCalls {
		calls = append(calls, strings.NewReplacer("X", x, "Y", y, "FIELD", field).Replace(call)+suffix)
	}
	return calls
}

func forEachIntegerType(t *testing.T, test func(*testing.T, *vkcompute.Device, integerType)) {
	device := gputest.Open(t)
	features := device.Adapter().Features
	for _, integer := range []integerType{
		{"u16", 16, false}, {"i16", 16, true}, {"u32", 32, false}, {"i32", 32, true}, {"u64", 64, false}, {"i64", 64, true},
	} {
		t.Run(integer.name, func(t *testing.T) {
			if integer.width == 64 && !features.Int64 || integer.width == 16 && !features.Int16 {
				t.Skip("the device lacks", integer.name)
			}
			test(t, device, integer)
		})
	}
}

func TestBitFunctionsFollowMathBits(t *testing.T) {
	forEachIntegerType(t, func(t *testing.T, device *vkcompute.Device, integer integerType) {
		calls := append(bitCallsOn("x", "y", "z.x, z.y", ""), bitCallsOn("vec3(y, y, x)", "vec3(x, x, y)", "z.x, z.y", ".z")...)
		inputs := integer.operands()
		results := integer.evaluate(t, device, calls, inputs)
		for i, in := range inputs {
			want := integer.want(in)
			for column, call := range calls {
				if got := results[i*len(calls)+column]; got != want[column%len(want)] {
					t.Fatalf("%s for %#x: got %#x, want %#x", call, in, got, want[column%len(want)])
				}
			}
		}
	})
}

func TestConstantBitFunctionsFollowMathBits(t *testing.T) {
	forEachIntegerType(t, func(t *testing.T, device *vkcompute.Device, integer integerType) {
		constant := func(x uint64) string {
			if integer.width == 64 {
				return fmt.Sprintf("bitcast<T>(%dlu)", x)
			}
			return fmt.Sprintf("T(%du)", x)
		}
		width, ones := uint64(integer.width), integer.cut(math.MaxUint64)
		var calls []string
		var want []uint64
		for _, in := range []bitOperands{
			{0, ones, 0, width}, {ones, 0, width, 0}, {ones, 0, 0, 0}, {1, ones, width - 1, 1}, {1 << (width - 1), 0, width - 1, 1},
			{ones >> 1, 5, 0, width}, {0x2d << (width/2 - 3), ones, width/2 - 2, 5}, {ones &^ (0x2d << (width / 2)), 6, width / 2, width / 2},
		} {
			calls = append(calls, bitCallsOn("vec2("+constant(in[0])+")", "vec2("+constant(in[1])+")", fmt.Sprint(in[2], ", ", in[3]), ".y")...)
			want = append(want, integer.want(in)...)
		}
		require.Equal(t, want, integer.evaluate(t, device, calls, []bitOperands{{}}))
	})
}
