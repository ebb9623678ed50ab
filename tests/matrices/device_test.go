package matrices

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvfiles"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// listing is a layer under which the driver lists other shapes.
func listing(shapes ...vk.CooperativeMatrixPropertiesKHR) []vksim.Layer {
	return []vksim.Layer{vksim.LayerFunc(func(t *vk.Table) {
		t.GetPhysicalDeviceCooperativeMatrixPropertiesKHR = func(vk.PhysicalDevice) ([]vk.CooperativeMatrixPropertiesKHR, vk.Result) {
			return shapes, vk.Success
		}
	})}
}

func halfShape(m, n, k uint32) vk.CooperativeMatrixPropertiesKHR {
	return vk.CooperativeMatrixPropertiesKHR{MSize: m, NSize: n, KSize: k, Scope: vk.ScopeSubgroupKHR,
		AType: vk.ComponentTypeFloat16KHR, BType: vk.ComponentTypeFloat16KHR, CType: vk.ComponentTypeFloat32KHR, ResultType: vk.ComponentTypeFloat32KHR}
}

func productSource(m, n, k, workgroup int) string {
	return fmt.Sprintf(`enable f16, subgroup_matrix;
		@group(0) @binding(0) var<storage, read_write> c: array<f32>;
		@compute @workgroup_size(%[4]d) fn main() {
			let product = subgroupMatrixMultiply<f32>(subgroup_matrix_left<f16, %[3]d, %[1]d>(1), subgroup_matrix_right<f16, %[2]d, %[3]d>(1));
			subgroupMatrixStore<row_major>(&c, 0, product, %[2]d);
		}`, m, n, k, workgroup)
}

func TestOnlyListedShapesCompile(t *testing.T) {
	open(t, vk.MatrixF16, vk.MatrixF32)
	saturating, mixed, wide, double := halfShape(1, 1, 1), halfShape(2, 2, 2), halfShape(3, 3, 3), halfShape(4, 4, 4)
	saturating.SaturatingAccumulation, mixed.BType, wide.Scope, double.CType, double.ResultType = vk.True, vk.ComponentTypeFloat32KHR, 2, 2, 2
	device := gputest.OpenOver(t, listing(saturating, halfShape(16, 8, 32), mixed, halfShape(16, 32, 32), wide, halfShape(16, 8, 32), double, halfShape(16, 16, 8),
		halfShape(64, 16, 32)))
	const listed = "16x8x32 f16 into f32, 16x32x32 f16 into f32, 16x16x8 f16 into f32, 64x16x32 f16 into f32"
	assert.Equal(t, "["+strings.ReplaceAll(listed, ",", "")+"]", fmt.Sprint(device.Adapter().MatrixShapes()))

	for needed, source := range map[string]string{
		"subgroup_matrix_left<f16, 32, 8>": productSource(8, 16, 32, 128),
		// Each of the three types is in some shape.
		"the product of subgroup_matrix_left<f16, 32, 16> and subgroup_matrix_right<f16, 16, 32>": productSource(16, 16, 32, 128),
	} {
		_, err := device.Compile(source)
		assert.ErrorIs(t, err, vkerr.ErrUnsupported)
		assert.ErrorContains(t, err, "the kernel needs "+needed)
		assert.ErrorContains(t, err, listed)
	}
	_, err := device.Compile(productSource(16, 8, 32, int(device.Adapter().Limits.SubgroupSize)+1))
	assert.ErrorContains(t, err, "subgroup matrices need full subgroups")
}

func TestADeviceWithoutMatrixUnitsSaysSo(t *testing.T) {
	device := gputest.OpenOver(t, listing())
	assert.Empty(t, device.Adapter().MatrixShapes())
	_, err := device.Compile(productSource(8, 8, 8, 64))
	assert.ErrorIs(t, err, vkerr.ErrUnsupported)
	assert.ErrorContains(t, err, "the kernel needs subgroup matrices (cooperativeMatrix)")

	_, err = device.Compile(productSource(8, 8, 8, 64)+"@compute @workgroup_size(1) fn other() { c[0] = 1; }", vkcompute.WithEntry("other"))
	assert.NoError(t, err, "an entry point that has none needs none")
}

