package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/spirv"
)

// shape is how a binding is held in Go.
type shape uint8

const (
	byValue   shape = iota // fixed size, and only read
	byPointer              // fixed size, and written or large
	bySlice                // a runtime-sized array, alone or as a struct's only member
	packed                 // a struct of members and a slice, which the shader has joined
)

// largestByValue keeps big arrays from being copied onto the stack.
const largestByValue = 4096

// argument is a binding that the entry point uses.
type argument struct {
	spirv.Binding
	field, residentField, constant string
	// texelsField and shapeField are for a texture. It and a sampler have no goType.
	texelsField, shapeField string
	goType                  *goType
	// shape is for a step, and runShape for Run.
	shape, runShape shape
	// bind is the function of package vkcompute that passes a slice, as long as the overrides keep their values.
	bind string
	// varies says that other values may turn on code that makes bind wrong.
	varies bool
}

func (g *generator) describeArguments(k *kernel) error {
	var names []string
	for _, binding := range k.Bindings {
		if binding.Usage != 0 {
			k.args, names = append(k.args, &argument{Binding: binding}), append(names, shortPath(binding.Name))
		}
	}
	fields := scope{}
	for i, field := range fieldNames(names) {
		k.args[i].field = fields.claim(field)
	}
	for _, a := range k.args {
		a.residentField = fields.claim(a.field + "Resident")
		switch {
		case !a.Writable || a.Usage&(spirv.Writes|spirv.Atomics) == 0:
			a.bind = "In"
		case a.Coverage != spirv.CoversUnknown: // a scattering kernel must leave the caller's other elements alone
			a.bind = "Out"
		default:
			a.bind = "InOut"
		}
		a.varies = a.Writable && a.bind != "InOut" && len(k.Overrides) > 0

		if a.Space == spirv.Handle {
			if err := a.describeHandle(fields); err != nil {
				return fmt.Errorf("%s: %w", k.shader.File, err)
			}
			continue
		}
		held := a.Type
		switch array, offset := a.Type.RuntimeArray(); {
		case array != nil && offset == 0:
			a.shape, held = bySlice, array
		case array != nil:
			a.shape = packed
		case a.bind != "In" || a.varies || a.Type.Size > largestByValue:
			a.shape = byPointer
		}
		// Programs rely on a lone kernel's Run taking this by value.
		if a.runShape = a.shape; a.shape == byPointer && a.bind == "In" && a.Type.Size <= largestByValue && g.isLone() {
			a.runShape = byValue
		}
		var err error
		if a.goType, err = g.types.of(held, held.Size); err != nil {
			return fmt.Errorf("%s: the binding %s has no Go type: %w. Fix: lay it out as std430, or leave the kernel out and bind it as []byte",
				k.shader.File, a.Name, err)
		}
	}
	return nil
}

var bindMeanings = map[string]string{
	"In":    "is only read",
	"Out":   "is overwritten; elements past the grid become zero",
	"InOut": "is updated in place",
}

// comment describes the field that holds a in host memory.
func (a *argument) comment() string {
	text := fmt.Sprintf("// %s (%s: %s) %s.\n", a.field, commentText(a.Name), commentText(a.Type.Name), bindMeanings[a.bind])
	if a.varies {
		text += "// If an override makes the kernel use it otherwise, it is updated in place.\n"
	}
	return text
}

func (g *generator) writeArgs(k *kernel) {
	rule := "No slice or pointer may be nil."
	if k.hasHandles() {
		rule = "Each must be given, and a texture in only one way."
	}
	g.printf("// %s holds the %s of one run. %s\ntype %[1]s struct {\n", k.argsType, k.noun(), rule)
	for _, a := range k.args {
		if a.Space == spirv.Handle {
			g.writeHandleFields(a)
			continue
		}
		pointer := ""
		if a.runShape == byPointer || a.runShape == packed {
			pointer = "*"
		}
		if a.varies && a.runShape == byValue {
			g.printf("// %s (%s: %s) is only read. If an override makes the kernel write it, use %s.\n",
				a.field, commentText(a.Name), commentText(a.Type.Name), k.runWith)
		} else {
			g.printf("%s", a.comment())
		}
		g.printf("%s %s%s\n", a.field, pointer, a.goType)
	}
	g.printf("}\n\n")
	if len(k.args) == 0 {
		return
	}
	g.printf("// The names of the bindings, for a vkcompute.Arg.\nconst (\n")
	for _, a := range k.args {
		g.printf("%s = %q\n", a.constant, a.Name)
	}
	g.printf(")\n\n")
}

