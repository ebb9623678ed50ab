package plan

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vk"
)

const copySource = `
@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { dst[id.x] = src[id.x]; }`

// rig plans for a discrete GPU that exists only as its limits. Any Vulkan call but those of formatTable would panic.
type rig struct {
	testing.TB
	device  *device.Device
	limits  Limits
	planner Planner
	work    Work
	// These two have the same source.
	copier, otherCopier *programs.Kernel
	// builtins stand for the built-in kernels, whose bindings they have.
	builtins map[programs.Builtin]*programs.Program
}

func newRig(t testing.TB) *rig {
	d := device.New(&vk.Context{Adapter: vk.Adapter{Limits: vk.Limits{
		MaxBufferSize: 1 << 32, MaxStorageBufferRange: 1 << 30, MaxUniformBufferRange: 1 << 16, MinStorageBufferOffsetAlignment: 16,
		MaxComputeWorkGroupCount: [3]uint32{65535, 65535, 65535}, MaxPerStageDescriptorStorageBuffers: 16, MaxDescriptorSetStorageBuffers: 16,
		MaxImageDimension2D: 1 << 14, MaxImageArrayLayers: 256, MaxMemoryAllocationSize: 1 << 32,
	}}, Table: formatTable}, time.Second, nil)
	shaderfeature.SetFeatures(d.Adapter, shaderfeature.BufferAddresses)
	r := &rig{TB: t, device: d, limits: Limits{Device: &d.Adapter.Limits, Generation: d.Generation, ArenaBytes: 80 << 20,
		StreamAbove: 8 << 20, ShareAbove: 8 << 20, HostLengthsFrom: 1 << 31}}
	r.copier = &programs.Kernel{ID: d.NewID(), Program: r.program(copySource)}
	r.otherCopier = &programs.Kernel{ID: d.NewID(), Program: r.program(copySource)}
	r.builtins = map[programs.Builtin]*programs.Program{}
	r.builtins[programs.GatherKernel] = r.program(`
@group(0) @binding(0) var<storage, read> pieces: array<u32>;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> packed: array<u32>;
@compute @workgroup_size(1) fn main() { packed[0] = source[pieces[0]]; }`)
	r.builtins[programs.GuardKernel] = r.program(`
@group(0) @binding(0) var<storage, read_write> counts: array<u32, 3>;
@compute @workgroup_size(1) fn main() { assert(counts[0] > 0u, "empty"); }`)
	r.builtins[programs.AnyTrapKernel] = r.copier.Program
	r.builtins[programs.RestoreKernel] = r.builtins[programs.GatherKernel]
	return r
}

func (r *rig) program(source string) *programs.Program {
	module, err := spirv.Compile(source, spirv.Options{})
	require.NoError(r, err)
	program, _ := programs.Describe(r.device, module)
	return program
}

var errNoProgram = errors.New("the rig has no such program")

func (r *rig) Builtin(which programs.Builtin) (*programs.Program, error) {
	if r.builtins[which] == nil {
		return nil, errNoProgram
	}
	return r.builtins[which], nil
}

func (*rig) Variant(*programs.Program) (*programs.Program, error) { return nil, errNoProgram }

func (r *rig) Specify(shape texture.Shape) (resources.Spec, error) {
	return resources.Specify(r.device, shape)
}

func (r *rig) buffer(size int64) *resources.View {
	buffer, err := resources.New(r.device, size, memory.Device)
	require.NoError(r, err)
	return buffer.Whole()
}

var word = reflect.TypeFor[uint32]()

func slice(mode Mode, host []byte) Arg {
	return Arg{Mode: mode, Element: word, Length: int64(len(host)), Host: host}
}

func bound(view *resources.View) Arg {
	return Arg{Mode: Resident, Element: word, Length: int64(view.Size()), View: view}
}

// copy adds a dispatch of one workgroup, which copies 256 bytes.
func (r *rig) copy(src, dst Arg) {
	src.Name, dst.Name = "src", "dst"
	r.work.Dispatch(r.copier, &Grid{Kind: Groups, Size: [3]int64{1, 1, 1}, Iterations: 1})
	r.work.Bind(&src)
	r.work.Bind(&dst)
}

// transfer adds a transfer for the caller to fill.
func (r *rig) transfer() *Transfer {
	r.work.Transfer(new(Transfer))
	return &r.work.transfers[len(r.work.transfers)-1]
}

// try plans the steps that were added, and removes them.
func (r *rig) try(why Purpose) (*Plan, error) {
	defer r.work.Reset()
	p := new(Plan)
	return p, r.planner.Make(p, &r.work, why, &r.limits, r)
}

func (r *rig) plan(why Purpose) *Plan {
	r.Helper()
	p, err := r.try(why)
	require.NoError(r, err)
	return p
}

func outline(p *Plan) string {
	var words []string
	for _, c := range p.Commands {
		words = append(words, [...]string{"dispatch", "indirect", "copy", "fill", "barrier", "timestamp", "start", "texels", "clear"}[c.Kind])
	}
	return strings.Join(words, " ")
}

func scratchBytes(p *Plan) (total uint64) {
	for _, s := range p.Spaces[Arena+1:] {
		total += s.Size
	}
	return total
}

// BenchmarkPlan times building and planning work: the host's share of a batch that is not replayed.
func BenchmarkPlan(b *testing.B) {
	const steps, size = 256, 256
	r := newRig(b)
	views, in, out := [2]*resources.View{r.buffer(1 << 20), r.buffer(1 << 20)}, make([]byte, steps*size), make([]byte, steps*size)
	for name, addStep := range map[string]func(i int){
		"slices": func(i int) { r.copy(slice(In, in[i*size:][:size]), slice(Out, out[i*size:][:size])) },
		"chain":  func(i int) { r.copy(bound(views[i%2]), bound(views[1-i%2])) },
		"reads":  func(i int) { Read(r.transfer(), word, views[0], int64(i*4*size), out[i*size:][:size]) },
	} {
		b.Run(name, func(b *testing.B) {
			var p Plan
			for b.Loop() {
				for i := range steps {
					addStep(i)
				}
				if err := r.planner.Make(&p, &r.work, ForRun, &r.limits, r); err != nil {
					b.Fatal(err)
				}
				p.Reset()
				r.work.Reset()
			}
		})
	}
}
