package link

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

// home is a supplied package that has the shader among its own files. A Rust crate's shaders are like that: they lie
// anywhere below its sources, start their paths from there, and have no wesl.toml to say so.
type home struct {
	name string
	tree *tree
	// file is the shader's path below the root.
	file string
}

// findHome looks for a package that has the shader's text at the end of the shader's path. File systems cannot be
// compared, so that is the only sign of it. It gives nil if there is none, or if a wesl.toml has named the root.
func (s *folders) findHome(text string) *home {
	place := filepath.ToSlash(s.config.File)
	if own := s.packages[firstPackage]; own != nil && own.manifest.found {
		return nil
	} else if own != nil {
		place = path.Join(own.root.path, path.Base(place))
	}
	for _, name := range slices.Sorted(maps.Keys(s.config.Packages)) {
		where, found := s.locate(nil, name)
		if !found {
			continue
		}
		t, err := openTree(where, false)
		for file, more := place, err == nil; more; _, file, more = strings.Cut(file, "/") {
			if theirs, err := t.root.readFile(file, sem.MaxSourceBytes); err == nil && theirs == text {
				return &home{name, t, file}
			}
		}
	}
	return nil
}
