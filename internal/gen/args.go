package gen

import (
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/spirv"
)

// shape is how a binding is held in Go.
type shape uint8

const (
	byValue   shape = iota // fixed size, and only read
	byPointer              // fixed size, and written or large
	bySlice                // a runtime-sized array, alone or as a struct's only member
	packed                 // a pointer to a struct of members and a slice, which Run joins into bytes
)

// largestByValue keeps big arrays from being copied onto the stack.
const largestByValue = 4096

// argument is a binding that the entry point uses.
type argument struct {
	spirv.Binding
	field, constant, goType string
	shape                   shape
	// bind is the function of package vkcompute that passes it.
	bind string
}

func (g *generator) arguments() []argument {
	var args []argument
	var names []string
	for _, binding := range g.Module.Bindings {
		if binding.Usage != 0 {
			args, names = append(args, argument{Binding: binding}), append(names, binding.Name)
		}
	}
	for i, field := range fieldNames(names) {
		a := &args[i]
		a.field, a.constant = field, g.names.claim(g.Name+"Binding"+field)
		switch {
		case !a.Writable || a.Usage&(spirv.Writes|spirv.Atomics) == 0:
			a.bind = "In"
		case a.Coverage != spirv.CoversUnknown: // a scattering kernel must leave the caller's other elements alone
			a.bind = "Out"
		default:
			a.bind = "InOut"
		}
		switch array, offset := a.Type.RuntimeArray(); {
		case array != nil && offset == 0:
			a.shape, a.goType = bySlice, g.goType(array)
		case array != nil:
			a.shape, a.goType = packed, "*"+g.goType(a.Type)
			g.imports["slices"] = true
		case a.bind != "In" || a.Type.Size > largestByValue:
			a.shape, a.goType = byPointer, "*"+g.goType(a.Type)
			g.imports["unsafe"] = true
		default:
			a.shape, a.goType = byValue, g.goType(a.Type)
		}
	}
	return args
}

var bindMeanings = map[string]string{
	"In":    "is only read",
	"Out":   "is overwritten; elements past the grid become zero",
	"InOut": "is updated in place",
}

func (g *generator) writeArgs(w *strings.Builder, argsType string, args []argument) {
	fmt.Fprintf(w, "// %s holds the buffers of one run. No slice or pointer may be nil.\ntype %[1]s struct {\n", argsType)
	for _, a := range args {
		fmt.Fprintf(w, "// %s (%s: %s) %s.\n%[1]s %[5]s\n", a.field, commentText(a.Name), commentText(a.Type.Name), bindMeanings[a.bind], a.goType)
	}
	w.WriteString("}\n\n")
	if len(args) == 0 {
		return
	}
	w.WriteString("// The names of the bindings, for batches and resident buffers.\nconst (\n")
	for _, a := range args {
		fmt.Fprintf(w, "%s = %q\n", a.constant, a.Name)
	}
	w.WriteString(")\n\n")
}

func (g *generator) writeRun(w *strings.Builder, argsType string, args []argument) {
	var checks, packing, list, unpacking strings.Builder
	for i, a := range args {
		data, bind := "args."+a.field, a.bind
		if a.shape != byValue {
			// The library would take a forgotten slice for an empty one, and compute with zeros.
			g.imports["errors"] = true
			fix := "set it"
			if a.shape == bySlice {
				fix = "set it, to an empty slice if there is no data"
			}
			fmt.Fprintf(&checks, "if %s == nil {\nreturn errors.New(%q)\n}\n", data, fmt.Sprintf("the field %s.%s is nil. Fix: %s", argsType, a.field, fix))
		}
		switch a.shape {
		case byValue:
			bind = "Value"
		case byPointer:
			data = fmt.Sprintf("unsafe.Slice(%s, 1)", data)
		case packed:
			joined := fmt.Sprint("joined", i)
			fmt.Fprintf(&packing, "%s := slices.Concat(%s.bytes())\n", joined, data)
			if bind != "In" {
				fmt.Fprintf(&unpacking, "{\nhead, tail := %s.bytes()\ncopy(tail, %s[copy(head, %[2]s):])\n}\n", data, joined)
			}
			data = joined
		case bySlice:
		}
		fmt.Fprintf(&list, "vkcompute.%s(%s, %s),\n", bind, a.constant, data)
	}
	fmt.Fprintf(w, "// Run dispatches the kernel, waits for it and fills the outputs. After a trap they are untouched.\n"+
		"func (k *%s) Run(ctx context.Context, grid vkcompute.Grid, args %s) error {\n%s%s", g.Name, argsType, &checks, &packing)
	call := fmt.Sprintf("k.Kernel.Run(ctx, grid,\n%s)", &list)
	if unpacking.Len() == 0 {
		fmt.Fprintf(w, "return %s\n}\n\n", call)
	} else {
		fmt.Fprintf(w, "err := %s\nif err != nil {\nreturn err\n}\n%sreturn nil\n}\n\n", call, &unpacking)
	}
}
