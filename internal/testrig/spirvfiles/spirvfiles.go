// Package spirvfiles holds small modules that other compilers made from our own sources, for tests of loading.
// testdata/build makes them again.
package spirvfiles

import (
	"embed"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Files has the modules, and case files that run them, under testdata.
//
//go:embed testdata/*.spv testdata/*.jsonl
var Files embed.FS

// Read returns the module of a name.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	code, err := Files.ReadFile("testdata/" + name + ".spv")
	require.NoError(t, err)
	return code
}

// Names lists the modules.
func Names(t testing.TB) (names []string) {
	paths, err := fs.Glob(Files, "testdata/*.spv")
	require.NoError(t, err)
	for _, path := range paths {
		names = append(names, strings.TrimSuffix(strings.TrimPrefix(path, "testdata/"), ".spv"))
	}
	return names
}
