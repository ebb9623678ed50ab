package matrices

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/vk"
)

func TestEveryShapeMultipliesInBothLayouts(t *testing.T) {
	eachShape(t, func(r rig) {
		kernel := r.compile(fmt.Sprintf(`
			@group(0) @binding(0) var<storage> a: array<u32>;
			@group(0) @binding(1) var<storage> b: array<u32>;
			@group(0) @binding(2) var<storage, read_write> c: array<u32>;
			const IN = %du; const OUT = %du; // components in a word
			@compute @workgroup_size(LANES) fn main() {
				let left = subgroupMatrixLoad<Left, row_major>(&a, 0, K / IN);
				let right = subgroupMatrixLoad<Right, row_major>(&b, 0, N / IN);
				let sum = subgroupMatrixLoad<Sum, row_major>(&c, 0, N / OUT);
				subgroupMatrixStore<row_major>(&c, M * N / OUT, subgroupMatrixMultiplyAccumulate(left, right, sum), N / OUT);
				let product = subgroupMatrixMultiply<$RESULT>(subgroupMatrixLoad<Left, col_major>(&a, M * K / IN, M / IN),
					subgroupMatrixLoad<Right, col_major>(&b, K * N / IN, K / IN));
				subgroupMatrixStore<col_major>(&c, 2 * M * N / OUT, product, M / OUT);
			}`, 4/tile.Component(r.Input).Bytes(), 4/tile.Component(r.Result).Bytes()))
		a, b, sum := smallIntegers(r.Input, r.m*r.k, 1), smallIntegers(r.Input, r.k*r.n, 2), smallIntegers(r.Result, r.m*r.n, 3)
		c := pack(r.Result, slices.Concat(sum, sum, sum))
		r.mustRun(kernel, vkcompute.In("a", pack(r.Input, slices.Concat(a, transpose(a, r.m, r.k)))),
			vkcompute.In("b", pack(r.Input, slices.Concat(b, transpose(b, r.k, r.n)))), vkcompute.InOut("c", c))
		want := slices.Concat(sum, multiply(a, b, sum, r.m, r.n, r.k), transpose(multiply(a, b, nil, r.m, r.n, r.k), r.m, r.n))
		if r.Result == vk.MatrixF16 || r.Result == vk.MatrixF32 { // a sum of zeros may have either sign
			c = withoutNegativeZeros(r.Result, c)
		}
		assert.Equal(r, pack(r.Result, want), c)
	})
}

func withoutNegativeZeros(c vk.MatrixComponent, words []uint32) []uint32 {
	width := 8 * tile.Component(c).Bytes()
	for i := range words {
		for shift := uint32(0); shift < 32; shift += width {
			if sign := uint32(1) << (width - 1); words[i]>>shift&(2*sign-1) == sign {
				words[i] ^= sign << shift
			}
		}
	}
	return words
}

// blockedProduct is a kernel as people write them. Each of two subgroups sums 2 by 2 tiles, from workgroup memory.
const blockedProduct = `
	@group(0) @binding(0) var<storage> a: array<vec4u>;
	@group(0) @binding(1) var<storage> b: array<vec4u>;
	@group(0) @binding(2) var<storage, read_write> c: array<f32>;
	@group(0) @binding(3) var<uniform> depth: u32;
	const ROWS = 4 * M; const COLUMNS = 2 * N;
	var<workgroup> odd: array<f16, 3>;
	var<workgroup> left: array<vec4u, ROWS * K / 8>;
	var<workgroup> right: array<vec4u, K * COLUMNS / 8>;
	alias Sums = array<array<Sum, 2>, 2>;

	fn step(sums: ptr<function, Sums>, part: u32) {
		var lefts: array<Left, 2>;
		for (var i = 0u; i < 2; i++) { lefts[i] = subgroupMatrixLoad<Left, row_major>(&left, (2 * part + i) * M * K / 8, K / 8); }
		for (var j = 0u; j < 2; j++) {
			let r = subgroupMatrixLoad<Right, row_major>(&right, j * N / 8, COLUMNS / 8);
			for (var i = 0u; i < 2; i++) { sums[i][j] = subgroupMatrixMultiplyAccumulate(lefts[i], r, sums[i][j]); }
		}
	}

	@compute @workgroup_size(2 * LANES)
	fn main(@builtin(local_invocation_index) lane: u32, @builtin(subgroup_id) part: u32, @builtin(workgroup_id) group: vec3u) {
		var sums: Sums;
		if lane == 0 { odd[2] = 1; }
		for (var k = 0u; k < depth; k += K) {
			for (var i = lane; i < ROWS * K / 8; i += 2 * LANES) { left[i] = a[((group.x * ROWS + i / (K / 8)) * depth + k) / 8 + i % (K / 8)]; }
			for (var i = lane; i < K * COLUMNS / 8; i += 2 * LANES) { right[i] = b[k * COLUMNS / 8 + i]; }
			workgroupBarrier();
			step(&sums, part);
			workgroupBarrier();
		}
		assert(odd[2] == 1, "a neighbour that could misalign the others");
		for (var i = 0u; i < 4; i++) {
			subgroupMatrixStore<row_major>(&c, (group.x * ROWS + (2 * part + i / 2) * M) * COLUMNS + i % 2 * N, sums[i / 2][i % 2], COLUMNS);
		}
	}`

