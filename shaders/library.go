package shaders

import (
	"context"
	"embed"
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"weak"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
)

//go:embed wgsl
var sources embed.FS

// tuning holds the choices that depend on the device.
type tuning struct {
	// width is the invocations in a workgroup.
	width     int
	subgroups bool
	// bindingWords is the most that one binding takes.
	bindingWords int
	// reduceRows is how many quads an invocation of a reduction reads.
	reduceRows int
	// sortItems is how many keys an invocation of a sort holds.
	sortItems int
	// largeTilesFrom is how many large tiles a matrix product needs to keep the device busy with them.
	largeTilesFrom int
	checked        bool
}

func tuningFor(adapter vk.Adapter) tuning {
	limits := &adapter.Limits
	t := tuning{
		width:     128,
		subgroups: adapter.Features.Subgroups,
		// Stopping short of 4 GiB leaves the kernels room to count past a ragged end.
		bindingWords:   int(min(uint64(limits.MaxStorageBufferRange), limits.MaxBufferSize, 1<<32-1<<20) / wordBytes),
		reduceRows:     16,
		sortItems:      15,
		largeTilesFrom: 128,
	}
	// Each invocation adds up the totals of all subgroups, so small subgroups want a narrow workgroup.
	if limits.SubgroupSize >= 16 {
		t.width = widest(limits)
	}
	return t
}

// tileOf counts the elements of a workgroup whose invocations have the given number of quads each.
func (t *tuning) tileOf(rows int) int { return rows * t.width * 4 }

func widest(limits *vk.Limits) int {
	// Only a histogram needs more workgroup memory than this, and it needs no more than every device has.
	const bytesPerInvocation = 128
	if min(limits.MaxComputeWorkGroupInvocations, limits.MaxComputeWorkGroupSize[0], limits.MaxComputeSharedMemorySize/bytesPerInvocation) >= 256 {
		return 256
	}
	return 128
}

// variant names one compiled form of an entry point.
type variant struct {
	file, entry string
	// floats makes T f32. Integers of both signs add and multiply alike, as u32.
	floats bool
	order  kind
	// ragged selects scalar accesses, for lengths that are no multiple of 4.
	ragged    bool
	constants [2]constant
}

type constant struct {
	name  string
	value uint32
}

func (v variant) withEntry(entry string) variant {
	v.entry = entry
	return v
}

// defines are what the variant's file and its imports read.
func (v variant) defines(t tuning) map[string]string {
	defines := map[string]string{
		"FLOATS": strconv.FormatBool(v.floats), "RAGGED": strconv.FormatBool(v.ragged), "SUBGROUPS": strconv.FormatBool(t.subgroups),
		"WIDTH": fmt.Sprint(t.width), "KIND": fmt.Sprint(v.order),
	}
	for _, c := range v.constants {
		if c.name != "" {
			defines[c.name] = fmt.Sprint(c.value, "u")
		}
	}
	return defines
}

// library holds a device's kernels. They stay open, since a batch that names one may run at any later time, and the
// device frees them when it closes. There is a fixed number of variants.
type library struct {
	tuning

	mu         sync.Mutex // guards the rest
	generation uint64
	kernels    map[variant]*vkcompute.Kernel
}

// libraries maps a weak.Pointer[vkcompute.Device] to its *library, which must not point back at the device.
var libraries sync.Map

func libraryOf(device *vkcompute.Device) *library {
	key := weak.Make(device)
	found, ok := libraries.Load(key)
	if !ok {
		if found, ok = libraries.LoadOrStore(key, &library{tuning: tuningFor(device.Adapter())}); !ok {
			runtime.AddCleanup(device, libraries.Delete, any(key))
		}
	}
	return found.(*library)
}

func (l *library) kernel(ctx context.Context, device *vkcompute.Device, v variant) (*vkcompute.Kernel, error) {
	l.mu.Lock()
	if generation := device.Identity().Generation; generation != l.generation {
		l.generation, l.kernels = generation, map[variant]*vkcompute.Kernel{}
	}
	kernels := l.kernels
	kernel := kernels[v]
	l.mu.Unlock()
	if kernel != nil {
		return kernel, nil
	}

	// Compiling is slow, and must not hold up calls whose kernels are ready.
	kernel, err := l.compile(ctx, device, v)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if first := kernels[v]; first != nil {
		kernel.Close()
		return first, nil
	}
	kernels[v] = kernel
	return kernel, nil
}

func (l *library) compile(ctx context.Context, device *vkcompute.Device, v variant) (*vkcompute.Kernel, error) {
	options := spirv.Options{Entry: v.entry, Defines: v.defines(l.tuning), Checked: l.checked}
	return device.CompileFS(ctx, sources, "wgsl/"+v.file+".wesl", vkcompute.WithCompilerOptions(options))
}
