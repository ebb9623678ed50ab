package shaders

import (
	"cmp"
	"context"
	"embed"
	"runtime"
	"sync"
	"weak"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/spirv"
)

//go:embed wgsl
var sources embed.FS

// library holds a device's kernels. They stay open, since a batch that names one may run at any later time, and the
// device frees them when it closes. There is a fixed number of variants.
type library struct {
	tuning

	mu         sync.Mutex // guards the rest
	generation uint64
	kernels    map[variant]*vkcompute.Kernel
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
		if found, ok = libraries.LoadOrStore(key, fresh); !ok {
			runtime.AddCleanup(device, libraries.Delete, any(key))
		}
	}
	return found.(*library)
}

// provide gives each dispatch its kernel, compiling side by side those that the library lacks.
func (l *library) provide(ctx context.Context, device *vkcompute.Device, steps []step) error {
	l.mu.Lock()
	if generation := device.Identity().Generation; generation != l.generation {
		l.generation, l.kernels = generation, map[variant]*vkcompute.Kernel{}
	}
	kernels := l.kernels
	missing := fill(steps, kernels)
	l.mu.Unlock()
	if len(missing) == 0 {
		return nil
	}

	// Compiling is slow, and must not hold up calls whose kernels are ready. The device bounds how many compiles run
	// at once, and merges those of the same kernel.
	var compiles sync.WaitGroup
	var failure error
	for v := range missing {
		compiles.Go(func() {
			kernel, err := l.compile(ctx, device, v)
			l.mu.Lock()
			defer l.mu.Unlock()
			switch {
			case err != nil:
				failure = cmp.Or(failure, err)
			case kernels[v] != nil:
				kernel.Close()
			default:
				kernels[v] = kernel
			}
		})
	}
	compiles.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	fill(steps, kernels)
	return failure
}

func fill(steps []step, kernels map[variant]*vkcompute.Kernel) (missing variantSet) {
	for i := range steps {
		s := &steps[i]
		if !s.isDispatch() {
			continue
		}
		if s.kernel = kernels[s.variant]; s.kernel == nil {
			if missing == nil {
				missing = variantSet{}
			}
			missing[s.variant] = true
		}
	}
	return missing
}

func (l *library) compile(ctx context.Context, device *vkcompute.Device, v variant) (*vkcompute.Kernel, error) {
	options := spirv.Options{Entry: v.entry, Defines: v.allDefines(&l.tuning), Checked: l.checked}
	return device.CompileFS(ctx, sources, "wgsl/"+v.file+".wesl", vkcompute.WithCompilerOptions(options))
}
