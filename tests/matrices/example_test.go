package matrices

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/vk"
)

var errNoMatrixUnits = errors.New("the device has no matrix units for f16")

// multiplySquares is the example of docs/matrices.md.
func multiplySquares(ctx context.Context, device *vkcompute.Device, a, b []vkcompute.Float16, c []float32, n int) error {
	shapes := device.Adapter().MatrixShapes()
	at := slices.IndexFunc(shapes, func(s vk.MatrixShape) bool { return s.Input == vk.MatrixF16 && s.Result == vk.MatrixF32 })
	if at < 0 {
		return errNoMatrixUnits
	}
	s := shapes[at]
	kernel, err := device.Compile(fmt.Sprintf(`
	enable f16, subgroup_matrix;
	const M = %du; const N = %du; const K = %du;
	alias Left = subgroup_matrix_left<f16, K, M>;
	alias Right = subgroup_matrix_right<f16, N, K>;

	@group(0) @binding(0) var<storage> a: array<f16>;
	@group(0) @binding(1) var<storage> b: array<f16>;
	@group(0) @binding(2) var<storage, read_write> c: array<f32>;
	@group(0) @binding(3) var<uniform> n: u32;

	// Each workgroup is one subgroup, and computes one tile of c.
	@compute @workgroup_size(%d)
	fn main(@builtin(workgroup_id) id: vec3u) {
		var sum: subgroup_matrix_result<f32, N, M>;
		for (var k = 0u; k < n; k += K) {
			let left = subgroupMatrixLoad<Left, row_major>(&a, id.y * M * n + k, n);
			let right = subgroupMatrixLoad<Right, row_major>(&b, k * n + id.x * N, n);
			sum = subgroupMatrixMultiplyAccumulate(left, right, sum);
		}
		subgroupMatrixStore<row_major>(&c, id.y * M * n + id.x * N, sum, n);
	}`, s.M, s.N, s.K, device.Adapter().Limits.SubgroupSize))
	if err != nil {
		return err
	}
	defer kernel.Close()
	return kernel.Run(ctx, vkcompute.Groups(n/int(s.N), n/int(s.M)),
		vkcompute.In("a", a), vkcompute.In("b", b), vkcompute.Out("c", c), vkcompute.Value("n", uint32(n)))
}

func TestTheManualsExample(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	const n = 64
	a, b, c := smallIntegers(r.Input, n*n, 1), smallIntegers(r.Input, n*n, 2), make([]float32, n*n)
	require.NoError(t, multiplySquares(t.Context(), r.device, halves(a), halves(b), c, n))
	require.Equal(t, singles(multiply(a, b, nil, n, n, n)), c)
}
