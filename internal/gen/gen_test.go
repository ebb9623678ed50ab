package gen

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute/spirv"
)

// stubs declares what generated code imports, so that it can be type-checked thousands of times without the go tool.
// tests/cli builds and runs it against the real packages.
type stubs map[string]string

var imports = stubs{
	"context": "type Context interface{ Err() error }",
	"errors":  "func New(string) error",
	"slices":  "func Concat[S ~[]E, E any](...S) S { return nil }",
	libraryPath: `import "context"
		type (Device struct{}; Kernel struct{}; KernelOption struct{}; Grid struct{}; Arg struct{}; Float16 uint16)
		func (*Device) Compile(string, ...KernelOption) (*Kernel, error)
		func (*Kernel) Run(context.Context, Grid, ...Arg) error
		func WithFile(string) KernelOption
		func WithEntry(string) KernelOption
		func WithConstant(string, float64) KernelOption
		func In[T any](string, []T) Arg { return Arg{} }
		func Out[T any](string, []T) Arg { return Arg{} }
		func InOut[T any](string, []T) Arg { return Arg{} }
		func Value[T any](string, T) Arg { return Arg{} }`,
}

func (s stubs) Import(importPath string) (*types.Package, error) {
	if importPath == "unsafe" {
		return types.Unsafe, nil
	}
	return typeCheck("package " + path.Base(importPath) + "\n" + s[importPath])
}

func typeCheck(source string) (*types.Package, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "generated.go", source, 0)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: imports, Sizes: types.SizesFor("gc", "amd64")}
	return config.Check(file.Name.Name, files, []*ast.File{file}, nil)
}

func generate(t require.TestingT, name, source string, options spirv.Options) string {
	module, err := spirv.Compile(source, options)
	require.NoError(t, err, source)
	code, err := Generate(Kernel{Package: "p", Name: name, Source: source, Options: options, Module: module})
	require.NoError(t, err)
	return string(code)
}

// awkwardNames are WGSL identifiers that mean something in Go, meet once they are converted, or have no capital.
var awkwardNames = strings.Fields(`func range chan defer go map interface_ string error nil_ len byte uint32 unsafe_ vkcompute
	Args args Source Kernel Run run bytes BindingA a A a_ _a a_b aB AB a__b x1 _1 X1 名 x名 X名 ß é e` + "\u0301" + ` e Ⅳ ǅ init joined0 pad _pad0`)

func drawShader(t *rapid.T) string {
	names := rapid.Permutation(awkwardNames).Draw(t, "names")
	known := strings.Fields("f32 u32 i32 f16 f64 u64 vec2f vec3f vec3h vec4u vec3<f64> mat2x2f mat3x3f mat4x3h")
	drawType := func() string {
		name := rapid.SampledFrom(known).Draw(t, "type")
		for range rapid.IntRange(0, 2).Draw(t, "depth") {
			name = fmt.Sprintf("array<%s, %d>", name, rapid.IntRange(1, 3).Draw(t, "length"))
		}
		return name
	}
	var source, body strings.Builder
	source.WriteString("enable f16;\n")
	declareStruct := func(last string) string {
		name := names[0]
		names = names[1:]
		fmt.Fprintf(&source, "struct %s {\n", name)
		for _, member := range rapid.SliceOfNDistinct(rapid.SampledFrom(awkwardNames), 1, 8, rapid.ID).Draw(t, "members") {
			attribute := rapid.SampledFrom([]string{"", "", "@align(64) ", "@size(20) "}).Draw(t, "attribute")
			kind := drawType()
			if attribute != "" {
				kind = "vec3f"
			}
			fmt.Fprintf(&source, "%s%s: %s,\n", attribute, member, kind)
		}
		source.WriteString(last + "}\n")
		return name
	}
	for range rapid.IntRange(0, 3).Draw(t, "structs") {
		known = append(known, declareStruct(""))
	}
	for i := range rapid.IntRange(0, 5).Draw(t, "bindings") {
		kind, element := drawType(), ""
		switch rapid.IntRange(0, 2).Draw(t, "shape") {
		case 1:
			kind, element = "array<"+kind+">", "[0]"
		case 2:
			kind, element = declareStruct("tail: array<"+kind+">"), ".tail[0]"
		}
		fmt.Fprintf(&source, "@group(0) @binding(%d) var<storage, read_write> %s: %s;\n", i, names[0], kind)
		use := rapid.SampledFrom([]string{"_ = @;\n", "@ = @;\n", ""}).Draw(t, "use")
		body.WriteString(strings.ReplaceAll(use, "@", names[0]+element))
		names = names[1:]
	}
	return source.String() + "@compute @workgroup_size(1) fn " + names[0] + "() {\n" + body.String() + "}\n"
}

