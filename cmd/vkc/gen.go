package main

import (
	"cmp"
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vkcompute/vkcompute/internal/gen"
)

func init() {
	register(&command{
		name:     "gen",
		rank:     70,
		summary:  "Write Go types and a typed Run for a shader",
		synopsis: "FILE [-o OUT.go] [--package NAME] [--name NAME] [--entry NAME] [--set NAME=VALUE]... [--precise]",
		details: `The Go file holds the shader's source, its structs with their padding, and a kernel type whose Run takes
the buffers as typed fields, so that a wrong name or layout does not compile. Needs no Vulkan.

Without -o the code goes to standard output; under go generate, it goes to add_wgsl.go for add.wgsl:

  //go:generate go run github.com/vkcompute/vkcompute/cmd/vkc gen add.wgsl`,
		examples: []string{"vkc gen add.wgsl", "vkc gen scale.wgsl -o scale_wgsl.go --package kernels --name Scaler"},
		setup: func(flags *pflag.FlagSet) action {
			var c genCommand
			flags.StringVarP(&c.output, "output", "o", "", "write the Go code to `FILE`")
			flags.StringVar(&c.goPackage, "package", "", "put it in the package `NAME` (default: that of the output's folder, else main)")
			flags.StringVar(&c.name, "name", "", "call the kernel type `NAME`, which starts every other name (default: after FILE and --entry)")
			c.declare(flags)
			return c.run
		},
	})
}

type genCommand struct {
	compileFlags
	output, goPackage, name string
}

func (c *genCommand) run(ctx context.Context, inv *invocation, args []string) error {
	path, err := oneFile(args)
	if err != nil {
		return err
	}
	options, err := c.options(path)
	if err != nil {
		return err
	}
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if c.entry != "" && c.entry != "main" {
		stem += "_" + c.entry
	}
	if c.output == "" && inv.getenv("GOFILE") != "" {
		c.output = strings.TrimLeft(stem+"_wgsl.go", "_.-") // the go command passes over names that start so
	}
	c.output = cmp.Or(c.output, standardStream)
	if err := refuseOverwrite(c.output, path); err != nil {
		return err
	}
	kernel := gen.Kernel{Package: cmp.Or(c.goPackage, c.defaultPackage(inv)), Name: cmp.Or(c.name, gen.ExportedName(stem))}
	if err := kernel.CheckNames(); err != nil {
		return usageError{err}
	}
	if kernel.Source, kernel.Module, err = inv.compileFile(path, options); err != nil {
		return err
	}
	kernel.Options = options
	kernel.Options.File = filepath.Base(options.File) // the same code on every machine
	code, err := gen.Generate(kernel)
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

func (c *genCommand) defaultPackage(inv *invocation) string {
	folder := filepath.Dir(c.output)
	if name := inv.getenv("GOPACKAGE"); name != "" && folder == "." {
		return name
	}
	entries, _ := os.ReadDir(folder)
	found := "main"
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && found == "main" {
			if file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(folder, name), nil, parser.PackageClauseOnly); err == nil {
				found = file.Name.Name // main may be only a generator script among the files of another package
			}
		}
	}
	return found
}
