// Package link parses a shader and the modules that it imports, as WESL defines them, into one list of declarations.
//
// All of the first file is linked. Of another module, only what is reached from there is, with its assertions. An
// import does nothing until its name is used, and a file is read only when a path leads through it.
//
// Files come from a store: folders, or a bundle. A bundle is one text that holds all that a link has read, so that a
// shader with imports can be cached, stored and compiled again as a single string.
package link

import (
	"io/fs"
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
)

// Config says how to read a shader.
type Config struct {
	File   string
	Strict bool
	Supplies
}

// Supplies is what the host gives a shader to import and to test. The fields are those of spirv.Options.
type Supplies struct {
	Root     fs.FS
	Packages map[string]fs.FS
	Defines  map[string]string
}

// Shader is what a link gives.
type Shader struct {
	// File has the declarations and extensions of all modules, and the filters of the first.
	syntax.File
	// Names holds the text of each name. No two files declare the same one: where they would, the declarations that
	// are not in the first file have their whole paths.
	Names []string
	// Refers takes each name that stands for another file's declaration to that declaration's name.
	Refers map[syntax.Name]syntax.Name
	// ImportedFilters holds the diagnostic directives of the other modules, each of which is for its own file.
	ImportedFilters [][]syntax.Attribute
}

// Parse links a shader or a bundle. The Shader is of no use if the list has an error.
func Parse(text string, config Config) (*Shader, *diag.List) {
	l := run(text, config)
	return &l.shader, l.list
}

// ParseAlone is Parse for the first file only. Its imports are not followed.
func ParseAlone(text string, config Config) (*Shader, *diag.List) {
	l := parseFirst(text, config, nil)
	return &l.shader, l.list
}

// Bundle gives a text that Parse takes as it would this one, with no need of Supplies. That is the same text if no
// Supplies could change its meaning. Only errors that stop the link are sure to be in the list.
func Bundle(text string, config Config) (string, *diag.List) {
	if decoded := diag.Decode(text); len(config.Defines) == 0 && (isBundle(decoded) || isPlainWGSL(decoded)) {
		return text, &diag.List{}
	}
	l := run(text, config)
	if l.list.Failed() || !l.asked {
		return text, l.list
	}
	return l.record.encode(), l.list
}

// isPlainWGSL is a quick test that a text has no path and no condition. It errs only towards false.
func isPlainWGSL(text string) bool {
	for rest, more := text, true; more; {
		// What is not a letter may be a blank or a comment before the attribute's name.
		if _, rest, more = strings.Cut(rest, "@"); rest != "" && (rest[0] < 'a' || rest[0] > 'z' || strings.HasPrefix(rest, "if")) {
			return false
		}
	}
	return !strings.Contains(text, "::")
}

type linker struct {
	list   *diag.List
	strict bool
	parser *syntax.Parser
	store  store
	// record holds the store's answers, and asked is set once it has been asked anything.
	record bundle
	asked  bool
	// given holds the host's defines, and refused those of them that a bundle has contradicted.
	given   map[string]string
	refused map[string]bool
	shader  Shader

	main    *module
	modules map[moduleID]*module
	// linked holds the declarations of the shader, of which those from next on have not had their uses followed.
	linked []*declaration
	next   int
	// resolved holds the names whose uses have been followed.
	resolved map[syntax.Name]bool
}

// run links from the shader's own root. If that fails and the shader has a home, the link that gets further counts.
func run(text string, config Config) *linker {
	l := runFrom(text, config, nil)
	if files, ok := l.store.(*folders); ok && l.asked && l.list.Failed() {
		if home := files.findHome(text); home != nil {
			if again := runFrom(text, config, home); !again.list.Failed() || len(again.linked) > len(l.linked) {
				return again
			}
		}
	}
	return l
}

func runFrom(text string, config Config, home *home) *linker {
	l := parseFirst(text, config, home)
	if !l.list.Failed() && (l.shader.Imports != nil || l.shader.Paths != nil) {
		l.linkImports()
		l.shader.Names = l.parser.Names()
	}
	return l
}

