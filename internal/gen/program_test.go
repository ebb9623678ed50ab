package gen

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv"
)

func several(t *testing.T, filesAndSources ...string) Program {
	p := Program{Package: "p", Several: true}
	for pair := range slices.Chunk(filesAndSources, 2) {
		p.Shaders = append(p.Shaders, shaderOf(t, pair[0], pair[1]))
	}
	return p
}

func TestStructsAreSharedOnlyByNameAndLayout(t *testing.T) {
	const outer = "struct Outer { inner: Inner }"
	p := several(t,
		"a.wgsl", copying("struct Point { x: f32, y: f32 }", "main", "move_all"),
		"b.wgsl", copying("struct Point { x: f32, y: f32, }", "only"),
		"c.wgsl", copying("struct Other { x: f32, y: f32 }", "main"),
		"d.wgsl", copying(outer+"struct Inner { n: u32 }", "main"),
		"e.wgsl", copying(outer+"struct Inner { n: i32 }", "main"),
		"f.wgsl", copying(outer+"struct Inner { n: u32 }", "main"),
		"g.wgsl", copying("struct Gap { a: u32, b: u32, c: vec2u }", "main"),
		"h.wgsl", copying("struct Gap { a: u32, @align(8) b: u32, c: vec2u }", "main"),
		"named.wgsl", copying("struct Named { n: u32 }", "main"))
	code, declared := generate(t, p)
	for kernel, want := range map[string]string{
		"A": "Point", "AMoveAll": "Point", "B": "Point", "C": "Other", "D": "DOuter", "E": "EOuter", "F": "DOuter",
		"G": "GGap", "H": "HGap", "Named": "NamedNamed",
	} {
		assert.Equal(t, "[]"+want, typeOfField(t, declared, kernel+"Args", "Items"), kernel)
		assert.Equal(t, "*Buffer["+want+"]", typeOfField(t, declared, kernel+"Buffers", "ItemsResident"), kernel)
	}
	assert.Equal(t, 1, strings.Count(code, "fn move_all"), "a source is there once")

	slices.Reverse(p.Shaders)
	reversed, _ := generate(t, p)
	assert.Equal(t, code, reversed)

	p.Name = "gpu"
	_, declared = generate(t, p)
	assert.Equal(t, "[]gpuPoint", typeOfField(t, declared, "gpuAMoveAllArgs", "Items"))
}

func TestKernelsOfOneNameAreRefused(t *testing.T) {
	const point = "struct Point { x: f32 }"
	_, err := Generate(several(t, "blur.wgsl", copying(point, "x", "y"), "blur_x.wgsl", copying(point, "main")))
	assert.ErrorContains(t, err, "x of blur.wgsl and main of blur_x.wgsl would both be the Go type BlurX")
}

func TestNewNamesYieldToThoseThatProgramsHave(t *testing.T) {
	p := lone(t, copying("struct Buffers { n: u32 } override n = 1u;")+"@compute @workgroup_size(n) fn main() { items[0].n = 1; }")
	p.Neighbours = [][]string{{"K.Dispatch", "KWithN", "resident"}, {"K", "K.RunWith"}}
	generate(t, p, `package p
		import "`+libraryPath+`"
		var resident, KWithN = KArgs{[]KBuffers{}}, K{nil}
		func (k *K) Dispatch() { k.Start(nil, vkcompute.Grid{}); k.Dispatch_(nil, vkcompute.Grid{}, KBuffers_{}); _, _ = KWithN_, k.RunWith }`)
}

