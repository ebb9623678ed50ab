package shaders

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/excerpt"
	"github.com/vkcompute/vkcompute/spirv"
)

// compile makes the kernel at a path in sources, with the package "formula": all that the file cannot say for every
// expression.
func (f formula) compile(ctx context.Context, device *vkcompute.Device, path string, options spirv.Options) (*vkcompute.Kernel, error) {
	result, err := f.check()
	if err != nil {
		return nil, err
	}
	source, err := sources.ReadFile(path)
	if err != nil {
		return nil, err
	}
	generated := fstest.MapFS{"package.wesl": {Data: []byte(f.module(result))}}
	bundle, err := spirv.Link(string(source), spirv.Options{File: path, Root: sources, Defines: options.Defines, Packages: map[string]fs.FS{"formula": generated}})
	if err != nil {
		return nil, err
	}
	// A bundle can go by any name, so traps and profiles show the expression where they would show a file.
	options.File, options.Defines = strconv.Quote(excerpt.Abridge(f.expression)), nil
	return device.CompileContext(ctx, bundle, vkcompute.WithCompilerOptions(options))
}

// moduleText is the frame of that package. Whatever can trap in it follows a marker, and so has its place in the
// expression. Traps quote it, so it is written with the caller's names.
const moduleText = directives + `
alias vkc_Stored = %[3]s;
struct vkc_Values { vkc_length: u32, vkc_first: u32, vkc_first_tile: u32, %[1]s }
struct vkc_Inputs { vkc_at: u32, %[2]s }

var<push_constant> values: vkc_Values;
@group(0) @binding(0) var<storage, read_write> dst: array<vkc_Stored>;
%[4]s

fn vkc_load(index: u32) -> vkc_Inputs { return vkc_Inputs(index, %[5]s); }

fn vkc_evaluate(vkc_inputs: vkc_Inputs) -> %[6]s {
    let result = vkc_expression(%[7]s);
    return %[8]s%[6]s(result);
}

%[9]s`

// takenNames are those that mean something in the module or to the host, so that no binding can have them.
var takenNames = strings.Fields(`values dst index result push_constant storage read read_write array bitcast
	bool f16 f32 f64 u16 u32 u64 i32 i64 vyre_wgpu_trap_sidecar vkcompute_launch vkcompute_tables`)

// module takes the type of the expression.
func (f formula) module(result string) string {
	places := map[string]string{}
	_ = scanExpression(f.expression, func(name string, offset int) { // it has passed once
		if places[name] == "" {
			places[name] = marker(position(f.expression, offset))
		}
	})
	used := slices.DeleteFunc(f.parameters(), func(p parameter) bool { return !p.isUsed })
	var values, inputs, bindings, loads, arguments []string
	for _, p := range used {
		if p.role == valueRole {
			member, argument := p.name+": "+computedAs(p.element), places[p.name]+"values."+p.name
			if p.element == boolean {
				member, argument = p.name+": u32", argument+" != 0u"
			}
			values, arguments = append(values, member), append(arguments, argument)
			continue
		}
		binding := "dst"
		if p.role == inputRole {
			if binding = p.name; slices.Contains(takenNames, binding) {
				binding = ownPrefix + "input_" + binding
			}
			bindings = append(bindings, fmt.Sprintf("@group(0) @binding(%d) var<storage, read> %s: array<%s>;", 1+len(bindings), binding, storedAs(p.element)))
		}
		inputs = append(inputs, p.name+": "+computedAs(p.element))
		loads = append(loads, load(p.element, binding+"[index]", places[p.name]))
		arguments = append(arguments, "vkc_inputs."+p.name)
	}
	if !hidesIndex(used) {
		arguments = append(arguments, "values.vkc_first + vkc_inputs.vkc_at")
	}
	// Rounding to f16 can overflow, so it needs a place too. map.wesl rounds to bfloat16, by bits.
	evaluated := computedAs(f.result)
	if f.result == f16 {
		evaluated = "f16"
	}
	return fmt.Sprintf(moduleText, strings.Join(values, ", "), strings.Join(inputs, ", "), storedAs(f.result), strings.Join(bindings, "\n"),
		strings.Join(loads, ", "), evaluated, strings.Join(arguments, ", "), marker(1, 1), f.function(used, result))
}

// storedAs names the type that an element has in a buffer.
func storedAs(e element) string {
	if e == bf16 {
		return "u16"
	}
	return strings.ToLower(e.flag)
}

// load widens a stored element, with the marker before the part that finds a NaN.
func load(e element, stored, marker string) string {
	switch e {
	case bf16:
		return marker + "bitcast<f32>(u32(" + stored + ") << 16u)"
	case f16:
		return "f32(" + marker + stored + ")"
	default:
		return marker + stored
	}
}