func TestABlockedProductIsRightInEveryMode(t *testing.T) {
	for name, options := range map[string][]vkcompute.KernelOption{
		"plain": nil, "workarounds": nil, "precise": {vkcompute.WithPrecise()},
		"all checks": {vkcompute.WithChecks(), vkcompute.WithFiniteChecks(), vkcompute.WithRaceChecks()},
	} {
		t.Run(name, func(t *testing.T) {
			r := open(t, vk.MatrixF16, vk.MatrixF32)
			if name == "workarounds" {
				gputest.Tune(r.device, gputest.EveryWorkaround)
			}
			const groups = 3
			rows, columns, depth := groups*4*r.m, 2*r.n, 3*r.k
			a, b, c := smallIntegers(r.Input, rows*depth, 1), smallIntegers(r.Input, depth*columns, 2), make([]float32, rows*columns)
			err := r.compile(blockedProduct, options...).Run(t.Context(), vkcompute.Groups(groups),
				vkcompute.In("a", pack(r.Input, a)), vkcompute.In("b", pack(r.Input, b)), vkcompute.Out("c", c), vkcompute.Value("depth", uint32(depth)))
			assert.NoError(t, err)
			assert.Equal(t, singles(multiply(a, b, nil, rows, columns, depth)), c)
		})
	}
}

func TestTheOlderSpellingAndNagas(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	a, b := smallIntegers(r.Input, r.m*r.k, 1), smallIntegers(r.Input, r.k*r.n, 2)
	product := multiply(a, b, nil, r.m, r.n, r.k)
	for name, body := range map[string]string{
		"older": `
			let left = subgroupMatrixLoad<Left>(&A, 8i, false, K);
			subgroupMatrixStore(&C, 0, subgroupMatrixMultiply<Sum>(left, subgroupMatrixLoad<Right>(&B, 0, TRANSPOSED, i32(K))), false, N);
			subgroupMatrixStore(&C, M * N, subgroupMatrixMultiply<f32>(left, subgroupMatrixLoad<Right>(&B, 0, true, K)), true, M);`,
		"naga": `
			let first = &A[8];
			let product = coopMultiplyAdd(coopLoadT<$COOP<f16, A>>(first), coopLoad<$COOP<f16, B>>(&B[0], K), $COOP<f32, C>());
			coopStoreT(product, &C[0], N);
			var same = 2 * product + product * 3;
			same -= product * 4.0;
			coopStore(same, &C[M * N]);`,
	} {
		c := make([]float32, 2*r.m*r.n)
		r.mustRun(r.compile(`
			@group(0) @binding(0) var<storage> A: array<f16>;
			@group(0) @binding(1) var<storage> B: array<f16>;
			@group(0) @binding(2) var<storage, read_write> C: array<f32>;
			override TRANSPOSED = true;
			@compute @workgroup_size(LANES) fn main() {`+body+`}`),
			vkcompute.In("A", halves(slices.Concat(make([]float64, 8), a))), vkcompute.In("B", halves(transpose(b, r.k, r.n))), vkcompute.Out("C", c))
		assert.Equal(t, singles(slices.Concat(product, transpose(product, r.m, r.n))), c, name)
	}
}

