package matrices

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
)

func TestRaceChecksFollowTiles(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	const (
		fill  = "for (var i = lane; i < M * N; i += 2 * LANES) { staged[i] = 1; }"
		load  = "let m = subgroupMatrixLoad<Sum, row_major>(&staged, 0, N);"
		store = "subgroupMatrixStore<row_major>(&output, part * M * N, m, N);"
	)
	for body, races := range map[string]bool{
		fill + "workgroupBarrier();" + load + store: false,
		fill + load + store:                         true,
		// Even within one subgroup, plain stores need a barrier before a tile is loaded from them.
		"if lane < LANES { staged[lane] = 1; } if part == 0 {" + load + store + "}": true,
		// Two subgroups store tiles that share only one row.
		"subgroupMatrixStore<row_major>(&output, part * (M - 1) * N, Sum(), N);": true,
		// Their tiles interleave, and each is updated in place.
		"let m = subgroupMatrixLoad<Sum, row_major>(&output, part * N, 2 * N); subgroupMatrixStore<col_major>(&output, part * N, m, 2 * N);": false,
		"if part == 0 { subgroupMatrixStore<row_major>(&staged, 0, Sum(1), N); } if lane == LANES { output[0] = staged[M * N - 1]; }":        true,
	} {
		err := r.run(r.compile(`
			@group(0) @binding(0) var<storage, read_write> output: array<f32>;
			var<workgroup> staged: array<f32, M * N>;
			@compute @workgroup_size(2 * LANES) fn main(@builtin(local_invocation_index) lane: u32, @builtin(subgroup_id) part: u32) {
				@diagnostic(off, subgroup_matrix_uniformity) {`+body+`}
			}`, vkcompute.WithRaceChecks()), vkcompute.Out("output", make([]float32, 2*r.m*r.n)))
		if races {
			assert.Equal(t, trapsidecar.DataRace, r.trapOf(err).Kind, body)
		} else {
			assert.NoError(t, err, body)
		}
	}
}

func TestFiniteChecksFollowTiles(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	kernel := r.compile(`
		@group(0) @binding(0) var<storage> a: array<f16>;
		@group(0) @binding(1) var<storage, read_write> c: array<f32>;
		@group(0) @binding(2) var<uniform> scale: f32;
		@compute @workgroup_size(LANES) fn main() {
			let product = subgroupMatrixMultiply<f32>(subgroupMatrixLoad<Left, row_major>(&a, 0, K), Right(2));
			subgroupMatrixStore<row_major>(&c, 0, subgroupMatrixScalarMultiply(product, scale), N);
		}`, vkcompute.WithFiniteChecks())
	run := func(scale float32, last ...float64) error {
		a := slices.Concat(slices.Repeat([]float64{1}, r.m*r.k-len(last)), last)
		return r.run(kernel, vkcompute.In("a", halves(a)), vkcompute.Out("c", make([]float32, r.m*r.n)), vkcompute.Value("scale", scale))
	}
	assert.NoError(t, run(1e30))
	assert.NoError(t, run(1, math.Inf(-1)), "an infinity that is only passed on")
	for blamed, err := range map[string]error{
		"subgroupMatrixLoad": run(1, math.NaN()), "subgroupMatrixMultiply<f32>": run(1, math.Inf(1), math.Inf(-1)),
		"subgroupMatrixScalarMultiply": run(1e35, 60000),
	} {
		trap := r.trapOf(err)
		assert.True(t, strings.HasPrefix(trap.Variable, blamed), "%s: %v", blamed, err)
		assert.Equal(t, blamed == "subgroupMatrixLoad", trap.Kind == trapsidecar.NaNLoaded, err)
	}
}

// The Vulkan memory model changes every access, barrier and atomic of the kernel, and the code that prints and traps.
func TestTheRestOfAKernelWorksBesideTiles(t *testing.T) {
	var printed []string
	r := open(t, vk.MatrixF16, vk.MatrixF32, vkcompute.WithPrintFunc(func(line vkcompute.PrintLine) { printed = append(printed, line.Text) }))
	gputest.Tune(r.device, func(t *engine.Tuning) { t.HostLengthsFrom = 1 })
	const groups = 40
	kernel := r.compile(`
		@group(0) @binding(0) var<storage, read_write> tiles: array<f32>;
		@group(0) @binding(1) @volatile var<storage, read_write> totals: array<atomic<u32>, 2>;
		@group(0) @binding(2) @coherent var<storage, read_write> last: f32;
		var<workgroup> sum: atomic<u32>;
		@compute @workgroup_size(2 * LANES)
		fn main(@builtin(local_invocation_index) lane: u32, @builtin(subgroup_id) part: u32, @builtin(workgroup_id) group: vec3u) {
			let start = group.x * M * N;
			if part == 1 { subgroupMatrixStore<row_major>(&tiles, start, Sum(f32(group.x)), N); }
			storageBarrier();
			for (var i = lane; i < M * N; i += 2 * LANES) { atomicAdd(&sum, u32(tiles[start + i])); }
			let whole = workgroupUniformLoad(&sum);
			if lane == 0 {
				atomicAdd(&totals[0], whole);
				if atomicAdd(&totals[1], 1) == 39 {
					last = 7;
					debugPrintf("all %u", atomicLoad(&totals[1]));
				}
			}
		}`)
	totals, last := make([]uint32, 2), make([]float32, 1)
	require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(groups),
		vkcompute.Out("tiles", make([]float32, groups*r.m*r.n)), vkcompute.Out("totals", totals), vkcompute.Out("last", last)))
	require.NoError(t, r.device.Flush(t.Context()))
	assert.Equal(t, []uint32{groups * (groups - 1) / 2 * r.M * r.N, groups}, totals)
	assert.Equal(t, []float32{7}, last)
	assert.Equal(t, []string{"all 40"}, printed)
}

// One invocation that spends its budget must still make the subgroup's later passes with the others.
func TestARunawayInvocationStaysWithItsSubgroup(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	output, err := resident.New[float32](r.device, r.m*r.n)
	require.NoError(t, err)
	err = r.run(r.compile(`
		@group(0) @binding(0) var<storage, read_write> output: array<f32>;
		@group(0) @binding(1) var<uniform> passes: u32;
		@compute @workgroup_size(LANES) fn main(@builtin(local_invocation_index) lane: u32) {
			for (var i = 0u; i < 1000 * passes * u32(lane == 1); i++) {}
			var sum = Sum();
			for (var i = 0u; i < passes; i++) { sum = subgroupMatrixScalarAdd(sum, 1); }
			subgroupMatrixStore<row_major>(&output, 0, sum, N);
		}`, vkcompute.WithChecks(), vkcompute.WithLoopBudget(100)), vkcompute.Resident("output", output), vkcompute.Value("passes", uint32(3)))
	assert.Equal(t, trapsidecar.LoopBudget, r.trapOf(err).Kind)
	got, err := output.Download(t.Context())
	require.NoError(t, err)
	assert.Equal(t, slices.Repeat([]float32{3}, r.m*r.n), got)
}
