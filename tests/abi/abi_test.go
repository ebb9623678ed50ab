//go:build linux

// Package abi_test holds package vk, and the structs of package emptydraw, to the C headers. It needs the source tree and a C compiler.
package abi_test

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// compileC returns the compiler's output for a source that follows the Vulkan header.
func compileC(t *testing.T, source string, flags ...string) (string, error) {
	t.Helper()
	cc := exec.Command("cc", append(flags, "-x", "c", "-")...)
	cc.Stdin = strings.NewReader("#include <stddef.h>\n#include <vulkan/vulkan_core.h>\n" + source)
	output, err := cc.CombinedOutput()
	return string(output), err
}

// fold drops what the Go and C spellings of a name differ in.
func fold(name string) string {
	if strings.HasPrefix(name, "VK_") {
		name = regexp.MustCompile(`_BIT(_KHR|_EXT)?$`).ReplaceAllString(name[3:], "$1")
	}
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}

// stubImporter knows what the declarations use. Function bodies, which use more, are not checked.
type stubImporter struct{ vk *types.Package }

func (s stubImporter) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if strings.HasSuffix(path, "/vk") {
		return s.vk, nil
	}
	p := types.NewPackage(path, filepath.Base(path))
	layout := types.NewTypeName(token.NoPos, p, "HostLayout", nil)
	types.NewNamed(layout, types.NewStruct(nil, nil), nil)
	p.Scope().Insert(layout)
	p.MarkComplete()
	return p, nil
}

const vkSources = "../../vk/*.go"

// declarations gives all that stands for something in C.
func declarations(t *testing.T, header string) (objects []types.Object) {
	t.Helper()
	vk := typeCheck(t, vkSources, stubImporter{})
	for _, name := range vk.Scope().Names() {
		if object := vk.Scope().Lookup(name); mirrorsC(object, header) {
			objects = append(objects, object)
		}
	}
	draw := typeCheck(t, "../../internal/engine/emptydraw/structs.go", stubImporter{vk}).Scope()
	for _, name := range draw.Names() {
		objects = append(objects, draw.Lookup(name))
	}
	return objects
}

func typeCheck(t *testing.T, pattern string, importer stubImporter) *types.Package {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	set := token.NewFileSet()
	var files []*ast.File
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") || strings.HasPrefix(filepath.Base(path), "library_") {
			continue
		}
		file, err := parser.ParseFile(set, path, nil, 0)
		require.NoError(t, err)
		files = append(files, file)
	}
	require.NotEmpty(t, files, pattern)
	config := types.Config{Importer: importer, IgnoreFuncBodies: true, Error: func(error) {}}
	p, _ := config.Check(files[0].Name.Name, set, files, nil) // the errors are about the packages that are stubs
	return p
}

// goOnly lists the exported structs that C does not have.
var goOnly = []string{"Adapter", "Config", "Context", "Features", "FloatControls", "Limits", "MatrixComponent", "MatrixShape", "Table"}

// recentNames gives the extension that brings each name which a header may lack. The first match counts.
var recentNames = []struct {
	names     *regexp.Regexp
	extension string
}{
	{regexp.MustCompile(`SubgroupRotate`), "VK_KHR_shader_subgroup_rotate"},
	{regexp.MustCompile(`[lL]ayerSetting.*EXT$`), "VK_EXT_layer_settings"},
	{regexp.MustCompile(`Bfloat16.*KHR$`), "VK_KHR_shader_bfloat16"},
	{regexp.MustCompile(`(CooperativeMatrix|^ComponentType|^Scope).*KHR$`), "VK_KHR_cooperative_matrix"},
}

// mirrorsC picks what is exported, and the probe's own structs with their constants. Debian 12's headers are older than
// some of those.
func mirrorsC(object types.Object, header string) bool {
	name := object.Name()
	if _, isConstant := object.(*types.Const); isConstant && strings.HasPrefix(name, "Matrix") {
		return false
	}
	for _, recent := range recentNames {
		if recent.names.MatchString(name) {
			return strings.Contains(header, recent.extension)
		}
	}
	return object.Exported() || regexp.MustCompile(`^(physicalDevice|structureTypePhysicalDevice)|(?i:^(structureType)?(pipeline|calibrated|timeDomain).*(KHR|EXT)$)`).MatchString(name)
}

