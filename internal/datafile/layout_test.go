package datafile

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute/spirv"
)

var (
	f32      = &spirv.Type{Kind: spirv.Float, Name: "f32", Size: 4}
	u32      = &spirv.Type{Kind: spirv.Uint, Name: "u32", Size: 4}
	vec2     = &spirv.Type{Kind: spirv.Vector, Name: "vec2<f32>", Size: 8, Elem: f32, Len: 2, Stride: 4}
	vec3     = &spirv.Type{Kind: spirv.Vector, Name: "vec3<f32>", Size: 12, Elem: f32, Len: 3, Stride: 4}
	mat2x3   = &spirv.Type{Kind: spirv.Matrix, Name: "mat2x3<f32>", Size: 32, Elem: vec3, Len: 2, Stride: 16}
	fixed    = &spirv.Type{Kind: spirv.Array, Name: "array<u32, 4>", Size: 16, Elem: u32, Len: 4, Stride: 4}
	particle = &spirv.Type{Kind: spirv.Struct, Name: "Particle", Size: 16, Fields: []spirv.Field{
		{Name: "position", Type: vec3}, {Name: "id", Offset: 12, Type: &spirv.Type{Kind: spirv.Atomic, Size: 4, Elem: u32}},
	}}
	point = &spirv.Type{Kind: spirv.Struct, Name: "Point", Size: 8, Fields: []spirv.Field{{Name: "x", Type: f32}, {Name: "y", Offset: 4, Type: f32}}}
	list  = &spirv.Type{Kind: spirv.Struct, Name: "List", Size: 16, Fields: []spirv.Field{
		{Name: "count", Type: u32}, {Name: "items", Offset: 16, Type: arrayType(vec3, 16)},
	}}

	floats    = plain("f32")
	integers  = plain("u32")
	vec2s     = NewLayout(arrayType(vec2, 8))
	vec3s     = NewLayout(arrayType(vec3, 16))
	points    = NewLayout(arrayType(point, 8))
	particles = NewLayout(arrayType(particle, 16))
)

func arrayType(elem *spirv.Type, stride uint32) *spirv.Type {
	return &spirv.Type{Kind: spirv.Array, Name: "array<" + elem.Name + ">", Elem: elem, Stride: stride}
}

func plain(name string) *Layout {
	s, _ := ScalarNamed(name)
	return ArrayOf(s)
}

func printed(t require.TestingT, l *Layout, data []byte) string {
	var text strings.Builder
	require.NoError(t, l.Print(&text, "", data))
	return strings.TrimSpace(text.String()[1:])
}

func TestNumbersSkipPadding(t *testing.T) {
	l := NewLayout(list)
	data, err := l.ParseList("2, 1,2,3, 4,5,6")
	require.NoError(t, err)
	want, err := binary.Append([]byte{2, 15: 0}, binary.LittleEndian, []float32{1, 2, 3, 0, 4, 5, 6, 0})
	require.NoError(t, err)
	assert.Equal(t, want, data.Bytes)
	assert.Equal(t, ".items[1].y", l.Path(5))

	data, err = NewLayout(mat2x3).ParseList("[[1 2 3] [4 5 6]]")
	require.NoError(t, err)
	assert.Equal(t, want[16:], data.Bytes)
}

func TestLists(t *testing.T) {
	for _, c := range []struct {
		layout     *Layout
		list, want string
	}{
		{integers, "0,4294967295,0xff,010,1e3,2.0,true,-0", "0 4294967295 255 10 1000 2 1 0"},
		{integers, "", ""},
		{plain("i32"), "-2147483648,+2147483647", "-2147483648 2147483647"},
		{plain("u64"), "18446744073709551615,9007199254740993.0", "18446744073709551615 9007199254740993"},
		{plain("i64"), "-9223372036854775808", "-9223372036854775808"},
		{floats, "0.1,1e6,-0,1e-7,3.4028235e38,NaN,-inf,16777217", "0.1 1000000 -0 1e-07 3.4028235e+38 nan -inf 16777216"},
		{plain("f16"), "0.1,65504,2049,2049.0001,6e-8", "0.1 65504 2048 2050 6e-08"},
		{plain("f64"), "0.1,1e300", "0.1 1e+300"},
		{NewLayout(fixed), "1,2", "1 2 0 0"},
	} {
		data, err := c.layout.ParseList(c.list)
		require.NoError(t, err, c.list)
		assert.Equal(t, c.want, printed(t, c.layout, data.Bytes))
	}
}