func TestOutputIsAlwaysValidGo(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"`", "\r\n", "\ufeff", "\x00", "\xff", "*/", "\n//go:generate false\n", "\n//go:build ignore\n", "%d", `"\`, "\u202e",
	}))
	rapid.Check(t, func(t *rapid.T) {
		file := text.Draw(t, "file") + ".wgsl"
		k := Kernel{Package: "p", Source: drawShader(t), Options: spirv.Options{File: file}}
		k.Name = rapid.SampledFrom([]string{ExportedName(file), "lower", "New", "joined0"}).Draw(t, "name")
		var err error
		k.Module, err = spirv.Compile(k.Source, k.Options)
		require.NoError(t, err, k.Source)
		k.Source += strings.Join(rapid.SliceOf(text).Draw(t, "text"), "")
		code, err := Generate(k)
		require.NoError(t, err)
		checked, err := typeCheck(string(code))
		require.NoError(t, err, string(code))
		require.Equal(t, k.Source, constant.StringVal(checked.Scope().Lookup(k.Name+"Source").(*types.Const).Val()))
		require.NotRegexp(t, `(?m)^\s*//go:`, string(code))
		require.True(t, IsGenerated(code))
	})
}

func TestAWrongLayoutDoesNotCompile(t *testing.T) {
	code := generate(t, "K", `struct S { n: u32, v: vec3f }
		@group(0) @binding(0) var<storage, read_write> s: array<S>;
		@compute @workgroup_size(1) fn main() { s[0].n = 1; }`, spirv.Options{})
	_, err := typeCheck(code)
	require.NoError(t, err)
	for old, wrong := range map[string]string{"[12]byte": "[8]byte", "[4]byte": "[8]byte", "[3]float32": "[2]float32"} {
		require.Contains(t, code, old)
		_, err := typeCheck(strings.Replace(code, old, wrong, 1))
		assert.ErrorContains(t, err, "struct{}", old)
	}
}

func TestOnlyACoveredOutputIsNotUploaded(t *testing.T) {
	code := generate(t, "K", `@group(0) @binding(0) var<storage, read_write> each: array<u32>;
		@group(0) @binding(1) var<storage, read_write> some: array<u32>;
		@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { each[id.x] = 1; some[id.x * 2] = 1; }`, spirv.Options{})
	assert.Contains(t, code, "vkcompute.Out(KBindingEach,")
	assert.Contains(t, code, "vkcompute.InOut(KBindingSome,")
}

func TestALongSourceWithOddTextStillParses(t *testing.T) {
	_, err := typeCheck("package p\nconst s = " + stringLiteral(strings.Repeat("`\n", 200_000)))
	assert.NoError(t, err)
}

func TestNames(t *testing.T) {
	assert.Equal(t, []string{"MaxCount", "MaxCount_", "Func", "X名", "X1X", "X1"},
		fieldNames([]string{"max_count", "maxCount", "func", "名", "_1", "x1"}))
	for _, name := range []string{"", "9", "func", "error", "vkcompute", "kernel", "a-b"} {
		assert.Error(t, (&Kernel{Package: "p", Name: name}).CheckNames(), name)
	}
}
