package layout

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

var goScalars = map[string]any{"float32": float32(0), "float64": 0.0, "uint32": uint32(0), "int32": int32(0), "uint64": uint64(0),
	"int64": int64(0), "byte": byte(0), "int": 0, "bool": false, "vkcompute.Float16": half(0)}

func newField(name string, t reflect.Type) reflect.StructField {
	if !ast.IsExported(name) {
		return reflect.StructField{Name: name, Type: t, PkgPath: "layout"}
	}
	return reflect.StructField{Name: name, Type: t}
}

// parseType makes the type that a user would get by pasting text.
func parseType(t *testing.T, text string) reflect.Type {
	var build func(ast.Expr) reflect.Type
	build = func(e ast.Expr) reflect.Type {
		switch e := e.(type) {
		case *ast.ArrayType:
			length, err := strconv.Atoi(strings.Replace(types.ExprString(e.Len), "N", "3", 1))
			require.NoError(t, err, text)
			return reflect.ArrayOf(length, build(e.Elt))
		case *ast.StructType:
			var fields []reflect.StructField
			for _, field := range e.Fields.List {
				for _, name := range field.Names {
					fields = append(fields, newField(name.Name, build(field.Type)))
				}
			}
			return reflect.StructOf(fields)
		}
		require.Contains(t, goScalars, types.ExprString(e), text)
		return reflect.TypeOf(goScalars[types.ExprString(e)])
	}
	e, err := parser.ParseExpr(regexp.MustCompile(`^an? .*writes it: | \(a constant .*`).ReplaceAllString(text, ""))
	require.NoError(t, err, text)
	return build(e)
}

// editField changes the fields of the struct that holds the last name of a path.
func editField(g reflect.Type, path []string, edit func(fields []reflect.StructField, at int) []reflect.StructField) reflect.Type {
	if g.Kind() == reflect.Array {
		return reflect.ArrayOf(g.Len(), editField(g.Elem(), path, edit))
	}
	var fields []reflect.StructField
	for field := range g.Fields() {
		fields = append(fields, newField(field.Name, field.Type))
	}
	at := slices.IndexFunc(fields, func(field reflect.StructField) bool { return field.Name == path[0] })
	if len(path) == 1 {
		return reflect.StructOf(edit(fields, at))
	}
	fields[at].Type = editField(fields[at].Type, path[1:], edit)
	return reflect.StructOf(fields)
}

// follow does what an error says to a slice of count values of g.
func follow(t *testing.T, g reflect.Type, count int, refusal *vkerr.LayoutError) (reflect.Type, int) {
	type fields = []reflect.StructField
	path := strings.Split(refusal.Field, ".")
	change := func(to func(reflect.Type) reflect.Type) (reflect.Type, int) {
		if refusal.Field == "" {
			return to(g), count
		}
		return editField(g, path, func(f fields, at int) fields { f[at].Type = to(f[at].Type); return f }), count
	}
	padding := func() reflect.StructField {
		return newField("_", parseType(t, regexp.MustCompile(`\[\d+\]byte`).FindString(refusal.Fix)))
	}
	switch fix := refusal.Fix; {
	case strings.HasPrefix(fix, "pass a single value"):
		return g, 1
	case strings.HasPrefix(fix, "use "):
		return change(func(reflect.Type) reflect.Type { return parseType(t, fix[len("use "):]) })
	case strings.HasPrefix(fix, "make each element ") && refusal.Field == "":
		return parseType(t, fix[len("make each element "):]), count
	case strings.HasPrefix(fix, "add it, as "):
		added := newField(exported(path[len(path)-1]), parseType(t, fix[len("add it, as "):]))
		return editField(g, path, func(f fields, _ int) fields { return append(f, added) }), count
	case strings.HasPrefix(fix, "remove it"):
		return editField(g, path, func(f fields, at int) fields { return slices.Delete(f, at, at+1) }), count
	case strings.Contains(fix, "byte` before"):
		return editField(g, path, func(f fields, at int) fields { return slices.Insert(f, at, padding()) }), count
	case strings.Contains(fix, "byte` at the end"):
		return change(func(old reflect.Type) reflect.Type {
			return editField(old, []string{""}, func(f fields, _ int) fields { return append(f, padding()) })
		})
	}
	require.Failf(t, "advice that cannot be followed", "%v", refusal)
	return nil, 0
}

