package semantics

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestNoVulkanLibraryOrDevice(t *testing.T) {
	noLibrary := func() (*vk.Table, error) { return nil, remedy.Errorf("install libvulkan1", "%w", vk.ErrNoLibrary) }
	noDevice := vksim.LayerFunc(func(table *vk.Table) {
		table.EnumeratePhysicalDevices = func(vk.Instance) ([]vk.PhysicalDevice, vk.Result) { return nil, vk.Success }
	})
	for fix, options := range map[string][]vkc.Option{"libvulkan1": {vkc.WithLoader(noLibrary)}, "driver": gputest.Options(t, noDevice)} {
		_, openErr := vkc.Open(options...)
		_, listErr := vkc.Devices(options...)
		for _, err := range []error{openErr, listErr} {
			assert.ErrorIs(t, err, vkerr.ErrNoDevice)
			assert.Contains(t, errorAs[*vkerr.Error](t, err).Fix, fix)
		}
	}
}

func TestOptionsOutOfRange(t *testing.T) {
	for name, option := range map[string]vkc.Option{
		"WithTimeout": vkc.WithTimeout(0), "WithStagingLimit": vkc.WithStagingLimit(1<<20 - 1),
		"WithRingLimit": vkc.WithRingLimit(-1), "WithCacheLimit": vkc.WithCacheLimit(0),
	} {
		_, err := vkc.Open(option)
		assert.Equal(t, name, errorAs[*vkerr.ArgumentError](t, err).Name)
	}
}

func TestBadShaders(t *testing.T) {
	r := sharedRig(t, unified)
	_, err := r.device.Compile(strings.Replace(affineSource, "src[id.x]", "scr[id.x]", 1), vkc.WithFile("typo.wgsl"))
	_ = errorAs[*spirv.Error](t, err)
	assert.ErrorContains(t, err, "typo.wgsl:6:")

	for name, try := range map[string]func() (*vkc.Kernel, error){
		"no source":     func() (*vkc.Kernel, error) { return r.device.Compile("") },
		"which entry":   func() (*vkc.Kernel, error) { return r.device.Compile(constantSource) },
		"no such entry": func() (*vkc.Kernel, error) { return r.device.Compile(bumpSource, vkc.WithEntry("mian")) },
		"no constant":   func() (*vkc.Kernel, error) { return r.device.Compile(bumpSource, vkc.WithConstant("n", 1)) },
		"not SPIR-V":    func() (*vkc.Kernel, error) { return r.device.Load([]byte(bumpSource)) },
		"no SPIR-V":     func() (*vkc.Kernel, error) { return r.device.Load(nil) },
	} {
		kernel, err := try()
		assert.Nil(t, kernel, name)
		assert.Equal(t, vkerr.CodeCompileFailed, errorAs[*vkerr.Error](t, err).Code, name)
	}
}

func TestMisusedArguments(t *testing.T) {
	r := sharedRig(t, unified)
	kernel, b, data := r.kernel(bumpSource), buffer(r, ramp(128)), vkc.InOut("data", ramp(1))
	raw := resident.As[byte](b)
	with := func(grid vkc.Grid, arg vkc.Arg) func() error {
		return func() error { return kernel.Run(r.ctx, grid, arg) }
	}
	move := func(transfer resident.Transfer) func() error {
		return func() error { return resident.Run(r.ctx, transfer) }
	}
	var noKernel *vkc.Kernel
	var noDevice *vkc.Device
	var noContext context.Context
	for name, try := range map[string]func() error{
		"zero grid":         with(vkc.Grid{}, data),
		"four axes":         with(vkc.Groups(1, 1, 1, 1), data),
		"negative axis":     with(vkc.Threads(1, -1), data),
		"nil counts":        with(vkc.Indirect(nil, 0), data),
		"nil buffer":        with(once, vkc.Resident[uint32]("data", nil)),
		"zero buffer":       with(once, vkc.Resident("data", &resident.Buffer[uint32]{})),
		"zeroed slice":      with(once, data.Zeroed()),
		"unknown placement": with(once, data.Place(9)),
		"placed buffer":     with(once, vkc.Resident("data", b).Place(vkc.OnDevice)),
		"windowed buffer":   with(once, vkc.Resident("data", b).Window(0, 4)),
		"unaligned start":   with(once, vkc.Resident("data", raw.Slice(2, 8))),
		"unaligned end":     with(once, vkc.Resident("data", raw.Slice(0, 7))),
		"resident push": func() error {
			return r.kernel(sparseSource).Run(r.ctx, once, vkc.Resident("base", b.Slice(0, 1)), vkc.Out("dst", zeros(1)))
		},
		"nil kernel":       func() error { return noKernel.Run(r.ctx, once) },
		"nil kernel step":  func() error { return r.single(nil, once).Run(r.ctx) },
		"nil context":      func() error { return kernel.Run(noContext, once, data) },
		"nil device":       func() error { _, err := resident.New[byte](nil, 1); return err },
		"unopened device":  func() error { _, err := resident.New[byte](noDevice, 1); return err },
		"zero transfer":    move(resident.Transfer{}),
		"overlapping copy": move(resident.Copy(b.Slice(1, 9), b.Slice(0, 8))),
		"unaligned clear":  move(resident.Clear(raw.Slice(1, 8))),
		"unaligned upload": move(resident.Replace(raw.Slice(0, 7), nil)),
		"odd view":         move(resident.Clear(resident.As[uint32](raw.Slice(0, 6)))),
		"lone temp":        move(resident.Clear(resident.Temp[byte](4))),
		"freeing a temp":   resident.Temp[byte](4).Free,
		"unmapped access":  func() error { return b.Access(r.ctx, func([]uint32) error { return nil }) },
	} {
		t.Run(name, func(t *testing.T) { _ = refused[*vkerr.ArgumentError](rig{t, r.bench, r.ctx}, try) })
	}
	assert.Equal(t, ramp(128), download(r, b))
}

