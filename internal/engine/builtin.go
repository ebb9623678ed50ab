package engine

import (
	_ "embed" // for the kernels' sources

	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// builtin names a kernel that the planner adds to the caller's. None has a loop, so no driver's loop limit applies.
type builtin uint8

const (
	gatherKernel builtin = iota
	copyKernel
	guardKernel
	anyTrapKernel
	restoreKernel
	builtinCount
)

// builtinWorkgroup is the workgroup size of the kernels that need more than one invocation.
const builtinWorkgroup = 128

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
)

// builtin compiles a kernel on first need. It lives as long as the engine.
func (c *call) builtin(which builtin) (*program, error) {
	e := c.e
	if ready := e.builtins[which].Load(); ready != nil {
		return ready, nil
	}
	var source string
	var constants map[string]float64
	switch limit := e.adapter.Limits.MaxComputeWorkGroupCount; which {
	case gatherKernel:
		source = gatherSource
	case copyKernel:
		source = copySource
	case guardKernel:
		source = guardSource
		constants = map[string]float64{"limit_x": float64(limit[0]), "limit_y": float64(limit[1]), "limit_z": float64(limit[2])}
	case anyTrapKernel:
		source, constants = anyTrapSource, map[string]float64{"sidecar_words": float64(e.sidecarStride() / wordBytes)}
	default:
		source = restoreSource
	}
	compiled, err := c.program(e.deviceRecipe(source, spirv.Options{Constants: constants}))
	if err != nil {
		return nil, err
	}
	keepFirst(&e.builtins[which], compiled)
	return e.builtins[which].Load(), nil
}

// addBuiltin adds a launch with one use for each of the kernel's bindings.
func (p *planner) addBuiltin(which builtin, step int, groups uint64, bound ...use) error {
	program, err := p.call.builtin(which)
	if err != nil {
		return err
	}
	return p.addLaunch(&launch{step: step, program: program, groups: [3]uint64{groups, 1, 1}, iterations: 1}, bound)
}

func (e *Engine) sidecarStride() uint64 { return alignUp(trapsidecar.Size, e.alignment) }

func indirectLimitError(trap *trapsidecar.Error, limits *[3]uint32) error {
	axis := 0
	if len(trap.Tag) == 1 {
		axis = int(trap.Tag[0]-'0') % len(limits)
	}
	return groupCountError(axis, uint64(trap.Address), limits[axis], "keep indirect counts within the limit, using more axes if need be")
}
