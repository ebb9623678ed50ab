package spirv_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv"
)

const severalEntries = `
override n: u32;
@group(0) @binding(0) var<storage> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@group(0) @binding(2) var<storage, read_write> vyre_wgpu_trap_sidecar: array<atomic<u32>>;
@group(0) @binding(3) var<uniform> idle: u32;
@group(0) @binding(4) var image: texture_2d<f32>;
var<workgroup> tile: array<u32, n - 64>;
fn helper() { dst[0] = src[0] + tile[0] + atomicLoad(&vyre_wgpu_trap_sidecar[0]); }
@compute @workgroup_size(n) fn sized() { helper(); }
@fragment fn paint() {}
@compute @workgroup_size(1) fn empty() {}
@compute @workgroup_size(n) fn looks() { _ = image; }`

func TestEntries(t *testing.T) {
	names, err := spirv.Entries([]byte(severalEntries), spirv.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"sized", "empty", "looks"}, names)

	module, err := spirv.Compile(severalEntries, spirv.Options{Entry: "empty"})
	require.NoError(t, err)
	code, err := binary.Append(nil, binary.LittleEndian, module.Code)
	require.NoError(t, err)
	names, err = spirv.Entries(code, spirv.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"empty"}, names)

	for _, bad := range [][]byte{[]byte("fn"), code[:12]} {
		_, err = spirv.Entries(bad, spirv.Options{})
		assert.Error(t, err)
	}
}

func TestBindingsOfSPIRV(t *testing.T) {
	module, err := spirv.Compile(`@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
		@compute @workgroup_size(1) fn main() { dst[0] = 1; }`, spirv.Options{})
	require.NoError(t, err)
	code, err := binary.Append(nil, binary.LittleEndian, module.Code)
	require.NoError(t, err)
	bindings, err := spirv.Bindings(code, spirv.Options{})
	require.NoError(t, err)
	require.Len(t, bindings, 1)
	assert.Equal(t, "dst", bindings[0].Name)
	assert.Equal(t, spirv.Slot{Binding: 1}, bindings[0].Slot)

	_, err = spirv.Bindings(code[:12], spirv.Options{})
	assert.Error(t, err)
}

func TestBindingsNeedNoValues(t *testing.T) {
	bindings, err := spirv.Bindings([]byte(severalEntries), spirv.Options{Entry: "sized"})
	require.NoError(t, err)
	usages := map[string]spirv.Usage{}
	for _, binding := range bindings {
		usages[binding.Name] = binding.Usage
	}
	const read = spirv.Referenced | spirv.Reads
	assert.Equal(t, map[string]spirv.Usage{"src": read, "dst": read | spirv.Writes, "idle": 0}, usages)

	_, err = spirv.Bindings([]byte(severalEntries), spirv.Options{Entry: "sized", Constants: map[string]float64{"n": -1}})
	assert.ErrorContains(t, err, "cannot hold")
}

func TestOnlyEntriesThatReachRayQueriesAreRefused(t *testing.T) {
	const source = `enable wgpu_ray_query;
@group(0) @binding(0) var scene: acceleration_structure;
@group(0) @binding(1) var<storage, read_write> hits: u32;
fn hit() -> bool { var query: ray_query; rayQueryInitialize(&query, scene, RayDesc()); return rayQueryProceed(&query); }
@compute @workgroup_size(1) fn trace() { hits += u32(hit()); }
@compute @workgroup_size(1) fn clear() { hits = 0; }`
	e := emit(t, source, spirv.Options{Entry: "clear"})
	require.Len(t, e.Bindings, 1)
	assert.Equal(t, "hits", e.Bindings[0].Name)

	for entry, want := range map[string]string{"trace": "ray queries are not supported", "": "one must be named: trace, clear"} {
		_, err := spirv.Compile(source, spirv.Options{Entry: entry})
		assert.ErrorContains(t, err, want)
		_, err = spirv.Bindings([]byte(source), spirv.Options{Entry: entry})
		assert.ErrorContains(t, err, want)
	}
}
