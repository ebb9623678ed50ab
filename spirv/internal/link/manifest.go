package link

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
)

const (
	manifestFile     = "wesl.toml"
	maxManifestBytes = 16 << 10
	defaultRoot      = "shaders"
	defaultTopFile   = "package"
)

// manifest is a package's wesl.toml. The zero value stands for none.
type manifest struct {
	found  bool
	folder folder
	packageTable
	dependencies map[string]dependency
}

type packageTable struct {
	Root             string
	Include, Exclude []string
}

type dependency struct {
	Package, Path string
}

func (m *manifest) name() string { return m.folder.show(manifestFile) }

// openTree finds the package of a folder: that of its wesl.toml, or if asked of the nearest above it, else the folder itself.
func openTree(start folder, searchAbove bool) (*tree, error) {
	t := &tree{root: start, rootInfo: start.stat(), topFile: defaultTopFile}
	if t.rootInfo == nil {
		return nil, fmt.Errorf("there is no folder %q", start.shown)
	}
	for at := start; ; at = at.below("..") {
		m, err := readManifest(at)
		if err == nil && m.found {
			err = t.obey(m)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", at.show(manifestFile), err)
		}
		if m.found || !searchAbove || at.path == "." {
			return t, nil
		}
	}
}

func readManifest(at folder) (m manifest, err error) {
	name := path.Join(at.path, manifestFile)
	info, err := fs.Stat(at.fsys, name)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	} else if err != nil {
		return m, cause(err)
	}
	text, err := readPlainFile(at.fsys, name, info, maxManifestBytes)
	if err != nil {
		return m, err
	}
	var contents struct {
		packageTable // earlier editions have no [package]
		Package      *packageTable
		Dependencies toml.Primitive
	}
	details, err := toml.Decode(diag.Decode(text), &contents)
	m = manifest{found: true, folder: at, packageTable: *cmp.Or(contents.Package, &contents.packageTable)}
	// It may also be "auto", which asks a package manager that we do not have.
	if err == nil && details.Type("dependencies") != "String" {
		err = details.PrimitiveDecode(contents.Dependencies, &m.dependencies)
	}
	return m, err
}

func (t *tree) obey(m manifest) error {
	paths := []string{m.Root}
	for _, wanted := range m.dependencies {
		paths = append(paths, wanted.Path)
	}
	if slices.ContainsFunc(paths, func(p string) bool { return path.IsAbs(p) || filepath.VolumeName(p) != "" }) {
		return errors.New("its paths must be relative to its own folder")
	}
	root := cmp.Or(m.Root, defaultRoot)
	if extension := path.Ext(root); slices.Contains(extensions[:], extension) {
		root, t.topFile = path.Dir(root), strings.TrimSuffix(path.Base(root), extension)
	}
	t.manifest, t.root = m, m.folder.below(root)
	if t.rootInfo = t.root.stat(); t.rootInfo == nil {
		return fmt.Errorf(`there is no folder %q to be its root; set root under [package], as in root = "."`, t.root.shown)
	}
	return nil
}

// admits reports whether a file, by its path in the file system, is in the package.
func (m *manifest) admits(file string) bool {
	if m.Include == nil && m.Exclude == nil {
		return true
	}
	segments := strings.Split(relative(m.folder.path, file), "/")
	covers := func(pattern string) bool { return matches(strings.Split(path.Clean(pattern), "/"), segments) }
	return (m.Include == nil || slices.ContainsFunc(m.Include, covers)) && !slices.ContainsFunc(m.Exclude, covers)
}

// matches reports whether a pattern names a file or a folder above it. Its segment ** stands for any number.
func matches(pattern, segments []string) bool {
	// reached[i] says that the pattern so far matches the first i segments.
	reached := make([]bool, len(segments)+1)
	reached[0] = true
	for _, part := range pattern {
		switch part {
		case ".":
		case "**":
			for i := range segments {
				reached[i+1] = reached[i+1] || reached[i]
			}
		default:
			for i, segment := range slices.Backward(segments) {
				matched, _ := path.Match(part, segment) // a malformed part matches nothing
				reached[i+1] = reached[i] && matched
			}
			reached[0] = false
		}
	}
	return slices.Contains(reached, true)
}
