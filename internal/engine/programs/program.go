// Package programs makes kernels: it translates shaders, builds their pipelines, and caches both.
//
// A [Program] is a compiled entry point with one table of its bindings, which says for each who supplies it and what
// kind of resource it is. A [Kernel] is a caller's handle on one. Nothing here knows what has been submitted:
// whoever needs a program to outlast its handles pins it.
package programs

import (
	"cmp"
	"container/list"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/layout"
	"github.com/vkcompute/vkcompute/internal/printlog"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/spirvslots"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Program is a compiled entry point. Its exported fields do not change once it is built.
type Program struct {
	ID       uint64
	Module   *spirv.Module
	Bindings BindingTable
	// Tables holds the module's constant tables, or is nil.
	Tables *resources.View
	// SidecarBytes is the size of the module's sidecar, if it has one.
	SidecarBytes uint64
	// Prints lists the calls of debugPrintf, by the numbers that their records have.
	Prints []printlog.Site
	// UsesMatrices says that the code has subgroup matrices.
	UsesMatrices bool
	tileRooms    tile.Rooms
	// HasHandles says that the kernel uses textures or samplers.
	HasHandles  bool
	Samplings   []Sampling
	offsetPairs map[pairSlots]bool
	// HasEffect says that the kernel has a writable buffer, can trap or print, or follows addresses.
	HasEffect bool
	Addresses shaderfeature.AddressUse
	// Precompiled says that the program came as SPIR-V, and so can have no variant.
	Precompiled bool
	Pipeline    Pipeline

	device  *device.Device
	cache   *Cache
	key     cacheKey
	source  string
	options spirv.Options
	layouts []layout.Cache // by binding
	warned  []atomic.Bool  // by binding
	// refs counts kernels, pins, the cache and the program whose variant this is.
	refs coord.RefCount
	// place is the program's entry in the cache's order, under the cache's lock.
	place *list.Element
	// variant is the same entry point for split grids, huge bindings and a driver that repeats offsets, once one has needed it.
	variant atomic.Pointer[Program]
	// statistics holds what the driver has reported, once it has been asked.
	statistics atomic.Pointer[map[string]float64]
}

// Describe decides how a module is bound, and gives the code for that. The program has one reference and no pipeline
// yet, which is enough to plan work for it.
func Describe(d *device.Device, module *spirv.Module) (p *Program, code []uint32) {
	code, log := spirvslots.RoutePrints(module.Code)
	p = &Program{ID: d.NewID(), Module: module, Bindings: bindingsOf(module, log), device: d, layouts: make([]layout.Cache, len(module.Bindings)),
		Addresses: shaderfeature.AddressUseOf(module.Code), SidecarBytes: uint64(trapsidecar.SizeFor(module.TrapSites))}
	p.HasEffect = module.Sidecar != nil || p.Addresses.Any || slices.ContainsFunc(module.Bindings, func(b spirv.Binding) bool { return b.Writable })
	p.UsesMatrices, p.tileRooms = tile.UsedBy(module.Code), tile.RoomsOf(module.Code)
	p.HasHandles, p.Samplings = slices.ContainsFunc(p.Bindings, func(b Binding) bool { return b.Kind.IsHandle() }), samplingsOf(module)
	if p.Samplings != nil {
		p.offsetPairs = offsetsBetweenLevels(module.Code)
	}
	p.warned = make([]atomic.Bool, len(module.Bindings))
	if log != nil {
		p.Prints, p.HasEffect = log.Sites, true
	}
	p.refs.Start()
	return p, spirvslots.Flatten(p.Bindings.fit(code, &d.Adapter.Limits), p.Bindings.slots())
}

// Variant gives the form of a WGSL program that takes its ids and lengths from the host. It is compiled on first need,
// and lives as long as the program, which must be pinned.
func (p *Program) Variant(c *device.Call) (*Program, error) {
	if p.variant.Load() == nil {
		variant, err := p.cache.program(c, p.cache.changedRecipe(p.source, p.options, func(t *target.Traits) { t.HostLaunch = true }))
		if err != nil {
			return nil, err
		}
		keepFirst(&p.variant, variant)
	}
	return p.variant.Load(), nil
}

// keepFirst moves the caller's reference to a program into a place, unless another goroutine has filled that.
func keepFirst(place *atomic.Pointer[Program], p *Program) {
	if !place.CompareAndSwap(nil, p) {
		p.Unpin()
	}
}

// Device is the generation that made the program.
func (p *Program) Device() *device.Device { return p.device }

// File names the program's source.
func (p *Program) File() string {
	if p.Precompiled {
		return cmp.Or(p.options.File, "shader.spv")
	}
	return cmp.Or(p.options.File, "shader.wgsl")
}

// Pin keeps the pipeline until Unpin. It fails if that is gone already.
func (p *Program) Pin() error {
	if !p.refs.Retain() {
		return &vkerr.HandleError{Kind: "kernel", Owner: p.device.Generation, ID: p.ID, Reason: vkerr.Freed}
	}
	return nil
}

func (p *Program) Unpin() {
	if !p.refs.Release() {
		return
	}
	if variant := p.variant.Load(); variant != nil {
		variant.Unpin()
	}
	if p.device.Enter() { // or else Close destroys it
		defer p.device.Leave()
		p.cache.forget(p)
		p.destroy()
	}
}

// bytes is about how much memory the program holds. Its tables are both on the host and on the device.
func (p *Program) bytes() int {
	return len(p.source) + align.Word*(len(p.Module.Code)+2*len(tableWords(p.Module)))
}

// CheckLayout refuses length bytes of a Go type for one of the module's bindings, unless they mean the same to both.
func (p *Program) CheckLayout(binding int, element reflect.Type, length int64) error {
	return p.layouts[binding].Check(&p.Module.Bindings[binding], element, length)
}

// Checked says whether the program was compiled in checked mode.
func (p *Program) Checked() bool { return p.options.Checked }

// FirstWarningOf is true once for each binding, so that a loop does not fill the log.
func (p *Program) FirstWarningOf(binding int) bool {
	return !p.warned[binding].Load() && !p.warned[binding].Swap(true)
}

// Warn logs a doubtful use of the program.
func (p *Program) Warn(message string, cause error) {
	p.device.Logger.Warn(message, "file", p.options.File, "entry", p.Module.Entry, "cause", cause)
}
