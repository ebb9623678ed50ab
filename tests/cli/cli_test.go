//go:build !windows

// Package cli tries vkc as a program: its manual, its help and the Go code that it writes. It needs the go tool.
package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shell runs a command line in dir, and gives what a terminal would show, with any exit status after it.
func shell(t *testing.T, dir, line string) string {
	command := exec.CommandContext(t.Context(), "sh", "-c", line)
	command.Dir = dir
	output, err := command.CombinedOutput()
	shown := regexp.MustCompile(`(?m)^vkc: note: running on a software device.*\n`).ReplaceAllString(string(output), "")
	if err != nil {
		shown += fmt.Sprintf("[%v]\n", err)
	}
	return shown
}

func TestVKC(t *testing.T) {
	bin, dir := t.TempDir(), t.TempDir()
	require.Empty(t, shell(t, ".", fmt.Sprintf("go build -o '%s' ../../cmd/vkc", bin)))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("VKC_CACHE_DIR", t.TempDir())

	followManual(t, "cli.md", dir) // the tests below use its files
	for _, page := range []string{"artifacts", "imports", "wgsl", "precision", "printing", "profiling", "debugging", "races"} {
		t.Run(page, func(t *testing.T) { followManual(t, page+".md", t.TempDir()) })
	}
	t.Run("spirv", func(t *testing.T) {
		const saved = "../../internal/testrig/spirvfiles/testdata"
		dir := t.TempDir()
		require.Empty(t, shell(t, saved, fmt.Sprintf("cp reverse.spv resize.spv '%s'", dir)))
		followManual(t, "spirv.md", dir)
		assert.Empty(t, shell(t, saved, fmt.Sprintf("diff reverse.comp '%s' && diff resize.comp '%[1]s'", dir)), "the listings are the modules' sources")
		assert.Equal(t, "shadow_sampler: 6 3\n", shell(t, saved, "vkc run fetching.spv --threads 1 --size shadow_sampler=2 --in labels=5,6 --size labels=2x1 --size shadow=3x1"),
			"samplers that nothing is sampled through need no flags")
		formatless := "vkc run storing-1.3.spv --groups 1 --size given=2x2 --size changed=2x2 --size counts=2 --size anyFormat=2x2"
		assert.Regexp(t, "--format anyFormat=FORMAT, with one of r8unorm, .* rgba32float, rgb10a2unorm", shell(t, saved, formatless), "bgra8unorm does not fit")
		shell(t, saved, fmt.Sprintf("%s --out anyFormat='%s/any.png'", formatless, dir))
		assert.FileExists(t, filepath.Join(dir, "any.png"), "an image file needs no format")
	})
	t.Run("help", func(t *testing.T) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "a.csv"), []byte("1\n2\n3\n"), 0o666))
		for _, command := range []string{"", "devices", "check", "compile", "run", "test", "gen"} {
			examples := regexp.MustCompile(`(?s)\nExamples?:\n(.*?)(\n\n|\n$)`).FindStringSubmatch(shell(t, dir, "vkc help "+command))
			require.NotNil(t, examples, command)
			for line := range strings.Lines(examples[1]) {
				assert.NotContains(t, shell(t, dir, line), "[exit status", line)
			}
		}
	})
	t.Run("files of the last release", func(t *testing.T) {
		const saved, inputs = "../compat/testdata", " --in src=1,2 --in settings=2,1"
		assert.Equal(t, "2 passed, 0 failed, 0 skipped\n", shell(t, saved, "vkc test scale.jsonl"))
		assert.Equal(t, "dst: 7 11\n", shell(t, saved, "vkc run twice.vkc"+inputs))
		assert.Equal(t, "dst: 3 5\n", shell(t, saved, "vkc run scale.spv --threads 2 --size dst=2"+inputs))
	})
	t.Run("a huge raw file", func(t *testing.T) {
		sparse := filepath.Join(t.TempDir(), "sparse.bin")
		require.NoError(t, errors.Join(os.WriteFile(sparse, nil, 0o666), os.Truncate(sparse, 5<<30)))
		// With less address space than the file has bytes, it cannot have been read.
		assert.Contains(t, shell(t, "../compat/testdata", "ulimit -v 4000000 && vkc run scale.wgsl --threads 1 --size dst=1 --in settings=2,1 --in src=@"+sparse),
			"past the limit of 4096 MiB")
	})
	t.Run("without Vulkan", func(t *testing.T) {
		t.Setenv("VK_ICD_FILENAMES", filepath.Join(dir, "none.json"))
		t.Setenv("VK_DRIVER_FILES", filepath.Join(dir, "none.json"))
		assert.Equal(t, "1 passed, 0 failed, 0 skipped\n",
			shell(t, dir, "vkc check - <add.wgsl && vkc compile add.wgsl -o add.spv && vkc test add.jsonl --run compiles"))
		for _, line := range []string{"vkc devices", "vkc test add.jsonl", "vkc run scale.wgsl --threads 1 --size particles=1"} {
			assert.Regexp(t, `(?s)^vkc: no usable Vulkan device.*Fix: .*\[exit status 1\]`, shell(t, dir, line))
		}
	})
	if !testing.Short() { // each runs the go tool
		t.Run("generated program", testGeneratedProgram)
		t.Run("generated for a released program", testReleasedProgramRegenerates)
	}
	t.Run("generated examples", testExamplesAreFresh)
	t.Run("generated code", func(t *testing.T) {
		code := t.TempDir()
		require.NoError(t, os.CopyFS(code, os.DirFS("testdata")))
		require.Empty(t, shell(t, code, "vkc gen awkward.wgsl -o awkward_wgsl.go --set step=3 && vkc gen '"+dir+"/add.wgsl' -o add_wgsl.go"))
		assert.Equal(t, `2 [{[3 6 9] 4 5 6 [0 0 0 0 0 0 0 0]} {[12 15 18] 0 0 0 [0 0 0 0 0 0 0 0]}] [[1 2 3 0] [4 5 6 0]] 7
the field AwkwardArgs.Map is nil. Fix: set it
[3]
`, shell(t, ".", fmt.Sprintf("go vet '%s'/*.go && go run '%[1]s'/*.go", code)))
	})
}

// followManual saves each listing under the file name that introduces it, and runs each console block.
// In a command's output, "..." stands for any text.
func followManual(t *testing.T, page, dir string) {
	manual, err := os.ReadFile("../../docs/" + page)
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)(?:`([\\w./]+)`:\n\n)?```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	require.Len(t, blocks, strings.Count(string(manual), "```")/2)
	for _, block := range blocks {
		name, language, text := block[1], block[2], block[3]
		if name != "" {
			require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o777))
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
		}
		if language != "console" {
			continue
		}
		for _, exchange := range strings.Split("\n"+text, "\n$ ")[1:] {
			line, want, _ := strings.Cut(exchange, "\n")
			got := shell(t, dir, line)
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), `\.\.\.`, ".*")
			assert.Regexp(t, "(?s)^"+pattern+"$", strings.TrimSpace(got), line)
			assert.Equal(t, strings.Contains(want, "[exit status"), strings.Contains(got, "[exit status"), line)
		}
	}
}