func TestFollowingTheAdviceEndsInAnAcceptedType(t *testing.T) {
	var wgslTypes []*spirv.Type
	for _, name := range strings.Fields(`f32 i32 f16 f64 u64 atomic<u32> vec2f vec3f vec4u vec3h vec3<f64> mat2x2f mat3x3f mat4x3h mat2x4f
		array<f32,3> array<vec3f,2> array<array<vec3h,2>,3> One Wide Mixed Halves Nested array<Mixed,2>`) {
		for _, form := range []string{"%s", "array<%s>", "Pair", "List"} {
			module, err := spirv.Compile(fmt.Sprintf(`enable f16; alias T = %s;
				struct One { only: vec3f }  struct Wide { @size(32) a: f32 }  struct Mixed { id: u32, at: vec3f, _pad: f32 }
				struct Halves { a: f16, b: vec3h }  struct Nested { a: Halves, @align(32) b: array<One, 2> }
				struct Pair { a: u32, b: T }  struct List { a: u32, b: array<T> }
				@group(0) @binding(0) var<storage, read_write> data: %s;
				@compute @workgroup_size(1) fn main() { _ = &data; }`, name, strings.Replace(form, "%s", "T", 1)), spirv.Options{})
			require.NoError(t, err)
			wgslTypes = append(wgslTypes, module.Bindings[0].Type)
		}
	}
	for _, element := range []*spirv.Type{f32, vec2, vec3} { // std140 gives each element 16 bytes
		spaced := &spirv.Type{Kind: spirv.Array, Name: "std140", Size: 32, Align: 16, Elem: element, Len: 2, Stride: 16}
		wgslTypes = append(wgslTypes, spaced, structOf("a", u32, "b", spaced))
	}
	for _, text := range []string{"float32", "float64", "int32", "int", "bool", "vkcompute.Float16", "[3]float32", "[9]float32", "[2][3]float32",
		"[4]int", "struct{ A, B float64 }", "struct{ A uint32; B int }", "struct{ A uint32; B [2]float32 }", "struct{ A uint32; B [2][3]float32 }"} {
		for _, w := range wgslTypes {
			for _, count := range []int{1, 5} {
				g, advice := parseType(t, text), ""
				for step := 0; ; step++ {
					refusal, refused := errors.AsType[*vkerr.LayoutError](Check(spirv.Binding{Name: "data", Type: w}, g, count))
					if !refused {
						break
					}
					// A type that was advised is never refused itself.
					place := "\nuse at " + refusal.Field + ":"
					retyped := strings.HasPrefix(refusal.Fix, "use ") || strings.HasPrefix(refusal.Fix, "make each")
					require.False(t, step > 8 || retyped && strings.Contains(advice, place), "%s: %v%s", text, refusal, advice)
					if retyped {
						advice += place
					}
					advice += "\n" + refusal.Error()
					g, count = follow(t, g, count, refusal)
				}
			}
		}
	}
}

func TestAdviceNamesFloat16AndStaysShort(t *testing.T) {
	assert.ErrorContains(t, check(arrayOf(f16, 0), float32(0), 2), "Fix: use vkcompute.Float16")
	doubled := u32
	for range 29 {
		doubled = structOf("a", doubled, "b", doubled)
	}
	assert.Regexp(t, "Fix: use a struct with the members of S, as `vkc gen` writes it$", check(doubled, float32(0), 1).Error())
}
