package shaders_test

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv"
)

//go:embed testdata/reject
var rejectFiles embed.FS

// A line that starts with moduleMark starts a module. Words after it choose "strict" mode, or to "compile" an entry
// point and not only check. Each diagnostic is announced on its line by "// error: text" or "// warning: text", where
// the text is part of the message, and each note by "// note: text".
const moduleMark = "// ---"

var annotation = regexp.MustCompile(`// (error|warning|note): (.*)$`)

func TestRejections(t *testing.T) {
	files, err := fs.Glob(rejectFiles, "testdata/reject/*.wgsl")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := rejectFiles.ReadFile(file)
		require.NoError(t, err)
		modules := strings.Split(string(text), moduleMark)
		line := 1 + strings.Count(modules[0], "\n")
		for _, module := range modules[1:] {
			t.Run(fmt.Sprint(path.Base(file), ":", line), func(t *testing.T) {
				settings, _, _ := strings.Cut(module, "\n")
				checkAnnotated(t, strings.Repeat("\n", line-1)+moduleMark+module, strings.Fields(settings))
			})
			line += strings.Count(module, "\n")
		}
	}
}

func checkAnnotated(t *testing.T, source string, settings []string) {
	options := spirv.Options{Strict: slices.Contains(settings, "strict")}
	diagnostics, err := spirv.Check(source, options)
	if slices.Contains(settings, "compile") {
		require.NoError(t, err)
		_, err = spirv.Compile(source, options)
	}
	if refusal, ok := errors.AsType[*spirv.Error](err); ok {
		diagnostics = refusal.Diagnostics
	}

	lines := strings.Split(source, "\n")
	met := map[int]bool{}
	announced := func(kind string, d spirv.Diagnostic) bool {
		if d.Line == 0 {
			return false
		}
		want := annotation.FindStringSubmatch(strings.TrimSpace(lines[d.Line-1]))
		ok := want != nil && want[1] == kind && strings.Contains(d.Message, want[2])
		met[d.Line] = met[d.Line] || ok
		return ok
	}
	for _, d := range diagnostics {
		if !announced(d.Severity.String(), d) {
			t.Errorf("unexpected: %s", d)
		}
		for _, note := range d.Notes {
			announced("note", note)
		}
	}
	for i, line := range lines {
		if annotation.MatchString(line) && !met[i+1] {
			t.Errorf("not reported, at line %d: %s", i+1, line)
		}
	}
}