func TestAWrongBufferOrOverrideDoesNotCompile(t *testing.T) {
	code, _ := generate(t, lone(t, `struct List { n: u32, items: array<f32> }
		override BLOCK_SIZE: u32;
		override unused: u32;
		override seed: u64 = 1;
		var<push_constant> scale: f32;
		@group(0) @binding(0) var<storage, read_write> list: List;
		@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>, 8>;
		@compute @workgroup_size(BLOCK_SIZE / 64) fn main() { list.items[0] = scale; atomicAdd(&bins[0], u32(seed)); }`))
	check := func(expression string) error {
		_, err := typeCheck(code, `package p; import "`+libraryPath+`/resident"; var _ resident.Buffer[int]; func f() { _ = []any{`+expression+`} }`)
		return err
	}
	for right, wrong := range map[string]string{
		"KBuffers{ListResident: new(resident.Buffer[KListByte])}": "KBuffers{ListResident: new(resident.Buffer[byte])}",
		"KBuffers{BinsResident: new(resident.Buffer[uint32])}":    "KBuffers{BinsResident: new(resident.Buffer[int32])}",
		"KBuffers{Bins: new([8]uint32)}":                          "KBuffers{Bins: new([9]uint32)}",
		"KBuffers{Scale: 1}":                                      "KBuffers{ScaleResident: nil}",
		"KWithSeed(1<<64 - 1)":                                    "KWithSeed(-1)",
		"KWithBlockSize(64)":                                      "KWithBlockSize(0.5)",
		"func() { NewK(nil, 64) }":                                "func() { NewK(nil) }",
	} {
		assert.NoError(t, check(right), right)
		assert.Error(t, check(wrong), wrong)
	}
}

// SPIR-V's layouts leave gaps, and close others, that WGSL's do not.
func TestLayoutsOfOtherCompilers(t *testing.T) {
	f32, f64 := &spirv.Type{Kind: spirv.Float, Name: "f32", Size: 4}, &spirv.Type{Kind: spirv.Float, Name: "f64", Size: 8}
	vec3 := &spirv.Type{Kind: spirv.Vector, Name: "vec3<f32>", Size: 12, Elem: f32, Len: 3, Stride: 4}
	structOf := func(name string, size uint64, fields ...spirv.Field) *spirv.Type {
		return &spirv.Type{Kind: spirv.Struct, Name: name, Size: size, Fields: fields}
	}
	arrayOf := func(elem *spirv.Type, stride uint32) *spirv.Type {
		return &spirv.Type{Kind: spirv.Array, Name: "array<" + elem.Name + ">", Elem: elem, Stride: stride}
	}
	program := func(t *spirv.Type) Program {
		kernel := Kernel{Entry: "main", Bindings: []spirv.Binding{{Name: "data", Type: t, Usage: spirv.Referenced}}}
		return Program{Package: "p", Name: "K", Shaders: []Shader{{File: "k.spv", IsSPIRV: true, Kernels: []Kernel{kernel}}}}
	}
	pair := structOf("Pair", 8, spirv.Field{Name: "a", Type: f32}, spirv.Field{Name: "b", Offset: 4, Type: f32})
	for want, array := range map[string]*spirv.Type{
		"[][3]float32": arrayOf(vec3, 12), "[][4]float32": arrayOf(vec3, 16), "[]KPaddedF32": arrayOf(f32, 16), "[]KPair": arrayOf(pair, 16),
	} {
		code, declared := generate(t, program(array))
		assert.Equal(t, want, typeOfField(t, declared, "KArgs", "Data"))
		if strings.HasPrefix(want, "[]K") {
			assert.Regexp(t, `\[16\]struct{} += \[unsafe.Sizeof\(`+want[2:]+`{}\)\]`, code)
		}
	}
	tight := structOf("Tight", 12, spirv.Field{Name: "a", Type: f64}, spirv.Field{Name: "b", Offset: 8, Type: f32})
	for want, refused := range map[string]*spirv.Type{
		"Go would put them 16 apart": arrayOf(tight, 12),
		"Next of Outer at byte 12":   structOf("Outer", 16, spirv.Field{Name: "first", Type: tight}, spirv.Field{Name: "next", Offset: 12, Type: f32}),
	} {
		_, err := Generate(program(refused))
		require.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "k.spv: the binding data")
	}
}
