package link

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/vkcompute/vkcompute/internal/suggest"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
)

// target is where a path, or the start of one, leads: to a declaration, or else to a module.
type target struct {
	declaration *declaration
	module      *module
}

// pathError is a fault at one segment of a path.
type pathError struct {
	at  diag.Span
	err error
}

func (e *pathError) Error() string { return e.err.Error() }

// errReported ends a path that leads through a file with errors.
var errReported = errors.New("reported")

// resolve finds the declaration that a name in a module stands for. It gives nil for any other name, and after an error.
func (l *linker) resolve(in *module, use syntax.Ident) *declaration {
	name := l.parser.Names()[use.Name]
	if d := in.declarations[name]; d != nil {
		return d
	}
	route, inline := in.tree.Paths[use.Name]
	if imported := in.imports[name]; imported != nil {
		route = imported.Path
	}
	if route == nil {
		return nil
	}
	found, err := l.walk(in, route, inline)
	if err == nil && found.declaration == nil {
		found.declaration, err = l.inPlaceOf(found.module)
	}
	if err != nil {
		l.report(err, route, inline, use)
	}
	return found.declaration
}

func (l *linker) report(err error, route *syntax.Path, inline bool, use syntax.Ident) {
	at := route.Span
	if fault, ok := errors.AsType[*pathError](err); ok {
		at, err = fault.at, fault.err
	}
	switch {
	case errors.Is(err, errReported):
	case inline: // the route may have been parsed at another use of the same path
		l.list.Errorf(use.Span, "%v", err)
	default:
		l.list.Errorf(at, "%v", err).Notef(use.Span, "it is used here")
	}
}

// walk follows a path from a module. Only an inline one can start at an import.
func (l *linker) walk(in *module, route *syntax.Path, inline bool) (found target, err error) {
	if route.Parent == nil {
		found, err = l.start(in, route.Text, inline)
	} else if found, err = l.walk(in, route.Parent, inline); err == nil {
		found, err = l.step(found, route)
	}
	if _, placed := errors.AsType[*pathError](err); err != nil && !placed {
		err = &pathError{route.Span, err}
	}
	return found, err
}

func (l *linker) start(in *module, name string, inline bool) (target, error) {
	if inline {
		found, err := l.inScope(in, name)
		// Bevy's shaders read constants::NAME beside a variable that is called constants.
		if err != nil || found.module != nil || found.declaration != nil && name != constantsPackage {
			return found, err
		}
	}
	if _, err := l.firstModule(); err != nil {
		return target{}, err
	}
	switch name {
	case syntax.OwnPackage:
		return l.moduleAt(moduleID{in.id.pkg, topModule})
	case syntax.ParentModule:
		return l.parentOf(in)
	}
	pkg, err := l.store.dependency(in.id.pkg, name)
	switch {
	case err != nil:
		return target{}, err
	case pkg != "":
		l.record.addDependency(in.id.pkg, name, pkg)
		return l.moduleAt(moduleID{pkg, topModule})
	case name == constantsPackage:
		return target{module: constantsModule}, nil
	}
	return target{}, fmt.Errorf("there is no package '%s'; supply it with --package %[1]s=DIR or WithPackage, "+
		"or write package::%[1]s for a module of this one", name)
}

// inScope gives what a module declares or imports under a name, or the zero target.
func (l *linker) inScope(in *module, name string) (target, error) {
	if imported := in.imports[name]; imported != nil {
		return l.walk(in, imported.Path, false)
	}
	return target{declaration: in.declarations[name]}, nil
}

func (l *linker) step(from target, segment *syntax.Path) (target, error) {
	switch m := from.module; {
	case from.declaration != nil:
		return target{}, fmt.Errorf("the %s '%s' is not a module, so '::' cannot follow it", from.declaration.Kind, segment.Parent.Text)
	case m == constantsModule:
		return l.constant(segment.Text)
	case segment.Text == syntax.ParentModule:
		return l.parentOf(m)
	case m.declarations[segment.Text] != nil:
		return target{declaration: m.declarations[segment.Text]}, nil
	default:
		return l.moduleAt(m.id.child(segment.Text))
	}
}

func (l *linker) parentOf(m *module) (target, error) {
	switch m.id.path {
	case topModule:
		return target{}, errors.New("'super' leaves the package's root; name a higher root in wesl.toml, or make the other folder a package")
	case outsideRoot:
		return target{}, errors.New("this file is outside the root that wesl.toml names, so it has no 'super'; start the path with 'package'")
	}
	return l.moduleAt(m.id.parent())
}

func (l *linker) moduleAt(id moduleID) (target, error) {
	m, err := l.load(id)
	if err == nil && m.broken {
		err = errReported
	}
	return target{module: m}, err
}

// libraryModule is where npm's WESL packages have what others have in their top module.
const libraryModule = "lib"

// inPlaceOf is for a path that should have ended at a declaration, and ended at a module.
func (l *linker) inPlaceOf(m *module) (*declaration, error) {
	if m == constantsModule || m.file != "" || m.id.path == topModule {
		return nil, fmt.Errorf("%s is a module; name one of its declarations, as in %[1]s::name", m.id)
	}
	name, parent := path.Base(m.id.path), l.modules[m.id.parent()]
	if parent == nil { // it was reached by 'super'
		return nil, errors.New(l.store.explainMissing(m.id))
	}
	if parent.id.path == topModule {
		library, err := l.moduleAt(parent.id.child(libraryModule))
		if err != nil {
			return nil, err
		}
		if d := library.module.declarations[name]; d != nil {
			return d, nil
		}
	}
	switch {
	case parent.file == "":
		return nil, fmt.Errorf("cannot find %s: %s", m.id, l.store.explainMissing(parent.id))
	case parent.imports[name] != nil:
		return nil, fmt.Errorf("%s only imports '%s'; import it from where it is declared", parent.file, name)
	}
	hint := suggest.Hint(name, slices.Sorted(maps.Keys(parent.declarations)))
	if slices.ContainsFunc(parent.tree.LeftOut, func(n syntax.Name) bool { return l.parser.Names()[n] == name }) {
		hint = ": a condition leaves it out"
	}
	return nil, fmt.Errorf("%s does not declare '%s'%s", parent.file, name, hint)
}
