package link

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// bundleMagic starts a bundle, whose format docs/imports.md specifies. Artifacts and generated code keep bundles for
// ever, so a change of meaning needs a new version, read beside this one.
const (
	bundleMagic   = "#wesl-bundle "
	bundleVersion = "1"
)

// bundle holds the files, packages and defines that a link has read. It is the store of a later link of the same shader.
type bundle struct {
	first        file
	firstID      moduleID
	files        map[moduleID]file
	dependencies map[dependencyKey]packageID
	defines      map[string]string
}

type dependencyKey struct {
	of   packageID
	name string
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func (b *bundle) addFile(id moduleID, f file) { put(&b.files, id, f) }

func (b *bundle) addDefine(name, value string) { put(&b.defines, name, value) }

func (b *bundle) addDependency(of packageID, name string, pkg packageID) {
	put(&b.dependencies, dependencyKey{of, name}, pkg)
}

func (b *bundle) firstModule() (moduleID, error) {
	return cmp.Or(b.firstID, moduleID{firstPackage, outsideRoot}), nil
}

func (b *bundle) dependency(of packageID, name string) (packageID, error) {
	return b.dependencies[dependencyKey{of, name}], nil
}

func (b *bundle) read(id moduleID) (file, error) { return b.files[id], nil }

func (b *bundle) explainMissing(id moduleID) string {
	return fmt.Sprintf("the bundle lacks %s; link the shader again", id)
}

func (b *bundle) define(name string) (string, bool) {
	value, ok := b.defines[name]
	return value, ok
}

func isBundle(text string) bool { return strings.HasPrefix(text, bundleMagic) }

var toLineFeeds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// encode gives equal texts for equal bundles, even from checkouts with other line ends.
func (b *bundle) encode() string {
	var out strings.Builder
	out.WriteString(bundleMagic + bundleVersion + "\n")
	for _, name := range slices.Sorted(maps.Keys(b.defines)) {
		fmt.Fprintf(&out, "#define %q %q\n", name, b.defines[name])
	}
	for _, key := range slices.SortedFunc(maps.Keys(b.dependencies), func(x, y dependencyKey) int {
		return cmp.Or(cmp.Compare(x.of, y.of), cmp.Compare(x.name, y.name))
	}) {
		fmt.Fprintf(&out, "#dependency %q %q %q\n", key.of, key.name, b.dependencies[key])
	}
	writeFile := func(id moduleID, f file) {
		text := strings.TrimSuffix(toLineFeeds.Replace(f.text), "\n") + "\n"
		fmt.Fprintf(&out, "#module %q %q %q %d\n%s", id.pkg, id.path, f.name, strings.Count(text, "\n"), text)
	}
	firstID, _ := b.firstModule()
	writeFile(firstID, b.first)
	for _, id := range slices.SortedFunc(maps.Keys(b.files), func(x, y moduleID) int {
		return cmp.Or(cmp.Compare(x.pkg, y.pkg), cmp.Compare(x.path, y.path))
	}) {
		writeFile(id, b.files[id])
	}
	return out.String()
}

var errDamagedBundle = errors.New("this bundle of linked modules is damaged, as by adding or removing a line; link the shader again")

func decodeBundle(text string) (*bundle, error) {
	version, rest := cutLine(text[len(bundleMagic):])
	if version != bundleVersion {
		if _, err := strconv.Atoi(version); err != nil {
			return nil, errDamagedBundle
		}
		return nil, fmt.Errorf("this bundle of linked modules has version %s, and only %s is known; upgrade vkcompute", version, bundleVersion)
	}
	b, ok := &bundle{}, true
	for ok && rest != "" {
		rest, ok = b.decodeEntry(rest)
	}
	if !ok || b.first.name == "" {
		return nil, errDamagedBundle
	}
	return b, nil
}

// decodeEntry takes in the entry at the start of text.
func (b *bundle) decodeEntry(text string) (rest string, ok bool) {
	line, rest := cutLine(text)
	kind, line, _ := strings.Cut(line, " ")
	var fields []string
	for strings.HasPrefix(line, `"`) {
		quoted, _ := strconv.QuotedPrefix(line)
		field, err := strconv.Unquote(quoted)
		if err != nil || field == "" {
			return "", false
		}
		fields, line = append(fields, field), strings.TrimPrefix(line[len(quoted):], " ")
	}
	switch {
	case kind == "#define" && len(fields) == 2 && line == "":
		b.addDefine(fields[0], fields[1])
		return rest, Supplies{Defines: map[string]string{fields[0]: fields[1]}}.check() == nil
	case kind == "#dependency" && len(fields) == 3 && line == "":
		b.addDependency(packageID(fields[0]), fields[1], packageID(fields[2]))
		return rest, true
	case kind == "#module" && len(fields) == 3:
		count, err := strconv.Atoi(line)
		after := rest
		for ; count > 0 && after != ""; count-- {
			_, after = cutLine(after)
		}
		if err != nil || count != 0 {
			return "", false
		}
		id, f := moduleID{packageID(fields[0]), fields[1]}, file{fields[2], rest[:len(rest)-len(after)]}
		if b.first.name == "" {
			b.firstID, b.first = id, f
		} else {
			b.addFile(id, f)
		}
		return after, true
	}
	return "", false
}

// cutLine takes either kind of line end, since a checkout or an editor may have changed them.
func cutLine(text string) (line, rest string) {
	line, rest, _ = strings.Cut(text, "\n")
	return strings.TrimSuffix(line, "\r"), rest
}
