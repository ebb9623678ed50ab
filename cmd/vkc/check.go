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
		synopsis: "[--strict] [--precise] FILE...",
		details:  "Prints nothing for a clean file. Warnings do not fail the command. Needs no Vulkan.",
		examples: []string{"vkc check add.wgsl", "vkc check --strict add.wgsl scale.wgsl"},
		setup: func(flags *pflag.FlagSet) action {
			var options spirv.Options
			flags.BoolVar(&options.Strict, "strict", false, "give the WGSL specification's verdicts, refusing naga's dialect and the trap builtins")
			flags.BoolVar(&options.Precise, "precise", false, "give precise mode's verdicts, in which a constant may be infinite or NaN")
			return func(ctx context.Context, inv *invocation, paths []string) error {
				return checkFiles(ctx, inv, paths, options)
			}
		},
	})
}

func checkFiles(ctx context.Context, inv *invocation, paths []string, options spirv.Options) error {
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
	options.File = displayName(path)
	warnings, err := spirv.Check(source, options)
	if err == nil {
		inv.showDiagnostics(warnings)
	}
	return err
}
