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
	"slices":  "func Concat[S ~[]E, E any](...S) S { return nil }; func Grow[S ~[]E, E any](S, int) S { return nil }",

	libraryPath + "/resident": "type Buffer[T any] struct{}",
	libraryPath + "/readback": "type Pending struct{}",
	libraryPath + "/spirv": `type Module struct{ Bindings []struct{ Name string; Usage, Coverage uint8 } }
		const Writes, Atomics, CoversUnknown = 4, 8, 0`,
	libraryPath: `import ("context"; "` + libraryPath + `/readback"; "` + libraryPath + `/resident"; "` + libraryPath + `/spirv")
		type (Device struct{}; Kernel struct{}; Batch struct{}; KernelOption struct{}; Grid struct{}; Arg struct{}; Float16 uint16)
		func (*Device) Load([]byte, ...KernelOption) (*Kernel, error)
		func (*Batch) Dispatch(*Kernel, Grid, ...Arg)
		func (*Kernel) Module() *spirv.Module
		func (*Kernel) Start(context.Context, Grid, ...Arg) (*readback.Pending, error)
		func WithIntegerConstant[T int64 | uint64](string, T) KernelOption { return KernelOption{} }
		func Resident[T any](string, *resident.Buffer[T]) Arg { return Arg{} }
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

var imported = map[string]*types.Package{"unsafe": types.Unsafe}

func (s stubs) Import(importPath string) (_ *types.Package, err error) {
	if imported[importPath] == nil {
		imported[importPath], err = typeCheck("package " + path.Base(importPath) + "\n" + s[importPath])
	}
	return imported[importPath], err
}

// typeCheck checks the files of one package.
func typeCheck(sources ...string) (*types.Package, error) {
	positions := token.NewFileSet()
	var files []*ast.File
	for _, source := range sources {
		file, err := parser.ParseFile(positions, "file.go", source, 0)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	config := types.Config{Importer: imports, Sizes: types.SizesFor("gc", "amd64")}
	return config.Check(files[0].Name.Name, positions, files, nil)
}

// shaderOf describes every entry point of a source.
func shaderOf(t require.TestingT, file, source string) Shader {
	entries, err := spirv.Entries([]byte(source), spirv.Options{})
	require.NoError(t, err, source)
	shader := Shader{File: file, Code: source, NameEntries: len(entries) > 1}
	for _, entry := range entries {
		options, kernel := spirv.Options{Entry: entry}, Kernel{Entry: entry}
		kernel.Overrides, err = spirv.Overrides([]byte(source), options)
		require.NoError(t, err)
		if module, err := spirv.Compile(source, options); err == nil {
			kernel.Bindings = module.Bindings
		} else {
			require.ErrorContains(t, err, "no default")
			kernel.Bindings, err = spirv.Bindings([]byte(source), options)
			require.NoError(t, err)
		}
		shader.Kernels = append(shader.Kernels, kernel)
	}
	return shader
}

// generate gives the code of a program, which must be valid beside the user's files.
func generate(t require.TestingT, p Program, users ...string) (string, *types.Scope) {
	p.Package = "p"
	code, err := Generate(p)
	require.NoError(t, err)
	checked, err := typeCheck(append(users, string(code))...)
	require.NoError(t, err, string(code))
	return string(code), checked.Scope()
}

func lone(t require.TestingT, source string) Program {
	return Program{Name: "K", Shaders: []Shader{shaderOf(t, "k.wgsl", source)}}
}

// copying is a shader whose entry points copy within an array of the first struct that it declares.
func copying(structs string, entries ...string) string {
	source := structs + "\n@group(0) @binding(0) var<storage, read_write> items: array<" + strings.Fields(structs)[1] + ">;\n"
	for _, entry := range entries {
		source += "@compute @workgroup_size(1) fn " + entry + "() { items[0] = items[1]; }\n"
	}
	return source
}

// typeOfField spells the type of a field of a generated struct.
func typeOfField(t *testing.T, declared *types.Scope, structName, fieldName string) string {
	require.NotNil(t, declared.Lookup(structName), "%s is not among %s", structName, declared.Names())
	field, _, _ := types.LookupFieldOrMethod(declared.Lookup(structName).Type(), true, nil, fieldName)
	require.NotNil(t, field, "%s.%s", structName, fieldName)
	return types.TypeString(field.Type(), func(*types.Package) string { return "" })
}

// awkwardNames are WGSL identifiers that mean something in Go, meet once they are converted, or have no capital.
var awkwardNames = strings.Fields(`func range chan defer go map interface_ string error nil_ len byte uint32 unsafe_ vkcompute
	Args args Source Kernel Run run bytes BindingA a A a_ _a a_b aB AB a__b x1 _1 X1 名 x名 X名 ß é e` + "\u0301" + ` e Ⅳ ǅ init joined0 pad _pad0
	Buffers Pack Unpack aResident WithA device kernel options value resident`)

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
	for range rapid.IntRange(0, 3).Draw(t, "overrides") {
		kind := rapid.SampledFrom(strings.Fields("bool f16 f32 f64 i32 u32 i64 u64")).Draw(t, "override")
		fmt.Fprintf(&source, "override %s: %s%s;\n", names[0], kind, rapid.SampledFrom([]string{"", " = " + kind + "()"}).Draw(t, "default"))
		fmt.Fprintf(&body, "_ = %s;\n", names[0])
		names = names[1:]
	}
	for i := range rapid.IntRange(1, 2).Draw(t, "entries") {
		fmt.Fprintf(&source, "@compute @workgroup_size(1) fn %s() {\n%s}\n", names[i], &body)
	}
	return source.String()
}

func TestOutputIsAlwaysValidGo(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"`", "\r\n", "\ufeff", "\x00", "\xff", "*/", "\n//go:generate false\n", "\n//go:build ignore\n", "%d", `"\`, "\u202e",
	}))
	rapid.Check(t, func(t *rapid.T) {
		p := Program{Package: "p", Name: rapid.SampledFrom([]string{"", "lower", "New", "joined0", "b", "batch", "resident", "T"}).Draw(t, "name")}
		for range rapid.IntRange(1, 3).Draw(t, "files") {
			shader := shaderOf(t, text.Draw(t, "file")+".wgsl", drawShader(t))
			shader.Code += strings.Join(rapid.SliceOf(text).Draw(t, "text"), "")
			shader.IsSPIRV = rapid.Bool().Draw(t, "binary")
			p.Shaders = append(p.Shaders, shader)
		}
		p.Several = len(p.Shaders) > 1
		if _, err := Generate(p); err != nil {
			require.ErrorContains(t, err, "would both be the Go type")
			return
		}
		code, _ := generate(t, p)
		require.NotRegexp(t, `(?m)^\s*//go:`, code)
		require.True(t, IsGenerated([]byte(code)))

		checkedOut, err := typeCheck(strings.ReplaceAll(code, "\n", "\r\n"))
		require.NoError(t, err)
		var constants []string
		for _, name := range checkedOut.Scope().Names() {
			if c, ok := checkedOut.Scope().Lookup(name).(*types.Const); ok {
				constants = append(constants, constant.StringVal(c.Val()))
			}
		}
		for _, shader := range p.Shaders {
			require.Contains(t, constants, shader.Code)
		}
	})
}

func TestAWrongLayoutDoesNotCompile(t *testing.T) {
	code, _ := generate(t, lone(t, `struct S { n: u32, v: vec3f }
		@group(0) @binding(0) var<storage, read_write> s: array<S>;
		@compute @workgroup_size(1) fn main() { s[0].n = 1; }`))
	for old, wrong := range map[string]string{"[12]byte": "[8]byte", "[4]byte": "[8]byte", "[3]float32": "[2]float32"} {
		require.Contains(t, code, old)
		_, err := typeCheck(strings.Replace(code, old, wrong, 1))
		assert.ErrorContains(t, err, "struct{}", old)
	}
}

func TestOnlyACoveredOutputIsNotUploaded(t *testing.T) {
	code, _ := generate(t, lone(t, `@group(0) @binding(0) var<storage, read_write> each: array<u32>;
		@group(0) @binding(1) var<storage, read_write> some: array<u32>;
		@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { each[id.x] = 1; some[id.x * 2] = 1; }`))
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
	for _, name := range []string{"9", "func", "error", "vkcompute", "kernel", "a-b"} {
		assert.Error(t, (&Program{Package: "p", Name: name}).CheckNames(), name)
	}
}
