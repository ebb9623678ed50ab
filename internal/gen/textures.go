package gen

import (
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
)

// A texture has a field for each way to give it: an image if it is 2D, a slice with its shape, and in a step a
// resident texture. A sampler is a plain value.

func (a *argument) isSampler() bool {
	return a.Type.Kind == spirv.Sampler || a.Type.Kind == spirv.ComparisonSampler
}

func (a *argument) takesImage() bool { return a.Type.Image.Dimension == texture.Dim2D }

// describeHandle completes the argument of a texture or a sampler.
func (a *argument) describeHandle(fields scope) error {
	if a.Type.Image.Multisampled || a.Type.Image.External {
		return fmt.Errorf("the binding %s is a %s, and multisampled and external textures cannot be run. Fix: declare a texture_2d, or leave the kernel out",
			a.Name, a.Type.Name)
	}
	if a.varies {
		a.bind, a.varies = "InOut", false
	}
	if a.isSampler() {
		return nil
	}
	if a.texelsField, a.shapeField = a.field, fields.claim(a.field+"Shape"); a.takesImage() {
		a.texelsField = fields.claim(a.field + "Texels")
	}
	return nil
}

// channelType is the Go type of one channel, or of a whole texel in a packed format.
func (a *argument) channelType() string {
	layout, known := texel.LayoutOf(a.Type.Image.Format)
	bits := int(layout.Bits[0])
	switch {
	case !known:
		return fmt.Sprint(map[spirv.Kind]string{spirv.Float: "float", spirv.Uint: "uint", spirv.Int: "int"}[a.Type.Elem.Kind], 8*a.Type.Elem.Size)
	case bits%8 != 0:
		return "uint32"
	case layout.Number == texel.Float && bits == 16:
		return "vkcompute.Float16"
	case layout.Number == texel.Float:
		return "float32"
	case layout.Number == texel.Sint || layout.Number == texel.Snorm:
		return fmt.Sprint("int", bits)
	}
	return fmt.Sprint("uint", bits)
}

// writeHandleFields declares the fields for host memory.
func (g *generator) writeHandleFields(a *argument) {
	if a.isSampler() {
		g.printf("// %s (%s: %s) says how textures are sampled.\n%[1]s %[4]s.Sampler\n", a.field, commentText(a.Name), commentText(a.Type.Name), g.library("texture"))
		return
	}
	g.printf("%s", a.comment())
	if a.takesImage() {
		imageType := "image"
		if a.bind != "In" {
			imageType = "image/draw"
		}
		g.printf("%s %s.Image\n// %s may take its place.\n", a.field, g.imported(imageType), a.texelsField)
	}
	needs := "size"
	if a.Type.Image.Format == 0 {
		needs = "size and format"
	}
	g.printf("%s []%s\n// %s gives the %s of %[1]s.\n%[3]s %[5]s.Shape\n", a.texelsField, a.channelType(), a.shapeField, needs, g.library("texture"))
}

// handleCheck spells the statement that refuses a texture which Run was not given.
func (g *generator) handleCheck(k *kernel, a *argument) string {
	if a.isSampler() {
		return ""
	}
	g.use("errors")
	missing, fix := "args."+a.field+" == nil", "set it and "+a.shapeField
	if a.takesImage() {
		missing, fix = missing+" && args."+a.texelsField+" == nil", "set it, or "+a.texelsField+" and "+a.shapeField
	}
	return fmt.Sprintf("if %s {\nreturn errors.New(%q)\n}\n", missing, fmt.Sprintf("the field %s.%s is nil. Fix: %s", k.argsType, a.field, fix))
}

var dimensionNames = map[texture.Dimension]string{
	texture.Dim1D: "Dim1D", texture.Dim3D: "Dim3D", texture.Dim2DArray: "Dim2DArray", texture.DimCube: "DimCube", texture.DimCubeArray: "DimCubeArray",
}

// appendHandle spells the statements that add to list whichever of the host fields are set in the struct from.
func (g *generator) appendHandle(a *argument, list, from string) string {
	var code strings.Builder
	add := func(format string, args ...any) {
		fmt.Fprintf(&code, "%s = append(%[1]s, vkcompute.%s)\n", list, fmt.Sprintf(format, args...))
	}
	if a.isSampler() {
		add("Sampler(%s, %s.%s)", a.constant, from, a.field)
		return code.String()
	}
	shape := from + "." + a.shapeField
	if a.takesImage() {
		fmt.Fprintf(&code, "if %s.%s != nil {\n", from, a.field)
		add("%sImage(%s, %s.%s)", a.bind, a.constant, from, a.field)
		code.WriteString("}\n")
	}
	fmt.Fprintf(&code, "if %s.%s != nil {\n", from, a.texelsField)
	if !a.takesImage() { // the struct is the method's own copy
		fmt.Fprintf(&code, "%s.Dimension = %s.%s\n", shape, g.library("texture"), dimensionNames[a.Type.Image.Dimension])
	}
	add("%s(%s, %s.%s).AsTexture(%s)", a.bind, a.constant, from, a.texelsField, shape)
	return code.String() + "}\n"
}
