package vkcompute_test

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv"
)

// documented has the manual, and the examples that tests run.
//
//go:embed docs/*.md *example_test.go imports_test.go */*example_test.go tests/*/example_test.go
//go:embed examples/bounce/main.go examples/resize/main.go
var documented embed.FS

// commented has the files whose doc comments quote those examples.
//
//go:embed doc.go batch.go recording.go
var commented embed.FS

// Each block of Go on any page, or in those comments, is a part of an example. tests/cli runs the shaders and the commands.
func TestTheManualQuotesExamplesThatRun(t *testing.T) {
	var examples strings.Builder
	pages := map[string]string{}
	require.NoError(t, fs.WalkDir(documented, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := documented.ReadFile(name)
		flat := strings.Join(strings.Fields(string(text)), " ")
		if path.Ext(name) == ".md" {
			pages[name] = flat
		} else {
			examples.WriteString(flat)
		}
		return err
	}))
	goBlock, quoted := regexp.MustCompile("```go (.*?) ```"), 0
	for name, page := range pages {
		for _, block := range goBlock.FindAllStringSubmatch(page, -1) {
			quoted++
			assert.True(t, strings.Contains(examples.String(), block[1]), "no example holds this block of %s: %s", name, block[1])
		}
	}
	require.NotZero(t, quoted)

	files, err := fs.Glob(commented, "*.go")
	require.NoError(t, err)
	for _, name := range files {
		source, err := commented.ReadFile(name)
		require.NoError(t, err)
		blocks := regexp.MustCompile(`(?m)(^//\t.*\n)+`).FindAllString(string(source), -1)
		require.NotEmpty(t, blocks, name)
		for _, block := range blocks {
			flat := strings.Join(strings.Fields(strings.ReplaceAll(block, "//\t", "")), " ")
			assert.True(t, strings.Contains(examples.String(), flat), "no example holds this block of %s: %s", name, flat)
		}
	}

	message := regexp.MustCompile("```text (.*?) ```").FindStringSubmatch(pages["docs/kernels.md"])
	require.NotNil(t, message)
	uncommented := strings.ReplaceAll(examples.String(), " // ", " ")
	assert.True(t, strings.Contains(uncommented, "Output: "+message[1]), "no example prints: %s", message[1])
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
