package vkcompute_test

import (
	"embed"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv"
)

//go:embed docs/semantics.md docs/imports.md example_test.go imports_test.go resident/example_test.go readback/example_test.go
//go:embed docs/wgsl.md docs/gen.md examples/bounce/main.go examples/resize/main.go
//go:embed docs/devices.md devices_example_test.go
//go:embed docs/spirv.md tests/loading/example_test.go
//go:embed docs/matrices.md tests/matrices/example_test.go
//go:embed docs/kernels.md shaders/map_example_test.go shaders/warmup_example_test.go
//go:embed docs/profiling.md profile_example_test.go
//go:embed docs/textures.md texture_example_test.go
var documented embed.FS

func TestTheManualQuotesExamplesThatRun(t *testing.T) {
	flat := func(name string) string {
		text, err := documented.ReadFile(name)
		require.NoError(t, err)
		return strings.Join(strings.Fields(string(text)), " ")
	}
	examples := flat("example_test.go") + flat("profile_example_test.go") + flat("imports_test.go") + flat("resident/example_test.go") + flat("readback/example_test.go") +
		flat("examples/bounce/main.go") + flat("examples/resize/main.go") + flat("tests/loading/example_test.go") + flat("tests/matrices/example_test.go") +
		flat("devices_example_test.go") + flat("texture_example_test.go") + flat("shaders/map_example_test.go") + flat("shaders/warmup_example_test.go")
	blocks := regexp.MustCompile("```go (.*?) ```").FindAllStringSubmatch(flat("docs/semantics.md")+flat("docs/profiling.md")+flat("docs/imports.md")+flat("docs/gen.md")+flat("docs/devices.md")+flat("docs/spirv.md")+flat("docs/matrices.md")+flat("docs/kernels.md")+flat("docs/textures.md"), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		require.True(t, strings.Contains(examples, block[1]), "no example holds: %s", block[1])
	}
}

func TestTheManualListsTheCompilersDirectives(t *testing.T) {
	page, err := documented.ReadFile("docs/wgsl.md")
	require.NoError(t, err)
	firstColumn := func(heading string) (names []string) {
		_, section, _ := strings.Cut(string(page), "### "+heading)
		section, _, _ = strings.Cut(section, "\n#")
		for _, row := range regexp.MustCompile("(?m)^\\| `([^|]+)` \\|").FindAllStringSubmatch(section, -1) {
			names = append(names, strings.Split(row[1], "`, `")...)
		}
		require.NotEmpty(t, names, heading)
		return names
	}
	for _, directive := range []string{"enable", "requires"} {
		_, err := spirv.Check(directive+" zzzzzzzzzz;", spirv.Options{})
		require.Error(t, err)
		known := regexp.MustCompile("the known ones are (.*)").FindStringSubmatch(err.Error())
		require.NotNil(t, known, err)
		require.ElementsMatch(t, strings.Split(known[1], ", "), firstColumn("`"+directive+"`"), "docs/wgsl.md must list each %s name", directive)
	}
	for _, name := range firstColumn("What is missing") {
		_, err := spirv.Check("enable "+name+";", spirv.Options{})
		require.ErrorContains(t, err, "is not supported", "docs/wgsl.md lists %s as missing", name)
	}
}
