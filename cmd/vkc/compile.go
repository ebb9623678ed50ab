package main

import (
	"context"
	"encoding/binary"

	"github.com/spf13/pflag"

	"github.com/vkcompute/vkcompute/spirv"
)

func init() {
	register(&command{
		name:     "compile",
		rank:     30,
		summary:  "Compile one entry point of a WGSL file to SPIR-V",
		synopsis: "FILE -o OUT.spv [--entry NAME] [--set NAME=VALUE]... [--package NAME=DIR]... [--define NAME[=VALUE]]...",
		details:  "The SPIR-V runs on any Vulkan 1.1 device that has the features it uses. Needs no Vulkan.",
		examples: []string{"vkc compile add.wgsl -o add.spv", "vkc compile scale.wgsl -o scale.spv --set factor=0.5"},
		setup: func(flags *pflag.FlagSet) action {
			var c compileCommand
			flags.StringVarP(&c.output, "output", "o", "", "write the SPIR-V to `FILE`")
			c.declare(flags)
			c.link.declare(flags)
			flags.BoolVar(&c.strict, "strict", false, "accept only what the WGSL specification does")
			return c.run
		},
	})
}

type compileCommand struct {
	compileFlags
	output string
	strict bool
}

func (c *compileCommand) run(ctx context.Context, inv *invocation, args []string) error {
	path, err := oneFile(args)
	if err != nil {
		return err
	}
	if c.output == "" {
		return usagef("no output file is given with -o")
	}
	if err := refuseOverwrite(c.output, path); err != nil {
		return err
	}
	options, err := c.options(path)
	if err != nil {
		return err
	}
	options.Strict = c.strict
	source, err := inv.readWGSL(path)
	if err != nil {
		return err
	}
	module, err := inv.compile([]byte(source), options)
	if err != nil {
		return err
	}
	code, err := binary.Append(nil, binary.LittleEndian, module.Code)
	if err != nil {
		return err
	}
	return inv.writeFile(ctx, c.output, code)
}

// compile is [moduleOf] with progress and warnings shown.
func (inv *invocation) compile(code []byte, options spirv.Options) (*spirv.Module, error) {
	defer inv.startProgress("compiling " + options.File).stop()
	module, err := moduleOf(code, options)
	if err == nil {
		inv.showDiagnostics(module.Warnings)
	}
	return module, err
}

// moduleOf compiles WGSL or loads SPIR-V, for any device.
func moduleOf(code []byte, options spirv.Options) (*spirv.Module, error) {
	if isSPIRV(code) {
		return spirv.LoadWith(code, options)
	}
	return spirv.Compile(string(code), options)
}
