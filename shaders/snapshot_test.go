package shaders_test

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
)

//go:embed testdata/snapshots
var snapshotFiles embed.FS

var updateSnapshots = flag.Bool("update-snapshots", false, "rewrite testdata/snapshots from the compiler's output")

// A snapshot is a disassembly below the digest of its binary. The digest decides, so that the test passes without
// spirv-dis and with any release of it.
func TestSnapshots(t *testing.T) {
	for name, options := range map[string]spirv.Options{
		"guards":   {},
		"reduce":   {},
		"matrices": {},
		"checked":  {File: "checked.wgsl", Checked: true},
	} {
		stem := path.Join("testdata/snapshots", name)
		source, err := snapshotFiles.ReadFile(stem + ".wgsl")
		require.NoError(t, err)
		want, err := snapshotFiles.ReadFile(stem + ".spvasm")
		require.NoError(t, err)
		module, err := spirv.Compile(string(source), options)
		require.NoError(t, err)
		spirvtest.Validate(t, module.Code)
		binary := spirvtest.Bytes(module.Code)
		digest := fmt.Sprintf("; SHA-256 %x", sha256.Sum256(binary))
		if bytes.HasPrefix(want, []byte(digest)) {
			continue
		}

		disassembler := exec.Command("spirv-dis", "--no-header", "-")
		disassembler.Stdin = bytes.NewReader(binary)
		text, err := disassembler.Output()
		require.NoError(t, err, "%s has changed. To see how: sudo apt-get install spirv-tools", name)
		if got := digest + "\n" + string(text); *updateSnapshots {
			require.NoError(t, os.WriteFile(stem+".spvasm", []byte(got), 0o644))
		} else {
			assert.Equal(t, string(want), got, "if the change is right, run go test ./shaders -run Snapshots -update-snapshots")
		}
	}
}
