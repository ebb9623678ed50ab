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
		synopsis: "[--strict] FILE...",
		details:  "Prints nothing for a clean file. Warnings do not fail the command. Needs no Vulkan.",
		examples: []string{"vkc check add.wgsl", "vkc check --strict add.wgsl scale.wgsl"},
		setup: func(flags *pflag.FlagSet) action {
			strict := flags.Bool("strict", false, "give the WGSL specification's verdicts, refusing naga's dialect and the trap builtins")
			return func(ctx context.Context, inv *invocation, paths []string) error {
				return checkFiles(ctx, inv, paths, *strict)
			}
		},
	})
}

func checkFiles(ctx context.Context, inv *invocation, paths []string, strict bool) error {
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
		if err := checkFile(inv, path, strict); err != nil {
			inv.showError(err)
			result = errReported
		}
	}
	return result
}

func checkFile(inv *invocation, path string, strict bool) error {
	source, err := inv.readWGSL(path)
	if err != nil {
		return err
	}
	warnings, err := spirv.Check(source, spirv.Options{File: displayName(path), Strict: strict})
	if err == nil {
		inv.showDiagnostics(warnings)
	}
	return err
}
