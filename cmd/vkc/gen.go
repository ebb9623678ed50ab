package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vkcompute/vkcompute/internal/gen"
)

func init() {
	register(&command{
		name:     "gen",
		rank:     70,
		summary:  "Write Go types and typed kernels for WGSL and SPIR-V files",
		synopsis: "FILE... [-o OUT.go] [--package NAME[=DIR]]... [--name NAME] [--entry NAME]... [--set NAME=VALUE]... [--precise]",
		details: `The Go file holds the shaders, their structs with their padding, and a type for each compute entry point.
Buffers, textures and samplers are passed in typed fields, so that a wrong name or layout does not compile.
Each override gets a typed option. FILE may be a pattern, such as shaders/*.wgsl. Needs no Vulkan.

Without -o the code goes to standard output. Under go generate, it goes to add_wgsl.go for add.wgsl, and to
shaders_wgsl.go for several files:

  //go:generate go run -mod=mod github.com/vkcompute/vkcompute/cmd/vkc gen add.wgsl

-mod=mod adds the library to a go.mod that lacks it. Leave it out in a workspace, or to use a vendor folder.`,
		examples: []string{
			"vkc gen add.wgsl", "vkc gen scale.wgsl -o scale_wgsl.go --package kernels --name Scaler", "vkc gen add.wgsl scale.wgsl",
		},
		setup: func(flags *pflag.FlagSet) action {
			var c genCommand
			flags.StringVarP(&c.output, "output", "o", "", "write the Go code to `FILE`")
			flags.Func("package", "put it in the Go package `NAME` (default: that of the output's folder, else main); "+
				"or, as NAME=DIR, find the WGSL package NAME in DIR", func(value string) error {
				if strings.Contains(value, "=") {
					c.link.packages = append(c.link.packages, value)
				} else {
					c.goPackage = value
				}
				return nil
			})
			flags.StringVar(&c.name, "name", "", "start every Go name with `NAME`; if there is only one kernel, call it NAME (default: from FILE's name)")
			flags.StringArrayVar(&c.entries, "entry", nil, "take the compute entry point `NAME` (default: all)")
			usual := pflag.NewFlagSet("", pflag.ContinueOnError)
			usual.SortFlags = false
			c.declare(usual)
			flags.AddFlagSet(usual) // which keeps the --entry above
			c.link.declareDefine(flags)
			return c.run
		},
	})
}

type genCommand struct {
	compileFlags
	output, goPackage, name string
	entries                 []string
}

func (c *genCommand) run(ctx context.Context, inv *invocation, args []string) error {
	paths, several, err := expandPatterns(args)
	if err != nil {
		return err
	}
	c.entries = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(c.entries, func(name string) bool { return name == "" }))))
	program := gen.Program{Name: c.name, Several: several, Precise: c.precise}
	stem := cmp.Or(strings.ToLower(c.name), "shaders")
	if !several {
		if stem = gen.Stem(filepath.ToSlash(paths[0])); len(c.entries) == 1 && c.entries[0] != "main" {
			stem += "_" + c.entries[0]
		}
		program.Name = cmp.Or(c.name, gen.ExportedName(stem))
	}
	if c.output == "" && inv.getenv("GOFILE") != "" {
		suffix := "_wgsl.go"
		if !several && filepath.Ext(paths[0]) == ".spv" {
			suffix = "_spv.go"
		}
		c.output = strings.TrimLeft(stem+suffix, "_.-") // the go command passes over names that start so
	}
	c.output = cmp.Or(c.output, standardStream)
	for _, path := range paths {
		if err := refuseSameFile(c.output, path); err != nil {
			return err
		}
	}
	folder := readGoFolder(c.output)
	program.Package = cmp.Or(c.goPackage, folder.defaultPackage(inv))
	program.Neighbours = folder.declarations(program.Package)
	if err := program.CheckNames(); err != nil {
		return usageError{err}
	}
	if program.Shaders, err = c.readShaders(inv, paths, several); err != nil {
		return err
	}
	code, err := gen.Generate(program)
	if err != nil {
		return err
	}
	if old, err := os.Stat(c.output); err == nil && old.Mode().IsRegular() && old.Size() > 0 && c.output != standardStream {
		if contents, err := inv.readFile(c.output); err == nil && !gen.IsGenerated(contents) {
			return fmt.Errorf("%s was not written by vkc gen. Fix: name another file with -o, or remove this one", c.output)
		}
	}
	return inv.writeFile(ctx, c.output, code)
}

// expandPatterns does what go generate and Windows leave undone. A pattern stands for several files even if it matches
// one, so that adding a second renames nothing.
func expandPatterns(args []string) (paths []string, several bool, err error) {
	if len(args) == 0 {
		return nil, false, usagef("no FILE is given")
	}
	for _, arg := range args {
		if _, err := os.Stat(arg); err == nil || !strings.ContainsAny(arg, "*?[") {
			paths = append(paths, arg)
			continue
		}
		matches, err := filepath.Glob(arg)
		if errors.Is(err, filepath.ErrBadPattern) {
			return nil, false, usagef("%s is neither a file nor a valid pattern", arg)
		}
		if len(matches) == 0 {
			return nil, false, fmt.Errorf("no file matches %s", arg)
		}
		paths, several = append(paths, matches...), true
	}
	// The order and spelling of the arguments do not show in the code.
	key := func(path string) string { return filepath.ToSlash(filepath.Clean(path)) }
	slices.SortFunc(paths, func(a, b string) int { return cmp.Compare(key(a), key(b)) })
	return slices.CompactFunc(paths, func(a, b string) bool { return key(a) == key(b) }), several || len(args) > 1, nil
}
