package vkcompute_test

import (
	"embed"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

//go:embed docs/semantics.md docs/imports.md example_test.go imports_test.go resident/example_test.go readback/example_test.go
//go:embed docs/gen.md examples/bounce/main.go
var documented embed.FS

func TestTheManualQuotesExamplesThatRun(t *testing.T) {
	flat := func(name string) string {
		text, err := documented.ReadFile(name)
		require.NoError(t, err)
		return strings.Join(strings.Fields(string(text)), " ")
	}
	examples := flat("example_test.go") + flat("imports_test.go") + flat("resident/example_test.go") + flat("readback/example_test.go") +
		flat("examples/bounce/main.go")
	blocks := regexp.MustCompile("```go (.*?) ```").FindAllStringSubmatch(flat("docs/semantics.md")+flat("docs/imports.md")+flat("docs/gen.md"), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		require.True(t, strings.Contains(examples, block[1]), "no example holds: %s", block[1])
	}
}
