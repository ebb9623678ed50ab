package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/spirv"
)

// shader is the [program] of a WGSL or SPIR-V file. It is compiled once before a device is opened, so that a
// mistake in it or in the flags is found even where there is no Vulkan.
type shader struct {
	runRequest
	module *spirv.Module
}

func loadShader(inv *invocation, request runRequest) (program, error) {
	s := &shader{runRequest: request}
	var err error
	switch {
	case !isSPIRV(s.contents):
		// Linked once, the shader cannot change between the two compiles.
		linked, err := spirv.Link(string(s.contents), s.options)
		if s.contents = []byte(linked); err != nil {
			return nil, err
		}
	case s.options.Checked || s.options.Finite || s.options.Races || links(s.options):
		return nil, usagef("--checked, --finite, --races, --package and --define need WGSL, and %s is SPIR-V", s.options.File)
	case s.options.Precise:
		return nil, usagef("--precise needs WGSL, and %s is SPIR-V. Fix: give it to vkc compile", s.options.File)
	}
	if s.module, err = inv.compile(s.contents, s.options); err != nil {
		return nil, fmt.Errorf("%s: %w", s.options.File, err)
	}
	return s, s.checkRunnable()
}

func (s *shader) checkRunnable() error {
	if isSPIRV(s.contents) && shaderfeature.AddressUseOf(s.module.Code).Any {
		return fmt.Errorf("%s follows buffer addresses, which vkc run cannot give it. Fix: run it from Go, with resident buffers and their Address", s.options.File)
	}
	for _, b := range s.module.Bindings {
		if image := b.Type.Image; image.Multisampled || image.External {
			return fmt.Errorf("%s is a %s, and multisampled and external textures cannot be run. Fix: declare a texture_2d", b.Name, b.Type.Name)
		}
	}
	if s.threads == nil && s.groups == nil && !slices.ContainsFunc(s.ports(), func(p port) bool { return p.output && p.isTexture() }) {
		return usagef("no grid is given. Fix: add --threads with the number of invocations, or --groups with that of workgroups")
	}
	return nil
}

func (s *shader) ports() []port {
	var ports []port
	for _, b := range s.module.Bindings {
		used := b.Usage != 0
		p := port{name: b.Name, layout: b.Type, needsData: used && !b.Writable, needsSize: used, output: used && b.Writable}
		if p.isSampler() {
			p.needsData = b.Usage&spirv.Reads != 0
		}
		ports = append(ports, p)
	}
	return ports
}

func (s *shader) unused() []string { return s.module.UnusedHandles }

func (s *shader) run(ctx context.Context, inv *invocation, data values) (values, error) {
	device, err := inv.openDevice(ctx)
	if err != nil {
		return nil, err
	}
	var kernel *vkcompute.Kernel
	if isSPIRV(s.contents) {
		kernel, err = device.Load(s.contents, vkcompute.WithCompilerOptions(s.options))
	} else {
		kernel, err = device.Compile(string(s.contents), vkcompute.WithCompilerOptions(s.options))
	}
	if err != nil {
		return nil, err
	}
	defer kernel.Close()
	var args []vkcompute.Arg
	for _, p := range s.ports() {
		bind, v := vkcompute.In[byte], data[p.name]
		if p.output {
			bind = vkcompute.InOut[byte]
		}
		switch {
		case p.isSampler():
			args = append(args, vkcompute.Sampler(p.name, v.sampler))
		case p.isTexture():
			args = append(args, bind(p.name, v.texture.Texels).AsTexture(v.texture.Shape))
		case p.output || p.needsData:
			args = append(args, bind(p.name, v.bytes))
		}
	}
	return data, kernel.Run(ctx, s.grid(data), args...)
}

// grid is that of the flags, or else covers every texture that may be written.
func (s *shader) grid(data values) vkcompute.Grid {
	if g := s.groups; g != nil {
		return vkcompute.Groups(int(g[0]), int(g[1]), int(g[2]))
	}
	if t := s.threads; t != nil {
		return vkcompute.Threads(int(t[0]), int(t[1]), int(t[2]))
	}
	var most [3]int
	for _, p := range s.ports() {
		if p.output && p.isTexture() {
			for axis, count := range data[p.name].texture.Size() {
				most[axis] = max(most[axis], count)
			}
		}
	}
	return vkcompute.Threads(most[0], most[1], most[2])
}
