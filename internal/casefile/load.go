package casefile

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/vkcompute/vkcompute/internal/datafile"
)

// Load reads the cases of each path: a case file, or a folder that has .jsonl files at any depth.
// A path without cases is an error, so that a mistake in it cannot pass for success.
func Load(files fs.FS, paths ...string) ([]*Case, error) {
	var cases []*Case
	for _, root := range paths {
		before := len(cases)
		err := fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || name != root && !strings.EqualFold(path.Ext(name), ".jsonl") {
				return err
			}
			loaded, err := loadFile(files, name)
			cases = append(cases, loaded...)
			return err
		})
		if err != nil {
			return nil, err
		}
		if len(cases) == before {
			return nil, fmt.Errorf("%s holds no cases. Fix: name a .jsonl file of cases, or a folder that has some", root)
		}
	}
	return cases, nil
}

// shaderFields gives the field of a case that takes each kind of file.
var shaderFields = map[string]string{".wgsl": "wgsl_file", ".wesl": "wgsl_file", ".spv": "spirv_file"}

func loadFile(files fs.FS, name string) ([]*Case, error) {
	if field := shaderFields[strings.ToLower(path.Ext(name))]; field != "" {
		return nil, fmt.Errorf("%s is a shader, not a case file. Fix: name it as %q in a case of a .jsonl file", name, field)
	}
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	text, err := datafile.ToUTF8(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not a case file: it is not UTF-8 or UTF-16 text", name)
	}
	readBeside := func(shader string) (string, string, error) {
		if !path.IsAbs(shader) {
			shader = path.Join(path.Dir(name), shader)
		}
		source, err := fs.ReadFile(files, shader)
		return string(source), shader, err
	}
	var cases []*Case
	for _, e := range splitCases(text) {
		c := &Case{Name: "(unnamed)", File: name, Line: e.line, malformed: e.err}
		if e.err == nil {
			c.malformed = c.parse(e.text, readBeside)
		}
		cases = append(cases, c)
	}
	return cases, nil
}
