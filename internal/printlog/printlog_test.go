package printlog

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func bound(t *testing.T, text string, o Operand) *Format {
	format, fault := Parse(text)
	require.Nil(t, fault, text)
	for i := range format.Specifiers {
		require.True(t, format.Specifiers[i].Bind(o), text)
	}
	return format
}

// The expected texts are those of C's printf.
func TestFloatsAreFormattedAsInC(t *testing.T) {
	const format = "%f|%.0f|%08.2f|%-9.1e|%+g|%.3G|%a|%6A"
	for x, want := range map[float32]string{
		0:                     "0.000000|0|00000.00|0.0e+00  |+0|0|0x0p+0|0X0P+0",
		-2.5:                  "-2.500000|-2|-0002.50|-2.5e+00 |-2.5|-2.5|-0x1.4p+1|-0X1.4P+1",
		100000:                "100000.000000|100000|100000.00|1.0e+05  |+100000|1E+05|0x1.86ap+16|0X1.86AP+16",
		1234567:               "1234567.000000|1234567|1234567.00|1.2e+06  |+1.23457e+06|1.23E+06|0x1.2d687p+20|0X1.2D687P+20",
		0x1p-14:               "0.000061|0|00000.00|6.1e-05  |+6.10352e-05|6.1E-05|0x1p-14|0X1P-14",
		float32(math.Inf(1)):  "inf|inf|     inf|inf      |+inf|INF|inf|   INF",
		float32(math.Inf(-1)): "-inf|-inf|    -inf|-inf     |-inf|-INF|-inf|  -INF",
	} {
		bits := math.Float32bits(x)
		assert.Equal(t, want, string(bound(t, format, Operand{Float, 32, 1}).Append(nil, []uint32{bits, bits, bits, bits, bits, bits, bits, bits})))
	}
}

// Each of these is a place where package fmt is not C.
func TestFlagsMeanWhatTheyDoInC(t *testing.T) {
	for _, c := range []struct {
		format string
		value  uint32
		want   string
	}{
		{"%#010x|%#010X|%#.4x|%-#6x|%+u|% x|%#o|%#.5o|%06.3u", 255, "0x000000ff|0X000000FF|0x00ff|0xff  |255|ff|0377|00377|   255"},
		{"%#x|%#o|%.0d|%#.0o|%+.0d|% d", 0, "0|0||0|+| 0"},
		{"%d|%013d|%-12i|", 1 << 31, "-2147483648|-002147483648|-2147483648 |"},
	} {
		assert.Equal(t, c.want, string(bound(t, c.format, Operand{Unsigned, 32, 1}).Append(nil, slices.Repeat([]uint32{c.value}, 9))))
	}
	for x, want := range map[float64]string{
		2:           "0x00001p+1| 0x1p+1|0x1.p+1| 2.000000|2.|2.00|+2.0",
		math.Inf(1): "       inf| inf|inf| inf|inf|inf|+inf",
		math.NaN():  "       nan| nan|nan| nan|nan|nan|+nan",
	} {
		format := bound(t, "%010a|% a|%#a|% f|%#.0f|%#.3g|%+.1f", Operand{Float, 32, 1})
		assert.Equal(t, want, string(format.Append(nil, slices.Repeat([]uint32{math.Float32bits(float32(x))}, 7))))
	}
}

func TestIntegersTakeTheirSignFromTheSpecifier(t *testing.T) {
	format := bound(t, "%d %u %04X %o 100%%", Operand{Signed, 8, 1})
	assert.Equal(t, "-2 254 00FE 376 100%", string(format.Append(nil, []uint32{0xfe, 0xfe, 0xfe, 0xfe})))
}

func TestLinesSkipBlanksAndCountPast32Bits(t *testing.T) {
	sites := []Site{{Format: bound(t, "%u", Operand{Unsigned, 32, 1})}}
	log := Log{Length: 100, Steps: []Step{{Index: 4, Sites: sites}, {Index: 9, Sites: sites}}, Words: []uint32{
		200, 5, 1,
		101, 0, 0, 0, 0, 11,
		0, 0, 0,
		100, 0, 1, 2, 3, 22,
		100, 0, 0, 0, 0, // cut short
	}}
	lines := slices.Collect(log.Lines())
	require.Len(t, lines, 3)
	assert.Equal(t, []Line{{Text: "22", Invocation: [3]uint32{1, 2, 3}, Step: 4}, {Text: "11", Step: 9}}, lines[:2])
	assert.Equal(t, uint64(1<<32+5), lines[2].Dropped)
}
