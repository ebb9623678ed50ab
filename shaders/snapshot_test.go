//go:build !windows

package shaders_test

import (
	"bytes"
	"embed"
	"flag"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
)

//go:embed testdata/snapshots
var snapshotFiles embed.FS

var updateSnapshots = flag.Bool("update-snapshots", false, "rewrite testdata/snapshots from the compiler's output")

func spirvTool(t *testing.T, input []byte, command ...string) []byte {
	tool := exec.Command(command[0], command[1:]...)
	tool.Stdin = bytes.NewReader(input)
	output, err := tool.Output()
	require.NoError(t, err, "%s is in the package spirv-tools: sudo apt-get install spirv-tools", command[0])
	return output
}

func TestSnapshots(t *testing.T) {
	for name, options := range map[string]spirv.Options{
		"guards":  {},
		"reduce":  {},
		"checked": {File: "checked.wgsl", Checked: true},
	} {
		stem := path.Join("testdata/snapshots", name)
		source, err := snapshotFiles.ReadFile(stem + ".wgsl")
		require.NoError(t, err)
		module, err := spirv.Compile(string(source), options)
		require.NoError(t, err)
		spirvtest.Validate(t, module.Code)
		got := spirvTool(t, spirvtest.Bytes(module.Code), "spirv-dis", "--no-header", "-")
		if *updateSnapshots {
			require.NoError(t, os.WriteFile(stem+".spvasm", got, 0o644))
			continue
		}
		want, err := snapshotFiles.ReadFile(stem + ".spvasm")
		require.NoError(t, err)
		// Releases of the tools print differently, so both texts go through this one's.
		reprint := func(text []byte) []string {
			binary := spirvTool(t, text, "spirv-as", "--target-env", "vulkan1.1", "-o", "-", "-")
			return strings.Split(string(spirvTool(t, binary, "spirv-dis", "--no-header", "-")), "\n")
		}
		assert.Equal(t, reprint(want), reprint(got), "if the change is right, run go test ./shaders -run Snapshots -update-snapshots")
	}
}
