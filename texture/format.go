package texture

import "strconv"

// Format says how a texel is stored. A shader sees a Unorm channel as an f32 from 0 to 1, an Snorm one as an f32 from
// -1 to 1, a Float as an f32, a Uint as a u32 and a Sint as an i32. The zero Format is none.
type Format uint8

// The formats that a storage texture can have. Any of them but R64Uint can also be sampled.
const (
	R8Unorm Format = iota + 1
	R8Snorm
	R8Uint
	R8Sint
	RG8Unorm
	RG8Snorm
	RG8Uint
	RG8Sint
	RGBA8Unorm
	RGBA8Snorm
	RGBA8Uint
	RGBA8Sint
	R16Unorm
	R16Snorm
	R16Uint
	R16Sint
	R16Float
	RG16Unorm
	RG16Snorm
	RG16Uint
	RG16Sint
	RG16Float
	RGBA16Unorm
	RGBA16Snorm
	RGBA16Uint
	RGBA16Sint
	RGBA16Float
	R32Uint
	R32Sint
	R32Float
	RG32Uint
	RG32Sint
	RG32Float
	RGBA32Uint
	RGBA32Sint
	RGBA32Float
	R64Uint
	BGRA8Unorm
	RGB10A2Unorm
	RGB10A2Uint
	RG11B10Ufloat
)

// The formats that kernels can only load and sample. A shader sees the colours of an SRGB format as linear light.
const (
	RGBA8UnormSRGB Format = iota + 128
	BGRA8UnormSRGB
	Depth16Unorm
	Depth32Float
)

var formatNames = map[Format]string{
	R8Unorm:        "r8unorm",
	R8Snorm:        "r8snorm",
	R8Uint:         "r8uint",
	R8Sint:         "r8sint",
	RG8Unorm:       "rg8unorm",
	RG8Snorm:       "rg8snorm",
	RG8Uint:        "rg8uint",
	RG8Sint:        "rg8sint",
	RGBA8Unorm:     "rgba8unorm",
	RGBA8Snorm:     "rgba8snorm",
	RGBA8Uint:      "rgba8uint",
	RGBA8Sint:      "rgba8sint",
	R16Unorm:       "r16unorm",
	R16Snorm:       "r16snorm",
	R16Uint:        "r16uint",
	R16Sint:        "r16sint",
	R16Float:       "r16float",
	RG16Unorm:      "rg16unorm",
	RG16Snorm:      "rg16snorm",
	RG16Uint:       "rg16uint",
	RG16Sint:       "rg16sint",
	RG16Float:      "rg16float",
	RGBA16Unorm:    "rgba16unorm",
	RGBA16Snorm:    "rgba16snorm",
	RGBA16Uint:     "rgba16uint",
	RGBA16Sint:     "rgba16sint",
	RGBA16Float:    "rgba16float",
	R32Uint:        "r32uint",
	R32Sint:        "r32sint",
	R32Float:       "r32float",
	RG32Uint:       "rg32uint",
	RG32Sint:       "rg32sint",
	RG32Float:      "rg32float",
	RGBA32Uint:     "rgba32uint",
	RGBA32Sint:     "rgba32sint",
	RGBA32Float:    "rgba32float",
	R64Uint:        "r64uint",
	BGRA8Unorm:     "bgra8unorm",
	RGB10A2Unorm:   "rgb10a2unorm",
	RGB10A2Uint:    "rgb10a2uint",
	RG11B10Ufloat:  "rg11b10ufloat",
	RGBA8UnormSRGB: "rgba8unorm-srgb",
	BGRA8UnormSRGB: "bgra8unorm-srgb",
	Depth16Unorm:   "depth16unorm",
	Depth32Float:   "depth32float",
}

// String gives the name that WGSL and WebGPU use, such as "rgba8unorm".
func (f Format) String() string {
	if name, ok := formatNames[f]; ok {
		return name
	}
	return "Format(" + strconv.Itoa(int(f)) + ")"
}