func TestAClosedKernelIsRefusedAndItsWorkFinishes(t *testing.T) {
	r := sharedRig(t, unified)
	kernel, data := r.kernel(bumpSource), ramp(3)
	r.gate.Shut()
	pending := r.started(kernel.Start(r.ctx, once, vkc.InOut("data", data)))
	kernel.Close()
	kernel.Close()
	assert.ErrorIs(t, refused[*vkerr.HandleError](r, func() error { return kernel.Run(r.ctx, once, vkc.InOut("data", data)) }), vkerr.ErrClosed)
	r.gate.Open()
	require.NoError(t, pending.Wait(r.ctx))
	assert.Equal(t, affine(ramp(3), 1), data)
}

func TestABufferPastTheDevicesLimit(t *testing.T) {
	r := sharedRig(t, unified)
	most := r.device.Adapter().Limits.MaxBufferSize
	err := refused[*vkerr.LimitError](r, func() error { _, err := resident.New[byte](r.device, int(min(most, 1<<62))+4); return err })
	assert.Equal(t, "maxBufferSize", err.Limit)
}

const particleSource = `
struct Particle { position: vec3f, mass: f32, id: u32 }
struct Step { dt: f32 }
@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(1) var<uniform> time: Step;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
    particles[i].position += particles[i].mass * time.dt;
    particles[i].id = i + 1u;
}`

func TestLayoutsMustMatch(t *testing.T) {
	type packed struct {
		Position [3]float32
		Mass     float32
		ID       uint32
	}
	type shifted struct {
		Position [3]float32
		_        uint32
		Mass     float32
		ID       uint32
		_        [2]uint32
	}
	r, dt := sharedRig(t, unified), vkc.Value("time", float32(2))
	for _, arg := range []vkc.Arg{vkc.InOut("particles", make([]packed, 2)), vkc.OutLen[packed]("particles", 2), vkc.Resident("particles", buffer(r, make([]packed, 2)))} {
		err := refused[*vkerr.LayoutError](r, func() error { _, err := r.kernel(particleSource).Start(r.ctx, once, arg, dt); return err })
		assert.Equal(t, []any{"particles", uint64(20), uint64(32)}, []any{err.Binding, err.GoStride, err.WGSLStride})
	}
	err := refusedRun[*vkerr.LayoutError](r, particleSource, once, vkc.InOut("particles", make([]shifted, 2)), dt)
	assert.Equal(t, []uint64{16, 12}, []uint64{err.GoOffset, err.WGSLOffset})
	assert.Regexp(t, `(?i)mass.*16.*12`, err.Error())

	for _, arg := range []vkc.Arg{vkc.InOut("data", []float32{1}), vkc.InOut("data", []int32{1}), vkc.InOut("data", []uint64{1})} {
		assert.Equal(t, "data", refusedRun[*vkerr.LayoutError](r, bumpSource, once, arg).Binding)
	}
}

func TestPaddedStructsBind(t *testing.T) {
	type particle struct {
		Position [3]float32
		Mass     float32
		ID       uint32
		_        [3]uint32
	}
	type step struct { // padded to 16 bytes, as uniform blocks often are
		DT float32
		_  [3]uint32
	}
	onEveryPath(t, func(r rig) {
		particles := []particle{{Mass: 1}, {Position: [3]float32{1, 2, 3}, Mass: 4}}
		r.run(particleSource, once, vkc.InOut("particles", particles), vkc.Value("time", step{DT: 2}))
		assert.Equal(r, []particle{{Position: [3]float32{2, 2, 2}, Mass: 1, ID: 1}, {Position: [3]float32{9, 10, 11}, Mass: 4, ID: 2}}, particles)
	})
}

func refusesType[T any](r rig) {
	r.Helper()
	for _, arg := range []vkc.Arg{vkc.InOut("data", make([]T, 2)), vkc.Out[T]("data", nil), vkc.Resident("data", resident.Temp[T](2))} {
		_ = refusedRun[*vkerr.LayoutError](r, bumpSource, once, arg)
	}
	b := buffer(r, zeros(12))
	for _, try := range []func() error{
		func() error { _, err := resident.From(r.ctx, r.device, make([]T, 1)); return err },
		func() error { _, err := resident.As[T](b).Download(r.ctx); return err },
		func() error {
			return resident.Run(r.ctx, resident.Clear(b), resident.Read(resident.Temp[T](1), 0, make([]T, 1)))
		},
	} {
		_ = refused[*vkerr.LayoutError](r, try)
	}
}

func TestTypesThatAGPUCannotShareAreRefused(t *testing.T) {
	r := sharedRig(t, unified)
	refusesType[*uint32](r)
	refusesType[string](r)
	refusesType[struct{ Inner [1][]uint32 }](r)
	refusesType[int](r)
	refusesType[bool](r)
	refusesType[struct{}](r)
}