func TestPackedBytesAreCountedAndScalarsClamped(t *testing.T) {
	for _, c := range []struct {
		input, result vk.MatrixComponent
		filling       string
		clamped       float64
	}{{vk.MatrixI8, vk.MatrixI32, "-1000", -128}, {vk.MatrixU8, vk.MatrixU32, "1000", 255}} {
		t.Run(string(c.input), func(t *testing.T) {
			r := open(t, c.input, c.result)
			kernel := r.compile(`
				@group(0) @binding(0) var<storage> a: array<$RESULT>;
				@group(0) @binding(1) var<storage, read_write> c: array<$RESULT>;
				@compute @workgroup_size(LANES) fn main() {
					let left = subgroupMatrixScalarAdd(subgroupMatrixScalarMultiply(subgroupMatrixLoad<Left>(&a, 16, false, K), 2), 1);
					let product = subgroupMatrixMultiply<$RESULT>(left, Right(` + c.filling + `));
					subgroupMatrixStore(&c, 0, subgroupMatrixScalarSubtract(product, 5), false, N);
				}`)
			a := smallIntegers(c.input, 16+r.m*r.k, 1)
			left := convert(a[16:], func(x float64) float64 { return 2*x + 1 })
			want := multiply(left, slices.Repeat([]float64{c.clamped}, r.k*r.n), slices.Repeat([]float64{-5}, r.m*r.n), r.m, r.n, r.k)
			got := make([]byte, 4*r.m*r.n)
			r.mustRun(kernel, vkcompute.In("a", bytesOf(pack(c.input, a))), vkcompute.Out("c", got))
			assert.Equal(t, bytesOf(pack(c.result, want)), got)
		})
	}
}

func TestMatricesPassThroughFunctionsAndConvert(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	if !slices.Contains(r.device.Adapter().MatrixShapes(), vk.MatrixShape{M: r.M, N: r.N, K: r.K, Input: vk.MatrixF16, Result: vk.MatrixF16}) {
		t.Skip("the device lacks sums of f16")
	}
	got := make([]vkcompute.Float16, r.m*r.n)
	r.mustRun(r.compile(`
		@group(0) @binding(0) var<storage> input: array<f32>;
		@group(0) @binding(1) var<storage, read_write> output: array<f16>;
		fn pick(both: array<Sum, 2>, which: u32) -> Sum {
			if which > 5 { return Sum(); }
			return both[which];
		}
		@compute @workgroup_size(LANES) fn main(@builtin(num_workgroups) groups: vec3u) {
			let both = array(Sum(0.5), subgroupMatrixLoad<Sum, row_major>(&input, 0, N));
			let sum = pick(both, groups.x) + pick(both, 0) + pick(both, groups.x + 1) + pick(array<Sum, 2>(), 1);
			subgroupMatrixStore<row_major>(&output, 0, subgroup_matrix_result<f16, N, M>(sum), N);
		}`), vkcompute.In("input", counting(r.m*r.n)), vkcompute.Out("output", got))
	for i, x := range got {
		assert.Equal(t, float32(i)+1.5, x.Float32())
	}
}

func TestMatricesLiveInStructs(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	if engine.Of(r.device).Tuning.Target.NoTilesInStructs {
		t.Skip("the driver lacks subgroup matrices in structs")
	}
	got := make([]float32, r.m*r.n)
	r.mustRun(r.compile(`
		@group(0) @binding(0) var<storage, read_write> output: array<f32>;
		struct Running { steps: u32, sums: array<Sum, 2> }
		fn step(before: Running) -> Running {
			if before.steps > 100 { return Running(); }
			return Running(before.steps + 1, array(before.sums[1], subgroupMatrixScalarAdd(before.sums[0] + before.sums[1], 1)));
		}
		@compute @workgroup_size(LANES) fn main() {
			var running: Running;
			while running.steps < 5 { running = step(running); }
			subgroupMatrixStore<row_major>(&output, 0, running.sums[1], N);
		}`), vkcompute.Out("output", got))
	assert.Equal(t, slices.Repeat([]float32{12}, len(got)), got)
}