func TestBadLists(t *testing.T) {
	for _, c := range []struct {
		layout     *Layout
		list, want string
	}{
		{integers, "1,-1", "at [1]: -1 is out of range for u32 (0 to 4294967295)"},
		{integers, "4294967296", "out of range"},
		{integers, "inf", "out of range"},
		{integers, "nan", "not a whole number"},
		{integers, "1.5", "1.5 is not a whole number"},
		{integers, "1.00000000000000000001", "not a whole number"},
		{integers, "1e-999999999", "not a whole number"},
		{integers, "1,,2", "item 2 of the list is empty"},
		{integers, "1_000", "not a number"},
		{plain("i32"), "2147483648", "(-2147483648 to 2147483647)"},
		{plain("i32"), "-2147483649", "out of range"},
		{plain("i64"), "9223372036854775808", "out of range"},
		{plain("u64"), "18446744073709551616", "out of range"},
		{floats, "1e39", "(-3.4028235e+38 to 3.4028235e+38)"},
		{plain("f16"), "65520", "(-65504 to 65504)"},
		{vec3s, "1,2,3,0", "takes 3 for each vec3<f32>"},
		{NewLayout(list), "1,2", "takes 1 and then 3 for each"},
		{NewLayout(point), "1", "got 1 number, but Point takes 2"},
		{NewLayout(fixed), "1,2,3,4,5", "takes 4"},
		{particles, "1,2,3,0.5", "at [0].id: 0.5 is not a whole number"},
	} {
		_, err := c.layout.ParseList(c.list)
		assert.ErrorContains(t, err, c.want, c.list)
	}
	_, err := vec3s.Size(math.MaxUint64)
	assert.ErrorContains(t, err, "4 GiB")
}

func TestEveryHalfSurvivesText(t *testing.T) {
	half := Scalar{spirv.Float, 2}
	for bits := range uint64(1 << 16) {
		if got, err := half.parse(string(half.Append(nil, bits))); !math.IsNaN(half.Float(bits)) && (err != nil || got != bits) {
			t.Fatalf("%#x came back as %#x, %v", bits, got, err)
		}
	}
}

func TestRaw(t *testing.T) {
	data, err := integers.Decode(Source{Buffer: "data", Format: Raw}, []byte("abcde"))
	require.NoError(t, err)
	assert.Equal(t, Data{[]byte("abcde\x00\x00\x00"), []string{"has 5 bytes, and is filled with zeros to 8"}}, data)

	data, err = floats.Decode(Source{Buffer: "data", Format: Raw}, []byte("1 2 3 4\n"))
	require.NoError(t, err)
	assert.Contains(t, data.Notes[0], "looks like numbers in text")

	_, err = vec3s.Decode(Source{Buffer: "data", Format: Raw}, make([]byte, 24))
	assert.ErrorContains(t, err, "16 bytes with its padding")
	_, err = NewLayout(fixed).Decode(Source{Buffer: "data", Format: Raw}, make([]byte, 20))
	assert.ErrorContains(t, err, "takes 16")
	_, err = NewLayout(point).Decode(Source{Buffer: "data", Format: Raw}, make([]byte, 4))
	assert.ErrorContains(t, err, "takes 8")
}

var roundTripLayouts = []*Layout{
	floats, integers, plain("f16"), plain("i64"), plain("f64"), vec2s, vec3s, particles, NewLayout(list), NewLayout(mat2x3),
	NewLayout(f32), NewLayout(fixed), NewLayout(point), NewLayout(arrayType(mat2x3, 32)),
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := roundTripLayouts[rapid.IntRange(0, len(roundTripLayouts)-1).Draw(t, "layout")]
		format := rapid.SampledFrom([]Format{Raw, NPY, Text, CSV, TSV}).Draw(t, "format")
		size, err := l.Size(rapid.Uint64Range(1, 5).Draw(t, "elements"))
		require.NoError(t, err)
		data := rapid.SliceOfN(rapid.Byte(), int(size), int(size)).Draw(t, "data")
		var file bytes.Buffer
		require.NoError(t, l.Encode(&file, format, data))
		got, err := l.Decode(Source{Buffer: "data", Format: format}, file.Bytes())
		require.NoError(t, err, file.String())
		require.Equal(t, printed(t, l, data), printed(t, l, got.Bytes))
	})
}

func FuzzDecode(f *testing.F) {
	for _, name := range []string{"six-fortran", "records-padded", "six-version3"} {
		f.Add(fixture(f, name), uint8(7))
	}
	f.Add([]byte("title\r\n\"x\";y\r\n1,5;2 # c\r\n"), uint8(0))
	f.Add([]byte("sep=,\n[1, 2],\n#N/A\t\t3"), uint8(5))
	f.Fuzz(func(t *testing.T, contents []byte, which uint8) {
		l := roundTripLayouts[int(which)%len(roundTripLayouts)]
		for _, format := range []Format{Raw, NPY, Text} {
			if data, err := l.Decode(Source{Buffer: "data", Format: format}, contents); err == nil {
				size, err := l.Size(l.Elements(len(data.Bytes)))
				require.NoError(t, err)
				require.Len(t, data.Bytes, int(size))
			}
		}
	})
}
