package link

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/vkcompute/vkcompute/internal/hostdir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

// folders is the store of a shader whose packages are in file systems.
type folders struct {
	config Config
	// home is set if the shader is to be a module of that package.
	home     *home
	packages map[packageID]*tree
	// opened has them in order, so that a folder with two names is always known by the same one.
	opened       []*tree
	dependencies map[dependencyKey]packageID
}

// tree is a package's folder.
type tree struct {
	id       packageID
	root     folder
	rootInfo fs.FileInfo
	// topFile is the file of the top module, without its extension.
	topFile  string
	manifest manifest
}

func (t *tree) hasRootOf(other *tree) bool {
	a, b := t.root, other.root
	return a.path == b.path && reflect.ValueOf(a.fsys).Comparable() && a.fsys == b.fsys || os.SameFile(t.rootInfo, other.rootInfo)
}

// extensions are those of a module's file, best first.
var extensions = [...]string{".wesl", ".wgsl"}

func (s *folders) define(name string) (string, bool) {
	value, ok := s.config.Defines[name]
	return value, ok
}

func (s *folders) firstModule() (moduleID, error) {
	id := moduleID{firstPackage, outsideRoot}
	if s.home != nil {
		s.add(s.home.tree, string(firstPackage))
		return s.moduleOf(s.home.file), nil
	} else if s.config.Root == nil {
		return id, nil
	}
	own, name := folderOf(s.config.Root, "."), filepath.ToSlash(s.config.File)
	if _, onHost := s.config.Root.(*hostdir.Dir); !onHost {
		if !fs.ValidPath(name) {
			return id, fmt.Errorf("imports start at the shader's file, and %q is no path within a file system; write it like a/b.wesl", name)
		}
		own = own.below(path.Dir(name))
	}
	t, err := openTree(own, true)
	if err != nil {
		return id, err
	}
	s.add(t, string(firstPackage))
	return s.moduleOf(path.Join(relative(t.root.path, own.path), path.Base(name))), nil
}

// moduleOf gives the shader's module, from the way to its file from its root.
func (s *folders) moduleOf(way string) moduleID {
	id, t, name := moduleID{firstPackage, outsideRoot}, s.packages[firstPackage], path.Base(way)
	switch place := path.Clean(strings.TrimSuffix(way, path.Ext(name))); {
	case place == t.topFile:
		id.path = topModule
	case fs.ValidPath(place) && place != topModule:
		id.path = place
	}
	if id.path != outsideRoot && s.hasBetterFile(id, name) {
		id.path = t.stem(id) + path.Ext(name) // a place that no import can spell
	}
	return id
}

// hasBetterFile reports whether imports of a module lead to another file than the named one, as to a.wesl beside a.wgsl.
func (s *folders) hasBetterFile(id moduleID, name string) bool {
	if path.Ext(name) == extensions[0] {
		return false
	}
	best, _ := s.read(id) // a file that cannot be read is no better
	return best.name != "" && !strings.EqualFold(path.Base(best.name), name)
}

// add registers a package under a name, or gives the one that has the same root.
func (s *folders) add(t *tree, name string) packageID {
	for _, known := range s.opened {
		if known.hasRootOf(t) {
			return known.id
		}
	}
	t.id = packageID(name)
	for n := 2; s.packages[t.id] != nil; n++ {
		t.id = packageID(fmt.Sprint(name, "#", n))
	}
	put(&s.packages, t.id, t)
	s.opened = append(s.opened, t)
	return t.id
}

func (s *folders) dependency(of packageID, name string) (packageID, error) {
	if id, known := s.dependencies[dependencyKey{of, name}]; known {
		return id, nil
	}
	where, found := s.locate(s.packages[of], name)
	var id packageID
	if s.home != nil && s.home.name == name {
		id = firstPackage
	} else if found {
		t, err := openTree(where, false)
		if err != nil {
			return "", fmt.Errorf("the package %s: %w", name, err)
		}
		if id = s.add(t, name); len(s.opened) > sem.MaxPackages {
			return "", fmt.Errorf("with %s the shader has more than the limit of %d packages; join some", name, sem.MaxPackages)
		}
	}
	put(&s.dependencies, dependencyKey{of, name}, id)
	return id, nil
}

// locate finds a package's folder. What the host supplies comes before what the importing package, if any, asks for.
func (s *folders) locate(of *tree, name string) (where folder, found bool) {
	if supplied := s.config.Packages[name]; supplied != nil {
		return folderOf(supplied, name), true
	}
	if of == nil {
		return where, false
	}
	wanted := of.manifest.dependencies[name]
	if supplied := s.config.Packages[wanted.Package]; supplied != nil {
		return folderOf(supplied, wanted.Package), true
	}
	return of.manifest.folder.below(wanted.Path), wanted.Path != ""
}

func (t *tree) stem(id moduleID) string {
	if id.path == topModule {
		return t.topFile
	}
	return id.path
}

func (s *folders) read(id moduleID) (file, error) {
	t := s.packages[id.pkg]
	if t == nil {
		return file{}, nil
	}
	for _, extension := range extensions {
		name := t.stem(id) + extension
		if !t.manifest.admits(path.Join(t.root.path, name)) {
			continue
		}
		text, err := t.root.readFile(name, sem.MaxSourceBytes)
		if err == nil {
			return file{t.root.show(name), text}, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return file{}, fmt.Errorf("cannot import %s: %w", t.root.show(name), err)
		}
	}
	return file{}, nil
}

func (s *folders) explainMissing(id moduleID) string {
	t := s.packages[id.pkg]
	if t == nil {
		return "a shader that is given as a string has no other files; compile it with CompileFS, or set Options.Root"
	}
	stem := t.stem(id)
	for _, extension := range extensions {
		if _, err := t.root.readFile(stem+extension, sem.MaxSourceBytes); err == nil {
			return fmt.Sprintf("the include and exclude lists of %s leave out %s", t.manifest.name(), t.root.show(stem+extension))
		}
	}
	why := "no wesl.toml names another"
	if t.manifest.found {
		why = t.manifest.name() + " says"
	}
	return fmt.Sprintf("there is no %s.wesl or .wgsl; the package's root is %q, as %s", t.root.show(stem), t.root.show("."), why)
}
