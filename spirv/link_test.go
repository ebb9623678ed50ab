package spirv_test

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/selfcheck"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// project makes a shader's options of a text in which each line "-- NAME" starts a file. The first file is the shader.
// A name "PACKAGE:PATH" is a file of a package, and "NAME -> TARGET" is a link. A line "-- define NAME=VALUE" is a define.
func project(text string) (source string, options spirv.Options) {
	root := fstest.MapFS{}
	options = spirv.Options{Root: root, Packages: map[string]fs.FS{}, Defines: map[string]string{}}
	for _, part := range strings.Split("\n"+text, "\n-- ")[1:] {
		name, contents, _ := strings.Cut(part, "\n")
		if define, ok := strings.CutPrefix(name, "define "); ok {
			flag, value, _ := strings.Cut(define, "=")
			options.Defines[flag] = value
			continue
		}
		into, file := root, &fstest.MapFile{Data: []byte(contents)}
		if link, target, ok := strings.Cut(name, " -> "); ok {
			name, file = link, &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
		if pkg, path, ok := strings.Cut(name, ":"); ok {
			if into, ok = options.Packages[pkg].(fstest.MapFS); !ok {
				into = fstest.MapFS{}
			}
			name, options.Packages[pkg] = path, into
		}
		if into[name] = file; options.File == "" {
			source, options.File = contents, name
		}
	}
	return source, options
}

// compileProject also checks that what Link makes of it gives the same module by itself.
func compileProject(t *testing.T, text string, change func(*spirv.Options)) *spirv.Module {
	t.Helper()
	source, options := project(text)
	if change != nil {
		change(&options)
	}
	module, err := spirv.Compile(source, options)
	require.NoError(t, err)
	linked, err := spirv.Link(source, options)
	require.NoError(t, err)
	options.Root, options.Packages, options.Defines = nil, nil, nil
	again, err := spirv.Compile(linked, options)
	require.NoError(t, err)
	require.Equal(t, module, again)
	return module
}

// showN is an entry point whose workgroup size shows what n has become.
const showN = "\n@compute @workgroup_size(n) fn main() {}"

// sevens are projects in which n is 7.
var sevens = map[string]string{
	"an item":                       "-- m.wesl\nimport package::a::n;" + showN + "\n-- a.wesl\nconst n = 7;",
	"renamed, from nested lists":    "-- m.wesl\nimport package::{a::{b::k as n,}, c};" + showN + "\n-- a/b.wgsl\nconst k = 7;",
	"a module":                      "-- m.wesl\nimport package::a as z; const n = z::b::k;" + showN + "\n-- a/b.wesl\nconst k = 7;",
	"wesl before wgsl":              "-- m.wesl\nimport super::a::n;" + showN + "\n-- a.wesl\nconst n = 7;\n-- a.wgsl\nconst n = 1;",
	"wesl before the shader itself": "-- d/a.wgsl\nconst k = 1; const n = super::a::k;" + showN + "\n-- d/a.wesl\nconst k = 7;",
	"an item before a file":         "-- m.wesl\nimport package::a::n;" + showN + "\n-- a.wesl\nconst n = 7;\n-- a/n.wesl\nnonsense",
	"the top module":                "-- m.wesl\nimport package::n;" + showN + "\n-- package.wesl\nconst n = 7;",
	"a library's lib module":        "-- m.wesl\nimport p::n;" + showN + "\n-- p:lib.wgsl\nconst n = 7;",
	"a reserved word as a module":   "-- m.wesl\nconst n = package::common::n;" + showN + "\n-- common.wesl\nconst n = 7;",
	"a cycle through the shader":    "-- m.wesl\nimport package::a::n; const k = 6;" + showN + "\n-- a.wesl\nconst n = super::m::k + 1;",
	"a path in a template":          "-- m.wesl\nconst n = array<package::a::T, package::a::k>(7)[0];" + showN + "\n-- a.wesl\nalias T = u32; const k = 1;",
	"a scope for each file":         "-- m.wesl\nconst k = 1; const min = 2; const n = package::a::n;" + showN + "\n-- a.wesl\nconst k = 7; const n = min(k, 9);",
	"only what is reached":          "-- m.wesl\nimport package::{a::n, b::x}; import none;" + showN + "\n-- a.wesl\nconst n = 7; const bad = no;\n-- b.wesl\nconst_assert false;",
	"a module's extensions":         "-- m.wesl\nimport package::a::n;" + showN + "\n-- a.wesl\nenable f16; const n = u32(7h);",
	"a BOM and CRLF":                "-- m.wesl\nimport package::a::n;" + showN + "\n-- a.wesl\n\ufeff// x\r\nconst n = 7;\r",
	"a link within the root":        "-- m.wesl\nimport package::a::b::n;" + showN + "\n-- a -> c/../d\n-- c/x\n-- d/b.wesl\nconst n = 7;",

	"the file's own folder": "-- x/m.wesl\nimport package::a::n;" + showN + "\n-- x/a.wesl\nconst n = 7;\n-- a.wesl\nconst n = 1;",
	"the default root":      "-- shaders/x/m.wesl\nimport super::super::a::n;" + showN + "\n-- shaders/a.wesl\nconst n = 7;\n-- wesl.toml\n[package]\nedition = '2026_pre'",
	"a root elsewhere":      "-- x/m.wesl\nimport package::a::n;" + showN + "\n-- y/a.wesl\nconst n = 7;\n-- wesl.toml\n\ufeffdependencies = 'auto'\r\n[package]\r\nroot = './y/'",
	"a root file":           "-- m.wesl\nimport package::n;" + showN + "\n-- top.wgsl\nconst n = 7;\n-- wesl.toml\nroot = 'top.wgsl'",
	"included files":        "-- m.wesl\nimport package::a::b::n;" + showN + "\n-- a/b.wesl\nconst n = 1;\n-- a/b.wgsl\nconst n = 7;\n-- wesl.toml\nroot = '.'\ninclude = ['**/*.wgsl']",

	"a package's own package": "-- m.wesl\nimport p::a::n;" + showN + "\n-- b.wesl\nconst k = 1;\n-- p:a.wesl\nconst n = package::b::k;\n-- p:b.wesl\nconst k = 7;",
	"a package's package":     "-- m.wesl\nimport p::a::n;" + showN + "\n-- p:wesl.toml\n-- p:shaders/a.wesl\nconst n = q::b::k;\n-- q:b.wesl\nconst k = 7;",
	"dependencies": "-- x/m.wesl\nconst n = near::a::k + far::a::k;" + showN + "\n-- y/a.wesl\nconst k = 3;" +
		"\n-- x/wesl.toml\n[package]\nroot = '.'\n[dependencies]\nnear = { path = '../y' }\nfar = { package = 'other' }\n-- other:a.wesl\nconst k = 4;",

	"an unset flag":            "-- m.wgsl\n@if(A) const n = 1; @else const n = 7;" + showN,
	"the first that holds":     "-- m.wesl\n@if(A) const n = 1; @elif(B && !(A || C)) const n = 7; @elif(B) const n = 2; @else const n = 3;" + showN + "\n-- define A=false\n-- define B",
	"a number as a flag":       "-- m.wesl\n@if(N) const n = constants::N + 7;" + showN + "\n-- define N=0",
	"constants beside its own": "-- m.wesl\nimport constants::K; const constants = 1; const n = K + constants::J + constants;" + showN + "\n-- define K=8\n-- define J=-2i",
	"groups":                   "-- m.wesl\n@if(!A) { @if(B) { import package::a::k; } @else { const k = 1; } const n = k; } @else { const n = no; }" + showN + "\n-- a.wesl\nconst k = 7;\n-- define B",
	"a condition in a module":  "-- m.wesl\nimport package::a::S; const n = S(7).x;" + showN + "\n-- a.wesl\nstruct S { @size(none::k) @if(A) y: none::T, @else x: u32 }",
}

func TestEachWayToImportFindsSeven(t *testing.T) {
	for name, text := range sevens {
		t.Run(name, func(t *testing.T) {
			module := compileProject(t, text, nil)
			assert.Equal(t, uint32(7), module.WorkgroupSize[0])
		})
	}
}

func TestWhatAConditionLeavesOutLeavesNoTrace(t *testing.T) {
	const frame = `@group(0) @binding(0) var<storage, read_write> o: array<u32>; const k = 1u;
		fn f(%s) -> u32 { return a + k; }
		@compute @workgroup_size(1) fn main() { var x = o[0]; let p = &x; %s o[1] = f(x); }`
	with, err := spirv.Compile(fmt.Sprintf(frame, "@if(A) k: u32, a: u32, @if(A) a: f32", `
		@if(A) let k = 2u; @else (*p) += k;
		@if(A) { let y = 1; let y = none(); } @elif(!A) if x > 1 { x++; } @else x--;
		switch x { @if(A) default { x = 1; } case 1 { x = 4; } @if(!A) default {} }
		loop { @if(A) continuing { x = 9; } @else continuing { x += 2; @if(!A) break if x > 9; @if(A) x = 0; } }`), spirv.Options{})
	require.NoError(t, err)
	without, err := spirv.Compile(fmt.Sprintf(frame, "a: u32", `(*p) += k; if x > 1 { x++; }
		switch x { case 1 { x = 4; } default {} } loop { continuing { x += 2; break if x > 9; } }`), spirv.Options{})
	require.NoError(t, err)
	assert.Equal(t, without.Code, with.Code)
}

func TestImportMistakesAreNamedWhereTheyAre(t *testing.T) {
	const useN = "import package::a::n;\nconst k = n;"
	for text, want := range map[string]string{
		"-- m.wesl\n" + useN: `m.wesl:1:20: error: cannot find package::a::n: there is no a.wesl or .wgsl; the package's root is "."`,
		"-- m.wesl\n" + useN + "\n-- a.wesl\nconst N = 1;":                 `m.wesl:1:20: error: a.wesl does not declare 'n' (did you mean "N"?)`,
		"-- m.wesl\n" + useN + "\n-- a.wesl\n@if(A) const n = 1;":          "a.wesl does not declare 'n': a condition leaves it out",
		"-- m.wesl\n" + useN + "\n-- a.wesl\nimport package::b::n;":        "a.wesl only imports 'n'",
		"-- m.wesl\n" + useN + "\n-- a.wesl\n\nconst n = 1 +;":             "a.wesl:2:14: error: expected an expression, found ';'\nconst n = 1 +;\n             ^",
		"-- m.wesl\n" + useN + "\n-- a.wesl\nconst n = k;":                 "a.wesl:1:11: error: 'k' is not declared in this file; import it",
		"-- m.wesl\n" + useN + "\n-- a.wesl\nconst n = super::m::k;":       "depends on itself",
		"-- m.wesl\n" + useN + "\n-- a.wesl\nconst n=1; const n=2;":        "a.wesl:1:18: error: 'n' is already declared",
		"-- m.wesl\n" + useN + "\n-- a.wesl\nconst n=1; const_assert n>1;": "a.wesl:1:25: error: this const_assert is false",
		"-- m.wesl\n" + useN + "\n-- a.wesl/x":                             "cannot import a.wesl: it is not a plain file",
		"-- m.wesl\n" + useN + "\n-- a/n.wesl":                             "package::a::n is a module",
		"-- m.wesl\n" + useN + "\nconst n = 1;":                            "m.wesl:1:20: error: 'n' is both imported and declared",
		"-- m.wesl\nimport a::n; import b::n;":                             "m.wesl:1:24: error: 'n' is imported twice",
		"-- m.wesl\nconst a = 1; const k = a::n;\n-- a:n.wesl":             "m.wesl:1:24: error: the constant 'a' is not a module",
		"-- m.wesl\nconst k = noise::n;":                                   "m.wesl:1:11: error: there is no package 'noise'; supply it with --package noise=DIR",
		"-- m.wesl\nconst k = p::a::n;\n-- p:a.wesl\nconst n = 1 + true;":  "p/a.wesl:1:11: error",
		"-- m.wesl\nconst k = constants::N;":                               "constants::N has no value; give it one with --define N=VALUE",
		"-- m.wesl\nconst k = constants::N;\n-- define N=010":              "<define N>:1:11: error",
		"-- m.wesl\n-- define N=1; fn f() {}":                              "the define N: \"1; fn f() {}\" is not a finite number",
		"-- m.wesl\n-- define a-b":                                         `"a-b" cannot be the name of a define`,
		"-- m.wesl\n-- super:a.wesl":                                       `"super" cannot be the name of a package`,
		"-- m.wesl\nenable f16; import a::b;":                              "m.wesl:1:13: error: 'import' must come before all directives",
		"-- m.wesl\nimport a::super::b;":                                   "'super' can only be at the start of a path",
		"-- m.wesl\n@if(A) const a = 1; const b = 1; @else const c = 1;":   "m.wesl:1:34: error: @elif and @else must directly follow",
		"-- m.wesl\n@if(A) @if(B) const a = 1;":                            "join the two with &&",
		"-- m.wesl\n@if(A == 1) const a = 1;":                              "m.wesl:1:5: error: a condition is made only of flags",
		"-- m.wesl\nfn f() @if(A) {}":                                      "a condition cannot go here",
		"-- m.wesl\n@if(A) { const a = ; }":                                "m.wesl:1:20: error: expected an expression",
		"-- m.wesl\nfn f() { @if(!A) { let a = 1; } _ = a; }":              "'a' is not declared in this scope",

		"-- x/m.wesl\nconst k = super::super::a::n;\n-- a.wesl\nconst n = 1;":               "'super' leaves the package's root",
		"-- x/m.wesl\n" + useN + "\n-- x/a.wesl -> ../a.wesl\n-- a.wesl\nconst n = 1;":      "cannot import x/a.wesl: it is reached by a link that is absolute or leaves",
		"-- x/m.wesl\nconst k = package::up::a::n;\n-- x/up -> ..\n-- a.wesl\nconst n = 1;": "leaves the package's root",
		"-- m.wesl\n" + useN + "\n-- a.wesl -> /a.wesl":                                     "absolute",
		"-- m.wesl\n" + useN + "\n-- a.wesl -> a.wesl":                                      "go round in a circle",
		"-- m.wesl\n" + useN + "\n-- wesl.toml\n[package":                                   "wesl.toml: toml: line 1",
		"-- m.wesl\n" + useN + "\n-- wesl.toml":                                             `wesl.toml: there is no folder "shaders" to be its root`,
		"-- m.wesl\n" + useN + "\n-- wesl.toml\nroot = '..'":                                `there is no folder ".."`,
		"-- m.wesl\n" + useN + "\n-- wesl.toml\nroot = '/etc'":                              "its paths must be relative",
		"-- m.wesl\n" + useN + "\n-- wesl.toml\nroot = '.'\nexclude = ['a.*']\n-- a.wesl":   "the include and exclude lists of wesl.toml leave out a.wesl",
		"-- m.wesl\nconst k = super::a;\n-- wesl.toml\n-- shaders/a.wesl":                   "this file is outside the root",
	} {
		_, err := spirv.Check(project(text))
		assert.ErrorAs(t, err, new(*spirv.Error), text)
		assert.ErrorContains(t, err, want, text)
	}
	_, err := spirv.Check(useN, spirv.Options{})
	assert.ErrorContains(t, err, "compile it with CompileFS")
}

func TestManyRepeatedDeclarationsAreRefused(t *testing.T) {
	_, err := spirv.Check(strings.Repeat("var<private> a = 1;", 30), spirv.Options{})
	assert.ErrorContains(t, err, "'a' is already declared")
}

func TestHostsKnowClashingNamesByTheirPaths(t *testing.T) {
	const member = "struct S { x: u32 } @group(0) @binding(%d) var<storage> data: S; override gain = 1u; fn f() -> u32 { return data.x * gain; }"
	module := compileProject(t, `-- m.wesl
		import package::c::{out as renamed, width};
		override gain = 1u;
		@compute @workgroup_size(width, gain, p::gain) fn main() { renamed = package::a::f() + p::f(); }
-- a.wesl
`+fmt.Sprintf(member, 0)+"\n-- p:package.wesl\n"+fmt.Sprintf(member, 1)+`
-- c.wesl
		@group(0) @binding(2) var<storage, read_write> out: u32;
		@group(0) @binding(3) var<storage> unused: u32;
		override width: u32;`,
		func(o *spirv.Options) { o.Constants = map[string]float64{"width": 2, "gain": 3, "p::gain": 4} })
	types := map[string]string{}
	for _, binding := range module.Bindings {
		types[binding.Name] = binding.Type.Name
	}
	assert.Equal(t, map[string]string{"out": "u32", "package::a::data": "package::a::S", "p::data": "p::S"}, types)
	assert.Equal(t, [3]uint32{2, 3, 4}, module.WorkgroupSize)
}

func TestAFolderWithTwoNamesIsOnePackage(t *testing.T) {
	root := &fstest.MapFS{"a.wesl": {Data: []byte("@group(0) @binding(0) var<storage, read_write> o: u32;")}}
	module, err := spirv.Compile("@compute @workgroup_size(1) fn main() { package::a::o = own::a::o + 1; }",
		spirv.Options{Root: root, Packages: map[string]fs.FS{"own": root}})
	require.NoError(t, err)
	assert.Len(t, module.Bindings, 1)
}

func TestAShaderInsideASuppliedPackageMayHaveItsRoot(t *testing.T) {
	const shader = "@compute @workgroup_size(package::sizes::n) fn main() { crate::data::o = package::data::o + 1; }"
	const crate = "\n-- crate:deep/main.wesl\n" + shader + `
-- crate:sizes.wesl
		const n = 7;
-- crate:data.wesl
		@group(0) @binding(0) var<storage, read_write> o: u32;`
	module := compileProject(t, "-- src/deep/main.wesl\n"+shader+crate, nil)
	assert.EqualValues(t, 7, module.WorkgroupSize[0])
	assert.Len(t, module.Bindings, 1)

	const siblings = "\n-- src/deep/sizes.wesl\nconst n = 3;\n-- src/deep/data.wesl\nconst o = 0u;"
	module = compileProject(t, "-- src/deep/main.wesl\n"+shader+crate+siblings, nil)
	assert.EqualValues(t, 3, module.WorkgroupSize[0], "its own folder comes first")

	_, err := spirv.Compile(project("-- src/deep/main.wesl\n// another file\n" + shader + crate))
	assert.ErrorContains(t, err, "there is no src/deep/sizes.wesl")
}

func TestAShaderThatItsModulesImportIsLinkedOnce(t *testing.T) {
	for _, name := range []string{"m.wesl", "m.wgsl"} {
		module := compileProject(t, "-- "+name+`
			@group(0) @binding(0) var<storage, read_write> o: u32;
			@compute @workgroup_size(1) fn main() { o = package::a::f(); }
-- a.wesl
			fn f() -> u32 { return package::m::o + 1; }`, nil)
		assert.Len(t, module.Bindings, 1, name)
	}
}

func TestADiagnosticDirectiveIsForItsOwnFile(t *testing.T) {
	const sum = "fn f(i: u32) { if i > 0 { _ = subgroupAdd(i); } }"
	module := compileProject(t, `-- m.wesl
		@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) { package::quiet::f(i); package::loud::f(i); }
-- quiet.wesl
diagnostic(off, subgroup_uniformity);`+sum+"\n-- loud.wesl\n"+sum, nil)
	require.Len(t, module.Warnings, 1)
	assert.Equal(t, "loud.wesl", module.Warnings[0].File)
}

func TestTrapsNameTheTrueFile(t *testing.T) {
	module := compileProject(t, `-- x/m.wesl
@compute @workgroup_size(1) fn main() { trap("own", p::a::f()); }
-- p:a.wesl
fn f() -> u32 {
    trap("imported", 0);
# 40 "dir\\from cpp.tmpl" 1 3

  trap("marked", 0);
  #line 7
trap("same file", 0);
    return 1;
}`, nil)
	places := map[string]trapsidecar.Site{}
	for _, site := range module.TrapSites {
		places[site.Tag] = trapsidecar.Site{File: site.File, Line: site.Line, Column: site.Column}
	}
	assert.Equal(t, map[string]trapsidecar.Site{
		"own":       {File: "x/m.wesl", Line: 1, Column: 41},
		"imported":  {File: "p/a.wesl", Line: 2, Column: 5},
		"marked":    {File: `dir\from cpp.tmpl`, Line: 41, Column: 3},
		"same file": {File: `dir\from cpp.tmpl`, Line: 7, Column: 1},
	}, places)
}

func TestOnlyALineMarkerMayStartWithAHash(t *testing.T) {
	_, err := spirv.Check("# 0 \"a.wgsl\"\r\n# 1 \"b.tmpl\" 1\r\nconst a = no;", spirv.Options{})
	assert.ErrorContains(t, err, "b.tmpl:1:11: error")
	for _, source := range []string{"#define A 1", "const a = 1; # 1 \"a\"", "# 1 a", "# 12345678901"} {
		_, err := spirv.Check(source, spirv.Options{})
		assert.ErrorContains(t, err, "run the file through cpp first", source)
	}
	_, err = spirv.Check("# 1 \"a.wgsl\"\n", spirv.Options{Strict: true})
	assert.ErrorContains(t, err, "unexpected '#'")
}

func TestStrictModeTakesWESLOnlyFromAWESLFile(t *testing.T) {
	for _, source := range []string{"import a::b;", "@if(A) const a = 1;", "const a = constants::A;"} {
		options := spirv.Options{Strict: true, Defines: map[string]string{"A": ""}}
		_, err := spirv.Check(source, options)
		assert.ErrorContains(t, err, "is WESL and not WGSL", source)
		options.File = "a.wesl"
		_, err = spirv.Check(source, options)
		assert.NoError(t, err, source)
	}
}

// savedBundle is in artifacts and generated code, so it must compile for ever.
const savedBundle = `#wesl-bundle 1
#define "K" "3"
#dependency "package" "p" "p"
#module "package" "m" "m.wesl" 2
const n = p::a::k + super::b::k;
@compute @workgroup_size(n) fn f(){}
#module "p" "a" "p/a.wesl" 1
const k = constants::K;
#module "package" "b" "b.wgsl" 1
const k = 4;
`

func TestTheBundleFormat(t *testing.T) {
	linked, err := spirv.Link(project("-- m.wesl\nconst n = p::a::k + super::b::k;\r\n@compute @workgroup_size(n) fn f(){}" +
		"\n-- p:a.wesl\nconst k = constants::K;\n-- b.wgsl\nconst k = 4;\n\n-- c.wesl\n-- define K=3\n-- define UNUSED"))
	require.NoError(t, err)
	assert.Equal(t, savedBundle, linked)

	onWindows := strings.ReplaceAll(savedBundle, "\n", "\r\n")
	inUTF16 := "\xff\xfe" + strings.Join(strings.Split(onWindows, ""), "\x00") + "\x00"
	for _, saved := range []string{savedBundle, strings.TrimSpace(savedBundle), onWindows, "\ufeff" + onWindows, inUTF16} {
		module, err := spirv.Compile(saved, spirv.Options{})
		require.NoError(t, err, "%q", saved)
		assert.Equal(t, uint32(7), module.WorkgroupSize[0])
	}

	for _, damaged := range []string{
		savedBundle[:99], strings.Replace(savedBundle, "= 4", "=\n4", 1), strings.Replace(savedBundle, "const k = constants::K;\n", "", 1),
		strings.Replace(savedBundle, `wgsl" 1`, `wgsl" -1`, 1), strings.Replace(savedBundle, `wgsl" 1`, `wgsl" 999999999999`, 1),
	} {
		_, err := spirv.Check(damaged, spirv.Options{})
		assert.ErrorContains(t, err, "is damaged")
	}
	_, err = spirv.Check(strings.Replace(savedBundle, "1", "2", 1), spirv.Options{})
	assert.ErrorContains(t, err, "upgrade vkcompute")

	const alone = "const a = 1; // @if(B) a::b"
	linked, err = spirv.Link(project("-- m.wesl\n" + alone + "\n-- define B"))
	require.NoError(t, err)
	assert.Equal(t, alone, linked)
}

// Generated Go types suit one choice of defines, so a later one must neither act nor be dropped in silence.
func TestLinkingFixesTheDefines(t *testing.T) {
	for _, test := range []struct{ source, later, want string }{
		{"@if(A) const a = 1; @if(A) const b = 1;", "A", "A was unset when this shader was linked, so it cannot be true now"},
		{"@ /**/ if(A) const a = 1;", "A=1", "A was unset"},
		{"@if(A) const a = 1;\n-- define A", "A=false", "A was true"},
		{"const a = package::a::k;\n-- a.wesl\nconst k = constants::A;\n-- define A=1", "A=2", "A was 1"},
		{"@if(A) const a = 1;", "A=false", ""},
		{"@if(A) const a = 1;\n-- define A=true", "A", ""},
		{"@if(A) const a = 1;", "UNREAD", ""},
	} {
		linked, err := spirv.Link(project("-- m.wesl\n" + test.source))
		require.NoError(t, err)
		_, later := project("-- define " + test.later)
		_, checkErr := spirv.Check(linked, later)
		_, linkErr := spirv.Link(linked, later) // as a device does
		for _, err := range []error{checkErr, linkErr} {
			if test.want == "" {
				assert.NoError(t, err, test.source)
			} else if assert.ErrorContains(t, err, test.want) {
				assert.Equal(t, 1, strings.Count(err.Error(), "error: "))
			}
		}
	}
}

// chainOfModules has a shader that reaches each module through the one before, and each of those a common one.
func chainOfModules(count int) string {
	var text strings.Builder
	text.WriteString("-- m.wesl\n@group(0) @binding(0) var<storage, read_write> o: f32;\n@compute @workgroup_size(1) fn main() { o = package::m0::f(o); }")
	for i := range count {
		fmt.Fprintf(&text, "\n-- m%d.wesl\nimport package::{common::scale, m%d::f as next};\nstruct S { x: f32 }\n"+
			"fn f(x: f32) -> f32 { @if(A) return x; @else return next(S(x).x * scale + %[1]d); }", i, i+1)
	}
	fmt.Fprintf(&text, "\n-- m%d.wesl\nfn f(x: f32) -> f32 { return x; }\n-- common.wesl\nconst scale = 2.0;", count)
	return text.String()
}

func TestHugeModuleGraphsAreRefused(t *testing.T) {
	const descends = "m.wesl\nconst n = super::d::m::n;\n"
	var deep string
	for depth := range 70 {
		deep += "-- " + strings.Repeat("d/", depth) + descends
	}
	var packages string
	for i := range 257 {
		packages += fmt.Sprintf("-- p%d/a.wesl\nconst n = next::a::n;\n-- p%[1]d/wesl.toml\nroot = '.'\ndependencies.next.path = '../p%d'\n", i, i+1)
	}
	for want, text := range map[string]string{
		"more than the limit of 256 packages":  packages,
		"more than the limit of 4096 files":    chainOfModules(4096),
		"more than the limit of 64 segments":   "-- m.wesl\nimport " + strings.Repeat("a::{", 1000),
		"deeper in its package than the limit": deep,
		"links that go round in a circle":      "-- " + descends + "-- d -> .",
		"the limit is 32 MiB":                  "-- m.wesl\nconst n = package::a::n;\n-- a.wesl\nconst n = package::b::n;" + strings.Repeat(" ", 17<<20) + "\n-- b.wesl -> a.wesl",
	} {
		source, options := project(text)
		options.Root = plainFiles{options.Root.(fstest.MapFS)}
		_, err := spirv.Check(source, options)
		assert.ErrorContains(t, err, want)
	}
}

// plainFiles spares a MapFS the search of all its files for each one that it lacks.
type plainFiles struct{ fstest.MapFS }

func (f plainFiles) Lstat(name string) (fs.FileInfo, error) {
	if f.MapFS[name] == nil && len(path.Ext(name)) > 1 {
		return nil, fs.ErrNotExist
	}
	return f.MapFS.Lstat(name)
}

// BenchmarkModules shows that the time for each module does not grow with their number.
func BenchmarkModules(b *testing.B) {
	defer selfcheck.IR.Store(selfcheck.IR.Swap(false))
	for _, count := range []int{20, 200, 2000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			source, options := project(chainOfModules(count))
			options.Root = plainFiles{options.Root.(fstest.MapFS)}
			for b.Loop() {
				if _, err := spirv.Compile(source, options); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/module")
		})
	}
}