func parseFirst(text string, config Config, home *home) *linker {
	l := &linker{list: &diag.List{Source: &diag.Source{}}, strict: config.Strict, given: config.Defines}
	first, err := l.open(text, config, home)
	var source *diag.File
	if err == nil {
		source, err = l.addSource(&first)
	}
	if err != nil {
		l.list.Source.Add(first.name, "")
		l.list.Errorf(diag.Span{}, "%v", err)
		return l
	}
	dialect := syntax.Dialect{Strict: config.Strict}
	if !config.Strict || strings.HasSuffix(first.name, ".wesl") {
		dialect.Flag = l.flag
	}
	l.parser, l.record.first = syntax.NewParser(l.list, dialect), first
	l.shader.File = *l.parser.Parse(source)
	l.shader.Names = l.parser.Names()
	return l
}

// open picks the store, and gives the first file.
func (l *linker) open(text string, config Config, home *home) (file, error) {
	first := file{config.File, text}
	if err := config.check(); err != nil {
		return first, err
	}
	if text = diag.Decode(text); !isBundle(text) {
		l.store = &folders{config: config, home: home}
		return first, nil
	}
	saved, err := decodeBundle(text)
	if err != nil {
		return first, err
	}
	l.store = saved
	return saved.first, nil
}

// addSource decodes a file in place, and gives it its range of offsets.
func (l *linker) addSource(f *file) (*diag.File, error) {
	if size := l.list.Source.Size() + len(f.text); size > sem.MaxSourceBytes {
		return nil, tooLarge(int64(size))
	}
	decoded := diag.Decode(f.text)
	if l.strict && decoded != f.text {
		return nil, encodingError(f.text)
	}
	f.text = decoded
	return l.list.Source.Add(f.name, f.text), nil
}

func (l *linker) linkImports() {
	tree := l.shader.File
	l.shader.Decls, l.shader.Refers = nil, map[syntax.Name]syntax.Name{}
	l.modules, l.resolved = map[moduleID]*module{}, map[syntax.Name]bool{}
	l.main = &module{tree: &tree, file: l.record.first.name, used: true}
	for _, d := range l.index(l.main) {
		l.include(d)
	}
	for ; l.next < len(l.linked) && !l.list.Full(); l.next++ {
		d := l.linked[l.next]
		for _, use := range d.Uses {
			l.follow(d.module, use)
		}
	}
	l.qualifyClashes()
}

// follow links what a name in a module stands for, unless it is predeclared or unknown.
func (l *linker) follow(in *module, use syntax.Ident) {
	if l.resolved[use.Name] {
		return
	}
	l.resolved[use.Name] = true
	if d := l.resolve(in, use); d != nil {
		if d.Name != use.Name {
			l.shader.Refers[use.Name] = d.Name
		}
		l.include(d)
	}
}

func (l *linker) include(d *declaration) {
	// Declarations that repeat a name go in too, for the checker to refuse.
	for ; d != nil && !d.linked; d = d.repeat {
		d.linked = true
		l.linked, l.shader.Decls = append(l.linked, d), append(l.shader.Decls, d.Decl)
		l.use(d.module)
	}
}

// use links what comes with a module's first declaration.
func (l *linker) use(m *module) {
	if m.used {
		return
	}
	m.used = true
	l.shader.Enables, l.shader.Require = append(l.shader.Enables, m.tree.Enables...), append(l.shader.Require, m.tree.Require...)
	if m.tree.Filters != nil {
		l.shader.ImportedFilters = append(l.shader.ImportedFilters, m.tree.Filters)
	}
	for _, assertion := range m.assertions {
		l.include(assertion)
	}
}

// qualifyClashes makes the names unique, since a host knows buffers and overrides by them.
func (l *linker) qualifyClashes() {
	names, owner, clashes := l.parser.Names(), map[string]*module{}, map[string]bool{}
	for _, d := range l.linked {
		if d.Kind == syntax.DeclAssert {
			continue
		}
		if other := owner[names[d.Name]]; other != nil && other != d.module {
			clashes[names[d.Name]] = true
		}
		owner[names[d.Name]] = d.module
	}
	for _, d := range l.linked {
		if d.Kind != syntax.DeclAssert && d.module != l.main && clashes[names[d.Name]] {
			names[d.Name] = d.module.id.String() + "::" + names[d.Name]
		}
	}
}
