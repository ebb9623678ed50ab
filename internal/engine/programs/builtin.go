package programs

import (
	_ "embed" // for the kernels' sources

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/trapdetail"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
)

// Builtin names a kernel that the planner adds to the caller's. None has a long loop, so no driver's loop limit applies.
type Builtin uint8

const (
	GatherKernel Builtin = iota
	CopyKernel
	GuardKernel
	AnyTrapKernel
	RestoreKernel
	ClampDepthKernel
	ThroughImageKernel
	// firstTexelKernel is followed by the others that TexelKernel names.
	firstTexelKernel
	builtinCount = firstTexelKernel + Builtin(texelTasks)*Builtin(len(texelWidths))
)

// BuiltinWorkgroup is the workgroup size of the kernels that need more than one invocation.
const BuiltinWorkgroup = 128

var (
	//go:embed kernels/gather.wgsl
	gatherSource string
	//go:embed kernels/copy.wgsl
	copySource string
	//go:embed kernels/guard.wgsl
	guardSource string
	//go:embed kernels/anytrap.wgsl
	anyTrapSource string
	//go:embed kernels/restore.wgsl
	restoreSource string
	//go:embed kernels/clampdepth.wgsl
	clampDepthSource string
	//go:embed kernels/throughimage.wgsl
	throughImageSource string
)

// Builtin compiles a kernel on first need. It lives as long as the cache.
func (c *Cache) Builtin(call *device.Call, which Builtin) (*Program, error) {
	if ready := c.builtins[which].Load(); ready != nil {
		return ready, nil
	}
	var source, entry string
	var constants map[string]float64
	switch limit := c.device.Adapter.Limits.MaxComputeWorkGroupCount; which {
	case GatherKernel:
		source = gatherSource
	case CopyKernel:
		source = copySource
	case GuardKernel:
		source = guardSource
		constants = map[string]float64{"limit_x": float64(limit[0]), "limit_y": float64(limit[1]), "limit_z": float64(limit[2])}
	case AnyTrapKernel:
		source, constants = anyTrapSource, map[string]float64{"sidecar_words": float64(SidecarStride(&c.device.Adapter.Limits) / align.Word)}
	case ClampDepthKernel:
		source = clampDepthSource
	case ThroughImageKernel:
		source = throughImageSource
	case RestoreKernel:
		source = restoreSource
	default:
		source, entry = texelSource(which)
	}
	compiled, err := c.program(call, c.deviceRecipe(source, spirv.Options{Entry: entry, Constants: constants}))
	if err != nil {
		return nil, err
	}
	keepFirst(&c.builtins[which], compiled)
	return c.builtins[which].Load(), nil
}

// Alignment suits every offset at which a buffer is bound.
func Alignment(limits *vk.Limits) uint64 {
	return max(align.CacheLine, limits.MinStorageBufferOffsetAlignment, limits.MinUniformBufferOffsetAlignment, limits.MinTexelBufferOffsetAlignment)
}

// SidecarStride is the distance between the sidecars that AnyTrapKernel looks at.
func SidecarStride(limits *vk.Limits) uint64 {
	return align.Up(trapsidecar.Size+align.Word*trapdetail.Count, Alignment(limits))
}
