package spirv_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// withTiles compiles a body for a device with subgroups of 32.
func withTiles(t *testing.T, body string, options spirv.Options) *spirv.Module {
	t.Helper()
	return withTilesAndRoom(t, body, options, 0)
}

// withTilesAndRoom also tells the compiler of the device's workgroup memory.
func withTilesAndRoom(t *testing.T, body string, options spirv.Options, workgroupBytes uint32) *spirv.Module {
	t.Helper()
	options.Target = target.Seal(target.Traits{MatrixSubgroupSize: 32, MaxWorkgroupBytes: workgroupBytes})
	module, err := spirv.Compile(`enable f16, subgroup_matrix;
		alias M = subgroup_matrix_result<f16, 16, 16>;
		@group(0) @binding(0) var<storage, read_write> halves: array<f16>;
		@group(0) @binding(1) var<storage, read_write> quads: array<vec4u>;
		@group(0) @binding(2) var<uniform> n: u32;
		var<workgroup> staged: array<f16, 1024>;
		fn put(at: u32) { if at != 1 { subgroupMatrixStore<row_major>(&halves, at, M(), 16); return; } halves[0] = 1; }
		fn twice(x: u32) -> u32 { if x == 7 { return 0; } return 2 * x; }
		fn bump(p: ptr<function, u32>) { if n == 7 { return; } *p += 1; }
		@compute @workgroup_size(128) fn main(@builtin(subgroup_id) part: u32) {`+body+`}`, options)
	require.NoError(t, err, body)
	spirvtest.Validate(t, module.Code)
	return module
}

func trapsWith(module *spirv.Module, kind trapsidecar.Kind) bool {
	for _, site := range module.TrapSites {
		if site.Kind == kind {
			return true
		}
	}
	return false
}

func TestTheAlignmentOfTilesIsProvedOnlyWhereItHolds(t *testing.T) {
	for body, proved := range map[string]bool{
		"subgroupMatrixStore<row_major>(&quads, n, M(), n);":              true,
		"subgroupMatrixStore<row_major>(&halves, 8 * n, M(), n);":         false,
		"subgroupMatrixStore<row_major>(&halves, n << 3, M(), n & 0xf8);": true,
		"put(4 * n);":                                        false,
		"put(8 * n); put(16);":                               true,
		"put(8 * n); put(20);":                               false,
		"put(twice(4 * n));":                                 true,
		"put(twice(2 * n));":                                 false,
		"put(16 * n / 2); put((n << 5) >> 2);":               true,
		"put(48 * n / 3);":                                   false,
		"put(16 * n / 4);":                                   false,
		"put(select(8u, 24u, n > 1));":                       true,
		"put(min(8 * n, 100));":                              false,
		"put(u32(i32(n) * -8) % 64);":                        true,
		"put((8 * n) % 12);":                                 false,
		"for (var k = 16 * part; k < n; k += 8) { put(k); }": true,
		"for (var k = 0u; k < n; k += 4) { put(k); }":        false,
		"var a = 0u; var b = 0u; while a < n { put(a); a = b; b += 1; }": false,
		"var k = 8u; bump(&k); put(k);":                                  false,
		"var k = vec2u(8); k.x = n; put(k.x);":                           false,
		"var k = array(8u, n); put(k[n]);":                               false,
	} {
		assert.Equal(t, !proved, trapsWith(withTiles(t, body, spirv.Options{}), trapsidecar.MisalignedMatrix), body)
	}
}

func TestOnlyTilesThatMayBeMisalignedTakeWorkgroupMemory(t *testing.T) {
	const own, slots = 2 * 1024, 4 * 2 * 16 * 16
	const aligned = "for (var k = 0u; k < 64; k += 16) { subgroupMatrixStore<row_major>(&staged, 8 * n + k, M(), 16); }" +
		"subgroupMatrixStore<row_major>(&quads, 0, subgroupMatrixLoad<M, row_major>(&quads, n, n), 2);"
	roomy := withTilesAndRoom(t, aligned, spirv.Options{}, own+slots)
	assert.EqualValues(t, own, roomy.WorkgroupBytes)
	assert.Equal(t, len(withTiles(t, aligned, spirv.Options{}).Code), len(roomy.Code), "nothing is left of the slow way")

	const anywhere = "subgroupMatrixStore<row_major>(&staged, n, M(), 16);"
	roomy, tight := withTilesAndRoom(t, anywhere, spirv.Options{}, own+slots), withTilesAndRoom(t, anywhere, spirv.Options{}, own+slots-1)
	assert.EqualValues(t, own+slots, roomy.WorkgroupBytes)
	assert.Nil(t, roomy.Sidecar)
	assert.EqualValues(t, own, tight.WorkgroupBytes)
	assert.True(t, trapsWith(tight, trapsidecar.MisalignedMatrix))
}

func TestTheGuardOfTilesGoesWhereRangesProveIt(t *testing.T) {
	for body, proved := range map[string]bool{
		"subgroupMatrixStore<row_major>(&staged, 256 * part, M(), 16);":                                    true,
		"subgroupMatrixStore<row_major>(&staged, 256 * part + 8, M(), 16);":                                false,
		"subgroupMatrixStore<col_major>(&staged, 16 * part, M(), 64);":                                     true,
		"subgroupMatrixStore<col_major>(&staged, 0, M(), 8 * n);":                                          false,
		"subgroupMatrixStore<col_major>(&staged, 0, M(), 16 + n % 4 * 16);":                                true,
		"for (var k = 0u; k < 64; k += 16) { subgroupMatrixStore<row_major>(&staged, 16 * k, M(), 16); }":  true,
		"for (var k = 0u; k < 64; k += 8) { subgroupMatrixStore<row_major>(&staged, 16 * k, M(), 16); }":   false,
		"for (var k = 0u; k <= 64; k += 16) { subgroupMatrixStore<row_major>(&staged, 16 * k, M(), 16); }": false,
		"subgroupMatrixStore<row_major>(&halves, 256, M(), 16);":                                           false,
	} {
		assert.Equal(t, proved, withTiles(t, body, spirv.Options{Checked: true}).Sidecar == nil, body)
	}
}

