package spirv_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

func TestCoverage(t *testing.T) {
	const declarations = "fn flat(id: vec3u, groups: vec3u) -> u32 { return id.x + (groups.x << 6) * id.y; }"
	proofs := map[spirv.Coverage][]string{
		spirv.CoversX: {
			"dst[id.x] = u[id.x];",
			"if id.x < arrayLength(&dst) { dst[id.x] = 1; }",
			"let i = group.x * 64 + lane; if i >= arrayLength(&dst) { return; } dst[i] = 1;",
			"var i = i32(id.x); if i32(arrayLength(&dst)) > i { dst[i] = 1; }",
			"if u[0] > 0 { dst[id.x] = 1; return; } for (var i = 0u; i < u[1]; i++) { u[2]++; } dst[(id.x + 3) * 2 - id.x - 6] = 2;",
			`assert(u[0] > 0, "a"); let p = &dst[id.xy.x]; *p = 1 / u[0];`,
		},
		spirv.CoversXY: {
			"let i = id.y * groups.x * 64 + id.x; if i < arrayLength(&dst) { dst[i] = 1; }",
			"dst[(group.y * groups.x + group.x) * 64 + lane] = 1;",
			"dst[flat(id, groups)] = 1;",
		},
		spirv.CoversUnknown: {
			"dst[id.x] += 1;", "dst[id.x] = 1; u[0] = dst[0];", "dst[id.x + 1] = 1;", "dst[id.y] = 1;", "dst[lane] = 1;",
			"dst[id.x * 2] = 1;", "dst[id.y * groups.x * 32 + id.x] = 1;", "dst[min(id.x, 1000)] = 1;", "dst[id.x & 0xffff] = 1;",
			"if id.x < u[0] { dst[id.x] = 1; }", "if id.x < 1000 { dst[id.x] = 1; }",
			"if id.x + 1 < arrayLength(&dst) { dst[id.x] = 1; }", "if id.x < arrayLength(&dst) - 1 { dst[id.x] = 1; }",
			"if id.x < arrayLength(&dst) && u[0] > 0 { dst[id.x] = 1; }", "if id.x >= arrayLength(&dst) { dst[id.x] = 1; }",
			"if u[0] > 0 { return; } dst[id.x] = 1;",
			"loop { if u[0] > 0 { return; } break; } dst[id.x] = 1;",
			"switch u[0] { case 1 { return; } default {} } dst[id.x] = 1;",
			"for (var i = 0u; i < u[0]; i++) { dst[id.x] = 1; }",
		},
	}
	for want, bodies := range proofs {
		for _, body := range bodies {
			for _, options := range []spirv.Options{
				{}, {Checked: true}, {Target: target.Seal(target.Traits{RobustBuffers: true})}, {Target: target.Seal(target.Traits{HostLaunch: true})},
			} {
				module, err := spirv.Compile(kernelOf(body)+declarations, options)
				require.NoError(t, err)
				assert.Equal(t, want, module.Bindings[3].Coverage, "%s with %+v", body, options)
			}
		}
	}
}

func TestCoverageNeedsEveryByte(t *testing.T) {
	for _, c := range []struct {
		element, body string
		want          spirv.Coverage
	}{
		{"vec4f", "x[id.x] = vec4f();", spirv.CoversX},
		{"vec3f", "x[id.x] = vec3f();", spirv.CoversUnknown},
		{"vec2f", "x[id.x].x = 1;", spirv.CoversUnknown},
		{"vec2f", "x[id.x][u[0]] = 1;", spirv.CoversUnknown},
		{"vec2f", "x[id.x].x = 1; x[id.x].y = 1;", spirv.CoversX},
		{"Dense", "x[id.x] = Dense();", spirv.CoversX},
		{"Dense", "x[id.x].v = vec3f();", spirv.CoversUnknown},
		{"Gapped", "x[id.x] = Gapped();", spirv.CoversUnknown},
		{"array<u32, 32>", "x[id.x] = array<u32, 32>();", spirv.CoversX},
	} {
		e := emit(t, kernelOf(c.body)+`struct Dense { v: vec3f, w: u32 } struct Gapped { w: u32, v: vec2f }
@group(1) @binding(0) var<storage, read_write> x: array<`+c.element+">;", spirv.Options{})
		assert.Equal(t, c.want, e.Bindings[4].Coverage, c)
	}
}

func TestUsage(t *testing.T) {
	const declarations = `
@group(1) @binding(0) var<storage, read_write> counts: array<atomic<u32>>;
fn second(p: ptr<storage, array<u32>, read_write>) -> u32 { if u[0] > 0 { return 0; } return p[1]; }`
	const named, reads, writes = spirv.Referenced, spirv.Referenced | spirv.Reads, spirv.Referenced | spirv.Writes
	for body, want := range map[string][2]spirv.Usage{
		"u[0] = arrayLength(&dst); _ = &counts;":              {named, named},
		"u[0] = dst[2 * id.x + 1];":                           {reads, 0},
		"dst[group.x * 64 + lane] = 1;":                       {writes, 0},
		"dst[id.x / 2] = dst[id.x];":                          {reads | writes | spirv.Revisits, 0},
		"for (var i = 0u; i < 9; i++) { dst[id.x + i] = 1; }": {writes | spirv.Revisits, 0},
		"u[1] = second(&dst); atomicStore(&counts[id.x], 1);": {reads | spirv.Revisits, writes | spirv.Atomics},
		"atomicAdd(&counts[dst[id.x]], 1);":                   {reads, reads | writes | spirv.Atomics | spirv.Revisits},
	} {
		bindings := emit(t, kernelOf(body)+declarations, spirv.Options{}).Bindings
		assert.Equal(t, want, [2]spirv.Usage{bindings[3].Usage, bindings[4].Usage}, body)
	}
}

