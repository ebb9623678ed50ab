package link

import (
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
)

// module is a node of a package's tree. Without a file it is empty, and may still have modules below it.
type module struct {
	id   moduleID
	file string
	tree *syntax.File
	// broken is set if the file has errors, which have been reported.
	broken bool
	// used is set once one of its declarations is linked.
	used bool

	declarations map[string]*declaration
	assertions   []*declaration
	imports      map[string]*syntax.Import
}

type declaration struct {
	*syntax.Decl
	module *module
	// repeat is another of the same name in the module.
	repeat *declaration
	linked bool
}

// firstModule gives the first file its place in its package. That may take a search for wesl.toml, so it waits until
// a path needs it.
func (l *linker) firstModule() (*module, error) {
	if l.main.id == (moduleID{}) {
		id, err := l.store.firstModule()
		if err != nil {
			return nil, err
		}
		l.main.id, l.modules[id], l.record.firstID, l.asked = id, l.main, id, true
	}
	return l.main, nil
}

// load gives the module at a place, parsing its file the first time.
func (l *linker) load(id moduleID) (*module, error) {
	if m := l.modules[id]; m != nil {
		return m, nil
	}
	if strings.Count(id.path, "/") >= sem.MaxPathSegments {
		return nil, fmt.Errorf("this module lies deeper in its package than the limit of %d", sem.MaxPathSegments)
	}
	f, err := l.store.read(id)
	if err != nil {
		return nil, err
	}
	m := &module{id: id}
	if f.name != "" {
		if err := l.parse(m, &f); err != nil {
			return nil, err
		}
		l.record.addFile(id, f)
	}
	l.modules[id] = m
	return m, nil
}

func (l *linker) parse(m *module, f *file) error {
	if l.list.Source.Files() >= sem.MaxFiles {
		return fmt.Errorf("with %s the shader has more than the limit of %d files; join some modules", f.name, sem.MaxFiles)
	}
	source, err := l.addSource(f)
	if err != nil {
		return fmt.Errorf("cannot import %s: %w", f.name, err)
	}
	before := l.list.Errors()
	m.file, m.tree = f.name, l.parser.Parse(source)
	if m.broken = l.list.Errors() > before; !m.broken {
		l.index(m)
	}
	return nil
}

// index fills in a module's scope, and gives its declarations in order.
func (l *linker) index(m *module) []*declaration {
	names, all := l.parser.Names(), make([]*declaration, len(m.tree.Decls))
	m.declarations, m.imports = make(map[string]*declaration, len(all)), map[string]*syntax.Import{}
	for i, decl := range m.tree.Decls {
		d := &declaration{Decl: decl, module: m}
		all[i] = d
		if d.Kind == syntax.DeclAssert {
			m.assertions = append(m.assertions, d)
		} else if first := m.declarations[names[d.Name]]; first != nil {
			first.repeat, d.repeat = d, first.repeat
		} else {
			m.declarations[names[d.Name]] = d
		}
	}
	for i := range m.tree.Imports {
		imported := &m.tree.Imports[i]
		name := names[imported.As.Name]
		if d := m.declarations[name]; d != nil {
			l.list.Errorf(imported.As.Span, "'%s' is both imported and declared; rename the import with 'as'", name).
				Notef(d.Span, "it is declared here")
		} else if other := m.imports[name]; other != nil && other.Path.String() != imported.Path.String() {
			l.list.Errorf(imported.As.Span, "'%s' is imported twice; rename one with 'as'", name).
				Notef(other.As.Span, "the other import is here")
		}
		m.imports[name] = imported
	}
	return all
}
