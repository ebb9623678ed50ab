package datafile

import (
	"bytes"
	"embed"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

//go:embed testdata/*.npy
var fixtures embed.FS

func fixture(t testing.TB, name string) []byte {
	contents, err := fixtures.ReadFile("testdata/" + name + ".npy")
	require.NoError(t, err)
	return contents
}

func TestEveryDtypeOrderAndVersion(t *testing.T) {
	names, err := fs.Glob(fixtures, "testdata/six-*")
	require.NoError(t, err)
	require.Len(t, names, 19)
	for _, name := range names {
		contents, err := fixtures.ReadFile(name)
		require.NoError(t, err)
		for _, l := range []*Layout{floats, integers, plain("f16"), plain("i64"), vec3s} {
			data, err := l.Decode(Source{Buffer: "data", Format: NPY}, contents)
			require.NoError(t, err, name)
			assert.Equal(t, "1 2 3 4 5 6", printed(t, l, data.Bytes), name)
		}
	}
}

func TestNPYShapes(t *testing.T) {
	for _, c := range []struct {
		layout     *Layout
		name, want string
		converted  bool
	}{
		{plain("i32"), "cube-fortran", "0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23", false},
		{NewLayout(f32), "scalar", "2.5", false},
		{floats, "empty", "", false},
		{integers, "bool", "1 0 1", true},
		{floats, "six-big-f4", "1 2 3 4 5 6", false},
		{particles, "records", "1 2 3 7 4 5 6 8", false},
		{particles, "records-padded", "1 2 3 7 4 5 6 8", true},
	} {
		data, err := c.layout.Decode(Source{Buffer: "data", Format: NPY}, fixture(t, c.name))
		require.NoError(t, err, c.name)
		assert.Equal(t, c.want, printed(t, c.layout, data.Bytes), c.name)
		assert.Equal(t, c.converted, len(data.Notes) > 0, c.name)
	}
}

func TestAShapeThatMayBeTransposedGetsANote(t *testing.T) {
	data, err := vec2s.Decode(Source{Buffer: "data", Format: NPY}, bytes.Replace(fixture(t, "cube-fortran"), []byte("(2, 3, 4)"), []byte("(2,   12)"), 1))
	require.NoError(t, err)
	assert.Contains(t, data.Notes[0], "transpose it")
}

func TestBadNPY(t *testing.T) {
	good := fixture(t, "six-little-f4")
	edit := func(old, replacement string) []byte { return bytes.Replace(good, []byte(old), []byte(replacement), 1) }
	for _, c := range []struct {
		layout   *Layout
		contents []byte
		want     string
	}{
		{integers, fixture(t, "signed-fraction"), "float64: at [0]: -1 is out of range for u32"},
		{plain("i32"), fixture(t, "signed-fraction"), "at [1]: 0.5 is not a whole number"},
		{floats, fixture(t, "signed-fraction"), "at [2]: 1e+40 is out of range for f32"},
		{floats, fixture(t, "complex"), "complex numbers"},
		{floats, fixture(t, "strings"), "holds text"},
		{floats, fixture(t, "objects"), "Python objects"},
		{vec2s, fixture(t, "six-rows"), "shape is (2, 3): a row has 3 numbers"},
		{NewLayout(mat2x3), bytes.Replace(fixture(t, "six-rows"), []byte("(2, 3)"), []byte("(3, 2)"), 1), "transpose"},
		{floats, append(bytes.Clone(good), good...), "one array to each file"},
		{floats, edit("(6,), }"+"                    ", "(4294967296, 4294967296), }"), "cut short"},
		{floats, edit("NUMPY\x01", "NUMPY\x04"), "version 4.0"},
		{floats, edit("shape", "shope"), "damaged"},
		{floats, []byte("1,2,3"), "looks like numbers in text"},
	} {
		_, err := c.layout.Decode(Source{Buffer: "data", Format: NPY}, c.contents)
		assert.ErrorContains(t, err, c.want)
	}
	for length := range len(good) {
		_, err := floats.Decode(Source{Buffer: "data", Format: NPY}, good[:length])
		assert.Error(t, err, length)
	}
}

func TestNPYIsWrittenAsNumPyWritesIt(t *testing.T) {
	for name, l := range map[string]*Layout{
		"six-little-f4": floats, "six-little-f2": plain("f16"), "six-rows": vec3s, "records": particles, "scalar": NewLayout(f32), "empty": floats,
	} {
		data, err := l.Decode(Source{Buffer: "data", Format: NPY}, fixture(t, name))
		require.NoError(t, err)
		var file bytes.Buffer
		require.NoError(t, l.Encode(&file, NPY, data.Bytes))
		wantHeader, wantData, err := splitNPY(fixture(t, name))
		require.NoError(t, err)
		header, gotData, err := splitNPY(file.Bytes())
		require.NoError(t, err)
		assert.Equal(t, words(wantHeader), words(header), name) // NumPy may leave more room after it
		assert.Equal(t, wantData, gotData, name)
		assert.Zero(t, (file.Len()-len(gotData))%64, name)
	}
}