// assertions states in C what the Go declarations imply.
func assertions(t *testing.T, header string, sizes types.Sizes) (source string, structs, constants int) {
	t.Helper()
	macros := map[string]string{}
	for _, name := range regexp.MustCompile(`\bVK_[A-Z0-9_]+\b`).FindAllString(header, -1) {
		macros[fold(name)] = name
	}
	assert := func(expression string, value any) {
		source += fmt.Sprintf("_Static_assert((%s) == (%v), \"Go has %s = %v\");\n", expression, value, expression, value)
	}
	for _, object := range declarations(t, header) {
		switch name := object.Name(); object := object.(type) {
		case *types.Const:
			require.Contains(t, macros, fold(name), "the headers have no constant %s", name)
			literal := object.Val().ExactString()
			if constant.Sign(object.Val()) > 0 {
				literal += "ull"
			}
			assert(macros[fold(name)], literal)
			constants++
		case *types.TypeName:
			if slices.Contains(goOnly, name) || name == "Loader" || name == "Version" {
				continue
			}
			cType := "Vk" + strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "riverID", "riverId")
			assert("sizeof("+cType+")", sizes.Sizeof(object.Type()))
			if s, ok := object.Type().Underlying().(*types.Struct); ok {
				require.Equal(t, "structs.HostLayout", s.Field(0).Type().String(), name)
				assertFields(t, header, cType, s, sizes, assert)
				structs++
			}
		}
	}
	return source, structs, constants
}

func assertFields(t *testing.T, header, cType string, s *types.Struct, sizes types.Sizes, assert func(string, any)) {
	t.Helper()
	if alias := regexp.MustCompile(`typedef (\w+) ` + cType + `;`).FindStringSubmatch(header); alias != nil {
		cType = alias[1] // a later header has promoted the struct
	}
	body := regexp.MustCompile(`typedef struct ` + cType + ` \{([^}]*)\}`).FindStringSubmatch(header)
	require.NotNil(t, body, "the headers have no struct %s", cType)
	members := regexp.MustCompile(`(\w+)(\[\w+\])?;`).FindAllStringSubmatch(body[1], -1)
	fields := slices.Collect(s.Fields())
	require.Len(t, fields[1:], len(members), cType)
	offsets := sizes.Offsetsof(fields)
	for i, member := range members {
		field := fields[i+1]
		require.True(t, fold(field.Name()) == fold(member[1]), "%s.%s stands for %s", cType, field.Name(), member[1])
		value := fmt.Sprintf("((%s*)0)->%s", cType, member[1])
		assert(fmt.Sprintf("offsetof(%s, %s)", cType, member[1]), offsets[i+1])
		assert("sizeof("+value+")", sizes.Sizeof(field.Type()))
		if basic, ok := field.Type().Underlying().(*types.Basic); ok {
			assert("_Generic("+value+", float: 1, default: 0)", map[bool]int{true: 1}[basic.Info()&types.IsFloat != 0])
		}
	}
}

func TestStructsAndConstantsMatchTheHeaders(t *testing.T) {
	header, err := compileC(t, "", "-E", "-dD")
	require.NoError(t, err, "this test needs cc and the Vulkan headers (apt install gcc libvulkan-dev)\n%s", header)

	for _, arch := range []string{"amd64", "arm64"} { // C lays these structs out alike on every 64-bit target
		source, structs, constants := assertions(t, header, types.SizesFor("gc", arch))
		require.Greater(t, structs, 60)
		require.Greater(t, constants, 100)
		output, err := compileC(t, source, "-fsyntax-only")
		require.NoError(t, err, output)
	}

	t.Run("a wrong layout is caught", func(t *testing.T) {
		source, _, _ := assertions(t, header, types.SizesFor("gc", "386"))
		output, err := compileC(t, source, "-fsyntax-only")
		require.Error(t, err)
		require.Contains(t, output, "Go has sizeof(VkSubmitInfo)")
		require.Contains(t, output, "Go has sizeof(VkGraphicsPipelineCreateInfo)")
	})
}
