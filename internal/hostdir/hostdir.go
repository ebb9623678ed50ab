// Package hostdir is how vkc hands the compiler a folder of the machine. A plain fs.FS would hide the folders above
// it, where a wesl.toml may be, and the name by which the user knows it.
package hostdir

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Dir is a folder, as a file system.
type Dir struct {
	fs.FS
	// Volume is the file system that has the folder at Path.
	Volume fs.FS
	Path   string
	// Shown stands for the folder in the names of files.
	Shown string
}

// Open finds a folder.
func Open(folder, shown string) (*Dir, error) {
	// With links left in, a ".." would lead elsewhere than it does for the system.
	folder, err := filepath.EvalSymlinks(folder)
	if err == nil && !filepath.IsAbs(folder) {
		folder, err = absolute(folder)
	}
	if err != nil {
		return nil, err
	}
	top := filepath.VolumeName(folder) + string(filepath.Separator)
	below, err := filepath.Rel(top, folder)
	return &Dir{os.DirFS(folder), os.DirFS(top), filepath.ToSlash(below), filepath.ToSlash(shown)}, err
}

func absolute(folder string) (string, error) {
	if filepath.VolumeName(folder) != "" || os.IsPathSeparator(folder[0]) { // on Windows: C:x and \x
		return filepath.Abs(folder)
	}
	working, err := os.Getwd()
	if err == nil {
		working, err = filepath.EvalSymlinks(working)
	}
	return filepath.Join(working, folder), err
}
