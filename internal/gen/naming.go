package gen

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"
)

// reserved is the imports and local variables of generated code, and the functions that Go names itself.
var reserved = strings.Fields("context errors slices unsafe vkcompute args ctx device err grid head k kernel options tail v init main _")

// CheckNames refuses a Package or Name that would not give valid Go.
func (p *Program) CheckNames() error {
	if !token.IsIdentifier(p.Package) || p.Package == "_" {
		return fmt.Errorf("%q cannot name a Go package", p.Package)
	}
	if p.Name != "" && (!token.IsIdentifier(p.Name) || slices.Contains(reserved, p.Name) || types.Universe.Lookup(p.Name) != nil) {
		return fmt.Errorf("%q cannot name the kernel's type: it is no Go identifier, or the generated code needs it", p.Name)
	}
	return nil
}

// Stem is a file's name without its folder and extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// nameAll gives out the package-level names. Of two things that want one name, the later gains an underscore, so the
// order here is part of what programs rely on: add to its end.
func (g *generator) nameAll() error {
	if err := g.nameKernels(); err != nil {
		return err
	}
	if !g.isLone() {
		g.avoidNeighbours()
	}
	for _, s := range g.shaders {
		for _, k := range s.kernels {
			k.constructor = "New" + k.name
			if !token.IsExported(k.name) {
				k.constructor = "new" + ExportedName(k.name)
			}
			k.constructor, k.argsType = g.names.claim(k.constructor), g.names.claim(k.name+"Args")
		}
		s.constant = g.names.claim(s.prefix + "Source")
	}
	for _, k := range g.kernels {
		for _, a := range k.args {
			a.constant = g.names.claim(k.name + "Binding" + a.field)
			if a.goType != nil {
				g.nameStructs(a.goType, k.shader)
			}
		}
	}
	// A lone kernel's names up to here are fixed, since programs refer to them. The rest yield to the program's own.
	g.avoidNeighbours()
	g.nameHelpers()
	return nil
}

// nameKernels refuses a clash, since an underscore would not say which kernel is which.
func (g *generator) nameKernels() error {
	named := map[string]*kernel{}
	for _, s := range g.shaders {
		if s.prefix = cmp.Or(g.Name, ExportedName(Stem(s.File))); g.Several {
			s.prefix = g.Name + ExportedName(Stem(s.File))
		}
		for _, k := range s.kernels {
			if k.name = s.prefix; s.NameEntries && k.Entry != "main" {
				k.name += strings.TrimPrefix(ExportedName("x_"+k.Entry), "X")
			}
			if other := named[k.name]; other != nil {
				return fmt.Errorf("the entry points %s of %s and %s of %s would both be the Go type %s. Fix: rename one, or generate it by itself with --name",
					other.Entry, other.shader.File, k.Entry, s.File, k.name)
			}
			named[k.name], g.names[k.name] = k, true
		}
	}
	return nil
}

// avoidNeighbours takes the names of the package's other files. One that declares a kernel of ours is passed over:
// it is an earlier output, or an alternative under build tags.
func (g *generator) avoidNeighbours() {
	for _, declared := range g.Neighbours {
		if !slices.ContainsFunc(g.kernels, func(k *kernel) bool { return slices.Contains(declared, k.name) }) {
			for _, name := range declared {
				g.names[name] = true
			}
		}
	}
}

// nameStructs names the structs in t that have no name yet. user is the first shader that uses them.
func (g *generator) nameStructs(t *goType, user *shader) {
	s := t.innermost().declared
	if s == nil || s.name != "" {
		return
	}
	stem, ambiguous := s.stem, g.types.layouts[s.stem] > 1
	if ambiguous && s.module != "" {
		stem, ambiguous = ExportedName(s.module)+stem, false
	}
	if s.name = g.Name + stem; !g.Several || ambiguous || g.names[s.name] {
		s.name = user.prefix + stem
	}
	s.name, g.structs = g.names.claim(s.name), append(g.structs, s)
	for _, field := range s.fields {
		g.nameStructs(field.goType, user)
	}
}

func (g *generator) nameHelpers() {
	method := func(receiver, name string) string { return g.names.claim(receiver + "." + name)[len(receiver)+1:] }
	for _, k := range g.kernels {
		k.buffersType = g.names.claim(k.name + "Buffers")
		k.dispatch, k.runWith, k.startWith = method(k.name, "Dispatch"), method(k.name, "RunWith"), method(k.name, "StartWith")
	}
	for _, s := range g.shaders {
		for _, o := range s.options {
			o.function = g.names.claim(s.prefix + "With" + optionStem(o.Name))
		}
	}
	for _, s := range g.structs {
		if s.stride == 0 {
			continue
		}
		for _, field := range s.fields {
			g.names[s.name+"."+field.name] = true
		}
		s.byteType, s.sizeFunction = g.names.claim(s.name+"Byte"), g.names.claim(s.name+"Size")
		s.pack, s.unpack = method(s.name, "Pack"), method(s.name, "Unpack")
	}
}

// optionStem turns "block_size" and "BLOCK_SIZE" into "BlockSize", and a constant that has only the id 3 into "Constant3".
func optionStem(name string) string {
	if strings.Trim(name, "0123456789") == "" {
		return "Constant" + name
	}
	module, name := splitPath(name)
	return ExportedName(module + "_" + unexportedName(name))
}