func TestFeatures(t *testing.T) {
	const declarations = "@group(1) @binding(0) var<storage, read_write> wide: atomic<u64>; var<private> unused: f16;"
	for body, want := range map[string]spirv.Features{
		"u[0] = 1;":                           0,
		"f[0] = f32(f16(f[1]));":              spirv.F16,
		"f[0] = f32(f64(f[1]) * 3);":          spirv.F64,
		"u[0] = u32((u64(u[1]) * 3) >> 32);":  spirv.Int64,
		"atomicMax(&wide, 1);":                spirv.Int64 | spirv.Int64Atomics,
		"u[0] = subgroupAdd(lane);":           spirv.Subgroups,
		"f[0] = f32(subgroupMin(f16(lane)));": spirv.F16 | spirv.Subgroups | spirv.SubgroupExtendedTypes,
	} {
		assert.Equal(t, want, emit(t, "enable f16;"+kernelOf(body)+declarations, spirv.Options{}).Features, body)
	}
}

func TestASavedBinaryKeepsItsBindingsAndTraps(t *testing.T) {
	compiled := emit(t, `struct Particle { at: vec3f, mass: f32, turn: mat2x2f }
struct Cloud { count: u32, particles: array<Particle> }
@group(0) @binding(0) var<storage, read_write> cloud: Cloud;
@group(0) @binding(2) var<uniform> scale: vec2f;
@compute @workgroup_size(4, 2) fn grow(@builtin(global_invocation_id) id: vec3u) {
	assert(scale.x > 0, "scale \"x\"");
	cloud.particles[id.x].mass *= scale.y;
}`, spirv.Options{File: "grow.wgsl", Checked: true})
	assert.EqualValues(t, 16+32, compiled.Bindings[0].MinSize)
	assert.Equal(t, &spirv.Slot{Binding: 1}, compiled.Sidecar)
	assert.Equal(t, trapsidecar.Site{
		Kind: trapsidecar.OutOfBounds, Tag: "out of bounds", Variable: "cloud.particles", File: "grow.wgsl", Line: 7, Column: 2,
	}, compiled.TrapSites[1])

	loaded, err := spirv.Load(spirvtest.Bytes(compiled.Code), "")
	require.NoError(t, err)
	assert.Equal(t, compiled.TrapSites, loaded.TrapSites)
	assert.Equal(t, compiled.Sidecar, loaded.Sidecar)
	assert.Equal(t, compiled.WorkgroupSize, loaded.WorkgroupSize)
	require.Len(t, loaded.Bindings, 2)
	for i, want := range compiled.Bindings {
		got := loaded.Bindings[i]
		assert.Equal(t, []any{want.Name, want.Slot, want.Writable, want.MinSize, want.Type}, []any{got.Name, got.Slot, got.Writable, got.MinSize, got.Type})
	}
}

func TestHiddenBindingsTakeFreeSlots(t *testing.T) {
	e := emit(t, kernelOf(`trap("t", 0);`)+"@group(0) @binding(5) var unused: sampler;", spirv.Options{Target: target.Seal(target.Traits{HostLaunch: true})})
	assert.Equal(t, &spirv.Slot{Binding: 4}, e.Launch)
	assert.Equal(t, &spirv.Slot{Binding: 6}, e.Sidecar)
	assert.Nil(t, emit(t, kernelOf("u[lane % 8] = 1;"), spirv.Options{Checked: true}).Sidecar)
}

func TestTheShadersOwnSidecarIsShared(t *testing.T) {
	slot := &spirv.Slot{Group: 1, Binding: 7}
	for _, c := range []struct {
		name, typ string
		slot      *spirv.Slot
	}{{"vyre_wgpu_trap_sidecar", "array<atomic<u32>>", nil}, {"faults", "array<atomic<u32>, 4>", slot}} {
		source := kernelOf("u[id.x] = atomicExchange(&"+c.name+"[0], 1);") +
			"@group(1) @binding(7) var<storage, read_write> " + c.name + ": " + c.typ + ";"
		for _, checked := range []bool{false, true} {
			e := emit(t, source, spirv.Options{Sidecar: c.slot, Checked: checked})
			assert.Equal(t, slot, e.Sidecar)
			assert.Len(t, e.Bindings, 4)
			assert.Equal(t, 2, e.decorated(spv.DecorateBinding))
			assert.Equal(t, checked, len(e.TrapSites) > 0)
		}
	}
	_, err := spirv.Compile(kernelOf("u[0] = 1;"), spirv.Options{Sidecar: &spirv.Slot{}})
	assert.ErrorContains(t, err, "u cannot be the trap sidecar")
	_, err = spirv.Compile(kernelOf("u[0] = 1;"), spirv.Options{Sidecar: slot})
	assert.ErrorContains(t, err, "no variable at @group(1) @binding(7)")
}
