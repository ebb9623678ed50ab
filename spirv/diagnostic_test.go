package spirv_test

import (
	_ "embed"
	"encoding/binary"
	"math"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv"
)

//go:embed testdata/constants.wgsl
var constantAssertions string

func TestConstantEvaluation(t *testing.T) {
	_, err := spirv.Check(constantAssertions, spirv.Options{Strict: true})
	require.NoError(t, err)

	_, err = spirv.Check(`
		const_assert 0xfffffffffffffffflu / 2 == 0x7fffffffffffffff && -1li >> 63 == -1 && u32(0x100000005lu) == 5;
		const_assert u64(-1i) > 0xffffffff && 16777217lf - 1 == 16777216 && bitcast<vec2u>(1lf).y == 0x3ff00000;
		const infinity = bitcast<f32>(0x7f800000);
		const nan = bitcast<f32>(0xffc00001);
		const_assert -infinity * 2 < -3e38 && nan != nan && bitcast<u32>(nan) == 0xffc00001 && i32(infinity) == 2147483520;`,
		spirv.Options{})
	require.NoError(t, err)
}

func TestErrorShowsSourceAndCaret(t *testing.T) {
	_, err := spirv.Check("fn f() {\r\n\tlet größe = 1;\r\n\t/* 長 */ größe = grösse;\r\n}", spirv.Options{File: "a.wgsl"})
	require.EqualError(t, err, strings.Join([]string{
		"a.wgsl:3:10: error: cannot assign to 'größe'",
		"\t/* 長 */ größe = grösse;",
		"\t         ^~~~~",
		"a.wgsl:2:6: note: 'größe' is declared with let; use var to change it",
		"\tlet größe = 1;",
		"\t    ^~~~~",
		"a.wgsl:3:18: error: 'grösse' is not declared; did you mean 'größe'?",
		"\t/* 長 */ größe = grösse;",
		"\t                 ^~~~~~",
	}, "\n"))
}

func TestErrorKeepsControlCharactersFromTheTerminal(t *testing.T) {
	_, err := spirv.Check("/* \x1b[2J */ oops", spirv.Options{})
	require.Error(t, err)
	require.NotContains(t, err.Error(), "\x1b")
}

func TestEncodingsCompileAlike(t *testing.T) {
	source := inMain("// naïve 😀\nconst π = 3u;", "x *= π;")
	utf16Of := func(text string, order binary.AppendByteOrder) string {
		var bytes []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			bytes = order.AppendUint16(bytes, unit)
		}
		return string(bytes)
	}
	want, err := spirv.Compile(source, spirv.Options{})
	require.NoError(t, err)
	for name, c := range map[string]struct{ text, strictError string }{
		"CRLF":            {strings.ReplaceAll(source, "\n", "\r\n"), ""},
		"CR":              {strings.ReplaceAll(source, "\n", "\r"), ""},
		"Latin-1 comment": {strings.ReplaceAll(source, "ï", "\xef"), ""},
		"BOM":             {"\ufeff" + source, "byte order mark"},
		"UTF-16LE":        {utf16Of("\ufeff"+source, binary.LittleEndian), "UTF-16"},
		"UTF-16BE":        {utf16Of("\ufeff"+source, binary.BigEndian), "UTF-16"},
		"UTF-16, no BOM":  {utf16Of(source, binary.LittleEndian), "UTF-16"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := spirv.Compile(c.text, spirv.Options{})
			require.NoError(t, err)
			require.Equal(t, want.Code, got.Code)
			if _, err = spirv.Check(c.text, spirv.Options{Strict: true}); c.strictError == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, c.strictError)
			}
		})
	}
}

func TestChoosingTheEntryPoint(t *testing.T) {
	const graphics = `
		@group(0) @binding(0) var picture: texture_2d<f32>;
		@group(0) @binding(1) var linear: sampler;
		@fragment fn paint(@location(0) at: vec2f) -> @location(0) vec4f { return textureSample(picture, linear, at); }`
	const source = graphics + `
		fn helper() {}
		@compute @workgroup_size(2) fn blur() {}
		@compute @workgroup_size(3) fn sharpen() {}`
	module, err := spirv.Compile(source, spirv.Options{Entry: "sharpen"})
	require.NoError(t, err)
	require.Equal(t, [3]uint32{3, 1, 1}, module.WorkgroupSize)
	for entry, want := range map[string]string{
		"":       "one must be named: blur, sharpen",
		"blurr":  "did you mean 'blur'?",
		"helper": "is not an entry point",
		"paint":  "graphics stages are not supported",
	} {
		_, err = spirv.Compile(source, spirv.Options{Entry: entry})
		require.ErrorContains(t, err, want)
	}
	_, err = spirv.Compile(graphics, spirv.Options{})
	require.ErrorContains(t, err, "graphics stages are not supported")
	_, err = spirv.Compile("", spirv.Options{})
	require.EqualError(t, err, "shader.wgsl: error: there is no compute entry point; mark a function @compute @workgroup_size(64)")
}

func TestSettingOverrides(t *testing.T) {
	const source = `
		const fixed = 1;
		override base: u32;
		@id(7) override width = base * 2;
		override gain = 1.0;
		var<workgroup> tile: array<f32, width + 1>;
		@compute @workgroup_size(width) fn main() { tile[0] = gain; }`
	type constants = map[string]float64
	for _, given := range []constants{{"base": 3}, {"width": 6}, {"7": 6, "base": 100}} {
		module, err := spirv.Compile(source, spirv.Options{Constants: given})
		require.NoError(t, err)
		require.Equal(t, [3]uint32{6, 1, 1}, module.WorkgroupSize)
	}
	for want, given := range map[string]constants{
		"'base' has no default":         nil,
		"did you mean 'width'?":         {"widht": 1},
		"'fixed' is a const":            {"fixed": 1},
		"both by name and by @id":       {"7": 1, "width": 1},
		"cannot hold -1":                {"base": -1},
		"cannot hold 1.5":               {"base": 1.5},
		"cannot hold 4294967296":        {"base": 1 << 32},
		"cannot hold 1e+39":             {"base": 1, "gain": 1e39},
		"cannot hold NaN":               {"base": 1, "gain": math.NaN()},
		"size must be at least 1":       {"base": 0},
		"larger than the limit of 4294": {"width": 1 << 31},
	} {
		_, err := spirv.Compile(source, spirv.Options{Constants: given})
		require.ErrorContains(t, err, want)
	}
}
