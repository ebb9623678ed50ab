// Package spirvtest checks SPIR-V with Khronos's validator, spirv-val.
//
// A test under Wine cannot start the host's spirv-val. When the environment variable [SpoolVariable] names a folder,
// modules are written there instead, and whoever set it validates them afterwards, as scripts/test-windows does.
//
// Debian 12's spirv-val is older than cooperative matrices, so a module that has them passes unchecked there and under
// Wine. scripts/on-driver mesa26 brings a recent one.
package spirvtest

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vkcompute/vkcompute/internal/selfcheck"
	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/tile"
)

// SpoolVariable names the environment variable that defers validation.
const SpoolVariable = "VKC_TEST_SPIRV_SPOOL"

// A test that checks the compiler's output has the compiler check its own steps too.
func init() { selfcheck.IR.Store(true) }

// passed holds the digests of the modules that this process need not check again.
var passed sync.Map

// Validate fails the test unless code is valid for Vulkan 1.1.
func Validate(t testing.TB, code []uint32) {
	t.Helper()
	if err := Check(code); err != nil {
		t.Fatal(err)
	}
}

// Check returns the validator's complaint, or nil if code is valid for Vulkan 1.1.
func Check(code []uint32) error {
	module := Bytes(code)
	digest := sha256.Sum256(module)
	if _, ok := passed.Load(digest); ok {
		return nil
	}
	var err error
	switch folder := os.Getenv(SpoolVariable); {
	case tile.UsedBy(code) && (folder != "" || !KnowsMatrices()):
	case folder != "":
		err = spool(folder, digest, module, layoutFlags(code))
	default:
		err = runValidator(module, layoutFlags(code))
	}
	if err == nil {
		passed.Store(digest, nil)
	}
	return err
}

// KnowsMatrices reports whether spirv-val is recent enough to judge cooperative matrices, of bf16 too.
var KnowsMatrices = sync.OnceValue(func() bool {
	probe := slices.Concat([]uint32{spv.Magic, spv.Version13, 0, 1, 0}, spirvcode.New(spv.OpCapability, uint32(spv.CapBFloat16CooperativeMatrix)))
	err := runValidator(Bytes(probe), nil) // it is incomplete in any case
	return err == nil || !strings.Contains(err.Error(), "Invalid capability")
})

// Bytes returns code as the contents of a .spv file.
func Bytes(code []uint32) []byte {
	module := make([]byte, 0, 4*len(code))
	for _, word := range code {
		module = binary.LittleEndian.AppendUint32(module, word)
	}
	return module
}

// WithString gives a copy of code with one more OpString, after its execution modes.
func WithString(code []uint32, text string) []uint32 {
	operands := []uint32{code[spirvcode.BoundWord]}
	for rest := []byte(text + "\x00\x00\x00\x00"); len(rest) >= 4; rest = rest[4:] {
		operands = append(operands, binary.LittleEndian.Uint32(rest))
	}
	at, end := spirvcode.HeaderWords, spirvcode.HeaderWords
	for in := range spirvcode.Globals(code) {
		if end += len(in); in.Op() == spv.OpExecutionMode {
			at = end
		}
	}
	code = slices.Concat(code[:at], spirvcode.New(spv.OpString, operands...), code[at:])
	code[spirvcode.BoundWord]++
	return code
}

// layoutFlags allows another compiler's module the block layout that a device is asked for. Ours, whose header names
// no tool, must keep to the one that every device has.
func layoutFlags(code []uint32) []string {
	const generatorWord = 2
	if len(code) < spirvcode.HeaderWords || code[generatorWord]>>16 == 0 {
		return nil
	}
	return map[spirvcode.Layout][]string{
		spirvcode.StandardUniformLayout: {"--uniform-buffer-standard-layout"}, spirvcode.ScalarLayout: {"--scalar-block-layout"},
	}[spirvcode.LayoutOf(code)]
}

// spool ends the file's name with the flags.
func spool(folder string, digest [sha256.Size]byte, module []byte, flags []string) error {
	file, err := os.CreateTemp(folder, fmt.Sprintf("%x-*%s.spv", digest[:8], strings.Join(flags, "")))
	if err != nil {
		return err
	}
	_, err = file.Write(module)
	return errors.Join(err, file.Close())
}

func runValidator(module []byte, flags []string) error {
	validator := exec.Command("spirv-val", append(flags, "--target-env", "vulkan1.1", "-")...)
	validator.Stdin = bytes.NewReader(module)
	output, err := validator.CombinedOutput()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("spirv-val is not on PATH. Fix: apt-get install spirv-tools, or install the Vulkan SDK")
	case err != nil:
		return fmt.Errorf("spirv-val: %w\n%s", err, output)
	}
	return nil
}
