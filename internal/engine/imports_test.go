package engine_test

import (
	"embed"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The parts, from the top down. Those after device are helpers that know nothing of the rest.
var parts = []string{"results", "submission", "printing", "admission", "profiling", "plan", "programs", "emptydraw", "resources", "device", "coord", "reuse"}

//go:embed */*.go
var sources embed.FS

func TestImportsPointDown(t *testing.T) {
	const prefix = "github.com/vkcompute/vkcompute/internal/engine"
	mustNotKnow := map[string][]string{"admission": {"plan", "programs"}, "plan": {"device"}}
	files, err := fs.Glob(sources, "*/*.go")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		source, err := sources.ReadFile(name)
		require.NoError(t, err)
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		require.NoError(t, err)
		part := path.Dir(name)
		require.Contains(t, parts, part)
		for _, spec := range file.Imports {
			if imported, within := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), prefix); within {
				imported = path.Base(imported)
				assert.Greater(t, slices.Index(parts, imported), slices.Index(parts, part), "%s imports %s", name, imported)
				assert.NotContains(t, mustNotKnow[part], imported, name)
			}
		}
	}
}
