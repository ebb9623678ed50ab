package main

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/vkcompute/vkcompute/spirv"
)

func init() {
	register(&command{
		name:     "check",
		rank:     20,
		summary:  "Report the errors and warnings in WGSL files",
		synopsis: "[--strict] [--precise] [--package NAME=DIR]... [--define NAME[=VALUE]]... FILE...",
		details:  "Prints nothing for a clean file. Warnings do not fail the command. Needs no Vulkan.",
		examples: []string{"vkc check add.wgsl", "vkc check --strict add.wgsl scale.wgsl"},
		setup: func(flags *pflag.FlagSet) action {
			var c checkCommand
			flags.BoolVar(&c.strict, "strict", false, "accept only what the WGSL specification does: no naga dialect, assert or trap")
			flags.BoolVar(&c.precise, "precise", false, "check as for precise mode, in which a constant may be infinite or NaN")
			c.link.declare(flags)
			return c.run
		},
	})
}

type checkCommand struct {
	link            linkFlags
	strict, precise bool
}

func (c *checkCommand) run(ctx context.Context, inv *invocation, paths []string) error {
	if len(paths) == 0 {
		return usagef("no FILE is given")
	}
	progress := inv.startProgress("checking")
	defer progress.stop()
	var result error
	for i, path := range paths {
		if err := ctx.Err(); err != nil {
			return err
		}
		progress.setf("checking %d of %d: %s", i+1, len(paths), path)
		options, err := c.link.options(path, displayName(path))
		if err != nil {
			return err
		}
		options.Strict, options.Precise = c.strict, c.precise
		if err := checkFile(inv, path, options); err != nil {
			inv.showError(err)
			result = errReported
		}
	}
	return result
}

func checkFile(inv *invocation, path string, options spirv.Options) error {
	source, err := inv.readWGSL(path)
	if err != nil {
		return err
	}
	warnings, err := spirv.Check(source, options)
	if err == nil {
		inv.showDiagnostics(warnings)
	}
	return err
}
