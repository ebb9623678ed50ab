package main

import (
	"context"

	"github.com/vkcompute/vkcompute/cmd/vkc/internal/texturefile"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
)

// program is what "vkc run" runs: a shader or an artifact. The command reads the inputs and writes the outputs.
type program interface {
	// ports lists the values that --in, --size and --out may name. Outputs are printed in this order.
	ports() []port
	// unused names what the program declares besides, and takes no data for.
	unused() []string
	// run opens the device and runs once. data holds each port that has --in or --size, and zeros for
	// any other fixed-size port that needsSize. It returns every output port.
	run(ctx context.Context, inv *invocation, data values) (values, error)
}

// values holds the contents of ports, by name.
type values map[string]value

// value has the one field that suits its port.
type value struct {
	bytes   []byte
	texture texturefile.Texture
	sampler texture.Sampler
}

// port is a named value of a program.
type port struct {
	name string
	// layout says how numbers map to bytes, or is the type of a texture or a sampler.
	layout *spirv.Type
	// outputLayout, if not nil, takes its place for the result, which may be only a part of the value.
	outputLayout *spirv.Type
	// needsData says that the program only reads the value, so it is a mistake to give neither --in nor --size.
	needsData bool
	// needsSize says that the program cannot allocate the value by itself.
	needsSize bool
	// output says that run returns the value.
	output bool
}

// runRequest is what the command line says about a program, apart from its data.
type runRequest struct {
	path     string
	contents []byte
	// options holds the flags of compileFlags.
	options spirv.Options
	// threads and groups hold --threads and --groups, with all three axes. At most one is not nil.
	threads, groups *[3]uint32
}

// programFormat is a kind of file that "vkc run" takes besides WGSL.
type programFormat struct {
	matches func(contents []byte) bool
	// load refuses, with usagef, any flag that the format cannot honour.
	load func(inv *invocation, request runRequest) (program, error)
}

// programFormats is filled by the init function of each format's file.
var programFormats []programFormat