// unrolledLoops says of each loop, in the order of the source, whether the driver is asked to unroll it.
func unrolledLoops(module *spirv.Module) (unrolled []bool) {
	for in := range spirvcode.All(module.Code) {
		if in.Op() == spv.OpLoopMerge {
			unrolled = append(unrolled, in.Word(3) == spv.LoopUnroll)
		}
	}
	return unrolled
}

func TestANestIsUnrolledOnlyWhileItStaysSmall(t *testing.T) {
	module := withTiles(t, `var own: array<u32, 64>;
		for (var i = 0u; i < 64; i++) { for (var j = 0u; j < 64; j++) { for (var k = 0u; k < 64; k++) { own[i] += own[j] * own[k] + n; } } }
		subgroupMatrixStore<row_major>(&quads, own[n], M(), 2);`, spirv.Options{})
	assert.Equal(t, []bool{false, true, true}, unrolledLoops(module))
}

func TestLoopsOverOwnArraysAndShortOnesOverTilesAreUnrolled(t *testing.T) {
	module := withTiles(t, `var all: array<M, 4>;
		for (var k = 0u; k < 9; k++) {
			for (var i = 0u; i < 4; i++) { all[3 - i] += subgroupMatrixLoad<M, row_major>(&quads, 32 * (k + i), 2); }
		}
		for (var i = 0u; i < n; i++) { subgroupMatrixStore<row_major>(&quads, 32 * i, all[i % 4], 2); }
		for (var i = 0u; i < 8; i++) { subgroupMatrixStore<row_major>(&quads, 32 * i, M(), 2); }
		for (var i = 0u; i < 2; i++) { subgroupMatrixStore<row_major>(&quads, 32 * i, M(), 2); storageBarrier(); }
		for (var i = 0u; i < 2; i++) { quads[i] = vec4u(); }`, spirv.Options{})
	assert.Equal(t, []bool{false, true, false, true, false, false}, unrolledLoops(module))
}

// No software driver has bf16, so its code is only validated here.
func TestEveryComponentOfTilesReachesTheCode(t *testing.T) {
	for input, result := range map[tile.Component]tile.Component{
		tile.F16: tile.F16, tile.BF16: tile.F32, tile.F32: tile.F32, tile.I8: tile.U32, tile.U8: tile.I32, tile.I32: tile.I32,
	} {
		left := tile.Type{Use: tile.Left, Component: input, Rows: 16, Columns: 32}
		right := tile.Type{Use: tile.Right, Component: input, Rows: 32, Columns: 8}
		sum := tile.Type{Use: tile.Result, Component: result, Rows: 16, Columns: 8}
		module := withTiles(t, "let left = subgroupMatrixLoad<"+left.String()+", col_major>(&quads, 0, 8);"+
			"let sum = subgroupMatrixMultiply<"+string(result)+">(left, "+right.String()+"(3));"+
			"subgroupMatrixStore<row_major>(&quads, 0, sum, 8);"+
			"subgroupMatrixStore<row_major>(&quads, 200, subgroup_matrix_result<bf16, 8, 16>(sum), 8);"+
			"subgroupMatrixStore<row_major>(&quads, 400, "+left.String()+"(), 8);", spirv.Options{Finite: true})
		assert.Equal(t, []tile.Product{{Left: left, Right: right, Sum: sum, Result: sum}}, tile.NeedsOf(module.Code).Products)
		loaded, err := spirv.Load(spirvtest.Bytes(module.Code), "")
		require.NoError(t, err)
		spirvtest.Validate(t, loaded.Code)
		assert.Equal(t, tile.NeedsOf(module.Code), tile.NeedsOf(loaded.Code))
	}
}

func TestTilesInStructsAreRefusedWhereTheDriverCrashes(t *testing.T) {
	const source = `enable subgroup_matrix;
		alias M = subgroup_matrix_result<f32, 8, 8>;
		struct Holder { all: array<M, 2> }
		var<workgroup> data: array<f32, 64>;
		@compute @workgroup_size(32) fn held() { var h: Holder; subgroupMatrixStore<row_major>(&data, 0, h.all[1], 8); }
		@compute @workgroup_size(32) fn bare() { var all: array<M, 2>; subgroupMatrixStore<row_major>(&data, 0, all[1], 8); }`
	options := spirv.Options{Entry: "held", Target: target.Seal(target.Traits{NoTilesInStructs: true})}
	_, err := spirv.Compile(source, options)
	assert.ErrorContains(t, err, "held keeps a subgroup matrix in a struct")
	options.Entry = "bare"
	_, err = spirv.Compile(source, options)
	assert.NoError(t, err)
}

func TestARequiredSubgroupSizeAsksToUnrollArrayLoops(t *testing.T) {
	for attribute, want := range map[string]bool{"@subgroup_size(32)": true, "": false} {
		module, err := spirv.Compile(`enable subgroup_size_control;
			@group(0) @binding(0) var<storage, read_write> data: array<u32>;
			@compute @workgroup_size(32) `+attribute+` fn main() {
				var own: array<u32, 4>;
				for (var i = 0u; i < 4; i++) { own[i] = subgroupAdd(data[i]); }
				data[0] = own[data[4]];
			}`, spirv.Options{})
		require.NoError(t, err)
		assert.Equal(t, []bool{want}, unrolledLoops(module), attribute)
	}
}
