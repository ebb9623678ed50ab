package link

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
)

// constantsPackage is the name under which a shader reads its defines as values.
const constantsPackage = "constants"

// constantsModule stands for that package. Each of its constants is made when it is first used.
var constantsModule = &module{id: moduleID{constantsPackage, topModule}}

// define gives the value of a define that the shader reads.
func (l *linker) define(name string) (value string, ok bool) {
	l.asked = true
	if value, ok = l.store.define(name); ok {
		value = cmp.Or(value, "true")
		l.record.addDefine(name, value)
	}
	// Only a bundle can differ from the host. Its files and the host's generated types suit the value that it has.
	if given, isGiven := l.given[name]; isGiven && cmp.Or(given, "true") != cmp.Or(value, "false") && !l.refused[name] {
		put(&l.refused, name, true)
		l.list.Errorf(diag.Span{}, "%s was %s when this shader was linked, so it cannot be %s now; "+
			"give the define to vkc gen or spirv.Link instead", name, cmp.Or(value, "unset"), cmp.Or(given, "true"))
	}
	return value, ok
}

// flag gives a name's value in a condition. As in Bevy, any number is true.
func (l *linker) flag(name string) bool {
	value, ok := l.define(name)
	return ok && value != "false"
}

// constant declares a define in a file of its own, where a message can show it.
func (l *linker) constant(name string) (target, error) {
	key := moduleID{path: name} // no package has an empty name
	m := l.modules[key]
	if m == nil {
		value, ok := l.define(name)
		if !ok {
			return target{}, fmt.Errorf("constants::%s has no value; give it one with --define %[1]s=VALUE or WithDefine", name)
		}
		m = &module{id: constantsModule.id}
		if err := l.parse(m, &file{"<define " + name + ">", "const " + name + " = " + value + ";"}); err != nil {
			return target{}, err
		}
		l.modules[key] = m
	}
	if m.broken {
		return target{}, errReported
	}
	return target{declaration: m.declarations[name]}, nil
}

// check refuses a define or a package that no shader could use.
func (s Supplies) check() error {
	for _, name := range slices.Sorted(maps.Keys(s.Defines)) {
		if !syntax.IsWord(name) {
			return fmt.Errorf("%q cannot be the name of a define: it must be an identifier", name)
		}
		if _, err := override.Parse(cmp.Or(s.Defines[name], "true")); err != nil {
			return fmt.Errorf("the define %s: %w", name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Packages)) {
		if !syntax.IsWord(name) || name == syntax.OwnPackage || name == syntax.ParentModule {
			return fmt.Errorf("%q cannot be the name of a package: it must be an identifier, and neither package nor super", name)
		}
		if s.Packages[name] == nil {
			return fmt.Errorf("the package %s has a nil file system", name)
		}
	}
	return nil
}
