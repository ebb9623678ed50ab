package link

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/vkcompute/vkcompute/internal/hostdir"
)

// folder is a place in a file system. Its path is not valid if it lies above the file system's top.
type folder struct {
	fsys fs.FS
	path string
	// shown is how messages write path.
	shown string
}

// folderOf gives the top of a file system that the host supplied.
func folderOf(fsys fs.FS, shown string) folder {
	if dir, onHost := fsys.(*hostdir.Dir); onHost {
		return folder{dir.Volume, dir.Path, dir.Shown}
	}
	return folder{fsys, ".", shown}
}

func (f folder) below(name string) folder {
	return folder{f.fsys, path.Join(f.path, name), f.show(name)}
}

func (f folder) show(name string) string { return path.Join(f.shown, name) }

// relative gives the way between two paths of one file system.
func relative(from, to string) string {
	way, _ := filepath.Rel(from, to) // it fails only if from is not valid
	return filepath.ToSlash(way)
}

// stat gives nil unless the folder exists.
func (f folder) stat() fs.FileInfo {
	if info, err := fs.Stat(f.fsys, f.path); err == nil && info.IsDir() {
		return info
	}
	return nil
}

// readFile reads a plain file that really is under the folder.
func (f folder) readFile(name string, limit int64) (string, error) {
	name, info, err := f.withoutLinks(name)
	if err != nil {
		return "", err
	}
	return readPlainFile(f.fsys, path.Join(f.path, name), info, limit)
}

func readPlainFile(fsys fs.FS, name string, info fs.FileInfo, limit int64) (string, error) {
	if info.Mode().Type()&^fs.ModeIrregular != 0 { // opening a pipe would wait for ever
		return "", errors.New("it is not a plain file")
	}
	tooLarge := fmt.Errorf("it has more than the limit of %d KiB", limit>>10)
	if info.Size() > limit {
		return "", tooLarge
	}
	file, err := fsys.Open(name)
	if err != nil {
		return "", cause(err)
	}
	defer func() { _ = file.Close() }() // it was only read
	text, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(text)) > limit {
		return "", tooLarge
	}
	return string(text), cause(err)
}

// cause drops the path from an error, as it is not the one that the user knows.
func cause(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}

var errLeavesRoot = errors.New("it is reached by a link that is absolute or leaves the package's root; copy it, or make its folder a package")

// withoutLinks follows the symbolic links in a name, and refuses any that leaves the folder.
func (f folder) withoutLinks(name string) (reached string, info fs.FileInfo, err error) {
	const maxLinks = 40
	pending := strings.Split(name, "/")
	for links := 0; len(pending) > 0; {
		next := path.Join(".", reached, pending[0])
		if !fs.ValidPath(next) {
			return "", nil, errLeavesRoot
		}
		info, err = fs.Lstat(f.fsys, path.Join(f.path, next))
		if errors.Is(err, fs.ErrInvalid) { // a name that the system reserves
			err = fs.ErrNotExist
		}
		if err != nil {
			return "", nil, cause(err)
		}
		pending = pending[1:]
		switch target := f.linkTarget(next, info); {
		case target == "" && len(pending) > 0 && !info.IsDir():
			return "", nil, fs.ErrNotExist
		case target == "":
			reached = next
		case path.IsAbs(target) || filepath.VolumeName(target) != "":
			return "", nil, errLeavesRoot
		case links == maxLinks:
			return "", nil, errors.New("it is reached by links that go round in a circle")
		default:
			links, pending = links+1, append(strings.Split(target, "/"), pending...)
		}
	}
	return reached, info, nil
}

// linkTarget gives "" for anything but a link. Windows' junctions count as irregular files.
func (f folder) linkTarget(name string, info fs.FileInfo) string {
	if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
		return ""
	}
	target, _ := fs.ReadLink(f.fsys, path.Join(f.path, name))
	return filepath.ToSlash(target)
}
