package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// largestFile keeps logs and dumps out of memory.
const largestFile = 16 << 20

type document struct{ path, text string }

// readDocuments reads the UTF-8 files in and below a folder, except hidden ones. It says which others it leaves out.
func readDocuments(folder string, p *progress) (documents []document, err error) {
	if info, err := os.Stat(folder); err != nil {
		return nil, fmt.Errorf("%w. Fix: name a folder of text files", err)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is no folder. Fix: name the folder that it is in", folder)
	}
	others := 0
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(folder, name)
		var text []byte
		switch {
		case err != nil:
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		default:
			text, err = readFile(path)
		}
		switch {
		case err != nil:
			p.note("Skipping %s: %v.", path, err)
		case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
			others++
		case len(bytes.TrimSpace(text)) > 0:
			documents = append(documents, document{path, string(text)})
		}
		return nil
	})
	if others > 0 {
		p.note("Skipping files that are not UTF-8 text: %d.", others)
	}
	if err == nil && len(documents) == 0 {
		err = fmt.Errorf("%s has no text. Fix: name a folder of UTF-8 text files", folder)
	}
	return documents, err
}

// readFile gives nothing for a folder, a pipe or a device.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return nil, err
	case info.Size() > largestFile:
		return nil, fmt.Errorf("it has more than %d MiB", largestFile>>20)
	}
	return os.ReadFile(path)
}