func TestASliceMustStartAligned(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	size := r.m * r.n
	input, err := resident.From(t.Context(), r.device, counting(size+1))
	require.NoError(t, err)
	err = r.run(r.compile(copyTile), vkcompute.Resident("input", input.Slice(1, size+1)), vkcompute.Out("output", counting(size)))
	assert.ErrorContains(t, err, "a kernel with subgroup matrices binds only at multiples of 16")
}

func TestSavedCodeKeepsItsNeeds(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	compiled, err := spirv.Compile(r.source(blockedProduct), spirv.Options{})
	require.NoError(t, err)
	loaded, err := spirv.Load(bytesOf(compiled.Code), "")
	require.NoError(t, err)
	assert.Equal(t, spirv.F16|spirv.Subgroups|spirv.SubgroupMatrices, loaded.Features)
	assert.Equal(t, compiled.Features, loaded.Features)
	for i, binding := range loaded.Bindings {
		assert.Equal(t, compiled.Bindings[i].MinSize, binding.MinSize, binding.Name)
		assert.Equal(t, compiled.Bindings[i].Usage&(spirv.Reads|spirv.Writes), binding.Usage&(spirv.Reads|spirv.Writes), binding.Name)
	}

	kernel, err := r.device.Load(bytesOf(compiled.Code))
	require.NoError(t, err)
	rows, columns := 4*r.m, 2*r.n
	a, b, c := smallIntegers(r.Input, rows*r.k, 1), smallIntegers(r.Input, r.k*columns, 2), make([]float32, rows*columns)
	r.mustRun(kernel, vkcompute.In("a", pack(r.Input, a)), vkcompute.In("b", pack(r.Input, b)), vkcompute.Out("c", c), vkcompute.Value("depth", r.K))
	assert.Equal(t, singles(multiply(a, b, nil, rows, columns, r.k)), c)
}

// Each step must wait for the one before, which only the kernel's loads and stores of tiles show.
func TestStepsOfABatchAreOrdered(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	r.device = gputest.OpenOver(t, []vksim.Layer{vksim.Hardware{SeparateMemory: r.device.Adapter().Type == vk.PhysicalDeviceTypeCPU}})
	const groups = 8
	kernel, input := r.compile(copyTile), counting(groups*r.m*r.n)
	between, output := resident.Temp[float32](len(input)), slices.Repeat([]float32{-1}, len(input)+r.m*r.n)
	batch := r.device.NewBatch()
	batch.Dispatch(kernel, vkcompute.Groups(groups), vkcompute.In("input", input), vkcompute.Resident("output", between))
	batch.Dispatch(kernel, vkcompute.Groups(groups), vkcompute.Resident("input", between), vkcompute.Out("output", output))
	require.NoError(t, batch.Run(t.Context()))
	assert.Equal(t, slices.Concat(input, make([]float32, r.m*r.n)), output)
}

func TestAnotherCompilersMatricesLoad(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	load := func(k int) (*vkcompute.Kernel, error) {
		return r.device.Load(spirvfiles.Read(t, "matrices"), vkcompute.WithIntegerConstant("0", r.lanes()),
			vkcompute.WithIntegerConstant("M", r.m), vkcompute.WithIntegerConstant("N", r.n), vkcompute.WithIntegerConstant("K", k))
	}
	_, err := load(3)
	assert.ErrorIs(t, err, vkerr.ErrUnsupported)
	assert.ErrorContains(t, err, fmt.Sprintf("the kernel needs subgroup_matrix_left<f16, 3, %d>", r.m))

	kernel, err := load(r.k)
	require.NoError(t, err)
	a, b, c := smallIntegers(r.Input, r.m*r.k, 1), smallIntegers(r.Input, r.k*r.n, 2), make([]float32, r.m*r.n)
	r.mustRun(kernel, vkcompute.In("a", halves(a)), vkcompute.In("b", halves(b)), vkcompute.Out("c", c))
	assert.Equal(t, convert(multiply(a, b, nil, r.m, r.n, r.k), func(x float64) float32 { return float32(2*x + 1) }), c)
}
