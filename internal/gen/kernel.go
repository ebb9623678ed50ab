package gen

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// writeKernel writes the kernel's type and its constructor.
func (g *generator) writeKernel(k *kernel) {
	file, workgroups := commentText(k.shader.File), ""
	if size := k.WorkgroupSize; size != [3]uint32{} {
		workgroups = fmt.Sprintf(", in workgroups of %d x %d x %d unless an override changes that", size[0], size[1], size[2])
	}
	g.printf("// %s runs the entry point %s of %s%s.\ntype %[1]s struct{ *vkcompute.Kernel }\n\n", k.name, commentText(k.Entry), file, workgroups)

	var settings strings.Builder
	fmt.Fprintf(&settings, "vkcompute.WithFile(%q),\nvkcompute.WithEntry(%q),\n", k.shader.File, k.Entry)
	for _, key := range slices.Sorted(maps.Keys(k.Set)) {
		fmt.Fprintf(&settings, "%s,\n", fixedOption(key, k.Set[key]))
	}
	parameters := g.requiredParameters(k, &settings)
	if g.Precise && !k.shader.IsSPIRV {
		settings.WriteString("vkcompute.WithPrecise(),\n")
	}

	call := "Compile(" + k.shader.constant
	if k.shader.IsSPIRV {
		call = "Load([]byte(" + k.shader.constant + ")"
		g.printf("// %s loads the kernel. Options may set specialisation constants.\n", k.constructor)
	} else {
		g.printf("// %s compiles the kernel. Options may set overrides or checked mode.\n", k.constructor)
	}
	if parameters != "" {
		g.printf("// The overrides that have no default follow the device.\n")
	}
	g.printf(`func %s(device *vkcompute.Device, %soptions ...vkcompute.KernelOption) (*%s, error) {
	kernel, err := device.%s, append([]vkcompute.KernelOption{
	%s}, options...)...)
	if err != nil {
		return nil, err
	}
	return &%[3]s{kernel}, nil
}

`, k.constructor, parameters, k.name, call, &settings)
}

// requiredParameters declares a parameter for each override that has no default, and adds its option to settings.
func (g *generator) requiredParameters(k *kernel, settings *strings.Builder) (parameters string) {
	taken := scope{}
	for _, required := range k.Overrides {
		if !required.Required {
			continue
		}
		o := k.shader.option(required.Name)
		name := unexportedName(optionStem(o.Name))
		for taken[name] || g.names[name] || token.IsKeyword(name) || slices.Contains(reserved, name) || types.Universe.Lookup(name) != nil {
			name += "_"
		}
		taken[name] = true
		parameters += name + " " + o.goType + ", "
		fmt.Fprintf(settings, "%s(%s),\n", o.function, name)
	}
	return parameters
}