// hostArg spells the vkcompute.Arg for data of a shape. kernel is the *vkcompute.Kernel that it is for.
func (g *generator) hostArg(a *argument, held shape, kernel, data string) string {
	if held == byValue {
		return fmt.Sprintf("vkcompute.Value(%s, %s)", a.constant, data)
	}
	if held == byPointer {
		g.use("unsafe")
		data = fmt.Sprintf("unsafe.Slice(%s, 1)", data)
	}
	if !a.varies {
		return fmt.Sprintf("vkcompute.%s(%s, %s)", a.bind, a.constant, data)
	}
	if g.sliceHelper == "" {
		g.sliceHelper = g.names.claim("argFor" + ExportedName(g.kernels[0].name))
	}
	return fmt.Sprintf("%s(%s, %s, %s, %t)", g.sliceHelper, kernel, a.constant, data, a.bind == "Out")
}

func (g *generator) writeSliceHelper() {
	if g.sliceHelper == "" {
		return
	}
	g.printf(`// %s passes a slice as the compiled kernel uses it, which its overrides can change.
func %[1]s[T any](kernel *vkcompute.Kernel, name string, data []T, mayOverwrite bool) vkcompute.Arg {
	if module := kernel.Module(); module != nil {
		for i := range module.Bindings {
			switch binding := &module.Bindings[i]; {
			case binding.Name != name:
			case binding.Usage&(%[2]s.Writes|%[2]s.Atomics) == 0:
				return vkcompute.In(name, data)
			case mayOverwrite && binding.Coverage != %[2]s.CoversUnknown:
				return vkcompute.Out(name, data)
			}
		}
	}
	return vkcompute.InOut(name, data)
}

`, g.sliceHelper, g.library("spirv"))
}

func (g *generator) writeRun(k *kernel) {
	var checks, packing, list, handles, unpacking strings.Builder
	for i, a := range k.args {
		if a.Space == spirv.Handle {
			checks.WriteString(g.handleCheck(k, a))
			handles.WriteString(g.appendHandle(a, "handles", "args"))
			continue
		}
		data := "args." + a.field
		if a.runShape != byValue {
			// The library would take a forgotten slice for an empty one, and compute with zeros.
			g.use("errors")
			fix := "set it"
			if a.runShape == bySlice {
				fix = "set it, to an empty slice if there is no data"
			}
			fmt.Fprintf(&checks, "if %s == nil {\nreturn errors.New(%q)\n}\n", data, fmt.Sprintf("the field %s.%s is nil. Fix: %s", k.argsType, a.field, fix))
		}
		if a.runShape == packed {
			joined, methods := fmt.Sprint("joined", i), a.goType.declared
			fmt.Fprintf(&packing, "%s := %s.%s()\n", joined, data, methods.pack)
			if a.bind != "In" || a.varies {
				fmt.Fprintf(&unpacking, "%s.%s(%s)\n", data, methods.unpack, joined)
			}
			data = joined
		}
		fmt.Fprintf(&list, "%s,\n", g.hostArg(a, a.runShape, "k.Kernel", data))
	}
	g.printf("// Run dispatches the kernel, waits for it and fills the outputs. After a trap they are untouched.\n"+
		"func (k *%s) Run(ctx context.Context, grid vkcompute.Grid, args %s) error {\n%s%s", k.name, k.argsType, &checks, &packing)
	call := fmt.Sprintf("k.Kernel.Run(ctx, grid,\n%s)", &list)
	if k.hasHandles() {
		g.printf("handles := make([]vkcompute.Arg, 0, %d)\n%s", len(k.args), &handles)
		if call = "k.Kernel.Run(ctx, grid, handles...)"; list.Len() > 0 {
			call = fmt.Sprintf("k.Kernel.Run(ctx, grid, append(handles,\n%s)...)", &list)
		}
	}
	if unpacking.Len() == 0 {
		g.printf("return %s\n}\n\n", call)
	} else {
		g.printf("err := %s\nif err != nil {\nreturn err\n}\n%sreturn nil\n}\n\n", call, &unpacking)
	}
}

// varies says whether the way to pass any slice depends on the compiled kernel.
func (k *kernel) varies() bool {
	return slices.ContainsFunc(k.args, func(a *argument) bool { return a.varies })
}

func (k *kernel) hasHandles() bool {
	return slices.ContainsFunc(k.args, func(a *argument) bool { return a.Space == spirv.Handle })
}

// noun is what comments call the kernel's arguments.
func (k *kernel) noun() string {
	if k.hasHandles() {
		return "bindings"
	}
	return "buffers"
}
