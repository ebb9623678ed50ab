package programs

import (
	_ "embed" // for the kernels' source
	"fmt"
	"math/bits"
	"strings"
)

// TexelTask is what one of the built-in kernels does with all texels of a level.
type TexelTask uint8

const (
	UnpackTexels TexelTask = iota
	PackTexels
	ClearTexels
	texelTasks
)

//go:embed kernels/texels.wgsl
var texelsSource string

// texelWidths is by the size of a texel: 4, 8 or 16 bytes. Every device has these formats for storage.
var texelWidths = [...]struct{ format, texel, widened, narrowed string }{
	{"r32uint", "u32", "vec4(t)", "v.x"},
	{"rg32uint", "vec2u", "t.xyxy", "v.xy"},
	{"rgba32uint", "vec4u", "t", "v"},
}

// TexelKernel names the kernel for texels of 4, 8 or 16 bytes.
func TexelKernel(task TexelTask, texelBytes int) Builtin {
	return firstTexelKernel + Builtin(bits.Len(uint(texelBytes/8)))*Builtin(texelTasks) + Builtin(task)
}

func texelSource(which Builtin) (source, entry string) {
	width, task := texelWidths[(which-firstTexelKernel)/Builtin(texelTasks)], (which-firstTexelKernel)%Builtin(texelTasks)
	return strings.ReplaceAll(texelsSource, "<Format,", "<"+width.format+",") + fmt.Sprintf(
		"alias Texel = %s; fn widen(t: Texel) -> vec4u { return %s; } fn narrow(v: vec4u) -> Texel { return %s; }", width.texel, width.widened, width.narrowed,
	), [...]string{UnpackTexels: "unpack", PackTexels: "pack", ClearTexels: "clear"}[task]
}
