package shaders

import (
	"cmp"
	"context"
	"embed"
	"runtime"
	"sync"
	"weak"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/sealed"
	"github.com/vkcompute/vkcompute/spirv"
)

//go:embed wgsl
var sources embed.FS

// library holds a device's kernels. They stay open, since a batch that names one may run at any later time, and the
// device frees them when it closes. Only the callers' formulas are unbounded in number. The library holds the most
// recently used of their kernels, and the garbage collector closes the others once no batch names them.
type library struct {
	tuning

	mu         sync.Mutex // guards the rest
	generation uint64
	kernels    map[variant]*vkcompute.Kernel
	// lastUses dates each kernel of a formula, by the count of uses.
	lastUses map[variant]uint64
	uses     uint64
	// warmUps holds the variants that each running [WarmUp] has collected, by its batch.
	warmUps map[*vkcompute.Batch]variantSet
}

type variantSet map[variant]bool

// libraries maps a weak.Pointer[vkcompute.Device] to its *library, which must not point back at the device.
var libraries sync.Map

func libraryOf(device *vkcompute.Device) *library {
	key := weak.Make(device)
	found, ok := libraries.Load(key)
	if !ok {
		fresh := &library{tuning: tuningFor(device.Adapter()), warmUps: map[*vkcompute.Batch]variantSet{}}
		if engine.HasChecks(device) {
			fresh.mapTuning = tracedMapTuning
		}
		if found, ok = libraries.LoadOrStore(key, fresh); !ok {
			runtime.AddCleanup(device, libraries.Delete, any(key))
		}
	}
	return found.(*library)
}

// provide gives each dispatch its kernel, compiling side by side those that the library lacks.
func (l *library) provide(ctx context.Context, device *vkcompute.Device, steps []step) error {
	generation := device.Identity().Generation
	missing := l.fill(generation, steps)
	if len(missing) == 0 {
		return nil
	}

	// Compiling is slow, and must not hold up calls whose kernels are ready. The device bounds how many compiles run
	// at once, and merges those of the same kernel.
	var compiles sync.WaitGroup
	var failure error
	for v, waiting := range missing {
		compiles.Go(func() {
			kernel, err := l.compile(ctx, device, v)
			l.mu.Lock()
			defer l.mu.Unlock()
			if err != nil {
				failure = cmp.Or(failure, err)
				return
			}
			kernel = l.keep(generation, v, kernel)
			for _, s := range waiting {
				s.kernel = kernel
			}
		})
	}
	compiles.Wait()
	return failure
}

// fill gives the dispatches the kernels that the library has, and lists the others by variant.
func (l *library) fill(generation uint64, steps []step) (missing map[variant][]*step) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if generation != l.generation {
		l.generation, l.kernels, l.lastUses = generation, map[variant]*vkcompute.Kernel{}, map[variant]uint64{}
	}
	for i := range steps {
		s := &steps[i]
		if !s.isDispatch() {
			continue
		}
		if s.kernel = l.kernels[s.variant]; s.kernel != nil {
			l.noteUse(s.variant)
			continue
		}
		if missing == nil {
			missing = map[variant][]*step{}
		}
		missing[s.variant] = append(missing[s.variant], s)
	}
	return missing
}

// keep takes a new kernel, and gives the one to use.
func (l *library) keep(generation uint64, v variant, kernel *vkcompute.Kernel) *vkcompute.Kernel {
	if generation != l.generation {
		return kernel // its batch will be refused
	}
	if first := l.kernels[v]; first != nil {
		kernel.Close()
		return first
	}
	l.kernels[v] = kernel
	if v.formula.isSet() {
		(*(*sealed.Box[*programs.Kernel])(kernel).Open()).CloseWhenDropped()
		l.noteUse(v)
		l.dropOldestFormula()
	}
	return kernel
}

func (l *library) noteUse(v variant) {
	if v.formula.isSet() {
		l.uses++
		l.lastUses[v] = l.uses
	}
}

// dropOldestFormula does so if there are too many.
func (l *library) dropOldestFormula() {
	if len(l.lastUses) <= l.keptFormulas {
		return
	}
	oldest, earliest := variant{}, l.uses
	for v, use := range l.lastUses {
		if use <= earliest {
			oldest, earliest = v, use
		}
	}
	delete(l.lastUses, oldest)
	delete(l.kernels, oldest)
}

func (l *library) compile(ctx context.Context, device *vkcompute.Device, v variant) (*vkcompute.Kernel, error) {
	options := spirv.Options{Entry: v.entry, Defines: v.allDefines(&l.tuning), Checked: l.checked}
	path := "wgsl/" + v.file + ".wesl"
	if v.formula.isSet() {
		return v.formula.compile(ctx, device, path, options)
	}
	return device.CompileFS(ctx, sources, path, vkcompute.WithCompilerOptions(options))
}
