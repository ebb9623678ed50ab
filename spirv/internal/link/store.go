package link

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
)

// store is where a link finds what is not in its first file.
type store interface {
	// firstModule says which module the first file is.
	firstModule() (moduleID, error)
	// dependency finds the package that has a name within another. It gives "" if there is none.
	dependency(of packageID, name string) (packageID, error)
	// read gives a module's file, or the zero file if it has none.
	read(id moduleID) (file, error)
	// explainMissing says where read looked in vain.
	explainMissing(id moduleID) string
	define(name string) (value string, ok bool)
}

// file is a text, with the name that messages give it.
type file struct {
	name, text string
}

// packageID is one of the names of a package, and that of no other.
type packageID string

// firstPackage is that of the first file.
const firstPackage packageID = syntax.OwnPackage

// moduleID is a module's place, whatever path led to it.
type moduleID struct {
	pkg packageID
	// path has the segments below the package, joined by slashes, or is topModule or outsideRoot.
	path string
}

const (
	topModule = "."
	// outsideRoot is for a first file that is not under its package's root.
	outsideRoot = ".."
)

func (id moduleID) child(name string) moduleID { return moduleID{id.pkg, path.Join(id.path, name)} }

func (id moduleID) parent() moduleID { return moduleID{id.pkg, path.Dir(id.path)} }

func (id moduleID) String() string {
	if id.path == topModule {
		return string(id.pkg)
	}
	return string(id.pkg) + "::" + strings.ReplaceAll(id.path, "/", "::")
}

func tooLarge(bytes int64) error {
	return fmt.Errorf("the source has %d bytes, and the limit is %d MiB", bytes, sem.MaxSourceBytes>>20)
}

// encodingError is strict mode's refusal of a text that is not plain UTF-8.
func encodingError(text string) error {
	if strings.HasPrefix(text, "\ufeff") {
		return errors.New("the file starts with a byte order mark, which strict mode does not allow")
	}
	return errors.New("the file is in UTF-16, and strict mode needs UTF-8")
}
