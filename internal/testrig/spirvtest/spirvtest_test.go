package spirvtest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// emptyKernel returns a valid module whose workgroup has the given width.
func emptyKernel(width uint32) []uint32 {
	const main = 'm' | 'a'<<8 | 'i'<<16 | 'n'<<24
	return []uint32{
		0x07230203, 0x00010300, 0, 5, 0,
		2<<16 | 17, 1, // OpCapability Shader
		3<<16 | 14, 0, 1, // OpMemoryModel Logical GLSL450
		5<<16 | 15, 5, 3, main, 0, // OpEntryPoint GLCompute
		6<<16 | 16, 3, 17, width, 1, 1, // OpExecutionMode LocalSize
		2<<16 | 19, 1, // OpTypeVoid
		3<<16 | 33, 2, 1, // OpTypeFunction
		5<<16 | 54, 1, 3, 0, 2, // OpFunction
		2<<16 | 248, 4, // OpLabel
		1<<16 | 253, // OpReturn
		1<<16 | 56,  // OpFunctionEnd
	}
}

func TestInvalidCodeFailsEveryTime(t *testing.T) {
	if os.Getenv(SpoolVariable) != "" {
		t.Skip("validation is deferred until after this run")
	}
	code := emptyKernel(1)
	Validate(t, code)
	withoutReturn := slices.Delete(code, len(code)-2, len(code)-1)
	for range 2 {
		require.ErrorContains(t, Check(withoutReturn), "error")
	}
}

func TestMissingValidatorIsNamedAndPassesAreRemembered(t *testing.T) {
	Validate(t, emptyKernel(2))
	t.Setenv(SpoolVariable, "")
	t.Setenv("PATH", "")
	require.NoError(t, Check(emptyKernel(2)))
	require.ErrorContains(t, Check(emptyKernel(3)), "apt-get install spirv-tools")
}

func TestSpoolKeepsTheModule(t *testing.T) {
	folder := t.TempDir()
	t.Setenv(SpoolVariable, folder)
	t.Cleanup(passed.Clear)
	Validate(t, emptyKernel(4))
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, files, 1)
	kept, err := os.ReadFile(filepath.Join(folder, files[0].Name()))
	require.NoError(t, err)
	require.Equal(t, Bytes(emptyKernel(4)), kept)
}
