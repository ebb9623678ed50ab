//go:build !windows

package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func contentsOf(t *testing.T, path string) string {
	contents, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(contents)
}

// generateOver runs vkc gen in folder, and gives the flag with which the go tool takes the result for the file output.
func generateOver(t *testing.T, folder, arguments, output string) (flag string) {
	generated, overlay := filepath.Join(t.TempDir(), "generated.go"), filepath.Join(t.TempDir(), "overlay.json")
	require.Empty(t, shell(t, folder, fmt.Sprintf("vkc gen %s -o '%s'", arguments, generated)))
	replacements, err := json.Marshal(map[string]any{"Replace": map[string]string{output: generated}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(overlay, replacements, 0o666))
	return fmt.Sprintf("-overlay '%s'", overlay)
}

// testGeneratedProgram runs the tests in testdata/program.
func testGeneratedProgram(t *testing.T) {
	const folder = "testdata/program"
	overlay := generateOver(t, folder, "'*.wgsl' spaced.spv --package program --set fixed=0xfffffffffffffffd --set 7=false"+
		" --package maths=vendored --define SCALE --define BY=60", "shaders_wgsl.go")
	assert.Regexp(t, `^PASS\nok .*\n$`, shell(t, folder, "go test -count=1 -vet=all "+overlay))
}

// testReleasedProgramRegenerates builds a program that was written for the last release's output against today's.
func testReleasedProgramRegenerates(t *testing.T) {
	const folder = "../compat"
	overlay := generateOver(t, folder, "testdata/scale.wgsl --package generated", "generated/scale_wgsl.go")
	assert.Empty(t, shell(t, folder, "go vet "+overlay))
}

// testExamplesAreFresh follows each example's go:generate line in a copy of its folder.
func testExamplesAreFresh(t *testing.T) {
	outputs, err := filepath.Glob("../../examples/*/*_wgsl.go")
	require.NoError(t, err)
	require.NotEmpty(t, outputs)
	for _, output := range outputs {
		example, copied := filepath.Dir(output), t.TempDir()
		require.NoError(t, os.CopyFS(copied, os.DirFS(example)))
		fresh := filepath.Join(copied, filepath.Base(output))
		require.NoError(t, os.Remove(fresh))
		line := regexp.MustCompile(`(?m)^//go:generate .*/cmd/(vkc gen .*)`).FindStringSubmatch(contentsOf(t, filepath.Join(example, "main.go")))
		require.NotNil(t, line, example)
		require.Empty(t, shell(t, copied, "set -f; GOFILE=main.go "+line[1]))
		assert.Equal(t, contentsOf(t, fresh), contentsOf(t, output), "run: go generate ./examples/...")
	}
}
