package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vkcompute/vkcompute/internal/hostdir"
	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/spirv"
)

// linkFlags are the flags of every command that reads a shader.
type linkFlags struct {
	packages, defines []string
	// portable names a package's files after the package and not its folder, for output that is kept.
	portable bool
}

func (l *linkFlags) declare(flags *pflag.FlagSet) {
	flags.StringArrayVar(&l.packages, "package", nil, "let imports name the modules in a folder, as `NAME=DIR`")
	l.declareDefine(flags)
}

func (l *linkFlags) declareDefine(flags *pflag.FlagSet) {
	flags.StringArrayVar(&l.defines, "define", nil, "turn on @if(NAME) and give constants::NAME a value, as `NAME[=VALUE]`")
}

// options gives those that find the imports of the shader at path. name is what messages call it.
func (l *linkFlags) options(path, name string) (options spirv.Options, err error) {
	options.File = name
	if options.Defines, err = l.parseDefines(); err != nil {
		return options, err
	}
	if options.Packages, err = l.openPackages(); err != nil {
		return options, err
	}
	// If the folder cannot be found, nor can the file, and that is the better error.
	if root, err := hostdir.Open(filepath.Dir(path), filepath.Dir(name)); err == nil {
		options.Root = root
	}
	return options, nil
}

func (l *linkFlags) parseDefines() (map[string]string, error) {
	var values []string
	for _, text := range l.defines {
		if !strings.Contains(text, "=") {
			text += "=true"
		}
		values = append(values, text)
	}
	assignments, err := parseAssignments("--define", "NAME or NAME=VALUE", values)
	defines := map[string]string{}
	for _, define := range assignments {
		if _, err := override.Parse(define.value); err != nil {
			return nil, usagef("--define %s: %v", define.name, err)
		}
		defines[define.name] = define.value
	}
	return defines, err
}

func (l *linkFlags) openPackages() (map[string]fs.FS, error) {
	assignments, err := parseAssignments("--package", "NAME=DIR", l.packages)
	if err != nil {
		return nil, err
	}
	packages := map[string]fs.FS{}
	for _, p := range assignments {
		if info, err := os.Stat(p.value); err != nil || !info.IsDir() {
			return nil, usagef("--package %s: there is no folder %q", p.name, p.value)
		}
		shown := p.value
		if l.portable {
			shown = p.name
		}
		if packages[p.name], err = hostdir.Open(p.value, shown); err != nil {
			return nil, fmt.Errorf("--package %s: %w", p.name, err)
		}
	}
	return packages, nil
}

// linkFile reads a WGSL file with all that it imports.
func (inv *invocation) linkFile(path, name string, flags *linkFlags) (string, error) {
	source, err := inv.readWGSL(path)
	if err != nil {
		return "", err
	}
	options, err := flags.options(path, name)
	if err != nil {
		return "", err
	}
	return spirv.Link(source, options)
}

// links reports whether the command line gave any of the flags.
func links(options spirv.Options) bool { return len(options.Packages)+len(options.Defines) > 0 }
