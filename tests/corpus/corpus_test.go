//go:build corpus

// Package corpus_test puts the cases in ../shared/corpus, which are not part of the project, through the compiler.
// `make corpus` runs it.
package corpus_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
)

type corpusCase struct {
	Name, WGSL, Entry string
	Valid             bool
	Constants         map[string]any
}

// load reads the files that match any of the patterns, which start from the corpus's folder.
func load(t *testing.T, patterns ...string) (cases []corpusCase) {
	var files []string
	for _, pattern := range patterns {
		matches, err := filepath.Glob(filepath.Join(cmp.Or(os.Getenv("VKC_TEST_CORPUS"), "../../../shared/corpus"), pattern))
		require.NoError(t, err)
		files = append(files, matches...)
	}
	require.NotEmpty(t, files, "set VKC_TEST_CORPUS to the corpus's folder")
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		for line := range bytes.Lines(data) {
			var c corpusCase
			require.NoError(t, json.Unmarshal(line, &c))
			cases = append(cases, c)
		}
	}
	return cases
}

var (
	comment      = regexp.MustCompile(`//.*|(?s)/\*.*?\*/`)
	computeEntry = regexp.MustCompile(`(?s)@\s*compute\b.*?\bfn\s+([^\s(]+)`)
	unsetName    = regexp.MustCompile(`the override '([^']+)' has no default`)
	// plainFunc finds a function without attributes or parameters, and its result's arrow.
	plainFunc = regexp.MustCompile(`(?:^|[;}])\s*fn\s+(\w+)\s*\(\s*\)\s*(->)?`)
)

// compileWithAnyOverrides tries a few values for the overrides that have no default.
func compileWithAnyOverrides(source string, options spirv.Options) (*spirv.Module, error) {
	module, err := spirv.Compile(source, options)
	options.Constants = map[string]float64{}
	// Some functions refuse equal arguments, so in the last try the values differ.
	for _, try := range []struct{ first, step float64 }{{1, 0}, {1, 0}, {0, 0}, {4, 0}, {1, 1}} {
		if err == nil {
			break
		}
		for _, match := range unsetName.FindAllStringSubmatch(err.Error(), -1) {
			options.Constants[match[1]] = try.first
		}
		for i, name := range slices.Sorted(maps.Keys(options.Constants)) {
			options.Constants[name] = try.first + float64(i)*try.step
		}
		module, err = spirv.Compile(source, options)
	}
	return module, err
}

// withEntry adds an entry point that calls the functions which are easy to call, or gives "" if there are none.
func withEntry(source string) string {
	var calls string
	for _, match := range plainFunc.FindAllStringSubmatch(source, -1) {
		if match[2] != "" {
			calls += "_ = "
		}
		calls += match[1] + "();"
	}
	if calls == "" {
		return ""
	}
	return source + "\n@compute @workgroup_size(1) fn added_entry() {" + calls + "}"
}

func TestValidCasesCompileToValidSPIRV(t *testing.T) {
	compiled, excused := 0, 0
	for _, c := range load(t, "validate/*.jsonl", "../cases/textures-validate.jsonl") {
		source := c.WGSL
		if !strings.Contains(source, "compute") {
			source = withEntry(source)
		}
		if !c.Valid {
			continue
		}
		for _, match := range computeEntry.FindAllStringSubmatch(comment.ReplaceAllString(source, " "), -1) {
			for _, options := range []spirv.Options{{}, {Checked: true, Target: target.Seal(target.Traits{HostLaunch: true, LoopLimit: 65535})}} {
				options.Entry = match[1]
				module, err := compileWithAnyOverrides(source, options)
				// An entry point that was added may call what only a fragment shader can.
				if err != nil && source != c.WGSL {
					t.Logf("%s: %v", c.Name, err)
					excused++
					break
				}
				if compiled++; err == nil {
					err = spirvtest.Check(module.Code)
				}
				if err != nil {
					t.Errorf("%s: %v", c.Name, err)
					break
				}
			}
		}
	}
	t.Logf("%d modules compiled, %d entry points excused", compiled, excused)
	require.Greater(t, compiled, 10*excused)
}

func TestExecutionCasesCompileToValidSPIRV(t *testing.T) {
	variants := []spirv.Options{
		{},
		{Precise: true, Target: target.Seal(target.Traits{RobustBuffers: true, AvoidFloatSignOps: true})},
		{Checked: true, Target: target.Seal(target.Traits{HostLaunch: true, LoopLimit: 65535})},
	}
	for _, c := range load(t, "execute/*.jsonl") {
		constants := map[string]float64{}
		for name, value := range c.Constants {
			if constants[name], _ = value.(float64); value == true {
				constants[name] = 1
			}
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			for _, options := range variants {
				options.Entry, options.Constants = c.Entry, constants
				module, err := spirv.Compile(c.WGSL, options)
				require.NoError(t, err)
				spirvtest.Validate(t, module.Code)
			}
		})
	}
}
