package gen

import (
	"fmt"

	"github.com/vkcompute/vkcompute/spirv"
)

// writeSteps writes the type that takes each binding from host memory or from a resident buffer, and the methods that
// use it. They check nothing: a binding with neither, or with both, is one that the library reports by its name.
func (g *generator) writeSteps(k *kernel) {
	kind := "buffer"
	if k.hasHandles() {
		kind = "buffer or texture"
	}
	g.printf("// %s holds the %s of one step. Set one field for each binding: host memory, or a resident %s,\n"+
		"// which may be a Temp and is used in place.\ntype %[1]s struct {\n", k.buffersType, k.noun(), kind)
	for _, a := range k.args {
		if a.Space == spirv.Handle {
			if g.writeHandleFields(a); !a.isSampler() {
				g.printf("%s *%s.Texture\n", a.residentField, g.library("resident"))
			}
			continue
		}
		host, element := a.stepTypes()
		g.printf("%s%s %s\n", a.comment(), a.field, host)
		if a.Space != spirv.PushConstant {
			g.printf("%s *%s.Buffer[%s]\n", a.residentField, g.library("resident"), element)
		}
	}
	g.printf("}\n\n")

	parameter, kernel := "", ""
	if k.varies() {
		parameter, kernel = "kernel *vkcompute.Kernel, ", "k.Kernel, "
	}
	g.printf("func (b *%s) appendTo(args []vkcompute.Arg, %sextra []vkcompute.Arg) []vkcompute.Arg {\n", k.buffersType, parameter)
	for _, a := range k.args {
		g.writeAppend(a)
	}
	g.printf("return append(args, extra...)\n}\n\n")

	g.printf(`// %[5]s adds a step to a batch, which reads the slices and reports any mistake when it runs.
// The extra arguments are passed on as they are.
func (k *%[1]s) %[5]s(batch *vkcompute.Batch, %[2]s) {
	batch.Dispatch(k.Kernel, grid, %[3]s)
}

// %[6]s is Run for buffers that may be resident.
func (k *%[1]s) %[6]s(ctx context.Context, %[2]s) error {
	return k.Kernel.Run(ctx, grid, %[3]s)
}

// %[7]s is %[6]s without the wait. The outputs are written by an await.
func (k *%[1]s) %[7]s(ctx context.Context, %[2]s) (*%[4]s.Pending, error) {
	return k.Kernel.Start(ctx, grid, %[3]s)
}

`, k.name, "grid vkcompute.Grid, buffers "+k.buffersType+", extra ...vkcompute.Arg",
		fmt.Sprintf("buffers.appendTo(make([]vkcompute.Arg, 0, %d), %sextra)...", len(k.args), kernel),
		g.library("readback"), k.dispatch, k.runWith, k.startWith)
}

// stepTypes spells the type of the host's data, and that of a resident buffer's elements.
func (a *argument) stepTypes() (host, element string) {
	if a.shape == packed { // a batch outlives the call that adds the step, so nothing could unpack a copy
		return "[]" + a.goType.declared.byteType, a.goType.declared.byteType
	}
	host, element = a.goType.String(), a.goType.String()
	if a.shape == bySlice || a.Type.Kind == spirv.Array {
		element = a.goType.elem.String()
	}
	if a.shape == byPointer {
		host = "*" + host
	}
	return host, element
}

func (g *generator) writeAppend(a *argument) {
	data, buffer := "b."+a.field, "b."+a.residentField
	if a.Space == spirv.Handle {
		if g.printf("%s", g.appendHandle(a, "args", "b")); !a.isSampler() {
			g.printf("if %s != nil {\nargs = append(args, vkcompute.Texture(%s, %[1]s))\n}\n", buffer, a.constant)
		}
		return
	}
	host := "args = append(args, " + g.hostArg(a, a.shape, "kernel", data) + ")\n"
	if a.Space == spirv.PushConstant && a.shape == byValue {
		g.printf("%s", host)
		return
	}
	given := data + " != nil"
	if a.shape == byValue {
		given = fmt.Sprintf("%s == nil || %s != %s", buffer, data, a.goType.zero())
	}
	g.printf("if %s {\n%s}\n", given, host)
	if a.Space != spirv.PushConstant {
		g.printf("if %s != nil {\nargs = append(args, vkcompute.Resident(%s, %[1]s))\n}\n", buffer, a.constant)
	}
}
