package main

import (
	"context"
	"fmt"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/spirv"
)

// shader is the [program] of a WGSL or SPIR-V file. It is compiled once before a device is opened, so that a
// mistake in it or in the flags is found even where there is no Vulkan.
type shader struct {
	runRequest
	// source is the WGSL with its imports.
	source string
	module *spirv.Module
}

func loadShader(inv *invocation, request runRequest) (program, error) {
	if request.threads == nil && request.groups == nil {
		return nil, usagef("no grid is given. Fix: add --threads with the number of invocations, or --groups with that of workgroups")
	}
	s := &shader{runRequest: request}
	var err error
	switch {
	case !isSPIRV(s.contents):
		// Linked once, the shader cannot change between the two compiles.
		if s.source, err = spirv.Link(string(s.contents), s.options); err == nil {
			s.module, err = inv.compile(s.source, s.options)
		}
	case s.options.Checked || s.options.Finite || s.options.Races || links(s.options):
		err = usagef("--checked, --finite, --races, --package and --define need WGSL, and %s is SPIR-V", s.options.File)
	case s.options.Precise:
		err = usagef("--precise needs WGSL, and %s is SPIR-V. Fix: give it to vkc compile", s.options.File)
	default:
		if s.module, err = spirv.LoadWith(s.contents, s.options); err != nil {
			return s, fmt.Errorf("%s: %w", s.options.File, err)
		}
		inv.showDiagnostics(s.module.Warnings)
		if shaderfeature.AddressUseOf(s.module.Code).Any {
			err = fmt.Errorf("%s follows buffer addresses, which vkc run cannot give it. Fix: run it from Go, with resident buffers and their Address", s.options.File)
		}
	}
	return s, err
}

func (s *shader) ports() []port {
	var ports []port
	for _, b := range s.module.Bindings {
		used := b.Usage != 0
		ports = append(ports, port{name: b.Name, layout: b.Type, needsData: used && !b.Writable, needsSize: used, output: used && b.Writable})
	}
	return ports
}

func (s *shader) run(ctx context.Context, inv *invocation, data map[string][]byte) (map[string][]byte, error) {
	device, err := inv.openDevice(ctx)
	if err != nil {
		return nil, err
	}
	var kernel *vkcompute.Kernel
	if isSPIRV(s.contents) {
		kernel, err = device.Load(s.contents, vkcompute.WithCompilerOptions(s.options))
	} else {
		kernel, err = device.Compile(s.source, vkcompute.WithCompilerOptions(s.options))
	}
	if err != nil {
		return nil, err
	}
	defer kernel.Close()
	var args []vkcompute.Arg
	for _, p := range s.ports() {
		if p.output {
			args = append(args, vkcompute.InOut(p.name, data[p.name]))
		} else if p.needsData {
			args = append(args, vkcompute.In(p.name, data[p.name]))
		}
	}
	grid, axes := vkcompute.Threads, s.threads
	if axes == nil {
		grid, axes = vkcompute.Groups, s.groups
	}
	return data, kernel.Run(ctx, grid(int(axes[0]), int(axes[1]), int(axes[2])), args...)
}
